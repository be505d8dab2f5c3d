//! Which files are tests that one runs, and how much each is about a given file.

use rustc_hash::FxHashMap;

use crate::code::Role;
use crate::explore::corpus::{Codebase, Document};
use crate::explore::query::words::{self, Term};
use crate::explore::rank::relevance::saturated;
use crate::parallel;

const MAX_NAMES: usize = 400;
/// Files and folders of what tests read or use, and not of what one runs.
const SUPPORT: &str =
    "fixtures testdata mocks stubs snapshots util utils helper helpers support common conftest";

/// What each sign adds to a test's score. `bench/views.py` measures a change.
const SAME_NAME: f32 = 3.0;
const NAME_OVERLAP: f32 = 2.0;
const FOLDER_OVERLAP: f32 = 1.5;
const SAME_FOLDER: f32 = 1.0;
const USES_NAMES: f32 = 3.0;
const SHARED_WORDS: f32 = 3.0;
/// A large file tests more of everything.
const SIZE: f32 = 1.0;

pub struct Reach {
    pub file: usize,
    pub reason: String,
    /// The names by which the test reaches its subject, the most telling first.
    pub names: Vec<String>,
}

/// The tests that are named after the file, use what it defines or have its words; likest first.
pub fn ranked(code: &Codebase, subject: usize, names: &[String]) -> Vec<Reach> {
    let (own, tests) = (&code.documents[subject], tests_like(code, subject));
    let names = weighed(code, names, &tests);
    let used = |test: &Document| {
        names.iter().filter(|(_, name)| test.words.mentions(name)).copied().collect::<Vec<_>>()
    };
    let uses = shares(parallel::map(&tests, |(_, test)| {
        used(test).iter().map(|(weight, _)| weight).sum()
    }));
    let topics = shares(topics(own, &names, &tests));
    let sizes = shares(tests.iter().map(|(_, test)| (test.size() as f32).sqrt()).collect());
    let (own_name, own_folders) = (subject_terms(own), folder_terms(own));
    let is_go = own.family() == "go";
    let mut scored = parallel::flat_map(tests.iter().enumerate(), |(place, &(file, test))| {
        let (is_namesake, name) =
            (has_same_name(test, own), overlap(&own_name, &subject_terms(test)));
        let is_beside = test.folder() == own.folder();
        let score = SAME_NAME * f32::from(is_namesake)
            + NAME_OVERLAP * name
            + FOLDER_OVERLAP
                * overlap(&own_folders, &[folder_terms(test), subject_terms(test)].concat())
            + SAME_FOLDER * f32::from(is_beside)
            + USES_NAMES * uses[place]
            + SHARED_WORDS * topics[place]
            + SIZE * sizes[place];
        // A name in a string makes a test likelier, but is no reason to say that it uses the name.
        let in_code = used(test).into_iter().filter(|(_, name)| code.has_in_code(file, name));
        let names = in_code.take(3).map(|(_, name)| name.to_string());
        let uses_much = uses[place] >= 0.1;
        let is_of_package = is_beside && is_go;
        let has_its_words = topics[place] > if name > 0.0 { 0.3 } else { 0.6 };
        if !(is_namesake || uses_much || is_of_package || has_its_words) {
            return None;
        }
        let names: Vec<String> = names.collect();
        let reason = if is_namesake {
            "is named after it".into()
        } else if uses_much && !names.is_empty() {
            format!("uses {}", names.join(", "))
        } else if is_of_package {
            "is of its package".into()
        } else if has_its_words {
            "has its words".into()
        } else {
            return None;
        };
        Some((score, Reach { file, reason, names }))
    });
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, reach)| reach).collect()
}

/// A name tells of a test in so far as few tests have it and few other files define it.
fn weighed<'a>(
    code: &Codebase,
    names: &'a [String],
    tests: &[(usize, &Document)],
) -> Vec<(f32, &'a str)> {
    let mut weighed = parallel::map(names, |name| {
        let users = tests.iter().filter(|(_, test)| test.words.mentions(name)).count();
        let rarity = ((tests.len() + 1) as f32 / (users as f32 + 0.5)).ln();
        let definers =
            code.definers(name).into_iter().filter(|&file| code.documents[file].role != Role::Test);
        (rarity / definers.count().max(1) as f32, name.as_str())
    });
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    weighed
}

/// Each as a part of the largest.
fn shares(values: Vec<f32>) -> Vec<f32> {
    let most = values.iter().copied().fold(f32::EPSILON, f32::max);
    values.into_iter().map(|value| value / most).collect()
}

/// For each test, BM25 of the words of the file's name and of the names that it defines.
fn topics(subject: &Document, names: &[(f32, &str)], tests: &[(usize, &Document)]) -> Vec<f32> {
    let mut weights: FxHashMap<Term, f32> = FxHashMap::default();
    for term in names.iter().flat_map(|(_, name)| words::terms_of(name)) {
        *weights.entry(term).or_default() += 1.0;
    }
    weights.values_mut().for_each(|weight| *weight = weight.sqrt());
    subject.title.iter().for_each(|&term| *weights.entry(term).or_default() += 3.0);
    let total: usize = tests.iter().map(|(_, test)| test.size()).sum();
    let average = f32::max(total as f32 / tests.len().max(1) as f32, 1.0);
    let mut scores = vec![0.0; tests.len()];
    for (term, weight) in weights {
        let counts: Vec<f32> = tests
            .iter()
            .map(|(_, test)| test.words.counts(term).map_or(0.0, |counts| counts.all.into()))
            .collect();
        let users = counts.iter().filter(|count| **count > 0.0).count();
        let rarity = ((tests.len() + 1) as f32 / (users as f32 + 1.0)).ln();
        for ((score, count), (_, test)) in scores.iter_mut().zip(counts).zip(tests) {
            *score += weight * rarity * saturated(count, 3.0, test.size() as f32 / average, 0.5);
        }
    }
    scores
}

pub fn defined_names(code: &Codebase, file: usize) -> Vec<String> {
    let lines = &code.source(file).lines;
    let end = lines.start_of_inline_tests().unwrap_or(lines.count());
    let mut names: Vec<String> = Vec::new();
    for (_, name) in lines.definitions().take_while(|(line, _)| *line < end) {
        if names.len() < MAX_NAMES && name.len() > 2 && !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
    }
    names
}

/// The tests in the subject's language or, if it has none, in any.
pub fn tests_like<'a>(code: &'a Codebase, subject: usize) -> Vec<(usize, &'a Document)> {
    let tests = runnable_tests(code).into_iter().filter(|&(file, _)| file != subject);
    let (same, others): (Vec<_>, Vec<_>) =
        tests.partition(|(_, test)| test.family() == code.documents[subject].family());
    if same.is_empty() { others } else { same }
}

/// Where most of a language's test files say so in their names, the others only help them.
pub fn runnable_tests<'a>(code: &'a Codebase) -> Vec<(usize, &'a Document)> {
    let is_support = |part: &str| {
        SUPPORT.split(' ').any(|word| word.eq_ignore_ascii_case(part.trim_matches('_')))
    };
    let says_so = |test: &Document| {
        let file = test.file_name().to_lowercase();
        ["test", "spec", "suite"].iter().any(|word| file.contains(word)) && file != "conftest.py"
    };
    let tests = code
        .files()
        .filter(|(_, test)| test.role == Role::Test && test.words.names().next().is_some());
    let mut tests: Vec<_> = tests
        .filter(|(_, test)| says_so(test) || !test.name.split(['/', '.']).any(is_support))
        .collect();
    let mut leads: FxHashMap<_, isize> = FxHashMap::default();
    for (_, test) in &tests {
        *leads.entry(test.family()).or_default() += if says_so(test) { 1 } else { -1 };
    }
    // Cargo runs every file of `tests/`, and Mocha every one of `test/`.
    let runs_anyway = |test: &Document| test.family() == "rust" || test.words.mentions("describe");
    tests.retain(|(_, test)| says_so(test) || leads[&test.family()] <= 0 || runs_anyway(test));
    tests
}

pub fn has_same_name(test: &Document, subject: &Document) -> bool {
    let terms = subject_terms(test);
    !terms.is_empty() && terms == subject_terms(subject)
        || Role::subject_of_test(test.stem()).replace(['_', '-'], "")
            == subject.stem().to_lowercase().replace(['_', '-'], "")
            && test.folder() == subject.folder()
}

fn subject_terms(document: &Document) -> Vec<Term> {
    without(&document.title, "test tests spec")
}

fn folder_terms(document: &Document) -> Vec<Term> {
    without(&document.folders, "test tests spec src lib main unit")
}

fn without(terms: &[Term], words: &str) -> Vec<Term> {
    let left_out = words::terms_of(words);
    terms.iter().copied().filter(|term| !left_out.contains(term)).collect()
}

/// From 0 to 1: mostly how much of `own` the other has, and a little how much else it has.
fn overlap(own: &[Term], other: &[Term]) -> f32 {
    let shared = own.iter().filter(|term| other.contains(term)).count() as f32;
    let others = other.iter().filter(|term| !own.contains(term)).count() as f32;
    shared / (own.len() as f32 + 0.5 * others).max(1.0)
}
