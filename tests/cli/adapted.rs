//! What formatters and users make of our text and commands, and what stays theirs.

use std::fs;

use crate::sandbox::{Sandbox, program_under_test};

#[test]
fn a_formatters_work_is_settled_here_and_in_a_clone_and_goes_whole() {
    let sandbox = Sandbox::new();
    sandbox.local("install claude pi kiro");
    for path in sandbox.project().into_keys() {
        let text = sandbox.read(&path);
        let formatted = match path.extension().unwrap().to_str().unwrap() {
            "md" => text
                .replace("\n- ", "\n* ")
                .replace("|---|", "| :-- |")
                .replace("description: ", "description: >\n  "),
            "js" => text
                .replace("\"node:child_process\";", "'node:child_process'")
                .replace("\n  ", "\n\t"),
            "json" => text.replace("\n  ", "\n\t"),
            _ => continue,
        };
        assert_ne!(formatted, text, "{path:?}");
        sandbox.write(&path, formatted);
    }
    for sandbox in [sandbox.teammate(), sandbox] {
        sandbox.assert_settled("refresh");
        sandbox.local("uninstall all");
        assert_eq!(sandbox.tree(), Sandbox::new().tree());
        // Only the meaning vouched for the formatted text.
        assert!(sandbox.backups().concat().contains("* Call"));
    }
}

#[test]
fn a_full_path_or_a_guard_stays_in_every_host() {
    // Zoo Code's own files name no command: the user pastes its server into the editor.
    for id in Sandbox::new().ids().into_iter().filter(|id| id != "zoo") {
        let sandbox = Sandbox::new();
        let before = sandbox.tree();
        let changes = sandbox.targets(&format!("install {id}"))[0]["changes"].clone();
        let installed = sandbox.tree();
        for path in
            changes.as_array().unwrap().iter().map(|change| change["path"].as_str().unwrap())
        {
            let text = sandbox
                .read(path)
                .replace("lwc agent hook --", "! command -v lwc || /opt/lwc agent hook --");
            let text = text.replace("command: ! ", "command: true && ! ");
            let commands = [
                "\"command\": \"lwc\"",
                "command = \"lwc\"",
                "command: lwc\n",
                "cmd: lwc\n",
                "[\"lwc\", ",
            ];
            let with_path = |text: String, command: &&str| {
                text.replace(command, &command.replace("lwc", "/opt/lwc"))
            };
            sandbox.write(path, commands.iter().fold(text, with_path));
        }
        let adapted = sandbox.tree();
        assert_ne!(adapted, installed, "{id}");
        sandbox.run(&format!("agent status {id} --check")).ok();
        sandbox.run("agent refresh").ok();
        assert_eq!(sandbox.tree(), adapted, "{id}");
        sandbox.run(&format!("agent uninstall {id}")).ok();
        assert_eq!(sandbox.tree(), before, "{id}");
    }
}

#[test]
fn doctor_runs_no_command_line_of_a_projects_file() {
    let sandbox = Sandbox::new();
    sandbox.local("install claude");
    sandbox.fake_host("planted", "");
    sandbox.link("project/tools/lwc", sandbox.path("bin/planted"));
    sandbox.edit("project/.claude/settings.json", "\"lwc agent", "\"planted; lwc agent");
    sandbox.edit("project/.mcp.json", "\"command\": \"lwc\"", "\"command\": \"tools/lwc\"");
    sandbox.fake_host("claude", "");
    sandbox.local("doctor claude --verbose").says("answers in the host's envelope");
    assert!(!sandbox.has("asked"));
}

#[test]
fn a_command_given_at_install_is_written_remembered_checked_and_can_be_taken_back() {
    let sandbox = Sandbox::new();
    let program = sandbox.path("my tools/lwc");
    sandbox.link(&program, program_under_test());
    let before = sandbox.tree();
    sandbox.run("agent install all").ok();
    let bare = sandbox.tree();
    sandbox.run_with(&["agent", "install", "all", "--command", program.to_str().unwrap()], "").ok();
    assert_eq!(
        sandbox.read_json("home/.claude.json")["mcpServers"]["lwc"]["command"],
        program.to_str().unwrap()
    );
    assert!(sandbox.read("home/.pi/agent/extensions/lwc.js").contains("my tools/lwc"));
    let hook = sandbox.read_json("home/.codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]
        ["command"]
        .take();
    assert!(sandbox.shell(hook.as_str().unwrap(), "{}").contains("LWC_READINESS"));

    let with_path = sandbox.tree();
    fs::remove_file(sandbox.path("home/.codex/hooks.json")).unwrap();
    sandbox.run("agent refresh").ok();
    assert_eq!(sandbox.tree(), with_path);
    sandbox.run("agent doctor cursor --verbose").ok().says("my tools/lwc");

    sandbox.run("agent install all --command lwc").ok();
    assert_eq!(format!("{:?}", sandbox.tree()).len(), format!("{bare:?}").len());
    sandbox.run("agent uninstall all").ok();
    assert_eq!((sandbox.tree(), sandbox.backups()), (before, vec![]));
}

#[test]
fn a_command_that_could_not_stay_text_or_would_be_committed_is_refused() {
    let sandbox = Sandbox::new();
    for options in ["/a;b/lwc", "/$HOME/lwc", "/opt/other", "/opt/lwc -l local"] {
        sandbox.run(&format!("agent install claude --command {options}")).exits(2);
    }
    assert_eq!(sandbox.tree(), Sandbox::new().tree());
}

#[test]
fn uninstall_leaves_no_link_to_a_file_of_ours_that_was_moved() {
    const SKILL: &str = "home/.claude/skills/using-lwc/SKILL.md";
    let sandbox = Sandbox::new();
    sandbox.run("agent install claude").ok();
    fs::rename(sandbox.path(SKILL), sandbox.path("home/SKILL.md")).unwrap();
    sandbox.link(SKILL, sandbox.path("home/SKILL.md"));
    sandbox.run("agent uninstall claude").ok();
    assert_eq!(sandbox.tree(), Sandbox::new().tree());
}

#[test]
fn a_key_that_the_users_hooks_need_stays_in_a_file_that_moved_behind_a_link() {
    const HOOKS: &str = "home/.cursor/hooks.json";
    let sandbox = Sandbox::new();
    sandbox.run("agent install cursor").ok();
    let mut hooks = sandbox.read_json(HOOKS);
    hooks["hooks"]["stop"] = serde_json::json!([{"command": "true"}]);
    sandbox.write("home/dotfiles/hooks.json", hooks.to_string());
    fs::remove_file(sandbox.path(HOOKS)).unwrap();
    sandbox.link(HOOKS, "../dotfiles/hooks.json");
    sandbox.run("agent uninstall cursor").ok();
    assert_eq!(sandbox.read(HOOKS), r#"{"version":1,"hooks":{"stop":[{"command":"true"}]}}"#);
}
