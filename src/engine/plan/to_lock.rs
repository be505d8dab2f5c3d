//! Plans the lock that a project's claims amount to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::files::Plan;
use super::from_lock::{ProjectLock, read_lock};
use super::placed::part_path;
use super::survey::Survey;
use super::tracked::Editor;
use crate::engine::request::{Action, Note, Request};
use crate::fragment::{CreatedContainer, Fragment, Location};
use crate::meaning::Record;
use crate::package::load::Loaded;
use crate::package::lock::{Earlier, Holding, Lock, LockedPart, Pin, Place};
use crate::package::{Package, PackageId, folder_digest};
use crate::receipt::{Claim, FileReceipt};
use crate::refusal::Result;
use crate::supply::{answers, with_renamed_tables};
use crate::text::with_slashes;

/// What a new lock takes from the manifest's packages, and not from the earlier lock.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    AsLocked,
    PartsAnew,
    /// Only a sync, which has asked for any consent, changes a pin.
    PartsAndPinsAnew,
}

impl Inputs {
    fn of(request: &Request) -> Self {
        if request.action == Action::Sync { Self::PartsAndPinsAnew } else { Self::AsLocked }
    }
}

pub fn write(editor: &mut Editor, survey: &Survey, request: &Request) -> Result<()> {
    let Some(project) = &survey.lock else { return write_global(editor, survey, request) };
    let (file, earlier) = (&project.file, project.content.as_ref());
    let lock = lock_of(editor.plan, survey, project, Inputs::of(request));
    let hosts: Vec<_> = survey.hosts.iter().map(|host| host.target.id()).collect();
    let text = (!lock.is_empty()).then(|| lock.render(&hosts));
    let before =
        editor.plan.bytes(file)?.map(|bytes| crate::text::decode(&bytes).text.into_owned());
    // A check asks only whether the facts are right, and does not wait for a migration.
    let passes = |earlier: &Lock| {
        !earlier.has_conflict_markers
            && (project.migration.is_some() || Some(earlier.render(&hosts)) == text)
    };
    let is_current = before.as_deref().map(facts_of) == text.as_deref().map(facts_of)
        || (request.is_check && earlier.is_some_and(passes));
    if !is_current {
        back_up_if_damaged(editor, file, earlier)?;
        editor.rewrite(file, text.clone())?;
        editor
            .effect
            .fragments
            .extend(before.into_iter().chain(text.clone()).map(|text| Fragment::File { text }));
        editor.effect.notes.extend(text.as_ref().and(project.migration.clone()).map(Note::Advice));
    }
    // An empty receipt keeps the lock's folder on the list of those to remove.
    let receipts = &mut editor.plan.receipts;
    let is_known = receipts.files.contains_key(file.as_path());
    if earlier.is_some() && !is_known {
        receipts
            .folders
            .extend(file.parent().filter(|folder| *folder != survey.site.root).map(Into::into));
    }
    if text.is_none() {
        receipts.files.remove(file.as_path());
    } else if !is_known {
        receipts.file_mut(file);
    }
    Ok(())
}

/// The user's own set-up is on one machine, whose receipts know the places. Its lock has the inputs.
fn write_global(editor: &mut Editor, survey: &Survey, request: &Request) -> Result<()> {
    let file = survey.hosts[0].resolve(editor.plan, &survey.site.lock())?;
    let before = editor.plan.bytes(&file)?;
    let has_pins = survey
        .setup()
        .is_some_and(|setup| setup.packages.iter().any(|package| package.pin.is_some()));
    if !matches!(request.action, Action::Sync | Action::Uninstall)
        || (before.is_none() && !has_pins)
    {
        return Ok(());
    }
    let mends_damage = request.force && request.action == Action::Sync;
    let earlier = read_lock(editor.plan, &file, mends_damage)?.unwrap_or_default();
    let mut lock = Lock {
        revision: survey.site.lwc.revision,
        later: earlier.later.clone(),
        ..Lock::default()
    };
    lock.installs.extend(
        survey.installed(editor.plan).into_iter().map(|(id, skip)| ((id.target, id.package), skip)),
    );
    add_inputs(&mut lock, survey, &earlier, Inputs::of(request));
    lock.installs.clear();
    let text = (!lock.pins.is_empty()).then(|| lock.render(&[]));
    let before = before.map(|bytes| crate::text::decode(&bytes).text.into_owned());
    if before.as_deref().map(facts_of) == text.as_deref().map(facts_of) {
        return Ok(());
    }
    back_up_if_damaged(editor, &file, Some(&earlier))?;
    editor
        .effect
        .fragments
        .extend(before.into_iter().chain(text.clone()).map(|text| Fragment::File { text }));
    editor.rewrite(&file, text)
}

/// The lines that could not be read are not written back.
fn back_up_if_damaged(editor: &mut Editor, file: &Path, earlier: Option<&Lock>) -> Result<()> {
    let is_damaged = earlier.is_some_and(|lock| lock.damage.is_some());
    if let Some(bytes) = editor.plan.bytes(file)?.filter(|_| is_damaged) {
        editor.back_up(file, &bytes);
    }
    Ok(())
}

/// Comments, order and line ends are no cause to write the file.
fn facts_of(text: &str) -> BTreeSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

pub fn lock_of(plan: &Plan, survey: &Survey, project: &ProjectLock, inputs: Inputs) -> Lock {
    let none = Lock::default();
    let earlier = project.content.as_ref().unwrap_or(&none);
    let mut lock = Lock {
        revision: earlier.revision,
        later: earlier.later.clone(),
        places: project.unknown_places.clone(),
        ..Lock::default()
    };
    for install in plan
        .receipts
        .installs
        .iter()
        .filter(|install| install.id.is_at(Location::Local, survey.site.root))
    {
        lock.revision = lock.revision.max(install.revision);
        let holder = (install.id.target, install.id.package);
        lock.installs.insert(holder, install.skip.clone());
        lock.made_from.extend(install.made_from.map(|digest| (holder, digest)));
    }
    for name in project.unknown_places.iter().filter_map(|place| place.name.as_ref()) {
        lock.files.extend(earlier.files.get(name).map(|files| (name.clone(), files.clone())));
    }
    add_places(&mut lock, plan, survey.site.root, earlier);
    add_inputs(&mut lock, survey, earlier, inputs);
    lock
}

/// Adds the pins and the parts.
fn add_inputs(lock: &mut Lock, survey: &Survey, earlier: &Lock, inputs: Inputs) {
    let synced = survey
        .setup()
        .filter(|setup| inputs == Inputs::PartsAndPinsAnew && setup.failure.is_none());
    let tables = synced.map_or(&[][..], |setup| &setup.manifest.dependencies);
    let earlier = &with_renamed_tables(earlier, tables);
    let pin = |package: &Package| match package.unavailable {
        Some(_) => package.earlier_pin.clone(),
        None => package.pin.clone(),
    };
    lock.pins = match synced {
        Some(setup) => {
            setup.packages.iter().filter(|it| !it.is_inherited).filter_map(pin).collect()
        }
        None => lasting_pins(lock, survey, earlier),
    };
    let are_read_anew = inputs != Inputs::AsLocked;
    let installed = lock.installs.keys().map(|(_, package)| *package);
    for id in installed.chain(lock.pins.iter().map(|pin| pin.package)).collect::<BTreeSet<_>>() {
        let package = survey.setup().and_then(|setup| setup.package(id)).filter(|_| are_read_anew);
        let stays = |part: &&LockedPart| {
            part.package == id
                && package.is_none_or(|package| package.has_unread(part.surface, Some(&part.name)))
        };
        lock.parts.extend(earlier.parts.iter().filter(stays).cloned());
        lock.parts.extend(package.into_iter().flat_map(|package| &package.parts).map(|part| {
            LockedPart {
                surface: part.kind.surface,
                name: part.name.clone(),
                package: id,
                origin: part.origin.clone().filter(|origin| *origin != part.name),
                digest: part.digest(),
            }
        }));
    }
}

/// A pin lasts while some host has its package or the manifest names its source, so that the sync
/// after an uninstall gives back the same commit.
fn lasting_pins(lock: &Lock, survey: &Survey, earlier: &Lock) -> Vec<Pin> {
    let is_named = |pin: &Pin| match &survey.loaded {
        Loaded::Setup(setup) => setup.manifest.dependencies.iter().any(|table| answers(pin, table)),
        Loaded::NoManifest => false,
        // A manifest that cannot be read may well name it.
        Loaded::Refused(_) => true,
    };
    let is_installed = |pin: &Pin| lock.installs.keys().any(|(_, id)| *id == pin.package);
    let named = |id: PackageId| earlier.pins.iter().filter(move |pin| pin.package == id);
    let outer = |id: &PackageId| named(*id).next()?.parent;
    let lasts = |pin: &&Pin| {
        let outer_ones = std::iter::successors(pin.parent, outer).take(earlier.pins.len());
        outer_ones.flat_map(named).any(is_named) || is_named(pin) || is_installed(pin)
    };
    let mut pins: Vec<_> = earlier.pins.iter().filter(lasts).cloned().collect();
    // A merge can leave two pins for one package. Of those that still fit, the first is this branch's.
    pins.sort_by_key(|pin| (pin.package, !is_named(pin)));
    pins.dedup_by_key(|pin| pin.package);
    pins
}

fn add_places(lock: &mut Lock, plan: &Plan, root: &Path, earlier: &Lock) {
    let place = |path: &Path, claim: &Claim, content| Place {
        holders: claim
            .owners
            .iter()
            .filter(|owner| owner.root == root)
            .map(|owner| (owner.target, owner.package))
            .collect(),
        surface: claim.surface,
        name: claim.name.clone(),
        path: with_slashes(path.strip_prefix(root).unwrap_or(path)),
        is_adopted: claim.is_adopted() && !plan.is_ignored(path),
        content,
    };
    let mut folders = BTreeMap::<&Path, Vec<(&Claim, &Rc<Record>)>>::new();
    for (file, claim) in plan.receipts.claims_at(Location::Local, root) {
        let Some(record) = &claim.locked else { continue };
        let folder = part_path(file, record);
        if claim.name.is_some() && folder.as_os_str() != file.as_os_str() {
            folders.entry(folder).or_default().push((claim, record));
        } else {
            let slot = place(file, claim, Holding::Slot(record.clone()));
            lock.earlier.extend(what_was_there(plan, file, &slot, earlier));
            lock.places.push(slot);
        }
    }
    for (folder, files) in folders {
        let (claim, _) = files.iter().find(|(claim, _)| claim.is_adopted()).unwrap_or(&files[0]);
        let digest = folder_digest(files.iter().map(|(_, record)| record.as_ref()));
        lock.places.push(place(folder, claim, Holding::Folder(digest)));
        let known = lock.files.entry(claim.name.clone().unwrap_or_default()).or_default();
        let is_listed = known.len() == files.len()
            && known.iter().zip(&files).all(|(known, (_, record))| known.is_locked_as(record));
        if !is_listed {
            known.extend(files.into_iter().map(|(_, record)| record.clone()));
        }
    }
}

/// Whether the slot's file was there before lwc, and the maps and lists in it that were empty.
fn what_was_there(plan: &Plan, file: &Path, slot: &Place, earlier: &Lock) -> Vec<Earlier> {
    let is_shared = |receipt: &&Rc<FileReceipt>| {
        !receipt.created && receipt.claims.iter().all(|claim| !claim.fragment().is_whole_file())
    };
    let Some(receipt) = plan.receipts.files.get(file).filter(is_shared) else { return Vec::new() };
    let known: Vec<_> = earlier.earlier.iter().filter(|fact| fact.path == slot.path).collect();
    if known.is_empty() && plan.is_ignored(file) {
        return Vec::new();
    }
    let mut containers = vec![None];
    for container in &receipt.containers {
        let Some(spelling) =
            container.spelling.as_ref().filter(|spelling| Earlier::is_plain_spelling(spelling))
        else {
            continue;
        };
        // A clone with other line ends has another spelling of the same fact.
        let spelling = Some(spelling.replace('\r', ""));
        containers.push(Some(CreatedContainer { keys: container.keys.clone(), spelling }));
    }
    let facts = |(host, _): &(&'static str, _)| {
        let host = *host;
        containers.iter().map(move |container| Earlier {
            host,
            path: slot.path.clone(),
            container: container.clone(),
        })
    };
    slot.holders.iter().flat_map(facts).collect()
}
