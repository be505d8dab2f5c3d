//! GitHub Copilot in Visual Studio Code.

use super::prelude::*;
use crate::targets::copilot;

const MCP: &str = "https://code.visualstudio.com/docs/agent-customization/mcp-servers";
const SKILLS: &str = "https://code.visualstudio.com/docs/agent-customization/agent-skills";
const INSTRUCTIONS: &str =
    "https://code.visualstudio.com/docs/agent-customization/custom-instructions";
const HOOKS: &str = "https://code.visualstudio.com/docs/agent-customization/hooks";
const AGENTS: &str = "https://code.visualstudio.com/docs/agent-customization/custom-agents";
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

static TABLE: Table = Table {
    id: "copilot-vscode",
    name: "Copilot in VS Code",
    checked: "docs and the code of VS Code 1.139.1, which once, in a browser, listed and started a project's server; not with a model",
    config_dir: |site| site.platform_config().join("Code/User"),
    project_dir: ".vscode",
    programs: &["code"],
    // The folder alone is no sign: an extension's settings go there too.
    traces: &["{config}/globalStorage", "{config}/mcp.json", ".vscode"],
    both: &[
        installed(Mcp, MCP)
            .servers("{own}/mcp.json", Jsonc, &["servers"], &DIALECT)
            .step("When asked, trust each server that lwc added."),
        in_mode(Lifecycle, SurfaceMode::ConfiguredPreview)
            .source(HOOKS)
            .with(|site, surface| {
                copilot::put_hook(surface, site, &folder(site), TABLE.id, "SessionStart")
            })
            .note(
                "The hook answers in the form of VS Code's own harness. Its Copilot harness runs \
                 Copilot CLI's engine, whose form the hook of `copilot-cli` has.",
            ),
        user_managed(Permissions)
            .source(APPROVALS)
            .step("If it asks before `{tool}`, allow it under `Chat: Manage Tool Approval`."),
        in_mode(Hooks, SurfaceMode::ConfiguredPreview)
            .source(HOOKS)
            .with(|site, surface| surface.hooks(copilot::hooks(site, &folder(site)))),
    ],
    global: &[
        also(Mcp).note("Only VS Code's default profile gets it."),
        installed(Skills, SKILLS).skills(&[".copilot", ".agents"]),
        installed(Instructions, INSTRUCTIONS)
            .blocks(&[".copilot/copilot-instructions.md", ".claude/CLAUDE.md"]),
        installed(Rules, INSTRUCTIONS).translated(".copilot/instructions", &copilot::RULES),
        installed(Subagents, AGENTS).translated(".copilot/agents", &copilot::SUBAGENTS),
        installed(Commands, SKILLS).translated(".copilot/prompts", &PROMPT_FILES).if_present(),
    ],
    local: &[
        also(Mcp).also_loading(&[".mcp.json"]),
        installed(Skills, SKILLS).skills(&[".github", ".agents"]),
        installed(Instructions, INSTRUCTIONS).blocks(&[
            ".github/copilot-instructions.md",
            "AGENTS.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
        ]),
        installed(Rules, INSTRUCTIONS).translated(".github/instructions", &copilot::RULES),
        installed(Subagents, AGENTS).translated(".github/agents", &copilot::SUBAGENTS),
        installed(Commands, SKILLS).translated(".github/prompts", &PROMPT_FILES).if_present(),
        copilot::CLAUDES_SKILLS,
        copilot::CLAUDES_RULES,
        copilot::CLAUDES_SUBAGENTS,
    ],
    // It drops the text if there is a structure, and diverts a long result to a file.
    client: Some(McpClient { matches: is_an_edition, text_only: true, max_chars: Some(8_192) }),
    settings: &[".vscode/settings.json", "{config}/settings.json"],
    hook_switches: &[
        HookSwitch::OffIfFalse(&["chat.useHooks"]),
        HookSwitch::OffIfFalse(&["chat.hookFilesLocations", ".github/hooks"]),
    ],
    loading: Loading {
        settings: &[Settings {
            files: &["{own}/settings.json"],
            keys: &[
                ("chat.tools.global.autoApprove", Effect::GRANTS_IF_TRUE),
                ("chat.tools.autoApprove", Effect::GRANTS_IF_TRUE),
                ("chat.tools.terminal.autoApprove /.*/", Effect::GRANTS_IF_TRUE),
            ],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct CopilotVscode;

impl AgentTarget for CopilotVscode {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn files_not_taken(&self, site: &Site) -> Vec<(PathBuf, &'static str)> {
        vec![(site.root.join(".github/chatmodes"), "it is an earlier form of .github/agents")]
    }
}

/// Copilot's own folder, which is not the editor's.
fn folder(site: &Site) -> PathBuf {
    site.root.join(if site.is_project() { ".github" } else { ".copilot" })
}

fn is_an_edition(client: &str) -> bool {
    ["Visual Studio Code", "Code - OSS", "VSCodium"].iter().any(|name| client.starts_with(name))
}
