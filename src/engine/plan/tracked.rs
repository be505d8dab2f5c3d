//! Edits of the planned files, each with the bookkeeping that lets it be taken back exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::{Bytes, Change, Plan};
use super::table::{Backup, Fate};
use crate::edit::{Draft, EditError};
use crate::engine::request::{Note, Thing, Verb};
use crate::fragment::{CreatedContainer, Fragment};
use crate::meaning::Record;
use crate::receipt::{Claim, Original, Store};
use crate::refusal::Result;
use crate::sha256::Sha256;

/// What planning did on one target's behalf.
#[derive(Default)]
pub struct Effect {
    pub changes: BTreeMap<PathBuf, Change>,
    /// Ours in the changed files, as it was and as it is now.
    pub fragments: Vec<Fragment>,
    /// The same for packages from git, which a preview shows in full.
    pub published: Vec<Fragment>,
    pub notes: Vec<Note>,
    /// Some files can be written only once these changes are on disk.
    pub is_unfinished: bool,
    /// For each part, what was done to its main fragments. A change of any other is an update.
    touched: BTreeMap<Thing, BTreeSet<Verb>>,
    backed_up: BTreeSet<PathBuf>,
}

impl Effect {
    pub fn absorb(&mut self, other: Effect) {
        other.changes.into_values().for_each(|change| self.add_change(change));
        self.fragments.extend(other.fragments);
        self.published.extend(other.published);
        self.notes.extend(other.notes);
    }

    /// Adds what a later commit of the same command has done.
    pub fn follow_with(&mut self, mut later: Effect) {
        for (thing, verbs) in std::mem::take(&mut later.touched) {
            self.touched.entry(thing).or_default().extend(verbs);
        }
        later.notes.retain(|note| !self.notes.contains(note));
        self.absorb(later);
    }

    /// `record` is that of the fragment which `verb` was done to.
    pub fn touch(&mut self, thing: Thing, record: &Record, verb: Verb) {
        if record.fragment.is_required_key() {
            return;
        }
        let is_main = record.inside.as_ref().is_none_or(|inside| inside == Path::new("SKILL.md"));
        self.touched.entry(thing).or_default().extend(is_main.then_some(verb));
    }

    /// A part that came in one place and went from another has moved, which is an update.
    pub fn things(&self) -> BTreeMap<Thing, Verb> {
        let verb = |verbs: &BTreeSet<Verb>| {
            verbs.first().copied().filter(|_| verbs.len() == 1).unwrap_or(Verb::Updated)
        };
        self.touched.iter().map(|(thing, verbs)| (thing.clone(), verb(verbs))).collect()
    }

    /// Two changes of one file become one.
    fn add_change(&mut self, later: Change) {
        let before =
            self.changes.remove(&later.path).map_or(later.before.clone(), |earlier| earlier.before);
        self.changes.insert(later.path.clone(), Change { before, ..later });
    }
}

/// A claim that no install owns any more, as it was before the last let go.
pub struct Ending {
    pub claim: Claim,
    pub fate: Fate,
    /// Its file has become a source of the manifest, and is not touched.
    pub is_source: bool,
}

pub struct Editor<'a> {
    pub plan: &'a mut Plan,
    pub store: &'a Store,
    pub effect: &'a mut Effect,
}

impl Editor<'_> {
    /// Fragments whose slots are free, in order.
    pub fn insert(&mut self, file: &Path, fragments: &[&Fragment]) -> Result<()> {
        let Some((first, rest)) = fragments.split_first() else { return Ok(()) };
        self.take_snapshot(file)?;
        self.effect.fragments.extend(fragments.iter().copied().cloned());
        self.edit(file, |draft, containers| {
            draft.insert(first, containers)?;
            if !draft.insert_together(rest) {
                rest.iter().try_for_each(|fragment| draft.insert(fragment, containers))?;
            }
            Ok(false)
        })?;
        self.set_run_bit(file, first)
    }

    /// `was_users`: the entry was there before lwc, so uninstall should bring it back.
    pub fn update(
        &mut self,
        file: &Path,
        [old, new]: [&Fragment; 2],
        was_users: bool,
        needs_backup: bool,
    ) -> Result<()> {
        if was_users {
            self.take_snapshot(file)?;
        } else {
            self.drop_stale_snapshot(file)?;
        }
        // A preview shows only these words, and the user's own may be a secret.
        self.effect.fragments.extend([new].into_iter().chain((!was_users).then_some(old)).cloned());
        self.edit(file, |draft, containers| {
            Ok(draft.update(old, new, containers)? || needs_backup)
        })?;
        self.set_run_bit(file, new)
    }

    /// Puts ours in the place of something that is not, after a backup.
    pub fn overwrite(&mut self, file: &Path, fragment: &Fragment) -> Result<()> {
        self.take_snapshot(file)?;
        self.effect.fragments.push(fragment.clone());
        self.edit(file, |draft, containers| {
            draft.remove(fragment, &mut Vec::new())?;
            draft.insert(fragment, containers).map(|()| true)
        })?;
        self.set_run_bit(file, fragment)
    }

    /// Moves an item of ours to the end of its list.
    pub fn move_last(&mut self, file: &Path, item: &Fragment) -> Result<()> {
        self.effect.fragments.push(item.clone());
        self.edit(file, |draft, _| {
            let lost_comment = draft.remove(item, &mut Vec::new())?;
            draft.insert(item, &mut Vec::new()).map(|()| lost_comment)
        })
    }

    /// Writes a file that is lwc's as a whole and needs no claim, or deletes it.
    pub fn rewrite(&mut self, file: &Path, text: Option<String>) -> Result<()> {
        self.track(file, |plan| match text {
            Some(text) => {
                plan.edit(file, |draft| draft.insert(&Fragment::File { text }, &mut Vec::new()))
            }
            None => plan.replace(file, None),
        })?;
        self.effect.changes.get(file).map_or(Ok(()), Change::check_writable)
    }

    /// Sets a block that needs no claim. An empty one goes, and its file too if that has nothing else.
    pub fn set_block(&mut self, file: &Path, block: &Fragment, needs_backup: bool) -> Result<()> {
        if let Some(before) = self.plan.bytes(file)?.filter(|_| needs_backup) {
            self.back_up(file, &before);
        }
        // Checked first, so that a caller can go on without the block.
        self.plan.change_of(file, None)?.check_writable()?;
        let is_empty = matches!(block, Fragment::Block { text, .. } if text.is_empty());
        self.track(file, |plan| {
            let is_blank = plan.edit(file, |draft| {
                if is_empty {
                    draft.remove(block, &mut Vec::new())?
                } else {
                    draft.update(block, block, &mut Vec::new())?
                };
                Ok(draft.is_blank())
            })?;
            if is_blank { plan.replace(file, None) } else { Ok(()) }
        })
    }

    /// Makes a change that was worked out before the plan, unless an earlier commit has made it.
    pub fn carry_over(&mut self, change: &Change) -> Result<()> {
        if self.plan.bytes(&change.path)? == change.after {
            return Ok(());
        }
        change.check_writable()?;
        let [old, new] = [&change.before, &change.after]
            .map(|bytes| String::from_utf8_lossy(bytes.as_deref().map_or(&[], Vec::as_slice)));
        // A preview shows only these words. The user's own manifest may have a secret in any other line.
        let known: BTreeSet<_> = old.lines().collect();
        let added = new.lines().filter(|line| !known.contains(line));
        self.effect.fragments.extend(added.map(|line| Fragment::File { text: line.into() }));
        self.track(&change.path, |plan| plan.replace(&change.path, change.after.clone()))
    }

    /// Ends claims of one file. With the last of lwc's business there, the file goes back to its
    /// snapshot if it has one.
    pub fn end_all(&mut self, file: &Path, endings: Vec<Ending>) -> Result<()> {
        let before = self.drop_stale_snapshot(file)?;
        if let Some(before) = &before
            && endings.iter().any(|ending| matches!(ending.fate, Fate::Remove(Backup::Yes)))
        {
            self.back_up(file, before);
        }
        let removed = endings
            .iter()
            .filter(|ending| matches!(ending.fate, Fate::Remove(_)) && !ending.claim.is_adopted());
        self.effect.fragments.extend(removed.map(|ending| ending.claim.fragment().clone()));
        let snapshot = self.usable_snapshot(file, &endings);
        if let Some(original) = snapshot.and_then(|digest| self.read_snapshot(&digest)) {
            self.track(file, |plan| plan.replace(file, Some(original)))?;
        } else if before.is_some() && !endings.iter().any(|ending| ending.is_source) {
            self.undo_one_by_one(file, &endings)?;
        }
        for Ending { claim, fate, .. } in &endings {
            let stays = matches!(fate, Fate::Stay | Fate::StayAsItIsNow);
            if !(stays && claim.is_lwcs_own()) {
                self.plan.receipts.forget(file, claim.fragment());
            }
        }
        if self.plan.receipts.files.get(file).is_some_and(|receipt| {
            receipt.claims.iter().all(|claim| claim.owners.is_empty() && claim.is_adopted())
        }) {
            let receipt = self.plan.receipts.file_mut(file);
            (receipt.snapshot, receipt.left) = (None, None);
        }
        Ok(())
    }

    /// A snapshot has each adopted entry as it was, so it is of no use once one of them goes or
    /// stays in another form.
    fn usable_snapshot(&mut self, file: &Path, endings: &[Ending]) -> Option<Sha256> {
        let receipt = self.plan.receipts.file_mut(file);
        let outdates_it = |ending: &Ending| {
            ending.is_source
                || (ending.claim.is_adopted()
                    && !matches!(ending.fate, Fate::Stay | Fate::Restore(_)))
        };
        if endings.iter().any(outdates_it) {
            receipt.snapshot = None;
        }
        let is_ending = |claim: &Claim| {
            endings.iter().any(|ending| ending.claim.fragment().same_slot(claim.fragment()))
        };
        let is_over =
            |claim: &Claim| claim.owners.is_empty() && (claim.is_adopted() || is_ending(claim));
        receipt.snapshot.filter(|_| receipt.claims.iter().all(is_over))
    }

    fn undo_one_by_one(&mut self, file: &Path, endings: &[Ending]) -> Result<()> {
        let mut going = Vec::new();
        for Ending { claim, fate, .. } in endings {
            match fate {
                // A fragment that is gone may have left its containers behind.
                Fate::Gone if !claim.is_adopted() => going.push(claim.fragment()),
                Fate::Remove(_) => going.push(claim.fragment()),
                Fate::Restore(original) => self.restore(file, claim, original)?,
                Fate::Gone | Fate::Stay | Fate::StayAsItIsNow | Fate::Edited(..) => {}
            }
        }
        if going.iter().any(|fragment| fragment.is_whole_file()) {
            return self.delete(file);
        }
        // They go last to first, and only then does it show whether a required key is needed.
        going.sort_by_key(|fragment| !fragment.is_required_key());
        self.remove_in_bulk(file, &mut going)?;
        for fragment in going.iter().rev() {
            self.edit(file, |draft, containers| draft.remove(fragment, containers))?;
        }
        let was_created = self.plan.receipts.file_mut(file).created;
        if !going.is_empty() && was_created && self.plan.edit(file, |draft| Ok(draft.is_blank()))? {
            self.delete(file)?;
        }
        Ok(())
    }

    /// Takes out every other entry at a time, so that hundreds cost a few edits. What is left in
    /// `going` must go one by one.
    fn remove_in_bulk(&mut self, file: &Path, going: &mut Vec<&Fragment>) -> Result<()> {
        loop {
            let entries = going.iter().filter(|fragment| {
                matches!(fragment, Fragment::Entry { .. } | Fragment::Named { .. })
            });
            let alternate: Vec<_> = entries.copied().skip(1).step_by(2).collect();
            let mut is_done = false;
            if alternate.len() > 1 {
                self.edit(file, |draft, _| {
                    is_done = draft.remove_together(&alternate);
                    Ok(false)
                })?;
            }
            if !is_done {
                return Ok(());
            }
            going.retain(|fragment| !alternate.iter().any(|gone| gone.same_slot(fragment)));
        }
    }

    /// Gives an adopted slot back what it held at first. Keys that were added since stay.
    fn restore(&mut self, file: &Path, claim: &Claim, original: &Original) -> Result<()> {
        let Some(found) = self.plan.find(file, claim.fragment())? else { return Ok(()) };
        match original {
            Original::Value(value) => {
                let now =
                    Record::of_held(&found.held, claim.fragment(), claim.language(file)).fragment;
                let then = now.with_value((**value).clone());
                self.edit(file, |draft, containers| draft.update(&now, &then, containers))
            }
            Original::File(digest) => match self.read_snapshot(digest) {
                Some(bytes) => self.track(file, |plan| plan.replace(file, Some(bytes))),
                None => Ok(()),
            },
            Original::Unknown | Original::Nothing => Ok(()),
        }
    }

    fn delete(&mut self, file: &Path) -> Result<()> {
        let links = self.plan.receipts.file_mut(file).links.clone();
        self.plan.dead_links.extend(links);
        self.track(file, |plan| plan.replace(file, None))
    }

    /// Makes a change to one file, and counts it among this target's.
    fn track<T>(&mut self, file: &Path, change: impl FnOnce(&mut Plan) -> Result<T>) -> Result<T> {
        let before = self.plan.bytes(file)?;
        let result = change(self.plan)?;
        self.effect.add_change(self.plan.change_of(file, before)?);
        Ok(result)
    }

    pub fn note(&mut self, note: Note) {
        // The files of one part come one after another, with the same note.
        if !self.effect.notes.iter().rev().take(8).any(|known| *known == note) {
            self.effect.notes.push(note);
        }
    }

    fn set_run_bit(&mut self, file: &Path, fragment: &Fragment) -> Result<()> {
        let Fragment::Copy(copy) = fragment else { return Ok(()) };
        self.track(file, |plan| plan.set_executable(file, copy.executable))
    }

    /// `change` returns whether it took out something of the user's.
    fn edit(
        &mut self,
        file: &Path,
        change: impl FnOnce(
            &mut Draft,
            &mut Vec<CreatedContainer>,
        ) -> std::result::Result<bool, EditError>,
    ) -> Result<()> {
        let before = self.plan.bytes(file)?;
        let mut containers = self.plan.receipts.file_mut(file).containers.clone();
        let took_something =
            self.track(file, |plan| plan.edit(file, |draft| change(draft, &mut containers)))?;
        if let Some(before) = before.filter(|_| took_something) {
            self.back_up(file, &before);
        }
        let after = self.plan.bytes(file)?;
        let receipt = self.plan.receipts.file_mut(file);
        receipt.left = after.filter(|_| !receipt.created).map(|bytes| Sha256::of(&bytes));
        receipt.containers = containers;
        Ok(())
    }

    /// Remembers the file as it is, if this is lwc's first write to it.
    fn take_snapshot(&mut self, file: &Path) -> Result<()> {
        let receipt = self.plan.receipts.file_mut(file);
        let is_first = !receipt.created
            && receipt.left.is_none()
            && receipt.claims.iter().all(Claim::is_adopted);
        let current = self.drop_stale_snapshot(file)?;
        if is_first || current.is_none() {
            let snapshot = current.map(|bytes| (Sha256::of(&bytes), bytes));
            let receipt = self.plan.receipts.file_mut(file);
            receipt.created = snapshot.is_none();
            receipt.snapshot = snapshot.as_ref().map(|(digest, _)| *digest);
            receipt.containers.clear();
            self.plan.snapshots.extend(snapshot);
        }
        Ok(())
    }

    /// Restoring a snapshot would undo any edit made since. Returns the file's bytes.
    fn drop_stale_snapshot(&mut self, file: &Path) -> Result<Option<Bytes>> {
        let current = self.plan.bytes(file)?;
        let receipt = self.plan.receipts.file_mut(file);
        if receipt.snapshot.is_some()
            && receipt.left != current.as_ref().map(|bytes| Sha256::of(bytes))
        {
            receipt.snapshot = None;
        }
        Ok(current)
    }

    fn read_snapshot(&self, digest: &Sha256) -> Option<Bytes> {
        self.plan
            .snapshots
            .get(digest)
            .cloned()
            .or_else(|| self.store.read_snapshot(digest).map(Rc::new))
    }

    /// One backup a file: the first holds everything that a later one would.
    pub fn back_up(&mut self, file: &Path, bytes: &Bytes) {
        if self.effect.backed_up.insert(file.into()) {
            let backup = self.store.backup(file, bytes);
            self.plan.backups.insert(backup.clone(), bytes.clone());
            self.note(Note::BackedUp { file: file.into(), backup });
        }
    }
}
