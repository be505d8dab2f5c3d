//! A policy from the manifest to the guard's verdict. `src/policy/tests/` has the lines for a shell.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};
use crate::team_kit::MANIFEST;

pub const COMPILED: &str = "project/.lwc/policy.json";
const CLAUDE: &str = "project/.claude/settings.json";
const CODEX: &str = "project/.codex/hooks.json";
const NO_PUSH: &str = r#"deny = ["Bash(git push *)"]"#;

impl Sandbox {
    pub fn write_policy(&self, hosts: &[&str], table: &str) {
        self.write(MANIFEST, format!("hosts = {hosts:?}\nlwc = false\n[policy]\n{table}\n"));
    }

    /// Runs the guard's entry in a host's file, as that host would.
    fn guard(&self, file: &str, input: Value) -> Outcome {
        let text = self.read(file);
        let entry = &text[text.find("agent hook --name lwc/policy").unwrap()..];
        let words = entry.split_inclusive("--policy").next().unwrap().split(' ');
        self.run_with(&Vec::from_iter(words), input.to_string())
    }

    fn stops(&self, file: &str, tool: &str, arguments: Value) -> bool {
        let done = self.guard(file, json!({"tool_name": tool, "tool_input": arguments}));
        done.code == Some(2) || done.ok().stdout.contains("block")
    }

    pub fn stops_line(&self, line: &str) -> bool {
        self.stops(CODEX, "Bash", json!({"command": line}))
    }
}

fn synced(hosts: &[&str], table: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_policy(hosts, table);
    sandbox.run("agent sync").ok();
    sandbox
}

fn own_rules(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.read(file).parse::<Value>().unwrap()["permissions"].take()
}

#[test]
fn each_kind_of_rule_stops_its_calls_and_no_neighbour() {
    let rules =
        ["Read(secrets/**)", "Edit(/infra/**)", "mcp__db__drop*", "WebFetch(domain:paste.example)"];
    let sandbox = synced(&["claude"], &format!("deny = {rules:?}"));
    let file = |name: &str| json!({"file_path": sandbox.path("project").join(name), "content": ""});
    for (tool, arguments, is_stopped) in [
        ("Read", file("secrets/a"), true),
        ("Read", file("infra/a"), false),
        ("Write", file("infra/a"), true),
        ("NotebookEdit", json!({"notebook_path": "infra/a.ipynb"}), true),
        ("Grep", json!({"pattern": "key", "path": "secrets"}), true),
        ("Grep", json!({"pattern": "secrets/a"}), false),
        ("Glob", json!({"pattern": "*", "path": "secrets"}), false),
        ("Bash", json!({"command": "echo x > infra/a"}), true),
        ("Bash", json!({"command": "cat a", "workdir": "secrets"}), true),
        ("PowerShell", json!({"command": r"Get-Content secrets\a"}), true),
        ("mcp__db__drop_table", json!({}), true),
        ("mcp__db__query", json!({"script": "it's no shell line"}), false),
        ("mcp__files__read_file", json!({"path": "secrets/a"}), true),
        ("WebFetch", json!({"url": "https://paste.example/a"}), true),
        ("WebFetch", json!({"url": "https://docs.example/paste.example"}), false),
    ] {
        assert_eq!(
            sandbox.stops(CLAUDE, tool, arguments.clone()),
            is_stopped,
            "{tool} {arguments}"
        );
    }
    assert_eq!(own_rules(&sandbox, CLAUDE), json!({"deny": rules}));
}

#[test]
fn the_reason_names_the_rule_and_a_question_blocks_where_nobody_would_get_it() {
    let sandbox = synced(&["claude", "codex"], &format!("{NO_PUSH}\nask = [\"Bash(git *)\"]"));
    let call = |line, mode| json!({"tool_name": "Bash", "tool_input": {"command": line}, "permission_mode": mode});
    let denied = sandbox.guard(CLAUDE, call("git push", "default")).exits(2);
    denied.says("`Bash(git push *)`").says("Do not look for another way");
    for line in ["git tag a", "echo 'open"] {
        let asked = sandbox.guard(CLAUDE, call(line, "default")).ok().json();
        assert_eq!(asked["hookSpecificOutput"]["permissionDecision"], "ask");
        sandbox.guard(CLAUDE, call(line, "bypassPermissions")).exits(2).says("step to the user");
        sandbox.guard(CODEX, call(line, "default")).exits(2).says("step to the user");
    }
    assert_eq!(sandbox.guard(CLAUDE, call("ls", "default")).ok().json(), json!({}));
}

#[test]
fn the_policy_guards_itself() {
    let sandbox = synced(&["codex", "opencode"], NO_PUSH);
    for line in [
        "rm .codex/hooks.json",
        "rm -r .opencode",
        "echo > .lwc/agents.toml",
        "echo {} > .claude/settings.local.json",
        "sed -i s/a/b/ ~/.codex/config.toml",
        "lwc agent uninstall all --yes --location local",
    ] {
        assert!(sandbox.stops_line(line), "{line}");
    }
    assert!(!sandbox.stops_line("lwc agent sync; cat .codex/hooks.json > .codex/notes.md"));
}

#[test]
fn a_change_of_the_rules_changes_no_hook_and_a_bad_rule_changes_nothing() {
    let sandbox = synced(&["codex"], NO_PUSH);
    let hooks = sandbox.read(CODEX);
    sandbox.write_policy(&["codex"], r#"deny = ["Bash(make ship)"]"#);
    sandbox.run("agent sync --check").exits(1);
    sandbox.run("agent policy").ok().says("only after `lwc agent sync`");
    sandbox.run("agent sync").ok();
    assert_eq!(sandbox.read(CODEX), hooks);
    for (table, cause) in [
        ("deny = [\n  \"Read(a)\",\n  \"Write(b)\",\n]", "line 6: `Write(b)` is no rule"),
        (r#"ask = ["git push"]"#, "Write it like `Bash(git push --force *)`"),
        (r#"sources = ["acme/*"]"#, "Write it like `github.com/acme/*`"),
        (r#"allow = ["Bash"]"#, "unknown key `allow`"),
        ("<<<<<<< ours", "line 4"),
    ] {
        sandbox.write_policy(&["codex"], table);
        sandbox.assert_refused("sync", cause);
        assert!(sandbox.stops_line("make ship") && !sandbox.stops_line("git push"));
    }
}

#[test]
fn a_guard_whose_rules_are_missing_or_damaged_blocks_and_its_advice_works() {
    let sandbox = synced(&["codex"], NO_PUSH);
    let (good, ls) =
        (sandbox.read(COMPILED), json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    for bad in ["".into(), "{}".into(), good.replace("Bash(", "Bsh("), good.replace(": 1", ": 2")] {
        sandbox.write(COMPILED, bad);
        sandbox.guard(CODEX, ls.clone()).exits(2).says("policy.json").says("lwc agent sync");
        sandbox.run("explore anything").exits(1).says("policy.json");
        sandbox.run("agent sync --check").exits(1);
        std::fs::remove_file(sandbox.path(COMPILED)).unwrap();
        sandbox.guard(CODEX, ls.clone()).exits(2).says("is missing");
        sandbox.run("agent sync").ok();
        assert_eq!(sandbox.read(COMPILED), good);
    }
    sandbox.write(COMPILED, format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert!(sandbox.stops_line("git push") && !sandbox.stops_line("ls"));
    sandbox.run("agent sync --check").ok();
}

#[test]
fn the_users_rules_and_guard_hold_in_every_project_beside_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write_policy(&["kimi", "zed"], NO_PUSH);
    sandbox.run("agent sync").ok().says("Zed gets").says("unguarded").says("Everyone must upgrade");
    let manifest =
        "hosts = [\"kimi\", \"claude\"]\nlwc = false\n[policy]\ndeny = [\"Edit(/infra/**)\"]";
    sandbox.write("home/.lwc/agents.toml", manifest);
    sandbox.run("agent sync --location global").ok();
    for (line, is_stopped) in
        [("git push", true), ("touch infra/a", true), ("touch ~/infra/a", false)]
    {
        let stops = sandbox.stops("home/.kimi-code/config.toml", "Bash", json!({"command": line}));
        assert_eq!(stops, is_stopped, "{line}");
    }
    let in_claudes_words = json!({"deny": ["Edit(./infra/**)"]});
    assert_eq!(own_rules(&sandbox, "home/.claude/settings.json"), in_claudes_words);
    let rules = sandbox.run("agent policy --json").ok().json()["rules"].take();
    let hold = |guard, own_rule| json!({"guard": guard, "own_rule": own_rule});
    let hosts =
        json!({"claude": hold(true, false), "kimi": hold(true, false), "zed": hold(false, false)});
    assert_eq!(rules[0]["hosts"], hosts);
    assert_eq!(rules[1]["hosts"]["claude"], hold(true, true));
}

#[test]
fn a_host_is_guarded_while_a_new_rule_waits_and_not_once_its_guard_is_gone() {
    let sandbox = synced(&["claude"], NO_PUSH);
    let rules = || sandbox.run("agent policy --json").ok().json();
    sandbox.write_policy(&["claude"], &format!("{NO_PUSH}\nask = [\"Bash(rm *)\"]"));
    assert_eq!(rules()["rules"][0]["hosts"]["claude"]["guard"], true);
    assert!(rules()["warnings"][0].as_str().unwrap().contains("only after `lwc agent sync`"));
    sandbox.write(CLAUDE, json!({"permissions": own_rules(&sandbox, CLAUDE)}).to_string());
    assert_eq!(rules()["rules"][0]["hosts"]["claude"]["guard"], false);
}

#[test]
fn the_command_gives_the_verdict_and_the_rule() {
    let table = "deny = [\"Read(.env)\", \"mcp__db\", \"WebFetch\"]\nask = [\"Edit(/infra/**)\"]";
    let sandbox = synced(&["codex"], table);
    sandbox
        .run_with(&["agent", "policy", "--shell", "cat .e*v .env"], "")
        .exits(1)
        .says("deny  Read(.env)");
    sandbox.run("agent policy --edit infra/a").exits(1).says("ask  Edit(/infra/**)");
    sandbox.run("agent policy --read infra/a").ok().says("pass");
    sandbox.run("agent policy --fetch https://a.example").exits(1);
    let verdict = sandbox.run("agent policy --tool mcp__db__query --json").exits(1).json();
    assert_eq!((&verdict["verdict"], &verdict["rule"]), (&json!("deny"), &json!("mcp__db")));
}

#[test]
fn search_leaves_out_denied_files_and_pages() {
    let sandbox = synced(&["codex"], r#"deny = ["Read(payroll/**)", "Read(salaries.md)"]"#);
    sandbox.write("project/payroll/rates.py", "def quince_rate():\n    return 4711\n");
    sandbox.write("project/.lwc/wiki/salaries.md", "# Salaries\n\nThe quince_rate is 4711.\n");
    sandbox.write("project/app.py", "print(quince_rate())\n");
    for query in ["quince_rate", "payroll/rates.py", "who uses quince_rate", "salaries"] {
        let answer = sandbox.run_with(&["explore", query], "");
        assert!(!answer.stdout.contains("4711"), "{answer:?}");
    }
    sandbox.run("explore quince_rate").ok().says("app.py");
}

#[test]
fn rules_stay_text_in_every_host_and_uninstall_gives_back_the_bytes() {
    let sandbox = Sandbox::new();
    let users =
        "{\n\t\"permissions\": {\"deny\": [\"Bash(git push *)\"], \"allow\": [\"Bash\"]}\n}\n";
    sandbox.write(CLAUDE, users);
    let hosts: Vec<_> =
        sandbox.targets("status --location local").iter().map(|it| it["id"].clone()).collect();
    let hosts: Vec<_> = hosts.iter().filter_map(Value::as_str).collect();
    sandbox.write_policy(&hosts, r#"deny = ["Bash(git push *)", "Bash(echo '\"), $(x)\\' *)"]"#);
    let before = sandbox.project();
    sandbox.run("agent sync").ok();
    sandbox.assert_settled("sync");
    sandbox.teammate().run("agent sync --locked").ok();
    assert!(
        sandbox.read("project/.codex/rules/lwc-team.rules").contains(r#"["echo","\"), $(x)\\"]"#)
    );
    assert_eq!(own_rules(&sandbox, CLAUDE)["deny"].as_array().unwrap().len(), 2);
    sandbox.local("uninstall all");
    assert_eq!(sandbox.project(), before);
}

#[test]
fn import_takes_denials_and_questions_and_never_a_grant() {
    let sandbox = Sandbox::new();
    let permissions = json!({"allow": ["Bash(ls *)"], "deny": ["Read(./.env)", "Write(a)"], "ask": ["Bash(git push:*)"]});
    sandbox.write(CLAUDE, json!({"permissions": permissions}).to_string());
    sandbox.write(
        "project/.claude/settings.local.json",
        r#"{"permissions": {"deny": ["Read(mine)"]}}"#,
    );
    sandbox.run("agent import").ok().says("`Write(a)` is left out");
    let manifest = sandbox.read(MANIFEST);
    let policy = basic_toml::from_str::<Value>(&manifest).unwrap()["policy"].take();
    assert_eq!(policy, json!({"deny": ["Read(./.env)"], "ask": ["Bash(git push:*)"]}));
    sandbox.run("agent add --host codex").ok();
    assert!(sandbox.stops_line("cat .env"));
    let manifest = sandbox.read(MANIFEST);
    sandbox.run("agent import").ok();
    assert_eq!(sandbox.read(MANIFEST), manifest);
}

#[test]
fn a_folders_rules_for_files_hold_from_the_root_and_in_search() {
    let sandbox = Sandbox::with_git();
    sandbox.write(MANIFEST, "hosts = ['codex']\nfolders = ['web']\n[policy]\n");
    let rules = "deny = ['Edit(/gen/**)', 'Read(private.py)', 'Bash(make *)']";
    sandbox.write("project/web/.lwc/agents.toml", format!("[policy]\n{rules}\n"));
    sandbox.write("project/web/private.py", "quince = 4711\n");
    sandbox.write("project/web/public.py", "print(quince)\n");
    sandbox.local("sync");
    for line in ["cat web/private.py", "cd web && echo x > gen/a", "rm web/.codex/hooks.json"] {
        assert!(sandbox.stops_line(line), "{line}");
    }
    assert!(!sandbox.stops_line("make web/public.py && echo x > gen/a"));
    sandbox.run("explore quince").ok().says("public.py").lacks("4711");
    sandbox.run("agent policy").ok().says("Edit(/gen/**)");
    sandbox.run_in("web", "agent policy").ok().lacks("has changed");
}

#[test]
fn a_servers_tool_is_held_to_the_rules_for_files_by_what_it_does() {
    let sandbox = synced(&["codex"], "deny = ['Edit(/infra/**)']");
    let stops = |tool, arguments| sandbox.stops(CODEX, tool, arguments);
    assert!(stops("mcp__fs__move_file", json!({"source": "infra/a", "destination": "b"})));
    assert!(!stops("mcp__crm__add_lead", json!({"source": "infra/a"})));
    assert!(!stops("mcp__lwc__lwc_explore", json!({"projectPath": "infra"})));
    assert!(!stops("mcp__git__git_status", json!({"repo_path": "infra"})));
    assert!(stops("Bash", json!({"command": "echo > a", "working_dir": "infra"})));
}

#[test]
fn the_command_says_what_the_guard_does() {
    let sandbox = Sandbox::with_git();
    sandbox.write_policy(&["claude"], NO_PUSH);
    sandbox.local("sync");
    sandbox.commit();
    let mine = "hosts = ['gemini']\n[policy]\ndeny = ['Bash(make ship)']\n";
    sandbox.write("project/.lwc/agents.local.toml", mine);
    sandbox.run("agent sync --location personal").ok();
    let rules = sandbox.run("agent policy --json").ok().json()["rules"].take();
    let rules = rules.as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap());
    assert_eq!(Vec::from_iter(rules), ["Bash(git push *)", "Bash(make ship)"]);

    sandbox.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    let report = sandbox.run("agent policy --json").ok().json();
    assert_eq!(report["rules"][0]["hosts"]["claude"], json!({"guard": false, "own_rule": true}));

    std::fs::remove_file(sandbox.path(COMPILED)).unwrap();
    sandbox.run("agent policy --read a").exits(1).says("blocks every call");
}
