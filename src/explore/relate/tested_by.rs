//! The tests that reach a file or a symbol, nearest first.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::Located;
use super::test_likeness::{
    Reach, defined_names, has_same_name, ranked, runnable_tests, tests_like,
};
use crate::code::Role;
use crate::explore::corpus::{Codebase, Document};
use crate::explore::query::words::{self, Term};
use crate::parallel;

/// How many callers lie between a test and its subject at most, and how many are followed a step.
const MAX_STEPS: usize = 3;
const MAX_CALLERS: usize = 30;

pub fn of_file(code: &Codebase, subject: usize) -> Vec<Reach> {
    let names = defined_names(code, subject);
    let mut reaches = Vec::from_iter(inline_tests(code, subject, &names));
    if runnable_tests(code).iter().any(|&(test, _)| test == subject) {
        reaches.push(Reach { file: subject, reason: "is itself a test".into(), names: Vec::new() });
    }
    reaches.extend(ranked(code, subject, &names));
    if reaches.len() < 3 {
        let heads = names
            .iter()
            .take(MAX_CALLERS)
            .flat_map(|name| code.symbols_named(subject, name, false));
        let starts = heads.map(|symbol| Located { file: subject, symbol }).collect();
        through_callers(code, starts, &mut reaches);
    }
    reaches
}

/// For a folder: the tests that have a name that only its files define, those with the most first.
pub fn of_files(code: &Codebase, subjects: &[usize]) -> Vec<Reach> {
    let subjects: FxHashSet<usize> = subjects.iter().copied().collect();
    let definers = code.all_definers().chunk_by(|a, b| a.0 == b.0);
    let own =
        definers.filter(|same| same.iter().all(|&(_, file)| subjects.contains(&(file as usize))));
    let own: FxHashSet<Term> = own.map(|same| same[0].0).collect();
    let mut counted = parallel::map(runnable_tests(code), |(file, test)| {
        let mut used: FxHashSet<Term> = test.words.names().filter(|it| own.contains(it)).collect();
        if !used.is_empty() && !code.deadline.stop() {
            let mut in_code = FxHashSet::default();
            words::identifiers(code.source(file).code().text(), |_, name| {
                in_code.insert(words::exact(name));
            });
            used.retain(|name| in_code.contains(name));
        }
        (used.len(), file)
    });
    counted.sort_by_key(|&(count, file)| (Reverse(count), file));
    let using = counted.into_iter().take_while(|(count, _)| *count > 0);
    using
        .map(|(count, file)| Reach {
            file,
            reason: format!("uses {count} of its names"),
            names: Vec::new(),
        })
        .collect()
}

/// The first of each list, then the second of each, and so on, each file once.
pub fn merged(lists: Vec<Vec<Reach>>) -> Vec<Reach> {
    let mut all: Vec<(usize, Reach)> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|(place, _)| *place);
    let mut seen = FxHashSet::default();
    all.into_iter().map(|(_, reach)| reach).filter(|reach| seen.insert(reach.file)).collect()
}

/// Tests that name the symbol, then those that name its callers, then the rest of its file's.
pub fn of_symbol(code: &Codebase, subject: &Located) -> Vec<Reach> {
    let name = subject.symbol.bare_name().to_string();
    let of_its_file = ranked(code, subject.file, &defined_names(code, subject.file));
    let mut reaches = naming(code, subject, &format!("uses {name}"));
    let place: FxHashMap<usize, usize> =
        of_its_file.iter().enumerate().map(|(place, reach)| (reach.file, place)).collect();
    let nearness = |reach: &Reach| {
        (reach.file != subject.file, place.get(&reach.file).copied().unwrap_or(usize::MAX))
    };
    reaches.sort_by_key(nearness);
    let direct = reaches.len();
    through_callers(code, vec![subject.clone()], &mut reaches);
    let named_after_it = of_its_file
        .into_iter()
        .filter(|reach| has_same_name(&code.documents[reach.file], &code.documents[subject.file]));
    for (place, reach) in named_after_it.enumerate() {
        let known = reaches.iter().position(|known| known.file == reach.file);
        if known.is_none_or(|known| known >= direct) {
            let reason = format!("is named after {}", code.path(subject.file));
            let reach = known.map_or(Reach { reason, names: Vec::new(), ..reach }, |known| {
                reaches.remove(known)
            });
            reaches.insert((direct + place).min(reaches.len()), reach);
        }
    }
    reaches
}

/// Adds the tests that name a caller of the symbols, a caller of that, and so on.
fn through_callers(code: &Codebase, mut symbols: Vec<Located>, reaches: &mut Vec<Reach>) {
    let mut seen = symbols.clone();
    for _ in 0..MAX_STEPS {
        let callers = parallel::flat_map(&symbols, |symbol| {
            symbol.definition(code).calling_symbols(MAX_CALLERS)
        });
        let mut next: Vec<Located> = Vec::new();
        for caller in callers {
            if code.documents[caller.file].role != Role::Test
                && !seen.contains(&caller)
                && next.len() < MAX_CALLERS
            {
                seen.push(caller.clone());
                next.push(caller);
            }
        }
        let reason = |caller: &Located| format!("reaches it through {}", caller.symbol.full_name());
        let mut found: Vec<Vec<Reach>> =
            next.iter().map(|caller| naming(code, caller, &reason(caller))).collect();
        // A caller that few tests name says more of them.
        found.sort_by_key(Vec::len);
        for reach in found.into_iter().flatten() {
            if reaches.iter().all(|known| known.file != reach.file) {
                reaches.push(reach);
            }
        }
        symbols = next;
    }
}

/// The tests with the symbol's name. Where it has namesakes, they must know its type or file too.
fn naming(code: &Codebase, subject: &Located, reason: &str) -> Vec<Reach> {
    let (own, symbol) = (&code.documents[subject.file], &subject.symbol);
    let is_constructor =
        ["__init__", "__construct", "constructor", "initialize"].contains(&&*symbol.name);
    let name = symbol.container.as_deref().filter(|_| is_constructor).unwrap_or(symbol.bare_name());
    let is_shared = code.definers(name).iter().filter(|&&file| code.is_source(file)).count() > 1;
    let knows_it = |test: &Document| {
        let owner = symbol.container.as_deref().unwrap_or(own.stem());
        test.words.mentions(owner) || test.folder() == own.folder() || has_same_name(test, own)
    };
    let mut tests = parallel::flat_map(tests_like(code, subject.file), |(file, test)| {
        code.has_in_code(file, name).then_some((file, test))
    });
    if is_shared && tests.iter().any(|(_, test)| knows_it(test)) {
        tests.retain(|(_, test)| knows_it(test));
    }
    let names = vec![name.to_string()];
    let inline = inline_tests(code, subject.file, &names)
        .filter(|reach| !reach.names.is_empty())
        .map(|reach| reach.file);
    let files = inline.into_iter().chain(tests.into_iter().map(|(file, _)| file));
    files.map(|file| Reach { file, reason: reason.into(), names: names.clone() }).collect()
}

/// Rust keeps a module's tests at the end of its file.
fn inline_tests(code: &Codebase, file: usize, names: &[String]) -> Option<Reach> {
    let start = code.source(file).lines.start_of_inline_tests()?;
    let lines = code.source(file).code();
    let names = names.iter().filter(|name| lines.naming(name).any(|line| line > start)).cloned();
    Some(Reach { file, reason: "has its own tests".into(), names: names.collect() })
}
