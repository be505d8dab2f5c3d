//! How lwc's own package stands in one host.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::state::State;
use super::view::Reporter;
use crate::edit::Likeness;
use crate::engine::plan::{
    Comparison, PlacedFragment, Placing, Plan, Sighting, belongs_to_another,
};
use crate::fragment::{PROGRAM, Skip, SurfaceKind};
use crate::meaning::adapted_commands;
use crate::receipt::Install;

pub struct OwnStatus {
    pub state: State,
    /// Those of a surface that is not installed are where they would be if the host were alone.
    pub fragments: Vec<(PlacedFragment, State)>,
    pub surface_states: BTreeMap<SurfaceKind, State>,
}

pub fn status(reporter: &mut Reporter, install: Option<&Install>, skipped: &Skip) -> OwnStatus {
    let (survey, plan, host) = (&reporter.view.survey, reporter.plan, reporter.host);
    let (mut fragments, mut states) = (Vec::new(), Vec::new());
    match install {
        Some(install) if survey.is_newer(plan, &install.id) => {
            fragments = of_newer_release(reporter, skipped)
        }
        _ => {
            for Placing { placed, standing } in
                reporter.placings(|package| package == host.own.package)
            {
                let is_counted = !skipped.contains(&placed.surface);
                let state = match (reporter.state_of(standing, is_counted), install) {
                    (State::Absent, Some(install))
                        if is_counted && is_newly_wanted(reporter, install, placed) =>
                    {
                        State::Outdated
                    }
                    (state, _) => state,
                };
                fragments.push((placed.clone(), state));
            }
            for leftover in reporter.leftovers(host.own.package) {
                let surface = leftover.claim.surface;
                states.extend(
                    reporter
                        .state_of_leftover(leftover, !skipped.contains(&surface))
                        .map(|state| (surface, state)),
                );
            }
        }
    }
    let has_leftovers = !states.is_empty();
    if install.is_none_or(|install| !install.skip.is_empty()) {
        for Placing { placed, standing } in Comparison::if_installed(plan, survey, host).placings()
        {
            if install.is_none_or(|install| install.skip.contains(&placed.surface)) {
                let counts = !skipped.contains(&placed.surface)
                    && !belongs_to_another(plan, &host.own, placed);
                fragments.push((placed.clone(), reporter.state_of(standing, counts)));
            }
        }
    }
    states.extend(fragments.iter().map(|(placed, state)| (placed.surface, *state)));
    let of_surface = |kind| {
        State::of_all(
            states.iter().filter(|(surface, _)| *surface == kind).map(|(_, state)| *state),
        )
    };
    let counted: Vec<_> = states
        .iter()
        .filter(|(surface, _)| !skipped.contains(surface))
        .map(|(_, state)| *state)
        .collect();
    let has_traces = || {
        let expected = fragments
            .iter()
            .map(|(placed, _)| placed)
            .filter(|placed| !skipped.contains(&placed.surface));
        let is_there = |wanted: &PlacedFragment| {
            let mut own = fragments.iter().filter(|(placed, _)| std::ptr::eq(placed, wanted));
            own.any(|(_, state)| matches!(state, State::Installed | State::Outdated))
        };
        has_leftovers || Sighting::of(plan, host, expected, is_there).is_trace(plan, survey, host)
    };
    let state = match (State::of_all(counted.iter().copied()), install) {
        _ if reporter.conflict.is_some() => State::Conflict,
        (State::Absent, Some(_)) if counted.is_empty() => State::Installed,
        (State::Absent, Some(_)) => State::Partial,
        (state, Some(_)) => state,
        (state, None) if state != State::Absent && has_traces() => state,
        (_, None) => State::Absent,
    };
    let surface_states =
        SurfaceKind::ALL.into_iter().map(|kind| (kind, of_surface(kind))).collect();
    OwnStatus { state, fragments, surface_states }
}

/// A later release's fragments can be compared only with what it says that it wrote.
fn of_newer_release(reporter: &mut Reporter, skipped: &Skip) -> Vec<(PlacedFragment, State)> {
    let (plan, host) = (reporter.plan, reporter.host);
    let mut fragments = Vec::new();
    for (file, claim) in plan.receipts.claims_of(host.own) {
        let state = match reporter.state_of_claim(file, claim, !skipped.contains(&claim.surface)) {
            State::Installed => State::Newer,
            state => state,
        };
        fragments.push((
            host.place_record(plan, claim.surface, &Rc::default(), file, claim.record.clone()),
            state,
        ));
    }
    for Placing { placed, .. } in reporter.placings(|package| package == host.own.package) {
        if fragments.iter().all(|(known, _)| known.surface != placed.surface) {
            fragments.push((placed.clone(), State::Newer));
        }
    }
    fragments
}

/// Whether a missing fragment has moved or come with this release, rather than been deleted.
fn is_newly_wanted(reporter: &Reporter, install: &Install, placed: &PlacedFragment) -> bool {
    let (plan, survey) = (reporter.plan, &reporter.view.survey);
    let mut leftovers = reporter
        .leftovers(install.id.package)
        .filter(|leftover| leftover.claim.surface == placed.surface);
    if leftovers
        .any(|leftover| matches!(plan.find(&leftover.file, leftover.claim.fragment()), Ok(Some(_))))
    {
        return true;
    } else if install.is_guessed {
        return install.revision < survey.site.lwc.revision;
    }
    let can_move = !placed.fragment().is_whole_file();
    !plan.receipts.claims_of(install.id).any(|(file, claim)| {
        placed.is_at(file, claim.fragment())
            || (can_move && claim.fragment().same_slot(placed.fragment()))
    })
}

impl OwnStatus {
    /// A path in a project's file is the repository's word, and is never taken.
    pub fn command(&self, plan: &Plan, install: Option<&Install>) -> Option<String> {
        let install = install.filter(|install| !install.id.location.is_project())?;
        let edited = |(placed, _): &(PlacedFragment, State)| {
            let found = plan
                .find(placed.file().ok()?, placed.fragment())
                .ok()?
                .filter(|found| found.likeness != Likeness::Same)?;
            let commands = adapted_commands(&found.held, placed.fragment(), placed.language());
            commands.into_iter().find(|(plain, _)| plain == PROGRAM).map(|(_, path)| path)
        };
        let mut servers = self.fragments.iter().filter(|(placed, state)| {
            placed.surface == SurfaceKind::Mcp && *state == State::Installed
        });
        servers.find_map(edited).or(install.command.clone())
    }
}
