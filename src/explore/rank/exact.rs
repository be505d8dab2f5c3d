//! Answers the paths and quoted texts in a query, and says why when there is no such thing.

use super::hits::Hit;
use super::lookup::{self, Focus, Found};
use crate::code::{Role, Skipped};
use crate::explore::corpus::Codebase;
use crate::explore::notes::{Notes, counted};
use crate::explore::query::{PathQuery, Query};
use crate::explore::tool::SearchRequest;

/// How many files one path or quotation brings when the query has more to it.
const FILES_OF_A_PART: usize = 3;
/// A piece of a message that is shorter than this could stand anywhere.
const MIN_PIECE_BYTES: usize = 12;
const OPENING_WORDS: usize = 4;

/// The files that the query names or quotes, and whether that is all it asks.
pub fn paths_and_quotes(code: &Codebase, query: &Query, notes: &mut Notes) -> (Found, bool) {
    if let Some(whole) = &query.whole_path {
        let files = lookup::exact_path(code, &whole.path);
        if !files.is_empty() {
            return (at_lines(code, files, whole, notes), true);
        }
    }
    let most = if query.is_single { usize::MAX } else { FILES_OF_A_PART };
    let (mut found, mut is_answered) = (Found::new(), false);
    for asked in &query.paths {
        let files = of_path(code, asked, query, notes);
        is_answered |= files.is_some();
        found.extend(files.into_iter().flatten().take(most));
    }
    for quote in &query.quotes {
        let files = lookup::quote(code, quote);
        is_answered |= !files.is_empty();
        if !files.is_empty() {
            found.extend(files.into_iter().take(most));
        } else if let Some((piece, files)) = longest_piece_found(code, quote) {
            notes.add(format!("No file has all of the quoted text. Found: \"{piece}\"."));
            found.extend(files);
        } else if found.is_empty() {
            notes.add("No file has the quoted text as it stands; any matches are of its words.");
        }
    }
    // A flag or a route is spelled out in some source, and implied in other.
    if let Some(literal) = query.literal.as_ref().filter(|_| !is_answered) {
        let files = lookup::quote(code, literal).into_iter();
        found.extend(files.filter(|(file, _)| code.is_source(*file)).take(FILES_OF_A_PART));
    }
    (found, query.is_single && is_answered)
}

/// Nothing when the word may be no path at all.
fn of_path(code: &Codebase, asked: &PathQuery, query: &Query, notes: &mut Notes) -> Option<Found> {
    // `Makefile` and `build` may be files, but a word may as well be a symbol or a topic.
    let may_be_a_word = !asked.path.contains(['/', '.']) && !asked.path.ends_with("file");
    if may_be_a_word && !asked.is_marked {
        return None;
    }
    let (mut files, skipped): (Vec<usize>, Vec<usize>) = lookup::path(code, &asked.path)
        .into_iter()
        .partition(|&file| code.documents[file].skipped.is_none());
    files.truncate(SearchRequest::MOST_RESULTS.into());
    if !files.is_empty() {
        return Some(at_lines(code, files, asked, notes));
    } else if let Some(&file) = skipped.first() {
        let why = match code.documents[file].skipped {
            Some(Skipped::Unfit) => "is binary, minified or generated, or may hold secrets",
            _ => "is too large or cannot be read",
        };
        notes.add(format!("{} is not searched: it {why}.", code.path(file)));
        return Some(Found::new());
    }
    let (_, name) =
        asked.path.rsplit_once('/').filter(|_| query.is_single && query.quotes.is_empty())?;
    let listed = |files: Vec<usize>| files.into_iter().map(|file| (file, Focus::Listed)).collect();
    let in_folder = lookup::folder(code, &asked.path);
    if !in_folder.is_empty() {
        return Some(listed(in_folder));
    } else if !Role::has_known_extension(name) {
        return None;
    }
    notes.add(format!(
        "No searched file has the path {}: it is missing, ignored, untracked in a hidden folder, or lwc's copy of another, which needs its whole path.",
        asked.path
    ));
    // It may have moved, or be a library's that the code includes.
    let namesakes = lookup::path(code, name);
    Some(if namesakes.is_empty() { lookup::quote(code, &asked.path) } else { listed(namesakes) })
}

fn at_lines(code: &Codebase, files: Vec<usize>, asked: &PathQuery, notes: &mut Notes) -> Found {
    if let Some(lines) = &asked.lines {
        let count = |file: usize| code.source(file).lines.count();
        let focus = || match lines.len() {
            1 => Focus::Lines(vec![Hit { line: lines.start, ..Hit::default() }]),
            _ => Focus::Range(lines.clone()),
        };
        let long_enough = files.iter().filter(|&&file| lines.start < count(file));
        let found: Found = long_enough.map(|&file| (file, focus())).collect();
        if !found.is_empty() {
            return found;
        }
        let (path, length) = (code.path(files[0]), counted(count(files[0]), "line"));
        notes.add(format!("{path} has only {length}."));
    }
    files.into_iter().map(|file| (file, Focus::Whole)).collect()
}

/// A pasted message has values where the code has placeholders. The text between them is found.
fn longest_piece_found<'a>(code: &Codebase, message: &'a str) -> Option<(&'a str, Found)> {
    let is_of_a_value = |c: char| c.is_ascii_digit() || "'\"`/\\=<>[]{}():".contains(c);
    let pieces = message.split(is_of_a_value).map(|piece| piece.trim_matches([' ', '.', ',']));
    let mut pieces: Vec<&str> =
        pieces.filter(|piece| piece.len() >= MIN_PIECE_BYTES && piece.contains(' ')).collect();
    pieces.retain(|piece| *piece != message);
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    pieces.truncate(FILES_OF_A_PART);
    // A value may also be a plain word, and most messages open with their own.
    let opening = message.match_indices(' ').nth(OPENING_WORDS - 1).map(|(end, _)| &message[..end]);
    pieces.extend(opening.filter(|opening| opening.len() >= MIN_PIECE_BYTES));
    pieces.into_iter().find_map(|piece| {
        let mut files = lookup::quote(code, piece);
        files.retain(|(file, _)| code.is_source(*file));
        (1..=FILES_OF_A_PART).contains(&files.len()).then_some((piece, files))
    })
}
