//! The commands that only look: status, doctor and list.

use std::process::ExitCode;

use anyhow::Result;

use super::args::CommonArgs;
use super::edit_args::ListArgs;
use super::print;
use super::remedy::CommandLine;
use super::report::{HostReport, Report, Topic};
use super::selection::{Choice, everything_asked_for, select};
use crate::cli::output;
use crate::doctor::{Doctor, HostCheck};
use crate::engine::{Engine, State};
use crate::fragment::{Location, Skip};

pub fn survey<'a>(
    engine: &'a Engine,
    args: &CommonArgs,
    verb: &'static str,
    topic: Topic<'a>,
) -> Report<'a> {
    let _shared_lock = engine.hold_off_writers();
    let mut selection = everything_asked_for(engine, &args.choices(), args.location);
    if args.location.is_none() && engine.has_managed_setup() {
        selection.extend(everything_asked_for(engine, &args.choices(), Some(Location::Managed)));
    }
    let outcomes = engine.survey(&selection, &args.skip());
    Report::new(engine, CommandLine::new(engine, verb, args.location), topic, outcomes)
}

pub fn status(engine: &Engine, args: &CommonArgs, check: bool) -> Result<ExitCode> {
    let are_named = !args.choices().is_empty();
    let report = survey(engine, args, "status", Topic::Status { are_named });
    let shown = print::report(&report, args.form())?;
    let is_sound = |host: &HostReport| host.state().is_sound();
    let is_somewhere =
        |id| report.hosts.iter().any(|host| host.target.id() == id && is_sound(host));
    let passes = |host: &HostReport| {
        let is_unwanted = host.state() == State::Absent && !host.needs_sync();
        is_sound(host) || (is_unwanted && (!are_named || is_somewhere(host.target.id())))
    };
    let fails = check && !(report.hosts.iter().all(passes) && report.hosts.iter().any(is_sound));
    Ok(if fails { ExitCode::FAILURE } else { shown })
}

pub fn diagnose(engine: &Engine, args: &CommonArgs, starts_servers: bool) -> Result<ExitCode> {
    let mut report = survey(engine, args, "doctor", Topic::Diagnoses);
    report.keep_installs(&args.choices());
    let mut doctor = Doctor::new(starts_servers);
    for host in &mut report.hosts {
        if let (Ok(site), Some(status)) = (engine.site(host.scope), &host.status) {
            host.diagnosis = Some(doctor.diagnose(host.target, &site, status, host.mend()));
        }
    }
    if report.hosts.is_empty() {
        output::warning("lwc is in no host yet. Run `lwc agent install`.");
    }
    let shown = print::report(&report, args.form())?;
    let mut checks =
        report.hosts.iter().filter_map(|host| Some(host.diagnosis.as_ref()?.host_check));
    Ok(if checks.any(|check| check == HostCheck::Failed) { ExitCode::FAILURE } else { shown })
}

pub fn list(engine: &Engine, args: &ListArgs) -> Result<ExitCode> {
    let location = args.location.unwrap_or(Location::Local);
    let outcomes = {
        let _shared_lock = engine.hold_off_writers();
        engine.survey(&select(engine, &[Choice::All], &[location]), &Skip::new())
    };
    let report = Report::new(
        engine,
        CommandLine::new(engine, "list", location),
        Topic::Parts(location),
        outcomes,
    );
    let shown = print::report(&report, args.form())?;
    Ok(if engine.has_readable_manifest(location) { shown } else { ExitCode::FAILURE })
}
