//! What a site holds as a command begins: its hosts, its packages, its lock and its installs.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::arrange::{alone, arrange};
use super::files::Plan;
use super::from_lock::ProjectLock;
use super::hosts::ResolvedHost;
use super::layout::{Layout, Members};
use super::placed::PlacedFragment;
use super::planner::{Planner, Tie};
use super::shared_view::Reach;
use crate::engine::request::{Action, Request};
use crate::fragment::Fragment;
use crate::package::load::{Loaded, Setup};
use crate::package::lock::Lock;
use crate::package::{Package, PackageId};
use crate::receipt::InstallId;
use crate::refusal::Refusal;
use crate::targets::Site;
use crate::text::some_of;

#[derive(Clone)]
pub struct Survey<'a> {
    pub site: Site<'a>,
    /// Every adapter, in the registry's order.
    pub hosts: Rc<[ResolvedHost]>,
    pub lwc: Rc<Package>,
    /// `Ok(None)` where there is no manifest.
    pub loaded: Loaded,
    /// `None` for the global site.
    pub lock: Option<Rc<ProjectLock>>,
    /// The site's installs, and those that are gone but have left a fragment behind.
    pub owners: Rc<BTreeSet<InstallId>>,
    /// Settings that the lock's release did not write yet. A check passes without them, and the
    /// next command that writes adds them.
    pub owed: Rc<[PlacedFragment]>,
    pub warnings: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn host(&self, id: &str) -> &ResolvedHost {
        self.hosts.iter().find(|host| host.target.id() == id).expect("every adapter is surveyed")
    }

    /// `None` for an install in another config folder, or in a host that this release does not know.
    pub fn host_of(&self, install: &InstallId) -> Option<&ResolvedHost> {
        self.hosts.iter().find(|host| host.id(install.package) == *install)
    }

    pub fn owners_of<'s>(&'s self, placed: &'s PlacedFragment) -> impl Iterator<Item = InstallId> {
        let hosts = self.hosts.iter().filter(|host| placed.hosts.contains(host.position));
        hosts.map(|host| host.id(placed.purpose.package))
    }

    /// `None` also where the manifest cannot be read.
    pub fn setup(&self) -> Option<&Setup> {
        self.loaded.setup()
    }

    /// Why the manifest, or a source that it names, cannot be read.
    pub fn failure(&self) -> Option<&Refusal> {
        self.loaded.failure()
    }

    /// lwc's own, and then the manifest's.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        [&*self.lwc].into_iter().chain(self.loaded.packages())
    }

    pub fn package(&self, id: PackageId) -> Option<&Package> {
        self.packages().find(|package| package.id == id)
    }

    /// Whether the package comes from git. Its text is published, and holds nothing of the user's.
    pub fn is_pinned(&self, id: PackageId) -> bool {
        self.package(id).is_some_and(|package| package.pin.is_some())
            || self.locked().is_some_and(|lock| lock.pins.iter().any(|pin| pin.package == id))
    }

    /// Of all packages that the manifest gives or some host has.
    pub fn package_ids(&self) -> BTreeSet<PackageId> {
        let given = self.packages().map(|package| package.id);
        self.owners.iter().map(|owner| owner.package).chain(given).collect()
    }

    /// The site's installs as the plan has them.
    pub fn installed(&self, plan: &Plan) -> Members {
        let here = plan
            .receipts
            .installs
            .iter()
            .filter(|install| install.id.is_at(self.site.location, self.site.root));
        here.map(|install| (install.id, install.skip.clone())).collect()
    }

    /// The installs that the manifest asks for.
    pub fn asked(&self) -> Members {
        let pairs = self.packages().flat_map(|it| self.hosts.iter().map(|host| host.id(it.id)));
        pairs.filter_map(|id| Some((id, self.setup()?.skip_for(id.target, id.package)?))).collect()
    }

    pub fn lay_out(&self, plan: &Plan, members: &Members, reach: Reach, tie: Tie) -> Layout {
        let reach = if self.setup().is_some() { reach } else { Reach::BuiltIn };
        let lay_out = |packages: &[&Package], tie| {
            let planner = Planner { reach, tie, ..Planner::new(plan, &self.site) };
            arrange(&planner, &self.hosts, packages, members)
        };
        // An install or uninstall moves only lwc's own package. Where that lies as a fresh install
        // would put it, the team's parts have no cause to stay elsewhere.
        let is_own_as_fresh = || {
            let [current, fresh] = [Tie::KeepCurrent, Tie::AsIfFresh].map(|tie| {
                let placed = lay_out(&[&self.lwc], tie).placed.into_iter();
                placed.map(|placed| (placed.path, placed.hosts)).collect::<Vec<_>>()
            });
            !current.is_empty() && current == fresh
        };
        let packages: Vec<_> = self.packages().filter(|it| reach.covers(it.id)).collect();
        let is_as_fresh = tie == Tie::AsIfFresh || (packages.len() > 1 && is_own_as_fresh());
        lay_out(&packages, if is_as_fresh { Tie::AsIfFresh } else { Tie::KeepCurrent })
    }

    /// Where the host would have lwc's own package if no other host were there.
    pub fn alone(&self, plan: &Plan, host: &ResolvedHost) -> Vec<PlacedFragment> {
        alone(&Planner::new(plan, &self.site), host, &self.lwc)
    }

    /// A later release's install of lwc's own package is left alone.
    pub fn is_newer(&self, plan: &Plan, id: &InstallId) -> bool {
        id.package == PackageId::LWC
            && plan
                .receipts
                .install(id)
                .is_some_and(|install| install.revision > self.site.lwc.revision)
    }

    /// Whether writing this fragment would replace a source of the manifest. A block may stand in one.
    pub fn is_source(&self, file: &Path, fragment: &Fragment) -> bool {
        fragment.is_whole_file() && self.setup().is_some_and(|setup| setup.is_source(file))
    }

    pub fn locked(&self) -> Option<&Lock> {
        self.lock.as_ref()?.content.as_ref()
    }

    pub fn is_half_merged(&self) -> bool {
        self.locked().is_some_and(|lock| lock.has_conflict_markers)
    }

    /// After a merge, what is there is a mix of two layouts, and no guide.
    pub fn tie(&self) -> Tie {
        if self.is_half_merged() { Tie::AsIfFresh } else { Tie::KeepCurrent }
    }

    pub fn is_owed(&self, placed: &PlacedFragment) -> bool {
        self.owed.iter().any(|owed| owed.has_slot_of(placed))
    }

    /// For an uninstall. A stash or a revert can bring a host's file back without the lock, and lwc
    /// then cannot tell the manifest's servers in it from the user's own.
    pub fn unknown_servers(&self, plan: &Plan, host: &str) -> Option<String> {
        let (setup, host) = (self.setup()?, self.host(host));
        let is_unknown = |package: &Package| {
            setup.skip_for(host.target.id(), package.id).is_some()
                && !self.owners.contains(&host.id(package.id))
        };
        setup.packages.iter().find(|package| is_unknown(package))?;
        let servers = host.surfaces.servers()?;
        let entries = servers.entries(&Site { files: plan, ..self.site });
        let names: Vec<_> = entries.iter().map(|(name, _)| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| {
            format!(
                "The lock lacks some of the manifest, so lwc cannot tell whether it wrote {} in {}. \
                 That stays.",
                some_of(&names),
                self.site.display(&servers.path)
            )
        })
    }

    /// A warning that an install or an uninstall has left a host other than the manifest has it.
    pub fn departure(&self, plan: &Plan, host: &str, request: &Request) -> Option<String> {
        let setup = self.setup()?;
        let departs = |package| {
            let install = plan.receipts.install(&self.host(host).id(package));
            install.map(|install| install.skip.clone()) != setup.skip_for(host, package)
        };
        let departs = match request.action {
            Action::Install => departs(PackageId::LWC),
            Action::Uninstall => self.package_ids().into_iter().any(departs),
            Action::Refresh | Action::Sync => false,
        };
        let file = self.site.display(&setup.manifest.file);
        let option = self.site.sync_option();
        departs.then(|| {
            format!("This departs from {file}, so the next `lwc agent sync{option}` will undo it.")
        })
    }
}
