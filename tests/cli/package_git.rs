//! Git as it is: other hashes, older protocols and releases, odd variables, and tags.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::package_kit::{Author, hooks_json, team_with};
use crate::team_kit::MANIFEST;

const COPY: &str = "project/.claude/skills/deploy/SKILL.md";

#[test]
fn a_repository_with_sha_256_is_fetched_whole_and_by_folder() {
    let author = Author::new("p");
    author.remove(".git");
    author.machine.git("init -q --object-format=sha256");
    author.write_skill("deploy", "One.");
    let commit = author.publish();
    assert_eq!(commit.len(), 64);
    for (source, protocol) in [("acme/p", 2), ("acme/p/skills/deploy", 2), ("acme/p", 0)] {
        let team = team_with(&[&author]);
        team.git(&format!("config --global protocol.version {protocol}"));
        team.local(&format!("add {source} --host claude")).says(&commit[..7]);
        fs::remove_dir_all(team.path("home/.cache")).unwrap();
        team.local("sync --locked");
        assert!(team.has(COPY));
    }
}

#[test]
fn variables_of_a_git_hook_or_of_the_user_change_no_fetch() {
    let author = Author::of_skills("p", &["deploy"]);
    let abbreviated = author.head()[..9].to_string();
    for (name, value) in
        [("GIT_DEFAULT_HASH", "sha256"), ("GIT_NAMESPACE", "x"), ("GIT_QUARANTINE_PATH", "/x")]
    {
        for source in ["acme/p".into(), format!("acme/p#{abbreviated}")] {
            let mut team = team_with(&[&author]);
            team.variables.insert(name, value.into());
            team.local(&format!("add {source} --host claude"));
        }
    }
}

#[test]
fn a_server_that_filters_and_sends_no_single_file_still_gives_a_folder() {
    let author = Author::of_skills("p", &["deploy", "review"]);
    author.machine.git("config uploadpack.allowAnySHA1InWant false");
    let team = team_with(&[&author]);
    team.git("config --global protocol.version 0");
    team.local("add acme/p/skills/deploy --host claude");
    assert_eq!(team.skills(), ["deploy"]);
}

#[test]
fn a_git_that_is_too_old_is_refused_by_its_version() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = team_with(&[&author]);
    let real = which::which("git").unwrap();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *--version) echo git version 2.30.2;; *) exec {} \"$@\";; esac\n",
        real.display()
    );
    fs::remove_file(team.path("bin/git")).unwrap();
    team.write("bin/git", script);
    fs::set_permissions(team.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    team.assert_refused("add acme/p --host claude", "git 2.31 or later, and this is 2.30.2");
}

#[test]
fn a_name_that_is_both_a_tag_and_a_branch_is_refused_while_they_differ() {
    let author = Author::of_skills("p", &["deploy"]);
    author.machine.git("tag stable");
    author.write_skill("deploy", "Two.");
    author.publish();
    author.machine.git("branch stable");
    let team = team_with(&[&author]);
    team.assert_refused("add acme/p#stable --host claude", "`refs/heads/stable`");
    team.local("add acme/p#refs/heads/stable --host claude");
    assert!(team.read(COPY).contains("Two."));
}

#[test]
fn newer_tag_is_named_and_latest_moves_to_it_with_the_question() {
    let author = Author::of_plugin("p", &[("hooks/hooks.json", &hooks_json("Stop", "echo OLD"))]);
    author.machine.git("tag v1.9.0");
    let team = team_with(&[&author]);
    team.local("add acme/p#v1.9.0 --host claude --allow hooks");
    author.release(&[("hooks/hooks.json", &hooks_json("Stop", "echo NEW"))]);
    author.machine.git("tag v1.10.0");
    team.local("update --check").says("`v1.10.0`");
    team.run("agent update --check --latest").exits(1);
    team.assert_refused("update --latest", "echo NEW");
    team.local("update --latest --yes");
    assert!(team.read(MANIFEST).contains("v1.10.0") && team.holds("echo+NEW"));
}
