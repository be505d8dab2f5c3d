//! What a command changes about which hosts have which package, and what each install then owes it.

use std::collections::BTreeMap;

use super::files::Plan;
use super::guess;
use super::hosts::ResolvedHost;
use super::survey::Survey;
use crate::engine::request::{Action, Request};
use crate::fragment::{PROGRAM, Skip, SurfaceKind};
use crate::receipt::{Install, InstallId};
use crate::refusal::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    /// Get all that is wanted, and give up the rest.
    Converge,
    /// An uninstall: only give up, and keep the surfaces that the request skips.
    Leave,
    /// A host that the command is not about: only follow shared files that have moved.
    FollowMoves,
}

pub type Duties = BTreeMap<InstallId, Duty>;

pub struct Assigner<'a> {
    pub plan: &'a mut Plan,
    pub survey: &'a Survey<'a>,
    pub request: &'a Request,
    pub duties: Duties,
}

impl Assigner<'_> {
    /// For a host that the command is about.
    pub fn assign(&mut self, host: &ResolvedHost) -> Result<()> {
        let (request, own) = (self.request, host.own);
        match (request.action, self.survey.setup()) {
            (Action::Uninstall, _) => self.uninstall(host)?,
            (Action::Install, _) => self.set(own, Some(request.skip.clone())),
            (Action::Refresh, setup) if self.survey.owners.contains(&own) => {
                let mut skip =
                    self.plan.receipts.install(&own).map(|install| &install.skip | &request.skip);
                if let Some(manifest) = setup.map(|setup| &setup.manifest) {
                    skip = skip.filter(|_| manifest.with_lwc).map(|skip| &skip | &manifest.skip);
                }
                self.set(own, skip);
            }
            (Action::Sync, Some(setup)) => {
                for package in self.survey.package_ids() {
                    self.set(host.id(package), setup.skip_for(own.target, package));
                }
            }
            (Action::Refresh | Action::Sync, _) => {}
        }
        Ok(())
    }

    pub fn add_bystander(&mut self, host: &ResolvedHost) {
        let id = host.own;
        if self.plan.receipts.install(&id).is_some() && !self.survey.is_newer(self.plan, &id) {
            self.duties.entry(id).or_insert(Duty::FollowMoves);
        }
    }

    /// `None`: the host should not have the package.
    fn set(&mut self, id: InstallId, skip: Option<Skip>) {
        let is_unavailable =
            self.survey.package(id.package).is_some_and(|package| package.unavailable.is_some());
        if skip.is_some() && (is_unavailable || self.survey.is_newer(self.plan, &id)) {
            return;
        }
        // A machine's hosts always get a full path, and the same one.
        let site = &self.survey.site;
        let machines = site.is_managed().then(|| {
            self.plan.receipts.command_at(site.scope).unwrap_or(site.lwc.command).to_string()
        });
        let earlier = self.plan.receipts.take_install(&id);
        if let Some(skip) = skip {
            let command = self
                .request
                .command
                .clone()
                .or(machines)
                .or(earlier.and_then(|install| install.command));
            let command = command.filter(|command| command != PROGRAM);
            self.plan.receipts.record(Install {
                command,
                ..Install::new(id, skip, self.survey.site.lwc.revision)
            });
        }
        self.duties.insert(id, Duty::Converge);
    }

    fn uninstall(&mut self, host: &ResolvedHost) -> Result<()> {
        let (kept, own) = (&self.request.skip, host.own);
        let mut ids: Vec<_> =
            self.survey.package_ids().into_iter().map(|package| host.id(package)).collect();
        let is_installed = ids.iter().any(|id| self.plan.receipts.install(id).is_some());
        let has_traces =
            guess::claim_for_uninstall(self.plan, self.survey, host, is_installed, self.request)?;
        // After a change of a variable such as the host's home, the install is where it was made.
        if !is_installed && !has_traces && kept.is_empty() {
            ids.extend(self.plan.receipts.other_profiles(&own));
        }
        for id in ids {
            if let Some(mut install) = self.plan.receipts.take_install(&id)
                && !kept.is_empty()
            {
                let is_used = |kind: &SurfaceKind| {
                    id.package != own.package || SurfaceKind::OWN.contains(kind)
                };
                let used = SurfaceKind::ALL.into_iter().filter(is_used);
                install.skip.extend(used.filter(|kind| !kept.contains(kind)));
                self.plan.receipts.record(install);
            }
            self.duties.insert(id, Duty::Leave);
        }
        Ok(())
    }
}
