//! Packages from git: adding, pinning, updating and removing them.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use crate::package_kit::{Author, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

const COPY: &str = "project/.claude/skills/deploy/SKILL.md";

fn with_tools() -> (Author, Sandbox) {
    let author = Author::of_skills("tools", &["deploy", "review"]);
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude,codex");
    (author, team)
}

#[test]
fn add_pins_a_commit_and_remove_gives_back_the_bytes() {
    let author = Author::of_skills("tools", &["deploy", "review"]);
    let team = team_with(&[&author]);
    team.write(MANIFEST, "# Ours.\r\nhosts = ['claude', 'codex'] # These two.\r\n");
    team.local("sync");
    let before = team.project();
    let line =
        format!("Added tools at {}: 2 Skills, for Claude Code and Codex.", &author.head()[..7]);
    team.local("add acme/tools --dry-run");
    assert_eq!(team.project(), before);
    team.local("add acme/tools").says(&line);
    assert_eq!(team.read(COPY), author.machine.read("project/skills/deploy/SKILL.md"));
    assert!(team.has("project/.agents/skills/review/SKILL.md"));
    assert!(team.read(LOCK).contains(&author.head()));
    team.local("list").says("deploy").says("claude, codex");
    let parts = &team.targets("status claude --location local")[0]["parts"];
    assert_eq!((&parts[0]["name"], &parts[0]["package"]), (&"deploy".into(), &"tools".into()));
    team.assert_settled("add acme/tools");
    team.local("remove tools");
    assert_eq!(team.project(), before);
}

#[test]
fn every_form_of_a_source_names_its_folder_and_ref() {
    let author = Author::of_skills("tools", &["deploy", "review"]);
    let first = author.head();
    author.machine.git("tag v1");
    author.machine.git("branch feature/x");
    author.write_skill("deploy", "Two.");
    author.publish();
    for (source, skills, words) in [
        ("acme/tools/skills/deploy", &["deploy"][..], "Two."),
        ("acme/tools#v1", &["deploy", "review"], "One."),
        (&format!("https://github.com/acme/tools#{}", &first[..9]), &["deploy", "review"], "One."),
        ("https://github.com/acme/tools/tree/feature/x/skills/deploy", &["deploy"], "One."),
        ("git@git.example:acme/tools.git", &["deploy", "review"], "Two."),
        ("ssh://git@git.example/acme/tools.git --only deploy", &["deploy"], "Two."),
        ("./vendored", &["deploy"], "Here."),
    ] {
        let team = team_with(&[&author]);
        for address in ["git@git.example:acme/tools.git", "ssh://git@git.example/acme/tools.git"] {
            let here = author.machine.working_dir.display();
            team.git(&format!("config --global --add url.file://{here}.insteadOf {address}"));
        }
        team.write_skill("project/vendored/skills/deploy", "Here.");
        team.local(&format!("add {source} --host claude"));
        assert_eq!(team.skills(), skills, "{source}");
        assert!(team.read(COPY).contains(words), "{source}");
    }
}

#[test]
fn a_global_package_is_pinned_and_leaves_nothing() {
    let author = Author::of_skills("tools", &["deploy"]);
    let user = team_with(&[&author]);
    user.run("agent add acme/tools --host claude --location global").ok();
    author.write_skill("deploy", "Two.");
    author.publish();
    user.run("agent sync --location global").ok();
    assert!(user.read("home/.claude/skills/deploy/SKILL.md").contains("One."));
    user.run("agent update --location global").ok();
    assert!(user.read("home/.claude/skills/deploy/SKILL.md").contains("Two."));
    user.run("agent remove tools --location global").ok();
    assert!(!user.has("home/.claude/skills/deploy"));
}

#[test]
fn only_update_moves_a_pin_and_it_says_what_came_went_and_changed() {
    let (author, team) = with_tools();
    team.local("update --check");
    author.write_skill("deploy", "Two.");
    author.write_skill("triage", "One.");
    author.remove("skills/review");
    let moved = author.publish();
    team.assert_settled("sync");
    team.assert_refused("update --check", &moved[..7]);
    let updated = team.local("update");
    updated
        .says("Added the Skill triage")
        .says("Updated the Skill deploy")
        .says("Removed the Skill review");
    assert_eq!(team.skills(), ["deploy", "triage"]);
    assert_eq!(team.local_hosts(), ["claude", "codex"]);
    team.assert_settled("update");
    team.assert_refused("update tols", "`tools`");
}

#[test]
fn a_clone_passes_the_check_with_no_network_and_no_cache() {
    let (_author, team) = with_tools();
    let clone = team.clone_with("-c core.autocrlf=true");
    clone.local("sync --check");
    clone.run("agent sync --locked").exits(1).says("cannot be fetched");
    clone.edit(COPY, "One.", "Mine.");
    clone.run("agent sync --check").exits(1);
}

#[test]
fn a_teammate_restores_the_pinned_commit_of_copies_that_git_ignores() {
    let author = Author::of_skills("tools", &["deploy"]);
    let team = team_with(&[&author]);
    team.write(MANIFEST, "hosts = ['claude']\ngitignore = true\n");
    team.write("project/.gitignore", "target\n");
    team.local("add acme/tools");
    author.write_skill("deploy", "Two.");
    author.publish();
    let clone = team.clone_with("");
    author.known_to(&clone);
    assert!(clone.skills().is_empty());
    clone.local("sync --locked");
    assert!(clone.read(COPY).contains("One."));
    assert_eq!(clone.git("status --porcelain"), "");

    // The team updates, and then goes back.
    clone.local("update");
    clone.commit();
    clone.git("revert --no-edit HEAD");
    clone.local("sync --locked");
    assert!(clone.read(COPY).contains("One."));
    clone.local("uninstall all");
    assert_eq!(clone.read("project/.gitignore"), "target\n");
}

#[test]
fn locked_writes_nothing_where_a_committed_file_would_change() {
    let (author, team) = with_tools();
    let clone = team.clone_with("");
    author.known_to(&clone);
    clone.local("sync --locked");
    clone.edit(MANIFEST, "\"codex\"", "\"codex\", \"gemini\"");
    clone.assert_refused("sync --locked", "a sync would change");
}

#[test]
fn a_forced_push_keeps_the_copies_and_update_mends_the_pin() {
    let (author, team) = with_tools();
    author.write_skill("deploy", "Rewritten.");
    author.machine.git("commit -qa --amend -m again");
    author.machine.git("reflog expire --expire=now --all");
    author.machine.git("gc -q --prune=now");
    team.assert_settled("sync");
    let clone = team.clone_with("");
    author.known_to(&clone);
    clone.assert_refused("sync --locked", "no longer has the pinned commit");
    fs::remove_file(clone.path(COPY)).unwrap();
    clone.assert_refused("sync", "lwc agent update");
    clone.local("update");
    assert!(clone.read(COPY).contains("Rewritten."));
}

#[test]
fn two_branches_that_each_add_a_package_merge() {
    let (first, second) =
        (Author::of_skills("a", &["deploy"]), Author::of_skills("b", &["review"]));
    let team = team_with(&[&first, &second]);
    team.local("add --host claude");
    team.commit();
    team.git("checkout -qb other");
    team.local("add acme/a");
    team.commit();
    team.git("checkout -q main");
    team.local("add acme/b");
    team.commit();
    let pins = [first.head(), second.head()];
    first.write_skill("deploy", "Two.");
    first.publish();
    team.try_git("merge other");
    team.assert_refused("sync", "an unresolved merge conflict");
    // Both added a table at the manifest's end, so a person keeps both sides. lwc settles the lock.
    let tables = "[packages.a]\ngit = 'https://github.com/acme/a'\n[packages.b]\ngit = 'https://github.com/acme/b'\n";
    team.write(MANIFEST, format!("hosts = ['claude']\n{tables}"));
    assert!(!team.local("sync").stderr.contains("conflict markers"));
    assert_eq!(team.skills(), ["deploy", "review"]);
    assert!(pins.iter().all(|pin| team.read(LOCK).contains(pin)));
    team.clone_with("").local("sync --check");
}

#[test]
fn a_kill_during_a_fetch_leaves_nothing_half_done_and_a_second_sync_fetches_nothing() {
    let author = Author::of_skills("tools", &["deploy"]);
    let requests = Arc::new(AtomicUsize::new(0));
    let ((arrived, has_arrived), (killed, was_killed)) = (mpsc::channel(), mpsc::channel());
    let counter = requests.clone();
    let address = author.serve(move |_| {
        if counter.fetch_add(1, Ordering::SeqCst) == 2 {
            arrived.send(()).unwrap();
            return was_killed.recv().is_err();
        }
        true
    });
    let team = Sandbox::with_git();
    let add = format!("add {address} --host claude");
    let mut lwc = team.command(format!("agent {add}").split(' ')).spawn().unwrap();
    has_arrived.recv().unwrap();
    lwc.kill().and_then(|()| lwc.wait()).unwrap();
    killed.send(()).unwrap();
    assert!(team.project().is_empty());
    team.local(&add);
    assert_eq!(team.skills(), ["deploy"]);
    let so_far = requests.load(Ordering::SeqCst);
    team.assert_settled("sync");
    team.assert_settled("sync --locked");
    assert_eq!(requests.load(Ordering::SeqCst), so_far);
}

#[test]
fn several_processes_fill_one_cache() {
    let author = Author::of_skills("tools", &["deploy"]);
    let user = team_with(&[&author]);
    let projects = ["a", "b", "c"].map(|name| user.path(format!("home/{name}")));
    let running = projects.each_ref().map(|project| {
        fs::create_dir_all(project.join(".git")).unwrap();
        user.command(["agent", "add", "acme/tools", "--host", "claude"])
            .current_dir(project)
            .spawn()
            .unwrap()
    });
    for (lwc, project) in running.into_iter().zip(projects) {
        crate::sandbox::Outcome::from(lwc.wait_with_output().unwrap()).ok();
        assert!(project.join(".claude/skills/deploy/SKILL.md").exists());
    }
}

#[test]
fn a_source_that_cannot_be_had_fails_with_its_cause_and_leaves_the_manifest() {
    let (author, team) = with_tools();
    let private = author.serve(|_| false);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    team.assert_refused("add acme/tools-misspelt", "cannot be fetched");
    team.assert_refused("add acme/tools#nope --name other", "has no branch, tag or commit `nope`");
    team.assert_refused("add acme/tools/nowhere", "nowhere");
    team.assert_refused("add acme/tools --only deplyo", "`deploy`");
    team.assert_refused(&format!("add {private}"), "If it is private");
    team.assert_refused(&format!("add http://{closed}/gone"), "network");
    fs::remove_file(team.path("bin/git")).unwrap();
    team.assert_refused(&format!("add {private}"), "git");
}

#[test]
fn a_token_in_an_address_is_used_and_neither_saved_nor_printed() {
    let author = Author::of_skills("tools", &["deploy"]);
    // The header of `me:hunter2-token`.
    let address = author.serve(|head| head.contains("bWU6aHVudGVyMi10b2tlbg=="));
    let team = Sandbox::with_git();
    team.git("config --global credential.helper store");
    for (token, code) in [("hunter2-wrong", 1), ("hunter2-token", 0)] {
        let with_token = address.replace("://", &format!("://me:{token}@"));
        let added =
            team.run(&format!("agent add {with_token} --host claude --verbose")).exits(code);
        assert!(!format!("{added:?}{:?}", team.tree()).contains("hunter2"));
    }
    assert_eq!(team.skills(), ["deploy"]);
}

#[test]
fn equal_names_are_refused_with_both_until_one_is_renamed() {
    let (_author, team) = with_tools();
    let other = Author::of_skills("more", &["Deploy"]);
    other.known_to(&team);
    team.assert_refused("add acme/more", "rename");
    team.run("agent add acme/more").says("`tools`").says("`more`");
    team.local("add acme/more --rename Deploy=ship");
    assert_eq!(team.skills(), ["deploy", "review", "ship"]);
    assert!(team.read("project/.claude/skills/ship/SKILL.md").contains("name: ship\n"));
    team.local("remove review");
    assert_eq!(team.skills(), ["deploy", "ship"]);
}

#[test]
fn a_package_does_not_overwrite_the_users_own_skill() {
    let author = Author::of_skills("tools", &["deploy"]);
    let team = team_with(&[&author]);
    team.write_skill("project/.claude/skills/deploy", "Mine.");
    team.assert_refused("add acme/tools --host claude", "deploy");
}

#[test]
fn each_plugin_of_a_marketplace_becomes_a_package() {
    let (market, elsewhere) = (Author::new("market"), Author::of_skills("far", &["distant"]));
    market.write(
        ".claude-plugin/marketplace.json",
        r#"{"name": "m", "plugins": [{"name": "one", "source": "./plugins/one"}, {"name": "two", "source": "./plugins/two"},
            {"name": "far", "source": {"source": "github", "repo": "acme/far"}}]}"#,
    );
    market.machine.write_skill("project/plugins/one/skills/deploy", "One.");
    market.machine.write_skill("project/plugins/two/skills/review", "One.");
    market.write("plugins/two/skills/broken/SKILL.md", "\u{0}\u{1}");
    market.publish();
    let team = team_with(&[&market, &elsewhere]);
    team.run("agent add acme/market --host claude").exits(2).says("one, two, far").says("--plugin");
    team.local("add acme/market --list").says("far");
    assert!(team.project().is_empty());
    team.local("add acme/market --host claude --yes").says("broken");
    assert_eq!(team.skills(), ["deploy", "review"]);
    team.local("add acme/market --plugin far");
    elsewhere.write_skill("distant", "Two.");
    elsewhere.publish();
    let clone = team.clone_with("");
    [&market, &elsewhere].iter().for_each(|author| author.known_to(&clone));
    clone.local("sync --locked");
    clone.local("remove one");
    assert_eq!(clone.skills(), ["distant", "review"]);
}

#[test]
fn a_package_with_a_manifest_brings_its_own_packages_and_a_cycle_is_refused() {
    let (outer, inner) = (Author::new("outer"), Author::of_skills("inner", &["review"]));
    outer.machine.write_skill("project/ours/deploy", "One.");
    outer.write("style.md", "Write plainly.\n");
    let own = "skills = ['ours/*']\ninstructions = ['style.md']\n[packages.inner]\ngit = 'https://github.com/acme/inner'\n";
    outer.write(".lwc/agents.toml", own);
    outer.publish();
    let team = team_with(&[&outer, &inner]);
    team.local("add acme/outer --host claude,codex");
    assert_eq!(team.skills(), ["deploy", "review"]);
    assert!(team.read("project/AGENTS.md").contains("Write plainly."));
    team.clone_with("").local("sync --check");
    inner.write(".lwc/agents.toml", "[packages.again]\ngit = 'https://github.com/acme/outer'\n");
    inner.publish();
    team.assert_refused("update", "a cycle of packages");
    team.local("remove outer");
    assert!(team.skills().is_empty());
}

#[test]
fn servers_and_hosts_are_added_and_removed_without_opening_the_manifest() {
    let team = Sandbox::with_git();
    let token = "ghp_Zk3vQ9mXw2LrT7yBn4HcJ8sDf6GaE1uPo5Ri";
    let added = [
        team.run(&format!(
            "agent add --host claude --server db --env GITHUB_TOKEN={token} -- npx -y db"
        )),
        team.run_with(
            &[
                "agent",
                "add",
                "--server",
                "web",
                "https://web.example/mcp",
                "--header",
                &format!("Authorization: Bearer {token}"),
            ],
            "",
        ),
        team.run_with(
            &["agent", "add", "--snippet", "-"],
            format!(
                r#"{{"servers": {{"docs": {{"command": "docs", "args": ["--key", "{token}"]}}}}}}"#
            ),
        ),
    ];
    let added = added.map(|outcome| outcome.ok());
    assert!(!format!("{added:?}{:?}", team.project()).contains(token));
    let servers = || team.read_json("project/.mcp.json")["mcpServers"].as_object().unwrap().len();
    assert_eq!(servers(), 4);
    team.assert_refused("add --server db -- other", "another server `db`");
    team.local("add --host cursor");
    team.local("remove db web --host cursor");
    assert_eq!((servers(), team.local_hosts()), (2, vec!["claude".to_string()]));
}

#[test]
fn a_clash_or_an_edited_copy_is_met_with_the_command_that_settles_it() {
    let author = Author::of_skills("tools", &["deploy", "review"]);
    let team = team_with(&[&author]);
    team.write_skill("project/.claude/skills/deploy", "Ours.");
    team.assert_refused("add acme/tools --host claude", "--rename deploy=NAME");
    team.assert_refused("add acme/tools --host claude --rename deploy=review", "another Skill");
    team.local("add acme/tools --host claude --only review");
    team.local("remove review");
    team.local("add acme/tools --rename deploy=ship");
    assert_eq!(team.skills(), ["deploy", "review", "ship"]);
    team.write("project/.claude/skills/ship/SKILL.md", "Edited.\n");
    team.assert_refused("remove tools", "`lwc agent remove … --force`");
}

#[test]
fn a_broken_entry_does_not_keep_a_marketplace_out() {
    let author = Author::new("market");
    let entry = |name: &str| format!(r#"{{"name": "{name}", "source": "./{name}"}}"#);
    let plugins = [entry("gone"), entry("good")].join(", ");
    author.write(".claude-plugin/marketplace.json", &format!(r#"{{"plugins": [{plugins}]}}"#));
    author.write("good/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\n");
    author.publish();
    let team = team_with(&[&author]);
    team.local("add acme/market --host claude --yes").says("no folder `gone`");
    assert_eq!(team.skills(), ["deploy"]);
}

#[test]
fn a_first_install_is_reported_as_one_for_hosts_that_share_a_file() {
    let team = Sandbox::with_git();
    let said = team.local("add --server db --host claude,copilot-cli -- db").stdout;
    assert!(said.starts_with("Installed lwc, for Claude Code and Copilot CLI"), "{said}");
    assert!(!said.contains("Refreshed") && !said.contains("Updated"), "{said}");
}

#[test]
fn uninstall_names_a_server_that_a_stash_has_brought_back_without_the_lock() {
    let author = Author::of_plugin("p", &[(".mcp.json", r#"{"db": {"command": "db-server"}}"#)]);
    let team = team_with(&[&author]);
    team.write("project/.codex/config.toml", "model = 'x'\n");
    team.write(MANIFEST, "hosts = ['codex']\nlwc = false\n");
    team.commit();
    team.local("add acme/p --allow servers");
    team.git("stash -q");
    team.local("sync");
    team.git("stash pop -q");
    team.local("uninstall all --yes").says("`db` in .codex/config.toml");
}

#[test]
fn a_package_that_the_lock_lacks_is_reported_as_such_and_not_as_a_skill() {
    let team = Sandbox::with_git();
    let manifest = "hosts = [\"claude\"]\n[packages.later]\ngit = \"https://git.example/later\"\n";
    team.write("project/.lwc/agents.toml", manifest);
    team.local("status").says("the package later").says("not fetched yet").lacks("Skill later");
    assert_eq!(team.local("list --json").json()["parts"], serde_json::json!([]));
}
