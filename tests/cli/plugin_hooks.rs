//! A plugin's hook is installed whole, or is left out with the cause.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::package_kit::{DESCRIPTION, added};
use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const LOG_ARGUMENTS: (&str, &str) =
    ("log.sh", "#!/bin/sh\nprintf '[%s]' \"$@\" \"$CLAUDE_PLUGIN_OPTION_TONE\" >> log\n");

/// A plugin with one hook, an option `tone` and a server `db`, for Claude Code and Gemini CLI.
fn with_hook(event: &str, matcher: &str, entry: Value, options: &str) -> (Sandbox, Outcome) {
    let description = json!({"name": "p", "userConfig": {"tone": {"default": "it's $calm"}}, "mcpServers": {"db": {"command": "db"}}});
    let hooks = json!({"hooks": {event: [{"matcher": matcher, "hooks": [entry]}]}});
    let files = [
        (DESCRIPTION, &description.to_string()[..]),
        ("hooks/hooks.json", &hooks.to_string()),
        LOG_ARGUMENTS,
    ];
    added(&files, format!("--host claude,gemini --allow hooks,servers {options}").trim_end())
}

fn entry(team: &Sandbox, file: &str, event: &str) -> Value {
    let groups = team.json(file)["hooks"][event].as_array().cloned().unwrap_or_default();
    groups.last().map_or(Value::Null, |group| group["hooks"][0].clone())
}

/// Runs an entry as a host would.
fn fire(team: &Sandbox, entry: &Value, tool: &str, input: Value) -> Outcome {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", entry["command"].as_str().unwrap()]).env_clear().envs(&team.variables);
    shell.env("CLAUDE_PROJECT_DIR", &team.working_dir).current_dir(&team.working_dir);
    let mut child =
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let call = json!({"tool_name": tool, "tool_input": input});
    // A script need not read it.
    let _ = child.stdin.take().unwrap().write_all(call.to_string().as_bytes());
    child.wait_with_output().unwrap().into()
}

#[test]
fn guard_for_the_plugins_own_server() {
    for matcher in ["mcp__plugin_p_db__.*", "mcp__plugin_p_.*", "mcp__plugin_p_db__drop"] {
        let (team, _) =
            with_hook("PreToolUse", matcher, json!({"command": "exit 2"}), "--rename db=store");
        let guard = entry(&team, CLAUDE, "PreToolUse");
        fire(&team, &guard, "mcp__store__drop", json!({})).exits(2);
        fire(&team, &guard, "mcp__other__drop", json!({})).exits(0);
    }
}

#[test]
fn guard_with_a_condition() {
    let (team, _) =
        with_hook("PreToolUse", "Bash", json!({"command": "exit 2", "if": "Bash(git push *)"}), "");
    assert_eq!(entry(&team, CLAUDE, "PreToolUse")["if"], "Bash(git push *)");
    let guard = entry(&team, GEMINI, "BeforeTool");
    for (line, code) in
        [("ls", 0), ("echo git push", 0), ("make && git push origin", 2), ("git push '", 2)]
    {
        fire(&team, &guard, "run_shell_command", json!({"command": line})).exits(code);
    }
}

#[test]
fn a_teams_own_hook_can_have_a_condition_on_a_path() {
    let team = Sandbox::with_git();
    let hook = "[hooks.g]\nevent = 'before_tool'\nif = 'Write(*.ts)'\ncommand = 'exit 2'\n";
    team.write(MANIFEST, format!("hosts = ['gemini']\n{hook}"));
    team.local("sync");
    let guard = entry(&team, GEMINI, "BeforeTool");
    for (tool, file, code) in
        [("write_file", "a/b.ts", 2), ("write_file", "b.md", 0), ("read_file", "b.ts", 0)]
    {
        fire(&team, &guard, tool, json!({"file_path": file, "content": ""})).exits(code);
    }
    team.write(MANIFEST, format!("hosts = ['gemini']\n{}", hook.replace("ts)", "ts")));
    team.run("agent sync").exits(1).says("line 4");
}

#[test]
fn a_matcher_can_look_ahead() {
    let (team, _) = with_hook("PreToolUse", "^(?!Read$).*", json!({"command": "exit 2"}), "");
    let guard = entry(&team, CLAUDE, "PreToolUse");
    fire(&team, &guard, "Read", json!({"file_path": "a"})).exits(0);
    fire(&team, &guard, "Bash", json!({"command": "ls"})).exits(2);
}

#[test]
fn arguments_and_options_reach_the_script_as_they_are() {
    let arguments = ["a b", "$HOME `id` 'x'", "", "<${user_config.tone}>"];
    let hook = json!({"command": "${CLAUDE_PLUGIN_ROOT}/log.sh", "args": arguments});
    let (team, _) = with_hook("PostToolUse", "", hook, "");
    fire(&team, &entry(&team, GEMINI, "AfterTool"), "x", json!({})).ok();
    assert_eq!(team.read("project/log"), "[a b][$HOME `id` 'x'][][<it's $calm>][it's $calm]");
}

#[test]
fn the_root_is_filled_in_between_single_quotes_too() {
    let (team, _) = with_hook(
        "PostToolUse",
        "",
        json!({"command": "'${CLAUDE_PLUGIN_ROOT}/log.sh' \"it's\""}),
        "--option tone=${TONE:-low}",
    );
    fire(&team, &entry(&team, CLAUDE, "PostToolUse"), "x", json!({})).ok();
    assert_eq!(team.read("project/log"), "[it's][low]");
}

#[test]
fn an_async_guard_blocks_nothing_on_any_host() {
    let (team, _) = with_hook("PreToolUse", "", json!({"command": "exit 2", "async": true}), "");
    assert_eq!(entry(&team, CLAUDE, "PreToolUse")["async"], true);
    fire(&team, &entry(&team, GEMINI, "BeforeTool"), "x", json!({})).exits(0);
}

#[test]
fn a_hook_that_wakes_the_model_keeps_its_exit_code() {
    let hook = json!({"command": "echo Found >&2; exit 2", "asyncRewake": true, "rewakeSummary": "Review"});
    let (team, outcome) = with_hook("PostToolUse", "", hook, "--verbose");
    let own = entry(&team, CLAUDE, "PostToolUse");
    assert_eq!((&own["asyncRewake"], &own["rewakeSummary"]), (&json!(true), &json!("Review")));
    fire(&team, &own, "x", json!({})).exits(2).says("Found");
    fire(&team, &entry(&team, GEMINI, "AfterTool"), "x", json!({})).exits(0).says("Found");
    outcome.says("`async`");
}

#[test]
fn a_further_event_reaches_the_host_that_has_it_and_is_named_for_the_others() {
    let hook = json!({"command": "\"${CLAUDE_PLUGIN_ROOT}\"/log.sh MARK \"$CLAUDE_PLUGIN_DATA\""});
    let (team, outcome) = with_hook("SubagentStop", "digger", hook, "--verbose");
    outcome.says("Left out: the hook `p-subagent-stop`");
    assert_eq!(team.json(CLAUDE)["hooks"]["SubagentStop"][0]["matcher"], "digger");
    team.assert_a_clone_can_check_and_remove("MARK");
    team.link("bin/mkdir", which::which("mkdir").unwrap());
    fire(&team, &entry(&team, CLAUDE, "SubagentStop"), "", json!({})).ok();
    let data = team.path("home/.lwc/data/p");
    assert!(data.is_dir());
    assert_eq!(team.read("project/log"), format!("[MARK][{}][it's $calm]", data.display()));
}

#[test]
fn a_hook_that_asks_a_model_needs_allow_and_is_not_imported_again() {
    let hooks =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "MARK done?"}]}]}});
    let files = [
        (DESCRIPTION, r#"{"name": "p"}"#),
        ("commands/a.md", "A.\n"),
        ("hooks/hooks.json", &hooks.to_string()),
    ];
    let (team, outcome) = added(&files, "--host claude");
    assert!(!team.holds("MARK"));
    outcome.says("MARK done?");
    team.local("add acme/p --allow hooks");
    assert_eq!(entry(&team, CLAUDE, "Stop")["prompt"], "MARK done?");
    assert!(!team.run("agent import").stdout.contains("`prompt`"));
    team.assert_a_clone_can_check_and_remove("MARK");
}

#[test]
fn a_hook_with_something_unknown_is_left_out_with_the_cause() {
    for (event, hook, cause) in [
        ("Later", json!({"command": "MARK"}), "no such event"),
        ("Stop", json!({"command": "MARK", "when": "x"}), "`when`"),
        ("SessionEnd", json!({"command": "MARK", "timeout": "5"}), "`timeout`"),
        ("Stop", json!({"command": "MARK", "args": [1]}), "`args`"),
        ("Stop", json!({"command": "MARK ${user_config.none}"}), "user_config.none"),
    ] {
        let (team, outcome) = with_hook(event, "", hook, "--verbose");
        assert!(!team.holds("MARK"));
        outcome.says(cause);
    }
}
