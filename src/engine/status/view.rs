//! A site as the next sync or refresh would find it.

use std::path::Path;

use super::state::{State, Status};
use super::{advice, own, parts};
use crate::engine::plan::{
    Comparison, Fate, Leftover, Placing, Plan, Reach, ResolvedHost, Standing, Survey, Tie, foreign,
};
use crate::fragment::{Skip, SurfaceKind};
use crate::meaning::Fit;
use crate::package::PackageId;
use crate::receipt::{Claim, InstallId};
use crate::refusal::Refusal;
use crate::targets::{AgentTarget, Site};

pub struct View<'a> {
    pub survey: Survey<'a>,
    pub comparison: Comparison,
}

impl<'a> View<'a> {
    /// lwc's own package is wanted where it is installed, and the others where the manifest says.
    pub fn new(survey: Survey<'a>, plan: &Plan) -> Self {
        let mut members = survey.installed(plan);
        // Where the manifest cannot be read, nothing is known to be unwanted.
        if survey.failure().is_none() {
            let is_the_manifests = |id: &InstallId| !Reach::BuiltIn.covers(id.package);
            members.retain(|id, _| !is_the_manifests(id) || survey.host_of(id).is_none());
            members.extend(survey.asked().into_iter().filter(|(id, _)| is_the_manifests(id)));
        }
        let layout = survey.lay_out(plan, &members, Reach::All, Tie::KeepCurrent);
        let comparison = Comparison::new(plan, &survey, layout, &members);
        Self { survey, comparison }
    }

    /// Surfaces in `ignored` do not count.
    pub fn status(&self, plan: &Plan, target: &dyn AgentTarget, ignored: &Skip) -> Status {
        let (survey, host) = (&self.survey, self.survey.host(target.id()));
        let install = plan.receipts.install(&host.own);
        let mut others = survey.package_ids().into_iter().map(|package| host.id(package));
        let has_team = others.any(|id| id != host.own && plan.receipts.install(&id).is_some());
        let gives_lwc =
            survey.setup().is_some_and(|it| it.skip_for(target.id(), host.own.package).is_some());
        let mut skipped = match install {
            Some(install) => install.skip.clone(),
            None if has_team && !gives_lwc => SurfaceKind::ALL.into(),
            None => Skip::new(),
        };
        skipped.extend(ignored);

        let mut reporter = Reporter { view: self, plan, host, conflict: None };
        let own = own::status(&mut reporter, install, &skipped);
        let parts = parts::statuses(&mut reporter, ignored);
        let is_promised = install.is_none() && gives_lwc;
        let expects_own = install.is_some() || own.state != State::Absent || is_promised;
        let due = || parts.iter().filter(|part| part.is_due).map(|part| part.state);
        let mut state = State::of_all(due().chain(expects_own.then_some(own.state)));
        if state == State::Absent && has_team {
            state = if due().count() == 0 { State::Installed } else { State::Partial };
        }
        if state.is_sound() && survey.is_half_merged() {
            state = State::Outdated;
        }
        let mut conflict = reporter.conflict;
        if let Some(failure) = survey.failure().filter(|_| state != State::Absent) {
            state = State::Conflict;
            conflict = Some(failure.clone());
        }
        let mut warnings = Vec::new();
        if state != State::Absent && !survey.site.is_managed() {
            warnings = target.warnings(&Site { files: plan, ..survey.site });
            warnings.extend(advice::hidden_by_personal_file(self, plan, host));
        }
        let other_profiles = plan.receipts.other_profiles(&host.own);
        Status {
            state,
            needs_sync: is_promised || due().any(|state| state != State::Installed),
            surfaces: host.surfaces.clone(),
            command: own.command(plan, install),
            fragments: own.fragments,
            surface_states: own.surface_states,
            skipped,
            parts,
            is_managed: install.is_some() || has_team,
            conflict,
            is_half_merged: survey.is_half_merged(),
            has_guard: advice::has_guard(self, host),
            warnings,
            other_profiles: other_profiles.into_iter().map(|id| id.root.into()).collect(),
        }
    }
}

/// Turns one host's share of the comparison into states, and keeps the first cause of a conflict.
pub(super) struct Reporter<'r> {
    pub view: &'r View<'r>,
    pub plan: &'r Plan,
    pub host: &'r ResolvedHost,
    pub conflict: Option<Refusal>,
}

impl<'r> Reporter<'r> {
    /// The host's fragments of the packages that `is_meant` picks.
    pub fn placings(&self, is_meant: impl Fn(PackageId) -> bool) -> Vec<Placing<'r>> {
        let counts = |Placing { placed, standing }: &Placing| {
            let is_excused =
                matches!(standing, Ok(Standing::Missing)) && self.view.survey.is_owed(placed);
            placed.hosts.contains(self.host.position)
                && is_meant(placed.purpose.package)
                && !is_excused
        };
        self.view.comparison.placings().filter(counts).collect()
    }

    /// What the host has of a package, and should give up.
    pub fn leftovers(&self, package: PackageId) -> impl Iterator<Item = &'r Leftover> + use<'r> {
        let id = self.host.id(package);
        self.view.comparison.leftovers.iter().filter(move |leftover| leftover.leaving.contains(&id))
    }

    /// `counts`: a conflict here is this host's concern.
    pub fn state_of(&mut self, standing: Result<&Standing, &Refusal>, counts: bool) -> State {
        match standing {
            Ok(Standing::Missing) => State::Absent,
            Ok(Standing::Current | Standing::Equal(_)) => State::Installed,
            Ok(Standing::Outdated(_) | Standing::Blocked) => State::Outdated,
            Ok(Standing::Foreign(refusal)) => self.conflict_over(refusal, counts),
            Err(refusal) => self.conflict_over(refusal, counts),
        }
    }

    /// `None` where giving it up would change no file.
    pub fn state_of_leftover(&mut self, leftover: &Leftover, counts: bool) -> Option<State> {
        match leftover.fate(self.plan, &self.view.survey).ok().filter(|_| !leftover.is_wanted)? {
            Fate::Gone | Fate::Stay | Fate::StayAsItIsNow => None,
            Fate::Remove(_) | Fate::Restore(_) => Some(State::Outdated),
            Fate::Edited(refusal, _) => counts.then(|| self.conflict_over(&refusal, true)),
        }
    }

    /// For a fragment that cannot be laid out, and so is held against its own record.
    pub fn state_of_claim(&mut self, file: &Path, claim: &Claim, counts: bool) -> State {
        match self.plan.find(file, claim.fragment()) {
            Ok(None) => State::Absent,
            Ok(Some(found))
                if claim.fragment().is_required_key()
                    || claim.record.fit(&found.held, claim.language(file)) != Fit::None =>
            {
                State::Installed
            }
            Ok(Some(found)) => {
                self.conflict_over(&foreign(&found, claim.fragment(), file, Vec::new()), counts)
            }
            Err(refusal) => self.conflict_over(&refusal, counts),
        }
    }

    fn conflict_over(&mut self, refusal: &Refusal, counts: bool) -> State {
        if counts && self.conflict.is_none() {
            self.conflict = Some(refusal.clone());
        }
        State::Conflict
    }
}
