//! The one loop of every command that changes hosts: plan, then commit. Where something stands in
//! the way, the loop takes note of it and plans again from what is there now.

use std::collections::BTreeMap;
use std::path::Path;

use super::commit::Failure;
use super::context::Engine;
use super::plan::{Effect, Halt, HostId, Plan, Planned, carry_out, read_lock};
use super::request::{Request, Selected};
use super::transaction::Transaction;
use crate::fragment::Location;
use crate::package::lock;
use crate::receipt::Store;
use crate::refusal::{Overtaken, Refusal, Result};

/// How often a plan is made anew for the same hosts, as when a program keeps writing their file.
const PATIENCE: usize = 8;

/// The last plan, which is on disk unless the command is a preview, and its result at each site.
pub struct Reconciled<'e> {
    pub plan: Plan,
    pub sites: BTreeMap<Location, Result<Planned<'e>>>,
}

/// What earlier plans have shown about one site.
#[derive(Default)]
struct Lessons {
    /// Why nothing can be done here.
    failure: Option<Refusal>,
    refused: BTreeMap<HostId, Refusal>,
    /// What an earlier commit of this command has done already.
    written: BTreeMap<HostId, Effect>,
}

struct Reconciler<'e, 'r> {
    engine: &'e Engine<'e>,
    selection: &'r [Selected],
    request: &'r Request,
    store: &'r Store,
    transaction: Transaction<'r>,
    lessons: BTreeMap<Location, Lessons>,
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
        lessons: selection.iter().map(|(_, location)| (*location, Lessons::default())).collect(),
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
        let is_stale = |location: &Location| self.has_other_inputs(&plan, *location);
        if !self.transaction.is_preview && !self.has_committed && self.lessons.keys().any(is_stale)
        {
            return Err(Overtaken);
        }
        let Some(reconciled) = self.plan_sites(plan) else { return Ok(None) };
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

    /// The manifest and the pins were read before it was this command's turn. Says whether another
    /// command has changed them since.
    fn has_other_inputs(&self, plan: &Plan, location: Location) -> bool {
        let earlier = &self.engine.unplanned;
        let Ok(manifest) = self.engine.manifest_file(location) else { return false };
        let edited = self.request.manifest.as_ref().map(|edit| Ok(edit.before.clone()));
        if plan.bytes(&manifest) != edited.unwrap_or_else(|| earlier.bytes(&manifest)) {
            return true;
        }
        let Ok(lock) = self.engine.real_file(location, lock::PATH) else { return false };
        let pins = |plan| read_lock(plan, &lock, true).ok().flatten().unwrap_or_default().pins;
        plan.bytes(&lock) != earlier.bytes(&lock) && pins(plan) != pins(earlier)
    }

    /// `None` if a host or a site is refused. The next plan leaves it out, so it leaves no trace.
    fn plan_sites(&mut self, mut plan: Plan) -> Option<Reconciled<'e>> {
        let mut sites = BTreeMap::new();
        for (location, lessons) in &mut self.lessons {
            if let Some(failure) = &lessons.failure {
                sites.insert(*location, Err(failure.clone()));
                continue;
            }
            let here = self.selection.iter().filter(|(_, at)| at == location);
            let selected = here.map(|(target, _)| target.id()).collect();
            let survey = self.engine.take_survey(&mut plan, *location).map_err(Halt::from);
            let planned = survey.and_then(|survey| {
                carry_out(&mut plan, survey, selected, &lessons.refused, self.request, self.store)
            });
            match planned {
                Ok(planned) => drop(sites.insert(*location, Ok(planned))),
                Err(Halt { hosts, refusal }) if hosts.is_empty() => {
                    lessons.failure = Some(*refusal);
                    return None;
                }
                Err(Halt { hosts, refusal }) => {
                    lessons.refused.extend(hosts.into_iter().map(|id| (id, (*refusal).clone())));
                    return None;
                }
            }
        }
        Some(Reconciled { plan, sites })
    }

    /// A file can become a folder of the same name only once it is gone from the disk, so that
    /// takes two commits.
    fn if_finished(&mut self, reconciled: Reconciled<'e>) -> Option<Reconciled<'e>> {
        let is_finished = |(.., effect): (_, _, &Effect)| !effect.is_unfinished;
        if self.transaction.is_preview || effects(&reconciled).all(is_finished) {
            return Some(reconciled);
        }
        self.has_committed = true;
        for (location, planned) in reconciled.sites {
            let written = &mut self.lessons.entry(location).or_default().written;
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
        for (location, host, _) in blamed {
            self.lessons.entry(location).or_default().refused.insert(host, refusal.clone());
        }
    }

    fn stop_everywhere(&mut self, refusal: &Refusal) {
        self.transaction.is_preview = true;
        self.lessons.values_mut().for_each(|lessons| lessons.failure = Some(refusal.clone()));
    }

    fn with_earlier_commits(self, mut reconciled: Reconciled<'e>) -> Reconciled<'e> {
        for (location, lessons) in self.lessons {
            let Some(Ok(planned)) = reconciled.sites.get_mut(&location) else { continue };
            for (host, mut earlier) in lessons.written {
                let last = planned.effects.entry(host).or_insert_with(|| Ok(Effect::default()));
                if let Ok(last) = last {
                    earlier.follow_with(std::mem::take(last));
                    *last = earlier;
                }
            }
        }
        reconciled
    }
}

/// Of each host that has not been refused.
fn effects<'r>(reconciled: &'r Reconciled) -> impl Iterator<Item = (Location, HostId, &'r Effect)> {
    let sites = reconciled.sites.iter().filter_map(|(at, site)| Some((*at, site.as_ref().ok()?)));
    let by_site: Vec<_> = sites.map(|(location, planned)| (location, &planned.effects)).collect();
    by_site.into_iter().flat_map(|(location, effects)| {
        effects.iter().filter_map(move |(host, it)| Some((location, *host, it.as_ref().ok()?)))
    })
}
