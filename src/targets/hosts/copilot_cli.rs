//! GitHub Copilot CLI.

use std::path::PathBuf;

use serde_json::json;

use crate::fragment::Format::{Json, Jsonc};
use crate::fragment::Location;
use crate::fragment::SurfaceKind::*;
use crate::package::server::Field;
use crate::targets::copilot::{self, OVERVIEW};
use crate::targets::dialect::{Inheritance, Options, Spelling, Unit};
use crate::targets::hooks::HookDialect;
use crate::targets::layers::Layers;
use crate::targets::listing::field;
use crate::targets::{
    AgentTarget, Dialect, HookCall, Inquiry, McpClient, Obstacle, Reading, Servers, Site, Source,
    Surface, SurfaceMode, Surfaces, Verdict,
};

const MCP: &str =
    "https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-mcp-servers";
const INSTRUCTIONS: &str = "https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-custom-instructions";
const PERMISSIONS: &str =
    "https://docs.github.com/en/copilot/how-tos/copilot-cli/use-copilot-cli/allowing-tools";
const HOOKS: &str = "https://docs.github.com/en/copilot/reference/hooks-reference";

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

pub struct CopilotCli;

impl AgentTarget for CopilotCli {
    fn id(&self) -> &'static str {
        "copilot-cli"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    fn checked(&self) -> &'static str {
        "on Copilot CLI 1.0.102, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.folder("COPILOT_HOME", ".copilot")
    }

    /// The folder alone is no sign: Copilot in the editors keeps its skills there too.
    fn detect(&self, site: &Site) -> Option<String> {
        let own = ["config.json", "settings.json", "mcp-config.json"];
        site.sign_of(&["copilot"], &own.map(|name| self.config_dir(site).join(name)))
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let ours = site.lwc;
        let folder = site.by_location(self.config_dir(site), site.root.join(".github"));
        let shared = site.by_location(&[][..], &["AGENTS.md", "CLAUDE.md", "GEMINI.md"]);
        let shared = shared.iter().map(|name| site.root.join(name));
        let instructions = [folder.join("copilot-instructions.md")].into_iter().chain(shared);
        Surfaces::from([
            (
                Mcp,
                match site.location {
                    Location::Global => user_server(site),
                    Location::Local => project_server(site),
                },
            ),
            (
                Skills,
                Surface::installed(OVERVIEW)
                    .reads(copilot::skills(site, folder.clone()).keeping_one()),
            ),
            (
                Instructions,
                Surface::installed(INSTRUCTIONS)
                    .reads(Reading::all(instructions.map(Source::block)).following_imports())
                    .note("Of files that are the same to the byte, Copilot CLI reads one."),
            ),
            (
                Lifecycle,
                copilot::put_hook(
                    Surface::installed(HOOKS).rejecting_byte_order_mark(),
                    site,
                    &folder,
                    self.id(),
                    "sessionStart",
                ),
            ),
            (
                Permissions,
                Surface::new(SurfaceMode::UserManaged).source(PERMISSIONS).step(format!(
                    "If it asks before `{tool}`, approve it for good, or start it with:\n\
                 copilot --allow-tool \"{name}({tool})\"",
                    name = ours.name,
                    tool = ours.tool
                )),
            ),
            (Rules, Surface::installed(INSTRUCTIONS).reads(copilot::rules(site, &folder))),
            (Subagents, Surface::installed(OVERVIEW).reads(copilot::subagents(site, &folder))),
            (
                Hooks,
                Surface::installed(HOOKS)
                    .rejecting_byte_order_mark()
                    .hooks(copilot::hooks(site, &folder)),
            ),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&copilot::HOOKS)
    }

    fn client(&self) -> Option<McpClient> {
        McpClient::text_only(|name| name == "copilot-cli")
    }

    fn hook_reply(&self, _call: &HookCall, readiness: Option<&str>) -> String {
        readiness.map_or(json!({}), |text| json!({"additionalContext": text})).to_string()
    }

    /// It obeys Claude Code's switch in a project too, and each file of hooks has one of its own.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        const SWITCH: &str = "disableAllHooks";
        let project = [
            ".github/copilot/settings.local.json",
            ".github/copilot/settings.json",
            ".claude/settings.local.json",
            ".claude/settings.json",
        ];
        let settings =
            Layers::new(site, Jsonc, &project, self.config_dir(site).join("settings.json"));
        let folder = site.by_location(self.config_dir(site), site.root.join(".github"));
        let hooks = Layers::new(site, Jsonc, &[], copilot::hooks(site, &folder).path);
        [settings, hooks].iter().filter_map(|files| files.hooks_off(&[SWITCH], true)).collect()
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        self.guard_switches(site)
    }

    fn files_not_taken(&self, site: &Site) -> Vec<(PathBuf, &'static str)> {
        let hidden = (site.root.join(".github/mcp.json"), ".mcp.json hides it from Copilot CLI");
        Vec::from_iter(site.exists(&site.root.join(".mcp.json")).then_some(hidden))
    }

    /// `mcp get` shows what Copilot CLI made of its files, and starts nothing.
    fn inquiry(&self, site: &Site) -> Inquiry {
        let args = ["mcp", "get", site.lwc.name].map(String::from).into();
        let folder = site.by_location(None, Some(site.root.into()));
        Inquiry::Run { program: "copilot", args, folder, read: verdict }
    }
}

fn user_server(site: &Site) -> Surface {
    let file = CopilotCli.config_dir(site).join("mcp-config.json");
    let servers = Servers::new(&CopilotCli, site, file, Jsonc, &["mcpServers"], &DIALECT);
    Surface::installed(MCP)
        .servers(servers.with_own_keys(json!({"tools": ["*"], "deferTools": "never"})))
}

/// `.mcp.json` hides `.github/mcp.json`. It is Claude Code's file too, so the entry is the same.
fn project_server(site: &Site) -> Surface {
    let shared = Some(site.root.join(".mcp.json")).filter(|file| site.exists(file));
    let file = shared.unwrap_or_else(|| site.root.join(".github/mcp.json"));
    // Servers may stand at the top level, where adding `mcpServers` would hide them.
    let top = site.setting(&file, Json, &[]);
    let is_bare = top["mcpServers"].is_null() && copilot::server_names(&top).next().is_some();
    let servers = Servers::new(
        &CopilotCli,
        site,
        file,
        Json,
        if is_bare { &[] } else { &["mcpServers"] },
        &DIALECT,
    );
    let surface = Surface::installed(MCP).rejecting_byte_order_mark().step(TRUST);
    surface.servers(servers.with_own_keys(copilot::shared_entry_keys()))
}

fn verdict(site: &Site, listing: &str) -> Verdict {
    let name = site.lwc.name;
    let in_project =
        field(listing, "Source:").is_some_and(|source| source.starts_with("Workspace"));
    let (status, error) = (field(listing, "Status:"), field(listing, "Error:"));
    let obstacle = match (status, error) {
        (None, None) => return Verdict::Unreadable,
        _ if site.location == Location::Local && !in_project && !listing.contains("malformed") => {
            Obstacle::approval("Copilot CLI does not trust the folder yet", TRUST)
        }
        (Some("Enabled"), _) if in_project == (site.location == Location::Local) => {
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
