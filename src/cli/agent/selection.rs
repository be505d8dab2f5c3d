//! Turns the hosts and the location that the user named into a list of installs.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;

use crate::engine::{Engine, Selected};
use crate::fragment::Location;
use crate::nearest::did_you_mean;
use crate::targets::{self, AgentTarget, REGISTRY};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    All,
    Detected,
    Host(&'static str),
}

/// What shows that a host is on this machine.
pub fn detection(engine: &Engine, target: &dyn AgentTarget) -> Option<String> {
    target.detect(&engine.site(Location::Global).ok()?)
}

/// In the registry's order, whatever the order of `choices`, so that results do not depend on it.
pub fn select(engine: &Engine, choices: &[Choice], locations: &[Location]) -> Vec<Selected> {
    let is_chosen = |target: &&dyn AgentTarget| {
        choices.iter().any(|choice| match choice {
            Choice::All => true,
            Choice::Detected => detection(engine, *target).is_some(),
            Choice::Host(id) => *id == target.id(),
        })
    };
    let chosen = REGISTRY.iter().copied().filter(is_chosen);
    let scopes: Vec<_> = locations.iter().flat_map(|location| engine.covered(*location)).collect();
    chosen.flat_map(|target| scopes.iter().map(move |scope| (target, *scope))).collect()
}

/// The named location, else each that exists here.
pub fn locations(engine: &Engine, named: Option<Location>) -> Vec<Location> {
    let exists =
        |location: &Location| *location == Location::Global || engine.site(*location).is_ok();
    named.map_or_else(
        || Location::BOTH.into_iter().filter(exists).collect(),
        |location| vec![location],
    )
}

/// With no host named, every host; with no location, both.
pub fn everything_asked_for(
    engine: &Engine,
    choices: &[Choice],
    location: Option<Location>,
) -> Vec<Selected> {
    select(
        engine,
        if choices.is_empty() { &[Choice::All] } else { choices },
        &locations(engine, location),
    )
}

fn names() -> impl Iterator<Item = &'static str> + Clone {
    REGISTRY.iter().map(|target| target.id()).chain(["auto", "all"])
}

#[derive(Clone)]
pub struct ChoiceParser;

impl TypedValueParser for ChoiceParser {
    type Value = Choice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Choice, clap::Error> {
        let given = crate::text::one_line(&value.to_string_lossy()).to_lowercase();
        match (given.as_str(), targets::find(&given)) {
            ("all", _) => Ok(Choice::All),
            ("auto", _) => Ok(Choice::Detected),
            (_, Some(target)) => Ok(Choice::Host(target.id())),
            (_, None) => {
                let meant = did_you_mean(&given, names());
                let known = names().collect::<Vec<_>>().join(", ");
                let message = format!("unknown target `{given}`{meant}\n  Targets: {known}");
                Err(command.clone().error(ErrorKind::InvalidValue, message))
            }
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(names().map(PossibleValue::new)))
    }
}
