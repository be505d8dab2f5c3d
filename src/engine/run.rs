//! The commands that are about hosts: one that reads, and one for all that write.

use std::collections::BTreeMap;

use super::context::Engine;
use super::plan::{Change, Effect, Plan, Planned, Survey, carry_out};
use super::request::{Action, Note, Request, Selected, Thing, Verb};
use super::status::{State, Status, View, advice, losses, unconfirmed};
use crate::fragment::{Fragment, Location, Skip};
use crate::package::lock;
use crate::refusal::{Refusal, Result};
use crate::supply::Fetching;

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
    is_unfinished: bool,
}

pub struct Outcome {
    pub selected: Selected,
    /// As it is on disk now.
    pub status: Result<Status>,
    pub done: Result<Done>,
}

impl Engine<'_> {
    /// Reads files and receipts, and writes nothing. Surfaces in `ignored` do not count.
    pub fn survey(&self, selection: &[Selected], ignored: &Skip) -> Vec<Outcome> {
        let mut plan = self.read_only_plan();
        let mut views = BTreeMap::new();
        for location in locations(selection) {
            let plan = plan.as_mut().map_err(|refusal| refusal.clone());
            views.insert(
                location,
                plan.and_then(|plan| Ok(View::new(self.take_survey(plan, location)?, plan))),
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
    pub fn run(&self, selection: &[Selected], request: &Request) -> Vec<Outcome> {
        for location in locations(selection) {
            self.setup(location);
        }
        let first = self.run_each(selection, request);
        if request.dry_run
            || !first.iter().flat_map(|outcome| &outcome.done).any(|done| done.is_unfinished)
        {
            return first;
        }
        // A file can become a folder of the same name only once it is gone from the disk.
        let mut second = self.run_each(selection, request);
        for earlier in first {
            let later = second.iter_mut().find(|later| {
                later.selected.0.id() == earlier.selected.0.id()
                    && later.selected.1 == earlier.selected.1
            });
            match (later, earlier.done) {
                (Some(Outcome { done: Ok(later), .. }), Ok(earlier)) => {
                    later.changes.splice(..0, earlier.changes);
                    later.things.extend(earlier.things);
                    later.notes.extend(
                        earlier
                            .notes
                            .into_iter()
                            .filter(|note| matches!(note, Note::BackedUp { .. })),
                    );
                }
                (None, done) => second.push(Outcome { done, ..earlier }),
                (Some(_), _) => {}
            }
        }
        second
    }

    /// One commit for all needs the fewest syncs, but one's failure must not stop the rest.
    fn run_each(&self, selection: &[Selected], request: &Request) -> Vec<Outcome> {
        let refusal = match self.run_together(selection, request) {
            Ok(outcomes) => return outcomes,
            Err(refusal) => refusal,
        };
        let alone = |selected: &Selected| match selection.len() {
            1 => Some((*selected, Err(refusal.clone()))),
            _ => match self.run_together(&[*selected], request) {
                Ok(mut outcomes) => outcomes.pop().map(|outcome| (*selected, outcome.done)),
                Err(refusal) => Some((*selected, Err(refusal))),
            },
        };
        let (selection, results): (Vec<_>, Vec<_>) = selection.iter().filter_map(alone).unzip();
        let outcomes = self.survey(&selection, &Skip::new()).into_iter().zip(results);
        outcomes.map(|(outcome, done)| Outcome { done, ..outcome }).collect()
    }

    fn run_together(&self, selection: &[Selected], request: &Request) -> Result<Vec<Outcome>> {
        let store = self.store()?;
        let (plan, sites) = self.transact(request.dry_run, |plan| {
            let plan_site = |location| {
                let here = selection
                    .iter()
                    .filter(|(_, at)| *at == location)
                    .map(|(target, _)| target.id());
                let survey = self.take_survey(plan, location);
                (
                    location,
                    survey.and_then(|survey| {
                        carry_out(plan, survey, here.collect(), request, &store)
                    }),
                )
            };
            locations(selection).into_iter().map(plan_site).collect::<Vec<_>>()
        })?;
        let view = |Planned { survey, effects, comparison }| {
            self.tell_of_sources(&survey, Some(request.action));
            match comparison {
                Some(comparison) => (View { survey, comparison }, effects),
                None => (View::new(survey, &plan), effects),
            }
        };
        let mut sites: BTreeMap<_, _> =
            sites.into_iter().map(|(location, site)| (location, site.map(view))).collect();
        let outcome = |&selected: &Selected| match sites.get_mut(&selected.1)? {
            Err(refusal) => {
                Some(Outcome { selected, status: Err(refusal.clone()), done: Err(refusal.clone()) })
            }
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
        Ok(outcomes)
    }

    fn done(
        &self,
        effect: Effect,
        view: &View,
        plan: &Plan,
        ((target, _), status): (Selected, &Status),
        request: &Request,
    ) -> Done {
        let things = effect.things();
        let Effect { changes, fragments, published, mut notes, is_unfinished, .. } = effect;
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
        notes.extend(view.survey.departure(plan, target.id(), request).map(Note::Advice));
        Done { changes, fragments, published, notes, things, is_unfinished }
    }

    /// A part that cannot be read fails a sync. To any other command it is a warning, and so is a
    /// manifest that cannot be read.
    fn tell_of_sources(&self, survey: &Survey, action: Option<Action>) {
        let warn = |refusal: &Refusal| self.warn(refusal.describe(self.environment));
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
        for package in survey.setup().into_iter().flat_map(|setup| &setup.packages) {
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

    pub(super) fn take_survey(&self, plan: &mut Plan, location: Location) -> Result<Survey<'_>> {
        let survey =
            Survey::take(plan, self.site(location)?, self.setup(location), self.mends_lock.get())?;
        survey.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(survey)
    }
}

fn locations(selection: &[Selected]) -> Vec<Location> {
    let is_selected = |location: &Location| selection.iter().any(|(_, at)| at == location);
    Location::BOTH.into_iter().filter(is_selected).collect()
}
