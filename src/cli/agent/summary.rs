//! The long form of what a command that writes has done: each host with its files, or their diffs.

use std::collections::HashSet;

use super::diff;
use super::present::Style;
use super::report::{HostReport, effect};
use super::screen::{BOLD, PLAIN, Screen};
use crate::engine::{Action, Printout, Request, State};
use crate::package::{Package, PackageId};

/// What was written, then what is left for the user.
pub fn changes(
    reports: &[HostReport],
    request: &Request,
    packages: &[Package],
    style: &Style,
) -> Screen {
    let mut screen = Screen::default();
    let had_nothing = |report: &&HostReport| {
        request.action == Action::Uninstall
            && report.done.changes.is_empty()
            && report.notes().is_empty()
    };
    let (untouched, others): (Vec<_>, Vec<_>) =
        reports.iter().filter(|report| report.refusal.is_none()).partition(had_nothing);
    // A note about a shared file comes with each host that reads it.
    let mut said = HashSet::new();
    for report in others {
        screen.put(BOLD, &report.title()).line(PLAIN, &format!(": {}", headline(report, request)));
        for change in &report.done.changes {
            match style.shows_diff {
                true => {
                    diff::unified(report, change).lines().for_each(|line| screen.diff_line(line))
                }
                false => screen.line(
                    PLAIN,
                    &format!("  {:8} {}", effect(change), report.display(&change.path)),
                ),
            }
        }
        for note in report.notes().iter().filter(|note| said.insert(note.to_string())) {
            screen.paragraph("  note: ", note);
        }
    }
    if let [first, ..] = untouched[..] {
        let names: Vec<_> = untouched.iter().map(|report| report.target.name()).collect();
        let location = first.location.name();
        screen.paragraph("", &format!("{} ({location}): nothing to remove", names.join(", ")));
    }
    for package in packages
        .iter()
        .filter(|package| package.id != PackageId::TEAM && (style.is_verbose || package.is_news()))
    {
        screen.line(BOLD, &super::changes::title(package));
        package.notes.iter().for_each(|note| screen.paragraph("  ", note));
    }
    style.notes.iter().for_each(|note| screen.paragraph("", note));
    if request.dry_run {
        screen.gap();
        let has_diff = reports.iter().any(|report| !report.done.changes.is_empty());
        let legend = if has_diff && style.shows_diff {
            " An ellipsis stands for your own text."
        } else {
            ""
        };
        screen.line(PLAIN, &format!("Nothing was written.{legend}"));
    } else {
        next_steps(&mut screen, reports, request, &style.further_steps);
    }
    screen
}

fn headline(report: &HostReport, request: &Request) -> String {
    let is_managed = report.status.as_ref().is_some_and(|status| status.is_managed);
    let word = match (request.action, report.done.changes.is_empty()) {
        // The changes of a shared file are listed under one of its hosts.
        (Action::Uninstall, true) if !report.done.things.is_empty() => "uninstalled",
        (Action::Uninstall, true) => "nothing to remove",
        (_, true) if report.state() == State::Newer => "written by a newer lwc, and left alone",
        (Action::Refresh, true) if !is_managed && report.state() != State::Installed => {
            return format!("not installed; run `{}`", report.command("install"));
        }
        (_, false) if request.dry_run => "would change",
        (Action::Install, false) => "installed",
        (Action::Refresh, false) => "refreshed",
        (Action::Uninstall, false) => "uninstalled",
        (Action::Install, true) => "installed, nothing to change",
        (Action::Sync, false) if report.state() == State::Absent => "removed",
        (Action::Sync, false) => "synced",
        (Action::Refresh | Action::Sync, true) => "up to date",
    };
    word.into()
}

pub fn next_steps(
    screen: &mut Screen,
    reports: &[HostReport],
    request: &Request,
    further: &[String],
) {
    let done = || reports.iter().filter(|report| report.refusal.is_none());
    let mut changed: Vec<_> =
        done().filter(|report| report.needs_restart()).map(|report| report.target.name()).collect();
    changed.dedup();
    let mut steps = Vec::new();
    if !changed.is_empty() {
        steps.push(match changed.len() {
            ..=3 => format!("Restart {}.", changed.join(", ")),
            _ => "Restart the hosts that are running.".into(),
        });
    }
    for report in done() {
        // The steps of one host are one item, unless a step ends in lines to copy.
        let own = report.steps_after_writing(request);
        let items = own.split_inclusive(|step| step.contains('\n'));
        steps.extend(items.map(|item| format!("{}: {}", report.target.name(), item.join(" "))));
    }
    if matches!(request.action, Action::Install | Action::Sync) && !changed.is_empty() {
        steps.push("Run `lwc agent doctor` to check that it loads.".into());
    }
    steps.extend_from_slice(further);
    if !steps.is_empty() {
        screen.gap();
        screen.line(BOLD, "Next:");
        steps.iter().for_each(|step| screen.paragraph("  - ", step));
    }
}

pub fn printouts(screen: &mut Screen, report: &HostReport, printouts: &[Printout]) {
    screen.gap();
    screen.line(BOLD, &report.title());
    for printout in printouts {
        let surfaces: Vec<_> = printout.surfaces.iter().map(|kind| kind.name()).collect();
        let how = if printout.is_whole_file { "the whole file" } else { "add to what is there" };
        screen.gap();
        screen.put(BOLD, &format!("==> {}", report.display(&printout.path)));
        screen.line(PLAIN, &format!(" ({}; {how})", surfaces.join(", ")));
        screen.put(PLAIN, &printout.text);
    }
    let steps = report.manual_steps();
    if !steps.is_empty() {
        screen.gap();
        screen.line(BOLD, "By hand:");
        steps.iter().for_each(|step| screen.paragraph("  - ", step));
    }
}
