//! A fragment with the file that it belongs in, and the hosts that read it there.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::Plan;
use crate::fragment::{Fragment, SurfaceKind};
use crate::meaning::{Language, Record};
use crate::package::kinds::Shape;
use crate::package::{PackageId, Part};
use crate::receipt::{Claim, Provenance};
use crate::refusal::{Refusal, Result};
use crate::targets::Recogniser;

/// Some of the adapters, by their positions in the registry.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostSet(u128);

impl HostSet {
    pub fn only(position: usize) -> Self {
        Self(1 << position)
    }

    pub fn add(&mut self, position: usize) {
        self.0 |= 1 << position;
    }

    pub fn contains(self, position: usize) -> bool {
        self.0 >> position & 1 == 1
    }

    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }
}

#[derive(Clone)]
pub struct PlacedFragment {
    pub surface: SurfaceKind,
    pub purpose: Rc<Purpose>,
    pub record: Rc<Record>,
    /// As the hosts know it.
    pub path: Rc<Path>,
    /// With links followed, or why it may not be written.
    pub(super) real: std::result::Result<Rc<Path>, Rc<Refusal>>,
    pub hosts: HostSet,
}

/// What a fragment is there for. All the files of a Skill share one.
#[derive(Default)]
pub struct Purpose {
    pub package: PackageId,
    /// The names of the parts that it carries. lwc's own fragments have none.
    pub parts: Vec<String>,
    /// The name that receipts and notes know it by. Merged text has none.
    pub name: Option<Rc<str>>,
    /// The files or the folder that it is made from, where an edit belongs.
    pub sources: Vec<PathBuf>,
    /// Tells whether an entry of the user's in the same slot is this part, and can be adopted.
    pub recogniser: Option<Recogniser>,
    /// It is an entry of the user's as it stands, which lwc adopts and never writes.
    pub is_users_entry: bool,
    /// It carries no part, and only makes a host read a file.
    pub is_support: bool,
}

impl Purpose {
    pub fn of(package: PackageId) -> Self {
        Self { package, ..Self::default() }
    }

    /// For one named part, or several that are merged. Receipts and locks know the fragments of
    /// lwc's own package by their slots alone, so those get no names.
    pub fn carrying(package: PackageId, parts: &[&Part]) -> Self {
        let parts = if package == PackageId::LWC { &[] } else { parts };
        let named = parts.first().filter(|part| part.kind.shape != Shape::Merged);
        Self {
            parts: parts.iter().map(|part| part.name.clone()).collect(),
            name: named.map(|part| part.name.as_str().into()),
            sources: parts.iter().filter_map(|part| part.source.clone()).collect(),
            ..Self::of(package)
        }
    }

    /// It is a file of the copy of a whole plugin, which has a name and carries no part.
    pub fn is_whole_copy(&self) -> bool {
        self.name.is_some() && self.parts.is_empty()
    }
}

impl PlacedFragment {
    pub fn fragment(&self) -> &Fragment {
        &self.record.fragment
    }

    pub fn file(&self) -> Result<&Path> {
        self.real.as_deref().map_err(|refusal| Refusal::clone(refusal))
    }

    /// What the receipts have in its slot.
    pub fn claim<'p>(&self, plan: &'p Plan) -> Option<&'p Claim> {
        plan.receipts.claim(self.file().ok()?, self.fragment())
    }

    /// Starts a claim, with no owner yet, on the fragment as it stands in its slot already.
    pub fn start_claim(&self, plan: &mut Plan, root: &Path, provenance: Provenance) -> Result<()> {
        let claim = Claim::new(self.surface, self.record.clone(), provenance);
        plan.start_claim(root, &self.path, self.file()?, claim);
        Ok(())
    }

    pub fn is_lwcs_own(&self) -> bool {
        self.purpose.package == PackageId::LWC
    }

    pub fn language(&self) -> Language {
        Language::of(self.fragment(), self.real.as_ref().unwrap_or(&self.path), self.is_lwcs_own())
    }

    pub fn is_at(&self, file: &Path, fragment: &Fragment) -> bool {
        self.fragment().same_slot(fragment) && self.real.as_deref().is_ok_and(|real| real == file)
    }

    pub fn has_slot_of(&self, other: &PlacedFragment) -> bool {
        other.real.as_ref().is_ok_and(|file| self.is_at(file, other.fragment()))
    }

    /// The files that a person should edit in place of this one.
    pub fn sources(&self) -> Vec<PathBuf> {
        let inside = |source: &PathBuf| {
            self.record.inside.as_ref().map_or(source.clone(), |inside| source.join(inside))
        };
        self.purpose.sources.iter().map(inside).collect()
    }
}

/// The folder of a part that `file` belongs to, or else the file itself.
pub fn part_path<'p>(file: &'p Path, record: &Record) -> &'p Path {
    let inside = record.inside.as_deref().filter(|inside| file.ends_with(inside));
    file.ancestors().nth(inside.map_or(0, |inside| inside.iter().count())).unwrap_or(file)
}
