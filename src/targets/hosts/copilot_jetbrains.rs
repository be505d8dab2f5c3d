//! GitHub Copilot in JetBrains IDEs.

use super::prelude::*;
use crate::targets::copilot::OVERVIEW;

const MCP: &str = "https://docs.github.com/en/copilot/how-tos/copilot-in-your-ide/customize-copilot/extend-copilot-with-tools-and-context/extend-copilot-chat-with-mcp";
const INSTRUCTIONS: &str = "https://docs.github.com/en/copilot/how-tos/copilot-in-your-ide/customize-copilot/configure-custom-instructions/add-repository-instructions-in-your-ide";

const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("type", "stdio")),
    finish: |entry, _| {
        if let Some(headers) = entry.shift_remove("headers") {
            entry.insert("requestInit".into(), json!({"headers": headers}));
        }
    },
    normalize: |entry| {
        if let Some(Value::Object(request)) = entry.shift_remove("requestInit") {
            entry.extend(request);
        }
    },
    ..Dialect::PLAIN
};

pub static TABLE: Table = Table {
    id: "copilot-jetbrains",
    name: "Copilot in JetBrains",
    config_dir: |site| match site.environment.os {
        Os::Linux | Os::Mac => site.xdg_config().join("github-copilot/intellij"),
        Os::Windows => site.folder("LOCALAPPDATA", "AppData/Local").join("github-copilot/intellij"),
    },
    both: &[
        in_mode(Skills, SurfaceMode::ConfiguredPreview).source(OVERVIEW).step(
            "In the IDE's settings for GitHub Copilot, turn on Agent Mode and Enable Skills.",
        ),
        unsupported(Lifecycle).source(OVERVIEW),
        user_managed(Permissions)
            .note("No official page describes a file for the plugin's tool approvals.")
            .step("If it asks before `{tool}`, allow it."),
    ],
    global: &[
        installed(Mcp, MCP).servers("{own}/mcp.json", Jsonc, &["servers"], &DIALECT).note(
            "The page gives the file's name and format, not its folder. This is the folder that \
             GitHub documents for the plugin's global instructions.",
        ),
        also(Skills).skills(&[".copilot", ".agents"]),
        user_managed(Instructions).source(INSTRUCTIONS).with(paste_instructions),
    ],
    local: &[
        user_managed(Mcp).source(MCP).with(paste_server),
        also(Skills).skills(&[".github", ".agents", ".claude"]),
        in_mode(Instructions, SurfaceMode::ConfiguredPreview)
            .source(INSTRUCTIONS)
            .blocks(&[".github/copilot-instructions.md", "AGENTS.md"])
            .note(
                "The plugin reads AGENTS.md since 1.6.1, by its release notes; the page does not \
                 say so.",
            ),
    ],
    // Its name is `EDITOR/PLUGIN`, and it shows both forms of a result.
    client: McpClient::text_only(|name| name.ends_with("copilot-intellij")),
    ..Table::PLAIN
};

fn paste_server(site: &Site, mcp: Surface) -> Surface {
    let ours = site.lwc;
    let server = json!({"type": "stdio", "command": ours.command, "args": ours.server_args});
    mcp.step(format!(
        "In Copilot Chat's Agent mode, open the tools, choose Add MCP Tools and add this to \
         `mcp.json`:\n{:#}",
        json!({"servers": {ours.name: server}})
    ))
}

fn paste_instructions(site: &Site, instructions: Surface) -> Surface {
    instructions.step(format!(
        "In the IDE's settings, under Tools, GitHub Copilot, Customizations, open the Global \
         Copilot Instructions and paste:\n{}",
        site.lwc.instructions
    ))
}
