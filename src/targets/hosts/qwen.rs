//! Qwen Code.

use std::path::PathBuf;

use serde_json::json;

use crate::fragment::Format::Jsonc;
use crate::fragment::SurfaceKind::*;
use crate::package::server::Field;
use crate::targets::dialect::{Options, Remote, Scopes, Spelling, Unit};
use crate::targets::hook::session_start;
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::instructions::markdown_files;
use crate::targets::layers::Layers;
use crate::targets::listing::state_of;
use crate::targets::server_switch::listed_off;
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::command::CommandForm;
use crate::targets::translation::rule;
use crate::targets::translation::subagent::SubagentForm;
use crate::targets::{
    AgentTarget, Dialect, Inquiry, McpClient, Obstacle, OutsideLimits, Reading, Servers, Site,
    Source, Surface, Surfaces, Verdict,
};

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    http: Some(Remote { tag: None, url: "httpUrl" }),
    sse: Some(Remote { tag: None, url: "url" }),
    spellings: &[Spelling::Braces, Spelling::Bare],
    expands_in: Field::ALL,
    options: Options {
        tools: Some("includeTools"),
        disabled_tools: Some("excludeTools"),
        timeout: Some(("timeout", Unit::Milliseconds)),
        client_id: Some("oauth.clientId"),
        client_secret: Some("oauth.clientSecret"),
        scopes: Some(("oauth.scopes", Scopes::List)),
        oauth_mark: Some(("oauth.enabled", "true")),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static TOOLS: ToolNames = ToolNames {
    builtin: &[
        ("read_file", "Read"),
        ("grep_search", "Grep"),
        ("glob", "Glob"),
        ("edit", "Edit"),
        ("write_file", "Write"),
        ("notebook_edit", "NotebookEdit"),
        ("run_shell_command", "Bash"),
        ("web_fetch", "WebFetch"),
        ("todo_write", "TodoWrite"),
        ("skill", "Skill"),
        ("agent", "Agent"),
    ],
    mcp: Some(["mcp__", "__"]),
};

static SUBAGENTS: SubagentForm = SubagentForm {
    objection: |own| {
        const RESERVED: [&str; 8] =
            ["self", "system", "user", "model", "tool", "config", "default", "main"];
        let name = own.text("name");
        if RESERVED.contains(&name) || !(2..=50).contains(&name.len()) {
            return Some("of that name");
        }
        (own.body.trim().chars().count() < 10).then_some("whose text has fewer than 10 characters")
    },
    ..SubagentForm::listing(&TOOLS)
};

static COMMANDS: CommandForm = CommandForm::BRACES;

/// It takes a timeout of 1,000 or more for milliseconds.
static HOOKS: HookDialect = HookDialect {
    tools: Some(&TOOLS),
    more_tools: &[
        ("Bash", "monitor"),
        ("Read", "display_image zoom_image"),
        ("Glob", "list_directory"),
    ],
    classless_tools: "cron_create cron_delete cron_list enter_worktree exit_worktree loop_wakeup \
        read_mcp_resource record_artifact report_findings send_message task_stop \
        tool_call tool_search update_goal",
    root_variable: Some("QWEN_PROJECT_DIR"),
    max_seconds: 999,
    ..HookDialect::COMMON
};

pub struct Qwen;

impl AgentTarget for Qwen {
    fn id(&self) -> &'static str {
        "qwen"
    }

    fn name(&self) -> &'static str {
        "Qwen Code"
    }

    fn checked(&self) -> &'static str {
        "on Qwen Code 0.24.4, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.folder("QWEN_HOME", ".qwen")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["qwen"], &[self.config_dir(site)])
    }

    fn client(&self) -> Option<McpClient> {
        McpClient::text_only(|name| name.starts_with("qwen-cli-mcp-client"))
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let ours = site.lwc;
        let folder = site.by_location(self.config_dir(site), site.root.join(".qwen"));
        let settings = folder.join("settings.json");
        let servers = Servers::new(self, site, settings.clone(), Jsonc, &["mcpServers"], &DIALECT)
            .with_own_keys(json!({"alwaysLoadTools": true}))
            .also_loading(site.by_location(None, Some(site.root.join(".mcp.json"))));
        let mcp =
            Surface::installed("https://qwenlm.github.io/qwen-code-docs/en/users/features/mcp/")
                .note("`alwaysLoadTools` keeps the tool out from behind tool search.")
                .servers(servers);
        let approve = format!(
            "In the project, approve each server that lwc added: `qwen mcp approve {}`.",
            ours.name
        );
        Surfaces::from([
            (Mcp, site.by_location(mcp.clone(), mcp.step(approve))),
            (
                Skills,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/skills/",
                )
                .reads(Reading::skills([folder.clone(), site.root.join(".agents")]).keeping_one()),
            ),
            (
                Instructions,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/memory/",
                )
                .reads(instructions(site)),
            ),
            (
                Lifecycle,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/hooks/",
                )
                .put(settings, session_start(site, self.id(), &["hooks", "SessionStart"])),
            ),
            (Permissions, Surface::left_to_the_host()),
            (
                Rules,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/rules/",
                )
                .translated(folder.join("rules"), &rule::COMMON),
            ),
            (
                Subagents,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/sub-agents/",
                )
                .translated(folder.join("agents"), &SUBAGENTS),
            ),
            (
                Commands,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/commands/",
                )
                .translated(folder.join("commands"), &COMMANDS),
            ),
            (
                Hooks,
                Surface::installed(
                    "https://qwenlm.github.io/qwen-code-docs/en/users/features/hooks/",
                )
                .hooks(hooks::Hooks::new(
                    self.id(),
                    site,
                    (folder.join("settings.json"), Jsonc),
                    Layout::Groups(&["hooks"]),
                    &HOOKS,
                )),
            ),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&HOOKS)
    }

    fn outside_limits(&self, site: &Site, server: &str) -> OutsideLimits {
        let folder = site.by_location(self.config_dir(site), site.root.join(".qwen"));
        listed_off(site, &folder.join("settings.json"), server, &format!("mcp__{server}__"))
    }

    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        Vec::from_iter(settings(site).hooks_off(&["disableAllHooks"], true))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let (ours, settings) = (site.lwc, settings(site));
        let found = [
            ("disableAllHooks", settings.switched(&["disableAllHooks"], true)),
            ("skills.disabled", settings.listing(&["skills", "disabled"], &[ours.skill_name])),
            ("mcp.excluded", settings.listing(&["mcp", "excluded"], &[ours.name])),
        ];
        found.into_iter().filter_map(|(key, file)| Some(Obstacle::setting(key, &file?))).collect()
    }

    fn inquiry(&self, site: &Site) -> Inquiry {
        Inquiry::outside_projects(site, "qwen", &["mcp", "list"], verdict)
    }
}

fn settings<'a>(site: &'a Site<'a>) -> Layers<'a> {
    Layers::new(site, Jsonc, &[".qwen/settings.json"], Qwen.config_dir(site).join("settings.json"))
}

/// `context.fileName` takes the place of the two usual names.
fn instructions(site: &Site) -> Reading {
    let folder = site.by_location(Qwen.config_dir(site), site.root.into());
    let mut files = markdown_files(&folder, &settings(site).get(&["context", "fileName"]));
    if files.is_empty() {
        files = vec![folder.join("QWEN.md"), folder.join("AGENTS.md")];
    }
    Reading::all(files.into_iter().map(Source::block)).following_imports()
}

/// A server's line is `MARK NAME: COMMAND (stdio) - STATE`.
fn verdict(site: &Site, listing: &str) -> Verdict {
    let line = state_of(listing, &format!("{}:", site.lwc.name));
    match line.and_then(|line| line.rsplit_once(" - ")) {
        Some((_, "Connected")) => Verdict::Loaded,
        Some((_, state)) => Verdict::NotLoaded(Obstacle::blocker(
            format!("Qwen Code says: {state}"),
            "Start it with `QWEN_CODE_DEBUG=1` for the details.",
        )),
        None => Verdict::Unreadable,
    }
}
