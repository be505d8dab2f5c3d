//! What a command asks of the engine, and what it hears back about a file.

use std::path::PathBuf;
use std::rc::Rc;

use super::plan::Change;
use super::status::Loss;
use crate::fragment::{Skip, SurfaceKind};
use crate::package::PackageId;
use crate::scope::Scope;
use crate::targets::AgentTarget;

/// A target in a scope.
pub type Selected = (&'static dyn AgentTarget, Scope);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Install,
    Refresh,
    Uninstall,
    Sync,
}

#[derive(Clone)]
pub struct Request {
    pub action: Action,
    pub skip: Skip,
    /// For an install: what hosts start in place of the bare `lwc`.
    pub command: Option<String>,
    pub force: bool,
    pub dry_run: bool,
    /// A dry run that asks only whether anything must change, and so leaves out what merely could.
    pub is_check: bool,
    /// For a sync: an edit of the manifest, which is written in the same commit.
    pub manifest: Option<Change>,
}

impl Request {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            skip: Skip::new(),
            command: None,
            force: false,
            dry_run: false,
            is_check: false,
            manifest: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// What lwc would write was there before. The name is that of a manifest's part.
    Found(PathBuf, Option<String>),
    LeftAsFound(PathBuf, Option<String>),
    /// Our fragment stays for these other targets.
    Shared(PathBuf, Vec<String>),
    BackedUp {
        file: PathBuf,
        backup: PathBuf,
    },
    Loss(Loss),
    /// Whole sentences.
    Advice(String),
}

/// What a report speaks of: a part, a package's merged text, or all of lwc's own package.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thing {
    pub package: PackageId,
    pub surface: SurfaceKind,
    pub name: Option<Rc<str>>,
}

impl Thing {
    pub fn new(package: PackageId, surface: SurfaceKind, name: Option<Rc<str>>) -> Self {
        // The guard has no name, as all policies share it. To a report it is a piece of each.
        let name = name.or_else(|| (surface == SurfaceKind::Policy).then(|| surface.name().into()));
        Self {
            package,
            surface: if package == PackageId::LWC { SurfaceKind::Mcp } else { surface },
            name,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Added,
    Updated,
    Removed,
}
