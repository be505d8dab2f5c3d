//! Every layout that packages use is read, and what is not carried is named.

use serde_json::json;

use crate::package_kit::{Author, DESCRIPTION, added, hooks_json, named, team_with};
use crate::team_kit::{LOCK, MANIFEST};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const SKILL: (&str, &str) = ("skills/x/SKILL.md", "---\nname: x\ndescription: Does.\n---\nDo.\n");

#[test]
fn root_skill_beside_a_skills_folder() {
    let root = named("p", "See [x](skills/x/SKILL.md).");
    let (team, _) = added(&[("SKILL.md", &root), SKILL], "--host claude");
    assert_eq!(team.skills(), ["p", "x"]);
    assert!(!team.has("project/.claude/skills/p/skills/x/SKILL.md"));
    assert_eq!(team.behind_link(".claude/skills/p/SKILL.md"), SKILL.1);
}

#[test]
fn the_agents_of_a_lone_skill_are_its_own_files() {
    let files = [("SKILL.md", &named("p", "Do.")[..]), ("agents/grader.md", "Grade.\n")];
    let (team, _) = added(&files, "--host claude");
    assert!(team.has("project/.claude/skills/p/agents/grader.md"));
    assert!(!team.has("project/.claude/agents"));
}

#[test]
fn plugin_without_a_description() {
    let files = [
        SKILL,
        ("agents/digger.md", &named("digger", "Dig.")),
        ("commands/db/dig.md", "Dig.\n"),
        ("hooks/hooks.json", &hooks_json("Stop", "echo MARK")),
    ];
    let (team, outcome) = added(&files, "--host claude");
    assert!(team.has("project/.claude/agents/digger.md"));
    assert!(team.has("project/.claude/commands/db/dig.md") && !team.holds("MARK"));
    outcome.says("--allow hooks");
}

#[test]
fn add_names_what_it_leaves() {
    let planner = "---\nname: The Planner\ndescription: Plans.\nmodel: X\ntools: ['search/codebase']\n---\nPlan.\n";
    let files = [
        SKILL,
        ("agents/planner.agent.md", planner),
        ("instructions/go.instructions.md", "---\napplyTo: '**/*.go'\n---\nWrap each error.\n"),
    ];
    let (team, outcome) = added(&files, "--host claude");
    assert!(team.read("project/.claude/agents/planner.md").contains("tools: Read, Grep, Glob\n"));
    assert!(!team.holds("Wrap each"));
    outcome.says("`model`").says("--only");
    team.local("add acme/p --only go");
    assert!(team.read("project/.claude/rules/go.md").contains("**/*.go"));
}

#[test]
fn what_only_a_plugins_own_host_loads_is_named() {
    let description = json!({"name": "p", "dependencies": ["lib", {"name": "vault"}], "experimental": {"monitors": "./m.json"}});
    let files = [
        SKILL,
        (DESCRIPTION, &description.to_string()),
        ("bin/tool", ""),
        (".lsp.json", "{}"),
        ("output-styles/a.md", ""),
        ("gemini-extension.json", r#"{"name": "p"}"#),
        ("GEMINI.md", "Hello.\n"),
    ];
    let (_, outcome) = added(&files, "--host claude --verbose");
    let words = "`lib` `vault` experimental.monitors bin/ .lsp.json output-styles/ GEMINI.md";
    words.split(' ').fold(outcome, |outcome, word| outcome.says(word));
}

#[test]
fn a_descriptions_commands_replace_the_usual_folder_and_an_entrys_skills_add_to_it() {
    let entry = json!({"plugins": [{"name": "p", "source": "./p", "skills": ["./more/y"]}]});
    let files = [
        (MARKETPLACE, &entry.to_string()[..]),
        ("p/.claude-plugin/plugin.json", r#"{"name": "p", "commands": ["./commands/ready.md"]}"#),
        ("p/commands/ready.md", "Go.\n"),
        ("p/commands/draft.md", "DRAFT\n"),
        ("p/skills/x/SKILL.md", SKILL.1),
        ("p/more/y/SKILL.md", &named("y", "Do.")),
    ];
    let (team, _) = added(&files, "--host claude");
    assert_eq!(team.skills(), ["x", "y"]);
    assert!(team.has("project/.claude/commands/ready.md") && !team.holds("DRAFT"));
}

#[test]
fn a_plugin_of_codex_starts_its_server_in_its_own_folder() {
    let files = [
        SKILL,
        (".codex-plugin/plugin.json", r#"{"name": "p", "hooks": {}, "apps": "./.app.json"}"#),
        (".mcp.json", r#"{"mcpServers": {"db": {"command": "db", "cwd": "."}}}"#),
        ("hooks/hooks.json", &hooks_json("Stop", "echo MARK")),
    ];
    let (team, outcome) = added(&files, "--host claude --allow servers,hooks");
    assert!(team.read("project/.mcp.json").contains(".lwc/packages/p"));
    assert!(!team.read("project/.claude/settings.json").contains("MARK"));
    outcome.says("`apps`");
}

#[test]
fn a_plugin_of_cursor_gives_its_rules_hooks_and_servers() {
    let hooks = json!({"version": 1, "hooks": {"sessionStart": [{"command": "./hooks/hi.sh"}]}});
    let files = [
        (".cursor-plugin/plugin.json", r#"{"name": "p"}"#),
        ("rules/go.mdc", "---\nglobs: '**/*.go'\n---\nSCOPED\n"),
        ("rules/all.mdc", "---\nalwaysApply: true\n---\nALWAYS\n"),
        ("rules/asked.mdc", "---\ndescription: On request.\n---\nASKED\n"),
        ("agents/look.md", "---\nname: look\ndescription: Looks.\nreadonly: true\n---\nLook.\n"),
        ("hooks/hooks.json", &hooks.to_string()),
        ("hooks/hi.sh", "#!/bin/sh\n"),
        ("mcp.json", r#"{"mcpServers": {"db": {"command": "${CURSOR_PLUGIN_ROOT}/db"}}}"#),
    ];
    let (team, outcome) = added(&files, "--host claude --allow servers,hooks");
    assert!(team.read("project/.claude/rules/go.md").contains("SCOPED"));
    assert!(team.read("project/CLAUDE.md").contains("ALWAYS"));
    assert!(!team.read("project/CLAUDE.md").contains("ASKED"));
    assert!(team.read("project/.claude/agents/look.md").contains("tools: Read, Grep, Glob"));
    assert!(team.read("project/.claude/settings.json").contains("PLUGIN_ROOT/hooks/hi.sh"));
    assert!(team.read("project/.mcp.json").contains(".lwc/packages/p/db"));
    outcome.says("asked.mdc");
}

#[test]
fn a_plugin_of_copilot_is_found_through_its_marketplace() {
    let hooks = json!({"version": 1, "hooks": {"userPromptSubmitted": [{"type": "command", "bash": "echo MARK", "timeoutSec": 5}]}});
    let files = [
        (
            ".github/plugin/marketplace.json",
            r#"{"plugins": [{"name": "p", "source": "plugins/p"}]}"#,
        ),
        ("plugins/p/plugin.json", r#"{"name": "p", "agents": "team"}"#),
        ("plugins/p/team/look.agent.md", "---\ndescription: Looks.\ntools: [read]\n---\nLook.\n"),
        ("plugins/p/hooks.json", &hooks.to_string()),
    ];
    let (team, _) = added(&files, "--host claude --allow hooks");
    assert!(team.read("project/.claude/agents/look.md").contains("tools: Read\n"));
    assert!(
        team.json(".claude/settings.json")["hooks"]["UserPromptSubmit"]
            .to_string()
            .contains("MARK")
    );
}

#[test]
fn an_extension_of_gemini_gives_its_context_commands_and_servers() {
    let server = json!({"command": "node", "args": ["${extensionPath}${/}main.js"]});
    let description = json!({"name": "p", "mcpServers": {"db": server}, "settings": [{"envVar": "DB_KEY"}], "excludeTools": ["x"]});
    let files = [
        ("gemini-extension.json", &description.to_string()[..]),
        ("GEMINI.md", "# Context\n\n@./docs/more.md\n"),
        ("docs/more.md", "MORE\n"),
        ("commands/gcs/sync.toml", "description = 'Syncs.'\nprompt = 'Sync {{args}} !`id`.'\n"),
        ("main.js", ""),
    ];
    let (team, outcome) = added(&files, "--host claude,gemini --allow servers");
    let command = team.read("project/.claude/commands/gcs/sync.md");
    assert!(command.contains("Sync $ARGUMENTS ! `id`"), "{command}");
    assert!(team.read("project/.gemini/commands/gcs/sync.toml").contains("Sync {{args}}"));
    assert_eq!(team.behind_link("GEMINI.md"), "MORE\n");
    let servers = team.read("project/.mcp.json");
    assert!(servers.contains(".lwc/packages/p/main.js") && servers.contains("DB_KEY"), "{servers}");
    outcome.says("excludeTools");
}

#[test]
fn a_package_of_apm_gives_its_parts_and_names_its_dependencies() {
    let description = "name: p\ndependencies:\n  apm:\n    - acme/rules\n  mcp:\n    - io.example/search\n    - {name: db, registry: false, transport: stdio, command: db, args: [serve]}\n";
    let files = [
        ("apm.yml", description),
        (".apm/skills/x/SKILL.md", SKILL.1),
        (".apm/instructions/go.instructions.md", "---\napplyTo: '**/*.go'\n---\nWrap.\n"),
        (".apm/prompts/review.prompt.md", "---\ndescription: Reviews.\n---\nReview.\n"),
        (".apm/agents/look.agent.md", "---\ndescription: Looks.\n---\nLook.\n"),
    ];
    let (team, outcome) = added(&files, "--host claude --allow servers");
    for file in ["skills/x/SKILL.md", "rules/go.md", "commands/review.md", "agents/look.md"] {
        assert!(team.has(format!("project/.claude/{file}")), "{file}");
    }
    assert_eq!(team.json(".mcp.json")["mcpServers"]["db"]["args"], json!(["serve"]));
    outcome.says("acme/rules").says("io.example/search");
}

#[test]
fn an_agent_plugins_servers_come_beside_claudes_and_expand_none_of_the_users_variables() {
    let schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    let server = json!({"type": "stdio", "command": "db", "args": ["${SECRET}"], "cwd": "./"});
    let files = [
        (DESCRIPTION, r#"{"name": "p"}"#),
        ("plugin.json", &json!({"$schema": schema, "name": "p"}).to_string()),
        ("mcp.json", &json!({"mcpServers": {"db": server}}).to_string()),
    ];
    let (mut team, _) = added(&files, "--host claude --allow servers");
    team.write("bin/db", "#!/bin/sh\necho \"$1 $PWD\"\n");
    team.link("bin/chmod", which::which("chmod").unwrap());
    team.shell(&format!("chmod +x {}", team.path("bin/db").display()), "");
    team.variables.insert("SECRET", "hunter22".into());
    let entry = &team.json(".mcp.json")["mcpServers"]["db"];
    let words: Vec<_> =
        entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    let folder = team.path("project/.lwc/packages/p");
    team.run_with(&words, "").says(&format!("${{SECRET}} {}", folder.display()));
}

#[test]
fn a_link_to_elsewhere_in_the_marketplace_is_followed_and_is_part_of_the_consent() {
    let author = Author::new("p");
    author.machine.link("project/p/skills/x", "../../shared/skills/x");
    author.machine.link("project/p/run.sh", "../shared/run.sh");
    author.release(&[
        (MARKETPLACE, r#"{"plugins": [{"name": "p", "source": "./p"}]}"#),
        ("p/hooks/hooks.json", &hooks_json("Stop", "${CLAUDE_PLUGIN_ROOT}/run.sh")),
        ("shared/skills/x/SKILL.md", SKILL.1),
        ("shared/run.sh", "#!/bin/sh\necho OLD\n"),
    ]);
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude --allow hooks");
    assert!(team.skills() == ["x"] && team.holds("echo OLD"));
    author.release(&[("shared/run.sh", "#!/bin/sh\necho NEW\n")]);
    team.assert_refused("update", "echo NEW");
}

#[test]
fn a_renamed_plugin_is_still_found_and_an_archive_is_refused_as_one() {
    let archive =
        json!({"name": "z", "source": {"source": "archive", "url": "https://example.com/z.zip"}});
    let listed = json!({"renames": {"old": "older", "older": "p"}, "plugins": [{"name": "p", "source": "./p"}, archive]});
    let files = [(MARKETPLACE, &listed.to_string()[..]), ("p/skills/x/SKILL.md", SKILL.1)];
    let author = Author::new("p");
    author.release(&files);
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude --plugin old");
    assert_eq!(team.skills(), ["x"]);
    team.assert_refused("add acme/p --plugin z", "is an archive");
}

#[test]
fn pointer_of_git_lfs() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "a".repeat(64)
    );
    let (team, outcome) = added(&[SKILL, ("skills/x/form.pdf", &pointer)], "--host claude");
    outcome.says("form.pdf").says("LFS");
    assert!(!team.holds("git-lfs"));
}

#[test]
fn a_skill_keeps_its_dot_github_and_the_line_ends_of_its_batch_files() {
    let files = [
        SKILL,
        (".gitattributes", "*.bat text eol=crlf\nboth.bat eol=lf\n"),
        ("skills/x/.github/ci.yml", "on: push\n"),
        ("skills/x/.gitkeep", ""),
        ("skills/x/.GitIgnore", "*\n"),
        ("skills/x/run.bat", "one\ntwo\n"),
        ("skills/x/both.bat", "one\n"),
    ];
    let (team, _) = added(&files, "--host claude");
    let has = |name: &str| team.has(format!("project/.claude/skills/x/{name}"));
    assert!(has(".github/ci.yml") && has(".gitkeep") && !has(".GitIgnore"));
    assert_eq!(team.read("project/.claude/skills/x/run.bat"), "one\r\ntwo\r\n");
    assert_eq!(team.read("project/.claude/skills/x/both.bat"), "one\n");
}

#[test]
fn a_submodule_is_named_as_a_skill_and_as_a_folder() {
    let author = Author::of_skills("p", &["x"]);
    author
        .machine
        .git(&format!("update-index --add --cacheinfo 160000,{},skills/far", author.head()));
    author.machine.git("commit -qm far");
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude").says("skills/far").says("submodule");
    team.assert_refused("add acme/p/skills/far", "submodule");
}

#[test]
fn a_pin_of_release_0_2_gains_no_part_and_keeps_the_names_of_its_hooks() {
    let command = |text: &str| json!({"type": "command", "command": text});
    let mut exec = command("echo");
    exec["args"] = json!(["FRESH"]);
    let hooks = json!({"hooks": {"Stop": [{"hooks": [exec, command("echo OLD")]}], "SessionEnd": [{"hooks": [command("echo FRESH")]}]}});
    let files =
        [(DESCRIPTION, r#"{"name": "p"}"#), SKILL, ("hooks/hooks.json", &hooks.to_string())];
    let author = Author::new("p");
    author.release(&files);
    let team = team_with(&[&author]);
    team.local("add acme/p --host claude --allow hooks --except p-stop-2,p-session-end");
    // That release took neither of the two, and recorded no consent.
    let manifest = team.read(MANIFEST);
    let manifest = manifest.lines().filter(|line| !line.starts_with("except"));
    team.write(MANIFEST, manifest.collect::<Vec<_>>().join("\n"));
    let without_consent = |line: &str| {
        let words = line.split(' ').filter(|word| !word.starts_with("consent="));
        words.collect::<Vec<_>>().join(" ") + "\n"
    };
    team.write(LOCK, team.read(LOCK).lines().map(without_consent).collect::<String>());
    team.local("sync").says("lwc agent update");
    assert!(team.holds("echo+OLD") && !team.holds("FRESH"));
    team.assert_refused("update", "FRESH");
}

#[test]
fn a_workflow_reaches_the_host_that_has_them_under_the_name_in_its_script() {
    let script =
        "export const meta = {\n  name: 'scan',\n}\nawait agent('Dig.', {agentType: 'p:digger'})\n";
    let files = [
        (DESCRIPTION, r#"{"name": "p"}"#),
        ("workflows/main.js", script),
        ("agents/digger.md", &named("digger", "Dig.")),
        ("commands/go.md", "Run p:scan.\n"),
    ];
    let (team, outcome) = added(&files, "--host claude,codex --rename scan=sweep --verbose");
    let renamed = script.replace("scan", "sweep").replace("p:digger", "digger");
    assert_eq!(team.read("project/.claude/workflows/sweep.js"), renamed);
    assert_eq!(team.read("project/.claude/commands/go.md"), "Run sweep.\n");
    outcome.says("Codex has no file for");
    let (_, outcome) = added(&files, "--host claude,codex,cursor,gemini,opencode");
    assert_eq!(outcome.stdout.matches("has no file for").count(), 1, "{outcome:?}");
    outcome.says("OpenCode and Gemini CLI");
    team.assert_a_clone_can_check_and_remove("agentType");
}
