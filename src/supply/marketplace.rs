//! A marketplace: one repository's list of plugins, which may lie in it or elsewhere.

use serde_json::Value;

use super::layout::read_json;
use crate::nearest::did_you_mean;
use crate::package::load::Loader;
use crate::package::manifest::Dependency;
use crate::package::source::{Source, inner_path};
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::{FORMATS, MARKETPLACE_FILES, PLUGIN_FILE};
use crate::text::{one_line, some_of};

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// What the marketplace called it before. A manifest that has such a name keeps working.
    pub former_names: Vec<String>,
    pub summary: String,
    pub place: Place,
    /// It may name the plugin's parts, as the plugin's own description does.
    pub description: Value,
    /// Its marketplace is in the common format, and not in that of one of the other hosts.
    pub is_common: bool,
}

#[derive(Clone)]
pub enum Place {
    /// A folder of the marketplace's own repository.
    Inside(String),
    Elsewhere(Box<Dependency>),
    /// Why lwc cannot get it, as the end of a sentence that begins with its source.
    Unusable(&'static str),
}

impl Entry {
    pub fn is_inside(&self) -> bool {
        matches!(self.place, Place::Inside(_))
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.former_names.iter().any(|former| former == name)
    }
}

/// Empty where the loader's folder is no marketplace.
pub fn entries(loader: &mut Loader) -> Result<Vec<Entry>> {
    let Some(file) = MARKETPLACE_FILES.into_iter().find(|file| loader.root.join(file).exists())
    else {
        return Ok(Vec::new());
    };
    let marketplace = read_json(loader, file)?;
    let base = marketplace["metadata"]["pluginRoot"].as_str().unwrap_or(".");
    let renames = &marketplace["renames"];
    let entry = |description: &Value| {
        let name = description["name"].as_str()?;
        let former = renames.as_object().into_iter().flatten().map(|(former, _)| former);
        Some(Entry {
            name: name.into(),
            former_names: former.filter(|it| last_name(renames, it) == name).cloned().collect(),
            summary: one_line(description["description"].as_str().unwrap_or_default()),
            place: place(&description["source"], base),
            description: description.clone(),
            is_common: file == MARKETPLACE_FILES[0],
        })
    };
    Ok(marketplace["plugins"].as_array().into_iter().flatten().filter_map(entry).collect())
}

/// A plugin may have been renamed several times. The bound ends a circle of names.
fn last_name<'m>(renames: &'m Value, former: &'m str) -> &'m str {
    const MAX_RENAMES: usize = 16;
    let names = std::iter::successors(Some(former), |name| renames[name].as_str());
    names.take(MAX_RENAMES).last().unwrap_or(former)
}

/// The plugin that a manifest means by `name`, or by naming none. `None` where it means the folder as
/// it stands.
pub fn chosen<'e>(
    loader: &Loader,
    entries: &'e [Entry],
    name: Option<&str>,
) -> Result<Option<&'e Entry>> {
    let names = || entries.iter().map(|entry| entry.name.as_str());
    let Some(name) = name else {
        return match entries {
            _ if is_one_package(loader, entries) => Ok(None),
            [first, ..] if !first.is_common => Ok(None),
            [only] => Ok(Some(only)),
            _ if loader.root.join("skills").is_dir() => Ok(None),
            _ => Err(Refusal::general(
                format!("it is a marketplace, of {}", some_of(&names().collect::<Vec<_>>())),
                "Choose one with `plugin`",
            )),
        };
    };
    let by_name = entries.iter().find(|entry| entry.name == name);
    match by_name.or_else(|| entries.iter().find(|entry| entry.is_called(name))) {
        Some(entry) => Ok(Some(entry)),
        None => Err(Refusal::general(
            format!("it has no plugin `{name}`{}", did_you_mean(name, names())),
            "See its plugins with `lwc agent add --list`",
        )),
    }
}

/// Whether the folder is one package as it stands, although it lists these plugins. Other hosts'
/// lists mostly stand beside a collection of Skills that is the package which people mean.
pub fn is_one_package(loader: &Loader, entries: &[Entry]) -> bool {
    let has = |path: &&str| loader.root.join(path).exists();
    let mut descriptions = FORMATS.iter().flat_map(|format| format.descriptions);
    match entries.first() {
        None => true,
        Some(entry) if entry.is_common => has(&PLUGIN_FILE),
        Some(_) => has(&"skills") || descriptions.any(has),
    }
}

fn place(source: &Value, base: &str) -> Place {
    let text = |key: &str| source[key].as_str().map(String::from);
    let kind = source["source"].as_str();
    let local = text("path").filter(|_| kind == Some("local"));
    let local = local.or(text("url").filter(|url| url == "." || url.starts_with("./")));
    if let Some(folder) = source.as_str().or(local.as_deref()) {
        let path = if folder.starts_with(['.', '/']) {
            inner_path(folder)
        } else {
            inner_path(&format!("{base}/{folder}"))
        };
        return path.map_or(Place::Unusable("leads out of the marketplace"), Place::Inside);
    }
    let address = match (kind, text("url").or(text("repo"))) {
        (None | Some("github" | "url" | "git" | "git-subdir"), Some(address)) => address,
        (Some("archive"), _) => return Place::Unusable("is an archive, and lwc takes only git"),
        (Some("npm"), _) => return Place::Unusable("is a package of npm, and lwc takes only git"),
        _ => return Place::Unusable("is neither a folder nor a git repository"),
    };
    let shorthand = Source::parse(&address, |_| None)
        .ok()
        .and_then(|source| source.git)
        .filter(|_| !address.contains(':'));
    let mut dependency = Dependency {
        git: shorthand.or(Some(address)),
        reference: text("sha").or(text("ref")),
        path: text("path"),
        ..Dependency::default()
    };
    match dependency.check_source() {
        Ok(()) => Place::Elsewhere(dependency.into()),
        Err((_, cause)) => Place::Unusable(cause),
    }
}
