//! Stand-ins for what a word of the shell has beyond its letters, so that a word stays a `String`
//! on its way through variables and wrappers. Unicode keeps these code points for such use, and a
//! line that has one itself is not read.

/// Text that only a run would tell.
pub const UNKNOWN: char = '\u{fdd0}';
/// Here one word ends and the next begins.
pub const BREAK: char = '\u{fdd1}';
/// Here were quotes, so the word stays even if it is empty.
pub const QUOTES: char = '\u{fdd2}';

// The characters of globs and of brace expansion, where they stood outside of quotes.
pub const STAR: char = '\u{fdd3}';
pub const QUESTION: char = '\u{fdd4}';
pub const BRACKET: char = '\u{fdd5}';
pub const OPEN: char = '\u{fdd6}';
pub const COMMA: char = '\u{fdd7}';
pub const CLOSE: char = '\u{fdd8}';

pub const GLOB: [char; 3] = [STAR, QUESTION, BRACKET];
const MARKED: [(char, char); 6] =
    [('*', STAR), ('?', QUESTION), ('[', BRACKET), ('{', OPEN), (',', COMMA), ('}', CLOSE)];

pub fn is_mark(c: char) -> bool {
    (UNKNOWN..=CLOSE).contains(&c)
}

/// The character as it is kept where no quotes are around it.
pub fn unquoted(c: char) -> char {
    MARKED.iter().find(|(plain, _)| *plain == c).map_or(c, |(_, mark)| *mark)
}

/// The text with its `*`, `?` and `[` as wildcards.
pub fn as_glob(text: &str) -> String {
    text.chars().map(|c| if "*?[".contains(c) { unquoted(c) } else { c }).collect()
}

pub fn plain_char(c: char) -> char {
    MARKED.iter().find(|(_, mark)| *mark == c).map_or(c, |(plain, _)| *plain)
}

/// The text as a program would get it. Only `UNKNOWN` stays.
pub fn plain(text: &str) -> String {
    let kept = text.chars().filter(|c| *c != QUOTES);
    kept.map(|c| if c == BREAK { ' ' } else { plain_char(c) }).collect()
}
