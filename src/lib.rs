//! The `lwc` program. Its interface is the command line, not this crate: see
//! `docs/architecture.md` for how the modules fit together.

mod audit;
mod cli;
mod code;
mod common;
mod doctor;
mod edit;
mod engine;
mod environment;
mod explore;
mod fragment;
mod git;
mod hook;
mod inventory;
mod launcher;
mod mcp;
mod meaning;
mod memory;
mod package;
mod platform;
mod policy;
mod receipt;
mod refusal;
mod scope;
mod secret;
mod supply;
mod targets;
mod util;
mod web;

use std::process::ExitCode;

use util::{interned, nearest, parallel, regular_file, sent_json, sha256, stamp, text};

/// Runs `lwc` with the arguments and environment of this process.
pub fn run() -> ExitCode {
    cli::run(&environment::Environment::of_this_process())
}
