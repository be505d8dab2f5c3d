//! `lwc agent update`: moves pins to where their refs point now.

use std::process::ExitCode;

use anyhow::Result;

use super::edit_args::{EditOptions, UpdateArgs};
use super::edited::{self, Edit};
use super::stop::Stop;
use crate::engine::{Engine, ManifestDraft};
use crate::nearest::did_you_mean;
use crate::package::{Package, PackageId};
use crate::refusal::Refusal;
use crate::supply::Fetching;

pub fn run(engine: &Engine, args: &UpdateArgs) -> Result<ExitCode> {
    let options = EditOptions {
        dry_run: args.options.dry_run || args.check,
        is_brief: args.check,
        ..args.options.clone()
    };
    engine.mends_lock.set(options.force);
    let code = edited::sync(engine, "update", &options, edit(engine, args))?;
    let setups = engine.setups();
    let mut packages = setups.iter().flat_map(|(_, it)| it.packages());
    Ok(if args.check && packages.any(Package::has_moved) { ExitCode::FAILURE } else { code })
}

fn edit<'e>(engine: &'e Engine<'e>, args: &UpdateArgs) -> std::result::Result<Edit<'e>, Stop> {
    let location = args.options.location();
    let draft = ManifestDraft::open_existing(engine, location)?;
    let locks: Result<Vec<_>, _> =
        engine.covered(location).into_iter().map(|it| engine.lock(it)).collect();
    let pinned = locks?.into_iter().flat_map(|lock| lock.pins).map(|pin| pin.package);
    let known: Vec<_> = draft
        .parsed()?
        .dependencies
        .iter()
        .map(|dependency| dependency.id())
        .chain(pinned)
        .collect();
    let names = || known.iter().map(|package| package.name());
    if let Some(unknown) = args.names.iter().find(|name| !names().any(|known| known == *name)) {
        let cause =
            format!("the manifest has no package `{unknown}`{}", did_you_mean(unknown, names()));
        return Err(Refusal::general(cause, "See what it has with `lwc agent list`").into());
    }
    let moving = if args.names.is_empty() {
        known
    } else {
        args.names.iter().map(|name| PackageId::named(name)).collect()
    };
    let mut edit = Edit::new(draft);
    look_for_newer_tags(engine, args, &moving, &mut edit)?;
    *engine.supplier.fetching.borrow_mut() = Fetching::Anew(moving.into_iter().collect());
    Ok(edit)
}

/// A tag stays where it is, so a package that is pinned to one would never hear of a release.
fn look_for_newer_tags(
    engine: &Engine,
    args: &UpdateArgs,
    moving: &[PackageId],
    edit: &mut Edit,
) -> std::result::Result<(), Stop> {
    let dependencies = edit.draft.parsed()?.dependencies;
    for mut dependency in dependencies.into_iter().filter(|it| moving.contains(&it.id())) {
        let Some(tag) = engine.newer_tag(args.options.location(), &dependency)? else { continue };
        let name = dependency.name.clone();
        if args.latest {
            edit.notes.push(format!("The `ref` of `{name}` moves to `{tag}`."));
            dependency.reference = Some(tag);
            edit.draft.set_table(["packages", &name], dependency.to_table())?;
        } else {
            edit.notes.push(format!(
                "`{name}` has a newer version, `{tag}`. `lwc agent update {name} --latest` moves to it."
            ));
        }
    }
    Ok(())
}
