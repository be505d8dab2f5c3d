//! What a query asks for: its words, and any symbol, path or quoted text in it.

pub mod question;
pub mod report;
mod vocabulary;
pub mod words;

use std::ops::Range;

use crate::code::Role;
use crate::text::is_among;
use question::SymbolName;
use report::Report;
pub use vocabulary::is_compound;
use vocabulary::{OTHER_FORM, STOP_WORDS, short_forms, weight};
use words::Term;

/// A set of concepts is one `u64`.
const MAX_CONCEPTS: usize = 64;
const MAX_WORDS: usize = 44;
const MAX_LOOKUPS: usize = 8;
/// A query with more words than this is a report; on several lines, with half as many.
const MAX_SHORT_WORDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Word,
    /// An identifier of several words, as a whole.
    Identifier,
    /// Two neighbouring words, in case the code writes them as one.
    Joined,
}

/// One thing to look for, in each of its spellings.
#[derive(Debug)]
pub struct Concept {
    pub text: String,
    pub origin: Origin,
    pub weight: f32,
    /// The first is the word's own term. Each comes with what an occurrence counts for.
    pub forms: Vec<(Term, f32)>,
    /// The words that come right after it in the query.
    pub followers: u64,
    /// The words on either side of it, stop words aside.
    pub neighbours: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PathQuery {
    pub path: String,
    /// Those of `path:12` or `path:12-30`, counted from 0.
    pub lines: Option<Range<usize>>,
    /// Whether it was written as only a path is: with a line, or with `./` before it.
    pub is_marked: bool,
}

#[derive(Debug)]
pub struct Query {
    pub concepts: Vec<Concept>,
    /// What is written like code, or is the whole query.
    pub names: Vec<SymbolName>,
    pub paths: Vec<PathQuery>,
    /// The whole query, if it could be one path that `paths` has in pieces, as `sign up/(a).ts:3`.
    pub whole_path: Option<PathQuery>,
    pub quotes: Vec<String>,
    /// The whole query, if it is a flag or a route, such as `--dry-run` or `/api/users`.
    pub literal: Option<String>,
    /// Whether the query is one name, path or quotation and nothing else.
    pub is_single: bool,
    asks_how_to: bool,
    /// What code is ranked by. A short query is a report with only a title. Of a longer one, the
    /// concepts are its weightiest words.
    pub report: Report,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let (quotes, is_one_quote) = quotes(text);
        // As stack traces put it in Python and C#.
        let located = text.replace("\", line ", ":").replace(":line ", ":");
        let tokens: Vec<&str> = located.split_whitespace().collect();
        // `fn parse` and `class Parser` ask what `parse` and `Parser` ask.
        let keywords = "fn def func function class struct enum trait interface type method";
        let tokens = match tokens[..] {
            [keyword, name] if is_among(keyword, keywords) && is_compound(name) => vec![name],
            _ => tokens,
        };
        let is_one_token = tokens.len() == 1;
        let mut query = Self {
            concepts: Vec::new(),
            names: Vec::new(),
            paths: tokens.iter().filter_map(|token| path(token, is_one_token)).collect(),
            whole_path: Some(located_path(text))
                .filter(|whole| whole.path.contains([' ', '(', '['])),
            literal: (is_one_token && text.starts_with(['-', '/'])).then(|| text.into()),
            is_single: is_one_token || is_one_quote,
            asks_how_to: Self::asks_how_to(text),
            quotes,
            report: Report::default(),
        };
        if !is_one_quote {
            query.names = tokens.iter().filter_map(|token| name(token, is_one_token)).collect();
        }
        if query.is_short(text, tokens.len()) {
            query.add_concepts(text);
            query.report = Report::of_title(text);
        } else {
            let report = Report::new(text);
            query.add_concepts(&report.gist);
            query.report = report;
        }
        query
    }

    fn is_short(&self, text: &str, token_count: usize) -> bool {
        let lookups = self.names.len().max(self.paths.len()).max(self.quotes.len());
        let fits = lookups <= MAX_LOOKUPS && words::terms_of(text).len() <= MAX_WORDS;
        let is_brief = if text.contains('\n') {
            token_count <= MAX_SHORT_WORDS / 2 && !Report::has_frames(text)
        } else {
            token_count <= MAX_SHORT_WORDS
        };
        self.is_single || fits && is_brief
    }

    pub fn words(&self) -> impl Iterator<Item = (usize, &Concept)> {
        let concepts = self.concepts.iter().enumerate();
        concepts.filter(|(_, concept)| concept.origin == Origin::Word && concept.weight > 0.0)
    }

    /// Whether it asks for instructions, which a document has. "How do we" and "how does it" ask
    /// about the code.
    fn asks_how_to(text: &str) -> bool {
        let text = text.to_lowercase();
        let openings = ["how to ", "how do i ", "how can i ", "how should i ", "how would i "];
        openings.iter().any(|opening| text.starts_with(opening))
    }

    /// How surely, from 0 to 1, it asks for files of that role.
    pub fn asks_for(&self, role: Role) -> f32 {
        if !self.report.is_title_only {
            0.0
        } else if self.asks_how_to {
            f32::from(u8::from(role == Role::Docs))
        } else {
            self.names_kind(role.asked_by())
        }
    }

    /// How surely, from 0 to 1, it asks for the kind of file that these words name. In "test
    /// client" or "spec version", the word more likely describes the next one.
    fn names_kind(&self, kinds: &[&str]) -> f32 {
        let kinds: Vec<_> = kinds.iter().map(|kind| words::stemmed(kind)).collect();
        let asking = self.words().filter(|(_, word)| kinds.contains(&word.forms[0].0));
        let sureness = asking.map(|(_, word)| {
            let precedes_a_noun = self.words().any(|(next, _)| word.followers & (1 << next) != 0);
            if precedes_a_noun && !word.text.ends_with(['s', 'd']) { 0.5 } else { 1.0 }
        });
        sureness.fold(0.0, f32::max)
    }

    fn add_concepts(&mut self, text: &str) {
        let (mut sequence, mut identifiers) = (Vec::new(), Vec::new());
        words::identifiers(text, |_, identifier| {
            let start = sequence.len();
            words::words(identifier, |word| sequence.push(word.to_string()));
            if sequence.len() > start + 1 && !identifier.starts_with(words::is_unspaced) {
                identifiers.push(sequence[start..].concat());
            }
        });
        let stops_count = sequence.iter().all(|word| is_among(word, STOP_WORDS));
        let (mut last, mut last_content): (Option<usize>, Option<usize>) = (None, None);
        let mut joined = Vec::new();
        for word in &sequence {
            let weight = if stops_count { 1.0 } else { weight(word, sequence.len()) };
            let Some(index) = self.add(word, Origin::Word, weight, MAX_WORDS) else { continue };
            if let Some(last) = last.replace(index) {
                self.concepts[last].followers |= 1 << index;
                if word.is_ascii() && weight.max(self.concepts[last].weight) == 1.0 {
                    joined.push(format!("{}{word}", self.concepts[last].text));
                }
            }
            if let Some(last) = (weight > 0.0).then(|| last_content.replace(index)).flatten() {
                self.concepts[last].neighbours |= 1 << index;
                self.concepts[index].neighbours |= 1 << last;
            }
        }
        let others = identifiers.iter().map(|text| (text, Origin::Identifier));
        for (text, origin) in others.chain(joined.iter().map(|text| (text, Origin::Joined))) {
            self.add(text, origin, 1.0, MAX_CONCEPTS);
        }
    }

    fn add(&mut self, text: &str, origin: Origin, weight: f32, most: usize) -> Option<usize> {
        let term = words::stemmed(text);
        let known = self.concepts.iter().position(|concept| concept.forms[0].0 == term);
        if known.is_some() || self.concepts.len() >= most {
            return known;
        }
        let mut forms = vec![(term, 1.0)];
        // Whole identifiers are not stemmed.
        let others =
            [text, text.strip_suffix('s').unwrap_or(text)].map(|text| (words::exact(text), 1.0));
        let short_forms = short_forms(term).filter(|_| origin == Origin::Word);
        for form in others.into_iter().chain(short_forms.map(|term| (term, OTHER_FORM))) {
            if (text.len() > 4 || form.1 < 1.0) && forms.iter().all(|(known, _)| *known != form.0) {
                forms.push(form);
            }
        }
        let text = text.into();
        self.concepts.push(Concept { text, origin, weight, forms, followers: 0, neighbours: 0 });
        Some(self.concepts.len() - 1)
    }
}

/// The quoted texts, and whether the query is just one of them.
fn quotes(text: &str) -> (Vec<String>, bool) {
    if let Some(inner) = question::quoted(text) {
        return (vec![inner.trim().into()], true);
    }
    let pieces: Vec<&str> = text.split(['"', '“', '”']).collect();
    let closed = pieces[..pieces.len() - 1].iter().skip(1).step_by(2).map(|piece| piece.trim());
    // One quoted word in a sentence is only emphasis.
    (closed.filter(|piece| piece.contains(' ')).map(String::from).collect(), false)
}

fn bare(token: &str) -> &str {
    let token = token.trim_start_matches(['`', '\'', '"', '(', '[', '<']);
    token.trim_end_matches(['`', '\'', '"', ')', ']', '>', ',', ';', ':', '.', '?'])
}

fn name(token: &str, is_whole_query: bool) -> Option<SymbolName> {
    let is_marked = token.starts_with('`') || token.contains("()");
    let written = bare(token).split(['(', '<']).next()?.replace("::", ".");
    // With one colon, as in `db:migrate`, it is more often a task than a method.
    let name = SymbolName::parse(&written).filter(|_| !written.contains(':'))?;
    (is_whole_query || is_marked || name.is_written_as_code()).then_some(name)
}

fn path(token: &str, is_whole_query: bool) -> Option<PathQuery> {
    let token = bare(token).replace('\\', "/").replace("#L", ":");
    let token = token.strip_prefix("file://").unwrap_or(&token);
    // As in `a.B.c(B.java:12`.
    let token =
        token.rsplit_once('(').filter(|_| !token.contains('/')).map_or(token, |call| call.1);
    let found = located_path(token);
    (!found.path.is_empty() && (is_whole_query || found.path.contains(['/', '.']))).then_some(found)
}

/// Reads `path`, `path:12` or `path:12-30`.
fn located_path(token: &str) -> PathQuery {
    let mut colons = token.match_indices(':').map(|(at, _)| token.split_at(at));
    let (path, position) = colons
        .find(|(_, rest)| rest[1..].starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or((token, ""));
    let span = position.split(':').nth(1).unwrap_or_default();
    let (first, last) = span.split_once('-').unwrap_or((span, span));
    let number = |text: &str| text.trim_start_matches('L').parse::<usize>().ok();
    let lines = number(first)
        .and_then(|first| Some(first.checked_sub(1)?..number(last).unwrap_or(0).max(first)));
    let is_marked = lines.is_some() || path.starts_with("./");
    let path = path.trim_start_matches("../").trim_start_matches("./");
    PathQuery { path: path.into(), lines, is_marked }
}
