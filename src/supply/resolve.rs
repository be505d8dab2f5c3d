//! Turns a manifest's packages into commits and folders. A pin that the lock has is never moved
//! unless it was asked to be.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::json;

use super::cached::Cached;
use super::contents::{Contents, Setting};
use super::layout::{Layout, Listed};
use super::limits::Limits;
use super::line_ends::protect_scripts;
use super::marketplace::{self, Entry, Place};
use super::nesting::{MAX_DEPTH, is_new, narrowed};
use super::notes::in_package;
use super::pins::{pin_for, weigh_consent};
use super::supplier::{Reading, Supplier};
use super::versions;
use crate::fragment::{Location, Skip, SurfaceKind};
use crate::git::Repository;
use crate::package::load::Loader;
use crate::package::lock::{Lock, Pin};
use crate::package::manifest::{Allowance, Dependency};
use crate::package::source::{Address, inner_path};
use crate::package::{Allowed, Package, PackageId, compiled_policy, links};
use crate::platform;
use crate::refusal::{Refusal, Remedy, Result};
use crate::sha256::Digest;
use crate::targets::{Site, is_instruction_file};
use crate::text::with_slashes;

/// A supplier at work for one site.
pub struct Supply<'a, 'e> {
    pub supplier: &'a Supplier<'e>,
    pub site: &'a Site<'a>,
    /// The real path of the project or the home folder.
    pub root: &'a Path,
    pub repository: Option<Rc<Repository>>,
    pub lock: &'a Lock,
    /// The command was told to write the lock anew where it is wrong.
    pub mends_lock: bool,
    /// Those known so far. A package may bring more.
    pub limits: RefCell<Limits>,
}

/// A package as the lock pinned it when the command began, for someone who must agree to its change.
pub struct EarlierVersion {
    pub allowed: Vec<Allowed>,
    pub changed_files: Vec<ChangedFile>,
}

pub struct ChangedFile {
    /// From the package's root, with `/`.
    pub name: String,
    /// The file in the cache, where that version has it.
    pub before: Option<PathBuf>,
    pub after: Option<PathBuf>,
}

/// A package's folder.
#[derive(Clone)]
struct Folder {
    path: PathBuf,
    /// `None` for a folder of the project.
    cached: Option<Rc<Cached>>,
}

impl Folder {
    /// Its path in its commit, with `/`.
    fn in_commit(&self, cached: &Cached) -> String {
        with_slashes(self.path.strip_prefix(&cached.fetched.top).unwrap_or(&self.path))
    }

    /// Of files and folders elsewhere in its commit, by their paths from this folder.
    fn digests_of(&self, paths: &BTreeSet<PathBuf>) -> BTreeMap<String, Digest> {
        let digest = |path: &PathBuf| {
            let cached = self.cached.as_ref()?;
            let in_commit = with_slashes(path.strip_prefix(&cached.fetched.top).ok()?);
            Some((with_slashes(&links::path_from(&self.path, path)), cached.digest_at(&in_commit)))
        };
        paths.iter().filter_map(digest).collect()
    }
}

/// A package, with the folder that it was read from and the packages that it asks for.
struct Brought {
    package: Package,
    folder: Folder,
    /// What its symbolic links take from elsewhere in its marketplace.
    borrowed: BTreeMap<String, Digest>,
    own_packages: Vec<Dependency>,
}

/// The key of a package's table that names a folder of this machine.
#[derive(Clone, Copy, PartialEq)]
enum FolderKey {
    Path,
    Git,
}

/// A package that is still to be brought, and the packages that led to it, outermost first.
struct Pending {
    dependency: Dependency,
    parents: Vec<Dependency>,
    /// The folder of the last of them.
    within: Option<Folder>,
}

/// Why a package has no folder.
enum Trouble {
    /// The network, the server or the cache does not have it now. What hosts have of it stays.
    Unavailable(Refusal),
    Wrong(Refusal),
}

impl From<Refusal> for Trouble {
    fn from(refusal: Refusal) -> Self {
        Self::Wrong(refusal)
    }
}

impl Pending {
    fn top(dependency: &Dependency) -> Self {
        Self { dependency: dependency.clone(), parents: Vec::new(), within: None }
    }

    /// The packages that led to it, and then itself.
    fn chain(&self) -> impl Iterator<Item = &Dependency> {
        self.parents.iter().chain([&self.dependency])
    }
}

impl Supply<'_, '_> {
    /// The manifest's packages, then theirs. A refusal has the line of the manifest's package.
    pub fn packages(&self, manifest: &Path, dependencies: &[Dependency]) -> Result<Vec<Package>> {
        let mut pending: VecDeque<_> = dependencies.iter().map(Pending::top).collect();
        // Those that may limit the sources come first, so that nothing is fetched against a limit.
        let may_limit = |next: &Pending| next.dependency.allow.contains(&Allowance::Policy);
        pending.make_contiguous().sort_by_key(|next| !may_limit(next));
        let (mut packages, mut seen) = (Vec::new(), Vec::<Dependency>::new());
        while let Some(next) = pending.pop_front() {
            let line = next.parents.first().unwrap_or(&next.dependency).line;
            let located = |refusal: Refusal| {
                let cause = format!("the package `{}`: {}", next.dependency.name, refusal.cause);
                Refusal {
                    path: Some(manifest.into()),
                    line: Some(line),
                    column: None,
                    cause,
                    ..refusal
                }
            };
            if !is_new(&next.dependency, &next.parents, &seen).map_err(located)? {
                continue;
            }
            seen.push(next.dependency.clone());
            match self.bring(&next, self.pin_of(&next)) {
                Ok(Brought { package, folder, own_packages, .. }) => {
                    if let Some(policy) = package.policy() {
                        self.limits.borrow_mut().add(package.id, policy);
                    }
                    packages.push(package);
                    pending.extend(own_packages.into_iter().map(|own| Pending {
                        dependency: narrowed(own, &next.dependency),
                        parents: next.chain().cloned().collect(),
                        within: Some(folder.clone()),
                    }));
                }
                Err(Trouble::Wrong(refusal)) => return Err(located(refusal)),
                Err(Trouble::Unavailable(refusal)) => {
                    let installed = compiled_policy::read(self.site.scope).into_iter().flatten();
                    for (_, policy) in installed
                        .filter(|(name, _)| may_limit(&next) && *name == next.dependency.name)
                    {
                        self.limits.borrow_mut().add(next.dependency.id(), &policy);
                    }
                    packages.extend(self.as_locked(&next, located(refusal)))
                }
            }
        }
        Ok(packages)
    }

    /// The plugins to choose from, if the source is a marketplace and no package by itself.
    pub fn choices(&self, dependency: &Dependency) -> Result<Vec<Entry>> {
        let next = Pending::top(dependency);
        let pin = self.pin_of(&next);
        let folder = self
            .folder(&next, dependency, pin.map(|pin| pin.commit.as_str()))
            .map_err(|(Trouble::Wrong(refusal) | Trouble::Unavailable(refusal))| refusal)?;
        let mut loader = self.loader(&folder);
        let entries =
            marketplace::entries(&mut loader).map_err(|refusal| inside(&folder, refusal))?;
        let is_plain =
            dependency.plugin.is_none() && marketplace::is_one_package(&loader, &entries);
        Ok(if is_plain { Vec::new() } else { entries })
    }

    /// For a package whose `ref` is a version's tag: the tag of the newest version, if that is later.
    pub fn newer_tag(&self, dependency: &Dependency) -> Result<Option<String>> {
        match (&dependency.git, &dependency.reference) {
            (Some(git), Some(current)) if versions::is_version(current) => {
                let tags = self.supplier.tags(&self.address(git, &Pending::top(dependency))?)?;
                Ok(versions::newer_than(current, &tags))
            }
            _ => Ok(None),
        }
    }

    /// `None` where the package had no pin, or its earlier commit is not to be had.
    pub fn earlier_version(&self, dependency: &Dependency) -> Option<EarlierVersion> {
        let old_pin = self.earlier_pin(dependency)?;
        let old_source = Dependency {
            git: old_pin.git.clone(),
            reference: old_pin.reference.clone(),
            ..dependency.clone()
        };
        let old = self.bring(&Pending::top(&old_source), Some(old_pin)).ok()?;
        let next = Pending::top(dependency);
        let new = self.bring(&next, self.pin_of(&next)).ok()?;
        let files = |Brought { folder, borrowed, .. }: &Brought| {
            let cached = folder.cached.as_ref()?;
            let files = cached.files_in(&folder.in_commit(cached));
            let files = files.map(|(name, digest)| (name.to_string(), digest));
            Some(files.chain(borrowed.clone()).collect::<BTreeSet<_>>())
        };
        let differing = &files(&old)? ^ &files(&new)?;
        let names: BTreeSet<_> = differing.into_iter().map(|(name, _)| name).collect();
        let changed = |name: String| {
            let file_in = |folder: &Folder| Some(folder.path.join(&name)).filter(|it| it.is_file());
            ChangedFile { before: file_in(&old.folder), after: file_in(&new.folder), name }
        };
        let changed_files = names.into_iter().map(changed).collect();
        Some(EarlierVersion { allowed: old.package.allowed, changed_files })
    }

    /// At `pin`, or without one at the commit that its ref points to now.
    fn bring(&self, next: &Pending, pin: Option<&Pin>) -> std::result::Result<Brought, Trouble> {
        let dependency = &next.dependency;
        if let Some(damage) = &self.lock.damage
            && pin.is_none()
            && dependency.git.is_some()
            && !next.chain().any(|step| self.supplier.moves(step.id()))
        {
            let line = damage.line.unwrap_or(1);
            let cause =
                format!("its pin may have stood on line {line} of the lock, which is damaged");
            return Err(Refusal::general(cause, "Restore that line from git's history").into());
        }
        let outer = self.folder(next, dependency, pin.map(|pin| pin.commit.as_str()))?;
        let (entry, neighbours) = self.chosen_plugin(&outer, dependency)?;
        let folder = match entry.as_ref().map(|entry| &entry.place) {
            None => outer.clone(),
            Some(Place::Inside(path)) => self.below(&outer, path)?,
            Some(Place::Elsewhere(other)) => {
                let through = Pending {
                    dependency: (**other).clone(),
                    parents: vec![dependency.clone()],
                    within: None,
                };
                self.folder(&through, other, pin.and_then(|pin| pin.plugin_commit.as_deref()))?
            }
            Some(Place::Unusable(cause)) => {
                return Err(Refusal::general(
                    format!("the plugin's source {cause}"),
                    "Choose another",
                )
                .into());
            }
        };
        let new_pin = self.seal(next, &outer, &folder, pin)?;
        let mut loader = self.loader(&folder);
        if entry.as_ref().is_some_and(Entry::is_inside) {
            loader.bounds = &outer.path;
        }
        let listed = entry.as_ref().map(|entry| Listed {
            entry: &entry.description,
            is_at_the_top: folder.path == outer.path,
            is_common: entry.is_common,
        });
        let mut layout =
            Layout::of(&mut loader, listed).map_err(|refusal| inside(&folder, refusal))?;
        let mut own_packages = layout.dependencies.clone();
        let is_top = folder.cached.as_ref().is_some_and(|cached| cached.fetched.top == folder.path);
        let folder_name = folder.path.file_name().unwrap_or_default().to_string_lossy();
        let root_name = if is_top { &dependency.name } else { &*folder_name };
        layout.name_after(root_name);
        layout.skipped.extend(own_packages.iter().filter(|child| !child.allow.is_empty()).map(
            |child| {
                Refusal::general(
                    format!(
                        "the `allow` for its package `{}`, which only your own manifest can give",
                        child.name
                    ),
                    "Add that package there",
                )
            },
        ));
        // What this release newly takes from a package must not arrive unasked with a plain sync.
        let is_held = pin.is_some_and(|pin| pin.consent.is_none())
            && !next.chain().any(|step| self.supplier.added.borrow().contains(&step.id()));
        let listed = self.lock.parts.iter().filter(|part| part.package == dependency.id());
        let setting = Setting {
            site: self.site,
            dependency,
            root_name,
            neighbours,
            held_to: is_held.then(|| listed.collect()),
        };
        // One `add` asks for a package several times, and a commit's files never change.
        let request = json!([folder.path, outer.path, dependency.name, dependency.to_table()]);
        let occasion =
            format!("{request} {} {}", self.site.root.display(), self.site.location.name());
        let is_fixed = folder.cached.is_some() && outer.cached.is_some() && !is_held;
        let reading = self.supplier.read_once(is_fixed.then_some(occasion), || {
            let package = Contents::read(&mut loader, &layout, setting)?;
            Ok(Reading { package, borrowed: folder.digests_of(&loader.borrowed) })
        });
        let Reading { package, borrowed } = reading.map_err(|refusal| inside(&folder, refusal))?;
        let mut package = Package {
            pin: new_pin,
            earlier_pin: self.earlier_pin(dependency).cloned(),
            parent: next.parents.last().map(Dependency::id),
            ..package
        };
        if folder.cached.is_some() && self.site.is_project() {
            protect_scripts(&mut package);
        }
        let described = entry.as_ref().map(|entry| &entry.description);
        weigh_consent(&mut package, described, &borrowed, self.lock);
        if let Some(pin) = package.pin.as_mut().filter(|_| is_held) {
            pin.consent = None;
            own_packages.retain(|own| self.lock.pins.iter().any(|pin| pin.package == own.id()));
        }
        Ok(Brought { package, folder, borrowed, own_packages })
    }

    /// The pin that holds in this command. Moving a package moves those that it brings.
    fn pin_of(&self, next: &Pending) -> Option<&Pin> {
        let moves = next.chain().any(|step| self.supplier.moves(step.id()));
        pin_for(self.lock, &next.dependency).filter(|_| !moves)
    }

    /// What the lock says of the package, even if that is of another source.
    fn earlier_pin(&self, dependency: &Dependency) -> Option<&Pin> {
        let by_name = || self.lock.pins.iter().find(|pin| pin.package == dependency.id());
        pin_for(self.lock, dependency).or_else(by_name)
    }

    /// The folder that `source` names, at the pinned commit if there is one.
    fn folder(
        &self,
        next: &Pending,
        source: &Dependency,
        pinned: Option<&str>,
    ) -> std::result::Result<Folder, Trouble> {
        let path = source.path.as_deref().unwrap_or_default();
        let Some(url) = &source.git else {
            return Ok(match &next.within {
                Some(parent) => self.below(
                    parent,
                    &inner_path(path)
                        .ok_or_else(|| outside("its `path`", "the package that names it"))?,
                )?,
                None => {
                    Folder { path: self.own_folder(path, FolderKey::Path, true)?, cached: None }
                }
            });
        };
        let url = self.address(url, next)?;
        let cached = self.supplier.commit(&url, source, pinned).map_err(Trouble::Unavailable)?;
        Ok(self.below(&Folder { path: cached.fetched.top.clone(), cached: Some(cached) }, path)?)
    }

    /// What git is given for a package's `git`.
    fn address(&self, git: &str, next: &Pending) -> Result<String> {
        self.limits.borrow().check_source(next.dependency.id(), git)?;
        let Ok(Address::Folder(folder)) = Address::of(git) else { return Ok(git.into()) };
        let real = self.own_folder(folder, FolderKey::Git, next.parents.is_empty())?;
        Ok(real.to_string_lossy().into_owned())
    }

    /// A folder of this machine. Only the user's own manifest may name one outside a project.
    fn own_folder(
        &self,
        path: &str,
        key: FolderKey,
        is_named_by_manifest: bool,
    ) -> Result<PathBuf> {
        let subject = if key == FolderKey::Git { "its `git`" } else { "its `path`" };
        let is_global = !self.site.is_project();
        let path = self.root.join(path.strip_prefix("~/").filter(|_| is_global).unwrap_or(path));
        let real = platform::canonicalize(&path).ok().filter(|real| real.is_dir());
        if self.site.environment.distrusts_users() {
            [&path, &path.join(".git")]
                .into_iter()
                .try_for_each(|it| crate::package::load::refuse_if_open_to_users(it))?;
        }
        // A `.git` that is a file or a link sends git on to another folder.
        let stays = |real: &PathBuf| {
            real.starts_with(self.site.top) && !real.iter().any(|name| name == ".git")
        };
        let is_redirected = |real: &PathBuf| {
            key == FolderKey::Git
                && real.join(".git").symlink_metadata().is_ok_and(|git| !git.is_dir())
        };
        match real {
            Some(real) if is_global && is_named_by_manifest => Ok(real),
            Some(real) if !is_global && stays(&real) && !is_redirected(&real) => Ok(real),
            None if is_named_by_manifest
                && (is_global
                    || inner_path(&with_slashes(
                        path.strip_prefix(self.root).unwrap_or(&path),
                    ))
                    .is_some()) =>
            {
                Err(Refusal::general(format!("{subject} names no folder"), "Change it"))
            }
            _ => Err(outside(subject, "the project")),
        }
    }

    fn below(&self, folder: &Folder, path: &str) -> Result<Folder> {
        let mut loader = self.loader(folder);
        let real = loader.real_inside(&folder.path.join(path)).ok().filter(|real| real.is_dir());
        let missing = || {
            let named = folder.path.join(path);
            let mut submodules =
                loader.fetched.iter().flat_map(|it| it.submodules_in(&folder.path));
            match submodules.find(|submodule| named.starts_with(submodule)) {
                Some(_) => Refusal::general(
                    format!("its folder `{path}` is in a submodule, which lwc does not fetch"),
                    "Add the submodule's repository as a package",
                ),
                None => {
                    Refusal::general(format!("it has no folder `{path}`"), "Name one that it has")
                }
            }
        };
        Ok(Folder { path: real.ok_or_else(missing)?, cached: folder.cached.clone() })
    }

    fn loader<'l>(&'l self, folder: &'l Folder) -> Loader<'l> {
        let repository =
            self.repository.clone().filter(|_| folder.cached.is_none() && self.site.is_committed());
        let mut loader = Loader::new(
            Location::Local,
            &folder.path,
            self.site.environment,
            repository,
            is_instruction_file,
        );
        loader.fetched = folder.cached.as_ref().map(|cached| cached.fetched.clone());
        loader
    }

    /// The plugin's entry, which is `None` where the folder is a package as it stands, and the folder
    /// of each plugin that lies in the marketplace.
    fn chosen_plugin(
        &self,
        folder: &Folder,
        dependency: &Dependency,
    ) -> Result<(Option<Entry>, HashMap<String, PathBuf>)> {
        let mut loader = self.loader(folder);
        let entries = marketplace::entries(&mut loader).map_err(|refusal| inside(folder, refusal));
        let entries =
            if dependency.plugin.is_some() { entries? } else { entries.unwrap_or_default() };
        let chosen = marketplace::chosen(&loader, &entries, dependency.plugin.as_deref())?;
        let place = |entry: &Entry| match &entry.place {
            Place::Inside(path) => Some((entry.name.clone(), folder.path.join(path))),
            _ => None,
        };
        Ok((chosen.cloned(), entries.iter().filter_map(place).collect()))
    }

    /// The pin of what has been found, which must be what the lock says of that commit.
    fn seal(
        &self,
        next: &Pending,
        outer: &Folder,
        folder: &Folder,
        locked: Option<&Pin>,
    ) -> Result<Option<Pin>> {
        let Some(cached) = &folder.cached else { return Ok(None) };
        let dependency = &next.dependency;
        let is_elsewhere = outer.cached.as_ref().is_none_or(|outer| !Rc::ptr_eq(outer, cached));
        let in_commit = folder.in_commit(cached);
        let pin = Pin {
            package: dependency.id(),
            git: dependency.git.clone(),
            reference: dependency.reference.clone(),
            commit: outer.cached.as_ref().unwrap_or(cached).fetched.commit.clone(),
            plugin_commit: is_elsewhere.then(|| cached.fetched.commit.clone()),
            content: cached.digest_of(&in_commit),
            folder: in_commit,
            request: dependency.digest(),
            parent: next.parents.last().map(Dependency::id),
            consent: None,
        };
        // The cache has been held against the commit's id, so it is the lock that is wrong.
        let differs =
            |locked: &Pin| locked.is_of_the_same_files(&pin) && locked.content != pin.content;
        if locked.is_some_and(differs) && !self.mends_lock {
            let commit = pin.short_commit();
            let cause = format!("its files at {commit} differ from those that the lock pins");
            return Err(Refusal::without_file(cause, Remedy::MendLock));
        }
        Ok(Some(pin))
    }

    /// For a package that is not at hand: itself and its own packages, as far as the lock knows them.
    fn as_locked(&self, next: &Pending, cause: Refusal) -> Vec<Package> {
        let dependency = &next.dependency;
        let stand_in = |id: PackageId, pin: Option<&Pin>| Package {
            hosts: dependency.hosts.clone(),
            pin: pin.cloned(),
            parent: pin.and_then(|pin| pin.parent),
            unavailable: Some(cause.clone()),
            has_policy: self
                .lock
                .parts
                .iter()
                .any(|it| it.package == id && it.surface == SurfaceKind::Policy),
            earlier_pin: self.lock.pins.iter().find(|pin| pin.package == id).cloned(),
            ..Package::new(id, Vec::new())
        };
        let pin = self.pin_of(next).filter(|pin| pin.request == dependency.digest());
        let mut packages = vec![stand_in(dependency.id(), pin)];
        for _ in 0..MAX_DEPTH {
            let has = |id| packages.iter().any(|package: &Package| package.id == id);
            let children: Vec<_> = self
                .lock
                .pins
                .iter()
                .filter(|pin| pin.parent.is_some_and(has) && !has(pin.package))
                .collect();
            packages.extend(children.into_iter().map(|pin| {
                // The outer package may have named fewer hosts for it, and only the lock knows.
                let has_more_than_policy = |skip: &Skip| skip.len() + 1 < SurfaceKind::ALL.len();
                let holders = self
                    .lock
                    .installs
                    .iter()
                    .filter(|((_, id), skip)| *id == pin.package && has_more_than_policy(skip));
                let hosts = holders.map(|((host, _), _)| host.to_string()).collect();
                let child = stand_in(pin.package, Some(pin));
                let is_recorded = !self.lock.installs.is_empty();
                Package { hosts: is_recorded.then_some(hosts).or(child.hosts.clone()), ..child }
            }));
        }
        packages
    }
}

fn outside(subject: &str, bounds: &str) -> Refusal {
    Refusal::general(
        format!("{subject} leads outside {bounds}"),
        "Name a git address, or a folder inside it",
    )
}

/// For a fault in a file of the package, which is named from the package's root.
fn inside(folder: &Folder, refusal: Refusal) -> Refusal {
    Refusal {
        cause: in_package(&refusal, &folder.path),
        remedy: Remedy::First("Ask its author to mend it, or pin another ref".into()),
        path: None,
        line: None,
        column: None,
    }
}
