//! A committed setting that keeps a host from running the team's guard fails `sync --locked`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const GUARD: &str = "[hooks.g]\nevent = 'before_tool'\ncommand = 'guard'\n";

fn team(host: &str, parts: &str) -> Sandbox {
    let team = Sandbox::with_git();
    team.write(MANIFEST, format!("hosts = ['{host}']\nlwc = false\n{parts}"));
    team.local("sync");
    team
}

/// Sets a top-level key of a JSON file in the project, which need not exist.
fn set(team: &Sandbox, file: &str, key: &str, value: Value) {
    let path = format!("project/{file}");
    let mut settings = if team.has(&path) { team.read_json(&path) } else { json!({}) };
    settings[key] = value;
    team.write(path, format!("{settings:#}\n"));
}

#[test]
fn each_hosts_switch_fails_a_clone() {
    let geminis = "lwc agent hook --name team/g --agent gemini --event before_tool --run guard";
    let vscode = ".vscode/settings.json";
    for (host, file, key, value) in [
        ("claude", ".claude/settings.json", "disableAllHooks", json!(true)),
        ("claude", ".claude/settings.local.json", "disableAllHooks", json!(true)),
        ("copilot-cli", ".github/copilot/settings.json", "disableAllHooks", json!(true)),
        ("copilot-cli", ".claude/settings.json", "disableAllHooks", json!(true)),
        ("copilot-cli", ".github/hooks/lwc-hooks.json", "disableAllHooks", json!(true)),
        ("copilot-vscode", vscode, "chat.useHooks", json!(false)),
        ("copilot-vscode", vscode, "chat.hookFilesLocations", json!({".github/hooks": false})),
        ("droid", ".factory/hooks.json", "hooksDisabled", json!(true)),
        ("droid", ".factory/settings.json", "hooks", json!({"hooksDisabled": true})),
        ("gemini", ".gemini/settings.json", "hooksConfig", json!({"enabled": false})),
        ("gemini", ".gemini/settings.json", "hooksConfig", json!({"disabled": [geminis]})),
        ("opencode", "opencode.json", "plugins", json!(["-lwc-hook.team.g.local"])),
        ("pi", ".pi/settings.json", "extensions", json!(["!extensions/*"])),
        ("pi", ".pi/settings.json", "extensions", json!(["-extensions/lwc-hook.team.g.js"])),
        ("qwen", ".qwen/settings.json", "disableAllHooks", json!(true)),
    ] {
        let team = team(host, GUARD);
        set(&team, file, key, value);
        team.clone_with("").run("agent sync --locked").exits(1).says("runs no guard").says(file);
    }
    for key in ["hooks", "codex_hooks"] {
        let team = team("codex", GUARD);
        team.write("project/.codex/config.toml", format!("[features]\n{key} = false\n"));
        team.clone_with("").run("agent sync --locked").exits(1).says(&format!("features.{key}"));
    }
}

#[test]
fn a_switch_passes_if_it_is_one_persons_or_leaves_every_guard_on() {
    let personal = team("claude", GUARD);
    personal.write("project/.gitignore", "settings.local.json\n");
    set(&personal, ".claude/settings.local.json", "disableAllHooks", json!(true));
    personal.write("home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    personal.local("sync --locked");

    let without_guard = team("claude", &GUARD.replace("before_tool", "stop"));
    set(&without_guard, ".claude/settings.json", "disableAllHooks", json!(true));
    without_guard.local("sync --locked");

    let others = team("pi", GUARD);
    set(&others, ".pi/settings.json", "extensions", json!(["!extensions/other-*", "-builtin:mcp"]));
    others.local("sync --locked");
}
