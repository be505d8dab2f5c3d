//! Hermes Agent. All but the project's instructions live in the active profile's folder.

use super::prelude::*;
use crate::edit::plain_command;
use crate::package::PackageId;
use crate::targets::instructions::{own_text, without};

macro_rules! docs {
    ($page:literal) => {
        concat!("https://hermes-agent.nousresearch.com/docs/user-guide/features/", $page)
    };
}

const EVENT: &str = "pre_llm_call";
const ONLY_GLOBAL: &str = "Hermes reads this from its own folder: install globally as well.";
const CONSENT_STEP: &str = "Start `hermes` in a terminal and allow the hook when it asks.";

/// Settings whose text Hermes adds to its system prompt: everywhere, and in the terminal only.
const PROMPT_SETTINGS: [&[&str]; 2] =
    [&["agent", "environment_hint"], &["platform_hints", "cli", "append"]];

/// It ignores a `cwd` in silence.
const DIALECT: Dialect = Dialect {
    sse: Some(Remote { tag: Some(("transport", "sse")), url: "url" }),
    spellings: &[Spelling::Braces, Spelling::DollarEnv],
    expands_in: Field::ALL,
    inheritance: Inheritance::Few,
    options: Options {
        tools: Some("tools.include"),
        disabled_tools: Some("tools.exclude"),
        timeout: Some(("timeout", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("oauth.client_id"),
        client_secret: Some("oauth.client_secret"),
        scopes: Some(("oauth.scope", Scopes::Spaced)),
        oauth_mark: Some(("auth", "\"oauth\"")),
        // An empty list is no limit.
        normalize: |entry| {
            if let Some(Value::Object(tools)) = entry.get_mut("tools") {
                tools.retain(|_, list| *list != json!([]));
            }
        },
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// It starts the entry without a shell, and heeds only what is printed.
static HOOKS: HookDialect = HookDialect {
    events: ["on_session_start", EVENT, "pre_tool_call", "post_tool_call", ""],
    tools: Some(&ToolNames {
        builtin: &[
            ("terminal", "Bash"),
            ("read_file", "Read"),
            ("search_files", "Grep"),
            ("write_file", "Write"),
            ("patch", "Edit"),
            ("web_extract", "WebFetch"),
            ("web_search", "WebSearch"),
            ("delegate_task", "Agent"),
            ("skill_view", "Skill"),
            ("todo", "TodoWrite"),
        ],
        mcp: None,
    }),
    more_tools: &[
        ("Bash", "execute_code process"),
        ("Read", "vision_analyze"),
        ("WebFetch", "browser_navigate"),
    ],
    classless_tools: "clarify cronjob memory session_search skill_manage skills_list text_to_speech",
    arguments: &[("path", "file_path"), ("image_url", "file_path")],
    normalize: |input| {
        for (own, common) in [("user_message", "prompt"), ("result", "tool_response")] {
            if let Some(value) = input["extra"].get(own).cloned() {
                input[common] = value;
            }
        }
        // It also reports a call that was blocked or has failed.
        if input["extra"]["status"].as_str().is_some_and(|status| status != "ok") {
            *input = Value::Null;
        }
    },
    entry: |entry| json!({"command": entry.line, "timeout": entry.seconds}),
    max_seconds: 300,
    reply: |event, outcome| {
        Reply::json(match (event, &outcome.block) {
            (Event::BeforeTool, Some(reason)) => json!({"action": "block", "message": reason}),
            _ => outcome.feedback().map_or(json!({}), |text| json!({"context": text})),
        })
    },
    ..HookDialect::COMMON
};

static TABLE: Table = Table {
    id: "hermes",
    name: "Hermes Agent",
    checked: "on Hermes Agent 0.19.0, in the acceptance",
    config_dir: active_profile,
    programs: &["hermes"],
    both: &[NO_PERMISSION.note("Hermes calls the tools of a configured server without asking.")],
    global: &[
        installed(Mcp, docs!("mcp")).servers("{own}/config.yaml", Yaml, &["mcp_servers"], &DIALECT).note(
            "Each profile is an install of its own; the active one is taken. Hermes may put MCP \
             tools behind tool search, and has no switch for one server.",
        ),
        installed(Skills, docs!("skills")).skills(&["{own}"]),
        installed(Instructions, docs!("personality")).reading(profile_instructions).note(
            "Goes into SOUL.md, after your persona. Where that file is missing or has no persona, the \
             block would replace the built-in one, so the text goes into config.yaml as \
             `agent.environment_hint` (if that is taken, `platform_hints.cli.append`). The source for \
             those two is the default config in the Hermes package.",
        ),
        installed(Lifecycle, docs!("hooks")).with(own_hook).step(CONSENT_STEP).note("Hermes runs the hook on every turn; it answers only a session's first."),
        installed(Hooks, docs!("hooks"))
            .hooks("{own}/config.yaml", Yaml, Layout::BareLists)
            .step("Start `hermes` in a terminal and allow each hook of the manifest when it asks.")
            .note("Only a `prompt` hook's text reaches the model. Where lwc is missing, no guard blocks."),
    ],
    local: &[
        unsupported(Mcp).source(docs!("mcp")).note(ONLY_GLOBAL),
        unsupported(Skills).source(docs!("skills")).note(ONLY_GLOBAL),
        installed(Instructions, docs!("context-files")).with(project_instructions).note(
            "Hermes reads the first of .hermes.md, HERMES.md, AGENTS.md, CLAUDE.md and .cursorrules. \
             Releases after 0.19 prefer an AGENTS.override.md, which gets the block too. Hermes 0.19 \
             reads AGENTS.md only in the folder where it starts.",
        ),
        unsupported(Lifecycle).source(docs!("hooks")).note(ONLY_GLOBAL),
        unsupported(Hooks).source(docs!("hooks")).note("Hermes reads no hooks from a project."),
    ],
    hooks: Some(&HOOKS),
    reply: hook::context,
    guard_files: &["{config}/shell-hooks-allowlist.json"],
    ..Table::PLAIN
};

pub struct Hermes;

impl AgentTarget for Hermes {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// Hermes keeps the text in the conversation, which it also sends whole as the hook's input.
    fn wants_readiness(&self, call: &HookCall) -> bool {
        !call.oversized && call.input["extra"]["is_first_turn"] != false
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        if site.is_project() {
            return obstacles;
        }
        let name = site.lwc.name;
        if site.setting(&config(site), Yaml, &["mcp_servers", name, "enabled"]) == false {
            obstacles.push(Obstacle::blocker(
                format!("{} switches the server off", site.environment.display(&config(site))),
                format!("Remove `enabled` from `mcp_servers.{name}`."),
            ));
        }
        let hint = site.setting(&config(site), Yaml, PROMPT_SETTINGS[0]);
        let hint_is_ours = hint.as_str().is_some_and(|text| text.contains(site.lwc.tool));
        if hint_is_ours && site.environment.variable("HERMES_ENVIRONMENT_HINT").is_some() {
            obstacles.push(Obstacle::blocker(
                "HERMES_ENVIRONMENT_HINT overrides the setting that holds the instructions",
                "Start Hermes once, so that it writes SOUL.md. Then uninstall and install again.",
            ));
        }
        if hook_awaits_consent(site) {
            obstacles.push(Obstacle::approval("the hook has not been allowed yet", CONSENT_STEP));
        }
        obstacles
    }

    fn inquiry(&self, site: &Site) -> Inquiry {
        if site.is_project() {
            return Inquiry::Skip("Hermes has no servers of a project's own".into());
        }
        let args = ["mcp", "test", site.lwc.name].map(String::from).into();
        Inquiry::Run { program: "hermes", args, folder: None, read: read_test }
    }
}

fn active_profile(site: &Site) -> PathBuf {
    let root = site.environment.path("HERMES_HOME").unwrap_or_else(|| match site.environment.os {
        Os::Windows => site.folder("LOCALAPPDATA", "AppData/Local").join("hermes"),
        Os::Linux | Os::Mac => site.home.join(".hermes"),
    });
    // `hermes profile use` makes a plain `hermes` start in that profile.
    let active = site.text(&root.join("active_profile"));
    let name = active.trim();
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let profile = root.join("profiles").join(name);
    if is_name && !["", "default"].contains(&name) && profile.is_dir() { profile } else { root }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let hook = json!({"command": site.lwc.hook_command(TABLE.id, EVENT), "timeout": 10});
    let signature = site.lwc.hook_signature(TABLE.id);
    lifecycle.put(config(site), Yaml.item(&["hooks", EVENT], &signature, hook))
}

fn config(site: &Site) -> PathBuf {
    Hermes.config_dir(site).join("config.yaml")
}

/// Any text in SOUL.md stands in for the built-in persona, so the block joins only a file that
/// has a persona. Otherwise the text goes into a setting, and stays there when Hermes later writes
/// its own SOUL.md.
fn profile_instructions(site: &Site) -> Reading {
    let soul = Hermes.config_dir(site).join("SOUL.md");
    let holds = |keys: &&[&str], package: PackageId| {
        let text = site.setting(&config(site), Yaml, keys);
        text.as_str().is_some_and(|text| text.contains(&package.markers()[0]))
    };
    let in_use = [PackageId::LWC, PackageId::TEAM]
        .map(|package| PROMPT_SETTINGS.into_iter().find(|keys| holds(keys, package)));
    if in_use == [None; 2] && has_persona(&own_text(site, &soul)) {
        return Reading::all([Source::block(soul)]);
    }
    let first_is_free = !has_key(site, PROMPT_SETTINGS[0]);
    let lwc = in_use[0].unwrap_or(PROMPT_SETTINGS[usize::from(!first_is_free)]);
    let team = in_use[1].unwrap_or(PROMPT_SETTINGS[1]);
    let owned = |keys: &[&str]| keys.iter().map(|key| key.to_string()).collect();
    let keys = vec![(PackageId::LWC, owned(lwc)), (PackageId::TEAM, owned(team))];
    Reading::all([Source::new(config(site), Form::Setting { format: Yaml, keys })])
}

/// A key with no value is the user's too.
fn has_key(site: &Site, keys: &[&str]) -> bool {
    keys.split_last()
        .is_some_and(|(key, map)| site.setting(&config(site), Yaml, map).get(key).is_some())
}

/// Older installers left a heading with a comment, which Hermes replaces by itself.
fn has_persona(soul: &str) -> bool {
    !["", "# Hermes Agent Persona"].contains(&without(soul, ["<!--", "-->"]).trim())
}

/// Hermes reads one kind of context file, the first that it finds.
fn project_instructions(site: &Site, surface: Surface) -> Surface {
    let file = |name: &str| Source::block(site.root.join(name)).if_present();
    let always = |name: &str| Source::block(site.root.join(name));
    let shared = [always("AGENTS.md"), file("agents.md"), file("CLAUDE.md"), file("claude.md")];
    let own = [file(".hermes.md"), file("HERMES.md")];
    let mut reading = Reading::first(own.iter().cloned().chain(shared));
    // The last kind is `.cursorrules` together with Cursor's rule files.
    let earlier: Vec<_> = reading.sources.iter().map(|source| source.path.clone()).collect();
    let rules = site.list(&site.root.join(".cursor/rules")).into_iter();
    let rules = rules.filter(|path| path.extension().is_some_and(|extension| extension == "mdc"));
    let rules = rules.filter(|path| {
        !path.file_stem().is_some_and(|stem| PackageId::is_file_stem(&stem.to_string_lossy()))
    });
    let rules = rules.map(|path| Source::block(path).never_relied_on());
    reading = reading.and(
        [always(".cursorrules")].into_iter().chain(rules).map(|source| source.unless(&earlier)),
    );
    let surface = surface.reads(reading);
    let personal = file("AGENTS.override.md");
    match site.exists(&personal.path) {
        true => surface.reads(Reading::first(own.into_iter().chain([personal]))),
        false => surface,
    }
}

fn hook_awaits_consent(site: &Site) -> bool {
    let hooks = site.setting(&config(site), Yaml, &["hooks", EVENT]);
    let mut commands =
        hooks.as_array().into_iter().flatten().filter_map(|hook| hook["command"].as_str());
    let signature = site.lwc.hook_signature(Hermes.id());
    let ours =
        commands.find(|line| plain_command(line).is_some_and(|line| line.starts_with(&signature)));
    let Some(command) = ours else { return false };
    let lists_ours = |list: Value| {
        list.as_array().is_some_and(|items| items.iter().any(|item| item["command"] == command))
    };
    let allowlist = Hermes.config_dir(site).join("shell-hooks-allowlist.json");
    let accepts_all = site.environment.variable("HERMES_ACCEPT_HOOKS").is_some_and(|value| {
        ["1", "true", "yes", "on"].iter().any(|yes| value.eq_ignore_ascii_case(yes))
    });
    !lists_ours(site.setting(&allowlist, Json, &["approvals"]))
        && !accepts_all
        && site.setting(&config(site), Yaml, &["hooks_auto_accept"]) != true
}

fn read_test(site: &Site, output: &str) -> Verdict {
    if output.contains("Tools discovered") && output.contains(site.lwc.tool) {
        return Verdict::Loaded;
    }
    let Some(failure) = output.lines().find_map(|line| line.trim().strip_prefix('✗')) else {
        return Verdict::Unreadable;
    };
    Verdict::NotLoaded(Obstacle::blocker(
        format!("Hermes says: {}", failure.trim()),
        format!(
            "Check that Hermes was installed with its `mcp` extra, then run `hermes mcp test {}`.",
            site.lwc.name
        ),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::Environment;

    #[test]
    fn a_conversation_too_long_to_read_is_past_its_first_turn() {
        let environment = Environment::new(Os::Linux, "/project".into(), [("HOME", "/home")]);
        let call = |oversized| HookCall {
            environment: &environment,
            event: EVENT,
            input: json!(null),
            oversized,
        };
        assert!(Hermes.wants_readiness(&call(false)));
        assert!(!Hermes.wants_readiness(&call(true)));
    }
}
