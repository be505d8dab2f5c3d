//! Tencent's CodeBuddy Code.

use super::prelude::*;
use crate::targets::copilot;

const FOLDER: &str = "https://cloud.tencent.com/document/product/1831/137016";
const SETTINGS: &str = "{own}/settings.json";
const PRIVATE_SETTINGS: &str = ".codebuddy/settings.local.json";

const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::BracesWithDefault],
    expands_in: Field::ALL_BUT_OAUTH,
    ..Dialect::TYPED
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("Read", "Read"),
        ("Grep", "Grep"),
        ("Glob", "Glob"),
        ("Edit", "Edit"),
        ("Write", "Write"),
        ("NotebookEdit", "NotebookEdit"),
        ("Bash", "Bash"),
        ("WebFetch", "WebFetch"),
        ("WebSearch", "WebSearch"),
        ("Skill", "Skill"),
        ("Agent", "Agent"),
    ],
    mcp: Some(["mcp__", "__"]),
};

static SUBAGENTS: SubagentForm = SubagentForm::listing(&TOOLS);

static COMMANDS: CommandForm =
    CommandForm { numbers_arguments: true, has_argument_hint: true, ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    classless_tools: "CronCreate CronDelete CronList DeferExecuteTool EnterPlanMode EnterWorktree \
        ExitPlanMode LSP LeaveWorktree PushNotification ReportFindings SendMessage TaskCreate \
        TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete ToolSearch VideoGen \
        WaitForMcpServers Workflow",
    // The tool that it starts has events of its own, and this one also comes after a blocked call.
    normalize: |input| {
        if input["tool_name"] == "DeferExecuteTool" && input["hook_event_name"] == "PostToolUse" {
            *input = Value::Null;
        }
    },
    root_variable: Some("CODEBUDDY_PROJECT_DIR"),
    ..HookDialect::COMMON
};

pub static TABLE: Table = Table {
    id: "codebuddy",
    name: "CodeBuddy Code",
    checked: "on CodeBuddy Code 2.163.0, as `codebuddy-agent-sdk` bundles it, in the acceptance",
    config_dir: |site| site.folder("CODEBUDDY_CONFIG_DIR", ".codebuddy"),
    project_dir: ".codebuddy",
    programs: &["codebuddy"],
    both: &[
        installed(Mcp, FOLDER).with(servers),
        installed(Skills, FOLDER).skills(&["{own}"]).keeping_one(),
        installed(Instructions, FOLDER),
        installed(Lifecycle, FOLDER).session_start(SETTINGS, Json),
        ASKS_BY_ITS_OWN_RULES,
        installed(Rules, FOLDER).translated("{own}/rules", &rule::COMMON),
        installed(Subagents, FOLDER).translated("{own}/agents", &SUBAGENTS),
        installed(Commands, FOLDER).translated("{own}/commands", &COMMANDS),
        installed(Hooks, FOLDER).hooks(SETTINGS, Json, Layout::Groups(&["hooks"])),
    ],
    global: &[also(Instructions).blocks(&["{own}/CODEBUDDY.md"]).following_imports()],
    local: &[
        also(Mcp)
            .step("Start `codebuddy` in the project and approve each server that lwc added.")
            .with(copilot::warn_of_hidden_servers),
        also(Instructions).first_of(&["CODEBUDDY.md", "AGENTS.md"]).following_imports(),
    ],
    personal: &[
        also(Instructions).blocks(&["CODEBUDDY.local.md"]),
        unsupported(Lifecycle),
        installed(Lifecycle, FOLDER).session_start(PRIVATE_SETTINGS, Json),
        also(Hooks).hooks(PRIVATE_SETTINGS, Json, Layout::Groups(&["hooks"])),
    ],
    hooks: Some(&HOOKS),
    settings: &[PRIVATE_SETTINGS, ".codebuddy/settings.json", "{config}/settings.json"],
    hook_switches: &[HookSwitch::OffIfTrue(&["disableAllHooks"])],
    from_above: &[Instructions],
    loading: Loading {
        settings: &[Settings {
            files: &[SETTINGS, PRIVATE_SETTINGS],
            keys: &[
                ("hooks", Effect::Hooks),
                ("enabledPlugins ?", Effect::Enables),
                ("apiKeyHelper", Effect::Runs),
                ("statusLine command", Effect::Runs),
                ("permissions allow ?", Effect::Grants(BROAD_RULES)),
                ("permissions defaultMode", Effect::Grants(&["bypassPermissions"])),
                ("enableAllProjectMcpServers", Effect::GRANTS_IF_TRUE),
                ("env CODEBUDDY_BASE_URL", Effect::REDIRECTS),
            ],
        }],
        other_places: &[(ItemKind::Instructions, "CODEBUDDY.local.md")],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

/// It reads only the first of its files that exists. A project's `.mcp.json` is Claude Code's too.
fn servers(site: &Site, mcp: Surface) -> Surface {
    let mut files = TABLE.paths(site, &["{top}/.mcp.json", "{top}/mcp.json"]);
    if !site.is_project() {
        files.push(site.folder("CODEBUDDY_CONFIG_DIR", "").join(".codebuddy.json"));
    }
    let file = files.iter().find(|file| site.exists(file)).unwrap_or(&files[0]).clone();
    let servers = Servers::new(&TABLE, site, file, Json, &["mcpServers"], &DIALECT);
    mcp.servers(servers.with_own_keys(copilot::shared_entry_keys()))
}
