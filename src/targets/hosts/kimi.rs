//! Kimi Code.

use super::prelude::*;
use crate::util::regular_file;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://moonshotai.github.io/kimi-code/en/customization/", $page)
    };
}

const ONLY_THE_ROOTS: &str = "Kimi Code reads these only at the repository's root.";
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

static TABLE: Table = Table {
    id: "kimi",
    name: "Kimi Code",
    checked: "on Kimi Code 2.1.0, in the acceptance",
    config_dir: |site| site.folder("KIMI_CODE_HOME", ".kimi-code"),
    project_dir: ".kimi-code",
    programs: &["kimi"],
    both: &[
        installed(Mcp, docs!("mcp"))
            .servers("{own}/mcp.json", Json, &["mcpServers"], &DIALECT)
            .rejecting_byte_order_mark(),
        installed(Skills, docs!("skills")).skills(&["{own}", ".agents"]).keeping_one(),
        ASKS_BY_ITS_OWN_RULES,
        installed(Subagents, docs!("agents")).translated("{own}/agents", &SUBAGENTS),
    ],
    global: &[
        installed(Instructions, docs!("agents")).blocks(&["{own}/AGENTS.md", ".agents/AGENTS.md"]),
        installed(Lifecycle, docs!("hooks"))
            .with(own_hook)
            .note("The hook runs on every prompt, and answers only a session's first."),
        installed(Hooks, docs!("hooks"))
            .hooks("{own}/config.toml", Toml, Layout::OneList("event"))
            .note(
                "What a `session_start` or an `after_tool` hook prints does not reach the model.",
            ),
    ],
    local: &[
        also(Mcp)
            .also_loading(&[".mcp.json"])
            .step("Start `kimi` in the project and trust the folder."),
        installed(Instructions, docs!("agents")).blocks(&["AGENTS.md", "{own}/AGENTS.md"]),
        unsupported(Lifecycle).source(docs!("hooks")),
        unsupported(Hooks).source(docs!("hooks")).note("Kimi Code reads no hooks from a project."),
    ],
    hooks: Some(&TEAM_HOOKS),
    // It would add an empty JSON object to the context too.
    reply: hook::plain_text,
    may_run_both_hooks: false,
    client: McpClient::text_only(|name| name == "kimi-code"),
    has_server_switch: true,
    from_above: &[Skills, Instructions, Rules, Subagents, Commands],
    folder: &[
        unsupported(Skills).note(ONLY_THE_ROOTS),
        unsupported(Subagents).note(ONLY_THE_ROOTS),
    ],
    loading: Loading { other_places: &[(ItemKind::Subagent, ".agents/agents")], ..Loading::USUAL },
    ..Table::PLAIN
};

pub struct Kimi;

impl AgentTarget for Kimi {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn wants_readiness(&self, call: &HookCall) -> bool {
        has_asked_the_model(call) != Some(true)
    }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let hook = json!({"event": EVENT, "command": site.lwc.hook_command(TABLE.id, EVENT)});
    let item = Toml.item(&["hooks"], &site.lwc.hook_signature(TABLE.id), hook);
    lifecycle.put(TABLE.path(site, "{own}/config.toml"), item)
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
