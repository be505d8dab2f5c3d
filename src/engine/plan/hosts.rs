//! An adapter's declaration at one site, and its fragments resolved to real files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::files::Plan;
use super::placed::{HostSet, PlacedFragment, Purpose};
use super::shared_view::SharedView;
use crate::fragment::{Format, Fragment, Location, SurfaceKind};
use crate::interned;
use crate::meaning::{Language, Record};
use crate::package::builtin::Builtin;
use crate::package::{Content, PackageId, Part};
use crate::receipt::InstallId;
use crate::refusal::Result;
use crate::scope::Scope;
use crate::targets::{AgentTarget, Files, Form, Placement, REGISTRY, Site, Source, Surfaces};

pub struct ResolvedHost {
    pub target: &'static dyn AgentTarget,
    /// In the registry.
    pub position: usize,
    pub surfaces: Rc<Surfaces>,
    /// The install of lwc's own package in this host, whether or not there is one.
    pub own: InstallId,
    scope: Scope,
}

impl ResolvedHost {
    pub fn all(plan: &Plan, site: &Site) -> Rc<[Self]> {
        let site = Site { files: &SharedView(plan), ..*site };
        let mut hosts: Vec<_> =
            (0..REGISTRY.len()).map(|position| Self::new(position, plan, &site)).collect();
        if site.is_personal() {
            keep_free_places(plan, &mut hosts, site.root);
        }
        hosts.into()
    }

    fn new(position: usize, plan: &Plan, site: &Site) -> Self {
        let (target, location) = (REGISTRY[position], site.location);
        let root = match location {
            Location::Global => target.config_dir(site),
            Location::Local | Location::Personal | Location::Managed => site.root.into(),
        };
        let own = InstallId {
            location,
            target: target.id(),
            package: PackageId::LWC,
            root: interned::path(&root),
        };
        let given = match site.is_managed() {
            true => plan.receipts.command_at(site.scope),
            false => plan.receipts.install(&own).and_then(|install| install.command.as_deref()),
        };
        let lwc = Builtin { command: given.unwrap_or(site.lwc.command), ..site.lwc };
        let site = Site { lwc, sees_project_only: site.is_committed(), ..*site };
        let surfaces = target.surfaces(&site).with_stand_ins(&site);
        Self { target, position, surfaces: Rc::new(surfaces), own, scope: site.scope }
    }

    /// What the adapter declares where there is no file at all: places that it used, or may again.
    pub fn on_an_empty_site(&self, plan: &Plan, site: &Site) -> Self {
        let files = if site.is_committed() { &NoFiles } else { plan as &dyn Files };
        Self::new(self.position, plan, &Site { files, ..*site })
    }

    pub fn id(&self, package: PackageId) -> InstallId {
        InstallId { package, ..self.own }
    }

    pub fn resolve(&self, plan: &Plan, path: &Path) -> Result<PathBuf> {
        plan.links.real_path_in(self.scope, path)
    }

    pub fn place(
        &self,
        plan: &Plan,
        surface: SurfaceKind,
        purpose: &Rc<Purpose>,
        placement: Placement,
    ) -> PlacedFragment {
        let Placement { path, fragment } = placement;
        let real = self.resolve(plan, &path).unwrap_or_else(|_| path.clone());
        let language = Language::of(&fragment, &real, purpose.package == PackageId::LWC);
        self.place_record(plan, surface, purpose, &path, Record::of(fragment, language).into())
    }

    pub fn place_record(
        &self,
        plan: &Plan,
        surface: SurfaceKind,
        purpose: &Rc<Purpose>,
        path: &Path,
        record: Rc<Record>,
    ) -> PlacedFragment {
        let path = Rc::<Path>::from(path);
        let share = |real: PathBuf| {
            if real.as_os_str() == path.as_os_str() { path.clone() } else { real.into() }
        };
        let real = self.resolve(plan, &path).map(share).map_err(Rc::new);
        PlacedFragment {
            surface,
            purpose: purpose.clone(),
            record,
            path,
            real,
            hosts: HostSet::only(self.position),
        }
    }

    /// A fragment that makes the host read a file of instructions or a folder of parts.
    pub fn support(
        &self,
        plan: &Plan,
        surface: SurfaceKind,
        package: PackageId,
        placement: &Placement,
    ) -> PlacedFragment {
        let purpose = Purpose { is_support: true, ..Purpose::of(package) };
        self.place(plan, surface, &purpose.into(), placement.clone())
    }

    /// The fragments that the adapter itself spells for a package, such as a hook that only this
    /// host has. Adapters know no package but lwc's own.
    pub fn declared(
        &self,
        plan: &Plan,
        kind: SurfaceKind,
        package: PackageId,
    ) -> Vec<PlacedFragment> {
        let placements = self.surfaces.get(kind).placements.iter();
        let place =
            |it: &Placement| self.place(plan, kind, &Purpose::of(package).into(), it.clone());
        let own = placements.filter(|_| package == self.own.package).map(place);
        let supports = self.surfaces.get(kind).from_the_root.iter();
        own.chain(supports.map(|it| self.support(plan, kind, package, it))).collect()
    }

    /// One named part, or several that are merged, as `source` takes them.
    pub fn through(
        &self,
        plan: &Plan,
        source: &Source,
        package: PackageId,
        parts: &[&Part],
        unfilled: &[(&str, String)],
    ) -> Vec<PlacedFragment> {
        let [first, ..] = parts else { return Vec::new() };
        let (surface, holder) = (first.kind.surface, source.holder(package, &first.name));
        let purpose = Rc::new(Purpose::carrying(package, parts));
        if let Content::Folder(files) = &first.content {
            let place = |file: &Rc<Record>| {
                let path = holder.join(file.inside.as_ref()?);
                Some(self.place_record(
                    plan,
                    surface,
                    &purpose,
                    &path,
                    first.file_in(&holder, file, unfilled),
                ))
            };
            return files.iter().filter_map(place).collect();
        }
        let texts = parts.iter().filter_map(|part| match &part.content {
            Content::Text(text) => Some(part.with_links_from(&holder, text)),
            _ => None,
        });
        let fragment = source.instructions(package, &texts.collect::<Vec<_>>().join("\n"));
        Vec::from_iter(fragment.map(|fragment| {
            self.place(plan, surface, &purpose, Placement { path: holder, fragment })
        }))
    }

    /// Whether the part's own file lies in this folder of the host's, where the host reads it.
    pub fn keeps_source(&self, plan: &Plan, source: &Source, part: &Part) -> bool {
        let (Form::Translated(form), Some(file)) = (&source.form, &part.source) else {
            return false;
        };
        let extension = form.suffix().rsplit('.').next();
        !source.is_for_skills()
            && file.extension().and_then(|own| own.to_str()) == extension
            && self.resolve(plan, &source.path).is_ok_and(|folder| file.starts_with(folder))
    }

    pub fn sources(&self, kind: SurfaceKind) -> impl Iterator<Item = &Source> {
        self.surfaces.get(kind).readings.iter().flat_map(|reading| &reading.sources)
    }
}

struct NoFiles;

impl Files for NoFiles {
    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn read(&self, _: &Path) -> Option<Rc<Vec<u8>>> {
        None
    }

    fn setting(&self, _: &Path, _: Format, _: &[String]) -> Value {
        Value::Null
    }

    fn is_written_by_lwc(&self, _: &Path, _: &Fragment) -> bool {
        false
    }
}

/// Takes from each host the places that are not free for one person's parts.
fn keep_free_places(plan: &Plan, hosts: &mut [ResolvedHost], root: &Path) {
    let has_teams_parts = |host: &&ResolvedHost| {
        let mut installs = plan.receipts.installs.iter().map(|install| install.id);
        installs.any(|id| id.is_at(Location::Local, root) && id.target == host.target.id())
    };
    let teams_hiders: HashSet<_> =
        hosts.iter().filter(has_teams_parts).flat_map(|it| hiders(plan, it)).collect();
    for host in hosts {
        let own_hiders = hiders(plan, host);
        let would_hide = |path: &Path| teams_hiders.contains(path) || own_hiders.contains(path);
        let is_free =
            |path: &Path| !path.starts_with(root) || (!would_hide(path) && is_free(plan, path));
        Rc::make_mut(&mut host.surfaces).keep_places(&is_free, &|file| is_shared(plan, file));
    }
}

/// The files that would keep the host from reading instructions that are there.
fn hiders(plan: &Plan, host: &ResolvedHost) -> HashSet<PathBuf> {
    let is_shared = |file: &Path| is_shared(plan, file);
    let sources = host.sources(SurfaceKind::Instructions).filter(|source| is_shared(&source.path));
    let read = sources.filter(|source| !source.hidden_by.iter().any(|file| is_shared(file)));
    read.flat_map(|source| source.hidden_by.clone()).collect()
}

fn is_shared(plan: &Plan, file: &Path) -> bool {
    plan.exists(file) && !is_free(plan, file)
}

/// A file that git neither tracks nor ignores may be on its way into a commit.
fn is_free(plan: &Plan, path: &Path) -> bool {
    let Ok(file) = plan.links.real_path(path) else { return true };
    let git = plan.repository.as_deref();
    if git.is_some_and(|git| git.tracks(&file))
        || plan.receipts.is_claimed_at(&file, Location::Local)
    {
        return false;
    }
    let is_named_as_private =
        path.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."));
    !plan.exists(&file)
        || is_named_as_private
        || plan.receipts.is_claimed_at(&file, Location::Personal)
        || git.is_some_and(|git| git.ignores(&file, false))
}
