//! How a command ends that has changed nothing.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::json;
use super::remedy::CommandLine;
use super::report::Form;
use super::screen::wrap;
use crate::cli::output;
use crate::engine::Engine;
use crate::refusal::{Overtaken, Refusal};

const WRONG_USAGE: u8 = 2;

/// Why a command ends before it has changed anything.
pub enum Stop {
    Refused(Refusal),
    Usage(String),
    BackedOut,
    Failed(anyhow::Error),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

pub fn stop(engine: &Engine, command: CommandLine, form: Form, stop: Stop) -> Result<ExitCode> {
    let (message, code) = match stop {
        Stop::Failed(error) => return Err(error),
        Stop::BackedOut => {
            output::warning("nothing was changed");
            return Ok(ExitCode::SUCCESS);
        }
        _ if engine.is_overtaken() => return Err(Overtaken::default().into()),
        Stop::Usage(message) => (message, ExitCode::from(WRONG_USAGE)),
        Stop::Refused(refusal) => {
            let next = command.repeated().remedy(&refusal, engine.environment);
            let next = wrap(&format!("Nothing was changed. {next}"), 2);
            (format!("{}\n  {next}", refusal.describe(engine.environment)), ExitCode::FAILURE)
        }
    };
    if form.is_json {
        let mut document = json::document(&[], engine);
        document["error"] = json!(message);
        output::json(&document)?;
    }
    output::error(&message);
    Ok(code)
}
