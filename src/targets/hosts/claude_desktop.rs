//! The chat of Claude Desktop. It has no projects on disk.

use super::prelude::*;

const MCP: &str = "https://modelcontextprotocol.io/docs/develop/connect-local-servers";
const IN_ACCOUNT: &str = "It is kept in the account, not in a file.";

const DIALECT: Dialect = Dialect { http: None, inheritance: Inheritance::Few, ..Dialect::PLAIN };

pub static TABLE: Table = Table {
    id: "claude-desktop",
    name: "Claude Desktop",
    config_dir: |site| {
        packaged_folder(site).unwrap_or_else(|| site.platform_config().join("Claude"))
    },
    programs: &["claude-desktop"],
    both: &[
        unsupported(Skills).note(IN_ACCOUNT),
        unsupported(Instructions).note(IN_ACCOUNT),
        ASKS_BY_ITS_OWN_RULES,
    ],
    global: &[installed(Mcp, MCP)
        .servers("{own}/claude_desktop_config.json", Json, &["mcpServers"], &DIALECT)
        .step("If it cannot find `lwc`, install again with `--command` and the full path.")
        .note(
            "The server starts outside any project, so the model must pass `projectPath`. The \
             path on Linux is on the same site's page `build-server`.",
        )],
    local: &[unsupported(Mcp).source(MCP).step(
        "It reads nothing from a project. For the tool, run `lwc agent install claude-desktop`.",
    )],
    ..Table::PLAIN
};

/// Windows gives the MSIX build a roaming folder of its own, inside its package's.
fn packaged_folder(site: &Site) -> Option<PathBuf> {
    if site.environment.os != Os::Windows {
        return None;
    }
    let packages = site.list(&site.folder("LOCALAPPDATA", "AppData/Local").join("Packages"));
    let is_claude = |package: &&PathBuf| {
        package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("Claude_"))
    };
    let mut folders =
        packages.iter().filter(is_claude).map(|package| package.join("LocalCache/Roaming/Claude"));
    folders.find(|folder| folder.is_dir())
}
