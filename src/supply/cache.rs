//! The commits that have been fetched, shared by all of a user's projects. An entry is made aside
//! and renamed into place, so several processes and a kill can do it no harm.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use super::cached::Cached;
use crate::environment::Environment;
use crate::git::{Fetch, Git};
use crate::platform;
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;

const SCRATCH_PREFIX: &str = "partial-";
/// No fetch takes this long, so an older folder is a killed one's.
const SCRATCH_LIFETIME: Duration = Duration::from_secs(6 * 3600);

/// One commit of a repository, or one folder of it.
pub struct Wanted<'a> {
    pub url: &'a str,
    pub url_with_token: Option<&'a str>,
    pub reference: Option<&'a str>,
    pub commit: Option<&'a str>,
    /// Empty for all of it.
    pub folder: &'a str,
}

pub struct Cache<'a> {
    environment: &'a Environment,
    /// Opening an entry reads all its files, and fifty plugins may come from one.
    opened: RefCell<HashMap<PathBuf, Rc<Cached>>>,
}

impl<'a> Cache<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self { environment, opened: RefCell::default() }
    }

    /// An entry with the whole commit serves for any of its folders.
    pub fn find(&self, commit: &str, folder: &str) -> Option<Rc<Cached>> {
        self.open(commit, "").or_else(|| (!folder.is_empty()).then(|| self.open(commit, folder))?)
    }

    pub fn fetch(&self, wanted: &Wanted) -> Result<Rc<Cached>> {
        self.with_git(wanted, |fetch| {
            let commit =
                fetch.commit(wanted.reference, wanted.commit, !wanted.folder.is_empty())?;
            let is_a_tip = wanted.commit.is_none() && fetch.was_a_tip();
            let cached = match self.find(&commit, wanted.folder) {
                Some(known) => known,
                None => self.add(fetch, &commit, wanted.folder)?,
            };
            if is_a_tip {
                cached.mark_as_reached_from(wanted.url);
            }
            Ok(cached)
        })
    }

    /// Whether a branch or a tag of the repository has the commit. A yes is remembered.
    pub fn is_reached(&self, cached: &Cached, wanted: &Wanted) -> Result<bool> {
        if cached.is_reached_from(wanted.url) {
            return Ok(true);
        }
        let is_reached = self.with_git(wanted, |fetch| fetch.reaches(&cached.fetched.commit))?;
        if is_reached {
            cached.mark_as_reached_from(wanted.url);
        }
        Ok(is_reached)
    }

    pub fn tags(&self, url: &str) -> Result<Vec<String>> {
        let wanted =
            Wanted { url, url_with_token: None, reference: None, commit: None, folder: "" };
        self.with_git(&wanted, |fetch| fetch.tags())
    }

    fn open(&self, commit: &str, folder: &str) -> Option<Rc<Cached>> {
        let entry = self.entry(commit, folder).ok()?;
        let mut opened = self.opened.borrow_mut();
        if !opened.contains_key(&entry) {
            opened.insert(entry.clone(), Cached::open(&entry, commit, folder)?.into());
        }
        opened.get(&entry).cloned()
    }

    fn with_git<T>(&self, wanted: &Wanted, work: impl FnOnce(&Fetch) -> Result<T>) -> Result<T> {
        let Wanted { url, url_with_token, .. } = *wanted;
        let no_git = || {
            let cause = format!("{url} cannot be fetched, as no `git` is on PATH");
            Refusal::general(cause, "Install git")
        };
        let git = Git::find(self.environment).ok_or_else(no_git)?;
        let scratch = self.scratch()?;
        git.check_version(scratch.path())?;
        work(&Fetch { git: &git, url, url_with_token, scratch: scratch.path() })
    }

    fn add(&self, fetch: &Fetch, commit: &str, folder: &str) -> Result<Rc<Cached>> {
        let staged = self.scratch()?;
        platform::give_to_folders_owner(staged.path());
        let entry = self.entry(commit, folder)?;
        let failed = |error| Refusal::io(&entry, &error);
        let real_entry = platform::canonicalize(&self.folder()?).map_err(failed)?;
        let real_entry = real_entry.join(entry.file_name().unwrap_or_default());
        let listing = fetch.folder(commit, folder)?;
        let cached = Rc::new(Cached::write(fetch, commit, listing, staged.path(), &real_entry)?);
        if platform::rename(staged.path(), &entry).is_err() {
            // Another process has been quicker, or a damaged entry is in the way. Processes take
            // turns here, so that none throws away an entry that another has just mended.
            let _turn = take_turn(&self.folder()?.with_extension("lock")).map_err(failed)?;
            if let Some(theirs) = self.open(commit, folder) {
                return Ok(theirs);
            }
            let bin = self.scratch()?;
            platform::rename(&entry, &bin.path().join("damaged")).map_err(failed)?;
            if let Err(error) = platform::rename(staged.path(), &entry) {
                return self.open(commit, folder).ok_or_else(|| failed(error));
            }
        }
        self.opened.borrow_mut().insert(entry, cached.clone());
        Ok(cached)
    }

    fn folder(&self) -> Result<PathBuf> {
        let unknown = || {
            Refusal::general("there is no folder for the cache of packages", "Set XDG_CACHE_HOME")
        };
        Ok(self.environment.cache_dir().ok_or_else(unknown)?.join("packages"))
    }

    fn entry(&self, commit: &str, folder: &str) -> Result<PathBuf> {
        let part = if folder.is_empty() {
            String::new()
        } else {
            format!("-{}", Digest::of(folder.as_bytes()).hex())
        };
        Ok(self.folder()?.join(format!("{commit}{part}")))
    }

    fn scratch(&self) -> Result<tempfile::TempDir> {
        let folder = self.folder()?;
        // A private repository's files are as private here.
        platform::create_private_folders(&folder).map_err(|error| Refusal::io(&folder, &error))?;
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|entry| entry.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
                && age.is_some_and(|age| age > SCRATCH_LIFETIME)
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        tempfile::Builder::new()
            .prefix(SCRATCH_PREFIX)
            .tempdir_in(&folder)
            .map_err(|error| Refusal::io(&folder, &error))
    }
}

/// The turn lasts as long as the file stays open.
fn take_turn(path: &Path) -> std::io::Result<File> {
    let file = File::create(path)?;
    platform::give_to_folders_owner(path);
    file.lock().map(|()| file)
}
