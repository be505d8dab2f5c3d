//! What a host does with a Markdown file before the model sees it. Two texts can render alike and
//! still differ in this: `&#33;` and `!` are the same character to a reader, and not to a host.

use std::cell::RefCell;

use super::{inline_commands, mentions};

/// Whether a host would run the same commands for both texts, and read the same files.
pub fn acts_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| text.replace("\r\n", "\n"));
    inline_commands::commands(&one) == inline_commands::commands(&other)
        && files_mentioned(&one) == files_mentioned(&other)
}

/// The paths after an `@`, and the number of all mentions of files, whether or not they have a name.
fn files_mentioned(text: &str) -> (Vec<String>, usize) {
    let paths = RefCell::new(Vec::new());
    let defused = mentions::without_foreign(text, &|path| {
        paths.borrow_mut().push(path.to_string());
        false
    });
    (paths.into_inner(), defused.len() - text.len())
}
