//! The manifest's servers: the variables that they need and, if the user agrees, their tools. Only
//! this and the launcher read such a variable's value.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use anyhow::{Context, Result, anyhow};

use super::http::{Declined, Http};
use super::mcp_client::{Connection, TIME_LIMIT};
use super::process::{Process, Stderr};
use super::verdicts::{Check, Grade};
use crate::engine::Status;
use crate::launcher::{self, Launch};
use crate::package::server::{Address, Endpoint, Program, Server, Transport};
use crate::package::template::Template;
use crate::package::tool_limit::ToolLimit;
use crate::scope::Scope;
use crate::secret;
use crate::targets::Site;
use crate::text::one_line;

pub struct TeamServers {
    pub may_start: bool,
    /// Each server is tried once, however many hosts have it.
    tried: BTreeMap<(Scope, String), Outcome>,
}

impl TeamServers {
    pub fn new(may_start: bool) -> Self {
        Self { may_start, tried: BTreeMap::new() }
    }

    pub fn check(&mut self, site: &Site, status: &Status) -> Vec<Check> {
        let due = status.parts.iter().filter(|part| part.is_due);
        let servers: Vec<_> =
            due.filter_map(|part| Some((&part.name, part.server.as_deref()?))).collect();
        let servers: Vec<_> = servers.into_iter().filter(|(_, server)| server.is_enabled).collect();
        let mut unset = BTreeMap::<_, BTreeSet<_>>::new();
        // An `env_file` may set any of them, and is read only when its server starts.
        let has_no_file = |server: &Server| server.program().is_none_or(|it| it.env_file.is_none());
        for (name, server) in servers.iter().filter(|(_, server)| has_no_file(server)) {
            for variable in
                server.required_variables().into_iter().filter(|name| site.variable(name).is_none())
            {
                unset.entry(variable).or_default().insert(name.as_str());
            }
        }
        let missing = |(variable, names): (&String, &BTreeSet<&str>)| {
            let names = Vec::from_iter(names.iter().copied()).join("`, `");
            Check::failed(
                "variables",
                format!("{variable} is not set, and `{names}` needs it"),
                format!("Set {variable} where the host runs."),
            )
        };
        let mut checks: Vec<_> = unset.iter().map(missing).collect();
        if !self.may_start {
            let reason = "the manifest's were not started; `--start-servers` does that";
            checks.extend(servers.first().map(|_| Check::new("servers", Grade::Skipped, reason)));
            return checks;
        }
        for (name, server) in servers {
            let is_ready = !unset.values().any(|names| names.contains(name.as_str()));
            checks.push(if is_ready {
                let outcome = self.tried.entry((site.scope, name.clone()));
                outcome.or_insert_with(|| contact(site, server)).clone().check(name)
            } else {
                Check::new("servers", Grade::Skipped, format!("`{name}` lacks a variable"))
            });
        }
        checks
    }
}

/// What contacting a server showed.
#[derive(Clone)]
enum Outcome {
    Lists(String),
    /// It lists these tools, but not over the transport that the manifest names.
    ListsOverSse(String),
    NeedsLogin,
    Failed(String),
}

impl Outcome {
    fn check(self, name: &str) -> Check {
        let with_step = |grade, detail, step: &str| Check {
            fix: Some(step.into()),
            ..Check::new("servers", grade, detail)
        };
        match self {
            Self::Lists(tools) => {
                Check::new("servers", Grade::Ok, format!("`{name}` lists {tools}"))
            }
            Self::ListsOverSse(tools) => with_step(
                Grade::Ok,
                format!("`{name}` lists {tools}, over SSE only"),
                "Give it `transport = \"sse\"`: not every host finds that out.",
            ),
            Self::NeedsLogin => with_step(
                Grade::Skipped,
                format!("`{name}` needs a login"),
                "Sign in to it in each host.",
            ),
            Self::Failed(cause) => Check::failed(
                "servers",
                format!("`{name}`: {cause}"),
                "Check its entry in the manifest.",
            ),
        }
    }
}

fn contact(site: &Site, server: &Server) -> Outcome {
    let shown = |mut tools: Vec<String>| {
        tools.retain(|tool| server.tools.allows(tool));
        if tools.is_empty() {
            "no tools".into()
        } else {
            secret::blank(&one_line(&tools.join(", "))).into_owned()
        }
    };
    let failed =
        |error: anyhow::Error| Outcome::Failed(secret::blank(&format!("{error:#}")).into());
    let address = match &server.endpoint {
        Endpoint::Stdio(program) => {
            return start(site, program).map(shown).map_or_else(failed, Outcome::Lists);
        }
        Endpoint::Remote(address) => address,
    };
    let error = match call(site, address, address.transport) {
        Ok(tools) => return Outcome::Lists(shown(tools)),
        Err(error) => error,
    };
    let has_token = address.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
    match error.downcast_ref::<Declined>() {
        Some(Declined { starts_login: true, .. }) if !has_token => Outcome::NeedsLogin,
        Some(Declined { status: 400 | 404 | 405, .. }) if address.transport == Transport::Http => {
            call(site, address, Transport::Sse)
                .map(shown)
                .map_or_else(|_| failed(error), Outcome::ListsOverSse)
        }
        _ => failed(error),
    }
}

/// Starts it just as the launcher would.
fn start(site: &Site, program: &Program) -> Result<Vec<String>> {
    let launch = Launch {
        location: site.location,
        root: site.is_project().then(|| site.root.into()),
        program: program.clone(),
        kept: Vec::new(),
        tools: ToolLimit::All,
    };
    let command = launcher::prepare(&launch, site.environment)?;
    Process::spawn(command, Stderr::Dropped, TIME_LIMIT).context("it does not start")?.tools()
}

fn call(site: &Site, address: &Address, transport: Transport) -> Result<Vec<String>> {
    let text = |template: &Template| {
        let text = template.expand(&|name| site.variable(name).map(OsString::from));
        text.map(|text| text.to_string_lossy().into_owned())
            .map_err(|name| anyhow!("{name} is not set"))
    };
    let headers = address.headers.iter().map(|(name, value)| Ok((name.clone(), text(value)?)));
    Http::connect(
        transport,
        &text(&address.url)?,
        headers.collect::<Result<_>>()?,
        site.environment,
    )?
    .tools()
}
