//! Zoo Code, the extension of VS Code that carries on Roo Code and keeps its paths.

use super::prelude::*;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://docs.zoocode.dev/features/", $page)
    };
}

const DIALECT: Dialect = Dialect {
    stdio_tag: None,
    cwd: Some("cwd"),
    http: Remote::typed("streamable-http"),
    spellings: &[Spelling::DollarEnv],
    expands_in: Field::ALL_BUT_OAUTH,
    inheritance: Inheritance::Few,
    options: Options {
        disabled_tools: Some("disabledTools"),
        timeout: Some(("timeout", Unit::Seconds)),
        switch: Some(Switch::Disabled),
        // It would reject the whole file for more than an hour.
        finish: |entry| {
            if entry.get("timeout").and_then(Value::as_u64).is_some_and(|seconds| seconds > 3600) {
                entry.insert("timeout".into(), 3600.into());
            }
        },
        ..Options::NONE
    },
    ..Dialect::TYPED
};

/// It fills in no arguments. The model gets them with the user's message.
static COMMANDS: CommandForm = CommandForm {
    arguments: "<the text after the command>",
    has_argument_hint: true,
    ..CommandForm::MARKDOWN
};

pub static TABLE: Table = Table {
    id: "zoo",
    name: "Zoo Code",
    checked: "docs and source; not on Zoo Code",
    config_dir: |site| site.home.join(".roo"),
    project_dir: ".roo",
    both: &[
        installed(Skills, docs!("skills")).skills(&["{own}", ".agents"]).keeping_one(),
        installed(Instructions, docs!("custom-instructions")),
        ASKS_BY_ITS_OWN_RULES,
        unsupported(Subagents)
            .source(docs!("custom-modes"))
            .note("It has modes, which share one file and limit tools only by group."),
        installed(Commands, docs!("slash-commands")).translated("{own}/commands", &COMMANDS),
    ],
    global: &[
        user_managed(Mcp).source(docs!("mcp/using-mcp-in-roo")).with(paste_server).note(
            "The file is in the editor's own storage, which differs with the editor, a remote \
             session and a setting.",
        ),
        also(Instructions).rule_file("{own}/rules", "md", "").step(
            "If a project has its rules in `.roorules`, move them into `.roo/rules/`: Zoo Code \
             ignores that file once you have a global rule.",
        ),
    ],
    local: &[
        installed(Mcp, docs!("mcp/using-mcp-in-roo"))
            .servers("{own}/mcp.json", Json, &["mcpServers"], &DIALECT)
            .rejecting_byte_order_mark(),
        also(Instructions).first_of(&["AGENTS.md", "AGENT.md"]),
        also(Instructions).rule_file("{own}/rules", "md", "").if_present(),
    ],
    personal: &[also(Instructions).blocks(&["AGENTS.local.md"])],
    has_server_switch: true,
    loading: Loading {
        other_places: &[
            (ItemKind::Instructions, "AGENTS.local.md"),
            (ItemKind::Instructions, ".roorules"),
        ],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

fn paste_server(site: &Site, mcp: Surface) -> Surface {
    let ours = site.lwc;
    let server = json!({"command": ours.command, "args": ours.server_args});
    mcp.step(format!(
        "In Zoo Code's MCP settings, choose Edit Global MCP and add this:\n{:#}",
        json!({"mcpServers": {ours.name: server}})
    ))
}
