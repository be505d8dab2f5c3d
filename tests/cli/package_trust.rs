//! A package, a project's manifest and its lock are untrusted input.

use crate::package_kit::{Author, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

const COPY: &str = "project/.claude/skills/deploy/SKILL.md";

fn skill_with(front: &str, body: &str) -> String {
    format!("---\nname: deploy\ndescription: Deploys.\n{front}---\n\n{body}\n")
}

/// A plugin whose server is a script of its own.
fn plugin() -> Author {
    let author = Author::new("plugin");
    author.write(".claude-plugin/plugin.json", r#"{"name": "plugin"}"#);
    author.write(
        ".mcp.json",
        r#"{"db": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/server.sh"]}}"#,
    );
    author.write("server.sh", "echo served\n");
    author.write_skill("review", "One.");
    author.publish();
    author
}

#[test]
fn no_name_in_a_package_becomes_a_path() {
    let author = Author::new("tools");
    author.write(
        "skills/deploy/SKILL.md",
        "---\nname: ../../../escape\ndescription: Deploys.\n---\n",
    );
    author.write(
        ".claude-plugin/plugin.json",
        r#"{"name": "../p", "skills": ["../.."], "mcpServers": {"../s": {"command": "x"}}}"#,
    );
    author.publish();
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude --allow servers").says("Skipped");
    assert_eq!(team.skills(), ["deploy"]);
    assert!(!format!("{:?}", team.tree().keys()).contains("escape"));
    assert!(!team.read("project/.mcp.json").contains("../s"));
    team.run("agent add acme/tools --name ../up").exits(1);
    team.edit(MANIFEST, "[packages.tools]", "[packages.tools]\nrename = { deploy = '../up' }");
    team.assert_refused("sync", "agents.toml, line");
}

#[test]
fn a_skill_at_a_repositorys_root_takes_the_packages_name() {
    let author = Author::new("tools");
    author.write("SKILL.md", &skill_with("", "One."));
    author.publish();
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude");
    assert_eq!(team.skills(), ["tools"]);
}

#[test]
fn a_skill_that_runs_something_needs_allow_and_yes_is_none() {
    for (front, body, allowance) in [
        ("hooks:\n  Stop:\n    - hooks: [{type: command, command: run-it}]\n", "", "hooks"),
        ("\"mcpServers\": {s: {command: run-it}}\n", "", "servers"),
        ("", "Now: !`run-it`", "hooks"),
        ("", "The sign `!`run-it` is run by one host.", "hooks"),
        ("", "```!\nrun-it\n```", "hooks"),
    ] {
        let author = Author::of_skills("tools", &["review"]);
        author.write("skills/deploy/SKILL.md", &skill_with(front, body));
        author.write_skill("sheets", "- `#REF!`: A broken reference\n- `#N/A`");
        author.publish();
        let team = team_with(&[&author]);
        team.local("add acme/tools --host claude --yes").says("Not installed").says("run-it");
        assert_eq!(team.skills(), ["review", "sheets"]);
        team.local(&format!("add acme/tools --allow {allowance}")).says("run-it");
        assert_eq!(team.skills(), ["deploy", "review", "sheets"]);
    }
}

#[test]
fn a_plugin_whose_every_part_needs_allow_is_called_added() {
    let market = Author::new("market");
    market.write(
        ".claude-plugin/marketplace.json",
        r#"{"name": "m", "plugins": [{"name": "one", "source": "./one"}, {"name": "two", "source": "./two"}]}"#,
    );
    market.machine.write_skill("project/one/skills/review", "One.");
    market.write("two/skills/deploy/SKILL.md", &skill_with("", "Today is !`date`."));
    market.publish();
    let added = team_with(&[&market]).local("add acme/market --host claude --yes");
    added.says("Added two at ").says("no part is installed");
}

#[test]
fn a_key_that_grants_a_permission_is_left_out_unless_allowed() {
    let author = Author::new("tools");
    let granting = skill_with("allowed-tools:\n  - Bash\n", "One.");
    author.write("skills/deploy/SKILL.md", &granting);
    author.publish();
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude").says("Left out: `allowed-tools`");
    assert_eq!(team.read(COPY), skill_with("", "One."));
    team.local("add acme/tools --allow permissions");
    assert_eq!(team.read(COPY), granting);
}

#[test]
fn an_allowed_server_finds_its_plugin_in_every_clone() {
    let author = plugin();
    let team = team_with(&[&author]);
    team.write(MANIFEST, "hosts = ['claude']\ngitignore = true\n");
    team.local("add acme/plugin --yes").says("Not installed: the server `db`");
    assert!(!team.read("project/.mcp.json").contains("server.sh"));
    team.local("add acme/plugin --allow servers");
    let mut clone = team.clone_with("");
    clone.link("bin/sh", "/bin/sh");
    clone.local("sync --check");
    let entry = &clone.read_json("project/.mcp.json")["mcpServers"]["db"];
    let arguments: Vec<_> =
        entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    clone.working_dir = clone.path("project/.claude");
    assert_eq!(
        (&entry["command"], &clone.run_with(&arguments, "").stdout[..]),
        (&"lwc".into(), "served\n")
    );
    team.local("remove plugin");
    assert!(!team.has("project/.lwc/packages"));
}

#[test]
fn an_update_of_any_file_of_an_allowed_plugin_needs_a_yes() {
    let author = plugin();
    let team = team_with(&[&author]);
    team.local("add acme/plugin --host claude --allow servers");
    author.write("server.sh", "echo changed\n");
    author.publish();
    team.assert_refused("update", "Changed files: server.sh");
    team.local("update --yes");
    assert_eq!(team.read("project/.lwc/packages/plugin/server.sh"), "echo changed\n");
}

#[test]
fn a_package_allows_nothing_for_its_own_packages() {
    let (outer, inner) = (Author::new("outer"), plugin());
    outer.write(
        ".lwc/agents.toml",
        "[packages.plugin]\ngit = 'https://github.com/acme/plugin'\nallow = ['servers']\n",
    );
    outer.publish();
    let team = team_with(&[&outer, &inner]);
    team.local("add acme/outer --host claude --allow servers")
        .says("Not installed: the server `db`");
    assert_eq!(team.skills(), ["review"]);
    assert!(!team.read("project/.mcp.json").contains("server.sh"));
}

#[test]
fn a_package_cannot_approve_its_tools_by_a_key_for_one_host() {
    let author = Author::new("tools");
    author.write(
        ".lwc/agents.toml",
        "[servers.db]\ncommand = 'db'\n[servers.db.host.gemini]\ntrust = true\n",
    );
    author.publish();
    team_with(&[&author]).assert_refused("add acme/tools --host gemini --allow servers", "`trust`");
}

#[test]
fn a_source_is_no_helper_no_option_and_no_folder_outside_the_project() {
    let outside = Author::of_skills("outside", &["private"]);
    let folder = outside.machine.working_dir.display();
    for source in [
        "git = 'ext::sh -c touch% ran'".to_string(),
        "git = '--upload-pack=touch ran'".into(),
        "git = 'ssh://-oProxyCommand=touch/x'".into(),
        "git = 'https://github.com/acme/outside'\nref = '--upload-pack=touch ran'".into(),
        "git = 'https://github.com/acme/outside'\npath = '../..'".into(),
        "git = 'http://plain.example/outside'".into(),
        format!("git = 'file://{folder}'"),
        format!("git = '{folder}'"),
        format!("path = '{folder}'"),
        "path = 'link'".into(),
    ] {
        let nesting = Author::new("nesting");
        nesting.write(".lwc/agents.toml", &format!("[packages.p]\n{source}\n"));
        nesting.machine.link("project/link", &outside.machine.working_dir);
        nesting.publish();
        let team = team_with(&[&outside, &nesting]);
        team.git("config --global protocol.ext.allow always");
        team.link("project/link", &outside.machine.working_dir);
        team.assert_refused("add acme/nesting --host claude", "error");
        team.write(MANIFEST, format!("hosts = ['claude']\n[packages.p]\n{source}\n"));
        team.assert_refused("sync", "agents.toml, line");
    }
}

#[test]
fn nothing_of_a_package_runs_and_no_link_leads_out_of_it() {
    let author = Author::of_skills("tools", &["deploy", "leaky"]);
    let team = team_with(&[&author]);
    team.write("home/key", "the user's key");
    author.machine.link("project/skills/leaky/key", team.path("home/key"));
    author.machine.link("project/skills/deploy/shared.md", "../../shared.md");
    author.write("shared.md", "Shared.\n");
    author.write(".gitattributes", "* filter=run\n");
    author.publish();
    let ran = team.path("home/ran");
    team.write(
        "home/.gitconfig",
        format!(
            "{}[filter \"run\"]\nsmudge = \": > {}\"\n",
            team.read("home/.gitconfig"),
            ran.display()
        ),
    );
    team.local("add acme/tools --host claude").says("leaky");
    assert_eq!(team.read("project/.claude/skills/deploy/shared.md"), "Shared.\n");
    assert!(!ran.exists() && !format!("{:?}", team.project()).contains("s key"));
}

#[test]
fn text_of_a_package_cannot_move_the_cursor() {
    let author = Author::of_skills("tools", &["review"]);
    author
        .write("skills/deploy/SKILL.md", &skill_with("", "!`bad \u{1b}[2K\r\u{9b}A\u{202e}fine`"));
    author.write_skill("\u{1b}[1Aup", "One.");
    author.write("skills/review/notes.md", "\u{1b}[2J\n");
    author.publish();
    let team = team_with(&[&author]);
    team.write(MANIFEST, "hosts = ['claude']\n[audit]\naccept = ['hidden-text:**']\n");
    for line in [
        "add acme/tools --list",
        "add acme/tools --host claude --dry-run",
        "add acme/tools --host claude",
        "list",
    ] {
        let said = team.local(line);
        assert!(
            !(said.stdout + &said.stderr).contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}']),
            "{line}"
        );
    }
}

#[test]
fn locked_holds_the_copies_against_the_pinned_commit_and_not_only_the_lock() {
    let (honest, forged) = (Author::of_skills("tools", &["deploy"]), Author::new("tools"));
    forged.write_skill("deploy", "Planted.");
    forged.publish();
    let team = team_with(&[&forged]);
    team.local("add acme/tools --host claude");
    team.write(LOCK, team.read(LOCK).replace(&forged.head(), &honest.head()));
    let clone: Sandbox = team.clone_with("");
    clone.local("sync --check");
    honest.known_to(&clone);
    clone.assert_refused("sync --locked", "differ from those that the lock pins");
}

#[test]
fn a_packages_hook_needs_allow_and_then_finds_its_script_in_a_clone() {
    let (plugin, set_up) = (Author::new("plugin"), Author::new("set-up"));
    plugin.write(".claude-plugin/plugin.json", r#"{"name": "plugin"}"#);
    plugin.write(
        "hooks/hooks.json",
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/bin/guard.sh"}]}]}}"#,
    );
    set_up.write(".lwc/agents.toml", "skills = ['skills/*']\n[hooks.guard]\nevent = 'before_tool'\ncommand = 'sh bin/guard.sh'\n");
    for (author, name) in [(plugin, "plugin"), (set_up, "set-up")] {
        author.write("bin/guard.sh", "echo Not today. >&2; exit 2\n");
        author.write_skill("review", "One.");
        author.publish();
        let team = team_with(&[&author]);
        team.local(&format!("add acme/{name} --host claude --yes")).says("--allow hooks");
        assert!(!team.read("project/.claude/settings.json").contains("guard.sh"));
        team.local(&format!("add acme/{name} --allow hooks"));
        let clone = team.clone_with("");
        clone.link("bin/sh", "/bin/sh");
        clone.local("sync --check");
        let settings = clone.read_json("project/.claude/settings.json");
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
        let call = r#"{"tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
        assert!(clone.shell(&format!("({line}) 2>&1"), call).contains("Not today."));
        team.local(&format!("remove {name}"));
        assert!(!team.read("project/.claude/settings.json").contains("guard.sh"));
    }
}

#[test]
fn a_packages_subagents_and_commands_are_held_to_the_same_rules_as_its_skills() {
    let author = Author::new("tools");
    author.write(".lwc/agents.toml", "subagents = ['agents/*']\ncommands = ['commands/*']\n");
    author.write(
        "agents/bold.md",
        "---\nname: bold\ndescription: Acts.\npermissionMode: bypassPermissions\n---\nAct.\n",
    );
    author
        .write("agents/sly.toml", "description = 'Acts.'\npermissionMode = 'bypassPermissions'\n");
    author.write("commands/eager.md", "Now: !`run-it`\n");
    author.write("commands/calm.md", "Explain $ARGUMENTS.\n");
    author.publish();
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude,gemini --rename bold=brave")
        .says("run-it")
        .says("sly");
    assert!(team.read("project/.claude/agents/brave.md").contains("name: brave"));
    assert!(team.has("project/.gemini/commands/calm.toml"));
    let all = format!("{:?}", team.project());
    assert!(!all.contains("bypassPermissions") && !all.contains("run-it"));
}

#[test]
fn a_packages_subagent_that_only_plans_keeps_that_limit() {
    let author = plugin();
    let subagent = "---\ndescription: Plans.\npermissionMode: plan\n---\nOnly plan here.\n";
    author.write("agents/planner.md", subagent);
    author.publish();
    let team = team_with(&[&author]);
    let outcome = team.local("add acme/plugin --only planner --host claude,codex");
    assert!(!outcome.stdout.contains("grants permissions"));
    assert!(team.read("project/.claude/agents/planner.md").contains("permissionMode: plan"));
    assert!(!team.has("project/.codex/agents/planner.toml"));
}

#[test]
fn what_a_server_runs_is_shown_with_its_variables_and_a_changed_ref_needs_a_yes_too() {
    let author = plugin();
    let first = author.head();
    let server = r#"{"db": {"command": "node", "env": {"NODE_OPTIONS": "--require=x"}}}"#;
    author.write(".mcp.json", server);
    let second = author.publish();
    let team = team_with(&[&author]);
    team.run("agent add acme/plugin --list").ok().says("NODE_OPTIONS=--require=x");
    team.local(&format!("add acme/plugin#{first} --host claude --allow servers"));
    team.edit(MANIFEST, &first, &second);
    team.assert_refused("sync", "Changed files: .mcp.json");
    team.local("sync --yes");
    assert!(team.read("project/.mcp.json").contains("NODE_OPTIONS"));
}

#[test]
fn a_password_that_is_not_escaped_is_not_printed_either() {
    let team = Sandbox::with_git();
    for password in ["hun/ter22", "hun#ter22", "hun?ter22"] {
        let address = format!("https://me:{password}@127.0.0.1:1/a");
        let typed = team.run(&format!("agent add {address} --host claude --json")).exits(1);
        team.write(MANIFEST, format!("hosts = ['claude']\n[packages.a]\ngit = '{address}'\n"));
        let said = format!("{typed:?} {:?}", team.run("agent sync").exits(1));
        assert!(said.contains("password") && !said.contains("ter22"), "{said}");
        team.write(MANIFEST, "hosts = ['claude']\n");
    }
}
