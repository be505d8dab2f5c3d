//! An MCP server, in no host's spelling.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::template::Template;
use super::tool_limit::ToolLimit;

pub type Templates = BTreeMap<String, Template>;

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    pub endpoint: Endpoint,
    pub tools: ToolLimit,
    /// Seconds for one call.
    pub timeout: Option<u64>,
    pub is_enabled: bool,
    /// Names and values that look secret and are not.
    pub literal: Vec<String>,
    /// By a host's id, keys for that host alone, in its own words.
    pub host_keys: BTreeMap<String, Map<String, Value>>,
}

/// What a host starts or contacts.
#[derive(Clone, Debug, PartialEq)]
pub enum Endpoint {
    Stdio(Program),
    Remote(Address),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub command: Template,
    pub args: Vec<Template>,
    pub cwd: Option<Template>,
    pub env: Templates,
    pub env_file: Option<Template>,
    /// It goes through the launcher even where the host could start it.
    pub always_launched: bool,
    /// For the root's server in a folder's file: how many levels above that folder the root is.
    pub levels_up: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub transport: Transport,
    pub url: Template,
    pub headers: Templates,
    pub oauth: OAuth,
}

/// A client that is registered with the server beforehand. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OAuth {
    pub client_id: Option<Template>,
    pub client_secret: Option<Template>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Http,
    Sse,
}

/// Where in a server a string stands. Hosts expand references in some and not in others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Command,
    Args,
    Cwd,
    Env,
    EnvFile,
    Url,
    Headers,
    OAuth,
}

impl Field {
    /// For a host that expands every string of its file.
    pub const ALL: &[Field] = &[
        Self::Command,
        Self::Args,
        Self::Cwd,
        Self::Env,
        Self::EnvFile,
        Self::Url,
        Self::Headers,
        Self::OAuth,
    ];
    pub const ALL_BUT_OAUTH: &[Field] = Self::ALL.split_at(Self::ALL.len() - 1).0;

    /// Its key in the manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Args => "args",
            Self::Cwd => "cwd",
            Self::Env => "env",
            Self::EnvFile => "env_file",
            Self::Url => "url",
            Self::Headers => "headers",
            Self::OAuth => "oauth",
        }
    }
}

/// A string of a server with its place. The key is that in `env`, `headers` or `oauth`.
pub type PlacedString<'a> = (Field, &'a str, &'a mut Template);

impl Endpoint {
    pub fn strings_mut(&mut self) -> Vec<PlacedString<'_>> {
        let mut strings = Vec::new();
        match self {
            Self::Stdio(Program { command, args, cwd, env, env_file, .. }) => {
                strings.push((Field::Command, "", command));
                strings.extend(args.iter_mut().map(|arg| (Field::Args, "", arg)));
                strings.extend(cwd.as_mut().map(|cwd| (Field::Cwd, "", cwd)));
                strings.extend(env.iter_mut().map(|(key, text)| (Field::Env, key.as_str(), text)));
                strings.extend(env_file.as_mut().map(|file| (Field::EnvFile, "", file)));
            }
            Self::Remote(Address { url, headers, oauth, .. }) => {
                strings.push((Field::Url, "", url));
                for (key, text) in headers {
                    strings.push((Field::Headers, key, text));
                }
                let OAuth { client_id, client_secret, .. } = oauth;
                for (key, text) in [("client_id", client_id), ("client_secret", client_secret)] {
                    strings.extend(text.as_mut().map(|text| (Field::OAuth, key, text)));
                }
            }
        }
        strings
    }

    /// Each variable that it refers to, and whether it must be set for want of a default.
    pub fn variables(&self) -> BTreeMap<String, bool> {
        let mut variables = BTreeMap::new();
        for (_, _, text) in self.clone().strings_mut() {
            for (name, is_required) in text.variables() {
                *variables.entry(name.to_string()).or_default() |= is_required;
            }
        }
        variables
    }
}

impl From<Endpoint> for Server {
    fn from(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            tools: ToolLimit::All,
            timeout: None,
            is_enabled: true,
            literal: Vec::new(),
            host_keys: BTreeMap::new(),
        }
    }
}

impl Server {
    pub fn of_words(command: &str, args: &[&str]) -> Self {
        let command = Template::literal(command);
        let args = args.iter().map(|arg| Template::literal(arg)).collect();
        Endpoint::Stdio(Program { command, args, ..Program::default() }).into()
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.endpoint {
            Endpoint::Stdio(program) => Some(program),
            Endpoint::Remote(_) => None,
        }
    }

    pub fn oauth(&self) -> Option<&OAuth> {
        match &self.endpoint {
            Endpoint::Remote(address) if address.oauth != OAuth::default() => Some(&address.oauth),
            _ => None,
        }
    }

    pub fn required_variables(&self) -> BTreeSet<String> {
        let variables = self.endpoint.variables().into_iter();
        variables.filter(|(_, is_required)| *is_required).map(|(name, _)| name).collect()
    }

    /// Its table in a manifest.
    pub fn to_table(&self) -> Value {
        let text = |template: &Template| Value::from(template.to_string());
        let optional = |template: &Option<Template>| Value::from(template.as_ref().map(text));
        let map = |map: &Templates| map.iter().map(|(key, value)| (key, text(value))).collect();
        let mut members: Vec<(_, Value)> = match &self.endpoint {
            Endpoint::Stdio(program) => vec![
                ("command", text(&program.command)),
                ("args", program.args.iter().map(text).collect()),
                ("cwd", optional(&program.cwd)),
                ("env", map(&program.env)),
                ("env_file", optional(&program.env_file)),
                ("launch", program.always_launched.then_some(true).into()),
            ],
            Endpoint::Remote(Address { transport, url, headers, oauth }) => vec![
                ("url", text(url)),
                ("headers", map(headers)),
                ("transport", (*transport == Transport::Sse).then_some("sse").into()),
                (
                    "oauth",
                    table(vec![
                        ("client_id", optional(&oauth.client_id)),
                        ("client_secret", optional(&oauth.client_secret)),
                        ("scopes", json!(oauth.scopes)),
                        ("callback_port", json!(oauth.callback_port)),
                    ]),
                ),
            ],
        };
        members.extend([
            (self.tools.key(), json!(self.tools.names())),
            ("timeout", json!(self.timeout)),
            ("enabled", (!self.is_enabled).then_some(false).into()),
            ("literal", json!(self.literal)),
            ("host", json!(self.host_keys)),
        ]);
        table(members)
    }
}

/// What is empty is left out.
fn table(members: Vec<(&str, Value)>) -> Value {
    let is_given = |(_, value): &(_, Value)| ![json!(null), json!([]), json!({})].contains(value);
    members.into_iter().filter(is_given).collect()
}
