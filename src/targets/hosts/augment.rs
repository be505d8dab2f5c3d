//! Augment's command line, Auggie. Its editor extensions read the same rules and hooks.

use super::prelude::*;
use crate::targets::hooks::reply;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://docs.augmentcode.com/cli/", $page)
    };
}

const SETTINGS: &str = "{own}/settings.json";
const PRIVATE_SETTINGS: &str = ".augment/settings.local.json";

const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::BracesWithDefault],
    expands_in: Field::ALL_BUT_OAUTH,
    unconfirmed_cwd: Some("cwd"),
    // A backslash before a reference keeps it text.
    is_special: |text, _| text.contains("${") || text.ends_with('\\'),
    ..Dialect::TYPED
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("view", "Read"),
        ("grep-search", "Grep"),
        ("str-replace-editor", "Edit"),
        ("save-file", "Write"),
        ("apply_patch", "Edit Write"),
        ("launch-process", "Bash"),
        ("web-fetch", "WebFetch"),
        ("web-search", "WebSearch"),
    ],
    mcp: None,
};

/// It has no scopes. A rule of another type than the default waits until it is asked for.
static RULES: RuleForm = RuleForm {
    is_always_read: |rule| ["", "always_apply"].contains(&rule.text("type")),
    ..rule::COMMON
};

static SUBAGENTS: SubagentForm = SubagentForm {
    normalize: |own| {
        if let Some(denied) = own.fields.shift_remove("disabled_tools") {
            own.set("disallowedTools", denied);
        }
        Ok(())
    },
    ..SubagentForm::listing(&TOOLS)
};

/// It puts the arguments in the place of any word in braces.
static COMMANDS: CommandForm = CommandForm {
    numbers_arguments: true,
    has_argument_hint: true,
    marks: &["{"],
    ..CommandForm::MARKDOWN
};

static HOOKS: HookDialect = HookDialect {
    // Its `PromptSubmit` can neither block a prompt nor add to it.
    events: ["SessionStart", "", "PreToolUse", "PostToolUse", "Stop"],
    tools: Some(&TOOLS),
    more_tools: &[("Bash", "write-process"), ("Write", "remove-files")],
    names_the_server_last: true,
    arguments: &[
        ("path", "file_path"),
        ("file_content", "content"),
        ("old_str_1", "old_string"),
        ("new_str_1", "new_string"),
    ],
    normalize: |input| {
        for (own, common) in [
            ("/conversation_id", "session_id"),
            ("/tool_output", "tool_response"),
            ("/workspace_roots/0", "cwd"),
        ] {
            input[common] = input.pointer(own).cloned().unwrap_or_default();
        }
        if let Some(typed) = input.pointer("/tool_input/input_text").cloned() {
            input["tool_input"]["text"] = typed;
        }
    },
    root_variable: Some("AUGMENT_PROJECT_DIR"),
    entry: |entry| json!({"type": "command", "command": entry.line_with_fallback(), "timeout": entry.seconds * 1000}),
    normalize_entry: |entry| {
        if let Some(milliseconds) = entry.get("timeout").and_then(Value::as_u64) {
            entry.insert("timeout".into(), milliseconds.div_ceil(1000).into());
        }
    },
    reply: |event, outcome| match (event, &outcome.block) {
        (Event::Stop, Some(reason)) => Reply::json(
            json!({"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": reason}}),
        ),
        _ => reply::common(event, outcome),
    },
    ..HookDialect::COMMON
};

static TABLE: Table = Table {
    id: "augment",
    name: "Augment",
    checked: "against the code of its package `@augmentcode/auggie` 0.36.0; not on Augment, which needs an account",
    config_dir: |site| site.home.join(".augment"),
    project_dir: ".augment",
    programs: &["auggie"],
    both: &[
        installed(Mcp, docs!("integrations"))
            .servers(SETTINGS, Jsonc, &["mcpServers"], &DIALECT)
            .note("This is the command line's file."),
        installed(Skills, docs!("skills")).skills(&["{own}", ".agents", ".claude"]).keeping_one(),
        installed(Instructions, docs!("rules")),
        installed(Lifecycle, docs!("hooks")).session_start(SETTINGS, Jsonc),
        ASKS_BY_ITS_OWN_RULES,
        installed(Subagents, docs!("subagents")).translated("{own}/agents", &SUBAGENTS),
        also(Subagents).translated(".claude/agents", &subagent::COMMON).never_relied_on(),
        installed(Commands, docs!("custom-commands"))
            .translated("{own}/commands", &COMMANDS)
            .keeping_one(),
        also(Commands).translated(".claude/commands", &command::COMMON).never_relied_on(),
        installed(Hooks, docs!("hooks")).hooks(SETTINGS, Jsonc, Layout::Groups(&["hooks"])),
    ],
    global: &[also(Instructions).rule_file("{own}/rules", "md", "")],
    local: &[
        also(Instructions).blocks(&["AGENTS.md", "CLAUDE.md"]),
        also(Instructions).blocks(&[".augment-guidelines"]).if_present(),
        also(Rules).in_folders(&[]),
        also(Rules).translated("{own}/rules", &RULES).never_relied_on(),
        also(Instructions).rule_file("{own}/rules", "md", ""),
    ],
    personal: &[
        also(Mcp).servers(PRIVATE_SETTINGS, Jsonc, &["mcpServers"], &DIALECT),
        unsupported(Lifecycle),
        installed(Lifecycle, docs!("hooks")).session_start(PRIVATE_SETTINGS, Jsonc),
        also(Hooks).hooks(PRIVATE_SETTINGS, Jsonc, Layout::Groups(&["hooks"])),
    ],
    hooks: Some(&HOOKS),
    settings: &[PRIVATE_SETTINGS, ".augment/settings.json", "{config}/settings.json"],
    loading: Loading {
        settings: &[Settings {
            files: &[PRIVATE_SETTINGS],
            keys: &[("hooks", Effect::Hooks), ("mcpServers ?", Effect::Server)],
        }],
        finds_nested_skills: true,
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Augment;

impl AgentTarget for Augment {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        call.input["workspace_roots"][0].as_str().map(PathBuf::from)
    }
}
