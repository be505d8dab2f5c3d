//! One scanner of secrets: import, the manifest, diffs and pages agree on what one is.

use serde_json::json;

use crate::package_kit::{Author, hooks_json, team_with};
use crate::sandbox::Sandbox;
use crate::team_kit::MANIFEST;

/// Shell lines that hand a password, `§`, to a program.
const LINES: [&str; 16] = [
    "curl -u me:§ https://api.example",
    "curl --user='me:§' https://api.example",
    "echo § | docker login --password-stdin",
    "printf '%s' \"§\" | helm registry login r.example --password-stdin",
    "docker login --password-stdin <<< §",
    "echo root:§ | chpasswd",
    "echo § | sudo -S make install",
    "docker run -e NEO4J_AUTH=neo4j/§ neo4j",
    "sshpass -p § ssh build",
    "mysql -uroot -p§ shop",
    "db -u root -p §",
    "redis-cli -a § ping",
    "htpasswd -b users admin §",
    "keytool -list --password §",
    "openssl pkcs12 -passin pass:§",
    "aws configure set aws_secret_access_key §",
];

fn with_manifest(hosts: &str, tables: &str) -> Sandbox {
    let sandbox = Sandbox::with_git();
    sandbox.write(MANIFEST, format!("hosts = [{hosts}]\nlwc = false\n{tables}"));
    sandbox
}

#[test]
fn a_diff_blanks_a_password_in_a_hooks_command_in_every_hosts_form() {
    let hook = |(number, line): (usize, &&str)| {
        let command = json!(line.replace('§', "Ferret-7x"));
        format!("[hooks.h{number}]\nevent = \"stop\"\ncommand = {command}\n")
    };
    let hooks: String = LINES.iter().enumerate().map(hook).collect();
    let hosts = r#""claude", "codex", "cursor", "opencode", "pi", "copilot-cli", "vibe""#;
    let said = with_manifest(hosts, &hooks).run("agent sync --dry-run").says("curl");
    assert!(!format!("{said:?}").contains("Ferret"), "{said:?}");
}

#[test]
fn a_packages_own_hook_is_shown_in_full() {
    let hooks = hooks_json("Stop", "sshpass -p Ferret-7x ssh build");
    let author = Author::of_plugin("tools", &[("hooks/hooks.json", &hooks)]);
    team_with(&[&author])
        .run("agent add acme/tools --host claude --allow hooks --dry-run")
        .says("Ferret-7x");
}

#[test]
fn import_keeps_what_stands_in_a_passwords_place_out_of_the_manifest() {
    for password in ["Sunflower-Harbor7", "Summer2024", "sunflower"] {
        let sandbox = Sandbox::with_git();
        let lines = LINES.map(|line| line.replace('§', password));
        let hooks = lines.each_ref().map(|line| json!({"type": "command", "command": line}));
        let settings = json!({"hooks": {"Stop": [{"hooks": hooks}]}});
        sandbox.write("project/.claude/settings.json", settings.to_string());
        let servers = json!({"mcpServers": {
            "db": {"command": "db", "args": ["-u", "root", "-p", password]},
            "cache": {"command": "redis-cli", "args": ["-a", password]},
            "graph": {"command": "graph", "env": {"NEO4J_AUTH": format!("neo4j/{password}")}},
            "mail": {"command": "mail", "env": {"NO_REPLY_PASSWORD": password}},
        }});
        sandbox.write("project/.mcp.json", servers.to_string());
        let said = [sandbox.run("agent import").ok(), sandbox.run("agent sync").ok()];
        let all =
            format!("{said:?}{}{}", sandbox.read(MANIFEST), sandbox.read("project/.mcp.json"));
        assert!(!all.contains(password), "{all}");
    }
}

#[test]
fn a_manifest_is_refused_for_the_token_that_a_page_is_refused_for() {
    let token = "Zq8Lm2Xv7Rt4Kp9WZq8Lm2Xv7";
    for name in
        ["MAX_BOT_TOKEN", "NO_REPLY_PASSWORD", "SKIP_API_KEY", "PUBLIC_API_SECRET", "DB_PASS"]
    {
        let server = format!("[servers.x]\ncommand = \"x\"\nenv = {{ {name} = \"{token}\" }}\n");
        let sandbox = with_manifest("\"claude\"", &server);
        sandbox.run("agent sync").exits(1).says("holds a secret");
        assert!(!sandbox.has("project/.mcp.json"));
        sandbox
            .run_with(&["page", "put", "notes"], format!("{name}={token}\n"))
            .exits(1)
            .says("secret");
    }
}

#[test]
fn search_blanks_a_password_on_a_command_line() {
    let sandbox = Sandbox::with_git();
    for (number, line) in LINES.iter().enumerate() {
        let script = format!("{} # deploy{number}\n", line.replace('§', "Summer2024"));
        sandbox.write(format!("project/step{number}.sh"), script);
        let said = sandbox.run(&format!("explore deploy{number}")).says("[secret]");
        assert!(!format!("{said:?}").contains("Summer2024"), "{said:?}");
    }
}
