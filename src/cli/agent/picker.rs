//! The questions of an install or uninstall on a terminal with no host named.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use dialoguer::console::Term;
use dialoguer::{Confirm, MultiSelect, Select};

use super::report::{HostReport, verb};
use super::selection::{Choice, detection, everything_asked_for};
use super::words::effect;
use crate::engine::{Action, Engine, Request, Selected, State};
use crate::fragment::{Location, Skip};
use crate::supply::Entry;
use crate::targets::REGISTRY;
use crate::text::one_line;

pub fn is_possible() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// `None` if the user backs out. Nothing is written here.
pub fn pick(
    engine: &Engine,
    request: &Request,
    location: Option<Location>,
    confirms: bool,
) -> Result<Option<Vec<Selected>>> {
    guarded(|| ask(engine, request, location, confirms))
}

pub fn agrees(question: &str) -> Result<bool> {
    Ok(Confirm::new().with_prompt(question).default(false).interact_opt()? == Some(true))
}

/// The names of the ticked plugins. `None` if the user backs out.
pub fn pick_plugins(entries: &[Entry]) -> Result<Option<Vec<String>>> {
    let label = |entry: &Entry| {
        format!("{:30} {}", one_line(&entry.name), entry.summary)
            .chars()
            .take(72)
            .collect::<String>()
    };
    let list = MultiSelect::new()
        .with_prompt("Plugins to add (space ticks, enter goes on)")
        .items(entries.iter().map(label));
    let ticked = guarded(|| Ok(list.report(false).max_length(20).interact_opt()?))?
        .filter(|ticked| !ticked.is_empty());
    Ok(ticked.map(|ticked| ticked.into_iter().map(|index| entries[index].name.clone()).collect()))
}

/// The prompts hide the cursor, and Ctrl-C would leave it hidden.
fn guarded<T>(ask: impl FnOnce() -> Result<T>) -> Result<T> {
    // This fails if an earlier question has set the same handler.
    let _ = ctrlc::set_handler(|| interrupted());
    let answer = ask();
    if let Err(error) = &answer
        && let Some(dialoguer::Error::IO(error)) = error.downcast_ref()
        && error.kind() == std::io::ErrorKind::Interrupted
    {
        interrupted();
    }
    answer
}

fn interrupted() -> ! {
    let terminal = Term::stderr();
    let _ = terminal.show_cursor().and_then(|()| terminal.write_line(""));
    std::process::exit(130)
}

fn ask(
    engine: &Engine,
    request: &Request,
    location: Option<Location>,
    confirms: bool,
) -> Result<Option<Vec<Selected>>> {
    let mut hosts: Vec<_> =
        REGISTRY.iter().zip(reasons_to_tick(engine, request.action, location)).collect();
    hosts.sort_by_key(|(_, reason)| reason.is_none());
    let items = hosts.iter().map(|(target, reason)| {
        (
            format!("{:32} {}", target.name(), one_line(reason.as_deref().unwrap_or(""))),
            reason.is_some(),
        )
    });
    let prompt = format!("Hosts to {} (space ticks, enter goes on)", verb(request.action));
    let ticked =
        MultiSelect::new().with_prompt(prompt).items_checked(items).report(false).interact_opt()?;
    let Some(ticked) = ticked.filter(|ticked| !ticked.is_empty()) else { return Ok(None) };
    let Some(location) = location.map_or_else(|| ask_location(engine), |given| Ok(Some(given)))?
    else {
        return Ok(None);
    };
    let choices: Vec<_> =
        ticked.into_iter().map(|index| Choice::Host(hosts[index].0.id())).collect();
    let selection = everything_asked_for(engine, &choices, Some(location));
    if !confirms {
        return Ok(Some(selection));
    }
    let preview = Request { dry_run: true, ..request.clone() };
    let outcomes = engine.run(&selection, &preview)?;
    let terminal = Term::stderr();
    for report in HostReport::all(engine, outcomes, Some(&preview)) {
        terminal.write_line(&report.title())?;
        let changes = report.done.changes.iter();
        let lines = changes
            .map(|change| format!("to be {}: {}", effect(change), report.display(&change.path)));
        let lines: Vec<_> =
            lines.chain(report.error().map(|error| format!("refused: {error}"))).collect();
        for line in if lines.is_empty() { vec!["nothing to change".into()] } else { lines } {
            terminal.write_line(&format!("  {}", one_line(&line)))?;
        }
    }
    let is_confirmed = Confirm::new().with_prompt("Go ahead?").default(true).interact_opt()?;
    Ok((is_confirmed == Some(true)).then_some(selection))
}

/// For each host: what detected it, or for an uninstall where it is installed.
fn reasons_to_tick(
    engine: &Engine,
    action: Action,
    location: Option<Location>,
) -> Vec<Option<String>> {
    if action != Action::Uninstall {
        return REGISTRY.iter().map(|target| detection(engine, *target)).collect();
    }
    let mut outcomes = engine.survey(&everything_asked_for(engine, &[], location), &Skip::new());
    outcomes.retain(|outcome| {
        outcome.status.as_ref().is_ok_and(|status| status.state != State::Absent)
    });
    let locations = |id| {
        let own = outcomes.iter().filter(|outcome| outcome.selected.0.id() == id);
        own.map(|outcome| outcome.selected.1.location.name().to_string())
            .reduce(|a, b| format!("{a}, {b}"))
    };
    REGISTRY.iter().map(|target| locations(target.id())).collect()
}

fn ask_location(engine: &Engine) -> dialoguer::Result<Option<Location>> {
    let Ok(project) = engine.site(Location::Local) else { return Ok(Some(Location::Global)) };
    let project = one_line(&engine.environment.display(project.root));
    let items = [
        "global: for you, in every project".to_string(),
        format!("local: in {project}, for all who clone it"),
    ];
    let index = Select::new()
        .with_prompt("Location")
        .items(items)
        .default(0)
        .report(false)
        .interact_opt()?;
    Ok(index.map(|index| Location::BOTH[index]))
}
