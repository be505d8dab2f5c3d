//! JetBrains' Junie: its command line and its plugin, which share their files.

use super::prelude::*;
use crate::targets::hooks::reply;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://junie.jetbrains.com/docs/", $page, ".html")
    };
}

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("Read", "Read"),
        ("Grep", "Grep"),
        ("Glob", "Glob"),
        ("Edit", "Edit"),
        ("Write", "Write"),
        ("Bash", "Bash"),
        ("WebSearch", "WebSearch"),
    ],
    mcp: None,
};

static SUBAGENTS: SubagentForm = SubagentForm {
    objection: |own| {
        let starts_with_a_letter = own.text("name").starts_with(|it: char| it.is_ascii_lowercase());
        (!starts_with_a_letter).then_some("whose name does not start with a letter")
    },
    ..SubagentForm::listing(&TOOLS)
};

static COMMANDS: CommandForm = CommandForm { arguments: "$arguments", ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "", "Stop"],
    tools: Some(&TOOLS),
    reply: |event, outcome| match (event, &outcome.block, &outcome.context) {
        (Event::Prompt, None, Some(text)) => Reply::json(json!({"additionalContext": text})),
        _ => reply::common(event, outcome),
    },
    ..HookDialect::COMMON
};

pub static TABLE: Table = Table {
    id: "junie",
    name: "Junie",
    config_dir: |site| site.folder("JUNIE_HOME", ".junie"),
    project_dir: ".junie",
    programs: &["junie"],
    both: &[
        installed(Mcp, docs!("junie-cli-mcp-configuration")).servers(
            "{own}/mcp/mcp.json",
            Json,
            &["mcpServers"],
            &Dialect::PLAIN,
        ),
        installed(Skills, docs!("agent-skills")).skills(&["{own}"]).keeping_one(),
        installed(Instructions, docs!("guidelines-and-memory")),
        unsupported(Lifecycle)
            .source(docs!("junie-cli-hooks"))
            .note("Junie ignores what a `SessionStart` hook prints."),
        ASKS_BY_ITS_OWN_RULES,
        installed(Subagents, docs!("junie-cli-subagents")).translated("{own}/agents", &SUBAGENTS),
        installed(Commands, docs!("custom-slash-commands"))
            .translated("{own}/commands", &COMMANDS)
            .note("Junie takes arguments only by name: `/NAME arguments=\"TEXT\"`."),
    ],
    global: &[
        also(Instructions).blocks(&["{own}/AGENTS.md"]),
        in_mode(Hooks, SurfaceMode::ConfiguredPreview)
            .source(docs!("junie-cli-hooks"))
            .hooks("{own}/config.json", Json, Layout::Groups(&["hooks"]))
            .note(
                "Only the command line runs hooks, in its Early Access releases. Its page does not \
                 say how it names a server's tool, so a rule for one may not hold.",
            ),
    ],
    local: &[
        also(Instructions).reading(guidelines),
        unsupported(Hooks)
            .source(docs!("junie-cli-hooks"))
            .note("Junie ignores a project's hooks."),
    ],
    hooks: Some(&HOOKS),
    inquiry: Some(|_| Inquiry::Skip("type `/mcp` in `junie` to see Junie's servers".into())),
    ..Table::PLAIN
};

/// Junie reads the first of these that exists. The last two are its older forms.
fn guidelines(site: &Site) -> Reading {
    let [own, common, file, folder] =
        ["{own}/AGENTS.md", "AGENTS.md", "{own}/guidelines.md", "{own}/guidelines"]
            .map(|path| TABLE.path(site, path));
    let uses_the_folder = site.exists(&folder) && !site.exists(&common);
    let common = Source::block(common);
    let sources = [
        Source::block(own).if_present(),
        if uses_the_folder { common.if_present() } else { common },
        Source::block(file).if_present(),
    ];
    Reading::first(
        sources.into_iter().chain(uses_the_folder.then(|| Source::rules(folder, "md", ""))),
    )
}
