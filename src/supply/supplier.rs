//! Gets commits from the cache or the network, as far as the command may use either.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::cache::{Cache, Wanted};
use super::cached::Cached;
use crate::environment::Environment;
use crate::git::is_commit_id;
use crate::package::manifest::Dependency;
use crate::package::{Package, PackageId};
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;

/// Where a command may look for a package's files.
#[derive(Clone, Default, PartialEq)]
pub enum Fetching {
    /// Nowhere. `sync --check` goes by the lock alone, so that every machine gets the same answer.
    LockOnly,
    /// In the cache. This is for the commands that only look.
    #[default]
    CacheOnly,
    /// Also on the network, but only for a pinned commit, which a branch or a tag must reach.
    Pinned,
    /// Also for a package that has no pin yet, and for those named here, whose pins then move.
    Anew(BTreeSet<PackageId>),
}

/// A package's parts as they were read from its folder.
#[derive(Clone)]
pub(super) struct Reading {
    pub package: Package,
    /// What its symbolic links take from elsewhere in its marketplace.
    pub borrowed: BTreeMap<String, Digest>,
}

/// What one command knows of servers and of the cache, so that nothing is asked twice.
pub struct Supplier<'a> {
    pub fetching: RefCell<Fetching>,
    /// The packages that `add` was given. An earlier release's pin holds back none of their parts.
    pub added: RefCell<BTreeSet<PackageId>>,
    /// An address, and the same with the token that was typed in it.
    pub token: RefCell<Option<(String, String)>>,
    cache: Cache<'a>,
    /// By address and ref.
    commits: RefCell<HashMap<(String, Option<String>), String>>,
    /// By address and commit.
    failures: RefCell<HashMap<(String, String), Refusal>>,
    /// By address.
    tags: RefCell<HashMap<String, Result<Vec<String>>>>,
    readings: RefCell<HashMap<String, Reading>>,
}

impl<'a> Supplier<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            fetching: RefCell::default(),
            added: RefCell::default(),
            token: RefCell::default(),
            cache: Cache::new(environment),
            commits: RefCell::default(),
            failures: RefCell::default(),
            tags: RefCell::default(),
            readings: RefCell::default(),
        }
    }

    /// Whether the command was asked to move this package's pin.
    pub(super) fn moves(&self, package: PackageId) -> bool {
        matches!(&*self.fetching.borrow(), Fetching::Anew(moving) if moving.contains(&package))
    }

    /// The pinned commit of the repository at `url`, or else the one that its ref points to now.
    pub(super) fn commit(
        &self,
        url: &str,
        source: &Dependency,
        pinned: Option<&str>,
    ) -> Result<Rc<Cached>> {
        let fetching = self.fetching.borrow();
        if pinned.is_none() && !matches!(*fetching, Fetching::Anew(_)) {
            let fix = "Run `lwc agent sync` and commit the lock";
            return Err(Refusal::settled_by("the lock has no pin for it", fix));
        } else if *fetching == Fetching::LockOnly {
            return Err(Refusal::settled_by("it needs a sync", "Run `lwc agent sync`"));
        }
        let request = (url.to_string(), source.reference.clone());
        let commit = pinned.map(String::from).or(self.commits.borrow().get(&request).cloned());
        let token = self.token.borrow();
        let token = token.as_ref().filter(|(plain, _)| plain == url);
        let wanted = Wanted {
            url,
            url_with_token: token.map(|(_, with_token)| with_token.as_str()),
            reference: source.reference.as_deref(),
            commit: commit.as_deref(),
            folder: source.path.as_deref().unwrap_or_default(),
        };
        let cached = match wanted.commit.and_then(|commit| self.cache.find(commit, wanted.folder)) {
            Some(cached) => cached,
            None if *fetching == Fetching::CacheOnly => {
                let fix = "Run `lwc agent sync` once";
                return Err(Refusal::settled_by("it is not in this machine's cache", fix));
            }
            None => self.ask_once(&wanted, || self.cache.fetch(&wanted))?,
        };
        if pinned.is_none() {
            self.commits.borrow_mut().insert(request, cached.fetched.commit.clone());
        } else if *fetching == Fetching::Pinned {
            self.ask_once(&wanted, || self.confirm_origin(&cached, &wanted))?;
        }
        Ok(cached)
    }

    /// `occasion` stands for all that the reading depends on. Without one, nothing is remembered.
    pub(super) fn read_once(
        &self,
        occasion: Option<String>,
        read: impl FnOnce() -> Result<Reading>,
    ) -> Result<Reading> {
        let Some(occasion) = occasion else { return read() };
        if let Some(known) = self.readings.borrow().get(&occasion) {
            return Ok(known.clone());
        }
        read().inspect(|reading| drop(self.readings.borrow_mut().insert(occasion, reading.clone())))
    }

    pub(super) fn tags(&self, url: &str) -> Result<Vec<String>> {
        self.tags.borrow_mut().entry(url.into()).or_insert_with(|| self.cache.tags(url)).clone()
    }

    /// A change of the lock is easy to miss in a review, so it may not bring in a stranger's commit.
    fn confirm_origin(&self, cached: &Cached, wanted: &Wanted) -> Result<()> {
        let commit = &cached.fetched.commit;
        let names_it =
            |given: &str| is_commit_id(given) && commit.starts_with(&given.to_lowercase());
        if wanted.reference.is_some_and(names_it) || self.cache.is_reached(cached, wanted)? {
            return Ok(());
        }
        Err(Refusal::settled_by(
            format!("no branch or tag of {} reaches the pinned commit {commit}", wanted.url),
            "If that commit is meant, name it as the package's `ref` and run `lwc agent sync`",
        ))
    }

    /// Fifty plugins of one marketplace need not each wait for a server that is down.
    fn ask_once<T>(&self, wanted: &Wanted, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        let what = wanted.commit.or(wanted.reference).unwrap_or_default();
        let attempt = (wanted.url.to_string(), what.to_string());
        if let Some(failure) = self.failures.borrow().get(&attempt) {
            return Err(failure.clone());
        }
        ask().inspect_err(|failure| {
            drop(self.failures.borrow_mut().insert(attempt, failure.clone()))
        })
    }
}
