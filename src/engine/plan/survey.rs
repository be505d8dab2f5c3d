//! What a site holds as a command begins. Taking it adds what the lock and the files know to the
//! plan's receipts, so that all later stages can go by the claims alone.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::compare::Members;
use super::files::Plan;
use super::from_lock::ProjectLock;
use super::guess;
use super::hosts::ResolvedHost;
use super::layout::{Layout, Planner};
use super::placed::PlacedFragment;
use super::shared_view::Movable;
use crate::engine::request::{Action, Request};
use crate::fragment::{Fragment, Location};
use crate::package::load::Setup;
use crate::package::lock::Lock;
use crate::package::{Package, PackageId};
use crate::receipt::InstallId;
use crate::refusal::{Refusal, Result};
use crate::targets::Site;
use crate::util::text::some_of;

#[derive(Clone)]
pub struct Survey<'a> {
    pub site: Site<'a>,
    /// Every adapter, in the registry's order.
    pub hosts: Rc<[ResolvedHost]>,
    pub lwc: Rc<Package>,
    /// `Ok(None)` where there is no manifest.
    pub setup: Rc<Result<Option<Setup>>>,
    /// `None` for the global site.
    pub lock: Option<Rc<ProjectLock>>,
    /// The site's installs, and those that are gone but have left a fragment behind.
    pub owners: Rc<BTreeSet<InstallId>>,
    pub warnings: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn take(
        plan: &mut Plan,
        site: Site<'a>,
        setup: Rc<Result<Option<Setup>>>,
        mends_lock: bool,
    ) -> Result<Self> {
        let lwc = Rc::new(site.lwc.package());
        let mut hosts = ResolvedHost::all(plan, &site);
        plan.follow_links(&site, |plan, path| hosts[0].resolve(plan, path));
        let (mut lock, mut warnings) = (None, Vec::new());
        if site.location == Location::Local {
            let known = plan.receipts.files.len();
            lock =
                Some(Rc::new(ProjectLock::open(plan, &site, &hosts, mends_lock, &mut warnings)?));
            // Adapters ask which settings are lwc's, and a clone has only now learnt that.
            if plan.receipts.files.len() != known {
                hosts = ResolvedHost::all(plan, &site);
            }
        }
        let mut survey = Self { site, hosts, lwc, setup, lock, owners: Rc::default(), warnings };
        guess::from_files(plan, &survey);
        survey.owners = Rc::new(owners_at(plan, &site));
        Ok(survey)
    }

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
        self.setup.as_ref().as_ref().ok()?.as_ref()
    }

    /// Why the manifest, or a source that it names, cannot be read.
    pub fn failure(&self) -> Option<&Refusal> {
        self.setup.as_ref().as_ref().map_or_else(Some, |setup| setup.as_ref()?.failure.as_ref())
    }

    pub fn package(&self, id: PackageId) -> Option<&Package> {
        if id == PackageId::LWC { Some(&self.lwc) } else { self.setup()?.package(id) }
    }

    /// Whether the package comes from git. Its text is published, and holds nothing of the user's.
    pub fn is_pinned(&self, id: PackageId) -> bool {
        self.package(id).is_some_and(|package| package.pin.is_some())
            || self.locked().is_some_and(|lock| lock.pins.iter().any(|pin| pin.package == id))
    }

    /// Of all packages that the manifest gives or some host has.
    pub fn package_ids(&self) -> BTreeSet<PackageId> {
        let given =
            self.setup().into_iter().flat_map(|setup| &setup.packages).map(|package| package.id);
        self.owners.iter().map(|owner| owner.package).chain(given).chain([PackageId::LWC]).collect()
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

    /// Of lwc's own package, and `with_team` of the manifest's too.
    pub fn lay_out(
        &self,
        plan: &Plan,
        members: &Members,
        with_team: bool,
        prefers_current: bool,
    ) -> Layout {
        let team = self.setup().filter(|_| with_team).map_or(&[][..], |setup| &setup.packages);
        let packages: Vec<_> = [&*self.lwc].into_iter().chain(team).collect();
        let movable =
            if with_team && self.setup().is_some() { Movable::All } else { Movable::LwcsOwn };
        let lay_out = |packages: &[&Package], prefers_current| {
            let planner = Planner { movable, prefers_current, ..Planner::new(plan, &self.site) };
            planner.lay_out(&self.hosts, packages, members)
        };
        // An install or uninstall moves only lwc's own package. Where that lies as a fresh install
        // would put it, the team's parts have no cause to stay elsewhere.
        let is_own_as_fresh = || {
            let [current, fresh] = [true, false].map(|prefers_current| {
                let placed = lay_out(&[&self.lwc], prefers_current).placed.into_iter();
                placed.map(|placed| (placed.path, placed.hosts)).collect::<Vec<_>>()
            });
            !current.is_empty() && current == fresh
        };
        lay_out(&packages, prefers_current && (team.is_empty() || !is_own_as_fresh()))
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

    /// Any command that writes then records the team's parts anew, as far as they are in place.
    pub fn has_unsettled_lock(&self) -> bool {
        self.locked().is_some_and(|lock| {
            lock.has_conflict_markers || lock.is_first_version || lock.damage.is_some()
        })
    }

    /// A project that the last release synced passes a check without the supports that came since.
    pub fn may_lack(&self, plan: &Plan, placed: &PlacedFragment) -> bool {
        placed.purpose.is_support
            && placed.claim(plan).is_none()
            && self.locked().is_some_and(|lock| lock.is_first_version)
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
        let option = self.site.by_location(" --location global", "");
        departs.then(|| {
            format!("This departs from {file}, so the next `lwc agent sync{option}` will undo it.")
        })
    }
}

fn owners_at(plan: &Plan, site: &Site) -> BTreeSet<InstallId> {
    let mut owners: BTreeSet<_> = plan.receipts.installs.iter().map(|install| install.id).collect();
    let mut last: &[InstallId] = &[];
    for (_, claim) in plan.receipts.claims_at(site.location, site.root) {
        // Neighbouring files nearly always have the same owners.
        if claim.owners != last {
            last = &claim.owners;
            owners.extend(last);
        }
    }
    owners.retain(|owner| owner.is_at(site.location, site.root));
    owners
}
