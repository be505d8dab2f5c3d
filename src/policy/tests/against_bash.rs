//! Lines from a grammar of wrappers, quoting and nesting, held against what real bash does with them.
//! The programs that they name are stand-ins, which only record their arguments.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const REAL_PROGRAMS: &str = "bash sh env nice nohup timeout stdbuf setsid flock xargs find cat";

/// `%c` is a simple command, `%s` any script, and `%q` that script in quotes.
#[rustfmt::skip]
const WRAPPERS: [&str; 15] = [
    "env %c", "env -u X A=1 %c", "nice -n 5 %c", "nice --adjustment 5 %c", "nohup %c", "timeout -k 1 9 %c",
    "timeout --signal=KILL 9 %c", "stdbuf -oL %c", "setsid -w %c", "flock -s . %c", "env -- %c",
    "xargs -a /dev/null %c", "env -C . %c", "bash -c '\"$@\"' _ %c", "sh -c '\"$0\" \"$@\"' %c",
];
#[rustfmt::skip]
const COMMAND_FORMS: [&str; 14] = [
    "%c", "A=1 %c", "command %c", "(exec %c)", "time %c", "! %c", "2>&1 %c", "%c </dev/null", "%c # it's",
    "echo a | xargs %c", "find . -maxdepth 0 -exec %c \\;", "w=(%c); \"${w[@]}\"", "r() { \"$@\"; }; r %c",
    "set -- x %c; shift; \"$@\"",
];
#[rustfmt::skip]
const SCRIPT_FORMS: [&str; 40] = [
    "true; %s\n", "true &&\n{ %s\n}", "false || (%s\n)", "true | true | true\n%s\n", "{ %s\n} | cat", "{ %s\n} & wait",
    "if true; then %s\nfi", "if false; then :; elif %s\nthen :; fi", "for i in 1; do %s\ndone",
    "while :; do %s\nbreak; done", "for ((i=0;i<1;i++)) do %s\ndone", "case a in b) ;; a|c) %s\n;; esac",
    "f%n() { %s\n}; f%n", "function f%n\n{ %s\n}\nf%n", ": $( %s\n)", ": \"a $( %s\n) b\"", "v=$( %s\n)",
    ": ${u:-$( %s\n)}", "[[ -n $( %s\n) ]]", "cat <( %s\n)", ": `eval %b`", "bash -c %q", "bash -eo pipefail -xc %q",
    "eval %q", "v=%q; eval \"$v\"", "v=%q bash -c 'eval \"$v\"'", "echo %q | bash", "printf '%%s\\n' %q | bash -s",
    "bash <<< %q", "bash <<'E%n'\n%s\nE%n\n", "cat <<E%n\n  $(eval %q)\nE%n\n", "cat <<'E%n' | bash\n%s\nE%n\n",
    "(trap %q EXIT)", "source <(echo %q)", "echo %q > s%n; bash s%n", "for v in : %q; do eval \"$v\"; done",
    // In these it is only data.
    "echo %q", "cat <<'E%n'\n%s\nE%n\n", "git commit -m %q", "v=%q",
];

fn word(text: &'static str) -> impl Strategy<Value = String> {
    let (first, rest) = text.split_at(1);
    let code = first.as_bytes()[0];
    select(vec![
        text.to_string(),
        text.to_string(),
        format!("'{text}'"),
        format!("{first}\"{rest}\""),
        format!("\\{text}"),
        format!("{first}\\\n{rest}"),
        format!("$'\\x{code:x}{rest}'"),
        format!("${{unset:-{text}}}"),
        format!("$(echo ' {text}')"),
    ])
}

fn command() -> impl Strategy<Value = String> {
    let plain = select(vec![
        "git push --force",
        "git -C . push origin -uf",
        "git --no-pager push origin main --force",
        "git push --force-with-lease",
        "git fetch --force",
    ]);
    let spelled = plain.prop_flat_map(|line| Vec::from_iter(line.split(' ').map(word)));
    let wrappers = prop::collection::vec(select(&WRAPPERS[..]), 0..3);
    (spelled, wrappers, select(&COMMAND_FORMS[..])).prop_map(|(words, wrappers, form)| {
        let forms = wrappers.into_iter().chain([form]);
        forms.fold(words.join(" "), |inner, form| form.replace("%c", &inner))
    })
}

fn line() -> impl Strategy<Value = String> {
    let forms = prop::collection::vec(select(&SCRIPT_FORMS[..]), 0..4);
    (command(), forms).prop_map(|(command, forms)| {
        forms.into_iter().enumerate().fold(command, |inner, (number, form)| {
            let quoted = format!("'{}'", inner.replace('\'', r"'\''"));
            let fill = |part: &str| match part.split_at(1) {
                ("s", rest) => format!("{inner}{rest}"),
                ("q", rest) => format!("{quoted}{rest}"),
                ("b", rest) => quoted.replace('\\', r"\\").replace('`', r"\`") + rest,
                ("n", rest) => format!("{number}{rest}"),
                _ => format!("%{}", &part[1..]),
            };
            let form = form.replace("%%", "%_");
            let mut parts = form.split('%');
            parts.next().unwrap().to_string() + &String::from_iter(parts.map(fill))
        })
    })
}

#[test]
fn the_verdict_denies_exactly_the_lines_in_which_bash_runs_the_command() {
    let project = Project::denying(&["Bash(git push --force *)", "Bash(git push -f *)"]);
    let (bin, log) = (project.home.path().join("bin"), project.home.path().join("log"));
    fs::create_dir(&bin).unwrap();
    for program in REAL_PROGRAMS.split(' ') {
        symlink(which::which(program).expect("this test needs it"), bin.join(program)).unwrap();
    }
    let recorder = "#!/bin/sh\n[ \"$1\" = commit ] || echo \"$*\" >> \"$HOME/log\"\n";
    fs::write(bin.join("git"), recorder).unwrap();
    fs::set_permissions(bin.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    let counts = std::cell::RefCell::new([0, 0]);
    let config =
        Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    let result = TestRunner::new(config).run(&line(), |line| {
        fs::write(&log, "").unwrap();
        let mut bash = Command::new(bin.join("bash"));
        bash.args(["--norc", "-c", &line])
            .env_clear()
            .env("PATH", &bin)
            .env("HOME", project.home.path());
        bash.current_dir(&project.sets[0].base).stdin(Stdio::null()).output().unwrap();
        let has_run = fs::read_to_string(&log).unwrap().lines().any(|call| {
            let words: Vec<_> = call.split(' ').collect();
            words.contains(&"push") && (words.contains(&"--force") || words.contains(&"-uf"))
        });
        counts.borrow_mut()[usize::from(has_run)] += 1;
        let expected = if has_run { "deny" } else { "pass" };
        prop_assert_eq!(project.word_for(Call::Shell(&line, Syntax::Bash)), expected, "\n{}", line);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(counts.borrow().iter().all(|count| *count > 50), "too few of one kind: {counts:?}");
}
