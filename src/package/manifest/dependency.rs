//! A `[packages.NAME]` table of the manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::node::Node;
use crate::package::source::{Address, bare_address, inner_path, is_reference};
use crate::package::{PackageId, check_name};
use crate::refusal::Result;
use crate::sha256::Digest;

const KEYS: [&str; 9] =
    ["git", "ref", "path", "plugin", "only", "except", "rename", "allow", "hosts"];

/// What a package may bring only with the team's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    Servers,
    Hooks,
    Permissions,
}

impl Allowance {
    pub const ALL: [Self; 3] = [Self::Servers, Self::Hooks, Self::Permissions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Servers => "servers",
            Self::Hooks => "hooks",
            Self::Permissions => "permissions",
        }
    }
}

/// A package as a manifest asks for it. It is serialised as its table.
#[derive(Clone, Default, Serialize)]
pub struct Dependency {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<String>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// A folder of the repository; without `git`, one of the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub except: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub allow: BTreeSet<Allowance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hosts: Option<Vec<String>>,
}

impl Dependency {
    /// `hosts` is read by the caller, which knows the manifest's own.
    pub(super) fn read(node: &Node, hosts: Option<Vec<String>>) -> Result<Self> {
        let name = node.name();
        check_package_name(name).map_err(|cause| {
            node.refusal(format!("a package's name {cause}"), "Give it another")
        })?;
        node.refuse_unknown_keys(&KEYS)?;
        let text = |key| {
            node.key(key).is_given().then(|| node.key(key).text().map(String::from)).transpose()
        };
        let names = |key| {
            node.key(key)
                .items()?
                .iter()
                .map(|item| item.text().map(String::from))
                .collect::<Result<BTreeSet<_>>>()
        };
        let allowance = |item: &Node| {
            Ok(Allowance::ALL[item.one_of("allowance", &Allowance::ALL.map(Allowance::name))?])
        };
        let new_name = |member: &Node| match check_name(member.text()?) {
            Ok(()) => Ok((member.name().to_string(), member.text()?.to_string())),
            Err(cause) => Err(member.refusal(
                format!("the new name of `{}` {cause}", member.name()),
                "Give it another",
            )),
        };
        let mut dependency = Self {
            name: name.into(),
            line: node.line(),
            git: text("git")?,
            reference: text("ref")?,
            path: text("path")?,
            plugin: text("plugin")?,
            only: node.key("only").is_given().then(|| names("only")).transpose()?,
            except: names("except")?,
            rename: node.key("rename").members()?.iter().map(new_name).collect::<Result<_>>()?,
            allow: node.key("allow").items()?.iter().map(allowance).collect::<Result<_>>()?,
            hosts,
        };
        dependency.check_source().map_err(|(key, cause)| {
            node.key(key).refusal(format!("`{key}` of `{name}` {cause}"), "Change it")
        })?;
        Ok(dependency)
    }

    /// The error is the key at fault, and the end of a sentence that begins with it.
    pub fn check_source(&mut self) -> std::result::Result<(), (&'static str, &'static str)> {
        let Some(git) = &self.git else {
            return match (&self.path, &self.reference) {
                (None, _) => Err(("git", "is missing, and so is `path`")),
                (_, Some(_)) => Err(("ref", "needs `git`")),
                (Some(_), None) => Ok(()),
            };
        };
        Address::of(git).map_err(|cause| ("git", cause))?;
        if !self.reference.as_deref().is_none_or(is_reference) {
            return Err(("ref", "is no branch, tag or commit"));
        }
        let path = inner_path(self.path.as_deref().unwrap_or_default())
            .ok_or(("path", "is no folder inside the repository"))?;
        self.path = Some(path).filter(|path| !path.is_empty());
        Ok(())
    }

    pub fn id(&self) -> PackageId {
        PackageId::named(&self.name)
    }

    pub fn takes(&self, part: &str) -> bool {
        !self.except.contains(part) && self.only.as_ref().is_none_or(|only| only.contains(part))
    }

    pub fn has_source_of(&self, other: &Self) -> bool {
        self.git.as_deref().map(bare_address) == other.git.as_deref().map(bare_address)
            && self.path == other.path
            && self.plugin == other.plugin
    }

    pub fn to_table(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// By which a lock tells, with no copy of the package at hand, that the manifest asks the same.
    pub fn digest(&self) -> Digest {
        Digest::of(self.to_table().to_string().as_bytes())
    }
}

/// A package's name also stands in markers and in file names of lwc's. The error ends a sentence.
pub fn check_package_name(name: &str) -> std::result::Result<(), &'static str> {
    check_name(name)?;
    if [PackageId::LWC.name(), PackageId::TEAM.name(), "agents"]
        .contains(&name.to_lowercase().as_str())
    {
        Err("is taken by lwc itself")
    } else if name.contains("--") || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        Err("may have only letters, digits, `_`, `.` and single hyphens")
    } else {
        Ok(())
    }
}
