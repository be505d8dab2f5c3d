//! Answers of search that look right and are not.

use serde_json::Value;

use crate::graph::project;
use crate::package_kit::{added, named};
use crate::sandbox::Sandbox;

fn code(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run_with(&[&["explore", "--json"], arguments].concat(), "").ok().json()["code"].take()
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

fn paths(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    each(&code(sandbox, arguments)["files"], "path")
}

fn callers(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let symbol = &code(sandbox, &[name])["files"][0]["symbols"][0];
    assert_eq!(symbol["name"], name.rsplit('.').next().unwrap());
    each(&symbol["callers"], "name")
}

#[test]
fn every_place_that_uses_lists_can_be_asked_for() {
    let skill = named("x", "Call `shove`.");
    let script = "def go():\n    shove(1)\n";
    let (sandbox, _) =
        added(&[("skills/x/SKILL.md", &skill), ("skills/x/go.py", script)], "--host claude");
    sandbox.write("project/.lwc/wiki/moving.md", "# Moving\n\nWe shove.\n");
    sandbox.git("init -q");
    sandbox.commit();
    let uses = code(&sandbox, &["--view", "uses", "shove"])["uses"].take();
    for path in [".claude/skills/x/go.py", ".lwc/wiki/moving.md"] {
        assert!(each(&uses, "path").contains(&path.into()), "{uses}");
    }
    for found in uses.as_array().unwrap() {
        let place = format!("{}:{}", found["path"].as_str().unwrap(), found["line"]);
        let file = &code(&sandbox, &["--mode", "code", &place])["files"][0];
        assert_eq!(file["path"], found["path"]);
        assert!(file["excerpts"].to_string().contains("shove"), "{file}");
    }
    let flow = code(&sandbox, &["--view", "flow", ".claude/skills/x/go.py:1"]);
    assert_eq!(each(&flow["flow"], "name"), ["go"]);
    assert_eq!(paths(&sandbox, &["--mode", "code", "shove"]), [""; 0]);
}

#[test]
fn a_call_on_a_map_or_a_list_is_no_caller_of_a_method_with_that_name() {
    let python = project(
        "== routes.py\nclass Router:\n    def get(self, rule):\n        return rule\n\
         == app.py\nfrom routes import Router\nclass App(Router):\n\
         \x20   def add(self, **options):\n        return options.get('name')\n\
         \x20   def spread(self, **router):\n        return router.get('name')\n\
         \x20   def typed(self, r: dict[str, int]):\n        return r.get('name')\n\
         \x20   def header(self, request):\n        return request.headers.get('name')\n\
         \x20   def inherited(self):\n        return self.get('/')\n\
         def named(router):\n    return router.get('/')\n\
         def made():\n    app = App()\n    return app.get('/')",
    );
    assert_eq!(callers(&python, "Router.get"), ["App.inherited", "named", "made"]);

    let script = project(
        "== queue.js\nexport class Queue {\n  push(job) {}\n  drain() {}\n}\n\
         == run.js\nimport { Queue } from './queue.js';\n\
         function list() {\n  const names = [];\n  names.push(1);\n}\n\
         function work() {\n  const jobs = new Queue();\n  jobs.push(1);\n}\n\
         function stop(pending) {\n  pending.drain();\n}",
    );
    assert_eq!(callers(&script, "Queue.push"), ["work"]);
    assert_eq!(callers(&script, "Queue.drain"), ["stop"]);
}

#[test]
fn a_word_in_a_string_or_a_comment_makes_no_test_reach_a_function() {
    let sandbox = project(
        "== src/cli.ts\nexport function parseFlags() { return 1; }\n\
         == src/index.ts\nimport { parseFlags } from './cli';\nexport function main() { parseFlags(); }\n\
         == test/a.test.ts\nit('links', () => { see(\"https://git.example/blob/main/a.ts\"); });\n\
         == test/b.test.ts\nit('texts', () => { see(`\n  on main\n`); }); // not main\n\
         == test/c.test.ts\nit(\"isn't slow\", () => { main(); });\n\
         == test/d.test.ts\nit('prints', () => { see(`got ${main()}`); });",
    );
    for subject in ["parseFlags", "main", "src/"] {
        let mut found = paths(&sandbox, &["--view", "tests", subject]);
        found.sort();
        assert_eq!(found, ["test/c.test.ts", "test/d.test.ts"], "{subject}");
    }
    sandbox
        .write("project/src/net.ts", "function openPort() {}\nfunction blob() { openPort(); }\n");
    let asked = sandbox.run_with(&["explore", "tests for openPort"], "").ok();
    asked.says("No test was found that reaches openPort").lacks(".test.ts");
    let of_file = code(&sandbox, &["--view", "tests", "src/index.ts"])["files"].take();
    let reasons = each(&of_file, "reason");
    assert_eq!(reasons.iter().filter(|reason| *reason == "uses main").count(), 2, "{of_file}");
}

#[test]
fn a_function_after_code_that_the_grammar_does_not_know_has_its_callers() {
    for unknown in [
        "const m = pull<typeof import(\"router\")>()",
        "const m = pull<import('router').Table[]>()",
        "const m = await pull<\n  typeof import(\n    'router'\n  )\n>('router')",
        "const m = pull<typeof %% |> 1>()",
    ] {
        for file in ["late.ts", "late.tsx"] {
            let sandbox = project(&format!(
                "== {file}\n{unknown}\n\nexport function firstOne() {{ return 1 }}\n\
                 export function secondOne() {{ return firstOne() }}"
            ));
            assert_eq!(callers(&sandbox, "firstOne"), ["secondOne"], "{file}: {unknown}");
        }
    }
    let nested = project(
        "== a.ts\nclass Late {\n  m = pull<typeof import('router')>()\n\
         \x20 firstOne() { return 1 }\n  secondOne() { return this.firstOne() }\n}",
    );
    assert_eq!(callers(&nested, "firstOne"), ["Late.secondOne"]);
}

#[test]
fn generated_declarations_rank_below_source_and_can_still_be_found() {
    let declared = "/** Retries a failed upload. */\n\
                    declare function retryUpload(failed: FailedUpload): void;\n\
                    interface FailedUpload {\n  retry: number;\n}\n";
    let padding: String = (0..1500).map(|n| format!("declare const size{n}: number;\n")).collect();
    for (path, text) in [
        ("upload.d.ts", format!("{declared}{padding}")),
        ("upload.d.ts", format!("// Types generated with `make types`\n{declared}")),
        ("__generated__/upload.ts", declared.into()),
    ] {
        let source = "export function retryUpload(job) {\n  if (job.failed) send(job);\n}";
        let sandbox = project(&format!("== {path}\n{text}\n== src/jobs.js\n{source}"));
        for query in ["retry a failed upload", "retryUpload"] {
            assert_eq!(paths(&sandbox, &[query])[0], "src/jobs.js", "{path}: {query}");
        }
        let uses = code(&sandbox, &["--view", "uses", "retryUpload"]);
        assert_eq!(each(&uses["uses"], "path"), ["src/jobs.js", path]);
        assert_eq!(paths(&sandbox, &["FailedUpload"])[0], path);
    }
    let written = project(&format!("== upload.d.ts\n{declared}\n== src/jobs.js\nretry(failed);"));
    assert_eq!(paths(&written, &["retry a failed upload"])[0], "upload.d.ts");
}
