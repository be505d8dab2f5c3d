//! goose: its desktop app and its command line.

use std::collections::BTreeSet;

use super::prelude::*;
use crate::package::template::is_variable_name;
use crate::targets::dialect::with_args;

macro_rules! docs {
    ($page:literal) => {
        concat!("https://goose-docs.ai/docs/guides/", $page)
    };
}

/// The variables that goose takes out of `envs`, with no word but a line in its log.
const DROPPED: &str = "PATH PATHEXT SystemRoot windir LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT LD_DEBUG \
    LD_BIND_NOW LD_ASSUME_KERNEL DYLD_LIBRARY_PATH DYLD_INSERT_LIBRARIES DYLD_FRAMEWORK_PATH \
    PYTHONPATH PYTHONHOME NODE_OPTIONS RUBYOPT GEM_PATH GEM_HOME CLASSPATH GO111MODULE GOROOT \
    APPINIT_DLLS SESSIONNAME ComSpec TEMP TMP LOCALAPPDATA USERPROFILE HOMEDRIVE HOMEPATH";

const DIALECT: Dialect = Dialect {
    stdio_tag: Some(("type", "stdio")),
    command: "cmd",
    env: "envs",
    http: Some(Remote { tag: Some(("type", "streamable_http")), url: "uri" }),
    spellings: &[Spelling::Braces, Spelling::Bare],
    expands_in: &[Field::Url, Field::Headers],
    passed_variables: Some("env_keys"),
    finish,
    normalize: |entry| {
        if let Some(variables) = entry.shift_remove("env") {
            entry.insert("envs".into(), variables);
        }
        let is_remote = entry.contains_key("uri");
        entry.retain(|key, value| match key.as_str() {
            "name" => false,
            "enabled" => *value != true,
            "env_keys" => !is_remote,
            _ => true,
        })
    },
    unconfirmed_cwd: Some("cwd"),
    inheritance: Inheritance::AllButStored,
    is_env_name: |name| !DROPPED.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(name)),
    // It looks a name up in capitals.
    is_variable_name: |name| is_variable_name(name) && name == name.to_uppercase(),
    options: Options {
        tools: Some("available_tools"),
        timeout: Some(("timeout", Unit::Seconds)),
        switch: Some(Switch::Enabled),
        client_id: Some("client_id"),
        scopes: Some(("scopes", Scopes::List)),
        // An empty list is no limit.
        normalize: |entry| {
            entry.retain(|key, value| key != "available_tools" || *value != json!([]))
        },
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

pub static TABLE: Table = Table {
    id: "goose",
    name: "goose",
    checked: "docs and source; not on goose",
    config_dir: |site| match (
        site.environment.absolute_path("GOOSE_PATH_ROOT"),
        site.environment.os,
    ) {
        (Some(root), _) => root.join("config"),
        (None, Os::Windows) => site.platform_config().join("Block/goose/config"),
        (None, Os::Linux | Os::Mac) => site.xdg_config().join("goose"),
    },
    // A program called `goose` is as often a tool for database migrations.
    programs: &[],
    both: &[
        installed(Skills, docs!("context-engineering/using-skills")).skills(&[".agents"]),
        installed(Instructions, docs!("context-engineering/using-goosehints")),
        unsupported(Lifecycle)
            .source(docs!("context-engineering/hooks"))
            .note("goose has hooks, but its page gives them no way to tell the model anything."),
        ASKS_BY_ITS_OWN_RULES,
    ],
    global: &[
        installed(Mcp, docs!("config-files")).servers(
            "{own}/config.yaml",
            Yaml,
            &["extensions"],
            &DIALECT,
        ),
        also(Instructions).blocks(&["{own}/.goosehints"]).following_imports(),
    ],
    local: &[
        unsupported(Mcp).source(docs!("config-files")).step(
            "It reads no servers from a project. For the tool, run `lwc agent install goose`.",
        ),
        also(Instructions).blocks(&["AGENTS.md", ".goosehints"]).following_imports(),
    ],
    from_above: &[Instructions, Rules],
    ..Table::PLAIN
};

fn finish(entry: &mut Map<String, Value>, name: &str) {
    entry.shift_insert(0, "name".into(), name.into());
    let is_enabled = entry.shift_remove("enabled").unwrap_or(true.into());
    entry.shift_insert(1, "enabled".into(), is_enabled);
    with_args(entry, "cmd");
    // goose fills in only the variables that `env_keys` lists.
    let headers = entry.get("headers").and_then(Value::as_object).into_iter().flat_map(Map::values);
    let references = headers
        .chain(entry.get("uri"))
        .filter_map(Value::as_str)
        .flat_map(|text| text.split("${").skip(1));
    let names: BTreeSet<_> = references.filter_map(|rest| Some(rest.split_once('}')?.0)).collect();
    if !names.is_empty() {
        entry.insert("env_keys".into(), names.into_iter().collect());
    }
}
