//! OpenCode, versions 1 and 2. Both read the same files.

use super::prelude::*;
use crate::targets::Service;
use crate::targets::instructions::own_text;
use crate::targets::opencode_family::{self, DIALECT};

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

static TABLE: Table = Table {
    id: "opencode",
    name: "OpenCode",
    checked: "on OpenCode 1.19.5 and 2.2.5, in the acceptance",
config_dir: |site| site.xdg_config().join("opencode"),
    project_dir: ".opencode",
    programs: &["opencode"],
    traces: &["{config}", ".opencode/bin"],
    both: &[
        installed(Mcp, "https://opencode.ai/docs/mcp-servers/").with(servers).note(
            "Goes into the opencode.jsonc or opencode.json that exists: under `mcp.servers` where \
             the file has that, else under `mcp`, which OpenCode 1 and 2 both read.",
        ),
        installed(Skills, "https://opencode.ai/docs/skills/").skills(&["{own}", ".agents"]).keeping_one(),
        also(Skills).reading(claudes_skills),
        installed(Instructions, "https://opencode.ai/docs/instructions/").with(instructions),
        installed(Lifecycle, "https://opencode.ai/docs/build/plugins/migrate-v1/").bridge("{own}/plugins", bridge::PLUGIN).note(
            "One plugin for both plugin APIs; it needs OpenCode 1.18.29 or later. On OpenCode 2 \
                 it also keeps the tool out of Code Mode, unless the entry sets `codemode`."),
        NO_PERMISSION.note("OpenCode calls the tool without asking, unless a rule of yours says so."),
        also(Rules).in_folders(&["AGENTS.md"]),
        installed(Subagents, "https://opencode.ai/docs/agents/").translated("{own}/agents", &opencode_family::SUBAGENTS),
        also(Subagents).translated("{own}/agent", &opencode_family::SUBAGENTS).if_present(),
        installed(Commands, "https://opencode.ai/docs/commands/").translated("{own}/commands", &opencode_family::COMMANDS),
        also(Commands).translated("{own}/command", &opencode_family::COMMANDS).if_present(),
        installed(Hooks, "https://opencode.ai/docs/plugins/").hooks("{own}/plugins", Jsonc, Layout::Bridges(bridge::HOOK_PLUGIN)),
    ],
    hooks: Some(&opencode_family::HOOKS),
    reply: hook::context,
    guard_files: &["{top}/opencode.json", "{top}/opencode.jsonc", "{own}/opencode.json", "{own}/opencode.jsonc"],
from_above: &SurfaceKind::ALL,
system_dir: Some(SystemDir { linux: "etc/opencode", mac: "Library/Application Support/opencode", windows: "ProgramData/opencode" }),
managed: &[
    in_mode(Mcp, SurfaceMode::Installed).with(servers),
    also(Skills).with(|site, it| opencode_family::machines_skills(site, it, &config_file(site))),
    also(Instructions).with(|site, it| opencode_family::machines_instructions(site, it, &config_file(site))),
    in_mode(Hooks, SurfaceMode::Installed).hooks("{own}/plugins", Jsonc, Layout::Bridges(bridge::HOOK_PLUGIN)).with(|site, it| opencode_family::listing_plugins(it, config_file(site))),
],
    loading: Loading {
settings: &[Settings { files: &["{top}/opencode.json", "{top}/opencode.jsonc", "{own}/opencode.json", "{own}/opencode.jsonc"], keys: opencode_family::SETTINGS }], finds_nested_skills: true,
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct OpenCode;

impl AgentTarget for OpenCode {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// OpenCode 2 drops a plugin whose id stands in `plugins` after a dash.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let is_ours = |item: &str| item.starts_with("-lwc-hook.");
        let is_off = |file| Layers::new(site, Jsonc, [file]).hook_listed_off(&["plugins"], is_ours);
        config_files(site).into_iter().filter_map(is_off).collect()
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut obstacles = opencode_family::switched_off(site, &config_files(site));
        let local_switch = site.is_project().then_some("OPENCODE_DISABLE_PROJECT_CONFIG");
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

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        opencode_family::outside_limits(site, &config_file(site), server)
    }
}

fn claudes_skills(site: &Site) -> Reading {
    let is_read = !is_on(site, "OPENCODE_DISABLE_CLAUDE_CODE");
    Reading::skills(is_read.then(|| site.root.join(".claude")))
}

fn config_files(site: &Site) -> Vec<PathBuf> {
    opencode_family::config_files(&TABLE.paths(site, &["{top}", "{own}"]), "opencode")
}

fn config_file(site: &Site) -> PathBuf {
    opencode_family::config_file(site, &config_files(site))
}

fn servers(site: &Site, mcp: Surface) -> Surface {
    let ours = site.lwc;
    let path = config_file(site);
    let servers = site.setting(&path, Jsonc, &["mcp"]);
    let is_grouped = servers["servers"].is_object() && !servers["servers"]["type"].is_string();
    let goes_in_group = is_grouped && servers[ours.name].is_null();
    let keys: &[&str] = if goes_in_group { &["mcp", "servers"] } else { &["mcp"] };
    let dialect = if goes_in_group { &GROUPED_DIALECT } else { &DIALECT };
    mcp.servers(Servers::new(&TABLE, site, path, Jsonc, keys, dialect))
}

/// For want of an AGENTS.md, OpenCode reads the files of other hosts.
fn instructions(site: &Site, surface: Surface) -> Surface {
    let names: &[&str] =
        if site.is_project() { &["CLAUDE.md", "CONTEXT.md"] } else { &["~/.claude/CLAUDE.md"] };
    let surface = surface.note(format!(
        "Where your rules are in {} and not in AGENTS.md, the block joins them, and the config \
         lists that file under `instructions`: OpenCode 2.2 does not fall back to it by itself.",
        names.join(" or ")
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
    let fallbacks =
        names.iter().filter(|name| reads_claude_md || !name.ends_with("CLAUDE.md")).map(fallback);
    let fallbacks = fallbacks.filter(|source| !own_text(site, &source.path).is_empty());
    let own = Source::block(TABLE.path(site, "{top}/AGENTS.md"));
    surface.reads(Reading::first([own].into_iter().chain(fallbacks)))
}

fn is_on(site: &Site, variable: &str) -> bool {
    let value = site.variable(variable);
    value.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}
