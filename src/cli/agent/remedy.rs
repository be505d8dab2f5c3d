//! The next step after a refusal, with the command that takes it.

use std::fmt;
use std::path::Path;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::{Location, Skip};
use crate::refusal::{Refusal, Remedy};
use crate::scope::Scope;

/// An `lwc agent` command, as a message tells the user to run it.
#[derive(Clone)]
pub struct CommandLine {
    pub verb: &'static str,
    pub hosts: Vec<&'static str>,
    /// `None` where the command is about no one location.
    pub location: Option<Location>,
    /// The `--destdir` of a machine's command, without which it would write the real machine.
    pub stage: Option<&'static Path>,
    pub skip: Skip,
    /// Whether it is the command that has just been run.
    pub is_repeated: bool,
}

impl CommandLine {
    pub fn new(engine: &Engine, verb: &'static str, location: impl Into<Option<Location>>) -> Self {
        let location = location.into();
        Self {
            verb,
            hosts: Vec::new(),
            location,
            stage: location.and_then(|location| engine.scope(location).stage()),
            skip: Skip::new(),
            is_repeated: false,
        }
    }

    pub fn repeated(self) -> Self {
        Self { is_repeated: true, ..self }
    }

    /// The location that it takes without `--location`.
    fn default_location(&self) -> Option<Location> {
        match self.verb {
            "install" | "uninstall" | "status" => Some(Location::Global),
            "refresh" => None,
            _ => Some(Location::Local),
        }
    }

    /// What gets the command through.
    pub fn remedy(&self, refusal: &Refusal, environment: &Environment) -> String {
        let again = if self.is_repeated { " again" } else { "" };
        let is_uninstall = self.verb == "uninstall";
        let effect = if is_uninstall { "remove" } else { "replace" };
        let by_force = format!("To {effect} it after a backup, run `{self} --force`.");
        match &refusal.remedy {
            Remedy::FixFile => format!("Fix the file, then run `{self}`{again}."),
            Remedy::First(step) => format!("{step}, then run `{self}`{again}."),
            Remedy::Instead(step) => format!("{step}."),
            Remedy::Force => by_force,
            Remedy::ByHand => {
                let is_of_manifest = self.default_location() == Some(Location::Local);
                let printing =
                    Self { verb: if is_of_manifest { "sync" } else { "install" }, ..self.clone() };
                let (what, skip) = match is_uninstall {
                    true => ("take out", ""),
                    false => ("add", "; `--skip` leaves a surface out"),
                };
                format!("To see what to {what} by hand, run `{printing} --print-config`{skip}.")
            }
            Remedy::Agree => {
                format!(
                    "Read what is shown above. To agree to it, run `{self}`{again} with `--yes`."
                )
            }
            Remedy::OtherRef => format!("Name one that it has, then run `{self}`{again}."),
            Remedy::MendLock => {
                // A project without a manifest has no `sync`, and only `sync` writes a pin.
                let manifest = refusal.path.as_ref().map(|file| file.with_extension("toml"));
                let has_manifest = manifest.as_ref().is_none_or(|file| file.exists());
                let verb = if has_manifest { "sync" } else { "refresh" };
                let user = environment.home.as_ref().map(|home| Scope::new(Location::Global, home));
                let mut outside = user.into_iter().chain([Scope::managed(environment)]);
                let owner = outside.find(|scope| manifest == Some(scope.manifest()));
                let option = owner.map(|scope| scope.sync_option()).unwrap_or_default();
                format!(
                    "Run `lwc agent {verb} --force{option}` to write the lock anew with the same pins."
                )
            }
            Remedy::Rename(part) => {
                format!("To have both, add the package with `--rename {part}=NAME`. {by_force}")
            }
            Remedy::EditSource(sources) => {
                let sources: Vec<_> =
                    sources.iter().map(|source| environment.display(source)).collect();
                format!("Edits belong in its source, {}. {by_force}", sources.join(" or "))
            }
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "lwc agent {}", self.verb)?;
        // Their arguments may hold a secret, and are never printed.
        if matches!(self.verb, "add" | "remove") {
            return out.write_str(" …");
        }
        if matches!(self.verb, "install" | "uninstall" | "refresh" | "status") {
            self.hosts.iter().try_for_each(|host| write!(out, " {host}"))?;
        }
        if let Some(location) = self.location.filter(|it| Some(*it) != self.default_location()) {
            write!(out, " --location {}", location.name())?;
        }
        if let Some(stage) = self.stage {
            write!(out, " --destdir {}", stage.display())?;
        }
        let skipped = Vec::from_iter(self.skip.iter().map(|surface| surface.name())).join(",");
        if skipped.is_empty() { Ok(()) } else { write!(out, " --skip {skipped}") }
    }
}
