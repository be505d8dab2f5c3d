//! Pi. One extension brings the tool and the readiness text.

use globset::Glob;

use super::prelude::*;
use crate::platform;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://github.com/earendil-works/pi/blob/main/packages/coding-agent/docs/", $page)
    };
}

/// Pi reads the first of these in each folder.
const CONTEXT_FILES: &[&str] = &[
    "{top}/AGENTS.override.md",
    "{top}/AGENTS.md",
    "{top}/AGENTS.MD",
    "{top}/CLAUDE.md",
    "{top}/CLAUDE.MD",
];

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

static TABLE: Table = Table {
    id: "pi",
    name: "Pi",
    checked: "on Pi 1.10.0 and 0.74.2, in the acceptance",
config_dir: |site| site.folder("PI_CODING_AGENT_DIR", ".pi/agent"),
    project_dir: ".pi",
    programs: &["pi"],
    both: &[
        in_mode(Mcp, SurfaceMode::ExtensionBridge).source(docs!("extensions.md")).bridge("{own}/extensions", bridge::EXTENSION).with(team_servers).note(
            "The extension registers the server with Pi's MCP support, its tool in view. Where \
                 Pi has none, or it is off or replaced, the extension offers the tool itself. A \
                 manifest's servers go into `mcp.json`, which Pi 0.74 does not read."),
        installed(Skills, docs!("skills.md")).skills(&["{own}", ".agents"]).keeping_one(),
        installed(Instructions, docs!("configuration.md")).first_of(CONTEXT_FILES).note(
            "Pi reads the first of AGENTS.override.md, AGENTS.md and CLAUDE.md. Pi 0.74 does not \
             read AGENTS.override.md."),
        installed(Lifecycle, docs!("extensions.md")).bridge("{own}/extensions", bridge::EXTENSION).note("The same extension as for the tool: skip both surfaces or neither."),
        NO_PERMISSION.source(docs!("security.md")).note("Pi does not ask before a tool call."),
        unsupported(Subagents).note("Pi has no subagents of its own."),
        installed(Commands, docs!("prompt-templates.md")).translated("{own}/prompts", &COMMANDS),
        installed(Hooks, docs!("extensions.md")).hooks("{own}/extensions", Json, Layout::Bridges(bridge::HOOK_EXTENSION)),
    ],
    local: &[
        also(Mcp).step(TRUST_STEP),
        also(Lifecycle).note("The same extension as for the tool: skip both surfaces or neither. Pi reads `.pi` only \
             in the folder where it starts."),
    ],
    hooks: Some(&HOOKS),
    reply: hook::context,
    inquiry: Some(|_| Inquiry::Skip("`pi mcp list` does not load extensions; `/mcp` in a session does".into())),
    guard_files: &["{own}/settings.json", "{config}/trust.json"],
from_above: &[Skills, Instructions, Rules],
    loading: Loading {
        settings: &[Settings { files: &["{own}/settings.json"], keys: &[("packages ?", Effect::Enables), ("extensions ?", Effect::Enables)] }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Pi;

impl AgentTarget for Pi {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// `extensions` drops a file by its path after `-`, or by a pattern after `!`.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        let folder = TABLE.path(site, "{own}");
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
        let settings = Layers::new(site, Json, [folder.join("settings.json")]);
        Vec::from_iter(settings.hook_listed_off(&["extensions"], drops_one))
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        if site.is_project() && !self.trusts_project(site) {
            let cause = "Pi has no saved trust for this project, and skips `.pi` without it";
            obstacles.push(Obstacle::approval(cause, TRUST_STEP));
        }
        let folder = TABLE.path(site, "{own}");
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
}

fn team_servers(site: &Site, mcp: Surface) -> Surface {
    let file = TABLE.path(site, "{own}/mcp.json");
    mcp.servers(Servers::new(&TABLE, site, file, Json, &["mcpServers"], &DIALECT).without_lwc())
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
