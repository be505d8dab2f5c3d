//! A `[packages.NAME]` table of the manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::de::{self, Fault};
use crate::package::accepted::Accepted;
use crate::package::source::{Address, bare_address, inner_path, is_reference};
use crate::package::template::Template;
use crate::package::{PackageId, PartId, Selector, check_name, literal_secrets};
use crate::sha256::Digest;

/// What a package may bring only with the team's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    Servers,
    Hooks,
    Permissions,
    /// The keys of its policy that limit the manifest.
    Policy,
}

impl Allowance {
    pub const ALL: [Self; 4] = [Self::Servers, Self::Hooks, Self::Permissions, Self::Policy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Servers => "servers",
            Self::Hooks => "hooks",
            Self::Permissions => "permissions",
            Self::Policy => "policy",
        }
    }
}

/// A package as a manifest asks for it. It is serialised as its table.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dependency {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub line: usize,
    /// The `[audit]` of the project's or the user's manifest, never a package's own.
    #[serde(skip)]
    pub accepted: Vec<Accepted>,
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
    pub only: Option<BTreeSet<Selector>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub except: BTreeSet<Selector>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<Selector, String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub allow: BTreeSet<Allowance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hosts: Option<Vec<String>>,
    /// The values of the options that a plugin declares, which may refer to variables.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
}

impl Dependency {
    pub(super) fn read(name: &str, table: &serde_json::Value) -> de::Result<Self> {
        check_package_name(name)
            .map_err(|cause| Fault::new(format!("a package's name {cause}"), "Give it another"))?;
        let mut dependency = Self { name: name.into(), ..de::read(table)? };
        for (old, new) in &dependency.rename {
            check_name(new).map_err(|cause| {
                let cause = format!("the new name of `{old}` {cause}");
                Fault::new(cause, "Give it another").at(&old.to_string()).at("rename")
            })?;
        }
        for (key, value) in &dependency.options {
            check_option(key, value).map_err(|cause| {
                let cause = format!("the option `{key}` {cause}");
                Fault::new(cause, "Write `${NAME}` for a variable's value").at(key).at("options")
            })?;
        }
        dependency.check_source().map_err(|(key, cause)| {
            Fault::new(format!("`{key}` of `{name}` {cause}"), "Change it").at(key)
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

    pub fn takes(&self, part: &PartId) -> bool {
        let names_it = |list: &BTreeSet<Selector>| list.iter().any(|selector| selector.fits(part));
        !names_it(&self.except) && self.only.as_ref().is_none_or(names_it)
    }

    /// Where several entries of `rename` fit the part, the most precise one counts.
    pub fn new_name(&self, part: &PartId) -> Option<&str> {
        let fitting = self.rename.iter().filter_map(|(old, new)| Some((old.precision(part)?, new)));
        fitting.max().map(|(_, new)| new.as_str())
    }

    /// Every selector of its lists.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.only.iter().flatten().chain(&self.except).chain(self.rename.keys())
    }

    /// Stops taking one of the `offered` parts, and goes on taking its namesakes.
    pub fn leave_out(&mut self, part: &PartId, offered: &[PartId]) {
        match &mut self.only {
            Some(only) => exempt(only, part, offered),
            None => drop(self.except.insert(part.selector_among(offered.iter()))),
        }
    }

    /// Takes one of the `offered` parts out of `except`, and leaves its namesakes there.
    pub fn take_back(&mut self, part: &PartId, offered: &[PartId]) {
        exempt(&mut self.except, part, offered);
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

fn check_option(key: &str, value: &str) -> std::result::Result<(), &'static str> {
    let is_text = Template::parse(value)?.as_literal().is_some();
    let is_secret = is_text && literal_secrets::is_certainly_in(key, &value.into());
    if is_secret { Err("is a secret") } else { Ok(()) }
}

/// Rewrites a list so that it names the same of the `offered` parts, except for `part`.
fn exempt(list: &mut BTreeSet<Selector>, part: &PartId, offered: &[PartId]) {
    let fitting: Vec<_> = list.iter().filter(|selector| selector.fits(part)).cloned().collect();
    list.retain(|selector| !fitting.contains(selector));
    let namesakes =
        offered.iter().filter(|other| *other != part && fitting.iter().any(|it| it.fits(other)));
    list.extend(namesakes.map(|other| other.selector_among(offered.iter())));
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
