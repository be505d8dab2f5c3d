//! What is particular to Devin, Junie, Grok Build, Augment, Crush, CodeBuddy Code, Warp and Zoo Code,
//! most of which read other hosts' files too.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

const POLICY: &str = "[policy]\ndeny = ['Bash(rm *)', 'mcp__my_db__drop_all']\n";

fn synced(hosts: &[&str], tables: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(MANIFEST, format!("hosts = {hosts:?}\nlwc = false\n{tables}"));
    sandbox.run("agent sync").ok();
    sandbox
}

/// Runs the first of lwc's entries in a project's file, as a host would.
fn run_entry(sandbox: &Sandbox, file: &str, input: &Value) -> Outcome {
    let text = sandbox.read(format!("project/{file}"));
    let line = text.split('"').find(|part| part.contains("hook --name")).unwrap();
    let words: Vec<_> = line.split(' ').skip(1).take_while(|word| *word != "||").collect();
    sandbox.run_with(&words, input.to_string())
}

fn is_blocked(outcome: Outcome) -> bool {
    format!("{}{}", outcome.stdout, outcome.stderr).contains("Bash(rm *)")
}

#[test]
fn a_host_that_runs_claude_codes_hooks_too_meets_one_guard_with_or_without_its_own() {
    let arguments = json!({"command": "rm -r src"});
    let from_devin = json!({"session_id": "1", "tool_name": "exec", "tool_input": arguments});
    let from_grok = json!({
        "hookEventName": "pre_tool_use", "workspaceRoot": "/p", "timestamp": "now",
        "permission_mode": "default", "tool_name": "run_terminal_command", "tool_input": arguments,
    });
    for (id, file, input) in [
        ("devin", ".devin/hooks.v1.json", from_devin),
        ("grok", ".grok/hooks/lwc-hooks.json", from_grok),
    ] {
        let claudes = ".claude/settings.json";
        assert!(is_blocked(run_entry(&synced(&["claude"], POLICY), claudes, &input)), "{id}");

        let both = synced(&["claude", id], POLICY);
        assert!(is_blocked(run_entry(&both, file, &input)), "{id}");
        assert!(!is_blocked(run_entry(&both, claudes, &input).ok()), "{id}");
        let from_claude = json!({
            "session_id": "1", "transcript_path": "/t", "cwd": both.path("project"),
            "tool_name": "Bash", "tool_input": arguments,
        });
        assert!(is_blocked(run_entry(&both, claudes, &from_claude)), "{id}");
    }
}

#[test]
fn devin_hears_the_readiness_note_from_its_own_hook_alone() {
    let sandbox = Sandbox::new();
    let has_note = |agent| {
        let mut hook =
            sandbox.command(["agent", "hook", "--agent", agent, "--event", "SessionStart"]);
        let output = hook.env("DEVIN_PROJECT_DIR", sandbox.path("project")).output().unwrap();
        String::from_utf8_lossy(&output.stdout).contains("LWC_READINESS")
    };
    assert!(has_note("devin") && !has_note("claude"));
}

#[test]
fn augment_names_a_servers_tool_backwards_and_the_policy_still_holds() {
    let sandbox = synced(&["augment"], &format!("[servers.my_db]\ncommand = 'db'\n{POLICY}"));
    let call = |tool: &str| {
        let input = json!({"workspace_roots": [sandbox.path("project")], "tool_name": tool, "tool_input": {}});
        run_entry(&sandbox, ".augment/settings.json", &input)
    };
    call("drop_all_my_db").exits(2).says("mcp__my_db__drop_all");
    call("list_all_my_db").ok();
}

#[test]
fn crush_is_given_no_text_that_its_shell_would_run() {
    for (text, mark) in [("$(touch ran)", "$("), ("`touch ran`", "`"), ("${A:-`touch ran`}", "`")] {
        let sandbox = Sandbox::new();
        let server = format!("[servers.db]\ncommand = 'db'\nenv = {{ NOTE = '{text}' }}\n");
        sandbox.write(MANIFEST, format!("hosts = ['crush']\n{server}"));
        sandbox.run("agent sync");
        let config = sandbox.read("project/crush.json");
        assert!(config.contains("lwc") && !config.contains(mark), "{config}");
    }
}

#[test]
fn no_new_file_hides_the_one_that_the_user_has() {
    for (id, users, stays_absent) in [
        ("junie", ".junie/guidelines.md", "AGENTS.md"),
        ("junie", ".junie/guidelines/style.md", "AGENTS.md"),
        ("junie", "AGENTS.md", ".junie/AGENTS.md"),
        ("codebuddy", "AGENTS.md", "CODEBUDDY.md"),
        ("codebuddy", "mcp.json", ".mcp.json"),
        ("warp", "AGENTS.md", "WARP.md"),
        ("zoo", "AGENT.md", "AGENTS.md"),
        ("zoo", ".roorules", ".roo/rules"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(format!("project/{users}"), "{}\n");
        sandbox.run(&format!("agent install {id} --location local")).ok();
        assert_eq!(sandbox.state(id, "local"), "installed");
        assert!(!sandbox.path("project").join(stays_absent).exists(), "{id} hides {users}");
    }
}

#[test]
fn a_rule_that_augment_reads_on_request_is_not_imported_for_every_turn() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.augment/rules/always.md", "Use tabs.\n");
    sandbox.write("project/.augment/rules/rare.md", "---\ntype: agent_requested\n---\nRarely.\n");
    sandbox.local("import").says("only on request");
    let manifest = sandbox.read("project/.lwc/agents.toml");
    assert!(manifest.contains("always.md") && !manifest.contains("rare.md"), "{manifest}");
}
