//! Blade Code.

use super::prelude::*;
use crate::package::template::is_variable_name;
use crate::targets::instructions::{cut_off, own_text};

macro_rules! docs {
    ($page:literal) => {
        concat!("https://github.com/echoVic/blade-code/blob/main/docs/en/", $page, ".md")
    };
}

const RULES: &str = docs!("reference/trusted-contextual-project-rules");

/// `SessionStart` can only set variables. What this event prints goes with one prompt and is not
/// kept, so it does not pile up.
const EVENT: &str = "UserPromptSubmit";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    spellings: &[Spelling::BracesWithDefault, Spelling::Bare],
    expands_in: Field::ALL,
    is_variable_name: |name| is_variable_name(name) && name == name.to_uppercase(),
    ..Dialect::TYPED
};

static TABLE: Table = Table {
    id: "blade",
    name: "Blade Code",
    checked: "on Blade Code 0.10.73, once, outside the acceptance",
    // Blade's docs list a `BLADE_CONFIG_DIR`, which its code does not read.
    config_dir: |site| site.home.join(".blade"),
    project_dir: ".blade",
    programs: &["blade"],
    both: &[
        installed(Mcp, docs!("reference/mcp-session-isolation"))
            .servers("{own}/config.json", Json, &["mcpServers"], &DIALECT)
            .note("Blade shows the model an MCP tool's arguments only after a tool search."),
        installed(Skills, docs!("guides/skills")).skills(&["{own}", ".claude"]).keeping_one(),
        installed(Lifecycle, docs!("guides/hooks")).with(own_hook).note(
            "Only Blade's terminal interface runs this hook. That its output reaches the model is \
             in Blade's source, not in its docs.",
        ),
        user_managed(Permissions).source(docs!("configuration/permissions")).with(permission),
    ],
    global: &[unsupported(Instructions)
        .source(RULES)
        .note("Blade reads instructions only from the project.")],
    local: &[
        also(Mcp).step("Trust the folder in Blade: `/trust approve`."),
        installed(Instructions, RULES).reading(project_rules),
    ],
    reply: hook::plain_text,
    may_run_both_hooks: false,
    client: McpClient::text_only(|name| name == "blade-code"),
    settings: &[".blade/settings.local.json", ".blade/settings.json", "{config}/settings.json"],
    settings_format: Json,
    inquiry: Some(|_| Inquiry::Skip("run `blade mcp list` to see Blade's servers".into())),
    loading: Loading {
        caps: |_| {
            vec![Cap {
                kinds: &[ItemKind::Instructions],
                chars: MAX_INSTRUCTIONS,
                is_for_the_project: true,
                effect: "cuts their end off",
            }]
        },
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Blade;

impl AgentTarget for Blade {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        call.input["project_dir"].as_str().map(PathBuf::from)
    }

    fn warnings(&self, site: &Site) -> Vec<String> {
        Vec::from_iter(displacement(site))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let cut =
            cut_off(site, &project_rules(site), MAX_INSTRUCTIONS as u64, "Shorten that file.");
        hooks_switched_off(site)
            .into_iter()
            .chain(hidden_servers(site))
            .chain(cut.filter(|_| site.is_project()))
            .collect()
    }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let (ours, settings) = (site.lwc, TABLE.path(site, "{own}/settings.json"));
    let hook = json!({"type": "command", "command": ours.hook_command(TABLE.id, EVENT)});
    let hook = Json.grouped_item(&["hooks", EVENT], "hooks", &ours.hook_signature(TABLE.id), hook);
    let step = format!(
        "Blade's hooks are off until `hooks` in {} has `\"enabled\": true`. Then run `/hooks trust` \
         in each project: after a change, Blade runs no hook until you do.",
        site.display(&settings)
    );
    lifecycle.put(settings, hook).step(step)
}

fn permission(site: &Site, permissions: Surface) -> Surface {
    permissions.step(format!(
        "So that Blade need not ask each time, add this to `permissions.allow` in {}:\n\"mcp__{}__{}\"",
        site.display(&TABLE.path(site, "{own}/settings.json")),
        site.lwc.name,
        site.lwc.tool
    ))
}

/// Blade merges the hook lists of its files by position, so the project's entry replaces the
/// user's at the same place. Says so if ours does that, or will.
fn displacement(site: &Site) -> Option<String> {
    let user_settings = TABLE.path(site, "{config}/settings.json");
    let signature = site.lwc.hook_signature(TABLE.id);
    let is_ours = |group: &Value| {
        group["hooks"][0]["command"].as_str().is_some_and(|line| line.contains(&signature))
    };
    let groups = |file: &Path| match site.setting(file, Json, &["hooks", EVENT]) {
        Value::Array(groups) => groups,
        _ => Vec::new(),
    };
    let own = groups(&TABLE.path(site, "{own}/settings.json"));
    let place = own.iter().position(is_ours).unwrap_or(own.len());
    groups(&user_settings).get(place).filter(|group| !is_ours(group))?;
    Some(format!(
        "In this project the hook takes the place of one of your `{EVENT}` hooks in {}. To keep \
         yours, install with `--skip lifecycle`.",
        site.display(&user_settings)
    ))
}

/// Blade reads all of these, but only one of `AGENTS.md` and its override.
fn project_rules(site: &Site) -> Reading {
    let file = |name| Source::block(site.root.join(name));
    let shared = [file("AGENTS.override.md").if_present(), file("AGENTS.md")];
    let own = site.root.join("BLADE.md");
    let mut reading = Reading::first(shared).and(["CLAUDE.md", ".claude/CLAUDE.md"].map(file));
    // Its own file is made only where the user has neither of the first two.
    let has_shared =
        reading.sources[..2].iter().any(|source| !own_text(site, &source.path).is_empty());
    reading.sources.insert(if has_shared { 2 } else { 0 }, Source::block(own));
    reading
}

fn hooks_switched_off(site: &Site) -> Option<Obstacle> {
    let settings = site.root.join(".blade/settings.json");
    let layers = TABLE.settings(site);
    let switch = ["hooks", "enabled"];
    if layers.get(&switch) == true || site.setting(&settings, Json, &["hooks", EVENT]).is_null() {
        return None;
    }
    let file = layers.switched(&switch, false).unwrap_or_else(|| site.display(&settings));
    Some(Obstacle::approval(
        "Blade's hooks are switched off",
        format!("Set `hooks.enabled` to `true` in {file}, then run `/hooks trust`."),
    ))
}

/// Blade lays its settings over its config, and so their map of servers replaces the whole of ours.
fn hidden_servers(site: &Site) -> Option<Obstacle> {
    let servers = TABLE.settings(site).get(&["mcpServers"]);
    (servers.is_object() && servers[site.lwc.name].is_null()).then(|| {
        Obstacle::blocker(
            "`mcpServers` in one of Blade's settings files hides the servers of config.json",
            "Move those servers to config.json.",
        )
    })
}

const MAX_INSTRUCTIONS: usize = 32 * 1024;
