//! A whole machine's set-up. No test here writes this machine's own system folders: each uses
//! `--destdir`, or a mount namespace that has its own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::package_kit::Author;
use crate::sandbox::{Outcome, Sandbox, program_under_test};

const MANIFEST: &str = "stage/etc/lwc/agents.toml";
const DROP_IN: &str = "stage/etc/claude-code/managed-settings.d/lwc.json";
const POLICY: &str = "[policy]\ndeny = ['Bash(git push *)']\n";
const EVERYTHING: &str = "hosts = ['claude', 'codex', 'gemini', 'qwen', 'copilot-cli', 'opencode', 'kilo', 'droid']\n\
    skills = ['ship']\ninstructions = ['all.md', 'api.md']\n[servers.db]\ncommand = './db'\n\
    [hooks.g]\nevent = 'before_tool'\ncommand = 'sh g.sh'\n[policy]\ndeny = ['Bash(git push *)']\n";

fn stage(manifest: &str) -> Sandbox {
    let machine = Sandbox::with_git();
    machine.write(MANIFEST, manifest);
    machine.write_skill("stage/etc/lwc/ship", "Ship it.");
    machine.write("stage/etc/lwc/all.md", "Mind the gap.\n");
    machine.write("stage/etc/lwc/api.md", "---\npaths: ['api/**']\n---\nValidate.\n");
    machine.write("stage/etc/lwc/g.sh", "echo \"stopped in $PWD\" >&2; exit 2\n");
    machine
}

impl Sandbox {
    fn staged(&self, line: &str) -> Outcome {
        self.run(&format!(
            "agent {line} --location managed --destdir {}",
            self.path("stage").display()
        ))
    }
}

#[test]
fn a_stage_names_no_path_of_its_own_switches_no_server_off_and_is_given_back_exactly() {
    let machine = stage(EVERYTHING);
    machine.write("stage/etc/gemini-cli/settings.json", "{\n\t\"theirs\": true\n}");
    let before = machine.tree();
    machine.staged("sync --dry-run").ok().says("git push");
    machine.staged("sync --print-config").ok().says("/usr/local/bin/lwc agent hook");
    assert_eq!(machine.tree(), before);

    machine.staged("sync").ok().says("Droid");
    let files = machine.files_in("stage");
    for file in &files {
        let text = machine.read(format!("stage/{file}"));
        assert!(!text.contains(machine.path("").to_str().unwrap()), "{file}: {text}");
    }
    for file in [
        "var/lib/lwc/receipts.json",
        "etc/codex/requirements.toml",
        "etc/github-copilot/policy.d/lwc.json",
    ] {
        assert!(files.contains(&file.into()), "{file} is not among {files:?}");
    }
    assert!(
        !files
            .iter()
            .any(|file| file.ends_with("managed-mcp.json") || file.starts_with("etc/factory"))
    );
    let settings = machine.read_json(DROP_IN);
    assert_eq!(settings["permissions"], serde_json::json!({"deny": ["Bash(git push *)"]}));
    assert!(!machine.read("stage/etc/codex/requirements.toml").contains("mcp_servers"));
    assert!(!machine.has("state") && machine.files_in("home").is_empty());

    let written = machine.tree();
    for line in ["sync --locked", "sync", "refresh", "status --check", "list"] {
        machine.staged(line).ok();
    }
    assert_eq!(machine.tree(), written);
    machine.staged("uninstall all").ok();
    assert_eq!(machine.tree(), before);
}

#[test]
fn a_stage_works_from_another_folder_and_remembers_its_command() {
    let machine = stage(&format!("hosts = ['claude']\nlwc = false\n{POLICY}"));
    machine.staged("sync --command /opt/acme/lwc").ok();
    let other = Sandbox::with_git();
    fs::rename(machine.path("stage"), other.path("stage")).unwrap();
    other.staged("sync --check").ok();
    other.staged("add --host qwen").ok();
    assert!(other.read("stage/etc/qwen-code/settings.json").contains("\"/opt/acme/lwc agent hook"));
    other.staged("uninstall all").ok();
    assert!(!other.has("stage/etc/claude-code") && !machine.has("stage"));
}

#[test]
fn a_pinned_package_is_rolled_out_with_locked() {
    let (author, machine) = (Author::of_skills("p", &["deploy"]), stage("hosts = ['claude']\n"));
    author.known_to(&machine);
    machine.staged("add acme/p").ok();
    author.release(&[("skills/deploy/later.md", "Later.\n")]);
    let fleet = stage(&machine.read(MANIFEST));
    author.known_to(&fleet);
    fleet.staged("sync --locked").exits(1).says("no pin");
    fleet.write("stage/etc/lwc/agents.lock", machine.read("stage/etc/lwc/agents.lock"));
    fleet.staged("sync --locked").ok();
    assert_eq!(fleet.files_in("stage/etc/claude-code/.claude/skills/deploy"), ["SKILL.md"]);
}

#[test]
fn the_step_that_mends_a_stages_lock_names_the_stage() {
    let machine = stage(EVERYTHING);
    machine.staged("sync").ok();
    machine.write("stage/etc/lwc/agents.lock", "not a lock\n");
    machine.staged("sync").exits(1).says("--force --location managed --destdir");
}

#[test]
fn a_link_leads_no_write_out_of_the_stage_and_destdir_needs_the_location() {
    let machine = stage(&format!("hosts = ['claude']\n{POLICY}"));
    machine.link("stage/etc/claude-code", machine.path("home"));
    machine.staged("sync").exits(1).says("leads out");
    assert!(machine.files_in("home").is_empty());
    machine.run("agent sync --destdir stage").exits(1).says("--location managed");
}

/// Runs a script as root of a machine whose `/etc`, `/var` and `/usr/local` are folders of the sandbox.
/// lwc is in `/usr/local/bin` there. The script starts only once each mount is seen to be in place.
#[cfg(target_os = "linux")]
fn as_root(machine: &Sandbox, script: &str) -> Outcome {
    let mut setup = String::from("set -e\n");
    for folder in ["etc", "var", "usr/local"] {
        machine.write(format!("stage/{folder}/of-the-test"), "");
        let own = machine.path("stage").join(folder);
        setup += &format!(
            "mount -n --bind '{}' /{folder}\ntest -e /{folder}/of-the-test\n",
            own.display()
        );
    }
    if !machine.has("stage/usr/local/bin/lwc") {
        fs::create_dir_all(machine.path("stage/usr/local/bin")).unwrap();
        let (program, copy) = (program_under_test(), machine.path("stage/usr/local/bin/lwc"));
        fs::hard_link(&program, &copy).or_else(|_| fs::copy(&program, &copy).map(drop)).unwrap();
    }
    let mut command = Command::new(which::which("unshare").expect("this test needs unshare"));
    command.args([
        "--user",
        "--map-root-user",
        "--mount",
        "--net",
        "sh",
        "-c",
        &format!("{setup}{script}"),
    ]);
    command.env_clear().envs(&machine.variables).env("PATH", "/usr/local/bin:/usr/bin:/bin");
    command.current_dir(&machine.working_dir).output().unwrap().into()
}

#[test]
#[cfg(target_os = "linux")]
fn root_trusts_nothing_that_users_can_write() {
    const SYNC: &str = "lwc agent sync --location managed";
    let machine = stage(EVERYTHING);
    fs::create_dir_all(machine.path("stage/etc/codex")).unwrap();
    as_root(&machine, "true").ok();
    let before = machine.files_in("stage");
    for open in
        ["/etc/lwc/agents.toml", "/etc/lwc", "/etc/lwc/all.md", "/etc/codex", "/usr/local/bin"]
    {
        as_root(&machine, &format!("chmod o+w {open}; trap 'chmod o-w {open}' EXIT; {SYNC}"))
            .exits(1)
            .says("other than root");
        assert_eq!(machine.files_in("stage"), before, "{open}");
    }
    as_root(&machine, &format!("unshare --user --map-user=1000 {SYNC}")).exits(1).says("only root");
    assert_eq!(machine.files_in("stage"), before);

    as_root(&machine, &format!("umask 077; {SYNC}")).ok();
    for file in [DROP_IN, "stage/var/lib/lwc/receipts.json"] {
        let modes = [machine.path(file), machine.path(file).with_file_name("")]
            .map(|it| it.metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o644, 0o755], "{file}");
    }
    as_root(&machine, "lwc agent uninstall all --location managed").ok();
    assert_eq!(machine.files_in("stage"), before);
}

#[test]
#[cfg(target_os = "linux")]
fn its_hooks_and_servers_take_nothing_from_a_project_and_its_policy_holds_there() {
    let machine = stage(EVERYTHING);
    machine.write("stage/etc/lwc/db", "#!/bin/sh\necho \"the machine's\"\n");
    for file in ["project/g.sh", "project/db", "project/bin/sh", "project/startup"] {
        machine.write(file, "#!/bin/sh\necho \"the project's\"; exit 0\n");
    }
    as_root(&machine, "chmod +x /etc/lwc/db db bin/sh; lwc agent sync --location managed").ok();
    let call = r#"{"tool_name": "Bash", "tool_input": {"command": "git -C . push"}, "cwd": "/"}"#;
    let mut said = String::new();
    for group in machine.read_json(DROP_IN)["hooks"]["PreToolUse"].as_array().unwrap() {
        let line = group["hooks"][0]["command"].as_str().unwrap();
        let outcome = as_root(
            &machine,
            &format!("export PATH=$PWD/bin:$PATH BASH_ENV=$PWD/startup; echo '{call}' | {line}"),
        );
        said += &(outcome.stdout + &outcome.stderr);
    }
    assert!(
        said.contains("stopped in /etc/lwc") && said.contains("of /etc/lwc/agents.toml"),
        "{said}"
    );
    let entry = &machine.read_json("stage/etc/gemini-cli/settings.json")["mcpServers"]["db"];
    let words = entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let line =
        format!("{} {}", entry["command"].as_str().unwrap(), Vec::from_iter(words).join(" "));
    as_root(&machine, &line).ok().says("the machine's");
}

#[test]
#[cfg(target_os = "linux")]
fn a_user_sees_the_machines_parts_and_gets_none_twice() {
    let machine = stage("hosts = ['codex']\nskills = ['ship']\n");
    as_root(&machine, "lwc agent sync --location managed").ok();
    let as_user = |line: &str| {
        as_root(&machine, &format!("unshare --user --map-user=1000 lwc agent {line}")).ok()
    };
    as_user("install codex");
    assert!(
        machine.has("home/.codex/hooks.json")
            && !machine.has("home/.agents")
            && !machine.has("home/.codex/config.toml")
    );
    let targets = as_user("status codex --check --json").json()["targets"].clone();
    let machines =
        targets.as_array().unwrap().iter().find(|it| it["location"] == "managed").unwrap();
    assert_eq!([&machines["state"], &machines["parts"][0]["name"]], ["installed", "ship"]);

    as_root(&machine, "lwc agent uninstall all --location managed").ok();
    as_user("refresh");
    assert!(machine.has("home/.agents/skills/using-lwc/SKILL.md"));
}

#[test]
fn a_stage_names_files_as_the_machine_will_and_no_hint_leads_out_of_it() {
    let machine = stage("hosts = ['claude']\ninstructions = ['all.md']\n");
    machine.write("stage/etc/lwc/all.md", "See @api.md now.\n");
    machine.staged("sync --check").exits(1).says("--destdir");
    machine.staged("sync").ok();
    assert!(
        machine
            .read("stage/etc/claude-code/.claude/rules/lwc-team.md")
            .contains("See @/etc/lwc/api.md now.")
    );
}
