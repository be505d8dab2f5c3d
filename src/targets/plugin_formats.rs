//! Where the plugin formats that hosts' makers have defined keep their parts.

use crate::package::Kind;
use crate::package::kinds::{COMMAND, HOOK, INSTRUCTIONS, SERVER, SKILL, SUBAGENT, WORKFLOW};
use crate::package::load::ServerFile;

pub struct PluginFormat {
    /// The files that describe a plugin in this format. The first that exists counts.
    pub descriptions: &'static [&'static str],
    pub places: &'static [Place],
    /// The host in whose own form its subagents, commands, rules and hooks are.
    pub written_for: WrittenFor,
    /// Whether a server's `cwd` of `.` is the plugin's folder, and not the project.
    pub has_own_working_folder: bool,
    /// The key of a list whose items each name, as `envVar`, a variable that its servers are given.
    pub variables_key: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WrittenFor {
    /// They are in the common form.
    All,
    Host(&'static str),
    /// Each file tells by its name or its keys, and is otherwise in the common form.
    AsMarked,
}

/// Where a format has the parts of one kind.
pub struct Place {
    pub kind: &'static Kind,
    /// The key under which the description names further paths. Empty where it has none.
    pub key: &'static str,
    pub usual: &'static [&'static str],
    /// Whether what that key names counts beside the usual paths, or in their place.
    pub key_adds: bool,
}

const fn added_to(kind: &'static Kind, key: &'static str, usual: &'static [&str]) -> Place {
    Place { kind, key, usual, key_adds: true }
}

const fn replaced_by(kind: &'static Kind, key: &'static str, usual: &'static [&str]) -> Place {
    Place { kind, key, usual, key_adds: false }
}

pub const PLUGIN_FILE: &str = ".claude-plugin/plugin.json";
/// An Agent Plugin has this description, and so may a plugin of Copilot's. Only the schema tells.
pub const AGENT_PLUGIN_FILE: &str = "plugin.json";
pub const AGENT_PLUGIN_SERVERS: &str = "mcp.json";

/// Claude Code's list of plugins comes first.
pub const MARKETPLACE_FILES: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
];

/// Claude Code's, which most packages use.
pub static COMMON: PluginFormat = PluginFormat {
    descriptions: &[PLUGIN_FILE],
    places: &[
        added_to(&SKILL, "skills", &["skills"]),
        replaced_by(&SUBAGENT, "agents", &["agents"]),
        replaced_by(&COMMAND, "commands", &["commands"]),
        replaced_by(&WORKFLOW, "workflows", &["workflows"]),
        added_to(&HOOK, "hooks", &["hooks/hooks.json"]),
        added_to(&SERVER, "mcpServers", &[".mcp.json"]),
    ],
    written_for: WrittenFor::All,
    has_own_working_folder: false,
    variables_key: None,
};

/// Claude Code loads a folder with no description from the same places.
pub static UNDESCRIBED: PluginFormat =
    PluginFormat { descriptions: &[], written_for: WrittenFor::AsMarked, ..COMMON };

static CURSOR: PluginFormat = PluginFormat {
    descriptions: &[".cursor-plugin/plugin.json"],
    places: &[
        replaced_by(&SKILL, "skills", &["skills"]),
        replaced_by(&INSTRUCTIONS, "rules", &["rules"]),
        replaced_by(&SUBAGENT, "agents", &["agents"]),
        replaced_by(&COMMAND, "commands", &["commands"]),
        replaced_by(&HOOK, "hooks", &["hooks/hooks.json"]),
        replaced_by(&SERVER, "mcpServers", &["mcp.json"]),
    ],
    written_for: WrittenFor::Host("cursor"),
    has_own_working_folder: false,
    variables_key: None,
};

static COPILOT: PluginFormat = PluginFormat {
    descriptions: &[".plugin/plugin.json", AGENT_PLUGIN_FILE, ".github/plugin/plugin.json"],
    places: &[
        replaced_by(&SKILL, "skills", &["skills"]),
        replaced_by(&SUBAGENT, "agents", &["agents"]),
        replaced_by(&COMMAND, "commands", &["commands"]),
        replaced_by(&HOOK, "hooks", &["hooks.json", "hooks/hooks.json"]),
        replaced_by(&SERVER, "mcpServers", &[".mcp.json", ".github/mcp.json"]),
    ],
    written_for: WrittenFor::AsMarked,
    has_own_working_folder: false,
    variables_key: None,
};

static CODEX: PluginFormat = PluginFormat {
    descriptions: &[".codex-plugin/plugin.json"],
    places: &[
        added_to(&SKILL, "skills", &["skills"]),
        replaced_by(&HOOK, "hooks", &["hooks/hooks.json"]),
        added_to(&SERVER, "mcpServers", &[".mcp.json"]),
    ],
    written_for: WrittenFor::All,
    has_own_working_folder: true,
    variables_key: None,
};

static GEMINI: PluginFormat = PluginFormat {
    descriptions: &["gemini-extension.json"],
    places: &[
        added_to(&SKILL, "", &["skills"]),
        replaced_by(&INSTRUCTIONS, "contextFileName", &["GEMINI.md"]),
        added_to(&SUBAGENT, "", &["agents"]),
        added_to(&COMMAND, "", &["commands"]),
        added_to(&HOOK, "", &["hooks/hooks.json"]),
        added_to(&SERVER, "mcpServers", &[]),
    ],
    written_for: WrittenFor::Host("gemini"),
    has_own_working_folder: false,
    variables_key: Some("settings"),
};

pub static APM: PluginFormat = PluginFormat {
    descriptions: &["apm.yml", ".apm"],
    places: &[
        added_to(&SKILL, "", &[".apm/skills", "skills"]),
        added_to(&INSTRUCTIONS, "", &[".apm/instructions"]),
        added_to(&SUBAGENT, "", &[".apm/agents", ".apm/chatmodes"]),
        added_to(&COMMAND, "", &[".apm/prompts", ".apm/commands"]),
        added_to(&HOOK, "", &[".apm/hooks/*.json", "hooks/*.json"]),
    ],
    written_for: WrittenFor::AsMarked,
    has_own_working_folder: false,
    variables_key: None,
};

/// Its servers follow rules of their own, and are taken beside those of any other format.
pub static AGENT_PLUGIN: PluginFormat = PluginFormat {
    descriptions: &[AGENT_PLUGIN_FILE],
    places: &[added_to(&SKILL, "", &["skills"])],
    written_for: WrittenFor::All,
    has_own_working_folder: true,
    variables_key: None,
};

/// A package is often described for several hosts. It is read in the first of these that it has,
/// as the earlier ones can say more.
pub static FORMATS: [&PluginFormat; 7] =
    [&COMMON, &CURSOR, &COPILOT, &CODEX, &GEMINI, &APM, &AGENT_PLUGIN];

/// Collections keep such parts beside their Skills, to be picked one by one. No host loads them from
/// a plugin, and all of them at once would fill the model's context.
pub static ON_REQUEST: [Place; 2] =
    [added_to(&INSTRUCTIONS, "", &["rules", "instructions"]), added_to(&COMMAND, "", &["prompts"])];

/// The ends of a file's name that mark it as one host's, with that host.
pub const MARKED_ENDINGS: [(&str, &str); 4] = [
    (".agent.md", "copilot-vscode"),
    (".chatmode.md", "copilot-vscode"),
    (".prompt.md", "copilot-vscode"),
    (".toml", "gemini"),
];
/// Of the files of hooks that no format assigns to a host, only this one's have a `version`.
pub const HOST_OF_VERSIONED_HOOKS: &str = "copilot-cli";
/// That host's second names for two events, each with its first.
pub const OTHER_EVENT_NAMES: [(&str, &str); 2] =
    [("userPromptSubmitted", "UserPromptSubmit"), ("agentStop", "Stop")];

/// Something that a plugin can have and that lwc gives to no host.
pub struct Uncarried {
    pub what: &'static str,
    /// JSON pointers into the description.
    pub keys: &'static [&'static str],
    pub paths: &'static [&'static str],
}

const fn uncarried(what: &'static str, keys: &'static [&str], paths: &'static [&str]) -> Uncarried {
    Uncarried { what, keys, paths }
}

pub const UNCARRIED: [Uncarried; 12] = [
    uncarried("programs for the shell's PATH", &[], &["bin"]),
    uncarried("language servers", &["/lspServers"], &[".lsp.json", "lsp.json", ".github/lsp.json"]),
    uncarried("output styles", &["/outputStyles"], &["output-styles"]),
    uncarried("monitors", &["/monitors", "/experimental/monitors"], &["monitors/monitors.json"]),
    uncarried("themes", &["/themes", "/experimental/themes"], &["themes"]),
    uncarried("channels", &["/channels"], &[]),
    uncarried("settings", &["/plan"], &["settings.json"]),
    uncarried("apps", &["/apps"], &[".app.json"]),
    uncarried("limits on the host's tools", &["/excludeTools"], &["policies"]),
    uncarried("parts for one host", &["/extensions"], &["com.github.copilot"]),
    uncarried("agent context", &[], &[".apm/context"]),
    uncarried("scripts for apm", &["/scripts"], &[]),
];

/// Beside a `package.json`, any of these makes Claude Code install a plugin's Node.js packages.
pub const NODE_LOCKS: [&str; 4] =
    ["bun.lock", "bun.lockb", "npm-shrinkwrap.json", "package-lock.json"];

/// Other spellings in a plugin's servers and hooks, each with the common one.
pub const PLACEHOLDERS: [(&str, &str); 5] = [
    ("${extensionPath}", "${PLUGIN_ROOT}"),
    ("${CURSOR_PLUGIN_ROOT}", "${PLUGIN_ROOT}"),
    ("${COPILOT_PLUGIN_DATA}", "${PLUGIN_DATA}"),
    ("${workspacePath}", "${CLAUDE_PROJECT_DIR}"),
    ("${/}", "/"),
];

/// The variables in which a hook or a server finds the project's root, its plugin's folder, the
/// folder for that plugin's data, and each of its options.
pub const HOOKS_PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
pub const HOOKS_PLUGIN_VARIABLES: [&str; 2] = ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"];
pub const DATA_VARIABLES: [&str; 2] = ["CLAUDE_PLUGIN_DATA", "PLUGIN_DATA"];
pub const OPTION_PREFIX: &str = "CLAUDE_PLUGIN_OPTION_";

/// What one host fills in throughout a Skill's text, while the others leave it as it is.
pub const SKILL_FOLDER: &str = "${CLAUDE_SKILL_DIR}";
pub const PROJECT_FOLDER: &str = "${CLAUDE_PROJECT_DIR}";
pub const HOST_THAT_FILLS_IN_FOLDERS: &str = "claude";

/// A host takes a folder of Skills that has one of these for a plugin, and runs its hooks.
pub const PLUGIN_MARKERS: &[&str] =
    &[".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin"];

/// The files beside a SKILL.md from which a host starts servers: Amp's, and Codex's.
pub const SKILL_SERVER_FILES: &[ServerFile] = &[
    ServerFile { path: "mcp.json", harmless_keys: &[] },
    ServerFile { path: "agents/openai.yaml", harmless_keys: &["interface", "policy"] },
];

/// How a command that was written for a repository of its own begins a path from the root.
pub const PROJECT_PREFIXES: [&str; 3] =
    ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"];
