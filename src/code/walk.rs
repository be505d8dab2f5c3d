//! Visits a project's files in parallel: all that git tracks, and the untracked ones that no rule
//! leaves out. A submodule goes by its own rules. No link is followed.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::common::DeniedFiles;
use crate::environment::Environment;
use crate::git::{Repositories, Repository, Rules};
use crate::parallel;
use crate::platform;

pub const MAX_DEPTH: usize = 64;
/// How many folders of an ignored one near the top are looked at for a repository.
const MAX_PEEKS: usize = 40;
/// The hidden folders that people write. What is untracked in the others is tools' state, and often
/// their keys.
const HIDDEN_SOURCE: &[&str] = &[
    ".github",
    ".gitlab",
    ".circleci",
    ".buildkite",
    ".ci",
    ".cargo",
    ".devcontainer",
    ".husky",
    ".changeset",
    ".storybook",
    ".vitepress",
    ".well-known",
];
const NEVER_SOURCE: [&str; 4] =
    ["node_modules", "bower_components", "__pycache__", "site-packages"];
/// A folder with one of these is a build cache or a virtual environment.
const CACHE_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub struct Walk<'a> {
    /// The highest folder whose ignore rules count: the top of the repository, if there is one.
    pub root: &'a Path,
    /// The root, or the folder or file in it to which the walk is confined.
    pub folder: &'a Path,
    /// Whether the folder is one of those in which only tracked files count.
    pub is_private: bool,
    pub denied: &'a DeniedFiles,
    pub environment: &'a Environment,
    pub repositories: &'a Repositories,
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

/// Why a walk left out a folder that a user may expect it to enter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unentered {
    Unreadable,
    TooDeep,
    IgnoredRepository,
    /// Git did not say what it tracks there, so what a rule leaves out stayed out.
    Unlisted,
}

/// A folder that a walk has entered, with its own files of rules.
struct Entered<'a> {
    path: &'a Path,
    parent: Option<&'a Entered<'a>>,
    repository: &'a Repository,
    denied: &'a DeniedFiles,
    git_rules: Rules,
    /// Those of `.ignore`, by which a user keeps even a tracked file from being searched.
    search_rules: Rules,
    /// Whether an untracked file in it can be searched. Only such a file makes the walk find out,
    /// so where git tracks everything, no rule is matched and git's config is not asked for.
    is_open: OnceLock<bool>,
}

impl Entered<'_> {
    fn way_up(&self) -> impl Iterator<Item = &Entered<'_>> {
        std::iter::successors(Some(self), |folder| folder.parent)
    }

    fn admits(&self, path: &Path, is_folder: bool) -> bool {
        self.is_kept_from_search(path, is_folder) != Some(true)
            && (self.repository.tracks(path) || self.admits_untracked(path, is_folder))
    }

    fn admits_untracked(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let parent_admits = || self.parent.is_none_or(|up| up.admits_untracked(self.path, true));
        if is_folder && !is_source_folder(&name) || !*self.is_open.get_or_init(parent_admits) {
            return false;
        }
        let git_ignores = || {
            let own = self.way_up().take_while(|up| std::ptr::eq(up.repository, self.repository));
            self.repository.rules_out(path, is_folder, own.map(|up| (up.path, &up.git_rules)))
        };
        !self.is_kept_from_search(path, is_folder).unwrap_or_else(git_ignores)
    }

    /// By the nearest rule of an `.ignore` file that speaks of the path, if there is one.
    fn is_kept_from_search(&self, path: &Path, is_folder: bool) -> Option<bool> {
        self.way_up().find_map(|up| up.search_rules.verdict_on(path, up.path, is_folder, false))
    }
}

/// What a walk does with what it finds.
struct Visitor<'a, T> {
    file: &'a (dyn Fn(PathBuf, &DirEntry) -> Option<T> + Sync),
    unentered: Mutex<Vec<(Unentered, PathBuf)>>,
}

impl<T> Visitor<'_, T> {
    fn leave(&self, why: Unentered, folder: PathBuf) {
        self.unentered.lock().unwrap_or_else(PoisonError::into_inner).push((why, folder));
    }
}

impl Walk<'_> {
    /// What `visit` makes of each regular file, in no order.
    pub fn files<T: Send>(
        &self,
        visit: &(impl Fn(PathBuf, &DirEntry) -> Option<T> + Sync),
    ) -> Vec<T> {
        self.files_and_unentered(visit).0
    }

    pub fn files_and_unentered<T: Send>(
        &self,
        visit: &(impl Fn(PathBuf, &DirEntry) -> Option<T> + Sync),
    ) -> (Vec<T>, Vec<(Unentered, PathBuf)>) {
        let visitor = Visitor { file: visit, unentered: Mutex::default() };
        let repository = self.repository_at(self.root, &visitor);
        let found = self.approach(self.root, None, &repository, &visitor);
        (found, visitor.unentered.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn repository_at<T>(&self, top: &Path, visitor: &Visitor<T>) -> Repository {
        let repository = self.repositories.at(top, self.environment);
        if repository.has_failed_to_list() {
            visitor.leave(Unentered::Unlisted, top.into());
        }
        repository
    }

    /// Goes down to the folder that was asked for, and gathers the rules on the way.
    fn approach<T: Send>(
        &self,
        path: &Path,
        parent: Option<&Entered>,
        repository: &Repository,
        visitor: &Visitor<T>,
    ) -> Vec<T> {
        let rest = self.folder.strip_prefix(path).ok().and_then(|rest| rest.iter().next());
        let Some(next) = rest.map(|name| path.join(name)).filter(|next| !next.is_file()) else {
            return self.descend(path, parent, repository, 0, visitor);
        };
        let git_rules = Rules::in_folder(path, ".gitignore");
        let search_rules = Rules::in_folder(path, ".ignore");
        let entered = Entered {
            path,
            parent,
            repository,
            denied: self.denied,
            git_rules,
            search_rules,
            is_open: true.into(),
        };
        self.approach(&next, Some(&entered), repository, visitor)
    }

    fn descend<T: Send>(
        &self,
        path: &Path,
        parent: Option<&Entered>,
        repository: &Repository,
        depth: usize,
        visitor: &Visitor<T>,
    ) -> Vec<T> {
        let Some(entries) = fs::read_dir(path).ok().filter(|_| depth <= MAX_DEPTH) else {
            let why = if depth > MAX_DEPTH { Unentered::TooDeep } else { Unentered::Unreadable };
            visitor.leave(why, path.into());
            return Vec::new();
        };
        let entries: Vec<_> = entries.flatten().map(|entry| (entry.file_name(), entry)).collect();
        let has = |name: &str| entries.iter().any(|(file_name, _)| file_name == name);
        let rules =
            |name: &str| if has(name) { Rules::in_folder(path, name) } else { Rules::default() };
        let is_another_top = has(".git") && path != repository.top();
        let inner = is_another_top.then(|| self.repository_at(path, visitor));
        let is_cache = depth > 0 && CACHE_MARKS.into_iter().any(has);
        let is_open = if depth == 0 {
            OnceLock::from(!self.is_private)
        } else if is_cache {
            OnceLock::from(false)
        } else {
            OnceLock::new()
        };
        let denied_above = parent.map_or(self.denied, |parent| parent.denied);
        let denied_here = (depth > 0 && has(".lwc")).then(|| denied_above.within(path));
        let folder = Entered {
            path,
            parent,
            denied: denied_here.as_ref().unwrap_or(denied_above),
            repository: inner.as_ref().unwrap_or(repository),
            git_rules: rules(".gitignore"),
            search_rules: rules(".ignore"),
            is_open,
        };
        parallel::flat_map(&entries, |(name, entry)| {
            let mut found = Vec::new();
            let (path, name) = (entry.path(), name.to_string_lossy());
            let is_elsewhere = depth == 0 && !path.starts_with(self.folder);
            let Ok(kind) = entry.file_type() else { return found };
            if is_elsewhere || name == ".git" || (self.stop)() || !kind.is_file() && !kind.is_dir()
            {
                return found;
            }
            let is_admitted = folder.admits(&path, kind.is_dir());
            if is_admitted && kind.is_file() {
                let path = Some(path).filter(|path| !folder.denied.has(path));
                found.extend(path.and_then(|path| (visitor.file)(path, entry)));
            } else if is_admitted {
                found.extend(self.descend(
                    &path,
                    Some(&folder),
                    folder.repository,
                    depth + 1,
                    visitor,
                ));
            } else if kind.is_dir() && is_source_folder(&name) && !is_cache {
                for repository in repositories_in(path, if depth < 2 { MAX_PEEKS } else { 1 }) {
                    visitor.leave(Unentered::IgnoredRepository, repository);
                }
            }
            found
        })
    }
}

/// Looks at up to `most` folders, from the top down.
fn repositories_in(top: PathBuf, most: usize) -> Vec<PathBuf> {
    let (mut waiting, mut left, mut found) = (VecDeque::from([top]), most - 1, Vec::new());
    while let Some(folder) = waiting.pop_front() {
        if folder.join(".git").exists() {
            found.push(folder);
        } else if left > 0 && !CACHE_MARKS.iter().any(|mark| folder.join(mark).exists()) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(10 * most);
            let inner = entries.filter(|entry| {
                entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && is_source_folder(&entry.file_name().to_string_lossy())
            });
            for entry in inner.take(left) {
                waiting.push_back(entry.path());
                left -= 1;
            }
        }
    }
    found
}

fn is_source_folder(name: &str) -> bool {
    !is_private_folder(name) && !NEVER_SOURCE.contains(&name)
}

/// Its untracked files are not searched even on request.
pub fn is_private_folder(name: &str) -> bool {
    name.starts_with('.') && !HIDDEN_SOURCE.contains(&name)
}

/// A path with forward slashes on every system.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        platform::without_verbatim_prefix(&text).replace('\\', "/")
    } else {
        text.into_owned()
    }
}
