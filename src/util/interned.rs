//! Names and folders that are kept for as long as the process runs, each once. Tens of thousands
//! of receipts name the same few hosts, packages and roots, and so share them.

use std::collections::HashSet;
use std::hash::Hash;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

type Table<T> = LazyLock<Mutex<HashSet<&'static T>>>;

pub fn name(name: &str) -> &'static str {
    static NAMES: Table<str> = LazyLock::new(Mutex::default);
    look_up(&NAMES, name)
}

pub fn path(path: &Path) -> &'static Path {
    static PATHS: Table<Path> = LazyLock::new(Mutex::default);
    look_up(&PATHS, path)
}

fn look_up<T: Eq + Hash + ?Sized>(table: &Table<T>, value: &T) -> &'static T
where
    Box<T>: for<'v> From<&'v T>,
{
    let mut known = table.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(kept) = known.get(value) {
        return kept;
    }
    let kept: &'static T = Box::leak(value.into());
    known.insert(kept);
    kept
}
