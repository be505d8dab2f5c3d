//! The folders of a monorepo: each gets its own parts, and of the root's what a host would miss there.

use serde_json::json;

use crate::package_kit::Author;
use crate::places_kit::GUARD;
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const WEB: &str = "project/web/.lwc/agents.toml";
const WEBS_SETTINGS: &str = "project/web/.claude/settings.json";

fn monorepo(hosts: &str, parts: &str, web: &str) -> Sandbox {
    let team = Sandbox::with_manifest(&format!("hosts = {hosts}\nfolders = ['web']\n{parts}"));
    team.write_skill("project/shared/ship", "Ship it.");
    team.write_skill("project/shared/deploy", "Deploy it.");
    team.write("project/shared/all.md", "Mind the gap.\n");
    team.write(WEB, web);
    team
}

#[test]
fn a_folder_takes_the_roots_hosts_and_guard_and_may_list_a_skill_beside_it() {
    let team = monorepo("['claude']", GUARD, "skills = ['../shared/deploy']\n");
    let before = team.tree();
    team.local("sync").says("web/");
    assert!(team.has("project/web/.claude/skills/deploy/SKILL.md"));
    let [guard] = <[_; 1]>::try_from(team.guards_say(WEBS_SETTINGS, "web")).unwrap();
    guard.says(&format!("stopped in {}", team.path("project").display())).lacks("project/web");
    team.assert_settled("sync");
    team.run_in("web", "agent sync --check").ok();
    let clone = team.clone_with("");
    clone.local("sync --locked");
    for machine in [&clone, &team] {
        machine.local("uninstall all");
        assert!(!machine.has("project/web/.claude"));
    }
    assert_eq!(team.tree(), before);
}

#[test]
fn a_folder_gets_only_what_a_host_would_miss_and_in_files_that_the_others_do_not_read() {
    let parts = "skills = ['shared/ship']\ninstructions = ['shared/all.md']\n[servers.db]\ncommand = 'db'\n";
    let team = monorepo("['codex', 'opencode']", &format!("{parts}{GUARD}"), "");
    team.local("sync");
    assert_eq!(team.files_in("project/web"), [".lwc/agents.toml"]);
    team.assert_settled("sync");

    team.write(
        "project/.gemini/settings.json",
        r#"{"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}"#,
    );
    team.local("add --host gemini,qwen");
    assert!(
        team.has("project/web/.gemini/skills/ship/SKILL.md")
            && team.has("project/web/.qwen/skills/ship/SKILL.md")
    );
    assert!(!team.has("project/web/.agents") && !team.has("project/web/GEMINI.md"));
    let [roots, webs] =
        ["project", "project/web"].map(|it| team.read_json(&format!("{it}/.gemini/settings.json")));
    assert_eq!(webs["context"], json!({"fileName": ["GEMINI.md", "AGENTS.md"]}));
    assert_eq!(webs["context"], roots["context"]);
    team.assert_settled("sync");
}

#[test]
fn audit_reads_a_folders_manifest_with_the_roots_hosts() {
    let team = monorepo("['claude']", "", "skills = ['../shared/deploy']\n");
    team.local("sync");
    team.run_in("web", "agent audit").ok().lacks("cannot be used");
}

#[test]
fn the_roots_server_starts_at_the_root() {
    let team = monorepo("['gemini']", "lwc = false\n[servers.db]\ncommand = '/bin/pwd'\n", "");
    team.local("sync");
    let entry = &team.read_json("project/web/.gemini/settings.json")["mcpServers"]["db"];
    let words: Vec<_> =
        entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    assert_eq!(
        team.run_in("web", &words.join(" ")).ok().stdout.trim(),
        team.path("project").to_str().unwrap()
    );
}

#[test]
fn neither_skip_nor_hosts_of_a_folder_drops_the_roots_guard() {
    let parts = format!("{GUARD}[hooks.note]\nevent = 'stop'\ncommand = 'true'\n");
    for web in ["skip = ['hooks']\n", "hosts = ['codex']\n"] {
        let team = monorepo("['claude', 'codex']", &parts, web);
        team.local("sync");
        team.guards_say(WEBS_SETTINGS, "web").remove(0).says("stopped");
        assert!(team.read_json(WEBS_SETTINGS)["hooks"]["Stop"].is_null(), "{web}");
        team.assert_settled("sync");
    }
}

#[test]
fn a_broken_root_stops_a_folder_and_leaves_its_guard() {
    let team = monorepo("['claude']", GUARD, "hosts = ['claude']\n");
    team.local("sync");
    team.edit(MANIFEST, "hosts =", "hosts");
    let before = team.tree();
    team.run_in("web", "agent sync").exits(1).says("agents.toml, line 1");
    assert_eq!(team.tree(), before);
}

#[test]
fn an_edit_in_a_folder_starts_from_the_roots_hosts() {
    let team = monorepo("['claude']", "", "");
    team.local("sync");
    team.run_in("web", "agent add --host codex").ok();
    assert_eq!(team.read(WEB), "hosts = [\"claude\", \"codex\"]\n");
    team.assert_settled("sync");
}

#[test]
fn the_roots_check_fails_for_a_stale_folder() {
    let team = monorepo("['claude']", "", "instructions = ['rules.md']\n");
    team.write("project/web/rules.md", "Use tabs.\n");
    team.local("sync");
    team.write("project/web/rules.md", "Use spaces.\n");
    for check in ["sync --check", "sync --locked", "status --check"] {
        team.clone_with("").run(&format!("agent {check}")).exits(1).says("web/");
    }
    let folders: Vec<_> =
        team.targets("status claude -l local").iter().map(|it| it["folder"].clone()).collect();
    assert_eq!(folders, [json!(null), json!("web")]);
    team.local("list").says("in web/");
    team.local("sync --print-config").says("web/CLAUDE.md");
}

#[test]
fn a_package_of_the_root_has_one_pin_and_passes_the_check_in_a_clone() {
    let author = Author::of_skills("p", &["lint"]);
    let team = monorepo("['claude', 'qwen']", "", "");
    author.known_to(&team);
    team.local("add acme/p");
    assert!(team.has("project/web/.qwen/skills/lint/SKILL.md"));
    assert!(!team.read("project/web/.lwc/agents.lock").contains(&author.head()));
    team.clone_with("").local("sync --check");
    author.release(&[("skills/lint/more.md", "More.\n")]);
    team.local("update");
    assert!(team.has("project/web/.qwen/skills/lint/more.md"));
    team.clone_with("").local("sync --check");
}

#[test]
fn a_manifest_that_is_not_listed_is_named_unless_it_is_a_packages() {
    let team = monorepo("['claude']", "[packages.kit]\npath = 'kit'\n", "");
    team.write("project/api/.lwc/agents.toml", "hosts = ['claude']\n");
    team.write("project/kit/.lwc/agents.toml", "skills = ['s']\n");
    team.write_skill("project/kit/s", "Words.");
    team.commit();
    team.local("sync").says("leaves out api/,");
    assert!(!team.has("project/api/.claude"));
}

#[test]
fn a_folder_lists_no_folders_and_reads_nothing_outside_the_repository() {
    for (web, cause) in [
        ("folders = ['app']\n", "only the manifest at a project's root"),
        ("instructions = ['../../home/secret.md']\n", "leads outside the project"),
        ("[packages.root]\npath = 'x'\n", "a name for the parts of the project's root"),
    ] {
        let team = monorepo("['claude']", "", web);
        team.write("home/secret.md", "Mine.\n");
        team.run("agent sync").exits(1).says(cause);
    }
}

#[test]
fn search_and_the_readiness_note_in_a_folder_have_the_roots_pages() {
    let team = monorepo("['claude']", "", "");
    team.write("project/.lwc/wiki/releases.md", "# Releases\n\nThey are cut on Tuesdays.\n");
    team.run_in("web", "explore releases").ok().says("Tuesdays");
    team.run_in("web", "agent hook --agent claude --event SessionStart").ok().says("Releases");
}

#[test]
fn sync_and_doctor_say_that_a_host_loses_the_guard_in_a_subfolder() {
    const WORDS: &str = "runs the guards only";
    for (host, loses_it) in [("claude", true), ("codex", false)] {
        let team = Sandbox::with_manifest(&format!("hosts = ['{host}']\n{GUARD}"));
        assert_eq!(team.local("sync").stdout.contains(WORDS), loses_it, "{host}");
        assert_eq!(team.run_in("tools", "agent doctor").stdout.contains(WORDS), loses_it, "{host}");
        assert!(!team.run("agent doctor").stdout.contains(WORDS));
    }
}

#[test]
fn the_roots_policy_holds_in_a_folder_through_one_guard() {
    let policy = "[policy]\ndeny = ['Bash(ls)']\nservers = ['db']\n";
    for web in ["skip = ['hooks']\n", "[policy]\ndeny = ['Bash(rm *)']\n"] {
        let team = monorepo("['claude']", policy, web);
        team.local("sync");
        let [guard] = <[_; 1]>::try_from(team.guards_say(WEBS_SETTINGS, "web")).unwrap();
        guard.says("by the rule `Bash(ls)`");
        team.assert_settled("sync");
        team.run_in("web", "agent add --server other -- other").exits(1).says("policy");
    }
}
