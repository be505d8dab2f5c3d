//! The commands that change hosts' files: install, refresh, uninstall and sync.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::args::{CommonArgs, SyncArgs, WriteArgs};
use super::question::{self, Agreed, Answer};
use super::remedy::CommandLine;
use super::report::{Form, HostReport, Report, Topic, verb};
use super::selection::{Choice, everything_asked_for, select};
use super::stop::{Stop, stop};
use super::{picker, print};
use crate::cli::output;
use crate::engine::{Action, Engine, Request, Selected, State, Status};
use crate::fragment::{Location, PROGRAM};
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
    let command = CommandLine::new(engine, verb(action), common.location);
    let form = Form { shows_diff: args.dry_run, ..common.form() };
    engine.mends_lock.set(action == Action::Refresh && args.force);
    engine.covers_personal.set(action == Action::Refresh);
    let selection = match choose(engine, &request, common) {
        // A folder gets lwc by its manifest, and only where a host would miss the root's.
        Ok(selection) if action == Action::Install => {
            let is_named = |(_, scope): &Selected| *scope == engine.scope(scope.location);
            selection.into_iter().filter(is_named).collect()
        }
        Ok(selection) => selection,
        Err(cause) => return stop(engine, command, form, cause),
    };
    if print_config {
        return print::report(&configs(engine, command, &selection, &request), form);
    }
    let outcomes = engine.run(&selection, &request)?;
    if action == Action::Uninstall && common.location == Some(Location::Managed) && !request.dry_run
    {
        engine.remove_machines_state();
    }
    let is_leaving = action == Action::Uninstall
        && common.location.is_none_or(|location| location == Location::Global)
        && common.choices().contains(&Choice::All);
    let further_steps =
        if is_leaving { steps_to_leave(engine, &request, common.yes)? } else { Vec::new() };
    let mut report = Report {
        further_steps,
        ..Report::new(engine, command, Topic::Changes(&request), outcomes)
    };
    if action == Action::Refresh {
        report.keep_installs(&common.choices());
    }
    warn_of_missing_program(engine, &report.hosts, &request);
    if report.hosts.is_empty() {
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
    print::report(&report, form)
}

pub fn sync(engine: &Engine, args: &SyncArgs) -> Result<ExitCode> {
    let (location, dry_run) =
        (args.location.unwrap_or(Location::Local), args.dry_run || args.check || args.print_config);
    let request = Request {
        force: args.force,
        dry_run,
        is_check: args.check || args.locked,
        command: args.command.clone(),
        ..Request::new(Action::Sync)
    };
    let command = CommandLine::new(engine, "sync", location);
    if args.command.is_some() && location != Location::Managed {
        let cause = Stop::Usage("`sync` takes `--command` only with `--location managed`".into());
        return stop(engine, command, args.form(), cause);
    }
    *engine.supplier.fetching.borrow_mut() = match (args.locked, args.check) {
        (true, _) => Fetching::Pinned,
        (false, true) => Fetching::LockOnly,
        (false, false) => Fetching::Anew(BTreeSet::new()),
    };
    engine.mends_lock.set(args.force && !args.check);
    engine.covers_personal.set(!request.is_check);
    // With `--locked`, consent that the lock lacks would change the lock, which fails anyway.
    let answer = match args {
        SyncArgs { dry_run: true, .. } | SyncArgs { locked: true, .. } => Answer::Preview,
        _ if args.yes || dry_run => Answer::Yes,
        _ => Answer::Ask,
    };
    if let Err(cause) = question::settle(engine, location, &Agreed::new(), answer) {
        return stop(engine, command, args.form(), cause);
    }
    engine.warn_of_unlisted(location);
    let selection = select(engine, &[Choice::All], &[location]);
    let outcomes = if args.locked {
        engine.run_locked(&selection, &request)?
    } else {
        engine.run(&selection, &request)?
    };
    if args.print_config && outcomes.iter().all(|outcome| outcome.status.is_ok()) {
        let selection: Vec<_> = outcomes.iter().map(|outcome| outcome.selected).collect();
        return print::report(&configs(engine, command, &selection, &request), args.form());
    }
    let report = Report::new(engine, command, Topic::Changes(&request), outcomes);
    let shown = print_sync(&report, &request, args.form())?;
    Ok(if args.check && report.has_changes() { ExitCode::FAILURE } else { shown })
}

pub fn print_sync(report: &Report, request: &Request, form: Form) -> Result<ExitCode> {
    warn_of_missing_program(report.engine, &report.hosts, request);
    if report.hosts.is_empty() && report.engine.errors().is_empty() {
        output::warning(
            "the manifest's `hosts` is empty. Add one with `lwc agent add --host HOST`.",
        );
    }
    print::report(report, form)
}

/// The installs that the user means.
fn choose(
    engine: &Engine,
    request: &Request,
    args: &CommonArgs,
) -> std::result::Result<Vec<Selected>, Stop> {
    if request.command.is_some() && args.location.is_some_and(Location::is_project) {
        return Err(Stop::Usage(
            "`--command` is for a global install: a project's files are committed, and the path is this machine's".into(),
        ));
    }
    let location = [args.location.unwrap_or(Location::Global)];
    Ok(match (request.action, &args.choices()[..]) {
        (Action::Refresh, _) => everything_asked_for(engine, &args.choices(), args.location),
        (_, choices @ [_, ..]) => select(engine, choices, &location),
        (Action::Install, []) if args.yes => select(engine, &[Choice::Detected], &location),
        (Action::Uninstall, []) if args.yes => installed_at(engine, &location),
        (_, []) if picker::is_possible() => {
            let location = args.location.or(request.command.as_ref().map(|_| Location::Global));
            picker::pick(engine, request, location, !request.dry_run)?.ok_or(Stop::BackedOut)?
        }
        (action, []) => {
            let (verb, example) = (verb(action), REGISTRY[0].id());
            let those = if action == Action::Install { "found here" } else { "that have lwc" };
            return Err(Stop::Usage(format!(
                "no host is named, and there is no terminal to ask on\n  Name one, as in `lwc agent {verb} {example}`, or pass `--yes` for those {those}."
            )));
        }
    })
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
    // A machine's program has been checked, or lies on another machine.
    if engine.environment.managed_root.is_some() {
        return;
    }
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

fn configs<'a>(
    engine: &'a Engine,
    command: CommandLine,
    selection: &[Selected],
    request: &'a Request,
) -> Report<'a> {
    let mut report =
        Report::new(engine, command, Topic::Configs, engine.survey(selection, &request.skip));
    for (host, printouts) in report.hosts.iter_mut().zip(engine.printouts(selection, request)) {
        host.request = Some(request);
        host.refusal = printouts.as_ref().err().cloned();
        host.printouts = printouts.ok();
    }
    report
}
