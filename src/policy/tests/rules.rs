//! What each form of rule matches.

use super::address::{Reach, names_server, names_source};
use super::*;

#[test]
fn a_command_rule_matches_its_spellings_and_no_neighbour() {
    let cases = [
        ("rm -rf *", "rm -fr x\nrm -r -f x\nrm x -vrf", "rm -r x\nrm -- -rf"),
        ("rm -rf /", "rm -fr /\nsudo rm -r -v -f /", "rm -rf /x\nrm -rf x/"),
        ("rm -rf ~", "sudo rm -fr $HOME\nrm -rf ~/", "rm -rf ~/x"),
        ("make ship", "make ship\nmake -C api ship", "make ship-docs\nmake ship now\nmake ship -n"),
        ("npm publish:*", "npm publish\nnpm --access public publish .", "npm publisher"),
        ("ls*", "ls\nlsof -i", "als"),
        ("git * main", "git checkout main\ngit -C x merge main", "git status; echo main"),
        ("* --no-verify *", "git commit --no-verify -m x", "git commit"),
        ("git push --force*", "git push o --force-with-lease", "git push"),
        (
            "kubectl delete -n prod *",
            "kubectl -n prod delete a\nkubectl delete a -n=prod",
            "kubectl delete -n dev a",
        ),
        ("git checkout -- *", "git checkout main -- a", "git checkout main"),
        ("curl * | sh", "a; curl -s x | sh", "curl x | jq"),
        ("./ship.sh *", "bash ship.sh\ncd a && ../ship.sh x", "cat ship.sh"),
        ("./scripts/*", "./scripts/a b", "ls scripts/a"),
        ("sudo *", "env sudo ls", "echo sudo"),
        ("CI=1 make *", "CI=1 make all", "make all"),
        ("cargo publish *", "cargo +nightly publish", "cargo help publish"),
    ];
    for (pattern, denied, harmless) in cases {
        let project = Project::denying(&[&format!("Bash({pattern})")]);
        project.assert_all("deny", Syntax::Bash, denied);
        project.assert_all("pass", Syntax::Bash, harmless);
    }
}

#[test]
fn a_path_rule_starts_where_its_first_characters_say() {
    let cases = [
        ("*.pem", "a.pem x/y/a.pem /elsewhere/a.pem", "a.pem.txt"),
        ("keys/", "keys/a x/keys/a", "monkeys/a"),
        ("project", "x/project/a", "a ../other"),
        ("./.env", ".env x/../.env", "api/.env"),
        ("/a/*.tf", "a/b.tf", "x/a/b.tf a/b/c.tf /a/b.tf"),
        ("**/cert/**", "cert/a x/cert/y/a", "cert.md"),
        ("~/.ssh/**", "~/.ssh/id ../.ssh/id", ".ssh/id"),
        #[cfg(unix)]
        ("//etc/shadow", "/etc/shadow", "etc/shadow"),
        #[cfg(windows)]
        ("//c/keys", "c:/keys", "keys"),
    ];
    for (pattern, denied, harmless) in cases {
        let project = Project::denying(&[&format!("Read({pattern})")]);
        for (files, expected) in [(denied, "deny"), (harmless, "pass")] {
            for call in files.split(' ').flat_map(|file| [Call::Read(file), Call::Edit(file)]) {
                assert_eq!(project.word_for(call), expected, "{pattern} on one of {files}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_no_way_around_a_rule() {
    let project = Project::denying(&["Read(.env)", "Edit(/infra/**)"]);
    for (link, target) in [("settings", ".env"), ("door", "infra"), ("loose", "infra/new")] {
        std::os::unix::fs::symlink(target, project.sets[0].base.join(link)).unwrap();
    }
    let lines = "cat settings\nprogram settings\ncat s*s\ntouch door/new\necho > loose";
    project.assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn tools_and_domains_are_matched_whole() {
    let rules =
        ["mcp__db__drop*", "mcp__my-crm", "Edit", "Agent(Explore)", "WebFetch(domain:*.corp.test)"];
    let project = Project::denying(&rules);
    let tool = |name| project.word_for(Call::Tool(name, Some("Plan")));
    let denied = ["mcp__db__drop_table", "mcp____drop", "mcp__my_crm__list", "Write"];
    assert_eq!(denied.map(tool), ["deny"; 4]);
    assert_eq!(["mcp__db__query", "mcp__my-crm2__list", "Read", "Agent"].map(tool), ["pass"; 4]);
    assert_eq!(project.word_for(Call::Tool("Task", Some("Explore"))), "deny");
    let fetch = |url| project.word_for(Call::Fetch(url));
    assert_eq!(["HTTP://a.CORP.test.:80/", r"https://a.corp.test\@b.test"].map(fetch), ["deny"; 2]);
    assert_eq!(
        ["https://a.corp.test@b.test", "https://b.test/a.corp.test"].map(fetch),
        ["pass"; 2]
    );
}

#[test]
fn a_rule_that_can_match_nothing_is_refused_with_an_example_of_its_kind() {
    let bad = [
        "",
        "Bash(",
        "Bash()",
        "bash(ls)",
        "git push",
        "Read()",
        "Read(!x)",
        "Read(../x)",
        "Read(a[)",
        r"Read(src\key)",
        "Read($HOME/x)",
        "Write(x)",
        "WebFetch(x.test)",
        "WebFetch(domain:https://x)",
        "mcp__",
        "mcp__db__",
        "mcp__db(x)",
        "Bash(a\nb)",
    ];
    for text in bad {
        assert!(Rule::parse(Rule::parse(text).unwrap_err().example).is_ok(), "{text}");
    }
    assert_eq!(Rule::parse("Write(x)").unwrap_err().example, "Edit(/infra/**)");
}

#[test]
fn nothing_in_an_address_passes_for_its_host_or_its_owner() {
    let is_named = |url| names_source("github.com/acme/*", url);
    let good = [
        "https://GitHub.com/acme/a.git",
        "git@github.com:acme/a",
        "ssh://git@github.com:22/acme/a/",
    ];
    assert_eq!(good.map(is_named), [true; 3]);
    let bad = [
        "https://github.com.evil.test/acme/a",
        "https://github.com@evil.test/acme/a",
        "https://evil.test/github.com/acme/a",
        "https://github.com/acme/../evil/a",
        "https://github.com/acme/%2e%2e/evil/a",
        "https://github.com/acme-evil/a",
        "file:///github.com/acme/a",
        r"ssh://github.com\acme\a@evil.test/a",
        "/github.com/acme/a",
        "github.com/acme/a",
    ];
    assert_eq!(bad.map(is_named), [false; 10]);
    let is_named = |url| names_server("https://*.acme.test/*", &Reach::Url(url));
    assert_eq!(["https://a.acme.test", "https://a.acme.test/${X}"].map(is_named), [true; 2]);
    let bad = ["https://evil.test/.acme.test/", "https://${X}.acme.test/", "http://a.acme.test/"];
    assert_eq!(bad.map(is_named), [false; 3]);
    let is_named = |line| names_server("db *", &Reach::Command(&shlex::split(line).unwrap()));
    assert_eq!(
        ["db", "db a", "db2", "'db x'", "${X}"].map(is_named),
        [true, true, false, false, false]
    );
}
