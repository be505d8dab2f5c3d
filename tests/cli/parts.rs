//! Rules, subagents and commands: what each host gets, and their import.

use serde_json::json;

use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

fn team(hosts: &[&str], lists: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = project(files);
    sandbox.write(MANIFEST, format!("hosts = {}\nlwc = false\n{lists}\n", json!(hosts)));
    sandbox
}

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, text)| sandbox.write(format!("project/{path}"), text));
    sandbox
}

/// Messages may be wrapped.
#[track_caller]
fn assert_says(outcome: &Outcome, phrases: &[&str]) {
    let said = format!("{} {}", outcome.stdout, outcome.stderr);
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(said.contains(phrase), "no {phrase:?} in {said}"));
}

#[test]
fn a_rule_keeps_its_scope_and_its_links_and_a_host_without_scopes_gets_one_line() {
    let sandbox = team(
        &["claude", "codex", "cursor"],
        r#"instructions = ["docs/team/*.md", "web/AGENTS.md"]"#,
        &[
            (
                "docs/team/api.md",
                "---\nglobs: api/*.{ts,js}, *.sql\n---\nSee [names](../names.md).\n",
            ),
            ("docs/team/all.md", "---\nalwaysApply: true\n---\nRead [names](../names.md).\n"),
            ("docs/names.md", "# Names\n"),
            ("web/AGENTS.md", "Use hooks.\n"),
        ],
    );
    let before = sandbox.project();
    sandbox.local("sync");
    let body = "---\n\nSee [names](../../docs/names.md).\n";
    assert_eq!(
        sandbox.read("project/.claude/rules/api.md"),
        format!("---\npaths:\n  - \"api/*.{{ts,js}}\"\n  - \"*.sql\"\n{body}")
    );
    assert_eq!(
        sandbox.read("project/.cursor/rules/api.mdc"),
        format!("---\nalwaysApply: false\nglobs: api/*.ts,api/*.js,*.sql\n{body}")
    );
    assert_eq!(
        sandbox.read("project/AGENTS.md"),
        "<!-- lwc:team:start -->\nRead [names](docs/names.md).\n\n\
         Before you work on `api/*.{ts,js}` or `*.sql`, read `docs/team/api.md`.\n\n\
         Before you work on `web/**`, read `web/AGENTS.md`.\n<!-- lwc:team:end -->\n"
    );
    assert!(sandbox.read("project/.claude/rules/web-agents.md").contains("web/**"));
    assert!(!sandbox.has("project/.cursor/rules/web-agents.mdc"), "Cursor reads it where it is");
    let clone = sandbox.teammate();
    clone.assert_settled("sync");
    clone.write("project/AGENTS.md", "");
    clone.run("agent status codex --location local --check").exits(1);
    sandbox.local("uninstall all");
    assert_eq!(sandbox.project(), before);
}

#[test]
fn front_matter_as_people_write_it_gives_the_same_part_and_a_broken_one_stops_only_itself() {
    let sandbox = team(
        &["gemini"],
        r#"subagents = ["agents/*.md"]"#,
        &[
            (
                "agents/a.md",
                "---\ndescription: \"Use when: asked\"\ntools: [Read, Bash]\n---\nHelp out.\n",
            ),
            (
                "agents/b.md",
                "\u{feff}---\r\ndescription: Use when: asked\r\ntools: Read, Bash\r\n---\r\n\r\nHelp out.\r\n",
            ),
            ("agents/c.md", "# Plain\n"),
            ("agents/d.md", "---\ndescription: Odd.\ntools: 3\n---\nHelp out.\n"),
            ("agents/e.md", "---\ntools: Read\nHelp out.\n"),
        ],
    );
    assert_says(&sandbox.run("agent sync").exits(1), &["d.md, line 3", "e.md, line 1"]);
    let copy = |name: &str| sandbox.read(format!("project/.gemini/agents/{name}.md"));
    assert_eq!(copy("a").replace("name: a", "name: b"), copy("b"));
    assert!(copy("a").contains("  - run_shell_command\n") && !copy("a").contains("write_file"));
    assert!(copy("c").contains("description: Plain\n"));
    assert!(
        !sandbox.has("project/.gemini/agents/d.md") && !sandbox.has("project/.gemini/agents/e.md")
    );
}

#[test]
fn equal_losses_share_a_sentence_and_known_ones_are_not_said_again() {
    let sandbox = team(
        &["cursor", "codex"],
        "subagents = [\"agents/*.md\"]",
        &[("agents/plain.md", "---\ncolor: red\ninitialPrompt: Go.\n---\nRead it all.\n")],
    );
    let both = "Cursor and Codex get the subagent `plain` without `color`, without `initialPrompt`";
    assert_says(&sandbox.local("sync"), &[both]);

    for name in ["a", "b", "c", "d"] {
        let text = format!("---\nkey_{name}: 1\n---\nRead it all.\n");
        sandbox.write(format!("project/agents/{name}.md"), text);
    }
    assert_says(&sandbox.local("sync"), &["`a` without `key_a`", "`d` without `key_d`"]);
    let again = sandbox.local("sync");
    assert_eq!(again.stdout.lines().count(), 1, "{}", again.stdout);
    assert_says(&sandbox.local("sync --verbose"), &["`a` without `key_a`"]);
}

#[test]
fn a_host_that_cannot_keep_a_limit_goes_without_and_each_host_gets_a_command_in_its_words() {
    let sandbox = team(
        &["claude", "codex", "cursor", "gemini", "opencode"],
        "subagents = [\"reader.md\"]\ncommands = [\"fix.md\"]",
        &[
            ("reader.md", "---\ntools: Read, Bash(git:*)\nmodel: opus\n---\nRead it all.\n"),
            ("fix.md", "Fix $0 of !$ARGUMENTS after !`git diff`.\n"),
        ],
    );
    assert_says(
        &sandbox.local("sync"),
        &[
            "Codex cannot keep its limit on tools",
            "It reads .claude/agents anyway, so the limit does not hold there",
            "without `model`",
            "without the tool `Bash(git:*)`",
        ],
    );
    assert!(!sandbox.has("project/.codex/agents") && !sandbox.has("project/.cursor/agents"));
    let limited = sandbox.read("project/.opencode/agents/reader.md");
    assert!(
        limited.contains("\"*\": deny") && !limited.contains("bash") && !limited.contains("opus")
    );
    assert_eq!(sandbox.read("project/.claude/commands/fix.md"), sandbox.read("project/fix.md"));
    assert_eq!(
        sandbox.read("project/.opencode/commands/fix.md"),
        "Fix $1 of !$ARGUMENTS after (run `git diff` and use its output).\n"
    );
    assert!(sandbox.read("project/.gemini/commands/fix.toml").contains("of ! {{args}} after"));
    assert!(
        sandbox
            .read("project/.codex/skills/fix/SKILL.md")
            .contains("disable-model-invocation: true")
    );
    assert!(!sandbox.has("project/.agents/skills"), "two hosts would get the command twice");
}

#[test]
fn import_takes_every_kind_where_it_lies_names_the_rest_and_uninstall_leaves_it_all() {
    let hook = |command: &str| json!([{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let settings = json!({"model": "opus", "hooks": {
        "PreToolUse": hook("tools/guard.sh"),
        "PostToolUse": hook(&format!("notify --token {token}")),
        "PreCompact": hook("save"),
    }});
    let sandbox = project(&[
        ("CLAUDE.md", "Prune first.\n"),
        ("GEMINI.md", "Prune first.\n"),
        ("api/AGENTS.md", "Validate.\n"),
        (
            ".claude/agents/reviewer.md",
            "---\nname: reviewer\ndescription: Reviews.\n---\nReview.\n",
        ),
        (".claude/commands/release.md", "Cut release $ARGUMENTS.\n"),
        (".claude/settings.json", &settings.to_string()),
        (".claude/settings.local.json", &json!({"hooks": {"Stop": hook("mine")}}).to_string()),
        (".cursor/rules/sql.mdc", "---\nglobs: db/*.sql\n---\nKeywords in capitals.\n"),
        (".cursor/rules/asked.mdc", "---\ndescription: On request.\n---\nRarely.\n"),
        (
            ".codex/agents/reviewer.toml",
            "name = \"reviewer\"\ndeveloper_instructions = \"Be harsh.\"\n",
        ),
        (".gemini/commands/plan.toml", "prompt = \"Plan {{args}}.\"\n"),
        (
            ".github/agents/scout.agent.md",
            "---\nname: The Scout\ntools: ['read', 'db/*']\n---\nLook.\n",
        ),
    ]);
    let mut before = sandbox.project();
    let imported = sandbox.local("import");
    assert_says(
        &imported,
        &[
            "reviewer.toml differs",
            "asked.mdc is left",
            "settings.local.json is left",
            "`PreCompact`",
            "may hold a secret",
            "`model`",
        ],
    );
    let manifest = sandbox.read(MANIFEST);
    for part in [
        "CLAUDE.md",
        "api/AGENTS.md",
        "reviewer.md",
        "release.md",
        "sql.mdc",
        "plan.toml",
        "scout.agent.md",
        "[hooks.guard]",
    ] {
        assert!(manifest.contains(part), "no {part} in {manifest}");
    }
    assert!(!(manifest.clone() + &imported.stdout).contains(&token) && !manifest.contains("mine"));
    assert_says(&sandbox.local("import"), &["nothing to add"]);

    assert_says(
        &sandbox.local("sync"),
        &["`reviewer`. Codex keeps its own file in .codex/agents,"],
    );
    assert_eq!(sandbox.read("project/.claude/commands/plan.md"), "Plan $ARGUMENTS.\n");
    assert!(
        sandbox.read("project/.claude/agents/scout.md").contains("tools: \"Read, mcp__db__*\"")
    );
    assert_eq!(sandbox.read("project/.claude/settings.json").matches("guard.sh").count(), 1);
    assert!(sandbox.read("project/.codex/hooks.json").contains("--run tools/guard.sh"));
    assert!(
        !sandbox.has("project/.github/hooks/lwc-hooks.json"),
        "Copilot runs Claude Code's entry"
    );
    assert_eq!(sandbox.read("project/GEMINI.md").matches("Prune first").count(), 1);

    let clone = sandbox.teammate();
    clone.assert_settled("sync");
    clone.local("uninstall all");
    before.extend(clone.project().into_iter().filter(|(path, _)| path.ends_with(MANIFEST)));
    assert_eq!(clone.project(), before);
}

#[test]
fn a_link_to_a_skill_that_was_committed_as_text_is_named_and_stops_no_host() {
    let sandbox = Sandbox::with_git();
    sandbox.write_skill("project/.github/skills/ship", "Tag it.");
    for folder in [".claude", ".agents"] {
        sandbox.write(format!("project/{folder}/skills/ship"), "../../.github/skills/ship");
    }
    sandbox.write("project/.github/copilot-instructions.md", "---\napplyTo: **\n---\nBe brief.\n");
    sandbox.commit();
    sandbox.local("import claude gemini copilot-cli");
    assert_says(&sandbox.local("sync"), &["Claude Code reads .claude/skills, where a plain file"]);
    assert!(sandbox.has("project/.gemini/skills/ship/SKILL.md"));
    assert!(!sandbox.has("project/.claude/rules/copilot-instructions.md"), "it holds everywhere");
    sandbox.clone_with("").local("sync --locked");
}

#[test]
fn a_limit_or_a_scope_holds_however_loosely_it_is_written() {
    let subagent =
        |limit: &str| format!("---\ndescription: Reads.\n{limit}\n---\nOnly read here.\n");
    for limit in [
        "disallowedTools: Write Edit Bash(rm -r:*)",
        "disallowedTools: write, edit, bash",
        "tools: Read Grep",
        "tools:Read",
    ] {
        let sandbox = team(&["gemini"], "subagents = ['a.md']", &[("a.md", &subagent(limit))]);
        sandbox.local("sync");
        let copy = sandbox.read("project/.gemini/agents/a.md");
        assert!(copy.contains("read_file"), "{limit}: {copy}");
        for tool in ["write_file", "replace", "run_shell_command"] {
            assert!(!copy.contains(tool), "{limit}: {copy}");
        }
    }
    let rule = "---\npaths: **/*.ts # only these\n---\nBe strict.\n";
    let sandbox = team(&["cursor"], "instructions = ['ts.md']", &[("ts.md", rule)]);
    sandbox.local("sync");
    assert!(sandbox.read("project/.cursor/rules/ts.mdc").contains("globs: **/*.ts\n"));
}

#[test]
fn an_escaped_dollar_in_a_command_is_no_argument_on_any_host() {
    let sandbox = team(&["opencode"], "commands = ['pay.md']", &[("pay.md", "Pay \\$2 to $0.\n")]);
    assert_says(&sandbox.local("sync"), &["gets a space"]);
    assert!(sandbox.read("project/.opencode/commands/pay.md").contains("Pay $ 2 to $1."));
}

#[test]
fn import_names_what_it_cannot_take_or_translate() {
    let subagent =
        |front: &str, body: &str| format!("---\ndescription: Works.\n{front}\n---\n{body}\n");
    let tools = "tools: [read/readFile, execute/getTerminalOutput, db/query, web search/x]";
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"command": "mysql -pZx9qLm42Rt7wQ"}]}]}});
    let sandbox = project(&[
        (".mcp.json", r#"{"mcpServers": {}}"#),
        (".github/mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#),
        (".github/chatmodes/plan.chatmode.md", "Plan.\n"),
        (".github/agents/look.agent.md", &subagent(tools, "Look around.")),
        (".claude/settings.json", &hook.to_string()),
        (".claude/agents/a.md", &subagent("", "Do one thing.")),
        (".claude/agents/b.md", &subagent("", "Do one thing.")),
        (".opencode/agents/a.md", &subagent("", "Do another.")),
        (".opencode/agents/b.md", &subagent("", "Do another.")),
        (".opencode/agents/c.md", &subagent("permission:\n  bash: ask", "Be careful.")),
        ("web/.cursor/rules/css.mdc", "Use grids.\n"),
    ]);
    assert_says(
        &sandbox.run("agent import").ok(),
        &[
            ".github/mcp.json is left",
            ".github/chatmodes is left",
            "the project's root: web/.cursor.",
            "the tool `execute/getTerminalOutput`",
            "`bash: ask`",
            "keeps it: .opencode/agents/a.md, .opencode/agents/b.md.",
            "that runs `mysql` is left out",
        ],
    );
    let manifest = sandbox.read(MANIFEST);
    assert!(!manifest.contains("Zx9q"));
    assert!(manifest.contains("subagents = [\n  \".claude/agents/a.md\",\n"), "{manifest}");
    sandbox.local("sync");
    assert!(
        sandbox
            .read("project/.claude/agents/look.md")
            .contains("Read, mcp__db__query, mcp__web search__x\n")
    );
}

#[test]
fn a_rule_or_instructions_that_cannot_be_read_stay_in_the_hosts_as_they_were() {
    let rule = "---\npaths: [\"api/**\"]\n---\nUse REST.\n";
    let files = [("r/api.md", rule), ("r/all.md", "Be kind.\n"), ("r/more.md", "Be brief.\n")];
    let sandbox = team(&["codex", "claude"], "instructions = ['r/*.md']", &files);
    sandbox.local("sync");
    let synced = sandbox.project();
    for (file, broken, cause) in [
        (0, rule.replace("]\n---", "]"), "never closed"),
        (0, rule.replace(']', ""), "not a list of globs"),
        (0, format!("<<<<<<< HEAD\n{rule}=======\n>>>>>>> b\n"), "merge conflict"),
        (1, "```\nBe kind.\n".into(), "never closed"),
    ] {
        let (path, text) = (format!("project/{}", files[file].0), files[file].1);
        sandbox.write(&path, broken);
        assert_says(&sandbox.run("agent sync").exits(1), &[cause]);
        sandbox.write(&path, text);
        assert_eq!(sandbox.project(), synced, "{cause}");
        sandbox.assert_settled("sync");
    }
}

#[test]
fn what_was_imported_is_removed_by_its_name() {
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"command": "./check.sh"}]}]}});
    let sandbox = project(&[
        (".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\n---\n"),
        (".claude/commands/fix.md", "Fix it.\n"),
        (".claude/rules/api.md", "---\npaths: [\"api/**\"]\n---\nUse REST.\n"),
        (".cursor/rules/api.mdc", "---\nalwaysApply: false\nglobs: api/**\n---\nUse REST.\n"),
        (".claude/settings.json", &hooks.to_string()),
    ]);
    sandbox.local("import");
    assert!(!sandbox.local("sync").stdout.contains("differs"));
    assert_says(&sandbox.local("remove ship fix check"), &["backup of .claude/settings.json"]);
    assert!(!sandbox.holds("check.sh"));
    let manifest = sandbox.read(MANIFEST);
    assert!(["ship", "fix", "check"].iter().all(|name| !manifest.contains(name)), "{manifest}");
    assert!(sandbox.has("project/.claude/skills/ship/SKILL.md"));
}
