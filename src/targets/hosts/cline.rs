//! Cline: its command line and its editor extensions, which share their files.

use super::prelude::*;

const CONFIG: &str = "https://docs.cline.bot/getting-started/config";

const DIALECT: Dialect = Dialect {
    stdio_tag: None,
    cwd: Some("cwd"),
    http: Remote::typed("streamableHttp"),
    normalize: |entry| {
        // Cline's own wizard puts the entry's keys under `transport`.
        if let Some(Value::Object(nested)) = entry.shift_remove("transport") {
            entry.extend(nested);
        }
        if entry.contains_key("url") {
            entry.entry("type").or_insert("sse".into());
        }
    },
    options: Options { switch: Some(Switch::Disabled), ..Options::NONE },
    ..Dialect::TYPED
};

static HOOKS: HookDialect = HookDialect {
    events: ["session_start", "", "before_tool", "after_tool", ""],
    tools: Some(&ToolNames {
        builtin: &[
            ("run_commands", "Bash"),
            ("read_files", "Read"),
            ("search_codebase", "Grep"),
            ("editor", "Edit Write"),
            ("apply_patch", "Edit Write"),
            ("fetch_web_content", "WebFetch"),
            ("spawn_agent", "Agent"),
            ("skills", "Skill"),
        ],
        mcp: Some(["", "__"]),
    }),
    classless_tools: "ask_question submit_and_exit team_attach_outcome_fragment team_await_runs \
        team_broadcast team_cancel_run team_cleanup team_create_outcome team_finalize_outcome \
        team_list_outcomes team_list_runs team_mission_log team_read_mailbox \
        team_review_outcome_fragment team_run_task team_send_message team_shutdown_teammate \
        team_spawn_teammate team_status team_task ux_verifier",
    arguments: &[
        ("path", "file_path"),
        ("filePath", "file_path"),
        ("old_text", "old_string"),
        ("new_text", "new_string"),
        ("new_text", "content"),
    ],
    // Without a text to replace, the editor makes a file.
    normalize: |input| {
        let arguments = &input["tool_input"];
        let replaces = !arguments["old_text"].is_null() || !arguments["insert_line"].is_null();
        if input["tool_name"] == "editor" && !replaces {
            input["tool_name"] = "Write".into();
        }
    },
    ..HookDialect::BRIDGED
};

static TABLE: Table = Table {
    id: "cline",
    name: "Cline",
    checked: "on the command line of Cline 3.0.76, in the acceptance; the extension from its docs and source",
    config_dir: |site| {
        // It takes `HOME` first on Windows too.
        let home = site.environment.absolute_path("HOME").unwrap_or_else(|| site.home.into());
        site.environment.path("CLINE_DIR").unwrap_or_else(|| home.join(".cline"))
    },
    project_dir: ".cline",
    both: &[
        installed(Skills, "https://docs.cline.bot/customization/skills")
            .skills(&["{own}", ".agents"])
            .keeping_one(),
        installed(Instructions, "https://docs.cline.bot/customization/cline-rules").rule_file(
            "{own}/rules",
            "md",
            "",
        ),
        in_mode(Lifecycle, SurfaceMode::ExtensionBridge)
            .source("https://docs.cline.bot/customization/plugins")
            .bridge("{own}/plugins", bridge::RULE)
            .note(
                "A plugin, since the command line drops what a `TaskStart` hook prints. The editor \
                 extensions load no plugins, and so get no readiness note.",
            ),
        ASKS_BY_ITS_OWN_RULES,
        installed(Hooks, "https://docs.cline.bot/customization/plugins")
            .hooks("{own}/plugins", Json, Layout::Bridges(bridge::HOOK_RUNTIME))
            .note(
                "Only on the command line: the editor extensions load no plugins. A guard that \
                 takes over 2.5 s blocks, as Cline waits no longer.",
            ),
    ],
    global: &[
        installed(Mcp, CONFIG)
            .with(servers)
            .rejecting_byte_order_mark()
            .note("Older releases of the extension keep this file in the editor's storage."),
        also(Instructions).blocks(&[".agents/AGENTS.md"]),
    ],
    local: &[
        unsupported(Mcp).source(CONFIG).step(
            "It reads no servers from a project. For the tool, run `lwc agent install cline`.",
        ),
        also(Skills).skills(&[".claude"]),
        also(Instructions).blocks(&["AGENTS.md"]),
    ],
    hooks: Some(&HOOKS),
    reply: hook::context,
    client: McpClient::text_only(|name| name == "@cline/core"),
    has_server_switch: true,
    inquiry: Some(|_| {
        Inquiry::Skip("`cline config mcp` lists Cline's servers without starting them".into())
    }),
    guard_files: &["{config}/data/settings/global-settings.json"],
    from_above: &[Skills, Commands],
    folder: &[unsupported(Skills).note("Cline reads Skills only at the repository's root.")],
    loading: Loading { other_places: &[(ItemKind::Instructions, ".clinerules")], ..Loading::USUAL },
    ..Table::PLAIN
};

pub struct Cline;

impl AgentTarget for Cline {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn detect(&self, site: &Site) -> Option<String> {
        let extension =
            site.platform_config().join("Code/User/globalStorage/saoudrizwan.claude-dev");
        site.sign_of(&["cline"], &[self.config_dir(site), extension])
    }
}

fn servers(site: &Site, mcp: Surface) -> Surface {
    let named = |variable| site.environment.path(variable);
    let data = named("CLINE_DATA_DIR").unwrap_or_else(|| TABLE.path(site, "{config}/data"));
    let file = named("CLINE_MCP_SETTINGS_PATH")
        .unwrap_or_else(|| data.join("settings/cline_mcp_settings.json"));
    mcp.servers(Servers::new(&TABLE, site, file, Json, &["mcpServers"], &DIALECT))
}
