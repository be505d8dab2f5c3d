//! Help, completions and man pages.

use std::collections::BTreeSet;
use std::fs;

use crate::sandbox::Sandbox;

/// Every command that `--help` lists at or below `command`, as the words after `lwc`.
fn commands(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let help = sandbox.run(&format!("{command} --help")).ok().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let below = names
        .filter(|name| *name != "help")
        .flat_map(|name| commands(sandbox, &format!("{command} {name}")));
    below.chain([command.to_string()]).collect()
}

#[test]
fn every_commands_help_has_an_example_of_that_command() {
    let sandbox = Sandbox::new();
    for command in commands(&sandbox, "") {
        let help = sandbox.run(&format!("{command} --help")).ok().stdout;
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        assert!(examples.contains(&format!("lwc{command}")), "{help}");
    }
}

#[test]
fn every_shell_gets_completions_for_nested_commands() {
    let sandbox = Sandbox::new();
    let before = sandbox.tree();
    for (shell, registration) in [
        ("bash", "complete -F _lwc"),
        ("zsh", "#compdef lwc"),
        ("fish", "complete -c lwc"),
        ("elvish", "arg-completer[lwc]"),
        ("powershell", "-CommandName 'lwc'"),
    ] {
        sandbox.run(&format!("completions {shell}")).ok().says(registration).says("remove");
    }
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn an_unknown_shell_is_told_the_known_ones() {
    Sandbox::new().run("completions csh").exits(2).says("bash, elvish, fish, powershell, zsh");
}

#[test]
fn completions_into_a_closed_pipe_are_no_error() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command(["completions", "zsh"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn every_command_gets_a_man_page_and_its_path_is_printed() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("man share/man1").ok().stdout;

    let path = |command: String| format!("share/man1/lwc{}.1", command.replace(' ', "-"));
    let expected: BTreeSet<_> = commands(&sandbox, "").into_iter().map(path).collect();
    assert!(expected.contains("share/man1/lwc-page-put.1"), "{expected:?}");
    assert_eq!(printed.lines().map(String::from).collect::<BTreeSet<_>>(), expected);
    assert_eq!(fs::read_dir(sandbox.path("project/share/man1")).unwrap().count(), expected.len());
}

#[test]
fn a_man_page_names_the_release_and_keeps_its_example_on_one_line() {
    let sandbox = Sandbox::new();
    sandbox.run("man .").ok();
    let page = sandbox.read("project/lwc-man.1");
    assert!(page.contains(concat!("\"lwc ", env!("CARGO_PKG_VERSION"), "\"")), "{page}");
    assert!(page.contains(".nf\nExample:\n  lwc man ~/.local/share/man/man1\n"), "{page}");
}

#[test]
fn man_pages_cannot_go_where_a_file_is() {
    let sandbox = Sandbox::new();
    sandbox.write("project/notes", "mine");
    sandbox.run("man notes").exits(1).says("man pages in notes").says("Name a folder");
    assert_eq!(sandbox.read("project/notes"), "mine");
}

#[test]
fn the_top_level_leads_to_the_package_manager() {
    let sandbox = Sandbox::new();
    sandbox.run("--help").ok().says("package manager").says("lwc agent add");
    for verb in ["add", "sync", "install"] {
        sandbox.run(&format!("{verb} acme/tools")).exits(2).says(&format!("`lwc agent {verb}`"));
    }
    assert!(!sandbox.run("page add").exits(2).stderr.contains("lwc agent"));
}
