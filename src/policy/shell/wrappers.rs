//! The programs that run another command, and where that command stands among their words.

use std::collections::BTreeSet;

use super::options::{Options, is_known_flag, is_option, lists};
use super::parse::leading_name;

#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    /// The words that are left are a program and its arguments.
    Words,
    /// The same, with the words of stdin added.
    WordsAndInput,
    /// They are joined, and a shell reads the result. Without any, it reads stdin.
    Joined,
    /// Each is a line for a shell.
    EachWord,
    /// Only the value of one of `line_options` is run.
    Nothing,
}

pub struct Wrapper {
    /// The words before the command, without options. `|` is "or", and `_` is any one word.
    form: &'static str,
    runs: Runs,
    /// The short options that have a value. A long one is read both with and without a value.
    valued: &'static str,
    /// The options whose value is a line for a shell.
    line_options: &'static str,
    /// The options whose value is the folder to run in.
    folder_options: &'static str,
    /// With one of these options or subcommands it runs no command, and at most tells about it.
    telling_words: &'static str,
}

const fn words(form: &'static str, valued: &'static str) -> Wrapper {
    let runs = Runs::Words;
    Wrapper { form, runs, valued, line_options: "", folder_options: "", telling_words: "" }
}

impl Wrapper {
    const fn runs(self, runs: Runs) -> Self {
        Self { runs, ..self }
    }

    const fn line(self, line_options: &'static str) -> Self {
        Self { line_options, ..self }
    }

    const fn folder(self, folder_options: &'static str) -> Self {
        Self { folder_options, ..self }
    }

    const fn telling(self, telling_words: &'static str) -> Self {
        Self { telling_words, ..self }
    }
}

const CONTAINER_OPTIONS: &str = "-a -c -e -f -h -H -l -m -p -u -v -w";

#[rustfmt::skip]
static WRAPPERS: &[Wrapper] = &[
    words("command|builtin|noglob|nocorrect", "").telling("-v -V"),
    words("eval", "").runs(Runs::Joined),
    words("exec", "-a"),
    words("sudo|doas|pkexec|run0|gsudo", "-u -g -C -h -p -R -r -T -t -U").folder("-D --chdir").telling("-l --list"),
    words("gosu|su-exec|setuidgid|chroot|taskset|chrt|faketime _", ""),
    words("su|sg|script", "-s -g -G").line("-c --command").runs(Runs::Nothing),
    words("script _", "-t"),
    words("runuser", "-u -g -G -s").line("-c --command"),
    words("env", "-u -P -a").folder("-C --chdir"),
    words("timeout|gtimeout _", "-k -s"),
    words("time|gtime", "-f -o"),
    words("nice|ionice|stdbuf|gstdbuf", "-n -c -i -o -e"),
    words("nohup|setsid|unbuffer|chronic|busybox|toybox|winpty|catchsegv|valgrind|fakeroot|eatmydata|ssh-agent", ""),
    words("torsocks|proxychains|proxychains4|firejail|unshare|setpriv|prlimit|rlwrap|arch|dbus-run-session", "-f"),
    words("caffeinate|systemd-run|systemd-inhibit|nsenter|tini|dumb-init|retry", "-t -w -u -p -E"),
    words("strace|ltrace", "-e -o -p -s -u -E -P -a"),
    words("xvfb-run|sshpass", "-s -n -f -p"),
    words("flock _", "-w -E").line("-c --command"),
    words("watch", "-n -q").runs(Runs::Joined),
    words("entr", "").runs(Runs::Joined),
    words("watchexec|nodemon", "-e -w -i -f").line("-x --exec"),
    words("xargs|gxargs", "-a -d -E -I -J -L -n -P -R -s -S").runs(Runs::WordsAndInput),
    words("parallel", "-j -n -N -a -S -P").runs(Runs::Joined),
    words("concurrently|hyperfine", "-n -c -p -r -w").runs(Runs::EachWord),
    words("ssh|autossh _", "-b -B -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w").runs(Runs::Joined),
    words("tmux new|new-session|new-window|neww|split-window|splitw|send-keys|send", "-s -n -t -e -L").folder("-c").runs(Runs::Joined),
    words("screen", "-S -t -c"),
    words("wsl", "-d -u").folder("--cd").runs(Runs::Joined),
    words("npx|pnpx|bunx|corepack|cross-env|cross-env-shell|shx", "-p -w").line("-c --call"),
    words("dotenv|env-cmd", "-e -f -v"),
    words("npm|pnpm|yarn|bun exec|x|dlx", "-p -w -F").line("-c --call").folder("-C --dir --prefix --cwd"),
    // These take a word that is none of their own commands for a program of the project.
    words("pnpm|yarn|bun", "-F").folder("-C --dir --cwd").telling("rm ls ln link unlink install patch env"),
    words("pnpm|yarn|bun run", "-F").folder("-C --dir --cwd"),
    words("yarn workspace _", ""),
    words("yarn workspace|workspaces _ exec|run", ""),
    words("uvx", "-p -w"),
    words("uv tool run", "-p -w"),
    words("uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|mamba|micromamba run", "-p -w -n -e -P").folder("-C --directory --cwd"),
    words("bundle|rbenv|pyenv|nodenv|asdf|tfenv|fnm|composer|cabal|stack|opam|pkgx exec", ""),
    words("dotenv|dotenvx|op|doppler|infisical|devbox|volta run", "-e -f -p -c"),
    words("direnv|aws-vault|nvm|rustup exec|run _", ""),
    words("nix-shell", "").line("--run --command").runs(Runs::Nothing),
    words("nix develop|shell", ""),
    words("nix develop|shell _", ""),
    words("docker|podman|nerdctl exec|run _", CONTAINER_OPTIONS),
    words("docker|podman|nerdctl container|compose exec|run _", CONTAINER_OPTIONS),
    words("docker-compose|podman-compose exec|run _", CONTAINER_OPTIONS),
    // An image such as `hashicorp/terraform` starts the program that it is named after.
    words("docker|podman|nerdctl run", CONTAINER_OPTIONS),
    words("kubectl|oc exec _", "-c -n -f"),
    words("git submodule foreach", "-c").folder("-C").runs(Runs::Joined),
    words("git bisect run", "-c").folder("-C"),
    words("git rebase", "-c").line("-x --exec").folder("-C").runs(Runs::Nothing),
];

/// A command that a wrapper may run.
pub struct Inner<'w> {
    pub runs: Runs,
    /// Where its words begin among the wrapper's. For a line, it is where the wrapper's words end.
    pub start: usize,
    /// The value of one of `line_options`.
    pub line: Option<&'w str>,
    pub folder: Option<&'w str>,
}

/// One way to read a wrapper's words, as far as it has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reading<'w> {
    next_word: usize,
    next_of_form: usize,
    folder: Option<&'w str>,
}

/// Every command that `words` may run as a wrapper. `program` is the name of the first.
pub fn inner_commands<'w>(program: &str, words: &'w [String]) -> Vec<Inner<'w>> {
    let is_for_it =
        |wrapper: &&Wrapper| wrapper.form.split(' ').next().is_some_and(|it| fits(it, program));
    WRAPPERS.iter().filter(is_for_it).flat_map(|wrapper| wrapper.read(words)).collect()
}

fn fits(word_of_form: &str, word: &str) -> bool {
    word_of_form == "_" || word_of_form.split('|').any(|choice| choice == word)
}

/// The `NAME` and the `value` of a word such as `env` and `sudo` take before the command.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| !name.is_empty() && leading_name(name) == *name)
}

impl Wrapper {
    fn has_value(&self, option: &str) -> bool {
        [self.valued, self.line_options, self.folder_options].iter().any(|it| lists(it, option))
    }

    fn read<'w>(&self, words: &'w [String]) -> Vec<Inner<'w>> {
        let form: Vec<_> = self.form.split(' ').collect();
        let (mut inner, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = vec![Reading { next_word: 1, next_of_form: 1, folder: None }];
        while let Some(mut reading) = pending.pop() {
            if !seen.insert((reading.next_word, reading.next_of_form)) {
                continue;
            }
            let (at, expected) = (reading.next_word, form.get(reading.next_of_form));
            let here = Inner { runs: self.runs, start: at, line: None, folder: reading.folder };
            reading.next_word += 1;
            match words.get(at).map(String::as_str) {
                Some("-" | "--") => pending.push(reading),
                Some(word) if is_option(word) => {
                    let options = Options::of(word, |name| self.has_value(name));
                    let value = options.attached.or(words.get(at + 1).map(String::as_str));
                    let name = options.last();
                    if options.has_any_of(self.telling_words) {
                        continue;
                    } else if lists(self.line_options, name) {
                        inner.push(Inner { start: words.len(), line: value, ..here });
                    } else if lists(self.folder_options, name) {
                        reading.folder = value;
                    }
                    let is_flag = !name.starts_with("--") || is_known_flag(name);
                    if options.attached.is_some() || !self.has_value(name) {
                        pending.push(reading);
                    }
                    if options.attached.is_none() && (self.has_value(name) || !is_flag) {
                        pending.push(Reading { next_word: (at + 2).min(words.len()), ..reading });
                    }
                }
                Some(word) if expected.is_some_and(|it| fits(it, word)) => {
                    pending.push(Reading { next_of_form: reading.next_of_form + 1, ..reading });
                }
                _ if expected.is_some() => {}
                Some(word) if lists(self.telling_words, word) => {}
                Some(_) if self.runs == Runs::Nothing => pending.push(reading),
                Some(word) if self.runs == Runs::Words && assignment(word).is_some() => {
                    pending.push(reading);
                }
                _ => inner.push(here),
            }
        }
        inner
    }
}
