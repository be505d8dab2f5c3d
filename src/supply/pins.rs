//! Which of the lock's pins holds for a package, and what the team has agreed to under it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::git::is_commit_id;
use crate::package::kinds::Shape;
use crate::package::lock::{Lock, LockedPart, Pin};
use crate::package::manifest::Dependency;
use crate::package::source::bare_address;
use crate::package::{Allowed, Package, PackageId, kinds};
use crate::sha256::Digest;

/// The number of digits from which a `ref` is certainly a commit's id, and no branch's name.
const WHOLE_ID_DIGITS: usize = 40;

/// After a merge the lock may have two pins for a package, and the first is this branch's.
pub fn pin_for<'l>(lock: &'l Lock, dependency: &Dependency) -> Option<&'l Pin> {
    lock.pins.iter().find(|pin| pin.package == dependency.id() && answers(pin, dependency))
}

/// Whether the pin is of the repository and the ref that the manifest names.
pub fn answers(pin: &Pin, dependency: &Dependency) -> bool {
    let names_another_commit = dependency.reference.as_ref().is_some_and(|given| {
        given.len() >= WHOLE_ID_DIGITS
            && is_commit_id(given)
            && !given.eq_ignore_ascii_case(&pin.commit)
    });
    pin.git.as_deref().map(bare_address) == dependency.git.as_deref().map(bare_address)
        && pin.reference == dependency.reference
        && !names_another_commit
}

/// The lock's pins and parts, under the names that the manifest gives their packages now. A pin
/// whose table is gone passes to a new table with the same source, so that renaming moves nothing.
pub fn with_renamed_tables(lock: &Lock, dependencies: &[Dependency]) -> Lock {
    let mut lock = lock.inputs();
    for dependency in dependencies.iter().filter(|dependency| dependency.git.is_some()) {
        if pin_for(&lock, dependency).is_some() {
            continue;
        }
        let is_orphan = |pin: &&Pin| {
            let is_in_use = |other: &Dependency| other.id() == pin.package && answers(pin, other);
            pin.parent.is_none() && answers(pin, dependency) && !dependencies.iter().any(is_in_use)
        };
        let orphans = lock.pins.iter().filter(is_orphan);
        let Some(closest) = orphans.min_by_key(|pin| pin.request != dependency.digest()) else {
            continue;
        };
        // The two names change places, as the manifest's tables may have.
        let (old, new) = (closest.package, dependency.id());
        let renamed = |id: PackageId| match id {
            _ if id == old => new,
            _ if id == new => old,
            _ => id,
        };
        for pin in &mut lock.pins {
            pin.package = renamed(pin.package);
            pin.parent = pin.parent.map(renamed);
        }
        let parts = std::mem::take(&mut lock.parts).into_iter();
        lock.parts =
            parts.map(|part| LockedPart { package: renamed(part.package), ..part }).collect();
    }
    lock
}

/// Gives the package's new pin the digests of all that it is allowed, and marks which of those the
/// lock has already. The CLI asks about the rest before anything is written.
///
/// `entry` is the package's entry in a marketplace, which may itself name hooks and servers.
/// `borrowed` is what its symbolic links take from elsewhere in that marketplace.
pub fn weigh_consent(
    package: &mut Package,
    entry: Option<&Value>,
    borrowed: &BTreeMap<String, Digest>,
    lock: &Lock,
) {
    let Some(pin) = &mut package.pin else {
        // A folder of the project is reviewed with the project, as the manifest's own hooks are.
        return package.allowed.iter_mut().for_each(|allowed| allowed.is_agreed = true);
    };
    let source = pin.git.as_deref().map(bare_address);
    let version = json!([source, pin.folder, pin.content, entry, borrowed]);
    let version = Digest::of(version.to_string().as_bytes());
    let digests: BTreeSet<_> = package.allowed.iter().map(|it| it.digest(version)).collect();
    if let Some(earlier) = &package.earlier_pin {
        let has_moved = !earlier.is_of_the_same_files(pin) || !earlier.has_source_of(pin);
        let listed = || lock.parts.iter().filter(|part| part.package == package.id);
        for allowed in package.allowed.iter_mut().filter(|allowed| !allowed.is_a_rule) {
            allowed.is_agreed = match &earlier.consent {
                Some(agreed) => agreed.contains(&allowed.digest(version)),
                None => {
                    !has_moved && was_installed(allowed, listed(), earlier.request == pin.request)
                }
            };
        }
        package.drops_allowed = has_moved
            && match &earlier.consent {
                Some(agreed) => !agreed.is_subset(&digests),
                None => listed().any(|part| part.surface == kinds::HOOK.surface),
            };
    }
    pin.consent = Some(digests);
}

/// A pin of release 0.2 has no digests, and is consent to what its lock lists. A listed server or
/// hook was certainly allowed then. What a listed Skill runs or grants may have been left out of
/// it, unless the package's table is still the same.
fn was_installed<'l>(
    allowed: &Allowed,
    mut listed: impl Iterator<Item = &'l LockedPart>,
    is_the_same_request: bool,
) -> bool {
    (is_the_same_request || allowed.kind.shape == Shape::Keyed)
        && listed.any(|part| part.is_called(allowed.kind, &allowed.name, allowed.origin.as_deref()))
}
