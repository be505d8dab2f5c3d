//! The JavaScript files through which a host without hook commands reaches us. Each is written as
//! one file: the shared part with our names filled in, then the bridge.

use serde_json::{Value, json};

use super::site::Site;
use crate::fragment::Fragment;

pub const EXTENSION: &str = include_str!("../../assets/bridges/extension.js");
pub const PLUGIN: &str = include_str!("../../assets/bridges/plugin.js");
pub const RULE: &str = include_str!("../../assets/bridges/rule.js");
pub const HOOK_EXTENSION: &str = include_str!("../../assets/bridges/hook-extension.js");
pub const HOOK_PLUGIN: &str = include_str!("../../assets/bridges/hook-plugin.js");
pub const HOOK_RUNTIME: &str = include_str!("../../assets/bridges/hook-runtime.js");
const HOOK_SHARED: &str = include_str!("../../assets/bridges/hook-shared.js");
const SHARED: &str = include_str!("../../assets/bridges/shared.js");

/// Stands in the shared part where our names go.
const PLACEHOLDER: &str = r#"JSON.parse("{}")"#;

pub fn file_name(site: &Site) -> String {
    format!("{}.js", site.lwc.name)
}

pub fn file(site: &Site, agent: &str, bridge: &str) -> Fragment {
    let ours = site.lwc;
    let names = json!({
        // A host may refuse a second plugin with the same id.
        "id": format!("{}.{}", ours.name, site.location.name()),
        "name": ours.name,
        "tool": ours.tool,
        "description": ours.description,
        "command": ours.command,
        "serverArgs": ours.server_args,
        "hookArgs": ours.hook_args(agent, "session_start"),
    });
    joined(SHARED, &names, bridge)
}

/// The file for one of a team's hooks.
pub fn team_hook(names: &Value, bridge: &str) -> Fragment {
    joined(HOOK_SHARED, names, bridge)
}

fn joined(shared: &str, names: &Value, bridge: &str) -> Fragment {
    let shared = shared.replace(PLACEHOLDER, &format!("{names:#}"));
    let shared = shared.lines().filter(|line| !line.starts_with("export {"));
    let bridge = bridge.lines().filter(|line| !line.ends_with(r#"shared.js";"#)).skip(1);
    Fragment::File { text: shared.chain(bridge).flat_map(|line| [line, "\n"]).collect() }
}
