//! The inventory's only view of the disk. A project is untrusted: no link leads out of it, and what
//! is read has limits. Whatever cannot be read is remembered with its cause.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::edit::{self, Document, EditError, Step};
use crate::fragment::{Format, Fragment};
use crate::targets::Files;
use crate::{platform, regular_file};

const MAX_FILE_BYTES: u64 = edit::MAX_FILE_BYTES;
const MAX_TOTAL_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 200_000;

pub struct File {
    /// With every link followed.
    pub path: PathBuf,
    pub bytes: Rc<Vec<u8>>,
    parsed: OnceCell<Result<Document, EditError>>,
}

impl File {
    pub fn text(&self) -> String {
        crate::text::decode(&self.bytes).text.replace("\r\n", "\n")
    }

    /// JSON is read with comments: a host that rejects them runs less, and another may take them.
    pub fn settings(&self) -> Result<&Document, &EditError> {
        let format = match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => Format::Toml,
            Some("yaml" | "yml") => Format::Yaml,
            _ => Format::Jsonc,
        };
        self.parsed.get_or_init(|| edit::parse(self.bytes.clone(), format)).as_ref()
    }

    pub fn value(&self, keys: &[String]) -> &Value {
        let steps: Vec<_> = keys.iter().cloned().map(Step::Key).collect();
        self.settings().ok().and_then(|document| document.get(&steps)).unwrap_or(&Value::Null)
    }

    pub fn line_at(&self, steps: &[Step]) -> usize {
        self.settings().map_or(1, |document| document.line(steps))
    }

    /// The first line that has these words, or else the first of all.
    pub fn line_with(&self, words: &str) -> usize {
        let at = memchr::memmem::find(&self.bytes, words.as_bytes()).unwrap_or(0);
        1 + memchr::memchr_iter(b'\n', &self.bytes[..at]).count()
    }
}

#[derive(Clone)]
pub enum Fault {
    DeadLink,
    /// The cause ends a sentence that begins with the file.
    Unreadable {
        line: usize,
        cause: String,
    },
}

#[derive(Clone)]
struct Entry {
    real: Rc<Path>,
    is_folder: bool,
}

#[derive(Default)]
pub struct Window {
    project: Option<PathBuf>,
    /// Many hosts read the same places, so each answer of the disk is kept.
    entries: RefCell<FxHashMap<OsString, Option<Entry>>>,
    listings: RefCell<FxHashMap<OsString, Rc<[OsString]>>>,
    files: RefCell<FxHashMap<OsString, Option<Rc<File>>>>,
    bytes_read: Cell<u64>,
    entries_listed: Cell<usize>,
    faults: RefCell<BTreeMap<PathBuf, Fault>>,
}

impl Window {
    /// `project` is a real path. Nothing below it is followed to any place outside.
    pub fn new(project: Option<&Path>) -> Self {
        Self { project: project.map(PathBuf::from), ..Self::default() }
    }

    pub fn faults(&self) -> BTreeMap<PathBuf, Fault> {
        self.faults.borrow().clone()
    }

    pub fn give_up(&self, path: &Path, line: usize, cause: impl Into<String>) {
        let fault = Fault::Unreadable { line, cause: cause.into() };
        self.faults.borrow_mut().entry(path.into()).or_insert(fault);
    }

    /// `None` where nothing is, or nothing that may be read.
    pub fn real(&self, path: &Path) -> Option<Rc<Path>> {
        Some(self.entry(path)?.real)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        if let Some(known) = self.entries.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let entry = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => {
                self.real(parent).and_then(|it| self.follow(it.join(name)))
            }
            (None, _) => Some(Entry { real: path.into(), is_folder: true }),
            (Some(_), None) => None,
        };
        self.entries.borrow_mut().insert(path.into(), entry.clone());
        entry
    }

    /// The last step of a path whose folder is real.
    fn follow(&self, path: PathBuf) -> Option<Entry> {
        match path.symlink_metadata() {
            Ok(metadata) if !metadata.is_symlink() => {
                return Some(Entry { real: path.into(), is_folder: metadata.is_dir() });
            }
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                self.give_up(path.parent()?, 1, format!("cannot be entered: {error}"));
                return None;
            }
            Err(_) => return None,
        }
        let Ok(real) = platform::canonicalize(&path) else {
            self.faults.borrow_mut().insert(path, Fault::DeadLink);
            return None;
        };
        let is_a_projects_file = |project: &PathBuf| {
            let inside = real.strip_prefix(project);
            inside.is_ok_and(|inside| !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")))
        };
        if self.project.iter().any(|it| path.starts_with(it) && !is_a_projects_file(it)) {
            self.give_up(&path, 1, "is a link that leads out of the project's files");
            return None;
        }
        Some(Entry { is_folder: real.is_dir(), real: real.into() })
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.entry(path).is_some_and(|entry| entry.is_folder)
    }

    /// Sorted, and with the folder's path as it was given.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(real) = self.real(folder).filter(|_| self.is_folder(folder)) else {
            return Vec::new();
        };
        let mut listings = self.listings.borrow_mut();
        let names = listings.entry(real.as_os_str().into()).or_insert_with(|| self.names_in(&real));
        names.iter().map(|name| folder.join(name)).collect()
    }

    fn names_in(&self, real: &Path) -> Rc<[OsString]> {
        let listed = real
            .read_dir()
            .inspect_err(|error| self.give_up(real, 1, format!("cannot be listed: {error}")));
        let mut names = Vec::new();
        for entry in listed.into_iter().flatten().flatten() {
            self.entries_listed.update(|count| count + 1);
            if self.entries_listed.get() > MAX_ENTRIES {
                self.stop_at_limit(real, &format!("{MAX_ENTRIES} files"));
                break;
            } else if let Some(kind) = entry.file_type().ok().filter(|kind| !kind.is_symlink()) {
                let known = Entry { real: entry.path().into(), is_folder: kind.is_dir() };
                self.entries.borrow_mut().insert(entry.path().into(), Some(known));
            }
            names.push(entry.file_name());
        }
        names.sort();
        names.into()
    }

    pub fn file(&self, path: &Path) -> Option<Rc<File>> {
        let real = self.real(path)?;
        let mut files = self.files.borrow_mut();
        files.entry(real.as_os_str().into()).or_insert_with(|| self.open(&real)).clone()
    }

    fn open(&self, real: &Path) -> Option<Rc<File>> {
        if self.bytes_read.get() > MAX_TOTAL_BYTES {
            self.stop_at_limit(real, &format!("{} MiB", MAX_TOTAL_BYTES >> 20));
            return None;
        }
        let bytes = regular_file::read(real, MAX_FILE_BYTES).inspect_err(|error| {
            self.give_up(
                real,
                1,
                match error.kind() {
                    ErrorKind::FileTooLarge => {
                        format!("is over the limit of {} MiB", MAX_FILE_BYTES >> 20)
                    }
                    _ => format!("cannot be read: {error}"),
                },
            );
        });
        let bytes = Rc::new(bytes.ok()?);
        self.bytes_read.set(self.bytes_read.get() + bytes.len() as u64);
        Some(Rc::new(File { path: real.into(), bytes, parsed: OnceCell::new() }))
    }

    /// Names only the first path past a limit, as there may be any number of them.
    fn stop_at_limit(&self, path: &Path, limit: &str) {
        let cause = format!("and all after it are past the limit of {limit} for one audit");
        let is_told = |fault: &Fault| matches!(fault, Fault::Unreadable { cause: told, .. } if *told == cause);
        if !self.faults.borrow().values().any(is_told) {
            self.give_up(path, 1, cause);
        }
    }
}

impl Files for Window {
    fn exists(&self, path: &Path) -> bool {
        self.real(path).is_some()
    }

    fn read(&self, path: &Path) -> Option<Rc<Vec<u8>>> {
        let file = (!self.is_folder(path)).then(|| self.file(path))??;
        Some(file.bytes.clone())
    }

    fn setting(&self, path: &Path, _: Format, keys: &[String]) -> Value {
        self.file(path).map(|file| file.value(keys).clone()).unwrap_or_default()
    }

    fn is_written_by_lwc(&self, _: &Path, _: &Fragment) -> bool {
        false
    }
}
