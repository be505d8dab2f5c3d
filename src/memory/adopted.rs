//! Where a project keeps what it knows outside the wiki: decision records, and other tools' notes.

use std::ffi::OsStr;

use super::location;
use super::wiki::{Scope, Wiki};
use crate::{regular_file, text};

const USUAL_FOLDERS: [&str; 5] =
    ["docs/adr", "doc/adr", "docs/decisions", ".serena/memories", "memory-bank"];
/// Where adr-tools notes the folder of the records.
const POINTER: &str = ".adr-dir";
const MAX_POINTER_BYTES: u64 = 4096;
/// With `template` and numbers, all that the name of a blank record has.
const TEMPLATE_WORDS: [&str; 8] = ["adr", "madr", "decision", "record", "md", "nnnn", "xxxx", ""];

/// From the project's root, each ending in a slash; the root itself is empty. They need not exist.
pub fn folders(wiki: &Wiki) -> Vec<String> {
    if wiki.scope == Scope::Global {
        return Vec::new();
    }
    let folders = USUAL_FOLDERS.map(String::from).into_iter().chain(pointed_at(wiki));
    folders.map(|folder| if folder.is_empty() { folder } else { folder + "/" }).collect()
}

fn pointed_at(wiki: &Wiki) -> Option<String> {
    let pointer = wiki.follow(&wiki.base().join(POINTER), POINTER).ok()??;
    let bytes = regular_file::read(&pointer, MAX_POINTER_BYTES).ok()?;
    let folder = text::decode(&bytes).text.lines().next()?.trim().replace('\\', "/");
    let is_relative = !folder.is_empty() && !folder.starts_with('/') && !folder.contains(':');
    location::joined("", &folder).filter(|_| is_relative)
}

/// Whether a file or folder among the records is none: a form to fill in, or instructions, which
/// a host loads anyway.
pub fn is_left_out(wiki: &Wiki, file_name: &OsStr) -> bool {
    let name = file_name.to_string_lossy().to_lowercase();
    let mut words =
        name.split(|c: char| !c.is_alphabetic()).filter(|word| !TEMPLATE_WORDS.contains(word));
    (wiki.agent_files.is_instructions)(&name)
        || matches!((words.next(), words.next()), (Some("template" | "templates"), None))
}
