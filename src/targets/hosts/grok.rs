//! Grok Build. By default it also reads much of Claude Code's and Cursor's set-up.

use super::prelude::*;
use crate::targets::hooks::{AlsoRuns, reply};

macro_rules! guide {
    ($page:literal) => {
        concat!(
            "https://github.com/xai-org/grok-build/blob/main/crates/codegen/xai-grok-pager/docs/user-guide/",
            $page,
            ".md"
        )
    };
}

const CONFIG: &str = "{own}/config.toml";

/// Its docs also promise SSE, but 1.0.41 speaks streamable HTTP to every address. It ignores a `cwd`.
const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::BracesWithDefault, Spelling::Bare],
    expands_in: Field::ALL_BUT_OAUTH,
    is_special: |text, _| text.contains('$') || text.contains("{{session_id}}"),
    // It drops every tool whose name, `SERVER__TOOL`, it cannot split in just one way.
    is_server_name: |name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
            && !format!("{name}_").contains("__")
    },
    normalize: |entry| entry.retain(|key, _| key != "type"),
    options: Options {
        timeout: Some(("tool_timeout_sec", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth_client_id"),
        scopes: Some(("oauth_scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static COMMANDS: CommandForm = CommandForm { has_argument_hint: true, ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    tools: Some(&ToolNames {
        builtin: &[
            ("run_terminal_command", "Bash"),
            ("read_file", "Read"),
            ("search_replace", "Edit"),
            ("write", "Write"),
            ("grep", "Grep"),
            ("list_dir", "Glob"),
            ("web_fetch", "WebFetch"),
            ("web_search", "WebSearch"),
            ("todo_write", "TodoWrite"),
            ("spawn_subagent", "Agent"),
        ],
        mcp: Some(["", "__"]),
    }),
    more_tools: &[("Bash", "monitor")],
    classless_tools: "ask_user_question enter_plan_mode exit_plan_mode \
        get_command_or_subagent_output image_edit image_gen image_to_video \
        kill_command_or_subagent reference_to_video scheduler_create scheduler_delete \
        scheduler_list search_tool send_feedback use_tool workflow",
    arguments: &[("target_file", "file_path")],
    normalize: |input| {
        input["stop_hook_active"] = input["stopHookActive"].take();
        if input["source"] == "new" {
            input["source"] = "startup".into();
        }
        // A second `Stop` comes when the session closes.
        if input["hookEventName"] == "stop" && input["reason"] != "end_turn" {
            *input = Value::Null;
        }
    },
    root_variable: Some("GROK_WORKSPACE_ROOT"),
    is_caller: |input| input["workspaceRoot"].is_string() && input["hookEventName"].is_string(),
    // After an exit code, the model would get only the first line of the reason.
    reply: |event, outcome| match (event, &outcome.block) {
        (Event::BeforeTool, Some(why)) => Reply::json(json!({"decision": "deny", "reason": why})),
        _ => reply::common(event, outcome),
    },
    ..HookDialect::COMMON
};

pub static TABLE: Table = Table {
    id: "grok",
    name: "Grok Build",
    checked: "on Grok Build 1.0.41, in the acceptance",
    config_dir: |site| site.folder("GROK_HOME", ".grok"),
    project_dir: ".grok",
    // Another agent is also called `grok` and has a folder `.grok`, but not this file.
    traces: &["{config}/config.toml"],
    both: &[
        installed(Mcp, guide!("07-mcp-servers"))
            .servers(CONFIG, Toml, &["mcp_servers"], &DIALECT)
            .also_loading(&[".cursor/mcp.json"])
            .note("Grok keeps every MCP tool behind its tool search."),
        installed(Skills, guide!("08-skills")).skills(&["{own}", ".agents"]).keeping_one(),
        also(Skills).skills(&[".claude", ".cursor"]).never_relied_on(),
        installed(Instructions, guide!("12-project-rules")),
        unsupported(Lifecycle)
            .source(guide!("10-hooks"))
            .note("Grok ignores what a `SessionStart` hook prints."),
        ASKS_BY_ITS_OWN_RULES,
        also(Rules).in_folders(&["AGENTS.md", "CLAUDE.md"]).note(
            "Grok has no scopes. It reads each file of Claude Code's `.claude/rules` in every \
             session, whatever its `paths`.",
        ),
        unsupported(Subagents).source(guide!("16-subagents")).note(
            "Its model cannot choose among the files of `agents`; only `grok --agent` starts one.",
        ),
        installed(Commands, guide!("08-skills"))
            .translated("{own}/commands", &COMMANDS)
            .keeping_one(),
        also(Commands).translated(".claude/commands", &command::COMMON).never_relied_on(),
        installed(Hooks, guide!("10-hooks")).with(team_hooks).note(
            "Grok cuts off a call's arguments past 128 KiB, so a guard blocks such a call. What a \
             `session_start` or `prompt` hook prints does not reach the model.",
        ),
    ],
    global: &[
        also(Mcp).also_loading(&[".claude.json"]),
        also(Instructions).reading(users_instructions),
    ],
    local: &[
        also(Mcp).also_loading(&[".mcp.json"]).step("Trust the folder when `grok` asks."),
        also(Instructions).blocks(&["AGENTS.md", "CLAUDE.md"]),
        also(Instructions).blocks(&["AGENT.md", "CLAUDE.local.md"]).if_present(),
        also(Instructions).blocks(&[".claude/CLAUDE.md"]).never_relied_on(),
        also(Instructions).rule_file("{own}/rules", "md", ""),
        also(Instructions).rule_file(".claude/rules", "md", "").never_relied_on(),
    ],
    hooks: Some(&HOOKS),
    settings: &["{config}/config.toml"],
    settings_format: Toml,
    guard_files: &["{config}/disabled-hooks"],
    from_above: &SurfaceKind::ALL,
    inquiry: Some(|_| Inquiry::Skip("run `grok mcp doctor` to see Grok's servers".into())),
    loading: Loading {
        settings: &[
            Settings {
                files: &[CONFIG],
                keys: &[("permission allow ?", Effect::Grants(BROAD_RULES))],
            },
            Settings { files: &[".claude/settings.local.json"], keys: &[("hooks", Effect::Hooks)] },
        ],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

fn users_instructions(site: &Site) -> Reading {
    let own = [
        Source::block(TABLE.path(site, "{own}/AGENTS.md")),
        Source::rules(TABLE.path(site, "{own}/rules"), "md", ""),
    ];
    let is_on = |cell| TABLE.settings(site).get(&["compat", "claude", cell]) != false;
    let claudes = [
        is_on("agents").then(|| Source::block(site.home.join(".claude/CLAUDE.md"))),
        is_on("rules").then(|| Source::rules(site.home.join(".claude/rules"), "md", "")),
    ];
    Reading::all(own).and(claudes.into_iter().flatten())
}

/// It runs every file of its folder, and Claude Code's hooks too unless a setting says otherwise.
fn team_hooks(site: &Site, surface: Surface) -> Surface {
    let folder = TABLE.path(site, "{own}/hooks");
    let suffix = if site.is_personal() { "local.json" } else { "json" };
    let file = folder.join(format!("lwc-hooks.{suffix}"));
    let mut place =
        hooks::Hooks::new(TABLE.id, site, (file, Json), Layout::Groups(&["hooks"]), &HOOKS);
    place.other_files = site.list(&folder);
    place.other_files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    place.also_runs = Some(AlsoRuns::claudes_settings(site));
    surface.hooks(place)
}
