//! What `list` shows: each part with its package and commit, and the hosts that have it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::Report;
use super::screen::{BOLD, DIM, PLAIN, Screen};
use super::words::title;
use crate::engine::State;
use crate::fragment::{Location, SurfaceKind};
use crate::package::{Kind, Package, PackageId};
use crate::scope::Scope;

/// The hosts that have each part.
type Rows = BTreeMap<(PackageId, SurfaceKind, String), Vec<&'static str>>;

pub fn json(report: &Report, location: Location) -> Value {
    let (mut parts, mut added) = (Vec::new(), Vec::new());
    for scope in report.engine.covered(location) {
        let setup = report.engine.setup(scope);
        let packages: Vec<_> = setup.packages().iter().collect();
        let part = |((id, surface, name), hosts)| {
            let pin =
                packages.iter().find(|package| package.id == id).and_then(|it| it.pin.as_ref());
            json!({"kind": kind_name(surface), "name": name, "package": id, "commit": pin.map(|pin| &pin.commit), "hosts": hosts, "location": scope.location.name(), "folder": scope.folder_name()})
        };
        parts.extend(rows(report, scope, &packages).into_iter().map(part));
        let own = packages.iter().filter(|it| it.is_added());
        added.extend(own.map(|package| super::json::package(package)));
    }
    json!({"parts": parts, "packages": added, "warnings": report.engine.warnings()})
}

fn rows(report: &Report, scope: Scope, packages: &[&Package]) -> Rows {
    let mut rows = Rows::new();
    for package in packages {
        rows.extend(
            package
                .parts
                .iter()
                .map(|part| ((package.id, part.kind.surface, part.name.clone()), Vec::new())),
        );
    }
    for report in report.hosts.iter().filter(|host| host.scope == scope) {
        for part in report
            .status
            .iter()
            .flat_map(|status| &status.parts)
            .filter(|part| part.state != State::Absent && !part.is_whole_package)
        {
            rows.entry((part.package, part.kind, part.name.clone()))
                .or_default()
                .push(report.target.id());
        }
    }
    rows
}

fn kind_name(surface: SurfaceKind) -> &'static str {
    Kind::of_surface(surface).map_or(surface.name(), |kind| kind.name)
}

pub fn table(report: &Report, location: Location) -> Screen {
    let mut screen = Screen::default();
    for scope in report.engine.covered(location) {
        add_parts_of(&mut screen, report, scope);
    }
    if screen.0.is_empty() && report.engine.has_readable_manifest(location) {
        screen.line(PLAIN, "No part is listed here. Add one with `lwc agent add`.");
    }
    screen
}

fn add_parts_of(screen: &mut Screen, report: &Report, scope: Scope) {
    let setup = report.engine.setup(scope);
    let packages = setup.packages().iter();
    let packages: Vec<_> = packages.filter(|it| !it.is_inherited || !it.parts.is_empty()).collect();
    let rows = rows(report, scope, &packages);
    let width = rows.keys().map(|(.., name)| name.len()).max().unwrap_or(0).min(40);
    for package in &packages {
        screen.gap();
        let is_named =
            scope == report.engine.scope(report.command.location.unwrap_or(Location::Local));
        let is_named = is_named || package.id == PackageId::PERSONAL;
        let folder = if is_named { String::new() } else { format!(" in {}", scope.name()) };
        screen.put(BOLD, &(title(package) + &folder));
        screen.line(
            DIM,
            &package
                .pin
                .as_ref()
                .and_then(|pin| Some(format!("  {}", pin.git.as_ref()?)))
                .unwrap_or_default(),
        );
        for ((_, surface, name), hosts) in rows.iter().filter(|((id, ..), _)| *id == package.id) {
            let hosts = if hosts.is_empty() { "no host".into() } else { hosts.join(", ") };
            screen
                .put(PLAIN, "  ")
                .cell(DIM, kind_name(*surface), 13)
                .cell(PLAIN, name, width)
                .line(PLAIN, &format!("  {hosts}"));
        }
        package.notes.iter().for_each(|note| screen.paragraph("  ", &note.sentence));
    }
}
