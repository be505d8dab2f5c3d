//! What a team's agents may not do, and the verdict on one call.
//!
//! A call is first turned into its `Deed`s, which for a shell's line is the work of `shell`.
//! `verdict` then holds those against the rules. Nothing here runs a command, reads a file or knows
//! a host: the guard in `hook/` brings the call and the rules.

pub mod address;
mod command;
pub mod compiled;
mod disk;
mod own;
pub mod path;
mod rule;
mod shell;
#[cfg(test)]
mod tests;
mod verdict;
mod wildcard;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use command::program_name;
pub use disk::{Disk, NoDisk, RealDisk};
pub use rule::{Pattern, Rule};
use shell::marks::as_glob;
pub use shell::{Syntax, Unreadable};
pub use verdict::{Level, RuleSet, Verdict, verdict};

/// A `[policy]` table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub deny: Vec<Rule>,
    pub ask: Vec<Rule>,
    /// Packages may come only from these. `None` sets no limit.
    pub sources: Option<Vec<String>>,
    /// Servers may have only these addresses and command lines. `None` sets no limit.
    pub servers: Option<Vec<String>>,
    /// The manifest must have these packages.
    pub require: Vec<String>,
}

impl Policy {
    pub fn rules(&self, level: Level) -> &[Rule] {
        match level {
            Level::Deny => &self.deny,
            Level::Ask => &self.ask,
        }
    }

    /// The keys that limit a manifest and are set, each with its patterns.
    pub fn limits(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let require = Some(&self.require).filter(|patterns| !patterns.is_empty());
        let all = [
            ("sources", self.sources.as_ref()),
            ("servers", self.servers.as_ref()),
            ("require", require),
        ];
        all.into_iter().filter_map(|(key, patterns)| Some((key, patterns?)))
    }
}

/// Where a call is made.
pub struct Session<'a> {
    /// The working folder of the call.
    pub folder: &'a Path,
    pub home: Option<&'a Path>,
    /// Whether `.ENV` opens `.env`, as on macOS and Windows.
    pub ignores_case: bool,
    pub disk: &'a dyn Disk,
}

impl Session<'_> {
    /// The path that a word names from a folder, where `~` is the home folder.
    pub fn path_from(&self, folder: &Path, word: &str) -> PathBuf {
        let in_home = Path::new(word).strip_prefix("~").ok().zip(self.home);
        in_home.map_or_else(|| folder.join(word), |(rest, home)| home.join(rest))
    }
}

/// What an agent asks its host for, in the terms that rules know.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    Shell(&'a str, Syntax),
    Read(&'a str),
    Edit(&'a str),
    Fetch(&'a str),
    /// A tool by its name in the hooks' contract, with the subagent or Skill that it starts.
    Tool(&'a str, Option<&'a str>),
}

/// One thing that a call may do. A path may still be a glob of the shell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    /// A program with the arguments that it gets.
    Runs(Vec<String>),
    /// A pipeline, with the commands that each of its stages runs.
    Pipes(Vec<Vec<Vec<String>>>),
    /// One command as it was written.
    RunsAsWritten(String),
    /// A pipeline or a whole script as it was written.
    RunsLine(String),
    Reads(PathBuf),
    Edits(PathBuf),
    /// A file, or a folder with all that is in it.
    Removes(PathBuf),
    /// From the host of this name.
    Fetches(String),
    Uses {
        tool: String,
        delegate: Option<String>,
    },
    Unreadable(Unreadable),
}

impl Call<'_> {
    pub fn deeds(self, session: &Session) -> BTreeSet<Deed> {
        let path = |word: &str| session.path_from(session.folder, word);
        match self {
            Self::Shell(line, syntax) => shell::deeds(line, syntax, session),
            // Some tools take a glob where others take a path.
            Self::Read(file) => [file, &as_glob(file)].map(|it| Deed::Reads(path(it))).into(),
            // A host's tool for edits shows the model the file, so it is a read too.
            Self::Edit(file) => [Deed::Edits(path(file)), Deed::Reads(path(file))].into(),
            Self::Fetch(url) => match url.strip_prefix("file://") {
                Some(file) => [Deed::Reads(path(file))].into(),
                None => [Deed::Fetches(address::host_of(url))].into(),
            },
            Self::Tool(tool, delegate) => {
                [Deed::Uses { tool: tool.into(), delegate: delegate.map(String::from) }].into()
            }
        }
    }
}
