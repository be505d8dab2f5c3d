//! Adds what a project's lock knows to the receipts. The lock says what the team means, and the
//! receipts say what this machine wrote: a fragment is lwc's if either knows it, unless the
//! checked-out commit has it as the user's own.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::Plan;
use super::hosts::ResolvedHost;
use super::rule_block::{Rule, RuleBlock};
use crate::edit::{Draft, Held};
use crate::fragment::{Fragment, Location};
use crate::interned;
use crate::meaning::{Fit, Language, Record};
use crate::package::load::is_litter;
use crate::package::lock::{self, Holder, Holding, Lock, Place};
use crate::package::{PackageId, WHOLE_COPIES, folder_digest};
use crate::receipt::{Claim, Install, InstallId, Original, Provenance};
use crate::refusal::Result;
use crate::sha256::Digest;
use crate::targets::{self, Files, Site};

/// More than a Skill may have, so that a lock cannot send lwc through a whole tree.
const MAX_FOLDER_ENTRIES: usize = 4000;

/// What the block of a clone's own ignore rules is about.
pub const COPIES: &str = "copies";

pub struct ProjectLock {
    pub file: PathBuf,
    pub content: Option<Lock>,
    /// A later release's, at paths that this one does not know. They are written back as they are.
    pub unknown_places: Vec<Place>,
    /// Set where the file is in an earlier format: what the user is told when it is written anew.
    pub migration: Option<String>,
}

impl ProjectLock {
    pub fn open(
        plan: &mut Plan,
        site: &Site,
        hosts: &[ResolvedHost],
        mends_damage: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let file = plan.links.real_path_within(&site.lock(), site.root)?;
        let content = read_lock(plan, &file, mends_damage)?;
        let had_lock = plan.receipts.files.contains_key(file.as_path());
        let mut unknown_places = Vec::new();
        if let Some(lock) = &content {
            let own_rules = RuleBlock::of_clone(plan, site.root, COPIES);
            let ignored_copies = own_rules.and_then(|it| it.rules(plan).ok()).unwrap_or_default();
            let declared = Declared::default();
            let mut reader = LockReader { plan, site, lock, hosts, declared, ignored_copies };
            unknown_places = reader.read(warnings);
        }
        forget_what_is_not_ours(plan, site, &file, content.is_some(), had_lock);
        if content.is_none() {
            go_by_receipts(plan, site);
        }
        Ok(Self { file, content, unknown_places, migration: None })
    }
}

/// `None` where there is no such file. A damaged lock is refused, unless the command is to mend it.
pub fn read_lock(plan: &Plan, file: &Path, mends_damage: bool) -> Result<Option<Lock>> {
    let Some(bytes) = plan.bytes(file)? else { return Ok(None) };
    let mut lock = Lock::parse(file, &bytes)?;
    match &lock.damage {
        Some(damage) if !mends_damage => return Err(damage.clone()),
        Some(_) => restore_pins(&mut lock, plan, file, &bytes),
        None => {}
    }
    Ok(Some(lock))
}

/// A damaged line may have been a pin. The checked-out commit has that pin too, unless an update has
/// moved it since. So it is taken only if the damaged text still shows its commit or its digest.
fn restore_pins(lock: &mut Lock, plan: &Plan, file: &Path, damaged: &[u8]) {
    let committed = plan.repository.as_ref().and_then(|git| git.committed(file));
    let Some(committed) = committed.and_then(|bytes| Lock::parse(file, &bytes).ok()) else {
        return;
    };
    let text = crate::text::decode(damaged).text;
    for pin in committed.pins {
        let has_left_a_trace = text.contains(&pin.commit) || text.contains(&pin.content.hex());
        if has_left_a_trace && lock.pins.iter().all(|kept| kept.package != pin.package) {
            lock.pins.push(pin);
        }
    }
}

/// The files and folders that the adapters name. A lock has a say about no other.
#[derive(Default)]
struct Declared {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
    /// Whether the places of an empty project have been added, which few locks need.
    is_complete: bool,
}

impl Declared {
    fn add(&mut self, plan: &Plan, host: &ResolvedHost) {
        let real = |path: &Path| host.resolve(plan, path).ok();
        for (kind, surface) in host.surfaces.iter() {
            let supports =
                host.sources(kind).flat_map(|source| source.needs.iter().chain(&source.safeguard));
            let placements = surface.placements.iter().chain(&surface.retired).chain(supports);
            self.files.extend(
                placements
                    .map(|placement| &*placement.path)
                    .chain(surface.config_file())
                    .chain(surface.hooks.iter().flat_map(|it| it.files()).map(PathBuf::as_path))
                    .filter_map(real),
            );
            let folder = surface.keyed_place().and_then(|place| place.folder());
            self.folders.extend(folder.and_then(real));
            for source in host.sources(kind) {
                let places = if source.is_folder() { &mut self.folders } else { &mut self.files };
                places.extend(real(&source.path));
            }
        }
    }

    fn has(&self, file: &Path) -> bool {
        self.files.contains(file)
            || file.ancestors().skip(1).any(|folder| self.folders.contains(folder))
    }
}

struct LockReader<'a> {
    plan: &'a mut Plan,
    site: &'a Site<'a>,
    lock: &'a Lock,
    hosts: &'a [ResolvedHost],
    declared: Declared,
    /// The copies that git ignores, and that some sync has written in this very clone.
    ignored_copies: BTreeSet<Rule>,
}

impl LockReader<'_> {
    /// Returns the places that this release does not know.
    fn read(&mut self, warnings: &mut Vec<String>) -> Vec<Place> {
        let (lock, root) = (self.lock, self.site.root);
        self.plan.receipts.installs.retain(|install| !install.id.is_at(Location::Local, root));
        for (holder, skip) in &lock.installs {
            self.plan.receipts.record(Install {
                made_from: lock.made_from.get(holder).copied(),
                ..Install::new(self.install_id(*holder), skip.clone(), lock.revision)
            });
            if targets::find(holder.0).is_none() {
                warnings.push(format!(
                    "{} lists `{}`, a host that this lwc does not know; upgrade lwc",
                    lock::PATH,
                    holder.0
                ));
            }
        }
        if !lock.later.lines.is_empty() {
            warnings.push(format!(
                "{} has lines that this lwc does not know, and keeps as they are; upgrade lwc",
                lock::PATH
            ));
        }
        self.hosts.iter().for_each(|host| self.declared.add(self.plan, host));
        self.declared.folders.insert(root.join(WHOLE_COPIES));
        let mut by_path = BTreeMap::<&str, Vec<&Place>>::new();
        lock.places.iter().for_each(|place| by_path.entry(&place.path).or_default().push(place));
        let mut unknown = Vec::new();
        for (name, places) in by_path {
            let path = root.join(name);
            let is_later = lock.revision > self.site.lwc.revision
                || places
                    .iter()
                    .flat_map(|place| &place.holders)
                    .all(|(host, _)| targets::find(host).is_none());
            match self.declared_file(&path) {
                Some(real) => self.read_path(&path, &real, places),
                None if is_later => unknown.extend(places.into_iter().cloned()),
                None if !path.exists() => {}
                // This machine's receipts know where a link led when it wrote there.
                None if self.plan.receipts.files_under(&path).next().is_some() => {
                    self.read_path(&path, &path, places)
                }
                None => warnings.push(format!(
                    "{} names {name}, which is no file of a host; lwc leaves that file alone",
                    lock::PATH
                )),
            }
        }
        unknown
    }

    fn install_id(&self, (target, package): Holder) -> InstallId {
        InstallId {
            location: Location::Local,
            target,
            package,
            root: interned::path(self.site.root),
        }
    }

    fn declared_file(&mut self, path: &Path) -> Option<PathBuf> {
        let real = self.hosts[0].resolve(self.plan, path).ok()?;
        if !self.declared.has(&real) && !std::mem::replace(&mut self.declared.is_complete, true) {
            for host in self.hosts {
                self.declared.add(self.plan, &host.on_an_empty_site(self.plan, self.site));
            }
        }
        self.declared.has(&real).then_some(real)
    }

    /// A slot has a line for each host, and after a merge perhaps one for each branch.
    fn read_path(&mut self, path: &Path, real: &Path, mut places: Vec<&Place>) {
        let is_beside = |a: &Place, b: &Place| match (&a.content, &b.content) {
            (Holding::Slot(a), Holding::Slot(b)) => a.fragment.same_slot(&b.fragment),
            (Holding::Folder(_), Holding::Folder(_)) => true,
            _ => false,
        };
        while let Some(&first) = places.first() {
            let rivals: Vec<_> = places.extract_if(.., |place| is_beside(first, place)).collect();
            let holders: BTreeSet<_> = rivals.iter().flat_map(|place| &place.holders).collect();
            let mut owners: Vec<_> =
                holders.into_iter().map(|holder| self.install_id(*holder)).collect();
            owners.sort();
            let entry = Entry {
                place: first,
                owners,
                is_adopted: rivals.iter().any(|place| place.is_adopted),
            };
            let (mut records, mut digests) = (Vec::new(), Vec::new());
            for place in rivals {
                match &place.content {
                    Holding::Slot(record) if !records.contains(record) => {
                        records.push(record.clone())
                    }
                    Holding::Slot(_) => {}
                    Holding::Folder(digest) => digests.push(*digest),
                }
            }
            self.recall_ignored_copy(real, &entry);
            if records.is_empty() {
                self.read_folder(real, &entry, &digests);
            } else {
                self.vouch(path, real, &entry, &records);
            }
        }
        self.read_earlier(path, real);
    }

    /// A pull changes the lock and not an ignored copy, so as a rule only the receipts know that
    /// copy. Where they do not, as in a folder that was moved, its files are taken as they are. The
    /// lock is all that vouches for them, which gets each a backup before it is replaced.
    fn recall_ignored_copy(&mut self, path: &Path, entry: &Entry) {
        let is_folder = matches!(entry.place.content, Holding::Folder(_));
        let is_listed = self.ignored_copies.contains(&Rule { path: path.into(), is_folder });
        if !is_listed || self.plan.receipts.files_under(path).next().is_some() {
            return;
        }
        for record in self.files_in(path) {
            let inside = record.inside.clone().filter(|_| is_folder);
            let file = inside.as_ref().map_or(path.into(), |inside| path.join(inside));
            let claim = Claim {
                name: entry.place.name.clone(),
                owners: entry.owners.clone(),
                locked: None,
                ..Claim::new(entry.place.surface, record.inside(inside).into(), Provenance::Locked)
            };
            self.plan.start_claim(self.site.root, &file, &file, claim);
        }
    }

    fn read_folder(&mut self, folder: &Path, entry: &Entry, digests: &[Digest]) {
        let listed = entry.place.name.as_ref().and_then(|name| self.lock.files.get(name));
        let listed = listed.map_or(&[][..], Vec::as_slice);
        let mut versions = BTreeMap::<PathBuf, Vec<Rc<Record>>>::new();
        for record in listed {
            versions
                .entry(record.inside.clone().unwrap_or_default())
                .or_default()
                .push(record.clone());
        }
        // One branch changed the part while another copied it for a new host. That copy is as the
        // lock's line for the folder has it, and no longer as the lines for the files do.
        if !digests.contains(&folder_digest(listed.iter().map(Rc::as_ref))) {
            let on_disk = self.files_in(folder);
            if digests.contains(&folder_digest(on_disk.iter())) {
                let alone = |record: Record| {
                    (record.inside.clone().unwrap_or_default(), vec![record.into()])
                };
                versions = on_disk.into_iter().map(alone).collect();
            }
        }
        for (inside, records) in versions {
            let path = folder.join(inside);
            if let Ok(file) = self.hosts[0].resolve(self.plan, &path)
                && file.starts_with(folder)
            {
                self.vouch(&path, &file, entry, &records);
            }
        }
    }

    fn files_in(&self, folder: &Path) -> Vec<Record> {
        let (mut records, mut pending) = (Vec::new(), vec![folder.to_path_buf()]);
        for _ in 0..MAX_FOLDER_ENTRIES {
            let Some(path) = pending.pop() else { break };
            if path.is_symlink()
                || path.file_name().is_some_and(|name| is_litter(&name.to_string_lossy()))
            {
                continue;
            }
            pending
                .extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
            if let Some(bytes) = self.plan.read(&path) {
                let slot = Fragment::File { text: String::new() };
                let record = Record::of_held(
                    &Held::Bytes(bytes.to_vec()),
                    &slot,
                    Language::of(&slot, &path, false),
                );
                records.push(record.inside(path.strip_prefix(folder).ok().map(PathBuf::from)));
            }
        }
        records
    }

    /// Claims one slot. `records` are the lock's: one, unless a merge has left several.
    fn vouch(&mut self, path: &Path, file: &Path, entry: &Entry, records: &[Rc<Record>]) {
        let is_lwcs_own = entry.owners.iter().all(|owner| owner.package == PackageId::LWC);
        let language = Language::of(&records[0].fragment, file, is_lwcs_own);
        let held = OnceCell::new();
        let held = || {
            held.get_or_init(|| Some(self.plan.find(file, &records[0].fragment).ok()??.held))
                .as_ref()
        };
        let fit = |record: &Record| held().map_or(Fit::None, |held| record.fit(held, language));
        let mut locked = records[0].clone();
        if records.len() > 1 {
            locked =
                records.iter().rev().max_by_key(|record| fit(record)).cloned().unwrap_or(locked);
            // Both branches rewrote it, so what git made of the two is lwc's as well. Nothing
            // vouches for its bytes, which gets it a backup before it is replaced.
            if let Some(held) =
                held().filter(|_| self.lock.has_conflict_markers && fit(&locked) == Fit::None)
            {
                locked = Record::of_merged(held, &locked, language).into();
            }
        }
        let known = self.plan.receipts.claim(file, &locked.fragment);
        let is_best = |known: &&Claim| {
            let is_the_same = locked.bytes.is_some() && known.record.bytes == locked.bytes;
            // Of two that fit alike, the receipt wins only where the lock has no digest of bytes.
            is_the_same
                || match fit(&known.record).cmp(&fit(&locked)) {
                    Ordering::Greater => true,
                    Ordering::Equal => locked.bytes.is_none(),
                    Ordering::Less => false,
                }
        };
        let best = known.filter(is_best);
        let provenance = match known.map(|known| &known.provenance) {
            // A lock of version 1 forgot that a part was adopted, and no lock speaks of an ignored file.
            Some(adopted @ Provenance::Adopted(_))
                if entry.is_adopted || self.lock.is_first_version || self.plan.is_ignored(file) =>
            {
                adopted.clone()
            }
            _ if entry.is_adopted => Provenance::Adopted(Original::Unknown),
            Some(Provenance::Written) if best.is_some() => Provenance::Written,
            _ => Provenance::Locked,
        };
        let claim = Claim {
            surface: entry.place.surface,
            name: entry.place.name.clone(),
            owners: entry.owners.clone(),
            provenance,
            record: best.map_or(&locked, |known| &known.record).clone(),
            locked: Some(locked),
        };
        if known.is_some() {
            self.plan.receipts.put_claim(file, claim);
        } else {
            self.plan.start_claim(self.site.root, path, file, claim);
        }
    }

    /// The lock knows whether the file, or an empty map or list in it, was there before lwc.
    fn read_earlier(&mut self, path: &Path, file: &Path) {
        let Some(receipt) = self.plan.receipts.files.get(file) else { return };
        let facts = self.lock.earlier.iter().filter(|fact| self.site.root.join(&fact.path) == path);
        let was_there = facts.clone().next().is_some();
        let is_whole = receipt.claims.iter().any(|claim| claim.fragment().is_whole_file());
        let is_shared = !self.lock.is_first_version && !is_whole && !path.is_symlink();
        if !was_there && (receipt.created || !is_shared || self.plan.is_ignored(file)) {
            return;
        }
        let receipt = self.plan.receipts.file_mut(file);
        // Only a file that lwc made has a root that it made.
        if was_there && receipt.created {
            receipt.containers.retain(|container| !container.keys.is_empty());
        }
        receipt.created = !was_there;
        for empty in facts.filter_map(|fact| fact.container.as_ref()) {
            if !receipt
                .containers
                .iter()
                .any(|known| known.keys == empty.keys && known.spelling.is_some())
            {
                receipt.containers.retain(|known| known.keys != empty.keys);
                receipt.containers.push(empty.clone());
            }
        }
    }
}

/// What the lock's lines for one slot or folder have in common.
struct Entry<'l> {
    place: &'l Place,
    owners: Vec<InstallId>,
    is_adopted: bool,
}

/// Of the claims that only the receipts have, drops those whose fragment is gone, and those that
/// the checked-out commit has without its own lock knowing of them. Those are another branch's.
fn forget_what_is_not_ours(
    plan: &mut Plan,
    site: &Site,
    lock_file: &Path,
    has_lock: bool,
    had_lock: bool,
) {
    let committed_lock = OnceCell::new();
    let is_users = |file: &Path, claim: &Claim| {
        let Some(git) = plan.repository.as_ref().filter(|git| git.has_committed(file)) else {
            return false;
        };
        let lock = committed_lock.get_or_init(|| {
            Lock::parse(lock_file, &git.committed(lock_file).unwrap_or_default())
                .unwrap_or_default()
        });
        let lists_it = |place: &Place| {
            file.starts_with(site.root.join(&place.path))
                && !matches!(&place.content, Holding::Slot(record) if !record.fragment.same_slot(claim.fragment()))
        };
        let has_slot = || {
            Draft::new(git.committed(file).unwrap_or_default().into())
                .find(claim.fragment())
                .is_ok_and(|found| found.is_some())
        };
        !lock.places.iter().any(lists_it) && (claim.fragment().is_whole_file() || has_slot())
    };
    let is_not_ours = |(file, claim): &(&Path, &Claim)| {
        let is_gone = || has_lock && matches!(plan.find(file, claim.fragment()), Ok(None));
        // The first release wrote no lock, so there the commit says nothing.
        claim.locked.is_none() && (is_gone() || ((has_lock || had_lock) && is_users(file, claim)))
    };
    let strays = plan.receipts.claims_at(Location::Local, site.root).filter(is_not_ours);
    for (file, record) in
        strays.map(|(file, claim)| (file.to_path_buf(), claim.record.clone())).collect::<Vec<_>>()
    {
        plan.receipts.forget(&file, &record.fragment);
    }
}

/// Without a lock, the receipts say what the next one will, as long as anything of theirs is left.
fn go_by_receipts(plan: &mut Plan, site: &Site) {
    if !has_trace_of_install(plan, site.root) {
        return plan.receipts.forget_project(site.root);
    }
    let claims = plan.receipts.claims_at(Location::Local, site.root);
    for (file, record) in
        claims.map(|(file, claim)| (file.to_path_buf(), claim.record.clone())).collect::<Vec<_>>()
    {
        if let Some(claim) = plan.receipts.claim_mut(&file, &record.fragment) {
            claim.locked = Some(record);
        }
    }
}

/// Whether a project's lock or anything that the receipts claim there is still on disk.
pub fn has_trace_of_install(plan: &Plan, root: &Path) -> bool {
    let is_on_disk = |(file, claim): (&Path, &Claim)| {
        let found =
            || plan.links.real_path(file).and_then(|file| plan.find(&file, claim.fragment()));
        !claim.fragment().is_required_key() && !matches!(found(), Ok(None))
    };
    root.join(lock::PATH).exists() || plan.receipts.claims_at(Location::Local, root).any(is_on_disk)
}
