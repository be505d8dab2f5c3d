//! Finds the parts in a package's folder, in whichever format it is. `description` reads the files
//! that say so, and `leftovers` names what is there and is not carried.

mod description;
mod leftovers;
mod search;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

pub use self::description::read_json;
use self::description::{Description, read};
use crate::package::kinds::{self, Shape};
use crate::package::load::{self, Loader, is_skill};
use crate::package::manifest::{self, Dependency, Manifest};
use crate::package::source::inner_path;
use crate::package::{Kind, Part};
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::{
    AGENT_PLUGIN, AGENT_PLUGIN_SERVERS, APM, COMMON, ON_REQUEST, Place, PluginFormat, UNDESCRIBED,
    WrittenFor,
};

#[derive(Default)]
pub struct Layout {
    /// `None` for a package with a manifest of lwc's.
    pub format: Option<&'static PluginFormat>,
    /// What its texts put before the names of its parts.
    pub plugin_names: Vec<String>,
    /// The files and folders that are parts.
    pub paths: Vec<Found>,
    /// The parts that stand in its own manifest.
    pub parts: Vec<Part>,
    pub servers: Vec<Settings>,
    pub hooks: Vec<Settings>,
    /// The options that it declares, by their keys.
    pub options: Value,
    /// The user's variables that it asks to have given to each of its servers.
    pub passed_variables: Vec<String>,
    pub dependencies: Vec<Dependency>,
    /// What was passed over, and why.
    pub skipped: Vec<Refusal>,
    /// Whole sentences on what it has and lwc does not carry.
    pub leftovers: Vec<String>,
}

pub struct Found {
    pub kind: &'static Kind,
    pub path: PathBuf,
    /// It is installed only where `only` names it.
    pub is_on_request: bool,
}

/// Servers or hooks, as JSON in a host's form.
pub struct Settings {
    pub file: PathBuf,
    pub json: Value,
    /// They are servers that follow the rules of Agent Plugins.
    pub is_portable: bool,
}

/// A plugin's entry in a marketplace.
#[derive(Clone, Copy)]
pub struct Listed<'e> {
    pub entry: &'e Value,
    /// The plugin's folder is the marketplace's own, which other entries may share.
    pub is_at_the_top: bool,
    /// The marketplace is in the common format, and lists only plugins in that format.
    pub is_common: bool,
}

impl Layout {
    pub fn of(loader: &mut Loader, listed: Option<Listed>) -> Result<Self> {
        if listed.is_none()
            && let Some(layout) = Self::of_manifest(loader)?
        {
            return Ok(layout);
        }
        let mut layout = Self::default();
        let descriptions = Description::all(loader, &mut layout.skipped)?;
        let is_common = listed.is_some_and(|listed| listed.is_common);
        let first = descriptions.first().filter(|it| !is_common || it.is_in(&COMMON));
        let bare = Description::none(loader, if is_common { &COMMON } else { &UNDESCRIBED });
        let main = first.unwrap_or(&bare);
        layout.format = Some(main.format);
        // All that lies in the folder of a lone Skill is that Skill's own, even an `agents/`.
        let is_one_skill = main.is_in(&UNDESCRIBED)
            && is_skill(loader.root)
            && !loader.root.join("skills").is_dir();
        if !is_one_skill {
            main.format.places.iter().for_each(|it| layout.add_place(loader, it, main, listed));
        }
        layout.add_further_skills(loader, main);
        if descriptions.iter().any(|it| it.is_in(&AGENT_PLUGIN)) {
            layout.add_portable_servers(loader);
        }
        if !is_one_skill {
            layout.add_on_request(loader);
            layout.take_keys(main, listed.map_or(&Value::Null, |listed| listed.entry));
            layout.leftovers = leftovers::of(&layout, loader.root, main, &descriptions, listed);
        }
        Ok(layout)
    }

    /// A plugin that nothing else names is called after its folder.
    pub fn name_after(&mut self, folder_name: &str) {
        if self.format.is_some() && self.plugin_names.is_empty() {
            self.plugin_names.push(folder_name.into());
        }
    }

    pub fn written_for(&self) -> WrittenFor {
        self.format.map_or(WrittenFor::All, |format| format.written_for)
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
                Ok(paths) => paths.into_iter().for_each(|path| layout.add_path(listed.kind, path)),
                Err(cause) => layout.skipped.push(listed.refusal(&file, &cause, "Change it")),
            }
        }
        let is_empty =
            manifest.listed.is_empty() && layout.parts.is_empty() && layout.dependencies.is_empty();
        Ok((!is_empty).then_some(layout))
    }

    /// A marketplace's entry adds to a plugin's description, and stands in for a missing one.
    fn add_place(
        &mut self,
        loader: &mut Loader,
        place: &Place,
        description: &Description,
        listed: Option<Listed>,
    ) {
        let own = &description.json[place.key];
        let of_entry = listed.map_or(&Value::Null, |listed| &listed.entry[place.key]);
        let is_replaced = match place.key_adds {
            // Entries that share the marketplace's folder each name their share of its Skills.
            true => {
                let is_shared = listed.is_some_and(|listed| listed.is_at_the_top);
                *place.kind == kinds::SKILL && is_shared && !of_entry.is_null()
            }
            false => !own.is_null() || (description.json.is_null() && !of_entry.is_null()),
        };
        for usual in place.usual.iter().filter(|_| !is_replaced) {
            if load::is_glob(usual) || loader.root.join(usual).exists() {
                self.add_named(loader, place.kind, usual);
            }
        }
        let values = [own, of_entry].into_iter();
        for value in values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all))
        {
            let is_keyed = place.kind.shape == Shape::Keyed;
            match value.as_str().map(inner_pattern) {
                _ if value.is_null() => {}
                Some(Some(path)) => self.add_named(loader, place.kind, &path),
                None if is_keyed => self.keep_json(place.kind, &description.file, value.clone()),
                Some(None) | None => {
                    let cause = format!("`{}` names no path inside the plugin", place.key);
                    self.skipped.push(Refusal::with_fix(&description.file, cause, "Change it"));
                }
            }
        }
    }

    /// `pattern` is a path from the package's root, or a glob.
    fn add_named(&mut self, loader: &mut Loader, kind: &'static Kind, pattern: &str) {
        let named = loader.absolute(pattern);
        let paths = match load::is_glob(pattern) && !named.exists() {
            true => load::expand(loader, pattern),
            false => Ok(vec![named.clone()]),
        };
        match paths {
            Ok(paths) if kind.shape == Shape::Keyed => {
                paths.iter().for_each(|path| self.add_json(loader, kind, path))
            }
            Ok(paths) => paths.into_iter().for_each(|path| self.add_below(loader, kind, path)),
            Err(cause) => {
                self.skipped.push(Refusal::with_fix(&named, format!("it {cause}"), "Change it"))
            }
        }
    }

    /// A template or an example beside `skills/` is none of the repository's Skills, so the whole
    /// folder is searched only where the usual places have none.
    fn add_further_skills(&mut self, loader: &mut Loader, description: &Description) {
        let has_skills = self.paths.iter().any(|found| *found.kind == kinds::SKILL);
        let is_common = description.is_in(&COMMON);
        if is_skill(loader.root) && !(is_common && has_skills) {
            self.add_path(&kinds::SKILL, loader.root.into());
        } else if !has_skills && !is_common {
            self.add_below(loader, &kinds::SKILL, loader.root.into());
        }
    }

    fn add_portable_servers(&mut self, loader: &mut Loader) {
        let file = loader.root.join(AGENT_PLUGIN_SERVERS);
        if file.symlink_metadata().is_ok() {
            self.add_json(loader, &kinds::SERVER, &file);
        }
        self.servers.iter_mut().for_each(|servers| servers.is_portable = servers.file == file);
    }

    fn add_on_request(&mut self, loader: &mut Loader) {
        let first = self.paths.len();
        for place in &ON_REQUEST {
            for folder in place.usual.iter().map(|name| loader.root.join(name)) {
                if folder.is_dir() && !self.takes_from(&folder) {
                    self.add_below(loader, place.kind, folder);
                }
            }
        }
        // A plain Markdown file in `prompts/` is as often a text that a Skill reads.
        let mut found = self.paths.split_off(first);
        found.retain(|it| {
            *it.kind != kinds::COMMAND || it.path.to_string_lossy().ends_with(".prompt.md")
        });
        self.paths.extend(found.into_iter().map(|found| Found { is_on_request: true, ..found }));
    }

    /// What the description says beside the places of parts.
    fn take_keys(&mut self, description: &Description, entry: &Value) {
        let own = &description.json;
        let names = [&own["name"], &entry["name"]].into_iter().filter_map(Value::as_str);
        self.plugin_names = names.map(String::from).collect();
        let channels = own["channels"].as_array().into_iter().flatten();
        let declared = [entry, own].into_iter().chain(channels);
        let declared = declared.filter_map(|holder| holder["userConfig"].as_object());
        self.options =
            Value::Object(declared.flatten().map(|(k, v)| (k.clone(), v.clone())).collect());
        if let Some(key) = description.format.variables_key {
            let settings = own[key].as_array().into_iter().flatten();
            let variables = settings.filter_map(|setting| setting["envVar"].as_str());
            self.passed_variables = variables.map(String::from).collect();
        } else if description.is_in(&APM) {
            let servers = description::servers_of_apm(description, &mut self.skipped);
            self.keep_json(&kinds::SERVER, &description.file, servers);
        }
    }

    fn add_path(&mut self, kind: &'static Kind, path: PathBuf) {
        if !self.paths.iter().any(|known| known.kind == kind && known.path.as_os_str() == path) {
            self.paths.push(Found { kind, path, is_on_request: false });
        }
    }

    fn add_below(&mut self, loader: &mut Loader, kind: &'static Kind, start: PathBuf) {
        for (kind, path) in search::parts_below(loader, kind, start, &mut self.skipped) {
            self.add_path(kind, path);
        }
    }

    fn add_json(&mut self, loader: &mut Loader, kind: &Kind, file: &Path) {
        match read_json(loader, file) {
            Ok(Value::Null) => {
                self.skipped.push(Refusal::with_fix(file, "it is missing or empty", "Add it"))
            }
            Ok(value) => self.keep_json(kind, file, value),
            Err(refusal) => self.skipped.push(refusal),
        }
    }

    fn keep_json(&mut self, kind: &Kind, file: &Path, json: Value) {
        let list = if *kind == kinds::HOOK { &mut self.hooks } else { &mut self.servers };
        if !list.iter().any(|known| known.json == json) {
            list.push(Settings { file: file.into(), json, is_portable: false });
        }
    }

    /// Whether some part is this file, or lies in this folder.
    fn takes_from(&self, place: &Path) -> bool {
        let files = self.servers.iter().chain(&self.hooks).map(|settings| &settings.file);
        self.paths.iter().map(|found| &found.path).chain(files).any(|it| it.starts_with(place))
    }
}

/// A path or a glob that stays inside the package.
fn inner_pattern(text: &str) -> Option<String> {
    let is_inside = inner_path(&text.replace(['*', '?'], "x")).is_some();
    inner_path(text).or(is_inside.then(|| text.trim_start_matches("./").into()))
}
