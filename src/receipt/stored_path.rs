//! A path as a JSON string, also when it is not Unicode.

use std::cell::Cell;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::environment::SYSTEM_ROOT;
use crate::platform;

/// Starts the hexadecimal spelling. No real path holds a NUL.
const ESCAPE: char = '\0';

thread_local! {
    /// Serde hands a value no context, so this is how the paths of one file learn of their root.
    static ROOT: Cell<Option<&'static Path>> = const { Cell::new(None) };
}

/// Reads or writes a file whose paths start at `root`, and are stored as if that were the system's.
pub(super) fn below<T>(root: Option<&'static Path>, work: impl FnOnce() -> T) -> T {
    let earlier = ROOT.replace(root);
    let result = work();
    ROOT.set(earlier);
    result
}

fn moved(path: PathBuf, from: Option<&Path>, to: Option<&Path>) -> PathBuf {
    let moved = from.zip(to).and_then(|(from, to)| Some(to.join(path.strip_prefix(from).ok()?)));
    moved.unwrap_or(path)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StoredPath(pub PathBuf);

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        Self(path.to_path_buf())
    }
}

impl Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl std::borrow::Borrow<Path> for StoredPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

impl From<StoredPath> for String {
    fn from(path: StoredPath) -> String {
        let path = moved(path.0, ROOT.get(), Some(SYSTEM_ROOT.as_ref()));
        path.into_os_string().into_string().unwrap_or_else(|raw| {
            let units =
                platform::path_units(raw.as_ref()).into_iter().map(|unit| format!("{unit:x}"));
            format!("{ESCAPE}{}", units.collect::<Vec<_>>().join(" "))
        })
    }
}

impl TryFrom<String> for StoredPath {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let here = |path| Self(moved(path, Some(SYSTEM_ROOT.as_ref()), ROOT.get()));
        let Some(escaped) = text.strip_prefix(ESCAPE) else { return Ok(here(text.into())) };
        let units: Result<Vec<_>, _> =
            escaped.split(' ').map(|unit| u16::from_str_radix(unit, 16)).collect();
        Ok(here(platform::path_from_units(&units?).into()))
    }
}
