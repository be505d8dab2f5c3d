//! A part's identity, and the one way in which people name parts: in `only`, `except` and `rename`,
//! and to `remove`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::id::PackageId;
use super::kinds::{self, Kind};
use crate::nearest::did_you_mean;
use crate::refusal::{Refusal, Result};

/// What tells a part from every other. Two kinds may share a name, and so may two packages' hooks.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId {
    pub package: PackageId,
    pub kind: &'static Kind,
    /// A command's name has its folders, as in `db:reset`.
    pub name: String,
}

impl PartId {
    pub fn new(package: PackageId, kind: &'static Kind, name: &str) -> Self {
        Self { package, kind, name: name.into() }
    }

    /// Its name without a command's folders.
    fn short_name(&self) -> &str {
        let folders = self.name.rsplit_once(':').filter(|_| *self.kind == kinds::COMMAND);
        folders.map_or(&self.name, |(_, name)| name)
    }

    /// The shortest selector that fits this part and none of the `others`, which may include it.
    pub fn selector_among<'p>(&self, others: impl Iterator<Item = &'p Self> + Clone) -> Selector {
        let with_kind = format!("{}:{}", self.kind.name, self.name);
        let with_package = format!("{}:{with_kind}", self.package.name());
        let is_its_own = |selector: &Selector| {
            selector.fits(self)
                && !others.clone().any(|other| other != self && selector.fits(other))
        };
        let shorter = [self.name.clone(), with_kind].map(Selector).into_iter().find(is_its_own);
        shorter.unwrap_or(Selector(with_package))
    }
}

/// `NAME`, `KIND:NAME` or `PACKAGE:KIND:NAME`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Selector(String);

/// How much of a part's identity a selector spells out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// `reset` for the command `db:reset`. Manifests from before commands had folders name it so.
    WithoutFolders,
    Name,
    KindAndName,
    Whole,
}

impl Selector {
    pub fn fits(&self, part: &PartId) -> bool {
        self.precision(part).is_some()
    }

    /// `None` if it does not fit the part.
    pub fn precision(&self, part: &PartId) -> Option<Precision> {
        let is_kind_and_name =
            |text: &str| text.split_once(':') == Some((part.kind.name, &part.name));
        let Some((first, rest)) = self.0.split_once(':') else {
            return if self.0 == part.name {
                Some(Precision::Name)
            } else {
                (self.0 == part.short_name()).then_some(Precision::WithoutFolders)
            };
        };
        if is_kind_and_name(&self.0) {
            Some(Precision::KindAndName)
        } else if first == part.package.name() && is_kind_and_name(rest) {
            Some(Precision::Whole)
        } else {
            // `skill:x` is the Skill, also beside a command `x` in a folder named `skill`.
            (self.0 == part.name && Kind::named(first).is_none()).then_some(Precision::Name)
        }
    }

    /// On the command line, a selector must mean one part. `None` if it fits none.
    pub fn the_one_of<'p>(
        &self,
        parts: impl Iterator<Item = &'p PartId> + Clone,
    ) -> Result<Option<&'p PartId>> {
        let fitting: BTreeSet<_> = parts.clone().filter(|part| self.fits(part)).collect();
        if fitting.len() <= 1 {
            return Ok(fitting.first().copied());
        }
        let names = fitting.iter().map(|part| format!("`{}`", part.selector_among(parts.clone())));
        Err(Refusal::general(
            format!("several things are called `{self}`"),
            format!("Name one of {}", names.collect::<Vec<_>>().join(", ")),
        ))
    }

    /// Whether it only says more precisely what `other` says, as `skill:x` does of `x`.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.strip_suffix(&other.0).is_some_and(|lead| lead.is_empty() || lead.ends_with(':'))
    }

    /// The end of a message about a selector that fits none of these parts.
    pub fn did_you_mean<'p>(&self, parts: impl Iterator<Item = &'p PartId>) -> String {
        let after_kind = self.0.split_once(':').filter(|(first, _)| Kind::named(first).is_some());
        let name = after_kind.map_or(self.0.as_str(), |(_, name)| name);
        let parts: Vec<_> = parts.collect();
        match parts.iter().find(|part| part.name == name) {
            Some(part) => format!("; did you mean `{}:{name}`?", part.kind.name),
            None => did_you_mean(name, parts.iter().map(|part| part.name.as_str())),
        }
    }
}

impl From<&str> for Selector {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// A part's name where there are no folders: `db-reset` for the command `db:reset`.
pub fn flat_name(name: &str) -> String {
    name.replace(':', "-")
}
