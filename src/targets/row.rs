//! One row of a host's table: what the host offers for one surface. A later row for the same
//! surface adds to the earlier one, which is how a scope states only what differs.

use serde_json::Value;

use super::bridge;
use super::dialect::Dialect;
use super::hook::session_start;
use super::hooks::{Hooks, Layout};
use super::reading::{Form, Placement, Reading, Source, Usage};
use super::servers::Servers;
use super::site::Site;
use super::surface::{Surface, SurfaceMode, without_scopes};
use super::table::Table;
use super::translation::Translation;
use crate::fragment::{Format, SurfaceKind};

type Text = &'static str;

pub struct Row {
    pub(super) kind: SurfaceKind,
    mode: Option<SurfaceMode>,
    source: Option<Text>,
    note: Option<Text>,
    step: Option<Text>,
    place: Option<Place>,
    usage: Usage,
    keeps_one: bool,
    follows_imports: bool,
    rejects_byte_order_mark: bool,
    also_loads: &'static [Text],
    own_keys: Option<fn(&Site) -> Value>,
    lock: Option<Lock>,
    quirk: Option<fn(&Site, Surface) -> Surface>,
}

struct Lock {
    keys: &'static [Text],
    position: bool,
}

/// The method of `Row` that has a variant's name says what it means.
enum Place {
    Servers { file: Text, format: Format, keys: &'static [Text], dialect: &'static Dialect },
    Skills(&'static [Text]),
    Blocks(&'static [Text]),
    FirstOf(&'static [Text]),
    RuleFile { folder: Text, extension: Text, front_matter: Text },
    InFolders(&'static [Text]),
    Translated(Text, &'static dyn Translation),
    Reading(fn(&Site) -> Reading),
    Hooks { file: Text, format: Format, layout: Layout },
    SessionStart(Text, Format),
    Bridge { folder: Text, script: Text },
}

/// Adds to an earlier row for the surface, and keeps its mode.
pub const fn also(kind: SurfaceKind) -> Row {
    Row {
        kind,
        mode: None,
        source: None,
        note: None,
        step: None,
        place: None,
        usage: Usage::Always,
        keeps_one: false,
        follows_imports: false,
        rejects_byte_order_mark: false,
        also_loads: &[],
        own_keys: None,
        lock: None,
        quirk: None,
    }
}

pub const fn in_mode(kind: SurfaceKind, mode: SurfaceMode) -> Row {
    Row { mode: Some(mode), ..also(kind) }
}

/// `source` is the official page for the path and the format.
pub const fn installed(kind: SurfaceKind, source: Text) -> Row {
    in_mode(kind, SurfaceMode::Installed).source(source)
}

/// It also takes away the places that earlier rows have given.
pub const fn unsupported(kind: SurfaceKind) -> Row {
    in_mode(kind, SurfaceMode::Unsupported)
}

/// For what the host keeps in its interface. A `step` tells the user what to do there.
pub const fn user_managed(kind: SurfaceKind) -> Row {
    in_mode(kind, SurfaceMode::UserManaged)
}

/// For a host to whose permission rules lwc adds nothing.
pub const NO_PERMISSION: Row = in_mode(SurfaceKind::Permissions, SurfaceMode::NotApplicable);
pub const ASKS_BY_ITS_OWN_RULES: Row =
    NO_PERMISSION.note("The host's own rules say whether it asks before a call.");

impl Row {
    pub const fn source(self, source: Text) -> Self {
        Self { source: Some(source), ..self }
    }

    /// It takes the place of an earlier row's note.
    pub const fn note(self, note: Text) -> Self {
        Self { note: Some(note), ..self }
    }

    /// What is left for the user to do. `{name}` is lwc's server and `{tool}` its tool. Lines after
    /// the first are text to paste.
    pub const fn step(self, step: Text) -> Self {
        Self { step: Some(step), ..self }
    }

    /// A map of servers by name, at `keys`.
    pub const fn servers(
        self,
        file: Text,
        format: Format,
        keys: &'static [Text],
        dialect: &'static Dialect,
    ) -> Self {
        self.at(Place::Servers { file, format, keys, dialect })
    }

    /// Other hosts' files of servers that this host loads as well.
    pub const fn also_loading(self, files: &'static [Text]) -> Self {
        Self { also_loads: files, ..self }
    }

    /// Keys to set in the entry of lwc's own server.
    pub const fn own_keys(self, keys: fn(&Site) -> Value) -> Self {
        Self { own_keys: Some(keys), ..self }
    }

    /// The host reads `skills` in each of these folders.
    pub const fn skills(self, folders: &'static [Text]) -> Self {
        self.at(Place::Skills(folders))
    }

    /// The host reads all of these Markdown files, and each can take a marked block.
    pub const fn blocks(self, files: &'static [Text]) -> Self {
        self.at(Place::Blocks(files))
    }

    /// The host reads only the first of these that exists. lwc makes none but `AGENTS.md`.
    pub const fn first_of(self, files: &'static [Text]) -> Self {
        self.at(Place::FirstOf(files))
    }

    /// Each package's instructions are a file in this folder, which begins with `front_matter`.
    pub const fn rule_file(self, folder: Text, extension: Text, front_matter: Text) -> Self {
        self.at(Place::RuleFile { folder, extension, front_matter })
    }

    /// The host has no rules with a scope, and by itself reads files of these names in the
    /// project's folders.
    pub const fn in_folders(self, names: &'static [Text]) -> Self {
        Self { mode: Some(SurfaceMode::Installed), ..self.at(Place::InFolders(names)) }
    }

    /// A folder with a file for each part, in the host's own form.
    pub const fn translated(self, folder: Text, form: &'static dyn Translation) -> Self {
        self.at(Place::Translated(folder, form))
    }

    /// For a host whose reading depends on the user's files or settings.
    pub const fn reading(self, reading: fn(&Site) -> Reading) -> Self {
        self.at(Place::Reading(reading))
    }

    /// The place of a team's hooks, which the table's `hooks` spells.
    pub const fn hooks(self, file: Text, format: Format, layout: Layout) -> Self {
        self.at(Place::Hooks { file, format, layout })
    }

    /// lwc's own hook in its usual form, in a group under `hooks.SessionStart`.
    pub const fn session_start(self, file: Text, format: Format) -> Self {
        self.at(Place::SessionStart(file, format))
    }

    /// lwc's own JavaScript, as one file in this folder.
    pub const fn bridge(self, folder: Text, script: Text) -> Self {
        self.at(Place::Bridge { folder, script })
    }

    /// lwc uses this row's files only where the user has made them.
    pub const fn if_present(self) -> Self {
        Self { usage: Usage::IfPresent, ..self }
    }

    /// The host may read this row's files, depending on a setting or a release.
    pub const fn never_relied_on(self) -> Self {
        Self { usage: Usage::Never, ..self }
    }

    /// Of several copies of a part, the model gets one.
    pub const fn keeping_one(self) -> Self {
        Self { keeps_one: true, ..self }
    }

    /// The host reads what its files name as `@path`.
    pub const fn following_imports(self) -> Self {
        Self { follows_imports: true, ..self }
    }

    pub const fn rejecting_byte_order_mark(self) -> Self {
        Self { rejects_byte_order_mark: true, ..self }
    }

    /// For a machine's hooks: a setting in their file that outranks a user's switch for all hooks.
    pub const fn locked_on(self, keys: &'static [Text], position: bool) -> Self {
        Self { lock: Some(Lock { keys, position }), ..self }
    }

    /// Code for what no other method can say. It runs after the rest of the row.
    pub const fn with(self, quirk: fn(&Site, Surface) -> Surface) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    const fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(super) fn add_to(&self, mut surface: Surface, host: &Table, site: &Site) -> Surface {
        if self.mode == Some(SurfaceMode::Unsupported) {
            surface = Surface::new(SurfaceMode::Unsupported);
        }
        surface.mode = self.mode.unwrap_or(surface.mode);
        surface.source = self.source.or(surface.source);
        surface.note = self.note.map(String::from).or(surface.note);
        surface.rejects_byte_order_mark |= self.rejects_byte_order_mark;
        let filled =
            |step: Text| step.replace("{name}", site.lwc.name).replace("{tool}", site.lwc.tool);
        surface.steps.extend(self.step.map(filled));
        if let Some(place) = &self.place {
            surface = self.add_place(place, surface, host, site);
        }
        if let Some(reading) = surface.readings.last_mut() {
            reading.keeps_one |= self.keeps_one;
            reading.follows_imports |= self.follows_imports;
        }
        if let Some(servers) = &mut surface.servers {
            servers.also_loads.extend(host.paths(site, self.also_loads));
            if let Some(keys) = self.own_keys {
                servers.own_keys = Some(keys(site));
            }
        }
        if let (Some(hooks), Some(Lock { keys, position })) = (&mut surface.hooks, &self.lock) {
            let fragment = hooks.format().entry(keys, (*position).into());
            hooks.locks.push(Placement { path: hooks.path.clone(), fragment });
        }
        match self.quirk {
            Some(quirk) => quirk(site, surface),
            None => surface,
        }
    }

    fn add_place(&self, place: &Place, mut surface: Surface, host: &Table, site: &Site) -> Surface {
        let path = |written: &str| host.path(site, written);
        let mut reading = match *place {
            Place::Servers { file, format, keys, dialect } => {
                return surface.servers(Servers::new(
                    host,
                    site,
                    path(file),
                    format,
                    keys,
                    dialect,
                ));
            }
            Place::Hooks { file, format, ref layout } => {
                let hooks = |dialect| {
                    Hooks::new(host.id, site, (path(file), format), layout.clone(), dialect)
                };
                return Surface { hooks: host.hooks.map(hooks), ..surface };
            }
            Place::SessionStart(file, format) => {
                let hook = session_start(site, host.id, format, &["hooks", "SessionStart"]);
                return surface.put(path(file), hook);
            }
            Place::Bridge { folder, script } => {
                let file = path(folder).join(bridge::file_name(site));
                return surface.put(file, bridge::file(site, host.id, script));
            }
            Place::Skills(folders) => Reading::skills(host.paths(site, folders)),
            Place::Blocks(files) => {
                Reading::all(files.iter().map(|file| Source::block(path(file))))
            }
            Place::FirstOf(files) => Reading::first(files.iter().map(|file| {
                let source = Source::block(path(file));
                if source.path.ends_with("AGENTS.md") { source } else { source.if_present() }
            })),
            Place::RuleFile { folder, extension, front_matter } => {
                Reading::all([Source::new(path(folder), Form::Rules { extension, front_matter })])
            }
            Place::InFolders(names) => without_scopes(site, names),
            Place::Translated(folder, form) => Reading::translated(path(folder), form),
            Place::Reading(reading) => reading(site),
        };
        if self.usage != Usage::Always {
            reading.sources.iter_mut().for_each(|source| source.usage = self.usage);
        }
        match surface.readings.last_mut() {
            Some(earlier) => earlier.sources.extend(reading.sources),
            None => surface.readings.push(reading),
        }
        surface
    }
}
