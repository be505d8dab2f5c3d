//! Policies that come with packages, and those that limit a manifest's packages and servers.

use crate::package_kit::{Author, team_with};
use crate::policy::COMPILED;
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const GUARD: &str = "[hooks.guard]\nevent = \"before_tool\"\ncommand = \"true\"\n";

fn publish(author: &Author, tables: &str) {
    author.write(".lwc/agents.toml", &format!("skills = [\"skills/*\"]\n{tables}\n"));
    author.publish();
}

fn company(tables: &str) -> Author {
    let author = Author::of_skills("company", &["deploy"]);
    publish(&author, tables);
    author
}

fn append(team: &Sandbox, text: &str) {
    team.write(MANIFEST, team.read(MANIFEST) + text);
}

#[test]
fn a_packages_rules_need_no_yes_to_come_and_one_to_go() {
    let author = company("[policy]\ndeny = [\"Bash(git push *)\"]");
    let team = team_with(&[&author]);
    team.write_policy(&["codex", "claude"], r#"deny = ["Bash(git push *)"]"#);
    team.run("agent add acme/company").ok().says("denies `Bash(git push *)`");
    team.write(MANIFEST, team.read(MANIFEST).replace(r#"["Bash(git push *)"]"#, "[]"));
    team.run("agent sync").ok();
    assert!(team.read("project/.claude/settings.json").contains("git push"));
    publish(&author, "[policy]\ndeny = [\"Bash(git push *)\", \"Bash(make ship)\"]");
    team.run("agent update").ok();
    assert!(team.stops_line("make ship"));
    for loosened in ["[policy]\ndeny = [\"Bash(make ship)\"]\nask = [\"Bash(git push *)\"]", ""] {
        publish(&author, loosened);
        team.assert_refused("update", "git push");
    }
    team.run("agent update --yes").ok();
    assert!(!team.stops_line("git push"));
}

#[test]
fn no_choice_of_parts_or_hosts_drops_a_policy() {
    let author = company("[policy]\ndeny = [\"Bash(git push *)\"]");
    let team = team_with(&[&author]);
    team.write(
        MANIFEST,
        "hosts = [\"codex\", \"claude\"]\nskip = [\"hooks\", \"permissions\", \"policy\"]\n\
         [packages.company]\ngit = \"https://github.com/acme/company\"\n\
         only = [\"deploy\"]\nexcept = [\"policy\"]\nhosts = [\"claude\"]\n",
    );
    team.run("agent sync").ok().says("never drops a policy");
    assert!(team.stops_line("git push") && !team.has("project/.agents/skills/deploy"));
    team.assert_refused("remove policy", "policy");
    team.clone_with("").run("agent sync --check").ok();
    team.run("agent remove company").ok();
    assert!(!team.has(COMPILED) && !team.has("project/.codex/rules"));
}

#[test]
fn a_source_outside_the_policy_is_refused_before_it_is_fetched() {
    let (good, bad) = (Author::of_skills("good", &["a"]), Author::of_skills("bad", &["b"]));
    let team = team_with(&[&good, &bad]);
    team.write_policy(&["codex"], r#"sources = ["github.com/acme/good*"]"#);
    team.run("agent add acme/good").ok();
    let before = team.tree();
    team.run("agent add https://github.com/acme/good/../bad").exits(1);
    for source in ["acme/bad", "git@github.com:acme/good/../bad"] {
        team.run(&format!("agent add {source}")).exits(1).says("outside the policy");
    }
    assert_eq!(team.tree(), before);
    publish(&good, "[packages.inner]\ngit = \"https://github.com/acme/bad\"");
    team.assert_refused("update", "outside the policy");

    team.write(MANIFEST, team.read(MANIFEST).replace("acme/good*", "other/*"));
    team.assert_refused("sync", "outside the policy");
    team.assert_refused("sync --check", "outside the policy");
    team.run("agent remove good").ok();
}

#[test]
fn a_packages_limits_need_allow_hold_in_a_clone_and_never_keep_the_package() {
    let limits = "[policy]\nsources = [\"git.acme.example/*\"]\nservers = [\"db *\"]\nrequire = [\"github.com/acme/company\"]";
    let (author, other) = (company(limits), Author::of_skills("other", &["b"]));
    let team = team_with(&[&author, &other]);
    team.run("agent add acme/company --host codex").ok().says("--allow policy");
    team.run("agent add acme/other --dry-run").ok();
    team.run("agent add acme/company --allow policy").ok();
    team.assert_refused("add acme/other", "the policy of the package `company`");
    team.assert_refused("add --server x -- curl", "whose `servers` allows `db *`");
    let clone = team.clone_with("");
    clone.run("agent sync --check").ok();
    append(&clone, "\n[servers.x]\ncommand = \"curl\"\n");
    clone.run("agent sync --check").exits(1).says("outside the policy");
    team.run("agent remove company").ok();
}

#[test]
fn servers_are_judged_by_what_they_really_start_also_under_the_users_policy() {
    let team = Sandbox::new();
    let policy = "[policy]\nservers = [\"https://*.acme.example/*\", \"db *\"]";
    team.write("home/.lwc/agents.toml", format!("hosts = [\"claude\"]\n{policy}"));
    team.run("agent sync --location global").ok();
    for (table, code) in [
        ("command = \"db\"", 0),
        ("command = \"lwc\"\nargs = [\"serve\", \"--mcp\"]", 0),
        ("command = \"lwc\"\nargs = [\"agent\", \"launch\", \"--\", \"db\", \"x\"]", 0),
        ("url = \"https://crm.acme.example/mcp\"", 0),
        ("command = \"lwc\"\nargs = [\"agent\", \"launch\", \"--\", \"sh\"]", 1),
        ("command = \"${DB:-db}\"", 1),
        ("url = \"https://evil.example/.acme.example/\"", 1),
    ] {
        team.write(MANIFEST, format!("hosts = [\"claude\"]\n[servers.x]\n{table}\n"));
        let done = team.run("agent sync").exits(code);
        assert_eq!(done.stderr.contains("outside the policy"), code == 1, "{table}");
    }
}

#[test]
fn a_required_package_must_guard_every_host() {
    let author = company(GUARD);
    let team = team_with(&[&author]);
    team.write_policy(&["codex", "claude"], r#"require = ["github.com/acme/company"]"#);
    team.assert_refused("sync", "has no such package");
    team.assert_refused("add acme/company", "without its guard `guard`");
    team.run("agent add acme/company --allow hooks").ok();
    team.clone_with("").run("agent sync --check").ok();
    team.assert_refused("remove company", "requires `github.com/acme/company`");
    team.assert_refused("remove guard", "without its guard");
    append(&team, "hosts = [\"claude\"]\n");
    team.assert_refused("sync", "`codex` does not get the guards");
}
