//! Claude Code.

use super::prelude::*;
use crate::fragment::Location;
use crate::targets::copilot;
use crate::targets::hooks::reply;
use crate::targets::instructions::{blocks_end, imports, own_text};
use crate::targets::listing::field;
use crate::targets::servers::DenyList;
use crate::targets::translation::workflow;

const SKILLS: &str = "https://code.claude.com/docs/en/skills";
const MEMORY: &str = "https://code.claude.com/docs/en/memory";
const HOOKS_PAGE: &str = "https://code.claude.com/docs/en/hooks";
const MANAGED: &str = "https://code.claude.com/docs/en/managed-settings";

const SETTINGS: &str = "{own}/settings.json";
const APPROVE: &str =
    "Start `claude` in the project, trust the folder and approve each server that lwc added.";
const DENIALS: [&str; 2] = ["permissions", "deny"];
const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];

/// Any of these, in the project or above it, keeps Claude Code from reading `AGENTS.md`.
const OWN_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

const IMPORTING_RULE: &str = ".claude/rules/lwc-agents.md";

/// It ignores a `cwd` in silence.
const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::BracesWithDefault],
    expands_in: Field::ALL_BUT_OAUTH,
    inheritance: Inheritance::All,
    fails_on_batch_files: true,
    options: Options {
        timeout: Some(("timeout", Unit::Milliseconds)),
        client_id: Some("oauth.clientId"),
        scopes: Some(("oauth.scopes", Scopes::Spaced)),
        callback_port: Some("oauth.callbackPort"),
        ..Options::NONE
    },
    ..Dialect::TYPED
};

static HOOKS: HookDialect = HookDialect {
    classless_tools: "AskUserQuestion CronCreate CronDelete CronList DeferredToolPlaceholder \
        EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree ListAgents \
        ReportFindings ScheduleWakeup SendMessage TaskStop ToolSearch Workflow",
    meets_conditions: true,
    has_all_of_the_contract: true,
    // In the other modes, nobody is meant to be there.
    asks_the_user: |input| {
        ["default", "acceptEdits", "plan", "auto"]
            .iter()
            .any(|mode| input["permission_mode"] == *mode)
    },
    root_variable: Some("CLAUDE_PROJECT_DIR"),
    reply: reply::as_printed,
    ..HookDialect::COMMON
};

const HOOKS_ON_WINDOWS: &str = "These entries need Git's bash. Without it Claude Code gives them to \
    PowerShell, and no guard runs. Copilot runs them in PowerShell too, where version 5.1 fails and \
    every call is blocked: install PowerShell 7, or leave `claude` out of the hook's `hosts`.";

/// In the user's settings a path with one `/` would start at `~/.claude`, and not at the project.
static RULES_OF_A_POLICY: OwnRules = OwnRules {
    place: RulesPlace::Lists("{own}/settings.json", Json),
    spell: |rule, _, location| match (&rule.pattern, location) {
        (Pattern::Read(_) | Pattern::Edit(_), Location::Global | Location::Managed)
            if !rule.text.contains("(//") =>
        {
            Some(rule.text.replacen("(/", "(./", 1))
        }
        _ => Some(rule.text.clone()),
    },
};

static TABLE: Table = Table {
    id: "claude",
    name: "Claude Code",
    checked: "on Claude Code 2.1.358, in the acceptance",
    config_dir: |site| site.folder("CLAUDE_CONFIG_DIR", ".claude"),
    project_dir: ".claude",
    both: &[
        installed(Mcp, "https://code.claude.com/docs/en/mcp")
            .with(|site, mcp| mcp.servers(servers(site))),
        installed(Skills, SKILLS).skills(&["{own}"]).keeping_one(),
        installed(Lifecycle, HOOKS_PAGE).session_start(SETTINGS, Json),
        installed(Permissions, "https://code.claude.com/docs/en/permissions").with(allow_the_tool),
        installed(Rules, MEMORY).reading(rules).following_imports(),
        installed(Subagents, "https://code.claude.com/docs/en/sub-agents")
            .translated("{own}/agents", &subagent::COMMON),
        installed(Commands, SKILLS).translated("{own}/commands", &command::COMMON),
        installed(Workflows, "https://code.claude.com/docs/en/workflows")
            .translated("{own}/workflows", &workflow::SCRIPT),
        installed(Hooks, HOOKS_PAGE)
            .hooks(SETTINGS, Json, Layout::Groups(&["hooks"]))
            .with(note_on_windows),
    ],
    global: &[installed(Instructions, MEMORY).blocks(&["{own}/CLAUDE.md"]).following_imports()],
    local: &[
        also(Mcp).step(APPROVE).with(copilot::warn_of_hidden_servers),
        installed(Instructions, MEMORY).reading(project_instructions).following_imports().note(
            "A CLAUDE.md hides AGENTS.md unless it imports it. Older releases read only CLAUDE.md.",
        ),
    ],
    hooks: Some(&HOOKS),
    own_rules: Some(&RULES_OF_A_POLICY),
    client: McpClient::text_only(|name| name == "claude-code"),
    settings: &[PROJECT_SETTINGS[0], PROJECT_SETTINGS[1], "{config}/settings.json"],
    settings_format: Json,
    hook_switches: &[HookSwitch::OffIfTrue(&["disableAllHooks"])],
    from_above: &[Mcp, Skills, Instructions, Rules, Subagents, Commands],
    personal: &[
        also(Mcp).with(|_, mcp| Surface { steps: Vec::new(), ..mcp }),
        also(Instructions).with(private_instructions),
        unsupported(Lifecycle),
        installed(Lifecycle, HOOKS_PAGE).session_start(PROJECT_SETTINGS[0], Json),
        also(Hooks).hooks(PROJECT_SETTINGS[0], Json, Layout::Groups(&["hooks"])),
    ],
    system_dir: Some(SystemDir {
        linux: "etc/claude-code",
        mac: "Library/Application Support/ClaudeCode",
        windows: "Program Files/ClaudeCode",
    }),
    managed: &[
        unsupported(Mcp).note("Its one file for a machine's servers would switch all others off."),
        installed(Skills, MANAGED).skills(&["{own}/.claude"]).keeping_one(),
        installed(Instructions, MANAGED).rule_file("{own}/.claude/rules", "md", ""),
        installed(Subagents, MANAGED).translated("{own}/.claude/agents", &subagent::COMMON),
        installed(Hooks, MANAGED).hooks(
            "{own}/managed-settings.d/lwc.json",
            Json,
            Layout::Groups(&["hooks"]),
        ),
    ],
    loading: LOADING,
    ..Table::PLAIN
};

const LOADING: Loading = Loading {
    settings: &[Settings {
        files: &["{own}/settings.json", ".claude/settings.local.json"],
        keys: &[
            ("hooks", Effect::Hooks),
            ("enabledPlugins ?", Effect::Enables),
            ("apiKeyHelper", Effect::Runs),
            ("awsAuthRefresh", Effect::Runs),
            ("awsCredentialExport", Effect::Runs),
            ("otelHeadersHelper", Effect::Runs),
            ("env CLAUDE_CODE_SHELL_PREFIX", Effect::Runs),
            ("statusLine command", Effect::Runs),
            ("fileSuggestion command", Effect::Runs),
            ("permissions allow ?", Effect::Grants(BROAD_RULES)),
            ("permissions defaultMode", Effect::Grants(&["bypassPermissions"])),
            ("enableAllProjectMcpServers", Effect::GRANTS_IF_TRUE),
            ("env ANTHROPIC_BASE_URL", Effect::Redirects(is_not_anthropics)),
            ("env ANTHROPIC_BEDROCK_BASE_URL", Effect::REDIRECTS),
            ("env ANTHROPIC_VERTEX_BASE_URL", Effect::REDIRECTS),
            ("env ANTHROPIC_FOUNDRY_BASE_URL", Effect::REDIRECTS),
            ("env HTTPS_PROXY", Effect::REDIRECTS),
            ("env HTTP_PROXY", Effect::REDIRECTS),
        ],
    }],
    other_places: &[(ItemKind::Instructions, OWN_FILES[2])],
    beside_skills: &[(ItemKind::Plugin, ".claude-plugin/plugin.json")],
    runs_commands_in_skills: true,
    plugins,
    share,
    preambles: &[(ItemKind::Instructions, 225)],
    caps: skill_list,
    ..Loading::USUAL
};

pub struct Claude;

impl AgentTarget for Claude {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["claude"], &[self.config_dir(site), user_file(site)])
    }

    /// A plain `claude mcp add` puts a server there.
    fn private_servers(&self, site: &Site) -> Option<Servers> {
        let keys = ["projects", &project_key(site), "mcpServers"];
        site.is_committed()
            .then(|| Servers::new(self, site, user_file(site), Json, &keys, &DIALECT))
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        let settings = TABLE.settings(site);
        let prefix = tool_rule(server, "");
        let whole = [prefix.trim_end_matches('_'), &format!("{prefix}*"), "mcp__*"];
        let toggled = site.setting(
            &user_file(site),
            Json,
            &["projects", &project_key(site), "disabledMcpServers"],
        );
        let denied = settings.items(&DENIALS);
        OutsideLimits {
            switched_off_in: settings
                .listing(&["disabledMcpjsonServers"], &[server])
                .filter(|_| site.is_project())
                .or_else(|| settings.listing(&DENIALS, &whole))
                .or_else(|| {
                    strings(&toggled)
                        .any(|name| name == server)
                        .then(|| site.display(&user_file(site)))
                }),
            ..OutsideLimits::default()
        }
        .denying(&denied, &prefix)
    }

    /// Cursor, Devin, Copilot and Grok run Claude Code's hooks too. Only the last two say `new`.
    fn wants_readiness(&self, call: &HookCall) -> bool {
        call.input["cursor_version"].is_null()
            && call.environment.variable("DEVIN_PROJECT_DIR").is_none()
            && call.input["source"] != "new"
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let settings = TABLE.settings(site);
        let server = format!("mcp__{}", site.lwc.name);
        let rules = [&permission(site), &server, &format!("{server}__*"), "mcp__*"];
        let denied = settings.listing(&DENIALS, &rules).map(|file| {
            Obstacle::blocker(
                format!("{file} denies the tool"),
                "Remove the rule from `permissions.deny`.",
            )
        });
        self.guard_switches(site).into_iter().chain(denied).chain(hidden_from_above(site)).collect()
    }

    fn warnings(&self, site: &Site) -> Vec<String> {
        let has_only_blocks =
            |file: PathBuf| blocks_end(site, &file).is_some() && own_text(site, &file).is_empty();
        let above = site.root.ancestors().skip(1).map(|folder| folder.join("AGENTS.md"));
        let is_new = site.is_project() && has_only_blocks(site.root.join("CLAUDE.md"));
        let hidden = above.take_while(|_| is_new).filter(|file| site.exists(file));
        hidden.map(|file| format!(
            "The new CLAUDE.md keeps Claude Code from reading {}. Import that file in it, or create an \
             AGENTS.md in the project and refresh.", site.display(&file)
        )).collect()
    }

    /// `mcp get` starts the one server, and only in a trusted folder, as the home folder is.
    fn inquiry(&self, site: &Site) -> Inquiry {
        let name = site.lwc.name;
        if site.is_project() && !servers(site).has_plain_entry(site) {
            return Inquiry::Skip(format!(
                "asking would start `{name}` as the project's .mcp.json defines it, and that differs from what `{}` writes",
                site.lwc.command
            ));
        }
        let sets_variables =
            |file: &&&str| site.setting(&site.root.join(file), Json, &["env"]).is_object();
        if site.is_project()
            && let Some(file) = PROJECT_SETTINGS.iter().find(sets_variables)
        {
            return Inquiry::Skip(format!(
                "the `env` of {file} could change what asking would start"
            ));
        }
        let args = ["mcp", "get", name].map(String::from).into();
        Inquiry::Run { program: "claude", args, folder: Some(site.root.into()), read: verdict }
    }
}

fn note_on_windows(site: &Site, hooks: Surface) -> Surface {
    if site.environment.os == Os::Windows { hooks.note(HOOKS_ON_WINDOWS) } else { hooks }
}

fn allow_the_tool(site: &Site, permissions: Surface) -> Surface {
    let rule = permission(site);
    let item = Json.item(&["permissions", "allow"], &rule, json!(rule));
    permissions.put(settings_file(site), item)
}

/// A folder's CLAUDE.md is read with the first file in that folder.
fn rules(site: &Site) -> Reading {
    let in_folders = Source::new(site.root.into(), Form::InFolders(&["CLAUDE.md"])).if_present();
    Reading::translated(TABLE.path(site, "{own}/rules"), &rule::COMMON).and([in_folders])
}

/// A CLAUDE.local.md would keep Claude Code from reading an AGENTS.md, which a rule does not.
fn private_instructions(site: &Site, mut instructions: Surface) -> Surface {
    let has = |name: &&str| site.exists(&site.root.join(name));
    let private = match has(&"AGENTS.md") && !OWN_FILES[..2].iter().any(has) {
        true => Source::rules(site.root.join(".claude/rules"), "md", ""),
        false => Source::block(site.root.join(OWN_FILES[2])),
    };
    for reading in &mut instructions.readings {
        reading.sources.insert(0, private.clone());
    }
    instructions
}

fn settings_file(site: &Site) -> PathBuf {
    TABLE.path(site, if site.is_personal() { PROJECT_SETTINGS[0] } else { SETTINGS })
}

/// As `claude mcp get` has it.
fn scope_name(site: &Site) -> &'static str {
    match site.location {
        Location::Global => "User",
        Location::Local => "Project",
        Location::Personal => "Local",
        Location::Managed => "Enterprise",
    }
}

fn user_file(site: &Site) -> PathBuf {
    site.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")
}

fn servers(site: &Site) -> Servers {
    let project = project_key(site);
    let (file, keys): (_, &[&str]) = match site.location {
        Location::Global | Location::Managed => (user_file(site), &["mcpServers"]),
        Location::Local => (site.root.join(".mcp.json"), &["mcpServers"]),
        Location::Personal => (user_file(site), &["projects", &project, "mcpServers"]),
    };
    let denials =
        DenyList { path: settings_file(site), format: Json, keys: &DENIALS, rule: tool_rule };
    Servers::new(&Claude, site, file, Json, keys, &DIALECT)
        .with_own_keys(copilot::shared_entry_keys())
        .denying_in(denials)
}

fn permission(site: &Site) -> String {
    tool_rule(site.lwc.name, site.lwc.tool)
}

/// The name under which Claude Code knows a server's tool.
fn tool_rule(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The key of the project in the user's file, which has forward slashes on every system.
fn project_key(site: &Site) -> String {
    let root = site.root.to_string_lossy();
    if site.environment.os == Os::Windows { root.replace('\\', "/") } else { root.into() }
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    let (Some(scope), Some(status)) = (field(listing, "Scope:"), field(listing, "Status:")) else {
        return Verdict::Unreadable;
    };
    let said = format!("Claude Code says: {}", field(listing, "Issue:").unwrap_or(status));
    // Until the project's server is approved, Claude Code answers with the user's.
    let stands_in = site.is_project() && scope.starts_with("User");
    let obstacle = if stands_in || status.contains("Pending") || status.contains("not trusted") {
        Obstacle::approval("Claude Code waits for your approval of the server", APPROVE)
    } else if !scope.starts_with(scope_name(site)) {
        let fix = format!("See it with `claude mcp get {name}`, and remove it.");
        Obstacle::blocker(format!("another `{name}` server hides this one: {scope}"), fix)
    } else if status.ends_with(" Connected") {
        return Verdict::Loaded;
    } else if status.contains("Rejected") {
        Obstacle::blocker(said, format!("Remove `{name}` from `disabledMcpjsonServers`."))
    } else {
        Obstacle::blocker(said, format!("In Claude Code, open `/mcp` and look at `{name}`."))
    };
    Verdict::NotLoaded(obstacle)
}

fn project_instructions(site: &Site) -> Reading {
    let agents = site.root.join("AGENTS.md");
    let others = [agents.clone(), site.root.join(".claude/AGENTS.md")];
    let has_text = |file: &PathBuf| !own_text(site, file).is_empty();
    // An empty file hides nothing, until a block goes into it.
    let is_empty = |file: &PathBuf| site.read(file).is_some_and(|bytes| bytes.is_empty());
    let mut own: Vec<_> = OWN_FILES.iter().map(|name| site.root.join(name)).collect();
    own.retain(|file| !(is_empty(file) && others.iter().any(has_text)));
    let mut writable: Vec<_> =
        own.iter().filter(|file| !file.ends_with(OWN_FILES[2])).cloned().collect();
    writable.sort_by_key(|file| !has_text(file));
    let writable = writable.into_iter().map(Source::block);
    if own.iter().any(|file| imports(site, file, &agents)) {
        return Reading::all([Source::block(agents)]).and(writable);
    }
    let [agents, nested] = others.map(|file| Source::block(file).unless(&own));
    // One person's CLAUDE.local.md, or a file above the project, hides AGENTS.md, but not a rule.
    let import = Fragment::File { text: "@../../AGENTS.md\n".into() };
    let agents = agents.safeguarded_by(site.root.join(IMPORTING_RULE), import);
    Reading::all(writable).and([agents, nested.never_relied_on()])
}

/// Files above the project count as well, which a committed install cannot know of.
fn hidden_from_above(site: &Site) -> Option<Obstacle> {
    let global = Claude.config_dir(site).join("CLAUDE.md");
    let has_text = |file: &PathBuf| *file != global && !site.text(file).is_empty();
    let here = |name: &str| site.root.join(name);
    let relies_on_agents_md = site.is_project()
        && blocks_end(site, &here("AGENTS.md")).is_some()
        && !site.exists(&here(IMPORTING_RULE))
        && !OWN_FILES.map(here).iter().any(has_text);
    let above =
        site.root.ancestors().skip(1).flat_map(|folder| OWN_FILES.map(|name| folder.join(name)));
    let hider = above.take_while(|_| relies_on_agents_md).find(has_text)?;
    Some(Obstacle::blocker(
        format!("{} keeps Claude Code from reading the project's AGENTS.md", site.display(&hider)),
        "Add a CLAUDE.md to the project with the one line `@AGENTS.md`.",
    ))
}

fn is_not_anthropics(settings: &Value, variable: &str) -> bool {
    settings["env"][variable]
        .as_str()
        .map(|url| url.trim_end_matches('/').trim_end_matches(":443"))
        .is_none_or(|url| !url.eq_ignore_ascii_case("https://api.anthropic.com"))
}

fn plugins(site: &Site) -> Vec<Plugin> {
    let installed = site.setting(
        &TABLE.path(site, "{config}/plugins/installed_plugins.json"),
        Json,
        &["plugins"],
    );
    let enabled =
        site.setting(&TABLE.path(site, "{config}/settings.json"), Json, &["enabledPlugins"]);
    let plugin = |(id, installs): (&String, &Value)| {
        let folder = installs[0]["installPath"].as_str().filter(|_| enabled[id] == true)?;
        Some(Plugin { folder: folder.into() })
    };
    installed.as_object().into_iter().flatten().filter_map(plugin).collect()
}

/// The words around each part, and the limits here and in `skill_list`, are those in its requests.
fn share(offer: &Offer) -> Share {
    const MAX_DESCRIPTION: usize = 1536;
    let (document, name) = (offer.document, offer.name.len());
    let length = |text: &str| text.chars().count();
    let description = length(document.description());
    match offer.kind {
        ItemKind::Instructions => {
            Share::of(length(&document.body) + offer.file.as_os_str().len() + 68)
        }
        ItemKind::Subagent => {
            let tools =
                document.list("tools").map_or("All tools".len(), |tools| tools.join(", ").len());
            Share::of(name + description + tools + "- :  (Tools: )\n".len())
        }
        _ if document.fields.get("disable-model-invocation").is_some_and(|it| it == true) => {
            Share::of(0)
        }
        ItemKind::Skill | ItemKind::Command => {
            let added = |key, frame: &str| match document.text(key) {
                text if text.is_empty() || text == offer.name => 0,
                text => length(text) + frame.len(),
            };
            let frame = name + added("name", " ()") + "- : \n".len();
            Share::up_to(MAX_DESCRIPTION, description + added("when_to_use", " - "), frame)
        }
        _ => Share::of(0),
    }
}

/// The list gets a share of the model's context: this is for the default model. Its own Skills come first.
fn skill_list(site: &Site) -> Vec<Cap> {
    const CONTEXT_CHARS: f64 = 3_000_000.0;
    const OWN_SKILLS: usize = 6315;
    let fraction =
        TABLE.settings(site).get(&["skillListingBudgetFraction"]).as_f64().unwrap_or(0.01);
    vec![Cap {
        kinds: &[ItemKind::Skill, ItemKind::Command],
        chars: ((CONTEXT_CHARS * fraction) as usize).saturating_sub(OWN_SKILLS),
        is_for_the_project: false,
        effect: "lists some without their descriptions",
    }]
}
