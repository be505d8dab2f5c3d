//! How the parts of a manifest stand in one host.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::state::{PartStatus, State};
use super::view::Reporter;
use crate::engine::plan::{Placing, Plan, Survey, made_from};
use crate::fragment::{Skip, SurfaceKind};
use crate::package::{Content, Package, PackageId, Part, PartId, kinds, whole_copy_path};
use crate::receipt::Claim;
use crate::targets::SurfaceMode;

pub fn statuses(reporter: &mut Reporter, ignored: &Skip) -> Vec<PartStatus> {
    let (survey, host) = (&reporter.view.survey, reporter.host.target.id());
    let mut parts = Parts::default();
    for package in survey.loaded.packages() {
        let Some(skip) = survey.setup().and_then(|setup| setup.skip_for(host, package.id)) else {
            continue;
        };
        // Of the outer scope's parts, only those are reported that the host needs here.
        let counts = |part: &&Part| !package.is_inherited || !skip.contains(&part.kind.surface);
        for part in package.parts.iter().filter(counts) {
            let status = unplaced(reporter, package.id, part, skip.contains(&part.kind.surface));
            parts.add(PartStatus { parent: package.parent, ..status });
        }
        if package.unavailable.is_some() {
            add_as_recorded(&mut parts, reporter, package, &skip);
        }
    }
    let own = reporter.host.own.package;
    let placings = reporter.placings(|package| package != own);
    for same_purpose in placings.chunk_by(|a, b| Rc::ptr_eq(&a.placed.purpose, &b.placed.purpose)) {
        let Placing { placed: first, .. } = same_purpose[0];
        let counts = !ignored.contains(&first.surface);
        let mut faults: Vec<_> = same_purpose
            .iter()
            .map(|it| (it.placed.path.clone(), reporter.state_of(it.standing, counts)))
            .collect();
        let state = State::of_all(faults.iter().map(|(_, state)| *state));
        faults.retain(|(_, state)| !state.is_sound());
        let package = first.purpose.package;
        if let (true, Some(name)) = (first.purpose.is_whole_copy(), &first.purpose.name) {
            if state != State::Installed {
                parts.add(PartStatus {
                    state,
                    is_due: true,
                    is_whole_package: true,
                    faults,
                    ..PartStatus::new(package, first.surface, name)
                });
            }
            continue;
        }
        for name in
            first.purpose.parts.iter().filter(|_| first.surface == SurfaceKind::Instructions)
        {
            let pointed_to = &reporter.view.comparison.layout.pointed_to;
            if pointed_to.contains(&(host, PartId::new(package, &kinds::RULE, name))) {
                for rule in
                    parts.carried_by(package, SurfaceKind::Rules, std::slice::from_ref(name))
                {
                    rule.state = State::of_all([rule.state, state]);
                    rule.paths.push(first.path.clone());
                    rule.faults.extend_from_slice(&faults);
                    rule.note = (state == State::Installed)
                        .then(|| "A line of the instructions says when to read it.".into());
                }
            }
        }
        for part in parts.carried_by(package, first.surface, &first.purpose.parts) {
            part.state = if part.is_due { State::of_all([part.state, state]) } else { state };
            part.faults.extend_from_slice(&faults);
            part.lacks_support |= first.purpose.is_support && state == State::Absent;
            if !first.purpose.is_support {
                part.paths.extend(same_purpose.iter().map(|placing| placing.placed.path.clone()));
                (part.is_due, part.note) = (true, None);
            }
        }
    }
    for package in survey.package_ids().into_iter().filter(|id| *id != own) {
        for leftover in reporter.leftovers(package) {
            let (surface, name) = (leftover.claim.surface, leftover.claim.name.as_deref());
            let Some(state) = reporter.state_of_leftover(leftover, !ignored.contains(&surface))
            else {
                continue;
            };
            let mut known =
                parts.carried_by(package, surface, &Vec::from_iter(name.map(String::from)));
            let fault = (leftover.file.as_path().into(), state);
            match known.first_mut() {
                Some(part) => {
                    (part.state, part.is_due) = (part.state.max(state), true);
                    part.faults.push(fault);
                }
                None => parts.add(PartStatus {
                    state,
                    is_due: true,
                    paths: vec![leftover.file.as_path().into()],
                    faults: vec![fault],
                    note: Some("The manifest no longer gives it to this host; `lwc agent sync` removes it.".into()),
                    ..PartStatus::new(package, surface, name.unwrap_or(surface.name()))
                }),
            }
        }
    }
    for part in &mut parts.all {
        part.is_due &= !ignored.contains(&part.kind);
        if part.is_due && part.state != State::Installed && part.note.is_none() {
            part.note = Some("`lwc agent sync` brings it in line with the manifest.".into());
        }
    }
    parts.all
}

#[derive(Default)]
struct Parts {
    all: Vec<PartStatus>,
    positions: HashMap<(PackageId, SurfaceKind, String), usize>,
}

impl Parts {
    fn add(&mut self, part: PartStatus) {
        self.positions.insert((part.package, part.kind, part.name.clone()), self.all.len());
        self.all.push(part);
    }

    /// A fragment that names no part, such as a support, is about all that are due on its surface.
    fn carried_by(
        &mut self,
        package: PackageId,
        surface: SurfaceKind,
        names: &[String],
    ) -> Vec<&mut PartStatus> {
        if let [name] = names {
            let position = self.positions.get(&(package, surface, name.clone()));
            return Vec::from_iter(position.map(|position| &mut self.all[*position]));
        }
        let is_meant = |part: &&mut PartStatus| {
            part.package == package
                && part.kind == surface
                && (names.contains(&part.name) || (names.is_empty() && part.is_due))
        };
        self.all.iter_mut().filter(is_meant).collect()
    }
}

/// A package that is not at hand is held against what the lock and the receipts say of it.
fn add_as_recorded(parts: &mut Parts, reporter: &mut Reporter, package: &Package, skip: &Skip) {
    let (plan, id) = (reporter.plan, reporter.host.id(package.id));
    let survey = &reporter.view.survey;
    let made_from = made_from::digest(plan, survey, package);
    let is_as_asked = package.pin.is_some()
        && plan.receipts.install(&id).is_some_and(|install| {
            install.skip == *skip && (made_from.is_none() || install.made_from == made_from)
        });
    if !is_as_asked {
        let note = match package.pin {
            Some(_) => "The lock does not have it as the manifest asks for it.",
            None => "The lock has no pin for it.",
        };
        // Any surface would do. Only the parts are looked up by theirs.
        parts.all.push(PartStatus {
            state: State::Outdated,
            is_due: true,
            is_whole_package: true,
            note: Some(note.into()),
            ..PartStatus::new(package.id, SurfaceKind::Skills, package.id.name())
        });
    }
    for (file, claim) in plan.receipts.claims_of(id) {
        let name = claim.name.as_deref().unwrap_or(claim.surface.name());
        let state = match reporter.state_of_claim(file, claim, true) {
            State::Installed if lags_behind_lock(survey, plan, file, claim) => State::Outdated,
            state => state,
        };
        let faults = Vec::from_iter((!state.is_sound()).then(|| (file.into(), state)));
        let is_whole_package = name == whole_copy_path(package.id);
        match parts.carried_by(package.id, claim.surface, &[name.into()]).pop() {
            Some(part) => {
                part.state = State::of_all([part.state, state]);
                part.paths.push(file.into());
                part.faults.extend(faults);
            }
            None if state == State::Installed && is_whole_package => {}
            None => parts.add(PartStatus {
                state,
                is_due: true,
                is_whole_package,
                paths: vec![file.into()],
                faults,
                ..PartStatus::new(package.id, claim.surface, name)
            }),
        }
    }
}

/// For a copy that is as this machine wrote it. A pull changes the lock, and not a copy that git
/// ignores. The run bit is no part of any digest.
fn lags_behind_lock(survey: &Survey, plan: &Plan, file: &Path, claim: &Claim) -> bool {
    let meant = if survey.lock.is_some() { claim.locked.as_ref() } else { Some(&claim.record) };
    let Some(meant) = meant else { return true };
    (meant.is_program && !plan.has_run_bit(file, true))
        || (!claim.is_adopted() && !meant.says_the_same_as(&claim.record))
}

/// As it stands if no file of the host's carries it.
fn unplaced(reporter: &Reporter, package: PackageId, part: &Part, is_skipped: bool) -> PartStatus {
    let (target, kind, layout) =
        (reporter.host.target, part.kind.surface, &reporter.view.comparison.layout);
    let (surface, key) = (reporter.host.surfaces.get(kind), (target.id(), part.id_in(package)));
    let inexpressible = layout.left_out.get(&key).cloned();
    let is_at_source = layout.at_source.contains(&key);
    let has_place = surface.config_file().is_some() || !surface.readings.is_empty();
    let note = match &inexpressible {
        Some(why) => format!("{} {}. {}.", target.name(), why.cause, why.fix),
        None if is_at_source => format!("{} reads it where it is.", target.name()),
        None if is_skipped => format!("The manifest skips `{}`.", kind.name()),
        None if !part.is_for(target.id()) => "The manifest gives it to other hosts only.".into(),
        None => format!("{} has no file for it at this location.", target.name()),
    };
    PartStatus {
        mode: match surface.mode {
            _ if inexpressible.is_some() => SurfaceMode::Unsupported,
            SurfaceMode::ExtensionBridge if has_place => SurfaceMode::Installed,
            _ if !has_place && surface.is_written() => SurfaceMode::Unsupported,
            mode => mode,
        },
        state: if is_at_source { State::Installed } else { State::Absent },
        is_due: is_at_source,
        paths: part
            .source
            .iter()
            .filter(|_| is_at_source)
            .map(|source| source.as_path().into())
            .collect(),
        note: Some(note),
        inexpressible: inexpressible.map(Box::new),
        server: match &part.content {
            Content::Server(server) => Some(server.clone().into()),
            _ => None,
        },
        ..PartStatus::new(package, kind, &part.name)
    }
}
