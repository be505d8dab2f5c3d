//! Gemini CLI.

use super::prelude::*;
use crate::targets::instructions::{imports, markdown_files, own_text};
use crate::targets::server_switch::listed_off;

const HOOKS_PAGE: &str = "https://geminicli.com/docs/hooks/reference/";
const MANAGED: &str =
    "https://github.com/google-gemini/gemini-cli/blob/main/docs/cli/enterprise.md";
const SETTINGS: &str = "{own}/settings.json";
const NAMES: [&str; 2] = ["context", "fileName"];
const TRUST: &str = "Start `gemini` in the project's root and trust the folder: it starts no \
                     server in an untrusted one.";

const DIALECT: Dialect = Dialect {
    stdio_tag: None,
    cwd: Some("cwd"),
    spellings: &[Spelling::BracesWithDefault, Spelling::Bare],
    expands_in: Field::ALL,
    // These two are expanded twice, and lose whatever follows a `$`.
    is_special: |text, field| {
        text.contains(if matches!(field, Field::Env | Field::Headers) { "$" } else { "${" })
    },
    normalize: |entry| {
        if let Some(url) = entry.shift_remove("httpUrl") {
            entry.insert("url".into(), url);
        }
    },
    inheritance: Inheritance::Few,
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
    ..Dialect::TYPED
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("read_file", "Read"),
        ("read_many_files", "Read"),
        ("grep_search", "Grep"),
        ("glob", "Glob"),
        ("list_directory", "Glob"),
        ("replace", "Edit"),
        ("write_file", "Write"),
        ("run_shell_command", "Bash"),
        ("web_fetch", "WebFetch"),
        ("google_web_search", "WebSearch"),
        ("write_todos", "TodoWrite"),
        ("activate_skill", "Skill"),
    ],
    mcp: Some(["mcp_", "_"]),
};

static SUBAGENTS: SubagentForm = SubagentForm::listing(&TOOLS);

static COMMANDS: CommandForm =
    CommandForm { suffix: ".toml", body_key: Some("prompt"), ..CommandForm::BRACES };

static HOOKS: HookDialect = HookDialect {
    events: ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
    tools: Some(&TOOLS),
    classless_tools: "enter_plan_mode invoke_agent list_background_processes \
        read_background_output update_topic",
    normalize: |input| {
        let mcp = &input["mcp_context"];
        if let (Some(server), Some(tool)) = (mcp["server_name"].as_str(), mcp["tool_name"].as_str())
        {
            input["tool_name"] = format!("mcp__{server}__{tool}").into();
        }
    },
    root_variable: Some("GEMINI_PROJECT_DIR"),
    // It blocks on any exit code above 1, such as that of a missing lwc. Its shell on Windows has
    // no `||`.
    entry: |entry| {
        let command = format!("{}{}", entry.line, if entry.is_guard { "" } else { "; exit 0" });
        json!({"type": "command", "command": command, "timeout": entry.seconds * 1000})
    },
    normalize_entry: |entry| {
        if let Some(milliseconds) = entry.get("timeout").and_then(|it| it.as_f64()) {
            entry.insert("timeout".into(), (milliseconds / 1000.0).into());
        }
    },
    ..HookDialect::COMMON
};

/// It reads no policy from a project. A question is not written, as it would outrank a denial of the
/// user's that has a lower priority.
static RULES_OF_A_POLICY: OwnRules = OwnRules {
    place: RulesPlace::Files { folder: "{own}/policies", extension: "toml" },
    spell: |rule, level, location| {
        let Pattern::Command(command) = &rule.pattern else { return None };
        let prefix = json!(command.prefix()?.join(" "));
        (level == Level::Deny && !location.is_project()).then(|| {
            format!(
                "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {prefix}\n\
                 decision = \"deny\"\npriority = 999"
            )
        })
    },
};

static TABLE: Table = Table {
    id: "gemini",
    name: "Gemini CLI",
    checked: "on Gemini CLI 0.72.0, in the acceptance",
    config_dir: |site| site.folder("GEMINI_CLI_HOME", "").join(".gemini"),
    project_dir: ".gemini",
    programs: &["gemini"],
    // The folder alone is no sign: Antigravity keeps its files there too.
    traces: &["{config}/settings.json", "{config}/projects.json"],
    both: &[
        installed(Mcp, "https://geminicli.com/docs/tools/mcp-server/")
            .servers(SETTINGS, Jsonc, &["mcpServers"], &DIALECT)
            .rejecting_byte_order_mark()
            .step(TRUST),
        installed(Skills, "https://geminicli.com/docs/cli/skills/")
            .skills(&["{own}", "{own}/../.agents"])
            .keeping_one(),
        installed(Instructions, "https://geminicli.com/docs/cli/gemini-md/")
            .reading(instructions)
            .note(
                "Where a GEMINI.md would give another host the text twice, `context.fileName` has \
             Gemini CLI read the project's AGENTS.md.",
            ),
        installed(Lifecycle, HOOKS_PAGE).session_start(SETTINGS, Jsonc).rejecting_byte_order_mark(),
        NO_PERMISSION,
        also(Rules).in_folders(&["GEMINI.md"]),
        installed(Subagents, "https://geminicli.com/docs/core/subagents/")
            .translated("{own}/agents", &SUBAGENTS),
        installed(Commands, "https://geminicli.com/docs/cli/custom-commands/")
            .translated("{own}/commands", &COMMANDS),
        installed(Hooks, HOOKS_PAGE)
            .hooks(SETTINGS, Jsonc, Layout::Groups(&["hooks"]))
            .rejecting_byte_order_mark(),
    ],
    local: &[also(Subagents)
        .step("Start `gemini` in the project and enable the new subagents when it asks.")],
    hooks: Some(&HOOKS),
    own_rules: Some(&RULES_OF_A_POLICY),
    settings: &[".gemini/settings.json", "{config}/settings.json"],
    guard_files: &["{config}/trustedFolders.json"],
    from_above: &[Instructions, Rules],
    folder: &[also(Mcp).with(roots_file_names)],
    system_dir: Some(SystemDir {
        linux: "etc/gemini-cli",
        mac: "Library/Application Support/GeminiCli",
        windows: "ProgramData/gemini-cli",
    }),
    managed: &[
        installed(Mcp, MANAGED).servers(SETTINGS, Jsonc, &["mcpServers"], &DIALECT),
        installed(Hooks, MANAGED)
            .hooks(SETTINGS, Jsonc, Layout::Groups(&["hooks"]))
            .locked_on(&["hooksConfig", "enabled"], true),
    ],
    loading: Loading {
        settings: &[Settings {
            files: &["{own}/settings.json"],
            keys: &[
                ("tools allowed ?", Effect::Grants(BROAD_RULES)),
                ("tools discoveryCommand", Effect::Runs),
                ("mcp serverCommand", Effect::Runs),
            ],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Gemini;

impl AgentTarget for Gemini {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        listed_off(site, &TABLE.path(site, SETTINGS), server, &format!("mcp_{server}_"))
    }

    /// `hooksConfig.disabled` names a hook by its command line.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let settings = TABLE.settings(site);
        let one = settings.hook_listed_off(&["hooksConfig", "disabled"], |line| {
            line.contains(" agent hook --name ")
        });
        settings.hooks_off(&["hooksConfig", "enabled"], false).into_iter().chain(one).collect()
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let (ours, settings) = (site.lwc, TABLE.settings(site));
        let hook = ours.hook_command(self.id(), "SessionStart");
        let found = [
            ("hooksConfig.enabled", settings.switched(&["hooksConfig", "enabled"], false)),
            ("hooksConfig.disabled", settings.listing(&["hooksConfig", "disabled"], &[&hook])),
            ("skills.enabled", settings.switched(&["skills", "enabled"], false)),
            ("skills.disabled", settings.listing(&["skills", "disabled"], &[ours.skill_name])),
        ];
        let obstacle = |(key, file): (&str, Option<String>)| {
            let part = if key.starts_with("hooks") { "hook" } else { "Skill" };
            let cause = format!("{} switches the {part} off", file?);
            Some(Obstacle::blocker(cause, format!("Change `{key}` there.")))
        };
        found.into_iter().filter_map(obstacle).collect()
    }

    /// `mcp list` starts every server, those of the folder's own settings too. In an empty folder
    /// it starts none, for want of trust.
    fn inquiry(&self, site: &Site) -> Inquiry {
        let folder = if site.is_project() { site.root } else { &site.environment.working_dir };
        let file = folder.join(".gemini/settings.json");
        let settings = site.setting(&file, Jsonc, &[]);
        let servers = Servers::new(self, site, file.clone(), Jsonc, &["mcpServers"], &DIALECT);
        let only_ours = servers.entries(site).len() == usize::from(servers.has_plain_entry(site));
        let harmless =
            settings.is_object() && only_ours && settings["mcp"]["serverCommand"].is_null();
        if file.exists() && !harmless && file != self.config_dir(site).join("settings.json") {
            let file = site.display(&file);
            return Inquiry::Skip(format!(
                "`gemini mcp list` could start commands that {file} names"
            ));
        }
        let args = ["mcp", "list"].map(String::from).into();
        Inquiry::Run { program: "gemini", args, folder: Some(folder.into()), read: verdict }
    }
}

fn users_file_names(site: &Site) -> Option<Value> {
    let slot = Jsonc.entry(&NAMES, Value::Null);
    let is_ours = site.files.is_written_by_lwc(&TABLE.path(site, SETTINGS), &slot);
    Some(TABLE.settings(site).get(&NAMES)).filter(|names| !names.is_null() && !is_ours)
}

fn file_names_at_the_root(site: &Site) -> Option<Value> {
    let settings = site.is_folder().then(|| site.top.join(".gemini/settings.json"))?;
    Some(site.setting(&settings, Jsonc, &NAMES)).filter(|names| !names.is_null())
}

/// It reads the instructions above the folder where it starts, but only that folder's settings.
fn roots_file_names(site: &Site, mut surface: Surface) -> Surface {
    let names = file_names_at_the_root(site).filter(|_| users_file_names(site).is_none());
    let path = TABLE.path(site, SETTINGS);
    surface
        .from_the_root
        .extend(names.map(|names| Placement { path, fragment: Jsonc.entry(&NAMES, names) }));
    surface
}

/// Gemini CLI reads `GEMINI.md` and every file that `context.fileName` names.
fn instructions(site: &Site) -> Reading {
    let folder = TABLE.path(site, "{top}");
    let settings_file = TABLE.path(site, SETTINGS);
    let (usual, agents) = (folder.join("GEMINI.md"), folder.join("AGENTS.md"));
    let setting = Jsonc.entry(&NAMES, json!(["GEMINI.md", "AGENTS.md"]));
    let names = users_file_names(site).or_else(|| file_names_at_the_root(site));
    let mut files = markdown_files(&folder, &names.clone().unwrap_or_default());
    if !files.contains(&usual) {
        files.push(usual.clone());
    }
    let is_imported = imports(site, &usual, &agents);
    files.extend(is_imported.then(|| agents.clone()));
    let is_named =
        names.as_ref().is_some_and(|names| markdown_files(&folder, names).contains(&usual));
    files.sort_by_key(|file| (own_text(site, file).is_empty(), !(is_named && *file == usual)));
    // In a folder, the setting would also make it read the root's AGENTS.md.
    let can_be_set = site.is_project() && !site.is_folder() && names.is_none() && !is_imported;
    let by_setting = can_be_set.then(|| Source::block(agents).needing(settings_file, setting));
    Reading::all(files.into_iter().map(Source::block)).and(by_setting).following_imports()
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    // A server's line is `MARK NAME: COMMAND (stdio) - STATUS`.
    let is_ours = |line: &&str| line.split(' ').nth(1) == Some(&format!("{name}:"));
    let status = listing.lines().find(is_ours).and_then(|line| line.rsplit_once(" - "));
    match status.map(|(_, status)| status.trim()) {
        Some("Connected") => Verdict::Loaded,
        _ if listing.contains("folder is untrusted") => Verdict::NotLoaded(Obstacle::approval(
            "Gemini CLI does not trust the folder yet",
            TRUST,
        )),
        Some(status) => Verdict::NotLoaded(Obstacle::blocker(
            format!("Gemini CLI says: {status}"),
            match status {
                "Disabled" => format!("Run `gemini mcp enable {name}`."),
                "Blocked" => "See `mcp.allowed` and `mcp.excluded` in its settings.".into(),
                _ => "Run `gemini --debug mcp list` for the details.".into(),
            },
        )),
        None => Verdict::Unreadable,
    }
}
