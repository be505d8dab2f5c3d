//! Rules for some files only. The loader has read every host's key for them into `paths`.

use super::{Inexpressible, Read, Translation, Written};
use crate::package::PackageId;
use crate::package::document::{Document, split_at_commas};

/// More would come only of a glob that is meant to exhaust memory.
const MAX_GLOBS: usize = 256;

pub struct RuleForm {
    pub suffix: &'static str,
    /// The key of the globs, and how they stand there.
    pub key: &'static str,
    pub globs: Globs,
    /// Lines that the front matter begins with.
    pub preamble: &'static str,
    /// Whether the host gives its model a file with this front matter, and no globs, on every turn.
    pub is_always_read: fn(&Document) -> bool,
}

#[derive(Clone, Copy)]
pub enum Globs {
    List,
    /// One string, with commas.
    Joined,
    /// The same, for a parser that would take quotes as part of a glob.
    JoinedBare,
}

pub static COMMON: RuleForm = RuleForm {
    suffix: ".md",
    key: "paths",
    globs: Globs::List,
    preamble: "",
    is_always_read: |_| true,
};

impl Translation for RuleForm {
    fn suffix(&self) -> &'static str {
        self.suffix
    }

    fn write(&self, name: &str, common: &Document) -> Result<Written, Inexpressible> {
        if PackageId::is_file_stem(name) {
            return Err(Inexpressible::limit("has lwc's own files under such names", "Rename it"));
        }
        let globs = common.list("paths").unwrap_or_default();
        let quoted = crate::edit::quoted;
        let scope = match self.globs {
            Globs::List => globs.iter().map(|glob| format!("\n  - {}", quoted(glob))).collect(),
            Globs::Joined => format!(" {}", quoted(&joined(&globs)?)),
            Globs::JoinedBare => format!(" {}", joined(&globs)?),
        };
        // With a description, some hosts let the model take the rule for any file.
        let Self { preamble, key, .. } = self;
        let text = format!("---\n{preamble}{key}:{scope}\n---\n\n{}", common.body);
        Ok(Written { text, ..Written::default() })
    }

    fn read(&self, own: &Document) -> Result<Read, String> {
        if own.fields.contains_key("paths") || (self.is_always_read)(own) {
            Ok(Read::lossless(own))
        } else {
            Err("it names no files, and its host reads it only on request".into())
        }
    }
}

/// The host splits the string at every comma, so braces are multiplied out.
fn joined(globs: &[String]) -> Result<String, Inexpressible> {
    let (mut pending, mut plain): (Vec<_>, _) = (globs.iter().rev().cloned().collect(), Vec::new());
    while let Some(glob) = pending.pop() {
        let innermost =
            glob.rsplit_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
        match innermost {
            Some((head, (choices, tail))) => pending.extend(
                split_at_commas(choices).iter().rev().map(|it| format!("{head}{it}{tail}")),
            ),
            None => plain.push(glob),
        }
        if pending.len() + plain.len() > MAX_GLOBS
            || plain.last().is_some_and(|it| it.contains(','))
        {
            let cause = "cannot spell its globs in one string with commas";
            return Err(Inexpressible::limit(cause, "Write them more plainly"));
        }
    }
    Ok(plain.join(","))
}
