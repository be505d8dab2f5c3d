//! The relative links of a Markdown text, which must lead to the same files from a copy.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::platform::without_dots;

/// Where each relative destination stands in the text, without its `#fragment`, in order.
pub fn relative(text: &str) -> Vec<Range<usize>> {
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
        if path.is_empty() || path.starts_with('/') || path.contains(':') {
            return None;
        }
        let after_lead = span.start + text[span.clone()].rfind(lead)?;
        let start = after_lead + text[after_lead..span.end].find(path)?;
        Some(start..start + path.len())
    };
    let mut ranges: Vec<_> = written.into_iter().filter_map(locate).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    ranges
}

/// The file that a destination names, in a text that lies in `folder`.
pub fn target(folder: &Path, destination: &str) -> PathBuf {
    without_dots(&folder.join(&*percent_decode_str(destination).decode_utf8_lossy()))
}

/// The text as it must read in the folder `to`. Only the destinations in `known` are changed.
pub fn moved(text: &str, known: &[String], [from, to]: [&Path; 2]) -> String {
    let mut moved = text.to_string();
    if known.is_empty() || from == to {
        return moved;
    }
    for range in relative(text).into_iter().rev() {
        let destination = &text[range.clone()];
        if known.iter().any(|known| known == destination) {
            let path = crate::text::with_slashes(&path_from(to, &target(from, destination)));
            let escape = |c: char| match c {
                ' ' | '(' | ')' | '%' | '#' | '?' | '<' | '>' => format!("%{:02X}", c as u8),
                // A name that was vetted in escapes must not become a command or a mention.
                '`' | '@' | '\0'..='\x1f' => format!("%{:02X}", c as u8),
                _ => c.into(),
            };
            let escaped: String = path.chars().map(escape).collect();
            moved.replace_range(range, if escaped.is_empty() { "." } else { &escaped });
        }
    }
    moved
}

fn path_from(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_moved_link_spells_no_command_that_its_source_did_not() {
        let known = ["!%60date%60%40x".to_string()];
        let moved =
            super::moved("[a](!%60date%60%40x)", &known, ["/p/a".as_ref(), "/p/b".as_ref()]);
        assert_eq!(moved, "[a](../a/!%60date%60%40x)");
    }
}
