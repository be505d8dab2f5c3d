//! `lwc agent import`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::args::ImportArgs;
use super::diff;
use super::remedy::CommandLine;
use super::screen::{BOLD, PLAIN, Screen};
use super::selection::select;
use super::words::effect;
use crate::cli::output;
use crate::engine::{Engine, Imported};
use crate::fragment::Location;
use crate::package::kinds;
use crate::text::some_of;

pub fn run(engine: &Engine, args: &ImportArgs) -> Result<ExitCode> {
    let location = args.location.unwrap_or(Location::Local);
    let named: Vec<_> =
        select(engine, &args.hosts, &[location]).into_iter().map(|(target, _)| target).collect();
    let result = engine.import(&named, location, args.private, args.dry_run);
    let error = result.as_ref().err().map(|refusal| {
        let next = CommandLine::new(engine, "import", location)
            .repeated()
            .remedy(refusal, engine.environment);
        format!("{}\n  Nothing was changed. {next}", refusal.describe(engine.environment))
    });
    let imported = result.unwrap_or_default();
    let name =
        engine.site(location).map(|site| site.display(&imported.manifest)).unwrap_or_default();
    let diff = imported
        .change
        .as_ref()
        .filter(|_| args.dry_run)
        .map(|change| diff::of_additions(&name, change));
    if args.json {
        let changes = imported.change.iter().map(|change| json!({"path": change.path.to_string_lossy(), "effect": effect(change), "diff": diff}));
        output::json(&json!({
            "manifest": imported.manifest.to_string_lossy(),
            "hosts": imported.hosts,
            "servers": imported.servers,
            "skills": imported.skills,
            "parts": imported.parts.iter().map(|(kind, name)| json!({"kind": kind.name, "name": name})).collect::<Vec<_>>(),
            "variables": imported.variables,
            "changes": changes.collect::<Vec<_>>(),
            "notes": imported.notes,
            "warnings": engine.warnings(),
            "error": error,
        }))?;
    } else if error.is_none() {
        output::styled(
            &summary(&imported, &name, diff, &CommandLine::new(engine, "sync", location)).0,
        )?;
    }
    engine.warnings().iter().for_each(|warning| output::warning(warning));
    error.iter().for_each(|error| output::error(error));
    Ok(if error.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn summary(imported: &Imported, name: &str, diff: Option<String>, sync: &CommandLine) -> Screen {
    let mut screen = Screen::default();
    let headline = match &imported.change {
        None => "nothing to add",
        Some(_) if diff.is_some() => "would change",
        Some(change) => effect(change),
    };
    screen.put(BOLD, name).line(PLAIN, &format!(": {headline}"));
    let hosts: Vec<_> = imported.hosts.iter().map(|id| id.to_string()).collect();
    for (lead, names) in [
        ("  hosts:   ", &hosts),
        ("  servers: ", &imported.servers),
        ("  skills:  ", &imported.skills),
    ] {
        if !names.is_empty() {
            screen.paragraph(lead, &names.join(", "));
        }
    }
    for kind in kinds::ALL {
        let names =
            imported.parts.iter().filter(|(of, _)| *of == kind).map(|(_, name)| name.clone());
        let names: Vec<_> = names.collect();
        if !names.is_empty() {
            screen.paragraph(
                &format!("  {:<8} ", format!("{}:", kind.surface.name())),
                &some_of(&names),
            );
        }
    }
    imported.notes.iter().for_each(|note| screen.paragraph("  note: ", note));
    if !imported.variables.is_empty() {
        screen.paragraph("  to set:  ", &format!(
            "{}. The values stay in the files above until `sync` backs those up. Where one is no secret, \
             put it back in the manifest, and list its name in the server's `literal` if `sync` objects.",
            imported.variables.join(", ")
        ));
    }
    match diff {
        Some(diff) => {
            screen.gap();
            screen.put(PLAIN, &diff).line(PLAIN, "\nNothing was written.")
        }
        None if imported.change.is_some() => {
            screen.gap();
            screen.line(PLAIN, &format!("Next: read it, then run `{sync}`."))
        }
        None => {}
    }
    screen
}
