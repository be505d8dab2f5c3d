//! The steps before any plan: the manifest is parsed, its packages are resolved, and the parts are
//! loaded. They may run git, and so are done outside the state folder's lock.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::context::{Engine, NamesScope};
use super::inherit;
use super::plan::{Bytes, personal, read_lock};
use crate::fragment::Location;
use crate::git::Repository;
use crate::package::load::{self, Loaded, Loader, Setup};
use crate::package::lock::Lock;
use crate::package::manifest::{Allowance, Dependency, Listed, Manifest};
use crate::package::{Package, PackageId, Part, PartId, compiled_policy};
use crate::policy::Policy;
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;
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
    pub fn setup(&self, named: impl NamesScope) -> Loaded {
        let scope = self.scope(named);
        if let Some(known) = self.setups.borrow().get(&scope) {
            return known.clone();
        }
        let bytes = self.manifest_file(scope).and_then(|file| self.unplanned.bytes(&file));
        let setup = Loaded::from(
            bytes.and_then(|bytes| bytes.map(|bytes| self.load_setup(scope, bytes)).transpose()),
        );
        self.setups.borrow_mut().insert(scope, setup.clone());
        setup
    }

    /// False if the manifest, or a source that it names, cannot be read. True if there is none.
    pub fn has_readable_manifest(&self, named: impl NamesScope) -> bool {
        self.setup(named).failure().is_none()
    }

    /// Those that have been loaded so far.
    pub fn setups(&self) -> Vec<(Scope, Loaded)> {
        self.setups.borrow().iter().map(|(scope, setup)| (*scope, setup.clone())).collect()
    }

    /// From now on, the engine goes by these bytes and not by the manifest's file.
    pub(super) fn use_manifest(&self, named: impl NamesScope, bytes: Bytes) {
        let scope = self.scope(named);
        let setup = self.load_setup(scope, bytes).map(Some);
        self.setups.borrow_mut().retain(|known, _| known.outer() != Some(scope));
        self.setups.borrow_mut().insert(scope, setup.into());
    }

    pub fn packages_of(&self, named: impl NamesScope, manifest: &Manifest) -> Result<Vec<Package>> {
        let scope = self.scope(named);
        let limits = self.limits(scope, manifest)?;
        if manifest.dependencies.is_empty() {
            return limits.check(manifest, &[]).map(|()| Vec::new());
        }
        self.with_supply(scope, &manifest.dependencies, limits, |supply| {
            let packages = supply.packages(&manifest.file, &manifest.dependencies)?;
            supply.limits.borrow().check(manifest, &packages).map(|()| packages)
        })
    }

    /// Those of the user's policies, and of the manifest's own.
    fn limits(&self, scope: Scope, manifest: &Manifest) -> Result<Limits> {
        let mut limits = self.outer_limits(scope)?;
        for policy in manifest.parts.iter().filter_map(Part::policy) {
            limits.add(PackageId::TEAM, policy);
        }
        Ok(limits)
    }

    fn outer_limits(&self, scope: Scope) -> Result<Limits> {
        let mut limits = Limits::default();
        let mut add = |owner: Scope, package: &str, mut policy: Policy| {
            // Only a project's root must have the required packages. Other scopes have them from there.
            policy.require.retain(|_| scope.is_committed() && !scope.is_folder());
            limits.add_outer(compiled_policy::origin(self.environment, owner, package), policy);
        };
        let user = self.site(Location::Global).ok().map(|site| site.scope);
        let machine = Some(Scope::managed(self.environment)).filter(|_| !scope.is_managed());
        for owner in machine.into_iter().chain(user.filter(|_| scope.is_project())) {
            let policies = compiled_policy::read(owner).map_err(|cause| {
                let fix = format!("Delete it, and run `lwc agent sync{}`", owner.sync_option());
                Refusal::with_fix(&owner.policy(), format!("it {cause}"), &fix)
            })?;
            policies.into_iter().for_each(|(package, policy)| add(owner, &package, policy));
        }
        if let Some(outer) = scope.outer() {
            for package in self.setup(outer).packages() {
                package
                    .policy()
                    .into_iter()
                    .for_each(|it| add(outer, package.id.name(), it.clone()));
            }
        }
        Ok(limits)
    }

    /// For a source that the manifest does not have yet: also the limits that its packages brought.
    fn limits_on_a_new_source(&self, scope: Scope) -> Result<Limits> {
        let bytes = self.manifest_file(scope).and_then(|file| self.unplanned.bytes(&file))?;
        let Some(manifest) = bytes.map(|bytes| self.parse_manifest(scope, bytes)).transpose()?
        else {
            return self.outer_limits(scope);
        };
        let mut limits = self.limits(scope, &manifest)?;
        let installed = compiled_policy::read(scope).unwrap_or_default();
        for dependency in
            manifest.dependencies.iter().filter(|it| it.allow.contains(&Allowance::Policy))
        {
            let of_it = installed.iter().filter(|(name, _)| *name == dependency.name);
            of_it.for_each(|(_, policy)| limits.add(dependency.id(), policy));
        }
        Ok(limits)
    }

    /// What a package of the manifest was before its pin moved.
    pub fn earlier_version(&self, named: impl NamesScope, id: PackageId) -> Option<EarlierVersion> {
        let scope = self.scope(named);
        let setup = self.setup(scope);
        let all = &setup.setup()?.manifest.dependencies;
        let dependency = all.iter().find(|dependency| dependency.id() == id)?;
        self.with_supply(scope, all, Limits::default(), |supply| {
            Ok(supply.earlier_version(dependency))
        })
        .ok()?
    }

    /// One package and its own packages, which no manifest need have yet.
    pub fn preview(&self, named: impl NamesScope, dependency: &Dependency) -> Result<Vec<Package>> {
        let scope = self.scope(named);
        let unlocated = |refusal| Refusal { path: None, line: None, ..refusal };
        let accepted = self.manifest_of(scope)?.map(|it| it.accepted.clone()).unwrap_or_default();
        let dependency = Dependency { accepted, ..dependency.clone() };
        let packages =
            self.with_supply(scope, &[], self.limits_on_a_new_source(scope)?, |supply| {
                supply.packages(Path::new(""), std::slice::from_ref(&dependency)).map_err(unlocated)
            })?;
        let unavailable = packages.iter().find_map(|package| package.unavailable.clone());
        unavailable.map_or(Ok(packages), |cause| Err(unlocated(cause)))
    }

    /// Empty where the source is no marketplace.
    pub fn plugins_of(&self, named: impl NamesScope, source: &Dependency) -> Result<Vec<Entry>> {
        let scope = self.scope(named);
        self.with_supply(scope, &[], self.limits_on_a_new_source(scope)?, |supply| {
            supply.choices(source)
        })
    }

    /// The tag of a later version, for a package that is pinned to a version's tag.
    pub fn newer_tag(
        &self,
        named: impl NamesScope,
        dependency: &Dependency,
    ) -> Result<Option<String>> {
        let scope = self.scope(named);
        self.with_supply(scope, &[], self.limits_on_a_new_source(scope)?, |supply| {
            supply.newer_tag(dependency)
        })
    }

    pub fn listed_parts<'m>(
        &self,
        named: impl NamesScope,
        manifest: &'m Manifest,
    ) -> Result<Vec<ListedParts<'m>>> {
        let scope = self.scope(named);
        let root = self.real_root(scope)?;
        let (mut loader, copies) = (self.loader(scope, &root), self.copies(scope, &root));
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
    pub fn lock(&self, named: impl NamesScope) -> Result<Lock> {
        let scope = self.scope(named);
        let file = self.real_file(scope, &scope.lock())?;
        Ok(read_lock(&self.unplanned, &file, self.mends_lock.get())?.unwrap_or_default())
    }

    /// `tables` are all of the manifest's packages, where a pin may follow a renamed one.
    fn with_supply<T>(
        &self,
        scope: Scope,
        tables: &[Dependency],
        limits: Limits,
        work: impl FnOnce(&Supply) -> Result<T>,
    ) -> Result<T> {
        work(&Supply {
            supplier: &self.supplier,
            site: &self.site(scope)?,
            root: &self.real_root(scope)?,
            repository: self.repository(scope),
            lock: &with_renamed_tables(&self.lock(scope)?, tables),
            mends_lock: self.mends_lock.get(),
            limits: limits.into(),
        })
    }

    pub(super) fn repository(&self, scope: Scope) -> Option<Rc<Repository>> {
        self.unplanned.repository.clone().filter(|_| scope.is_project())
    }

    pub(super) fn manifest_file(&self, named: impl NamesScope) -> Result<PathBuf> {
        let scope = self.scope(named);
        self.real_file(scope, &scope.manifest())
    }

    /// A file of lwc's own, with links followed.
    pub(super) fn real_file(&self, scope: Scope, file: &Path) -> Result<PathBuf> {
        self.unplanned.links.real_path_in(self.site(scope)?.scope, file)
    }

    pub fn real_root(&self, named: impl NamesScope) -> Result<PathBuf> {
        let scope = self.scope(named);
        self.unplanned.links.real_path(self.site(scope)?.root)
    }

    pub(super) fn loader<'l>(&'l self, scope: Scope, root: &'l Path) -> Loader<'l> {
        let mut loader = Loader::new(
            scope.location,
            root,
            self.environment,
            self.unplanned.repository.clone(),
            is_instruction_file,
        );
        if scope.is_folder() {
            loader.bounds = scope.top;
        }
        loader
    }

    pub(super) fn parse_manifest(&self, named: impl NamesScope, bytes: Bytes) -> Result<Manifest> {
        let scope = self.scope(named);
        let (file, root) = (scope.manifest(), self.real_root(scope)?);
        let ids: Vec<_> = REGISTRY.iter().map(|target| target.id()).collect();
        let Some(outer) = scope.outer() else {
            return Manifest::parse(&file, bytes, scope.location, &root, &ids);
        };
        // Where the outer scope is loaded, it has any edit that this command has made.
        let loaded = self.setups.borrow().get(&outer).cloned();
        if let Some(Loaded::Setup(setup)) = loaded {
            return setup.manifest.parse_inner(scope, bytes, &ids);
        }
        match self.manifest_of(outer)? {
            Some(outer) => outer.parse_inner(scope, bytes, &ids),
            None => Manifest::parse(&file, bytes, scope.location, &root, &ids),
        }
    }

    /// The manifest on disk alone, for which no package is fetched.
    pub(super) fn manifest_of(&self, scope: Scope) -> Result<Option<Manifest>> {
        let bytes = self.unplanned.bytes(&self.manifest_file(scope)?)?;
        bytes.map(|bytes| self.parse_manifest(scope, bytes)).transpose()
    }

    fn load_setup(&self, scope: Scope, bytes: Bytes) -> Result<Setup> {
        self.remember_inputs(scope);
        self.folders_of(scope)?;
        personal::refuse_if_tracked(&self.unplanned, scope)?;
        let outer = scope.outer().map(|outer| self.setup(outer));
        let (manifest, root) = (self.parse_manifest(scope, bytes)?, self.real_root(scope)?);
        let copies = OnceCell::new();
        let is_copy = |path: &Path| {
            let copies = copies.get_or_init(|| self.copies(scope, &root));
            self.unplanned
                .links
                .real_path(path)
                .is_ok_and(|real| copies.contains(&real) || copies.contains(&real.join("SKILL.md")))
        };
        let supplied = self.packages_of(scope, &manifest);
        let mut setup = Setup::load(manifest, supplied, self.loader(scope, &root), &is_copy);
        let outer = outer.as_ref().map_or(Ok(None), Loaded::unless_refused)?;
        setup.failure = setup.failure.or_else(|| outer?.failure.clone());
        match outer {
            _ if setup.failure.is_some() => {}
            _ if scope.is_personal() => {
                inherit::into_personal(&mut setup, outer, &self.teams_files(scope)?)
            }
            Some(root) => inherit::into_folder(&mut setup, root, scope),
            None => {}
        }
        Ok(setup)
    }

    fn teams_files(&self, personal: Scope) -> Result<inherit::TeamsFiles> {
        let site = self.site(Scope::new(Location::Local, personal.root))?;
        let is_tracked =
            |file: &Path| self.unplanned.repository.as_ref().is_some_and(|git| git.tracks(file));
        let places = REGISTRY.iter().filter_map(|target| target.surfaces(&site).servers().cloned());
        let entries = places.filter(|it| is_tracked(&it.path)).flat_map(|it| it.entries(&site));
        let installs = Lock::peek(site.root).installs.into_keys();
        Ok(inherit::TeamsFiles {
            servers: entries.map(|(name, _)| name).collect(),
            hosts_with_lwc: installs
                .filter(|(_, id)| *id == PackageId::LWC)
                .map(|(host, _)| host)
                .collect(),
        })
    }

    /// The files and folders that lwc made as a whole, by the lock or by this machine's receipts.
    fn copies(&self, scope: Scope, root: &Path) -> HashSet<PathBuf> {
        let mut copies = HashSet::new();
        if scope.is_committed() {
            let places = Lock::peek(root)
                .places
                .into_iter()
                .filter(|place| place.is_whole() && !place.is_adopted);
            copies.extend(places.map(|place| root.join(place.path)));
        }
        if let Some(plan) = self.first_plan() {
            let is_committed = |file: &Path| {
                scope.is_committed()
                    && plan.repository.as_ref().is_some_and(|git| git.has_committed(file))
            };
            let claims = plan.receipts.claims_at(scope.location, root).filter(|(file, claim)| {
                claim.fragment().is_whole_file() && !claim.is_adopted() && !is_committed(file)
            });
            copies.extend(claims.map(|(file, _)| file.into()));
        }
        copies
    }
}
