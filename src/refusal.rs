//! Why lwc left something as it was, and what would get it through.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::edit::EditError;
use crate::environment::Environment;

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub cause: String,
    pub remedy: Remedy,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// The file does not parse, or is ambiguous.
    FixFile,
    /// Something that is not ours has our name.
    Force,
    /// Something that is not ours has the name of this part of a package.
    Rename(String),
    /// A copy was edited, and the edit belongs in these files.
    EditSource(Vec<PathBuf>),
    /// lwc may not write there; the user's own tools may.
    ByHand,
    /// A package waits for the user's yes.
    Agree,
    /// A repository has no such branch, tag or commit.
    OtherRef,
    /// The lock has a line that lwc did not write. Its other lines are still good.
    MendLock,
    /// What to do before running the command again, as the start of a sentence.
    First(String),
    /// What to do in place of running the command again, as a sentence without its full stop.
    Instead(String),
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl Refusal {
    pub fn general(cause: impl Into<String>, first: impl Into<String>) -> Self {
        Self::without_file(cause, Remedy::First(first.into()))
    }

    /// For a refusal that another command settles, so that the refused one need not be run again.
    pub fn settled_by(cause: impl Into<String>, step: impl Into<String>) -> Self {
        Self::without_file(cause, Remedy::Instead(step.into()))
    }

    pub fn without_file(cause: impl Into<String>, remedy: Remedy) -> Self {
        Self { path: None, line: None, column: None, cause: cause.into(), remedy }
    }

    pub fn new(path: &Path, cause: impl Into<String>, remedy: Remedy) -> Self {
        Self { path: Some(path.into()), line: None, column: None, cause: cause.into(), remedy }
    }

    pub fn with_fix(path: &Path, cause: impl Into<String>, first: &str) -> Self {
        Self::new(path, cause, Remedy::First(first.into()))
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn edit(path: &Path, error: EditError) -> Self {
        let (line, column) = error.position.unzip();
        Self { line, column, ..Self::new(path, error.cause, Remedy::FixFile) }
    }

    pub fn io(path: &Path, error: &io::Error) -> Self {
        let first = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Free some space",
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "Check its owner and permissions"
            }
            _ => "Check the path and its disk",
        };
        Self::with_fix(path, error.to_string(), first)
    }

    /// Whether its file's path ends in `path`.
    pub fn is_about(&self, path: &str) -> bool {
        self.path.as_ref().is_some_and(|file| file.ends_with(path))
    }

    /// The file, the place in it and the cause, on one line.
    pub fn describe(&self, environment: &Environment) -> String {
        // A cause may quote what someone wrote.
        let cause = crate::secret::blank(&self.cause);
        let Some(path) = &self.path else { return cause.into() };
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let column = self.column.map(|column| format!(", column {column}")).unwrap_or_default();
        format!("{}{line}{column}: {cause}", environment.display(path))
    }
}

/// Another command has changed what this one read before it was its turn. No host's file is written,
/// and the command must begin again from what is there now.
#[derive(Debug, Default)]
pub struct Overtaken {
    /// What it mended in the state folder on taking its turn, which the next start cannot tell.
    pub repairs: Vec<String>,
}

impl std::fmt::Display for Overtaken {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("other commands keep changing the manifest or its lock; wait for them to end")
    }
}

impl std::error::Error for Overtaken {}
