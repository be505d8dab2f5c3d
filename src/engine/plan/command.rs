//! Plans one command at one site: assigns the duties, then lays out, compares and applies until
//! the files stand still.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::apply::{Applier, Halt, HostId};
use super::compare::Comparison;
use super::duties::{Assigner, Duties};
use super::files::Plan;
use super::guess;
use super::hosts::ResolvedHost;
use super::ignored_copies;
use super::made_from;
use super::personal;
use super::planner::Tie;
use super::release::release_all;
use super::shared_view::Reach;
use super::survey::Survey;
use super::to_lock;
use super::tracked::{Editor, Effect};
use crate::engine::request::{Action, Note, Request};
use crate::fragment::Location;
use crate::package::PackageId;
use crate::package::load::{Setup, refuse_if_open_to_users};
use crate::receipt::Store;
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;
use crate::sha256::Digest;

/// An adapter can answer otherwise once another host's file exists, so a change can call for
/// another. None of today's needs more than three rounds.
const MAX_ROUNDS: usize = 8;

pub struct Planned<'a> {
    /// With the adapters as they answer after the command.
    pub survey: Survey<'a>,
    pub effects: BTreeMap<HostId, Result<Effect>>,
    /// After a sync of every host: how the planned files stand, which is also their status.
    pub comparison: Option<Comparison>,
}

/// The hosts in `refused` are left as they are. After an error the plan is of no use.
pub fn carry_out<'a>(
    plan: &mut Plan,
    survey: Survey<'a>,
    mut selected: Vec<HostId>,
    refused: &BTreeMap<HostId, Refusal>,
    request: &Request,
    store: &Store,
) -> std::result::Result<Planned<'a>, Halt> {
    if matches!(request.action, Action::Sync | Action::Refresh) {
        survey.loaded.unless_refused()?;
    }
    if request.action == Action::Sync {
        // Someone may use lwc for their own parts in a project that has no manifest.
        let has_only_personal = survey.setup().is_none()
            && survey.site.is_committed()
            && survey.owners.is_empty()
            && !request.is_check
            && personal::is_in_use(plan, Scope::new(Location::Personal, survey.site.root));
        selected = if has_only_personal { Vec::new() } else { hosts_to_sync(&survey, selected)? };
    }
    // With no host there is nothing to sync, and only the manifest and its pins change.
    let lists_no_host = request.action == Action::Sync
        && survey.setup().is_some_and(|setup| setup.manifest.hosts.is_empty());
    if selected.is_empty() && (lists_no_host || request.manifest.is_some()) {
        let mut editor = Editor { plan, store, effect: &mut Effect::default() };
        request.manifest.iter().try_for_each(|change| editor.carry_over(change))?;
        to_lock::write(&mut editor, &survey, request)?;
    }
    let willing: Vec<_> = selected.iter().copied().filter(|id| !refused.contains_key(id)).collect();
    let mut command = Command { plan, survey, request, store, effects: BTreeMap::new() };
    let comparison = command.run(&willing, refused)?;
    let Command { survey, mut effects, .. } = command;
    let has_every_host =
        |setup: &Setup| setup.manifest.hosts.iter().all(|host| willing.contains(&host.as_str()));
    let is_status = request.action == Action::Sync
        && refused.is_empty()
        && survey.setup().is_some_and(has_every_host);
    let result = |id: HostId| match refused.get(id) {
        Some(refusal) => (id, Err(refusal.clone())),
        None => (id, Ok(effects.remove(id).unwrap_or_default())),
    };
    let effects = selected.into_iter().map(result).collect();
    Ok(Planned { effects, survey, comparison: comparison.filter(|_| is_status) })
}

/// Those that the manifest lists, and those that have something to take out.
fn hosts_to_sync(survey: &Survey, mut selected: Vec<HostId>) -> Result<Vec<HostId>> {
    let Some(setup) = survey.setup() else {
        let fix = if survey.owners.iter().any(|owner| owner.package != PackageId::LWC) {
            "Put it back, or use `uninstall` to take out what it gave"
        } else {
            "Start one with `lwc agent add SOURCE`, or from what your hosts have with `lwc agent import`"
        };
        let file = Some(survey.site.manifest());
        return Err(Refusal { path: file, ..Refusal::settled_by("there is no manifest", fix) });
    };
    if let Some(failure) = &setup.failure {
        return Err(failure.clone());
    }
    let has_something = |id: &str| {
        survey.owners.iter().any(|owner| owner.target == id && survey.host_of(owner).is_some())
    };
    selected.retain(|id| setup.concerns(id) || has_something(id));
    Ok(selected)
}

/// Of all that lwc would write for the hosts as they were before the command.
fn reproducible_digests(plan: &Plan, survey: &Survey) -> HashSet<Digest> {
    let layout = survey.lay_out(plan, &survey.installed(plan), Reach::All, Tie::KeepCurrent);
    layout.placed.iter().filter_map(|placed| placed.record.bytes).collect()
}

struct Command<'a, 'r> {
    plan: &'r mut Plan,
    survey: Survey<'a>,
    request: &'r Request,
    store: &'r Store,
    effects: BTreeMap<HostId, Effect>,
}

impl Command<'_, '_> {
    /// Returns the last comparison, if applying it has left everything as it was.
    fn run(
        &mut self,
        selected: &[HostId],
        refused: &BTreeMap<HostId, Refusal>,
    ) -> std::result::Result<Option<Comparison>, Halt> {
        let (plan_before, survey_before) = (self.plan.clone(), self.survey.clone());
        let reproducible = LazyCell::new(|| reproducible_digests(&plan_before, &survey_before));
        let is_reproducible = |digest| reproducible.contains(&digest);
        let duties = self.assign_duties(selected, refused)?;
        if duties.is_empty() {
            return Ok(None);
        }
        let members = self.survey.installed(self.plan);
        let has_other_hosts = members != self.survey.installed(&plan_before);
        let tie = if has_other_hosts { Tie::AsIfFresh } else { self.survey.tie() };
        let acts_on_all = self.request.action == Action::Sync || !self.survey.owed.is_empty();
        let reach = if acts_on_all { Reach::All } else { Reach::BuiltIn };
        if self.request.command.is_some() {
            self.survey.hosts = ResolvedHost::all(self.plan, &self.survey.site);
        }
        for _ in 0..MAX_ROUNDS {
            let edits = self.plan.edit_count();
            let layout = self.survey.lay_out(self.plan, &members, reach, tie);
            let comparison = Comparison::new(self.plan, &self.survey, layout, &members);
            let mut applier = Applier {
                plan: self.plan,
                survey: &self.survey,
                store: self.store,
                request: self.request,
                duties: &duties,
                comparison: &comparison,
                effects: &mut self.effects,
                is_reproducible: &is_reproducible,
            };
            // Everything is placed before anything goes, so a file that changes hands is not touched.
            applier.place_all()?;
            release_all(&mut applier)?;
            if self.plan.edit_count() == edits {
                self.finish(selected, &duties)?;
                return Ok(comparison.leftovers.is_empty().then_some(comparison));
            }
            self.survey.hosts = ResolvedHost::all(self.plan, &self.survey.site);
        }
        Err(Halt::unsettled().into())
    }

    fn assign_duties(
        &mut self,
        selected: &[HostId],
        refused: &BTreeMap<HostId, Refusal>,
    ) -> std::result::Result<Duties, Halt> {
        let (survey, request) = (&self.survey, self.request);
        if request.action == Action::Install && !request.skip.is_empty() {
            for id in selected {
                let found = guess::adopt_skipped(self.plan, survey, survey.host(id), &request.skip);
                self.effects
                    .entry(id)
                    .or_default()
                    .notes
                    .extend(found.into_iter().map(|path| Note::Found(path, None)));
            }
        }
        let mut assigner = Assigner { plan: self.plan, survey, request, duties: Duties::new() };
        for id in selected {
            assigner.assign(survey.host(id)).map_err(Halt::of_host(id))?;
        }
        if !assigner.duties.is_empty() {
            let others = survey.hosts.iter().filter(|host| !refused.contains_key(host.target.id()));
            others.for_each(|host| assigner.add_bystander(host));
        }
        Ok(assigner.duties)
    }

    /// Checks that the changes can be written, and keeps the lock. The lock and other hosts' moves
    /// count for a host that the command is about.
    fn finish(&mut self, selected: &[HostId], duties: &Duties) -> std::result::Result<(), Halt> {
        for (host, effect) in &mut self.effects {
            effect
                .changes
                .retain(|file, change| change.is_real() && self.plan.differs_from_disk(file));
            effect
                .changes
                .values()
                .try_for_each(|change| change.check_writable())
                .map_err(Halt::of_host(host))?;
        }
        let has_changes =
            |id: &&HostId| self.effects.get(**id).is_some_and(|effect| !effect.changes.is_empty());
        let is_concerned = |id: &&HostId| {
            self.survey
                .owners
                .iter()
                .any(|owner| owner.target == **id && duties.contains_key(owner))
        };
        let cause = selected
            .iter()
            .find(has_changes)
            .or(selected.iter().find(is_concerned))
            .unwrap_or(&selected[0]);
        let (own, moves): (BTreeMap<_, _>, _) = std::mem::take(&mut self.effects)
            .into_iter()
            .partition(|(host, _)| selected.contains(host));
        self.effects = own;
        let effect = self.effects.entry(cause).or_default();
        for mut moved in moves.into_values() {
            moved.notes.retain(|note| matches!(note, Note::BackedUp { .. }));
            effect.absorb(moved);
        }
        if self.request.action == Action::Sync {
            made_from::record(self.plan, &self.survey, duties);
        }
        let mut editor = Editor { plan: self.plan, store: self.store, effect };
        if let Some(change) = &self.request.manifest {
            editor.carry_over(change).map_err(Halt::of_host(cause))?;
        }
        let warnings = ignored_copies::write(&mut editor, &self.survey, self.request);
        self.survey.warnings.extend(warnings.map_err(Halt::of_host(cause))?);
        to_lock::write(&mut editor, &self.survey, self.request).map_err(Halt::of_host(cause))?;
        if self.survey.site.environment.is_for_the_machine() && !self.request.dry_run {
            let mut files = editor.plan.receipts.files.keys();
            files.try_for_each(|file| refuse_if_open_to_users(file))?;
        }
        if self.survey.site.is_personal() {
            personal::finish(&mut editor, &self.survey, self.request)?;
        }
        Ok(())
    }
}
