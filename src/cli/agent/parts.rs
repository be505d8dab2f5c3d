//! What `list` shows: each part with its package and commit, and the hosts that have it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::{HostReport, Report};
use super::screen::{BOLD, DIM, PLAIN, Screen};
use super::words::title;
use crate::engine::State;
use crate::fragment::{Location, SurfaceKind};
use crate::package::{Kind, Package, PackageId};

/// The hosts that have each part.
type Rows = BTreeMap<(PackageId, SurfaceKind, String), Vec<&'static str>>;

pub fn json(report: &Report, location: Location) -> Value {
    let setup = report.engine.setup(location);
    let packages: Vec<_> = setup.iter().flatten().flat_map(|setup| &setup.packages).collect();
    let part = |((id, surface, name), hosts)| {
        let pin = packages.iter().find(|package| package.id == id).and_then(|it| it.pin.as_ref());
        json!({"kind": kind_name(surface), "name": name, "package": id, "commit": pin.map(|pin| &pin.commit), "hosts": hosts})
    };
    let added = packages.iter().filter(|package| package.id != PackageId::TEAM);
    json!({
        "parts": rows(&report.hosts, &packages).into_iter().map(part).collect::<Vec<_>>(),
        "packages": added.map(|package| super::json::package(package)).collect::<Vec<_>>(),
        "warnings": report.engine.warnings(),
    })
}

fn rows(reports: &[HostReport], packages: &[&Package]) -> Rows {
    let mut rows = Rows::new();
    for package in packages {
        rows.extend(
            package
                .parts
                .iter()
                .map(|part| ((package.id, part.kind.surface, part.name.clone()), Vec::new())),
        );
    }
    for report in reports {
        for part in report
            .status
            .iter()
            .flat_map(|status| &status.parts)
            .filter(|part| part.state != State::Absent)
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
    let setup = report.engine.setup(location);
    let packages: Vec<_> = setup.iter().flatten().flat_map(|setup| &setup.packages).collect();
    let rows = rows(&report.hosts, &packages);
    let mut screen = Screen::default();
    let width = rows.keys().map(|(.., name)| name.len()).max().unwrap_or(0).min(40);
    for package in &packages {
        screen.gap();
        screen.put(BOLD, &title(package));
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
    if packages.is_empty() && report.engine.has_readable_manifest(location) {
        screen.line(PLAIN, "No part is listed here. Add one with `lwc agent add`.");
    }
    screen
}
