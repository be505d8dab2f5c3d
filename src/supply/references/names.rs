//! The names by which a plugin's host knows its parts, and the names that lwc installs them under.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::fragment::Fragment;
use crate::package::{Content, Part, check_name};

const TOOL_PREFIX: &str = "mcp__plugin_";
/// No part has a longer name, and the bound keeps a long run of colons quick to read.
const MAX_NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct Names {
    /// What stands before the colon for the package's own parts.
    plugins: Vec<String>,
    /// By what follows the colon.
    parts: HashMap<String, String>,
    /// By the name in the package.
    servers: BTreeMap<String, String>,
    /// The folder of each other plugin of its marketplace, by that plugin's name.
    neighbours: HashMap<String, PathBuf>,
    /// Each `plugin:name` that has been rewritten since this was last taken.
    used: RefCell<BTreeSet<Use>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// The name that one of the package's own parts is installed under.
    Own(String),
    /// The name of another plugin of its marketplace.
    Neighbour(String),
}

impl Names {
    pub fn new(plugins: Vec<String>, neighbours: HashMap<String, PathBuf>) -> Self {
        Self { plugins, neighbours, ..Self::default() }
    }

    /// Of two parts that answer to one name, the first keeps it.
    pub fn add_part(&mut self, written: &str, installed: &str) {
        if !written.is_empty() {
            self.parts.entry(written.into()).or_insert(installed.into());
        }
    }

    pub fn add_server(&mut self, written: &str, installed: &str) {
        self.servers.insert(written.into(), installed.into());
    }

    pub fn take_used(&self) -> BTreeSet<Use> {
        self.used.take()
    }

    /// Whether any text of the part has a name that is rewritten.
    pub fn occur_in(&self, part: &Part) -> bool {
        let changes = |text: &str| self.in_text(text) != text;
        match &part.content {
            _ if self.plugins.is_empty() => false,
            Content::Text(text) => changes(text),
            Content::Document(document) => changes(&document.to_markdown()),
            // Every file is looked at, so that all the names are recorded as used.
            Content::Folder(files) => {
                let texts = files.iter().filter_map(|file| match &file.fragment {
                    Fragment::Copy(copy) => str::from_utf8(&copy.bytes).ok(),
                    _ => None,
                });
                texts.filter(|text| changes(text)).count() > 0
            }
            _ => false,
        }
    }

    pub fn in_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::from(text);
        if self.plugins.is_empty() {
            return text;
        } else if text.contains(TOOL_PREFIX) || text.contains("plugin:") {
            text = self.with_servers(&text).into();
        }
        let (mut changed, mut copied) = (String::new(), 0);
        for colon in memchr::memchr_iter(b':', text.as_bytes()) {
            let Some(before) = text.get(copied..colon) else { continue };
            let word = before.rsplit(|c| !is_in_a_name(c)).next().unwrap_or_default();
            if let Some((length, installed)) = self.part_at(word, &text[colon + 1..]) {
                changed.extend([&before[..before.len() - word.len()], &installed]);
                copied = colon + 1 + length;
            }
        }
        if copied == 0 { text } else { (changed + &text[copied..]).into() }
    }

    /// A pattern may also stand for all of the plugin's servers, as `mcp__plugin_NAME_.*` does.
    pub fn in_matcher(&self, matcher: &str) -> String {
        let installed: Vec<_> = self.servers.values().map(|it| in_a_tools_name(it)).collect();
        if installed.is_empty() {
            return matcher.into();
        }
        let any = format!("mcp__(?:{})__", installed.join("|"));
        let mut matcher = matcher.to_string();
        for plugin in
            self.plugins.iter().map(|plugin| in_a_tools_name(plugin) + "_").chain([String::new()])
        {
            for wildcard in [".*__", ".+__", ".*", ".+"] {
                let rest = if wildcard.ends_with('_') { "" } else { wildcard };
                matcher = matcher
                    .replace(&format!("{TOOL_PREFIX}{plugin}{wildcard}"), &format!("{any}{rest}"));
            }
        }
        matcher
    }

    fn with_servers(&self, text: &str) -> String {
        let mut text = text.to_string();
        for plugin in &self.plugins {
            // Of `db` and `db2`, the longer comes first.
            for (written, installed) in self.servers.iter().rev() {
                let scoped =
                    format!("{TOOL_PREFIX}{}", in_a_tools_name(&format!("{plugin}_{written}")));
                text = text.replace(&scoped, &format!("mcp__{}", in_a_tools_name(installed)));
                text = text.replace(&format!("plugin:{plugin}:{written}"), installed);
            }
        }
        text
    }

    /// The length of the part's name that `rest` begins with, and the name that takes the place of
    /// both. The longest wins, so that `db:reset` is not taken for `db`.
    fn part_at(&self, plugin: &str, rest: &str) -> Option<(usize, String)> {
        let is_own = self.plugins.iter().any(|own| own == plugin);
        let neighbour = self.neighbours.get(plugin).filter(|_| !is_own);
        if !is_own && neighbour.is_none() {
            return None;
        }
        let run = rest
            .bytes()
            .take(MAX_NAME_BYTES)
            .take_while(|&b| is_in_a_name(b.into()) || b".:".contains(&b));
        let run = &rest[..run.count()];
        let ends = [run.len()].into_iter().chain(run.rmatch_indices(['.', ':']).map(|(at, _)| at));
        ends.map(|end| &run[..end]).find_map(|name| {
            let (installed, used) = match neighbour {
                Some(folder) => {
                    has_part(folder, name).then(|| (name.into(), Use::Neighbour(plugin.into())))?
                }
                None => self.parts.get(name).map(|it| (it.clone(), Use::Own(it.clone())))?,
            };
            self.used.borrow_mut().insert(used);
            Some((name.len(), installed))
        })
    }
}

fn has_part(plugin: &Path, name: &str) -> bool {
    let places = [
        format!("skills/{name}"),
        format!("agents/{name}.md"),
        format!("commands/{name}.md"),
        format!("workflows/{name}.js"),
    ];
    check_name(name).is_ok() && places.iter().any(|place| plugin.join(place).exists())
}

fn is_in_a_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn in_a_tools_name(name: &str) -> String {
    name.replace(|c| !is_in_a_name(c), "_")
}
