//! What the Copilot hosts share, and the project file that they share with Claude Code.

use std::path::Path;

use serde_json::{Value, json};

use super::hooks::reply::{Outcome, Reply};
use super::hooks::{AlsoRuns, HookDialect, Hooks, Layout};
use super::row::{Row, also};
use super::site::Site;
use super::surface::Surface;
use super::tool_names::ToolNames;
use super::translation::rule::{self, Globs, RuleForm};
use super::translation::subagent::{self, SubagentForm};
use crate::fragment::Format::Json;
use crate::fragment::PROGRAM;
use crate::fragment::SurfaceKind::{Rules, Skills, Subagents};
use crate::package::hook::Event;

pub const OVERVIEW: &str = "https://docs.github.com/en/copilot/reference/customization-cheat-sheet";

pub static RULES: RuleForm = RuleForm {
    suffix: ".instructions.md",
    key: "applyTo",
    globs: Globs::Joined,
    preamble: "",
    is_always_read: |_| false,
};

pub static SUBAGENTS: SubagentForm = SubagentForm {
    suffix: ".agent.md",
    other_tools: Some(&ToolNames {
        builtin: &[
            ("read/readFile", "Read"),
            ("search/codebase", "Read Grep Glob"),
            ("codebase", "Read Grep Glob"),
            ("search/textSearch", "Grep"),
            ("search/fileSearch", "Glob"),
            ("search/listDirectory", "Glob"),
            ("edit/editFiles", "Edit"),
            ("editFiles", "Edit"),
            ("edit/createFile", "Write"),
            ("execute/runInTerminal", "Bash"),
            ("runCommands", "Bash"),
            ("web/fetch", "WebFetch"),
            ("fetch", "WebFetch"),
        ],
        mcp: None,
    }),
    ..SubagentForm::listing(&ToolNames {
        builtin: &[
            ("read", "Read"),
            ("search", "Grep Glob"),
            ("edit", "Edit Write"),
            ("execute", "Bash"),
            ("web", "WebFetch WebSearch"),
            ("agent", "Agent"),
            ("todo", "TodoWrite"),
        ],
        mcp: Some(["", "/"]),
    })
};

/// Both hosts take the contract's names for events. The command line then uses its names for most
/// tools too, while VS Code keeps its own.
pub static HOOKS: HookDialect = HookDialect {
    tools: Some(&ToolNames {
        builtin: &[
            ("bash", "Bash"),
            ("powershell", "Bash"),
            ("run_in_terminal", "Bash"),
            ("runTerminalCommand", "Bash"),
            ("view", "Read"),
            ("read_file", "Read"),
            ("grep", "Grep"),
            ("grep_search", "Grep"),
            ("glob", "Glob"),
            ("file_search", "Glob"),
            ("create", "Write"),
            ("create_file", "Write"),
            ("createFile", "Write"),
            ("edit", "Edit"),
            ("editFiles", "Edit"),
            ("apply_patch", "Edit"),
            ("insert_edit_into_file", "Edit"),
            ("replace_string_in_file", "Edit"),
            ("multi_replace_string_in_file", "Edit"),
            ("web_fetch", "WebFetch"),
            ("task", "Agent"),
        ],
        mcp: Some(["", "-"]),
    }),
    more_tools: &[
        (
            "Bash",
            "create_and_run_task run_notebook_cell run_task runTests send_to_terminal \
             write_bash write_powershell",
        ),
        ("Read", "copilot_getNotebookSummary read_notebook_cell_output view_image"),
        ("Grep", "get_changed_files search_workspace_symbols semantic_search"),
        ("Glob", "list_dir read_project_structure"),
        ("Edit", "edit_notebook_file"),
        ("Write", "create_directory"),
    ],
    classless_tools: "fetch_copilot_cli_documentation list_agents list_bash read_agent read_bash \
        session_store_sql skill sql stop_bash write_agent",
    meets_conditions: true,
    arguments: &[
        ("path", "file_path"),
        ("filePath", "file_path"),
        ("file_text", "content"),
        ("old_str", "old_string"),
        ("new_str", "new_string"),
        ("oldString", "old_string"),
        ("newString", "new_string"),
    ],
    normalize: normalize_input,
    is_caller: |input| !input["timestamp"].is_null() && input["permission_mode"].is_null(),
    // The command line denies a call when its guard fails in any way. VS Code needs the 2.
    entry: |entry| {
        let call = if entry.line.starts_with(PROGRAM) { "" } else { "& " };
        let powershell = format!("{call}{}", entry.line);
        json!({"type": "command", "bash": entry.line_with_fallback(), "powershell": powershell, "timeoutSec": entry.seconds})
    },
    normalize_entry: |entry| {
        entry.shift_remove("powershell");
        entry.retain(|key, value| key != "comment" && (key != "cwd" || value != "."));
        for (own, common) in [("bash", "command"), ("timeoutSec", "timeout")] {
            if let Some(value) = entry.shift_remove(own) {
                entry.insert(common.into(), value);
            }
        }
    },
    reply,
    ..HookDialect::COMMON
};

fn normalize_input(input: &mut Value) {
    if input["source"] == "new" {
        input["source"] = "startup".into();
    }
    if let Some(result) = input.get("tool_result").cloned() {
        input["tool_response"] = result;
    }
    // VS Code's name for a server's tool.
    let name = input["tool_name"].as_str().filter(|name| !name.starts_with("mcp__"));
    if let Some((server, tool)) = name.and_then(|name| name.strip_prefix("mcp_")?.split_once('_')) {
        input["tool_name"] = format!("mcp__{server}__{tool}").into();
    }
}

/// The command line reads the keys at the top, and VS Code those under `hookSpecificOutput`. On an
/// exit code, the command line would not show its model the reason.
fn reply(event: Event, outcome: &Outcome) -> Reply {
    let mut keys = match (event, &outcome.block, outcome.feedback()) {
        (Event::BeforeTool, None, _) if outcome.conditions().is_some() => {
            outcome.conditions().unwrap_or_default()
        }
        (Event::BeforeTool, Some(reason), _) => {
            json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
        }
        (Event::Prompt | Event::Stop, Some(reason), _) => {
            json!({"decision": "block", "reason": reason})
        }
        (_, _, Some(text)) => json!({"additionalContext": text}),
        (_, _, None) => return Reply::json(json!({})),
    };
    keys["hookSpecificOutput"] = keys.clone();
    keys["hookSpecificOutput"]["hookEventName"] = event.contract_name().into();
    if let Some(arguments) = outcome.new_arguments.as_ref().filter(|_| outcome.block.is_none()) {
        keys["modifiedArgs"] = arguments.clone();
    }
    Reply::json(keys)
}

/// Both hosts run every entry of the file, so they share one for each hook. `folder` is `.github`
/// in a project.
pub fn hooks(site: &Site, folder: &Path) -> Hooks {
    let file = folder.join(if site.is_personal() {
        "hooks/lwc-hooks.local.json"
    } else {
        "hooks/lwc-hooks.json"
    });
    let mut hooks = Hooks::new("copilot-cli", site, (file, Json), Layout::Lists, &HOOKS);
    hooks.other_files = site.list(&folder.join("hooks"));
    hooks.other_files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    let claudes =
        if site.is_personal() { ".claude/settings.local.json" } else { ".claude/settings.json" };
    let borrowed = AlsoRuns { path: site.root.join(claudes), is_certain: true };
    hooks.also_runs = site.is_project().then_some(borrowed);
    hooks
}

/// In a project the hosts read Claude Code's files too, and know its names for tools.
pub const CLAUDES_SKILLS: Row = also(Skills).skills(&[".claude"]);
pub const CLAUDES_RULES: Row = also(Rules).translated(".claude/rules", &rule::COMMON);
pub const CLAUDES_SUBAGENTS: Row =
    also(Subagents).translated(".claude/agents", &subagent::Common { keeps_every_limit: false });

/// VS Code and Copilot CLI both run every hook in this file, and each reads only its own envelope.
/// So each has an item of its own, and the model is told once.
pub fn put_hook(surface: Surface, site: &Site, folder: &Path, agent: &str, event: &str) -> Surface {
    let file = folder.join("hooks").join(format!("{}.json", site.lwc.name));
    let bash = site.lwc.hook_command(agent, event);
    // To PowerShell, a quoted path alone is a string.
    let powershell = if site.lwc.command == PROGRAM { bash.clone() } else { format!("& {bash}") };
    let hook = json!({"type": "command", "bash": bash, "powershell": powershell});
    surface
        .put(file.clone(), Json.required(&["version"], json!(1)))
        .put(file, Json.item(&["hooks", "sessionStart"], &site.lwc.hook_signature(agent), hook))
}

/// The keys of lwc's entry in `.mcp.json`. `alwaysLoad` keeps the tool out from behind tool search.
pub fn shared_entry_keys() -> Value {
    json!({"alwaysLoad": true})
}

/// For whoever writes `.mcp.json`, if the project has servers that it hides.
pub fn warn_of_hidden_servers(site: &Site, mcp: Surface) -> Surface {
    let read = |file| site.setting(&site.root.join(file), Json, &[]);
    let (shared, own) = (read(".mcp.json"), read(".github/mcp.json"));
    let is_hidden = |name: &str| name != site.lwc.name && shared["mcpServers"][name].is_null();
    if !server_names(&shared).chain(server_names(&own)).any(is_hidden) {
        return mcp;
    }
    mcp.step(
        "Copilot CLI now reads the project's servers only from `mcpServers` in .mcp.json: copy the \
         others there, from .github/mcp.json or the top level.",
    )
}

/// Copilot CLI takes servers under `mcpServers` or, without that key, at the top level.
pub fn server_names(file: &Value) -> impl Iterator<Item = &str> {
    let entries = file.get("mcpServers").unwrap_or(file).as_object().into_iter().flatten();
    let is_server = |entry: &Value| entry["command"].is_string() || entry["url"].is_string();
    entries.filter(move |(_, entry)| is_server(entry)).map(|(name, _)| name.as_str())
}
