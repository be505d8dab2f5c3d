//! What `doctor` prints for people: the sum first, then the faults, and the passes only on request.

use super::report::HostReport;
use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARY};
use super::words::Detail;
use crate::doctor::{Check, Grade, HostCheck};

const VERDICTS: [(HostCheck, &str); 4] = [
    (HostCheck::Failed, "failed"),
    (HostCheck::NeedsApproval, "needs your approval"),
    (HostCheck::Loaded, "loaded"),
    (HostCheck::Unavailable, "unavailable (the host itself could not be asked)"),
];

pub fn diagnoses(reports: &[HostReport], detail: Detail) -> Screen {
    let mut screen = Screen::default();
    let diagnosed =
        || reports.iter().filter_map(|report| Some((report, report.diagnosis.as_ref()?)));
    for (verdict, words) in VERDICTS {
        let titles: Vec<_> = diagnosed()
            .filter(|(_, diagnosis)| diagnosis.host_check == verdict)
            .map(|(report, _)| report.title())
            .collect();
        if !titles.is_empty() {
            screen.paragraph("", &format!("{}: {words}", titles.join(", ")));
        }
    }
    // A finding that several hosts share is said once.
    let mut findings = Vec::<(&Check, Vec<&str>)>::new();
    for (report, diagnosis) in diagnosed() {
        for check in &diagnosis.checks {
            let is_same = |known: &Check| {
                known.name == check.name
                    && known.grade == check.grade
                    && known.detail == check.detail
                    && known.fix == check.fix
            };
            match findings.iter_mut().find(|(known, _)| is_same(known)) {
                Some((_, hosts)) => hosts.push(report.target.id()),
                None => findings.push((check, vec![report.target.id()])),
            }
        }
    }
    findings.sort_by_key(|(check, _)| {
        [Grade::Failed, Grade::NeedsApproval, Grade::Ok, Grade::Skipped]
            .iter()
            .position(|grade| *grade == check.grade)
    });
    // The line on the team's servers has what `--start-servers` found, or offers that flag.
    // That on guards is there only where a host would run none.
    let is_shown = |check: &Check| {
        detail == Detail::Verbose
            || matches!(check.grade, Grade::Failed | Grade::NeedsApproval)
            || ["servers", "guards"].contains(&check.name)
    };
    let (shown, others): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|(check, _)| is_shown(check));
    if !shown.is_empty() {
        screen.gap();
    }
    for (check, mut hosts) in shown {
        hosts.dedup();
        finding(&mut screen, check, &hosts);
    }
    let count = |grade| {
        others
            .iter()
            .filter(|(check, _)| check.grade == grade)
            .map(|(_, hosts)| hosts.len())
            .sum::<usize>()
    };
    if !others.is_empty() {
        screen.gap();
        screen.line(
            DIM,
            &format!(
                "Checks: {} passed, {} skipped. `--verbose` shows them.",
                count(Grade::Ok),
                count(Grade::Skipped)
            ),
        );
    }
    screen
}

fn finding(screen: &mut Screen, check: &Check, hosts: &[&str]) {
    let (style, word) = match check.grade {
        Grade::Ok => (GOOD, "ok"),
        Grade::Skipped => (DIM, "skipped"),
        Grade::NeedsApproval => (WARY, "approve"),
        Grade::Failed => (BAD, "failed"),
    };
    screen.cell(style, word, 8).cell(BOLD, check.name, 10);
    screen.line(PLAIN, &format!("{}: {}", Detail::Brief.hosts(hosts), check.detail));
    if let Some(fix) = &check.fix {
        screen.paragraph("        fix       ", fix);
    }
}
