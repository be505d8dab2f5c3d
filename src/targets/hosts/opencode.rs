//! OpenCode, versions 1 and 2. Both read the same files.

use std::path::PathBuf;

use serde_json::json;

use crate::fragment::Format::Jsonc;
use crate::fragment::SurfaceKind::*;
use crate::targets::dialect::{Options, Scopes, Switch};
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::instructions::own_text;
use crate::targets::layers::{Layers, strings};
use crate::targets::opencode_family::{self, DIALECT};

use crate::targets::{
    AgentTarget, Dialect, HookCall, Inquiry, Obstacle, OutsideLimits, Reading, Servers, Service,
    Site, Source, Surface, SurfaceMode, Surfaces, Verdict, bridge,
};

/// The listing of OpenCode 2 would leave a service running, and answer before that has read the config.
const SERVICE: Service = Service {
    start: &["serve", "--hostname", "127.0.0.1", "--port", "0"],
    listing: &["mcp", "list"],
    address_option: "--server",
    password_variable: "OPENCODE_PASSWORD",
};

/// Under `mcp.servers`, which only OpenCode 2 reads, the options have other names.
const GROUPED_DIALECT: Dialect = Dialect {
    options: Options {
        switch: Some(Switch::Disabled),
        client_id: Some("oauth.client_id"),
        client_secret: Some("oauth.client_secret"),
        scopes: Some(("oauth.scope", Scopes::Spaced)),
        callback_port: Some("oauth.callback_port"),
        ..Options::NONE
    },
    ..DIALECT
};

pub struct OpenCode;

impl AgentTarget for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    fn checked(&self) -> &'static str {
        "on OpenCode 1.19.5 and 2.2.5, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.xdg_config().join("opencode")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["opencode"], &[self.config_dir(site), site.home.join(".opencode/bin")])
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let folder = site.by_location(self.config_dir(site), site.root.join(".opencode"));
        let claude = Source::skills(site.root.join(".claude/skills"));
        let skills = Reading::skills([folder.clone(), site.root.join(".agents")]);
        let skills = skills.and((!is_on(site, "OPENCODE_DISABLE_CLAUDE_CODE")).then_some(claude));
        Surfaces::from([
            (Mcp, server(site)),
            (
                Skills,
                Surface::installed("https://opencode.ai/docs/skills/").reads(skills.keeping_one()),
            ),
            (Instructions, instructions(site)),
            (
                Lifecycle,
                Surface::installed("https://opencode.ai/docs/build/plugins/migrate-v1/")
                    .note(
                        "One plugin for both plugin APIs; it needs OpenCode 1.18.29 or later. On \
                     OpenCode 2 it also keeps the tool out of Code Mode, unless the entry sets \
                     `codemode`.",
                    )
                    .put(
                        folder.join("plugins").join(bridge::file_name(site)),
                        bridge::file(site, self.id(), bridge::PLUGIN),
                    ),
            ),
            (
                Permissions,
                Surface::new(SurfaceMode::NotApplicable).note(
                    "OpenCode calls the tool without asking, unless a rule of yours says so.",
                ),
            ),
            (Rules, Surface::without_scopes(site, &["AGENTS.md"])),
            (
                Subagents,
                Surface::installed("https://opencode.ai/docs/agents/")
                    .reads(opencode_family::folders(&folder, "agent", &opencode_family::SUBAGENTS)),
            ),
            (
                Commands,
                Surface::installed("https://opencode.ai/docs/commands/").reads(
                    opencode_family::folders(&folder, "command", &opencode_family::COMMANDS),
                ),
            ),
            (
                Hooks,
                Surface::installed("https://opencode.ai/docs/plugins/").hooks(hooks::Hooks::new(
                    self.id(),
                    site,
                    (folder.join("plugins"), Jsonc),
                    Layout::Bridges(bridge::HOOK_PLUGIN),
                    &opencode_family::HOOKS,
                )),
            ),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&opencode_family::HOOKS)
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        let surfaces = self.surfaces(site);
        let limits =
            |servers: &Servers| opencode_family::outside_limits(site, &servers.path, server);
        surfaces.servers().map(limits).unwrap_or_default()
    }

    fn hook_reply(&self, _call: &HookCall, readiness: Option<&str>) -> String {
        bridge::hook_reply(readiness)
    }

    /// OpenCode 2 drops a plugin whose id stands in `plugins` after a dash.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let is_ours = |item: &str| item.starts_with("-lwc-hook.");
        let is_off =
            |file| Layers::new(site, Jsonc, &[], file).hook_listed_off(&["plugins"], is_ours);
        config_files(site).into_iter().filter_map(is_off).collect()
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut obstacles = opencode_family::switched_off(site, &config_files(site));
        let local_switch = site.by_location(None, Some("OPENCODE_DISABLE_PROJECT_CONFIG"));
        for variable in local_switch.into_iter().chain(["OPENCODE_PURE"]) {
            if is_on(site, variable) {
                obstacles.push(Obstacle::blocker(
                    format!("{variable} is set, which can make OpenCode skip our files"),
                    format!("Unset {variable}."),
                ));
            }
        }
        obstacles
    }

    fn inquiry(&self, site: &Site) -> Inquiry {
        Inquiry::outside_projects(site, "opencode", &["mcp", "list", "--pure"], |site, listing| {
            // Version 2 refuses `--pure`, before it starts anything.
            match listing.contains("Unrecognized flag") {
                true => Verdict::NeedsService(&SERVICE),
                false => opencode_family::verdict(site, listing, "opencode"),
            }
        })
    }
}

fn config_files(site: &Site) -> Vec<PathBuf> {
    let folders = site.by_location(
        vec![OpenCode.config_dir(site)],
        vec![site.root.to_path_buf(), site.root.join(".opencode")],
    );
    opencode_family::config_files(&folders, "opencode")
}

fn config_file(site: &Site) -> PathBuf {
    opencode_family::config_file(site, &config_files(site))
}

fn top_folder(site: &Site) -> PathBuf {
    site.by_location(OpenCode.config_dir(site), site.root.to_path_buf())
}

fn server(site: &Site) -> Surface {
    let ours = site.lwc;
    let path = config_file(site);
    let servers = site.setting(&path, Jsonc, &["mcp"]);
    let is_grouped = servers["servers"].is_object() && !servers["servers"]["type"].is_string();
    let goes_in_group = is_grouped && servers[ours.name].is_null();
    let keys: &[&str] = if goes_in_group { &["mcp", "servers"] } else { &["mcp"] };
    Surface::installed("https://opencode.ai/docs/mcp-servers/")
        .note(
            "Goes into the opencode.jsonc or opencode.json that exists: under `mcp.servers` where \
             the file has that, else under `mcp`, which OpenCode 1 and 2 both read.",
        )
        .servers(Servers::new(
            &OpenCode,
            site,
            path,
            Jsonc,
            keys,
            if goes_in_group { &GROUPED_DIALECT } else { &DIALECT },
        ))
}

/// For want of an AGENTS.md, OpenCode reads the files of other hosts.
fn instructions(site: &Site) -> Surface {
    let surface = Surface::installed("https://opencode.ai/docs/instructions/").note(format!(
        "Where your rules are in {} and not in AGENTS.md, the block joins them, and the config \
         lists that file under `instructions`: OpenCode 2.2 does not fall back to it by itself.",
        site.by_location("~/.claude/CLAUDE.md", "CLAUDE.md or CONTEXT.md")
    ));
    let switches = ["OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"];
    let reads_claude_md = !switches.iter().any(|variable| is_on(site, variable));
    let listed = site.setting(&config_file(site), Jsonc, &["instructions"]);
    let fallback = |name: &&str| {
        let source = Source::block(site.root.join(name.trim_start_matches("~/"))).if_present();
        // Items are told apart by their last part, so ours cannot stand beside a namesake.
        let file_name = name.trim_start_matches("~/.claude/");
        match strings(&listed).any(|item| item != *name && item.ends_with(file_name)) {
            true => source,
            false => source
                .needing(config_file(site), Jsonc.item(&["instructions"], file_name, json!(name))),
        }
    };
    let names = site.by_location(&["~/.claude/CLAUDE.md"][..], &["CLAUDE.md", "CONTEXT.md"]).iter();
    let fallbacks =
        names.filter(|name| reads_claude_md || !name.ends_with("CLAUDE.md")).map(fallback);
    let fallbacks = fallbacks.filter(|source| !own_text(site, &source.path).is_empty());
    let own = Source::block(top_folder(site).join("AGENTS.md"));
    surface.reads(Reading::first([own].into_iter().chain(fallbacks)))
}

fn is_on(site: &Site, variable: &str) -> bool {
    let value = site.variable(variable);
    value.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}
