//! Devin's command line, and the local agent of Devin Desktop, which was Windsurf.

use super::prelude::*;
use crate::fragment::Location;
use crate::package::document::Document;
use crate::targets::hooks::AlsoRuns;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://docs.devin.ai/cli/", $page)
    };
}

const HOOKS_PAGE: &str = docs!("extensibility/hooks/overview");

const DIALECT: Dialect = Dialect {
    http: Some(Remote { tag: Some(("transport", "http")), url: "url" }),
    sse: Some(Remote { tag: Some(("transport", "sse")), url: "url" }),
    spellings: &[Spelling::DollarEnv],
    expands_in: &[Field::Env, Field::Headers, Field::OAuth],
    normalize: |entry| {
        if entry.contains_key("url") {
            entry.entry("transport").or_insert("http".into());
        }
    },
    options: Options {
        switch: Some(Switch::Disabled),
        client_id: Some("oauthClientId"),
        client_secret: Some("oauthClientSecret"),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("read", "Read"),
        ("grep", "Grep"),
        ("glob", "Glob"),
        ("edit", "Edit"),
        ("write", "Write"),
        ("notebook_edit", "NotebookEdit"),
        ("exec", "Bash"),
        ("webfetch", "WebFetch"),
        ("todo_write", "TodoWrite"),
        ("skill", "Skill"),
    ],
    mcp: Some(["mcp__", "__"]),
};

static RULES: RuleForm = RuleForm {
    suffix: ".md",
    key: "globs",
    globs: Globs::Joined,
    preamble: "trigger: glob\n",
    is_always_read: |rule| rule.text("trigger") == "always_on",
};

static SUBAGENTS: SubagentForm = SubagentForm {
    finish: |own| rename(own, "tools", "allowed-tools"),
    normalize: |own| {
        rename(own, "allowed-tools", "tools");
        Ok(())
    },
    ..SubagentForm::listing(&TOOLS)
};

static HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    more_tools: &[
        ("Bash", "write_to_process"),
        ("Edit", "apply_patch"),
        ("Read", "notebook_read"),
        ("Agent", "run_subagent"),
    ],
    classless_tools: "exit_plan_mode get_output kill_shell",
    root_variable: Some("DEVIN_PROJECT_DIR"),
    // Claude Code, whose entries it runs too, always sends the last two.
    is_caller: |input| {
        input["session_id"].is_string()
            && input["cwd"].is_null()
            && input["transcript_path"].is_null()
    },
    ..HookDialect::COMMON
};

pub static TABLE: Table = Table {
    id: "devin",
    name: "Devin",
    config_dir: |site| match site.environment.os {
        Os::Linux | Os::Mac => site.xdg_config().join("devin"),
        Os::Windows => site.platform_config().join("devin"),
    },
    project_dir: ".devin",
    programs: &["devin"],
    both: &[
        installed(Mcp, docs!("extensibility/mcp/configuration"))
            .servers("{own}/mcp_config.json", Jsonc, &["mcpServers"], &DIALECT)
            .note("Releases before 3000.3 do not read this file."),
        installed(Skills, docs!("extensibility/skills/overview")).skills(&["{own}", ".agents"]),
        installed(Instructions, docs!("extensibility/rules")),
        installed(Lifecycle, HOOKS_PAGE)
            .with(own_hook)
            .note("Claude Code's hook, which Devin loads too, stays silent there."),
        ASKS_BY_ITS_OWN_RULES,
        installed(Rules, docs!("extensibility/rules")).translated(".devin/rules", &RULES),
        in_mode(Subagents, SurfaceMode::ConfiguredPreview)
            .source(docs!("subagents"))
            .translated("{own}/agents", &SUBAGENTS)
            .note("Devin calls them experimental."),
        installed(Hooks, HOOKS_PAGE).with(team_hooks),
    ],
    global: &[
        also(Mcp).also_loading(&[".claude.json"]),
        also(Instructions).reading(users_instructions),
    ],
    local: &[
        also(Mcp).also_loading(&[".mcp.json", ".cursor/mcp.json"]),
        also(Skills).skills(&[".windsurf", ".claude"]),
        also(Instructions).blocks(&["AGENTS.md", "CLAUDE.md"]),
        also(Instructions).blocks(&["AGENT.md", ".windsurfrules"]).if_present(),
        also(Instructions).rule_file(".cursor/rules", "mdc", "alwaysApply: true").if_present(),
        also(Rules).translated(".windsurf/rules", &RULES).if_present(),
        also(Commands).translated(".claude/commands", &command::COMMON).if_present(),
    ],
    personal: &[
        also(Mcp).servers("{own}/mcp_config.local.json", Jsonc, &["mcpServers"], &DIALECT),
        also(Instructions).blocks(&["AGENTS.local.md"]),
    ],
    hooks: Some(&HOOKS),
    settings: &[".devin/config.local.json", ".devin/config.json", "{config}/config.json"],
    has_server_switch: true,
    from_above: &[Skills, Instructions, Rules, Commands, Lifecycle, Hooks],
    inquiry: Some(|_| Inquiry::Skip("run `devin mcp list` to see Devin's servers".into())),
    loading: Loading {
        settings: &[
            Settings {
                files: &["{own}/config.json", ".devin/config.local.json"],
                keys: &[("hooks", Effect::Hooks)],
            },
            Settings {
                files: &[".devin/mcp_config.local.json"],
                keys: &[("mcpServers ?", Effect::Server)],
            },
        ],
        other_places: &[(ItemKind::Instructions, "AGENTS.local.md")],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

fn users_instructions(site: &Site) -> Reading {
    let reads_claudes = TABLE.settings(site).get(&["read_config_from", "claude"]) != false;
    let claudes = reads_claudes.then(|| Source::block(site.home.join(".claude/CLAUDE.md")));
    Reading::all([Source::block(TABLE.path(site, "{own}/AGENTS.md"))]).and(claudes)
}

/// A team's file holds nothing but hooks, and has the events at its top.
fn place_of_hooks(site: &Site) -> (PathBuf, &'static [&'static str]) {
    let (file, keys): (_, &[&str]) = match site.location {
        Location::Local => ("{own}/hooks.v1.json", &[]),
        Location::Personal => ("{own}/config.local.json", &["hooks"]),
        Location::Global | Location::Managed => ("{own}/config.json", &["hooks"]),
    };
    (TABLE.path(site, file), keys)
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let (file, keys) = place_of_hooks(site);
    let keys = [keys, &["SessionStart"]].concat();
    lifecycle.put(file, hook::session_start(site, TABLE.id, Jsonc, &keys))
}

fn team_hooks(site: &Site, surface: Surface) -> Surface {
    let (file, keys) = place_of_hooks(site);
    let mut place = hooks::Hooks::new(TABLE.id, site, (file, Jsonc), Layout::Groups(keys), &HOOKS);
    place.also_runs = Some(AlsoRuns::claudes_settings(site));
    surface.hooks(place)
}

fn rename(own: &mut Document, from: &str, to: &str) {
    if let Some(value) = own.fields.shift_remove(from) {
        own.set(to, value);
    }
}
