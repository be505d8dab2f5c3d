//! The one printer: a report's result goes to stdout, and its warnings and errors to stderr.

use std::process::ExitCode;

use anyhow::Result;

use super::remedy::CommandLine;
use super::report::{Form, Report, Topic};
use super::screen::wrap;
use super::words::Detail;
use super::{changes, configs, diagnoses, json, parts, table};
use crate::cli::output;

/// A set-up can have a warning for each of its Skills.
const MAX_WARNINGS: usize = 6;

/// Fails if the report has an error.
pub fn report(report: &Report, form: Form) -> Result<ExitCode> {
    if form.is_json {
        output::json(&match report.topic {
            Topic::Parts(location) => parts::json(report, location),
            _ => json::report(report),
        })?;
    } else {
        let screen = match report.topic {
            Topic::Changes(request) => {
                changes::screen(report, request, form, warnings(report, form.detail).len())
            }
            Topic::Status { are_named } => table::status(&report.hosts, are_named, form.detail),
            Topic::Diagnoses => diagnoses::diagnoses(&report.hosts, form.detail),
            Topic::Configs => configs::screen(&report.hosts),
            Topic::Parts(location) => parts::table(report, location),
        };
        output::styled(&screen.0)?;
    }
    Ok(complaints(report, form.detail))
}

/// Prints only the warnings and the errors.
pub fn complaints(report: &Report, detail: Detail) -> ExitCode {
    warnings(report, detail).iter().for_each(|warning| output::warning(warning));
    let errors = errors(report);
    errors.iter().for_each(|error| output::error(error));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn warnings(report: &Report, detail: Detail) -> Vec<String> {
    let mut warnings = report.engine.warnings();
    if detail == Detail::Brief && warnings.len() > MAX_WARNINGS {
        let more = warnings.split_off(MAX_WARNINGS - 1).len();
        warnings.push(format!("and {more} more; `--verbose` shows them"));
    }
    warnings
}

fn errors(report: &Report) -> Vec<String> {
    let environment = report.engine.environment;
    let mut errors = Vec::new();
    for error in report.engine.errors() {
        let remedy = report.command.clone().repeated().remedy(&error, environment);
        errors.push(format!("{}\n  {}", error.describe(environment), wrap(&remedy, 2)));
    }
    for host in &report.hosts {
        let left_out = host.left_out().into_iter();
        errors
            .extend(left_out.map(|it| format!("{}: {}\n  {}", host.target.id(), it.cause, it.fix)));
        let Some(refusal) = &host.refusal else { continue };
        // What stops several hosts alike, such as a file that they share, is said once.
        let alike = report.hosts.iter().filter(|other| other.refusal.as_ref() == Some(refusal));
        let (ids, names): (Vec<_>, Vec<_>) =
            alike.map(|other| (other.target.id(), other.target.name())).unzip();
        let (mut command, mut lead, mut whose) =
            (host.refused_command(refusal), String::new(), String::new());
        if host.status.is_some() {
            lead = format!("{}: ", ids.join(", "));
            whose = format!(" for {}", Detail::Brief.hosts(&names));
            command.hosts = ids;
        }
        // An edit of the manifest that no host took is not written, so no sync would carry it out.
        if host.request.is_some_and(|it| it.manifest.is_some()) && report.done().next().is_none() {
            command = CommandLine { verb: report.command.verb, ..command };
        }
        let unchanged = host.request.map(|_| format!("Nothing was changed{whose}. "));
        let next = unchanged.unwrap_or_default() + &command.remedy(refusal, environment);
        let first = report.hosts.iter().find(|other| other.refusal.as_ref() == Some(refusal));
        if first.is_some_and(|first| std::ptr::eq(first, host)) {
            errors.push(format!("{lead}{}\n  {}", refusal.describe(environment), wrap(&next, 2)));
        }
    }
    errors
}
