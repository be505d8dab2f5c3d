//! The phrases for hosts, parts and packages that all reports share.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Change, Extent, Loss};
use crate::fragment::SurfaceKind;
use crate::package::{Kind, Package};
use crate::text::{and, some_of};

/// How much a report spells out.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    /// A long list gives its first names and a number.
    #[default]
    Brief,
    /// Every part, file and warning is named.
    Verbose,
}

impl Detail {
    pub fn of_flag(is_verbose: bool) -> Self {
        if is_verbose { Self::Verbose } else { Self::Brief }
    }

    pub fn list(self, names: &[impl AsRef<str>]) -> String {
        match self {
            Self::Brief => some_of(names),
            Self::Verbose => names.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", "),
        }
    }

    /// A few hosts by name, and more by their number.
    pub fn hosts(self, names: &[&str]) -> String {
        if self == Self::Brief && names.len() > 3 {
            format!("{} hosts", names.len())
        } else {
            and(names)
        }
    }

    /// Such as "the Skill deploy", or "6 servers (a, b, c, d and 2 more)".
    pub fn parts(self, surface: SurfaceKind, names: &[impl AsRef<str>]) -> String {
        let nouns = Kind::of_surface(surface).map_or([surface.name(); 2], |kind| kind.nouns);
        match names {
            [] => format!("the {}", surface.name()),
            [_] if surface == SurfaceKind::Policy => "the policy".into(),
            [name] => format!("the {} {}", nouns[0], name.as_ref()),
            _ => format!("{} {} ({})", names.len(), nouns[1], self.list(names)),
        }
    }

    /// The sentence on what these hosts do not get.
    pub fn loss(self, loss: &Loss, hosts: &[&str]) -> String {
        let noun = Kind::of_surface(loss.surface)
            .map_or(loss.surface.name(), |kind| kind.nouns[usize::from(loss.parts.len() > 1)]);
        let names: Vec<_> = loss.parts.iter().map(|name| format!("`{name}`")).collect();
        let parts = match loss.surface {
            SurfaceKind::Policy => format!("the {noun}"),
            _ => format!("the {noun} {}", self.list(&names)),
        };
        match (&loss.extent, hosts) {
            (Extent::Whole(why), [host]) => format!("Left out: {parts}. {host} {why}."),
            (Extent::Whole(why), _) => format!("Left out: {parts}. Each of {} {why}.", and(hosts)),
            (Extent::Without(lost), _) => {
                let verb = if hosts.len() > 1 { "get" } else { "gets" };
                format!("{} {verb} {parts} without {}.", and(hosts), lost.join(", without "))
            }
        }
    }
}

/// A package's name, with its commit and its ref.
pub fn title(package: &Package) -> String {
    let Some(pin) = &package.pin else { return package.id.name().into() };
    let reference = pin.reference.as_ref().map(|reference| format!(" ({reference})"));
    format!("{} at {}{}", package.id.name(), pin.short_commit(), reference.unwrap_or_default())
}

/// Such as "14 Skills and 1 hook".
pub fn counted(surfaces: impl Iterator<Item = SurfaceKind>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    surfaces.for_each(|surface| *counts.entry(surface).or_default() += 1);
    let count = |(surface, count)| {
        Some(format!("{count} {}", Kind::of_surface(surface)?.nouns[usize::from(count > 1)]))
    };
    and(&counts.into_iter().filter_map(count).collect::<Vec<_>>())
}

pub fn effect(change: &Change) -> &'static str {
    match (&change.before, &change.after) {
        (None, _) => "created",
        (_, None) => "deleted",
        _ => "edited",
    }
}

/// Each distinct key with the distinct values that it came with, in the order of first mention. This
/// is how what several hosts have in common is said once.
pub fn grouped<K: Clone + Ord, V: Clone + Ord>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut positions, mut groups) = (BTreeMap::new(), Vec::new());
    let mut seen = BTreeSet::new();
    for (key, value) in pairs {
        let position = *positions.entry(key.clone()).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        if seen.insert((position, value.clone())) {
            groups[position].1.push(value);
        }
    }
    groups
}
