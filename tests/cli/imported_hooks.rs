//! A hook that was imported is adopted, as a server is.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

const SETTINGS: &str = "project/.claude/settings.json";

fn group(matcher: &str, command: &str) -> Value {
    json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]})
}

/// A project whose guard for the shell has been imported and synced.
fn imported(others: &[Value]) -> Sandbox {
    let team = Sandbox::new();
    let groups = [&[group("Bash", "echo OLD")], others].concat();
    team.write(SETTINGS, format!("{:#}\n", json!({"hooks": {"PreToolUse": groups}})));
    team.run("agent import").ok();
    team.run("agent sync").ok();
    team
}

fn change_it(team: &Sandbox) {
    team.write(MANIFEST, team.read(MANIFEST).replacen("echo OLD", "echo NEW", 1));
}

#[test]
fn a_change_replaces_the_old_command_in_any_clone() {
    let team = imported(&[]);
    team.assert_settled("sync");
    for machine in [&team.teammate(), &team] {
        machine.run("agent sync --check").ok();
        change_it(machine);
        machine.run("agent sync").ok().says("backup");
        let settings = machine.read(SETTINGS);
        assert!(settings.contains("NEW") && !settings.contains("OLD"), "{settings}");
        machine.assert_settled("sync");
    }
}

#[test]
fn each_hosts_form_is_adopted() {
    let entry = json!({"type": "command", "bash": "echo OLD"});
    for (file, text) in [
        (".cursor/hooks.json", json!({"version": 1, "hooks": {"stop": [{"command": "echo OLD"}]}})),
        (".github/hooks/mine.json", json!({"version": 1, "hooks": {"sessionStart": [entry]}})),
        (".gemini/settings.json", json!({"hooks": {"BeforeTool": [group("", "echo OLD")]}})),
    ] {
        let team = Sandbox::new();
        team.write(format!("project/{file}"), format!("{text:#}\n"));
        team.run("agent import").ok();
        team.run("agent sync").ok();
        let clone = team.teammate();
        change_it(&clone);
        clone.run("agent sync").ok();
        assert!(!clone.holds("echo OLD"), "{file}");
    }
}

#[test]
fn remove_takes_the_entry_out_and_uninstall_leaves_it() {
    let team = imported(&[]);
    let clone = team.teammate();
    team.local("uninstall all");
    assert_eq!(
        team.read_json(SETTINGS),
        json!({"hooks": {"PreToolUse": [group("Bash", "echo OLD")]}})
    );
    let said = clone.run("agent remove before-tool").ok().stdout;
    assert!(!clone.holds("echo OLD") && !said.contains("still runs"), "{said}");
}

#[test]
fn no_other_entry_is_taken_for_it() {
    // With one command for two kinds of tool, neither entry can be told from the other.
    let team = imported(&[group("WebFetch", "echo OLD")]);
    team.run("agent remove before-tool").ok().says("still runs");
    assert!(team.read(SETTINGS).contains("WebFetch"));

    let team = imported(&[]);
    team.write(SETTINGS, team.read(SETTINGS).replace("echo OLD", "echo OLD and more"));
    team.run("agent remove before-tool").ok();
    assert!(team.read(SETTINGS).contains("echo OLD and more"));
}

#[test]
fn a_lock_from_before_hooks_were_adopted_still_passes_the_check() {
    let team = imported(&[]);
    let lock = team.read(LOCK);
    let earlier: String = lock.split_inclusive('\n').filter(|line| !line.contains("OLD")).collect();
    assert_ne!(earlier, lock);
    team.write(LOCK, earlier);
    team.teammate().run("agent sync --check").ok();
}

#[test]
fn an_imported_guard_with_a_matcher_passes_in_ci() {
    imported(&[]).local("sync --locked");
}
