//! The table of hosts in `docs/policy.md`, which is made from what the program says of itself and
//! from what the acceptance runs.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

const MARK: &str = "<!-- The rest is generated: LWC_UPDATE_DOCS=1 cargo test policy_page -->\n";
/// By the names that the acceptance has for them.
const SAMPLES: [(&str, &str); 5] = [
    ("command", "Bash(git push *)"),
    ("read", "Read(/a)"),
    ("edit", "Edit(/a)"),
    ("server's tool", "mcp__db__drop"),
    ("fetch", "WebFetch(domain:a.example)"),
];

/// How each host holds each sample, with the policy in this folder's manifest.
fn holds(ids: &[&str], folder: &str, location: &str) -> Vec<Value> {
    let (sandbox, rules) = (Sandbox::new(), SAMPLES.map(|(_, rule)| rule));
    let manifest = format!("hosts = {ids:?}\nlwc = false\n[policy]\ndeny = {rules:?}\n");
    sandbox.write(format!("{folder}/.lwc/agents.toml"), manifest);
    sandbox.run(&format!("agent sync --location {location}")).ok();
    let report = sandbox.run("agent policy --json").ok().json();
    report["rules"].as_array().unwrap().iter().map(|rule| rule["hosts"].clone()).collect()
}

fn row(id: &str, [local, global]: [&[Value]; 2], acceptance: &Path) -> Option<String> {
    let script = acceptance.join(format!("{}.py", id.replace('-', "_")));
    let script = fs::read_to_string(script).unwrap_or_default();
    let marked =
        |text: &str, is_run: bool| if is_run { format!("**{text}**") } else { text.into() };
    let is_guarded = |holds: &[Value]| holds[0][id]["guard"] == true;
    let guard = match (is_guarded(local), is_guarded(global)) {
        (true, _) => "yes",
        (false, true) => "only from your own manifest",
        (false, false) => return None,
    };
    let tried = script.lines().find(|line| line.contains(" own_rules = ")).unwrap_or_default();
    let own = SAMPLES.iter().enumerate().filter_map(|(at, (kind, _))| {
        let has_it = |holds: &[Value]| holds[at][id]["own_rule"] == true;
        let place = if has_it(local) { "" } else { " (only from your own manifest)" };
        has_it(global).then(|| marked(kind, tried.contains(kind)) + place)
    });
    let guard = marked(guard, script.contains("has_parts = True"));
    Some(format!("| `{id}` | {guard} | {} |\n", Vec::from_iter(own).join(", ")))
}

#[test]
fn the_policy_page_says_what_each_host_gets() {
    let targets = Sandbox::new().targets("status --location local");
    let ids: Vec<_> = targets.iter().filter_map(|target| target["id"].as_str()).collect();
    let (local, global) = (holds(&ids, "project", "local"), holds(&ids, "home", "global"));
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut table = "\n| host | guard | the host's own rules |\n|---|---|---|\n".to_string();
    let mut unguarded = Vec::new();
    for id in ids {
        match row(id, [&local, &global], &repository.join("acceptance/hosts")) {
            Some(row) => table += &row,
            None => unguarded.push(format!("`{id}`")),
        }
    }
    let path = repository.join("docs/policy.md");
    let page = fs::read_to_string(&path).unwrap();
    let introduction = page.split_once(MARK).unwrap().0;
    let expected = format!("{introduction}{MARK}{table}\nUnguarded: {}.\n", unguarded.join(", "));
    if std::env::var_os("LWC_UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == expected,
        "docs/policy.md is out of date. {MARK}"
    );
}
