//! Where each fragment belongs, given the hosts that have each package. The answer depends on the
//! user's files and on those hosts, not on the order in which they came.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::hosts::ResolvedHost;
use super::placed::PlacedFragment;
use crate::fragment::{Fragment, Skip};
use crate::package::{PackageId, PartId};
use crate::receipt::InstallId;
use crate::targets::Inexpressible;

/// The installs that there should be, each with the surfaces that it leaves out.
pub type Members = BTreeMap<InstallId, Skip>;

/// A host's id, and a part.
pub type HostsPart = (&'static str, PartId);

#[derive(Default)]
pub struct Layout {
    /// In the order in which they go into their files: by package, then by host.
    pub placed: Vec<PlacedFragment>,
    /// Parts that a host cannot have.
    pub left_out: BTreeMap<HostsPart, Inexpressible>,
    /// Parts that a host reads where they lie.
    pub at_source: BTreeSet<HostsPart>,
    /// Rules that a line of a host's instructions sends it to.
    pub pointed_to: BTreeSet<HostsPart>,
    /// What a host does not get of a part that it has. Each phrase follows "without".
    pub losses: BTreeMap<HostsPart, Vec<String>>,
    /// The packages that it is about. It says nothing of any other.
    pub packages: BTreeSet<PackageId>,
    /// Positions in `placed`.
    by_file: FxHashMap<Rc<Path>, Vec<u32>>,
}

impl Layout {
    pub fn of<'l>(
        &'l self,
        host: &ResolvedHost,
    ) -> impl Iterator<Item = &'l PlacedFragment> + use<'l> {
        let position = host.position;
        self.placed.iter().filter(move |placed| placed.hosts.contains(position))
    }

    pub fn in_file<'l>(
        &'l self,
        file: &Path,
    ) -> impl Iterator<Item = &'l PlacedFragment> + Clone + use<'l> {
        let positions = self.by_file.get(file).map_or(&[][..], Vec::as_slice);
        positions.iter().map(|position| &self.placed[*position as usize])
    }

    /// All that is wanted in one slot. Hosts that reach it by different paths each have their own.
    pub fn at<'l>(
        &'l self,
        file: &Path,
        slot: &'l Fragment,
    ) -> impl Iterator<Item = &'l PlacedFragment> + Clone + use<'l> {
        self.in_file(file).filter(|placed| placed.fragment().same_slot(slot))
    }

    /// Puts the fragments in order, and indexes them by file.
    pub(super) fn finish(mut self) -> Self {
        // A support goes last, so that a file has the same order whether it came with the host or later.
        self.placed.sort_by_key(|placed| {
            (placed.purpose.package, placed.hosts.first(), placed.purpose.is_support)
        });
        for (position, placed) in (0..).zip(&self.placed) {
            if let Ok(file) = &placed.real {
                self.by_file
                    .entry(file.clone())
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push(position);
            }
        }
        self
    }
}
