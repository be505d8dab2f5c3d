//! The shell commands that hosts run from the text of a Skill or a command, before the model sees it.
//!
//! There are two marks: ``!`command` `` and a block that opens with three backquotes and `!`. One
//! host wants white space before the first. Others take it anywhere, so that in prose which quotes
//! `assert!` they would run the words up to the next backquote. Such prose is respelled, not refused.

use std::collections::HashMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser};
use regex::Regex;

/// A host fills in arguments first, and a missing one leaves nothing: ``!$1`command` `` runs too.
pub const ARGUMENT: &str = r"\$[A-Za-z0-9_-]+(?:\[[0-9]+\])?";

static LINE_MARK: LazyLock<Regex> = LazyLock::new(|| pattern("!~`"));
static BLOCK_MARK: LazyLock<Regex> = LazyLock::new(|| pattern("`~`~`~!"));

/// Each `~` stands for any number of arguments.
fn pattern(mark: &str) -> Regex {
    Regex::new(&mark.replace('~', &format!("(?:{ARGUMENT})*"))).expect("the pattern is valid")
}

/// All that any host would run of the text, each command whole.
pub fn commands(text: &str) -> Vec<&str> {
    let in_lines =
        LINE_MARK.find_iter(text).filter_map(|mark| up_to_backquote(&text[mark.end()..]));
    let blocks: Vec<_> = BLOCK_MARK.find_iter(text).collect();
    let in_blocks = blocks.iter().enumerate().map(|(index, mark)| {
        let limit = blocks.get(index + 1).map_or(text.len(), |next| next.start());
        let rest = &text[mark.end()..limit];
        rest.split_once("```").map_or(rest, |(block, _)| block).trim()
    });
    in_lines.chain(in_blocks).collect()
}

fn up_to_backquote(rest: &str) -> Option<&str> {
    rest.split_once('`').map(|(command, _)| command).filter(|command| !command.is_empty())
}

/// The text with no mark left that is one by accident. A code span that ends in `!` gets double
/// backquotes, which Markdown shows alike. Anywhere else a space goes before the backquote.
pub fn without_accidents(text: &str) -> String {
    if !LINE_MARK.is_match(text) {
        return text.into();
    }
    let spans = Parser::new(text).into_offset_iter();
    let span_starts_by_end: HashMap<_, _> = spans
        .filter(|(event, span)| {
            matches!(event, Event::Code(_)) && !text[span.start..].starts_with("``")
        })
        .map(|(_, span)| (span.end, span.start))
        .collect();
    let mut insertions = Vec::new();
    for mark in LINE_MARK.find_iter(text) {
        let Some(command) = up_to_backquote(&text[mark.end()..]) else { continue };
        if command.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let begins_a_word =
            text[..mark.start()].chars().next_back().is_none_or(char::is_whitespace);
        match span_starts_by_end.get(&mark.end()) {
            Some(start) => insertions.extend([(*start, '`'), (mark.end(), '`')]),
            None if begins_a_word => {}
            None => insertions.push((mark.end() - 1, ' ')),
        }
    }
    insertions.sort_unstable();
    super::text::with_insertions(text, insertions)
}
