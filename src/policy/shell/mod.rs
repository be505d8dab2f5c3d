//! Tells what a line for a shell may do, without running any of it.
//!
//! `parse` makes a tree of the line. `walk` goes down every branch of it, with the variables that
//! the line assigns, and `expand` gives each command its words. `run` follows a command into
//! shells and, by the table in `wrappers`, into other programs. The table in `programs` says what
//! a program does with the files that it names, and `files` notes that.

mod expand;
mod files;
mod find;
pub mod marks;
pub mod options;
mod parse;
mod parse_words;
mod powershell;
pub mod programs;
mod run;
mod state;
mod syntax;
mod walk;
mod wrappers;

use std::collections::BTreeSet;

use super::{Deed, Session};
use walk::Walk;

const MAX_LINE_BYTES: usize = 1 << 20;
/// How deep quotes, substitutions, blocks, shells and wrappers may lie in each other.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Bash,
    PowerShell,
    /// On Windows, most hosts do not say which of the two their shell is.
    Either,
}

/// Why it cannot be told what a call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unreadable {
    Syntax,
    TooLong,
    TooDeep,
    TooInvolved,
}

impl Unreadable {
    pub fn cause(self) -> String {
        match self {
            Self::Syntax => "the line does not parse".into(),
            Self::TooLong => format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20),
            Self::TooDeep => format!("the line nests more than {MAX_DEPTH} levels deep"),
            Self::TooInvolved => "the line's loops, variables or globs make too many cases".into(),
        }
    }
}

pub fn deeds(line: &str, syntax: Syntax, session: &Session) -> BTreeSet<Deed> {
    if line.len() > MAX_LINE_BYTES {
        return [Deed::Unreadable(Unreadable::TooLong)].into();
    } else if line.contains(marks::is_mark) {
        return [Deed::Unreadable(Unreadable::Syntax)].into();
    }
    let mut walk = Walk::new(session);
    let ended = match syntax {
        Syntax::Bash => walk.script(line),
        Syntax::PowerShell => walk.powershell(line),
        Syntax::Either => {
            let [mut as_bash, mut as_powershell] =
                [Syntax::Bash, Syntax::PowerShell].map(|syntax| deeds(line, syntax, session));
            let no_parse = Deed::Unreadable(Unreadable::Syntax);
            if !as_bash.remove(&no_parse) {
                as_powershell.remove(&no_parse);
            }
            as_bash.append(&mut as_powershell);
            return as_bash;
        }
    };
    // What was found up to there still counts, as a denial beats a question.
    walk.deeds.extend(ended.err().map(Deed::Unreadable));
    walk.deeds
}
