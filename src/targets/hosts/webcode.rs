//! webcode, the VS Code extension that lends local tools to AI chat sites.

use super::prelude::*;
use crate::targets::servers::in_the_workspace;

const README: &str = "https://github.com/three-water666/webcode/blob/main/README_en.md";
const MCP: &str = "https://github.com/three-water666/webcode/blob/main/doc/MCP_GUIDE_en.md";
const SKILLS: &str = "https://github.com/three-water666/webcode/blob/main/doc/SKILLS_GUIDE_en.md";

/// One key, dot and all.
const SERVERS: &str = "webcodeGateway.servers";
/// An extension's folder is named for its id and version.
const EXTENSION: &str = "three-water666.gateway-vscode-";

/// An argument of `.` becomes the workspace.
const DIALECT: Dialect = Dialect {
    is_special: |text, field| text.contains("${") || (field == Field::Args && text == "."),
    // It puts the project's root in the place of an argument that is a dot.
    normalize: |entry| {
        let args = entry.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten();
        args.filter(|arg| **arg == ".").for_each(|arg| *arg = "${workspaceFolder}".into());
    },
    ..Dialect::TYPED
};

static TABLE: Table = Table {
    id: "webcode",
    name: "webcode",
    checked: "docs, and once against the settings schema of 0.11.0; not on webcode",
    config_dir: |site| site.platform_config().join("Code/User"),
    project_dir: ".vscode",
    both: &[
        installed(Mcp, MCP)
            .servers("{own}/settings.json", Jsonc, &[SERVERS], &DIALECT)
            // webcode starts a server wherever VS Code was started, and offers no roots.
            .own_keys(in_the_workspace)
            .note(
                "The global file is that of VS Code's default profile. For another profile or \
                 editor, paste what `--print-config` shows.",
            ),
        unsupported(Lifecycle).source(README).note("webcode has no hooks."),
        user_managed(Permissions)
            .note("No official page covers the approval dialog; it is in webcode's source.")
            .step("Allow `{name}:{tool}` when webcode asks in the browser."),
    ],
    global: &[
        unsupported(Skills).source(SKILLS).note("webcode reads Skills only from the workspace."),
        unsupported(Instructions)
            .source(README)
            .note("webcode reads rules only from the workspace."),
    ],
    local: &[
        installed(Skills, SKILLS).skills(&[".agents"]),
        installed(Instructions, README)
            .first_of(&["AGENTS.md", "CLAUDE.md"])
            .note("webcode reads `CLAUDE.md` only while there is no `AGENTS.md`."),
    ],
    has_server_switch: true,
    ..Table::PLAIN
};

pub struct Webcode;

impl AgentTarget for Webcode {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn detect(&self, site: &Site) -> Option<String> {
        let folders = [
            site.folder("VSCODE_EXTENSIONS", ".vscode/extensions"),
            site.home.join(".vscode-server/extensions"),
        ];
        let copies: Vec<_> = (folders.iter())
            .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(EXTENSION))
            .map(|entry| entry.path())
            .collect();
        site.sign_of(&[], &copies)
    }
}
