//! Qwen Code.

use super::prelude::*;
use crate::targets::instructions::markdown_files;
use crate::targets::listing::state_of;
use crate::targets::server_switch::listed_off;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://qwenlm.github.io/qwen-code-docs/en/users/features/", $page, "/")
    };
}

const MANAGED: &str = "https://qwenlm.github.io/qwen-code-docs/en/users/configuration/settings/";
const SETTINGS: &str = "{own}/settings.json";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    http: Some(Remote { tag: None, url: "httpUrl" }),
    sse: Some(Remote { tag: None, url: "url" }),
    spellings: &[Spelling::Braces, Spelling::Bare],
    expands_in: Field::ALL,
    options: Options {
        tools: Some("includeTools"),
        disabled_tools: Some("excludeTools"),
        timeout: Some(("timeout", Unit::Milliseconds)),
        client_id: Some("oauth.clientId"),
        client_secret: Some("oauth.clientSecret"),
        scopes: Some(("oauth.scopes", Scopes::List)),
        oauth_mark: Some(("oauth.enabled", "true")),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("read_file", "Read"),
        ("grep_search", "Grep"),
        ("glob", "Glob"),
        ("edit", "Edit"),
        ("write_file", "Write"),
        ("notebook_edit", "NotebookEdit"),
        ("run_shell_command", "Bash"),
        ("web_fetch", "WebFetch"),
        ("todo_write", "TodoWrite"),
        ("skill", "Skill"),
        ("agent", "Agent"),
    ],
    mcp: Some(["mcp__", "__"]),
};

static SUBAGENTS: SubagentForm = SubagentForm {
    objection: |own| {
        const RESERVED: [&str; 8] =
            ["self", "system", "user", "model", "tool", "config", "default", "main"];
        let name = own.text("name");
        if RESERVED.contains(&name) || !(2..=50).contains(&name.len()) {
            return Some("of that name");
        }
        (own.body.trim().chars().count() < 10).then_some("whose text has fewer than 10 characters")
    },
    ..SubagentForm::listing(&TOOLS)
};

static COMMANDS: CommandForm = CommandForm::BRACES;

/// It takes a timeout of 1,000 or more for milliseconds.
static HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    more_tools: &[
        ("Bash", "monitor"),
        ("Read", "display_image zoom_image"),
        ("Glob", "list_directory"),
    ],
    classless_tools: "cron_create cron_delete cron_list enter_worktree exit_worktree loop_wakeup \
        read_mcp_resource record_artifact report_findings send_message task_stop \
        tool_call tool_search update_goal",
    root_variable: Some("QWEN_PROJECT_DIR"),
    max_seconds: 999,
    ..HookDialect::COMMON
};

/// Its `Read` also stops a listing, its `WebFetch` the subdomains, and its `Bash` without a star
/// every longer command.
static RULES_OF_A_POLICY: OwnRules = OwnRules {
    place: RulesPlace::Lists(SETTINGS, Jsonc),
    spell: |rule, _, _| {
        let is_alike = match &rule.pattern {
            Pattern::Command(_) => rule.text.starts_with("Bash(") && rule.text.ends_with("*)"),
            Pattern::Edit(_) => true,
            _ => rule.text.starts_with("mcp__"),
        };
        is_alike.then(|| rule.text.clone())
    },
};

static TABLE: Table = Table {
    id: "qwen",
    name: "Qwen Code",
    checked: "on Qwen Code 0.24.4, in the acceptance",
    config_dir: |site| site.folder("QWEN_HOME", ".qwen"),
    project_dir: ".qwen",
    programs: &["qwen"],
    both: &[
        installed(Mcp, docs!("mcp"))
            .servers(SETTINGS, Jsonc, &["mcpServers"], &DIALECT)
            .own_keys(|_| json!({"alwaysLoadTools": true}))
            .note("`alwaysLoadTools` keeps the tool out from behind tool search."),
        installed(Skills, docs!("skills")).skills(&["{own}", ".agents"]).keeping_one(),
        installed(Instructions, docs!("memory")).reading(instructions),
        installed(Lifecycle, docs!("hooks")).session_start(SETTINGS, Jsonc),
        ASKS_BY_ITS_OWN_RULES,
        installed(Rules, docs!("rules")).translated("{own}/rules", &rule::COMMON),
        installed(Subagents, docs!("sub-agents")).translated("{own}/agents", &SUBAGENTS),
        installed(Commands, docs!("commands")).translated("{own}/commands", &COMMANDS),
        installed(Hooks, docs!("hooks")).hooks(SETTINGS, Jsonc, Layout::Groups(&["hooks"])),
    ],
    local: &[also(Mcp)
        .also_loading(&[".mcp.json"])
        .step("In the project, approve each server that lwc added: `qwen mcp approve {name}`.")],
    hooks: Some(&HOOKS),
    own_rules: Some(&RULES_OF_A_POLICY),
    client: McpClient::text_only(|name| name.starts_with("qwen-cli-mcp-client")),
    settings: &[".qwen/settings.json", "{config}/settings.json"],
    hook_switches: &[HookSwitch::OffIfTrue(&["disableAllHooks"])],
    inquiry: Some(|site| Inquiry::outside_projects(site, "qwen", &["mcp", "list"], verdict)),
    from_above: &[Instructions, Rules],
    // It reads rules only at the repository's root, so the instructions point to a folder's.
    folder: &[unsupported(Rules)],
    personal: &[also(Instructions).blocks(&["{own}/QWEN.local.md"])],
    system_dir: Some(SystemDir {
        linux: "etc/qwen-code",
        mac: "Library/Application Support/QwenCode",
        windows: "ProgramData/qwen-code",
    }),
    managed: &[
        installed(Mcp, MANAGED)
            .servers(SETTINGS, Jsonc, &["mcpServers"], &DIALECT)
            .own_keys(|_| json!({"alwaysLoadTools": true})),
        installed(Hooks, MANAGED)
            .hooks(SETTINGS, Jsonc, Layout::Groups(&["hooks"]))
            .locked_on(&["disableAllHooks"], false),
    ],
    loading: Loading {
        settings: &[Settings {
            files: &["{own}/settings.json"],
            keys: &[
                ("tools allowed ?", Effect::Grants(BROAD_RULES)),
                ("permissions allow ?", Effect::Grants(BROAD_RULES)),
                ("tools approvalMode", Effect::Grants(&["yolo"])),
                ("tools discoveryCommand", Effect::Runs),
                ("mcp serverCommand", Effect::Runs),
                ("security auth baseUrl", Effect::REDIRECTS),
                ("modelProviders ? ? baseUrl", Effect::REDIRECTS),
                ("env OPENAI_BASE_URL", Effect::REDIRECTS),
            ],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Qwen;

impl AgentTarget for Qwen {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        listed_off(site, &TABLE.path(site, SETTINGS), server, &format!("mcp__{server}__"))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let (ours, settings) = (site.lwc, TABLE.settings(site));
        let found = [
            ("disableAllHooks", settings.switched(&["disableAllHooks"], true)),
            ("skills.disabled", settings.listing(&["skills", "disabled"], &[ours.skill_name])),
            ("mcp.excluded", settings.listing(&["mcp", "excluded"], &[ours.name])),
        ];
        found.into_iter().filter_map(|(key, file)| Some(Obstacle::setting(key, &file?))).collect()
    }
}

/// `context.fileName` takes the place of the two usual names.
fn instructions(site: &Site) -> Reading {
    let folder = TABLE.path(site, "{top}");
    let mut files = markdown_files(&folder, &TABLE.settings(site).get(&["context", "fileName"]));
    if files.is_empty() {
        files = vec![folder.join("QWEN.md"), folder.join("AGENTS.md")];
    }
    Reading::all(files.into_iter().map(Source::block)).following_imports()
}

/// A server's line is `MARK NAME: COMMAND (stdio) - STATE`.
fn verdict(site: &Site, listing: &str) -> Verdict {
    let line = state_of(listing, &format!("{}:", site.lwc.name));
    match line.and_then(|line| line.rsplit_once(" - ")) {
        Some((_, "Connected")) => Verdict::Loaded,
        Some((_, state)) => Verdict::NotLoaded(Obstacle::blocker(
            format!("Qwen Code says: {state}"),
            "Start it with `QWEN_CODE_DEBUG=1` for the details.",
        )),
        None => Verdict::Unreadable,
    }
}
