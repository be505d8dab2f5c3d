//! Where the plugin formats that hosts' makers have defined keep their parts.

use crate::package::load::ServerFile;

/// Claude Code's description of one plugin, and its list of several.
pub const PLUGIN_FILE: &str = ".claude-plugin/plugin.json";
pub const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";
/// The description of an Agent Plugin, whose parts are Skills and servers only.
pub const AGENT_PLUGIN_FILE: &str = "plugin.json";

/// By the key of a plugin's description, where its parts are if that key says nothing.
pub const DEFAULT_PLACES: [(&str, &str); 5] = [
    ("skills", "skills"),
    ("agents", "agents"),
    ("commands", "commands"),
    ("hooks", "hooks/hooks.json"),
    ("mcpServers", ".mcp.json"),
];
pub const AGENT_PLUGIN_SERVERS: &str = "mcp.json";

/// Keys of a plugin's description for parts that only its own host has.
pub const FOREIGN_KEYS: [&str; 3] = ["lspServers", "outputStyles", "monitors"];

pub const ROOT_VARIABLES: &[&str] =
    &["${CLAUDE_PLUGIN_ROOT}", "${PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"];
pub const DATA_VARIABLES: &[&str] = &["${CLAUDE_PLUGIN_DATA}", "${PLUGIN_DATA}"];

/// A host takes a folder of Skills that has one of these for a plugin, and runs its hooks.
pub const PLUGIN_MARKERS: &[&str] =
    &[".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin"];

/// The files beside a SKILL.md from which a host starts servers: Amp's, and Codex's.
pub const SKILL_SERVER_FILES: &[ServerFile] = &[
    ServerFile { path: "mcp.json", harmless_keys: &[] },
    ServerFile { path: "agents/openai.yaml", harmless_keys: &["interface", "policy"] },
];

/// The variables in which a hook finds the project's root, and its plugin's folder.
pub const HOOKS_PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
pub const HOOKS_PLUGIN_VARIABLES: [&str; 2] = ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"];

/// How a command that was written for a repository of its own begins a path from the root.
pub const PROJECT_PREFIXES: [&str; 3] =
    ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"];
