//! Mistral Vibe.

use super::prelude::*;

const README: &str = "https://github.com/mistralai/mistral-vibe#readme";

const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("transport", "stdio")),
    cwd: Some("cwd"),
    http: Some(Remote { tag: Some(("transport", "streamable-http")), url: "url" }),
    bearer_variable: Some("api_key_env"),
    finish,
    normalize,
    inheritance: Inheritance::Few,
    options: Options {
        disabled_tools: Some("disabled_tools"),
        timeout: Some(("tool_timeout_sec", Unit::Seconds)),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

static HOOKS: HookDialect = HookDialect {
    events: ["", "", "pre_tool", "post_tool", "post_agent"],
    tools: Some(&ToolNames {
        builtin: &[
            ("bash", "Bash"),
            ("read_file", "Read"),
            ("edit", "Edit"),
            ("search_replace", "Edit"),
            ("write_file", "Write"),
            ("grep", "Grep"),
        ],
        mcp: Some(["mcp_", "."]),
    }),
    more_tools: &[("Bash", "git_bash powershell process.start process.write")],
    classless_tools: "process.list process.output process.stop run_typescript \
        search_tool_functions self.sleep self.wait skill skill.read todo \
        unified_harness_scratchpad wait",
    arguments: &[("path", "file_path")],
    normalize: |input| {
        if let Some(name) =
            input["tool_name"].as_str().and_then(|it| it.strip_prefix("file_system."))
        {
            input["tool_name"] = name.to_string().into();
        }
        if let Some(output) = input.get("tool_output").cloned() {
            input["tool_response"] = output;
        }
    },
    // With `strict`, Vibe denies a call whose hook fails.
    entry: |entry| json!({"name": entry.name, "type": entry.event, "command": entry.line, "timeout": entry.seconds, "strict": entry.is_guard}),
    normalize_entry: |entry| {
        entry.shift_remove("strict");
        if let Some(matcher) = entry.shift_remove("match") {
            entry.insert("matcher".into(), matcher);
        }
    },
    reply,
    ..HookDialect::COMMON
};

static TABLE: Table = Table {
    id: "vibe",
    name: "Mistral Vibe",
    checked: "on Vibe 3.0.2, in the acceptance",
    config_dir: |site| site.folder("VIBE_HOME", ".vibe"),
    project_dir: ".vibe",
    programs: &["vibe"],
    both: &[
        installed(Mcp, README)
            .with(|site, mcp| mcp.servers(servers(site)))
            .rejecting_byte_order_mark()
            .note("Vibe's model calls MCP tools from a script, and gets the structured result."),
        installed(Skills, README).skills(&["{own}", ".agents"]).keeping_one(),
        installed(Instructions, README).blocks(&["{top}/AGENTS.md"]),
        unsupported(Lifecycle).source(README).note(
            "Vibe's hooks run around a tool's call and after a turn, never before the first.",
        ),
        ASKS_BY_ITS_OWN_RULES,
        installed(Hooks, README).hooks("{own}/hooks.toml", Toml, Layout::OneList("type")),
    ],
    local: &[also(Mcp).step("Start `vibe` in the project and trust the folder.")],
    hooks: Some(&HOOKS),
    guard_files: &["{own}/config.toml", "{config}/trusted_folders.toml"],
    from_above: &[Instructions, Rules],
    loading: Loading {
        settings: &[Settings {
            files: &["{own}/config.toml"],
            keys: &[
                ("providers ? api_base", Effect::REDIRECTS),
                ("tools bash permission", Effect::Grants(&["always"])),
            ],
        }],
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Vibe;

impl AgentTarget for Vibe {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let servers = servers(site);
        let is_off =
            |(name, entry): &(String, Value)| name == site.lwc.name && entry["disabled"] == true;
        let is_off = servers.entries(site).iter().any(is_off);
        is_off
            .then(|| Obstacle::setting("disabled", &site.display(&servers.path)))
            .into_iter()
            .collect()
    }
}

fn servers(site: &Site) -> Servers {
    let file = TABLE.path(site, "{own}/config.toml");
    Servers::new(&Vibe, site, file, Toml, &["mcp_servers"], &DIALECT).in_a_list()
}

fn finish(entry: &mut Map<String, Value>, name: &str) {
    entry.shift_insert(0, "name".into(), name.into());
    // Vibe splits a string as a shell would, and takes a list as it is.
    if let Some(command) = entry.get_mut("command")
        && command.as_str().is_some_and(|text| shlex::split(text) != Some(vec![text.into()]))
    {
        *command = json!([command]);
    }
    for key in ["headers", "api_key_env"] {
        if let Some(value) = entry.shift_remove(key) {
            entry.entry("auth").or_insert(json!({"type": "static"}))[key] = value;
        }
    }
}

fn normalize(entry: &mut Map<String, Value>) {
    entry.shift_remove("name");
    if let Some(words) = entry.get("command").and_then(Value::as_str).and_then(shlex::split) {
        entry.insert("command".into(), words.into());
    }
    if entry.get("auth").is_some_and(|auth| auth["type"] == "static")
        && let Some(Value::Object(auth)) = entry.shift_remove("auth")
    {
        entry.extend(auth.into_iter().filter(|(key, _)| key != "type"));
    }
    let defaults = [
        ("transport", "http"),
        ("api_key_header", "Authorization"),
        ("api_key_format", "Bearer {token}"),
    ];
    entry.retain(|key, value| !defaults.contains(&(key, value.as_str().unwrap_or_default())));
    // In another header or form, the key is no bearer token: it is reported, not imported as one.
    if (entry.contains_key("api_key_header") || entry.contains_key("api_key_format"))
        && let Some(variable) = entry.shift_remove("api_key_env")
    {
        entry.insert("auth.api_key_env".into(), variable);
    }
}

/// To Vibe, the exit code 2 is a failure and no verdict.
fn reply(event: Event, outcome: &Outcome) -> Reply {
    Reply::json(match (event, &outcome.block, outcome.feedback()) {
        (Event::AfterTool, _, Some(text)) => {
            json!({"hook_specific_output": {"additional_context": text}})
        }
        (_, Some(reason), _) => json!({"decision": "deny", "reason": reason}),
        _ => json!({}),
    })
}
