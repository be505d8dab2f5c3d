//! Follows one command into all that it starts: functions, builtins, shells and wrappers.

use std::path::Path;
use std::rc::Rc;

use super::marks::{self, BREAK, UNKNOWN};
use super::options::{Options, is_option, lists};
use super::parse::{Parsed, parse};
use super::parse_words::unescaped;
use super::state::ARGUMENTS;
use super::walk::Walk;
use super::wrappers::{self, Inner, Runs};
use super::{find, programs};
use crate::policy::Deed;
use crate::policy::command::program_name;

const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish";
/// The wrappers whose command runs in the same shell, so that its `cd` lasts.
const BUILTIN_WRAPPERS: &str = "eval command builtin";

impl Walk<'_> {
    pub fn run(&mut self, words: &[String]) -> Parsed<()> {
        let [first, arguments @ ..] = words else { return Ok(()) };
        self.spend(words.iter().map(|word| word.len() + size_of::<String>()).sum())?;
        let plain = Vec::from_iter(words.iter().map(|word| marks::plain(word)));
        self.started.push(plain.clone());
        self.deeds.insert(Deed::Runs(plain));
        let program = program_name(&marks::plain(first));
        self.deeper(|walk| {
            if let Some(body) = walk.functions.remove(first) {
                walk.with_arguments(arguments, |walk| walk.node(&body))?;
                walk.functions.insert(first.clone(), body);
                return Ok(());
            } else if let Some(script) = walk.content_of(first).filter(|_| first.contains('/')) {
                return walk.child_script(&script, arguments);
            } else if first.chars().all(|c| c == UNKNOWN) && !first.is_empty() {
                // A variable such as `$SUDO` is often empty, or else a wrapper.
                walk.run(arguments)?;
            }
            walk.run_program(&program, words)
        })
    }

    fn run_program(&mut self, program: &str, words: &[String]) -> Parsed<()> {
        let arguments = &words[1..];
        let inner = wrappers::inner_commands(program, words);
        if let Some(end_of_own) = inner.iter().map(|inner| inner.start).max() {
            self.may_read(&words[1..end_of_own]);
            return inner.iter().try_for_each(|inner| match lists(BUILTIN_WRAPPERS, program) {
                true => self.run_inner(inner, words),
                false => self.in_subshell(|walk| walk.run_inner(inner, words)),
            });
        }
        if program == "git"
            && let Some((text, rest)) = programs::git_alias(arguments)
        {
            let line = text.strip_prefix('!').map_or(format!("git {text}"), String::from);
            self.child_script(&format!("{line} \"$@\""), rest)?;
        }
        match program {
            _ if lists(SHELLS, program) => return self.shell(arguments),
            "pwsh" | "powershell" | "cmd" | "iex" | "invoke-expression" | "start-process" => {
                return self.in_subshell(|walk| walk.windows_shell(arguments));
            }
            // They give stdin to a shell, at a later time.
            "at" | "batch" => return self.shell(&[]),
            "command" => {}
            _ => self.touch_files(program, arguments),
        }
        let operands = || arguments.iter().map(String::as_str).filter(|word| !is_option(word));
        match program {
            "cd" | "pushd" | "set-location" => self.change_folder(operands().next()),
            "popd" => self.change_folder(Some("-")),
            "unset" => operands().for_each(|variable| self.state.set(variable, "")),
            "set" => {
                if let Some(end) = arguments.iter().position(|word| word == "--") {
                    self.state.set(ARGUMENTS, arguments[end + 1..].join(&BREAK.to_string()));
                }
            }
            "shift" => {
                let shifted = self.state.remove(ARGUMENTS).into_iter();
                let rest = |all: String| all.split_once(BREAK).unwrap_or_default().1.to_string();
                self.state.set_any_of(ARGUMENTS, shifted.map(rest));
            }
            "read" => {
                let input = self.input.clone().unwrap_or_else(|| UNKNOWN.to_string().into());
                for variable in operands() {
                    self.spend(input.len())?;
                    self.state.set_any_of(variable, input.lines().map(|line| line.trim().into()));
                }
            }
            "alias" => {
                for (name, text) in operands().filter_map(|word| word.split_once('=')) {
                    let body = parse(&format!("{} \"$@\"", marks::plain(text)), 0)?;
                    self.functions.insert(name.into(), Rc::new(body));
                }
            }
            "trap" => return operands().take(1).try_for_each(|line| self.child_script(line, &[])),
            "source" | "." => {
                let Some(script) = operands().next().and_then(|file| self.content_of(file)) else {
                    return self.in_subshell(|walk| walk.run(arguments));
                };
                self.input = None;
                self.script(&script)?;
            }
            "python" => {
                let module = arguments.iter().position(|word| word == "-m");
                self.print_unknown();
                return self.run(module.map_or(&[], |at| &arguments[at + 1..]));
            }
            "printf" if arguments.len() > 2 && arguments[0] == "-v" => {
                self.spend(arguments[2].len() * arguments.len())?;
                self.state
                    .set(&arguments[1], formatted(&unescaped(&arguments[2]), &arguments[3..]));
            }
            "find" => return self.in_subshell(|walk| walk.find(arguments)),
            "fd" | "fdfind" => return self.in_subshell(|walk| walk.find(&find::for_fd(arguments))),
            _ => return self.print_output(program, arguments),
        }
        Ok(())
    }

    fn change_folder(&mut self, word: Option<&str>) {
        let before = self.folder().to_string();
        let folder = match word {
            Some("-") => self.state.get("OLDPWD").map_or(UNKNOWN.into(), String::from),
            _ => word.unwrap_or("~").into(),
        };
        if !self.session.disk.is_folder(&self.path(&folder)) {
            self.folders_before_cd.push(before.clone());
        }
        self.enter(&folder);
        self.state.set("OLDPWD", before);
    }

    /// Follows the few programs whose output the line itself tells, as a shell may be fed with it.
    fn print_output(&mut self, program: &str, arguments: &[String]) -> Parsed<()> {
        let is_own_option = |word: &&String| match program {
            "echo" => lists("-n -e -E -ne -en", word),
            _ => is_option(word),
        };
        let operands: Vec<_> = arguments.iter().skip_while(is_own_option).cloned().collect();
        let output = match (program, &operands[..]) {
            ("echo", _) if arguments.first().is_some_and(|it| it == "-e") => {
                Some(unescaped(&operands.join(" ")) + "\n")
            }
            ("echo" | "which" | "command" | "ls", _) => Some(operands.join(" ") + "\n"),
            ("printf", [format, values @ ..]) => {
                self.spend(format.len() * values.len())?;
                Some(formatted(&unescaped(format), values))
            }
            ("pwd", _) => Some(self.folder().into()),
            ("git", [_, option]) if option == "--show-toplevel" => self.top_of_repository(),
            ("realpath" | "readlink", [file]) => Some(self.path(file).to_string_lossy().into()),
            ("true" | "false" | ":" | "export" | "local", _) => Some(String::new()),
            ("cat" | "tee" | "sort" | "uniq", []) => self.input.as_deref().map(String::from),
            ("cat", [file]) => self.content_of(file).as_deref().map(String::from),
            ("tee", [file]) => {
                let input = self.input.as_deref().map(String::from);
                self.note_content(file, input.clone().unwrap_or_default());
                input
            }
            _ => self.listed_files(program, arguments),
        };
        if let Some(output) = output {
            self.spend(output.len())?;
            self.printed += &output;
            return Ok(());
        }
        self.print_unknown();
        // Many tools that no table has run what follows `--`.
        let end = arguments.iter().position(|word| word == "--");
        let rest = end.map_or(&[][..], |end| &arguments[end + 1..]);
        if rest.len() > 1 && program != "git" && programs::named(program).is_none() {
            self.in_subshell(|walk| walk.run(rest))?;
        }
        Ok(())
    }

    fn top_of_repository(&self) -> Option<String> {
        let has_git = |it: &&Path| self.session.disk.has(&it.join(".git"));
        Some(Path::new(self.folder()).ancestors().find(has_git)?.to_string_lossy().into())
    }

    fn run_inner(&mut self, inner: &Inner, words: &[String]) -> Parsed<()> {
        let (own, command) = words.split_at(inner.start);
        for (variable, value) in own.iter().filter_map(|word| wrappers::assignment(word)) {
            self.state.set(variable, value);
        }
        if let Some(folder) = inner.folder {
            self.enter(folder);
        }
        match (inner.line, inner.runs) {
            (Some(line), _) => self.script(line),
            (None, Runs::WordsAndInput) => self.xargs(own, command),
            // Without a command, `ssh` and `sudo -s` start a shell that reads stdin.
            _ if command.is_empty() && lists("ssh su sudo", &own[0]) => self.shell(&[]),
            (None, Runs::Joined) => self.script(&command.join(" ")),
            (None, Runs::EachWord) => command.iter().try_for_each(|line| self.script(line)),
            (None, Runs::Nothing) => Ok(()),
            (None, Runs::Words) => {
                // `env -S` and some others take a whole line where the program would stand.
                if command.first().is_some_and(|word| word.contains(' ')) {
                    self.script(&command.join(" "))?;
                }
                self.run(command)
            }
        }
    }

    fn xargs(&mut self, own: &[String], command: &[String]) -> Parsed<()> {
        let input = self.input.take().unwrap_or_else(|| UNKNOWN.to_string().into());
        let placeholder = own.iter().enumerate().find_map(|(at, word)| match word.as_str() {
            "-I" | "-J" => own.get(at + 1).map(String::as_str),
            "-i" | "--replace" => Some("{}"),
            _ => word.strip_prefix("-I").or(word.strip_prefix("--replace=")),
        });
        let Some(placeholder) = placeholder.filter(|it| !it.is_empty()) else {
            let items = shlex::split(&input.replace('\0', " ")).unwrap_or_default();
            return self.run(&[command, &items].concat());
        };
        let mut lines = input.lines().chain(input.is_empty().then_some(""));
        lines.try_for_each(|line| self.run_with(command, placeholder, line))
    }

    pub fn run_with(&mut self, command: &[String], placeholder: &str, value: &str) -> Parsed<()> {
        let places: usize = command.iter().map(|word| word.matches(placeholder).count()).sum();
        self.spend(places * value.len())?;
        self.run(&Vec::from_iter(command.iter().map(|word| word.replace(placeholder, value))))
    }

    fn shell(&mut self, mut arguments: &[String]) -> Parsed<()> {
        let has_value = |option: &str| lists("-o -O --rcfile --init-file", option);
        let mut given = Vec::new();
        while let [word, rest @ ..] = arguments
            && word.starts_with(['-', '+'])
        {
            let options = Options::of(word, |_| false);
            let values = options.names.iter().filter(|name| has_value(name)).count();
            arguments = rest.get(values..).unwrap_or_default();
            given.extend(options.names);
        }
        let has = |option: &str| given.iter().any(|name| name == option);
        match arguments {
            // It only checks the syntax.
            _ if has("-n") => Ok(()),
            [line] if has("-c") => self.child_script(line, &[]),
            [line, name, rest @ ..] if has("-c") => {
                self.state.set("0", name);
                self.child_script(line, rest)
            }
            [file, rest @ ..] if !has("-s") => {
                self.deeds.insert(Deed::Reads(self.path(file)));
                match self.content_of(file) {
                    Some(script) => self.child_script(&script, rest),
                    None => self.in_subshell(|walk| walk.run(arguments)),
                }
            }
            _ => match self.input.take() {
                Some(script) => self.child_script(&script, arguments),
                None => Ok(()),
            },
        }
    }

    fn child_script(&mut self, script: &str, arguments: &[String]) -> Parsed<()> {
        let first_line = script.lines().next().unwrap_or_default();
        let is_for_a_shell = !first_line.starts_with("#!")
            || first_line.split([' ', '/']).any(|word| lists(SHELLS, word));
        if !is_for_a_shell {
            return Ok(());
        }
        self.in_subshell(|walk| walk.with_arguments(arguments, |walk| walk.script(script)))
    }
}

/// What `printf` prints, if each directive takes its value as it is.
fn formatted(format: &str, mut values: &[String]) -> String {
    let mut output = String::new();
    loop {
        let mut parts = format.split('%');
        output += parts.next().unwrap_or_default();
        for part in parts {
            let (value, rest) = values.split_first().unzip();
            values = rest.unwrap_or_default();
            let after = part.split_once(char::is_alphabetic).map_or(part, |(_, after)| after);
            output.extend([value.map_or("", String::as_str), after]);
        }
        if values.is_empty() || !format.contains('%') {
            return output;
        }
    }
}
