//! Kilo Code, which is built on OpenCode 1.

use super::prelude::*;
use crate::targets::instructions::own_text;
use crate::targets::opencode_family;

const PLUGINS: &str = "https://kilo.ai/docs/automate/extending/plugins";

const GLOBAL_DIALECT: Dialect = Dialect { cwd: None, ..opencode_family::DIALECT };

/// Kilo drops a project's whole file for one reference in it.
const LOCAL_DIALECT: Dialect = Dialect { spellings: &[], expands_in: &[], ..GLOBAL_DIALECT };

static TABLE: Table = Table {
    id: "kilo",
    name: "Kilo Code",
    checked: "on the command line of Kilo Code 7.7.7, in the acceptance",
    config_dir: |site| site.xdg_config().join("kilo"),
    project_dir: ".kilo",
    programs: &["kilo", "kilocode"],
    both: &[
        installed(Mcp, "https://kilo.ai/docs/automate/mcp/using-in-cli")
            .with(servers)
            .note("Goes into the kilo.jsonc or kilo.json that exists."),
        installed(Skills, "https://kilo.ai/docs/customize/skills")
            .skills(&["{own}", ".agents", ".claude"])
            .keeping_one(),
        installed(Instructions, "https://kilo.ai/docs/customize/agents-md").reading(instructions),
        installed(Lifecycle, PLUGINS).bridge("{own}/plugins", bridge::PLUGIN),
        ASKS_BY_ITS_OWN_RULES,
        also(Rules).in_folders(&["AGENTS.md"]),
        installed(Subagents, "https://kilo.ai/docs/customize/custom-subagents")
            .translated("{own}/agents", &opencode_family::SUBAGENTS),
        also(Subagents).translated("{own}/agent", &opencode_family::SUBAGENTS).if_present(),
        installed(Commands, "https://kilo.ai/docs/customize/workflows")
            .translated("{own}/commands", &opencode_family::COMMANDS),
        also(Commands).translated("{own}/command", &opencode_family::COMMANDS).if_present(),
        installed(Hooks, PLUGINS).hooks(
            "{own}/plugins",
            Jsonc,
            Layout::Bridges(bridge::HOOK_PLUGIN),
        ),
    ],
    local: &[also(Mcp).also_loading(&["opencode.jsonc", "opencode.json"])],
    hooks: Some(&opencode_family::HOOKS),
    reply: hook::context,
    guard_files: &["{top}/kilo.json", "{top}/kilo.jsonc", "{own}/kilo.json", "{own}/kilo.jsonc"],
    from_above: &SurfaceKind::ALL,
    system_dir: Some(SystemDir {
        linux: "etc/kilo",
        mac: "Library/Application Support/kilo",
        windows: "ProgramData/kilo",
    }),
    managed: &[
        in_mode(Mcp, SurfaceMode::Installed).with(servers),
        also(Skills)
            .with(|site, it| opencode_family::machines_skills(site, it, &config_file(site))),
        also(Instructions)
            .with(|site, it| opencode_family::machines_instructions(site, it, &config_file(site))),
        in_mode(Hooks, SurfaceMode::Installed)
            .hooks("{own}/plugins", Jsonc, Layout::Bridges(bridge::HOOK_PLUGIN))
            .with(|site, it| opencode_family::listing_plugins(it, config_file(site))),
    ],
    loading: Loading {
        settings: &[Settings {
            files: &["{top}/kilo.json", "{top}/kilo.jsonc", "{own}/kilo.json", "{own}/kilo.jsonc"],
            keys: opencode_family::SETTINGS,
        }],
        finds_nested_skills: true,
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Kilo;

impl AgentTarget for Kilo {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        opencode_family::switched_off(site, &config_files(site))
    }

    fn inquiry(&self, site: &Site) -> Inquiry {
        Inquiry::outside_projects(site, "kilo", &["mcp", "list", "--pure"], |site, listing| {
            opencode_family::verdict(site, listing, "kilo")
        })
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        opencode_family::outside_limits(site, &config_file(site), server)
    }
}

fn servers(site: &Site, mcp: Surface) -> Surface {
    let dialect = if site.is_project() { &LOCAL_DIALECT } else { &GLOBAL_DIALECT };
    mcp.servers(Servers::new(&TABLE, site, config_file(site), Jsonc, &["mcp"], dialect))
}

fn config_file(site: &Site) -> PathBuf {
    opencode_family::config_file(site, &config_files(site))
}

fn config_files(site: &Site) -> Vec<PathBuf> {
    opencode_family::config_files(&TABLE.paths(site, &["{top}", "{own}"]), "kilo")
}

/// For want of an AGENTS.md, Kilo reads the files of other hosts.
fn instructions(site: &Site) -> Reading {
    let own = TABLE.path(site, "{top}/AGENTS.md");
    let names: &[&str] =
        if site.is_project() { &["CLAUDE.md", "CONTEXT.md"] } else { &[".claude/CLAUDE.md"] };
    let fallbacks = names.iter().map(|name| site.root.join(name));
    let fallbacks = fallbacks.filter(|path| !own_text(site, path).is_empty());
    Reading::first([own].into_iter().chain(fallbacks).map(Source::block))
}
