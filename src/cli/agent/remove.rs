//! `lwc agent remove`: a package, a part or a host goes out of the manifest, and out of the hosts.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;

use super::edit_args::RemoveArgs;
use super::edited::{self, Edit};
use super::question::{Agreed, needs_a_yes};
use super::selection::select;
use super::stop::Stop;
use crate::engine::{Engine, ManifestDraft};
use crate::nearest::did_you_mean;
use crate::package::manifest::Manifest;
use crate::package::{Kind, Package, PackageId, Part, load};
use crate::refusal::Refusal;
use crate::supply::Fetching;

/// Something in the manifest that a name can stand for.
enum Removable {
    Package(String),
    /// A part that has a table of its own.
    Keyed(Box<Part>),
    Listed(&'static str, String),
    /// A part that a glob of this list matches.
    Matched(&'static str),
    /// A part of the manifest's package, by the name that the package gives it.
    OfPackage(PackageId, String),
}

struct Candidate {
    /// `package`, or a kind of part.
    what: &'static str,
    name: String,
    removable: Removable,
}

pub fn run(engine: &Engine, args: &RemoveArgs) -> Result<ExitCode> {
    edited::sync(engine, "remove", &args.options, edit(engine, args))
}

fn edit<'e>(engine: &'e Engine<'e>, args: &RemoveArgs) -> std::result::Result<Edit<'e>, Stop> {
    let location = args.options.location();
    let mut draft = ManifestDraft::open(engine, location)?;
    if draft.is_new() {
        return Err(Refusal::general(
            "there is no manifest here",
            "Check the folder and `--location`",
        )
        .into());
    }
    for (target, _) in select(engine, &args.host, &[location]) {
        if !draft.parsed()?.lists(target.id()) {
            return Err(Refusal::general(
                format!("the manifest does not list `{}`", target.id()),
                "Name one that it lists",
            )
            .into());
        }
        draft.remove_item("hosts", target.id())?;
    }
    let mut notes = Vec::new();
    let mut agreed = Agreed::new();
    for name in &args.names {
        let manifest = draft.parsed()?;
        // A package goes without a fetch, also when its server is gone for good.
        if manifest.dependencies.iter().any(|dependency| dependency.name == *name) {
            draft.remove_table(["packages", name])?;
            continue;
        }
        *engine.supplier.fetching.borrow_mut() = Fetching::Anew(BTreeSet::new());
        let packages = engine.packages_of(location, &manifest)?;
        let found = only_match(name, candidates(engine, args, &manifest, &packages)?);
        match found.map_err(|refusal| why_unknown(name, &packages).unwrap_or(refusal))? {
            Removable::Package(name) => draft.remove_table(["packages", &name])?,
            Removable::Keyed(part) => {
                notes.extend(engine.files_with_users_own(location, &part)?.iter().map(|file| {
                    format!("Your own entry for `{}` in {file} stays, and still runs. Delete it there to end it.", part.name)
                }));
                draft.remove_table([part.kind.nouns[1], &part.name])?
            }
            Removable::Listed(list, item) => draft.remove_item(list, &item)?,
            Removable::Matched(list) => {
                return Err(Refusal::general(
                    format!("`{name}` is matched by a glob of `{list}`"),
                    "Move it out of the glob's reach, or narrow the glob",
                )
                .into());
            }
            Removable::OfPackage(package, part) => {
                let Some(mut dependency) =
                    manifest.dependencies.into_iter().find(|dependency| dependency.id() == package)
                else {
                    continue;
                };
                // Taking a part out of what the team has agreed to needs no new yes.
                if packages.iter().any(|it| it.id == package && !needs_a_yes(it, &agreed)) {
                    agreed.insert(package, dependency.allow.clone());
                }
                if !dependency.only.as_mut().is_some_and(|only| only.remove(&part)) {
                    dependency.except.insert(part);
                }
                draft.set_table(["packages", &dependency.name], dependency.to_table())?;
            }
        }
    }
    *engine.supplier.fetching.borrow_mut() = Fetching::Anew(BTreeSet::new());
    Ok(Edit { notes, agreed, ..Edit::new(draft) })
}

/// For a name that `list` may show, although the manifest has nothing by it.
fn why_unknown(name: &str, packages: &[Package]) -> Option<Refusal> {
    let inner = packages.iter().find(|package| package.id.name() == name);
    match inner.and_then(|package| package.parent) {
        Some(outer) => Some(Refusal::general(
            format!("`{name}` comes with the package `{}`", outer.name()),
            "Name that package, or single parts",
        )),
        None => packages.iter().find_map(|package| package.unavailable.clone()),
    }
}

fn candidates(
    engine: &Engine,
    args: &RemoveArgs,
    manifest: &Manifest,
    packages: &[Package],
) -> std::result::Result<Vec<Candidate>, Refusal> {
    let candidate = |what, name: &str, removable| Candidate { what, name: name.into(), removable };
    let mut all: Vec<_> = manifest
        .dependencies
        .iter()
        .map(|it| candidate("package", &it.name, Removable::Package(it.name.clone())))
        .collect();
    all.extend(
        manifest.parts.iter().map(|part| {
            candidate(part.kind.name, &part.name, Removable::Keyed(part.clone().into()))
        }),
    );
    // By the path alone, so that an item whose source is gone can be taken out too.
    for (listed, paths) in engine.listed_paths(args.options.location(), manifest)? {
        let Some(listing) = &listed.kind.listing else { continue };
        // A file's own name may have a bracket.
        let is_glob = load::is_glob(&listed.pattern)
            && !paths.iter().any(|path| path.ends_with(listed.pattern.trim_start_matches("~/")));
        let removable = || {
            if is_glob {
                Removable::Matched(listing.key)
            } else {
                Removable::Listed(listing.key, listed.pattern.clone())
            }
        };
        all.push(candidate(
            listed.kind.name,
            &listed.pattern,
            Removable::Listed(listing.key, listed.pattern.clone()),
        ));
        let names = paths.iter().filter_map(|path| match path.is_file() {
            true => Some(load::stem(path)),
            false => Some(path.file_name()?.to_str()?.into()),
        });
        let names = names.filter(|name| *name != listed.pattern);
        all.extend(names.map(|name| candidate(listed.kind.name, &name, removable())));
    }
    for package in packages {
        let mut outermost = std::iter::successors(Some(package), |inner| {
            packages.iter().find(|outer| Some(outer.id) == inner.parent)
        });
        let Some(dependency) = outermost.find_map(|it| {
            manifest.dependencies.iter().find(|dependency| dependency.id() == it.id)
        }) else {
            continue;
        };
        let taken = package.offered.iter().filter(|(_, name)| dependency.takes(name));
        let of_package = |(kind, name): &(&'static Kind, String)| {
            candidate(
                kind.name,
                dependency.rename.get(name).unwrap_or(name),
                Removable::OfPackage(dependency.id(), name.clone()),
            )
        };
        all.extend(taken.map(of_package));
    }
    Ok(all)
}

/// `given` is a name, or `KIND:NAME`.
fn only_match(
    given: &str,
    mut candidates: Vec<Candidate>,
) -> std::result::Result<Removable, Refusal> {
    let full_name = |candidate: &Candidate| format!("{}:{}", candidate.what, candidate.name);
    let meant = did_you_mean(given, candidates.iter().map(|candidate| candidate.name.as_str()));
    candidates.retain(|candidate| candidate.name == given || full_name(candidate) == given);
    candidates.dedup_by(|a, b| a.what == b.what);
    if candidates.len() > 1 {
        let names: Vec<_> =
            candidates.iter().map(|candidate| format!("`{}`", full_name(candidate))).collect();
        return Err(Refusal::general(
            format!("several things are called `{given}`"),
            format!("Name one of {}", names.join(", ")),
        ));
    }
    let missing = || {
        Refusal::general(
            format!("the manifest has no package or part `{given}`{meant}"),
            "See what it has with `lwc agent list`",
        )
    };
    candidates.pop().map(|candidate| candidate.removable).ok_or_else(missing)
}
