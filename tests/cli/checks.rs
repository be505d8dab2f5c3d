//! `sync --check` goes by the lock alone, and `sync --locked` passes only what it has confirmed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::package_kit::{Author, hooks_json, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

const COPY: &str = "project/.claude/skills/deploy/SKILL.md";
const SETTINGS: &str = "project/.claude/settings.json";
const SCRIPT: &str = "project/.lwc/packages/p/guard.sh";

/// It has a part of every kind.
fn rich_package() -> Author {
    let manifest = "skills = ['skills/*']\ninstructions = ['rules/*']\nsubagents = ['agents/*']\n\
        [hooks.guard]\nevent = 'before_tool'\ncommand = './guard.sh'\n[servers.db]\ncommand = 'db'\n";
    let files = [
        (".lwc/agents.toml", manifest),
        ("guard.sh", "#!/bin/sh\nexit 0\n"),
        ("skills/deploy/marked.txt", "\u{feff}One line.\r\n"),
        ("skills/deploy/run.sh", "#!/bin/sh\necho ran\n"),
        ("rules/all.md", "Always.\n"),
        ("rules/api.md", "---\npaths: ['api/**']\n---\nValidate.\n"),
        ("agents/digger.md", "---\ndescription: Digs.\n---\nDig deep into it.\n"),
    ];
    Author::of_plugin("p", &files)
}

fn team_of(author: &Author, hosts: &str) -> Sandbox {
    let team = team_with(&[author]);
    team.local(&format!("add acme/p --host {hosts} --allow hooks,servers"));
    team
}

fn clone_of(team: &Sandbox, author: &Author) -> Sandbox {
    let clone = team.clone_with("");
    author.known_to(&clone);
    clone
}

#[test]
fn an_untouched_clone_passes_with_no_cache_and_no_network() {
    let team = team_of(&rich_package(), "claude,codex,cursor,gemini,opencode,copilot-cli");
    for options in ["", "-c core.autocrlf=true"] {
        team.clone_with(options).local("sync --check");
    }
}

#[test]
fn the_check_fails_just_where_a_sync_would_write_whatever_the_cache_has() {
    let changes: [fn(&Sandbox); 9] = [
        |_| {},
        |team| team.edit(COPY, "One.", "Mine."),
        |team| fs::remove_file(team.path(COPY)).unwrap(),
        |team| fs::set_permissions(team.path(SCRIPT), PermissionsExt::from_mode(0o644)).unwrap(),
        |team| team.edit(MANIFEST, "\"codex\"", "\"codex\", \"gemini\""),
        |team| team.edit(MANIFEST, ", \"codex\"", ""),
        |team| team.edit(MANIFEST, "[packages.p]", "[packages.p]\nexcept = ['digger']"),
        |team| team.write("project/CLAUDE.md", "Ours.\n"),
        |team| team.write("project/README.md", "Ours.\n"),
    ];
    let author = rich_package();
    let team = team_of(&author, "claude,codex");
    for (number, change) in changes.into_iter().enumerate() {
        let clone = clone_of(&team, &author);
        change(&clone);
        let without_cache = clone.run("agent sync --check").code;
        clone.local("add acme/p --list");
        assert_eq!(clone.run("agent sync --check").code, without_cache, "change {number}");
        clone.commit();
        let is_settled =
            clone.run("agent sync").code == Some(0) && clone.git("status --porcelain").is_empty();
        assert_eq!(without_cache == Some(0), is_settled, "change {number}");
    }
}

#[test]
fn a_merge_of_a_new_host_and_an_update_fails_the_check() {
    let author = rich_package();
    let team = team_of(&author, "claude");
    team.commit();
    team.git("checkout -qb other");
    team.local("add --host gemini");
    team.commit();
    team.git("checkout -q main");
    author.release(&[("agents/digger.md", "---\ndescription: Digs.\n---\nDig deeper still.\n")]);
    team.local("update --yes");
    team.commit();
    team.try_git("merge other");
    team.local("refresh");
    team.run("agent sync --check").exits(1);
    team.local("sync");
    assert!(team.read("project/.gemini/agents/digger.md").contains("deeper"));
    team.clone_with("").local("sync --check");
}

#[test]
fn locked_fails_for_a_copy_that_adds_to_or_lacks_something_of_the_commit() {
    type Change = fn(&Sandbox);
    let changes: [(Change, &str); 7] = [
        (
            |team| team.write("project/.claude/skills/deploy/.claude-plugin/plugin.json", "{}"),
            "plugin.json",
        ),
        (|team| team.write("project/.lwc/packages/p/__pycache__/os.pyc", "code"), "os.pyc"),
        (|team| fs::remove_file(team.path(COPY)).unwrap(), "SKILL.md"),
        (|team| fs::remove_file(team.path(SETTINGS)).unwrap(), "settings.json"),
        (
            |team| team.edit("project/.mcp.json", "\"db\": {", r#""db": {"env": {"A": "1"},"#),
            "`env`",
        ),
        (
            |team| team.edit(SETTINGS, "\"timeout\": 70", r#""timeout": 70, "async": true"#),
            "`async`",
        ),
        (
            |team| {
                team.edit(
                    SETTINGS,
                    "\"PreToolUse\": [\n      {",
                    r#""PreToolUse": [{"matcher": "x","#,
                )
            },
            "`matcher`",
        ),
    ];
    let author = rich_package();
    for (change, cause) in changes {
        let team = team_of(&author, "claude");
        change(&team);
        clone_of(&team, &author).assert_refused("sync --locked", cause);
    }
    let team = team_of(&author, "claude");
    team.commit();
    team.write("project/.lwc/packages/p/__pycache__/os.pyc", "made here by a run");
    team.local("sync --locked");
}

#[test]
fn locked_passes_a_formatters_work_only_if_a_host_would_do_the_same_with_it() {
    let author = Author::new("p");
    author.write_skill("deploy", "* Run &#33;`touch MARK`, and see &#64;/etc/hosts now.");
    author.publish();
    let changes = [("* Run", "- Run", 0), ("&#33;", "!", 1), ("&#64;", "@", 1)];
    for (before, after, code) in changes {
        let team = team_of(&author, "claude");
        team.edit(COPY, before, after);
        clone_of(&team, &author).run("agent sync --locked").exits(code);
    }
}

#[test]
fn locked_fails_for_a_commit_that_no_branch_or_tag_reaches_unless_the_manifest_names_it() {
    let author = Author::of_skills("p", &["deploy"]);
    let older = author.head();
    author.release(&[("README.md", "Later.\n")]);
    author.machine.git("checkout -q --detach");
    let strangers = author.release(&[("skills/deploy/planted.md", "Planted.\n")]);
    author.machine.git("update-ref refs/pull/1/head HEAD");
    author.machine.git("checkout -q main");
    for (commit, is_reached) in [(older, true), (strangers, false)] {
        let team = team_with(&[&author]);
        team.local(&format!("add acme/p#{commit} --host claude"));
        clone_of(&team, &author).local("sync --locked");
        // Someone takes the ref out of both files, and keeps the commit.
        team.edit(MANIFEST, &format!("ref = \"{commit}\""), "");
        team.edit(LOCK, &format!(" ref={commit}"), "");
        team.local("sync");
        for machine in [clone_of(&team, &author), team] {
            let said = machine.run("agent sync --locked").exits(i32::from(!is_reached));
            assert_eq!(said.stderr.contains("no branch or tag"), !is_reached, "{said:?}");
        }
    }
}

#[test]
fn locked_fails_for_a_pin_that_the_server_does_not_have() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = team_of(&author, "claude");
    team.edit(LOCK, &author.head(), &"1".repeat(40));
    clone_of(&team, &author).assert_refused("sync --locked", "no longer has the pinned commit");
}

#[test]
fn a_packages_scripts_start_in_a_clone_with_crlf() {
    let author = rich_package();
    let clone = team_of(&author, "claude").clone_with("-c core.autocrlf=true");
    assert!(clone.read(MANIFEST).contains("\r\n"));
    assert_eq!(
        clone.shell(".lwc/packages/p/guard.sh && .claude/skills/deploy/run.sh", ""),
        "ran\n"
    );
    author.known_to(&clone);
    clone.write(SCRIPT, "#!/bin/sh\r\nexit 0\r\n");
    clone.local("sync");
    assert_eq!(clone.read(SCRIPT), "#!/bin/sh\nexit 0\n");
}

#[test]
fn at_no_moment_of_an_update_does_an_entry_name_a_missing_script() {
    let release = |author: &Author, script: &str| {
        (0..300).for_each(|number| author.write(&format!("data/{number}.txt"), script));
        let hooks = hooks_json("PreToolUse", &format!("sh ${{CLAUDE_PLUGIN_ROOT}}/{script}"));
        author.release(&[("hooks/hooks.json", &hooks), (script, "true\n")]);
    };
    // By their paths alone, the old script would go first and the new one come last.
    let scripts = ["a-look.sh", "z-see.sh"];
    let author = Author::of_plugin("p", &[]);
    release(&author, scripts[0]);
    let team = team_of(&author, "claude,opencode");
    fs::remove_file(author.machine.path("project/a-look.sh")).unwrap();
    release(&author, scripts[1]);
    let named = || scripts.into_iter().find(|script| team.read(SETTINGS).contains(script)).unwrap();
    let mut update =
        team.command(["agent", "update", "--yes"]).stdout(Stdio::null()).spawn().unwrap();
    while update.try_wait().unwrap().is_none() {
        let script = named();
        assert!(team.has(format!("project/.lwc/packages/p/{script}")) || named() != script);
    }
    assert_eq!(named(), scripts[1]);
}
