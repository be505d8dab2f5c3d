//! A team's life in git: edits, clones, pulls, merges, resets and other people's ignore rules.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

const SOURCE: &str = "project/tools/deploy";
const COPY: &str = "project/.claude/skills/deploy";
const WITH_SKILL: &str = "hosts = ['claude']\nskills = ['tools/deploy']\n";

fn with_skill(files: &[(&str, &str)]) -> Sandbox {
    let team = Sandbox::with_git();
    team.write_skill(SOURCE, "One.\n\nTwo.\n\nThree.");
    files.iter().for_each(|(name, text)| team.write(format!("{SOURCE}/{name}"), text));
    team.write(MANIFEST, WITH_SKILL);
    team.local("sync");
    team
}

#[test]
fn any_change_of_a_sources_bytes_reaches_the_copy_also_in_a_clone() {
    for (name, old, new) in [
        ("run.js", r#"RegExp("\d+");"#, r#"RegExp("\\d+");"#),
        ("a.md", "- one\n", "* one\n"),
        ("a.json", "{\"a\":1}", "{ \"a\": 1 }"),
        ("run.sh", "echo\r\n", "echo\n"),
    ] {
        let team = with_skill(&[(name, old)]);
        for sandbox in [team.clone_with(""), team] {
            sandbox.write(format!("{SOURCE}/{name}"), new);
            sandbox.run("agent sync --check").exits(1);
            sandbox.local("sync");
            assert_eq!(sandbox.read(format!("{COPY}/{name}")), new);
        }
    }
}

#[test]
fn text_that_markdown_does_not_render_is_an_edit_of_the_copy() {
    let team = with_skill(&[]);
    team.edit(&format!("{COPY}/SKILL.md"), "Three.", "Three.\n\n[//]: # (Staging first.)");
    team.run("agent sync --check").exits(1).says("has been edited");
}

#[test]
fn a_formatted_copy_stays_until_its_source_changes_and_is_then_backed_up() {
    let team = with_skill(&[("a.md", "- one\n")]);
    team.write(format!("{COPY}/a.md"), "* one\n");
    team.assert_settled("sync");
    team.write(format!("{SOURCE}/a.md"), "- two\n");
    team.local("sync");
    assert_eq!(
        (team.read(format!("{COPY}/a.md")), team.backups()),
        ("- two\n".into(), vec!["* one\n".into()])
    );
}

#[test]
fn an_address_that_ends_in_lwc_is_no_path_to_lwc() {
    let team = Sandbox::with_git();
    team.write(MANIFEST, "hosts = ['claude']\n[servers.crm]\nurl = 'https://old.example/lwc'\n");
    team.local("sync");
    let clone = team.clone_with("");
    clone.edit(MANIFEST, "old.", "new.");
    clone.local("sync");
    assert!(clone.read("project/.mcp.json").contains("new.example"));
}

#[test]
fn what_git_merged_from_two_versions_of_a_copy_is_still_lwcs() {
    for refreshes in [true, false] {
        let team = with_skill(&[]);
        let edit = |old, new| {
            team.edit(&format!("{SOURCE}/SKILL.md"), old, new);
            team.local("sync");
            team.commit();
        };
        team.commit();
        team.git("checkout -qb other");
        edit("One", "First");
        team.git("checkout -q -");
        edit("Three", "Third");
        team.try_git("merge other").exits(1);
        if refreshes {
            team.local("refresh");
            team.local("sync --check");
        }
        edit("Two", "Second");
        assert_eq!(team.read(format!("{COPY}/SKILL.md")), team.read(format!("{SOURCE}/SKILL.md")));
    }
}

#[test]
fn a_copy_that_one_branch_made_follows_what_the_other_did_to_its_source() {
    for drops_it in [true, false] {
        let team = with_skill(&[("old.md", "Old.\n")]);
        team.write(MANIFEST, WITH_SKILL.replace('\n', "\n\n"));
        team.commit();
        team.git("checkout -qb other");
        team.edit(MANIFEST, "'claude'", "'claude', 'kiro'");
        team.local("sync");
        team.commit();
        team.git("checkout -q -");
        if drops_it {
            team.edit(MANIFEST, "'tools/deploy'", "");
        } else {
            fs::rename(
                team.path(format!("{SOURCE}/old.md")),
                team.path(format!("{SOURCE}/new.md")),
            )
            .unwrap();
        }
        team.local("sync");
        team.commit();
        team.git("merge -q --no-edit other");
        let clone = team.clone_with("");
        clone.local("sync");
        assert!(!clone.has("project/.kiro/skills/deploy/old.md"));
        assert_eq!(clone.has("project/.kiro/skills/deploy/new.md"), !drops_it);
    }
}

#[test]
fn a_teammates_own_ignore_rules_change_no_committed_byte() {
    for rules in ["home/.config/git/ignore", "project/.git/info/exclude"] {
        let team = with_skill(&[("check.sql", "select 1;\n"), ("lib/h.py", "")]);
        let clone = team.clone_with("");
        clone.write(rules, "*.sql\nlib/\n.claude\n.mcp.json\n");
        clone.write(format!("{SOURCE}/mine.sql"), "");
        clone.assert_settled("sync");
    }
}

#[test]
fn no_rule_ignores_a_source_that_is_tracked() {
    let team = Sandbox::with_git();
    team.write_skill(COPY, "Go.");
    team.commit();
    team.write("project/.gitignore", ".claude\n");
    team.write(MANIFEST, "hosts = ['codex']\nskills = ['.claude/skills/deploy']\n");
    team.local("sync");
    assert!(team.has("project/.agents/skills/deploy/SKILL.md"));
}

#[test]
fn a_linked_worktree_copies_no_file_that_the_repository_excludes() {
    let mut team = Sandbox::with_git();
    team.write("project/.git/info/exclude", "*.private.md\n");
    team.write(MANIFEST, "hosts = ['codex']\ninstructions = ['me.private.md']\n");
    team.commit();
    team.git("worktree add -q ../second");
    team.working_dir = team.path("second");
    team.write("second/me.private.md", "My salary.\n");
    team.run("agent sync").exits(1).says("ignored by git");
    assert!(!team.has("second/AGENTS.md"));
}

#[test]
fn a_personal_file_moves_no_committed_byte_and_hides_no_rule_in_silence() {
    let team = Sandbox::with_git();
    team.write("project/.gitignore", "CLAUDE.local.md\nAGENTS.override.md\n");
    team.write("project/rules.md", "Prune first.\n");
    team.write(MANIFEST, "hosts = ['claude', 'codex']\ninstructions = ['rules.md']\n");
    team.local("sync");
    assert_eq!(team.read("project/.claude/rules/lwc-agents.md"), "@../../AGENTS.md\n");
    for personal in ["CLAUDE.local.md", "AGENTS.override.md"] {
        team.write(format!("project/{personal}"), "Mine.\n");
        team.assert_settled("sync");
    }
    team.local("status --json").says("Your AGENTS.override.md, which git ignores");
}

#[test]
fn a_new_agents_md_does_not_hide_the_users_rules_from_a_host() {
    let team = Sandbox::with_git();
    team.write("project/CLAUDE.md", "Prune first.\n");
    team.write(MANIFEST, "hosts = ['claude', 'codex', 'opencode']\n");
    let before = team.project();
    team.local("sync");
    assert_eq!(team.read_json("project/opencode.json")["instructions"][0], "CLAUDE.md");
    team.assert_settled("sync");
    team.local("uninstall all");
    assert_eq!(team.project(), before);
}

#[test]
fn after_a_pull_a_file_that_git_ignores_follows_the_manifest() {
    let team = Sandbox::with_git();
    team.write("project/.gitignore", ".vscode/\n");
    team.write(MANIFEST, "hosts = ['copilot-vscode']\n[servers.db]\ncommand = 'db'\n[servers.web]\ncommand = 'one'\n");
    team.local("sync");
    let clone = team.clone_with("");
    clone.local("sync");
    team.write(MANIFEST, "hosts = ['copilot-vscode']\n[servers.web]\ncommand = 'two'\n");
    team.local("sync");
    team.commit();
    clone.git("pull -q");
    clone.local("refresh");
    assert_eq!(clone.read(LOCK), team.read(LOCK));
    clone.local("sync");
    assert_eq!(clone.project(), team.project());
}

#[test]
fn the_files_that_a_reset_leaves_behind_go_with_the_next_sync() {
    let team = with_skill(&[]);
    team.write(MANIFEST, "hosts = ['claude']\n");
    team.local("sync");
    team.commit();
    let before = team.project();
    team.write(MANIFEST, WITH_SKILL.replace("'claude'", "'claude', 'kiro'"));
    team.local("sync");
    team.git("reset -q --hard");
    team.local("sync");
    assert_eq!(team.project(), before);
}

#[test]
fn the_receipts_of_another_branch_take_nothing_from_this_one() {
    let team = Sandbox::with_git();
    team.write_skill(COPY, "Go.");
    team.write(
        "project/.mcp.json",
        r#"{"mcpServers": {"db": {"type": "stdio", "command": "db"}}}"#,
    );
    team.commit();
    let before = team.project();
    team.git("checkout -qb try");
    team.git("mv .claude/skills tools");
    team.git("rm -q .mcp.json");
    team.write(MANIFEST, format!("{WITH_SKILL}[servers.db]\ncommand = 'db'\n"));
    team.local("sync");
    team.commit();
    team.git("checkout -q -");
    team.local("uninstall all --yes");
    assert_eq!(team.project(), before);
}

#[test]
fn what_was_there_empty_is_there_after_a_teammates_uninstall() {
    for (file, text) in [
        (".claude/settings.json", "{\"permissions\": {\"allow\": []}}\n"),
        (".claude/settings.json", "{ }"),
        (".mcp.json", "{\n  \"mcpServers\": {}\n}\n"),
        (".codex/config.toml", ""),
        ("AGENTS.md", ""),
    ] {
        let team = Sandbox::with_git();
        team.write(format!("project/{file}"), text);
        let before = team.project();
        team.local("install claude codex");
        let clone = team.clone_with("");
        clone.assert_settled("refresh");
        clone.local("uninstall all");
        assert_eq!(clone.project(), before, "{file}");
    }
}

#[test]
fn a_file_of_a_skill_becomes_a_folder_and_back() {
    let team = with_skill(&[("run", "echo\n")]);
    let first = team.project();
    fs::remove_file(team.path(format!("{SOURCE}/run"))).unwrap();
    team.write(format!("{SOURCE}/run/main.sh"), "echo\n");
    team.run("agent sync --check").exits(1);
    team.local("sync");
    assert_eq!(team.read(format!("{COPY}/run/main.sh")), "echo\n");
    let clone = team.clone_with("");
    fs::remove_dir_all(clone.path(format!("{SOURCE}/run"))).unwrap();
    clone.write(format!("{SOURCE}/run"), "echo\n");
    clone.local("sync");
    assert_eq!(clone.project(), first);
}

#[test]
fn a_clone_without_links_or_with_other_line_ends_is_settled() {
    let team = with_skill(&[]);
    team.write("project/lib/count.py", "print(42)\n");
    team.link(format!("{SOURCE}/count.py"), "../../lib/count.py");
    team.write(format!("{SOURCE}/prices.csv"), b"item;price\ncaf\xe9;2\n");
    team.local("sync");
    for option in ["core.symlinks=false", "core.autocrlf=true"] {
        let clone = team.clone_with(&format!("-c {option}"));
        clone.local("sync --check");
        clone.assert_settled("sync");
    }
}

#[test]
fn where_git_sees_no_run_bits_the_index_has_the_sources_and_the_copys_is_asked_for() {
    let team = with_skill(&[]);
    team.git("config core.fileMode false");
    team.write(format!("{SOURCE}/run"), "#!/bin/sh\n");
    team.git("add --chmod=+x tools/deploy/run");
    team.local("sync").says("--chmod=+x");
    assert_ne!(
        team.path(format!("{COPY}/run")).metadata().unwrap().permissions().mode() & 0o100,
        0
    );
}

#[test]
fn uninstall_all_names_the_host_that_was_installed() {
    let team = Sandbox::with_git();
    team.local("install codex");
    let changed = team
        .targets("uninstall all -l local")
        .into_iter()
        .filter(|target| target["changes"][0].is_object());
    assert_eq!(changed.map(|target| target["id"].clone()).collect::<Vec<_>>(), ["codex"]);
}

#[test]
fn a_toml_file_does_not_begin_with_a_blank_line_once_its_first_table_goes() {
    let team = Sandbox::with_git();
    team.write(MANIFEST, "hosts = ['codex']\n[servers.db]\ncommand = 'db'\n");
    team.local("sync");
    team.edit(MANIFEST, "\n", "\nlwc = false\n");
    team.local("sync");
    assert!(team.read("project/.codex/config.toml").starts_with('['));
}

#[test]
fn a_sync_ends_as_a_fresh_one_after_lwc_or_a_host_has_left() {
    let with_instructions =
        |hosts: &str, more: &str| format!("hosts = [{hosts}]\ninstructions = ['team.md']\n{more}");
    let both = "'copilot-vscode', 'opencode'";
    for (own_file, before, command, after) in [
        (
            "CLAUDE.md",
            with_instructions(both, ""),
            "status",
            with_instructions(both, "lwc = false"),
        ),
        (
            "README.md",
            with_instructions("'copilot-vscode', 'kiro'", ""),
            "uninstall copilot-vscode",
            with_instructions("'kiro'", ""),
        ),
    ] {
        let [team, fresh] = [&before, &after].map(|manifest| {
            let sandbox = Sandbox::new();
            sandbox.write(format!("project/{own_file}"), "Be brief.\n");
            sandbox.write("project/team.md", "Use tabs.\n");
            sandbox.write(MANIFEST, manifest);
            sandbox.local("sync");
            sandbox
        });
        team.local(command);
        team.write(MANIFEST, after);
        team.local("sync");
        assert_eq!(team.project(), fresh.project());
    }
}

#[test]
fn a_clones_check_passes_whether_or_not_a_links_target_was_committed() {
    let team = Sandbox::with_git();
    team.write(MANIFEST, "hosts = ['claude']\ninstructions = ['docs/rules.md']\n");
    team.write("project/docs/rules.md", "[a](notes.md), [b](own.md), [c](src/a.rs), [d](url)\n");
    team.write("project/.gitignore", "own.md\n");
    for file in ["docs/notes.md", "docs/own.md", "src/a.rs"] {
        team.write(format!("project/{file}"), "");
    }
    team.local("sync");
    assert!(team.holds("[a](docs/notes.md), [b](docs/own.md), [c](src/a.rs), [d](url)"));
    fs::remove_file(team.path("project/docs/notes.md")).unwrap();
    team.clone_with("").local("sync --check");
}
