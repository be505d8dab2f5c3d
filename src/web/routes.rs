//! What each address answers: the page's files, and the JSON that its scripts ask for.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::{Method, StatusCode};
use serde_json::{Value, json};

use super::gate::Gate;
use super::pages;
use super::reply::{self, HttpError, Reply};
use crate::explore::{self, SearchQueue, SearchRequest, Workspace};

/// Room for the longest query, even if JSON spells each of its characters in twelve bytes.
const MAX_BODY_BYTES: usize = 2 << 20;
/// For a request's head, and again for its body.
pub const READ_TIME: Duration = Duration::from_secs(5);

/// The `lwc agent` commands whose JSON the Hosts view draws.
#[derive(Clone, Copy)]
pub enum HostsReport {
    Status,
    Policy,
    Audit,
}

/// Gives a report as things stand at the time. Search knows nothing of hosts, so `cli` hands it in.
pub type ReportSource = Box<dyn Fn(HostsReport) -> anyhow::Result<Value> + Send + Sync>;

macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        (concat!("/", $name), $media_type, include_str!(concat!("../../assets/web/", $name)))
    };
}

const PAGE: &str = include_str!("../../assets/web/index.html");
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The same for every user, so they need no token; a browser could not add one to an import.
const ASSETS: &[(&str, &str, &str)] = &[
    asset!("icon.svg", "image/svg+xml"),
    asset!("style.css", "text/css; charset=utf-8"),
    asset!("api.js", SCRIPT),
    asset!("audit.js", SCRIPT),
    asset!("code.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("hosts.js", SCRIPT),
    asset!("looks.js", SCRIPT),
    asset!("parts.js", SCRIPT),
    asset!("policy.js", SCRIPT),
    asset!("problems.js", SCRIPT),
    asset!("links.js", SCRIPT),
    asset!("main.js", SCRIPT),
    asset!("memory.js", SCRIPT),
    asset!("place.js", SCRIPT),
    asset!("results.js", SCRIPT),
    asset!("search.js", SCRIPT),
    asset!("table.js", SCRIPT),
    asset!("webmcp.js", SCRIPT),
];

pub struct Routes {
    pub gate: Gate,
    workspace: Workspace,
    reports: ReportSource,
    searches: SearchQueue,
}

impl Routes {
    pub fn new(gate: Gate, workspace: Workspace, reports: ReportSource) -> Self {
        Self { gate, workspace, reports, searches: SearchQueue::new() }
    }

    pub async fn answer(self: &Arc<Self>, request: hyper::Request<Incoming>) -> Reply {
        self.route(request).await.unwrap_or_else(HttpError::into_reply)
    }

    async fn route(
        self: &Arc<Self>,
        request: hyper::Request<Incoming>,
    ) -> Result<Reply, HttpError> {
        self.gate.check_site(&request)?;
        let (method, path) = (request.method(), request.uri().path());
        let asset = ASSETS.iter().find(|(name, ..)| method == Method::GET && *name == path);
        if let Some(&(_, media_type, content)) = asset {
            return Ok(reply::content(media_type, content));
        }

        self.gate.check_token(&request)?;
        let data = match (method.as_str(), path) {
            ("GET" | "HEAD", "/") => return Ok(reply::content("text/html; charset=utf-8", PAGE)),
            ("GET", "/api/about") => Ok(self.about()),
            ("GET", "/api/pages") => {
                self.off_thread(|site| Ok(pages::listing(site.workspace.wikis()))).await
            }
            ("GET", "/api/status") => self.report(HostsReport::Status).await,
            ("GET", "/api/policy") => self.report(HostsReport::Policy).await,
            ("GET", "/api/audit") => self.report(HostsReport::Audit).await,
            ("POST", "/api/page") => {
                let address = json_body(request).await?;
                self.off_thread(|site| {
                    pages::page(site.workspace.wikis(), serde_json::from_value(address)?)
                })
                .await
            }
            ("POST", "/api/explore") => self.explore(json_body(request).await?).await,
            _ => return Err(HttpError::new(StatusCode::NOT_FOUND, "Nothing is served here.")),
        };
        let data = data.map_err(|error| HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, error))?;
        Ok(reply::json(&data))
    }

    async fn off_thread(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> anyhow::Result<Value> + Send + 'static,
    ) -> anyhow::Result<Value> {
        let site = self.clone();
        tokio::task::spawn_blocking(move || work(&site)).await?
    }

    async fn report(self: &Arc<Self>, report: HostsReport) -> anyhow::Result<Value> {
        self.off_thread(move |site| (site.reports)(report)).await
    }

    fn about(&self) -> Value {
        let roots = self.workspace.roots();
        let project = roots.first().and_then(|root| root.file_name());
        let project = project.map(|name| name.to_string_lossy());
        let enter = roots.first().and_then(|root| command_to_enter(root));
        json!({"project": project, "enter": enter, "tool": explore::tool_definition()})
    }

    /// The result as MCP gives it, and beside it each page's title and text made ready to show.
    async fn explore(self: &Arc<Self>, arguments: Value) -> anyhow::Result<Value> {
        let request = SearchRequest::from_json(&arguments)?;
        let answer = self.searches.explore(self.workspace.clone(), request).await?;
        self.off_thread(move |site| {
            let (titles, html) = pages::found(site.workspace.wikis(), &answer);
            let content = json!([{"type": "text", "text": answer.text}]);
            let result = json!({"content": content, "structuredContent": answer.result});
            Ok(json!({"result": result, "titles": titles, "html": html}))
        })
        .await
    }
}

/// What goes before a command so that it runs in the project, wherever it is pasted.
fn command_to_enter(root: &Path) -> Option<String> {
    let root = root.to_str()?;
    Some(if cfg!(windows) {
        format!("cd '{}'; ", root.replace('\'', "''"))
    } else {
        format!("cd {} && ", shlex::try_quote(root).ok()?)
    })
}

async fn json_body(request: hyper::Request<Incoming>) -> Result<Value, HttpError> {
    let too_large = || {
        let message = format!("The request is over the limit of {} KiB.", MAX_BODY_BYTES >> 10);
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    let body = Limited::new(request.into_body(), MAX_BODY_BYTES).collect();
    let bytes = match tokio::time::timeout(READ_TIME, body).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large()),
        Ok(Err(error)) => return Err(HttpError::new(StatusCode::BAD_REQUEST, error)),
        Err(_) => {
            return Err(HttpError::new(
                StatusCode::REQUEST_TIMEOUT,
                "The request came too slowly.",
            ));
        }
    };
    serde_json::from_slice(&bytes).map_err(|error| {
        HttpError::new(StatusCode::BAD_REQUEST, format!("The request is not JSON: {error}."))
    })
}
