//! One person's parts and hosts in a project, which git never sees and the team's always outrank.

use crate::package_kit::Author;
use crate::places_kit::GUARD;
use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::{LOCK, MANIFEST};

const MINE: &str = "project/.lwc/agents.local.toml";
const DB: &str = "[servers.db]\ncommand = 'db-server'\n";

impl Sandbox {
    /// A project whose manifest is synced and committed.
    fn of_team(manifest: &str) -> Self {
        let team = Self::with_manifest(manifest);
        team.write("project/all.md", "The team's rule.\n");
        team.write_skill("project/tools/ship", "The team's way.");
        team.write("project/.gitignore", "/mine/\n");
        team.write("project/mine/me.md", "My own rule.\n");
        team.write_skill("project/mine/ship", "My own way.");
        team.local("sync");
        team.commit();
        team
    }

    #[track_caller]
    fn personal(&self, line: &str) -> Outcome {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        self.run(&format!("agent {verb} --location personal {rest}")).ok()
    }

    #[track_caller]
    fn assert_clean_and_settled(&self) {
        assert_eq!(self.git("status --porcelain"), "");
        self.assert_settled("sync");
        self.local("sync --check");
        self.personal("sync --check");
    }
}

#[test]
fn a_package_a_server_and_a_host_leave_git_clean_and_go_without_a_trace() {
    let (team, author) = (
        Sandbox::of_team(&format!("hosts = ['claude']\n{DB}")),
        Author::of_skills("p", &["deploy"]),
    );
    author.known_to(&team);
    let before = team.without_cache();
    team.personal("add acme/p");
    team.personal("add --host gemini");
    team.personal("add --server notes -- notes-server");
    team.assert_clean_and_settled();
    assert!(team.has("project/.claude/skills/deploy/SKILL.md"));
    let project = team.path("project").display().to_string();
    assert_eq!(
        team.read_json("home/.claude.json")["projects"][project]["mcpServers"]["notes"]["command"],
        "notes-server"
    );
    let geminis = team.read("project/.gemini/settings.json");
    assert!(
        ["db-server", "notes-server", "--mcp"].iter().all(|it| geminis.contains(it)),
        "{geminis}"
    );
    team.run("agent status").ok().says("personal");
    team.local("list").says("notes");
    team.personal("sync --print-config").says("notes-server");

    team.personal("uninstall all");
    team.local("sync");
    assert_eq!(team.git("status --porcelain"), "");
    let mut after = team.without_cache();
    after.retain(|path, _| !path.to_string_lossy().contains("agents.local."));
    assert_eq!(after, before);
}

#[test]
fn a_plain_sync_takes_the_manifest_only_once_it_was_named_and_a_check_never() {
    let team = Sandbox::of_team("hosts = ['claude']\n");
    team.write(MINE, "instructions = ['mine/me.md']\n");
    team.assert_settled("sync");
    team.personal("sync");
    team.write("project/mine/me.md", "My new rule.\n");
    team.local("sync --locked");
    team.local("sync --check");
    assert!(team.read("project/CLAUDE.local.md").contains("My own rule."));
    team.local("sync");
    assert!(team.read("project/CLAUDE.local.md").contains("My new rule."));
    team.assert_clean_and_settled();
}

#[test]
fn a_manifest_that_git_tracks_or_that_leaves_the_project_is_refused() {
    let team = Sandbox::of_team("hosts = ['claude']\n");
    team.write("home/me.md", "Mine.\n");
    team.write(MINE, "instructions = ['../home/me.md']\n");
    team.assert_refused("sync --location personal", "leads outside the project");
    team.write(MINE, DB);
    team.commit();
    team.assert_refused("sync --location personal", "git tracks this file");
}

#[test]
fn a_persons_instructions_hide_none_of_the_teams_and_a_host_with_no_place_is_named() {
    let team = Sandbox::of_team("hosts = ['claude', 'codex']\ninstructions = ['all.md']\n");
    team.write(MINE, "instructions = ['mine/me.md']\n");
    team.personal("sync").says("Codex has no file for");
    assert!(team.read("project/.claude/rules/lwc-personal.md").contains("My own rule."));
    assert!(!team.has("project/CLAUDE.local.md") && !team.has("project/CLAUDE.md"));
    team.assert_clean_and_settled();

    // Hermes reads only the first of its files, which is the team's.
    let team = Sandbox::of_team("hosts = ['hermes']\ninstructions = ['all.md']\n");
    team.write(MINE, "instructions = ['mine/me.md']\n");
    team.personal("sync").says("has no file for");
    assert!(!team.has("project/.cursorrules"));

    // OpenCode reads CLAUDE.md only while there is no AGENTS.md, which Codex would need.
    let team = Sandbox::with_manifest("hosts = ['claude', 'opencode']\n");
    team.write("project/CLAUDE.md", "Ours.\n");
    team.local("sync");
    team.commit();
    team.personal("add --host codex").says("Codex");
    assert!(!team.has("project/AGENTS.md"));
    team.assert_clean_and_settled();
}

#[test]
fn an_added_host_gets_no_copy_of_what_it_reads_in_the_teams_files() {
    let team = Sandbox::of_team(&format!(
        "hosts = ['codex', 'opencode']\nskills = ['tools/ship']\ninstructions = ['all.md']\n{GUARD}"
    ));
    team.write(MINE, "hosts = ['qwen', 'claude']\nskip = ['hooks']\n");
    team.personal("sync");
    assert!(
        !team.has("project/.qwen/skills")
            && !team.has("project/QWEN.md")
            && !team.has("project/CLAUDE.local.md")
    );
    assert!(team.has("project/.claude/skills/ship/SKILL.md"));
    team.guards_say("project/.claude/settings.local.json", "").remove(0).says("stopped in");
    team.assert_clean_and_settled();
}

#[test]
fn the_teams_part_and_host_win_when_this_person_adds_them() {
    let team = Sandbox::of_team(&format!("hosts = ['claude']\n{DB}"));
    team.write(
        MINE,
        "hosts = ['gemini']\nskills = ['mine/ship']\n[servers.notes]\ncommand = 'notes-server'\n",
    );
    team.personal("sync");
    team.run("agent install gemini --location local").exits(1).says("personal parts");
    let manifest = format!("hosts = ['claude', 'gemini']\nskills = ['tools/ship']\n{DB}");
    team.write(MANIFEST, &manifest);
    team.local("sync")
        .says("the team has the Skill `ship` too")
        .says("the team has `gemini` too")
        .lacks("git ignores");
    team.commit();
    team.assert_clean_and_settled();
    let fresh = Sandbox::of_team(&manifest);
    let committed = |machine: &Sandbox| machine.git("ls-files --stage");
    assert_eq!(committed(&team), committed(&fresh));
    assert!(!team.read(LOCK).contains("personal"));
}

#[test]
fn the_teams_part_and_host_win_when_a_pull_brings_them() {
    let team = Sandbox::of_team(&format!("hosts = ['claude']\n{DB}"));
    let person = team.clone_with("");
    person.write_skill("project/mine/ship", "My own way.");
    person.write(MINE, "hosts = ['gemini']\nskills = ['mine/ship']\n");
    person.personal("sync");
    team.write(MANIFEST, format!("hosts = ['claude', 'gemini']\nskills = ['tools/ship']\n{DB}"));
    team.local("sync");
    team.commit();
    person.git("pull -q");
    person.local("sync").says("yours is left out");
    person.assert_clean_and_settled();
    person.personal("uninstall all");
    assert_eq!(person.git("status --porcelain"), "");
}

#[test]
fn a_persons_server_does_not_hide_one_that_the_team_wrote_by_hand() {
    let team = Sandbox::of_team("hosts = ['claude']\nlwc = false\n");
    team.write("project/.mcp.json", r#"{"mcpServers": {"db": {"command": "theirs"}}}"#);
    team.commit();
    team.write(MINE, DB);
    team.personal("sync").says("the team has the server `db` too");
    assert!(!team.has("home/.claude.json"));
}

#[test]
fn no_glob_and_no_import_takes_a_persons_copy_for_a_source() {
    let team = Sandbox::of_team("hosts = ['claude']\nskills = ['.claude/skills/*']\n");
    team.write(MINE, "skills = ['mine/ship']\ninstructions = ['mine/me.md']\n[servers.notes]\ncommand = 'notes-server'\n");
    team.personal("sync");
    team.run("agent import --private");
    team.assert_clean_and_settled();
}

#[test]
fn each_worktree_has_its_own() {
    let mut team = Sandbox::of_team("hosts = ['claude']\n");
    team.write(MINE, "skills = ['mine/ship']\n");
    team.personal("sync");
    team.git("worktree add -q ../second");
    team.working_dir = team.path("second");
    team.personal("add --host qwen");
    team.assert_clean_and_settled();
    team.personal("uninstall all");
    team.working_dir = team.path("project");
    team.assert_clean_and_settled();
}

#[test]
fn a_path_that_gitignore_lets_in_is_refused() {
    let team = Sandbox::of_team("hosts = ['claude']\n");
    team.write("project/.gitignore", "/mine/\n!.claude/**\n");
    team.write(MINE, "skills = ['mine/ship']\n");
    team.assert_refused("sync --location personal", "a `!` rule");
}

#[test]
fn a_persons_policy_adds_to_the_teams_whose_limits_hold_for_their_parts() {
    let team =
        Sandbox::of_team("hosts = ['claude']\n[policy]\ndeny = ['Bash(rm *)']\nservers = ['db']\n");
    team.write(MINE, "[policy]\ndeny = ['Bash(ls)']\n");
    team.personal("sync");
    team.guards_say("project/.claude/settings.local.json", "").remove(0).says("agents.local.toml");
    team.run("agent policy --shell rm").exits(1).says("Bash(rm *)");
    team.assert_clean_and_settled();
    team.assert_refused("add --location personal --server other -- other", "policy");
}

#[test]
fn a_project_needs_no_manifest_of_the_teams_and_status_misses_nothing() {
    let project = Sandbox::with_git();
    project.personal("add --host cursor");
    project.run("agent sync").ok();
    project
        .run("agent status --location personal")
        .ok()
        .says("personal installed")
        .lacks("missing");
}
