//! A report names parts, not files, and does not grow with their number.

use serde_json::json;

use crate::package_kit::{Author, hooks_json, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

/// The lines that each command prints in a project's life.
fn lines_with(skills: usize) -> Vec<(&'static str, usize)> {
    let team = Sandbox::new();
    let mut manifest = "hosts = ['claude', 'codex', 'cursor', 'gemini', 'opencode', 'copilot-vscode']\nskills = ['tools/*']\n".to_string();
    for number in 0..skills {
        team.write_skill(&format!("project/tools/skill-{number}"), "One.");
    }
    for number in 0..8 {
        manifest += &format!("[servers.server-{number}]\ncommand = 'server'\n");
    }
    team.write(MANIFEST, manifest);
    let life = [
        "sync --check",
        "status",
        "doctor",
        "sync",
        "sync --check",
        "status",
        "doctor",
        "uninstall all",
    ];
    let count = |command| {
        let said = team.run(&format!("agent {command} --location local"));
        assert!(matches!(said.code, Some(0 | 1)) && !said.stdout.is_empty(), "{said:?}");
        let lines = said.stdout.lines().count() + said.stderr.lines().count();
        assert!(lines <= 40, "{command}:\n{}{}", said.stdout, said.stderr);
        (command, lines)
    };
    life.into_iter().map(count).collect()
}

#[test]
fn no_report_is_longer_than_forty_lines_and_more_skills_print_no_more() {
    for (few, many) in lines_with(10).into_iter().zip(lines_with(100)) {
        assert!(many <= few, "{few:?} became {many:?}");
    }
}

/// A marketplace of plugins that each have something to be left out, and something that hosts lose.
fn large_marketplace() -> Author {
    let (market, mut entries) = (Author::new("market"), Vec::new());
    for number in 0..20 {
        let write = |path: &str, text: &str| market.write(&format!("p{number}/{path}"), text);
        let front = format!("---\nname: n{number}\ndescription: Does things.\n");
        write(
            &format!("skills/n{number}/SKILL.md"),
            &format!("{front}allowed-tools: Bash\n---\nGo.\n"),
        );
        write("agents/a.md", &format!("{front}tools: Read\nkey{number}: 1\n---\nGo.\n"));
        write("commands/same.md", "Go.\n");
        // This one has nothing that may be installed.
        market.write(&format!("h{number}/hooks/hooks.json"), &hooks_json("Stop", "true"));
        entries.push(json!({"name": format!("h{number}"), "source": format!("./h{number}")}));
        write("hooks/hooks.json", &hooks_json("PreToolUse", &format!("check-{number}")));
        entries.push(json!({"name": format!("p{number}"), "source": format!("./p{number}")}));
    }
    let description = json!({"name": "market", "plugins": entries}).to_string();
    market.release(&[(".claude-plugin/marketplace.json", &description)]);
    market
}

#[test]
fn a_large_add_is_counted_and_grouped_but_shows_all_that_may_run() {
    let market = large_marketplace();
    let team = team_with(&[&market]);
    let hosts = "claude,codex,cursor,gemini,opencode,copilot-cli";
    let added = team.run(&format!("agent add acme/market --yes --host {hosts}")).ok();
    let said = format!("{}{}", added.stdout, added.stderr);
    assert!(said.lines().count() <= 40, "{said}");
    added
        .says("40 packages")
        .says("`--allow hooks`")
        .says("`--allow permissions`")
        .says("`except`");

    assert_eq!(team.run("agent sync").ok().stdout, "6 hosts (local): up to date.\n");
    let in_full = team.run("agent sync --verbose").ok().stdout;
    let allowed = team.run("agent add acme/market --yes --allow hooks").ok().stdout;
    for number in 0..20 {
        assert!(in_full.contains(&format!("`key{number}`")), "{in_full}");
        assert!(allowed.contains(&format!("`check-{number}`")), "{allowed}");
    }
}
