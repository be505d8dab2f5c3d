//! The state of a target, of each of its surfaces, and of each part of a manifest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::engine::plan::PlacedFragment;
use crate::fragment::{Skip, SurfaceKind};
use crate::package::server::Server;
use crate::package::{Kind, PackageId};
use crate::refusal::Refusal;
use crate::targets::{Inexpressible, SurfaceMode, Surfaces};

/// The later, the more it weighs in a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Absent,
    Installed,
    Newer,
    Outdated,
    Partial,
    Conflict,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Absent => "absent",
            State::Installed => "installed",
            State::Newer => "newer",
            State::Outdated => "outdated",
            State::Partial => "partial",
            State::Conflict => "conflict",
        }
    }

    /// There is nothing that this release could mend.
    pub fn is_sound(self) -> bool {
        matches!(self, State::Installed | State::Newer)
    }

    pub fn of_all(states: impl IntoIterator<Item = State>) -> State {
        let (mut worst, mut is_any_missing) = (State::Absent, false);
        for state in states {
            worst = worst.max(state);
            is_any_missing |= state == State::Absent;
        }
        if is_any_missing && worst != State::Absent { worst.max(State::Partial) } else { worst }
    }
}

#[derive(Clone)]
pub struct Status {
    pub state: State,
    pub surfaces: Rc<Surfaces>,
    /// Every fragment of lwc's own, skipped ones too, with its state.
    pub fragments: Vec<(PlacedFragment, State)>,
    pub surface_states: BTreeMap<SurfaceKind, State>,
    pub skipped: Skip,
    pub parts: Vec<PartStatus>,
    /// Whether there is an install for refresh or uninstall to act on.
    pub is_managed: bool,
    /// The manifest lists the host, or once did, and a sync is what mends it.
    pub needs_sync: bool,
    /// The first cause of a conflict.
    pub conflict: Option<Refusal>,
    /// Whether the lock has conflict markers, which make every host in it outdated.
    pub is_half_merged: bool,
    /// Whether the manifest gives the host a guard.
    pub has_guard: bool,
    /// What the install does to the user's own settings on this machine.
    pub warnings: Vec<String>,
    /// What hosts start in place of the bare `lwc`, by `--command` or by the user's edit.
    pub command: Option<String>,
    /// The config folders of the host's other profiles that have an install.
    pub other_profiles: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct PartStatus {
    pub package: PackageId,
    /// The package that brought its package.
    pub parent: Option<PackageId>,
    pub kind: SurfaceKind,
    pub name: String,
    /// Whether it is no part, but stands for its package: one that is not fetched, so that its parts
    /// are unknown, or the copy of all its files.
    pub is_whole_package: bool,
    pub mode: SurfaceMode,
    pub state: State,
    /// Whether the host should have it as things stand.
    pub is_due: bool,
    pub paths: Vec<Rc<Path>>,
    /// Each file that is not as it should be: one of `paths`, or one that makes the host read them.
    pub faults: Vec<(Rc<Path>, State)>,
    /// Whether an entry is gone that makes the host heed it. For a policy, that is the guard.
    pub lacks_support: bool,
    pub note: Option<String>,
    pub inexpressible: Option<Box<Inexpressible>>,
    pub server: Option<Box<Server>>,
}

impl PartStatus {
    pub fn new(package: PackageId, kind: SurfaceKind, name: &str) -> Self {
        Self {
            package,
            parent: None,
            kind,
            name: name.into(),
            is_whole_package: false,
            mode: SurfaceMode::Installed,
            state: State::Absent,
            is_due: false,
            paths: Vec::new(),
            faults: Vec::new(),
            lacks_support: false,
            note: None,
            inexpressible: None,
            server: None,
        }
    }

    pub fn kind_name(&self) -> &'static str {
        if self.is_whole_package {
            return "package";
        }
        Kind::of_surface(self.kind).map_or(self.kind.name(), |kind| kind.name)
    }
}
