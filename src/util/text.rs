//! Turns bytes into text, and makes other people's text safe to show.

use std::borrow::Cow;
use std::path::Path;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Whether some bytes were not valid, and became U+FFFD.
    pub had_errors: bool,
}

/// UTF-8, or what a byte-order mark says. The mark is left out.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    Decoded { text, had_errors }
}

/// Replaces what a terminal would obey or a reader would not see; tabs and line feeds stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unprintable) {
        Cow::Owned(text.replace("\r\n", "\n").replace(is_unprintable, "\u{fffd}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// The same on one line, for a title or a path.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// The same, cut after `max_chars` with a mark that says so.
pub fn one_short_line(text: &str, max_chars: usize) -> String {
    let mut line = one_line(text);
    if let Some((end, _)) = line.char_indices().nth(max_chars) {
        line.replace_range(end.., "…");
    }
    line
}

/// A relative path as a repository spells it on every system.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn is_unprintable(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders_text || (c.is_control() && c != '\n' && c != '\t')
}

/// Such as "a, b and c".
pub fn and(words: &[impl AsRef<str>]) -> String {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// A list for a sentence. A long one has its first names, and the number of the rest.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 4;
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    if names.len() <= SHOWN + 1 {
        return names.join(", ");
    }
    format!("{} and {} more", names[..SHOWN].join(", "), names.len() - SHOWN)
}

/// Whether `word` is one of `words`, which spaces part.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
