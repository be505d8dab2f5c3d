//! An error names the place of the fault, and the command that helps.

use crate::package_kit::{Author, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

#[test]
fn an_edited_copy_is_named_with_the_line_of_the_edit() {
    let team = Sandbox::new();
    team.write_skill("project/deploy", "One.\nTwo.");
    team.write("project/notes.md", "Three.\nFour.\n");
    team.write(MANIFEST, "hosts = ['claude']\nskills = ['deploy']\ninstructions = ['notes.md']\n");
    team.run("agent sync").ok();
    for (copy, word) in [(".claude/skills/deploy/SKILL.md", "Two."), ("CLAUDE.md", "Four.")] {
        let path = format!("project/{copy}");
        let text = team.read(&path);
        let line = 1 + text.lines().position(|line| line == word).unwrap();
        team.write(&path, text.replace(word, "Other words."));
        team.run("agent sync").exits(1).says(&format!("{copy}, line {line}:"));
        team.write(&path, text);
    }
}

#[test]
fn advice_names_the_location_and_only_the_command_that_helps() {
    let team = Sandbox::new();
    let said = team.run("agent sync").exits(1).says("lwc agent import").stderr;
    assert!(!said.contains("lwc agent sync"), "{said}");
    team.write("home/.lwc/agents.toml", "hosts = ['claude']\nskills = ['bad']\n");
    team.write("home/bad/SKILL.md", b"\xff");
    team.run("agent sync --location global").exits(1).says("`lwc agent sync --location global`");
}

#[test]
fn an_option_that_a_sync_suggests_can_be_given_by_the_packages_name() {
    let servers =
        r#"{"mcpServers": {"docs": {"type": "http", "url": "https://docs.example/mcp"}}}"#;
    let author = Author::of_plugin("tools", &[(".mcp.json", servers)]);
    let team = team_with(&[&author]);
    team.write(
        MANIFEST,
        "hosts = ['claude']\n[packages.mine]\ngit = 'https://github.com/acme/tools'\n",
    );
    team.run("agent sync").ok().says("which connects to").says("`lwc agent add NAME`");
    team.run("agent add mine --allow servers").ok();
    assert!(team.read("project/.mcp.json").contains("docs.example"));
}
