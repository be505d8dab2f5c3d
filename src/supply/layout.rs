//! Finds the parts in a package's folder, in whichever format it is.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use crate::edit;
use crate::fragment::Format;
use crate::package::load::{self, Loader, is_skill};
use crate::package::manifest::{self, Dependency, Manifest};
use crate::package::source::inner_path;
use crate::package::{Kind, Part, kinds};
use crate::refusal::{Refusal, Result};
use crate::regular_file;
use crate::targets::plugin_formats::{
    AGENT_PLUGIN_FILE, AGENT_PLUGIN_SERVERS, DEFAULT_PLACES, FOREIGN_KEYS, PLUGIN_FILE,
};

const MAX_DESCRIPTION_BYTES: u64 = 16 << 20;
/// Categories may stand between `skills/` and a Skill.
const MAX_DEPTH: usize = 6;
/// Links can lead a search through the same folders again and again.
const MAX_VISITS: usize = 100_000;

#[derive(Default)]
pub struct Layout {
    /// The files and folders that are parts.
    pub paths: Vec<(&'static Kind, PathBuf)>,
    /// The parts that stand in its own manifest.
    pub parts: Vec<Part>,
    /// JSON in a host's form, each with the file that it is from.
    pub servers: Vec<(PathBuf, Value)>,
    pub hooks: Vec<(PathBuf, Value)>,
    pub dependencies: Vec<Dependency>,
    /// Its servers follow the rules of Agent Plugins.
    pub is_agent_plugin: bool,
    /// What was passed over, and why.
    pub skipped: Vec<Refusal>,
}

impl Layout {
    /// `entry` is the marketplace's description of the plugin, if it was chosen from one.
    pub fn of(loader: &mut Loader, entry: Option<&Value>) -> Result<Self> {
        if entry.is_none()
            && let Some(layout) = Self::of_manifest(loader)?
        {
            return Ok(layout);
        }
        let mut layout = Self::default();
        let own = read_json(loader, PLUGIN_FILE)?;
        if entry.is_some() || !own.is_null() {
            layout.add_plugin(loader, &own, entry.unwrap_or(&Value::Null));
        } else if is_agent_plugin(loader)? {
            layout.is_agent_plugin = true;
            layout.add_below(loader, &kinds::SKILL, "skills", 1);
            layout.add_json(loader, "mcpServers", AGENT_PLUGIN_SERVERS);
        } else {
            layout.add_skills_anywhere(loader);
            if layout.paths.is_empty() {
                layout.add_plugin(loader, &own, &Value::Null);
            }
        }
        Ok(layout)
    }

    /// `None` where it has no manifest, or one that names only hosts.
    fn of_manifest(loader: &mut Loader) -> Result<Option<Self>> {
        let Some(bytes) = read(loader, manifest::PATH)? else { return Ok(None) };
        let file = loader.root.join(manifest::PATH);
        let manifest = Manifest::parse_of_package(&file, Rc::new(bytes), loader.root)?;
        let mut layout =
            Self { parts: manifest.parts, dependencies: manifest.dependencies, ..Self::default() };
        for listed in &manifest.listed {
            match load::paths_of(loader, listed, &|_| false) {
                Ok(paths) => layout.paths.extend(paths.into_iter().map(|path| (listed.kind, path))),
                Err(cause) => layout.skipped.push(listed.refusal(&file, &cause, "Change it")),
            }
        }
        let is_empty =
            manifest.listed.is_empty() && layout.parts.is_empty() && layout.dependencies.is_empty();
        Ok((!is_empty).then_some(layout))
    }

    /// What a marketplace's entry names takes the place of the usual folder; what the plugin's own
    /// description names comes on top of it.
    fn add_plugin(&mut self, loader: &mut Loader, own: &Value, entry: &Value) {
        let description = loader.root.join(PLUGIN_FILE);
        for (key, usual) in DEFAULT_PLACES {
            let usual = Value::from(usual);
            let usual = (entry[key].is_null()
                && usual.as_str().is_some_and(|path| loader.root.join(path).exists()))
            .then_some(&usual);
            let named = [&own[key], &entry[key]].into_iter().flat_map(|value| {
                value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
            for place in usual.into_iter().chain(named).filter(|place| !place.is_null()) {
                let kind = kinds::ALL.into_iter().find(|kind| {
                    kind.listing.as_ref().is_some_and(|listing| listing.plugin_key == Some(key))
                });
                match (place.as_str().map(inner_path), kind) {
                    (Some(Some(path)), Some(kind)) => {
                        self.add_below(loader, kind, &path, MAX_DEPTH)
                    }
                    (Some(Some(path)), None) => self.add_json(loader, key, &path),
                    (None, None) => self.keep_json(key, description.clone(), place.clone()),
                    (Some(None), _) | (None, Some(_)) => {
                        self.skipped.push(Refusal::with_fix(
                            &description,
                            format!("`{key}` names no path inside the plugin"),
                            "Change it",
                        ));
                    }
                }
            }
        }
        if self.paths.is_empty() && is_skill(loader.root) {
            self.paths.push((&kinds::SKILL, loader.root.into()));
        }
        for key in
            FOREIGN_KEYS.into_iter().filter(|key| !own[key].is_null() || !entry[key].is_null())
        {
            self.skipped.push(Refusal::with_fix(
                &description,
                format!("lwc carries no `{key}`"),
                "Add it in the host",
            ));
        }
    }

    /// A template or an example beside `skills/` is none of the repository's Skills.
    fn add_skills_anywhere(&mut self, loader: &mut Loader) {
        if !is_skill(loader.root) && loader.root.join("skills").exists() {
            self.add_below(loader, &kinds::SKILL, "skills", MAX_DEPTH);
        }
        if self.paths.is_empty() {
            self.add_below(loader, &kinds::SKILL, "", MAX_DEPTH);
        }
    }

    /// The parts at `start` or below it, the shallower first. A Skill hides any that lie inside it.
    fn add_below(&mut self, loader: &mut Loader, kind: &'static Kind, start: &str, depth: usize) {
        let Some(listing) = &kind.listing else { return };
        let (mut level, mut visits) = (vec![loader.absolute(start)], 0);
        if *kind == kinds::COMMAND {
            loader.command_folders.extend(level.clone());
        }
        for _ in 0..=depth {
            let mut next = Vec::new();
            for path in level {
                let real = match loader.admit(&path) {
                    Ok(admitted) => admitted.real,
                    Err(load::Barred::Private(_)) => continue,
                    Err(barred) => {
                        self.skipped.push(Refusal::with_fix(
                            &path,
                            format!("it {}", barred.cause()),
                            "Remove it",
                        ));
                        continue;
                    }
                };
                let is_readme =
                    real.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
                if (listing.is_part)(&real)
                    && (real.is_dir()
                        || (real.extension().is_some_and(|end| end == "md") && !is_readme))
                {
                    if !self.paths.iter().any(|(known, theirs)| *known == kind && *theirs == path) {
                        self.paths.push((kind, path));
                    }
                } else if !path.ends_with("node_modules") {
                    next.extend(
                        real.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()),
                    );
                }
            }
            visits += next.len();
            if visits > MAX_VISITS {
                return self.skipped.push(Refusal::with_fix(
                    loader.root,
                    format!("the search for {} ended after {MAX_VISITS} files", kind.nouns[1]),
                    "Name a folder of it",
                ));
            }
            next.sort();
            level = next;
        }
    }

    fn add_json(&mut self, loader: &mut Loader, key: &str, path: &str) {
        match read_json(loader, path) {
            Ok(Value::Null) => {}
            Ok(value) => self.keep_json(key, loader.root.join(path), value),
            Err(refusal) => self.skipped.push(refusal),
        }
    }

    fn keep_json(&mut self, key: &str, file: PathBuf, value: Value) {
        let list = match key {
            "hooks" => &mut self.hooks,
            "mcpServers" => &mut self.servers,
            _ => return,
        };
        if !list.iter().any(|(_, known)| *known == value) {
            list.push((file, value));
        }
    }
}

/// Other programs have a `plugin.json` too, and only the schema tells.
fn is_agent_plugin(loader: &mut Loader) -> Result<bool> {
    let description = read_json(loader, AGENT_PLUGIN_FILE)?;
    let schema = description["$schema"].as_str().unwrap_or_default().replace('-', "");
    if !schema.contains("agentplugins") {
        return Ok(false);
    }
    let is_known = schema.contains("/1.") || schema.contains("/v1");
    if is_known && description["name"].is_string() {
        return Ok(true);
    }
    let cause = "it has no `name`, or is of a version of Agent Plugins other than 1";
    Err(Refusal::with_fix(
        &loader.root.join(AGENT_PLUGIN_FILE),
        cause,
        "Upgrade lwc, or name the package's folder of Skills",
    ))
}

/// `None` where the package has no such file.
fn read(loader: &mut Loader, path: &str) -> Result<Option<Vec<u8>>> {
    let file = loader.root.join(path);
    if file.symlink_metadata().is_err() {
        return Ok(None);
    }
    let real: &Path = &loader.real_inside(&file)?;
    regular_file::read(real, MAX_DESCRIPTION_BYTES)
        .map(Some)
        .map_err(|error| Refusal::io(&file, &error))
}

/// Null where the package has no such file.
pub fn read_json(loader: &mut Loader, path: &str) -> Result<Value> {
    let Some(bytes) = read(loader, path)? else { return Ok(Value::Null) };
    let document = edit::parse(Rc::new(bytes), Format::Jsonc)
        .map_err(|error| Refusal::edit(&loader.root.join(path), error))?;
    Ok(document.get(&[]).cloned().unwrap_or_default())
}
