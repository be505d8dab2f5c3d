//! The commands that are about hosts: one that reads, and one for all that write.

use std::collections::{BTreeMap, BTreeSet};

use super::context::{Engine, NamesScope};
use super::plan::{Change, Effect, Plan, Planned, Survey, take_survey};
use super::reconcile::{Reconciled, reconcile};
use super::request::{Action, Note, Request, Selected, Thing, Verb};
use super::status::{State, Status, View, advice, losses, unconfirmed};
use crate::fragment::{Fragment, Skip, SurfaceKind};
use crate::package::lock;
use crate::refusal::{Overtaken, Refusal, Result};
use crate::scope::Scope;
use crate::supply::Fetching;
use crate::targets;

/// What was done for one target, or in a dry run would be.
#[derive(Default)]
pub struct Done {
    pub changes: Vec<Change>,
    /// Ours in the changed files, as it was and as it is now.
    pub fragments: Vec<Fragment>,
    /// The same for packages from git, which a preview shows in full.
    pub published: Vec<Fragment>,
    pub notes: Vec<Note>,
    /// What became of each part.
    pub things: BTreeMap<Thing, Verb>,
}

pub struct Outcome {
    pub selected: Selected,
    /// As it is on disk now.
    pub status: Result<Status>,
    pub done: Result<Done>,
}

impl Outcome {
    fn refused(selected: Selected, refusal: &Refusal) -> Self {
        Self { selected, status: Err(refusal.clone()), done: Err(refusal.clone()) }
    }
}

impl Engine<'_> {
    /// Reads files and receipts, and writes nothing. Surfaces in `ignored` do not count.
    pub fn survey(&self, selection: &[Selected], ignored: &Skip) -> Vec<Outcome> {
        let is_the_machines = |(_, scope): &Selected| scope.is_managed();
        if self.environment.managed_root.is_none() && selection.iter().any(is_the_machines) {
            let (machines, users): (Vec<_>, Vec<_>) =
                selection.iter().copied().partition(is_the_machines);
            let mut outcomes = self.survey(&users, ignored);
            outcomes.extend(self.survey_the_machine(&machines, ignored));
            outcomes.sort_by_key(|outcome| targets::position(outcome.selected.0.id()));
            return outcomes;
        }
        let _shared_lock = self.hold_off_writers();
        let mut plan = self.read_only_plan();
        let mut views = BTreeMap::new();
        for scope in scopes(selection) {
            let plan = plan.as_mut().map_err(|refusal| refusal.clone());
            views.insert(
                scope,
                plan.and_then(|plan| Ok(View::new(self.take_survey(plan, scope)?, plan))),
            );
        }
        for view in views.values().flatten() {
            self.tell_of_sources(&view.survey, None);
        }
        let outcome = |selected: &Selected| {
            let status = views[&selected.1]
                .as_ref()
                .and_then(|view| Ok(view.status(plan.as_ref()?, selected.0, ignored)));
            Outcome {
                selected: *selected,
                status: status.map_err(Clone::clone),
                done: Ok(Done::default()),
            }
        };
        selection.iter().map(outcome).collect()
    }

    /// For a sync, hosts that neither the manifest nor the site has give no outcome.
    pub fn run(
        &self,
        selection: &[Selected],
        request: &Request,
    ) -> std::result::Result<Vec<Outcome>, Overtaken> {
        // Loading may fetch packages, and other commands should not have to wait for that.
        for scope in scopes(selection) {
            self.setup(scope);
        }
        Ok(match self.store() {
            Ok(store) => {
                self.outcomes(selection, request, reconcile(self, selection, request, &store)?)
            }
            Err(refusal) => selection.iter().map(|it| Outcome::refused(*it, &refusal)).collect(),
        })
    }

    fn outcomes(
        &self,
        selection: &[Selected],
        request: &Request,
        Reconciled { plan, sites }: Reconciled,
    ) -> Vec<Outcome> {
        let view = |Planned { survey, effects, comparison }| {
            self.tell_of_sources(&survey, Some(request.action));
            match comparison {
                Some(comparison) => (View { survey, comparison }, effects),
                None => (View::new(survey, &plan), effects),
            }
        };
        let mut sites: BTreeMap<_, _> =
            sites.into_iter().map(|(scope, site)| (scope, site.map(view))).collect();
        let outcome = |&selected: &Selected| match sites.get_mut(&selected.1)? {
            Err(refusal) => Some(Outcome::refused(selected, refusal)),
            Ok((view, effects)) => {
                let effect = effects.remove(selected.0.id())?;
                let status = view.status(&plan, selected.0, &Skip::new());
                let done = effect
                    .map(|effect| self.done(effect, view, &plan, (selected, &status), request));
                Some(Outcome { selected, status: Ok(status), done })
            }
        };
        let mut outcomes: Vec<_> = selection.iter().filter_map(outcome).collect();
        if request.action == Action::Sync {
            sites
                .values()
                .flatten()
                .for_each(|(view, _)| self.tell_of_unavailable(&view.survey, &outcomes));
        }
        if request.dry_run && *self.supplier.fetching.borrow() == Fetching::Pinned {
            let views = sites.values().flatten().map(|(view, _)| view);
            views.flat_map(|view| unconfirmed(view, &plan)).for_each(|fault| self.fail(&fault));
        }
        // A dry run reports how things stand on disk, not how they would.
        let is_as_on_disk = request.action == Action::Sync && plan.edit_count() == 0;
        drop((sites, plan));
        if request.dry_run
            && !is_as_on_disk
            && outcomes.iter().any(|outcome| outcome.status.is_ok())
        {
            let selection: Vec<_> = outcomes.iter().map(|outcome| outcome.selected).collect();
            for (outcome, now) in outcomes.iter_mut().zip(self.survey(&selection, &Skip::new())) {
                if outcome.status.is_ok() {
                    outcome.status = now.status;
                }
            }
        }
        outcomes
    }

    fn done(
        &self,
        effect: Effect,
        view: &View,
        plan: &Plan,
        ((target, _), status): (Selected, &Status),
        request: &Request,
    ) -> Done {
        let mut things = effect.things();
        // lwc's own package is one thing to a report, which comes, goes or is refreshed as a whole.
        let own = view.survey.host(target.id()).own;
        let stays = request.action != Action::Uninstall && plan.receipts.install(&own).is_some();
        if let Some(verb) = things.get_mut(&Thing::new(own.package, SurfaceKind::Mcp, None))
            && stays
            && view.survey.owners.contains(&own)
        {
            *verb = Verb::Updated;
        }
        let Effect { changes, fragments, published, mut notes, .. } = effect;
        let changes: Vec<_> = changes.into_values().filter(Change::is_real).collect();
        let wants_advice = match request.action {
            Action::Install | Action::Sync => true,
            Action::Refresh => !changes.is_empty(),
            Action::Uninstall => false,
        };
        if wants_advice {
            notes.extend(
                advice(self, view, plan, target, status, &changes).into_iter().map(Note::Advice),
            );
            notes.extend(losses(&view.comparison.layout, target).into_iter().map(Note::Loss));
        }
        if request.action == Action::Uninstall {
            notes.extend(view.survey.unknown_servers(plan, target.id()).map(Note::Advice));
        }
        notes.extend(view.survey.departure(plan, target.id(), request).map(Note::Advice));
        Done { changes, fragments, published, notes, things }
    }

    /// A part that cannot be read fails a sync. To any other command it is a warning, and so is a
    /// manifest that cannot be read.
    fn tell_of_sources(&self, survey: &Survey, action: Option<Action>) {
        let warn = |refusal: &Refusal| self.warn(refusal.describe(self.environment));
        survey.warnings.iter().for_each(|warning| self.warn(warning));
        survey.failure().into_iter().for_each(warn);
        if action.is_none() && survey.is_half_merged() {
            self.warn(format!("{} has conflict markers; `lwc agent refresh` keeps the hosts and skips of both sides", lock::PATH));
        }
        let Some(setup) = survey.setup().filter(|_| action != Some(Action::Uninstall)) else {
            return;
        };
        setup.warnings.iter().for_each(warn);
        for error in &setup.errors {
            if action == Some(Action::Sync) {
                self.fail(error);
            } else if !self.errors().contains(error) {
                warn(error);
            }
        }
    }

    /// A package that is not at hand fails a sync if some host needs more of it than it has. It also
    /// fails `--locked`, which passes only what it has held against the pinned commit.
    fn tell_of_unavailable(&self, survey: &Survey, outcomes: &[Outcome]) {
        let fetching = self.supplier.fetching.borrow();
        for package in survey.loaded.packages() {
            let Some(cause) = &package.unavailable else { continue };
            let statuses = outcomes.iter().flat_map(|outcome| &outcome.status);
            let lacking = statuses.flat_map(|status| &status.parts).find(|part| {
                part.package == package.id && part.is_due && part.state != State::Installed
            });
            if package.pin.is_none() || *fetching == Fetching::Pinned {
                self.fail(cause);
            } else if let Some(part) = lacking {
                let text =
                    format!("{}, and `{}` is not as the lock has it", cause.cause, part.name);
                self.fail(&Refusal { cause: text, ..cause.clone() });
            } else if matches!(*fetching, Fetching::Anew(_)) {
                let cause = cause.describe(self.environment);
                self.warn(format!("{cause}. Its copies were held against the lock only"));
            }
        }
    }

    pub(super) fn take_survey(
        &self,
        plan: &mut Plan,
        scope: impl NamesScope,
    ) -> Result<Survey<'_>> {
        // Which files are free for one person depends on which are the team's, as its lock says.
        if let Some(team) = self.scope(scope).outer().filter(|_| self.scope(scope).is_personal()) {
            self.take_survey(plan, team)?;
        }
        take_survey(plan, self.site(scope)?, self.setup(scope), self.mends_lock.get())
    }
}

fn scopes(selection: &[Selected]) -> BTreeSet<Scope> {
    selection.iter().map(|(_, scope)| *scope).collect()
}
