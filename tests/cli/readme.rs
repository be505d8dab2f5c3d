//! The README's commands work, and print what it shows.

use std::io::{BufRead, BufReader};
use std::process::Command;

use crate::sandbox::Sandbox;

const README: &str = include_str!("../../README.md");
/// The file that the README's search finds.
const WEBHOOK: &str = r#"def deliver(event):
    for attempt in range(5):
        if send(event):
            return True
        sleep(backoff(attempt))
    return False


def backoff(attempt):
    """Seconds to wait before a retry."""
    return 2 ** attempt
"#;

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = README.split("\n```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language))
}

fn shell(sandbox: &Sandbox, line: &str) -> String {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).env_clear().envs(&sandbox.variables).current_dir(&sandbox.working_dir);
    let output = shell.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_readmes_commands_run_in_order_and_print_what_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("project/src/webhook.py", WEBHOOK);
    let before = sandbox.tree();

    let (_, connect) = blocks("sh").next().unwrap().split_once("&& ").unwrap();
    assert!(shell(&sandbox, connect.lines().next().unwrap()).contains("Installed"));

    let shown: Vec<_> = blocks("console").flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!shown.is_empty());
    for (line, output) in shown.iter().map(|example| example.split_once('\n').unwrap()) {
        assert_eq!(shell(&sandbox, line).trim_end(), output, "{line}");
    }

    for line in README.lines().filter_map(|row| row.split_once("| `lwc ")?.1.strip_suffix("` |")) {
        if line.starts_with("serve") {
            let words = line.split(' ').chain(["--port", "0"]);
            let mut server = sandbox.command(words).spawn().unwrap();
            let first = BufReader::new(server.stdout.take().unwrap()).lines().next();
            server.kill().and_then(|()| server.wait()).unwrap();
            assert!(first.unwrap().unwrap().contains("http://127.0.0.1:"));
        } else {
            sandbox.run(line).ok();
        }
    }

    // The table ends by taking everything out.
    let mut after = sandbox.tree();
    after.retain(|path, _| !path.starts_with("project/.lwc"));
    assert_eq!(after, before);
}

#[test]
fn the_readme_links_to_every_page_of_the_manual() {
    let names_in = |folder: &'static str| {
        let entries = std::fs::read_dir(format!("{}/docs/{folder}", env!("CARGO_MANIFEST_DIR")));
        entries.unwrap().map(move |it| format!("{folder}{}", it.unwrap().file_name().display()))
    };
    let mut pages: Vec<_> = names_in("").chain(names_in("guides/")).collect();
    pages.retain(|name| name.ends_with(".md"));
    pages.sort();
    let links = README.split("](docs/").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
    let linked: std::collections::BTreeSet<_> = links.collect();
    assert_eq!(Vec::from_iter(linked), pages);
}
