//! Zed's own agent.

use super::prelude::*;
use crate::targets::dialect::with_args;

/// Most releases of Zed want `args`, even if it is empty.
const DIALECT: Dialect = Dialect {
    finish: |entry, _| with_args(entry, "command"),
    options: Options { switch: Some(Switch::Enabled), ..Options::NONE },
    ..Dialect::PLAIN
};

/// Of a project's files, Zed reads the first that exists.
const RULES: [&str; 9] = [
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

pub static TABLE: Table = Table {
    id: "zed",
    name: "Zed",
    checked: "docs and source; not on Zed",
    config_dir: |site| match site.environment.os {
        Os::Linux => site.xdg_config().join("zed"),
        Os::Mac => site.home.join(".config/zed"),
        Os::Windows => site.platform_config().join("Zed"),
    },
    project_dir: ".zed",
    // A program called `zed` may be the daemon of ZFS.
    programs: &["zeditor"],
    both: &[
        installed(Mcp, "https://zed.dev/docs/ai/mcp").servers(
            "{own}/settings.json",
            Jsonc,
            &["context_servers"],
            &DIALECT,
        ),
        installed(Skills, "https://zed.dev/docs/ai/skills").skills(&[".agents"]),
        installed(Instructions, "https://zed.dev/docs/ai/instructions"),
        ASKS_BY_ITS_OWN_RULES,
    ],
    global: &[also(Instructions).blocks(&["{own}/AGENTS.md"])],
    local: &[
        also(Mcp).step("Trust the project when Zed asks."),
        also(Instructions).reading(project_rules),
    ],
    has_server_switch: true,
    ..Table::PLAIN
};

fn project_rules(site: &Site) -> Reading {
    // `.clinerules` is often a folder, which Zed passes over.
    let counts = |name: &&str| name.ends_with(".md") || site.read(&site.root.join(name)).is_some();
    let files = RULES.into_iter().filter(counts).map(|name| Source::block(site.root.join(name)));
    let mut reading = Reading::first(files);
    reading.sources.sort_by_key(|source| !source.path.ends_with("AGENTS.md"));
    reading
}
