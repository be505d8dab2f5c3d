//! The places in which a command line takes a password with no name over it: after an option, after
//! the user, or on a program's input.

use std::ops::Range;

use super::names::{Name, Strength};
use super::stand_ins::is_a_stand_in;
use super::words::{is_mixed, is_unlike_a_word, runs};
use super::{Evidence, PASSWORD, Secret};
use crate::text::is_among;

/// An option of one letter, and how the names of the programs or subcommands start that take a
/// password by it.
const SHORT_OPTIONS: [(&str, &str); 4] = [
    ("-p", "sshpass login mongo cypher-shell cqlsh"),
    ("-P", "sqlcmd bcp mosquitto zip unzip ipmitool"),
    ("-a", "redis-cli valkey-cli"),
    ("-w", "ldap add-generic-password"),
];
/// Programs and options that take a password on their input.
const READERS: &str = "chpasswd passwd smbpasswd kinit --with-token --stdin";
/// A word further back says nothing of a password, so a long line costs no more than short ones.
const MAX_WORDS_BACK: usize = 24;

/// In no order, and they may overlap.
pub(super) fn find(text: &str) -> Vec<Secret> {
    let (mut secrets, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if [" -", " set ", "pass", "_AUTH"].iter().any(|sign| line.contains(sign)) {
            secrets.extend(Line::of(text, start..start + line.len()).passwords());
        }
        start += line.len();
    }
    secrets
}

/// The same in one word of a command line.
pub(super) fn find_after(before: &[impl AsRef<str>], word: &str) -> Vec<Secret> {
    let before = before[before.len().saturating_sub(MAX_WORDS_BACK)..].iter();
    let line: String = before.flat_map(|word| [word.as_ref(), " "]).chain([word]).collect();
    let start = line.len() - word.len();
    let in_word = |secret: Secret| {
        let range = secret.range.start.checked_sub(start)?..secret.range.end - start;
        Some(Secret { range, ..secret })
    };
    Line::of(&line, 0..line.len()).passwords().filter_map(in_word).collect()
}

/// Whether some program takes a password after this option.
pub fn may_take_a_password(option: &str) -> bool {
    SHORT_OPTIONS.iter().any(|(short, _)| *short == option)
}

/// `-pWinter2024`, and not `-port`.
pub(super) fn is_attached(word: &str) -> bool {
    word.strip_prefix("-p").is_some_and(|rest| rest.len() > 4 && is_mixed(rest))
}

struct Line<'a> {
    text: &'a str,
    /// Parted by space alone: a command is often a string in source, so quotes cannot group them.
    words: Vec<Range<usize>>,
}

impl<'a> Line<'a> {
    fn of(text: &'a str, line: Range<usize>) -> Self {
        Self { text, words: runs(text, line, |c| !c.is_whitespace()) }
    }

    fn passwords(&self) -> impl Iterator<Item = Secret> {
        let is_read = (0..self.words.len()).any(|at| self.reads_a_password(at));
        (0..self.words.len()).filter_map(move |at| {
            let given = (is_read && self.is_input(at)).then_some(0);
            let placed = self.offset_of_password(at).or(given);
            // A bare `-p` is also a port, a path or a profile.
            let is_doubtful = || self.before(at).next() == Some("-p") && is_mixed(self.word(at));
            let range = self.value(at, placed.or_else(|| is_doubtful().then_some(0))?);
            let value = &self.text[range.clone()];
            if value.is_empty() || placed.is_none() && value.contains(['/', '\\', '@', '.']) {
                return None;
            }
            let is_likely = placed.is_some() && is_unlike_a_word(value) && !is_a_stand_in(value);
            let evidence = if is_likely { Evidence::Likely } else { Evidence::Possible };
            Some(Secret::new(PASSWORD, range, evidence).labelled("password"))
        })
    }

    fn word(&self, at: usize) -> &'a str {
        self.words.get(at).map_or("", |range| &self.text[range.clone()])
    }

    /// The earlier words of the same command, the nearest first.
    fn before(&self, at: usize) -> impl Iterator<Item = &'a str> {
        let words = (0..at).rev().take(MAX_WORDS_BACK).map(|at| self.word(at));
        words.take_while(|word| !ends_a_command(word))
    }

    /// Whether the command has a word that starts as one of `names` does, after its folder.
    fn runs(&self, at: usize, names: &str) -> bool {
        let mut programs =
            self.before(at).filter_map(|word| word.rsplit(['/', '"', '\'', '`']).next());
        programs.any(|program| names.split(' ').any(|name| program.starts_with(name)))
    }

    /// Where in its word a password starts, if the words up to it say that it holds one.
    fn offset_of_password(&self, at: usize) -> Option<usize> {
        let (word, option) = (self.word(at), self.before(at).next().unwrap_or_default());
        if let Some((name, login)) = word.split_once('=').filter(|(name, _)| takes_a_login(name)) {
            return Some(name.len() + 1 + after_user(name, login)?);
        } else if word.starts_with('-') || ends_a_command(word) {
            let is_mysqls = word.starts_with("-p") && self.runs(at, "mysql mariadb");
            return (!word.contains('=') && (is_attached(word) || is_mysqls)).then_some(2);
        } else if takes_a_login(option) {
            return after_user(option, word);
        } else if option.starts_with("-pass") && word.starts_with("pass:") {
            return Some("pass:".len());
        }
        let is_short_option =
            SHORT_OPTIONS.iter().any(|(short, names)| option == *short && self.runs(at, names));
        // Beside a user, `-p` is a password unless it is a port or a folder.
        let is_beside_a_user = option == "-p"
            && self.before(at).any(names_a_user)
            && !word.contains(['/', ':'])
            && word.contains(char::is_alphabetic);
        let is_last_of_htpasswd = (self.word(at + 1).is_empty()
            || ends_a_command(self.word(at + 1)))
            && self.runs(at, "htpasswd")
            && self.before(at).any(|word| word.starts_with('-') && word.contains('b'));
        let is_named = Name::of_a_credential(option).is_some_and(|name| {
            let is_an_option = option.starts_with('-') && !option.contains('=');
            // As in `aws configure set NAME VALUE` and `mysqladmin password VALUE`.
            let is_set = self.before(at).nth(1) == Some("set") && name.strength == Strength::Sure;
            let is_a_command = option.starts_with("set-") || self.runs(at, "mysqladmin");
            is_set || name.is_password && (is_an_option || is_a_command) && !name.may_be_a_switch()
        });
        (is_short_option || is_beside_a_user || is_last_of_htpasswd || is_named).then_some(0)
    }

    fn reads_a_password(&self, at: usize) -> bool {
        let word = self.word(at).rsplit(['/', '|']).next().unwrap_or_default();
        let word = word.trim_end_matches(['"', '\'', '`', ';', ')']);
        let is_a_path = word == "passwd" && self.word(at).contains("etc/");
        word.strip_suffix("-stdin").is_some_and(|name| Name::of(name).strength >= Strength::Likely)
            || is_among(word, READERS) && !is_a_path
            || word == "-S" && self.runs(at, "sudo")
    }

    /// Whether the word is text that the line hands to a program's input.
    fn is_input(&self, at: usize) -> bool {
        let word = self.word(at);
        let is_piped = word.contains('|') || self.word(at + 1).starts_with('|');
        is_piped && self.runs(at, "echo printf") || self.before(at).next() == Some("<<<")
    }

    /// The value that starts at `offset` in a word, without the quotes around it.
    fn value(&self, at: usize, offset: usize) -> Range<usize> {
        let Range { start, end } = self.words[at];
        let (start, last) =
            (start + offset, self.words[self.words.len().min(at + MAX_WORDS_BACK) - 1].end);
        let quote = self.text[start..end].chars().next().filter(|c| ['"', '\''].contains(c));
        match quote.and_then(|quote| self.text[start + 1..last].find(quote)) {
            Some(length) => start + 1..start + 1 + length,
            None => {
                start
                    ..start
                        + self.text[start..end]
                            .trim_end_matches(['"', '\'', '`', ')', ',', ';', '|'])
                            .len()
            }
        }
    }
}

fn ends_a_command(word: &str) -> bool {
    word.starts_with(['|', '&', '>', '#']) || word.ends_with(';')
}

fn names_a_user(option: &str) -> bool {
    option == "-u"
        || option.starts_with("--") && (option.ends_with("-user") || option == "--username")
}

/// As curl's `-u` and Neo4j's `NEO4J_AUTH` do.
fn takes_a_login(name: &str) -> bool {
    names_a_user(name) || name.trim_end_matches([':', '"']).ends_with("_AUTH")
}

/// Where the password starts in `user:password`, or in a variable's `user/password`. Docker's
/// `--user` takes a user and a group, and to many programs `-u` is an address.
fn after_user(name: &str, login: &str) -> Option<usize> {
    let (user, password) = login.split_once(|c| c == ':' || c == '/' && !name.starts_with('-'))?;
    let user_alone = user.trim_start_matches(['"', '\'']);
    let is_a_user = !user_alone.is_empty()
        && user_alone.chars().all(|c| c.is_ascii_alphanumeric() || "_.@$-".contains(c));
    let is_a_group_or_a_url = password.chars().all(|c| c.is_ascii_digit())
        || ["$(", "//"].iter().any(|start| password.starts_with(start))
        || is_among(password, "users staff docker nogroup wheel")
        || user.ends_with(password);
    (is_a_user && !is_a_group_or_a_url).then_some(user.len() + 1)
}
