//! The command line: arguments, prompts, tables, JSON and diffs.

mod agent;
mod agent_files;
mod explore;
mod manual;
mod output;
mod page;
mod serve;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

use crate::environment::Environment;

/// The package manager of a team's coding agents, with project memory and code search for all of them
#[derive(Parser)]
#[command(name = "lwc", version)]
#[command(after_help = "Examples:\n  \
    lwc agent add obra/superpowers  # give your agents a package from git\n  \
    lwc agent import  # share what this project's agents have already\n  \
    lwc agent sync  # make the agents' files match .lwc/agents.toml\n  \
    lwc agent install  # give your agents lwc's memory and search\n  \
    lwc explore \"where are retries scheduled\"  # search as they do")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Give coding agents packages, Skills, servers, hooks and rules, and check that they have them
    Agent(agent::AgentArgs),
    /// Search the memory and the code, as agents do
    Explore(explore::ExploreArgs),
    /// Write, show and check memory pages
    Page(page::PageArgs),
    /// Offer the tool over MCP, or as a page for the browser
    Serve(serve::ServeArgs),
    /// Print the completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Write the man pages into a folder
    Man(manual::ManArgs),
}

pub fn run(environment: &Environment) -> ExitCode {
    let result = match Cli::try_parse().unwrap_or_else(|error| with_hint(error).exit()).command {
        Command::Explore(args) => explore::run(args, environment),
        Command::Agent(args) => return finish(agent::run(args, environment)),
        Command::Page(args) => return finish(page::run(args, environment)),
        Command::Serve(args) => serve::run(args, environment),
        Command::Completions(args) => manual::completions(args, Cli::command()),
        Command::Man(args) => manual::man(args, Cli::command()),
    };
    finish(result.map(|()| ExitCode::SUCCESS))
}

/// Other package managers have `add` and `install` at the top, so people type `lwc add`.
fn with_hint(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(given)) = error.get(ContextKind::InvalidSubcommand)
        && agent::AgentCommand::has_subcommand(given)
        && std::env::args_os().nth(1).is_some_and(|first| first == given.as_str())
    {
        let hint = format!("the command is `lwc agent {given}`");
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![hint.into()]));
    }
    error
}

fn finish(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
