//! Whether a project has a file, and the file a symbol. It never looks outside the project.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::MentionedSymbol;
use crate::code::{self, Lines, Walk};
use crate::environment::Environment;
use crate::git::Repositories;
use crate::git::Repository;
use crate::memory::listing::PageFile;
use crate::memory::location;
use crate::platform;

/// A name that more files have, as `index.ts` may, says too little of where a symbol should be.
const MAX_NAMESAKES: usize = 8;
/// For more symbols, listing a file's words once is quicker than searching it for each.
const MAX_SEARCHES: usize = 64;

pub struct ProjectFiles<'a> {
    /// A real path, as those of the pages are.
    root: PathBuf,
    stop: &'a (dyn Fn() -> bool + Sync),
    /// Each file's path under its name. Only a path that is not where it says needs this.
    by_name: OnceLock<FxHashMap<String, Vec<String>>>,
    repository: Repository,
}

impl<'a> ProjectFiles<'a> {
    pub fn new(root: &Path, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let root = platform::canonicalize(root).unwrap_or_else(|_| root.into());
        let repository = Repository::at(&root, &Environment::bare(&root));
        Self { root, stop, by_name: OnceLock::new(), repository }
    }

    /// Whether something is at this very path.
    pub fn holds(&self, path: &str) -> bool {
        location::joined("", path)
            .is_some_and(|path| self.root.join(path).symlink_metadata().is_ok())
    }

    /// A file counts as there if any file's path ends as the page gives it.
    pub fn has(&self, path: &str) -> bool {
        self.holds(path) || self.ending_in(path).next().is_some() || (self.stop)()
    }

    /// Whether the path leads to something from the page, or from the file that the page links to.
    pub fn is_beside(&self, page: &PageFile, path: &str) -> bool {
        let from = |page: &str| location::joined(location::folder(page), path);
        let real = || {
            let file = page.path();
            let real = if file.is_symlink() { platform::canonicalize(&file).ok()? } else { file };
            from(&code::slashed(real.strip_prefix(&self.root).ok()?))
        };
        let listed = from(&page.location());
        listed.as_ref().is_some_and(|path| self.holds(path))
            || real().is_some_and(|path| Some(&path) != listed.as_ref() && self.holds(&path))
    }

    /// Whether the path starts with one of the project's top folders.
    pub fn has_folder_of(&self, path: &str) -> bool {
        path.split_once('/').is_some_and(|(first, _)| self.holds(first))
    }

    /// What git ignores is on some machines and not on others.
    pub fn ignores(&self, path: &str) -> bool {
        let inside = location::joined("", path).filter(|_| Path::new(path).is_relative());
        inside.is_some_and(|path| self.repository.ignores(&self.root.join(path), false))
    }

    /// The symbols that no file at `path` has as a word. None, if no such file can be read.
    pub fn lacking<'s>(
        &self,
        path: &str,
        mut symbols: Vec<MentionedSymbol<'s>>,
    ) -> Vec<MentionedSymbol<'s>> {
        if symbols.is_empty() {
            return symbols;
        }
        let files: Vec<&str> =
            if self.holds(path) { vec![path] } else { self.ending_in(path).collect() };
        if files.is_empty() || files.len() > MAX_NAMESAKES {
            return Vec::new();
        }
        for file in files {
            let Some(lines) = self.read(file).filter(|_| !(self.stop)()) else { return Vec::new() };
            if symbols.len() > MAX_SEARCHES {
                let is_border = |c: char| !c.is_alphanumeric() && c != '_';
                let words: FxHashSet<&str> = lines.text().split(is_border).collect();
                symbols.retain(|symbol| !words.contains(symbol.name));
            } else {
                symbols.retain(|symbol| lines.naming(symbol.name).next().is_none());
            }
        }
        symbols
    }

    fn read(&self, file: &str) -> Option<Lines> {
        let real = platform::canonicalize(&self.root.join(file)).ok()?;
        let inside = code::slashed(real.strip_prefix(&self.root).ok()?);
        code::read(&real, &inside).ok().map(Lines::new)
    }

    fn ending_in<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'s str> {
        let namesakes = self.by_name().get(location::file_name(path)).into_iter().flatten();
        namesakes.map(String::as_str).filter(move |file| location::ends_with(file, path))
    }

    /// Without the user's own ignore rules, so that everyone gets the findings that CI gets.
    pub fn by_name(&self) -> &FxHashMap<String, Vec<String>> {
        self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<String, Vec<String>>::default();
            for path in paths_in(&self.root, self.stop) {
                by_name.entry(location::file_name(&path).into()).or_default().push(path);
            }
            by_name
        })
    }
}

/// Every file of the project that git does not ignore, from its root.
pub fn paths_in(root: &Path, stop: &(dyn Fn() -> bool + Sync)) -> Vec<String> {
    let environment = &Environment::bare(root);
    let repositories = &Repositories::default();
    let denied = &Default::default();
    let walk =
        Walk { root, folder: root, is_private: false, denied, environment, repositories, stop };
    walk.files(&|path, _| Some(code::slashed(path.strip_prefix(root).ok()?)))
}
