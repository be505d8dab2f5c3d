//! The place in a host's config that holds its servers, and a team's server as an entry there.

mod kinship;
mod launching;
mod snippet;
mod spelling;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::adapter::AgentTarget;
use super::dialect::{DecodedEntry, Dialect, Entry, Inexpressible, merge};
use super::reading::Placement;
use super::site::Site;
use crate::environment::Os;
use crate::fragment::{Format, Fragment, Keys, Location};
use crate::package::server::{Endpoint, Server};
use crate::package::tool_limit::ToolLimit;
pub use kinship::{Kinship, Likeness, compare};
use launching::Start;
pub use snippet::read_snippet;

#[derive(Clone)]
pub struct Servers {
    /// The id of the host.
    pub host: &'static str,
    pub path: PathBuf,
    pub format: Format,
    /// Of a map by name, or of a list whose items have a `name`.
    pub keys: Keys,
    pub is_list: bool,
    pub dialect: &'static Dialect,
    /// Keys to set in lwc's own entry. `None` where the adapter brings that server another way.
    pub own_keys: Option<Value>,
    /// Other hosts' files of servers that this host loads as well.
    pub also_loads: Vec<PathBuf>,
    deny_list: Option<DenyList>,
    location: Location,
    os: Os,
    /// The command that starts lwc.
    lwc: String,
    /// The other hosts that get the same entry in the same file.
    sharers: Vec<Servers>,
}

/// A list in a host's settings whose rules each hide one tool of a server.
#[derive(Clone)]
pub struct DenyList {
    pub path: PathBuf,
    pub format: Format,
    pub keys: &'static [&'static str],
    /// The rule for a server's name and a tool's.
    pub rule: fn(&str, &str) -> String,
}

/// The keys of lwc's entry for an editor that may start a server outside the project.
pub fn in_the_workspace(site: &Site) -> Value {
    let args = [site.lwc.server_args, &["--path", "${workspaceFolder}"]].concat();
    json!({"args": args})
}

impl Servers {
    pub fn new(
        host: &dyn AgentTarget,
        site: &Site,
        path: PathBuf,
        format: Format,
        keys: &[&str],
        dialect: &'static Dialect,
    ) -> Self {
        Self {
            host: host.id(),
            path,
            format,
            keys: keys.iter().map(|key| key.to_string()).collect(),
            is_list: false,
            dialect,
            own_keys: Some(json!({})),
            also_loads: Vec::new(),
            deny_list: None,
            location: site.location,
            os: site.environment.os,
            lwc: site.lwc.command.into(),
            sharers: Vec::new(),
        }
    }

    pub fn with_own_keys(self, keys: Value) -> Self {
        Self { own_keys: Some(keys), ..self }
    }

    pub fn in_a_list(self) -> Self {
        Self { is_list: true, ..self }
    }

    pub fn without_lwc(self) -> Self {
        Self { own_keys: None, ..self }
    }

    pub fn denying_in(self, list: DenyList) -> Self {
        Self { deny_list: Some(list), ..self }
    }

    /// For a server that these hosts read from the same file, so that one entry serves them all.
    pub fn shared_with<'s>(&self, hosts: impl IntoIterator<Item = &'s Servers>) -> Self {
        let others = hosts.into_iter().filter(|other| other.host != self.host);
        Self { sharers: others.cloned().collect(), ..self.clone() }
    }

    /// A team's server as this host spells it: in its own form if it has one, else through the
    /// launcher.
    pub fn entry(&self, name: &str, server: &Server) -> Result<Fragment, Inexpressible> {
        Ok(self.slot(name, self.spell(name, server)?.into()))
    }

    fn spell(&self, name: &str, server: &Server) -> Result<Entry, Inexpressible> {
        let mut readers: Vec<_> = self.sharers.iter().chain([self]).collect();
        readers.sort_by_key(|reader| reader.host);
        let for_all = |start: Start| {
            let mut entry = Entry::new();
            for reader in &readers {
                if let Some(key) = merge(&mut entry, reader.spell_as(start, name, server)?) {
                    let cause = format!("shares its file with a host that needs another `{key}`");
                    return Err(Inexpressible::new(cause, "Give the two the same"));
                }
            }
            Ok(entry)
        };
        let first_that_works = |spell: &dyn Fn(Start) -> Result<Entry, Inexpressible>| {
            let (first, others) = self.starts(server);
            others.iter().fold(spell(first), |entry, start| entry.or_else(|_| spell(*start)))
        };
        first_that_works(&for_all).or_else(|shared| {
            // The layout says in whose name an entry is refused that this host alone could have.
            let alone = first_that_works(&|start| self.spell_as(start, name, server))?;
            let objects = |other: &Self| other.spell(name, server).is_err();
            if self.sharers.iter().any(objects) { Ok(alone) } else { Err(shared) }
        })
    }

    fn spell_as(&self, start: Start, name: &str, server: &Server) -> Result<Entry, Inexpressible> {
        let mut spelled = self.started(start, server)?;
        if self.deny_list_for(server).is_some() {
            spelled.tools = ToolLimit::All;
        }
        self.dialect.encode(&self.name_for(name), &spelled, server.host_keys.get(self.host))
    }

    /// Editors allow spaces in a server's name, and some hosts do not.
    fn name_for(&self, name: &str) -> String {
        if (self.dialect.is_server_name)(name) { name.into() } else { name.replace(' ', "-") }
    }

    /// What must stand outside the entry for the server's limits to hold.
    pub fn beside(&self, name: &str, server: &Server) -> Vec<Placement> {
        let Some(list) = self.deny_list_for(server) else { return Vec::new() };
        let rules = server.tools.names().iter().map(|tool| (list.rule)(name, tool));
        let item = |rule: String| list.format.item(list.keys, &rule, json!(rule));
        rules.map(|rule| Placement { path: list.path.clone(), fragment: item(rule) }).collect()
    }

    /// A program gets the launcher instead, whose limit holds for every host that reads the entry.
    fn deny_list_for(&self, server: &Server) -> Option<&DenyList> {
        let is_remote = matches!(server.endpoint, Endpoint::Remote(_));
        self.deny_list
            .as_ref()
            .filter(|_| is_remote && matches!(server.tools, ToolLimit::Except(_)))
    }

    /// What the host's entry leaves out although the server works. Each follows the host's name.
    pub fn remarks(&self, server: &Server) -> Vec<String> {
        let options = &self.dialect.options;
        let port = server.oauth().and_then(|oauth| oauth.callback_port);
        let unkept = [
            ("timeout", server.timeout.is_some() && options.timeout.is_none()),
            ("callback_port", port.is_some() && options.callback_port.is_none()),
        ];
        let unkept = unkept.into_iter().filter(|(_, is_unkept)| *is_unkept);
        let remarks =
            unkept.map(|(key, _)| format!("has no known form for `{key}`, and uses its own"));
        remarks.chain(self.remark_on_variables(server)).collect()
    }

    /// What the user meant by an entry, also by one that goes through the launcher.
    pub fn read(&self, entry: &Value) -> Result<DecodedEntry, String> {
        let mut decoded = self.dialect.decode_leniently(entry)?;
        self.unwrap(&mut decoded.server);
        Ok(decoded)
    }

    /// `server` is lwc's.
    pub fn own_entry(&self, name: &str, server: &Server) -> Option<Fragment> {
        let mut entry = self.dialect.encode(name, server, None).ok()?;
        entry.extend(self.own_keys.as_ref()?.as_object()?.clone());
        Some(self.slot(name, entry.into()))
    }

    /// Whether lwc's entry is just as lwc writes it, so that starting it runs nothing else.
    pub fn has_plain_entry(&self, site: &Site) -> bool {
        let own = self.own_entry(site.lwc.name, &site.lwc.server());
        let is_own = |(name, entry): &(String, Value)| {
            name == site.lwc.name && own.as_ref().and_then(Fragment::value) == Some(entry)
        };
        self.entries(site).iter().any(is_own)
    }

    /// What the file has now, by name.
    pub fn entries(&self, site: &Site) -> Vec<(String, Value)> {
        let keys: Vec<_> = self.keys.iter().map(String::as_str).collect();
        match site.setting(&self.path, self.format, &keys) {
            Value::Object(map) => map.into_iter().collect(),
            Value::Array(list) => list
                .into_iter()
                .filter_map(|item| Some((item["name"].as_str()?.into(), item)))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn slot(&self, name: &str, value: Value) -> Fragment {
        let (format, keys, name) = (self.format, self.keys.clone(), self.name_for(name));
        match self.is_list {
            true => Fragment::Named { format, keys, name, value },
            false => Fragment::Entry { format, keys: [keys, vec![name]].concat(), value },
        }
    }
}
