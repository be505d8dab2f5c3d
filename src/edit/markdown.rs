//! A block between two marker lines, in Markdown of any ASCII-compatible encoding.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::error::{EditError, Result, position};
use super::file_bytes::FileBytes;
use super::found::{Found, Held, Likeness, equal_lines};
use super::splice::{Lines, Splice};

/// How the markers of all lwc's blocks begin, and how the closing ones end.
const MARKER_HEAD: &[u8] = b"<!-- lwc:";
const MARKER_TAIL: &[u8] = b":end -->";

pub struct Markers<'a> {
    pub start: &'a str,
    pub end: &'a str,
}

struct Block {
    /// From the start marker to the end marker.
    outer: Range<usize>,
    /// The lines between them.
    inner: Range<usize>,
}

impl Markers<'_> {
    pub fn find(&self, content: &FileBytes, text: &str) -> Result<Option<Found>> {
        let body = content.narrow_text()?;
        Ok(self.scan(body)?.map(|block| {
            let (inner, start) = (&body[block.inner], position(body, block.outer.start).0);
            let likeness = Likeness::of_lines(inner, text.as_bytes());
            let is_edited = likeness == Likeness::Different && !text.is_empty();
            let line =
                if is_edited { start + 1 + equal_lines(inner, text.as_bytes()) } else { start };
            Found { likeness, line, held: Held::Bytes(inner.to_vec()) }
        }))
    }

    pub fn insert(&self, content: &FileBytes, text: &str) -> Result<FileBytes> {
        let body = content.narrow_text()?;
        let block = format!("{}\n{text}{}\n", self.start, self.end);
        let at = |offset| {
            self.checked(content, Lines(body).insert_paragraph(offset, &block), Some(text))
        };
        // A fence that is never closed runs to the end, so the block goes before it.
        at(body.len())
            .or_else(|error| at(Lines(body).start(code_blocks(body).pop().ok_or(error)?.start)))
    }

    pub fn replace(&self, content: &FileBytes, text: &str) -> Result<FileBytes> {
        let body = content.narrow_text()?;
        let Some(Block { inner, .. }) = self.scan(body)? else { return self.insert(content, text) };
        let lines = Lines(body).insert(inner.start, text).text;
        self.checked(content, Splice { range: inner, text: lines }, Some(text))
    }

    pub fn remove(&self, content: &FileBytes, with_blank_line: bool) -> Result<FileBytes> {
        let lines = Lines(content.narrow_text()?);
        let Some(Block { outer, .. }) = self.scan(lines.0)? else { return Ok(content.clone()) };
        let mut cut = lines.around(&outer);
        // Between two blocks, the blank line came with the second.
        let follows_block = lines.0[..cut.start].trim_ascii_end().ends_with(MARKER_TAIL);
        let next = lines.next_start(cut.end.min(lines.0.len()));
        if with_blank_line || follows_block {
            cut = lines.paragraph_around(&outer);
        }
        if cut.start == 0
            && lines.end(cut.end) == cut.end
            && lines.0[next..].starts_with(MARKER_HEAD)
        {
            cut.end = next;
        }
        self.checked(content, lines.cut(cut), None)
    }

    fn checked(
        &self,
        content: &FileBytes,
        splice: Splice,
        expected: Option<&str>,
    ) -> Result<FileBytes> {
        let edited = content.spliced(&[splice])?;
        let found = self
            .find(&edited, expected.unwrap_or_default())
            .map_err(|_| EditError::unsafe_edit())?;
        match found.map(|finding| finding.likeness) == expected.map(|_| Likeness::Same) {
            true => Ok(edited),
            false => Err(EditError::unsafe_edit()),
        }
    }

    fn scan(&self, body: &[u8]) -> Result<Option<Block>> {
        let (mut starts, mut ends) = (lines_of(body, self.start), lines_of(body, self.end));
        if !(starts.is_empty() && ends.is_empty()) {
            let code = code_blocks(body);
            let is_prose = |at: &usize| {
                code.get(code.partition_point(|code| code.end <= *at))
                    .is_none_or(|code| code.start > *at)
            };
            starts.retain(is_prose);
            ends.retain(is_prose);
        }
        let refuse = |at: usize, cause: String| Err(EditError::at(body, at, cause));
        match (&starts[..], &ends[..]) {
            ([], []) => Ok(None),
            ([start], [end]) if start < end => Ok(Some(Block {
                outer: *start..end + self.end.len(),
                inner: Lines(body).next_start(*start)..Lines(body).start(*end),
            })),
            ([start], []) => {
                refuse(*start, format!("`{}` has no `{}` after it", self.start, self.end))
            }
            ([_, again, ..], _) => {
                refuse(*again, format!("a second `{}`; keep one block", self.start))
            }
            ([start], [end, again, ..]) if start < end => {
                refuse(*again, format!("a second `{}`", self.end))
            }
            (_, [end, ..]) => {
                refuse(*end, format!("`{}` has no `{}` before it", self.end, self.start))
            }
        }
    }
}

/// Where `marker` stands alone on a line.
fn lines_of(body: &[u8], marker: &str) -> Vec<usize> {
    let is_not_blank = |byte: &&u8| !matches!(byte, b' ' | b'\t');
    let ends_line = |byte: Option<&u8>| byte.is_none_or(|byte| matches!(byte, b'\n' | b'\r'));
    let is_alone = |at: &usize| {
        ends_line(body[..*at].iter().rfind(is_not_blank))
            && ends_line(body[at + marker.len()..].iter().find(is_not_blank))
    };
    memchr::memmem::find_iter(body, marker).filter(is_alone).collect()
}

/// The code blocks, in order. The parser sees an ASCII copy of the same length, so offsets hold.
fn code_blocks(body: &[u8]) -> Vec<Range<usize>> {
    let openings = ["```", "~~~", "    ", "\t"];
    if openings.iter().all(|opening| memchr::memmem::find(body, opening.as_bytes()).is_none()) {
        return Vec::new();
    }
    let ascii = |(index, byte): (usize, &u8)| match byte {
        b'\r' if body.get(index + 1) != Some(&b'\n') => '\n',
        // Links and emphasis cannot open or close a block, and are slow to resolve.
        b'[' | b']' | b'_' => 'x',
        b'\t' | b'\n' | b'\r' | b' '..=b'~' => char::from(*byte),
        _ => 'x',
    };
    let text: String = body.iter().enumerate().map(ascii).collect();
    let events = Parser::new(&text).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))))
        .map(|(_, span)| span)
        .collect()
}
