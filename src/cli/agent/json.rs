//! The JSON of the `agent` commands. Fields may be added, never changed or taken away.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::diff;
use super::report::{HostReport, Report};
use super::words::effect;
use crate::engine::{Engine, PartStatus, Printout, State, Status, Thing, Verb};
use crate::fragment::SurfaceKind;
use crate::package::{Allowed, Kind, Package, PackageId};
use crate::targets::Surface;

pub fn report(report: &Report) -> Value {
    let mut document = document(&report.hosts, report.engine);
    document["notes"] = json!(report.notes);
    document
}

pub fn document(hosts: &[HostReport], engine: &Engine) -> Value {
    let targets: Vec<_> = hosts.iter().map(target).collect();
    let mut packages = Vec::new();
    let mut errors: Vec<_> =
        engine.errors().iter().map(|error| error.describe(engine.environment)).collect();
    for (scope, setup) in engine.setups() {
        let failure = setup.failure();
        errors.extend(failure.map(|failure| failure.describe(engine.environment)));
        let all = setup.packages().iter();
        for one in all.filter(|package| package.is_added()) {
            let mut entry = package(one);
            entry["location"] = scope.location.name().into();
            entry["folder"] = scope.folder_name().into();
            packages.push(entry);
        }
    }
    json!({"targets": targets, "packages": packages, "notes": [], "warnings": engine.warnings(), "errors": errors})
}

pub fn package(package: &Package) -> Value {
    let pin = package.pin.as_ref();
    json!({
        "name": package.id,
        "git": pin.and_then(|pin| pin.git.as_ref()),
        "ref": pin.and_then(|pin| pin.reference.as_ref()),
        "commit": pin.map(|pin| &pin.commit),
        "earlier_commit": package.earlier_pin.as_ref().filter(|_| package.has_moved()).map(|pin| &pin.commit),
        "parent": package.parent,
        "allowed": package.allowed.iter().map(allowed).collect::<Vec<_>>(),
        "notes": package.notes,
    })
}

fn allowed(allowed: &Allowed) -> Value {
    let Allowed { kind, name, allowance, action, .. } = allowed;
    json!({"kind": kind.name, "name": name, "allowance": allowance, "action": action})
}

fn target(report: &HostReport) -> Value {
    let surfaces = report.status.iter().flat_map(|status| {
        status
            .surfaces
            .iter()
            .map(|(kind, declared)| (kind.name().to_string(), surface(status, kind, declared)))
    });
    let changes = report.done.changes.iter().map(|change| {
        let mut entry = json!({"path": change.path.to_string_lossy(), "effect": effect(change)});
        if report.request.is_some_and(|request| request.dry_run) {
            entry["diff"] = diff::unified(report, change).into();
        }
        entry
    });
    let findings = report.diagnosis.iter().flat_map(|diagnosis| &diagnosis.checks).map(|check| {
        json!({"check": check.name, "result": check.grade.name(), "detail": check.detail, "fix": check.fix})
    });
    let mut target = json!({
        "id": report.target.id(),
        "name": report.target.name(),
        "location": report.scope.location.name(),
    "folder": report.scope.folder_name(),
        "adaptation": report.target.adaptation(),
        "adapter_checked": report.target.checked(),
        "detected": report.detection.is_some(),
        "detected_by": report.detection,
        "state": report.state().name(),
        "host_check": report.diagnosis.as_ref().map_or("not_checked", |diagnosis| diagnosis.host_check.name()),
        "surfaces": surfaces.collect::<Map<_, _>>(),
        "parts": report.status.iter().flat_map(|status| &status.parts).map(part).collect::<Vec<_>>(),
        "changes": changes.collect::<Vec<_>>(),
        "changed_parts": changed_parts(report),
        "findings": findings.collect::<Vec<_>>(),
        "notes": report.notes(),
        "next_steps": report.next_steps(),
        "error": report.error(),
    });
    if let Some(printouts) = &report.printouts {
        target["config"] = printouts.iter().map(printout).collect();
    }
    target
}

fn changed_parts(report: &HostReport) -> Vec<Value> {
    let parts = report.done.things.iter().filter(|(thing, _)| thing.package != PackageId::LWC);
    let changed = |(thing, verb): (&Thing, &Verb)| {
        let effect = match verb {
            Verb::Added => "added",
            Verb::Updated => "updated",
            Verb::Removed => "removed",
        };
        json!({"kind": Kind::of_surface(thing.surface).map(|kind| kind.name), "name": thing.name, "package": thing.package, "effect": effect})
    };
    parts.map(changed).collect()
}

fn surface(status: &Status, kind: SurfaceKind, declared: &Surface) -> Value {
    let fragments = status.fragments.iter().filter(|(placed, _)| placed.surface == kind);
    let faulty = fragments.clone().filter(|(_, state)| !state.is_sound());
    let mut paths: Vec<_> = fragments.map(|(placed, _)| placed.path.to_string_lossy()).collect();
    paths.dedup();
    json!({
        "mode": declared.mode.name(),
        "state": status.surface_states[&kind].name(),
        "skipped": status.skipped.contains(&kind),
        "paths": paths,
        "faults": faulty.map(|(placed, state)| fault(&placed.path, *state)).collect::<Vec<_>>(),
        "source": declared.source,
        "note": declared.note,
    })
}

fn part(part: &PartStatus) -> Value {
    json!({
        "kind": part.kind_name(),
        "name": part.name,
        "package": part.package.name(),
        "mode": part.mode.name(),
        "state": part.state.name(),
        "paths": part.paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "note": part.note,
        "left_out": part.inexpressible.is_some(),
        "enabled": part.server.as_ref().is_none_or(|server| server.is_enabled),
        "faults": part.faults.iter().map(|(path, state)| fault(path, *state)).collect::<Vec<_>>(),
    })
}

fn fault(path: &Path, state: State) -> Value {
    json!({"path": path.to_string_lossy(), "state": state.name()})
}

fn printout(printout: &Printout) -> Value {
    json!({
        "path": printout.path.to_string_lossy(),
        "surfaces": printout.surfaces.iter().map(|kind| kind.name()).collect::<Vec<_>>(),
        "whole_file": printout.is_whole_file,
        "text": printout.text,
    })
}
