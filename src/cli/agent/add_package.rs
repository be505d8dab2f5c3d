//! `lwc agent add SOURCE`: from what was typed to the manifest's tables, one for each package.

use std::path::Path;

use serde_json::json;

use super::add_options::GivenOptions;
use super::edit_args::AddArgs;
use super::edited::Edit;
use super::picker;
use super::screen::{BOLD, PLAIN, Screen};
use super::stop::Stop;
use crate::cli::output;
use crate::engine::{Engine, ManifestDraft};
use crate::fragment::Location;
use crate::nearest::did_you_mean;
use crate::package::manifest::{Dependency, check_package_name};
use crate::package::source::Source;
use crate::package::{Package, PackageId, PartId, Selector};
use crate::platform;
use crate::refusal::{Refusal, Remedy};
use crate::supply::Entry;
use crate::text::{one_line, some_of, with_slashes};

pub struct Added {
    pub names: Vec<PackageId>,
    /// Several plugins of a marketplace were chosen at once.
    pub is_several: bool,
}

pub fn add(
    engine: &Engine,
    args: &AddArgs,
    source: &str,
    draft: &mut ManifestDraft,
) -> Result<Added, Stop> {
    let known = draft.parsed()?.dependencies;
    // A package of the manifest can be named, to give it further options.
    let (whole, plugins) = match known.iter().find(|known| known.name == source) {
        Some(named) if !engine.environment.working_dir.join(source).exists() => {
            (named.clone(), Vec::new())
        }
        _ => {
            let (whole, entries) = look_up(engine, args, source, &known)?;
            (whole, choose(args, &entries)?)
        }
    };
    let is_several = plugins.len() > 1;
    if is_several && args.name.is_some() {
        return Err(Stop::Usage(
            "`--name` is for one package, and several plugins are chosen".into(),
        ));
    }
    let mut options = GivenOptions::parse(&args.plugin_options)?;
    let (mut names, mut empty) = (Vec::new(), Vec::new());
    for new in by_plugin(whole, plugins) {
        let mut dependency = with_options(new, args, &known)?;
        let whole = Dependency { only: None, except: Default::default(), ..dependency.clone() };
        let contents = match engine.preview(args.options.location(), &whole) {
            // One broken entry does not keep a whole marketplace out.
            Err(refusal) if is_several && args.plugin.is_empty() => {
                engine.warn(format!("{}, so it is not added", refusal.cause));
                continue;
            }
            contents => contents?,
        };
        contents.iter().take(1).for_each(|package| options.apply(engine, package, &mut dependency));
        let offered: Vec<_> = contents.into_iter().flat_map(|package| package.offered).collect();
        if !is_several {
            refuse_unknown_parts(&dependency.name, args, &offered)?;
        } else if offered.is_empty() && args.only.is_empty() {
            empty.push(dependency.name.clone());
        }
        let mut dependency = with_choices(dependency, args, &offered)?;
        if is_several {
            keep_own_selectors(&mut dependency, &offered);
            if !offered.iter().any(|part| dependency.takes(part)) {
                continue;
            }
        }
        refuse_a_name_in_use(&dependency, &offered)?;
        draft.set_table(["packages", &dependency.name], dependency.to_table())?;
        engine.supplier.added.borrow_mut().insert(dependency.id());
        names.push(dependency.id());
    }
    options.refuse_unknown()?;
    if !empty.is_empty() {
        let plugins = args.options.form().detail.list(&empty);
        engine.warn(format!("not added, as they have no part that lwc carries: {plugins}"));
    }
    if names.is_empty() {
        return Err(Refusal::general(
            "none of these plugins has such a part",
            "See what they have with `--list`",
        )
        .into());
    }
    Ok(Added { names, is_several })
}

/// The source as one package, and the plugins to choose from if it is a marketplace.
fn look_up(
    engine: &Engine,
    args: &AddArgs,
    text: &str,
    known: &[Dependency],
) -> Result<(Dependency, Vec<Entry>), Stop> {
    let location = args.options.location();
    let root = engine.real_root(location)?;
    let folder = |text: &str| {
        let real = platform::canonicalize(&engine.environment.working_dir.join(text))
            .ok()
            .filter(|real| real.is_dir() && !text.is_empty())?;
        Some(match (real.strip_prefix(&root), location) {
            (Ok(inside), _) if inside == Path::new("") => ".".into(),
            (Ok(inside), Location::Global) => format!("~/{}", with_slashes(inside)),
            (Ok(inside), Location::Local | Location::Personal | Location::Managed) => {
                with_slashes(inside)
            }
            (Err(_), _) => real.to_string_lossy().into_owned(),
        })
    };
    let mut source = Source::parse(text, folder).map_err(|cause| {
        let cause = format!("the manifest has no such package, and as a source {cause}");
        Refusal::general(cause, "Check its spelling")
    })?;
    if let (Some(plain), Some(with_token)) = (&source.git, &source.git_with_token) {
        engine.warn("the token in the address is used this once and not saved; later fetches use git's own credentials");
        *engine.supplier.token.borrow_mut() = Some((plain.clone(), with_token.clone()));
    }
    let mut first_refusal = None;
    loop {
        let mut dependency = Dependency {
            name: package_name(source.name()),
            git: source.git.clone(),
            reference: source.reference.clone(),
            path: source.path.clone(),
            ..Dependency::default()
        };
        dependency.check_source().map_err(|(key, cause)| {
            Refusal::general(format!("the source's `{key}` {cause}"), "Change it")
        })?;
        // What the manifest has already is looked at as it is pinned.
        let same = known.iter().find(|known| {
            known.has_source_of(&Dependency { plugin: known.plugin.clone(), ..dependency.clone() })
                && dependency
                    .reference
                    .as_ref()
                    .is_none_or(|given| known.reference.as_ref() == Some(given))
        });
        let probe = Dependency {
            plugin: args.plugin.first().cloned(),
            ..same.unwrap_or(&dependency).clone()
        };
        match engine.plugins_of(location, &probe) {
            Ok(entries) => {
                return Ok((Dependency { reference: probe.reference, ..dependency }, entries));
            }
            Err(refusal) if refusal.remedy == Remedy::OtherRef && source.lengthen_reference() => {
                first_refusal.get_or_insert(refusal);
            }
            Err(refusal) => {
                return Err(first_refusal
                    .filter(|_| refusal.remedy == Remedy::OtherRef)
                    .unwrap_or(refusal)
                    .into());
            }
        }
    }
}

/// A package for each plugin, or the whole source where it has none.
fn by_plugin(whole: Dependency, plugins: Vec<String>) -> Vec<Dependency> {
    if plugins.is_empty() {
        return vec![whole];
    }
    let of_plugin = |plugin: String| Dependency {
        name: package_name(&plugin),
        plugin: Some(plugin),
        ..whole.clone()
    };
    plugins.into_iter().map(of_plugin).collect()
}

/// A name from a repository or a marketplace, made fit for a package.
fn package_name(given: &str) -> String {
    let words = given
        .split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-").trim_matches('.').to_string();
    if check_package_name(&name).is_ok() {
        name
    } else {
        format!("{name}-package").trim_start_matches('-').into()
    }
}

/// The names of the plugins to add. None where the source is no marketplace.
fn choose(args: &AddArgs, entries: &[Entry]) -> Result<Vec<String>, Stop> {
    let names = || entries.iter().map(|entry| entry.name.as_str());
    if let Some(unknown) =
        args.plugin.iter().find(|name| !entries.iter().any(|it| it.is_called(name)))
    {
        let cause =
            format!("the source has no plugin `{unknown}`{}", did_you_mean(unknown, names()));
        return Err(Refusal::general(cause, "See what it has with `--list`").into());
    }
    let inside: Vec<_> =
        entries.iter().filter(|entry| entry.is_inside()).map(|entry| entry.name.clone()).collect();
    if !args.plugin.is_empty() {
        Ok(args.plugin.clone())
    } else if entries.len() <= 1 {
        Ok(names().map(String::from).collect())
    } else if !inside.is_empty() && (args.options.yes || !args.only.is_empty()) {
        Ok(inside)
    } else if picker::is_possible() {
        picker::pick_plugins(entries)?.ok_or(Stop::BackedOut)
    } else {
        let all = super::screen::wrap(&names().collect::<Vec<_>>().join(", "), 4);
        let count = inside.len();
        Err(Stop::Usage(format!(
            "the source has several plugins:\n    {all}\n  Choose with `--plugin NAME,...`, or take the {count} that lie in it with `--yes`."
        )))
    }
}

/// Adding a package again keeps what the manifest says of it, and adds what is given now.
fn with_options(new: Dependency, args: &AddArgs, known: &[Dependency]) -> Result<Dependency, Stop> {
    let is_it = |known: &&Dependency| {
        known.has_source_of(&new) && args.name.as_ref().is_none_or(|name| *name == known.name)
    };
    let name = args.name.as_ref().unwrap_or(&new.name).clone();
    let namesake = known.iter().find(|known| known.name.to_lowercase() == name.to_lowercase());
    let mut dependency = match (known.iter().find(is_it), namesake) {
        (Some(known), _) => Dependency { reference: new.reference, ..known.clone() },
        (None, Some(known)) => {
            agree_to_switch(known, &new, args)?;
            let Dependency { git, reference, path, plugin, .. } = new;
            Dependency { git, reference, path, plugin, ..known.clone() }
        }
        (None, None) => {
            check_package_name(&name).map_err(|cause| {
                Refusal::general(
                    format!("the name `{name}` {cause}"),
                    "Give it another with `--name`",
                )
            })?;
            Dependency { name, ..new }
        }
    };
    dependency.rename.extend(args.rename.iter().cloned());
    dependency.allow.extend(&args.allow);
    Ok(dependency)
}

/// A fork takes the place of a package only if `--name` names that package, and the user agrees.
fn agree_to_switch(known: &Dependency, new: &Dependency, args: &AddArgs) -> Result<(), Stop> {
    let source =
        |it: &Dependency| one_line(it.git.as_ref().or(it.path.as_ref()).map_or("", |it| it));
    let (name, from, to) = (&known.name, source(known), source(new));
    if args.name.is_some() && (args.options.yes || args.options.dry_run) {
        return Ok(());
    } else if args.name.is_some() && picker::is_possible() {
        let agrees = picker::agrees(&format!("Switch `{name}` from {from} to {to}?"))?;
        return if agrees { Ok(()) } else { Err(Stop::BackedOut) };
    }
    let fix = format!(
        "To switch it to {to}, pass `--name {name} --yes`. To have both, give the new one another `--name`"
    );
    Err(Refusal::general(format!("the manifest has another package `{name}`, from {from}"), fix)
        .into())
}

/// A name in `--except` may be that of a part which the package has dropped, so it only gets a note.
fn refuse_unknown_parts(package: &str, args: &AddArgs, offered: &[PartId]) -> Result<(), Refusal> {
    let mut wanted = args.only.iter().chain(args.rename.iter().map(|(old, _)| old));
    let Some(unknown) = wanted.find(|it| !offered.iter().any(|part| it.fits(part))) else {
        return Ok(());
    };
    let meant = unknown.did_you_mean(offered.iter());
    let cause = format!("`{package}` has no part `{unknown}`{meant}");
    Err(Refusal::general(cause, "See what it has with `--list`"))
}

/// Adds `--only` and `--except` to the package's lists. A part that is asked for leaves `except`.
fn with_choices(
    mut dependency: Dependency,
    args: &AddArgs,
    offered: &[PartId],
) -> Result<Dependency, Refusal> {
    for selector in args.only.iter().chain(args.rename.iter().map(|(old, _)| old)) {
        if let Some(part) = selector.the_one_of(offered.iter())? {
            dependency.take_back(part, offered);
        }
    }
    for selector in &args.except {
        selector.the_one_of(offered.iter())?;
        dependency.except.insert(selector.clone());
    }
    // `remove` of the last chosen part has left nothing to add to.
    dependency.only.take_if(|only| only.is_empty());
    if !args.only.is_empty() {
        dependency.only.get_or_insert_default().extend(args.only.iter().cloned());
    }
    Ok(dependency)
}

/// Of several plugins that are added at once, each keeps the choices that name its own parts.
fn keep_own_selectors(dependency: &mut Dependency, offered: &[PartId]) {
    let is_own = |selector: &Selector| offered.iter().any(|part| selector.fits(part));
    dependency.only.iter_mut().for_each(|only| only.retain(is_own));
    dependency.except.retain(is_own);
    dependency.rename.retain(|selector, _| is_own(selector));
}

fn refuse_a_name_in_use(dependency: &Dependency, offered: &[PartId]) -> Result<(), Refusal> {
    let taken = || offered.iter().filter(|part| dependency.takes(part));
    for (part, new) in taken().filter_map(|part| Some((part, dependency.new_name(part)?))) {
        let has_the_name = |other: &PartId| {
            let name = dependency.new_name(other).unwrap_or(&other.name);
            other != part && other.kind == part.kind && name.to_lowercase() == new.to_lowercase()
        };
        if taken().any(has_the_name) {
            let cause = format!("`{}` has another {} `{new}`", dependency.name, part.kind.nouns[0]);
            return Err(Refusal::general(cause, format!("Give `{}` another name", part.name)));
        }
    }
    Ok(())
}

/// Names repeat within a marketplace. One such part does not keep fifty plugins out: it goes under
/// its package's `except`, and is named.
pub fn leave_out_clashes(
    engine: &Engine,
    args: &AddArgs,
    added: &[PackageId],
    edit: &mut Edit,
) -> Result<(), Stop> {
    let mut left_out = Vec::new();
    // Where a new package comes first by name, leaving its part out can show a further clash.
    loop {
        edit.draft.put_to_use();
        let setup = engine.setup(args.options.location());
        let clashes = setup.unless_refused()?.map_or(&[][..], |setup| &setup.clashes);
        let mut has_changed = false;
        for clash in clashes {
            let mut sides = clash.parts.iter().zip(&clash.selectors);
            let Some((loser, old)) = sides.rfind(|(part, _)| added.contains(&part.package)) else {
                continue;
            };
            let mut dependencies = edit.draft.parsed()?.dependencies.into_iter();
            let Some(mut dependency) = dependencies.find(|it| it.id() == loser.package) else {
                continue;
            };
            if dependency.except.insert(old.clone()) {
                edit.draft.set_table(["packages", &dependency.name], dependency.to_table())?;
                left_out.push(format!("`{old}` of {}", dependency.name));
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    if !left_out.is_empty() {
        edit.notes.push(format!(
            "Listed under `except`, as another package has a part of that name: {}. Get one with `lwc agent add PACKAGE --rename OLD=NEW`.",
            args.options.form().detail.list(&left_out)
        ));
    }
    Ok(())
}

/// What `--list` shows: a marketplace's plugins, or the parts of the chosen packages.
pub struct Listing {
    plugins: Vec<Entry>,
    packages: Vec<Package>,
}

pub fn list(engine: &Engine, args: &AddArgs) -> Result<Listing, Stop> {
    let source =
        args.package_source().ok_or_else(|| Stop::Usage("`--list` needs a source".into()))?;
    let (whole, plugins) = look_up(engine, args, source, &[])?;
    if plugins.len() > 1 && args.plugin.is_empty() {
        return Ok(Listing { plugins, packages: Vec::new() });
    }
    let mut packages = Vec::new();
    for dependency in by_plugin(whole, choose(args, &plugins)?) {
        let dependency = with_choices(with_options(dependency, args, &[])?, args, &[])?;
        packages.extend(engine.preview(args.options.location(), &dependency)?);
    }
    Ok(Listing { plugins: Vec::new(), packages })
}

impl Listing {
    pub fn print(&self, as_json: bool) -> anyhow::Result<()> {
        if as_json {
            let plugins = self.plugins.iter().map(|entry| json!({"name": entry.name, "description": entry.summary, "in_repository": entry.is_inside()}));
            let part = |package: &Package| {
                package.offered.iter().map(|part| json!({"kind": part.kind.name, "name": part.name, "package": part.package})).collect::<Vec<_>>()
            };
            return output::json(&json!({
                "plugins": plugins.collect::<Vec<_>>(),
                "packages": self.packages.iter().map(super::json::package).collect::<Vec<_>>(),
                "parts": self.packages.iter().flat_map(part).collect::<Vec<_>>(),
            }));
        }
        let mut screen = Screen::default();
        for entry in &self.plugins {
            let summary: String = entry.summary.chars().take(47).collect();
            screen.cell(BOLD, &one_line(&entry.name), 31).line(PLAIN, &format!(" {summary}"));
        }
        if !self.plugins.is_empty() {
            let inside: Vec<_> = self
                .plugins
                .iter()
                .filter(|entry| entry.is_inside())
                .map(|entry| &entry.name)
                .collect();
            screen.gap();
            screen.paragraph("", &format!("Choose with `--plugin NAME,...`. `--yes` takes those in the repository itself: {}.", some_of(&inside)));
        }
        for package in &self.packages {
            screen.line(BOLD, &super::words::title(package));
            for same_kind in package.offered.chunk_by(|a, b| a.kind == b.kind) {
                let names: Vec<_> = same_kind.iter().map(|part| one_line(&part.name)).collect();
                screen.paragraph(&format!("  {}: ", same_kind[0].kind.nouns[1]), &names.join(", "));
            }
            package.notes.iter().for_each(|note| screen.paragraph("  ", &note.sentence));
        }
        output::styled(&screen.0)
    }
}
