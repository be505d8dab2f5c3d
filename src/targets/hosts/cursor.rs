//! Cursor: the editor and its command-line agent.

use std::path::PathBuf;

use serde_json::json;

use crate::fragment::Format::Jsonc;
use crate::fragment::Location;
use crate::fragment::SurfaceKind::*;
use crate::package::hook::Event;
use crate::package::server::Field;
use crate::targets::Form;
use crate::targets::dialect::{Options, Scopes, Spelling};
use crate::targets::hooks::reply::{Outcome, Reply};
use crate::targets::hooks::{self, AlsoRuns, HookDialect, Layout};
use crate::targets::layers::Layers;
use crate::targets::server_switch::OutsideLimits;
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::command::CommandForm;
use crate::targets::translation::rule::{Globs, RuleForm};
use crate::targets::translation::subagent;
use crate::targets::translation::subagent::SubagentForm;
use crate::targets::{
    AgentTarget, Dialect, HookCall, Inquiry, Obstacle, Reading, Servers, Site, Source, Surface,
    SurfaceMode, Surfaces,
};

const RULES: &str = "https://cursor.com/docs/rules";

const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("type", "stdio")),
    spellings: &[Spelling::DollarEnv],
    expands_in: Field::ALL,
    unconfirmed_cwd: Some("cwd"),
    env_file: Some("envFile"),
    knows_folders: true,
    falls_back_to_sse: true,
    options: Options {
        client_id: Some("auth.CLIENT_ID"),
        client_secret: Some("auth.CLIENT_SECRET"),
        scopes: Some(("auth.scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static RULE_FILES: RuleForm = RuleForm {
    suffix: ".mdc",
    key: "globs",
    globs: Globs::JoinedBare,
    preamble: "alwaysApply: false\n",
    is_always_read: |rule| rule.fields.get("alwaysApply").is_some_and(|always| always == true),
};

/// Cursor has no list of tools for a subagent, and a read-only one still has the shell.
static SUBAGENTS: SubagentForm =
    SubagentForm { read_only: Some(("readonly", "true")), ..SubagentForm::MARKDOWN };

/// Cursor is moving its commands to Skills, so lwc writes none.
static COMMANDS: CommandForm = CommandForm { marks: &[], ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    events: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"],
    // Its `Write` is every change to a file.
    tools: Some(&ToolNames {
        builtin: &[
            ("Shell", "Bash"),
            ("Write", "Write Edit"),
            ("Delete", "Write"),
            ("Task", "Agent"),
        ],
        mcp: Some(["MCP", ":"]),
    }),
    more_tools: &[("Bash", "WriteShellStdin"), ("Glob", "List")],
    arguments: &[("path", "file_path")],
    normalize: |input| {
        input["stop_hook_active"] =
            input["loop_count"].as_u64().is_some_and(|count| count > 0).into();
        for (own, common) in [
            ("/conversation_id", "session_id"),
            ("/tool_output", "tool_response"),
            ("/workspace_roots/0", "cwd"),
        ] {
            if let Some(value) = input.pointer(own).filter(|_| input[common].is_null()).cloned() {
                input[common] = value;
            }
        }
    },
    root_variable: Some("CURSOR_PROJECT_DIR"),
    is_caller: |input| !input["cursor_version"].is_null(),
    entry: |entry| json!({"command": entry.line, "timeout": entry.seconds, "failClosed": entry.is_guard}),
    normalize_entry: |entry| drop(entry.shift_remove("failClosed")),
    reply,
    ..HookDialect::COMMON
};

pub struct Cursor;

impl AgentTarget for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn checked(&self) -> &'static str {
        "docs, and once with the config loaders of `cursor-sdk` 1.1.0; not on Cursor"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.home.join(".cursor")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["cursor", "cursor-agent"], &[self.config_dir(site)])
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let ours = site.lwc;
        let folder = site.root.join(".cursor");
        // The editor may start a server in the home folder.
        let args = [ours.server_args, &["--path", "${workspaceFolder}"]].concat();
        let servers =
            Servers::new(self, site, folder.join("mcp.json"), Jsonc, &["mcpServers"], &DIALECT);
        let mcp = Surface::installed("https://cursor.com/docs/mcp")
            .servers(servers.with_own_keys(json!({"args": args})));
        let approve = format!(
            "Trust the workspace in Cursor, and switch on each server that lwc added in its MCP \
             settings (in a terminal: `cursor-agent mcp enable {}`).",
            ours.name
        );
        let hook = json!({"command": ours.hook_command(self.id(), "sessionStart")});
        Surfaces::from([
            (Mcp, site.by_location(mcp.clone(), mcp.step(approve))),
            (
                Skills,
                Surface::installed("https://cursor.com/docs/context/skills").reads(
                    Reading::skills(
                        [".cursor", ".agents", ".claude"].map(|name| site.root.join(name)),
                    ),
                ),
            ),
            (
                Instructions,
                site.by_location(
                    Surface::new(SurfaceMode::UserManaged)
                        .source(RULES)
                        .note("Cursor keeps User Rules in its settings, not in a file.")
                        .step(format!(
                            "In Cursor, open Customize > Rules and add this as a User Rule:\n{}",
                            ours.instructions.trim_end()
                        )),
                    Surface::installed(RULES)
                        .reads(Reading::all([
                            Source::rules(folder.join("rules"), "mdc", "alwaysApply: true"),
                            Source::block(site.root.join("AGENTS.md")),
                            Source::block(site.root.join("CLAUDE.md")).never_relied_on(),
                        ]))
                        .note("Cursor reads `CLAUDE.md` only while its third-party files are on."),
                ),
            ),
            (
                Lifecycle,
                Surface::installed("https://cursor.com/docs/hooks")
                    .put(folder.join("hooks.json"), Jsonc.required(&["version"], json!(1)))
                    .put(
                        folder.join("hooks.json"),
                        Jsonc.item(
                            &["hooks", "sessionStart"],
                            &ours.hook_signature(self.id()),
                            hook,
                        ),
                    )
                    .note(
                        "A global and a local hook both run. Claude Code's hook, which Cursor can \
                     load too, stays silent there. Cloud agents run no `sessionStart` hook.",
                    ),
            ),
            (Permissions, Surface::new(SurfaceMode::NotApplicable)),
            (
                Rules,
                site.by_location(
                    Surface::new(SurfaceMode::Unsupported).source(RULES),
                    Surface::installed(RULES).reads(
                        Reading::translated(folder.join("rules"), &RULE_FILES).and([Source::new(
                            site.root.into(),
                            Form::InFolders(&["AGENTS.md"]),
                        )
                        .if_present()]),
                    ),
                ),
            ),
            (
                Subagents,
                Surface::installed("https://cursor.com/docs/subagents").reads(
                    Reading::translated(folder.join("agents"), &SUBAGENTS)
                        .and([Source::translated(
                            site.root.join(".claude/agents"),
                            &subagent::COMMON,
                        )
                        .never_relied_on()])
                        .keeping_one(),
                ),
            ),
            (
                Commands,
                Surface::installed("https://cursor.com/docs/context/skills").reads(Reading::all([
                    Source::translated(folder.join("commands"), &COMMANDS).if_present(),
                ])),
            ),
            (Hooks, Surface::installed("https://cursor.com/docs/hooks").hooks(team_hooks(site))),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&HOOKS)
    }

    fn hook_reply(&self, _call: &HookCall, readiness: Option<&str>) -> String {
        readiness.map_or(json!({}), |text| json!({"additional_context": text})).to_string()
    }

    /// A global hook runs in `~/.cursor`, so the working directory says nothing.
    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        let root = call.input["workspace_roots"][0].as_str()?;
        Some(hooks::native_path(root, call.environment.os).into())
    }

    /// The command line's rules, such as `Mcp(db:drop)`.
    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        let user = self.config_dir(site).join("cli-config.json");
        let settings = Layers::new(site, Jsonc, &[".cursor/cli.json"], user);
        let of_a_server =
            |rule: &String| Some(rule.strip_prefix("Mcp(")?.strip_suffix(')')?.into());
        let denials: Vec<_> =
            settings.items(&["permissions", "deny"]).iter().filter_map(of_a_server).collect();
        OutsideLimits::default().denying(&denials, &format!("{server}:"))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let folder = site.root.join(".cursor");
        let links = [folder.join("hooks.json"), folder]
            .into_iter()
            .filter(|path| site.location == Location::Local && path.is_symlink());
        let refused = |link: PathBuf| {
            let link = site.display(&link);
            Obstacle::blocker(
                format!("{link} is a symbolic link, and Cursor loads no project hooks through one"),
                "Replace the link with what it points to.",
            )
        };
        links.map(refused).collect()
    }

    fn inquiry(&self, _site: &Site) -> Inquiry {
        Inquiry::Skip("run `cursor-agent mcp list` to see Cursor's servers".into())
    }
}

/// Cursor runs Claude Code's hooks too, while its third-party files are on.
fn team_hooks(site: &Site) -> hooks::Hooks {
    let file = site.root.join(".cursor/hooks.json");
    let mut hooks = hooks::Hooks::new(Cursor.id(), site, (file, Jsonc), Layout::Lists, &HOOKS);
    hooks.also_runs =
        Some(AlsoRuns { path: site.root.join(".claude/settings.json"), is_certain: false });
    hooks
}

fn reply(event: Event, outcome: &Outcome) -> Reply {
    Reply::json(match (event, &outcome.block) {
        (Event::BeforeTool, Some(reason)) => {
            json!({"permission": "deny", "user_message": reason, "agent_message": reason})
        }
        (Event::Prompt, Some(reason)) => json!({"continue": false, "user_message": reason}),
        (Event::Prompt, None) => json!({"continue": true}),
        (Event::Stop, Some(reason)) => json!({"followup_message": reason}),
        (Event::BeforeTool | Event::Stop, None) => json!({}),
        _ => outcome.feedback().map_or(json!({}), |text| json!({"additional_context": text})),
    })
}
