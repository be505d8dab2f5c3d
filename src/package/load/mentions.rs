//! `@path` in a package's text. Hosts put that file before the model without asking, and look for
//! it in the user's project or home folder. A space after the `@` makes it plain text.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use super::inline_commands::ARGUMENT;
use crate::secret;

static ARGUMENTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(ARGUMENT).expect("the pattern is valid"));

/// An `@` that is not inside a word, as that of a mail address is. An argument may leave nothing.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?:^|[^A-Za-z0-9@]|{ARGUMENT})@")).expect("the pattern is valid")
});

/// No system has a longer path, and the bound keeps a text of nothing but `@` quick to read.
const MAX_PATH_CHARS: usize = 4096;

/// `is_own` says whether a path leads from the copy to one of the package's files.
pub fn without_foreign(text: &str, is_own: &dyn Fn(&str) -> bool) -> String {
    if !text.contains('@') {
        return text.into();
    }
    let code = code_ranges(text);
    let is_foreign = |start: &usize| {
        let (before, after) = (&text[..start - 1], &text[*start..]);
        let around = code.get(code.partition_point(|range| range.end < *start));
        let is_in_code = around.is_some_and(|range| range.start < *start);
        // Only after white space do quotes enclose a name. `Regex(@"/a")` has none.
        let is_in_quotes =
            after.starts_with('"') && !before.ends_with(|c: char| c.is_ascii_punctuation());
        let Some(word) = first_word(after, is_in_quotes) else { return true };
        let path = ARGUMENTS.replace_all(word, "");
        let climbs = path.split(['/', '\\', '"']).any(|name| name == "..");
        // No host reads a file for `@x` in backquotes, nor for an import such as '@/lib/x'.
        let is_quoted = before.ends_with(|c| matches!(c, '"' | '\'') && word.contains(c));
        if (is_in_code && before.ends_with('`')) || (is_quoted && !climbs) {
            return false;
        }
        let is_alone = (before.is_empty() || before.ends_with('\n'))
            && after[word.len()..].chars().next().is_none_or(|c| c == '\n');
        let path = &path[usize::from(is_in_quotes)..];
        let name = path.split(['#', ',', '`', '"', ']']).next().unwrap_or(path);
        let name = name.trim_end_matches(|c: char| c.is_ascii_punctuation() && !"/~".contains(c));
        if climbs || secret::files::are_likely_in(name) {
            return true;
        }
        let is_absolute = name.starts_with(['/', '~', '\\']) || name.get(1..2) == Some(":");
        // In code or in a URL, a relative name is mostly a decorator or a package's scope.
        let is_in_prose = !is_in_code && !before.ends_with('/');
        let is_a_file = is_in_prose && !name.is_empty() && (is_alone || looks_like_a_file(name));
        // The host's variable for a Skill's own folder stays in the copy.
        let is_in_skill = name.strip_prefix("${").is_some_and(|rest| rest.contains("SKILL_DIR}/"));
        (is_absolute || is_a_file) && !is_in_skill && !is_own(name)
    };
    let starts = MENTION.find_iter(text).map(|mention| mention.end());
    super::text::with_insertions(text, starts.filter(is_foreign).map(|start| (start, ' ')))
}

/// `docs/a.md`, `./Makefile` and `src/` do. `sam` and `types/node` do not.
fn looks_like_a_file(name: &str) -> bool {
    name.contains('.') || name.ends_with('/')
}

/// A name in quotes may have spaces, and so may one that has a backslash before each.
/// `None` for a word that is too long to judge.
fn first_word(text: &str, is_in_quotes: bool) -> Option<&str> {
    let mut previous = ' ';
    for (count, (at, c)) in text.char_indices().enumerate() {
        let is_end = match is_in_quotes {
            true => c == '\n' || (c == '"' && at > 0),
            false => c.is_whitespace() && previous != '\\',
        };
        if is_end {
            return Some(&text[..at]);
        } else if count == MAX_PATH_CHARS {
            return None;
        }
        previous = c;
    }
    Some(text)
}

/// The code spans and code blocks, in order.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let events = Parser::new(text).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect()
}
