//! Targets that share files, installed, edited and removed in any order.

use std::collections::BTreeSet;

use crate::sandbox::{Node, Sandbox};

/// A seeded generator, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// The model: the set of installs, and a twin machine that gets the user's edits but never lwc.
#[test]
fn any_sequence_of_commands_and_edits_leaves_the_rest_working_and_ends_with_the_users_bytes() {
    let ids = Sandbox::new().ids();
    // CI tests the release build, which is quick enough for more seeds.
    let seeds = if std::env::var_os("LWC_UNDER_TEST").is_some() { 24 } else { 4 };
    for seed in 0..seeds {
        let (mut dice, sandbox, twin) = (Dice(seed), Sandbox::new(), Sandbox::new());
        for machine in [&sandbox, &twin] {
            match seed % 4 {
                0 => ["global", "local"].into_iter().for_each(|location| machine.move_in(location)),
                1 => machine.write("project/CLAUDE.md", "# Theirs\n"),
                2 => {
                    machine.write("project/AGENTS.md", "# Theirs\n");
                    machine.link("project/CLAUDE.md", "AGENTS.md");
                }
                _ => {}
            }
        }
        let files = twin.tree().into_iter().filter(|(_, node)| matches!(node, Node::File(_)));
        let files: Vec<_> = files.map(|(path, _)| path.to_str().unwrap().to_string()).collect();
        let mut installs = BTreeSet::new();
        for step in 0..40 {
            let mut install =
                (ids[dice.below(ids.len())].clone(), ["global", "local", "local"][dice.below(3)]);
            let action = if step >= 25 { 4 } else { dice.below(8) };
            if action >= 4
                && let Some(existing) = installs.iter().nth(dice.below(installs.len().max(1)))
            {
                install = Clone::clone(existing);
            }
            eprintln!("seed {seed}, step {step}: {action} {install:?}");
            let agent = |verb| {
                drop(
                    sandbox
                        .run(&format!("agent {verb} {} --location {}", install.0, install.1))
                        .ok(),
                )
            };
            match action {
                0..4 => {
                    agent("install");
                    installs.insert(install);
                }
                4 | 5 => {
                    agent("uninstall");
                    installs.remove(&install);
                }
                6 => drop(sandbox.run("agent refresh").ok()),
                _ if files.is_empty() => {}
                _ => {
                    let file = &files[dice.below(files.len())];
                    [&sandbox, &twin]
                        .into_iter()
                        .for_each(|machine| machine.edit(file, "heirs", "heirs_too"));
                }
            }
            for target in sandbox.targets("status") {
                let (id, location) =
                    (target["id"].as_str().unwrap(), target["location"].as_str().unwrap());
                let expected = if installs.iter().any(|install| *install == (id.into(), location)) {
                    "installed"
                } else {
                    "absent"
                };
                assert_eq!(target["state"], expected, "{id} {location}");
            }
        }
        for (id, location) in installs {
            sandbox.run(&format!("agent uninstall {id} --location {location}")).ok();
        }
        assert_eq!(sandbox.tree(), twin.tree(), "seed {seed}");
    }
}

#[test]
fn agents_md_holds_one_block_however_many_hosts_read_it() {
    let sandbox = Sandbox::new();
    sandbox.link("project/CLAUDE.md", "AGENTS.md");
    let before = sandbox.tree();
    sandbox.run("agent install all --location local").ok();
    assert_eq!(sandbox.read("project/AGENTS.md").matches("<!-- lwc:start -->").count(), 1);
    sandbox.run("agent uninstall codex --location local").ok().says("Kept in AGENTS.md for claude");
    sandbox.run("agent uninstall all --location local").ok();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_new_file_that_hides_the_users_from_another_host_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("project/CLAUDE.md", "# Theirs\n");
    let notes = sandbox.targets("install codex --location local")[0]["notes"].to_string();
    assert!(notes.contains("The new AGENTS.md hides CLAUDE.md from OpenCode"), "{notes}");
}

#[test]
fn an_override_file_made_after_the_install_gets_the_block_at_refresh() {
    let sandbox = Sandbox::new();
    sandbox.run("agent install codex --location local").ok();
    sandbox.write("project/AGENTS.override.md", "# Mine\n");
    assert_eq!(sandbox.state("codex", "local"), "partial");
    sandbox.run("agent refresh").ok();
    assert!(sandbox.read("project/AGENTS.override.md").contains("lwc_explore"));
    sandbox.run("agent uninstall codex --location local").ok();
    assert_eq!(sandbox.read("project/AGENTS.override.md"), "# Mine\n");
    assert!(!sandbox.path("project/AGENTS.md").exists());
}

#[test]
fn a_file_that_lwc_made_goes_once_it_only_hides_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write("project/CLAUDE.md", "# Theirs\n");
    let before = sandbox.tree();
    for line in ["install pi", "install codex", "refresh", "uninstall codex"] {
        sandbox.run(&format!("agent {line} -l local")).ok();
    }
    assert!(!sandbox.path("project/AGENTS.md").exists());
    assert_eq!(sandbox.state("pi", "local"), "installed");
    sandbox.run("agent uninstall pi -l local").ok();
    assert_eq!(sandbox.tree(), before);

    sandbox.run("agent install codex pi -l local").ok();
    sandbox.run("agent uninstall codex -l local").ok();
    assert_eq!(sandbox.files_with_block(), ["project/CLAUDE.md"]);
}

#[test]
fn two_hosts_that_need_different_entries_in_one_file_do_not_take_turns() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.mcp.json", "{}");
    sandbox.link("project/.cursor/mcp.json", "../.mcp.json");
    let before = sandbox.tree();
    sandbox.run("agent install claude cursor -l local").exits(1).says("`--skip mcp`");
    sandbox.run("agent install cursor -l local --skip mcp").ok();
    sandbox.run("agent status claude cursor --check").ok();
    let stamps = sandbox.stamps();
    sandbox.run("agent refresh").ok();
    assert_eq!(sandbox.stamps(), stamps);
    sandbox.run("agent uninstall all -l local").ok();
    assert_eq!(sandbox.tree(), before);
}
