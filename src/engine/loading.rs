//! The steps before any plan: the manifest is parsed, its packages are resolved, and the parts are
//! loaded. They may run git, and so are done outside the state folder's lock.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::context::{Engine, SharedSetup};
use super::plan::{Bytes, read_lock};
use crate::fragment::Location;
use crate::git::Repository;
use crate::package::load::{self, Loader, Setup};
use crate::package::lock::{self, Lock};
use crate::package::manifest::{self, Allowance, Dependency, Listed, Manifest};
use crate::package::{Package, PackageId, Part, PartId, compiled_policy};
use crate::policy::compiled;
use crate::refusal::{Refusal, Result};
use crate::supply::{EarlierVersion, Entry, Limits, Supply, with_renamed_tables};
use crate::targets::REGISTRY;
use crate::targets::is_instruction_file;

/// An item of the manifest's lists, with the parts that its paths would give.
pub struct ListedParts<'m> {
    pub listed: &'m Listed,
    pub is_glob: bool,
    pub ids: Vec<PartId>,
}

impl Engine<'_> {
    pub fn setup(&self, location: Location) -> SharedSetup {
        if let Some(known) = self.setups.borrow().get(&location) {
            return known.clone();
        }
        let bytes = self.manifest_file(location).and_then(|file| self.unplanned.bytes(&file));
        let setup = Rc::new(
            bytes.and_then(|bytes| bytes.map(|bytes| self.load_setup(location, bytes)).transpose()),
        );
        self.setups.borrow_mut().insert(location, setup.clone());
        setup
    }

    /// False if the manifest, or a source that it names, cannot be read. True if there is none.
    pub fn has_readable_manifest(&self, location: Location) -> bool {
        self.setup(location)
            .as_ref()
            .as_ref()
            .is_ok_and(|it| it.iter().all(|it| it.failure.is_none()))
    }

    /// Those that have been loaded so far.
    pub fn setups(&self) -> Vec<(Location, SharedSetup)> {
        self.setups.borrow().iter().map(|(location, setup)| (*location, setup.clone())).collect()
    }

    /// From now on, the engine goes by these bytes and not by the manifest's file.
    pub(super) fn use_manifest(&self, location: Location, bytes: Bytes) {
        let setup = self.load_setup(location, bytes).map(Some);
        self.setups.borrow_mut().insert(location, Rc::new(setup));
    }

    pub fn packages_of(&self, location: Location, manifest: &Manifest) -> Result<Vec<Package>> {
        let limits = self.limits(location, manifest)?;
        if manifest.dependencies.is_empty() {
            return limits.check(manifest, &[]).map(|()| Vec::new());
        }
        self.with_supply(location, &manifest.dependencies, limits, |supply| {
            let packages = supply.packages(&manifest.file, &manifest.dependencies)?;
            supply.limits.borrow().check(manifest, &packages).map(|()| packages)
        })
    }

    /// Those of the user's policies, and of the manifest's own.
    fn limits(&self, location: Location, manifest: &Manifest) -> Result<Limits> {
        let mut limits = self.outer_limits(location)?;
        for policy in manifest.parts.iter().filter_map(Part::policy) {
            limits.add(PackageId::TEAM, policy);
        }
        Ok(limits)
    }

    fn outer_limits(&self, location: Location) -> Result<Limits> {
        let mut limits = Limits::default();
        if let Some(home) = self.environment.home.as_ref().filter(|_| location == Location::Local) {
            let policies = compiled_policy::read(home).map_err(|cause| {
                let fix = "Delete it, and run `lwc agent sync --location global`";
                Refusal::with_fix(&home.join(compiled::PATH), format!("it {cause}"), fix)
            })?;
            for (package, policy) in policies {
                limits.add_outer(compiled_policy::origin(self.environment, home, &package), policy);
            }
        }
        Ok(limits)
    }

    /// For a source that the manifest does not have yet: also the limits that its packages brought.
    fn limits_on_a_new_source(&self, location: Location) -> Result<Limits> {
        let bytes = self.manifest_file(location).and_then(|file| self.unplanned.bytes(&file))?;
        let Some(manifest) = bytes.map(|bytes| self.parse_manifest(location, bytes)).transpose()?
        else {
            return self.outer_limits(location);
        };
        let mut limits = self.limits(location, &manifest)?;
        let installed = compiled_policy::read(self.site(location)?.root).unwrap_or_default();
        for dependency in
            manifest.dependencies.iter().filter(|it| it.allow.contains(&Allowance::Policy))
        {
            let of_it = installed.iter().filter(|(name, _)| *name == dependency.name);
            of_it.for_each(|(_, policy)| limits.add(dependency.id(), policy));
        }
        Ok(limits)
    }

    /// What a package of the manifest was before its pin moved.
    pub fn earlier_version(&self, location: Location, id: PackageId) -> Option<EarlierVersion> {
        let setup = self.setup(location);
        let all = &setup.as_ref().as_ref().ok()?.as_ref()?.manifest.dependencies;
        let dependency = all.iter().find(|dependency| dependency.id() == id)?;
        self.with_supply(location, all, Limits::default(), |supply| {
            Ok(supply.earlier_version(dependency))
        })
        .ok()?
    }

    /// One package and its own packages, which no manifest need have yet.
    pub fn preview(&self, location: Location, dependency: &Dependency) -> Result<Vec<Package>> {
        let unlocated = |refusal| Refusal { path: None, line: None, ..refusal };
        let packages =
            self.with_supply(location, &[], self.limits_on_a_new_source(location)?, |supply| {
                supply.packages(Path::new(""), std::slice::from_ref(dependency)).map_err(unlocated)
            })?;
        let unavailable = packages.iter().find_map(|package| package.unavailable.clone());
        unavailable.map_or(Ok(packages), |cause| Err(unlocated(cause)))
    }

    /// Empty where the source is no marketplace.
    pub fn plugins_of(&self, location: Location, source: &Dependency) -> Result<Vec<Entry>> {
        self.with_supply(location, &[], self.limits_on_a_new_source(location)?, |supply| {
            supply.choices(source)
        })
    }

    /// The tag of a later version, for a package that is pinned to a version's tag.
    pub fn newer_tag(&self, location: Location, dependency: &Dependency) -> Result<Option<String>> {
        self.with_supply(location, &[], self.limits_on_a_new_source(location)?, |supply| {
            supply.newer_tag(dependency)
        })
    }

    pub fn listed_parts<'m>(
        &self,
        location: Location,
        manifest: &'m Manifest,
    ) -> Result<Vec<ListedParts<'m>>> {
        let root = self.real_root(location)?;
        let (mut loader, copies) = (self.loader(location, &root), self.copies(location, &root));
        let parts = |listed: &'m Listed| {
            let paths = load::paths_of(&mut loader, listed, &|path| copies.contains(path));
            let paths = paths.unwrap_or_default();
            let ids =
                paths.iter().map(|it| load::ids_of(&loader, PackageId::TEAM, listed.kind, it));
            let is_glob = paths != [loader.absolute(&listed.pattern)];
            ListedParts { listed, is_glob, ids: ids.flatten().collect() }
        };
        Ok(manifest.listed.iter().map(parts).collect())
    }

    /// The lock as it was when the command first looked. A missing file is an empty lock.
    pub fn lock(&self, location: Location) -> Result<Lock> {
        let file = self.real_file(location, lock::PATH)?;
        Ok(read_lock(&self.unplanned, &file, self.mends_lock.get())?.unwrap_or_default())
    }

    /// `tables` are all of the manifest's packages, where a pin may follow a renamed one.
    fn with_supply<T>(
        &self,
        location: Location,
        tables: &[Dependency],
        limits: Limits,
        work: impl FnOnce(&Supply) -> Result<T>,
    ) -> Result<T> {
        work(&Supply {
            supplier: &self.supplier,
            site: &self.site(location)?,
            root: &self.real_root(location)?,
            repository: self.repository(location),
            lock: &with_renamed_tables(&self.lock(location)?, tables),
            mends_lock: self.mends_lock.get(),
            limits: limits.into(),
        })
    }

    pub(super) fn repository(&self, location: Location) -> Option<Rc<Repository>> {
        self.unplanned.repository.clone().filter(|_| location == Location::Local)
    }

    pub(super) fn manifest_file(&self, location: Location) -> Result<PathBuf> {
        self.real_file(location, manifest::PATH)
    }

    /// A file of lwc's own at this path from the root, with links followed.
    pub(super) fn real_file(&self, location: Location, path: &str) -> Result<PathBuf> {
        let (root, links) = (self.site(location)?.root, &self.unplanned.links);
        match location {
            Location::Global => links.real_path(&root.join(path)),
            Location::Local => links.real_path_within(&root.join(path), root),
        }
    }

    pub fn real_root(&self, location: Location) -> Result<PathBuf> {
        self.unplanned.links.real_path(self.site(location)?.root)
    }

    pub(super) fn loader<'l>(&'l self, location: Location, root: &'l Path) -> Loader<'l> {
        Loader::new(
            location,
            root,
            self.environment,
            self.unplanned.repository.clone(),
            is_instruction_file,
        )
    }

    pub(super) fn parse_manifest(&self, location: Location, bytes: Bytes) -> Result<Manifest> {
        let (file, root) =
            (self.site(location)?.root.join(manifest::PATH), self.real_root(location)?);
        let ids: Vec<_> = REGISTRY.iter().map(|target| target.id()).collect();
        Manifest::parse(&file, bytes, location, &root, &ids)
    }

    fn load_setup(&self, location: Location, bytes: Bytes) -> Result<Setup> {
        let (manifest, root) = (self.parse_manifest(location, bytes)?, self.real_root(location)?);
        let copies = OnceCell::new();
        let is_copy = |path: &Path| {
            let copies = copies.get_or_init(|| self.copies(location, &root));
            self.unplanned
                .links
                .real_path(path)
                .is_ok_and(|real| copies.contains(&real) || copies.contains(&real.join("SKILL.md")))
        };
        let supplied = self.packages_of(location, &manifest);
        Ok(Setup::load(manifest, supplied, self.loader(location, &root), &is_copy))
    }

    /// The files and folders that lwc made as a whole, by the lock or by this machine's receipts.
    fn copies(&self, location: Location, root: &Path) -> HashSet<PathBuf> {
        let mut copies = HashSet::new();
        if location == Location::Local {
            let places = Lock::peek(root)
                .places
                .into_iter()
                .filter(|place| place.is_whole() && !place.is_adopted);
            copies.extend(places.map(|place| root.join(place.path)));
        }
        if let Ok(plan) = self.read_only_plan() {
            let is_committed = |file: &Path| {
                location == Location::Local
                    && plan.repository.as_ref().is_some_and(|git| git.has_committed(file))
            };
            let claims = plan.receipts.claims_at(location, root).filter(|(file, claim)| {
                claim.fragment().is_whole_file() && !claim.is_adopted() && !is_committed(file)
            });
            copies.extend(claims.map(|(file, _)| file.into()));
        }
        copies
    }
}
