//! Kimi Code.

use std::path::PathBuf;

use serde_json::json;

use crate::fragment::Format::{Json, Toml};
use crate::fragment::SurfaceKind::*;
use crate::package::hook::Event;
use crate::regular_file;
use crate::targets::dialect::{Options, Remote, Switch, Unit};
use crate::targets::hooks::reply::{Outcome, Reply};
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::server_switch::switched_off;
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::subagent::SubagentForm;

use crate::targets::{
    AgentTarget, Dialect, HookCall, McpClient, Obstacle, Reading, Servers, Site, Source, Surface,
    SurfaceMode, Surfaces,
};

const HOOKS: &str = "https://moonshotai.github.io/kimi-code/en/customization/hooks";
/// What a `SessionStart` hook prints does not reach the model.
const EVENT: &str = "UserPromptSubmit";
/// Enough of a session's record to hold its first request.
const RECORD_BYTES: u64 = 4 << 20;

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    sse: Some(Remote { tag: Some(("transport", "sse")), url: "url" }),
    bearer_variable: Some("bearerTokenEnvVar"),
    options: Options {
        tools: Some("enabledTools"),
        disabled_tools: Some("disabledTools"),
        timeout: Some(("toolTimeoutMs", Unit::Milliseconds)),
        switch: Some(Switch::Enabled),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("Read", "Read"),
        ("ReadMediaFile", "Read"),
        ("Grep", "Grep"),
        ("Glob", "Glob"),
        ("Edit", "Edit"),
        ("Write", "Write"),
        ("Bash", "Bash"),
        ("FetchURL", "WebFetch"),
        ("WebSearch", "WebSearch"),
        ("TodoList", "TodoWrite"),
        ("Skill", "Skill"),
        ("Agent", "Agent"),
    ],
    mcp: Some(["mcp__", "__"]),
};

static SUBAGENTS: SubagentForm = SubagentForm::listing(&TOOLS);

static TEAM_HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    classless_tools: "AgentSwarm AskUserQuestion CreateGoal CronCreate CronDelete CronList \
        EnterPlanMode ExitPlanMode GetGoal SetGoalBudget TaskList TaskOutput \
        TaskStop UpdateGoal WaitFor",
    arguments: &[("path", "file_path")],
    normalize: |input| {
        if let Some(parts) = input["prompt"].as_array() {
            let texts: Vec<_> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
            input["prompt"] = texts.join("\n").into();
        }
        if let Some(output) = input.get("tool_output").cloned() {
            input["tool_response"] = output;
        }
    },
    // It blocks a prompt or a stop by the exit code alone, which must then get through.
    entry: |entry| {
        let command = if entry.is_guard { entry.line_with_fallback() } else { entry.line.clone() };
        json!({"event": entry.event, "command": command, "timeout": entry.seconds})
    },
    max_seconds: 600,
    reply,
    ..HookDialect::COMMON
};

pub struct Kimi;

impl AgentTarget for Kimi {
    fn id(&self) -> &'static str {
        "kimi"
    }

    fn name(&self) -> &'static str {
        "Kimi Code"
    }

    fn checked(&self) -> &'static str {
        "on Kimi Code 2.1.0, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.folder("KIMI_CODE_HOME", ".kimi-code")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["kimi"], &[self.config_dir(site)])
    }

    fn client(&self) -> Option<McpClient> {
        McpClient::text_only(|name| name == "kimi-code")
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let (ours, folder) = (site.lwc, folder(site));
        let servers =
            Servers::new(self, site, folder.join("mcp.json"), Json, &["mcpServers"], &DIALECT)
                .also_loading(site.by_location(None, Some(site.root.join(".mcp.json"))));
        let mcp = Surface::installed("https://moonshotai.github.io/kimi-code/en/customization/mcp")
            .servers(servers)
            .rejecting_byte_order_mark();
        let instructions = site.by_location(
            [folder.join("AGENTS.md"), site.root.join(".agents/AGENTS.md")],
            [site.root.join("AGENTS.md"), folder.join("AGENTS.md")],
        );
        let hook = json!({"event": EVENT, "command": ours.hook_command(self.id(), EVENT)});
        Surfaces::from([
            (
                Mcp,
                site.by_location(
                    mcp.clone(),
                    mcp.step("Start `kimi` in the project and trust the folder."),
                ),
            ),
            (
                Skills,
                Surface::installed(
                    "https://moonshotai.github.io/kimi-code/en/customization/skills",
                )
                .reads(Reading::skills([folder.clone(), site.root.join(".agents")]).keeping_one()),
            ),
            (
                Instructions,
                Surface::installed(
                    "https://moonshotai.github.io/kimi-code/en/customization/agents",
                )
                .reads(Reading::all(instructions.map(Source::block))),
            ),
            (
                Lifecycle,
                site.by_location(
                    Surface::installed(HOOKS)
                        .put(
                            folder.join("config.toml"),
                            Toml.item(&["hooks"], &ours.hook_signature(self.id()), hook),
                        )
                        .note("The hook runs on every prompt, and answers only a session's first."),
                    Surface::new(SurfaceMode::Unsupported).source(HOOKS),
                ),
            ),
            (Permissions, Surface::left_to_the_host()),
            (Subagents, Surface::installed("https://moonshotai.github.io/kimi-code/en/customization/agents").translated(folder.join("agents"), &SUBAGENTS)),
            (Hooks, site.by_location(
                Surface::installed(HOOKS).hooks(hooks::Hooks::new(self.id(), site, (folder.join("config.toml"), Toml), Layout::OneList("event"), &TEAM_HOOKS)).note("What a `session_start` or an `after_tool` hook prints does not reach the model."),
                Surface::new(SurfaceMode::Unsupported).source(HOOKS).note("Kimi Code reads no hooks from a project."),
            )),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&TEAM_HOOKS)
    }

    /// Kimi adds stdout to the context as it is, an empty JSON object too.
    fn hook_reply(&self, _call: &HookCall, readiness: Option<&str>) -> String {
        readiness.unwrap_or_default().to_string()
    }

    fn wants_readiness(&self, call: &HookCall) -> bool {
        has_asked_the_model(call) != Some(true)
    }

    fn may_run_both_hooks(&self) -> bool {
        false
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        switched_off(site, &folder(site).join("mcp.json"), "mcpServers").into_iter().collect()
    }
}

fn folder(site: &Site) -> PathBuf {
    site.by_location(Kimi.config_dir(site), site.root.join(".kimi-code"))
}

/// The hook's input does not say which turn it is, but the session's record does.
fn has_asked_the_model(call: &HookCall) -> Option<bool> {
    let usual = || Some(call.environment.home.as_ref()?.join(".kimi-code"));
    let sessions = call.environment.path("KIMI_CODE_HOME").or_else(usual)?.join("sessions");
    let id = call.input["session_id"].as_str().filter(|id| !id.contains(['/', '\\', '.', ':']))?;
    let record = sessions.read_dir().ok()?.flatten().find_map(|project| {
        regular_file::read_start(
            &project.path().join(id).join("agents/main/wire.jsonl"),
            RECORD_BYTES,
        )
        .ok()
    })?;
    Some(memchr::memmem::find(&record, br#""type":"llm.request""#).is_some())
}

fn reply(_event: Event, outcome: &Outcome) -> Reply {
    match &outcome.block {
        Some(reason) => Reply::blocking_exit(reason),
        None => Reply { stdout: outcome.context.clone().unwrap_or_default(), ..Reply::default() },
    }
}
