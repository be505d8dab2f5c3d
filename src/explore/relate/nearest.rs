//! The defined name that a misspelt one most likely means.

use crate::code::{Lines, Role};
use crate::explore::corpus::Sweep;
use crate::explore::query::words::folded;
use crate::util::source_files::is_source_file;

/// Longer names are not written by people.
const MAX_NAME_BYTES: usize = 120;

pub enum NameCheck {
    /// Some searched file has the word as it is.
    Occurs,
    Nearest {
        name: String,
        path: String,
        line: usize,
    },
    Unknown,
}

impl NameCheck {
    pub fn suggestion(&self) -> Option<String> {
        let Self::Nearest { name, path, line } = self else { return None };
        Some(format!("The nearest name is `{name}` ({path}:{line})."))
    }
}

pub fn spelling(sweep: Sweep, asked: &str) -> NameCheck {
    let folded = folded(asked);
    let swept = sweep.files(
        |_| true,
        |_| true,
        |path, lines| {
            if lines.naming(asked).next().is_some() {
                return Some(None);
            }
            let may_have_it = asked.len() <= MAX_NAME_BYTES && is_source_file(path);
            let (distance, name, line) = may_have_it.then(|| nearest_in(lines, &folded))??;
            Some(Some((distance, Role::of(path), name, line)))
        },
    );
    let found = swept.found.into_iter().map(|(file, found)| found.map(|found| (found, file.shown)));
    match found.min() {
        Some(Some(((_, _, name, line), path))) => NameCheck::Nearest { name, path, line: line + 1 },
        Some(None) => NameCheck::Occurs,
        None => NameCheck::Unknown,
    }
}

/// One slip is allowed for every four letters, and three at most.
fn nearest_in(lines: &Lines, asked: &str) -> Option<(usize, String, usize)> {
    let (most, letters) = ((asked.len() / 4).min(3), letter_set(asked));
    let near = lines.definitions().filter_map(|(line, name)| {
        // A slip adds one letter to the set and takes one away at most.
        let may_be_near = (letter_set(name) ^ letters).count_ones() as usize <= 2 * most
            && name.len() <= MAX_NAME_BYTES;
        let distance = may_be_near.then(|| strsim::osa_distance(&folded(name), asked))?;
        (distance <= most).then(|| (distance, name.to_string(), line))
    });
    near.min()
}

fn letter_set(name: &str) -> u32 {
    name.bytes().filter(u8::is_ascii_alphabetic).fold(0, |set, letter| set | 1 << (letter % 32))
}
