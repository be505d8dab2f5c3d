//! `--location managed`: the environment and the program of a command on a whole machine's set-up.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::args::{AgentCommand, CommonArgs, parse_command};
use crate::environment::{Environment, Os};
use crate::fragment::Location;
use crate::platform;

pub struct Machine {
    pub environment: Environment,
    /// By which hosts start lwc, unless `--command` gives another or has given one.
    pub program: String,
}

/// What a command says about the scope that it is for.
#[derive(Default)]
pub struct Aim<'a> {
    location: Option<Location>,
    destdir: Option<&'a PathBuf>,
    pub command: Option<&'a str>,
    pub writes: bool,
}

impl<'a> Aim<'a> {
    pub fn of(command: &'a AgentCommand) -> Self {
        let common = |args: &'a CommonArgs| Self {
            location: args.location,
            destdir: args.destdir.as_ref(),
            ..Self::default()
        };
        let edit = |args: &'a super::edit_args::EditOptions| Self {
            location: args.location,
            destdir: args.destdir.as_ref(),
            command: None,
            writes: !args.dry_run,
        };
        match command {
            AgentCommand::Install { write, print_config, command } => Self {
                command: command.as_deref(),
                writes: !write.dry_run && !print_config,
                ..common(&write.common)
            },
            AgentCommand::Refresh(args) | AgentCommand::Uninstall(args) => {
                Self { writes: !args.dry_run, ..common(&args.common) }
            }
            AgentCommand::Status { common: args, .. }
            | AgentCommand::Doctor { common: args, .. } => common(args),
            AgentCommand::Add(args) => edit(&args.options),
            AgentCommand::Remove(args) => edit(&args.options),
            AgentCommand::Update(args) => edit(&args.options),
            AgentCommand::List(args) => {
                Self { location: args.location, destdir: args.destdir.as_ref(), ..Self::default() }
            }
            AgentCommand::Import(args) => {
                Self { location: args.location, writes: !args.dry_run, ..Self::default() }
            }
            AgentCommand::Sync(args) => Self {
                location: args.location,
                destdir: args.destdir.as_ref(),
                command: args.command.as_deref(),
                writes: !args.dry_run && !args.check && !args.print_config,
            },
            _ => Self::default(),
        }
    }

    /// `None` for a command at any other location.
    pub fn machine(&self, users: &Environment) -> Result<Option<Machine>> {
        if self.location != Some(Location::Managed) {
            if self.destdir.is_some() {
                bail!("`--destdir` is for a machine's set-up\n  Add `--location managed`.");
            }
            return Ok(None);
        }
        platform::create_files_for_all();
        let stage = self.destdir.map(|folder| {
            platform::canonicalize(folder)
                .with_context(|| format!("`--destdir` {} is no folder", folder.display()))
        });
        let environment = match stage.transpose()? {
            Some(stage) if stage.parent().is_some() => users.for_a_stage(stage),
            _ => users.for_the_machine(),
        };
        let program = match users.os {
            _ if environment.is_for_the_machine() => {
                std::env::current_exe()?.to_string_lossy().into_owned()
            }
            Os::Linux | Os::Mac => "/usr/local/bin/lwc".into(),
            Os::Windows => r"C:\Program Files\lwc\lwc.exe".into(),
        };
        if self.writes && self.command.is_none() && environment.is_for_the_machine() {
            parse_command(&program).map_err(|cause| anyhow::anyhow!("{program}: {cause}"))?;
        }
        Ok(Some(Machine { environment, program }))
    }
}
