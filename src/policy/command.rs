//! The pattern of a `Bash(...)` rule. It matches a command as text, as a host's own rule does, and
//! also word by word, so that the command's options may stand anywhere.

use std::collections::BTreeSet;

use super::shell::options::{is_known_flag, is_option, lists};
use super::shell::programs::with_texts_apart;
use super::wildcard::{matches, matches_line};

/// Their long options have one dash, so `-delete` is no bundle of letters.
const PROGRAMS_WITHOUT_BUNDLES: &str = "find terraform tofu terragrunt packer vault go java";

#[derive(Clone, Debug, PartialEq)]
pub struct CommandPattern {
    text: String,
    /// The name that the program must have, unless the pattern begins with a wildcard.
    program: Option<String>,
    /// If it is a pipeline, the pattern of each stage.
    stages: Vec<Self>,
}

/// The name by which a program is known, however the word spells it: `git` for
/// `C:/bin/Git.exe`, and `terraform` for `hashicorp/terraform:1.9` or `terraform@1`.
pub fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let name = name.split(['@', ':']).next().filter(|it| !it.is_empty()).unwrap_or(&name);
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    let without_version = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    if lists("python pip", without_version) { without_version } else { name }.into()
}

/// A command's words, made ready to be held against many patterns.
pub struct Command {
    pub program: String,
    pub arguments: Vec<String>,
    /// The line with the program as it was given, and with its bare name.
    lines: [String; 2],
}

impl Command {
    pub fn new(words: &[String]) -> Self {
        let (program, arguments) = words.split_first().unzip();
        let (program, arguments) = (program.map(|it| program_name(it)), arguments.unwrap_or(&[]));
        let program = program.unwrap_or_default();
        let bare = arguments.iter().fold(program.clone(), |line, word| line + " " + word);
        let arguments = with_texts_apart(&program, arguments);
        Self { program, arguments, lines: [words.join(" "), bare] }
    }
}

impl CommandPattern {
    /// The error is the cause.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let text = text.strip_suffix(":*").map_or(text.into(), |start| format!("{start} *"));
        let first = text.split(' ').next().unwrap_or_default();
        if first.is_empty() {
            return Err("it names no command");
        }
        let program =
            Some(program_name(first)).filter(|name| !name.contains(['*', '"', '\'', '=']));
        let is_pipeline =
            text.contains('|') && !text.contains([';', '&', '"', '\'']) && !text.contains("||");
        // A stage has its effect whatever words follow, as `sh -s -- -y` does.
        let open_ended =
            |stage: &str| Self::parse(&format!("{} *", stage.trim().trim_end_matches(" *")));
        let stages = text.split('|').filter(|_| is_pipeline).map(open_ended);
        Ok(Self { program, stages: stages.collect::<Result<_, _>>()?, text })
    }

    /// Whether a pipeline has the pattern's stages in their order, perhaps among others.
    pub fn matches_pipeline(&self, stages: &[Vec<Vec<String>>]) -> bool {
        let mut stages = stages.iter();
        !self.stages.is_empty()
            && self.stages.iter().all(|pattern| {
                stages.any(|stage| stage.iter().any(|words| pattern.matches(&Command::new(words))))
            })
    }

    /// For one command with its quotes, assignments and redirections.
    pub fn matches_source(&self, source: &str) -> bool {
        matches_line(&self.text, source)
    }

    /// For a pipeline or a whole line. Only a pattern that has an operator itself can mean one.
    pub fn matches_line(&self, line: &str) -> bool {
        self.matches_source(line) && self.text.contains(['|', ';', '&'])
    }

    pub fn matches(&self, command: &Command) -> bool {
        if self.program.as_ref().is_some_and(|program| *program != command.program) {
            return false;
        } else if command.lines.iter().any(|line| matches_line(&self.text, line)) {
            return true;
        }
        let Some(words) = self.words() else { return false };
        let is_its_program = self.program.is_some()
            || matches(&words[0], &command.program)
            || command.lines[0].split(' ').next().is_some_and(|it| matches(&words[0], it));
        // In `-n prod`, nothing tells whether `prod` is the option's value. It is tried as both.
        is_its_program
            && [Pairing::Apart, Pairing::AsValue]
                .into_iter()
                .any(|pairing| Wanted::of(&words[1..], pairing).is_in(command))
    }

    /// `None` for a pattern that is more than one command.
    fn words(&self) -> Option<Vec<String>> {
        let text = self.text.replace("${HOME}", "~").replace("$HOME", "~");
        let mut words =
            shlex::split(&text).filter(|_| !text.contains(['|', ';', '&', '>', '<']))?;
        // The star of `git push*` also spans the words that follow.
        if words.last()?.ends_with('*') && words.last()? != "*" {
            words.push("*".into());
        }
        Some(words)
    }

    /// The first words of every command that it matches, if that is all that it asks for.
    pub fn prefix(&self) -> Option<Vec<String>> {
        let mut words = self.words()?;
        words.pop_if(|last| last == "*")?;
        (!words.is_empty() && words.iter().all(|word| !word.contains(['*', '~']))).then_some(words)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pairing {
    Apart,
    AsValue,
}

/// What a pattern asks of a command's arguments.
struct Wanted<'p> {
    /// Each with the value that it must have.
    options: Vec<(&'p str, Option<&'p str>)>,
    /// In their order. A lone `*` is any number of them.
    operands: Vec<&'p str>,
}

impl<'p> Wanted<'p> {
    fn of(words: &'p [String], pairing: Pairing) -> Self {
        let mut wanted = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if !is_option(word) {
                wanted.operands.push(word);
            } else if let Some((name, value)) = word.split_once('=') {
                wanted.options.push((name, Some(value)));
            } else {
                let is_value = |next: &&str| !is_option(next) && *next != "*";
                let value = words.next_if(|next| pairing == Pairing::AsValue && is_value(next));
                wanted.options.push((word, value));
            }
        }
        wanted
    }

    fn is_in(&self, Command { program, arguments, .. }: &Command) -> bool {
        let end_of_options = arguments.iter().position(|word| word == "--").map(|at| at + 1);
        let with_options = &arguments[..end_of_options.unwrap_or(arguments.len())];
        let mut used = BTreeSet::new();
        for (name, value) in &self.options {
            let places = match (places_of_option(name, *value, with_options), value) {
                (None, None) if !lists(PROGRAMS_WITHOUT_BUNDLES, program) => {
                    places_of_letters(name, with_options)
                }
                (places, _) => places,
            };
            let Some(places) = places else { return false };
            used.extend(places);
        }
        // Each number is how many of the operands one reading of the words so far has matched.
        let mut readings = self.past_stars([0].into());
        for (at, word) in arguments.iter().enumerate().filter(|(at, _)| !used.contains(at)) {
            let is_an_option = |at: usize| with_options.get(at).is_some_and(|it| is_option(it));
            let may_be_a_value =
                at > 0 && is_an_option(at - 1) && may_have_value(&arguments[at - 1]);
            // `+nightly` picks a toolchain.
            let may_be_passed = is_an_option(at) || may_be_a_value || word.starts_with('+');
            let mut next = BTreeSet::new();
            for matched in readings {
                match self.operands.get(matched) {
                    Some(&"*") => drop(next.insert(matched)),
                    Some(operand) => {
                        next.extend(may_be_passed.then_some(matched));
                        next.extend(is_operand(operand, word).then_some(matched + 1));
                    }
                    // A pattern without any star is for a command with nothing after its words.
                    None if is_an_option(at) && self.operands.contains(&"*") => {
                        next.insert(matched);
                    }
                    None => {}
                }
            }
            readings = self.past_stars(next);
        }
        readings.contains(&self.operands.len())
    }

    /// A star may stand for nothing.
    fn past_stars(&self, mut readings: BTreeSet<usize>) -> BTreeSet<usize> {
        for (at, operand) in self.operands.iter().enumerate() {
            if *operand == "*" && readings.contains(&at) {
                readings.insert(at + 1);
            }
        }
        readings
    }
}

/// `./build/` is `build`, and `prisma@5` is `prisma`.
fn is_operand(pattern: &str, word: &str) -> bool {
    fn bare(text: &str) -> &str {
        let text = text.strip_prefix("./").filter(|it| !it.is_empty()).unwrap_or(text);
        text.strip_suffix('/').filter(|it| !it.is_empty()).unwrap_or(text)
    }
    let without_version = word.rsplit_once('@').map_or(word, |(name, _)| name);
    // `./*` is not any word at all.
    let bare_pattern = Some(bare(pattern)).filter(|it| !it.starts_with('*')).unwrap_or(pattern);
    [(pattern, word), (bare_pattern, bare(word)), (pattern, without_version)]
        .iter()
        .any(|(pattern, word)| matches(pattern, word))
}

fn may_have_value(option: &str) -> bool {
    !option.contains('=') && !is_known_flag(option) && option != "--"
}

/// The letters of `-rf`.
fn bundled(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| letters.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// Where the arguments have this option, and its value.
fn places_of_option(name: &str, value: Option<&str>, arguments: &[String]) -> Option<Vec<usize>> {
    arguments.iter().enumerate().find_map(|(at, word)| {
        let (given, attached) = match word.strip_prefix(name) {
            Some(rest) if name.len() == 2 && value.is_some() && !rest.is_empty() => {
                (name, Some(rest.trim_start_matches('=')))
            }
            _ => word.split_once('=').map_or((&word[..], None), |(name, it)| (name, Some(it))),
        };
        // A program whose long options have one dash takes two as well.
        let with_one_dash =
            given.strip_prefix('-').filter(|it| it.starts_with('-') && name.len() > 3);
        let is_it = matches(name, given) || with_one_dash.is_some_and(|it| matches(name, it));
        let next = arguments.get(at + 1).map(String::as_str);
        match (value, attached) {
            _ if !is_it => None,
            (None, _) => Some(vec![at]),
            (Some(value), Some(attached)) => matches(value, attached).then(|| vec![at]),
            (Some(value), None) => matches(value, next?).then(|| vec![at, at + 1]),
        }
    })
}

/// Where the arguments have the letters of a bundle such as `-rf`, which may be apart.
fn places_of_letters(name: &str, arguments: &[String]) -> Option<Vec<usize>> {
    let letters = bundled(name.trim_end_matches('*')).filter(|it| !it.is_empty())?;
    let has = |word: &String, letter| bundled(word).is_some_and(|it| it.contains(letter));
    letters.chars().map(|letter| arguments.iter().position(|word| has(word, letter))).collect()
}
