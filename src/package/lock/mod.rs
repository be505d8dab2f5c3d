//! `.lwc/agents.lock`: what a team's set-up consists of, and where each host has it. It has one
//! fact a line, and each line stands on its own, so that git can merge it. `docs/teams.md` describes
//! the format. It is repository content: nothing here is trusted.

mod first_version;
mod line;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::source::bare_address;
use super::{Kind, PackageId};
use crate::fragment::{CreatedContainer, Skip, SurfaceKind};
use crate::meaning::Record;
use crate::refusal::Refusal;
use crate::sha256::Digest;

pub const PATH: &str = crate::scope::LOCK;
const FORMAT_VERSION: u32 = 2;
/// The `consent` of a package that runs and grants nothing.
const NOTHING: &str = "none";

/// A host, and a package that it has.
pub type Holder = (&'static str, PackageId);

#[derive(Clone, Default)]
pub struct Lock {
    /// Of lwc's own texts, in the newest release that wrote here.
    pub revision: u32,
    pub installs: BTreeMap<Holder, Skip>,
    /// For an install of a pinned package: the digest of all that its copies were made from.
    pub made_from: BTreeMap<Holder, Digest>,
    /// In the file's order. After a merge, a package can have two.
    pub pins: Vec<Pin>,
    pub parts: BTreeSet<LockedPart>,
    /// The files of each part that is a folder, by the part's name. After a merge, or while a host
    /// lags behind, a file can be here in several versions.
    pub files: BTreeMap<Rc<str>, Vec<Rc<Record>>>,
    pub places: Vec<Place>,
    pub earlier: BTreeSet<Earlier>,
    pub later: Later,
    pub has_conflict_markers: bool,
    /// The first line that lwc did not write. All else here is from the other lines.
    pub damage: Option<Refusal>,
    /// It has lines in format version 1.
    pub is_first_version: bool,
}

/// The commit that a package comes from.
#[derive(Clone, PartialEq)]
pub struct Pin {
    pub package: PackageId,
    /// `None` for a package that lies inside the one that brought it.
    pub git: Option<String>,
    pub reference: Option<String>,
    pub commit: String,
    /// For a marketplace's plugin that lies in another repository: the commit there.
    pub plugin_commit: Option<String>,
    /// The package's folder in that commit, and the digest of its files.
    pub folder: String,
    pub content: Digest,
    /// The digest of its table in the manifest.
    pub request: Digest,
    pub parent: Option<PackageId>,
    /// The digest of each thing that it may run or grant. Release 0.2 recorded none.
    pub consent: Option<BTreeSet<Digest>>,
}

impl Pin {
    pub fn short_commit(&self) -> &str {
        let commit = self.plugin_commit.as_ref().unwrap_or(&self.commit);
        commit.get(..7).unwrap_or(commit)
    }

    pub fn has_source_of(&self, other: &Pin) -> bool {
        self.git.as_deref().map(bare_address) == other.git.as_deref().map(bare_address)
    }

    pub fn is_of_the_same_files(&self, other: &Pin) -> bool {
        self.commit == other.commit
            && self.plugin_commit == other.plugin_commit
            && self.folder == other.folder
    }
}

/// An input: a part as its source was at the last sync.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LockedPart {
    pub surface: SurfaceKind,
    pub name: String,
    pub package: PackageId,
    pub origin: Option<String>,
    pub digest: Digest,
}

impl LockedPart {
    /// Whether it is this part. A renamed one is still known by its path in its package.
    pub fn is_called(&self, kind: &Kind, name: &str, origin: Option<&str>) -> bool {
        self.surface == kind.surface
            && (self.name == name || (origin.is_some() && self.origin.as_deref() == origin))
    }
}

/// A slot or a folder in which hosts have something of lwc's.
#[derive(Clone)]
pub struct Place {
    pub holders: BTreeSet<Holder>,
    pub surface: SurfaceKind,
    /// Of the part that it carries.
    pub name: Option<Rc<str>>,
    /// From the project's root, with `/`.
    pub path: String,
    /// It was there before lwc. What it held then is not recorded.
    pub is_adopted: bool,
    pub content: Holding,
}

#[derive(Clone)]
pub enum Holding {
    Slot(Rc<Record>),
    /// The digest of its files' names and bytes.
    Folder(Digest),
}

/// A file that was there before lwc, or an empty map or list in it. Neither goes with lwc's entries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Earlier {
    pub host: &'static str,
    pub path: String,
    pub container: Option<CreatedContainer>,
}

/// What a later release added, which is written back as it was.
#[derive(Clone, Default)]
pub struct Later {
    /// Lines about a kind of fact that this release does not know, each with its host if it has one.
    pub lines: BTreeSet<(Option<String>, String)>,
    /// Lines with a field that it does not know, by how this release spells them without it.
    spellings: BTreeMap<String, String>,
}

impl Place {
    /// Whether it is a whole file or folder, and no part of one.
    pub fn is_whole(&self) -> bool {
        match &self.content {
            Holding::Slot(record) => record.fragment.is_whole_file(),
            Holding::Folder(_) => true,
        }
    }
}

impl Lock {
    /// Whether it records nothing that is installed or pinned, and so can go.
    pub fn is_empty(&self) -> bool {
        self.installs.is_empty()
            && self.pins.is_empty()
            && self.places.is_empty()
            && self.later.lines.iter().all(|(host, _)| host.is_none())
    }

    /// What it says of packages, without its long lists of files and places.
    pub fn inputs(&self) -> Self {
        Self {
            installs: self.installs.clone(),
            pins: self.pins.clone(),
            parts: self.parts.clone(),
            damage: self.damage.clone(),
            ..Self::default()
        }
    }

    /// The lock of the project at `root`, for those who only look. One that cannot be read is empty.
    pub fn peek(root: &Path) -> Self {
        let file = root.join(PATH);
        let bytes = crate::regular_file::read(&file, crate::edit::MAX_FILE_BYTES).ok();
        bytes.and_then(|bytes| Self::parse(&file, &bytes).ok()).unwrap_or_default()
    }
}

/// The files and folders of a project that are lwc's copies of a part, from its root with `/`.
pub fn copies(root: &Path) -> Vec<String> {
    Lock::peek(root).places.into_iter().filter(Place::is_whole).map(|place| place.path).collect()
}
