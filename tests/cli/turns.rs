//! Commands that run at the same time take turns, and none undoes another's change.

use std::fs::File;
use std::io::Write;
use std::process::Child;

use crate::package_kit::{Author, team_with};
use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

fn start(team: &Sandbox, line: &str) -> Child {
    team.command(format!("agent {line}").split(' ')).spawn().unwrap()
}

fn finish(child: Child) {
    Outcome::from(child.wait_with_output().unwrap()).ok();
}

/// Returns once the command has the state folder's lock file open, and so has read its inputs.
#[cfg(target_os = "linux")]
fn wait_until_it_waits(child: &Child) {
    let is_waiting = || {
        let mut open = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        open.any(|file| file.path().read_link().is_ok_and(|path| path.ends_with("lwc/lock")))
    };
    let waits = (0..6000).find(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_waiting()
    });
    assert!(waits.is_some(), "the command never came to wait for its turn");
}

#[cfg(target_os = "linux")]
#[test]
fn commands_that_all_read_before_any_writes_lose_no_change() {
    let authors = ["p", "q", "r"].map(|name| Author::of_skills(name, &[name]));
    let team = team_with(&authors.each_ref());
    team.local("add acme/p --host claude");
    authors[0].write_skill("p", "Two.");
    authors[0].publish();

    let turn = File::open(team.path("state/lwc/lock")).unwrap();
    turn.lock().unwrap();
    let lines = ["sync", "update", "add acme/q", "sync", "add acme/r", "add --snippet -", "sync"];
    let mut children = lines.map(|line| start(&team, line));
    let snippet = br#"{"mcpServers": {"db": {"command": "db-server"}}}"#;
    children[5].stdin.take().unwrap().write_all(snippet).unwrap();
    children.iter().for_each(wait_until_it_waits);
    turn.unlock().unwrap();
    children.into_iter().for_each(finish);

    assert_eq!(team.skills(), ["p", "q", "r"]);
    assert!(team.read("project/.claude/skills/p/SKILL.md").contains("Two."));
    assert!(team.read(MANIFEST).contains("db-server"));
    team.local("sync --locked");
}

/// The test plays a command that has the turn, and whose files do not fit together until it ends.
#[cfg(target_os = "linux")]
#[test]
fn no_command_judges_by_half_of_anothers_commit() {
    let authors = ["p", "q"].map(|name| Author::of_skills(name, &[name]));
    for file in ["project/.claude/skills/p/SKILL.md", "project/.lwc/agents.lock", MANIFEST] {
        for line in
            ["add acme/q", "remove p", "sync", "sync --locked", "sync --check", "status --check"]
        {
            let team = team_with(&authors.each_ref());
            team.local("add acme/p --host claude");
            let whole = team.read(file);

            let turn = File::open(team.path("state/lwc/lock")).unwrap();
            turn.lock().unwrap();
            team.write(file, "<half>\n");
            let child = start(&team, line);
            wait_until_it_waits(&child);
            team.write(file, whole);
            turn.unlock().unwrap();
            finish(child);
            team.local("sync --locked");
        }
    }
}

#[test]
fn the_first_commands_on_a_machine_take_turns_too() {
    let authors = ["p", "q"].map(|name| Author::of_skills(name, &[name]));
    let team = team_with(&authors.each_ref());
    let lines = ["add acme/p --host claude", "add acme/q --host claude"];
    lines.map(|line| start(&team, line)).into_iter().for_each(finish);
    assert_eq!(team.skills(), ["p", "q"]);
    team.local("sync --locked");
}
