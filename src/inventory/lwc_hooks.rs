//! Knows a hook's entry that starts `lwc agent hook` and nothing else. Anyone can write those words
//! in front of another command, so all the rest of the line must be known too.

use clap::{Args, Command, FromArgMatches};

use crate::edit::plain_command;
use crate::package::hook::{HookArgs, HookLine};
use crate::targets::Site;
use crate::text::is_among;

/// The words with which lwc and its users make an entry safe on a machine without lwc.
const FALLBACK_WORDS: &str = "command v lwc exit true if then else fi Get Command LASTEXITCODE \
    ErrorAction SilentlyContinue";

pub enum LwcHook {
    ReadinessNote,
    /// A manifest's hook, or the policy's guard.
    Named(Box<HookLine>),
}

/// lwc's own command, if the line runs no other.
pub fn command_in(line: &str, site: &Site) -> Option<String> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || " %+/._-".contains(c);
    let command = plain_command(line).filter(|it| it.contains(' ') && it.chars().all(is_bare))?;
    let rest = line.replacen(&command, " ", 1).replace("/dev/null", " ");
    let is_harmless =
        |word: &str| is_among(word, FALLBACK_WORDS) || word.chars().all(|c| c.is_ascii_digit());
    let is_alone =
        rest.split([' ', '|', '&', ';', '>', '!', '-', '(', ')', '{', '}', '$']).all(is_harmless);
    // In the user's own files, lwc may have a full path.
    (is_alone || !site.is_project()).then_some(command)
}

pub fn read(line: &str, site: &Site) -> Option<LwcHook> {
    let command = command_in(line, site)?;
    let parser = HookArgs::augment_args(Command::new("hook"));
    let matches = parser.try_get_matches_from(command.split(' ').skip(2)).ok()?;
    let line = HookArgs::from_arg_matches(&matches).ok()?.line().ok()?;
    Some(line.map_or(LwcHook::ReadinessNote, |line| LwcHook::Named(line.into())))
}
