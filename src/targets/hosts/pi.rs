//! Pi. One extension brings the tool and the readiness text.

use std::path::PathBuf;

use globset::Glob;
use serde_json::{Map, Value};

use crate::fragment::Format::Json;
use crate::fragment::Location;
use crate::fragment::SurfaceKind::*;
use crate::package::server::Field;
use crate::platform;
use crate::targets::dialect::{Inheritance, Options, Scopes, Spelling, Switch, Unit};
use crate::targets::hooks::{self, HookDialect, Layout};
use crate::targets::layers::{Layers, strings};
use crate::targets::tool_names::ToolNames;
use crate::targets::translation::command::CommandForm;

use crate::targets::{
    AgentTarget, Dialect, HookCall, Inquiry, Obstacle, Reading, Servers, Site, Source, Surface,
    SurfaceMode, Surfaces, bridge,
};

macro_rules! docs {
    ($page:literal) => {
        concat!("https://github.com/earendil-works/pi/blob/main/packages/coding-agent/docs/", $page)
    };
}

/// Pi reads the first of these in each folder.
const CONTEXT_FILES: [&str; 5] =
    ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

const TRUST_STEP: &str =
    "Start Pi in the project's root and trust the project when it asks, or run `/trust` there.";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    spellings: &[Spelling::Braces, Spelling::Bare],
    expands_in: &[Field::Env, Field::Headers],
    // Pi runs a value that starts with `!`.
    is_special: |text, field| {
        matches!(field, Field::Env | Field::Headers)
            && (text.starts_with('!') || text.contains('$'))
    },
    is_server_name: |name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
    inheritance: Inheritance::All,
    options: Options {
        tools: Some("tools"),
        disabled_tools: Some("disabledTools"),
        timeout: Some(("timeout", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth.clientId"),
        callback_port: Some("oauth.callbackPort"),
        scopes: Some(("oauth.scope", Scopes::Spaced)),
        finish: write_exposure,
        normalize: read_exposure,
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// It would fill in `$@` too.
static COMMANDS: CommandForm = CommandForm {
    numbers_arguments: true,
    has_argument_hint: true,
    marks: &["$@"],
    ..CommandForm::MARKDOWN
};

static HOOKS: HookDialect = HookDialect {
    events: ["session_start", "prompt", "before_tool", "after_tool", ""],
    tools: Some(&ToolNames {
        builtin: &[
            ("bash", "Bash"),
            ("powershell", "Bash"),
            ("read", "Read"),
            ("edit", "Edit"),
            ("write", "Write"),
            ("grep", "Grep"),
            ("find", "Glob"),
            ("ls", "Glob"),
        ],
        mcp: None,
    }),
    arguments: &[("path", "file_path"), ("oldText", "old_string"), ("newText", "new_string")],
    // Pi takes `@file` for `file`.
    normalize: |input| {
        if let Some(path) = input["tool_input"]["path"].as_str().and_then(|it| it.strip_prefix('@'))
        {
            input["tool_input"]["path"] = path.to_string().into();
        }
    },
    ..HookDialect::BRIDGED
};

pub struct Pi;

impl AgentTarget for Pi {
    fn id(&self) -> &'static str {
        "pi"
    }

    fn name(&self) -> &'static str {
        "Pi"
    }

    fn checked(&self) -> &'static str {
        "on Pi 1.10.0 and 0.74.2, in the acceptance"
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        site.folder("PI_CODING_AGENT_DIR", ".pi/agent")
    }

    fn detect(&self, site: &Site) -> Option<String> {
        site.sign_of(&["pi"], &[self.config_dir(site)])
    }

    fn surfaces(&self, site: &Site) -> Surfaces {
        let folder = site.by_location(self.config_dir(site), site.root.join(".pi"));
        let context = site.by_location(self.config_dir(site), site.root.to_path_buf());
        let extension = folder.join("extensions").join(bridge::file_name(site));
        let bridge = bridge::file(site, self.id(), bridge::EXTENSION);
        let mut mcp = Surface::new(SurfaceMode::ExtensionBridge)
            .source(docs!("extensions.md"))
            .note(
                "The extension registers the server with Pi's MCP support, its tool in view. \
                 Where Pi has none, or it is off or replaced, the extension offers the tool itself. \
                 A manifest's servers go into `mcp.json`, which Pi 0.74 does not read.",
            )
            .servers(Servers::new(self, site, folder.join("mcp.json"), Json, &["mcpServers"], &DIALECT).without_lwc())
            .put(extension.clone(), bridge.clone());
        if site.location == Location::Local {
            mcp = mcp.step(TRUST_STEP);
        }
        Surfaces::from([
            (Mcp, mcp),
            (Skills, Surface::installed(docs!("skills.md"))
                .reads(Reading::skills([folder.clone(), site.root.join(".agents")]).keeping_one())),
            (Instructions, Surface::installed(docs!("configuration.md"))
                .note(
                    "Pi reads the first of AGENTS.override.md, AGENTS.md and CLAUDE.md. \
                     Pi 0.74 does not read AGENTS.override.md.",
                )
                .reads(Reading::first(CONTEXT_FILES.map(|name| {
                    match Source::block(context.join(name)) {
                        source if name == "AGENTS.md" => source,
                        source => source.if_present(),
                    }
                })))),
            (Lifecycle, Surface::installed(docs!("extensions.md"))
                .note(site.by_location(
                    "The same extension as for the tool: skip both surfaces or neither.",
                    "The same extension as for the tool: skip both surfaces or neither. Pi reads \
                     `.pi` only in the folder where it starts.",
                ))
                .put(extension, bridge)),
            (Permissions, Surface::new(SurfaceMode::NotApplicable)
                .source(docs!("security.md"))
                .note("Pi does not ask before a tool call.")),
            (Subagents, Surface::new(SurfaceMode::Unsupported).note("Pi has no subagents of its own.")),
            (Commands, Surface::installed(docs!("prompt-templates.md")).translated(folder.join("prompts"), &COMMANDS)),
            (Hooks, Surface::installed(docs!("extensions.md")).hooks(hooks::Hooks::new(self.id(), site, (folder.join("extensions"), Json), Layout::Bridges(bridge::HOOK_EXTENSION), &HOOKS))),
        ])
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        Some(&HOOKS)
    }

    fn hook_reply(&self, _call: &HookCall, readiness: Option<&str>) -> String {
        bridge::hook_reply(readiness)
    }

    /// `extensions` drops a file by its path after `-`, or by a pattern after `!`.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let folder = site.by_location(self.config_dir(site), site.root.join(".pi"));
        let bridges: Vec<_> = site.list(&folder.join("extensions"));
        let names = bridges.iter().filter_map(|file| file.file_name()?.to_str());
        let names: Vec<_> = names.filter(|name| name.starts_with("lwc-hook.")).collect();
        let drops_one = |item: &str| {
            let Some(pattern) = item.strip_prefix(['-', '!']) else { return false };
            let Ok(glob) = Glob::new(pattern.trim_start_matches("./")) else { return false };
            let glob = glob.compile_matcher();
            names
                .iter()
                .any(|name| glob.is_match(name) || glob.is_match(format!("extensions/{name}")))
        };
        let settings = Layers::new(site, Json, &[], folder.join("settings.json"));
        Vec::from_iter(settings.hook_listed_off(&["extensions"], drops_one))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        if site.location == Location::Local && !self.trusts_project(site) {
            let cause = "Pi has no saved trust for this project, and skips `.pi` without it";
            obstacles.push(Obstacle::approval(cause, TRUST_STEP));
        }
        let folder = site.by_location(self.config_dir(site), site.root.join(".pi"));
        let settings = folder.join("settings.json");
        let extension = format!("extensions/{}", bridge::file_name(site));
        let listed = site.setting(&settings, Json, &["extensions"]);
        if strings(&listed).any(|entry| entry.strip_prefix(['-', '!']) == Some(&extension)) {
            obstacles.push(Obstacle::blocker(
                format!("{} switches {extension} off", site.environment.display(&settings)),
                "Switch it on in `pi config`.",
            ));
        }
        obstacles
    }

    fn inquiry(&self, _site: &Site) -> Inquiry {
        Inquiry::Skip("`pi mcp list` does not load extensions; `/mcp` in a session does".into())
    }
}

impl Pi {
    /// The nearest saved decision, else the default.
    fn trusts_project(&self, site: &Site) -> bool {
        let folder = self.config_dir(site);
        let saved = site.setting(&folder.join("trust.json"), Json, &[]);
        let root = platform::canonicalize(site.root).unwrap_or_else(|_| site.root.to_path_buf());
        let decision = root.ancestors().find_map(|path| saved[&*path.to_string_lossy()].as_bool());
        decision.unwrap_or_else(|| {
            site.setting(&folder.join("settings.json"), Json, &["defaultProjectTrust"]) == "always"
        })
    }
}

/// Pi limits tools by hiding them. `codemode` is how it offers a tool by default.
fn write_exposure(entry: &mut Map<String, Value>) {
    for (key, exposure) in [("tools", "codemode"), ("disabledTools", "hidden")] {
        let Some(tools) = entry.shift_remove(key) else { continue };
        if key == "tools" {
            entry.insert("exposure".into(), "hidden".into());
        }
        entry.insert("toolExposure".into(), strings(&tools).map(|tool| (tool, exposure)).collect());
    }
}

fn read_exposure(entry: &mut Map<String, Value>) {
    let hides_all = entry.get("exposure").is_some_and(|exposure| exposure == "hidden");
    let exposures = entry.shift_remove("toolExposure").unwrap_or_default();
    let exposures = exposures.as_object().into_iter().flatten();
    let listed = exposures.filter(|(_, exposure)| (*exposure == "hidden") != hides_all);
    let tools = listed.map(|(tool, _)| tool.as_str()).collect();
    if hides_all {
        entry.shift_remove("exposure");
    }
    entry.insert(if hides_all { "tools" } else { "disabledTools" }.into(), tools);
}
