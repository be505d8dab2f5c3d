//! Which part a name means, and the names that commands in folders get.

use crate::package_kit::{Author, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const AGENT: &str = "---\nname: review\ndescription: Reviews.\n---\nReview it.\n";
const COMMANDS: &str = "project/.claude/commands";

fn with_two_reviews() -> Author {
    Author::of_plugin("tools", &[("commands/review.md", "Review.\n"), ("agents/review.md", AGENT)])
}

/// Whether Claude Code has the command, and the subagent.
fn reviews(team: &Sandbox) -> [bool; 2] {
    ["commands", "agents"].map(|folder| team.has(format!("project/.claude/{folder}/review.md")))
}

#[test]
fn a_kind_picks_one_of_two_namesakes() {
    let author = with_two_reviews();
    let team = team_with(&[&author]);
    team.run("agent add acme/tools --host claude").ok();
    team.assert_refused("remove review", "`subagent:review`, `command:review`");
    team.assert_refused("add acme/tools --except review", "several things are called `review`");
    team.assert_refused("remove skill:review", "did you mean `");
    team.run("agent remove command:review").ok();
    assert_eq!(reviews(&team), [false, true]);
    team.run("agent add acme/tools --rename command:review=check").ok();
    assert_eq!(reviews(&team), [false, true]);
    assert!(team.has(format!("{COMMANDS}/check.md")));
}

#[test]
fn a_bare_name_in_the_manifest_means_all_that_have_it() {
    let author = with_two_reviews();
    let team = team_with(&[&author]);
    let with = |list: &str| {
        let table = "[packages.tools]\ngit = 'https://github.com/acme/tools'";
        team.write(MANIFEST, format!("hosts = ['claude']\n{table}\n{list} = ['review']\n"));
        team.run("agent sync").ok();
    };
    with("only");
    assert_eq!(reviews(&team), [true, true]);
    team.run("agent remove subagent:review").ok();
    assert_eq!(reviews(&team), [true, false]);
    with("except");
    assert_eq!(reviews(&team), [false, false]);
    team.run("agent add acme/tools --only subagent:review").ok();
    assert_eq!(reviews(&team), [false, true]);
}

#[test]
fn two_sources_of_one_name_are_told_apart_by_their_paths() {
    let team = Sandbox::new();
    team.write("project/a/notes.md", "First.\n");
    team.write("project/b/notes.md", "Second.\n");
    team.write(MANIFEST, "hosts = ['claude']\ninstructions = ['a/notes.md', 'b/notes.md']\n");
    team.run("agent sync").ok();
    team.assert_refused("remove notes", "`a/notes.md`, `b/notes.md`");
    team.run("agent remove a/notes.md").ok();
    team.run("agent remove notes").ok();
    assert!(!team.read(MANIFEST).contains("notes"));
}

#[test]
fn hooks_of_two_packages_may_share_a_name() {
    let authors = ["a", "b"].map(|name| {
        let author = Author::new(name);
        let hook = format!("[hooks.guard]\nevent = 'before_tool'\ncommand = 'echo {name}'\n");
        author.release(&[(".lwc/agents.toml", &hook)]);
        author
    });
    let team = team_with(&[&authors[0], &authors[1]]);
    team.run("agent add acme/a --allow hooks --host claude,opencode").ok();
    team.run("agent add acme/b --allow hooks").ok();
    let has = |name| team.read("project/.claude/settings.json").contains(&format!("{name}/guard"));
    assert!(has("a") && has("b"));
    team.assert_settled("sync");
    team.assert_refused("remove hook:guard", "`a:hook:guard`, `b:hook:guard`");
    team.run("agent remove a:hook:guard").ok();
    assert!(!has("a") && has("b"));
}

#[test]
fn a_package_may_name_hosts_that_this_lwc_does_not_know() {
    let author = Author::of_skills("tools", &["deploy"]);
    let manifest = "hosts = ['later']\nskills = ['skills/*']\n\
        [servers.db]\ncommand = 'db'\nhosts = ['later', 'claude']\nhost.later.mode = 'x'\n";
    author.release(&[(".lwc/agents.toml", manifest)]);
    let team = team_with(&[&author]);
    team.run("agent add acme/tools --host claude --allow servers").ok();
    assert_eq!(team.skills(), ["deploy"]);
    assert!(team.read("project/.mcp.json").contains("\"db\""));
}

#[test]
fn a_command_keeps_its_folder_in_its_name() {
    let team = Sandbox::new();
    team.write(format!("{COMMANDS}/plan/run.md"), "Carry out the plan.\n");
    team.write(format!("{COMMANDS}/qa/run.md"), "Carry out the checks.\n");
    team.write("project/more/db/reset.md", "Reset it.\n");
    let hosts = "hosts = ['claude', 'gemini', 'droid', 'codex']";
    team.write(MANIFEST, format!("{hosts}\ncommands = ['more/**/*.md']\n"));
    team.run("agent import").ok();
    team.run("agent sync").ok();
    for (copy, words) in [
        (".gemini/commands/plan/run.toml", "the plan"),
        (".gemini/commands/qa/run.toml", "the checks"),
        (".factory/commands/qa-run.md", "the checks"),
        (".codex/skills/plan-run/SKILL.md", "name: plan-run"),
        (".claude/commands/db/reset.md", "Reset"),
    ] {
        assert!(team.read(format!("project/{copy}")).contains(words), "{copy}");
    }
    team.teammate().assert_settled("sync");
    team.assert_refused("remove run", "`plan:run`, `qa:run`");
    team.run("agent remove qa:run").ok();
    assert!(!team.has("project/.gemini/commands/qa"));
}

#[test]
fn a_stored_name_without_its_folder_still_fits_the_command() {
    let files = ["db/reset", "db/seed", "db-seed"].map(|name| format!("commands/{name}.md"));
    let author = Author::of_plugin("tools", &files.each_ref().map(|file| (&**file, &**file)));
    let team = team_with(&[&author]);
    let table = "[packages.tools]\ngit = 'https://github.com/acme/tools'\nexcept = ['reset']";
    team.write(MANIFEST, format!("hosts = ['claude', 'droid']\n{table}\n"));
    team.run("agent sync").ok().says("has no folders of commands");
    assert!(!team.holds("commands/db/reset"));
    assert!(team.has(format!("{COMMANDS}/db/seed.md")));
    assert_eq!(team.read("project/.factory/commands/db-seed.md"), "commands/db-seed.md\n");
}

#[test]
fn one_command_in_two_hosts_stays_one() {
    for folder in [COMMANDS, "project/.qwen/commands"] {
        let team = Sandbox::new();
        team.write(format!("{folder}/spec/apply.md"), "Apply the change.\n");
        team.write("project/.cursor/commands/spec-apply.md", "Apply the change.\n");
        team.run("agent import").ok();
        team.run("agent sync").ok();
        let files = team.project().into_keys().filter(|it| it.to_string_lossy().contains("apply"));
        assert_eq!(files.count(), 2, "{folder}");
    }
}

#[test]
fn add_keeps_the_tables_sorted_so_that_branches_merge() {
    let authors = ["a", "m", "z"].map(|name| Author::of_skills(name, &[name]));
    let team = team_with(&authors.each_ref());
    let middle = "# Ours.\r\n[packages.m]\r\ngit = 'https://github.com/acme/m'\r\n";
    team.write(MANIFEST, format!("hosts = ['claude']\r\n\r\n{middle}"));
    team.run("agent sync").ok();
    team.commit();
    for name in ["a", "z"] {
        team.git(&format!("checkout -qb {name} main"));
        team.run(&format!("agent add acme/{name}")).ok();
        team.commit();
    }
    team.try_git("merge a");
    let table = |name| format!("[packages.{name}]\r\ngit = \"https://github.com/acme/{name}\"\r\n");
    let merged = format!("hosts = ['claude']\r\n\r\n{}\r\n{middle}\r\n{}", table("a"), table("z"));
    assert_eq!(team.read(MANIFEST), merged);
    team.git("checkout -qf a");
    team.run("agent remove a").ok();
    assert_eq!(team.read(MANIFEST), format!("hosts = ['claude']\r\n\r\n{middle}"));
}

#[test]
fn add_can_leave_out_lwcs_own_parts() {
    let author = Author::of_skills("tools", &["deploy"]);
    let team = team_with(&[&author]);
    team.run("agent add acme/tools --host claude --no-lwc").ok();
    assert!(team.read(MANIFEST).contains("\nlwc = false\n"));
    assert!(team.has("project/.claude/skills/deploy") && !team.has("project/.mcp.json"));
}

#[test]
fn a_fork_takes_a_packages_place_only_when_asked() {
    let authors = [Author::of_skills("tools", &["a", "b"]), Author::of_skills("fork", &["a", "b"])];
    authors[1].write_skill("a", "Forked.");
    authors[1].publish();
    let team = team_with(&authors.each_ref());
    team.run("agent add acme/tools --host claude --except b").ok();
    team.assert_refused("add acme/fork --name tools", "--name tools --yes");
    team.run("agent add acme/fork --name tools --yes").ok();
    assert!(team.holds("Forked.") && !team.holds("acme/tools"));
    assert_eq!(team.skills(), ["a"]);
}

#[test]
fn import_in_a_clone_takes_no_copy_for_a_source() {
    let author = Author::new("tools");
    author.write_skill("deploy", "One.");
    author.release(&[
        (".lwc/agents.toml", "instructions = ['r.md', 'all.md']\nskills = ['skills/*']\nsubagents = ['review.md']\ncommands = ['go.md']\n"),
        ("r.md", "---\npaths: ['api/**']\n---\nValidate.\n"),
        ("all.md", "Be brief.\n"),
        ("review.md", AGENT),
        ("go.md", "Go.\n"),
    ]);
    let team = team_with(&[&author]);
    team.run("agent add acme/tools --host claude,cursor,codex,gemini").ok();
    let clone = team.clone_with("");
    assert_eq!(clone.run("agent import").ok().stdout, ".lwc/agents.toml: nothing to add\n");
    author.known_to(&clone);
    clone.run("agent sync --locked").ok();
}
