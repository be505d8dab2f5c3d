//! The commands of each guide work in their order, and print what the guide shows.
//!
//! A guide is one shell session in an empty repository. Two sorts of fenced block count:
//!
//! - One with `title="PATH"` is a file that the reader writes, at that path from the shell's folder.
//! - One of the language `console` has commands after `$ `, each followed by its output, in which `…`
//!   stands for any text and lines may be wrapped anywhere. A command must succeed, unless the guide shows an `error:` for it or goes
//!   on with `echo $?`.

use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::package_kit::{Author, hooks_json};
use crate::sandbox::Sandbox;

/// What the shell prints after each step, before its exit code.
const END_OF_STEP: &str = "\n--- exit ";

struct Step {
    line: String,
    output: String,
}

fn steps(guide: &str) -> Vec<Step> {
    let (mut steps, mut events) = (Vec::new(), Parser::new(guide));
    while let Some(event) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let text_of =
            |event| if let Event::Text(text) = event { Some(text.to_string()) } else { None };
        let text: String = events.by_ref().map_while(text_of).collect();
        if let Some(path) = info.split("title=\"").nth(1).and_then(|it| it.strip_suffix('"')) {
            let line =
                format!("mkdir -p \"$(dirname '{path}')\" && cat >'{path}' <<'END'\n{text}END");
            steps.push(Step { line, output: String::new() });
        } else if &*info == "console" {
            for example in format!("\n{text}").split("\n$ ").skip(1) {
                let (line, output) = example.split_once('\n').unwrap_or((example, ""));
                steps.push(Step { line: line.into(), output: output.trim_end().into() });
            }
        } else {
            assert_ne!(&*info, "sh", "a guide's commands belong in a `console` block: {text}");
        }
    }
    steps
}

/// A machine on which `acme/tools` is a plugin, and `acme/agents` an empty repository to push to.
fn machine(tools: &Author) -> Sandbox {
    let machine = Sandbox::with_git();
    tools.known_to(&machine);
    for program in ["cat", "mkdir", "dirname", "sh", "ls", "grep", "chmod", "rm"] {
        machine.link(format!("bin/{program}"), which::which(program).unwrap());
    }
    let empty = machine.path("agents.git");
    machine.git(&format!("init -q --bare -b main {}", empty.display()));
    for setting in [
        &format!("url.file://{}.insteadOf https://github.com/acme/agents", empty.display()),
        "user.name t",
        "user.email t@example.invalid",
        "init.defaultBranch main",
    ] {
        machine.git(&format!("config --global {setting}"));
    }
    machine
}

fn follow(guide: &Path, machine: &Sandbox) {
    let steps = steps(&std::fs::read_to_string(guide).unwrap());
    assert!(!steps.is_empty(), "{} has no commands", guide.display());
    let marked = |step: &Step| {
        format!("{}\ncode=$?; printf '%s%s\\n' '{END_OF_STEP}' $code; (exit $code)\n", step.line)
    };
    let script = format!("exec 2>&1 </dev/null\n{}", steps.iter().map(marked).collect::<String>());
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &script]).env_clear().envs(&machine.variables);
    let said = shell.current_dir(&machine.working_dir).output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap().replace(&*machine.path("").to_string_lossy(), "/");

    let (mut rest, mut faults) = (said.as_str(), String::new());
    for (position, step) in steps.iter().enumerate() {
        let (output, after) = rest.split_once(END_OF_STEP).expect("the shell runs every step");
        let code;
        (code, rest) = after.split_once('\n').unwrap();
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let pattern = Vec::from_iter(words(&step.output).split('…').map(regex::escape)).join(".*");
        let is_as_shown = Regex::new(&format!("^{pattern}$")).unwrap().is_match(&words(output));
        let is_code_shown = steps.get(position + 1).is_some_and(|next| next.line == "echo $?");
        if !is_as_shown || (!is_code_shown && (code != "0") != step.output.contains("error:")) {
            faults += &format!("\n$ {}\n{output}(exit {code})\n", step.line);
        }
    }
    assert!(faults.is_empty(), "{} shows something else than this:\n{faults}", guide.display());
}

#[test]
fn every_guide_can_be_followed() {
    let tools = Author::of_plugin(
        "tools",
        &[
            ("commands/review.md", "Review the open change.\n"),
            ("hooks/hooks.json", &hooks_json("PostToolUse", "make format")),
        ],
    );
    let guides = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/guides").read_dir().unwrap();
    std::thread::scope(|scope| {
        for guide in guides.map(|entry| entry.unwrap().path()) {
            let machine = machine(&tools);
            scope.spawn(move || follow(&guide, &machine));
        }
    });
}
