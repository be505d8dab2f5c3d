//! Writes a plan, all or nothing: journal, stage everything, then swap it in. Renaming the receipts is
//! the moment of commit; before it `recover` undoes, after it `recover` finishes.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::disk::{Access, DiskCall};
use super::writer::{Writer, current_bytes, missing_folders, parent};
use crate::engine::plan::{Bytes, Change, Plan};
use crate::package::WHOLE_COPIES;
use crate::receipt::{Intent, Journal, Receipts, StoredPath};
use crate::refusal::{Refusal, Result};
use crate::sha256::Sha256;

pub enum Failure {
    /// Another program wrote this file after the plan had read it.
    Raced(PathBuf),
    Failed(Refusal),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Failure::Failed(refusal)
    }
}

/// The order in which files are put in place. A running host reads them at any moment, so a script
/// is there before an entry names it, and goes only after the entry has stopped naming it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    NewScript,
    ChangedScript,
    NewFile,
    ChangedFile,
    DeletedFile,
    DeletedScript,
}

impl Turn {
    fn of(change: &Change) -> Self {
        let is_script = change.path.ancestors().any(|folder| folder.ends_with(WHOLE_COPIES));
        match (&change.before, &change.after) {
            (None, _) if is_script => Self::NewScript,
            (None, _) => Self::NewFile,
            (_, None) if is_script => Self::DeletedScript,
            (_, None) => Self::DeletedFile,
            _ if is_script => Self::ChangedScript,
            _ => Self::ChangedFile,
        }
    }
}

impl Writer<'_> {
    /// Whether it succeeds or not, `recover` must follow.
    pub fn commit(&self, earlier: &Receipts, plan: &Plan) -> std::result::Result<(), Failure> {
        let mut changes = plan.changes();
        changes.sort_by_key(Turn::of);
        let mut receipts = plan.receipts.clone();
        receipts.generation += 1;
        let journal = Journal {
            old_links: plan.dead_links.clone(),
            ..journal(&changes, earlier, &mut receipts)
        };
        self.save(&self.store.journal(), &journal)?;
        self.stage(&journal, &changes, plan, &receipts)?;

        for (intent, change) in journal.files.iter().zip(&changes) {
            self.put_in_place(intent, change)?;
        }
        let new_folders = journal.new_folders.iter().map(|folder| parent(folder));
        self.sync(changes.iter().map(|change| parent(&change.path)).chain(new_folders))?;
        let (from, to) = (self.staged_receipts(), self.store.receipts());
        Ok(self.perform(DiskCall::Rename { from: &from, to: &to }, &to)?)
    }

    /// Another program can write the file at any moment up to the step itself, so what the step
    /// took away is looked at too. Recovery then gives that program's bytes back.
    fn put_in_place(&self, intent: &Intent, change: &Change) -> std::result::Result<(), Failure> {
        let (file, aside) = (&*change.path, &*intent.aside);
        let is_as_planned = |now: Option<Vec<u8>>| now.as_ref() == change.before.as_deref();
        let raced = || Failure::Raced(file.into());
        if !current_bytes(file).is_ok_and(is_as_planned) {
            return Err(raced());
        }
        let step = match (&change.before, &change.after) {
            (None, _) => DiskCall::RenameToNew { from: aside, to: file },
            (Some(_), Some(_)) => DiskCall::Swap { staged: aside, file },
            (Some(_), None) => DiskCall::Rename { from: file, to: aside },
        };
        match self.disk.perform(step) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(raced()),
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && !file.exists()
                    && change.before.is_some() =>
            {
                Err(raced())
            }
            Err(error) => Err(Refusal::io(file, &error).into()),
            Ok(())
                if current_bytes(aside)
                    .is_ok_and(|taken| taken.is_none() || is_as_planned(taken)) =>
            {
                Ok(())
            }
            Ok(()) => Err(raced()),
        }
    }

    /// Takes all the space that the commit needs, so that a full disk stops it before any rename.
    fn stage(
        &self,
        journal: &Journal,
        changes: &[Change],
        plan: &Plan,
        receipts: &Receipts,
    ) -> Result<()> {
        let mut written = BTreeSet::new();
        let intents = || journal.files.iter().zip(changes);
        // A file that is deleted needs no snapshot: it lies aside until the commit ends.
        let befores = intents()
            .filter(|(_, change)| change.after.is_some())
            .filter_map(|(intent, change)| intent.before.as_ref().zip(change.before.as_ref()));
        let kept = receipts.snapshots();
        let snapshots =
            befores.chain(plan.snapshots.iter().filter(|(digest, _)| kept.contains(digest)));
        let snapshots = snapshots.map(|(digest, bytes)| (self.store.snapshot(digest), bytes));
        for (path, bytes) in
            snapshots.chain(plan.backups.iter().map(|(path, bytes)| (path.clone(), bytes)))
        {
            if !written.contains(&path) && !holds(&path, bytes) {
                self.create_private(&path, bytes)?;
            }
            written.extend([parent(&path), path]);
        }
        for folder in &journal.new_folders {
            self.perform(DiskCall::CreateFolder(folder), folder)?;
        }
        for (intent, change) in intents() {
            if let Some(bytes) = &change.after {
                let access =
                    if change.path.exists() { Access::Like(&change.path) } else { Access::Default };
                self.perform(DiskCall::CreateFile(&intent.aside, bytes, access), &change.path)?;
                if let Some(executable) = change.executable {
                    self.perform(DiskCall::SetExecutable(&intent.aside, executable), &change.path)?;
                }
                written.insert(intent.aside.to_path_buf());
            }
        }
        let staged = self.staged_receipts();
        let bytes = self.store.encode(receipts).map_err(|error| Refusal::io(&staged, &error))?;
        if self.store.machine.is_some() {
            self.remove(&staged)?;
            self.perform(DiskCall::CreateFile(&staged, &bytes, Access::Default), &staged)?;
        } else {
            self.create_private(&staged, &bytes)?;
        }
        self.sync(written.into_iter().chain([staged, self.store.folder.clone()]))
    }
}

fn holds(path: &Path, bytes: &Bytes) -> bool {
    current_bytes(path).is_ok_and(|now| now.as_ref() == Some(bytes))
}

/// Also brings the list of folders in `receipts` up to date.
fn journal(changes: &[Change], earlier: &Receipts, receipts: &mut Receipts) -> Journal {
    let created = changes.iter().filter(|change| change.before.is_none());
    let new_folders: BTreeSet<_> =
        created.flat_map(|change| missing_folders(&change.path)).map(StoredPath).collect();
    receipts.folders.extend(new_folders.iter().cloned());
    let is_unused = |folder: &&StoredPath| receipts.files_under(folder).next().is_none();
    let old_folders: Vec<_> = receipts.folders.iter().filter(is_unused).rev().cloned().collect();
    for folder in &old_folders {
        receipts.folders.remove(folder);
    }

    let tag = RandomState::new().hash_one(receipts.generation) as u32;
    let digest = |bytes: &Option<Bytes>| bytes.as_ref().map(|bytes| Sha256::of(bytes));
    let intent = |(index, change): (usize, &Change)| Intent {
        path: change.path.as_path().into(),
        aside: StoredPath(change.path.with_file_name(format!(".lwc-{tag:08x}-{index}.tmp"))),
        before: digest(&change.before),
        after: digest(&change.after),
        receipt: receipts.files.get(change.path.as_path()).cloned(),
    };
    let files: Vec<_> = changes.iter().enumerate().map(intent).collect();
    let mut snapshots = &earlier.snapshots() ^ &receipts.snapshots();
    snapshots.extend(files.iter().filter_map(|intent| intent.after.and(intent.before)));
    Journal {
        generation: receipts.generation,
        files,
        new_folders: new_folders.into_iter().collect(),
        old_folders,
        old_links: Vec::new(),
        snapshots,
    }
}
