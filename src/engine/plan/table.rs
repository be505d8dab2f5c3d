//! What becomes of a fragment that is replaced or no longer wanted, by its provenance. The table
//! under "Ownership" in `docs/safety.md` says the same in words.

use std::path::{Path, PathBuf};

use super::files::Plan;
use crate::edit::{Found, Held, Likeness};
use crate::fragment::{Fragment, Location, SurfaceKind};
use crate::meaning::{Fit, Record};
use crate::package::{history, literal_secrets};
use crate::receipt::{Claim, Original, Provenance};
use crate::refusal::{Refusal, Remedy, Result};
use crate::sha256::{Digest, Sha256};

/// Whether a file is backed up before a fragment in it is replaced or removed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backup {
    No,
    /// Not if these are bytes that lwc can write again from the packages at hand.
    UnlessReproducible(Digest),
    Yes,
}

/// Why the last install lets go of a fragment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    /// The manifest no longer has its part.
    Revoked,
    /// Its host is uninstalled or dropped, skips its surface, or now reads the part elsewhere.
    Left,
}

#[derive(Debug)]
pub enum Fate {
    /// It is not there any more.
    Gone,
    Remove(Backup),
    /// It was adopted, and is as it was then.
    Stay,
    /// It was adopted, and what it held then is not to be had.
    StayAsItIsNow,
    /// It was adopted, and gets back what it held then.
    Restore(Original),
    /// Someone has edited it, and only `--force` removes it. It has this digest now.
    Edited(Box<Refusal>, Digest),
}

/// `held` is the record of what stands in the slot, which fits the claim as `fit` says.
pub fn backup_for(claim: &Claim, fit: Fit, found: &Found, held: &Record) -> Backup {
    let unless_reproducible = held.bytes.map_or(Backup::Yes, Backup::UnlessReproducible);
    match (&claim.provenance, fit) {
        (Provenance::Adopted(original), _) if is_original(original, found) => Backup::Yes,
        (Provenance::Locked | Provenance::Adopted(Original::Unknown), _) => unless_reproducible,
        (Provenance::Written | Provenance::Adopted(_), Fit::Exact) => Backup::No,
        (Provenance::Written | Provenance::Adopted(_), _) => unless_reproducible,
    }
}

pub fn fate(
    plan: &Plan,
    location: Location,
    file: &Path,
    claim: &Claim,
    occasion: Occasion,
) -> Result<Fate> {
    let Some(found) = plan.find(file, claim.fragment())? else { return Ok(Fate::Gone) };
    let language = claim.language(file);
    let fit = claim.record.fit(&found.held, language);
    if let (Provenance::Adopted(original), Occasion::Left) = (&claim.provenance, occasion) {
        return Ok(match original {
            _ if is_original(original, &found) => Fate::Stay,
            _ if fit == Fit::None || brings_back_a_secret(location, claim.fragment(), original) => {
                Fate::StayAsItIsNow
            }
            Original::Unknown => Fate::StayAsItIsNow,
            Original::Nothing if fit == Fit::Exact => Fate::Remove(Backup::No),
            Original::Nothing => Fate::Remove(Backup::Yes),
            Original::Value(_) | Original::File(_) => Fate::Restore(original.clone()),
        });
    } else if claim.fragment().is_required_key()
        || (fit == Fit::Exact
            && claim.provenance == Provenance::Written
            && claim.fragment().value().is_none())
    {
        return Ok(Fate::Remove(Backup::No));
    } else if claim.is_adopted() && fit == Fit::None && claim.surface == SurfaceKind::Hooks {
        // An entry is found by the first words of its command, and this may be another of the user's.
        return Ok(Fate::StayAsItIsNow);
    } else if claim.is_adopted() {
        return Ok(Fate::Remove(Backup::Yes));
    }
    let held = Record::of_held(&found.held, claim.fragment(), language);
    if fit == Fit::None {
        if history::is_released_text(&found.held, claim.fragment(), language) {
            return Ok(Fate::Remove(Backup::Yes));
        }
        let refusal = foreign(&found, claim.fragment(), file, Vec::new());
        return Ok(Fate::Edited(refusal.into(), held.bytes.unwrap_or(Digest::of(&[]))));
    }
    let has_added_keys = held.fragment.value().is_some()
        && plan.find(file, &held.fragment)?.is_some_and(|entry| entry.likeness != Likeness::Same);
    Ok(Fate::Remove(if has_added_keys {
        Backup::Yes
    } else {
        backup_for(claim, fit, &found, &held)
    }))
}

fn is_original(original: &Original, found: &Found) -> bool {
    match (original, &found.held) {
        (Original::Value(value), Held::Value(held)) => **value == *held,
        (Original::File(digest), Held::Bytes(held)) => *digest == Sha256::of(held),
        _ => false,
    }
}

/// A project's files are committed, so a secret that has left one never returns to it.
pub fn brings_back_a_secret(location: Location, slot: &Fragment, original: &Original) -> bool {
    let Original::Value(value) = original else { return false };
    let entry = slot.with_value((**value).clone());
    location.is_project() && literal_secrets::blank(&entry) != entry
}

pub fn foreign(found: &Found, fragment: &Fragment, file: &Path, sources: Vec<PathBuf>) -> Refusal {
    let remedy = if sources.is_empty() { Remedy::Force } else { Remedy::EditSource(sources) };
    let cause = format!("{} has been edited, or is not lwc's", fragment.subject());
    // A receipt keeps only a digest of a file, which cannot tell where the edit is.
    let is_line_known = !fragment.is_whole_file() || !fragment.text().is_empty();
    Refusal { line: is_line_known.then_some(found.line), ..Refusal::new(file, cause, remedy) }
}
