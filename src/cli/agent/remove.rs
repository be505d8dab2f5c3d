//! `lwc agent remove`: a package, a part or a host goes out of the manifest, and out of the hosts.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;

use super::edit_args::RemoveArgs;
use super::edited::{self, Edit};
use super::question::needs_a_yes;
use super::selection::select;
use super::stop::Stop;
use crate::engine::{Engine, ListedParts, ManifestDraft};
use crate::fragment::Location;
use crate::nearest::did_you_mean;
use crate::package::manifest::{Dependency, Listed, Manifest};
use crate::package::{Package, PackageId, Part, PartId, Selector};
use crate::refusal::Refusal;
use crate::supply::Fetching;

/// A part under a name that the user may know it by, and what puts it in the manifest.
struct Candidate<'m> {
    id: PartId,
    entry: Entry<'m>,
}

#[derive(Clone, Copy)]
enum Entry<'m> {
    /// It has a table of its own.
    Table(&'m Part),
    /// It is this item of a list of paths.
    Item(&'m Listed),
    /// This item is a glob that matches it.
    Glob(&'m Listed),
    /// It comes with this package, which has it under this name before any `rename`.
    Package(&'m Dependency, &'m PartId),
}

pub fn run(engine: &Engine, args: &RemoveArgs) -> Result<ExitCode> {
    edited::sync(engine, "remove", &args.options, edit(engine, args))
}

fn edit<'e>(engine: &'e Engine<'e>, args: &RemoveArgs) -> std::result::Result<Edit<'e>, Stop> {
    let location = args.options.location();
    let mut edit = Edit::new(ManifestDraft::open_existing(engine, location)?);
    for (target, _) in select(engine, &args.host, &[location]) {
        if !edit.draft.parsed()?.lists(target.id()) {
            let cause = format!("the manifest does not list `{}`", target.id());
            return Err(Refusal::general(cause, "Name one that it lists").into());
        }
        edit.draft.remove_item("hosts", target.id())?;
    }
    *engine.supplier.fetching.borrow_mut() = Fetching::Anew(BTreeSet::new());
    for name in &args.names {
        let manifest = edit.draft.parsed()?;
        let package = name.strip_prefix("package:").unwrap_or(name);
        // A package goes without a fetch, also when its server is gone for good.
        if manifest.dependencies.iter().any(|dependency| dependency.name == package) {
            edit.draft.remove_table(["packages", package])?;
        } else {
            remove_part(engine, location, &manifest, name, &mut edit)?;
        }
    }
    Ok(edit)
}

fn remove_part(
    engine: &Engine,
    location: Location,
    manifest: &Manifest,
    name: &str,
    edit: &mut Edit,
) -> std::result::Result<(), Refusal> {
    let packages = engine.packages_of(location, manifest)?;
    let candidates = candidates(engine, location, manifest, &packages)?;
    let entry = only_entry(name, &candidates)?;
    match entry.ok_or_else(|| why_unknown(name, &packages, &candidates))? {
        Entry::Table(part) if part.policy().is_some() => Err(Refusal::settled_by(
            "no command takes a policy out",
            "Delete `[policy]` from the manifest, and run `lwc agent sync`",
        )),
        Entry::Table(part) => {
            edit.notes.extend(engine.files_with_users_own(location, part)?.iter().map(|file| {
                format!("Your own entry for `{}` in {file} stays, and still runs. Delete it there to end it.", part.name)
            }));
            edit.draft.remove_table([part.kind.nouns[1], &part.name])
        }
        Entry::Item(listed) => edit.draft.remove_item(listed.key(), &listed.pattern),
        Entry::Glob(listed) => Err(Refusal::general(
            format!("`{name}` is matched by a glob of `{}`", listed.key()),
            "Move it out of the glob's reach, or narrow the glob",
        )),
        Entry::Package(dependency, part) => {
            // Taking a part out of what the team has agreed to needs no new yes.
            if packages.iter().any(|it| it.id == dependency.id() && !needs_a_yes(it, &edit.agreed))
            {
                edit.agreed.insert(dependency.id(), dependency.allow.clone());
            }
            let family = packages.iter().filter(|it| outermost(it, &packages) == dependency.id());
            let offered: Vec<_> = family.flat_map(|package| package.offered.clone()).collect();
            let mut dependency = dependency.clone();
            dependency.leave_out(part, &offered);
            edit.draft.set_table(["packages", &dependency.name], dependency.to_table())
        }
    }
}

fn only_entry<'m>(
    name: &str,
    candidates: &[Candidate<'m>],
) -> std::result::Result<Option<Entry<'m>>, Refusal> {
    let Some(id) = Selector::from(name).the_one_of(candidates.iter().map(|it| &it.id))? else {
        return Ok(None);
    };
    // Two files in different folders can give one name, and then only their paths tell them apart.
    let entries = candidates.iter().filter(|it| it.id == *id).map(|it| it.entry);
    let item = |entry| if let Entry::Item(listed) = entry { Some(&listed.pattern) } else { None };
    let items: BTreeSet<_> = entries.clone().filter_map(item).map(|it| format!("`{it}`")).collect();
    if items.len() > 1 {
        let fix = format!("Name one of {}", Vec::from_iter(items).join(", "));
        return Err(Refusal::general(format!("several things are called `{name}`"), fix));
    }
    Ok(entries.min_by_key(|entry| matches!(entry, Entry::Glob(_))))
}

fn why_unknown(name: &str, packages: &[Package], candidates: &[Candidate]) -> Refusal {
    let inner = packages.iter().find(|package| package.id.name() == name);
    if let Some(outer) = inner.and_then(|package| package.parent) {
        let cause = format!("`{name}` comes with the package `{}`", outer.name());
        return Refusal::general(cause, "Name that package, or single parts");
    }
    packages.iter().find_map(|package| package.unavailable.clone()).unwrap_or_else(|| {
        let mut meant = Selector::from(name).did_you_mean(candidates.iter().map(|it| &it.id));
        if meant.is_empty() {
            meant = did_you_mean(name, packages.iter().map(|package| package.id.name()));
        }
        let cause = format!("the manifest has no package or part `{name}`{meant}");
        Refusal::general(cause, "See what it has with `lwc agent list`")
    })
}

/// The package of the manifest that brings this one, which may be itself.
fn outermost(package: &Package, packages: &[Package]) -> PackageId {
    let outer = packages.iter().find(|outer| Some(outer.id) == package.parent);
    outer.map_or(package.id, |outer| outermost(outer, packages))
}

fn candidates<'m>(
    engine: &Engine,
    location: Location,
    manifest: &'m Manifest,
    packages: &'m [Package],
) -> std::result::Result<Vec<Candidate<'m>>, Refusal> {
    let with_table =
        |part| Candidate { entry: Entry::Table(part), id: part.id_in(PackageId::TEAM) };
    let mut all: Vec<_> = manifest.parts.iter().map(with_table).collect();
    // By the path alone, so that an item whose source is gone can be taken out too.
    for ListedParts { listed, is_glob, ids } in engine.listed_parts(location, manifest)? {
        let as_written = PartId::new(PackageId::TEAM, listed.kind, &listed.pattern);
        let entry = if is_glob { Entry::Glob(listed) } else { Entry::Item(listed) };
        all.push(Candidate { id: as_written, entry: Entry::Item(listed) });
        all.extend(ids.into_iter().map(|id| Candidate { id, entry }));
    }
    for package in packages {
        let outermost = outermost(package, packages);
        for dependency in manifest.dependencies.iter().filter(|it| it.id() == outermost) {
            for part in package.offered.iter().filter(|part| dependency.takes(part)) {
                let name = dependency.new_name(part).unwrap_or(&part.name);
                let id = PartId::new(part.package, part.kind, name);
                all.push(Candidate { id, entry: Entry::Package(dependency, part) });
            }
        }
    }
    Ok(all)
}
