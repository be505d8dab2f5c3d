//! What each host would load in a folder, whether lwc wrote it or not. It follows the adapters'
//! declarations, and only reads: it starts no host, server or hook.

mod documents;
mod lwc_hooks;
pub mod places;
mod settings;
mod window;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::package::Kind;
use crate::package::document::Document;
use crate::package::front_matter::folded;
use crate::package::server::Server;
use crate::targets::{AgentTarget, Effect, ItemKind, REGISTRY, Share, Site, Surfaces};
pub use lwc_hooks::LwcHook;
pub use window::{Fault, File, Window};

/// A part in one file. Several hosts may read that file.
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    pub file: Rc<File>,
    pub line: usize,
    /// The position of its site among those of the inventory.
    pub site: usize,
    /// The command line or the address of what runs by itself. It may hold a secret.
    pub runs: Option<String>,
    pub content: Content,
    pub readers: Vec<Reader>,
}

pub enum Content {
    /// A plugin, a file of code, or a server whose entry its host's dialect cannot read.
    Opaque,
    Server(Box<Server>),
    Hook(Option<LwcHook>),
    /// A Skill has the other files of its folder beside it.
    Text {
        document: Rc<Document>,
        beside: Vec<Rc<File>>,
    },
}

#[derive(Clone, Copy)]
pub struct Reader {
    pub host: &'static dyn AgentTarget,
    pub share: Share,
    /// The position of an earlier item that gives this host the same part.
    pub repeats: Option<usize>,
}

/// A setting that grants or redirects something.
pub struct Setting {
    pub host: &'static dyn AgentTarget,
    pub file: Rc<File>,
    pub line: usize,
    pub key: String,
    pub value: String,
    pub effect: Effect,
}

#[derive(Default)]
pub struct Inventory {
    pub items: Vec<Item>,
    pub settings: Vec<Setting>,
    /// Every file of settings that was read, by its real path.
    pub config_files: BTreeMap<PathBuf, Rc<File>>,
    /// The position of each item by its kind, its file, and its name or place there.
    positions: HashMap<(ItemKind, PathBuf, String), usize>,
    /// Each Markdown or TOML file is parsed once, however many hosts read it.
    documents: HashMap<PathBuf, Rc<Document>>,
}

impl Inventory {
    /// Each site must have `window` as its files. Of two parts that a host takes for one, that of
    /// the earlier site is listed.
    pub fn take(window: &Window, sites: &[Site], hosts: &[&'static dyn AgentTarget]) -> Self {
        let mut inventory = Self::default();
        let mut loaded = vec![HashMap::new(); hosts.len()];
        for (position, site) in sites.iter().enumerate() {
            let all: Vec<_> =
                REGISTRY.iter().map(|host| (host.id(), host.surfaces(site))).collect();
            let in_folders = places::instructions_in_folders(site).unwrap_or_else(|cause| {
                window.give_up(
                    site.root,
                    1,
                    format!("cannot be searched for instructions: that {cause}"),
                );
                Vec::new()
            });
            for (host, loaded) in hosts.iter().zip(&mut loaded) {
                let Some((_, surfaces)) = all.iter().find(|(id, _)| *id == host.id()) else {
                    continue;
                };
                let (inventory, host) = (&mut inventory, *host);
                let mut visit = Visit {
                    inventory,
                    window,
                    site,
                    position,
                    host,
                    surfaces,
                    loaded,
                    imported: HashSet::new(),
                };
                visit.servers(all.iter().filter_map(|(_, surfaces)| surfaces.servers()));
                visit.private_servers(sites);
                visit.hooks();
                visit.documents(&in_folders);
                visit.other_settings();
                visit.plugins();
            }
        }
        inventory
    }

    pub fn servers_in_front_matter(&self, file: &Path) -> Option<&serde_json::Value> {
        let fields = &self.documents.get(file)?.fields;
        fields.iter().find(|(key, _)| folded(key) == "mcpservers").map(|(_, servers)| servers)
    }
}

/// One host at one site.
struct Visit<'v> {
    inventory: &'v mut Inventory,
    window: &'v Window,
    site: &'v Site<'v>,
    position: usize,
    host: &'static dyn AgentTarget,
    surfaces: &'v Surfaces,
    /// The first item that gave the host each part, by what makes two parts the same to it.
    loaded: &'v mut HashMap<(ItemKind, String), usize>,
    /// The files whose `@path` lines have been followed.
    imported: HashSet<PathBuf>,
}

impl Visit<'_> {
    /// Adds the host to the readers of the item at `place` in the file, which `make` gives if no
    /// other host has. Returns its position, unless this host had it already.
    fn add(
        &mut self,
        kind: ItemKind,
        file: &Rc<File>,
        place: &str,
        make: impl FnOnce(Item) -> Item,
    ) -> Option<usize> {
        let Inventory { items, positions, .. } = &mut *self.inventory;
        let at = *positions.entry((kind, file.path.clone(), place.into())).or_insert(items.len());
        if at == items.len() {
            items.push(make(Item {
                kind,
                name: place.into(),
                file: file.clone(),
                line: 1,
                site: self.position,
                runs: None,
                content: Content::Opaque,
                readers: Vec::new(),
            }));
        }
        if items[at].reader(self.host).is_some() {
            return None;
        }
        items[at].readers.push(Reader { host: self.host, share: Share::default(), repeats: None });
        Some(at)
    }
}

impl Item {
    pub fn reader(&self, host: &dyn AgentTarget) -> Option<&Reader> {
        self.readers.iter().find(|reader| reader.host.id() == host.id())
    }

    /// Its own file, and those beside a Skill.
    pub fn files(&self) -> impl Iterator<Item = &Rc<File>> {
        let beside = match &self.content {
            Content::Text { beside, .. } => &beside[..],
            _ => &[],
        };
        [&self.file].into_iter().chain(beside)
    }
}

/// The word of a kind in JSON, and its nouns for one and for several.
pub fn words_of(kind: ItemKind) -> (&'static str, [&'static str; 2]) {
    let known = kind.surface().and_then(Kind::of_surface);
    known.map_or(("plugin", ["plugin", "plugins"]), |kind| (kind.name, kind.nouns))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
