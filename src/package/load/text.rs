//! The text of a source, which models will read.

use std::path::Path;

use crate::edit::with_line_feeds;
use crate::refusal::{Refusal, Result};
use crate::text;

/// With line feeds, whatever it was saved with.
pub fn decode(file: &Path, bytes: &[u8]) -> Result<String> {
    let decoded = text::decode(bytes);
    if decoded.had_errors || decoded.text.contains('\0') {
        return Err(Refusal::with_fix(file, "it is not UTF-8 text", "Save it as UTF-8"));
    }
    Ok(String::from_utf8_lossy(&with_line_feeds(decoded.text.as_bytes())).into_owned())
}

/// A model reads these characters, and a reviewer does not see them.
pub fn invisible_character(file: &Path, text: &str) -> Option<Refusal> {
    if text.is_ascii() {
        return None;
    }
    let is_invisible = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
    let mut lines = text.lines().enumerate();
    let mut marked = lines
        .by_ref()
        .filter_map(|(index, line)| Some((index + 1, line.chars().find(|c| is_invisible(*c))?)));
    let (line, character) = marked.next()?;
    let more = match marked.count() {
        0 => String::new(),
        count => format!(", as on {count} later lines"),
    };
    let cause = format!(
        "an invisible character, U+{:04X}, which a model reads{more}",
        u32::from(character)
    );
    Some(Refusal::with_fix(file, cause, "Check it").at_line(line))
}

/// The text with each character put in at its offset. The offsets must ascend.
pub fn with_insertions(text: &str, insertions: impl IntoIterator<Item = (usize, char)>) -> String {
    let (mut changed, mut copied) = (String::with_capacity(text.len()), 0);
    for (offset, character) in insertions {
        changed.push_str(&text[copied..offset]);
        changed.push(character);
        copied = offset;
    }
    changed + &text[copied..]
}
