//! Warp's own agent.

use super::prelude::*;
use crate::targets::dialect::with_args;

const RULES: &str = "https://docs.warp.dev/agents/capabilities/rules";

/// Warp takes `{{NAME}}` for a blank that the user is to fill in.
const DIALECT: Dialect = Dialect {
    cwd: Some("working_directory"),
    spellings: &[Spelling::Braces],
    expands_in: Field::ALL_BUT_OAUTH,
    is_special: |text, _| text.contains("${") || text.contains("{{"),
    falls_back_to_sse: true,
    finish: |entry, _| with_args(entry, "command"),
    ..Dialect::PLAIN
};

pub static TABLE: Table = Table {
    id: "warp",
    name: "Warp",
    checked: "docs and source; not on Warp",
    config_dir: |site| site.home.join(".warp"),
    project_dir: ".warp",
    programs: &["warp-terminal"],
    both: &[
        installed(Mcp, "https://docs.warp.dev/agents/capabilities/mcp")
            .servers("{own}/.mcp.json", Json, &["mcpServers"], &DIALECT)
            .also_loading(&[".codex/config.toml"])
            .note("While one variable that the file names is not set, Warp starts none of its servers."),
        installed(Skills, "https://docs.warp.dev/agents/capabilities/skills")
            .skills(&[
                ".agents", "{own}", ".claude", ".codex", ".cursor", ".gemini", ".copilot",
                ".factory", ".github", ".opencode",
            ])
            .keeping_one(),
        ASKS_BY_ITS_OWN_RULES,
    ],
    global: &[
        also(Mcp).also_loading(&[".claude.json"]),
        installed(Instructions, RULES).blocks(&[".agents/AGENTS.md"]),
    ],
    local: &[
        also(Mcp).also_loading(&[".mcp.json"]).step(
            "In Warp, under Settings > Agents > MCP servers, start each server that lwc added.",
        ),
        installed(Instructions, RULES).first_of(&["WARP.md", "AGENTS.md"]),
        also(Rules).in_folders(&["WARP.md", "AGENTS.md"]),
    ],
    from_above: &[Mcp, Skills, Instructions, Rules, Commands],
    ..Table::PLAIN
};
