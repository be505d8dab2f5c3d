//! The audit for a person: what runs by itself, what else is loaded, its cost, and the findings.

use std::collections::BTreeSet;

use super::super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARY};
use crate::audit::{Finding, Part, Report};
use crate::inventory::words_of;
use crate::package::accepted::Level;
use crate::text::{one_short_line, some_of};

pub const USUAL_LINES: usize = 40;
/// What the lines about parts may take while findings are left out for want of room.
const FAIR_SHARE_OF_PARTS: usize = 14;
const MAX_COMMAND_CHARS: usize = 70;

/// Every error has its line. The rest gets what is left of `most_lines`, and a line says what is left out.
pub fn report(report: &Report, most_lines: usize) -> Screen {
    let errors: Vec<_> = report.open(Level::Error).collect();
    let warnings = each_check_first(report.open(Level::Warning).collect());
    let running: Vec<_> = report.parts.iter().filter(|part| part.kind.runs_by_itself()).collect();
    let mut overview = overview(report);
    let mut room = most_lines.saturating_sub(errors.len() + 1);
    overview.truncate(room);
    room -= overview.len();
    let for_parts =
        room.saturating_sub(2 * warnings.len() + errors.len()).max(FAIR_SHARE_OF_PARTS).min(room);

    let mut screen = Screen::default();
    if !running.is_empty() && for_parts > 0 {
        let shown = running.len().min(for_parts - 1);
        let rest = if shown < running.len() {
            format!(" ({shown} of {}; --verbose shows all)", running.len())
        } else {
            String::new()
        };
        screen.put(BOLD, "Runs by itself").line(DIM, &rest);
        let max_chars = if most_lines > USUAL_LINES { usize::MAX } else { MAX_COMMAND_CHARS };
        running[..shown].iter().for_each(|part| part_line(&mut screen, part, max_chars));
        room -= shown + 1;
    }
    if most_lines > USUAL_LINES && running.len() < report.parts.len() {
        screen.line(BOLD, "Text for the model");
        report.parts[running.len()..]
            .iter()
            .for_each(|part| part_line(&mut screen, part, usize::MAX));
    }
    overview.iter().for_each(|line| screen.line(PLAIN, line));

    // A warning without its fix is of less use than one that is only counted.
    let fixes: BTreeSet<_> = errors.iter().chain(&warnings).map(|finding| &finding.fix).collect();
    let shown_warnings = &warnings[..warnings.len().min(room - fixes.len().min(room / 2))];
    let mut fixes_left = room - shown_warnings.len();
    let mut shown = [&errors, shown_warnings].concat();
    shown.sort();
    for same in shown.chunk_by(|a, b| a.fix == b.fix) {
        same.iter().for_each(|finding| finding_line(&mut screen, finding));
        if fixes_left > 0 {
            fixes_left -= 1;
            screen.line(DIM, &format!("  {}.", same[0].fix));
        }
    }
    if errors.len() != most_lines {
        last_line(&mut screen, report, warnings.len() - shown_warnings.len());
    }
    screen
}

/// So that many warnings of one check do not crowd out the only one of another.
fn each_check_first(warnings: Vec<&Finding>) -> Vec<&Finding> {
    let by_check = warnings.chunk_by(|a, b| a.check == b.check);
    let mut ranked: Vec<_> = by_check.flat_map(|same| same.iter().copied().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn part_line(screen: &mut Screen, part: &Part, max_chars: usize) {
    let (kind, _) = words_of(part.kind);
    let runs = part
        .runs
        .as_ref()
        .map(|it| format!(": {}", one_short_line(it, max_chars)))
        .unwrap_or_default();
    let owner =
        part.package.map(|package| format!(", from {}", package.name())).unwrap_or_default();
    let hosts = match &part.hosts[..] {
        [first, rest @ ..] if rest.len() > 1 && max_chars < usize::MAX => {
            format!("{first} +{}", rest.len())
        }
        all => all.join(", "),
    };
    screen.put(PLAIN, &format!("  {kind} {}{runs}", part.name));
    screen.line(DIM, &format!("  ({}:{}; {hosts}{owner})", part.path, part.line));
}

fn overview(report: &Report) -> Vec<String> {
    let texts = report.parts.iter().filter(|part| !part.kind.runs_by_itself()).collect::<Vec<_>>();
    let count = |same: &[&Part]| counted(same.len(), words_of(same[0].kind).1);
    let counts: Vec<_> = texts.chunk_by(|a, b| a.kind == b.kind).map(count).collect();
    let mut lines = Vec::from_iter(
        (!counts.is_empty()).then(|| format!("Text for the model: {}.", counts.join(", "))),
    );
    let costly: Vec<_> =
        report.hosts.iter().filter(|cost| cost.is_in_use && cost.tokens > 0).collect();
    if let Some(costliest) = costly.iter().rev().max_by_key(|cost| cost.tokens) {
        let costs: Vec<_> =
            costly.iter().map(|it| format!("{} {}", it.host.id(), it.tokens)).collect();
        lines.push(format!(
            "Estimated tokens in every request, without servers' tools: {}.",
            some_of(&costs)
        ));
        let largest: Vec<_> = costliest
            .shares
            .iter()
            .take(3)
            .map(|it| format!("{} {}", it.name, it.tokens))
            .collect();
        lines.push(format!("  The largest on {}: {}.", costliest.host.id(), largest.join(", ")));
    }
    lines
}

fn finding_line(screen: &mut Screen, finding: &Finding) {
    let Finding { check, path, line, detail, .. } = finding;
    let style = if check.level == Level::Error { BAD } else { WARY };
    screen.put(style, &format!("{}[{}]", check.level.name(), check.id));
    screen.line(PLAIN, &format!(" {path}:{line}: {detail}"));
}

fn last_line(screen: &mut Screen, report: &Report, unshown: usize) {
    let [errors, warnings] = [Level::Error, Level::Warning].map(|level| report.open(level).count());
    let (style, mut text) = match errors + warnings {
        0 if report.parts.is_empty() => (GOOD, "No host loads anything here".into()),
        0 => (GOOD, "No findings".into()),
        _ => (
            BOLD,
            format!(
                "{}, {}",
                counted(errors, ["error", "errors"]),
                counted(warnings, ["warning", "warnings"])
            ),
        ),
    };
    let accepted = report.findings.len() - errors - warnings;
    if accepted > 0 {
        text += &format!("; {accepted} accepted by the manifest");
    }
    if unshown > 0 {
        text += &format!("; --verbose shows {unshown} more");
    }
    screen.line(style, &format!("{text}."));
}

fn counted(count: usize, [one, several]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
