//! `lwc agent`: every command goes the same way. Its arguments (`args`, `edit_args`) become a request
//! to the engine (`write`, `look`, `edited`), the outcome becomes a `Report`, and `print` shows that.

mod add;
mod add_options;
mod add_package;
mod add_server;
mod args;
mod audit;
mod changes;
mod configs;
mod diagnoses;
mod diff;
mod edit_args;
mod edited;
mod import;
mod json;
mod look;
mod machine;
mod notes;
mod parts;
mod picker;
mod policy;
mod print;
mod question;
mod remedy;
mod remove;
mod report;
mod screen;
mod selection;
mod stop;
mod table;
mod update;
mod words;
mod write;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;

use super::output;
use crate::cli::agent_files::AGENT_FILES;
use crate::engine::{Action, Engine, Request};
use crate::environment::Environment;
use crate::memory::readiness;
use crate::package::builtin::{Builtin, LWC};
use crate::package::hook::HookLine;
use crate::refusal::Overtaken;
use crate::web::HostsReport;
use crate::{hook, launcher, targets};
use args::CommonArgs;
pub use args::{AgentArgs, AgentCommand};
use machine::Aim;
use report::Topic;
use write::write;

/// A command is overtaken only by one that has ended, so this many can be started at once.
const MAX_FRESH_STARTS: usize = 50;

pub fn run(args: AgentArgs, environment: &Environment) -> Result<ExitCode> {
    for _ in 0..MAX_FRESH_STARTS {
        let overtaken = match run_once(&args.command, environment) {
            Ok(code) => return Ok(code),
            Err(error) => error.downcast::<Overtaken>()?,
        };
        overtaken.repairs.iter().for_each(|repair| output::warning(repair));
    }
    Err(Overtaken::default().into())
}

fn run_once(command: &AgentCommand, environment: &Environment) -> Result<ExitCode> {
    let aim = Aim::of(command);
    let machine = aim.machine(environment)?;
    let engine = || match &machine {
        Some(machine) => {
            Engine::new(&machine.environment, Builtin { command: &machine.program, ..LWC })
        }
        None => Engine::new(environment, LWC),
    };
    if machine.is_some() && aim.writes {
        let checked = engine().check_the_machine(aim.command);
        checked.map_err(|refusal| anyhow::anyhow!("{}", refusal.describe(environment)))?;
    }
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
        AgentCommand::List(args) => look::list(&engine(), args),
        AgentCommand::Policy(args) => policy::run(&engine(), args),
        AgentCommand::Sync(args) => write::sync(&engine(), args),
        AgentCommand::Audit(args) => audit::run(&engine(), args),
        AgentCommand::Import(args) => import::run(&engine(), args),
        AgentCommand::Status { common, check } => look::status(&engine(), common, *check),
        AgentCommand::Doctor { common, start_servers } => {
            look::diagnose(&engine(), common, *start_servers)
        }
        AgentCommand::Launch(args) => launcher::run(args.clone(), environment),
        AgentCommand::Hook(args) => Ok(match args.line().map_err(anyhow::Error::msg)? {
            Some(line) => run_team_hook(&line, environment),
            None => answer_hook(&args.agent, &args.event, environment),
        }),
    }
}

/// For the web page: what the command prints with `--json`.
pub fn json_of(report: HostsReport, environment: &Environment) -> Result<Value> {
    let engine = Engine::new(environment, LWC);
    match report {
        HostsReport::Status => {
            let topic = Topic::Status { are_named: false };
            Ok(json::report(&look::survey(&engine, &CommonArgs::default(), "status", topic)))
        }
        HostsReport::Policy => policy::document(&engine),
        HostsReport::Audit => Ok(audit::document(&engine)),
    }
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
    let note = |projects: &[&std::path::Path]| {
        readiness::note(projects, environment.home.as_deref(), &AGENT_FILES)
    };
    let reply = targets::find(agent).map(|target| hook::answer(target, event, environment, note));
    let reply = reply.unwrap_or_else(|| {
        output::warning(&format!("this lwc does not know the host `{agent}`; upgrade lwc"));
        "{}".into()
    });
    let _ = output::raw(format!("{reply}\n").as_bytes());
    ExitCode::SUCCESS
}
