//! What OpenCode shares with the hosts that are built on it.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::check::{Obstacle, Verdict};
use super::dialect::{Dialect, Inheritance, Options, Remote, Scopes, Spelling, Switch, Unit};
use super::hooks::HookDialect;
use super::listing::state_of;
use super::reading::{Reading, Source};
use super::server_switch::OutsideLimits;
use super::site::Site;
use super::surface::{Surface, SurfaceMode};
use super::tool_names::ToolNames;
use super::translation::command::CommandForm;
use super::translation::subagent::SubagentForm;
use crate::fragment::Format::Jsonc;
use crate::package::document::Document;
use crate::package::server::Field;
use crate::targets::{Effect, ItemKind};

pub const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("type", "local")),
    args: None,
    env: "environment",
    cwd: Some("cwd"),
    http: Remote::typed("remote"),
    spellings: &[Spelling::Env],
    expands_in: Field::ALL,
    is_special: |text, _| text.contains("{env:") || text.contains("{file:"),
    // OpenCode 2 keeps its own list under that key.
    is_server_name: |name| name != "servers",
    inheritance: Inheritance::All,
    options: Options {
        timeout: Some(("timeout", Unit::Milliseconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth.clientId"),
        client_secret: Some("oauth.clientSecret"),
        scopes: Some(("oauth.scope", Scopes::Spaced)),
        callback_port: Some("oauth.callbackPort"),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// By the names of their permissions: `edit` is for every tool that writes.
static PERMISSIONS: ToolNames = ToolNames {
    builtin: &[
        ("read", "Read"),
        ("grep", "Grep"),
        ("glob", "Glob"),
        ("list", "Glob"),
        ("edit", "Edit Write"),
        ("bash", "Bash"),
        ("webfetch", "WebFetch"),
        ("websearch", "WebSearch"),
        ("task", "Agent"),
        ("todowrite", "TodoWrite"),
        ("skill", "Skill"),
    ],
    mcp: Some(["", "_"]),
};

pub static SUBAGENTS: SubagentForm = SubagentForm {
    finish: write_permissions,
    normalize: read_permissions,
    ..SubagentForm::listing(&PERMISSIONS)
};

/// The highest number in a command also takes the arguments after it.
pub static COMMANDS: CommandForm =
    CommandForm { numbers_arguments: true, has_folders: true, ..CommandForm::MARKDOWN };

/// No event of a plugin can keep a turn from ending.
pub static HOOKS: HookDialect = HookDialect {
    events: ["session_start", "prompt", "before_tool", "after_tool", ""],
    tools: Some(&ToolNames {
        builtin: &[
            ("bash", "Bash"),
            ("shell", "Bash"),
            ("background_process", "Bash"),
            ("read", "Read"),
            ("grep", "Grep"),
            ("glob", "Glob"),
            ("edit", "Edit"),
            ("multiedit", "Edit"),
            ("patch", "Edit"),
            ("apply_patch", "Edit"),
            ("write", "Write"),
            ("webfetch", "WebFetch"),
            ("websearch", "WebSearch"),
            ("task", "Agent"),
            ("subagent", "Agent"),
            ("todowrite", "TodoWrite"),
            ("skill", "Skill"),
        ],
        mcp: Some(["", "_"]),
    }),
    classless_tools: "board_post board_read cancel_wakeup execute kilo_local_recall question \
        schedule_wakeup opencode_list_mcp_resources opencode_models \
        opencode_read_mcp_resource opencode_session_move opencode_session_rename \
        opencode_worktree_create opencode_worktree_list opencode_worktree_remove",
    arguments: &[
        ("path", "file_path"),
        ("filePath", "file_path"),
        ("oldString", "old_string"),
        ("newString", "new_string"),
        ("replaceAll", "replace_all"),
    ],
    ..HookDialect::BRIDGED
};

/// A subagent's rules win over the user's, so only what changes nothing is allowed unasked.
fn write_permissions(own: &mut Document) {
    own.fields.shift_remove("name");
    own.set("mode", "subagent");
    let Some(tools) = own.list("tools") else { return };
    let rule = |tool: String| match tool.as_str() {
        "read" => (tool, json!({"*": "allow", "*.env": "ask", "*.env.*": "ask"})),
        "grep" | "glob" | "list" | "todowrite" | "skill" => (tool, json!("allow")),
        _ => (tool, json!("ask")),
    };
    let rules = [("*".into(), json!("deny"))].into_iter().chain(tools.into_iter().map(rule));
    own.fields.shift_remove("tools");
    own.set("permission", rules.collect::<Map<_, _>>());
}

/// A tool of which some calls are denied counts as denied, since no other host could keep that.
fn read_permissions(own: &mut Document) -> Result<(), String> {
    if own.fields.shift_remove("mode").is_some_and(|mode| mode == "primary") {
        return Err("it is a primary agent, and no subagent".into());
    } else if own.fields.get("disable").is_some_and(|is_off| is_off == true) {
        return Err("it is switched off".into());
    }
    let (mut allowed, mut denied) = (Vec::new(), Vec::new());
    for rules in ["tools", "permission"].map(|key| own.fields.shift_remove(key).unwrap_or_default())
    {
        let rules = match rules {
            Value::Object(rules) => rules,
            Value::Null => continue,
            Value::Array(_) => {
                return Err("its `tools` is a list, where its host wants a map".into());
            }
            for_all => Map::from_iter([("*".into(), for_all)]),
        };
        for (tool, rule) in rules {
            let tool =
                if ["write", "patch"].contains(&tool.as_str()) { "edit".into() } else { tool };
            // No other host can be told to ask. A key that is left over is named as a loss.
            if rule == "ask" {
                own.set(&format!("{tool}: ask"), true);
            }
            if denies(&rule) { denied.push(tool) } else { allowed.push(tool) }
        }
    }
    if denied.iter().any(|tool| tool == "*") {
        allowed.retain(|tool| tool != "*" && !denied.contains(tool));
        own.set("tools", allowed);
    } else if !denied.is_empty() {
        own.set("disallowedTools", denied);
    }
    Ok(())
}

/// Whether the rule denies a tool, or some of its calls.
fn denies(rule: &Value) -> bool {
    rule == false || rule == "deny" || rule.as_object().is_some_and(|it| it.values().any(denies))
}

/// The host merges all of these, a `.jsonc` over the `.json` beside it.
pub fn config_files(folders: &[PathBuf], stem: &str) -> Vec<PathBuf> {
    let both = |folder: &PathBuf| ["jsonc", "json"].map(|end| folder.join(format!("{stem}.{end}")));
    let mut folders = folders.to_vec();
    folders.dedup();
    folders.iter().flat_map(both).collect()
}

/// The file for our keys, else the first `.json`. They stay where they are when another file appears.
pub fn config_file(site: &Site, files: &[PathBuf]) -> PathBuf {
    let has_entry =
        |path: &&PathBuf| own_entries(site, path).iter().any(|entry| !entry["type"].is_null());
    let existing =
        files.iter().find(has_entry).or_else(|| files.iter().find(|path| site.exists(path)));
    existing.cloned().unwrap_or_else(|| files[0].with_extension("json"))
}

/// Of a machine's folder the host reads only the config, which must therefore name all else there.
fn named_in_config(site: &Site, source: Source, config: &Path, keys: &[&str]) -> Reading {
    let path = site.installed_path(&source.path).to_string_lossy().into_owned();
    Reading::all([source.needing(config.into(), Jsonc.item(keys, &path, json!(path)))])
}

pub fn machines_skills(site: &Site, surface: Surface, config: &Path) -> Surface {
    let folder = Source::skills(config.with_file_name("skills"));
    let reading = named_in_config(site, folder, config, &["skills", "paths"]).keeping_one();
    Surface { mode: SurfaceMode::Installed, ..surface }.reads(reading)
}

pub fn machines_instructions(site: &Site, surface: Surface, config: &Path) -> Surface {
    let file = Source::block(config.with_file_name("lwc.md"));
    let reading = named_in_config(site, file, config, &["instructions"]);
    Surface { mode: SurfaceMode::Installed, ..surface }.reads(reading)
}

pub fn listing_plugins(mut surface: Surface, config: PathBuf) -> Surface {
    if let Some(hooks) = &mut surface.hooks {
        hooks.listed_in = Some(config);
    }
    surface
}

pub fn switched_off(site: &Site, files: &[PathBuf]) -> Vec<Obstacle> {
    let is_off = |entry: &Value| entry["enabled"] == false || entry["disabled"] == true;
    let obstacle = |path: &PathBuf| {
        Obstacle::blocker(
            format!("{} switches the server off", site.environment.display(path)),
            format!("Remove `enabled` or `disabled` from its `{}` entry.", site.lwc.name),
        )
    };
    files.iter().filter(|path| own_entries(site, path).iter().any(is_off)).map(obstacle).collect()
}

fn own_entries(site: &Site, file: &Path) -> [Value; 2] {
    let name = site.lwc.name;
    [&["mcp", name][..], &["mcp", "servers", name]].map(|keys| site.setting(file, Jsonc, keys))
}

/// Reads `mcp list`. Version 1 gives the cause of a failure on the next line.
pub fn verdict(site: &Site, listing: &str, program: &str) -> Verdict {
    let name = site.lwc.name;
    let cause = match state_of(listing, name) {
        Some("connected") => return Verdict::Loaded,
        Some("pending") => return Verdict::Unreadable,
        Some("failed") => {
            let mut lines = listing.lines().skip_while(|line| state_of(line, name).is_none());
            let cause =
                lines.nth(1).unwrap_or_default().trim_matches(|c: char| !c.is_ascii_graphic());
            format!("`{program}` could not start it: {cause}")
        }
        Some(state) => format!("`{program}` lists the server as {state}"),
        None if listing.contains("MCP Servers") => format!("`{program}` does not list the server"),
        None => return Verdict::Unreadable,
    };
    let fix = format!("Check the `{name}` entry that `{program} debug config` shows.");
    Verdict::NotLoaded(Obstacle::blocker(cause, fix))
}

/// The rules in `tools` and `permission` that hide a server's tools, which are named `SERVER_TOOL`.
pub fn outside_limits(site: &Site, config: &Path, server: &str) -> OutsideLimits {
    let prefix = format!("{server}_");
    let mut denials = Vec::new();
    for key in ["tools", "permission"] {
        let rules = site.setting(config, Jsonc, &[key]);
        denials.extend((rules == "deny").then(|| "*".into()));
        for (name, rule) in rules.as_object().into_iter().flatten() {
            if denies(rule) {
                denials.push(name.clone());
            } else if [format!("{server}*"), format!("{prefix}*")].contains(name) {
                // The last rule that matches counts.
                denials.clear();
            }
        }
    }
    OutsideLimits::default().denying(&denials, &prefix)
}

pub const SETTINGS: &[(&str, Effect)] = &[
    ("mcp ?", Effect::Server),
    ("mcp servers ?", Effect::Server),
    ("plugin ?", Effect::Enables),
    ("plugins ?", Effect::Enables),
    ("instructions ?", Effect::Includes),
    ("agent ?", Effect::Defines(ItemKind::Subagent)),
    ("command ?", Effect::Defines(ItemKind::Command)),
    ("permission", Effect::Grants(&["allow"])),
    ("permission *", Effect::Grants(&["allow"])),
    ("permission bash", Effect::Grants(&["allow"])),
    ("permission bash *", Effect::Grants(&["allow"])),
    ("provider ? options baseURL", Effect::Redirects(is_provider_in_use)),
];

/// A provider that the file itself defines gets traffic only once a model of it is chosen.
fn is_provider_in_use(settings: &Value, provider: &str) -> bool {
    let is_chosen = |key: &&str| {
        settings[*key].as_str().is_some_and(|model| model.split('/').next() == Some(provider))
    };
    settings["provider"][provider]["npm"].is_null()
        || ["model", "small_model"].iter().any(is_chosen)
}
