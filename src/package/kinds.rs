//! The kinds of part. The manifest, the lock, the engine and the reports all go by this table.

use std::cmp::Ordering;
use std::path::Path;

use super::id::check_name;
use super::load::{self, Loader};
use super::parts::Part;
use crate::fragment::SurfaceKind;
use crate::refusal::Result;

/// How the parts of a kind stand in a host's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each is an entry of a config file.
    Keyed,
    /// Each is a file or a folder with its name.
    Named,
    /// All of a package's become one text.
    Merged,
}

pub struct Kind {
    /// Its word in the lock and in JSON.
    pub name: &'static str,
    /// Its words in a sentence: for one, and for several.
    pub nouns: [&'static str; 2],
    pub surface: SurfaceKind,
    pub shape: Shape,
    /// For a kind whose parts are files or folders.
    pub listing: Option<Listing>,
}

pub struct Listing {
    /// The manifest's list of their paths.
    pub key: &'static str,
    /// Whether a path that a glob matches is such a part.
    pub is_part: fn(&Path) -> bool,
    pub load: fn(&mut Loader, &Path) -> Result<Part>,
}

pub static SERVER: Kind = Kind {
    name: "server",
    nouns: ["server", "servers"],
    surface: SurfaceKind::Mcp,
    shape: Shape::Keyed,
    listing: None,
};

pub static SKILL: Kind = Kind {
    name: "skill",
    nouns: ["Skill", "Skills"],
    surface: SurfaceKind::Skills,
    shape: Shape::Named,
    listing: Some(Listing { key: "skills", is_part: load::is_skill, load: load::skill }),
};

pub static INSTRUCTIONS: Kind = Kind {
    name: "instructions",
    nouns: ["file of instructions", "files of instructions"],
    surface: SurfaceKind::Instructions,
    shape: Shape::Merged,
    listing: Some(Listing {
        key: "instructions",
        is_part: Path::is_file,
        load: load::instructions,
    }),
};

/// A file that `instructions` lists is a rule if it is for some files only.
pub static RULE: Kind = Kind {
    name: "rule",
    nouns: ["rule", "rules"],
    surface: SurfaceKind::Rules,
    shape: Shape::Named,
    listing: None,
};

pub static SUBAGENT: Kind = Kind {
    name: "subagent",
    nouns: ["subagent", "subagents"],
    surface: SurfaceKind::Subagents,
    shape: Shape::Named,
    listing: Some(Listing { key: "subagents", is_part: load::is_document, load: load::subagent }),
};

pub static COMMAND: Kind = Kind {
    name: "command",
    nouns: ["command", "commands"],
    surface: SurfaceKind::Commands,
    shape: Shape::Named,
    listing: Some(Listing { key: "commands", is_part: load::is_document, load: load::command }),
};

/// A script by which a host runs many subagents. Only plugins bring them.
pub static WORKFLOW: Kind = Kind {
    name: "workflow",
    nouns: ["workflow", "workflows"],
    surface: SurfaceKind::Workflows,
    shape: Shape::Named,
    listing: None,
};

pub static HOOK: Kind = Kind {
    name: "hook",
    nouns: ["hook", "hooks"],
    surface: SurfaceKind::Hooks,
    shape: Shape::Keyed,
    listing: None,
};

/// A package has one at most, whose name is that of the kind.
pub static POLICY: Kind = Kind {
    name: "policy",
    nouns: ["policy", "policies"],
    surface: SurfaceKind::Policy,
    shape: Shape::Keyed,
    listing: None,
};

pub static ALL: [&Kind; 9] =
    [&SERVER, &SKILL, &INSTRUCTIONS, &RULE, &SUBAGENT, &COMMAND, &WORKFLOW, &HOOK, &POLICY];

impl Kind {
    pub fn named(name: &str) -> Option<&'static Kind> {
        ALL.into_iter().find(|kind| kind.name == name)
    }

    /// Such as "the Skill `deploy`".
    pub fn with_name(&self, name: &str) -> String {
        match *self == POLICY && name == self.name {
            true => "the policy".into(),
            false => format!("the {} `{name}`", self.nouns[0]),
        }
    }

    /// Whether a part of this kind can have the name. The error ends a sentence that begins with it.
    pub fn check_name(&self, name: &str) -> std::result::Result<(), &'static str> {
        match self.shape {
            Shape::Merged => Ok(()),
            _ if *self == COMMAND => name.split(':').try_for_each(check_name),
            _ => check_name(name),
        }
    }

    /// `None` for a surface that only lwc's own package uses.
    pub fn of_surface(surface: SurfaceKind) -> Option<&'static Kind> {
        ALL.into_iter().find(|kind| kind.surface == surface)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.surface == other.surface
    }
}

impl Eq for Kind {}

impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        self.surface.cmp(&other.surface)
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
