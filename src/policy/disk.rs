//! The little that a verdict must know of the disk. It never reads a file.

use std::path::{Path, PathBuf};

use crate::platform::{canonicalize, without_dots};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

pub trait Disk {
    fn is_file(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    fn names_in(&self, folder: &Path) -> Vec<String>;
    /// The path with every link followed, also where its end is not there yet.
    fn real_path(&self, path: &Path) -> PathBuf;

    fn has(&self, path: &Path) -> bool {
        self.is_file(path) || self.is_folder(path)
    }
}

/// Takes every path as it is written.
pub struct NoDisk;

impl Disk for NoDisk {
    fn is_file(&self, _: &Path) -> bool {
        false
    }

    fn is_folder(&self, _: &Path) -> bool {
        false
    }

    fn names_in(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.into()
    }
}

pub struct RealDisk;

impl Disk for RealDisk {
    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let mut path = path.to_path_buf();
        for _ in 0..MAX_LINKS {
            let Some(existing) = path.ancestors().find(|it| it.symlink_metadata().is_ok()) else {
                break;
            };
            let rest = path.strip_prefix(existing).unwrap_or(&path);
            if let Ok(real) = canonicalize(existing) {
                return without_dots(&real.join(rest));
            }
            // A write through a link that leads nowhere makes the file that it names.
            let (Ok(target), Some(folder)) = (existing.read_link(), existing.parent()) else {
                break;
            };
            path = folder.join(target).join(rest).components().collect();
        }
        without_dots(&path)
    }
}
