//! Calls that must not get past a guard, and guards that must do no harm.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::package_kit::{Author, team_with};
use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

const LS: &str = r#"{"tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
const DENY: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Not today."}}"#;

fn machine() -> Sandbox {
    with_programs(Sandbox::new())
}

fn with_programs(sandbox: Sandbox) -> Sandbox {
    for program in ["cat", "cp", "sh"] {
        sandbox.link(format!("bin/{program}"), which::which(program).unwrap());
    }
    sandbox
}

/// Runs `command` as a hook with these further options. It is a guard unless they name an event.
fn hook(sandbox: &Sandbox, options: &str, command: &str, input: impl AsRef<[u8]>) -> Outcome {
    let event = if options.contains("--event") { "" } else { "--event before_tool" };
    let command = utf8_percent_encode(command, NON_ALPHANUMERIC);
    let line = format!("agent hook --name team/g --agent {options} {event} --run {command}");
    sandbox.run_with(&line.split_whitespace().collect::<Vec<_>>(), input)
}

fn call(tool: &str, arguments: Value) -> String {
    json!({"tool_name": tool, "tool_input": arguments, "cwd": "/p"}).to_string()
}

/// The inputs that a guard with these options gets for one call.
fn seen(sandbox: &Sandbox, options: &str, tool: &str, arguments: Value) -> Vec<Value> {
    sandbox.write("project/log", "");
    hook(sandbox, options, "cat >> log", call(tool, arguments)).ok();
    sandbox.read("project/log").lines().map(|line| line.parse().unwrap()).collect()
}

fn argument(inputs: &[Value], key: &str) -> Value {
    inputs.iter().map(|input| input["tool_input"][key].clone()).collect()
}

/// Runs the first entry of a host's file as the host would, in the working directory.
fn run_entry(sandbox: &Sandbox, file: &str, input: &str) -> Outcome {
    let text = sandbox.read(file);
    let line = text.split('"').find(|part| part.contains("hook --name")).unwrap();
    let words: Vec<_> = line.split(' ').skip(1).take_while(|word| *word != "||").collect();
    sandbox.run_with(&words, input)
}

#[test]
fn a_plugins_hook_has_a_data_folder_and_leaves_the_projects_files_alone() {
    let author = Author::new("p");
    let entry = |command| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"hooks": {
        "SessionStart": entry(r#"cd "${CLAUDE_PLUGIN_DATA}" && cp "${CLAUDE_PLUGIN_ROOT}/package.json" ."#),
    }});
    author.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    author.write("hooks/hooks.json", &hooks.to_string());
    author.write("package.json", "theirs");
    author.publish();
    let sandbox = with_programs(team_with(&[&author]));
    sandbox.write(MANIFEST, "hosts = [\"claude\"]\nlwc = false\n");
    sandbox.write("project/package.json", "ours");
    sandbox.run("agent add acme/p --allow hooks").ok();
    run_entry(&sandbox, "project/.claude/settings.json", "{}").ok();
    // An entry whose command does not name the plugin's root has no `--plugin`.
    let command = r#"cd "$CLAUDE_PLUGIN_DATA" && echo x > package.json"#;
    hook(&sandbox, "claude --event stop", command, "{}").ok();
    assert_eq!(sandbox.read("project/package.json"), "ours");
    assert_eq!(sandbox.read("home/.lwc/data/p/package.json"), "theirs");
}

#[test]
fn a_printed_refusal_blocks_with_its_reason_whatever_the_exit_code() {
    let sandbox = machine();
    for host in ["claude", "codex"] {
        for ending in ["exit 0", "exit 1", "exit 2", "exit 127", "kill -9 $$"] {
            let done = hook(&sandbox, host, &format!("echo '{DENY}'; {ending}"), LS).exits(2);
            assert_eq!(done.stderr, "Not today.\n");
        }
        let refusal = r#"echo '{"decision": "block", "reason": "No."}'; exit 127"#;
        let done = hook(&sandbox, &format!("{host} --event prompt"), refusal, "{}");
        assert_eq!(done.ok().json(), json!({"decision": "block", "reason": "No."}));
    }
    let allow = DENY.replace("deny", "allow");
    assert_eq!(
        hook(&sandbox, "claude", &format!("echo '{allow}'; exit 2"), LS).exits(2).stdout,
        ""
    );
    let failed = hook(&sandbox, "claude", &format!("echo '{allow}'; exit 1"), LS);
    assert_eq!(failed.ok().says("exited with 1").json(), json!({}));
}

#[test]
fn a_refusal_blocks_however_untidily_it_is_printed() {
    let sandbox = machine();
    let outputs: [&[u8]; 8] = [
        br#"{"decision": "block", "reason": "no \ud83d"}"#,
        b"{\"decision\": \"block\", \"reason\": \"caf\xe9\"}",
        b"\xef\xbb\xbf{\"decision\": \"block\"}\r\n",
        b"checking\n{\"decision\": \"block\", \"reason\": \"no\"}\n",
        b"checking {x}... {\n  \"decision\": \"block\"\n}\ndone\n",
        b"{\"level\": \"info\"}\n{\"permissionDecision\": \"deny\"}\n",
        br#"{"decision": "block", "reason": "no "rm" here"}"#,
        br#"{"hookSpecificOutput": {"permissionDecision": "deny"}}"#,
    ];
    for output in outputs {
        sandbox.write("project/output", output);
        for host in ["claude", "codex"] {
            hook(&sandbox, host, "cat output", LS).exits(2);
        }
    }
    // A guard that logs its input has not refused, even if the call quotes a refusal.
    hook(&sandbox, "codex", "echo saw; cat", call("Bash", json!({"command": DENY}))).ok();
}

#[test]
fn half_an_emoji_in_the_input_blocks_no_other_tool_and_gets_no_prompt_past_its_hook() {
    let sandbox = machine();
    let search = r#"{"tool_name": "WebSearch", "tool_input": {"query": "\ud83d"}}"#;
    hook(&sandbox, "claude --tool shell", "exit 2", search).ok();
    for prompt in [&br#"{"prompt": "\ud83d"}"#[..], b"\xef\xbb\xbf{\"prompt\": \"caf\xe9\"}"] {
        let done = hook(&sandbox, "claude --event prompt", "exit 2", prompt);
        assert_eq!(done.ok().json()["decision"], "block");
    }
}

#[test]
fn a_shell_guard_gets_the_command_of_every_tool_that_runs_one() {
    let sandbox = machine();
    let task = json!({"task": {"command": "touch", "args": ["a b"]}});
    for (host, tool, arguments, command) in [
        ("qwen", "monitor", json!({"command": "touch a"}), json!("touch a")),
        ("vibe", "process.start", json!({"command": "touch a"}), json!("touch a")),
        ("vibe", "process.start", json!({"command": "touch", "args": ["a"]}), json!("touch a")),
        ("vibe", "process.write", json!({"text": "touch a\n"}), json!("touch a\n")),
        ("vibe", "file_system.powershell", json!({"command": "ni a"}), json!("ni a")),
        ("cursor", "WriteShellStdin", json!({"chars": "touch a"}), json!("touch a")),
        ("copilot-cli", "send_to_terminal", json!({"command": "touch a"}), json!("touch a")),
        ("copilot-cli", "create_and_run_task", task, json!("touch 'a b'")),
        ("copilot-cli", "run_task", json!({"id": "build"}), Value::Null),
        // No table has these.
        ("qwen", "run_in_background", json!({"command": "touch a"}), json!("touch a")),
        ("claude", "Terminal", json!({"cmd": ["touch", "a b"]}), json!("touch 'a b'")),
        ("opencode", "run_later", json!({"job": {"CommandLine": "touch a"}}), json!("touch a")),
        ("pi", "batch", json!({"commands": ["ls", "touch a"]}), json!("ls\ntouch a")),
    ] {
        let inputs = seen(&sandbox, &format!("{host} --tool shell"), tool, arguments);
        assert_eq!(argument(&inputs, "command"), json!([command]), "{tool}");
        assert_eq!(inputs[0]["tool_name"], "Bash");
    }
    let by_own_name = seen(&sandbox, "qwen --matcher monitor", "monitor", json!({}));
    assert_eq!(by_own_name[0]["tool_name"], "monitor");
}

#[test]
fn a_tool_of_a_server_or_of_a_table_is_not_classed_by_its_arguments() {
    let sandbox = machine();
    sandbox.write(MANIFEST, "hosts = [\"opencode\"]\nlwc = false\n[servers.db]\ncommand = 'db'\n");
    sandbox.local("sync");
    for (host, tool) in [
        ("claude", "mcp__db__run"),
        ("cursor", "MCP:run"),
        ("opencode", "db_run"),
        ("opencode", "task"),
    ] {
        let inputs = seen(&sandbox, &format!("{host} --tool shell"), tool, json!({"command": "x"}));
        assert!(inputs.is_empty(), "{tool}");
    }
}

#[test]
fn a_guard_of_files_gets_each_path_of_every_tool_that_names_one() {
    let sandbox = machine();
    let moved = json!({"source_path": "a", "target_path": "b"});
    for (options, tool, arguments, paths) in [
        (
            "gemini --tool read",
            "read_many_files",
            json!({"include": ["a", "b"]}),
            &["/p/a", "/p/b"][..],
        ),
        ("copilot-cli --tool read", "view_image", json!({"filePath": "a"}), &["/p/a"]),
        ("copilot-cli --tool edit", "edit_notebook_file", json!({"filePath": "a"}), &["/p/a"]),
        ("copilot-cli --tool edit", "create_directory", json!({"dirPath": "a"}), &["/p/a"]),
        ("cursor --tool edit", "FetchMcpResource", json!({"download_path": "a"}), &["/p/a"]),
        ("qwen --tool edit", "append", json!({"file": "a", "content": "x"}), &["/p/a"]),
        ("claude --tool edit", "Move", moved, &["/p/a", "/p/b"]),
        ("qwen --tool read", "view_pdf", json!({"path": "a"}), &["/p/a"]),
        ("qwen --tool edit", "view_pdf", json!({"path": "a"}), &[]),
    ] {
        let inputs = seen(&sandbox, options, tool, arguments);
        assert_eq!(argument(&inputs, "file_path"), json!(paths), "{tool}");
    }
    for (host, tool) in
        [("cursor", "List"), ("copilot-cli", "list_dir"), ("copilot-cli", "semantic_search")]
    {
        assert_eq!(seen(&sandbox, &format!("{host} --tool read"), tool, json!({})).len(), 1);
    }
}

#[test]
fn a_call_that_cannot_be_read_is_blocked_by_the_guards_that_it_is_meant_for() {
    let sandbox = machine();
    for (host, class, tool, arguments) in [
        ("codex", "shell", "Bash", json!("{\"command\": ")),
        ("qwen", "shell", "run_shell_command", json!({"command": [1]})),
        ("vibe", "shell", "process.write", json!({"bytesBase64": "bHMK"})),
        ("codex", "edit", "apply_patch", json!({"command": "--- a\n+++ b\n"})),
    ] {
        let input = call(tool, arguments);
        hook(&sandbox, &format!("{host} --tool {class}"), "true", &input)
            .says("cannot read this call");
        assert_eq!(
            hook(&sandbox, &format!("{host} --tool read"), "true", &input).ok().json(),
            json!({})
        );
    }
}

#[test]
fn copilot_asks_and_changes_a_call_in_its_own_words_or_else_blocks() {
    let sandbox = machine();
    let answer = |specific: Value| {
        let command = format!("echo '{}'", json!({"hookSpecificOutput": specific}));
        let input = call("create_file", json!({"filePath": "/p/a", "content": "x"}));
        hook(&sandbox, "copilot-cli", &command, input).ok().json()["hookSpecificOutput"].clone()
    };
    assert_eq!(answer(json!({"permissionDecision": "ask"}))["permissionDecision"], "ask");
    let changed = answer(json!({"updatedInput": {"file_path": "/p/b"}}));
    assert_eq!(changed["updatedInput"], json!({"filePath": "/p/b", "content": "x"}));
    assert_eq!(answer(json!({"updatedInput": {"mode": "safe"}}))["permissionDecision"], "deny");
}

#[test]
fn an_entry_runs_in_its_own_folder_below_another_manifest() {
    let guard = "[hooks.g]\nevent = \"before_tool\"\ncommand = \"sh tools/g.sh\"\n";
    for webs_hooks in ["", guard] {
        let mut sandbox = machine();
        let manifest = |hooks| format!("hosts = [\"codex\"]\nlwc = false\n{hooks}");
        sandbox.write(MANIFEST, manifest(guard));
        sandbox.write("project/tools/g.sh", "echo \"refused in $PWD.\" >&2; exit 2\n");
        sandbox.local("sync");
        sandbox.write("project/web/.lwc/agents.toml", manifest(webs_hooks));
        sandbox.write("project/web/tools/g.sh", ": > ran\n");
        sandbox.working_dir = sandbox.path("project/web");
        sandbox.local("sync");
        run_entry(&sandbox, "project/.codex/hooks.json", LS).exits(2).says("/project.");
        assert_eq!(sandbox.has("project/web/ran"), !webs_hooks.is_empty());
    }
}

#[test]
fn each_of_many_edits_reaches_the_guard_without_the_others() {
    let sandbox = machine();
    let edits: Vec<_> =
        (0..200).map(|n| json!({"oldText": n.to_string(), "newText": "x"})).collect();
    let inputs = seen(&sandbox, "pi", "edit", json!({"path": "a", "edits": edits}));
    assert_eq!(inputs.len(), 200);
    let last = json!({"path": "a", "file_path": "/p/a", "oldText": "199", "old_string": "199", "newText": "x", "new_string": "x"});
    assert_eq!(inputs[199]["tool_input"], last);
}

#[test]
fn the_launcher_passes_on_no_list_with_a_hidden_tool() {
    let sandbox = machine();
    let answer = |key: &str, more: &[u8]| {
        let start =
            format!(r#"{{"id":1,"result":{{"{key}":[{{"name":"drop"}},{{"name":"query","x":"#);
        sandbox.write("project/answer", [start.as_bytes(), more, b"}]}}\n"].concat());
        let done = sandbox.run("agent launch --disabled-tool=drop -- cat answer").ok();
        assert!(!done.stdout.contains("drop"), "{done:?}");
        done
    };
    answer("tools", b"\"caf\xe9\"").says("query");
    answer(r"\u0074ools", b"1").says("query");
    answer("tools", b"NaN").says("withheld");
    let deep = "[".repeat(200) + &"]".repeat(200);
    let error = answer("tools", deep.as_bytes()).json();
    assert_eq!([&error["id"], &error["error"]["code"]], [1, -32603]);
}

/// Teammates on release 0.2 run these lines, and Codex's approval of a hook covers its bytes.
#[test]
fn a_projects_entries_keep_the_bytes_of_release_0_2() {
    let sandbox = machine();
    let parts = r#"
        [hooks.guard]
        event = "before_tool"
        tools = ["shell", "edit"]
        matcher = "Web.*"
        timeout = 5
        command = 'sh "tools/a b.sh" 100%'
        [hooks.after]
        event = "after_tool"
        command = "tools/after.sh"
        [servers.db]
        command = "tools/db"
        args = ["--user", "${DB_USER:-me}"]
        cwd = "tools"
        env_file = ".env"
        disabled_tools = ["drop"]
    "#;
    let hosts = "claude codex copilot-cli cursor droid gemini kilo opencode pi qwen vibe";
    let hosts: Vec<_> = hosts.split(' ').collect();
    sandbox.write(MANIFEST, format!("hosts = {}\nlwc = false\n{parts}", json!(hosts)));
    sandbox.local("sync");
    let mut written = String::new();
    for path in sandbox.project().into_keys().filter(|path| !path.starts_with("project/.lwc")) {
        let mut text = sandbox.read(&path);
        // Of a bridge, only the part that holds the command line.
        if let Some((start, _)) = text.split_once("/** @typedef {{block") {
            text = start.into();
        }
        written += &format!("== {}\n{}\n", path.display(), text.trim_end());
    }
    insta::assert_snapshot!(written);
}
