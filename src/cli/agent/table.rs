//! `status` for people: a row an install, then what mends each fault.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;

use super::remedy::CommandLine;
use super::report::HostReport;
use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARY};
use super::words::{Detail, counted, grouped};
use crate::engine::{PartStatus, State, Status};
use crate::fragment::SurfaceKind;
use crate::targets::{Surface, SurfaceMode};

const COLUMNS: [(&str, usize); 8] = [
    ("HOST", 18),
    ("WHERE", 7),
    ("STATE", 10),
    ("MCP", 9),
    ("SKILLS", 9),
    ("INSTR.", 9),
    ("HOOK", 9),
    ("PERM.", 8),
];

/// `named`: the user asked for these hosts, so each gets a row.
pub fn status(reports: &[HostReport], named: bool, detail: Detail) -> Screen {
    let same_host = |report: &HostReport| {
        let id = report.target.id();
        reports.iter().filter(move |other| other.target.id() == id)
    };
    let is_nowhere =
        |report: &HostReport| same_host(report).all(|other| other.state() == State::Absent);
    let is_first = |report: &HostReport| {
        same_host(report).next().is_some_and(|first| first.scope == report.scope)
    };
    let (mut rows, rest): (Vec<_>, Vec<_>) =
        reports.iter().filter(|report| report.status.is_some()).partition(|report| {
            report.state() != State::Absent
                || report.needs_sync()
                || (is_nowhere(report) && is_first(report) && (named || report.detection.is_some()))
        });
    rows.sort_by_key(|report| (is_nowhere(report), report.detection.is_none()));
    let mut screen = Screen::default();
    // Where lwc could not look, it cannot say that a host is missing.
    let has_seen_all = reports.iter().all(|report| report.status.is_some());
    if rows.is_empty() && !rest.is_empty() && has_seen_all {
        screen.paragraph("", "lwc is in no host yet. Run `lwc agent install`.");
    } else if !rows.is_empty() {
        // A folder's name may have any length.
        let mut columns = COLUMNS;
        columns[1].1 += rows
            .iter()
            .map(|it| it.scope.name().len())
            .max()
            .unwrap_or(0)
            .saturating_sub("global".len());
        for (heading, width) in columns {
            screen.cell(BOLD, heading, width);
        }
        screen.end_line();
        rows.iter().for_each(|report| row(&mut screen, report, &columns));
    }
    let is_manual = |report: &&HostReport| {
        let mut surfaces = report.status.iter().flat_map(|status| status.surfaces.iter());
        surfaces.any(|(_, surface)| surface.mode == SurfaceMode::UserManaged)
    };
    if rows.iter().any(is_manual) {
        screen.line(
            DIM,
            "manual: done in the host; `lwc agent install HOST --print-config` says how.",
        );
    }
    // One step that mends several hosts is said once.
    let (new, rows): (Vec<_>, Vec<_>) = rows.into_iter().partition(|report| {
        report.state() == State::Absent && !report.needs_sync() && report.notes().is_empty()
    });
    let mut mentions = Vec::new();
    let mut lines_of_parts = BTreeSet::new();
    for report in &rows {
        let of_parts = parts(report, detail);
        lines_of_parts.extend(of_parts.clone());
        let lines =
            of_parts.into_iter().chain(report.error()).chain(report.notes()).chain(report.mend());
        mentions.extend(lines.map(|line| (line, report.target.name())));
    }
    let mut hosts_by_line = grouped(mentions);
    // What to run comes last.
    hosts_by_line
        .sort_by_key(|(line, _)| rows.iter().any(|report| report.mend().as_ref() == Some(line)));
    if !hosts_by_line.is_empty() {
        screen.gap();
    }
    for (line, names) in hosts_by_line {
        let hosts = detail.hosts(&names);
        // A line of parts is not wrapped, so that longer names and numbers add no line.
        if lines_of_parts.contains(&line) {
            screen.line(PLAIN, &format!("{hosts}: {line}"));
        } else {
            screen.paragraph("", &format!("{hosts}: {line}"));
        }
    }
    if let [first, ..] = new[..] {
        let hosts = new.iter().map(|report| report.target.id()).collect();
        let command = CommandLine { hosts, ..first.command("install") };
        screen.gap();
        screen.paragraph("Not installed: ", &format!("Run `{command}`."));
    }
    let missing = rest.iter().filter(|report| is_nowhere(report) && is_first(report));
    let missing: Vec<_> = missing.map(|report| report.target.id()).collect();
    if !missing.is_empty() && has_seen_all {
        screen.gap();
        screen.paragraph("Not found here: ", &missing.join(", "));
    }
    screen
}

/// The manifest's parts: those that are in place in one line, and a line for others that fare alike.
fn parts(report: &HostReport, detail: Detail) -> Vec<String> {
    let parts = report.status.iter().flat_map(|status| &status.parts);
    let (sound, others): (Vec<_>, Vec<_>) = parts.partition(|part| part.state == State::Installed);
    let names: Vec<_> = sound.iter().map(|part| part.name.as_str()).collect();
    let is_verbose = detail == Detail::Verbose;
    let all =
        if is_verbose { names.join(", ") } else { counted(sound.iter().map(|part| part.kind)) };
    let mut lines =
        Vec::from_iter((!sound.is_empty()).then(|| format!("from the manifest, {all}.")));
    let mut alike = BTreeMap::<_, Vec<&PartStatus>>::new();
    for part in others {
        if part.is_whole_package {
            let state = if part.faults.is_empty() { "not fetched yet" } else { part.state.name() };
            lines.push(format!("the package {}: {state}.", part.package.name()));
            continue;
        }
        let why = part.note.as_deref().filter(|_| !part.is_due);
        alike
            .entry((part.kind, part.state, why, is_verbose.then_some(&part.name)))
            .or_default()
            .push(part);
    }
    for ((kind, state, why, _), parts) in alike {
        let names: Vec<_> = parts.iter().map(|part| part.name.as_str()).collect();
        let why = why.map(|note| format!(" {note}")).unwrap_or_default();
        lines.push(format!("{}: {}.{why}", detail.parts(kind, &names), state.name()));
    }
    lines
}

fn row(screen: &mut Screen, report: &HostReport, columns: &[(&str, usize)]) {
    let Some(status) = &report.status else { return };
    let place = report.scope.name();
    let lead = [
        (PLAIN, report.target.id()),
        (PLAIN, &*place),
        (colour(status.state), status.state.name()),
    ];
    let cells = SurfaceKind::OWN.map(|kind| cell(status, kind, status.surfaces.get(kind)));
    for ((style, text), (_, width)) in lead.into_iter().chain(cells).zip(columns) {
        screen.cell(style, text, *width);
    }
    screen.end_line();
}

fn cell(status: &Status, kind: SurfaceKind, surface: &Surface) -> (Style, &'static str) {
    match (surface.mode, status.surface_states[&kind]) {
        (SurfaceMode::Unsupported | SurfaceMode::NotApplicable, _) => (DIM, "-"),
        _ if status.skipped.contains(&kind) => (DIM, "skipped"),
        (SurfaceMode::UserManaged, _) => (PLAIN, "manual"),
        (_, State::Installed) => (GOOD, "ok"),
        (_, State::Absent) if status.state == State::Absent => (DIM, "absent"),
        // Nothing is due in this scope: another serves the host, or it has no place here.
        (_, State::Absent) if status.state == State::Installed => (DIM, "-"),
        (_, State::Absent) => (WARY, "missing"),
        (_, state) => (colour(state), state.name()),
    }
}

fn colour(state: State) -> Style {
    match state {
        State::Absent => DIM,
        State::Installed | State::Newer => GOOD,
        State::Outdated | State::Partial => WARY,
        State::Conflict => BAD,
    }
}
