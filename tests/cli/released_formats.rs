//! What a release wrote keeps opening, and what it answered keeps being answered. The files in
//! `fixtures/state/` and `fixtures/releases/` were recorded from released binaries: never edit one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::package_kit::Author;
use crate::sandbox::Sandbox;
use crate::team_kit::{LOCK, MANIFEST};

/// What a release answered and this one does not. The changelog gives the step for each.
const ENDED_CALLS: [&str; 1] = ["agent hook --agent antigravity --event PreInvocation"];

/// Contents by path, with `{ROOT}` for the sandbox.
type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Machine {
    /// What the user had before the install, and must have after an uninstall.
    original: Files,
    files: Files,
    /// The repository `acme/kit`, for a machine whose lock pins it.
    #[serde(default)]
    published: Files,
    /// Long texts that stand in several of the files, by the name that stands for each there.
    #[serde(default)]
    texts: BTreeMap<String, String>,
    /// Arguments of `status` that must find an install.
    installs: Vec<String>,
}

/// One command line, and what a script may rely on in its answer.
#[derive(Deserialize)]
struct Call {
    line: String,
    #[serde(default)]
    stdin: String,
    exit: i32,
    #[serde(default)]
    says: String,
    /// Words of the form that `fields` gives.
    #[serde(default)]
    fields: String,
}

impl Machine {
    fn lay_out(&self, files: &Files) -> Sandbox {
        let sandbox = Sandbox::new();
        let root = sandbox.path("").components().as_path().to_str().unwrap().to_string();
        for (path, content) in files {
            let mut content = content.replace("{ROOT}", &root);
            for (name, text) in &self.texts {
                let quoted = Value::from(text.as_str()).to_string();
                let text =
                    if path.ends_with(".json") { &quoted[1..quoted.len() - 1] } else { text };
                content = content.replace(name, text);
            }
            sandbox.write(path, content);
        }
        sandbox
    }

    fn refresh(&self, sandbox: &Sandbox) {
        assert!(!sandbox.run("agent refresh").ok().stderr.contains("corrupt"));
        for install in &self.installs {
            sandbox.run(&format!("agent status {install} --check")).ok();
        }
        let refreshed = sandbox.tree();
        sandbox.run("agent refresh").ok();
        assert_eq!(sandbox.tree(), refreshed);
    }

    fn uninstall_exactly(&self, sandbox: &Sandbox) {
        for location in ["global", "local"] {
            let outcome = sandbox.run(&format!("agent uninstall all --location {location}")).ok();
            assert!(!outcome.stderr.contains("corrupt"));
        }
        if !self.published.is_empty() {
            // The pin stays with the manifest.
            fs::remove_file(sandbox.path(LOCK)).unwrap();
        }
        assert_eq!(sandbox.tree(), self.lay_out(&self.original).tree());
    }
}

fn fixtures(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder);
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths
}

fn load<T: DeserializeOwned>(fixture: &Path) -> T {
    eprintln!("{}", fixture.display());
    serde_json::from_slice(&fs::read(fixture).unwrap()).unwrap()
}

/// Each release's machine, with pages and all its hosts in both locations, and its calls.
fn releases() -> impl Iterator<Item = (Machine, Vec<Call>)> {
    let folders = fixtures("releases").into_iter();
    folders.map(|folder| (load(&folder.join("machine.json")), load(&folder.join("calls.json"))))
}

fn machine_with_lock(version: &str) -> Machine {
    let has_it = |it: &Machine| it.files.get(LOCK).is_some_and(|lock| lock.contains(version));
    releases().map(|(machine, _)| machine).find(has_it).unwrap()
}

/// Every field in a value, both as `.targets[].id` and as `.targets[].id:string`.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let (kind, mut found) = match value {
        Value::Object(members) => {
            let inner = members.iter().flat_map(|(key, one)| fields(one, &format!("{path}.{key}")));
            ("object", inner.collect())
        }
        Value::Array(items) => {
            ("array", items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).collect())
        }
        Value::String(_) => ("string", BTreeSet::new()),
        Value::Number(_) => ("number", BTreeSet::new()),
        Value::Bool(_) => ("boolean", BTreeSet::new()),
        Value::Null => ("null", BTreeSet::new()),
    };
    found.extend([path.to_string(), format!("{path}:{kind}")]);
    found
}

#[test]
fn every_released_state_folder_opens_refreshes_and_uninstalls_exactly() {
    let states = fixtures("state").into_iter().map(|fixture| load::<Machine>(&fixture));
    for machine in states.chain(releases().map(|(machine, _)| machine)) {
        machine.uninstall_exactly(&machine.lay_out(&machine.files));
        let sandbox = machine.lay_out(&machine.files);
        machine.refresh(&sandbox);
        machine.uninstall_exactly(&sandbox);
    }
}

#[test]
fn a_released_install_refreshes_and_uninstalls_exactly_without_its_receipts() {
    for (machine, _) in releases() {
        let clone = || {
            let sandbox = machine.lay_out(&machine.files);
            sandbox.forget_state();
            sandbox
        };
        machine.uninstall_exactly(&clone());
        let sandbox = clone();
        for target in sandbox.targets("status all") {
            assert!(
                !["conflict", "partial"].contains(&target["state"].as_str().unwrap()),
                "{target}"
            );
        }
        machine.refresh(&sandbox);
        machine.uninstall_exactly(&sandbox);
    }
}

#[test]
fn every_released_command_line_exits_alike_and_keeps_its_fields() {
    for (machine, calls) in releases() {
        let sandbox = machine.lay_out(&machine.original);
        for call in calls.into_iter().filter(|call| !ENDED_CALLS.contains(&call.line.as_str())) {
            eprintln!("lwc {}", call.line);
            let words: Vec<_> = call.line.split(' ').collect();
            let outcome = sandbox.run_with(&words, &call.stdin).exits(call.exit).says(&call.says);
            let values = serde_json::Deserializer::from_str(&outcome.stdout).into_iter::<Value>();
            let found: BTreeSet<_> =
                values.map_while(Result::ok).flat_map(|value| fields(&value, "")).collect();
            let lost: Vec<_> =
                call.fields.split_whitespace().filter(|field| !found.contains(*field)).collect();
            assert!(lost.is_empty(), "lost {lost:?} from {}", outcome.stdout);
        }
    }
}

/// A teammate who has not upgraded runs the committed command lines with the older binary, which
/// takes any event's name.
#[test]
fn a_refreshed_project_runs_the_hooks_by_their_released_command_lines() {
    for (machine, calls) in releases() {
        let sandbox = machine.lay_out(&machine.files);
        let hooks = || -> BTreeSet<&str> {
            let paths = sandbox.tree().into_keys().filter(|path| path.starts_with("project"));
            let configs = paths.filter(|path| path.extension().is_some_and(|end| end == "json"));
            let text: String = configs.map(|path| sandbox.read(path)).collect();
            let starts = calls.iter().filter_map(|call| Some(call.line.split_once(" --event ")?.0));
            let is_written = |start: &&str| {
                let after = text.split(&format!("\"lwc {start} --event ")).nth(1);
                after.is_some_and(|rest| {
                    rest.trim_start_matches(char::is_alphabetic).starts_with('"')
                })
            };
            starts.filter(is_written).collect()
        };
        let released = hooks();
        assert!(!released.is_empty());
        machine.refresh(&sandbox);
        assert_eq!(hooks(), released);
    }
}

#[test]
fn a_lock_of_version_1_passes_the_check_and_the_first_command_that_writes_migrates_it() {
    let machine = machine_with_lock("version 1");
    let fresh = machine.lay_out(&machine.original);
    fresh.local("sync");
    for (keeps_receipts, command) in [(true, "sync"), (false, "sync"), (false, "refresh")] {
        let sandbox = machine.lay_out(&machine.files);
        if !keeps_receipts {
            sandbox.forget_state();
        }
        sandbox.local("sync --check");
        sandbox.local("status --check");
        sandbox.local(command).says("Teammates and CI");
        assert!(sandbox.read(LOCK).contains("version 2\n") && sandbox.backups().is_empty());
        sandbox.local("sync");
        let facts = |sandbox: &Sandbox| -> Vec<String> {
            // Version 1 did not say which files were there before lwc.
            sandbox
                .read(LOCK)
                .lines()
                .filter(|line| !line.contains(" earlier="))
                .map(String::from)
                .collect()
        };
        assert_eq!(facts(&sandbox), facts(&fresh));
    }
}

#[test]
fn a_lock_of_version_1_does_not_pass_once_a_source_has_changed() {
    let machine = machine_with_lock("version 1");
    for (file, old, new) in [
        ("project/tools/deploy/bin/run.js", "\\\\", "\\"),
        (MANIFEST, "env = { DB_TOKEN = \"${DB_TOKEN}\" }", ""),
    ] {
        let sandbox = machine.lay_out(&machine.files);
        sandbox.forget_state();
        sandbox.edit(file, old, new);
        sandbox.run("agent sync --check").exits(1);
        sandbox.local("sync");
    }
}

#[test]
fn a_pin_of_release_0_2_syncs_with_no_question_and_what_it_left_out_stays_out() {
    let machine = machine_with_lock("version 2");
    let mut author = Author::new("kit");
    for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        // With the same date the commit has the same id.
        author.machine.variables.insert(name, "2026-01-01T00:00:00Z".into());
    }
    machine.published.iter().for_each(|(path, text)| author.write(path, text));
    let commit = author.publish();
    author.release(&[("skills/review/SKILL.md", "---\ndescription: Moved on.\n---\n")]);
    for keeps_receipts in [true, false] {
        let sandbox = machine.lay_out(&machine.files);
        if !keeps_receipts {
            sandbox.forget_state();
        }
        sandbox.link("bin/git", which::which("git").unwrap());
        sandbox.git("init -q");
        author.known_to(&sandbox);
        sandbox.local("sync");
        sandbox.local("sync --locked");
        assert!(sandbox.read(LOCK).contains(&commit));
        // The command moves to its folder, and without receipts only the lock vouches for its old copies.
        assert_eq!(sandbox.backups().is_empty(), keeps_receipts);
        for line in ["sync", "update --yes"] {
            sandbox.local(line);
            let is_command = |path: &PathBuf| path.starts_with("project/.claude/commands");
            let commands: Vec<_> = sandbox.project().into_keys().filter(is_command).collect();
            assert!(commands.iter().any(|path| path.ends_with("seed.md")), "{commands:?}");
            assert!(!commands.iter().any(|path| path.ends_with("reset.md")), "{commands:?}");
            assert!(sandbox.read("project/.claude/settings.json").contains("guard.sh"));
        }
    }
}
