//! `lwc agent`: picks the installs, hands them to the engine or the doctor, and reports.

mod add;
mod add_options;
mod add_package;
mod add_server;
mod args;
mod changes;
mod diagnoses;
mod diff;
mod edit_args;
mod edited;
mod import;
mod json;
mod list;
mod picker;
mod policy;
mod present;
mod question;
mod remove;
mod report;
mod screen;
mod selection;
mod stop;
mod summary;
mod table;
mod update;
mod write;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;

use super::output;
use crate::cli::agent_files::AGENT_FILES;
use crate::doctor::{Doctor, HostCheck};
use crate::engine::{Action, Engine, Request, State};
use crate::environment::Environment;
use crate::memory::readiness;
use crate::package::builtin::LWC;
use crate::package::hook::HookLine;
use crate::refusal::Overtaken;
use crate::{hook, launcher, targets};
pub use args::AgentArgs;
use args::{AgentCommand, CommonArgs};
use present::{keep_installs, show};
use report::HostReport;
use selection::everything_asked_for;
use write::write;

/// A command is overtaken only by one that has ended, so this many can be started at once.
const MAX_FRESH_STARTS: usize = 50;

pub fn run(args: AgentArgs, environment: &Environment) -> Result<ExitCode> {
    for _ in 0..MAX_FRESH_STARTS {
        match run_once(&args.command, environment) {
            Err(error) if error.is::<Overtaken>() => {}
            result => return result,
        }
    }
    Err(Overtaken.into())
}

fn run_once(command: &AgentCommand, environment: &Environment) -> Result<ExitCode> {
    let engine = || Engine::new(environment, LWC);
    match command {
        AgentCommand::Install { write: args, print_config, command } => write(
            &engine(),
            Request { command: command.clone(), ..Request::new(Action::Install) },
            args,
            *print_config,
        ),
        AgentCommand::Refresh(args) => write(&engine(), Request::new(Action::Refresh), args, false),
        AgentCommand::Uninstall(args) => {
            write(&engine(), Request::new(Action::Uninstall), args, false)
        }
        AgentCommand::Add(args) => add::run(&engine(), args),
        AgentCommand::Remove(args) => remove::run(&engine(), args),
        AgentCommand::Update(args) => update::run(&engine(), args),
        AgentCommand::List(args) => list::run(&engine(), args),
        AgentCommand::Policy(args) => policy::run(args, environment),
        AgentCommand::Sync(args) => write::sync(&engine(), args),
        AgentCommand::Import(args) => import::run(&engine(), args),
        AgentCommand::Status { common, check } => status(&engine(), common, *check),
        AgentCommand::Doctor { common, start_servers } => {
            diagnose(&engine(), common, *start_servers)
        }
        AgentCommand::Launch(args) => launcher::run(args.clone(), environment),
        AgentCommand::Hook(args) => Ok(match args.line().map_err(anyhow::Error::msg)? {
            Some(line) => run_team_hook(&line, environment),
            None => answer_hook(&args.agent, &args.event, environment),
        }),
    }
}

/// What `lwc agent status --json` prints.
pub fn status_json(environment: &Environment) -> Value {
    let engine = Engine::new(environment, LWC);
    let reports = survey(&engine, &CommonArgs::default());
    json::document(reports.iter().map(json::target).collect(), &engine)
}

fn run_team_hook(line: &HookLine, environment: &Environment) -> ExitCode {
    let reply = hook::team::run(line, environment);
    // The exit code must get through, also to a host that has closed a pipe.
    let _ = output::raw(reply.stdout.as_bytes());
    let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
    reply.code.into()
}

/// Never fails: a host may stop its session over a hook's exit code.
fn answer_hook(agent: &str, event: &str, environment: &Environment) -> ExitCode {
    let note = |project: Option<&std::path::Path>| {
        readiness::note(project, environment.home.as_deref(), &AGENT_FILES)
    };
    let reply = targets::find(agent).map(|target| hook::answer(target, event, environment, note));
    let reply = reply.unwrap_or_else(|| {
        output::warning(&format!("this lwc does not know the host `{agent}`; upgrade lwc"));
        "{}".into()
    });
    let _ = output::raw(format!("{reply}\n").as_bytes());
    ExitCode::SUCCESS
}

fn survey<'a>(engine: &'a Engine, args: &CommonArgs) -> Vec<HostReport<'a>> {
    let selection = everything_asked_for(engine, &args.choices(), args.location);
    HostReport::all(engine, engine.survey(&selection, &args.skip()), None)
}

fn status(engine: &Engine, args: &CommonArgs, check: bool) -> Result<ExitCode> {
    let reports = survey(engine, args);
    let named = !args.choices().is_empty();
    let shown = show(engine, &reports, &args.style("status"), || {
        table::status(&reports, named, args.verbose)
    })?;
    let is_sound = |report: &HostReport| report.state().is_sound();
    let is_somewhere =
        |id| reports.iter().any(|report| report.target.id() == id && is_sound(report));
    let passes = |report: &HostReport| {
        let is_unwanted = report.state() == State::Absent && !report.needs_sync();
        is_sound(report) || (is_unwanted && (!named || is_somewhere(report.target.id())))
    };
    let fails = check && !(reports.iter().all(passes) && reports.iter().any(is_sound));
    Ok(if fails { ExitCode::FAILURE } else { shown })
}

fn diagnose(engine: &Engine, args: &CommonArgs, starts_servers: bool) -> Result<ExitCode> {
    let mut reports = survey(engine, args);
    keep_installs(&mut reports, args);
    let mut doctor = Doctor::new(starts_servers);
    for report in &mut reports {
        if let (Ok(site), Some(status)) = (engine.site(report.location), &report.status) {
            report.diagnosis = Some(doctor.diagnose(report.target, &site, status, report.mend()));
        }
    }
    if reports.is_empty() {
        output::warning("lwc is in no host yet. Run `lwc agent install`.");
    }
    let shown = show(engine, &reports, &args.style("doctor"), || {
        diagnoses::diagnoses(&reports, args.verbose)
    })?;
    let mut checks =
        reports.iter().filter_map(|report| Some(report.diagnosis.as_ref()?.host_check));
    Ok(if checks.any(|check| check == HostCheck::Failed) { ExitCode::FAILURE } else { shown })
}
