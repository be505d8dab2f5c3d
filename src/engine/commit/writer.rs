//! What commit and recovery share: the lock, the state folder, and steps that name their file when
//! they fail.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::disk::{Access, Disk, DiskCall};
use crate::receipt::{FORMAT_VERSION, LoadError, StateFile, Store};
use crate::refusal::{Refusal, Result};
use crate::{platform, regular_file};

const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Holds the lock for as long as it lives.
pub struct Writer<'a> {
    pub disk: &'a dyn Disk,
    pub store: &'a Store,
    _lock: File,
}

impl<'a> Writer<'a> {
    pub fn lock(disk: &'a dyn Disk, store: &'a Store) -> Result<Self> {
        for folder in missing_folders(&store.lock()) {
            let step = if folder == store.folder && store.machine.is_none() {
                DiskCall::CreatePrivateFolder
            } else {
                DiskCall::CreateFolder
            };
            disk.perform(step(&folder)).map_err(|error| Refusal::io(&folder, &error))?;
        }
        let path = store.lock();
        let lock = platform::private_file(OpenOptions::new().create(true).append(true).read(true))
            .open(&path);
        let lock = lock.map_err(|error| Refusal::io(&path, &error))?;
        platform::give_to_folders_owner(&path);
        match wait_for(|| lock.try_lock()) {
            Ok(()) => Ok(Self { disk, store, _lock: lock }),
            Err(TryLockError::Error(error)) => Err(cannot_lock(&path, &error)),
            Err(TryLockError::WouldBlock) => {
                let cause = "another lwc has held this lock for a minute";
                Err(Refusal::with_fix(&path, cause, "End it"))
            }
        }
    }

    /// `about` is the file to name in an error.
    pub fn perform(&self, step: DiskCall, about: &Path) -> Result<()> {
        self.disk.perform(step).map_err(|error| Refusal::io(about, &error))
    }

    pub fn remove(&self, file: &Path) -> Result<()> {
        match file.symlink_metadata() {
            Ok(_) => self.perform(DiskCall::RemoveFile(file), file),
            Err(_) => Ok(()),
        }
    }

    pub fn remove_all(&self, files: impl Iterator<Item = PathBuf>) -> Result<()> {
        let files: Vec<_> = files.filter(|file| file.symlink_metadata().is_ok()).collect();
        // One by one, the error names its file.
        let one_by_one = |_| files.iter().try_for_each(|file| self.remove(file));
        self.disk.perform(DiskCall::RemoveFiles(&files)).or_else(one_by_one)
    }

    pub fn sync(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut paths: Vec<_> = paths.into_iter().collect();
        paths.sort();
        paths.dedup();
        self.disk.perform(DiskCall::Sync(&paths)).map_err(|error| {
            // The folder is named, so that only the hosts that write there are stopped.
            let fails_alone = |path: &&PathBuf| {
                self.disk.perform(DiskCall::Sync(std::slice::from_ref(path))).is_err()
            };
            Refusal::io(paths.iter().find(fails_alone).unwrap_or(&self.store.folder), &error)
        })
    }

    /// Writes a file in the state folder, in the place of any that an interrupted run left.
    pub fn create_private(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        for folder in missing_folders(path) {
            self.perform(DiskCall::CreatePrivateFolder(&folder), &folder)?;
        }
        self.remove(path)?;
        self.perform(DiskCall::CreateFile(path, bytes, Access::Private), path)
    }

    /// Replaces the journal or the receipts in one step.
    pub fn save(&self, path: &Path, content: &impl serde::Serialize) -> Result<()> {
        let staged = path.with_extension("tmp");
        self.create_private(
            &staged,
            &self.store.encode(content).map_err(|error| Refusal::io(path, &error))?,
        )?;
        self.sync([staged.clone()])?;
        self.perform(DiskCall::Rename { from: &staged, to: path }, path)?;
        self.sync([self.store.folder.clone()])
    }

    /// The receipts of a commit, written last of all that it stages and renamed last.
    pub fn staged_receipts(&self) -> PathBuf {
        self.store.receipts().with_extension("next")
    }
}

/// Waits for a command that is writing, and holds off the next until the file is closed. `None`
/// where the lock cannot be had, as in another user's state folder: reading must still work there.
pub fn hold_off_writers(store: &Store) -> Option<File> {
    let lock = File::open(store.lock()).ok()?;
    wait_for(|| lock.try_lock_shared()).ok().map(|()| lock)
}

fn wait_for(
    try_lock: impl Fn() -> std::result::Result<(), TryLockError>,
) -> std::result::Result<(), TryLockError> {
    let start = Instant::now();
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() <= LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_millis(5))
            }
            result => return result,
        }
    }
}

/// Some network disks have no locks.
fn cannot_lock(path: &Path, error: &std::io::Error) -> Refusal {
    let fix = "Set XDG_STATE_HOME to a folder on a local disk";
    Refusal::with_fix(path, format!("cannot be locked: {error}"), fix)
}

/// Reads the receipts or the journal. A corrupt one is given to `on_corrupt` and counts as missing.
pub fn load<T: StateFile>(
    store: &Store,
    path: &Path,
    on_corrupt: impl FnOnce(Vec<u8>) -> Result<()>,
) -> Result<Option<T>> {
    match store.load(path) {
        Ok(content) => Ok(content),
        Err(LoadError::Corrupt(bytes)) => on_corrupt(bytes).map(|()| None),
        Err(LoadError::Unreadable(error)) => Err(Refusal::io(path, &error)),
        Err(LoadError::Newer(version)) => {
            let cause = format!(
                "written by a newer lwc, in format version {version}; this one reads version {FORMAT_VERSION}"
            );
            Err(Refusal::with_fix(path, cause, "Upgrade lwc"))
        }
    }
}

/// The folders that `file` lacks, outermost first.
pub fn missing_folders(file: &Path) -> Vec<PathBuf> {
    let mut missing: Vec<_> = file
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .map(Path::to_path_buf)
        .collect();
    missing.reverse();
    missing
}

/// What a real path holds now: `Ok(None)` is no file, and a link in its place is an error.
pub fn current_bytes(file: &Path) -> std::io::Result<Option<Vec<u8>>> {
    match file.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(metadata) if metadata.is_symlink() => Err(ErrorKind::InvalidInput.into()),
        _ => regular_file::read(file, u64::MAX >> 1).map(Some),
    }
}

pub fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_path_buf()
}

#[test]
fn a_disk_without_locks_is_answered_with_the_variable_that_moves_the_state() {
    let refusal = cannot_lock(Path::new("/state/lock"), &ErrorKind::Unsupported.into());
    assert!(format!("{refusal:?}").contains("Set XDG_STATE_HOME"), "{refusal:?}");
}
