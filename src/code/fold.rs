//! Folds away the parts of a file that a question does not touch, as an editor would, leaving
//! text that still parses: the wanted lines with the heads and ends of the blocks around them.

use std::ops::Range;

use super::language::Language;
use super::lexer::Lexer;
use super::lines::Lines;

/// A run of statements this short is cheaper to parse than to take apart.
const SMALL_BYTES: usize = 400;
const MAX_LEVELS: usize = 8;

/// How a line stands in the nesting of its file.
#[derive(Clone, Copy)]
struct Nesting {
    /// The brackets that are open where it starts.
    depth: u32,
    /// Nothing for a line that is blank, starts inside a comment or a string, or is for the
    /// preprocessor.
    indent: Option<u16>,
    /// Whether it starts with a closing bracket.
    closes: bool,
}

pub struct LineNesting(Vec<Nesting>);

impl LineNesting {
    pub fn new(lines: &Lines, language: &Language) -> Self {
        let mut lexer = Lexer::new(language);
        let nesting = (0..lines.count()).map(|number| {
            let line = lines.get(number).as_bytes();
            let code = line.trim_ascii_start();
            let indent = u16::try_from(line.len() - code.len()).unwrap_or(u16::MAX);
            // Preprocessor lines and `#` comments stand at the margin whatever they are nested in.
            let is_at_margin = lexer.depth > 0 && line.starts_with(b"#");
            let indent =
                (!code.is_empty() && !lexer.is_in_a_literal() && !is_at_margin).then_some(indent);
            let closes = matches!(code.first(), Some(b'}' | b')' | b']'));
            let nesting = Nesting { depth: lexer.depth, indent, closes };
            lexer.pass(code, |_, _| {});
            nesting
        });
        Self(nesting.collect())
    }

    pub fn indent(&self, line: usize) -> Option<usize> {
        self.0[line].indent.map(usize::from)
    }

    /// Whether the line starts at the margin, outside all brackets, comments and strings.
    pub fn is_outermost(&self, line: usize) -> bool {
        matches!(self.0[line], Nesting { depth: 0, indent: Some(0), .. })
    }

    /// The numbers of the lines to keep, in order.
    pub fn fold(&self, lines: &Lines, wanted: &[Range<usize>]) -> Vec<usize> {
        let mut folding = Folding { nesting: &self.0, lines, wanted, kept: Vec::new() };
        folding.block(0..lines.count(), 0);
        folding.kept
    }
}

struct Folding<'a> {
    nesting: &'a [Nesting],
    lines: &'a Lines,
    wanted: &'a [Range<usize>],
    kept: Vec<usize>,
}

impl Folding<'_> {
    /// Keeps the block's wanted items, and its first and last: they open and close it.
    fn block(&mut self, block: Range<usize>, level: usize) {
        let positions = block.clone().filter_map(|line| self.position(line));
        let Some(base) = positions.min().filter(|_| level < MAX_LEVELS) else {
            return self.kept.extend(block);
        };
        let mut start = block.start;
        for end in block.start + 1..=block.end {
            if end == block.end || self.starts_item(end, base) {
                let is_edge = start == block.start || end == block.end;
                if is_edge || self.wanted.iter().any(|want| want.start < end && start < want.end) {
                    self.item(start..end, base, level);
                }
                start = end;
            }
        }
    }

    /// Keeps the item's own lines, and folds the blocks nested between them.
    fn item(&mut self, item: Range<usize>, base: (u32, u16), level: usize) {
        let all_wanted = |want: &Range<usize>| want.start <= item.start && item.end <= want.end;
        if self.lines.bytes_in(&item) <= SMALL_BYTES || self.wanted.iter().any(all_wanted) {
            return self.kept.extend(item);
        }
        let mut nested = item.start;
        for line in item.start..=item.end {
            if line == item.end || self.position(line) == Some(base) {
                self.block(nested..line, level + 1);
                self.kept.extend((line < item.end).then_some(line));
                nested = line + 1;
            }
        }
    }

    /// A closing bracket belongs with the line that opened it.
    fn position(&self, line: usize) -> Option<(u32, u16)> {
        let Nesting { depth, indent, closes } = self.nesting[line];
        Some((depth.saturating_sub(closes.into()), indent?))
    }

    fn starts_item(&self, line: usize, base: (u32, u16)) -> bool {
        const GOES_ON: &[&str] = &[
            "else", "elif", "elsif", "except", "catch", "finally", "rescue", "ensure", "end",
            "when", "where", "until", "fi", "done", "esac",
        ];
        if self.position(line) != Some(base) {
            return false;
        }
        let (before, text) = (self.lines.get(line - 1).trim_ascii(), self.lines.get(line));
        let text = text.trim_ascii_start();
        let word = text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(text);
        let opens = match text.as_bytes() {
            [b'{', ..] => before.ends_with("},"),
            [b'#', b'e', b'l' | b'n', ..] => false,
            [b'/' | b'#' | b'@' | b'[' | b'"' | b'\'' | b'$', ..] => true,
            _ => !word.is_empty() && !GOES_ON.contains(&word),
        };
        opens && (before.is_empty() || before.ends_with([';', '}', ',']))
    }
}
