//! Follows brackets, comments and strings without a parser, and so only just well enough.

use std::ops::Range;

use super::language::Language;
use super::lines::Lines;

/// The text with spaces in place of its comments and strings. Code that a string interpolates stays.
pub fn code_only(lines: &Lines, language: &Language) -> Lines {
    let (mut lexer, mut code) = (Lexer::new(language), Vec::new());
    for number in 0..lines.count() {
        let (line, start) = (lines.get(number).as_bytes(), code.len());
        code.extend(line);
        lexer.pass(line, |literal, span| {
            let text = &mut code[start..][span];
            match literal {
                Literal::Comment => text.fill(b' '),
                Literal::String => blank_around_interpolations(text),
            }
        });
        code.push(b'\n');
    }
    Lines::new(String::from_utf8_lossy(&code).into_owned())
}

/// Keeps the `name…` of `{name…}`, which most languages write after some mark, and of `$(name…)`
/// and `\(name…)`.
fn blank_around_interpolations(string: &mut [u8]) {
    let (mut closer, mut before) = (None, [b' '; 2]);
    for byte in string {
        if byte.is_ascii_alphabetic() || *byte == b'_' {
            closer = closer.or(match before {
                [_, b'{'] => Some(b'}'),
                [b'$' | b'\\', b'('] => Some(b')'),
                _ => None,
            });
        }
        before = [before[1], *byte];
        closer = closer.filter(|closer| closer != byte);
        if closer.is_none() {
            *byte = b' ';
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Literal {
    Comment,
    String,
}

pub(super) struct Lexer<'a> {
    language: &'a Language,
    /// The bytes at which something can start.
    matters: [bool; 256],
    /// How many brackets are open.
    pub depth: u32,
    /// The mark that ends the open literal, and whether a backslash escapes in it.
    closer: Option<(&'a str, bool)>,
}

impl<'a> Lexer<'a> {
    pub fn new(language: &'a Language) -> Self {
        let mut matters = [false; 256];
        let openers = language.long_literals.iter().map(|(opener, _)| *opener);
        for mark in openers.chain([language.line_comment]) {
            matters[usize::from(mark.as_bytes()[0])] = true;
        }
        b"(){}[]\"'\\".iter().for_each(|&byte| matters[usize::from(byte)] = true);
        Self { language, matters, depth: 0, closer: None }
    }

    pub fn is_in_a_literal(&self) -> bool {
        self.closer.is_some()
    }

    /// Goes through the next line, and tells `found` where in it each comment and string is.
    pub fn pass(&mut self, line: &[u8], mut found: impl FnMut(Literal, Range<usize>)) {
        let between = |from: &[u8], to: &[u8]| line.len() - from.len()..line.len() - to.len();
        let mut rest = line;
        loop {
            if let Some((closer, escapes)) = self.closer {
                let literal = if closer == "*/" { Literal::Comment } else { Literal::String };
                let after = after(rest, closer.as_bytes(), escapes);
                found(literal, between(rest, after.unwrap_or_default()));
                let Some(after) = after else { return };
                (rest, self.closer) = (after, None);
            }
            let Some(at) = rest.iter().position(|&byte| self.matters[usize::from(byte)]) else {
                return;
            };
            let (mark, byte) = (&rest[at..], rest[at]);
            rest = &mark[1..];
            let opens = |(opener, _): &&(&str, &str)| mark.starts_with(opener.as_bytes());
            match byte {
                b'(' | b'{' | b'[' => self.depth += 1,
                b')' | b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b'\\' => rest = rest.get(1..).unwrap_or_default(),
                _ if mark.starts_with(self.language.line_comment.as_bytes()) => {
                    return found(Literal::Comment, between(mark, &[]));
                }
                _ => {
                    if let Some((opener, closer)) = self.language.long_literals.iter().find(opens) {
                        self.closer = Some((closer, matches!(byte, b'"' | b'\'')));
                        rest = &mark[opener.len()..];
                    } else if byte == b'"' || byte == b'\'' && !self.is_lifetime(rest) {
                        rest = after(rest, &[byte], true).unwrap_or(rest);
                        found(Literal::String, between(mark, rest));
                    }
                }
            }
        }
    }

    fn is_lifetime(&self, after_quote: &[u8]) -> bool {
        self.language.family == "rust" && !matches!(after_quote, [b'\\', ..] | [_, b'\'', ..])
    }
}

fn after<'a>(mut text: &'a [u8], closer: &[u8], escapes: bool) -> Option<&'a [u8]> {
    loop {
        text = &text[memchr::memchr2(closer[0], b'\\', text)?..];
        if let Some(rest) = text.strip_prefix(closer) {
            return Some(rest);
        }
        text = text.get(1 + usize::from(escapes && text[0] == b'\\')..)?;
    }
}
