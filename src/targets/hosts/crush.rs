//! Charm's Crush.

use super::prelude::*;

macro_rules! source {
    ($file:literal) => {
        concat!("https://github.com/charmbracelet/crush/blob/main/", $file)
    };
}

/// Each value goes through a shell's expansion, which also runs what stands in backticks.
/// Releases before 0.68 ignore `enabled_tools`, or leave a reference in `args` and `url` as text.
const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::Braces, Spelling::Bare],
    expands_in: &[Field::Env, Field::Headers, Field::OAuth],
    inheritance: Inheritance::All,
    is_special: |text, _| {
        text.contains(['$', '`'])
            || text.ends_with('\\')
            || text.contains("\\\\")
            || text.contains("\\\n")
    },
    options: Options {
        disabled_tools: Some("disabled_tools"),
        switch: Some(Switch::Disabled),
        client_id: Some("oauth_client_id"),
        client_secret: Some("oauth_client_secret"),
        callback_port: Some("oauth_callback_port"),
        oauth_mark: Some(("oauth", "true")),
        ..Options::NONE
    },
    ..Dialect::TYPED
};

static HOOKS: HookDialect = HookDialect {
    events: ["", "", "PreToolUse", "", ""],
    tools: Some(&ToolNames {
        builtin: &[
            ("bash", "Bash"),
            ("view", "Read"),
            ("edit", "Edit"),
            ("multiedit", "Edit"),
            ("write", "Write"),
            ("grep", "Grep"),
            ("glob", "Glob"),
            ("ls", "Glob"),
            ("fetch", "WebFetch"),
            ("agentic_fetch", "WebFetch"),
            ("todos", "TodoWrite"),
            ("agent", "Agent"),
        ],
        mcp: Some(["mcp_", "_"]),
    }),
    classless_tools: "crush_info crush_logs job_kill job_output list_mcp_resources lsp_restart \
        question read_mcp_resource sourcegraph",
    root_variable: Some("CRUSH_PROJECT_DIR"),
    entry: |entry| json!({"command": entry.line_with_fallback(), "timeout": entry.seconds}),
    normalize_entry: |entry| drop(entry.shift_remove("name")),
    ..HookDialect::COMMON
};

pub static TABLE: Table = Table {
    id: "crush",
    name: "Crush",
    checked: "servers, global Skills and a project's instructions on Crush 0.46.1, in the acceptance; the rest, which needs 0.77, against the source of 0.90",
    config_dir: |site| {
        let named = site.environment.path("CRUSH_GLOBAL_CONFIG");
        named.unwrap_or_else(|| site.xdg_config().join("crush"))
    },
    project_dir: ".crush",
    programs: &["crush"],
    both: &[
        installed(Mcp, source!("README.md#mcps"))
            .with(|site, mcp| {
                mcp.servers(Servers::new(&TABLE, site, config(site), Json, &["mcp"], &DIALECT))
            })
            .rejecting_byte_order_mark()
            .note(
                "Crush prefers a `crushrc`, which is a shell script, and reads the JSON beside it.",
            ),
        installed(Skills, source!("README.md#agent-skills")),
        installed(Instructions, source!("README.md#global-context-files")),
        unsupported(Lifecycle)
            .source(source!("docs/hooks/README.md"))
            .note("Its only hook runs before a tool."),
        ASKS_BY_ITS_OWN_RULES,
        installed(Commands, source!("internal/commands/commands.go")),
        installed(Hooks, source!("docs/hooks/README.md"))
            .with(|site, surface| {
                let file = (config(site), Json);
                surface.hooks(hooks::Hooks::new(TABLE.id, site, file, Layout::BareLists, &HOOKS))
            })
            .note("Crush shows no hook the calls of its own subagents."),
    ],
    global: &[
        also(Skills).reading(users_skills).keeping_one(),
        also(Instructions).blocks(&["{own}/CRUSH.md", "{own}/../AGENTS.md"]),
        also(Commands).reading(|site| {
            Reading::translated(site.xdg_config().join("crush/commands"), &CommandForm::MARKDOWN)
        }),
    ],
    local: &[
        also(Skills).skills(&[".agents", "{own}", ".claude", ".cursor"]).keeping_one(),
        also(Instructions).source(source!("internal/config/config.go")).blocks(&[
            "AGENTS.md",
            "CRUSH.md",
            "CLAUDE.md",
            "GEMINI.md",
            ".github/copilot-instructions.md",
        ]),
        also(Instructions).rule_file(".cursor/rules", "mdc", "alwaysApply: true").if_present(),
        also(Commands).translated("{own}/commands", &CommandForm::MARKDOWN).note(
            "Crush has git ignore `.crush/commands`. Commit it with `git add --force`, or let each \
             teammate run `lwc agent sync`.",
        ),
    ],
    personal: &[also(Instructions).blocks(&["CRUSH.local.md", "CLAUDE.local.md"])],
    hooks: Some(&HOOKS),
    guard_files: &["{top}/crush.json", "{top}/.crush.json", "{top}/crushrc", "{top}/.crushrc"],
    from_above: &[Mcp, Skills, Hooks],
    loading: Loading {
        settings: &[Settings {
            files: &["{top}/crush.json", ".crush.json"],
            keys: &[
                ("mcp ?", Effect::Server),
                ("hooks", Effect::Hooks),
                ("lsp ? command", Effect::Runs),
                ("options context_paths ?", Effect::Includes),
                ("permissions allowed_tools ?", Effect::Grants(&["bash"])),
                ("providers ? base_url", Effect::REDIRECTS),
            ],
        }],
        other_places: &[
            (ItemKind::Hook, "{top}/crushrc"),
            (ItemKind::Hook, "{top}/.crushrc"),
            (ItemKind::Instructions, "CRUSH.local.md"),
            (ItemKind::Instructions, "CLAUDE.local.md"),
        ],
        finds_nested_skills: true,
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

/// A project can have either name, and Crush merges the two.
fn config(site: &Site) -> PathBuf {
    let [usual, hidden] = ["{top}/crush.json", "{top}/.crush.json"].map(|it| TABLE.path(site, it));
    let has_only_hidden = site.is_project() && !site.exists(&usual) && site.exists(&hidden);
    if has_only_hidden { hidden } else { usual }
}

fn users_skills(site: &Site) -> Reading {
    if let Some(folder) = site.environment.path("CRUSH_SKILLS_DIR") {
        return Reading::all([Source::skills(folder)]);
    }
    let in_config = ["crush", "agents"].map(|name| site.xdg_config().join(name));
    Reading::skills(in_config.into_iter().chain(TABLE.paths(site, &[".agents", ".claude"])))
}
