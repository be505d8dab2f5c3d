//! The audit's checks, and the findings that a manifest's `[audit]` accepts.

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use crate::nearest::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Check {
    pub level: Level,
    pub id: &'static str,
    /// What it finds, for a list of rules.
    pub finds: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Check {
    pub const HIDDEN_TEXT: Self =
        Self::error("hidden-text", "Characters that a model reads and a reviewer does not see");
    pub const SECRET: Self = Self::error("secret", "A literal secret in a file that git tracks");
    pub const REDIRECTED_MODEL: Self = Self::error(
        "redirected-model",
        "A project's setting that sends the model's traffic elsewhere",
    );
    pub const GUARD_OFF: Self =
        Self::error("guard-off", "A setting that switches a guard or the policy off");
    pub const NOT_ALLOWED: Self =
        Self::error("not-allowed", "A source or a server outside the policy");
    pub const POLICY_MISSING: Self = Self::error(
        "policy-missing",
        "A rule or a package that the policy has and the project lacks",
    );
    pub const UNREADABLE: Self =
        Self::error("unreadable", "A file that a host loads and the audit cannot read");
    pub const BROAD_PERMISSION: Self = Self::warning(
        "broad-permission",
        "A committed grant of the whole shell, all servers or a bypass",
    );
    pub const UNPINNED_SERVER: Self =
        Self::warning("unpinned-server", "A server that is fetched with no version");
    pub const UNMANAGED: Self = Self::warning(
        "unmanaged",
        "Something committed that runs by itself and that no manifest lists",
    );
    pub const OVER_BUDGET: Self =
        Self::warning("over-budget", "Skills or instructions that a host will cut or leave out");
    pub const DUPLICATE: Self = Self::warning("duplicate", "A part that a host gets twice");
    pub const DEAD_LINK: Self = Self::warning("dead-link", "A link or a name that leads nowhere");

    pub const ALL: [Self; 13] = [
        Self::HIDDEN_TEXT,
        Self::SECRET,
        Self::REDIRECTED_MODEL,
        Self::GUARD_OFF,
        Self::NOT_ALLOWED,
        Self::POLICY_MISSING,
        Self::UNREADABLE,
        Self::BROAD_PERMISSION,
        Self::UNPINNED_SERVER,
        Self::UNMANAGED,
        Self::OVER_BUDGET,
        Self::DUPLICATE,
        Self::DEAD_LINK,
    ];

    const fn error(id: &'static str, finds: &'static str) -> Self {
        Self { level: Level::Error, id, finds }
    }

    const fn warning(id: &'static str, finds: &'static str) -> Self {
        Self { level: Level::Warning, id, finds }
    }
}

/// `CHECK:PATH`, where the path may be a glob or a folder.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Accepted {
    check: Check,
    path: String,
    glob: GlobMatcher,
}

impl Accepted {
    /// `path` is from the project's root, with `/`.
    pub fn covers(&self, check: Check, path: &str) -> bool {
        let is_above = |folder: &std::path::Path| folder.as_os_str() == self.path.as_str();
        self.check == check
            && (self.glob.is_match(path) || std::path::Path::new(path).ancestors().any(is_above))
    }
}

impl PartialEq for Accepted {
    fn eq(&self, other: &Self) -> bool {
        self.check == other.check && self.path == other.path
    }
}

impl TryFrom<String> for Accepted {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (id, path) = text
            .split_once(':')
            .filter(|(_, path)| !path.is_empty())
            .ok_or("takes items such as `unpinned-server:.mcp.json`")?;
        let check = Check::ALL.into_iter().find(|check| check.id == id).ok_or_else(|| {
            format!("names no check `{id}`{}", did_you_mean(id, Check::ALL.iter().map(|it| it.id)))
        })?;
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(path).backslash_escape(true).build();
        let glob =
            glob.map_err(|error| format!("has a path that is not a glob: {}", error.kind()))?;
        Ok(Self { check, path: path.into(), glob: glob.compile_matcher() })
    }
}
