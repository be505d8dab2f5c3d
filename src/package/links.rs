//! The relative links of a Markdown text, which must lead to the same files from a copy.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};
use regex::Regex;

use crate::text::with_slashes;

/// Only some hosts put the file of an `@path` before the model. The others' models must be told to
/// read it, and one file often serves hosts of both sorts.
pub const ORDER_TO_READ: &str = "Before you start, read ";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a constant pattern is valid")
}

/// A path that climbs, as a whole code span or after a placeholder for the text's own folder.
static CLIMBING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`((?:\.\./)+[\w-][\w./-]*)`|(?:DIR|[dD]ir)\}/((?:\.\./)+[\w-](?:[\w./-]*[\w/])?)")
});
static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\s)(@~?[\w./-]*\w)"));

/// A link that leads to a file from its part's source.
#[derive(Clone)]
pub struct Link {
    /// The file of a Skill that has it, from the Skill's folder. Empty for a part that is one file.
    pub file: PathBuf,
    /// As it is written, with the `@` of a mention.
    pub destination: String,
    /// A relative one starts at `~`, or at the folder that holds the copies of Skills.
    pub target: PathBuf,
}

/// Which references of a text count as links.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// Only Markdown's own.
    Markdown,
    /// Also a path such as `../scripts/run.sh` in code.
    Paths,
    /// Also `@path`, which hosts take from the file's folder only in instructions.
    Mentions,
}

use crate::platform::without_dots;

/// Where each relative destination stands in the text, without its `#fragment`, in order.
pub fn relative(text: &str, sort: Sort) -> Vec<Range<usize>> {
    let mut ranges = in_markdown(text);
    match sort {
        Sort::Markdown => {}
        Sort::Paths => ranges.extend(climbing(text)),
        Sort::Mentions => ranges.extend(mentions(text)),
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| next.start < last.end);
    ranges
}

fn in_markdown(text: &str) -> Vec<Range<usize>> {
    if !text.contains("](") && !text.contains("]:") {
        return Vec::new();
    }
    let parser = Parser::new(text);
    let definitions = parser.reference_definitions().iter();
    let mut written: Vec<_> =
        definitions.map(|(_, it)| (it.span.clone(), "]:", it.dest.to_string())).collect();
    for (event, span) in parser.into_offset_iter() {
        if let Event::Start(
            Tag::Link { link_type: LinkType::Inline, dest_url, .. }
            | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
        ) = event
        {
            written.push((span, "](", dest_url.to_string()));
        }
    }
    let locate = |(span, lead, destination): (Range<usize>, &str, String)| {
        let path = destination.split(['#', '?']).next()?;
        if path.is_empty() || path.starts_with(['/', '@']) || path.contains(':') {
            return None;
        }
        let after_lead = span.start + text[span.clone()].rfind(lead)?;
        let start = after_lead + text[after_lead..span.end].find(path)?;
        Some(start..start + path.len())
    };
    written.into_iter().filter_map(locate).collect()
}

fn climbing(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = text.contains("../").then(|| CLIMBING.captures_iter(text)).into_iter().flatten();
    found.filter_map(|found| Some(found.get(1).or(found.get(2))?.range()))
}

/// Each `@path` outside code that is relative, with its `@`.
pub fn mentions(text: &str) -> Vec<Range<usize>> {
    if !text.contains('@') {
        return Vec::new();
    }
    let mut code = Vec::new();
    for (event, span) in Parser::new(text).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::End(TagEnd::CodeBlock) | Event::Html(_)) {
            code.push(span);
        }
    }
    let is_in_code = |range: &Range<usize>| {
        let around = code.get(code.partition_point(|span| span.end <= range.start));
        around.is_some_and(|span| span.start <= range.start)
    };
    let found = MENTION.captures_iter(text).filter_map(|found| Some(found.get(1)?.range()));
    found.filter(|range| !is_in_code(range) && !text[range.clone()].starts_with("@/")).collect()
}

/// Whether nothing else stands on the line.
pub fn is_alone(text: &str, range: &Range<usize>) -> bool {
    let before = text[..range.start].chars().rev().take_while(|c| *c != '\n');
    let after = text[range.end..].chars().take_while(|c| *c != '\n');
    before.chain(after).all(char::is_whitespace)
}

pub fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md") || end == "mdc")
}

/// The file that a destination names, in a text that lies in `folder`.
pub fn target(folder: &Path, destination: &str) -> PathBuf {
    let path = destination.strip_prefix('@').unwrap_or(destination);
    without_dots(&folder.join(&*percent_decode_str(path).decode_utf8_lossy()))
}

/// Stands before a path that a text is to give in full, and not from its own folder.
pub const FROM_THE_TOP: &str = "<top>";

/// The text as it must read in the folder `to`. `target_of` knows the destinations that lead somewhere.
pub fn moved(text: &str, to: &Path, target_of: impl Fn(&str) -> Option<PathBuf>) -> String {
    let mut ranges = [relative(text, Sort::Paths), mentions(text)].concat();
    ranges.sort_by_key(|range| range.start);
    let (mut moved, mut copied) = (String::new(), 0);
    for range in ranges {
        let destination = &text[range.clone()];
        let Some(file) = target_of(destination).filter(|_| range.start >= copied) else { continue };
        moved += &text[copied..range.start];
        copied = range.end;
        let is_mention = destination.starts_with('@');
        if is_mention && is_alone(text, &range) {
            moved += ORDER_TO_READ;
        }
        if target(to, destination) == file {
            moved += destination;
        } else if is_mention && (file.starts_with("~") || file.starts_with(FROM_THE_TOP)) {
            moved += &format!("@{}", with_slashes(&file).trim_start_matches(FROM_THE_TOP));
        } else {
            moved.extend(is_mention.then_some('@'));
            moved += &escaped(&with_slashes(&path_from(to, &file)));
        }
    }
    moved + &text[copied..]
}

fn escaped(path: &str) -> String {
    let escape = |c: char| match c {
        ' ' | '(' | ')' | '%' | '#' | '?' | '<' | '>' => format!("%{:02X}", c as u8),
        // A name that was vetted in escapes must not become a command or a mention.
        '`' | '@' | '\0'..='\x1f' => format!("%{:02X}", c as u8),
        _ => c.into(),
    };
    if path.is_empty() { ".".into() } else { path.chars().map(escape).collect() }
}

pub fn path_from(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_moved_link_spells_no_command_that_its_source_did_not() {
        let target_of = |destination: &str| Some(super::target("/p/a".as_ref(), destination));
        let moved = super::moved("[a](!%60date%60%40x)", "/p/b".as_ref(), target_of);
        assert_eq!(moved, "[a](../a/!%60date%60%40x)");
    }
}
