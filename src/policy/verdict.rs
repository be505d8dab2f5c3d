//! Holds what a call does against the rules.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gix_ignore::glob::wildmatch::Mode;

use super::command::Command;
use super::path::{self, Anchor, PathPattern, names_of};
use super::rule::{Pattern, Rule, plain_tool_name};
use super::shell::Unreadable;
use super::{Deed, Policy, Session, own, wildcard};
use crate::platform::without_dots;

/// The rules of one package or manifest, in the place where they hold.
pub struct RuleSet {
    pub policy: Policy,
    /// Where they come from, such as "the package `acme`".
    pub origin: String,
    /// The folder at which a pattern such as `/infra/**` starts.
    pub base: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Ask,
    Deny,
}

impl Level {
    /// The stronger first.
    pub const BOTH: [Self; 2] = [Self::Deny, Self::Ask];

    /// Its key in the manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Stop {
        level: Level,
        rule: String,
        origin: String,
    },
    /// It is asked about, as nothing tells what it does.
    Unreadable(Unreadable),
}

/// The first rule that denies one of the deeds, or else the first that asks about one.
pub fn verdict(deeds: &BTreeSet<Deed>, sets: &[RuleSet], session: &Session) -> Verdict {
    let evidence = Evidence::new(deeds, session);
    let views: Vec<_> = sets.iter().map(|set| View::new(&evidence, &set.base)).collect();
    for level in Level::BOTH {
        for (set, view) in sets.iter().zip(&views) {
            if let Some(rule) = set.policy.rules(level).iter().find(|rule| view.breaks(rule)) {
                return Verdict::Stop {
                    level,
                    rule: rule.text.clone(),
                    origin: set.origin.clone(),
                };
            }
        }
    }
    let unreadable = deeds.iter().find_map(|deed| match deed {
        Deed::Unreadable(why) => Some(*why),
        _ => None,
    });
    let of_globs = [&evidence.read, &evidence.edited, &evidence.removed].into_iter();
    let of_globs = of_globs.filter_map(|files| files.get()?.gave_up).next();
    unreadable.or(of_globs).map_or(Verdict::Pass, Verdict::Unreadable)
}

/// The deeds, made ready for many rules. The disk is asked only when a rule needs it.
struct Evidence<'a> {
    deeds: &'a BTreeSet<Deed>,
    session: &'a Session<'a>,
    commands: Vec<Command>,
    read: OnceCell<Files>,
    edited: OnceCell<Files>,
    removed: OnceCell<Files>,
}

/// Each file both as it was named and as it is behind links.
#[derive(Default)]
struct Files {
    paths: BTreeSet<PathBuf>,
    gave_up: Option<Unreadable>,
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Edit,
    Removal,
}

impl<'a> Evidence<'a> {
    fn new(deeds: &'a BTreeSet<Deed>, session: &'a Session) -> Self {
        let commands = deeds.iter().filter_map(|deed| match deed {
            Deed::Runs(words) => Some(Command::new(words)),
            _ => None,
        });
        let (read, edited, removed) = Default::default();
        Self { deeds, session, commands: commands.collect(), read, edited, removed }
    }

    fn files(&self, access: Access) -> &Files {
        let cell = [&self.read, &self.edited, &self.removed][access as usize];
        cell.get_or_init(|| {
            let (mut files, mut visits) = (Files::default(), 0);
            let named = self.deeds.iter().filter_map(|deed| match (deed, access) {
                (Deed::Reads(path), Access::Read)
                | (Deed::Edits(path) | Deed::Removes(path), Access::Edit)
                | (Deed::Removes(path), Access::Removal) => Some(path),
                _ => None,
            });
            for path in named {
                match path::expand(path, self.session.disk, &mut visits) {
                    Ok(found) => files.paths.extend(found.iter().flat_map(|it| self.both_ways(it))),
                    Err(why) => files.gave_up = Some(why),
                }
            }
            files
        })
    }

    fn both_ways(&self, path: &Path) -> [PathBuf; 2] {
        [without_dots(path), self.session.disk.real_path(path)]
    }
}

/// The evidence as one set of rules sees it, whose patterns start at `base`.
struct View<'a> {
    evidence: &'a Evidence<'a>,
    base: &'a Path,
    /// The files' paths from each anchor, for each access.
    names: [[OnceCell<BTreeSet<String>>; 4]; 3],
    mode: Mode,
}

impl<'a> View<'a> {
    fn new(evidence: &'a Evidence<'a>, base: &'a Path) -> Self {
        let mut mode = Mode::NO_MATCH_SLASH_LITERAL;
        mode.set(Mode::IGNORE_CASE, evidence.session.ignores_case);
        Self { evidence, base, names: Default::default(), mode }
    }

    fn breaks(&self, rule: &Rule) -> bool {
        let mut deeds = self.evidence.deeds.iter();
        match &rule.pattern {
            Pattern::Command(pattern) => {
                self.evidence.commands.iter().any(|command| pattern.matches(command))
                    || deeds.any(|deed| match deed {
                        Deed::RunsAsWritten(source) => pattern.matches_source(source),
                        Deed::Pipes(stages) => pattern.matches_pipeline(stages),
                        Deed::RunsLine(line) => pattern.matches_line(line),
                        _ => false,
                    })
            }
            Pattern::SetupCommand => self.evidence.commands.iter().any(own::changes_the_setup),
            Pattern::Read(pattern) => self.touches(pattern, Access::Read),
            Pattern::Edit(pattern) => {
                let removed = self.names(pattern.anchor, Access::Removal);
                self.touches(pattern, Access::Edit)
                    || removed.iter().any(|folder| pattern.lies_in(folder, self.mode))
            }
            Pattern::Domain(domain) => deeds
                .any(|deed| matches!(deed, Deed::Fetches(host) if wildcard::matches(domain, host))),
            Pattern::Tools(tools) => deeds.any(|deed| {
                let Deed::Uses { tool, .. } = deed else { return false };
                let tool = plain_tool_name(tool);
                tools.split(' ').any(|it| wildcard::matches(it, &tool) || is_its_tool(it, &tool))
            }),
            Pattern::Delegate { tools, name } => deeds.any(|deed| {
                matches!(deed, Deed::Uses { tool, delegate: Some(delegate) }
                    if tools.split(' ').any(|it| it == tool) && wildcard::matches_line(name, delegate))
            }),
        }
    }

    fn touches(&self, pattern: &PathPattern, access: Access) -> bool {
        self.names(pattern.anchor, access).iter().any(|name| pattern.matches(name, self.mode))
    }

    fn names(&self, anchor: Anchor, access: Access) -> &BTreeSet<String> {
        self.names[access as usize][anchor as usize].get_or_init(|| {
            let (evidence, files) = (self.evidence, &self.evidence.files(access).paths);
            let start = match anchor {
                _ if files.is_empty() => None,
                Anchor::Root => return files.iter().map(|file| names_of(file)).collect(),
                Anchor::Home => evidence.session.home,
                Anchor::Anywhere | Anchor::Base => Some(self.base),
            };
            let Some(starts) = start.map(|start| evidence.both_ways(start)) else {
                return BTreeSet::new();
            };
            files.iter().filter_map(|file| self.name_from(&starts, file, anchor)).collect()
        })
    }

    /// The file's path from the start. A bare name is also looked for outside the project, but not
    /// in the folders that the project itself lies in.
    fn name_from(&self, starts: &[PathBuf; 2], file: &Path, anchor: Anchor) -> Option<String> {
        let ignores_case = self.evidence.session.ignores_case;
        let shared = |start: &PathBuf| {
            let pairs = start.iter().zip(file);
            pairs.take_while(|(a, b)| a == b || (ignores_case && a.eq_ignore_ascii_case(b))).count()
        };
        let inside = starts.iter().find(|start| shared(start) == start.iter().count());
        let outside =
            starts.iter().max_by_key(|it| shared(it)).filter(|_| anchor == Anchor::Anywhere);
        Some(names_of(&PathBuf::from_iter(file.iter().skip(shared(inside.or(outside)?)))))
    }
}

/// Where a host does not say whose tool it is, a rule for that tool of any server holds.
fn is_its_tool(pattern: &str, tool: &str) -> bool {
    let of_pattern = pattern.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
    tool.strip_prefix("mcp____")
        .zip(of_pattern)
        .is_some_and(|(name, (_, it))| wildcard::matches(it, name))
}
