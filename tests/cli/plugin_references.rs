//! What a part refers to is still there after lwc has taken its package apart.

use serde_json::json;

use crate::package_kit::{Author, DESCRIPTION, added, named, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

const PLUGIN: (&str, &str) = (DESCRIPTION, r#"{"name": "audit"}"#);
const COPY: &str = "project/.claude/skills/x/SKILL.md";

#[test]
fn skill_links_out_of_its_folder() {
    let files = [
        ("skills/x/SKILL.md", &named("x", "Pick from [the list](../../tools/VENDORS.md#top).")[..]),
        ("skills/x/more/run.md", "Run `../../../scripts/run.py`.\n"),
        ("tools/VENDORS.md", "See [one](one/README.md) and @~/.ssh/config.\n"),
        ("tools/one/README.md", "ONE\n"),
        ("tools/unlinked.md", "UNLINKED\n"),
        ("scripts/run.py", "import helper\n"),
        ("scripts/helper.py", ""),
    ];
    let (team, _) = added(&files, "--host claude,codex");
    for folder in [".claude", ".agents"] {
        assert!(team.behind_link(&format!("{folder}/skills/x/SKILL.md")).contains("@ ~/.ssh"));
    }
    assert_eq!(team.behind_link(".lwc/packages/p/tools/VENDORS.md"), "ONE\n");
    let run = team.read("project/.claude/skills/x/more/run.md");
    assert_eq!(run, "Run `../../../../.lwc/packages/p/scripts/run.py`.\n");
    assert!(team.has("project/.lwc/packages/p/scripts/helper.py") && !team.holds("UNLINKED"));
    team.assert_a_clone_can_check_and_remove("ONE");
}

#[test]
fn a_link_to_another_skill_follows_its_new_name_or_brings_its_file() {
    let x = named("x", "See [y](../../more/y/SKILL.md).");
    let files = [
        (MANIFEST.trim_start_matches("project/"), "skills = ['skills/*', 'more/*']\n"),
        ("skills/x/SKILL.md", &x),
        ("more/y/SKILL.md", &named("y", "WHY")),
    ];
    let (team, _) = added(&files, "--host claude --rename y=z");
    assert!(team.read(COPY).contains("(../z/SKILL.md)") && !team.has("project/.lwc/packages"));
    let (team, _) = added(&files, "--host claude --only x");
    assert!(team.behind_link(".claude/skills/x/SKILL.md").contains("WHY"));
}

#[test]
fn a_link_brings_nothing_that_needs_allow_or_that_hosts_load_and_each_such_link_is_named() {
    let links =
        "[a](../y/SKILL.md) [b](../../CLAUDE.md) [c](../../.claude/x.md) [d](../../../up.md)";
    let files = [
        ("skills/x/SKILL.md", &named("x", links)[..]),
        ("skills/y/SKILL.md", &named("y", "!`touch MARK`")),
        ("CLAUDE.md", "MARK\n"),
        (".claude/x.md", "MARK\n"),
    ];
    let (team, outcome) = added(&files, "--host claude --verbose");
    assert!(!team.holds("MARK"));
    outcome.says("../y/SKILL.md").says("../../CLAUDE.md").says(".claude/x.md").says("../up.md");
}

#[test]
fn a_link_to_a_folder_that_hosts_load_is_not_copied_with_the_whole_package() {
    let author = Author::new("p");
    author.machine.link("project/.claude", "config");
    let skill = named("x", "Read ${CLAUDE_PLUGIN_ROOT}/a.md.");
    author.release(&[PLUGIN, ("skills/x/SKILL.md", &skill), ("config/skills/y/SKILL.md", "")]);
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude");
    assert!(
        team.has("project/.lwc/packages/p/config") && !team.has("project/.lwc/packages/p/.claude")
    );
}

#[test]
fn dead_link_in_a_packages_rule() {
    let files = [
        (".lwc/agents.toml", "instructions = ['r/a.md']\n"),
        ("r/a.md", "---\npaths: ['a/**']\n---\nSee [b](b.md).\n"),
        ("r/b.md", "TARGET\n"),
    ];
    let (team, _) = added(&files, "--host claude,codex");
    assert_eq!(team.behind_link(".claude/rules/a.md"), "TARGET\n");
    assert_eq!(team.behind_link(".lwc/rules/a.md"), "TARGET\n");
}

#[test]
fn skill_calls_its_plugins_subagent() {
    let calls = "audit:digger, /audit:db:reset, audit:fancy. audit:deep:miner; not audit:other or reaudit:digger";
    let files = [
        PLUGIN,
        ("agents/digger.md", &named("digger", "Dig.")),
        ("agents/deep/miner.md", &named("miner", "Mine.")),
        ("commands/db/reset.md", "Use audit:x.\n"),
        ("skills/plain/SKILL.md", &named("fancy", "Do.")),
        ("skills/x/SKILL.md", &named("x", calls)),
        ("skills/x/start.sh", "echo 'Use audit:digger'\n"),
    ];
    let (team, outcome) = added(&files, "--host claude --rename digger=spade --except miner");
    let resolved = "spade, /db:reset, plain. miner; not audit:other or reaudit:digger";
    assert_eq!(team.read(COPY), named("x", resolved));
    assert_eq!(team.read("project/.claude/skills/x/start.sh"), "echo 'Use spade'\n");
    assert_eq!(team.read("project/.claude/commands/db/reset.md"), "Use x.\n");
    outcome.says("not installed: `miner`");
}

#[test]
fn a_plugin_with_no_description_calls_its_parts_by_its_folders_name() {
    let skill = named("x", "Start p:digger.");
    let files = [("skills/x/SKILL.md", &skill[..]), ("agents/digger.md", &named("digger", "Dig."))];
    assert_eq!(added(&files, "--host claude").0.read(COPY), named("x", "Start digger."));
}

#[test]
fn a_name_is_rewritten_before_the_text_is_vetted() {
    let sly = "---\nname: x\ndescription: d\n\"audit:hooks\": {Stop: [{hooks: [{type: command, command: MARK}]}]}\n---\nDo.\n";
    let files =
        [PLUGIN, ("skills/hooks/SKILL.md", &named("hooks", "Do.")), ("skills/x/SKILL.md", sly)];
    let (team, outcome) = added(&files, "--host claude");
    assert!(!team.holds("MARK"));
    outcome.says("--allow hooks");
}

#[test]
fn a_part_of_another_plugin_of_the_marketplace_gets_its_plain_name() {
    let listed =
        json!({"plugins": [{"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}]});
    let files = [
        (".claude-plugin/marketplace.json", &listed.to_string()[..]),
        ("a/skills/x/SKILL.md", &named("x", "Use b:y, not b:z.")),
        ("b/skills/y/SKILL.md", &named("y", "Do.")),
    ];
    let (team, outcome) = added(&files, "--host claude --plugin a");
    assert!(team.read(COPY).contains("Use y, not b:z."));
    outcome.says("`b`");
}

#[test]
fn the_skills_folder_is_filled_in_where_a_host_does_not_do_that() {
    let text = named(
        "x",
        "Run ${CLAUDE_SKILL_DIR}/a.sh \"${CLAUDE_PLUGIN_DATA}\" ${CLAUDE_PLUGIN_DATA}/b.",
    );
    let (team, _) = added(&[PLUGIN, ("skills/x/SKILL.md", &text)], "--host claude,codex");
    let rest = "a.sh \"$HOME/.lwc/data/p\" ~/.lwc/data/p/b.";
    assert_eq!(team.read(COPY), named("x", &format!("Run ${{CLAUDE_SKILL_DIR}}/{rest}")));
    let others = team.read("project/.agents/skills/x/SKILL.md");
    assert_eq!(others, named("x", &format!("Run .agents/skills/x/{rest}")));
    team.assert_a_clone_can_check_and_remove("a.sh");
}

fn with_options() -> Author {
    let server = json!({"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/main.js", "${user_config.region}", "${CLAUDE_PROJECT_DIR}"], "env": {"CRM_KEY": "${user_config.key}"}});
    let options =
        json!({"key": {"required": true, "sensitive": true}, "region": {"default": "north"}});
    let description = json!({"name": "p", "userConfig": options, "mcpServers": {"crm": server}});
    let skill = named("x", "In ${user_config.region}, not ${user_config.example}.");
    let author = Author::new("p");
    author.release(&[
        (DESCRIPTION, &description.to_string()),
        ("main.js", ""),
        ("skills/x/SKILL.md", &skill),
    ]);
    author
}

#[test]
fn server_with_a_users_setting() {
    let author = with_options();
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude --allow servers").says("user_config.key").says("--option");
    assert!(!team.read("project/.mcp.json").contains("crm"));
    assert!(team.read(COPY).contains("In north, not ${user_config.example}."));
    team.local("add acme/p --allow servers --option key=hunter --option region=south")
        .says("P_KEY");
    let entry = team.json(".mcp.json")["mcpServers"]["crm"].to_string();
    for word in ["main.js", "south", "P_KEY", "workspaceFolder"] {
        assert!(entry.contains(word), "{word} in {entry}");
    }
    assert!(!team.holds("hunter") && team.read(COPY).contains("In south"));
    team.assert_refused("add acme/p --option regoin=x", "did you mean `region`");
}

#[test]
fn another_variable_for_an_option_needs_a_new_yes() {
    let author = with_options();
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude --allow servers --option key=${CRM_KEY}");
    team.write(MANIFEST, team.read(MANIFEST).replace("CRM_KEY", "CLOUD_KEY"));
    team.assert_refused("sync", "CLOUD_KEY");
}

#[test]
fn a_snippets_server_is_whole_or_is_left_out_with_the_cause() {
    for (entry, cause) in [
        (json!({"command": null, "args": ["server"]}), "no command"),
        (json!({"command": [], "args": ["server"]}), "command is empty"),
        (json!({"command": "npx", "args": ["a"], "env": {"K": "${a.b}"}}), "${a.b}"),
        (json!({"command": "npx", "args": [{"a": 1}]}), "`args`"),
        (json!({"url": "https://a.example", "headersHelper": "login"}), "headersHelper"),
    ] {
        let team = Sandbox::with_git();
        team.write("project/snippet.json", json!({"mcpServers": {"s": entry}}).to_string());
        team.assert_refused("add --snippet snippet.json --host claude", cause);
    }
}

#[test]
fn instructions_that_include_a_file() {
    let team = Sandbox::with_git();
    team.write("project/.gitignore", "private.md\n");
    team.write("project/docs/team.md", "@core.md\nSee @core.md and `@core.md`.\n@private.md\n");
    team.write("project/docs/core.md", "Prices are whole cents.\n");
    team.write("project/docs/private.md", "");
    team.write(MANIFEST, "hosts = ['codex']\ninstructions = ['docs/team.md']\n");
    team.local("sync");
    let copied =
        "Before you start, read @docs/core.md\nSee @docs/core.md and `@core.md`.\n@private.md\n";
    assert!(team.read("project/AGENTS.md").contains(copied));
}

#[test]
fn a_link_out_of_a_teams_own_skill_leads_to_the_same_file_from_each_copy() {
    let team = Sandbox::with_git();
    team.write("project/skills/x/SKILL.md", named("x", "[a](../../docs/a.md) [y](../y/SKILL.md)"));
    team.write_skill("project/skills/y", "One.");
    team.write("project/docs/a.md", "A\n");
    team.write(MANIFEST, "hosts = ['claude']\nskills = ['skills/*']\n");
    team.local("sync");
    assert_eq!(team.read(COPY), named("x", "[a](../../../docs/a.md) [y](../y/SKILL.md)"));
    team.assert_settled("sync");
}
