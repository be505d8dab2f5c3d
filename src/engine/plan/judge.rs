//! Decides whether the text at a fragment's place is lwc's, the user's, or lwc's with the user's
//! edits.

use serde_json::Value;

use super::files::Plan;
use super::placed::PlacedFragment;
use super::table::{Backup, backup_for, foreign};
use crate::edit::{Found, Held, Likeness};
use crate::fragment::{FileCopy, Fragment};
use crate::meaning::{Fit, Record, adapted_commands, with_commands};
use crate::package::load::acts_alike;
use crate::package::{PackageId, history};
use crate::receipt::Claim;
use crate::refusal::{Refusal, Remedy, Result};
use crate::targets::Kinship;

#[derive(Debug)]
pub enum Standing {
    Missing,
    /// Perhaps after a formatter, with keys that someone added, or with a path for lwc's command.
    Current,
    /// The user's own entry, which says what the manifest's server says in these keys.
    Equal(Box<Fragment>),
    Outdated(Box<Update>),
    /// Something else under our name, or our text edited.
    Foreign(Box<Refusal>),
    /// A file of lwc's stands where a folder must go, or the other way round. It goes first.
    Blocked,
}

#[derive(Debug)]
pub struct Update {
    pub old: Fragment,
    /// It keeps what the user made of lwc's command.
    pub new: Fragment,
    pub backup: Backup,
    /// The old entry has a secret as text, and the new one a reference.
    pub replaces_secret: bool,
}

pub fn judge(plan: &Plan, placed: &PlacedFragment) -> Result<Standing> {
    let (file, wanted) = (placed.file()?, placed.fragment());
    if let Fragment::Copy(copy) = wanted
        && plan.holds(file, &copy.bytes)?
    {
        return Ok(if plan.has_run_bit(file, copy.executable) {
            Standing::Current
        } else {
            rewrite(wanted)
        });
    }
    let Some(found) = plan.find(file, wanted)? else { return Ok(Standing::Missing) };
    let claim = plan.receipts.claim(file, wanted);
    if found.likeness == Likeness::Same {
        let is_stale = matches!(wanted, Fragment::Copy(copy) if !plan.has_run_bit(file, copy.executable) || lags_in_line_ends(plan, placed, copy, claim));
        return Ok(if is_stale { rewrite(wanted) } else { Standing::Current });
    }
    if claim.is_none_or(Claim::is_adopted)
        && let Some(standing) = judge_users_entry(&found, placed)
        && !has_dropped_option(&standing, &found, claim)
    {
        return Ok(standing);
    }
    if let Some(claim) = claim
        && let fit = claim.record.fit(&found.held, claim.language(file))
        && fit != Fit::None
    {
        let is_current = match claim.record.bytes {
            Some(_) => claim.record.bytes == placed.record.bytes,
            None => Record::of_held(&found.held, claim.fragment(), placed.language())
                .says_the_same_as(&placed.record),
        };
        if !is_current {
            return Ok(outdated(&found, Some((claim, fit)), placed));
        }
    }
    // Someone else's server with more variables is another server.
    let may_be_extended = claim.is_some() || placed.purpose.recogniser.is_none();
    if may_be_extended && is_as_wanted(&found, placed) {
        return Ok(Standing::Current);
    }
    if history::is_released_text(&found.held, wanted, placed.language()) {
        return Ok(outdated(&found, None, placed));
    }
    let mut refusal = foreign(&found, wanted, file, placed.sources());
    let is_a_packages = placed.purpose.package != PackageId::TEAM;
    if let (true, None, [name]) = (is_a_packages, claim, &placed.purpose.parts[..]) {
        refusal.remedy = Remedy::Rename(name.clone());
    }
    Ok(Standing::Foreign(refusal.into()))
}

/// A formatter's work is no edit, as long as it changes nothing that a host would run or read.
fn is_as_wanted(found: &Found, placed: &PlacedFragment) -> bool {
    let is_markdown = placed.path.extension().is_some_and(|ending| ending == "md");
    match (placed.record.fit(&found.held, placed.language()), &found.held) {
        (Fit::InMeaning, Held::Bytes(held)) if is_markdown => {
            acts_alike(&String::from_utf8_lossy(held), &placed.fragment().text())
        }
        (fit, _) => fit != Fit::None,
    }
}

fn rewrite(copy: &Fragment) -> Standing {
    let update =
        Update { old: copy.clone(), new: copy.clone(), backup: Backup::No, replaces_secret: false };
    Standing::Outdated(update.into())
}

/// A copy follows its source's line ends. An editor's or git's change of the copy's alone is no
/// edit, but a script from git gets its own back, since it may not start with any others.
fn lags_in_line_ends(
    plan: &Plan,
    placed: &PlacedFragment,
    copy: &FileCopy,
    claim: Option<&Claim>,
) -> bool {
    match (claim.map(Claim::fragment), &placed.sources()[..], &plan.repository) {
        (_, [], _) if placed.record.is_script() => true,
        (Some(Fragment::Copy(written)), ..) => written.sha256 != copy.sha256,
        (Some(_), [source], Some(git)) => {
            !git.converted_line_ends_of(source) && !git.converted_line_ends_of(&placed.path)
        }
        _ => false,
    }
}

/// An option of which the manifest says nothing passes for the user's own, unless lwc had it too.
fn has_dropped_option(standing: &Standing, found: &Found, claim: Option<&Claim>) -> bool {
    let (Standing::Equal(known), Held::Value(entry), Some(claim)) = (standing, &found.held, claim)
    else {
        return false;
    };
    let claimed = claim.fragment().value().and_then(|value| value.as_object());
    let is_dropped = |key: &String| {
        entry.get(key).is_some() && known.value().is_none_or(|known| known.get(key).is_none())
    };
    claimed.is_some_and(|claimed| claimed.keys().any(is_dropped))
}

/// An entry that `import` would turn into the manifest's part.
fn judge_users_entry(found: &Found, placed: &PlacedFragment) -> Option<Standing> {
    let Held::Value(entry) = &found.held else { return None };
    let (kinship, known) = placed.purpose.recogniser.as_ref()?(entry)?;
    let old = placed.fragment().with_value(known);
    if kinship == Kinship::Equal {
        return Some(Standing::Equal(old.into()));
    }
    let replaces_secret = kinship == Kinship::WithLiteralSecrets;
    Some(Standing::Outdated(
        Update { old, new: placed.fragment().clone(), backup: Backup::Yes, replaces_secret }.into(),
    ))
}

/// `claim` is the one that the text fits. Without one, it is a text of the first release.
fn outdated(found: &Found, claim: Option<(&Claim, Fit)>, placed: &PlacedFragment) -> Standing {
    let (wanted, language) = (placed.fragment(), placed.language());
    let model = claim.map_or(wanted, |(claim, _)| claim.fragment());
    let held = Record::of_held(&found.held, model, language);
    let old = if model.value().is_some() { held.fragment.clone() } else { model.clone() };
    let commands_of = |fragment| adapted_commands(&Held::of(fragment), fragment, language);
    let users_commands = adapted_commands(&found.held, model, language);
    let is_adapted = users_commands != commands_of(model);
    // A new `--command` wins over the path that the user put in.
    let keeps_adaptation =
        is_adapted && (claim.is_none() || commands_of(model) == commands_of(wanted));
    let new =
        if keeps_adaptation { with_commands(wanted, &users_commands) } else { wanted.clone() };
    let backup = match claim {
        _ if is_adapted && !keeps_adaptation => Backup::Yes,
        // An entry has no layout of its own, so with its command kept nothing of it is lost.
        Some((claim, _))
            if model.value().is_some_and(Value::is_object) && claim.record.bytes.is_some() =>
        {
            backup_for(claim, Fit::Exact, found, &held)
        }
        Some((claim, fit)) => backup_for(claim, fit, found, &held),
        None => Backup::Yes,
    };
    Standing::Outdated(Update { old, new, backup, replaces_secret: false }.into())
}
