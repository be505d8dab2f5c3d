//! `lwc serve`: opens one of the two doors to the tool.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{ArgGroup, Args, ValueHint};

use super::agent_files::AGENT_FILES;
use super::output;
use crate::environment::Environment;
use crate::explore::Workspace;
use crate::{mcp, targets, web};

const EXAMPLES: &str = "\
Examples:
  lwc serve --mcp                       what agents run; `lwc agent install` sets it up
  lwc serve --web                       print the address of a page for this project
  lwc serve --web --path ~/app --port 7411";

#[derive(Args)]
#[command(group = ArgGroup::new("door").required(true), after_help = EXAMPLES)]
pub struct ServeArgs {
    /// Speak MCP on stdin and stdout
    #[arg(long, group = "door")]
    mcp: bool,
    /// Serve a page on loopback, for you and for your browser's agents
    #[arg(long, group = "door")]
    web: bool,
    /// The folder to search [default: the MCP client's roots, else this project]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    path: Option<OsString>,
    /// The page's port; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "mcp")]
    port: u16,
}

pub fn run(args: ServeArgs, environment: &Environment) -> anyhow::Result<()> {
    let path = args.path.and_then(|path| chosen_folder(path, environment));
    // Also for MCP, so that a wrong --path stops the start and not each call.
    let workspace = Workspace::new(environment, &AGENT_FILES, path.as_deref(), &[])?;
    let mut environment = environment.clone();
    if args.mcp {
        let needs_of = |name: &str| {
            let client = targets::client_named(name)?;
            Some(mcp::ClientNeeds { text_only: client.text_only, max_chars: client.max_chars })
        };
        return block_on(mcp::serve(mcp::Settings {
            environment,
            agent_files: &AGENT_FILES,
            path,
            needs_of,
        }));
    }

    // The page shows the hosts of the project that it searches.
    match workspace.roots().first() {
        Some(root) => environment.working_dir = root.to_path_buf(),
        None => output::warning(
            "this is no project, so the page searches only global memory\n  \
             To search a project, start in its folder or add `--path DIR`.",
        ),
    }
    let reports = move |report| super::agent::json_of(report, &environment);
    block_on(async {
        let server = web::WebServer::bind(args.port, workspace, Box::new(reports)).await?;
        output::text(&format!(
            "{}\nOpen that address in a browser, and keep it to yourself: it lets anyone on this\n\
             machine read your pages and code. Press Ctrl-C to stop.\n",
            server.url()
        ))?;
        server.run().await
    })
}

/// No shell stands between a host and its server, so `~` arrives as it is, and a host with no
/// folder open passes nothing or its own `${variable}`.
fn chosen_folder(given: OsString, environment: &Environment) -> Option<PathBuf> {
    let is_placeholder = |text: &str| text.starts_with("${") && text.ends_with('}');
    if given.is_empty() || given.to_str().is_some_and(is_placeholder) {
        return None;
    }
    Some(match (Path::new(&given).strip_prefix("~"), &environment.home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => given.into(),
    })
}

fn block_on(server: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.context("cannot start the server")?.block_on(server)
}
