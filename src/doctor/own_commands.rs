//! Runs lwc's server and hook as a host would. The arguments come from the adapter's declaration,
//! which the files have been found to hold; nothing that a file names is ever run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::mcp_client::{Connection, TIME_LIMIT};
use super::process::{Process, Stderr};
use crate::common::READINESS_MARKER as MARKER;
use crate::targets::{AgentTarget, HookCall, Site, Surface};

/// Starts the server, lists its tools and calls the one.
pub fn try_server(program: &Path, site: &Site, surface: &Surface) -> Result<()> {
    let tool = site.lwc.tool;
    let mut server = Process::start(
        program,
        &server_args(site, surface),
        site.root,
        Stderr::Dropped,
        TIME_LIMIT,
    )?;
    ensure!(server.tools()?.iter().any(|listed| listed == tool), "it does not list {tool}");
    let arguments = json!({"query": "readiness", "mode": "memory"});
    let result = server.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
    ensure!(result["isError"] != true && result["content"].is_array(), "the call of {tool} failed");
    Ok(())
}

/// The `args` that the adapter gives lwc's entry, if it has its own.
fn server_args(site: &Site, surface: &Surface) -> Vec<String> {
    let own_keys = surface.servers.as_ref().and_then(|servers| servers.own_keys.as_ref());
    let declared = own_keys.and_then(|keys| serde_json::from_value(keys["args"].clone()).ok());
    declared.unwrap_or_else(|| site.lwc.server_args.iter().map(|arg| arg.to_string()).collect())
}

/// Runs the hook and checks that readiness comes back in the host's envelope.
pub fn try_hook(
    program: &Path,
    site: &Site,
    target: &dyn AgentTarget,
    surface: &Surface,
) -> Result<()> {
    let event = hook_event(surface).context("its declaration names no event")?;
    let args = site.lwc.hook_args(target.id(), &event).map(String::from);
    let call = HookCall {
        environment: site.environment,
        event: &event,
        input: json!({}),
        oversized: false,
    };
    let mut hook = Process::start(program, &args, site.root, Stderr::Dropped, TIME_LIMIT)?;
    hook.send(&call.input.to_string());
    let (output, succeeded) = hook.finish()?;
    ensure!(succeeded, "it exited with an error");
    let envelope = target.hook_reply(&call, target.wants_readiness(&call).then_some(MARKER));
    let fits = match envelope.split_once(MARKER) {
        Some((before, after)) => {
            output.starts_with(&format!("{before}{MARKER}")) && output.trim_end().ends_with(after)
        }
        None => output.trim_end() == envelope,
    };
    ensure!(fits, "its output is not the envelope that {} reads", target.name());
    Ok(())
}

/// The word after `--event`, in a command line or in a bridge's list of arguments.
fn hook_event(surface: &Surface) -> Option<String> {
    surface.placements.iter().find_map(|placement| {
        let text = placement.fragment.text();
        let words = text.split_once("--event")?.1.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).map(String::from).next()
    })
}
