//! A `[servers.NAME]` table of the manifest.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::de::{Count, Fault, Result, one_of};
use crate::fragment::Location;
use crate::package::server::{Address, Endpoint, OAuth, Program, Server, Templates, Transport};
use crate::package::template::Template;
use crate::package::tool_limit::{ToolLimit, is_tool_name};
use crate::package::{host_keys, literal_secrets};

/// In milliseconds, a longer time overflows the timers of hosts that are written in JavaScript.
const MAX_TIMEOUT: u64 = 2_000_000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerTable {
    command: Option<Text>,
    args: Option<Vec<Text>>,
    cwd: Option<Text>,
    env: Option<BTreeMap<String, Text>>,
    env_file: Option<Text>,
    launch: Option<bool>,
    url: Option<Text>,
    headers: Option<BTreeMap<String, Text>>,
    transport: Option<String>,
    oauth: Option<OAuthTable>,
    pub hosts: Option<Vec<String>>,
    tools: Option<Vec<String>>,
    disabled_tools: Vec<String>,
    timeout: Option<Count<MAX_TIMEOUT>>,
    enabled: Option<bool>,
    literal: Vec<String>,
    /// By host, the keys that only it knows.
    pub host: BTreeMap<String, Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OAuthTable {
    client_id: Option<Text>,
    client_secret: Option<Text>,
    scopes: Vec<String>,
    callback_port: Option<Count<{ u16::MAX as u64 }>>,
}

/// Text that may refer to variables.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Text(Template);

impl TryFrom<String> for Text {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        if text.contains('\0') {
            return Err("has a NUL character".into());
        }
        let with_hint = |cause| format!("{cause}; write `$${{` for a literal `${{`");
        Template::parse(&text).map(Self).map_err(with_hint)
    }
}

impl ServerTable {
    /// `root` is the project, or the home folder for the user's own manifest.
    pub fn into_server(mut self, name: &str, location: Location, root: &Path) -> Result<Server> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            let cause = "a server's name is blank or has a control character";
            return Err(Fault::new(cause, "Rename it"));
        }
        self.host.retain(|_, keys| !keys.is_empty());
        let mut server = Server {
            tools: self.tool_limit()?,
            timeout: self.timeout.map(|seconds| seconds.0),
            is_enabled: self.enabled.unwrap_or(true),
            literal: std::mem::take(&mut self.literal),
            host_keys: std::mem::take(&mut self.host),
            endpoint: self.into_endpoint(name)?,
        };
        check_host_keys(&server, |key, value| {
            let cause = format!("`{key}` {}", host_keys::objection(key, value)?);
            Some(Fault::new(cause, "Take it out. Each person can set it in the host's own file"))
        })?;
        if location.is_project() {
            refuse_literal_secrets(name, &server)?;
            refuse_outside_env_file(&server)?;
        } else if let Endpoint::Stdio(program) = &mut server.endpoint {
            // A global server starts wherever its host does.
            for path in program.cwd.iter_mut().chain(&mut program.env_file) {
                if let Some(text) = path.as_literal() {
                    let from_home = root.join(text.strip_prefix("~/").unwrap_or(text));
                    *path = Template::literal(&from_home.to_string_lossy());
                }
            }
        }
        Ok(server)
    }

    fn into_endpoint(mut self, name: &str) -> Result<Endpoint> {
        let refuse_any = |main: &str, keys: &[(&str, bool)]| match keys.iter().find(|it| it.1) {
            Some((key, _)) => {
                let cause = format!("a server with a `{main}` takes no `{key}`");
                Err(Fault::new(cause, "Keep one of them").at(key))
            }
            None => Ok(()),
        };
        let is_filled = |text: &Text| !text.0.to_string().trim().is_empty();
        match (self.command.take(), self.url.take()) {
            (Some(command), url) if is_filled(&command) => {
                let of_an_address = [
                    ("url", url.is_some()),
                    ("headers", self.headers.is_some()),
                    ("transport", self.transport.is_some()),
                    ("oauth", self.oauth.is_some()),
                ];
                refuse_any("command", &of_an_address)?;
                self.into_program(command.0).map(Endpoint::Stdio)
            }
            (None, Some(url)) if is_filled(&url) => {
                let of_a_program = [
                    ("args", self.args.is_some()),
                    ("cwd", self.cwd.is_some()),
                    ("env", self.env.is_some()),
                    ("env_file", self.env_file.is_some()),
                    ("launch", self.launch.is_some()),
                ];
                refuse_any("url", &of_a_program)?;
                self.into_address(url.0).map(Endpoint::Remote)
            }
            _ => {
                Err(Fault::new(format!("`{name}` has neither a `command` nor a `url`"), "Add one"))
            }
        }
    }

    fn into_program(self, command: Template) -> Result<Program> {
        Ok(Program {
            command,
            args: self.args.into_iter().flatten().map(|arg| arg.0).collect(),
            cwd: self.cwd.map(|folder| folder.0),
            env: templates("env", self.env, |c| c != '=' && !c.is_control())?,
            env_file: self.env_file.map(|file| file.0),
            always_launched: self.launch.unwrap_or(false),
            levels_up: 0,
        })
    }

    fn into_address(self, url: Template) -> Result<Address> {
        if !["http://", "https://", "${"].iter().any(|start| url.to_string().starts_with(start)) {
            let cause = "`url` starts with neither `https://` nor `http://`";
            return Err(Fault::new(cause, "Change it").at("url"));
        }
        let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let headers = templates("headers", self.headers, is_in_a_name)?;
        if let Some((name, _)) = headers.iter().find(|it| it.1.to_string().contains(['\r', '\n'])) {
            let fault = Fault::new("a header has a line break", "Take it out");
            return Err(fault.at(name).at("headers"));
        }
        let transport = self.transport.as_deref().unwrap_or("http");
        one_of("transport", transport, &["http", "sse"]).map_err(|fault| fault.at("transport"))?;
        let OAuthTable { client_id, client_secret, scopes, callback_port } =
            self.oauth.unwrap_or_default();
        if scopes.iter().any(|scope| scope.is_empty() || scope.contains([' ', '$', '{', '\n'])) {
            let cause = "a scope is empty, or has a space or a reference";
            let fault = Fault::new(cause, "List each scope by itself, as text");
            return Err(fault.at("scopes").at("oauth"));
        }
        Ok(Address {
            transport: if transport == "sse" { Transport::Sse } else { Transport::Http },
            url,
            headers,
            oauth: OAuth {
                client_id: client_id.map(|id| id.0),
                client_secret: client_secret.map(|secret| secret.0),
                scopes,
                callback_port: callback_port.map(|port| port.0),
            },
        })
    }

    fn tool_limit(&self) -> Result<ToolLimit> {
        let only = self.tools.as_deref().unwrap_or_default();
        for (key, tools) in [("tools", only), ("disabled_tools", &self.disabled_tools)] {
            if !tools.iter().all(|tool| is_tool_name(tool)) {
                let cause = format!("`{key}` has something that is not a tool's name");
                return Err(Fault::new(cause, "Name each tool in full, with no pattern").at(key));
            }
        }
        let limit = ToolLimit::new(self.tools.clone(), self.disabled_tools.clone());
        if limit == ToolLimit::Only(Vec::new()) {
            // Some hosts take an empty list for no limit at all.
            let fix = "Name one, or write `enabled = false`";
            return Err(Fault::new("`tools` leaves no tool", fix).at("tools"));
        }
        Ok(limit)
    }
}

/// The table under `key`, whose names may have only the characters that `is_valid` accepts.
fn templates(
    key: &str,
    table: Option<BTreeMap<String, Text>>,
    is_valid: impl Fn(char) -> bool,
) -> Result<Templates> {
    let pair = |(name, text): (String, Text)| {
        if name.is_empty() || !name.chars().all(&is_valid) {
            let cause = format!("`{name}` cannot be a name in `{key}`");
            return Err(Fault::new(cause, "Rename it").at(&name).at(key));
        }
        Ok((name, text.0))
    };
    table.into_iter().flatten().map(pair).collect()
}

/// The first fault that `fault_of` finds in a key of a `[servers.NAME.host.HOST]` table.
fn check_host_keys(
    server: &Server,
    fault_of: impl Fn(&str, &Value) -> Option<Fault>,
) -> Result<()> {
    for (host, keys) in &server.host_keys {
        for (key, value) in keys {
            if let Some(fault) = fault_of(key, value) {
                return Err(fault.at(key).at(host).at("host"));
            }
        }
    }
    Ok(())
}

fn refuse_literal_secrets(name: &str, server: &Server) -> Result<()> {
    let holds_a_secret = |key: &str, fix: &str| {
        let cause = format!("`{key}` of `{name}` holds a secret, and this file gets committed");
        Fault::new(cause, format!("{fix}; if it is no secret, name it in `literal`"))
    };
    if let Some(secret) = literal_secrets::first_certain(name, server) {
        let fix = format!("Write `${{{}}}` in its place and set that variable", secret.variable);
        let field = secret.field.name();
        return Err(match secret.key.as_str() {
            "" => holds_a_secret(field, &fix).at(field),
            key => holds_a_secret(key, &fix).at(key).at(field),
        });
    }
    check_host_keys(server, |key, value| {
        let is_literal = server.literal.iter().any(|name| name == key);
        (!is_literal && literal_secrets::is_certainly_in(key, value))
            .then(|| holds_a_secret(key, "Take it out"))
    })
}

/// A host that reads the file itself would not check this, as the launcher does.
fn refuse_outside_env_file(server: &Server) -> Result<()> {
    let Some(file) = server.program().and_then(|program| program.env_file.as_ref()) else {
        return Ok(());
    };
    let text = file.to_string();
    let path = text.strip_prefix("${workspaceFolder}/").unwrap_or(&text).replace('\\', "/");
    let stays = |step| matches!(step, Component::Normal(_) | Component::CurDir);
    let is_elsewhere = path.starts_with(['~', '$']) || path.contains(':');
    if path.is_empty() || is_elsewhere || !Path::new(&path).components().all(stays) {
        let cause = "`env_file` is not a file inside the project";
        return Err(Fault::new(cause, "Give its path from the project's root").at("env_file"));
    }
    Ok(())
}
