//! `lwc agent import`, and the sync after it.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const KEY: &str = "9f8e7d6c5b4a39281706f5e4";

fn with_servers() -> Sandbox {
    let sandbox = Sandbox::new();
    let servers = json!({"mcpServers": {
        "db": {"command": "db", "args": [], "env": {"DB_TOKEN": KEY}, "timeout": 5},
        "api": {"type": "http", "url": "https://x/mcp", "headers": {"Authorization": format!("Bearer {KEY}")}},
    }});
    sandbox.write("project/.mcp.json", format!("{servers:#}\n"));
    sandbox.write(
        "project/.codex/config.toml",
        "# mine\n[mcp_servers.db]\ncommand = 'db'\nenv_vars = ['DB_TOKEN']\n",
    );
    sandbox.write_skill("project/.claude/skills/deploy", "Ship it.");
    sandbox
}

#[test]
fn a_team_starts_in_one_command_and_no_secret_is_shown_or_stays() {
    let sandbox = with_servers();
    let before = sandbox.project();
    let preview = sandbox.run("agent import --dry-run").ok().says("DB_TOKEN");
    assert_eq!(sandbox.project(), before);
    let import = sandbox.run("agent import --json").ok();
    let report = import.json();
    assert_eq!(
        [&report["hosts"], &report["servers"], &report["skills"], &report["variables"]],
        [
            &json!(["claude", "codex"]),
            &json!(["db", "api"]),
            &json!([".claude/skills/deploy"]),
            &json!(["DB_TOKEN", "API_TOKEN"])
        ]
    );
    assert!(report["notes"].to_string().contains("`timeout`"));
    assert_eq!(sandbox.project().len(), before.len() + 1);
    sandbox.run("agent import").ok().says("nothing to add");

    let planned = sandbox.run("agent sync --dry-run").ok();
    let synced = sandbox.run("agent sync").ok().says("backup");
    assert!(
        !format!("{preview:?} {import:?} {planned:?} {synced:?} {:?}", sandbox.tree())
            .contains(KEY)
    );
    assert!(matches!(&sandbox.backups()[..], [backup] if backup.contains(KEY)));
    assert_eq!(sandbox.read_json("project/.mcp.json")["mcpServers"]["db"]["timeout"], 5);
    sandbox.teammate().assert_settled("sync");
    sandbox.assert_settled("sync");
    sandbox.local("uninstall all");
    // A secret that has left a project's file never comes back.
    let db = sandbox.read_json("project/.mcp.json")["mcpServers"]["db"].take();
    assert_eq!(db["env"], json!({"DB_TOKEN": "${DB_TOKEN}"}));
    assert!(!format!("{:?}", sandbox.tree()).contains(KEY));
}

#[test]
fn what_differs_or_cannot_be_carried_is_reported_and_comments_stay() {
    let sandbox = with_servers();
    let servers = json!({"mcpServers": {
        "db": {"command": "other"},
        "here": {"command": "x", "args": ["${config:x}"]},
        "off": {"command": "x", "disabled": true},
    }});
    sandbox.write("project/.cursor/mcp.json", servers.to_string());
    sandbox.write("project/.gemini/settings.json", "{");
    sandbox.write_skill("project/.agents/skills/deploy", "Other words.");
    let theirs = "# Ours\nhosts = [\n  'pi', # for now\n]\n";
    sandbox.write(MANIFEST, theirs);
    let notes = sandbox.run("agent import --json").ok().json()["notes"].to_string();
    for words in [
        "`db` in .cursor/mcp.json: it differs",
        "`here`",
        "switched off",
        "settings.json, line 1",
        ".agents/skills/deploy differs",
    ] {
        assert!(notes.contains(words), "no {words:?} in {notes}");
    }
    assert!(sandbox.read(MANIFEST).starts_with(theirs.trim_end_matches("]\n")));
}

#[test]
fn an_adopted_entry_follows_the_manifest_and_comes_back_at_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/.gemini/settings.json",
        r#"{"mcpServers": {"api": {"httpUrl": "https://x/one"}}}"#,
    );
    sandbox.local("install codex --skip lifecycle");
    let theirs = sandbox.read("project/.gemini/settings.json");
    sandbox.run("agent import gemini").ok();
    sandbox.run("agent sync").ok();
    assert!(sandbox.has("project/.codex/config.toml") && !sandbox.has("project/.codex/hooks.json"));
    sandbox.edit(MANIFEST, "/one", "/two");
    sandbox.run("agent sync").ok();
    let entry = sandbox.read_json("project/.gemini/settings.json")["mcpServers"]["api"].take();
    assert_eq!(entry, json!({"type": "http", "url": "https://x/two"}));
    sandbox.local("uninstall all");
    assert_eq!(sandbox.read("project/.gemini/settings.json"), theirs);
}

#[test]
fn servers_at_the_top_level_of_a_shared_file_are_those_of_the_host_that_reads_them() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.mcp.json", r#"{"db": {"command": "db"}}"#);
    let report = sandbox.run("agent import --json").ok().json();
    assert_eq!([&report["hosts"], &report["servers"]], [&json!(["copilot-cli"]), &json!(["db"])]);
}

fn rules(topic: &str) -> String {
    (0..30).map(|number| format!("- {topic} {number} holds in every module.\n")).collect()
}

#[test]
fn nearly_equal_instructions_are_not_pasted_into_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("project/CLAUDE.md", format!("# For Claude\n\n{}", rules("Rule")));
    sandbox
        .write("project/AGENTS.md", format!("# Agents\n\n{}", rules("Rule")).replace('\n', "\r\n"));
    let notes = sandbox.run("agent import --json").ok().json()["notes"].take();
    let note = "AGENTS.md is nearly equal to CLAUDE.md, so only CLAUDE.md is taken. \
        Only AGENTS.md has the line \"# Agents\". Only CLAUDE.md has the line \"# For Claude\".";
    assert!(notes[0].as_str().unwrap().starts_with(note), "{notes}");
    sandbox.run("agent add --host claude,codex").ok();
    for file in ["project/CLAUDE.md", "project/AGENTS.md"] {
        assert_eq!(sandbox.read(file).matches("Rule 7 ").count(), 1, "{file}");
    }
    sandbox.teammate().assert_settled("sync");

    // A line that reaches only one of the two files is named.
    sandbox.write("project/CLAUDE.md", format!("Be brief.\n{}", sandbox.read("project/CLAUDE.md")));
    sandbox.run("agent sync").ok().says("Codex gets").says("Be brief.");
}

#[test]
fn instructions_of_one_pattern_with_other_words_are_both_taken() {
    let sandbox = Sandbox::new();
    sandbox.write("project/CLAUDE.md", rules("Rule"));
    sandbox.write("project/AGENTS.md", rules("Limit"));
    sandbox.run("agent import").ok();
    sandbox.run("agent add --host claude,codex").ok();
    assert!(sandbox.read("project/AGENTS.md").contains("Rule 7 "));
}
