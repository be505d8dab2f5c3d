//! The layout of the state folder, and reading from it. The engine does the writing.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::stored_path;
use crate::regular_file;
use crate::sha256::Sha256;

pub const FORMAT_VERSION: u64 = 3;

const MAX_STATE_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Store {
    pub folder: PathBuf,
    /// For a machine's receipts, which all its users may read: the root of its file system. They
    /// have each path as it is on that machine, also while the root is a folder of another.
    pub machine: Option<&'static Path>,
}

#[derive(Debug)]
pub enum LoadError {
    Newer(u64),
    Corrupt(Vec<u8>),
    Unreadable(io::Error),
}

#[derive(Serialize, Deserialize)]
struct Version {
    version: u64,
}

/// The receipts or the journal.
pub trait StateFile: DeserializeOwned {
    /// Its form in versions 1 and 2.
    type Earlier: DeserializeOwned;

    fn migrate(earlier: Self::Earlier, store: &Store) -> Self;
}

impl Store {
    pub fn receipts(&self) -> PathBuf {
        self.folder.join("receipts.json")
    }

    pub fn journal(&self) -> PathBuf {
        self.folder.join("journal.json")
    }

    pub fn lock(&self) -> PathBuf {
        self.folder.join("lock")
    }

    pub fn snapshot(&self, digest: &Sha256) -> PathBuf {
        self.folder.join("snapshots").join(digest.hex())
    }

    pub fn backup(&self, file: &Path, bytes: &[u8]) -> PathBuf {
        crate::common::backup_path(&self.folder, file, bytes)
    }

    /// `None` if the snapshot is gone or damaged.
    pub fn read_snapshot(&self, digest: &Sha256) -> Option<Vec<u8>> {
        let bytes = regular_file::read(&self.snapshot(digest), MAX_STATE_FILE_BYTES).ok()?;
        (Sha256::of(&bytes) == *digest).then_some(bytes)
    }

    /// `None` if there is no such file.
    pub fn load<T: StateFile>(&self, path: &Path) -> Result<Option<T>, LoadError> {
        stored_path::below(self.machine, || self.read(path))
    }

    pub fn encode(&self, content: &impl Serialize) -> io::Result<Vec<u8>> {
        stored_path::below(self.machine, || encode(content))
    }

    fn read<T: StateFile>(&self, path: &Path) -> Result<Option<T>, LoadError> {
        let bytes = match regular_file::read(path, MAX_STATE_FILE_BYTES) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            result => result.map_err(LoadError::Unreadable)?,
        };
        let content = serde_json::from_slice(&bytes).map(|Version { version }| match version {
            FORMAT_VERSION => Ok(serde_json::from_slice(&bytes).ok()),
            ..FORMAT_VERSION => {
                Ok(serde_json::from_slice(&bytes).ok().map(|earlier| T::migrate(earlier, self)))
            }
            _ => Err(LoadError::Newer(version)),
        });
        content.unwrap_or(Ok(None))?.map(Some).ok_or(LoadError::Corrupt(bytes))
    }
}

fn encode(content: &impl Serialize) -> io::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        content: T,
    }
    Ok(serde_json::to_vec(&Versioned { version: FORMAT_VERSION, content })?)
}
