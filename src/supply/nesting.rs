//! Packages that a package brings with it.

use std::collections::BTreeSet;

use crate::package::Selector;
use crate::package::manifest::Dependency;
use crate::refusal::{Refusal, Result};

/// How far a package's own packages are followed, and how many a manifest may come to.
pub const MAX_DEPTH: usize = 4;
const MAX_PACKAGES: usize = 1000;

/// False where another has brought the same package already, as the manifest itself may have.
/// `parents` are the packages that led to it, outermost first.
pub fn is_new(
    dependency: &Dependency,
    parents: &[Dependency],
    seen: &[Dependency],
) -> Result<bool> {
    let way = || {
        parents
            .iter()
            .chain([dependency])
            .map(|step| step.name.as_str())
            .collect::<Vec<_>>()
            .join(" → ")
    };
    let namesake =
        seen.iter().find(|other| other.name.to_lowercase() == dependency.name.to_lowercase());
    if dependency.git.is_some() && parents.iter().any(|parent| parent.has_source_of(dependency)) {
        Err(Refusal::general(
            format!("a cycle of packages, {}", way()),
            "Ask its author to break it",
        ))
    } else if parents.len() > MAX_DEPTH || seen.len() >= MAX_PACKAGES {
        Err(Refusal::general(
            format!(
                "{} goes past the limit of {MAX_DEPTH} levels or {MAX_PACKAGES} packages",
                way()
            ),
            "Take fewer",
        ))
    } else if namesake.is_some_and(|other| !other.has_source_of(dependency) || parents.is_empty()) {
        Err(Refusal::general(
            format!("another package has the name of {}", way()),
            "Give yours another name",
        ))
    } else {
        Ok(namesake.is_none())
    }
}

/// A package's own package, within what the team has chosen of the outer one. It is allowed nothing.
pub fn narrowed(own: Dependency, outer: &Dependency) -> Dependency {
    let only = match (own.only, &outer.only) {
        (Some(own), Some(outer)) => {
            let within = |these: &BTreeSet<Selector>, those: &BTreeSet<Selector>| -> BTreeSet<_> {
                these
                    .iter()
                    .filter(|it| those.iter().any(|that| it.is_within(that)))
                    .cloned()
                    .collect()
            };
            Some(&within(&own, outer) | &within(outer, &own))
        }
        (own, outer) => own.or(outer.clone()),
    };
    let hosts = match (own.hosts, &outer.hosts) {
        (Some(own), Some(outer)) => {
            Some(own.into_iter().filter(|host| outer.contains(host)).collect())
        }
        (own, outer) => own.or(outer.clone()),
    };
    let rename = own.rename.into_iter().chain(outer.rename.clone()).collect();
    Dependency {
        only,
        hosts,
        rename,
        except: &own.except | &outer.except,
        allow: BTreeSet::new(),
        accepted: outer.accepted.clone(),
        ..own
    }
}
