//! The command line: arguments, prompts, tables, JSON and diffs.

mod agent;
mod agent_files;
mod explore;
mod manual;
mod output;
mod page;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::environment::Environment;

/// Connects every coding agent to the same project memory and code search.
#[derive(Parser)]
#[command(name = "lwc", version)]
#[command(after_help = "Examples:\n  lwc agent install  # connect your agents\n  \
    lwc explore \"where are retries scheduled\"  # search as they do")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Search the memory and the code, as agents do
    Explore(explore::ExploreArgs),
    /// Connect agent hosts to lwc, check them, and disconnect them
    Agent(agent::AgentArgs),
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
    let result = match Cli::parse().command {
        Command::Explore(args) => explore::run(args, environment),
        Command::Agent(args) => return finish(agent::run(args, environment)),
        Command::Page(args) => return finish(page::run(args, environment)),
        Command::Serve(args) => serve::run(args, environment),
        Command::Completions(args) => manual::completions(args, Cli::command()),
        Command::Man(args) => manual::man(args, Cli::command()),
    };
    finish(result.map(|()| ExitCode::SUCCESS))
}

fn finish(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
