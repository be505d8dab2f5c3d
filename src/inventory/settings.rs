//! What stands in a host's files of settings: servers, hooks, plugins, and the keys that its adapter
//! names.

use std::path::Path;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::documents::Found;
use super::lwc_hooks::{self, LwcHook};
use super::places::files_below;
use super::{Content, File, Item, Setting, Visit, name_of};
use crate::edit::Step;
use crate::fragment::{PROGRAM, SurfaceKind};
use crate::package::document::Document;
use crate::package::server::{Endpoint, Server};
use crate::platform::without_dots;
use crate::targets::{Effect, ItemKind, Offer, Reading, Servers, Site, Source, Switch};

/// Finding an entry's line takes a pass over its file.
const MAX_ENTRIES_OF_A_FILE: usize = 2000;
/// The keys under which hosts give what a hook does.
const ACTIONS: [&str; 6] = ["command", "bash", "powershell", "commandWindows", "url", "prompt"];
const CODE: [&str; 6] = [".js", ".ts", ".mjs", ".cjs", ".mts", ".tsx"];

impl Visit<'_> {
    /// A file of settings that parses.
    fn config(&mut self, path: &Path) -> Option<Rc<File>> {
        let file = self.window.file(path).filter(|file| !file.bytes.trim_ascii().is_empty())?;
        self.inventory.config_files.insert(file.path.clone(), file.clone());
        if let Err(error) = file.settings() {
            let line = error.position.map_or(1, |(line, _)| line);
            self.window.give_up(&file.path, line, format!("cannot be parsed: {}", error.cause));
            return None;
        }
        Some(file)
    }

    fn within_limit<T>(&self, file: &File, mut entries: Vec<T>) -> Vec<T> {
        if entries.len() > MAX_ENTRIES_OF_A_FILE {
            let cause = format!("has more than the limit of {MAX_ENTRIES_OF_A_FILE} entries");
            self.window.give_up(&file.path, 1, cause);
            entries.truncate(MAX_ENTRIES_OF_A_FILE);
        }
        entries
    }

    /// `of_all_hosts` tell how another host's file is read, where this one loads it too.
    pub(super) fn servers<'s>(&mut self, of_all_hosts: impl Iterator<Item = &'s Servers> + Clone) {
        let Some(own) = self.surfaces.servers() else { return };
        self.servers_in(&own.path, own, &own.keys);
        for path in &own.also_loads {
            let owner = of_all_hosts.clone().find(|other| other.path == *path).unwrap_or(own);
            self.servers_in(path, owner, &owner.keys);
        }
    }

    /// Those that the user keeps for this project alone stand in a file of the user's.
    pub(super) fn private_servers(&mut self, sites: &[Site]) {
        let project = sites.iter().find(|site| site.is_project() && !self.site.is_project());
        if let Some(servers) = project.and_then(|project| self.host.private_servers(project)) {
            self.servers_in(&servers.path, &servers, &servers.keys);
        }
    }

    fn servers_in(&mut self, path: &Path, servers: &Servers, keys: &[String]) {
        let Some(file) = self.config(path) else { return };
        for (step, entry) in self.within_limit(&file, children(file.value(keys))) {
            let name = match &step {
                Step::Key(name) => name,
                Step::Index(_) => entry["name"].as_str().unwrap_or_default(),
            };
            let steps: Vec<_> = keys.iter().cloned().map(Step::Key).chain([step.clone()]).collect();
            if self.host.outside_limits(self.site, name).switched_off_in.is_none() {
                self.server(&file, Some(servers), name, entry, file.line_at(&steps));
            }
        }
    }

    pub(super) fn server(
        &mut self,
        file: &Rc<File>,
        servers: Option<&Servers>,
        name: &str,
        entry: &Value,
        line: usize,
    ) {
        let decoded = servers.and_then(|servers| servers.read(entry).ok()).map(|it| it.server);
        // Another host's way to switch a server off means nothing to this one.
        let is_off = match self.surfaces.servers().and_then(|own| own.dialect.options.switch) {
            Some(Switch::Enabled) => entry["enabled"] == false,
            Some(Switch::Disabled) => entry["disabled"] == true,
            None => false,
        };
        let is_on = |server: &Server| server.is_enabled || !is_off;
        let Some(server) = decoded.or_else(|| as_written(entry)).filter(is_on) else { return };
        if let Some(helper) = entry["headersHelper"].as_str() {
            let (name, runs) = (format!("{name}.headersHelper"), Some(helper.into()));
            self.add(ItemKind::Hook, file, &name, |item| Item { line, runs, ..item });
        }
        let runs = Some(match &server.endpoint {
            Endpoint::Remote(address) => address.url.to_string(),
            Endpoint::Stdio(program) => {
                shell_line([&program.command].into_iter().chain(&program.args))
            }
        });
        let content = Content::Server(server.into());
        self.add(ItemKind::Server, file, &format!("{line} {name}"), |item| Item {
            name: name.into(),
            line,
            runs,
            content,
            ..item
        });
    }

    pub(super) fn hooks(&mut self) {
        // The readiness note's place shows where a host has hooks, even if it takes none of a team's.
        for path in self.surfaces.get(SurfaceKind::Lifecycle).placements.iter().map(|it| &it.path) {
            let folder = path.parent().unwrap_or(path);
            // Where lwc adds a file of its own name to a folder, the host reads every file there.
            if is_code(path) {
                self.code_in(folder);
            } else if name_of(path).starts_with(self.site.lwc.name) {
                let others = self.window.list(folder).into_iter();
                others
                    .filter(|it| it.extension() == path.extension())
                    .for_each(|it| self.hooks_file(&it));
            } else {
                self.hooks_file(path);
            }
        }
        let Some(place) = &self.surfaces.get(SurfaceKind::Hooks).hooks else { return };
        let borrowed = place.also_runs.iter().map(|other| &other.path);
        place.files().chain(borrowed).for_each(|path| self.hooks_file(path));
        if place.is_folder() {
            self.code_in(&place.path);
        }
    }

    /// A file with nothing but hooks may have its events at the top.
    fn hooks_file(&mut self, path: &Path) {
        let Some(file) = self.config(path) else { return };
        let is_bare =
            file.value(&["hooks".into()]).is_null() && name_of(path).starts_with("hooks.");
        let keys = Vec::from_iter((!is_bare).then(|| "hooks".to_string()));
        let steps: Vec<_> = keys.iter().cloned().map(Step::Key).collect();
        self.hooks_in(&file, file.value(&keys), &steps, &|steps| file.line_at(steps));
    }

    /// Every map below `hooks` that says what to do is a hook, whatever its event or its host's layout.
    pub(super) fn hooks_in(
        &mut self,
        file: &Rc<File>,
        hooks: &Value,
        at: &[Step],
        line_of: &dyn Fn(&[Step]) -> usize,
    ) {
        let (mut pending, mut found) = (vec![(at.to_vec(), hooks)], Vec::new());
        while let Some((steps, value)) = pending.pop() {
            let actions = ACTIONS.iter().filter_map(|key| Some((*key, value[key].as_str()?)));
            found.extend(actions.map(|(key, action)| (steps.clone(), value, key, action)));
            let below =
                children(value).into_iter().rev().filter(|(_, it)| it.is_object() || it.is_array());
            pending.extend(below.map(|(step, child)| ([&steps[..], &[step]].concat(), child)));
        }
        // An entry may have a line for each system, and lwc's own are the same hook.
        let said = |action: &str| lwc_hooks::command_in(action, self.site).unwrap_or(action.into());
        found.dedup_by_key(|(steps, _, _, action)| (steps.clone(), said(action)));
        for (steps, entry, key, action) in self.within_limit(file, found) {
            let event = match steps.get(at.len()) {
                Some(Step::Key(event)) => event,
                _ => ["event", "type"].iter().find_map(|key| entry[key].as_str()).unwrap_or("hook"),
            };
            let args = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let written = match key {
                "prompt" => format!("a prompt: {action}"),
                _ => format!("{action} {}", shell_line(args)).trim_end().into(),
            };
            let steps = [&steps[..], &[Step::Key(key.into())]].concat();
            let site = self.site;
            self.add(ItemKind::Hook, file, &format!("{steps:?}"), |item| {
                let name = name_in_status_message(entry).unwrap_or(event).into();
                hook(site, Item { name, line: line_of(&steps), ..item }, written)
            });
        }
    }

    /// The files in a Skill's folder that make this host start something.
    pub(super) fn beside_a_skill(&mut self, folder: &Path) {
        for (kind, inside) in self.host.table().loading.beside_skills {
            let path = folder.join(inside);
            let Some(file) = self.site.exists(&path).then(|| self.config(&path)).flatten() else {
                continue;
            };
            if *kind == ItemKind::Plugin {
                self.add(ItemKind::Plugin, &file, &name_of(folder), |item| item);
                continue;
            }
            let mut pending = vec![(Vec::new(), file.value(&[]))];
            let mut found = Vec::new();
            while let Some((steps, value)) = pending.pop() {
                found.extend(as_written(value).map(|_| (steps.clone(), value)));
                let below = children(value).into_iter();
                pending.extend(below.map(|(step, it)| ([&steps[..], &[step]].concat(), it)));
            }
            for (steps, entry) in self.within_limit(&file, found) {
                let name = match steps.last() {
                    Some(Step::Key(name)) => name.clone(),
                    _ => name_of(folder),
                };
                self.server(&file, None, &name, entry, file.line_at(&steps));
            }
        }
    }

    /// A host that takes plugins of code runs each file in their folder.
    fn code_in(&mut self, folder: &Path) {
        for path in files_below(self.window, folder) {
            let is_an_entry = path.parent() == Some(folder) || name_of(&path).starts_with("index.");
            let Some(file) =
                (is_code(&path) && is_an_entry).then(|| self.window.file(&path)).flatten()
            else {
                continue;
            };
            let (name, runs) = (name_of(&path), Some(self.site.display(&path)));
            let kind = if name.starts_with(self.site.lwc.name) {
                ItemKind::Hook
            } else {
                ItemKind::Plugin
            };
            self.add(kind, &file, &name, |item| Item { runs, ..item });
        }
    }

    pub(super) fn other_settings(&mut self) {
        let table = self.host.table();
        for settings in table.loading.settings {
            let counts = |file: &&&str| {
                if self.site.is_project() {
                    !file.starts_with("{config}")
                } else {
                    file.starts_with('{')
                }
            };
            for path in settings
                .files
                .iter()
                .filter(counts)
                .map(|file| table.path(self.site, file))
                .collect::<Vec<_>>()
            {
                let Some(file) = self.config(&path) else { continue };
                for (keys, effect) in settings.keys {
                    for (steps, value) in self.within_limit(&file, values_at(file.value(&[]), keys))
                    {
                        self.setting(&file, &steps, value, *effect);
                    }
                }
            }
        }
    }

    fn setting(&mut self, file: &Rc<File>, steps: &[Step], value: &Value, effect: Effect) {
        let keys: Vec<_> = steps
            .iter()
            .filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
            .collect();
        let (key, own_key) = (keys.join("."), keys.get(1).copied().unwrap_or_default());
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(words) => shell_line(words.iter().filter_map(Value::as_str)),
            other => other.to_string(),
        };
        let at_line = |item| Item { line: file.line_at(steps), ..item };
        match effect {
            _ if value.is_null() || value == false || text.is_empty() => {}
            Effect::Hooks => self.hooks_in(file, value, steps, &|steps| file.line_at(steps)),
            Effect::Server => {
                let name = keys.last().copied().unwrap_or_default();
                if self.host.outside_limits(self.site, name).switched_off_in.is_none() {
                    self.server(file, self.surfaces.servers(), name, value, file.line_at(steps));
                }
            }
            Effect::Runs => {
                let site = self.site;
                self.add(ItemKind::Hook, file, &key, |item| hook(site, at_line(item), text));
            }
            Effect::Enables if text.starts_with(['-', '!']) => {}
            Effect::Enables => {
                let name = if own_key.is_empty() { &text } else { own_key };
                self.add(ItemKind::Plugin, file, name, at_line);
            }
            Effect::Includes => {
                let folder = if self.site.is_project() {
                    self.site.root
                } else {
                    file.path.parent().unwrap_or(self.site.root)
                };
                let path = &without_dots(&folder.join(&text));
                if self.site.exists(path) && !self.window.is_folder(path) {
                    let reading = &Reading::all([]);
                    self.text(&Found { kind: ItemKind::Instructions, path, folder, reading }, 0);
                }
            }
            Effect::Defines(kind) => {
                let document = Document::new(value.as_object().cloned().unwrap_or_default(), "");
                self.inline(kind, file, own_key, steps, document);
            }
            Effect::Grants(values) if !values.contains(&text.as_str()) => {}
            Effect::Redirects(is_in_use) if !is_in_use(file.value(&[]), own_key) => {}
            Effect::Grants(_) | Effect::Redirects(_) => {
                let (host, line) = (self.host, file.line_at(steps));
                self.inventory.settings.push(Setting {
                    host,
                    file: file.clone(),
                    line,
                    key,
                    value: text,
                    effect,
                });
            }
        }
    }

    pub(super) fn instructions_in_setting(&mut self, path: &Path, keys: &[String]) {
        let Some(file) = self.config(path) else { return };
        if let Some(text) = file.value(keys).as_str().filter(|text| !text.is_empty()) {
            let steps: Vec<_> = keys.iter().cloned().map(Step::Key).collect();
            self.inline(
                ItemKind::Instructions,
                &file,
                &keys.join("."),
                &steps,
                Document::new(Map::new(), text),
            );
        }
    }

    /// A part that is text and stands in a file of settings.
    fn inline(
        &mut self,
        kind: ItemKind,
        file: &Rc<File>,
        name: &str,
        steps: &[Step],
        document: Document,
    ) {
        let offer = Offer {
            site: self.site,
            kind,
            name,
            file: &file.path,
            inside: Path::new(""),
            document: &document,
        };
        let share = (self.host.table().loading.share)(&offer);
        let added = self.add(kind, file, name, |item| Item { line: file.line_at(steps), ..item });
        if let Some(reader) = added.and_then(|at| self.inventory.items[at].readers.last_mut()) {
            reader.share = share;
        }
    }

    /// What the user's installed plugins bring.
    pub(super) fn plugins(&mut self) {
        if self.site.is_project() {
            return;
        }
        for plugin in (self.host.table().loading.plugins)(self.site) {
            let inside = |name: &str| plugin.folder.join(name);
            self.hooks_file(&inside("hooks/hooks.json"));
            if let (Some(servers), Some(file)) =
                (self.surfaces.servers(), self.config(&inside(".mcp.json")))
            {
                let keys = Vec::from_iter(
                    file.value(&[]).get("mcpServers").map(|_| "mcpServers".to_string()),
                );
                self.servers_in(&file.path, servers, &keys);
            }
            let markdown = |name| Source::rules(inside(name), "md", "");
            for (kind, source) in [
                (ItemKind::Skill, Source::skills(inside("skills"))),
                (ItemKind::Subagent, markdown("agents")),
                (ItemKind::Command, markdown("commands")),
            ] {
                // A plugin's parts are known by its name too, so they repeat no other.
                let others = std::mem::take(self.loaded);
                self.source(kind, &Reading::all([]), &source, &[]);
                *self.loaded = others;
            }
        }
    }
}

fn is_code(file: &Path) -> bool {
    CODE.iter().any(|end| name_of(file).ends_with(end))
}

/// `PACKAGE/NAME`, for a plugin's hook that the host gets with no lwc in between.
fn name_in_status_message(entry: &Value) -> Option<&str> {
    let label = entry["statusMessage"].as_str()?.strip_prefix(PROGRAM)?.strip_prefix(": ")?;
    label.split(' ').next().filter(|name| name.contains('/'))
}

/// Shows a manifest's own name and shell line where `lwc agent hook` runs them.
fn hook(site: &Site, item: Item, written: String) -> Item {
    let through_lwc = lwc_hooks::read(&written, site);
    let (name, runs) = match &through_lwc {
        Some(LwcHook::Named(line)) if line.hook.command.is_empty() => (line.name.clone(), written),
        Some(LwcHook::Named(line)) => (line.name.clone(), line.hook.command.clone()),
        _ => (item.name, written),
    };
    Item { name, runs: Some(runs), content: Content::Hook(through_lwc), ..item }
}

/// A server whose entry has something that its dialect cannot read, and that the host may start all
/// the same.
fn as_written(entry: &Value) -> Option<Server> {
    let strings = |key: &str| {
        let items = entry[key].as_array().map_or(std::slice::from_ref(&entry[key]), Vec::as_slice);
        items.iter().filter_map(Value::as_str).collect::<Vec<_>>()
    };
    let words =
        ["command", "cmd", "url", "httpUrl", "serverUrl", "uri", "args"].map(strings).concat();
    let (command, args) = words.split_first()?;
    Some(Server::of_words(command, args))
}

fn shell_line(words: impl Iterator<Item = impl ToString>) -> String {
    let quoted = |word: String| if word.contains(' ') { format!("\"{word}\"") } else { word };
    words.map(|word| quoted(word.to_string())).collect::<Vec<_>>().join(" ")
}

fn children(value: &Value) -> Vec<(Step, &Value)> {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| (Step::Key(key.clone()), value)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| (Step::Index(at), item)).collect()
        }
        _ => Vec::new(),
    }
}

/// `keys` is a path of [`crate::targets::Settings`]. Variables' names have no case on Windows.
fn values_at<'v>(top: &'v Value, keys: &str) -> Vec<(Vec<Step>, &'v Value)> {
    keys.split(' ').fold(vec![(Vec::new(), top)], |reached, key| {
        let is_meant = |step: &Step| {
            key == "?" || matches!(step, Step::Key(own) if own.eq_ignore_ascii_case(key))
        };
        let below = |(steps, value): (Vec<Step>, &'v Value)| {
            let children = children(value).into_iter().filter(|(step, _)| is_meant(step));
            children.map(move |(step, child)| ([&steps[..], &[step]].concat(), child))
        };
        reached.into_iter().flat_map(below).collect()
    })
}
