//! Finds a wiki's pages by reading its folders. Only a link costs a further look at the disk.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, FileType};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;

use super::adopted;
use super::wiki::{FOLDER, Wiki, location_of};

/// They sort as they are listed: the wiki's own pages by name, then the adopted ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageFile {
    /// Kept by the project outside the wiki's own folder: read in place, and never written.
    pub is_adopted: bool,
    /// Its path without `.md`: from the wiki's own folder or, if adopted, from the project's root.
    pub name: String,
    folder: Arc<Path>,
    /// Kept only where `name` does not spell it: thousands of pages are listed at every start.
    odd_file_name: Option<OsString>,
}

impl PageFile {
    pub fn path(&self) -> PathBuf {
        match &self.odd_file_name {
            Some(file_name) => self.folder.join(file_name),
            None => self.folder.join(format!("{}.md", self.stem())),
        }
    }

    /// The name without its folders.
    pub fn stem(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// Its path from the project's root or the home folder.
    pub fn location(&self) -> String {
        if self.is_adopted { format!("{}.md", self.name) } else { location_of(&self.name) }
    }

    fn new(folder: &Arc<Path>, prefix: &str, file_name: OsString, is_adopted: bool) -> Self {
        let (mut name, odd_file_name) = match file_name.into_string() {
            Ok(name) => (name, None),
            Err(odd) => (odd.to_string_lossy().into_owned(), Some(odd)),
        };
        name.truncate(name.len() - ".md".len());
        name.insert_str(0, prefix);
        Self { is_adopted, name, folder: Arc::clone(folder), odd_file_name }
    }
}

impl Wiki {
    /// Every page, in no order. What is hidden, special or out of bounds is no page.
    pub fn files(&self) -> anyhow::Result<Vec<PageFile>> {
        let mut files = Vec::new();
        self.each_file(&mut |file| files.push(file))?;
        Ok(files)
    }

    pub(super) fn each_file(&self, found: &mut dyn FnMut(PageFile)) -> anyhow::Result<()> {
        let mut listing = Listing { wiki: self, found, seen: HashSet::new() };
        let shown = self.shown(FOLDER);
        if let Some(top) = self.follow(&self.base().join(FOLDER), &shown)? {
            if let Err(error) = fs::read_dir(&top) {
                bail!("cannot read {shown}: {error}\n  Make it a folder that you can read.");
            }
            listing.add_tree(top, String::new(), false);
        }
        for folder in adopted::folders(self) {
            if let Ok(Some(top)) = self.follow(&self.base().join(&folder), &folder) {
                listing.add_tree(top, folder, true);
            }
        }
        Ok(())
    }
}

struct Listing<'a> {
    wiki: &'a Wiki,
    found: &'a mut dyn FnMut(PageFile),
    /// The real paths of the folders that were read, and of the pages that links led to.
    seen: HashSet<PathBuf>,
}

impl Listing<'_> {
    fn add_tree(&mut self, top: PathBuf, prefix: String, is_adopted: bool) {
        // Records that lie in the project's root do not make a page of all that is below it.
        let descends = !(is_adopted && prefix.is_empty());
        // Linked folders wait for the real ones, so that a page is listed under its real name.
        let (mut folders, mut linked) = (vec![(top, prefix)], Vec::new());
        while let Some((folder, prefix)) = folders.pop().or_else(|| linked.pop()) {
            if !self.seen.insert(folder.clone()) {
                continue;
            }
            let folder: Arc<Path> = folder.into();
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let (file_name, Ok(kind)) = (entry.file_name(), entry.file_type()) else {
                    continue;
                };
                let bytes = file_name.as_encoded_bytes();
                let below = || format!("{prefix}{}/", file_name.display());
                if bytes.starts_with(b".")
                    || is_adopted && adopted::is_left_out(self.wiki, &file_name)
                {
                    continue;
                } else if kind.is_dir() {
                    folders.extend(descends.then(|| (entry.path(), below())));
                } else if bytes.ends_with(b".md") && self.is_page(&entry, kind, is_adopted) {
                    (self.found)(PageFile::new(&folder, &prefix, file_name, is_adopted));
                } else if kind.is_symlink()
                    && !is_adopted
                    && let Ok(Some(real)) = self.wiki.follow(&entry.path(), "")
                    && real.is_dir()
                    && !folder.starts_with(&real)
                {
                    linked.push((real, below()));
                }
            }
        }
    }

    /// A record that the wiki links to is the wiki's page, and is not adopted a second time.
    fn is_page(&mut self, entry: &DirEntry, kind: FileType, is_adopted: bool) -> bool {
        let denied = &self.wiki.denied;
        if !denied.is_empty() && denied.has(&entry.path()) {
            return false;
        } else if !kind.is_symlink() {
            return kind.is_file() && !(is_adopted && self.seen.contains(&entry.path()));
        }
        let real = self.wiki.follow_page(&entry.path(), "").ok().flatten();
        real.filter(|real| real.is_file() && !denied.has(real))
            .is_some_and(|real| self.seen.insert(real) || !is_adopted)
    }
}
