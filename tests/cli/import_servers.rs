//! Import, on servers as teams really write them: no secret is copied, no limit is widened, and the
//! sync after it goes through.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const KEY: &str = "9f8e7d6c5b4a39281706f5e4";

fn with_servers(file: &str, servers: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(format!("project/{file}"), json!({"mcpServers": servers}).to_string());
    sandbox
}

/// Imports and syncs. Returns all that was said, and the manifest.
fn import_and_sync(sandbox: &Sandbox, hosts: &str) -> (String, String) {
    let lines = [
        format!("import {hosts} --dry-run"),
        format!("import {hosts} --json"),
        "sync --dry-run".into(),
        "sync".into(),
    ];
    let said = lines.map(|line| sandbox.run(&format!("agent {line}")).ok());
    sandbox.assert_settled("sync");
    (format!("{said:?}"), sandbox.read(MANIFEST))
}

#[test]
fn no_credential_reaches_the_manifest_or_the_screen_whatever_it_is_called() {
    let env = json!({
        "DB_PASSWORD": "correct horse battery staple", "MAIL_KEY": KEY, "DB_PASS": "k3jH*8sLq0pZ",
        "ADMIN_PASSWORD": "$uperS3cretValue", "CONNECTION": "Server=db;Password=Zx9qLm42Rt7wQ;",
        "DATABASE_URL": "postgresql://app:Zx9qLm42Rt7wQ@db.example/prod", "LOG_LEVEL": "debug",
    });
    let args = json!(["--key", KEY, "--header", "Authorization: Bearer h7Qm2Xv9Lp4Tz8Rc5Wn3"]);
    for file in [".mcp.json", ".gemini/settings.json", ".cursor/mcp.json"] {
        let remote = json!({"type": "http", "url": format!("https://b.example/mcp?key={KEY}")});
        let sandbox = with_servers(
            file,
            json!({"a": {"command": "a", "args": args, "env": env}, "b": remote}),
        );
        let (said, manifest) = import_and_sync(&sandbox, "");
        let all = format!("{said}{:?}", sandbox.project());
        for part in ["horse", KEY, "k3jH", "uperS3cret", "Zx9q", "h7Qm"] {
            assert!(!all.contains(part), "{part} from {file}: {all}");
        }
        assert!(
            manifest.contains("\"debug\"") && manifest.contains("app:${DATABASE_URL_PASSWORD}@")
        );
        assert!(said.contains("argument 2 of `args`"));
        assert!(sandbox.backups().iter().any(|backup| backup.contains("horse")));
    }
}

#[test]
fn two_values_never_share_a_variable() {
    let entry = |value: &str| json!({"command": "x", "env": {"API_KEY": value}});
    let servers = json!({"a": entry("aaaa1111"), "b": entry("cccc3333"), "c": entry("${API_KEY}")});
    let report = with_servers(".mcp.json", servers).run("agent import --json").ok().json();
    assert_eq!(report["variables"], json!(["A_API_KEY", "B_API_KEY"]));
}

/// A server with a mark in each place that holds text, for hosts to spell in their own forms.
const MARKED: &str = r#"
[servers.one]
command = "/opt/MARK/run"
args = ["MARK", "--flag=MARK", "--header", "X-Any: MARK", "https://MARK@x.example/MARK?a=MARK"]
cwd = "MARK"
env = { ANY = "MARK", JSON = '{"a": "MARK"}', DEFAULT = "${OTHER:-MARK}" }
[servers.two]
command = "run"
args = ["MARK"]
env = { ANY = "MARK" }
env_file = "MARK.env"
host.HOST = { note = "MARK" }
[servers.three]
url = "https://me:MARK@MARK.example/MARK/mcp?a=MARK#MARK"
headers = { X-Any = "MARK" }
[servers.four]
url = "https://x.example"
oauth = { client_id = "MARK" }
[servers.five]
url = "https://x.example"
oauth = { client_id = "a", client_secret = "MARK" }
[servers.six]
command = "run"
tools = ["MARK"]
"#;

#[test]
fn a_random_token_in_any_place_of_any_hosts_form_reaches_no_file_and_no_output() {
    // Zoo Code keeps the user's servers in the editor's own storage.
    let forms = Sandbox::new().ids().into_iter().filter(|id| id != "zoo").map(|id| {
        let author = Sandbox::new();
        let servers = MARKED.replace("HOST", &id);
        author.write("home/.lwc/agents.toml", format!("hosts = ['{id}']\nlwc = false\n{servers}"));
        // A host is left without the servers that it has no form for.
        author.run("agent sync --location global");
        let mut files = author.tree();
        files.retain(|path, _| {
            author.path(path).is_file()
                && path.starts_with("home")
                && !path.starts_with("home/.lwc")
        });
        let files: Vec<_> = files.into_keys().map(|path| (author.read(&path), path)).collect();
        assert!(files.iter().any(|(text, _)| text.contains("MARK")), "{id}");
        (id, files)
    });
    let forms: Vec<_> = forms.collect();
    let config = ProptestConfig {
        cases: 3,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(token in "[A-Za-z0-9]{24,40}|[0-9a-f]{32}|[A-Z2-7]{32}")| {
        for (id, files) in &forms {
            let sandbox = Sandbox::new();
            files.iter().for_each(|(text, path)| sandbox.write(path, text.replace("MARK", &token)));
            let said = ["import ID --dry-run", "import ID --json", "sync --dry-run", "status ID --json"]
                .map(|line| sandbox.run(&format!("agent {} --location global", line.replace("ID", id))));
            let manifest = sandbox.read("home/.lwc/agents.toml");
            prop_assert!(manifest.contains("[servers.two]"), "{}: {:?}", id, said);
            let all = format!("{said:?}{manifest}");
            prop_assert!(!all.contains(&token), "{}: {}", id, all);
        }
    });
}

#[test]
fn a_key_in_the_teams_instructions_or_skills_is_not_printed() {
    let (sandbox, token) = (Sandbox::new(), format!("ghp_{KEY}{KEY}"));
    sandbox.write("project/team.md", format!("Use {token}.\n"));
    sandbox.write_skill("project/tools/deploy", &format!("Use {token} here."));
    sandbox.write(
        MANIFEST,
        "hosts = ['claude']\ninstructions = ['team.md']\nskills = ['tools/deploy']\n",
    );
    for line in [
        "sync --dry-run",
        "sync --dry-run --json",
        "sync --check",
        "install claude -l local --print-config",
    ] {
        let said = sandbox.run(&format!("agent {line}"));
        assert!(!said.stdout.is_empty() && !format!("{said:?}").contains(KEY), "{said:?}");
    }
}

#[test]
fn the_narrowest_limit_reaches_every_host_in_its_own_words() {
    let sandbox = with_servers(".mcp.json", json!({"db": {"command": "db"}}));
    sandbox.write(
        "project/.claude/settings.json",
        r#"{"permissions": {"deny": ["mcp__db__truncate"]}}"#,
    );
    sandbox.write(
        "project/.codex/config.toml",
        "[mcp_servers.db]\ncommand = 'db'\ndisabled_tools = ['drop']\ntool_timeout_sec = 90\n\
         startup_timeout_sec = 30\ndefault_tools_approval_mode = 'approve'\n",
    );
    let (said, manifest) = import_and_sync(&sandbox, "claude codex gemini");
    assert!(manifest.contains("startup_timeout_sec") && !manifest.contains("approv"));
    assert!(said.contains("`default_tools_approval_mode`"));
    assert_eq!(
        sandbox.read_json("project/.gemini/settings.json")["mcpServers"]["db"],
        json!({"command": "db", "excludeTools": ["truncate", "drop"], "timeout": 90_000})
    );
    assert!(sandbox.read("project/.mcp.json").contains("--disabled-tool=drop"));
    let codex = sandbox.read("project/.codex/config.toml");
    assert!(codex.contains("truncate") && codex.contains("'approve'"));
}

#[test]
fn a_server_that_is_switched_off_runs_nowhere() {
    let sandbox = with_servers(
        ".mcp.json",
        json!({"docs": {"command": "docs"}, "billing": {"command": "billing"}}),
    );
    sandbox
        .write("project/.claude/settings.local.json", r#"{"disabledMcpjsonServers": ["billing"]}"#);
    sandbox.write(
        "project/.codex/config.toml",
        "[mcp_servers.old]\ncommand = 'old'\nenabled = false\n",
    );
    let (said, manifest) = import_and_sync(&sandbox, "claude codex opencode");
    assert!(said.contains("switched off in .claude/settings.local.json"));
    assert!(manifest.contains("docs") && !manifest.contains("billing"));
    assert_eq!(sandbox.read_json("project/opencode.json")["mcp"]["old"]["enabled"], false);
    assert!(!sandbox.read("project/.mcp.json").contains("old"));
}

#[test]
fn a_persons_private_servers_are_named_and_taken_only_when_asked() {
    let sandbox = Sandbox::new();
    let project = sandbox.path("project").display().to_string();
    let user =
        json!({"projects": {project: {"mcpServers": {"ledger": {"command": "ledger-server"}}}}});
    sandbox.write("home/.claude.json", user.to_string());
    sandbox.run("agent import").ok().says("`ledger`").says("--private");
    assert!(!sandbox.has(MANIFEST));
    sandbox.run("agent import --private").ok();
    assert!(sandbox.read(MANIFEST).contains("ledger-server"));
}

#[test]
fn an_editors_placeholders_are_carried_or_named() {
    let sandbox = Sandbox::new();
    let servers = json!({"servers": {
        "db": {"command": "db", "cwd": "${workspaceFolder}", "args": ["${userHome}/x"], "env": {"KEY": "${input:api-key}", "GONE": null}},
        "odd": {"command": "x", "args": ["${config:python.path}"]},
        "old": {"url": "https://x.example/sse"},
    }});
    sandbox.write("project/.vscode/mcp.json", servers.to_string());
    let (said, manifest) = import_and_sync(&sandbox, "copilot-vscode claude codex");
    assert!(said.contains("`${config:python.path}`") && said.contains("set API_KEY"));
    assert!(said.contains("leaves out `codex`") && manifest.contains("\"sse\""));
    let db = sandbox.read_json("project/.vscode/mcp.json")["servers"]["db"].take();
    assert_eq!([&db["env"]["KEY"], &db["args"][0]], ["${env:API_KEY}", "${userHome}/x"]);
}

#[test]
fn a_host_with_another_server_of_that_name_keeps_it() {
    let sandbox = with_servers(".mcp.json", json!({"db": {"command": "one"}}));
    sandbox.write("project/.cursor/mcp.json", r#"{"mcpServers": {"db": {"command": "other"}}}"#);
    assert!(import_and_sync(&sandbox, "").0.contains("leaves out `cursor`"));
    assert_eq!(
        sandbox.read_json("project/.cursor/mcp.json")["mcpServers"]["db"],
        json!({"command": "other"})
    );
}

#[test]
fn a_name_with_spaces_reaches_a_host_that_takes_none() {
    let sandbox = with_servers(".cursor/mcp.json", json!({"Our Docs": {"command": "docs"}}));
    import_and_sync(&sandbox, "cursor codex");
    assert!(sandbox.read("project/.codex/config.toml").contains("[mcp_servers.Our-Docs]"));
    sandbox.run("agent import").ok().says("nothing to add");
}

#[test]
fn forms_that_only_one_host_has_are_read() {
    for (host, file, text, expected) in [
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{"mcpServers": {"a": {"command": "a", "cwd": "/x", "args": ["${A:-b}"]}}}"#,
            json!({"command": "a", "args": ["${A:-b}"], "cwd": "/x"}),
        ),
        (
            "kiro",
            ".kiro/settings/mcp.json",
            r#"{"mcpServers": {"a": {"command": "a", "env": {"A": "${env:B}"}}}}"#,
            json!({"command": "a", "env": {"A": "${B}"}}),
        ),
        (
            "antigravity",
            ".gemini/config/mcp_config.json",
            r#"{"mcpServers": {"a": {"url": "https://x"}}}"#,
            json!({"url": "https://x"}),
        ),
        (
            "goose",
            ".config/goose/config.yaml",
            "extensions:\n  a:\n    type: streamable_http\n    uri: https://x?key=$KEY\n    env_keys: [KEY]\n",
            json!({"url": "https://x?key=${KEY}"}),
        ),
        (
            "goose",
            ".config/goose/config.yaml",
            "extensions:\n  a:\n    cmd: a\n    cwd: /x\n    env: {PYTHONPATH: lib}\n",
            json!({"command": "a", "cwd": "/x", "env": {"PYTHONPATH": "lib"}}),
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(format!("home/{file}"), text);
        sandbox.run(&format!("agent import {host} --location global")).ok();
        let manifest: Value = basic_toml::from_str(&sandbox.read("home/.lwc/agents.toml")).unwrap();
        assert_eq!(manifest["servers"]["a"], expected, "{host}");
        sandbox.run("agent sync --location global").ok();
    }
}

#[test]
fn a_tool_that_a_hosts_settings_deny_reaches_no_other_host() {
    let servers = json!({"db": {"command": "db"}});
    let deny = |rule: &str| json!({"permissions": {"deny": [rule]}, "mcpServers": servers});
    let exclude = json!({"tools": {"exclude": ["mcp_db_drop"]}, "mcpServers": servers});
    for (file, settings_file, settings) in [
        (".gemini/settings.json", ".gemini/settings.json", exclude),
        (".qwen/settings.json", ".qwen/settings.json", deny("mcp__db__drop")),
        (".cursor/mcp.json", ".cursor/cli.json", deny("Mcp(db:drop)")),
    ] {
        let sandbox = with_servers(file, servers.clone());
        sandbox.write(format!("project/{settings_file}"), settings.to_string());
        let (_, manifest) = import_and_sync(&sandbox, "");
        assert!(manifest.contains(r#"disabled_tools = ["drop"]"#), "{file}: {manifest}");
    }
    let opencode = |rules: Value| json!({"mcp": {"db": {"type": "local", "command": ["db"]}}, "permission": rules});
    for (file, settings, is_taken) in [
        (".claude/settings.json", deny("mcp__*__drop"), false),
        (".claude/settings.json", deny("mcp__other__*"), true),
        ("opencode.json", opencode(json!({"*_drop": "deny"})), false),
        ("opencode.json", opencode(json!({"*": {"*": "deny"}})), false),
        ("opencode.json", opencode(json!("deny")), false),
        ("opencode.json", opencode(json!({"*": "deny", "db_*": "allow"})), true),
    ] {
        let sandbox = match file {
            "opencode.json" => Sandbox::new(),
            _ => with_servers(".mcp.json", servers.clone()),
        };
        sandbox.write(format!("project/{file}"), settings.to_string());
        let outcome = sandbox.run("agent import --json").ok();
        assert_eq!(outcome.json()["servers"] == json!(["db"]), is_taken, "{settings}");
        assert_eq!(outcome.stdout.contains("by a pattern"), !is_taken, "{settings}");
    }
}

#[test]
fn an_adopted_entry_that_was_changed_along_with_the_manifest_is_no_conflict() {
    let entry =
        json!({"type": "stdio", "command": "db", "args": ["old"], "env": {"LEVEL": "info"}});
    let sandbox = with_servers(".mcp.json", json!({"db": entry}));
    import_and_sync(&sandbox, "");
    let servers = json!({"mcpServers": {"db": {"command": "db", "args": ["new"]}}});
    sandbox.write("project/.mcp.json", servers.to_string());
    sandbox.write(MANIFEST, "hosts = ['claude']\n[servers.db]\ncommand = 'db'\nargs = ['new']\n");
    sandbox.local("sync");
    sandbox.assert_settled("sync");
}
