//! Bytes and a fragment in, bytes out; no I/O. Editors splice at spans that a real parser found
//! and never print a document again, so everything else in a file stays as it was.

mod command;
mod document;
mod error;
mod file_bytes;
mod flow;
mod found;
mod json;
#[cfg(any(test, fuzzing))]
pub mod laws;
mod markdown;
mod nodes;
mod splice;
mod structured;
mod syntax;
#[cfg(test)]
mod tests;
mod toml;
mod value;
mod yaml;

use std::rc::Rc;

use serde_json::Value;

use crate::fragment::{CreatedContainer, Format, Fragment};
pub use command::plain_command;
pub use document::Document;
pub use error::EditError;
use error::Result;
use file_bytes::FileBytes;
pub use found::{Found, Held, Likeness, with_line_feeds};
pub use json::mask_lone_surrogates;
use markdown::Markers;
pub use nodes::Step;
use splice::{Lines, Splice};
use structured::Slot;
pub use value::{matches_signature, quoted};

/// The largest config file that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// A file being edited. Cloning is cheap, and a failed edit leaves it as it was.
#[derive(Clone, Default)]
pub struct Draft {
    content: FileBytes,
    /// The last parse, kept because judging and editing a large file should cost only one.
    document: Option<Document>,
}

impl Draft {
    pub fn new(bytes: Rc<Vec<u8>>) -> Self {
        Self { content: FileBytes(bytes), document: None }
    }

    pub fn bytes(&self) -> &Rc<Vec<u8>> {
        &self.content.0
    }

    pub fn is_blank(&self) -> bool {
        self.content.body().trim_ascii().is_empty()
    }

    /// What stands in the fragment's place, if anything.
    pub fn find(&mut self, fragment: &Fragment) -> Result<Option<Found>> {
        match Kind::of(fragment) {
            Kind::Slot(slot) => slot.find(&self.parsed_for(&slot)?),
            Kind::Block(markers, text) => markers.find(&self.content, text),
            Kind::File(text) => Ok(Some(whole_file(self.content.body(), text.as_bytes()))),
            Kind::Copy(bytes) => Ok(Some(whole_file(self.bytes(), bytes))),
        }
    }

    /// The value at `keys`, or null if there is none or the file does not parse.
    pub fn value(&mut self, format: Format, keys: &[String]) -> Value {
        let document = self.parsed(format, keys).ok();
        document.and_then(|document| document.get(&nodes::steps(keys)).cloned()).unwrap_or_default()
    }

    /// Adds a fragment whose place is free, noting in `containers` what `remove` must put back.
    pub fn insert(
        &mut self,
        fragment: &Fragment,
        containers: &mut Vec<CreatedContainer>,
    ) -> Result<()> {
        match Kind::of(fragment) {
            Kind::Slot(slot) => {
                self.edit(&slot, |document| slot.insert(document, containers)).map(drop)
            }
            Kind::Block(markers, text) => {
                if self.content.body().is_empty() {
                    containers.push(CreatedContainer { keys: Vec::new(), spelling: None });
                }
                self.set(markers.insert(&self.content, text))
            }
            Kind::File(text) => self.rewrite(text),
            Kind::Copy(bytes) => self.set(Ok(FileBytes(bytes.clone()))),
        }
    }

    /// Adds entries to the map or list that has their neighbours, at the cost of one edit. False,
    /// with nothing changed, where they must be added one by one.
    pub fn insert_together(&mut self, fragments: &[&Fragment]) -> bool {
        self.edit_together(fragments, Slot::insert_together)
    }

    /// The same for taking out entries that leave a neighbour behind, and hold no comment.
    pub fn remove_together(&mut self, fragments: &[&Fragment]) -> bool {
        self.edit_together(fragments, Slot::remove_together)
    }

    fn edit_together<'f>(
        &mut self,
        fragments: &[&'f Fragment],
        change: impl FnOnce(&[Slot<'f>], &mut Document) -> Result<()>,
    ) -> bool {
        let slot = |fragment: &&'f Fragment| match Kind::of(fragment) {
            Kind::Slot(slot) if slot.is_entry() => Some(slot),
            _ => None,
        };
        let slots: Vec<_> = fragments.iter().map_while(slot).collect();
        let is_one_map = slots.windows(2).all(|pair| pair[0].parent() == pair[1].parent());
        let mut edited = self.clone();
        let is_done = slots.len() > 1
            && slots.len() == fragments.len()
            && is_one_map
            && edited.edit(&slots[0], |document| change(&slots, document)) == Ok(false);
        if is_done {
            *self = edited;
        }
        is_done
    }

    /// Turns `old` into `new`, which takes the same slot. True if a comment went with it.
    pub fn update(
        &mut self,
        old: &Fragment,
        new: &Fragment,
        containers: &mut Vec<CreatedContainer>,
    ) -> Result<bool> {
        match (Kind::of(old), Kind::of(new)) {
            (Kind::Slot(old), Kind::Slot(new)) => {
                self.edit(&new, |document| old.update(&new, document, containers))
            }
            (_, Kind::Block(markers, text)) => {
                self.set(markers.replace(&self.content, text)).map(|()| false)
            }
            _ => self.insert(new, containers).map(|()| false),
        }
    }

    /// Takes out whatever stands in the fragment's place, and the containers that leaves empty if
    /// `containers` has them. True if a comment went with it.
    pub fn remove(
        &mut self,
        fragment: &Fragment,
        containers: &mut Vec<CreatedContainer>,
    ) -> Result<bool> {
        match Kind::of(fragment) {
            Kind::Slot(slot) => self.edit(&slot, |document| slot.remove(document, containers)),
            Kind::Block(markers, _) => {
                // In a file that was empty, a blank line before the first block is the user's.
                let has_separator = std::mem::take(containers).is_empty();
                self.set(markers.remove(&self.content, has_separator)).map(|()| false)
            }
            Kind::File(_) | Kind::Copy(_) => self.set(Ok(FileBytes::default())).map(|()| false),
        }
    }

    fn parsed(&mut self, format: Format, focus: &[String]) -> Result<Document> {
        let document = match self.document.take().filter(|known| known.covers(format, focus)) {
            Some(document) => document,
            None => Document::parse(self.content.clone(), format, focus)?,
        };
        Ok(self.document.insert(document).clone())
    }

    /// Parsed once for all the entries of a map, however many there are.
    fn parsed_for(&mut self, slot: &Slot) -> Result<Document> {
        let document = self.parsed(slot.format, slot.parent())?;
        document.refuse_repeated_keys(slot.keys)?;
        Ok(document)
    }

    fn edit(
        &mut self,
        slot: &Slot,
        change: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<bool> {
        let mut document = self.parsed_for(slot)?;
        let comments = document.comment_count();
        change(&mut document)?;
        let dropped_comment = document.comment_count() < comments;
        *self = Self { content: document.content.clone(), document: Some(document) };
        Ok(dropped_comment)
    }

    fn rewrite(&mut self, text: &str) -> Result<()> {
        let body = self.content.body();
        let whole = Splice { range: 0..body.len(), text: Lines(body).insert(0, text).text };
        self.set(self.content.spliced(&[whole]))
    }

    fn set(&mut self, content: Result<FileBytes>) -> Result<()> {
        *self = Self { content: content?, document: None };
        Ok(())
    }
}

enum Kind<'a> {
    Slot(Slot<'a>),
    Block(Markers<'a>, &'a str),
    File(&'a str),
    Copy(&'a Rc<Vec<u8>>),
}

impl<'a> Kind<'a> {
    fn of(fragment: &'a Fragment) -> Self {
        use structured::Kind::{Entry, Item, Named, Required};
        let slot = |format: &Format, keys: &'a [String], value, kind| {
            Kind::Slot(Slot { format: *format, keys, value, kind })
        };
        match fragment {
            Fragment::Entry { format, keys, value } => slot(format, keys, value, Entry),
            Fragment::Required { format, keys, value } => slot(format, keys, value, Required),
            Fragment::Item { format, keys, group, signature, value } => {
                slot(format, keys, value, Item { group: group.as_deref(), signature })
            }
            Fragment::Named { format, keys, name, value } => slot(format, keys, value, Named(name)),
            Fragment::Copy(copy) => Kind::Copy(&copy.bytes),
            Fragment::Block { start, end, text } => Kind::Block(Markers { start, end }, text),
            Fragment::File { text } => Kind::File(text),
        }
    }
}

/// Every container of a fragment as if its install had made it: the best guess without a receipt.
pub fn assumed_containers(fragment: &Fragment) -> Vec<CreatedContainer> {
    match Kind::of(fragment) {
        Kind::Slot(slot) => slot
            .containers()
            .map(|keys| CreatedContainer { keys: keys.to_vec(), spelling: None })
            .collect(),
        Kind::Block(..) | Kind::File(_) | Kind::Copy(_) => Vec::new(),
    }
}

fn whole_file(found: &[u8], ours: &[u8]) -> Found {
    // Only text has lines: in an image, a carriage return is a value like any other.
    let likeness = match ours.contains(&0) {
        true if found != ours => Likeness::Different,
        _ => Likeness::of_lines(found, ours),
    };
    let line = if likeness == Likeness::Same { 1 } else { 1 + found::equal_lines(found, ours) };
    Found { likeness, line, held: Held::Bytes(found.to_vec()) }
}

/// A whole file, for a reader that names the line of what it objects to.
pub fn parse(bytes: Rc<Vec<u8>>, format: Format) -> Result<Document> {
    Document::parse(FileBytes(bytes), format, &[])
}
