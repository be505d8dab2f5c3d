//! A package's name, and the names of files and markers that follow from it.

use std::cmp::Ordering;

use serde::{Deserialize, Deserializer, Serialize};

use crate::fragment::Fragment;
use crate::interned;

const MARKER_HEAD: &str = "<!-- lwc:";
const ROOT: &str = "root";
const MAX_NAME_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct PackageId(&'static str);

impl PackageId {
    /// lwc's own, built in.
    pub const LWC: Self = Self("lwc");
    /// The parts that a manifest lists itself.
    pub const TEAM: Self = Self("team");
    /// The same for a personal manifest, beside whose parts the team's keep their name.
    pub const PERSONAL: Self = Self("personal");

    pub fn named(name: &str) -> Self {
        Self(interned::name(name))
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    pub fn is_a_manifests_own(self) -> bool {
        self == Self::TEAM || self == Self::PERSONAL
    }

    /// What a folder of a monorepo calls this package of the root's: `root` for the root's own parts.
    pub fn in_a_folder(self) -> Self {
        if self == Self::TEAM { Self(ROOT) } else { Self::named(&format!("{ROOT}.{}", self.0)) }
    }

    /// Whether this is such a name.
    pub fn is_roots(self) -> bool {
        self.0.split('.').next() == Some(ROOT)
    }

    /// The stem of the files that hold this package's instructions and nothing else.
    pub fn file_stem(self) -> String {
        if self == Self::LWC { self.0.into() } else { format!("lwc-{}", self.0) }
    }

    /// Whether some package's instructions could have this stem.
    pub fn is_file_stem(stem: &str) -> bool {
        stem == Self::LWC.0 || stem.starts_with("lwc-")
    }

    /// The lines around this package's instructions in a file of the user's.
    pub fn markers(self) -> [String; 2] {
        let name = if self == Self::LWC { String::new() } else { format!("{}:", self.0) };
        ["start", "end"].map(|side| format!("{MARKER_HEAD}{name}{side} -->"))
    }

    pub fn block(self, text: &str) -> Fragment {
        let [start, end] = self.markers();
        Fragment::Block { start, end, text: text.into() }
    }

    /// The packages whose start markers stand in `text`.
    pub fn with_blocks_in(text: &str) -> Vec<Self> {
        let package = |after_head: &str| match after_head.split_once("start -->")?.0 {
            "" => Some(Self::LWC),
            name => name.strip_suffix(':').filter(|name| check_name(name).is_ok()).map(Self::named),
        };
        text.split(MARKER_HEAD).skip(1).filter_map(package).collect()
    }

    /// lwc's own comes first in a file, then the team's, then the others by name.
    fn rank(self) -> (bool, bool, &'static str) {
        (self != Self::LWC, self != Self::TEAM, self.0)
    }
}

/// Receipts from before there were packages are all about lwc's own.
impl Default for PackageId {
    fn default() -> Self {
        Self::LWC
    }
}

impl Ord for PackageId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for PackageId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'d> Deserialize<'d> for PackageId {
    fn deserialize<D: Deserializer<'d>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input).map(|name| Self::named(&name))
    }
}

/// A name becomes a file's or a folder's, so it must be one path component on every system. The
/// error ends a sentence that begins with the name.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = stem.len() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(|c: char| c.is_ascii_digit());
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        Err("is empty, or longer than 128 bytes")
    } else if name.contains(|c: char| {
        "/\\:*?\"<>|".contains(c) || crate::text::is_unprintable(c) || c.is_control()
    }) {
        Err("has a character that a file's name cannot have on every system")
    } else if name.starts_with(' ') || name.ends_with(['.', ' ']) {
        Err("begins with a space, or ends in a space or a dot")
    } else if is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str()) {
        Err("is the name of a device on Windows")
    } else if name.eq_ignore_ascii_case(".git") {
        Err("is the name of git's folder")
    } else {
        Ok(())
    }
}
