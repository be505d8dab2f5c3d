//! The `lwc` program. Its interface is the command line, not this crate: see
//! `docs/architecture.md` for how the modules fit together.

mod cli;
mod code;
mod doctor;
mod edit;
mod engine;
mod environment;
mod explore;
mod fragment;
mod git;
mod hook;
mod interned;
mod launcher;
mod mcp;
mod meaning;
mod memory;
mod nearest;
mod package;
mod parallel;
mod platform;
mod receipt;
mod refusal;
mod regular_file;
mod search_queue;
mod secret;
mod sent_json;
mod sha256;
mod stamp;
mod supply;
mod targets;
mod text;
mod web;

use std::process::ExitCode;

/// Runs `lwc` with the arguments and environment of this process.
pub fn run() -> ExitCode {
    cli::run(&environment::Environment::of_this_process())
}
