//! The records that the receipts are made of.

use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::spelling;
use super::stored_path::StoredPath;
use crate::fragment::{CreatedContainer, Fragment, Location, Skip, SurfaceKind};
use crate::meaning::{Language, Record};
use crate::package::PackageId;
use crate::sha256::{Digest, Sha256};

/// One package in one host at one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstallId {
    pub location: Location,
    pub target: &'static str,
    pub package: PackageId,
    /// The project when local; the host's config folder when global.
    pub root: &'static Path,
}

impl InstallId {
    /// `root` is the project's. All global installs are at one site, whatever their folders.
    pub fn is_at(&self, location: Location, root: &Path) -> bool {
        self.location == location && (location == Location::Global || self.root == root)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Install {
    #[serde(flatten, with = "spelling::install_id")]
    pub id: InstallId,
    pub skip: Skip,
    /// Known from the files alone, with no receipt and no lock.
    #[serde(rename = "adopted")]
    pub is_guessed: bool,
    /// Of lwc's own texts, in the release that wrote it.
    #[serde(default = "first_revision")]
    pub revision: u32,
    /// What `--command` gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// For a pinned package: the digest of all that its copies were made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_from: Option<Digest>,
}

fn first_revision() -> u32 {
    1
}

impl Install {
    pub fn new(id: InstallId, skip: Skip, revision: u32) -> Self {
        Self { id, skip, is_guessed: false, revision, command: None, made_from: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileReceipt<C = Claim> {
    /// The file did not exist before, so it goes when it is empty again.
    pub created: bool,
    /// The file before lwc's first edit. Dropped for good once anyone else has changed the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Sha256>,
    /// The file after lwc's last edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<Sha256>,
    #[serde(rename = "vacancies", default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<CreatedContainer>,
    pub claims: Vec<C>,
    /// Links that the user left where the file was. One goes if the file does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<StoredPath>,
}

impl Default for FileReceipt {
    fn default() -> Self {
        // Most files have one claim, and there may be tens of thousands of files.
        let claims = Vec::with_capacity(1);
        Self {
            created: false,
            snapshot: None,
            left: None,
            containers: Vec::new(),
            claims,
            links: Vec::new(),
        }
    }
}

/// How a fragment came to be lwc's. `engine/plan/table.rs` says what each command does with each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// This machine wrote it, or has seen that it is just what lwc would write.
    Written,
    /// It was there before lwc was asked for it.
    Adopted(Original),
    /// Only the lock says that it is lwc's, and a repository can say anything.
    Locked,
}

/// What an adopted slot held at first. No lock ever has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Original {
    /// It was adopted on another machine, or held a secret that must not come back.
    Unknown,
    /// A file that lwc added to an adopted folder.
    Nothing,
    Value(Box<Value>),
    /// The bytes are among the snapshots.
    File(Sha256),
}

/// A fragment that is lwc's business, and the installs that need it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub surface: SurfaceKind,
    /// The part that it carries. Merged text and lwc's own fragments have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Rc<str>>,
    /// Sorted. The fragment goes with the last of them. An adopted one of lwc's own outlives them,
    /// so that it is not taken for an install later.
    #[serde(with = "spelling::owners")]
    pub owners: Vec<InstallId>,
    pub provenance: Provenance,
    /// What lwc last knew to stand in the slot.
    #[serde(with = "spelling::record")]
    pub record: Rc<Record>,
    /// What the project's lock says of it, which is read anew by each command. After a pull the two
    /// records can differ, or the lock can have none.
    #[serde(skip)]
    pub locked: Option<Rc<Record>>,
}

impl Claim {
    pub fn new(surface: SurfaceKind, record: Rc<Record>, provenance: Provenance) -> Self {
        Self {
            surface,
            name: None,
            owners: Vec::new(),
            provenance,
            locked: Some(record.clone()),
            record,
        }
    }

    pub fn fragment(&self) -> &Fragment {
        &self.record.fragment
    }

    pub fn is_adopted(&self) -> bool {
        matches!(self.provenance, Provenance::Adopted(_))
    }

    pub fn is_lwcs_own(&self) -> bool {
        self.owners.iter().all(|owner| owner.package == PackageId::LWC)
    }

    pub fn language(&self, file: &Path) -> Language {
        Language::of(self.fragment(), file, self.is_lwcs_own())
    }

    pub fn add_owner(&mut self, owner: InstallId) {
        if let Err(position) = self.owners.binary_search(&owner) {
            self.owners.insert(position, owner);
        }
    }
}

impl PartialEq for Claim {
    /// By what is stored.
    fn eq(&self, other: &Self) -> bool {
        self.surface == other.surface
            && self.name == other.name
            && self.owners == other.owners
            && self.provenance == other.provenance
            && self.record == other.record
    }
}
