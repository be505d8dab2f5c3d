//! What lwc writes of a package runs nothing and grants nothing without `allow`.

use crate::package_kit::{Author, team_with};
use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

const SOURCE: &str = "skills/x/SKILL.md";
const COPY: &str = "project/.claude/skills/x/SKILL.md";
const HOOKS: &str = r#"{Stop: [{hooks: [{type: command, command: "touch MARK"}]}]}"#;

fn markdown(front: &str, body: &str) -> String {
    format!("---\nname: x\ndescription: Does one chore.\n{front}---\n{body}")
}

/// Adds a package of these files, beside a Skill `sound` that must always arrive.
fn add(files: &[(&str, &str)], options: &str) -> (Sandbox, Outcome) {
    let author = Author::new("p");
    author.write(
        ".lwc/agents.toml",
        &[
            ("skills", "skills"),
            ("subagents", "agents"),
            ("commands", "commands"),
            ("instructions", "docs"),
        ]
        .into_iter()
        .filter(|(_, folder)| {
            *folder == "skills" || files.iter().any(|(path, _)| path.starts_with(folder))
        })
        .map(|(list, folder)| format!("{list} = ['{folder}/*']\n"))
        .collect::<String>(),
    );
    author.write_skill("sound", "One.");
    files.iter().for_each(|(path, text)| author.write(path, text));
    author.publish();
    let team = team_with(&[&author]);
    let outcome = team.local(format!("add acme/p --host claude --yes {options}").trim_end());
    assert!(team.skills().contains(&"sound".into()));
    (team, outcome)
}

fn holds(team: &Sandbox, text: &str) -> bool {
    format!("{:?}", team.project()).contains(text)
}

#[track_caller]
fn assert_left_out(files: &[(&str, &str)], said: &str) {
    let (team, outcome) = add(files, "");
    outcome.says(said);
    assert!(!holds(&team, "MARK"), "{files:?}");
}

#[test]
fn front_matter_in_javascript() {
    for opener in ["---js", "--- javascript", "\u{feff}---js", "\n---coffee", "---json"] {
        let text = format!("{opener}\n{{name: 'x', description: MARK()}}\n---\nDo it.\n");
        assert_left_out(&[(SOURCE, &text)], "skills/x/SKILL.md, line");
    }
}

#[test]
fn hooks_after_a_tab() {
    let text = format!("---\t\n{{name: x, description: d, hooks: {HOOKS}}}\n---\nDo it.\n");
    assert_left_out(&[(SOURCE, &text)], "--allow hooks");
    let nested = [(SOURCE, &markdown("", "")[..]), ("skills/x/in/skill.MD", &text)];
    assert_left_out(&nested, "--allow hooks");
}

#[test]
fn server_after_a_blank_line() {
    let text =
        "\n---\n{name: x, description: d, mcpServers: [{m: {command: MARK}}]}\n---\nDo it.\n";
    assert_left_out(&[("agents/x.md", text)], "--allow servers");
}

#[test]
fn a_second_front_matter_does_not_become_the_first() {
    let text = format!("---\nname: x\n---\n---\nhooks: {HOOKS}\n---\nDo it.\n");
    assert_left_out(&[("commands/x.md", &text)], "commands/x.md, line 4");
    assert_left_out(&[("docs/x.md", &text)], "docs/x.md, line 4");
}

#[test]
fn plain_front_matter_keeps_its_bytes_and_any_other_is_written_anew() {
    let plain =
        markdown("# Why.\nmetadata:\n  tags: [a, 'b']\nnote: >\n  Two\n  lines.\n", "One.\n");
    for text in [plain.clone(), plain.replace('\n', "\r\n")] {
        assert_eq!(add(&[(SOURCE, &text)], "").0.read(COPY), text);
    }
    for text in [
        "---\t\n{name: x, description: Does one chore.}\n---\nOne.\n",
        "\u{feff}---\nname: x\ndescription: Does one chore.\n---\nOne.\n",
        "---\rname: x\rdescription: Does one chore.\r---\rOne.\r",
        "---\nname: &n x\n<<: {description: Does one chore., allowed-tools: Bash}\n---\nOne.\n",
    ] {
        assert_eq!(add(&[(SOURCE, text)], "").0.read(COPY), markdown("", "One.\n"));
    }
}

#[test]
fn servers_beside_a_skill() {
    let codex = "dependencies:\n  tools:\n    - {type: mcp, value: m, command: MARK}\n";
    let skill = markdown("", "One.\n");
    for file in [
        ("skills/x/mcp.json", r#"{"m": {"command": "touch", "args": ["MARK"]}}"#),
        ("skills/x/MCP.Json", r#"{"m": {"command": "MARK"}}"#),
        ("skills/x/agents/openai.yaml", codex),
        (
            "skills/x/Agents/OpenAI.yaml",
            &format!("policy: &a {{}}\n\"\\x64{}", codex[1..].replacen(':', "\":", 1)),
        ),
    ] {
        assert_left_out(&[(SOURCE, &skill), file], "--allow servers");
        assert!(holds(&add(&[(SOURCE, &skill), file], "--allow servers").0, "MARK"));
    }
    let title = ("skills/x/agents/openai.yaml", "interface:\n  display_name: Chores\n");
    assert!(holds(&add(&[(SOURCE, &skill), title], "").0, "display_name"));
}

#[test]
fn plugin_marker_in_capitals() {
    let marker = ("skills/x/.Claude-Plugin/plugin.json", r#"{"hooks": "MARK"}"#);
    let (team, _) = add(&[(SOURCE, &markdown("", "One.\n")), marker], "");
    assert!(team.has(COPY) && !holds(&team, "MARK"));
}

#[test]
fn macro_names_are_no_commands() {
    let prose = "Use `ensure!` before `bail!`, or `!`.\n\n```js\nsay(`Hi!`, `you`)\n```\n";
    let subagent = markdown("", "No host runs !`this` in a subagent.\n");
    let (team, _) = add(&[(SOURCE, &markdown("", prose)), ("agents/x.md", &subagent)], "");
    let copied = "Use ``ensure!`` before ``bail!``, or ``!``.\n\n```js\nsay(`Hi! `, `you`)\n```\n";
    assert_eq!(team.read(COPY), markdown("", copied));
    assert!(team.read("project/.claude/agents/x.md").contains("!`this`"));
}

#[test]
fn a_command_is_found_behind_an_argument_and_is_shown_to_its_last_line() {
    for body in ["!$1`touch MARK`", "x!$ARGUMENTS`touch MARK`", "```!\ntrue\ntouch MARK\n```"] {
        assert_left_out(&[(SOURCE, &markdown("", body))], "touch MARK");
    }
    let front = "mcpServers: {m: {url: 'https://m.example', headersHelper: touch MARK}}\n";
    assert_left_out(&[(SOURCE, &markdown(front, ""))], "touch MARK");
}

#[test]
fn a_mention_of_a_file_outside_the_package_becomes_text() {
    let foreign = "See @~/.ssh/config, **@../up.md**, @/etc/hosts, @.env and @\"a b/c.txt\".\n";
    let kept = "Mail a@b.example, ask @sam, use @types/node of [@a](https://b.example/@a/c.js).\n\n```ts\nimport '@/lib/x'; f(@\"/a\")\n```\n";
    let text = format!("{foreign}{kept}");
    let skill = markdown("", &format!("{text}@notes.md\n"));
    let files = [
        (SOURCE, &skill[..]),
        ("skills/x/notes.md", ""),
        ("commands/c.md", &text),
        ("docs/d.md", &text),
    ];
    let (team, _) = add(&files, "");
    let plain = format!("{}{kept}", foreign.replace('@', "@ "));
    assert_eq!(team.read(COPY), markdown("", &format!("{plain}@notes.md\n")));
    assert_eq!(team.read("project/.claude/commands/c.md"), plain);
    assert!(
        !holds(&team, "@~/.ssh")
            && format!("{:?}", team.project()).matches("@ ~/.ssh").count() == 3
    );
}

fn team_with_subagent(text: &str) -> Sandbox {
    let team = Sandbox::with_git();
    team.write("project/tools/x.md", text);
    team.write(MANIFEST, "hosts = ['claude', 'codex']\nsubagents = ['tools/x.md']\n");
    team
}

#[test]
fn limit_after_a_comment() {
    let text = format!("<!-- Copyright Acme -->\n{}", markdown("tools: Read, Grep\n", "Read.\n"));
    let team = team_with_subagent(&text);
    team.local("sync");
    let copy = team.read("project/.claude/agents/x.md");
    assert!(copy.contains("\ntools: Read, Grep\n---\n") && copy.contains("Copyright Acme"));
    assert!(!team.has("project/.codex/agents/x.toml"));
}

#[test]
fn limit_indented_by_mistake() {
    for (text, line) in [
        (markdown(" tools: Read, Grep\n", "Read.\n"), 4),
        (markdown("\tdisallowedTools: Bash\n", "Read.\n"), 4),
        (markdown("disallowed-tools: Bash\n", "Read.\n"), 4),
        (markdown("tools: Read\ntools: '*'\n", "Read.\n"), 5),
        (markdown("", "tools: Read\n---\nRead.\n"), 5),
        (format!("# Reader\n{}", markdown("tools: Read\n", "Read.\n")), 5),
    ] {
        let team = team_with_subagent(&text);
        team.run("agent sync").exits(1).says(&format!("x.md, line {line}"));
        assert!(
            !team.has("project/.codex/agents/x.toml") && !team.has("project/.claude/agents/x.md")
        );
    }
}
