//! What every adapter owes. A new one is tested by being registered.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LOCATIONS: [&str; 2] = ["global", "local"];
const WRITTEN_MODES: [&str; 3] = ["installed", "extension_bridge", "configured_preview"];

/// The mode of each surface, by host, surface and location.
fn matrix() -> Value {
    serde_json::from_str(include_str!("../../fixtures/matrix.json")).unwrap()
}

fn each_install(check: impl Fn(&Sandbox, &str, &str)) {
    for id in Sandbox::new().ids() {
        for location in LOCATIONS {
            eprintln!("{id} {location}");
            check(&Sandbox::new(), &id, location);
        }
    }
}

fn life_cycle(sandbox: &Sandbox, id: &str, location: &str) {
    let agent =
        |line: &str| sandbox.targets(&format!("{line} {id} --location {location}")).remove(0);
    let (before, untouched) = (sandbox.tree(), sandbox.stamps());
    assert_eq!(agent("install --dry-run")["state"], "absent");
    agent("install --print-config");
    assert_eq!(sandbox.stamps(), untouched, "a preview wrote");
    assert!(!sandbox.path("state").exists());

    let planned = agent("install --dry-run")["changes"].as_array().unwrap().len();
    let installed = agent("install");
    assert_eq!(installed["state"], "installed");
    assert_eq!(installed["changes"].as_array().unwrap().len(), planned);
    let others = sandbox.targets("status").into_iter().filter(|target| target["state"] != "absent");
    assert_eq!(others.map(|target| target["id"].clone()).collect::<Vec<_>>(), [id]);

    let written = (sandbox.tree(), sandbox.stamps());
    agent("install");
    agent("refresh");
    sandbox.run("agent refresh").ok();
    assert_eq!((sandbox.tree(), sandbox.stamps()), written);

    assert_eq!(agent("uninstall")["state"], "absent");
    assert_eq!(sandbox.tree(), before);
    let names: Vec<_> =
        sandbox.state_files().iter().map(|path| path.file_name().unwrap().to_owned()).collect();
    assert_eq!(names.len(), 2, "more than the lock and the receipts is left: {names:?}");
}

#[test]
fn on_an_empty_machine_each_installs_stays_still_and_leaves_nothing() {
    each_install(life_cycle);
}

#[test]
fn among_other_peoples_content_each_installs_stays_still_and_gives_it_back() {
    each_install(|sandbox, id, location| {
        sandbox.move_in(location);
        life_cycle(sandbox, id, location);
    });
}

/// Each kind of part that is a file: its line in the manifest, its file, and its front matter.
const PARTS: [(&str, &str, &str); 5] = [
    ("skills = ['team/ship']", "ship/SKILL.md", "---\nname: ship\ndescription: Ships.\n---\n"),
    ("instructions = ['team/all.md', 'team/api.md']", "all.md", ""),
    ("", "api.md", "---\npaths: ['api/**']\n---\n"),
    ("subagents = ['team/helper.md']", "helper.md", "---\ndescription: Helps.\n---\n"),
    ("commands = ['team/greet.md']", "greet.md", "---\ndescription: Greets.\n---\n"),
];

#[test]
fn alone_each_gets_every_kind_of_part_that_it_takes_stays_still_and_leaves_nothing() {
    let matrix = matrix();
    each_install(|sandbox, id, location| {
        let root = if location == "local" { "project" } else { "home" };
        let mut manifest = format!("hosts = ['{id}']\n");
        for (line, file, front_matter) in PARTS {
            sandbox.write(format!("{root}/team/{file}"), format!("{front_matter}Mind the gap.\n"));
            manifest += &format!("{line}\n");
        }
        manifest += "[servers.db]\ncommand = 'db'\n";
        manifest += "[hooks.guard]\nevent = 'before_tool'\ncommand = 'guard'\n";
        sandbox.write(format!("{root}/.lwc/agents.toml"), manifest);
        let before = sandbox.tree();
        let agent = |line: &str| sandbox.run(&format!("agent {line} --location {location}"));

        agent("sync").ok();
        let status = sandbox.targets(&format!("status {id} --location {location}")).remove(0);
        let parts = status["parts"].as_array().unwrap();
        assert_eq!(parts.len(), PARTS.len() + 2);
        for part in parts {
            // The matrix is kept by hand, so an adapter that stops offering a surface fails here.
            let surface = match part["kind"].as_str().unwrap() {
                "server" => "mcp".to_string(),
                "instructions" => "instructions".to_string(),
                kind => format!("{kind}s"),
            };
            let mode = &matrix[id][surface][location];
            let is_due = WRITTEN_MODES.iter().any(|written| mode == written);
            assert_eq!(part["state"] == "installed", is_due, "{part}");
            let paths = part["paths"].as_array().unwrap();
            assert_eq!(!paths.is_empty(), is_due, "{part}");
            assert!(paths.iter().all(|path| Path::new(path.as_str().unwrap()).exists()), "{part}");
        }
        let written = sandbox.stamps();
        agent("sync --check").ok();
        agent("sync").ok();
        assert_eq!(sandbox.stamps(), written);
        agent("uninstall all").ok();
        assert_eq!(sandbox.tree(), before);
    });
}

#[test]
fn refresh_puts_back_any_file_that_was_deleted() {
    each_install(|sandbox, id, location| {
        let before = sandbox.tree();
        let changes =
            sandbox.targets(&format!("install {id} --location {location}"))[0]["changes"].clone();
        let installed = sandbox.tree();
        let changes = changes.as_array().unwrap();
        // A host that reads nothing from a project has only the lock to show for its install.
        let is_lock_alone = location == "local" && changes.len() == 1;
        for change in changes.iter().filter(|_| !is_lock_alone) {
            fs::remove_file(change["path"].as_str().unwrap()).unwrap();
            let is_lock = change["path"].as_str().unwrap().ends_with("agents.lock");
            assert_eq!(sandbox.state(id, location), if is_lock { "installed" } else { "partial" });
            sandbox.run("agent refresh").ok();
            assert_eq!(sandbox.tree(), installed);
        }
        sandbox.run(&format!("agent uninstall {id} --location {location}")).ok();
        assert_eq!(sandbox.tree(), before);
    });
}

#[test]
fn modes_are_those_of_the_matrix_and_agree_with_what_is_written() {
    let matrix = matrix();
    let targets = Sandbox::new().targets("install all --print-config").into_iter();
    let targets: Vec<_> = targets
        .chain(Sandbox::new().targets("install all --print-config --location local"))
        .collect();
    assert!(
        matrix
            .as_object()
            .unwrap()
            .keys()
            .all(|id| targets.iter().any(|target| target["id"] == *id))
    );
    for target in targets {
        let (id, location) = (target["id"].as_str().unwrap(), target["location"].as_str().unwrap());
        assert_eq!(
            (&target["adaptation"], &target["host_check"]),
            (&json!("strong"), &json!("not_checked"))
        );
        for (name, surface) in target["surfaces"].as_object().unwrap() {
            let (mode, cell) =
                (surface["mode"].as_str().unwrap(), format!("{id} {location} {name}"));
            assert_eq!(matrix[id][name][location], mode, "{cell}");
            let is_written = WRITTEN_MODES.contains(&mode);
            let is_for_teams = ["rules", "subagents", "commands", "workflows", "hooks", "policy"]
                .contains(&name.as_str());
            assert_eq!(surface["paths"] != json!([]), is_written && !is_for_teams, "{cell}");
            let has_source =
                surface["source"].as_str().is_some_and(|source| source.starts_with("https://"));
            assert!(
                !is_written || has_source || surface["note"].is_string(),
                "{cell} has no source"
            );
            assert!(
                mode != "user_managed" || target["next_steps"] != json!([]),
                "{cell} has no step"
            );
        }
    }
}

#[test]
fn each_server_and_hook_works_as_it_was_written() {
    each_install(|sandbox, id, location| {
        sandbox.run(&format!("agent install {id} --location {location}")).ok();
        let target = sandbox.run(&format!("agent doctor {id} --json")).json()["targets"][0].clone();
        assert_ne!(target["host_check"], "loaded", "no host is here");
        for (surface, check) in [("mcp", "server"), ("lifecycle", "hook")] {
            let findings = target["findings"].as_array().unwrap().iter();
            let results: Vec<_> = findings
                .filter(|finding| finding["check"] == check)
                .map(|finding| &finding["result"])
                .collect();
            let expected =
                if target["surfaces"][surface]["paths"] == json!([]) { vec![] } else { vec!["ok"] };
            assert_eq!(results, expected, "{target:#}");
        }
    });
}

#[test]
fn an_install_for_one_host_does_not_make_another_look_present() {
    each_install(|sandbox, id, location| {
        sandbox.run(&format!("agent install {id} --location {location}")).ok();
        for other in sandbox.targets("status --location global") {
            assert!(
                other["id"] == id || other["detected"] == false,
                "{}: {}",
                other["id"],
                other["detected_by"]
            );
        }
    });
}

#[test]
fn printed_configs_are_as_reviewed() {
    // Stand-ins for the texts that every host shares, so that a change of wording is one diff.
    let shared = |path: &str| {
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(path)).unwrap()
    };
    let (skill, instructions) = (shared("skill/SKILL.md"), shared("instructions.md"));
    let sandbox = Sandbox::new();
    for id in sandbox.ids() {
        let printed = LOCATIONS.map(|location| {
            sandbox.run(&format!("agent install --print-config {id} -l {location}")).ok().stdout
        });
        let printed = printed
            .join("\n")
            .replace(&skill, "[the Skill]\n")
            .replace(&instructions, "[the instructions]\n");
        insta::assert_snapshot!(id, printed.replace(sandbox.path("").to_str().unwrap(), "/"));
    }
}

#[test]
fn no_source_file_outside_the_adapters_names_a_host() {
    let names: Vec<_> =
        Sandbox::new().ids().iter().map(|id| id.split('-').next().unwrap().to_string()).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = vec![root.join("src"), root.join("assets")];
    while let Some(path) = paths.pop() {
        if path.ends_with("src/targets") || path.ends_with("tests") || path.ends_with("tests.rs") {
            continue;
        } else if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        // Style sheets need the word `cursor`, and clap has a function `augment_args`.
        let text = text.replace("augment_args", "");
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| *word != "cursor");
        let named: Vec<_> = words.filter(|word| names.contains(&word.to_lowercase())).collect();
        assert!(named.is_empty(), "{} names {named:?}", path.display());
    }
}
