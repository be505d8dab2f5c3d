//! `lwc agent launch`: starts a stdio server for a host that cannot spell what the server needs.
//!
//! All that it does stands on its command line, in the host's entry, so the host's approval of the
//! entry covers it. It never reads the manifest, and uses no shell.

mod command_line;
mod env_file;
mod prepare;
mod tool_filter;

use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result};

use crate::environment::Environment;
use crate::package::tool_limit::ToolLimit;
use crate::platform;
pub use command_line::{Launch, LaunchArgs, escape_first};
pub use prepare::{DATA_FOLDER, prepare};

pub fn run(args: LaunchArgs, environment: &Environment) -> Result<ExitCode> {
    let launch = Launch::from(args);
    let mut command = prepare(&launch, environment)?;
    let failure = || format!("`{}` does not start", launch.program.command);
    if launch.tools == ToolLimit::All {
        return platform::become_program(command).with_context(failure);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = platform::spawn_passing_signals(command).with_context(failure)?;
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (input, output) = pipes.context("the server has no pipes")?;
    let relay = tool_filter::Relay::start(launch.tools.clone(), input, output);
    let status = server.wait()?;
    relay.drain();
    Ok(platform::end_as(status))
}
