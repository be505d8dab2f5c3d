//! GitHub Copilot in Visual Studio Code.

use std::path::PathBuf;

use crate::fragment::Format::Jsonc;
use crate::fragment::SurfaceKind::*;
use crate::package::server::Field;
use crate::targets::dialect::{Options, Spelling};
use crate::targets::layers::Layers;
use crate::targets::translation::command::CommandForm;
use crate::targets::{
    AgentTarget, Dialect, McpClient, Obstacle, Reading, Servers, Site, Source, Surface,
    SurfaceMode, Surfaces, copilot,
};

const MCP: &str = "https://code.visualstudio.com/docs/agent-customization/mcp-servers";
const SKILLS: &str = "https://code.visualstudio.com/docs/agent-customization/agent-skills";
const INSTRUCTIONS: &str =
    "https://code.visualstudio.com/docs/agent-customization/custom-instructions";
const HOOKS: &str = "https://code.visualstudio.com/docs/agent-customization/hooks";
const APPROVALS: &str = "https://code.visualstudio.com/docs/agents/approvals";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    spellings: &[Spelling::DollarEnv],
    expands_in: Field::ALL,
    env_file: Some("envFile"),
    knows_folders: true,
    falls_back_to_sse: true,
    options: Options { client_id: Some("oauth.clientId"), ..Options::NONE },
    ..Dialect::TYPED
};

/// Only VS Code's own harness reads prompt files, so lwc writes none. It fills in no arguments.
static PROMPT_FILES: CommandForm = CommandForm {
    suffix: ".prompt.md",
    has_argument_hint: true,
    marks: &["${input:"],
    ..CommandForm::MARKDOWN
};

pub struct CopilotVscode;

impl AgentTarget for CopilotVscode {
    fn id(&self) -> &'static str {
        "copilot-vscode"
    }

    fn name(&self) -> &'static str {
        "Copilot in VS Code"
    }

    fn checked(&self) -> &'static str {
        "docs and the code of VS Code 1.139.1, which once, in a browser, listed and started a project's server; not with a model"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.platform_config().join("Code/User")
    }

    /// The folder alone is no sign: an extension's settings go there too.
    fn detect(&self, site: &Site) -> Option<String> {
        let own = ["globalStorage", "mcp.json"].map(|name| self.config_dir(site).join(name));
        site.sign_of(&["code"], &own).or_else(|| site.sign_of(&[], &[site.home.join(".vscode")]))
    }

    /// It drops the text if there is a structure, and diverts a long result to a file.
    fn client(&self) -> Option<McpClient> {
        let matches = |name: &str| {
            ["Visual Studio Code", "Code - OSS", "VSCodium"]
                .iter()
                .any(|edition| name.starts_with(edition))
        };
        Some(McpClient { matches, text_only: true, max_chars: Some(8_192) })
    }

    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let user = self.config_dir(site).join("settings.json");
        let settings = Layers::new(site, Jsonc, &[".vscode/settings.json"], user);
        let switches: [&[&str]; 2] =
            [&["chat.useHooks"], &["chat.hookFilesLocations", ".github/hooks"]];
        switches.iter().filter_map(|keys| settings.hooks_off(keys, false)).collect()
    }

    fn files_not_taken(&self, site: &Site) -> Vec<(PathBuf, &'static str)> {
        vec![(site.root.join(".github/chatmodes"), "it is an earlier form of .github/agents")]
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let ours = site.lwc;
        let folder = site.root.join(site.by_location(".copilot", ".github"));
        let servers =
            site.by_location(self.config_dir(site), site.root.join(".vscode")).join("mcp.json");
        let shared = site.by_location(
            &[".claude/CLAUDE.md"][..],
            &["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"],
        );
        let shared = shared.iter().map(|name| site.root.join(name));
        let instructions = [folder.join("copilot-instructions.md")].into_iter().chain(shared);
        let mcp = Surface::installed(MCP)
            .servers(
                Servers::new(self, site, servers, Jsonc, &["servers"], &DIALECT)
                    .also_loading(site.by_location(None, Some(site.root.join(".mcp.json")))),
            )
            .step("When asked, trust each server that lwc added.");
        let hooks = Surface::new(SurfaceMode::ConfiguredPreview).source(HOOKS).note(
            "The hook answers in the form of VS Code's own harness. Its Copilot harness runs \
             Copilot CLI's engine, whose form the hook of `copilot-cli` has.",
        );
        Surfaces::from([
            (
                Mcp,
                site.by_location(mcp.clone().note("Only VS Code's default profile gets it."), mcp),
            ),
            (Skills, Surface::installed(SKILLS).reads(copilot::skills(site, folder.clone()))),
            (
                Instructions,
                Surface::installed(INSTRUCTIONS)
                    .reads(Reading::all(instructions.map(Source::block))),
            ),
            (Lifecycle, copilot::put_hook(hooks, site, &folder, self.id(), "SessionStart")),
            (
                Permissions,
                Surface::new(SurfaceMode::UserManaged).source(APPROVALS).step(format!(
                    "If it asks before `{}`, allow it under `Chat: Manage Tool Approval`.",
                    ours.tool
                )),
            ),
            (Rules, Surface::installed(INSTRUCTIONS).reads(copilot::rules(site, &folder))),
            (
                Subagents,
                Surface::installed(
                    "https://code.visualstudio.com/docs/agent-customization/custom-agents",
                )
                .reads(copilot::subagents(site, &folder)),
            ),
            (
                Commands,
                Surface::installed(SKILLS).reads(Reading::all([Source::translated(
                    folder.join("prompts"),
                    &PROMPT_FILES,
                )
                .if_present()])),
            ),
            (
                Hooks,
                Surface::new(SurfaceMode::ConfiguredPreview)
                    .source(HOOKS)
                    .hooks(copilot::hooks(site, &folder)),
            ),
        ])
    }
}
