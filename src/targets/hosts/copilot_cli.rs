//! GitHub Copilot CLI.

use super::prelude::*;
use crate::targets::copilot::{self, OVERVIEW};
use crate::targets::listing::field;

const MCP: &str =
    "https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-mcp-servers";
const INSTRUCTIONS: &str = "https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-custom-instructions";
const PERMISSIONS: &str =
    "https://docs.github.com/en/copilot/how-tos/copilot-cli/use-copilot-cli/allowing-tools";
const HOOKS: &str = "https://docs.github.com/en/copilot/reference/hooks-reference";

const ROOTS_HOOKS: &str = "Copilot CLI runs only the hooks at the repository's root.";
const TRUST: &str = "Start `copilot` in the project and trust the folder.";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    spellings: &[Spelling::BracesWithDefault, Spelling::Bare],
    expands_in: Field::ALL_BUT_OAUTH,
    inheritance: Inheritance::All,
    options: Options {
        tools: Some("tools"),
        timeout: Some(("timeout", Unit::Milliseconds)),
        client_id: Some("oauthClientId"),
        ..Options::NONE
    },
    ..Dialect::TYPED
};

static TABLE: Table = Table {
    id: "copilot-cli",
    name: "Copilot CLI",
    checked: "on Copilot CLI 1.0.102, in the acceptance",
    config_dir: |site| site.folder("COPILOT_HOME", ".copilot"),
    project_dir: ".github",
    programs: &["copilot"],
    // The folder alone is no sign: Copilot in the editors keeps its Skills there too.
    traces: &["{config}/config.json", "{config}/settings.json", "{config}/mcp-config.json"],
    both: &[
        installed(Skills, OVERVIEW).skills(&["{own}", ".agents"]).keeping_one(),
        installed(Instructions, INSTRUCTIONS)
            .blocks(&["{own}/copilot-instructions.md"])
            .following_imports()
            .note("Of files that are the same to the byte, Copilot CLI reads one."),
        installed(Lifecycle, HOOKS).rejecting_byte_order_mark().with(|site, surface| {
            copilot::put_hook(surface, site, &TABLE.path(site, "{own}"), TABLE.id, "sessionStart")
        }),
        user_managed(Permissions).source(PERMISSIONS).step(
            "If it asks before `{tool}`, approve it for good, or start it with:\n\
             copilot --allow-tool \"{name}({tool})\"",
        ),
        installed(Rules, INSTRUCTIONS).translated("{own}/instructions", &copilot::RULES),
        installed(Subagents, OVERVIEW).translated("{own}/agents", &copilot::SUBAGENTS),
        installed(Hooks, HOOKS)
            .rejecting_byte_order_mark()
            .with(|site, surface| surface.hooks(team_hooks(site))),
    ],
    global: &[installed(Mcp, MCP)
        .servers("{own}/mcp-config.json", Jsonc, &["mcpServers"], &DIALECT)
        .own_keys(|_| json!({"tools": ["*"], "deferTools": "never"}))],
    local: &[
        installed(Mcp, MCP).with(project_servers).rejecting_byte_order_mark().step(TRUST),
        also(Instructions).blocks(&["AGENTS.md", "CLAUDE.md", "GEMINI.md"]),
        copilot::CLAUDES_SKILLS,
        copilot::CLAUDES_RULES,
        copilot::CLAUDES_SUBAGENTS,
    ],
    hooks: Some(&copilot::HOOKS),
    reply: |_, readiness| hook::under_key("additionalContext", readiness),
    client: McpClient::text_only(|name| name == "copilot-cli"),
    settings: &[
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
        ".claude/settings.local.json",
        ".claude/settings.json",
        "{config}/settings.json",
    ],
    inquiry: Some(|site| Inquiry::mcp_get(site, "copilot", verdict)),
    guard_files: &["{config}/config.json"],
    from_above: &SurfaceKind::ALL,
    folder: &[unsupported(Lifecycle).note(ROOTS_HOOKS), unsupported(Hooks).note(ROOTS_HOOKS)],
    system_dir: Some(SystemDir {
        linux: "etc/github-copilot",
        mac: "etc/github-copilot",
        windows: "ProgramData/GitHub/Copilot",
    }),
    managed: &[installed(Hooks, HOOKS)
        .hooks("{own}/policy.d/lwc.json", Json, Layout::Lists)
        .rejecting_byte_order_mark()],
    loading: Loading {
        settings: &[Settings {
            files: &[
                ".claude/settings.local.json",
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
                "{config}/settings.json",
            ],
            keys: &[("hooks", Effect::Hooks), ("enabledPlugins ?", Effect::Enables)],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct CopilotCli;

impl AgentTarget for CopilotCli {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn files_not_taken(&self, site: &Site) -> Vec<(PathBuf, &'static str)> {
        let hidden = (site.root.join(".github/mcp.json"), ".mcp.json hides it from Copilot CLI");
        Vec::from_iter(site.exists(&site.root.join(".mcp.json")).then_some(hidden))
    }

    /// Each file of hooks has the switch too, for its own hooks.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let layers = [TABLE.settings(site), Layers::new(site, Jsonc, [team_hooks(site).path])];
        layers.iter().filter_map(|files| files.hooks_off(&["disableAllHooks"], true)).collect()
    }
}

fn team_hooks(site: &Site) -> hooks::Hooks {
    copilot::hooks(site, &TABLE.path(site, "{own}"))
}

/// `.mcp.json` hides `.github/mcp.json`. It is Claude Code's file too, so the entry is the same.
fn project_servers(site: &Site, mcp: Surface) -> Surface {
    let shared = Some(site.root.join(".mcp.json")).filter(|file| site.exists(file));
    let file = shared.unwrap_or_else(|| site.root.join(".github/mcp.json"));
    // Servers may stand at the top level, where adding `mcpServers` would hide them.
    let top = site.setting(&file, Json, &[]);
    let is_bare = top["mcpServers"].is_null() && copilot::server_names(&top).next().is_some();
    let keys: &[&str] = if is_bare { &[] } else { &["mcpServers"] };
    let servers = Servers::new(&TABLE, site, file, Json, keys, &DIALECT);
    mcp.servers(servers.with_own_keys(copilot::shared_entry_keys()))
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    let in_project =
        field(listing, "Source:").is_some_and(|source| source.starts_with("Workspace"));
    let (status, error) = (field(listing, "Status:"), field(listing, "Error:"));
    let obstacle = match (status, error) {
        (None, None) => return Verdict::Unreadable,
        _ if site.is_project() && !in_project && !listing.contains("malformed") => {
            Obstacle::approval("Copilot CLI does not trust the folder yet", TRUST)
        }
        (Some("Enabled"), _) if in_project == site.is_project() => {
            return Verdict::Loaded;
        }
        (Some("Disabled"), _) => Obstacle::blocker(
            "Copilot CLI has the server switched off",
            format!("Run `copilot mcp enable {name}`."),
        ),
        _ => Obstacle::blocker(
            format!(
                "Copilot CLI says: {}",
                field(listing, "Warning:").or(error).or(status).unwrap_or_default()
            ),
            "Run `copilot mcp list` for the details.",
        ),
    };
    Verdict::NotLoaded(obstacle)
}
