//! What an adapter tells the inventory and the audit beyond its surfaces: the host's settings that
//! run, grant or redirect something, and how much of each part its model gets with every request.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::site::Site;
use crate::fragment::SurfaceKind;
use crate::package::document::Document;

/// What a host can load. Those that run by themselves come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemKind {
    Hook,
    Server,
    Plugin,
    Instructions,
    Rule,
    Skill,
    Subagent,
    Command,
}

impl ItemKind {
    pub fn runs_by_itself(self) -> bool {
        self <= Self::Plugin
    }

    /// `None` for a plugin, which lwc never installs as such.
    pub fn surface(self) -> Option<SurfaceKind> {
        Some(match self {
            Self::Hook => SurfaceKind::Hooks,
            Self::Server => SurfaceKind::Mcp,
            Self::Plugin => return None,
            Self::Instructions => SurfaceKind::Instructions,
            Self::Rule => SurfaceKind::Rules,
            Self::Skill => SurfaceKind::Skills,
            Self::Subagent => SurfaceKind::Subagents,
            Self::Command => SurfaceKind::Commands,
        })
    }
}

pub struct Loading {
    pub settings: &'static [Settings],
    /// What the host reads and a committed install never writes, as a table spells paths: folders
    /// of Markdown files, a project's single files, and as a hook a script that it runs.
    pub other_places: &'static [(ItemKind, &'static str)],
    /// The files in a Skill's folder that make it a plugin, or from which the host starts servers.
    pub beside_skills: &'static [(ItemKind, &'static str)],
    /// Whether it runs a Skill's ``!`command` `` before the model sees the text.
    pub runs_commands_in_skills: bool,
    /// The plugins that the user has installed and switched on.
    pub plugins: fn(&Site) -> Vec<Plugin>,
    /// Whether it also finds a Skill in a folder of folders of Skills.
    pub finds_nested_skills: bool,
    pub share: fn(&Offer) -> Share,
    /// The characters that the host puts before the first part of a kind.
    pub preambles: &'static [(ItemKind, usize)],
    pub caps: fn(&Site) -> Vec<Cap>,
}

impl Loading {
    pub const USUAL: Self = Self {
        settings: &[],
        other_places: &[],
        beside_skills: &[],
        runs_commands_in_skills: false,
        plugins: |_| Vec::new(),
        finds_nested_skills: false,
        share: usual_share,
        preambles: &[],
        caps: |_| Vec::new(),
    };
}

pub struct Settings {
    /// As a table spells paths. Only those that start with a placeholder count for the user.
    pub files: &'static [&'static str],
    /// Spaces part the keys of a path, and `?` is any key of a map or any item of a list.
    pub keys: &'static [(&'static str, Effect)],
}

#[derive(Clone, Copy)]
pub enum Effect {
    /// It holds hooks by their events.
    Hooks,
    /// It is a server, with its key as the name.
    Server,
    /// It is a command that the host runs by itself.
    Runs,
    /// It names a plugin, or switches on the one that its key names.
    Enables,
    /// It names a file of instructions.
    Includes,
    /// It is a subagent or a command, with its key as the name.
    Defines(ItemKind),
    /// With one of these values, the host runs any command or any server without asking.
    Grants(&'static [&'static str]),
    /// It is an address that gets the model's traffic. The function is given the whole file and the
    /// key that `?` stood for, and says whether the address is in use.
    Redirects(fn(&Value, &str) -> bool),
}

impl Effect {
    pub const GRANTS_IF_TRUE: Self = Self::Grants(&["true"]);
    pub const REDIRECTS: Self = Self::Redirects(|_, _| true);
}

/// The rules, in the syntax that most hosts share, which allow every command or every server.
pub const BROAD_RULES: &[&str] = &[
    "*",
    "Bash",
    "Bash(*)",
    "Bash(:*)",
    "Bash(*:*)",
    "Bash(**)",
    "Bash(bash:*)",
    "Bash(bash *)",
    "Bash(sh:*)",
    "Bash(sh *)",
    "PowerShell",
    "PowerShell(*)",
    "Shell",
    "Shell(*)",
    "mcp__*",
    "run_shell_command",
    "ShellTool",
];

/// A folder with `skills`, `commands`, `agents`, `hooks/hooks.json` and `.mcp.json`.
pub struct Plugin {
    pub folder: PathBuf,
}

/// A part that is text, as the host finds it.
pub struct Offer<'a> {
    pub site: &'a Site<'a>,
    pub kind: ItemKind,
    pub name: &'a str,
    pub file: &'a Path,
    /// The file's path from the folder of such parts.
    pub inside: &'a Path,
    pub document: &'a Document,
}

/// What a part adds to every request.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub chars: usize,
    /// The host's limit for one part, if this one is longer.
    pub cut_at: Option<usize>,
}

impl Share {
    pub fn of(chars: usize) -> Self {
        Self { chars, cut_at: None }
    }

    /// `chars` of the part's own, of which the host takes only `limit`, and `frame` of the host's.
    pub fn up_to(limit: usize, chars: usize, frame: usize) -> Self {
        Self { chars: chars.min(limit) + frame, cut_at: (chars > limit).then_some(limit) }
    }
}

/// The most that a host takes of some kinds together.
pub struct Cap {
    pub kinds: &'static [ItemKind],
    pub chars: usize,
    /// The user's own parts do not count against it.
    pub is_for_the_project: bool,
    /// What the host does past it, after the host's name.
    pub effect: &'static str,
}

/// Most hosts send instructions whole, and list each Skill and subagent with its description.
pub fn usual_share(offer: &Offer) -> Share {
    let listed = offer.name.len() + offer.document.text("description").len();
    Share::of(match offer.kind {
        ItemKind::Instructions => offer.document.body.len(),
        ItemKind::Skill => listed + offer.file.as_os_str().len(),
        ItemKind::Subagent => listed,
        _ => 0,
    })
}
