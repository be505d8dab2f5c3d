//! What the command line cannot reach: a long-lived explorer, several roots, limits, arguments.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::common::NO_AGENT_FILES;
use crate::environment::{Environment, Os};
use crate::platform;

/// Projects `a` and `b`, as the roots of a client, and `c` beside them.
fn two_roots() -> (TempDir, Workspace) {
    let folder = TempDir::new().unwrap();
    for project in ["a", "b", "c"] {
        fs::create_dir_all(folder.path().join(project).join(".lwc/wiki")).unwrap();
        fs::write(folder.path().join(project).join("x.py"), format!("kestrel = '{project}'"))
            .unwrap();
    }
    let environment = Environment::new(Os::Linux, folder.path().join("c"), [("", ""); 0]);
    let roots = ["a", "b"].map(|root| folder.path().join(root));
    (folder, Workspace::new(&environment, &NO_AGENT_FILES, None, &roots).unwrap())
}

fn ask(explorer: &Explorer, workspace: &Workspace, arguments: Value) -> anyhow::Result<Answer> {
    explorer.explore(workspace, &SearchRequest::from_json(&arguments)?, &Cancel::default())
}

#[test]
fn every_root_is_searched_and_only_a_folder_in_one_may_be_named() {
    let ((folder, workspace), explorer) = (two_roots(), Explorer::default());
    let answer = ask(&explorer, &workspace, json!({"query": "kestrel"})).unwrap();
    let paths: Vec<_> = answer
        .result
        .code
        .files
        .iter()
        .map(|file| platform::canonicalize(Path::new(&file.path)).unwrap())
        .collect();
    assert_eq!(
        paths,
        ["a/x.py", "b/x.py"].map(|path| platform::canonicalize(&folder.path().join(path)).unwrap())
    );
    let within = |project| {
        ask(
            &explorer,
            &workspace,
            json!({"query": "kestrel", "projectPath": folder.path().join(project)}),
        )
    };
    assert_eq!(within("b").unwrap().result.code.files[0].excerpts[0].text, "kestrel = 'b'");
    assert!(within("c").unwrap_err().to_string().contains("outside the workspace"));
}

#[test]
fn each_edit_shows_in_the_very_next_call() {
    let ((folder, workspace), explorer) = (two_roots(), Explorer::default());
    for name in ["first_name", "other_name", "third_name"] {
        fs::write(folder.path().join("a/x.py"), format!("def {name}(): pass")).unwrap();
        fs::write(folder.path().join("a/.lwc/wiki/p.md"), format!("# On {name}")).unwrap();
        let found = ask(&explorer, &workspace, json!({"query": name})).unwrap().result;
        assert_eq!(found.code.files[0].symbols[0].name, name);
        assert_eq!(found.memory.pages[0].title, format!("On {name}"));
    }
}

#[test]
fn a_call_that_runs_out_of_time_says_so_and_spoils_no_later_one() {
    let ((_folder, workspace), mut explorer) = (two_roots(), Explorer::default());
    let mut within = |time| {
        explorer.time_limit = Some(time);
        ask(&explorer, &workspace, json!({"query": "kestrel"})).unwrap()
    };
    let late = within(Duration::ZERO);
    assert!(!late.result.complete && late.text.contains("Incomplete"), "{}", late.text);
    let timely = within(Duration::from_secs(600)).result;
    assert_eq!((timely.complete, timely.code.files.len()), (true, 2));
}

#[test]
fn a_cancelled_call_gives_no_answer() {
    let ((_folder, workspace), cancel) = (two_roots(), Cancel::default());
    cancel.clone().cancel();
    let request = SearchRequest::from_json(&json!({"query": "kestrel"})).unwrap();
    let error = Explorer::default().explore(&workspace, &request, &cancel).unwrap_err();
    assert_eq!(error.to_string(), "the call was cancelled");
}

#[test]
fn a_bad_argument_is_named_and_one_that_a_host_adds_is_passed_over() {
    for (arguments, says) in [
        (json!(null), "`query` is required"),
        (json!([]), "must be an object"),
        (json!({"query": 1}), "`query` must be a string"),
        (json!({"query": "x", "mode": "both"}), "one of `memory`, `code`, `all`"),
        (json!({"query": "x", "offset": -1}), "`offset` must be"),
        (json!({"query": "x", "view": "tree"}), "`uses`, `tests`"),
        (json!({"query": "x", "maxFiles": 0}), "from 1 to 20"),
        (json!({"query": "x", "maxDocuments": 1.5}), "whole number"),
        (json!({"query": "x", "project_path": "."}), "use `projectPath`"),
    ] {
        let error = SearchRequest::from_json(&arguments).unwrap_err().to_string();
        assert!(error.contains(says), "{arguments}: {error}");
    }
    let arguments =
        json!({"query": "x", "mode": "combined", "scope": null, "maxFiles": 20.0, "wait": true});
    let request = SearchRequest::from_json(&arguments).unwrap();
    assert_eq!((request.mode, request.max_files, request.max_documents), (SearchMode::All, 20, 8));
    let arguments = json!({"query": "x", "mode": "", "maxFiles": "5", "maxDocuments": ""});
    let request = SearchRequest::from_json(&arguments).unwrap();
    assert_eq!((request.mode, request.max_files, request.max_documents), (SearchMode::All, 5, 8));
}

const SCRAPS: &str = r#"(fn |def |class |impl |<script>|ab\.ab\(\)|ab: Ab|ab = |func |ab|aB|a_b|é|库|\u{301}|x\.py|[0-9]|\[\[|\]\]|---|# |[ \n\n\r\t(){}<>:;.,/\\'"`=*#-]){0,60}"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_and_no_query_makes_a_call_fail(text in SCRAPS, query in SCRAPS, length in 1..12_usize) {
        let ((folder, workspace), explorer) = (two_roots(), Explorer::default());
        for name in ["x.py", "x.rs", "x.go", "x.ts", "x.cpp", "x.rb", "x.kt", "x.vue", "test_x.py", "README.md", "x.txt", ".lwc/wiki/x.md"] {
            fs::write(folder.path().join("a").join(name), text.repeat(length)).unwrap();
        }
        let start: String = text.chars().take(length).collect();
        for query in [query, format!("\"{start}\""), start, "ab".into(), "x.rs:3".into()] {
            if !query.trim().is_empty() {
                for view in ["auto", ["uses", "tests", "flow", "map"][length % 4]] {
                let answer = ask(&explorer, &workspace, json!({"query": query, "view": view})).unwrap();
                prop_assert!(!answer.text.is_empty() && answer::width(&answer.text) <= 16_000);
                }
            }
        }
    }
}
