//! The keys by which several hosts let a user switch off a server, or some of its tools, and keep
//! its entry.

use std::path::Path;

use super::check::Obstacle;
use super::layers::{Layers, strings};
use super::site::Site;
use crate::fragment::Format::Jsonc;

/// `disabled`, `enabled` or `disabledTools` in our entry of the map `servers` in a JSON file.
pub fn switched_off(site: &Site, file: &Path, servers: &str) -> Option<Obstacle> {
    let ours = site.lwc;
    let entry = site.setting(file, Jsonc, &[servers, ours.name]);
    let hidden_tools = entry["disabledTools"].as_array();
    let key = if entry["disabled"] == true {
        "disabled"
    } else if entry["enabled"] == false {
        "enabled"
    } else if hidden_tools.is_some_and(|tools| tools.iter().any(|tool| tool == ours.tool)) {
        "disabledTools"
    } else {
        return None;
    };
    let file = site.display(file);
    Some(Obstacle::blocker(
        format!("`{key}` in {file} switches off `{}`", ours.tool),
        format!("Remove `{key}` from the `{}` entry.", ours.name),
    ))
}

#[derive(Default)]
pub struct OutsideLimits {
    /// The name of the file that switches the server off.
    pub switched_off_in: Option<String>,
    /// They may be patterns.
    pub disabled_tools: Vec<String>,
}

impl OutsideLimits {
    /// With what these rules deny of the tools that the host calls `prefix` and their own name. A
    /// wildcard that could cover the prefix may deny any of them.
    pub fn denying(mut self, rules: &[String], prefix: &str) -> Self {
        for rule in rules {
            let may_match =
                rule.split_once('*').is_some_and(|(start, _)| prefix.starts_with(start));
            let tool = rule.strip_prefix(prefix).or(may_match.then_some("*"));
            self.disabled_tools.extend(tool.map(String::from));
        }
        self
    }
}

/// The lists of servers and of tools, as Gemini CLI and its forks have them. There, the name of
/// each of the server's tools begins with `prefix`.
pub fn listed_off(site: &Site, file: &Path, server: &str, prefix: &str) -> OutsideLimits {
    let lists = site.setting(file, Jsonc, &["mcp"]);
    let has = |list: &str| strings(&lists[list]).any(|name| name == server);
    let is_off =
        has("excluded") || (strings(&lists["allowed"]).next().is_some() && !has("allowed"));
    let settings = Layers::new(site, Jsonc, [file.into()]);
    let denials =
        [["tools", "exclude"], ["permissions", "deny"]].map(|keys| settings.items(&keys)).concat();
    let is_off = is_off || denials.iter().any(|rule| rule == prefix.trim_end_matches('_'));
    OutsideLimits { switched_off_in: is_off.then(|| site.display(file)), ..Default::default() }
        .denying(&denials, prefix)
}
