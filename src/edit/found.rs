//! What stands in a fragment's slot, and how it compares to the fragment.

use serde_json::Value;

use crate::fragment::Fragment;

/// How what stands in a fragment's place compares to the fragment, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// The same with keys added, or with lwc's command given a path or a guard.
    Extended,
    Different,
}

impl Likeness {
    pub(super) fn of_lines(found: &[u8], ours: &[u8]) -> Self {
        let is_same = found == ours || with_line_feeds(found) == with_line_feeds(ours);
        if is_same { Likeness::Same } else { Likeness::Different }
    }
}

/// Git and editors change line endings, which is no edit.
pub fn with_line_feeds(text: &[u8]) -> Vec<u8> {
    if !text.contains(&b'\r') {
        return text.to_vec();
    }
    let kept = text.iter().enumerate().filter(|(at, _)| !text[*at..].starts_with(b"\r\n"));
    kept.map(|(_, byte)| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub likeness: Likeness,
    /// Where it begins; for a text that differs, where the first difference is.
    pub line: usize,
    pub held: Held,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    Value(Value),
    Bytes(Vec<u8>),
}

impl Held {
    /// What stands in a fragment's slot just after it has been written.
    pub fn of(fragment: &Fragment) -> Self {
        match fragment {
            Fragment::Block { text, .. } | Fragment::File { text } => {
                Self::Bytes(text.clone().into())
            }
            Fragment::Copy(copy) => Self::Bytes(copy.bytes.to_vec()),
            _ => Self::Value(fragment.value().cloned().unwrap_or_default()),
        }
    }
}

/// How many lines `found` has before the first that differs from `ours`. That is where an edit begins.
pub(super) fn equal_lines(found: &[u8], ours: &[u8]) -> usize {
    let [found, ours] = [found, ours].map(with_line_feeds);
    let equal = found.iter().zip(&ours).take_while(|(theirs, ours)| theirs == ours);
    equal.filter(|(byte, _)| **byte == b'\n').count()
}
