//! Tells whether two files of instructions are versions of one text. Teams often keep one host's file
//! and an `AGENTS.md` that differ only in a title or a host's name, and no host should read both.

use std::collections::HashSet;

/// Texts are compared by their runs of this many words, so it does not matter how lines are wrapped.
const RUN: usize = 3;
/// How many in a hundred of each text's runs the other must have too.
const MIN_SHARED_PERCENT: usize = 80;

pub fn are_nearly_equal(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| Vec::from_iter(text.split_whitespace()));
    if first.len() < RUN || first == second {
        return first == second && !first.is_empty();
    }
    let [first, second] =
        [&first, &second].map(|words| HashSet::<_>::from_iter(words.windows(RUN)));
    let shared = first.intersection(&second).count();
    shared * 100 >= first.len().max(second.len()) * MIN_SHARED_PERCENT
}

/// What `text` says and `other` does not, such as "2 lines (the first is "# Our rules")". `None` if
/// it has no line of its own.
pub fn own_lines(text: &str, other: &str) -> Option<String> {
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let theirs: HashSet<_> = other.lines().map(words).collect();
    let is_rewrapped = words(text) == words(other);
    let is_own = |line: &String| !is_rewrapped && !line.is_empty() && !theirs.contains(line);
    let mut own = text.lines().map(words).filter(is_own);
    let first = crate::util::text::one_short_line(&crate::secret::blank(&own.next()?), 60);
    Some(match own.count() {
        0 => format!("the line \"{first}\""),
        more => format!("{} lines (the first is \"{first}\")", more + 1),
    })
}
