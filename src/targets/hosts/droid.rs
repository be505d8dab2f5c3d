//! Factory's Droid.

use super::prelude::*;
use crate::targets::listing::state_of;
use crate::targets::server_switch::switched_off;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://docs.factory.ai/", $page)
    };
}

const EVENT: &str = "SessionStart";

/// Its docs also promise references in `args` and `url`, where 0.215.0 leaves them as text.
const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::BracesWithDefault],
    expands_in: &[Field::Env, Field::Headers],
    options: Options {
        tools: Some("enabledTools"),
        disabled_tools: Some("disabledTools"),
        timeout: Some(("timeout", Unit::Milliseconds)),
        switch: Some(Switch::Disabled),
        client_id: Some("oauth.clientId"),
        client_secret: Some("oauth.clientSecret"),
        callback_port: Some("oauth.callbackPort"),
        scopes: Some(("oauth.scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::TYPED
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("Read", "Read"),
        ("Grep", "Grep"),
        ("Glob", "Glob"),
        ("LS", "Glob"),
        ("Edit", "Edit"),
        ("Create", "Write"),
        ("ApplyPatch", "Edit Write"),
        ("Execute", "Bash"),
        ("FetchUrl", "WebFetch"),
        ("WebSearch", "WebSearch"),
    ],
    mcp: Some(["", "___"]),
};

static SUBAGENTS: SubagentForm =
    SubagentForm { read_only: Some(("tools", "[\"read-only\"]")), ..SubagentForm::listing(&TOOLS) };

static COMMANDS: CommandForm = CommandForm { has_argument_hint: true, ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    more_tools: &[("Read", "GenerateImage slack_post_file"), ("Write", "GenerateDroid")],
    classless_tools: "Loop TaskOutput TaskStop ToolSearch",
    arguments: &[("old_str", "old_string"), ("new_str", "new_string")],
    root_variable: Some("FACTORY_PROJECT_DIR"),
    ..HookDialect::COMMON
};

static TABLE: Table = Table {
    id: "droid",
    name: "Factory Droid",
    checked: "on Droid 0.215.0, in the acceptance",
config_dir: |site| site.folder("FACTORY_HOME_OVERRIDE", "").join(".factory"),
    project_dir: ".factory",
    programs: &["droid"],
    both: &[
        installed(Mcp, docs!("cli/configuration/mcp"))
            .servers("{own}/mcp.json", Jsonc, &["mcpServers"], &DIALECT)
            .rejecting_byte_order_mark()
            .note("Droid keeps every MCP tool behind its tool search, and has no switch for that."),
        installed(Skills, docs!("cli/configuration/skills")).skills(&["{own}", "{own}/../.agents"]).keeping_one(),
        installed(Instructions, docs!("cli/configuration/agents-md")),
        installed(Lifecycle, docs!("reference/hooks-reference")).with(own_hook).note(
            "Droid reads the events at the top level of `hooks.json`, not under `hooks` as its page \
             shows. Where yours are in `settings.json` or `hooks/hooks.json`, the hook joins them.",
        ),
        ASKS_BY_ITS_OWN_RULES,
        installed(Subagents, docs!("cli/configuration/custom-droids")).translated("{own}/droids", &SUBAGENTS),
        installed(Commands, docs!("cli/configuration/custom-slash-commands")).translated("{own}/commands", &COMMANDS),
        installed(Hooks, docs!("reference/hooks-reference")).with(team_hooks),
    ],
    global: &[also(Instructions).blocks(&["{own}/AGENTS.md", "{own}/../.agents/AGENTS.md"])],
    local: &[also(Instructions).blocks(&["AGENTS.md", "CLAUDE.md", "{own}/AGENTS.md"])],
    hooks: Some(&HOOKS),
    inquiry: Some(|site| Inquiry::outside_projects(site, "droid", &["mcp", "list"], verdict)),
    guard_files: &["{own}/settings.json", "{own}/settings.local.json", "{own}/hooks.json"],
from_above: &SurfaceKind::ALL,
    ..Table::PLAIN
};

pub struct Droid;

impl AgentTarget for Droid {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// The switch stands beside the events, in any file that can hold them.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let folder = TABLE.path(site, "{own}");
        let places: [(&str, &[&str]); 3] = [
            ("hooks.json", &["hooksDisabled"]),
            ("hooks/hooks.json", &["hooksDisabled"]),
            ("settings.json", &["hooks", "hooksDisabled"]),
        ];
        let is_off =
            |(file, keys)| Layers::new(site, Jsonc, [folder.join(file)]).hooks_off(keys, true);
        places.into_iter().filter_map(is_off).collect()
    }

    /// Switching off a project's server puts a copy of it in the user's file.
    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut files = TABLE.paths(site, &["{own}/mcp.json", "{config}/mcp.json"]);
        files.dedup();
        files.iter().filter_map(|file| switched_off(site, file, "mcpServers")).collect()
    }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let (file, keys) = place_of_hooks(site);
    lifecycle.put(file, hook::session_start(site, TABLE.id, Jsonc, keys))
}

/// A `hooks.json` hides the one in `hooks/`, and an event in either hides that event in the settings.
fn place_of_hooks(site: &Site) -> (PathBuf, &'static [&'static str]) {
    let folder = TABLE.path(site, "{own}");
    let [usual, older, settings] =
        ["hooks.json", "hooks/hooks.json", "settings.json"].map(|name| folder.join(name));
    let file = if !site.exists(&usual) && site.exists(&older) { older } else { usual };
    let has = |file, keys| !site.setting(file, Jsonc, keys).is_null();
    match has(&settings, &["hooks", EVENT]) && !has(&file, &[EVENT]) {
        true => (settings, &["hooks", EVENT]),
        false => (file, &[EVENT]),
    }
}

/// Where the user keeps hooks in the settings, a team's join them, so as to hide none.
fn team_hooks(site: &Site, surface: Surface) -> Surface {
    let settings = TABLE.path(site, "{own}/settings.json");
    let has_own = HOOKS
        .events
        .iter()
        .any(|event| !site.setting(&settings, Jsonc, &["hooks", event]).is_null());
    let (file, keys): (_, &[&str]) = match place_of_hooks(site) {
        (file, [_]) if !has_own => (file, &[]),
        _ => (settings, &["hooks"]),
    };
    surface.hooks(hooks::Hooks::new(TABLE.id, site, (file, Jsonc), Layout::Groups(keys), &HOOKS))
}

/// A server's line is `NAME  TRANSPORT  STATE  [SCOPE]`.
fn verdict(site: &Site, listing: &str) -> Verdict {
    let cause = match state_of(listing, site.lwc.name).and_then(|line| line.split("  ").nth(1)) {
        Some("connected") => return Verdict::Loaded,
        Some(state) => format!("Droid says: {state}"),
        None if listing.contains("MCP servers") => "Droid does not list the server".into(),
        None => return Verdict::Unreadable,
    };
    Verdict::NotLoaded(Obstacle::blocker(cause, "Type `/mcp` in `droid` for the details."))
}
