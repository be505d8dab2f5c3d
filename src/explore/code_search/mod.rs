//! The code half of a call: picks the view, and takes it through the stages.

mod context;
mod matches;
mod views;

use super::answer::CodeFindings;
use super::notes::Notes;
use super::query::Query;
use super::query::question::{self, Question, SymbolName};
use super::relate::locate;
use super::tool::View;

pub use context::CodeSearch;

/// The part of the room that a list of uses may take beside the matches.
const USES_SHARE: f32 = 0.6;

/// The findings in about `room` characters, and all that there is to say of them.
pub fn find(search: &CodeSearch, query: &Query, room: usize) -> (CodeFindings, Notes) {
    let (asked, text) = (search.request.view, search.request.query.trim());
    let Question { view, subjects } = Question::new(text, asked);
    // A path may have spaces and commas of its own.
    let is_one_path =
        [View::Tests, View::Flow].contains(&asked) && locate::is_a_file(search.codebase(), text);
    let subjects = if is_one_path { vec![text] } else { subjects };
    let subject = subjects.first().copied().unwrap_or(".");
    let (findings, own_notes) = match view {
        View::Uses if asked == View::Uses => return views::uses(search, subject, room),
        View::Uses => return uses_beside_matches(search, subject, &Query::new(subject), room),
        View::Auto if question::quoted(text).is_some() => {
            return uses_beside_matches(search, text, query, room);
        }
        View::Auto => matches::find(search, text, query, room),
        View::Tests => views::tests(search, &subjects, room),
        View::Flow => views::flow(search, &subjects, room),
        View::Map => views::map(search, subject, room),
    };
    // "Tests for caching" and "from json to yaml" only sound like a view.
    let are_names =
        subjects.iter().all(|subject| SymbolName::parse_unmistakable(subject).is_some());
    let was_misread =
        asked != view && (findings.files.is_empty() || !findings.is_strong() && !are_names);
    let has_no_tests = was_misread && view == View::Tests && are_names;
    let (findings, own_notes) = if has_no_tests {
        // With the word "tests" in the query, any test would match, and seem to be the answer.
        let names = subjects.join(", ");
        matches::find(search, &names, &Query::new(&names), room)
    } else if was_misread {
        matches::find(search, text, query, room)
    } else {
        (findings, own_notes)
    };
    let mut notes = search.reading_notes(!findings.is_strong());
    notes.append(&own_notes);
    if has_no_tests {
        notes.add(format!("No test was found that reaches {subject}."));
    }
    (findings, notes)
}

fn uses_beside_matches(
    search: &CodeSearch,
    subject: &str,
    query: &Query,
    room: usize,
) -> (CodeFindings, Notes) {
    // First, so that a large repository spends its time on what the next call can build on.
    search.codebase();
    let (uses, of_uses) = views::uses(search, subject, (room as f32 * USES_SHARE) as usize);
    let (matches, of_matches) = matches::find(
        search,
        subject,
        query,
        room.saturating_sub(super::answer::room_of_code(&uses)),
    );
    let mut notes = search.reading_notes(!matches.is_strong());
    notes.append(&of_matches);
    if !uses.is_strong() {
        return (matches, notes);
    }
    notes.append(&of_uses);
    (CodeFindings { files: matches.files, is_of_one_name: matches.is_of_one_name, ..uses }, notes)
}
