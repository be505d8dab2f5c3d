//! Amp.

use super::prelude::*;

const SKILLS: &str = "https://ampcode.com/docs/customize/skills";

const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::Braces],
    expands_in: Field::ALL,
    falls_back_to_sse: true,
    ..Dialect::PLAIN
};

pub static TABLE: Table = Table {
    id: "amp",
    name: "Amp",
    checked: "against the code of its package `@ampcode/cli` 0.0.1790142911; not on Amp, which needs an account",
    config_dir: |site| site.xdg_config().join("amp"),
    project_dir: ".amp",
    // An editor's program has the same name, so only folders show that Amp is here.
    traces: &["{config}", ".local/share/amp"],
    both: &[
        installed(Mcp, "https://ampcode.com/docs/customize/mcp").with(servers),
        installed(Instructions, "https://ampcode.com/manual").first_of(&[
            "{top}/AGENTS.md",
            "{top}/AGENT.md",
            "{top}/CLAUDE.md",
        ]),
        unsupported(Lifecycle).source("https://ampcode.com/docs/customize/plugins").note(
            "Amp runs no hook commands. It has plugins, which need an account to try, so lwc \
             writes none.",
        ),
        ASKS_BY_ITS_OWN_RULES,
    ],
    global: &[installed(Skills, SKILLS).skills(&[".config/agents", ".agents"])],
    local: &[
        also(Mcp)
            .step("In the project, approve each server that lwc added: `amp mcp approve {name}`."),
        installed(Skills, SKILLS).skills(&[".agents"]),
    ],
    from_above: &[Instructions, Rules],
    loading: Loading { beside_skills: &[(ItemKind::Server, "mcp.json")], ..Loading::USUAL },
    ..Table::PLAIN
};

fn servers(site: &Site, mcp: Surface) -> Surface {
    let usual = TABLE.path(site, "{own}/settings.json");
    let other = usual.with_extension("jsonc");
    let settings = if !site.exists(&usual) && site.exists(&other) { other } else { usual };
    let named = site.environment.path("AMP_SETTINGS_FILE").filter(|_| !site.is_project());
    let file = named.unwrap_or(settings);
    mcp.servers(Servers::new(&TABLE, site, file, Jsonc, &["amp.mcpServers"], &DIALECT))
}
