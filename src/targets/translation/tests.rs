//! A part that is written for a host and read back is the same part, or the loss is named.

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Map, json};

use super::Translation;
use crate::engine::Engine;
use crate::environment::{Environment, Os};
use crate::fragment::{Location, Skip, SurfaceKind};
use crate::package::builtin::LWC;
use crate::package::document::Document;
use crate::package::hook::{Event, Hook, HookArgs, HookLine, hooks_from_json};
use crate::package::tool_limit::ToolLimit;
use crate::package::{Content, links, load};
use crate::targets::REGISTRY;

/// Every form in which some host keeps this kind of part.
fn forms(kind: SurfaceKind) -> Vec<&'static dyn Translation> {
    let project = std::path::absolute("/PROJECT").unwrap();
    let environment = Environment::new(Os::Linux, project, [("HOME", "/HOME")]);
    let mut forms = Vec::<&dyn Translation>::new();
    let engine = Engine::new(&environment, LWC);
    let selected: Vec<_> =
        REGISTRY.iter().map(|target| (*target, engine.scope(Location::Local))).collect();
    for outcome in engine.survey(&selected, &Skip::new()) {
        let surfaces = outcome.status.unwrap().surfaces;
        let sources = surfaces.get(kind).readings.iter().flat_map(|reading| &reading.sources);
        for form in sources.filter_map(|source| source.translation()) {
            if !forms.iter().any(|known| std::ptr::eq(*known, form)) {
                forms.push(form);
            }
        }
    }
    assert!(forms.len() > 3);
    forms
}

/// What comes back, the text in between, and whether any loss was named. `None` if it is refused.
fn there_and_back(form: &dyn Translation, part: &Document) -> Option<(Document, String, bool)> {
    let written = form.write("part", part).ok()?;
    let own = load::parse_document(Path::new(&format!("part{}", form.suffix())), &written.text);
    let read = form.read(&own.unwrap()).ok()?;
    Some((read.common, written.text, !written.losses.is_empty() || !read.losses.is_empty()))
}

fn text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "word",
        " ",
        "\n",
        ": ",
        "#",
        "'''",
        "\"",
        "\\",
        "---",
        "é",
        "!",
        "@",
        "{",
        "}",
        "`",
        "$",
        "$ARGUMENTS",
        "$0 ",
        "$2 ",
        "{{args}}",
        "!{ls}",
        " !`ls`",
        "```!\n",
        "$@",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..8)
        .prop_map(|it| format!("Do the work{}.", it.concat()))
}

fn tools() -> impl Strategy<Value = Option<Vec<&'static str>>> {
    let names =
        vec!["Read", "Grep", "Glob", "Edit", "Write", "Bash", "Bash(git:*)", "mcp__db__query"];
    prop::option::of(prop::sample::subsequence(names, 1..6))
}

fn allows(limit: &ToolLimit, tool: &str) -> bool {
    match limit {
        ToolLimit::All => true,
        ToolLimit::Only(names) => names.iter().any(|name| name == tool),
        ToolLimit::Except(names) => !names.iter().any(|name| name.starts_with(tool)),
    }
}

#[test]
fn a_subagent_comes_back_the_same_or_with_a_named_loss_and_never_with_more_tools() {
    let forms = forms(SurfaceKind::Subagents);
    proptest!(|(body in text(), description in text(), only in tools(), denied in tools())| {
        let mut part = Document::new(Map::new(), &body);
        part.set("description", description);
        for (key, names) in [("tools", only), ("disallowedTools", denied)] {
            part.fields.extend(names.map(|names| (key.into(), json!(names))));
        }
        for (back, text, has_loss) in forms.iter().filter_map(|form| there_and_back(*form, &part)) {
            prop_assert_eq!((&back.body, back.description()), (&part.body, part.description()));
            for tool in ["Read", "Grep", "Glob", "Edit", "Write", "Bash", "WebFetch", "mcp__db__query"] {
                let [had, has] = [&part, &back].map(|it| allows(&it.tool_limit(), tool));
                prop_assert!(had == has || (had && has_loss), "{} in {}", tool, text);
            }
        }
    });
}

#[test]
fn a_command_comes_back_the_same_or_with_a_named_loss() {
    let forms = forms(SurfaceKind::Commands);
    proptest!(|(body in text(), description in text())| {
        let mut part = Document::new(Map::new(), &body);
        part.set("description", description);
        for (back, text, has_loss) in forms.iter().filter_map(|form| there_and_back(*form, &part)) {
            prop_assert!(back == part || has_loss, "{} came back as {:?}", text, back);
            prop_assert!(!back.body.contains("!`") || back == part, "{} runs a shell", text);
        }
    });
}

#[test]
fn no_text_becomes_a_mark_of_the_host() {
    let form = super::command::CommandForm::BRACES;
    proptest!(|(body in text())| {
        let written = form.write("part", &Document::new(Map::new(), &body)).unwrap().text;
        prop_assert!(!written.contains("!{") && !written.contains("@{"), "{}", written);
    });
}

#[test]
fn a_rule_comes_back_with_its_text_and_its_files() {
    let forms = forms(SurfaceKind::Rules);
    let globs = prop::sample::subsequence(vec!["**/*.ts", "api/**", "*.md", "a b/c"], 1..4);
    proptest!(|(body in text(), globs in globs)| {
        let mut part = Document::new(Map::new(), &body);
        part.set("paths", globs);
        for form in &forms {
            let text = form.write("part", &part).unwrap().text;
            let back = load::parse_document(Path::new("part.md"), &text).unwrap();
            let scope = back.fields.keys().next_back().and_then(|key| back.list(key));
            prop_assert_eq!((&back.body, scope), (&part.body, part.list("paths")));
        }
    });
}

#[test]
fn a_hook_comes_back_from_its_command_line_which_is_bare_words() {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        args: HookArgs,
    }
    proptest!(|(command in ".+", name in "[^/]+", matcher in prop::option::of(".+"))| {
        let (event, tools) = (Event::BeforeTool, vec!["shell".into()]);
        let hook = Hook { event, tools, matcher, command, timeout: Some(5), condition: None, waiting: Default::default(), plugin: Some(name.clone()) };
        let line = HookLine { name, agent: "a".into(), location: Location::Local, levels_up: 0, hook, not_for: Vec::new() };
        let args = line.args();
        prop_assert!(args.concat().chars().all(|c| c.is_ascii_alphanumeric() || "-_./+%".contains(c)));
        let back = <Line as clap::Parser>::try_parse_from(&args[1..]).unwrap().args.line().unwrap().unwrap();
        prop_assert_eq!((back.name, back.hook), (line.name, line.hook));
    });
}

#[test]
fn hooks_in_json_get_names_that_differ_and_the_rest_is_named() {
    let run = json!({"type": "command", "command": "check"});
    let hooks = json!({
        "PreToolUse": [{"matcher": "Write|Edit", "hooks": [run, {"type": "prompt", "prompt": "Safe?"}]}, {"matcher": "Web.*", "hooks": [run]}],
        "PreCompact": [{"hooks": [run]}],
    });
    let (parts, notes) = hooks_from_json(&[hooks], None);
    let table = |part: &crate::package::Part| match &part.content {
        Content::Hook(hook) => json!([part.name, hook.tools, hook.matcher]),
        _ => json!(null),
    };
    assert_eq!(
        parts.iter().map(table).collect::<Vec<_>>(),
        [json!(["before-tool", ["edit"], null]), json!(["before-tool-2", [], "Web.*"])]
    );
    assert!(notes.len() == 2 && notes[0].contains("`prompt`") && notes[1].contains("`PreCompact`"));
}

#[test]
fn only_links_that_lead_to_a_file_follow_a_copy() {
    let text = "[a](a.md#top) ![b](../b%20c.png \"b\") [c][r] [d](gone.md) [e](https://e/a.md) `[f](a.md)`\n\n[r]: a.md\n";
    let target_of =
        |it: &str| (it != "gone.md").then(|| links::target(Path::new("/p/docs/team"), it));
    assert_eq!(
        links::moved(text, Path::new("/p/.x"), target_of),
        "[a](../docs/team/a.md#top) ![b](../docs/b%20c.png \"b\") [c][r] [d](gone.md) [e](https://e/a.md) `[f](a.md)`\n\n[r]: ../docs/team/a.md\n"
    );
}
