//! Codex: the command line, the IDE extension and the app, which share one configuration.

use super::prelude::*;
use crate::edit::plain_command;
use crate::package::PackageId;
use crate::platform;
use crate::targets::instructions::{cut_off, markdown_files, own_text};
use crate::targets::listing::field;

const SKILLS: &str = "https://learn.chatgpt.com/docs/build-skills";
const HOOKS_PAGE: &str = "https://learn.chatgpt.com/docs/hooks";

const MANAGED: &str = "https://developers.openai.com/codex/enterprise/managed-configuration";
const REQUIREMENTS: &str = "{own}/requirements.toml";
const TRUST_PROJECT: &str = "Start `codex` in the project and trust the folder.";

const REVIEW_HOOKS: &str = "Open `/hooks` and trust each hook of the manifest, again after any change: Codex skips it until then.";

const EVENT: &str = "SessionStart";

/// Codex expands nothing; three keys name variables.
const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    headers: "http_headers",
    is_special: |_, _| false,
    passed_variables: Some("env_vars"),
    bearer_variable: Some("bearer_token_env_var"),
    header_variables: Some("env_http_headers"),
    is_server_name: |name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c)),
    inheritance: Inheritance::Few,
    options: Options {
        tools: Some("enabled_tools"),
        disabled_tools: Some("disabled_tools"),
        timeout: Some(("tool_timeout_sec", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth.client_id"),
        scopes: Some(("scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// Codex has no list of tools for a subagent, and a read-only one still has the shell.
static SUBAGENTS: SubagentForm = SubagentForm {
    suffix: ".toml",
    body_key: Some("developer_instructions"),
    read_only: Some(("sandbox_mode", "read-only")),
    ..SubagentForm::MARKDOWN
};

static HOOKS: HookDialect = HookDialect {
    tools: Some(&ToolNames {
        builtin: &[("apply_patch", "Edit Write"), ("view_image", "Read"), ("spawn_agent", "Agent")],
        mcp: None,
    }),
    more_tools: &[("Bash", "write_stdin")],
    classless_tools: "clock__curr_time exec followup_task interrupt_agent list_agent_models \
        list_agents list_mcp_resource_templates list_mcp_resources read_mcp_resource \
        request_user_input_async send_message send_message_to_user_async sleep wait \
        wait_agent",
    arguments: &[("path", "file_path")],
    // Its shell on Windows may be a PowerShell that has no `||`.
    entry: |entry| json!({"type": "command", "command": entry.line_with_fallback(), "commandWindows": entry.line, "timeout": entry.seconds, "onFailure": if entry.is_guard { "block" } else { "continue" }}),
    normalize_entry: |entry| entry.retain(|key, _| key != "commandWindows" && key != "onFailure"),
    ..HookDialect::COMMON
};

/// A rule knows the first words of a command, and no wildcard.
static RULES_OF_A_POLICY: OwnRules = OwnRules {
    place: RulesPlace::Files { folder: "{own}/rules", extension: "rules" },
    spell: |rule, level, _| {
        let Pattern::Command(command) = &rule.pattern else { return None };
        let decision = if level == Level::Deny { "forbidden" } else { "prompt" };
        let (words, why) =
            (json!(command.prefix()?), json!(format!("The policy has `{}`.", rule.text)));
        Some(format!("prefix_rule(pattern={words}, decision=\"{decision}\", justification={why})"))
    },
};

static TABLE: Table = Table {
    id: "codex",
    name: "Codex",
    checked: "on Codex 0.177.3, in the acceptance",
    config_dir: |site| site.folder("CODEX_HOME", ".codex"),
    project_dir: ".codex",
    programs: &["codex"],
    both: &[
        installed(Mcp, "https://developers.openai.com/codex/config-reference")
            .servers("{own}/config.toml", Toml, &["mcp_servers"], &DIALECT)
            .own_keys(own_keys)
            .note(
                "`omit_tools_from` keeps the tool out from behind tool search and scripts. It was \
                 confirmed on Codex itself, not in this page.",
            ),
        installed(Skills, SKILLS).skills(&[".agents"]).rejecting_byte_order_mark(),
        also(Skills).skills(&["{own}"]).never_relied_on(),
        installed(Instructions, "https://developers.openai.com/codex/guides/agents-md")
            .reading(instructions),
        installed(Lifecycle, HOOKS_PAGE).with(own_hook).note(
            "Goes into config.toml where you keep hooks there: Codex warns of hooks in two files.",
        ),
        NO_PERMISSION,
        installed(Subagents, "https://developers.openai.com/codex/subagents")
            .translated("{own}/agents", &SUBAGENTS),
        installed(Commands, SKILLS).translated("{own}/skills", &command::AS_SKILL).note(
            "A command is a Skill that you call as `$NAME`, in a folder that few other hosts read.",
        ),
        installed(Hooks, HOOKS_PAGE).with(team_hooks).step(REVIEW_HOOKS),
    ],
    local: &[also(Mcp).step(TRUST_PROJECT)],
    hooks: Some(&HOOKS),
    own_rules: Some(&RULES_OF_A_POLICY),
    client: McpClient::text_only(|name| name == "codex-mcp-client"),
    settings: &[".codex/config.toml", "{config}/config.toml"],
    settings_format: Toml,
    hook_switches: &[
        HookSwitch::OffIfFalse(&["features", "hooks"]),
        // The feature's older name.
        HookSwitch::OffIfFalse(&["features", "codex_hooks"]),
    ],
    inquiry: Some(|site| Inquiry::mcp_get(site, "codex", verdict)),
    guard_files: &["{own}/hooks.json"],
    from_above: &SurfaceKind::ALL,
    system_dir: Some(SystemDir {
        linux: "etc/codex",
        mac: "etc/codex",
        windows: "ProgramData/OpenAI/Codex",
    }),
    managed: &[
        installed(Mcp, MANAGED)
            .servers("{own}/config.toml", Toml, &["mcp_servers"], &DIALECT)
            .own_keys(own_keys),
        installed(Skills, SKILLS).skills(&["{own}"]).rejecting_byte_order_mark(),
        installed(Instructions, MANAGED).reading(machines_instructions),
        installed(Hooks, MANAGED)
            .hooks(REQUIREMENTS, Toml, Layout::Groups(&["hooks"]))
            .locked_on(&["features", "hooks"], true),
    ],
    loading: Loading {
        beside_skills: &[(ItemKind::Server, "agents/openai.yaml")],
        // Codex takes neither a model's address nor `notify` from a project.
        settings: &[
            Settings {
                files: &["{own}/config.toml"],
                keys: &[
                    ("hooks", Effect::Hooks),
                    ("plugins ? enabled", Effect::Enables),
                    ("approval_policy", Effect::Grants(&["never"])),
                    ("sandbox_mode", Effect::Grants(&["danger-full-access"])),
                ],
            },
            Settings { files: &["{own}/hooks.json"], keys: &[("hooks", Effect::Hooks)] },
            Settings { files: &["{config}/config.toml"], keys: &[("notify", Effect::Runs)] },
        ],
        finds_nested_skills: true,
        share,
        preambles: &[(ItemKind::Skill, 60), (ItemKind::Subagent, 2400)],
        caps,
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Codex;

impl AgentTarget for Codex {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let untrusted = (site.is_project() && !trusts_project(site))
            .then(|| Obstacle::approval("Codex does not trust the project yet", TRUST_PROJECT));
        [untrusted, hook_obstacle(site), team_hook_obstacle(site), cut_instructions(site)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The user's own settings may name a file to fall back to, which a committed install cannot know.
    fn warnings(&self, site: &Site) -> Vec<String> {
        let agents = site.root.join("AGENTS.md");
        let is_new =
            site.is_project() && site.exists(&agents) && own_text(site, &agents).is_empty();
        let fallbacks = instructions(site)
            .sources
            .into_iter()
            .filter(|source| is_new && source.hidden_by.contains(&agents));
        let hidden =
            fallbacks.map(|source| source.path).find(|file| !own_text(site, file).is_empty());
        Vec::from_iter(hidden.map(|file| {
            format!("The new AGENTS.md hides {}, which your settings fall back to. Copy what Codex needs.", site.display(&file))
        }))
    }
}

fn own_keys(_: &Site) -> Value {
    json!({"omit_tools_from": ["deferred", "code_mode"]})
}

/// It has one setting for them, which the manifest's own instructions get.
fn machines_instructions(site: &Site) -> Reading {
    let keys = vec![(PackageId::TEAM, vec!["additional_developer_instructions".into()])];
    Reading::all([Source::new(
        TABLE.path(site, REQUIREMENTS),
        Form::Setting { format: Toml, keys },
    )])
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let (file, format) = hooks_file(site);
    Surface { rejects_byte_order_mark: format == Json, ..lifecycle }
        .put(file, hook::session_start(site, TABLE.id, format, &["hooks", EVENT]))
        .step(review_hook(site))
}

fn team_hooks(site: &Site, surface: Surface) -> Surface {
    let layout = Layout::Groups(&["hooks"]);
    surface.hooks(hooks::Hooks::new(TABLE.id, site, hooks_file(site), layout, &HOOKS))
}

fn review_hook(site: &Site) -> String {
    format!("Open `/hooks` and trust the `{}` hook.", site.lwc.name)
}

/// Codex passes over a blank override in its own folder, where our block would then hide
/// `AGENTS.md`, but not in a project.
fn instructions(site: &Site) -> Reading {
    let folder = TABLE.path(site, "{top}");
    let personal = Some(folder.join("AGENTS.override.md"))
        .filter(|file| site.is_project() || !site.text(file).trim().is_empty());
    let fallbacks = match site.is_project() {
        true => TABLE.settings(site).get(&["project_doc_fallback_filenames"]),
        false => Value::Null,
    };
    let if_present = |file| Source::block(file).if_present();
    let sources =
        personal.map(if_present).into_iter().chain([Source::block(folder.join("AGENTS.md"))]);
    Reading::first(sources.chain(markdown_files(&folder, &fallbacks).into_iter().map(if_present)))
}

/// The file that has the user's own hooks. `hooks.state` holds none: it records reviews.
fn hooks_file(site: &Site) -> (PathBuf, Format) {
    let has_users_hooks = |(file, format): &(PathBuf, Format)| {
        let events = site.setting(file, *format, &["hooks"]);
        let groups =
            events.as_object().into_iter().flatten().filter_map(|(_, groups)| groups.as_array());
        let mut hooks = groups.flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        hooks.any(|hook| !is_our_hook(site, hook))
    };
    let json = (TABLE.path(site, "{own}/hooks.json"), Json);
    let toml = (TABLE.path(site, "{own}/config.toml"), Toml);
    if has_users_hooks(&toml) && !has_users_hooks(&json) { toml } else { json }
}

fn is_our_hook(site: &Site, hook: &Value) -> bool {
    let command = hook["command"].as_str().and_then(plain_command);
    command.is_some_and(|command| command.starts_with(&site.lwc.hook_signature(Codex.id())))
}

/// The entries of a table in the user's file, where Codex records trust under paths.
fn records(site: &Site, keys: &[&str]) -> impl Iterator<Item = (String, Value)> + use<> {
    let table = site.setting(&Codex.config_dir(site).join("config.toml"), Toml, keys);
    table.as_object().cloned().into_iter().flatten()
}

fn same_file(recorded: &str, path: &Path) -> bool {
    platform::canonicalize(Path::new(recorded))
        .is_ok_and(|real| platform::canonicalize(path).ok() == Some(real))
}

/// A linked worktree has the trust of its main checkout.
fn trusts_project(site: &Site) -> bool {
    let link = site.text(&site.root.join(".git"));
    let git_dir = field(&link, "gitdir:").map(|folder| site.root.join(folder));
    let main = git_dir.as_deref().and_then(|folder| folder.ancestors().nth(3));
    records(site, &["projects"]).any(|(path, project)| {
        project["trust_level"] == "trusted"
            && [Some(site.root), main].into_iter().flatten().any(|root| same_file(&path, root))
    })
}

/// Codex records its review of a hook under the hook's file and position.
fn hook_obstacle(site: &Site) -> Option<Obstacle> {
    let (file, format) = hooks_file(site);
    let groups = site.setting(&file, format, &["hooks", EVENT]);
    let position = groups.as_array()?.iter().enumerate().find_map(|(group, hooks)| {
        let hook = hooks["hooks"].as_array()?.iter().position(|hook| is_our_hook(site, hook))?;
        Some(format!(":session_start:{group}:{hook}"))
    })?;
    let review = records(site, &["hooks", "state"])
        .find(|(key, _)| key.strip_suffix(&position).is_some_and(|path| same_file(path, &file)))
        .map_or(Value::Null, |(_, review)| review);
    if let Some(switch) = Codex.guard_switches(site).pop() {
        Some(switch)
    } else if review["enabled"] == false {
        Some(Obstacle::blocker("the hook is switched off", "Enable it under `/hooks`."))
    } else {
        let unreviewed = review["trusted_hash"].is_null();
        unreviewed.then(|| Obstacle::approval("the hook waits for your review", review_hook(site)))
    }
}

/// Codex skips a hook that the user has not reviewed, also a guard.
fn team_hook_obstacle(site: &Site) -> Option<Obstacle> {
    const RECORDED_EVENTS: [&str; 5] =
        ["session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop"];
    let (file, format) = hooks_file(site);
    let is_reviewed = |position: &str| {
        records(site, &["hooks", "state"]).any(|(key, review)| {
            key.strip_suffix(position).is_some_and(|path| same_file(path, &file))
                && review["trusted_hash"].is_string()
                && review["enabled"] != false
        })
    };
    for (event, recorded) in HOOKS.events.into_iter().zip(RECORDED_EVENTS) {
        let groups = site.setting(&file, format, &["hooks", event]);
        for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
            let command = group["hooks"][0]["command"].as_str().and_then(plain_command);
            if command.is_some_and(|it| it.contains(" --run "))
                && !is_reviewed(&format!(":{recorded}:{index}:0"))
            {
                return Some(Obstacle::approval(
                    "a hook of the manifest waits for your review",
                    REVIEW_HOOKS,
                ));
            }
        }
    }
    None
}

fn cut_instructions(site: &Site) -> Option<Obstacle> {
    let fix = "Move the block up, or raise `project_doc_max_bytes`.";
    cut_off(site, &instructions(site), max_instructions(site), fix).filter(|_| site.is_project())
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    let obstacle = if field(listing, "enabled:") == Some("true") {
        return Verdict::Loaded;
    } else if let Some(reason) = field(listing, &format!("{name} (disabled")) {
        let cause = format!("Codex has the server switched off{}", reason.trim_end_matches(')'));
        Obstacle::blocker(cause, format!("Remove `enabled = false` from `mcp_servers.{name}`."))
    } else if site.is_project() && !trusts_project(site) {
        Obstacle::approval("Codex does not trust the project yet", TRUST_PROJECT)
    } else if let Some(error) = field(listing, "Error:") {
        Obstacle::blocker(format!("Codex says: {error}"), "Run `codex mcp list` for the details.")
    } else {
        return Verdict::Unreadable;
    };
    Verdict::NotLoaded(obstacle)
}

/// The words around each part, and the limits in `caps`, are those in its requests. It lists a Skill
/// by its name and path alone, and counts each line in whole tokens of four characters.
fn share(offer: &Offer) -> Share {
    let document = offer.document;
    let is_on_request = || {
        let settings = offer.file.with_file_name("agents").join("openai.yaml");
        offer.site.setting(&settings, Yaml, &["policy", "allow_implicit_invocation"]) == false
    };
    match offer.kind {
        ItemKind::Skill if document.text("description").is_empty() || is_on_request() => {
            Share::of(0)
        }
        ItemKind::Skill => {
            let name =
                Some(document.text("name")).filter(|it| !it.is_empty()).unwrap_or(offer.name);
            let line = name.len() + offer.inside.as_os_str().len() + "- : (file: r1/)\n".len();
            Share::of(line.next_multiple_of(4))
        }
        _ => usual_share(offer),
    }
}

/// Skills get 2% of the default model's context, less the lines of Codex's own.
fn caps(site: &Site) -> Vec<Cap> {
    vec![
        Cap {
            kinds: &[ItemKind::Skill],
            chars: 4 * (5440 - 50),
            is_for_the_project: false,
            effect: "leaves some out",
        },
        Cap {
            kinds: &[ItemKind::Instructions],
            chars: max_instructions(site) as usize,
            is_for_the_project: true,
            effect: "cuts their end off",
        },
    ]
}

fn max_instructions(site: &Site) -> u64 {
    TABLE.settings(site).get(&["project_doc_max_bytes"]).as_u64().unwrap_or(32 * 1024)
}
