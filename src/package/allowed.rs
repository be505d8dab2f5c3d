//! What a package runs or grants by the manifest's `allow`, and whether the team has agreed to it.
//!
//! `allow` says which sorts of thing a package may bring at all. Consent is given to one thing at a
//! time, as it is in one version of the package's files, and the lock keeps a digest of each.

use super::kinds::Kind;
use super::manifest::Allowance;
use crate::sha256::Digest;

#[derive(Clone)]
pub struct Allowed {
    /// Of the part that has it.
    pub kind: &'static Kind,
    pub name: String,
    /// The part's path in its package. A server or a hook has none.
    pub origin: Option<String>,
    pub allowance: Allowance,
    /// What it does, in full and in the package's own words, such as "runs `make`".
    pub action: String,
    /// Whether the lock had the team's consent to it as the command began.
    pub is_agreed: bool,
    /// A rule of a policy needs no yes to come, in any version, and needs one to go.
    pub is_a_rule: bool,
}

impl Allowed {
    /// `version` stands for the package's source, its files and its entry in a marketplace. Names
    /// are left out, so that a team can rename a part or a package without being asked again.
    pub fn digest(&self, version: Digest) -> Digest {
        let Self { kind, origin, allowance, action, .. } = self;
        let facts = match self.is_a_rule {
            true => serde_json::json!([self.name, action]),
            false => serde_json::json!([version, kind.name, origin, allowance, action]),
        };
        Digest::of(facts.to_string().as_bytes())
    }

    /// Whether both are about the same part and the same allowance, perhaps in two versions.
    pub fn is_version_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name && self.allowance == other.allowance
    }

    /// Such as "the server `db`".
    pub fn subject(&self) -> String {
        if self.is_a_rule { "a rule of the policy".into() } else { self.kind.with_name(&self.name) }
    }
}
