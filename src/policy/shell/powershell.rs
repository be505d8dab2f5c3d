//! PowerShell and `cmd`, as far as words can tell: a line is cut into commands, and each is then
//! followed like one of bash. No variable is.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

use super::Unreadable;
use super::marks::{self, UNKNOWN};
use super::options::{is_option, lists};
use super::parse::Parsed;
use super::walk::Walk;
use crate::policy::Deed;

/// The options before a line whose own value is no part of it.
const VALUED_OPTIONS: &str = "-executionpolicy -ep -windowstyle -workingdirectory -verb";

#[derive(Default)]
struct Command {
    words: Vec<String>,
    word: Option<String>,
    /// Whether the word at hand follows `>`.
    is_redirected: bool,
    written: Vec<String>,
}

impl Command {
    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(if c == '\\' { '/' } else { c });
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        if take(&mut self.is_redirected) {
            self.written.push(word);
        } else if word == "=" && self.words.len() == 1 {
            // The command of `$x = git push` begins here.
            self.words.clear();
        } else {
            self.words.push(word);
        }
    }
}

impl Walk<'_> {
    /// Runs the line that `pwsh -Command`, `cmd /c` or `Start-Process` has in these arguments.
    pub fn windows_shell(&mut self, arguments: &[String]) -> Parsed<()> {
        let is_switch = |word: &str| is_option(word) || (word.len() == 2 && word.starts_with('/'));
        let mut rest = arguments;
        while let [word, after @ ..] = rest
            && is_switch(word)
        {
            let has_value = lists(VALUED_OPTIONS, &word.to_lowercase());
            rest = after.get(usize::from(has_value)..).unwrap_or_default();
        }
        let words = rest.iter().filter(|word| !word.eq_ignore_ascii_case("-ArgumentList"));
        let line = marks::plain(&Vec::from_iter(words.map(String::as_str)).join(" "));
        let input = self.input.take().filter(|_| line.is_empty());
        self.powershell(input.as_deref().unwrap_or(&line))
    }

    pub fn powershell(&mut self, line: &str) -> Parsed<()> {
        self.spend(line.len())?;
        self.deeds.insert(Deed::RunsLine(line.trim().into()));
        self.commands_until(&mut line.chars().peekable(), None)
    }

    fn commands_until(&mut self, chars: &mut Peekable<Chars>, closer: Option<char>) -> Parsed<()> {
        let mut command = Command::default();
        while let Some(c) = chars.next().filter(|c| Some(*c) != closer) {
            match c {
                ' ' | '\t' | '\r' | ',' => command.end_word(),
                ';' | '|' | '&' | '\n' | '{' | '}' => self.end_command(take(&mut command))?,
                '#' if command.word.is_none() => while chars.next_if(|c| *c != '\n').is_some() {},
                '`' => {
                    chars.next_if_eq(&'\r');
                    chars.next().filter(|c| *c != '\n').into_iter().for_each(|c| command.push(c));
                }
                '>' => {
                    command.word.take_if(|stream| stream.len() == 1);
                    command.end_word();
                    command.is_redirected = chars.next_if_eq(&'&').is_none();
                }
                '@' if chars.peek().is_some_and(|c| "'\"".contains(*c)) => {
                    // A here-string ends with its quote and `@` at the start of a line.
                    let end = format!("\n{}@", chars.next().unwrap_or_default());
                    let text = command.word.get_or_insert_default();
                    while !text.ends_with(&end) {
                        text.push(chars.next().ok_or(Unreadable::Syntax)?);
                    }
                    text.truncate(text.len() - end.len());
                }
                '\'' | '"' => self.quoted(chars, c, &mut command)?,
                '$' if chars.peek() == Some(&'(') => {}
                '(' => {
                    self.deeper(|walk| walk.commands_until(chars, Some(')')))?;
                    command.push(UNKNOWN);
                }
                '*' | '?' => command.push(marks::unquoted(c)),
                _ => command.push(c),
            }
        }
        self.end_command(command)
    }

    fn quoted(
        &mut self,
        chars: &mut Peekable<Chars>,
        quote: char,
        into: &mut Command,
    ) -> Parsed<()> {
        into.word.get_or_insert_default();
        loop {
            match chars.next().ok_or(Unreadable::Syntax)? {
                c if c == quote && chars.next_if_eq(&quote).is_none() => return Ok(()),
                '`' if quote == '"' => into.push(chars.next().ok_or(Unreadable::Syntax)?),
                '$' if quote == '"' && chars.next_if_eq(&'(').is_some() => {
                    self.deeper(|walk| walk.commands_until(chars, Some(')')))?;
                    into.push(UNKNOWN);
                }
                c => into.push(c),
            }
        }
    }

    fn end_command(&mut self, mut command: Command) -> Parsed<()> {
        command.end_word();
        for file in &command.written {
            self.deeds.insert(Deed::Edits(self.path(file)));
        }
        let Some(program) = command.words.first_mut() else { return Ok(()) };
        if program.eq_ignore_ascii_case("type") {
            *program = "get-content".into();
        }
        // A cmdlet, such as `Get-Content`, knows its parameters in any case.
        if program.contains('-') {
            let parameters = command.words.iter_mut().filter(|word| is_option(word));
            parameters.for_each(|word| word.make_ascii_lowercase());
        }
        for word in &mut command.words {
            let home = ["$HOME", "$env:USERPROFILE"].iter().find_map(|it| word.strip_prefix(it));
            *word = home.map_or(word.clone(), |rest| format!("~{rest}"));
        }
        self.run(&command.words)
    }
}
