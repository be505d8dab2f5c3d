//! The commands that change hosts' files: install, refresh, uninstall and sync.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::args::{CommonArgs, SyncArgs, WriteArgs};
use super::present::{Style, complain, keep_installs, show};
use super::question::{self, Agreed, Answer};
use super::report::{HostReport, verb};
use super::screen::Screen;
use super::selection::{Choice, everything_asked_for, select};
use super::stop::{WRONG_USAGE, stop};
use super::{changes, json, picker, summary};
use crate::cli::output;
use crate::engine::{Action, Engine, Request, Selected, State, Status};
use crate::fragment::{Location, PROGRAM};
use crate::package::Package;
use crate::supply::Fetching;
use crate::targets::REGISTRY;
use crate::text::one_line;

/// `request` has what only the subcommand knows.
pub fn write(
    engine: &Engine,
    request: Request,
    args: &WriteArgs,
    print_config: bool,
) -> Result<ExitCode> {
    let (common, action) = (&args.common, request.action);
    let request = Request {
        skip: common.skip(),
        force: args.force,
        dry_run: args.dry_run || print_config,
        ..request
    };
    if request.command.is_some() && common.location == Some(Location::Local) {
        output::error(
            "`--command` is for a global install: a project's files are committed, and the path is this machine's",
        );
        return Ok(ExitCode::from(WRONG_USAGE));
    }
    engine.mends_lock.set(action == Action::Refresh && args.force);
    let selection = match choose(engine, &request, common)? {
        Ok(selection) => selection,
        Err(code) => return Ok(code),
    };
    if print_config {
        return print_configs(engine, &selection, &common.style("install"), &request);
    }
    let outcomes = engine.run(&selection, &request)?;
    let is_leaving = action == Action::Uninstall
        && common.location != Some(Location::Local)
        && common.choices().contains(&Choice::All);
    let further_steps =
        if is_leaving { steps_to_leave(engine, &request, common.yes)? } else { Vec::new() };
    let mut reports = HostReport::all(engine, outcomes, Some(&request));
    if action == Action::Refresh {
        keep_installs(&mut reports, common);
    }
    warn_of_missing_program(engine, &reports, &request);
    if reports.is_empty() {
        output::warning(match action {
            Action::Install => {
                "no host was found here. `lwc agent install --help` lists those that you can name."
            }
            Action::Uninstall => {
                "lwc is in no host at this location. `lwc agent status` shows both."
            }
            Action::Refresh | Action::Sync => "lwc is in no host yet. Run `lwc agent install`.",
        });
    }
    let style = Style { further_steps, shows_diff: args.dry_run, ..common.style(verb(action)) };
    show(engine, &reports, &style, || for_people(&reports, &request, &[], &style))
}

pub fn sync(engine: &Engine, args: &SyncArgs) -> Result<ExitCode> {
    let (location, dry_run) =
        (args.location.unwrap_or(Location::Local), args.dry_run || args.check || args.print_config);
    let request = Request {
        force: args.force,
        dry_run,
        is_check: args.check || args.locked,
        ..Request::new(Action::Sync)
    };
    let style = Style {
        verb: "sync",
        is_json: args.json,
        is_verbose: args.verbose,
        shows_diff: args.dry_run,
        ..Style::default()
    };
    *engine.supplier.fetching.borrow_mut() = match (args.locked, args.check) {
        (true, _) => Fetching::Pinned,
        (false, true) => Fetching::LockOnly,
        (false, false) => Fetching::Anew(BTreeSet::new()),
    };
    engine.mends_lock.set(args.force && !args.check);
    // With `--locked`, consent that the lock lacks would change the lock, which fails anyway.
    let answer = match args {
        SyncArgs { dry_run: true, .. } | SyncArgs { locked: true, .. } => Answer::Preview,
        _ if args.yes || dry_run => Answer::Yes,
        _ => Answer::Ask,
    };
    if let Err(cause) = question::settle(engine, location, &Agreed::new(), answer) {
        return stop(engine, "sync", args.json, cause);
    }
    let selection = select(engine, &[Choice::All], &[location]);
    let outcomes = if args.locked {
        engine.run_locked(&selection, &request)?
    } else {
        engine.run(&selection, &request)?
    };
    if args.print_config && outcomes.iter().all(|outcome| outcome.status.is_ok()) {
        let selection: Vec<_> = outcomes.iter().map(|outcome| outcome.selected).collect();
        return print_configs(engine, &selection, &style, &request);
    }
    let reports = HostReport::all(engine, outcomes, Some(&request));
    let shown = report_sync(engine, &reports, &request, location, &style)?;
    let would_change = reports.iter().any(|report| !report.done.changes.is_empty());
    Ok(if args.check && would_change { ExitCode::FAILURE } else { shown })
}

pub fn report_sync(
    engine: &Engine,
    reports: &[HostReport],
    request: &Request,
    location: Location,
    style: &Style,
) -> Result<ExitCode> {
    warn_of_missing_program(engine, reports, request);
    if reports.is_empty() && engine.errors().is_empty() {
        output::warning("the manifest's `hosts` is empty, so there is nothing to sync");
    }
    let setup = engine.setup(location);
    let is_done = reports.iter().any(|report| report.refusal.is_none());
    let packages =
        setup.as_ref().iter().flatten().find(|_| is_done).map_or(&[][..], |setup| &setup.packages);
    show(engine, reports, style, || for_people(reports, request, packages, style))
}

fn for_people(
    reports: &[HostReport],
    request: &Request,
    packages: &[Package],
    style: &Style,
) -> Screen {
    let form =
        if style.is_verbose || style.shows_diff { summary::changes } else { changes::changes };
    form(reports, request, packages, style)
}

/// The installs that the user means, or the exit code if there is no telling.
fn choose(
    engine: &Engine,
    request: &Request,
    args: &CommonArgs,
) -> Result<std::result::Result<Vec<Selected>, ExitCode>> {
    let location = [args.location.unwrap_or(Location::Global)];
    Ok(Ok(match (request.action, &args.choices()[..]) {
        (Action::Refresh, _) => everything_asked_for(engine, &args.choices(), args.location),
        (_, choices @ [_, ..]) => select(engine, choices, &location),
        (Action::Install, []) if args.yes => select(engine, &[Choice::Detected], &location),
        (Action::Uninstall, []) if args.yes => installed_at(engine, &location),
        (_, []) if picker::is_possible() => {
            let location = args.location.or(request.command.as_ref().map(|_| Location::Global));
            let Some(selection) = picker::pick(engine, request, location, !request.dry_run)? else {
                output::warning("nothing was changed");
                return Ok(Err(ExitCode::SUCCESS));
            };
            selection
        }
        (action, []) => {
            let (verb, example) = (verb(action), REGISTRY[0].id());
            let those = if action == Action::Install { "found here" } else { "that have lwc" };
            output::error(&format!(
                "no host is named, and there is no terminal to ask on\n  Name one, as in `lwc agent {verb} {example}`, or pass `--yes` for those {those}."
            ));
            return Ok(Err(ExitCode::from(WRONG_USAGE)));
        }
    }))
}

fn installed_at(engine: &Engine, location: &[Location]) -> Vec<Selected> {
    let outcomes =
        engine.survey(&select(engine, &[Choice::All], location), &Default::default()).into_iter();
    let is_ours = |status: &Status| {
        status.is_managed || status.state == State::Installed || !status.other_profiles.is_empty()
    };
    outcomes
        .filter(|outcome| outcome.status.as_ref().map_or(true, is_ours))
        .map(|outcome| outcome.selected)
        .collect()
}

fn warn_of_missing_program(engine: &Engine, reports: &[HostReport], request: &Request) {
    let starts_it = |status: &Status| {
        status.command.is_none()
            && status.fragments.iter().any(|(placed, _)| !status.skipped.contains(&placed.surface))
    };
    let is_needed = request.action != Action::Uninstall
        && request.command.is_none()
        && reports.iter().flat_map(|report| &report.status).any(starts_it);
    if is_needed && engine.environment.find_program(PROGRAM).is_none() {
        let program = std::env::current_exe().unwrap_or_default();
        let folder = program.parent().unwrap_or(&program).display();
        engine.warn(format!(
            "no `{PROGRAM}` is on PATH, so no host can start it. Add {folder} to PATH."
        ));
    }
    if let Some(command) = request
        .command
        .as_ref()
        .filter(|command| engine.environment.find_program(command).is_none())
    {
        engine.warn(format!("{command} is not a program on this machine, so no host can start it"));
    }
}

/// A local install that is forgotten goes on calling lwc after the binary is gone, and the receipts
/// of a project that is gone hold copies of its configs.
fn steps_to_leave(engine: &Engine, request: &Request, agrees: bool) -> Result<Vec<String>> {
    let projects = engine.projects();
    let name = |project: &PathBuf| one_line(&engine.environment.display(project));
    let step = |project| {
        format!(
            "{} still has an install. To remove it, run `lwc agent uninstall all --location local` there.",
            name(project)
        )
    };
    let mut steps: Vec<_> = projects.installed.iter().map(step).collect();
    let missing = projects.missing.iter().map(name).collect::<Vec<_>>().join(", ");
    let is_agreed = !request.dry_run
        && !missing.is_empty()
        && (agrees
            || request.force
            || (picker::is_possible()
                && picker::agrees(&format!(
                    "These projects are missing: {missing}. Delete their receipts and snapshots?"
                ))?));
    let forgotten =
        [projects.replaced, if is_agreed { projects.missing } else { Vec::new() }].concat();
    if !request.dry_run && !forgotten.is_empty() {
        let names = forgotten.iter().map(name).collect::<Vec<_>>().join(", ");
        engine.warn(match engine.forget_projects(&forgotten) {
            Ok(()) => {
                format!("dropped the receipts and snapshots of projects that are gone: {names}")
            }
            Err(refusal) => refusal.describe(engine.environment),
        });
    }
    if !is_agreed && !missing.is_empty() {
        steps.push(format!(
            "lwc still has receipts, with copies of config files, for projects that are missing: {missing}. If they are gone for \
             good, run `lwc agent uninstall all --yes`."
        ));
    }
    Ok(steps)
}

fn print_configs(
    engine: &Engine,
    selection: &[Selected],
    style: &Style,
    request: &Request,
) -> Result<ExitCode> {
    let mut reports =
        HostReport::all(engine, engine.survey(selection, &request.skip), Some(request));
    let (mut screen, mut targets) = (Screen::default(), Vec::new());
    for (report, printouts) in reports.iter_mut().zip(engine.printouts(selection, request)) {
        report.refusal = printouts.as_ref().err().cloned();
        let mut target = json::target(report);
        if let Ok(printouts) = &printouts {
            summary::printouts(&mut screen, report, printouts);
            target["config"] = printouts.iter().map(json::printout).collect();
        }
        targets.push(target);
    }
    match style.is_json {
        true => output::json(&json::document(targets, engine))?,
        false => output::styled(&screen.0)?,
    }
    Ok(complain(engine, &reports, style))
}
