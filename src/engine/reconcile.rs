//! The one loop of every command that changes hosts: plan, then commit. Where something stands in
//! the way, the loop takes note of it and plans again from what is there now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::commit::Failure;
use super::context::Engine;
use super::plan::{Effect, Halt, HostId, Plan, Planned, carry_out, personal};
use super::request::{Action, Request, Selected};
use super::transaction::Transaction;
use crate::fragment::Location;
use crate::receipt::Store;
use crate::refusal::{Overtaken, Refusal, Result};
use crate::scope::Scope;

/// How often a plan is made anew for the same hosts, as when a program keeps writing their file.
const PATIENCE: usize = 8;

/// The last plan, which is on disk unless the command is a preview, and its result at each site.
pub struct Reconciled<'e> {
    pub plan: Plan,
    pub sites: BTreeMap<Scope, Result<Planned<'e>>>,
}

/// What earlier plans have shown about one site.
#[derive(Default)]
struct Lessons {
    /// Why nothing can be done here.
    failure: Option<Refusal>,
    refused: BTreeMap<HostId, Refusal>,
    /// What an earlier commit of this command has done already.
    written: BTreeMap<HostId, Effect>,
    /// For a personal scope: the team needs some of its files, so it gives all of them up first.
    must_yield: bool,
}

struct Reconciler<'e, 'r> {
    engine: &'e Engine<'e>,
    selection: &'r [Selected],
    request: &'r Request,
    store: &'r Store,
    transaction: Transaction<'r>,
    lessons: BTreeMap<Scope, Lessons>,
    has_committed: bool,
    retries: usize,
}

/// Ends, because each turn but the last refuses a host or a site, or uses up some patience.
pub fn reconcile<'e>(
    engine: &'e Engine<'e>,
    selection: &[Selected],
    request: &Request,
    store: &Store,
) -> std::result::Result<Reconciled<'e>, Overtaken> {
    let mut reconciler = Reconciler {
        engine,
        selection,
        request,
        store,
        transaction: Transaction::new(engine, store, request.dry_run),
        lessons: selection.iter().map(|(_, scope)| (*scope, Lessons::default())).collect(),
        has_committed: false,
        retries: 0,
    };
    loop {
        if let Some(reconciled) = reconciler.turn()? {
            return Ok(reconciler.with_earlier_commits(reconciled));
        }
    }
}

impl<'e> Reconciler<'e, '_> {
    /// `None` where another turn is needed.
    fn turn(&mut self) -> std::result::Result<Option<Reconciled<'e>>, Overtaken> {
        let plan = self.transaction.plan().unwrap_or_else(|refusal| {
            self.stop_everywhere(&refusal);
            Plan::default()
        });
        // After a commit, even a failed one, the files may differ by this command's own doing.
        let has_written = self.has_committed || self.transaction.is_preview != self.request.dry_run;
        let is_stale = |scope: &Scope| self.engine.has_other_inputs(&plan, *scope);
        if !has_written && self.lessons.keys().any(is_stale) {
            return Err(self.transaction.overtaken());
        }
        let reconciled = self.plan_sites(plan);
        if !has_written && self.transaction.was_unprotected() {
            return Err(self.transaction.overtaken());
        }
        let Some(reconciled) = reconciled else { return Ok(None) };
        Ok(match self.transaction.commit(&reconciled.plan) {
            Ok(()) => self.if_finished(reconciled),
            Err(Failure::Raced(_)) if self.has_patience() => None,
            Err(Failure::Raced(file)) => {
                let cause = "another program keeps writing this file";
                self.blame(&reconciled, Refusal::with_fix(&file, cause, "Close it"));
                None
            }
            Err(Failure::Failed(refusal)) => {
                self.blame(&reconciled, refusal);
                None
            }
        })
    }

    /// `None` if a host or a site is refused. The next plan leaves it out, so it leaves no trace.
    fn plan_sites(&mut self, mut plan: Plan) -> Option<Reconciled<'e>> {
        let mut sites = BTreeMap::new();
        let mut yielded = BTreeMap::new();
        let scopes: Vec<_> = self.lessons.keys().copied().collect();
        for scope in scopes
            .iter()
            .filter(|it| self.lessons[it].must_yield && self.lessons[it].failure.is_none())
            .copied()
            .collect::<Vec<_>>()
        {
            let uninstall =
                Request { action: Action::Uninstall, manifest: None, ..self.request.clone() };
            let planned = self.plan_site(&mut plan, scope, &uninstall);
            yielded = self.unless_halted(scope, planned)?.effects;
        }
        for scope in scopes {
            if let Some(failure) = &self.lessons[&scope].failure {
                sites.insert(scope, Err(failure.clone()));
                continue;
            }
            let personal_files = personal_files_in(&mut plan, scope);
            let planned = self.plan_site(&mut plan, scope, self.request);
            let is_needed = |file: &&PathBuf| match &planned {
                Ok(_) => plan.receipts.is_claimed_at(file, scope.location),
                Err(halt) => halt.refusal.path.as_ref() == Some(file),
            };
            if let Some(file) = personal_files.iter().find(is_needed) {
                self.make_way(scope, file);
                return None;
            }
            let mut planned = self.unless_halted(scope, planned)?;
            if self.lessons[&scope].must_yield {
                let earlier = std::mem::take(&mut yielded).into_iter();
                let earlier = earlier.filter_map(|(host, it)| Some((host, it.ok()?)));
                put_first(&mut planned, earlier.filter(|(_, it)| !it.changes.is_empty()));
            }
            sites.insert(scope, Ok(planned));
        }
        Some(Reconciled { plan, sites })
    }

    fn plan_site(
        &self,
        plan: &mut Plan,
        scope: Scope,
        request: &Request,
    ) -> std::result::Result<Planned<'e>, Halt> {
        let here = self.selection.iter().filter(|(_, at)| *at == scope);
        let selected = here.map(|(target, _)| target.id()).collect();
        let survey = self.engine.take_survey(plan, scope)?;
        carry_out(plan, survey, selected, &self.lessons[&scope].refused, request, self.store)
    }

    fn unless_halted(
        &mut self,
        scope: Scope,
        planned: std::result::Result<Planned<'e>, Halt>,
    ) -> Option<Planned<'e>> {
        let lessons = self.lessons.entry(scope).or_default();
        match planned {
            Ok(planned) => return Some(planned),
            Err(Halt { hosts, refusal }) if hosts.is_empty() => lessons.failure = Some(*refusal),
            Err(Halt { hosts, refusal }) => {
                lessons.refused.extend(hosts.into_iter().map(|id| (id, (*refusal).clone())))
            }
        }
        None
    }

    /// The team needs a file that holds personal parts. Only a sync that covers those can move them.
    fn make_way(&mut self, team: Scope, file: &Path) {
        let personal = self.lessons.get_mut(&Scope::new(Location::Personal, team.root));
        match personal.filter(|it| self.request.action == Action::Sync && !it.must_yield) {
            Some(personal) => personal.must_yield = true,
            None => {
                let cause = "the team needs this file, which has personal parts of yours";
                let fix = "Take those out with `lwc agent uninstall all --location personal`";
                self.lessons.entry(team).or_default().failure =
                    Some(Refusal::with_fix(file, cause, fix));
            }
        }
    }

    /// A file can become a folder of the same name only once it is gone from the disk, so that
    /// takes two commits.
    fn if_finished(&mut self, reconciled: Reconciled<'e>) -> Option<Reconciled<'e>> {
        let is_finished = |(.., effect): (_, _, &Effect)| !effect.is_unfinished;
        if self.transaction.is_preview || effects(&reconciled).all(is_finished) {
            return Some(reconciled);
        }
        self.has_committed = true;
        for (scope, planned) in reconciled.sites {
            let written = &mut self.lessons.entry(scope).or_default().written;
            for (host, effect) in planned.into_iter().flat_map(|planned| planned.effects) {
                written.entry(host).or_default().follow_with(effect.unwrap_or_default());
            }
        }
        if !self.has_patience() {
            self.stop_everywhere(&Halt::unsettled());
        }
        None
    }

    fn has_patience(&mut self) -> bool {
        self.retries = (self.retries + 1) % PATIENCE;
        self.retries > 0
    }

    /// A failed commit stops the hosts that write at or below the path that failed, and the others
    /// go on. Where that is none, as on a full disk under the state folder, it stops all.
    fn blame(&mut self, reconciled: &Reconciled, refusal: Refusal) {
        let is_there = |file: &Path| refusal.path.as_ref().is_some_and(|it| file.starts_with(it));
        let mut blamed: Vec<_> = effects(reconciled)
            .filter(|(.., effect)| effect.changes.keys().any(|file| is_there(file)))
            .collect();
        if blamed.is_empty() {
            self.transaction.is_preview = true;
            blamed = effects(reconciled).collect();
        }
        if blamed.is_empty() {
            self.engine.fail(&refusal);
        }
        for (scope, host, _) in blamed {
            self.lessons.entry(scope).or_default().refused.insert(host, refusal.clone());
        }
    }

    fn stop_everywhere(&mut self, refusal: &Refusal) {
        self.transaction.is_preview = true;
        self.lessons.values_mut().for_each(|lessons| lessons.failure = Some(refusal.clone()));
    }

    fn with_earlier_commits(self, mut reconciled: Reconciled<'e>) -> Reconciled<'e> {
        for (scope, lessons) in self.lessons {
            let Some(Ok(planned)) = reconciled.sites.get_mut(&scope) else { continue };
            put_first(planned, lessons.written);
        }
        reconciled
    }
}

/// Joins what was done before the plan to its own effects.
fn put_first(planned: &mut Planned, earlier: impl IntoIterator<Item = (HostId, Effect)>) {
    for (host, mut earlier) in earlier {
        if let Ok(last) = planned.effects.entry(host).or_insert_with(|| Ok(Effect::default())) {
            earlier.follow_with(std::mem::take(last));
            *last = earlier;
        }
    }
}

/// The person's files that a plan for this scope must keep clear of.
fn personal_files_in(plan: &mut Plan, scope: Scope) -> BTreeSet<PathBuf> {
    if !scope.is_committed() {
        return BTreeSet::new();
    }
    personal::give_up_tracked_files(plan, scope.root);
    personal::files(plan, scope.root)
}

/// Of each host that has not been refused.
fn effects<'r>(reconciled: &'r Reconciled) -> impl Iterator<Item = (Scope, HostId, &'r Effect)> {
    let sites = reconciled.sites.iter().filter_map(|(at, site)| Some((*at, site.as_ref().ok()?)));
    let by_site: Vec<_> = sites.map(|(scope, planned)| (scope, &planned.effects)).collect();
    by_site.into_iter().flat_map(|(scope, effects)| {
        effects.iter().filter_map(move |(host, it)| Some((scope, *host, it.as_ref().ok()?)))
    })
}
