//! What lwc puts into other programs' files, and what each fragment is for. Plain data.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sha256::Sha256;

/// The name that hosts start lwc by.
pub const PROGRAM: &str = "lwc";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    Global,
    Local,
    Personal,
    Managed,
}

impl Location {
    pub const ALL: [Location; 4] =
        [Location::Global, Location::Local, Location::Personal, Location::Managed];
    /// The two that every adapter describes in full.
    pub const BOTH: [Location; 2] = [Location::Global, Location::Local];

    pub fn name(self) -> &'static str {
        match self {
            Location::Global => "global",
            Location::Local => "local",
            Location::Personal => "personal",
            Location::Managed => "managed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SurfaceKind {
    Mcp,
    Skills,
    Instructions,
    Lifecycle,
    Permissions,
    Rules,
    Subagents,
    Commands,
    Workflows,
    Hooks,
    Policy,
}

impl SurfaceKind {
    /// In the order in which they are laid out: a rule can add a line to the instructions.
    pub const ALL: [SurfaceKind; 11] = [
        Self::Mcp,
        Self::Skills,
        Self::Rules,
        Self::Instructions,
        Self::Lifecycle,
        Self::Permissions,
        Self::Subagents,
        Self::Commands,
        Self::Workflows,
        Self::Hooks,
        Self::Policy,
    ];

    /// Those that lwc's own package uses. Only a manifest puts anything on the others.
    pub const OWN: [SurfaceKind; 5] =
        [Self::Mcp, Self::Skills, Self::Instructions, Self::Lifecycle, Self::Permissions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Skills => "skills",
            Self::Instructions => "instructions",
            Self::Lifecycle => "lifecycle",
            Self::Permissions => "permissions",
            Self::Rules => "rules",
            Self::Subagents => "subagents",
            Self::Commands => "commands",
            Self::Workflows => "workflows",
            Self::Hooks => "hooks",
            Self::Policy => "policy",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// The surfaces that an install leaves out.
pub type Skip = BTreeSet<SurfaceKind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// For a host that rejects comments and trailing commas.
    Json,
    Jsonc,
    Toml,
    Yaml,
}

/// The keys that lead from a document's root to a value. A key may hold dots.
pub type Keys = Vec<String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fragment {
    /// A key in a map. Keys that the user adds to an object `value` are theirs and stay.
    Entry { format: Format, keys: Keys, value: Value },
    /// An item in the list at `keys`.
    Item {
        format: Format,
        keys: Keys,
        /// Set where the list holds groups, each with its items in a list under this key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        group: Option<String>,
        /// Tells our item from others, edited or not: it is a string that starts with these
        /// words, or has one as a field.
        signature: String,
        value: Value,
    },
    /// A map in the list at `keys`, known by its `name`. Keys that the user adds to it stay.
    Named { format: Format, keys: Keys, name: String, value: Value },
    /// A key that the file must have. Any value that is already there stays.
    Required { format: Format, keys: Keys, value: Value },
    /// Lines of Markdown between two marker lines.
    Block {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        start: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        end: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
    },
    /// A whole file of text.
    File {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
    },
    /// A whole file that has the bytes of another.
    Copy(FileCopy),
}

/// Receipts keep the digest of a copied file, never its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileCopy {
    pub sha256: Sha256,
    pub executable: bool,
    #[serde(skip)]
    pub bytes: Rc<Vec<u8>>,
}

impl PartialEq for FileCopy {
    fn eq(&self, other: &Self) -> bool {
        self.sha256 == other.sha256 && self.executable == other.executable
    }
}

fn owned(keys: &[&str]) -> Keys {
    keys.iter().map(|key| key.to_string()).collect()
}

impl Format {
    pub fn entry(self, keys: &[&str], value: Value) -> Fragment {
        Fragment::Entry { format: self, keys: owned(keys), value }
    }

    pub fn item(self, keys: &[&str], signature: &str, value: Value) -> Fragment {
        let signature = signature.to_string();
        Fragment::Item { format: self, keys: owned(keys), group: None, signature, value }
    }

    /// An item written in a group of its own: `keys: [{group: [value]}]`.
    pub fn grouped_item(
        self,
        keys: &[&str],
        group: &str,
        signature: &str,
        value: Value,
    ) -> Fragment {
        let (group, signature) = (Some(group.to_string()), signature.to_string());
        Fragment::Item { format: self, keys: owned(keys), group, signature, value }
    }

    pub fn required(self, keys: &[&str], value: Value) -> Fragment {
        Fragment::Required { format: self, keys: owned(keys), value }
    }
}

impl Fragment {
    /// Every word that it puts in a file, in no particular syntax.
    pub fn text(&self) -> String {
        use Fragment::*;
        match self {
            Entry { keys, value, .. } | Required { keys, value, .. } => {
                format!("{} {value}", keys.join(" "))
            }
            Named { keys, value, .. } => format!("{} {value}", keys.join(" ")),
            Item { keys, group, value, .. } => {
                format!("{} {} {value}", keys.join(" "), group.as_deref().unwrap_or(""))
            }
            Block { start, end, text } => format!("{start}\n{text}{end}"),
            File { text } => text.clone(),
            Copy(copy) => String::from_utf8_lossy(&copy.bytes).into_owned(),
        }
    }

    /// What it puts in a structured file.
    pub fn value(&self) -> Option<&Value> {
        use Fragment::*;
        match self {
            Entry { value, .. }
            | Item { value, .. }
            | Named { value, .. }
            | Required { value, .. } => Some(value),
            Block { .. } | File { .. } | Copy(_) => None,
        }
    }

    /// The same slot with another value, in a structured file; with no text, in any other.
    pub fn with_value(&self, new: Value) -> Fragment {
        use Fragment::*;
        let mut fragment = self.clone();
        match &mut fragment {
            Entry { value, .. }
            | Item { value, .. }
            | Named { value, .. }
            | Required { value, .. } => *value = new,
            Block { text, .. } => text.clear(),
            File { .. } | Copy(_) => return File { text: String::new() },
        }
        fragment
    }

    /// The slot for a message, such as `` `mcpServers.db` ``.
    pub fn subject(&self) -> String {
        use Fragment::*;
        match self {
            Entry { keys, .. } | Required { keys, .. } => format!("`{}`", keys.join(".")),
            Item { signature: name, .. } | Named { name, .. } => format!("the `{name}` item"),
            Block { start, .. } => format!("the text after `{start}`"),
            File { .. } | Copy(_) => "the file".into(),
        }
    }

    pub fn is_whole_file(&self) -> bool {
        matches!(self, Fragment::File { .. } | Fragment::Copy(_))
    }

    /// Such a key proves nothing and is worth no note: the user's own files have it too.
    pub fn is_required_key(&self) -> bool {
        matches!(self, Fragment::Required { .. })
    }

    /// Whether both take the same place in a file, as two releases' wordings of one fragment do.
    pub fn same_slot(&self, other: &Fragment) -> bool {
        use Fragment::*;
        match (self, other) {
            (Entry { keys: a, .. }, Entry { keys: b, .. })
            | (Required { keys: a, .. }, Required { keys: b, .. }) => a == b,
            (Item { keys: a, signature: x, .. }, Item { keys: b, signature: y, .. }) => {
                a == b && x == y
            }
            (Block { start: a, .. }, Block { start: b, .. }) => a == b,
            (Named { keys: a, name: x, .. }, Named { keys: b, name: y, .. }) => x == y && a == b,
            _ => self.is_whole_file() && other.is_whole_file(),
        }
    }
}

/// A map or list that was missing or empty until a fragment went into it, and goes back to that.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CreatedContainer {
    pub keys: Keys,
    /// How the empty value was spelled (`{ }`, `null`); `None` if there was none.
    pub spelling: Option<String>,
}
