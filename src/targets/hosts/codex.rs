//! Codex: the command line, the IDE extension and the app, which share one configuration.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::edit::plain_command;
use crate::fragment::Format::{self, Json, Toml};
use crate::fragment::Location;
use crate::fragment::SurfaceKind::*;
use crate::platform;
use crate::targets::dialect::{Inheritance, Options, Scopes, Switch, Unit};
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::instructions::{cut_off, markdown_files, own_text};
use crate::targets::layers::Layers;
use crate::targets::listing::field;
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::command;
use crate::targets::translation::subagent::SubagentForm;
use crate::targets::{
    AgentTarget, Dialect, Inquiry, McpClient, Obstacle, Reading, Servers, Site, Source, Surface,
    SurfaceMode, Surfaces, Verdict,
};

const TRUST_PROJECT: &str = "Start `codex` in the project and trust the folder.";

const REVIEW_HOOKS: &str = "Open `/hooks` and trust each hook of the manifest, again after any change: Codex skips it until then.";

const EVENT: &str = "SessionStart";

/// Codex expands nothing; three keys name variables.
const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    headers: "http_headers",
    is_special: |_, _| false,
    passed_variables: Some("env_vars"),
    bearer_variable: Some("bearer_token_env_var"),
    header_variables: Some("env_http_headers"),
    is_server_name: |name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c)),
    inheritance: Inheritance::Few,
    options: Options {
        tools: Some("enabled_tools"),
        disabled_tools: Some("disabled_tools"),
        timeout: Some(("tool_timeout_sec", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth.client_id"),
        scopes: Some(("scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// Codex has no list of tools for a subagent, and a read-only one still has the shell.
static SUBAGENTS: SubagentForm = SubagentForm {
    suffix: ".toml",
    body_key: Some("developer_instructions"),
    read_only: Some(("sandbox_mode", "read-only")),
    ..SubagentForm::MARKDOWN
};

static HOOKS: HookDialect = HookDialect {
    tools: Some(&ToolNames {
        builtin: &[("apply_patch", "Edit Write"), ("view_image", "Read"), ("spawn_agent", "Agent")],
        mcp: None,
    }),
    more_tools: &[("Bash", "write_stdin")],
    classless_tools: "clock__curr_time exec followup_task interrupt_agent list_agent_models \
        list_agents list_mcp_resource_templates list_mcp_resources read_mcp_resource \
        request_user_input_async send_message send_message_to_user_async sleep wait \
        wait_agent",
    arguments: &[("path", "file_path")],
    // Its shell on Windows may be a PowerShell that has no `||`.
    entry: |entry| json!({"type": "command", "command": entry.line_with_fallback(), "commandWindows": entry.line, "timeout": entry.seconds, "onFailure": if entry.is_guard { "block" } else { "continue" }}),
    normalize_entry: |entry| entry.retain(|key, _| key != "commandWindows" && key != "onFailure"),
    ..HookDialect::COMMON
};

pub struct Codex;

impl AgentTarget for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex"
    }

    fn checked(&self) -> &'static str {
        "on Codex 0.177.3, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.folder("CODEX_HOME", ".codex")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["codex"], &[self.config_dir(site)])
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let ours = site.lwc;
        let servers = Servers::new(
            self,
            site,
            folder(site).join("config.toml"),
            Toml,
            &["mcp_servers"],
            &DIALECT,
        );
        let hook = json!({"type": "command", "command": ours.hook_command(self.id(), EVENT)});
        let mcp = Surface::installed("https://developers.openai.com/codex/config-reference")
            .servers(servers.with_own_keys(json!({"omit_tools_from": ["deferred", "code_mode"]})))
            .note(
                "`omit_tools_from` keeps the tool out from behind tool search and scripts. It was \
                 confirmed on Codex itself, not in this page.",
            );
        let (hooks, format) = hooks_file(site);
        Surfaces::from([
            (Mcp, site.by_location(mcp.clone(), mcp.step(TRUST_PROJECT))),
            (Skills, Surface::installed("https://learn.chatgpt.com/docs/build-skills")
                .reads(Reading::skills([site.root.join(".agents")]).and([Source::skills(folder(site).join("skills")).never_relied_on()])).rejecting_byte_order_mark()),
            (Instructions, Surface::installed(
                "https://developers.openai.com/codex/guides/agents-md",
            )
            .reads(instructions(site))),
            (Lifecycle, Surface { rejects_byte_order_mark: format == Json, ..Surface::installed("https://learn.chatgpt.com/docs/hooks") }
                .put(
                    hooks,
                    format.grouped_item(
                        &["hooks", EVENT],
                        "hooks",
                        &ours.hook_signature(self.id()),
                        hook,
                    ),
                )
                .note("Goes into config.toml where you keep hooks there: Codex warns of hooks in two files.")
                .step(review_hook(site))),
            (Permissions, Surface::new(SurfaceMode::NotApplicable)),
            (Subagents, Surface::installed("https://developers.openai.com/codex/subagents").translated(folder(site).join("agents"), &SUBAGENTS)),
            (Commands, Surface::installed("https://learn.chatgpt.com/docs/build-skills")
                .translated(folder(site).join("skills"), &command::AS_SKILL)
                .note("A command is a Skill that you call as `$NAME`, in a folder that few other hosts read.")),
            (Hooks, Surface::installed("https://learn.chatgpt.com/docs/hooks")
                .hooks(hooks::Hooks::new(self.id(), site, hooks_file(site), Layout::Groups(&["hooks"]), &HOOKS))
                .step(REVIEW_HOOKS)),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&HOOKS)
    }

    fn client(&self) -> Option<McpClient> {
        McpClient::text_only(|name| name == "codex-mcp-client")
    }

    /// `codex_hooks` is the older name of the feature.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let settings = settings(site);
        let is_off = |name| settings.hooks_off(&["features", name], false);
        ["hooks", "codex_hooks"].into_iter().filter_map(is_off).collect()
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let untrusted = (site.location == Location::Local && !trusts_project(site))
            .then(|| Obstacle::approval("Codex does not trust the project yet", TRUST_PROJECT));
        [untrusted, hook_obstacle(site), team_hook_obstacle(site), cut_instructions(site)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The user's own settings may name a file to fall back to, which a committed install cannot know.
    fn warnings(&self, site: &Site) -> Vec<String> {
        let agents = site.root.join("AGENTS.md");
        let is_new = site.location == Location::Local
            && site.exists(&agents)
            && own_text(site, &agents).is_empty();
        let fallbacks = instructions(site)
            .sources
            .into_iter()
            .filter(|source| is_new && source.hidden_by.contains(&agents));
        let hidden =
            fallbacks.map(|source| source.path).find(|file| !own_text(site, file).is_empty());
        Vec::from_iter(hidden.map(|file| {
            format!("The new AGENTS.md hides {}, which your settings fall back to. Copy what Codex needs.", site.display(&file))
        }))
    }

    /// `mcp get` shows what Codex made of its files, and starts nothing.
    fn inquiry(&self, site: &Site) -> Inquiry {
        let args = ["mcp", "get", site.lwc.name].map(String::from).into();
        let folder = site.by_location(None, Some(site.root.into()));
        Inquiry::Run { program: "codex", args, folder, read: verdict }
    }
}

fn folder(site: &Site) -> PathBuf {
    site.by_location(Codex.config_dir(site), site.root.join(".codex"))
}

fn settings<'a>(site: &'a Site<'a>) -> Layers<'a> {
    Layers::new(site, Toml, &[".codex/config.toml"], Codex.config_dir(site).join("config.toml"))
}

fn review_hook(site: &Site) -> String {
    format!("Open `/hooks` and trust the `{}` hook.", site.lwc.name)
}

/// Codex passes over a blank override in its own folder, where our block would then hide
/// `AGENTS.md`, but not in a project.
fn instructions(site: &Site) -> Reading {
    let folder = site.by_location(Codex.config_dir(site), site.root.into());
    let personal = Some(folder.join("AGENTS.override.md"))
        .filter(|file| site.location == Location::Local || !site.text(file).trim().is_empty());
    let fallbacks =
        site.by_location(Value::Null, settings(site).get(&["project_doc_fallback_filenames"]));
    let if_present = |file| Source::block(file).if_present();
    let sources =
        personal.map(if_present).into_iter().chain([Source::block(folder.join("AGENTS.md"))]);
    Reading::first(sources.chain(markdown_files(&folder, &fallbacks).into_iter().map(if_present)))
}

/// The file that has the user's own hooks. `hooks.state` holds none: it records reviews.
fn hooks_file(site: &Site) -> (PathBuf, Format) {
    let has_users_hooks = |(file, format): &(PathBuf, Format)| {
        let events = site.setting(file, *format, &["hooks"]);
        let groups =
            events.as_object().into_iter().flatten().filter_map(|(_, groups)| groups.as_array());
        let mut hooks = groups.flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        hooks.any(|hook| !is_our_hook(site, hook))
    };
    let (json, toml) =
        ((folder(site).join("hooks.json"), Json), (folder(site).join("config.toml"), Toml));
    if has_users_hooks(&toml) && !has_users_hooks(&json) { toml } else { json }
}

fn is_our_hook(site: &Site, hook: &Value) -> bool {
    let command = hook["command"].as_str().and_then(plain_command);
    command.is_some_and(|command| command.starts_with(&site.lwc.hook_signature(Codex.id())))
}

/// The entries of a table in the user's file, where Codex records trust under paths.
fn records(site: &Site, keys: &[&str]) -> impl Iterator<Item = (String, Value)> + use<> {
    let table = site.setting(&Codex.config_dir(site).join("config.toml"), Toml, keys);
    table.as_object().cloned().into_iter().flatten()
}

fn same_file(recorded: &str, path: &Path) -> bool {
    platform::canonicalize(Path::new(recorded))
        .is_ok_and(|real| platform::canonicalize(path).ok() == Some(real))
}

/// A linked worktree has the trust of its main checkout.
fn trusts_project(site: &Site) -> bool {
    let link = site.text(&site.root.join(".git"));
    let git_dir = field(&link, "gitdir:").map(|folder| site.root.join(folder));
    let main = git_dir.as_deref().and_then(|folder| folder.ancestors().nth(3));
    records(site, &["projects"]).any(|(path, project)| {
        project["trust_level"] == "trusted"
            && [Some(site.root), main].into_iter().flatten().any(|root| same_file(&path, root))
    })
}

/// Codex records its review of a hook under the hook's file and position.
fn hook_obstacle(site: &Site) -> Option<Obstacle> {
    let (file, format) = hooks_file(site);
    let groups = site.setting(&file, format, &["hooks", EVENT]);
    let position = groups.as_array()?.iter().enumerate().find_map(|(group, hooks)| {
        let hook = hooks["hooks"].as_array()?.iter().position(|hook| is_our_hook(site, hook))?;
        Some(format!(":session_start:{group}:{hook}"))
    })?;
    let review = records(site, &["hooks", "state"])
        .find(|(key, _)| key.strip_suffix(&position).is_some_and(|path| same_file(path, &file)))
        .map_or(Value::Null, |(_, review)| review);
    if let Some(switch) = Codex.guard_switches(site).pop() {
        Some(switch)
    } else if review["enabled"] == false {
        Some(Obstacle::blocker("the hook is switched off", "Enable it under `/hooks`."))
    } else {
        let unreviewed = review["trusted_hash"].is_null();
        unreviewed.then(|| Obstacle::approval("the hook waits for your review", review_hook(site)))
    }
}

/// Codex skips a hook that the user has not reviewed, also a guard.
fn team_hook_obstacle(site: &Site) -> Option<Obstacle> {
    const RECORDED_EVENTS: [&str; 5] =
        ["session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop"];
    let (file, format) = hooks_file(site);
    let is_reviewed = |position: &str| {
        records(site, &["hooks", "state"]).any(|(key, review)| {
            key.strip_suffix(position).is_some_and(|path| same_file(path, &file))
                && review["trusted_hash"].is_string()
                && review["enabled"] != false
        })
    };
    for (event, recorded) in HOOKS.events.into_iter().zip(RECORDED_EVENTS) {
        let groups = site.setting(&file, format, &["hooks", event]);
        for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
            let command = group["hooks"][0]["command"].as_str().and_then(plain_command);
            if command.is_some_and(|it| it.contains(" --run "))
                && !is_reviewed(&format!(":{recorded}:{index}:0"))
            {
                return Some(Obstacle::approval(
                    "a hook of the manifest waits for your review",
                    REVIEW_HOOKS,
                ));
            }
        }
    }
    None
}

fn cut_instructions(site: &Site) -> Option<Obstacle> {
    let limit = settings(site).get(&["project_doc_max_bytes"]).as_u64().unwrap_or(32 * 1024);
    let fix = "Move the block up, or raise `project_doc_max_bytes`.";
    cut_off(site, &instructions(site), limit, fix).filter(|_| site.location == Location::Local)
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    let obstacle = if field(listing, "enabled:") == Some("true") {
        return Verdict::Loaded;
    } else if let Some(reason) = field(listing, &format!("{name} (disabled")) {
        let cause = format!("Codex has the server switched off{}", reason.trim_end_matches(')'));
        Obstacle::blocker(cause, format!("Remove `enabled = false` from `mcp_servers.{name}`."))
    } else if site.location == Location::Local && !trusts_project(site) {
        Obstacle::approval("Codex does not trust the project yet", TRUST_PROJECT)
    } else if let Some(error) = field(listing, "Error:") {
        Obstacle::blocker(format!("Codex says: {error}"), "Run `codex mcp list` for the details.")
    } else {
        return Verdict::Unreadable;
    };
    Verdict::NotLoaded(obstacle)
}
