//! Cursor: the editor and its command-line agent.

use super::prelude::*;
use crate::targets::hooks::AlsoRuns;
use crate::targets::servers::in_the_workspace;

const SKILLS: &str = "https://cursor.com/docs/context/skills";
const HOOKS_PAGE: &str = "https://cursor.com/docs/hooks";
const RULES: &str = "https://cursor.com/docs/rules";

const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("type", "stdio")),
    spellings: &[Spelling::DollarEnv],
    expands_in: Field::ALL,
    unconfirmed_cwd: Some("cwd"),
    env_file: Some("envFile"),
    knows_folders: true,
    falls_back_to_sse: true,
    options: Options {
        client_id: Some("auth.CLIENT_ID"),
        client_secret: Some("auth.CLIENT_SECRET"),
        scopes: Some(("auth.scopes", Scopes::List)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static RULE_FILES: RuleForm = RuleForm {
    suffix: ".mdc",
    key: "globs",
    globs: Globs::JoinedBare,
    preamble: "alwaysApply: false\n",
    is_always_read: |rule| rule.fields.get("alwaysApply").is_some_and(|always| always == true),
};

/// Cursor has no list of tools for a subagent, and a read-only one still has the shell.
static SUBAGENTS: SubagentForm =
    SubagentForm { read_only: Some(("readonly", "true")), ..SubagentForm::MARKDOWN };

/// Cursor is moving its commands to Skills, so lwc writes none.
static COMMANDS: CommandForm = CommandForm { marks: &[], ..CommandForm::MARKDOWN };

static HOOKS: HookDialect = HookDialect {
    events: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"],
    // Its `Write` is every change to a file.
    tools: Some(&ToolNames {
        builtin: &[
            ("Shell", "Bash"),
            ("Write", "Write Edit"),
            ("Delete", "Write"),
            ("Task", "Agent"),
        ],
        mcp: Some(["MCP", ":"]),
    }),
    more_tools: &[("Bash", "WriteShellStdin"), ("Glob", "List")],
    arguments: &[("path", "file_path")],
    normalize: |input| {
        input["stop_hook_active"] =
            input["loop_count"].as_u64().is_some_and(|count| count > 0).into();
        for (own, common) in [
            ("/conversation_id", "session_id"),
            ("/tool_output", "tool_response"),
            ("/workspace_roots/0", "cwd"),
        ] {
            if let Some(value) = input.pointer(own).filter(|_| input[common].is_null()).cloned() {
                input[common] = value;
            }
        }
    },
    root_variable: Some("CURSOR_PROJECT_DIR"),
    is_caller: |input| !input["cursor_version"].is_null(),
    entry: |entry| json!({"command": entry.line, "timeout": entry.seconds, "failClosed": entry.is_guard}),
    normalize_entry: |entry| drop(entry.shift_remove("failClosed")),
    reply,
    ..HookDialect::COMMON
};

static TABLE: Table = Table {
    id: "cursor",
    name: "Cursor",
    checked: "docs, and once with the config loaders of `cursor-sdk` 1.1.0; not on Cursor",
    config_dir: |site| site.home.join(".cursor"),
    project_dir: ".cursor",
    programs: &["cursor", "cursor-agent"],
    both: &[
        installed(Mcp, "https://cursor.com/docs/mcp")
            .servers("{own}/mcp.json", Jsonc, &["mcpServers"], &DIALECT)
            // The editor may start a server in the home folder.
            .own_keys(in_the_workspace),
        installed(Skills, SKILLS).skills(&["{own}", ".agents", ".claude"]),
        installed(Lifecycle, HOOKS_PAGE).with(own_hook).note(
            "A global and a local hook both run. Claude Code's hook, which Cursor can load too, \
             stays silent there. Cloud agents run no `sessionStart` hook.",
        ),
        NO_PERMISSION,
        installed(Subagents, "https://cursor.com/docs/subagents")
            .translated("{own}/agents", &SUBAGENTS)
            .keeping_one(),
        also(Subagents).translated(".claude/agents", &subagent::COMMON).never_relied_on(),
        installed(Commands, SKILLS).translated("{own}/commands", &COMMANDS).if_present(),
        installed(Hooks, HOOKS_PAGE).with(team_hooks),
    ],
    global: &[
        user_managed(Instructions)
            .source(RULES)
            .with(paste_instructions)
            .note("Cursor keeps User Rules in its settings, not in a file."),
        unsupported(Rules).source(RULES),
    ],
    local: &[
        also(Mcp).step(
            "Trust the workspace in Cursor, and switch on each server that lwc added in its MCP \
             settings (in a terminal: `cursor-agent mcp enable {name}`).",
        ),
        installed(Instructions, RULES)
            .rule_file("{own}/rules", "mdc", "alwaysApply: true")
            .note("Cursor reads `CLAUDE.md` only while its third-party files are on."),
        also(Instructions).blocks(&["AGENTS.md"]),
        also(Instructions).blocks(&["CLAUDE.md"]).never_relied_on(),
        installed(Rules, RULES).translated("{own}/rules", &RULE_FILES),
        also(Rules)
            .reading(|site| {
                Reading::all([Source::new(site.root.into(), Form::InFolders(&["AGENTS.md"]))])
            })
            .if_present(),
    ],
    hooks: Some(&HOOKS),
    reply: |_, readiness| hook::under_key("additional_context", readiness),
    settings: &[".cursor/cli.json", "{config}/cli-config.json"],
    inquiry: Some(|_| Inquiry::Skip("run `cursor-agent mcp list` to see Cursor's servers".into())),
    loading: Loading {
        settings: &[Settings {
            files: &[".cursor/cli.json"],
            keys: &[("permissions allow ?", Effect::Grants(BROAD_RULES))],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Cursor;

impl AgentTarget for Cursor {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// A global hook runs in `~/.cursor`, so the working directory says nothing.
    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        let root = call.input["workspace_roots"][0].as_str()?;
        Some(hooks::native_path(root, call.environment.os).into())
    }

    /// The command line's rules, such as `Mcp(db:drop)`.
    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        let settings = TABLE.settings(site);
        let of_a_server =
            |rule: &String| Some(rule.strip_prefix("Mcp(")?.strip_suffix(')')?.into());
        let denials: Vec<_> =
            settings.items(&["permissions", "deny"]).iter().filter_map(of_a_server).collect();
        OutsideLimits::default().denying(&denials, &format!("{server}:"))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let folder = site.root.join(".cursor");
        let links = [folder.join("hooks.json"), folder]
            .into_iter()
            .filter(|path| site.is_project() && path.is_symlink());
        let refused = |link: PathBuf| {
            let link = site.display(&link);
            Obstacle::blocker(
                format!("{link} is a symbolic link, and Cursor loads no project hooks through one"),
                "Replace the link with what it points to.",
            )
        };
        links.map(refused).collect()
    }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let (ours, file) = (site.lwc, TABLE.path(site, "{own}/hooks.json"));
    let hook = json!({"command": ours.hook_command(TABLE.id, "sessionStart")});
    lifecycle
        .put(file.clone(), Jsonc.required(&["version"], json!(1)))
        .put(file, Jsonc.item(&["hooks", "sessionStart"], &ours.hook_signature(TABLE.id), hook))
}

fn paste_instructions(site: &Site, instructions: Surface) -> Surface {
    let text = site.lwc.instructions.trim_end();
    instructions
        .step(format!("In Cursor, open Customize > Rules and add this as a User Rule:\n{text}"))
}

/// Cursor runs Claude Code's hooks too, while its third-party files are on.
fn team_hooks(site: &Site, surface: Surface) -> Surface {
    let file = site.root.join(".cursor/hooks.json");
    let mut hooks = hooks::Hooks::new(Cursor.id(), site, (file, Jsonc), Layout::Lists, &HOOKS);
    hooks.also_runs =
        Some(AlsoRuns { path: site.root.join(".claude/settings.json"), is_certain: false });
    surface.hooks(hooks)
}

fn reply(event: Event, outcome: &Outcome) -> Reply {
    Reply::json(match (event, &outcome.block) {
        (Event::BeforeTool, Some(reason)) => {
            json!({"permission": "deny", "user_message": reason, "agent_message": reason})
        }
        (Event::Prompt, Some(reason)) => json!({"continue": false, "user_message": reason}),
        (Event::Prompt, None) => json!({"continue": true}),
        (Event::Stop, Some(reason)) => json!({"followup_message": reason}),
        (Event::BeforeTool | Event::Stop, None) => json!({}),
        _ => outcome.feedback().map_or(json!({}), |text| json!({"additional_context": text})),
    })
}
