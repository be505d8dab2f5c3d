//! Turns a rule, a subagent or a command into a host's file, and back. The common form of each is
//! Claude Code's, which public packages use. Each kind has a file here, with a struct that an
//! adapter fills in.

pub mod command;
pub mod rule;
pub mod subagent;
#[cfg(test)]
mod tests;
pub mod workflow;

use std::fmt;

use super::dialect::Inexpressible;
use crate::package::document::Document;
use crate::package::flat_name;

pub trait Translation: Sync {
    /// What follows the part's name in its file's path.
    fn suffix(&self) -> &'static str;

    /// The path of the part's file in the host's folder, before the suffix.
    fn file_stem(&self, name: &str) -> String {
        flat_name(name)
    }

    fn write(&self, name: &str, common: &Document) -> Result<Written, Inexpressible>;

    /// The error says why the file is no such part, and follows "as".
    fn read(&self, own: &Document) -> Result<Read, String>;
}

impl fmt::Debug for dyn Translation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a translation to *{}", self.suffix())
    }
}

/// A loss is a phrase that follows "without", such as `` `model` ``.
#[derive(Default)]
pub struct Written {
    pub text: String,
    /// Further files, by their paths from the first one's folder.
    pub beside: Vec<(&'static str, String)>,
    pub losses: Vec<String>,
}

pub struct Read {
    pub common: Document,
    pub losses: Vec<String>,
}

impl Read {
    pub fn lossless(own: &Document) -> Self {
        Self { common: own.clone(), losses: Vec::new() }
    }
}

/// A loss for each key of the document but those that were carried.
fn other_keys(document: &Document, carried: &[&str]) -> Vec<String> {
    let is_lost = |(key, value): &(&String, &serde_json::Value)| {
        !carried.contains(&key.as_str()) && !value.is_null() && *value != "inherit"
    };
    document.fields.iter().filter(is_lost).map(|(key, _)| format!("`{key}`")).collect()
}

/// Several hosts take only small letters, digits and hyphens in a name.
fn slug(name: &str) -> Result<String, Inexpressible> {
    let small = name.to_ascii_lowercase();
    let words: Vec<_> =
        small.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return Err(Inexpressible::limit("takes no such name", "Name it with letters and hyphens"));
    }
    Ok(words.join("-"))
}

fn require_text(common: &Document) -> Result<(), Inexpressible> {
    if common.body.is_empty() {
        return Err(Inexpressible::limit("needs a text, and it has none", "Write one in Markdown"));
    }
    Ok(())
}
