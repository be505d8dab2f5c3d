//! Puts, extends, supersedes and removes one page.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use super::disk::{self, StagedPage};
use super::editable::Editable;
use crate::common::backup_path;
use crate::memory::links::SUCCESSOR_FIELD;
use crate::memory::status::SUPERSEDED;
use crate::memory::wiki::{FOLDER, MAX_PAGE_BYTES, Wiki};
use crate::memory::{front_matter, name};
use crate::regular_file;
use crate::text::decode;

/// A page that has outgrown its limit can still be removed.
const MAX_BACKUP_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    Created,
    Replaced { backup: PathBuf },
    Unchanged,
}

/// Each method that changes a page gives its path as people write it.
pub struct Writer<'a> {
    pub(super) wiki: &'a Wiki,
    state_folder: Option<PathBuf>,
    _lock: Option<File>,
}

impl<'a> Writer<'a> {
    pub fn new(wiki: &'a Wiki, state_folder: Option<PathBuf>) -> Self {
        let folder = wiki.follow(&wiki.base().join(FOLDER), FOLDER).ok().flatten();
        Self { wiki, state_folder, _lock: folder.and_then(|folder| disk::lock(&folder)) }
    }

    /// Saves a page. A different page of that name stays unless `replace`.
    pub fn put(&self, name: &str, text: &[u8], replace: bool) -> anyhow::Result<(String, Written)> {
        self.refuse_adopted(name)?;
        let is_new = !self.wiki.holds(name);
        let name = if is_new { name::portable(name)? } else { name::checked(name)? };
        check_size(text)?;
        let shown = self.wiki.shown_path(name);
        if is_new {
            self.refuse_twin(name, None)?;
            match StagedPage::new(&self.make_folders(name)?, text).and_then(StagedPage::create) {
                // Another writer came first: its page is judged like any other.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(cannot_write(&shown, error)),
                Ok(()) => return Ok((shown, Written::Created)),
            }
        }
        let real = self.real_file(name)?;
        match self.wiki.bytes(name) {
            Ok(old) if old.as_deref() == Some(text) => return Ok((shown, Written::Unchanged)),
            _ if replace => {}
            _ => bail!(
                "{shown} already holds a different page\n  Read it with `lwc page show`, then \
                 add `--force` to replace it, or choose another name."
            ),
        }
        let staged = StagedPage::new(&real, text).map_err(|error| cannot_write(&shown, error))?;
        let backup = self.back_up(&real, &shown)?;
        staged.replace().map_err(|error| cannot_write(&shown, error))?;
        Ok((shown, Written::Replaced { backup }))
    }

    /// Adds to a page, on a line of its own and with the page's line endings.
    pub fn append(&self, name: &str, addition: &[u8]) -> anyhow::Result<String> {
        check_size(addition)?;
        let (name, real, page) = self.open(name)?;
        let addition = decode(addition);
        ensure!(!addition.had_errors, "the text to add is not UTF-8\n  Save it as UTF-8.");
        let ending = front_matter::line_ending(&page.text);
        let gap = if page.text.is_empty() || page.text.ends_with('\n') { "" } else { ending };
        let addition = addition.text.replace("\r\n", "\n").replace('\n', ending);
        let whole = [&page.bytes, gap.as_bytes(), addition.as_bytes()].concat();
        check_size(&whole)?;
        let shown = self.wiki.shown_path(name);
        let written = StagedPage::new(&real, &whole).and_then(StagedPage::replace);
        written.map_err(|error| cannot_write(&shown, error))?;
        Ok(shown)
    }

    /// Saves `new` as [`Self::put`] does, and then marks `old`, whose path comes last. The mark
    /// is made ready first, so that what would stop it stops both.
    pub fn supersede(
        &self,
        old: &str,
        new: &str,
        text: &[u8],
        replace: bool,
    ) -> anyhow::Result<(String, Written, String)> {
        let ((old, real, mut page), new) = (self.open(old)?, name::checked(new)?);
        let is_itself = self.real_file(new).is_ok_and(|other| other == real);
        ensure!(!is_itself, "a page cannot supersede itself\n  Give the new page another name.");
        let old_shown = self.wiki.shown_path(old);
        for (key, value) in [("status", SUPERSEDED), (SUCCESSOR_FIELD, new)] {
            let change = front_matter::setting(&page.text, key, value);
            page = page.with(&[change.with_context(|| format!("cannot change {old_shown}"))?]);
        }
        check_size(&page.bytes)?;
        let mark =
            StagedPage::new(&real, &page.bytes).map_err(|it| cannot_write(&old_shown, it))?;
        let (shown, written) = self.put(new, text, replace)?;
        mark.replace().map_err(|error| {
            anyhow!("{shown} is saved, but not {old_shown}: {error}\n  Mend that and try again.")
        })?;
        Ok((shown, written, old_shown))
    }

    /// Removes a page, and gives its backup too. Of a linked page, only the link goes.
    pub fn remove(&self, name: &str) -> anyhow::Result<(String, Option<PathBuf>)> {
        let name = self.existing(name)?;
        let (path, shown) = (self.wiki.path_of(name), self.wiki.shown_path(name));
        self.wiki.follow(path.parent().unwrap_or(&path), &shown)?;
        let has_content = path.symlink_metadata().is_ok_and(|found| found.is_file());
        let backup = has_content.then(|| self.back_up(&path, &shown)).transpose()?;
        if let Err(error) = fs::remove_file(&path) {
            bail!("cannot remove {shown}: {error}\n  Mend that and try again.");
        }
        self.remove_empty_folders(name);
        Ok((shown, backup))
    }

    /// The page's name without `.md`, its real path and its content.
    pub(super) fn open<'n>(&self, name: &'n str) -> anyhow::Result<(&'n str, PathBuf, Editable)> {
        let name = self.existing(name)?;
        let real = self.real_file(name)?;
        let page = Editable::new(self.wiki.bytes(name)?.unwrap_or_default());
        Ok((
            name,
            real,
            page.with_context(|| format!("cannot change {}", self.wiki.shown_path(name)))?,
        ))
    }

    fn existing<'n>(&self, name: &'n str) -> anyhow::Result<&'n str> {
        self.refuse_adopted(name)?;
        let name = name::checked(name)?;
        if self.wiki.holds(name) { Ok(name) } else { Err(self.wiki.no_such_page(name)) }
    }

    fn real_file(&self, name: &str) -> anyhow::Result<PathBuf> {
        let shown = self.wiki.shown_path(name);
        let real = self.wiki.follow_page(&self.wiki.path_of(name), &shown)?;
        real.filter(|real| real.is_file()).with_context(|| {
            format!("{shown} is a broken link or not a regular file\n  Remove it, then try again.")
        })
    }

    pub(super) fn refuse_adopted(&self, name: &str) -> anyhow::Result<()> {
        let Some(file) = self.wiki.adopted(name) else { return Ok(()) };
        bail!(
            "{} is the project's own file, which lwc reads in place and never writes\n  \
             Edit it there; its Status section or front matter can say what supersedes it.",
            file.location()
        )
    }

    /// Refuses a name that a link, macOS or Windows would confuse with a page other than `leaving`.
    pub(super) fn refuse_twin(&self, name: &str, leaving: Option<&str>) -> anyhow::Result<()> {
        let mut others = self.wiki.files()?;
        others.retain(|file| !file.is_adopted && Some(&*file.name) != leaving && file.name != name);
        let Some(twin) = others.iter().find(|it| name::collides(name, &it.name)) else {
            let key = name::link_key(name);
            let Some(twin) = others.iter().find(|it| name::link_key(&it.name) == key) else {
                return Ok(());
            };
            bail!(
                "`{name}` is another spelling of {}, and a link takes the two for one\n  \
                 Use the name `{}` to change that page, or choose another name.",
                self.wiki.shown_path(&twin.name),
                twin.name
            )
        };
        let how =
            if name.is_ascii() && twin.name.is_ascii() { "case" } else { "case or Unicode form" };
        bail!(
            "a part of {} differs only in {how} from {}, and macOS takes the two for one\n  \
             Spell it as that page does, or choose another name.",
            self.wiki.shown_path(name),
            self.wiki.shown_path(&twin.name)
        )
    }

    fn back_up(&self, path: &Path, shown: &str) -> anyhow::Result<PathBuf> {
        let folder = self.state_folder.clone().with_context(|| {
            format!(
                "there is no folder for a backup of {shown}\n  No page was changed. \
                 Set HOME or XDG_STATE_HOME, then try again."
            )
        })?;
        let saved = regular_file::read(path, MAX_BACKUP_BYTES).and_then(|bytes| {
            // The digest before it must fit in a file's name too.
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let short = if file_name.len() > 200 { Path::new("page.md") } else { path };
            let backup = backup_path(&folder, short, &bytes);
            disk::save_privately(&backup, &bytes).map(|()| backup)
        });
        saved.map_err(|error| cannot_write(&format!("a backup of {shown}"), error))
    }

    /// Makes the page's folders one at a time, so that none is made behind a link that leaves.
    pub(super) fn make_folders(&self, name: &str) -> anyhow::Result<PathBuf> {
        let shown = self.wiki.shown_path(name);
        let (folders, stem) = name.rsplit_once('/').unwrap_or(("", name));
        let mut folder = self.wiki.base().to_path_buf();
        for part in FOLDER.split('/').chain(folders.split_terminator('/')) {
            folder.push(part);
            if let Err(error) = fs::create_dir(&folder)
                && folder.symlink_metadata().is_err()
            {
                bail!("cannot make the folder of {shown}: {error}\n  Mend that and try again.");
            }
            match self.wiki.follow(&folder, &shown)? {
                Some(real) if real.is_dir() => folder = real,
                _ => bail!("cannot write {shown}: `{part}` is not a folder\n  Move it away."),
            }
        }
        Ok(folder.join(format!("{stem}.md")))
    }

    pub(super) fn remove_empty_folders(&self, name: &str) {
        let path = self.wiki.path_of(name);
        let mut subfolders = path.ancestors().skip(1).take(name.matches('/').count());
        subfolders.find(|folder| fs::remove_dir(folder).is_err());
    }
}

fn check_size(text: &[u8]) -> anyhow::Result<()> {
    ensure!(
        text.len() as u64 <= MAX_PAGE_BYTES,
        "the page is over the limit of 4 MiB\n  Split it into several pages."
    );
    ensure!(
        !text.trim_ascii().is_empty(),
        "the text is empty\n  Give its Markdown on stdin, or with `--file`."
    );
    Ok(())
}

pub fn cannot_write(shown: &str, error: std::io::Error) -> anyhow::Error {
    anyhow!("cannot write {shown}: {error}\n  No page was changed. Mend that and try again.")
}
