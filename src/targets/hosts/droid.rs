//! Factory's Droid.

use std::path::PathBuf;

use crate::fragment::Format::Jsonc;
use crate::fragment::SurfaceKind::*;
use crate::package::server::Field;
use crate::targets::dialect::{Options, Scopes, Spelling, Switch, Unit};
use crate::targets::hook::session_start;
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::layers::Layers;
use crate::targets::listing::state_of;
use crate::targets::server_switch::switched_off;
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::command::CommandForm;
use crate::targets::translation::subagent::SubagentForm;

use crate::targets::{
    AgentTarget, Dialect, Inquiry, Obstacle, Reading, Servers, Site, Source, Surface, Surfaces,
    Verdict,
};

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

pub struct Droid;

impl AgentTarget for Droid {
    fn id(&self) -> &'static str {
        "droid"
    }

    fn name(&self) -> &'static str {
        "Factory Droid"
    }

    fn checked(&self) -> &'static str {
        "on Droid 0.215.0, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        top_folder(&site.at_home()).join(".factory")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["droid"], &[self.config_dir(site)])
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let top = top_folder(site);
        let folder = top.join(".factory");
        let instructions = site.by_location(
            &[".factory/AGENTS.md", ".agents/AGENTS.md"][..],
            &["AGENTS.md", "CLAUDE.md", ".factory/AGENTS.md"],
        );
        let (hooks, keys) = place_of_hooks(site);
        Surfaces::from([
            (Mcp, Surface::installed("https://docs.factory.ai/cli/configuration/mcp")
                .servers(Servers::new(self, site, folder.join("mcp.json"), Jsonc, &["mcpServers"], &DIALECT))
                .rejecting_byte_order_mark()
                .note("Droid keeps every MCP tool behind its tool search, and has no switch for that.")),
            (Skills, Surface::installed("https://docs.factory.ai/cli/configuration/skills")
                .reads(Reading::skills([folder.clone(), top.join(".agents")]).keeping_one())),
            (Instructions, Surface::installed("https://docs.factory.ai/cli/configuration/agents-md")
                .reads(Reading::all(instructions.iter().map(|name| Source::block(top.join(name)))))),
            (Lifecycle, Surface::installed("https://docs.factory.ai/reference/hooks-reference")
                .put(hooks, session_start(site, self.id(), keys))
                .note(
                    "Droid reads the events at the top level of `hooks.json`, not under `hooks` as \
                     its page shows. Where yours are in `settings.json` or `hooks/hooks.json`, the \
                     hook joins them.",
                )),
            (Permissions, Surface::left_to_the_host()),
            (Subagents, Surface::installed("https://docs.factory.ai/cli/configuration/custom-droids").translated(folder.join("droids"), &SUBAGENTS)),
            (Commands, Surface::installed("https://docs.factory.ai/cli/configuration/custom-slash-commands").translated(folder.join("commands"), &COMMANDS)),
            (Hooks, Surface::installed("https://docs.factory.ai/reference/hooks-reference").hooks(team_hooks(site))),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&HOOKS)
    }

    /// The switch stands beside the events, in any file that can hold them.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let folder = top_folder(site).join(".factory");
        let places: [(&str, &[&str]); 3] = [
            ("hooks.json", &["hooksDisabled"]),
            ("hooks/hooks.json", &["hooksDisabled"]),
            ("settings.json", &["hooks", "hooksDisabled"]),
        ];
        let is_off =
            |(file, keys)| Layers::new(site, Jsonc, &[], folder.join(file)).hooks_off(keys, true);
        places.into_iter().filter_map(is_off).collect()
    }

    /// Switching off a project's server puts a copy of it in the user's file.
    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut files = vec![
            top_folder(site).join(".factory/mcp.json"),
            self.config_dir(site).join("mcp.json"),
        ];
        files.dedup();
        files.iter().filter_map(|file| switched_off(site, file, "mcpServers")).collect()
    }

    fn inquiry(&self, site: &Site) -> Inquiry {
        Inquiry::outside_projects(site, "droid", &["mcp", "list"], verdict)
    }
}

fn top_folder(site: &Site) -> PathBuf {
    site.by_location(site.folder("FACTORY_HOME_OVERRIDE", ""), site.root.into())
}

/// A `hooks.json` hides the one in `hooks/`, and an event in either hides that event in the settings.
fn place_of_hooks(site: &Site) -> (PathBuf, &'static [&'static str]) {
    let folder = top_folder(site).join(".factory");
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
fn team_hooks(site: &Site) -> hooks::Hooks {
    let settings = top_folder(site).join(".factory/settings.json");
    let has_own = HOOKS
        .events
        .iter()
        .any(|event| !site.setting(&settings, Jsonc, &["hooks", event]).is_null());
    let (file, keys): (_, &[&str]) = match place_of_hooks(site) {
        (file, [_]) if !has_own => (file, &[]),
        _ => (settings, &["hooks"]),
    };
    hooks::Hooks::new(Droid.id(), site, (file, Jsonc), Layout::Groups(keys), &HOOKS)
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
