//! `gitignore = true`: copies that git ignores are never stranded or committed, whatever git does.

use std::fs;

use crate::package_kit::{Author, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const COPY: &str = "project/.claude/skills/deploy/SKILL.md";
const EXCLUDE: &str = "project/.git/info/exclude";

fn ignoring_team(author: &Author) -> Sandbox {
    let team = team_with(&[author]);
    team.write(MANIFEST, "hosts = ['claude']\ngitignore = true\n");
    team.local("sync");
    team.commit();
    team
}

/// A clone that has its copies, and has then pulled the team's update.
fn clone_behind_an_update(change: impl Fn(&Author)) -> (Author, Sandbox) {
    let author = Author::of_skills("p", &["deploy", "review"]);
    author.release(&[("skills/deploy/old.md", "Old.\n")]);
    let team = ignoring_team(&author);
    team.local("add acme/p");
    let clone = team.clone_with("");
    author.known_to(&clone);
    clone.local("sync --locked");
    change(&author);
    author.publish();
    team.local("update");
    team.commit();
    clone.git("pull -q");
    (author, clone)
}

#[test]
fn on_a_branch_without_the_package_its_copy_is_not_committed_and_a_sync_removes_it() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = ignoring_team(&author);
    let own_rules = team.read(EXCLUDE);
    team.git("checkout -qb try");
    team.local("add acme/p");
    team.commit();
    team.git("checkout -q main");
    assert_eq!(team.git("status --porcelain"), "");
    team.local("refresh");
    assert_eq!(team.git("status --porcelain"), "");
    team.local("sync");
    assert!(!team.has(COPY));
    assert_eq!(team.read(EXCLUDE), own_rules);
}

#[test]
fn worktrees_keep_each_others_rules() {
    let author = Author::of_skills("p", &["deploy"]);
    let mut team = ignoring_team(&author);
    team.git("worktree add -q -b other ../other");
    team.local("add acme/p");
    let with_copy = team.read(EXCLUDE);
    assert!(with_copy.contains("/.claude/skills/deploy/\n"));
    team.working_dir = team.path("other");
    team.local("sync");
    assert_eq!(team.read(EXCLUDE), with_copy);
}

#[test]
fn the_check_fails_while_a_dropped_part_is_still_there() {
    let (_author, clone) = clone_behind_an_update(|author| author.remove("skills/review"));
    clone.run("agent sync --check").exits(1);
    clone.local("sync --locked");
    assert_eq!(clone.skills(), ["deploy"]);
    clone.local("sync --check");
}

#[test]
fn without_receipts_a_copy_of_the_last_pin_is_updated_and_a_dropped_one_is_named() {
    let (_author, clone) = clone_behind_an_update(|author| {
        author.remove("skills");
        author.write_skill("deploy", "Two.");
    });
    clone.forget_state();
    clone.local("sync --locked").says(".claude/skills/review");
    assert!(clone.read(COPY).contains("Two.") && !clone.holds("Old."));
    assert_eq!(clone.git("status --porcelain"), "");
    // Nothing told an untouched copy from an edited one.
    assert_eq!(clone.backups().len(), 2);
}

#[test]
fn a_skill_of_ones_own_in_the_place_of_an_ignored_copy_is_a_conflict() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = ignoring_team(&author);
    team.local("add acme/p");
    let clone = team.clone_with("");
    author.known_to(&clone);
    clone.write_skill("project/.claude/skills/deploy", "Mine.");
    clone.assert_refused("sync", "SKILL.md");
}

#[test]
fn switching_it_on_over_committed_copies_says_how_to_take_them_out_of_git() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude");
    team.commit();
    team.write(MANIFEST, format!("gitignore = true\n{}", team.read(MANIFEST)));
    team.local("sync").says("git rm -r --cached").says(".claude/skills/deploy");
    team.git("rm -qr --cached .claude/skills/deploy");
    assert!(!team.local("sync").stderr.contains("git rm"));
    assert!(team.read("project/.gitignore").contains("/.claude/skills/deploy/"));
}

#[test]
fn a_link_in_the_place_of_the_clones_rules_is_not_written_through() {
    let author = Author::of_skills("p", &["deploy"]);
    let team = ignoring_team(&author);
    team.write("home/.profile", "# mine\n");
    fs::remove_file(team.path(EXCLUDE)).unwrap();
    team.link(EXCLUDE, team.path("home/.profile"));
    team.local("add acme/p");
    assert_eq!(team.read("home/.profile"), "# mine\n");
}
