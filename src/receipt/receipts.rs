//! The receipts: which installs there are, and who owns what in which file.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::records::{Claim, FileReceipt, Install, InstallId, Original, Provenance};
use super::stored_path::StoredPath;
use crate::fragment::{Fragment, Location};
use crate::scope::Scope;
use crate::sha256::Sha256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipts<C = Claim> {
    /// Counts commits, so that a journal can tell whether its own took place.
    pub generation: u64,
    /// Sorted by id, once `sorted` has seen them.
    pub installs: Vec<Install>,
    /// By real path, since targets share files, also through links.
    pub files: BTreeMap<StoredPath, Rc<FileReceipt<C>>>,
    /// The folders that lwc made.
    pub folders: BTreeSet<StoredPath>,
}

impl Default for Receipts {
    fn default() -> Self {
        Self {
            generation: 0,
            installs: Vec::new(),
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
        }
    }
}

impl Receipts {
    pub fn sorted(mut self) -> Self {
        self.installs.sort_by_key(|install| install.id);
        self
    }

    fn position(&self, id: &InstallId) -> Result<usize, usize> {
        self.installs.binary_search_by(|install| install.id.cmp(id))
    }

    pub fn install(&self, id: &InstallId) -> Option<&Install> {
        self.installs.get(self.position(id).ok()?)
    }

    pub fn record(&mut self, install: Install) {
        match self.position(&install.id) {
            Ok(index) => self.installs[index] = install,
            Err(index) => self.installs.insert(index, install),
        }
    }

    /// What `--command` gave for a scope in which all hosts start the same program.
    pub fn command_at(&self, scope: Scope) -> Option<&str> {
        let mut here = self.installs.iter().filter(|it| it.id.is_at(scope.location, scope.root));
        here.find_map(|install| install.command.as_deref())
    }

    /// Its claims stay, to be released.
    pub fn take_install(&mut self, id: &InstallId) -> Option<Install> {
        self.position(id).ok().map(|index| self.installs.remove(index))
    }

    /// The same host's global installs in other config folders.
    pub fn other_profiles(&self, id: &InstallId) -> Vec<InstallId> {
        let global = self
            .installs
            .iter()
            .map(|install| &install.id)
            .take_while(|other| other.location == Location::Global);
        let is_profile = |other: &&InstallId| {
            other.location == id.location && other.target == id.target && other.root != id.root
        };
        global.filter(is_profile).copied().collect()
    }

    pub fn files_under<'r>(
        &'r self,
        folder: &Path,
    ) -> impl Iterator<Item = (&'r Path, &'r FileReceipt)> + use<'r> {
        // Paths sort by their parts, so this name comes right after all that is in the folder.
        let next = folder
            .file_name()
            .map(|name| folder.with_file_name([name, OsStr::new("\0")].join(OsStr::new(""))));
        let end = next.as_deref().map_or(Bound::Unbounded, Bound::Excluded);
        let inside = self.files.range::<Path, _>((Bound::Included(folder), end));
        inside.map(|(file, receipt)| (&**file, &**receipt))
    }

    pub fn claim(&self, file: &Path, fragment: &Fragment) -> Option<&Claim> {
        self.files.get(file)?.claims.iter().find(|claim| claim.fragment().same_slot(fragment))
    }

    /// The claims that a site's installs own. A project's are all inside it, so other projects cost
    /// nothing.
    pub fn claims_at<'r>(
        &'r self,
        location: Location,
        root: &'r Path,
    ) -> impl Iterator<Item = (&'r Path, &'r Claim)> {
        let files =
            self.files_under(if location == Location::Local { root } else { Path::new("") });
        let claims =
            files.flat_map(|(file, receipt)| receipt.claims.iter().map(move |claim| (file, claim)));
        claims
            .filter(move |(_, claim)| claim.owners.iter().any(|owner| owner.is_at(location, root)))
    }

    /// Whether an install at such a location owns something in the file.
    pub fn is_claimed_at(&self, file: &Path, location: Location) -> bool {
        let mut claims = self.files.get(file).into_iter().flat_map(|receipt| &receipt.claims);
        claims.any(|claim| claim.owners.iter().any(|owner| owner.location == location))
    }

    pub fn claims_of(&self, id: InstallId) -> impl Iterator<Item = (&Path, &Claim)> {
        self.claims_at(id.location, id.root).filter(move |(_, claim)| claim.owners.contains(&id))
    }

    pub fn file_mut(&mut self, file: &Path) -> &mut FileReceipt {
        Rc::make_mut(self.files.entry(file.into()).or_default())
    }

    /// In the place of any claim on its slot.
    pub fn put_claim(&mut self, file: &Path, claim: Claim) {
        let claims = &mut self.file_mut(file).claims;
        match claims.iter_mut().find(|known| known.fragment().same_slot(claim.fragment())) {
            Some(known) => *known = claim,
            None => claims.push(claim),
        }
    }

    pub fn claim_mut(&mut self, file: &Path, fragment: &Fragment) -> Option<&mut Claim> {
        let claims = &mut Rc::make_mut(self.files.get_mut(file)?).claims;
        claims.iter_mut().find(|claim| claim.fragment().same_slot(fragment))
    }

    pub fn own(&mut self, file: &Path, fragment: &Fragment, owner: InstallId) {
        if let Some(claim) = self.claim_mut(file, fragment) {
            claim.add_owner(owner);
        }
    }

    /// Without touching the file.
    pub fn forget(&mut self, file: &Path, fragment: &Fragment) {
        let claims = &mut self.file_mut(file).claims;
        claims.retain(|claim| !claim.fragment().same_slot(fragment));
        if claims.is_empty() {
            self.files.remove(file);
        }
    }

    /// Installs in folders below it stay.
    pub fn forget_project(&mut self, root: &Path) {
        let is_here = |id: &InstallId| id.is_at(Location::Local, root);
        let had_installs = self.installs.iter().any(|install| is_here(&install.id));
        if !had_installs && self.claims_at(Location::Local, root).next().is_none() {
            return;
        }
        self.installs.retain(|install| !is_here(&install.id));
        let files: Vec<PathBuf> = self.files_under(root).map(|(file, _)| file.into()).collect();
        for file in files {
            let claims = &mut self.file_mut(&file).claims;
            claims.iter_mut().for_each(|claim| claim.owners.retain(|owner| !is_here(owner)));
            if claims.iter().all(|claim| claim.owners.is_empty()) {
                self.files.remove(file.as_path());
            }
        }
        let is_unused = |folder: &&StoredPath| {
            folder.starts_with(root) && self.files_under(folder).next().is_none()
        };
        self.folders = &self.folders - &self.folders.iter().filter(is_unused).cloned().collect();
    }

    /// For a file that now lies at `to`, behind a link or in a linked folder.
    pub fn move_file(&mut self, from: &Path, to: &Path) {
        let Some(moved) = self.files.remove(from) else { return };
        let receipt = self.file_mut(to);
        // Deleting a file that a link points to would break the link.
        let created = moved.created && receipt.claims.is_empty() && !from.is_symlink();
        (receipt.created, receipt.snapshot) = (created, None);
        receipt.links.extend(from.is_symlink().then(|| from.into()));
        // Where a block stood alone, the file may have the user's text before it by now.
        let has_block =
            moved.claims.iter().any(|claim| matches!(claim.fragment(), Fragment::Block { .. }));
        receipt
            .containers
            .extend(moved.containers.iter().filter(|_| created || !has_block).cloned());
        for claim in &moved.claims {
            match receipt
                .claims
                .iter_mut()
                .find(|known| known.fragment().same_slot(claim.fragment()))
            {
                Some(known) => claim.owners.iter().for_each(|owner| known.add_owner(*owner)),
                None => receipt.claims.push(claim.clone()),
            }
        }
    }

    pub fn snapshots(&self) -> BTreeSet<Sha256> {
        let claims = self.files.values().flat_map(|receipt| &receipt.claims);
        let originals = claims.filter_map(|claim| match claim.provenance {
            Provenance::Adopted(Original::File(digest)) => Some(digest),
            _ => None,
        });
        self.files.values().filter_map(|receipt| receipt.snapshot).chain(originals).collect()
    }
}
