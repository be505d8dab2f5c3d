//! The engine's view of the machine: its scopes, its state folder, and what it has to warn of.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::commit::{Disk, RealDisk, load};
use super::plan::{MachinesParts, Plan};
use crate::environment::Environment;
use crate::fragment::{Location, SurfaceKind};
use crate::git::Repository;
use crate::package::builtin::Builtin;
use crate::package::load::Loaded;
use crate::package::{Content, Part};
use crate::receipt::{Receipts, Store};
use crate::refusal::{Refusal, Result};
use crate::scope::{self, Scope};
use crate::supply::Supplier;
use crate::targets::{AgentTarget, REGISTRY, Site};

/// A scope, or a location for the scope that it names in the working folder.
pub trait NamesScope: Copy {
    fn scope(self, engine: &Engine) -> Scope;
}

impl NamesScope for Scope {
    fn scope(self, _: &Engine) -> Scope {
        self
    }
}

impl NamesScope for Location {
    fn scope(self, engine: &Engine) -> Scope {
        let none = || Scope::new(self, Path::new(""));
        match self {
            Location::Global => {
                engine.environment.home.as_ref().map_or_else(none, |home| Scope::new(self, home))
            }
            Location::Managed => Scope::managed(engine.environment),
            // A monorepo has one personal manifest, at its root.
            Location::Personal => Scope::new(self, engine.scope(Location::Local).top),
            Location::Local => *engine.project.get_or_init(|| {
                engine.unplanned.project.as_ref().map_or_else(none, |root| engine.project_at(root))
            }),
        }
    }
}

pub struct Engine<'a> {
    pub environment: &'a Environment,
    pub lwc: Builtin<'a>,
    pub(super) disk: &'a dyn Disk,
    /// The files as they are, for adapters that are asked outside a plan.
    pub(super) unplanned: Plan,
    /// Each scope's manifest with its packages. They are read once, and outside the state lock.
    pub(super) setups: RefCell<BTreeMap<Scope, Loaded>>,
    /// Those whose manifest and lock were read for a load or an edit.
    pub(super) scopes_with_inputs: RefCell<BTreeSet<Scope>>,
    /// The scope of the working folder's project, and the folders that each root lists.
    project: OnceCell<Scope>,
    pub(super) folders: RefCell<BTreeMap<Scope, Result<Rc<BTreeSet<PathBuf>>>>>,
    /// The receipts as they were when the first manifest was loaded.
    first_receipts: OnceCell<Option<Plan>>,
    pub(super) machines_parts: OnceCell<Rc<MachinesParts>>,
    pub supplier: Supplier<'a>,
    /// Whether a damaged lock is to be written anew from its good lines. Otherwise it stops a command.
    pub mends_lock: Cell<bool>,
    /// Whether a command on a project covers the personal manifest there, if that is in use.
    pub covers_personal: Cell<bool>,
    warnings: RefCell<Vec<String>>,
    errors: RefCell<Vec<Refusal>>,
}

impl<'a> Engine<'a> {
    pub fn new(environment: &'a Environment, lwc: Builtin<'a>) -> Self {
        Self::in_project(
            environment,
            lwc,
            scope::nearest_project(environment, &environment.working_dir),
        )
    }

    pub fn in_project(environment: &'a Environment, lwc: Builtin<'a>, root: Option<&Path>) -> Self {
        let mut unplanned = Plan::default();
        unplanned.project = root.and_then(|root| unplanned.links.real_path(root).ok());
        unplanned.repository = unplanned
            .project
            .as_ref()
            .and_then(|root| Repository::around(root, environment))
            .map(Rc::new);
        Self {
            environment,
            lwc,
            disk: &RealDisk,
            unplanned,
            setups: RefCell::default(),
            scopes_with_inputs: RefCell::default(),
            project: OnceCell::new(),
            folders: RefCell::default(),
            first_receipts: OnceCell::new(),
            machines_parts: OnceCell::new(),
            supplier: Supplier::new(environment),
            mends_lock: Cell::new(false),
            covers_personal: Cell::new(true),
            warnings: RefCell::default(),
            errors: RefCell::default(),
        }
    }

    pub fn scope(&self, named: impl NamesScope) -> Scope {
        named.scope(self)
    }

    pub fn site(&self, named: impl NamesScope) -> Result<Site<'_>> {
        let variable = self.environment.home_variable();
        let home = self.environment.home.as_deref().ok_or_else(|| {
            Refusal::general(
                format!("{variable} is not set to an absolute path"),
                format!("Set {variable}"),
            )
        })?;
        let scope = self.scope(named);
        if scope.root.as_os_str().is_empty() {
            let cause = "the home folder and `/` are not projects";
            return Err(Refusal::general(cause, "Change to a project's folder"));
        }
        let (environment, lwc, files) = (self.environment, self.lwc, &self.unplanned);
        Ok(Site { environment, lwc, scope, home, files, sees_project_only: false })
    }

    /// For a hook: the hosts' files, as they are shown, in which the user has an entry for it.
    pub fn files_with_users_own(
        &self,
        location: Location,
        part: &Part,
    ) -> Result<BTreeSet<String>> {
        let (site, mut files) = (self.site(location)?, BTreeSet::new());
        let Content::Hook(hook) = &part.content else { return Ok(files) };
        let mut plan = self.plan_from_receipts()?;
        self.take_survey(&mut plan, location)?;
        for surfaces in REGISTRY.iter().map(|target| target.surfaces(&site)) {
            let Some(place) = &surfaces.get(SurfaceKind::Hooks).hooks else { continue };
            let is_adopted = |file| {
                let entry = place.users_entry(&site, file, hook);
                entry.is_some_and(|entry| plan.receipts.claim(file, &entry.fragment).is_some())
            };
            let own = place
                .files()
                .filter(|file| place.has_users_hook(&site, file, hook) && !is_adopted(file));
            files.extend(own.map(|file| site.display(file)));
        }
        Ok(files)
    }

    /// The names of the servers in the host's files, in any scope.
    pub fn server_names(&self, target: &dyn AgentTarget) -> Vec<String> {
        let sites = Location::ALL.into_iter().filter_map(|location| self.site(location).ok());
        let entries =
            sites.filter_map(|site| Some(target.surfaces(&site).servers()?.entries(&site)));
        entries.flatten().map(|(name, _)| name).collect()
    }

    /// Whether the host's files have lwc's hook both globally and in the project.
    pub fn has_both_hooks(&self, target: &dyn AgentTarget) -> bool {
        let signature = self.lwc.hook_signature(target.id());
        // A full path may end in a quote, between the program and its arguments.
        let arguments = signature.split_once(' ').unwrap_or_default().1;
        let has_hook = |site: Site| {
            let surfaces = target.surfaces(&site);
            let hooks = &surfaces.get(SurfaceKind::Lifecycle).placements;
            hooks.iter().any(|hook| site.text(&hook.path).contains(arguments))
        };
        [Location::Local, Location::Global]
            .into_iter()
            .all(|location| self.site(location).is_ok_and(has_hook))
    }

    /// About lwc's own state or a whole site, not about any one target.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().clone()
    }

    pub fn warn(&self, warning: impl Into<String>) {
        let (warning, mut warnings) = (warning.into(), self.warnings.borrow_mut());
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Why parts of the manifest were left out of a sync, which then fails although the rest is done.
    pub fn errors(&self) -> Vec<Refusal> {
        self.errors.borrow().clone()
    }

    pub(super) fn fail(&self, error: &Refusal) {
        let mut errors = self.errors.borrow_mut();
        if !errors.contains(error) {
            errors.push(error.clone());
        }
    }

    pub(super) fn new_plan(&self, receipts: Receipts) -> Plan {
        let mut plan =
            Plan::new(receipts, self.unplanned.project.clone(), self.unplanned.repository.clone());
        if self.environment.managed_root.is_none() {
            plan.machines_parts = self.machines_parts();
        }
        plan
    }

    pub(super) fn store(&self) -> Result<Store> {
        let is_managed = self.environment.managed_root.is_some();
        let location = if is_managed { Location::Managed } else { Location::Global };
        Ok(self.store_of(self.site(location)?.scope))
    }

    pub(super) fn store_of(&self, scope: Scope) -> Store {
        let folder = scope.state_dir(self.environment).unwrap_or_default();
        Store { folder, machine: scope.is_managed().then_some(scope.top) }
    }

    pub(super) fn first_plan(&self) -> Option<&Plan> {
        self.first_receipts.get_or_init(|| self.plan_from_receipts().ok()).as_ref()
    }

    pub(super) fn read_only_plan(&self) -> Result<Plan> {
        if self.store()?.journal().exists() {
            self.warn(
                "an lwc command is writing, or was interrupted; `lwc agent refresh` settles it",
            );
        }
        self.plan_from_receipts()
    }

    /// For a look before the command's turn, which deals with a commit that has not ended.
    pub(super) fn plan_from_receipts(&self) -> Result<Plan> {
        let store = self.store()?;
        let path = store.receipts();
        let receipts: Option<Receipts> = load(&store, &path, |_| {
            let path = self.environment.display(&path);
            self.warn(format!(
                "{path} is corrupt, so the hosts' files alone say what is installed"
            ));
            Ok(())
        })?;
        Ok(self.new_plan(receipts.unwrap_or_default()))
    }
}
