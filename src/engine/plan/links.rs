//! Finds the real file behind a path, so that links are followed and kept.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::refusal::{Refusal, Remedy, Result};
use crate::scope::Scope;

const MAX_LINKS: usize = 40;

/// Remembers each answer, since many hosts ask about the same few folders.
#[derive(Default)]
pub struct Links(RefCell<FxHashMap<OsString, RealPath>>);

#[derive(Clone)]
struct RealPath {
    /// `None` where it is the path that was asked about, as it nearly always is.
    path: Option<PathBuf>,
    occupant: Occupant,
}

/// What stands at a real path.
#[derive(Clone, Copy, PartialEq)]
pub enum Occupant {
    Nothing,
    File { executable: bool },
    Folder,
    Other,
}

impl Occupant {
    fn of(metadata: &Metadata) -> Self {
        if metadata.is_file() {
            Self::File { executable: crate::platform::has_run_bit(metadata) }
        } else if metadata.is_dir() {
            Self::Folder
        } else {
            Self::Other
        }
    }
}

impl Links {
    /// Like `canonicalize`, for a file that may not exist yet.
    pub fn real_path(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.follow(path, path, MAX_LINKS)?.path.unwrap_or_else(|| path.into()))
    }

    pub fn occupant(&self, path: &Path) -> Result<Occupant> {
        Ok(self.follow(path, path, MAX_LINKS)?.occupant)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.occupant(path).is_ok_and(|occupant| occupant != Occupant::Nothing)
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        self.occupant(path) == Ok(Occupant::File { executable: true })
    }

    /// For a file that lwc may write in this scope.
    pub fn real_path_in(&self, scope: Scope, path: &Path) -> Result<PathBuf> {
        // A host may keep one person's parts for a project in a file of its own, in the home folder.
        let is_a_hosts_own = scope.is_personal() && !path.starts_with(scope.root);
        if scope.is_managed() {
            // A link below `--destdir` must not lead a write to this machine's own files.
            self.real_path_within(path, scope.top)
        } else if scope.is_project() && !is_a_hosts_own {
            self.real_path_within(path, scope.root)
        } else {
            self.real_path(path)
        }
    }

    /// A repository is untrusted input: nothing in it may lead a write out of it, or into git's files.
    pub fn real_path_within(&self, path: &Path, project: &Path) -> Result<PathBuf> {
        let real = self.real_path(path)?;
        let is_git = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
        let cause = match real.strip_prefix(project) {
            Ok(inside) if !inside.components().any(is_git) => return Ok(real),
            Ok(_) => "leads into `.git`",
            Err(_) => "leads out of the project",
        };
        Err(Refusal::new(path, format!("{cause}, to {}", real.display()), Remedy::ByHand))
    }

    fn follow(&self, asked: &Path, path: &Path, links_left: usize) -> Result<RealPath> {
        if let Some(known) = self.0.borrow().get(path.as_os_str()) {
            return Ok(known.clone());
        }
        let (real, occupant) = self.look_up(asked, path, links_left)?;
        let real = RealPath {
            path: Some(real).filter(|real| real.as_os_str() != path.as_os_str()),
            occupant,
        };
        self.0.borrow_mut().insert(path.into(), real.clone());
        Ok(real)
    }

    fn look_up(&self, asked: &Path, path: &Path, links_left: usize) -> Result<(PathBuf, Occupant)> {
        let broken = |cause: &str| Refusal::with_fix(asked, cause, "Mend or remove it");
        let failed = |error| Refusal::io(asked, &error);
        let existing = |path: &Path| {
            let real = crate::platform::canonicalize(path).map_err(failed)?;
            Ok((real, Occupant::of(&path.metadata().map_err(failed)?)))
        };
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return existing(path);
        };
        let real_parent = self.follow(asked, parent, links_left)?;
        let parent = real_parent.path.as_deref().unwrap_or(parent);
        let path = parent.join(name);
        match real_parent.occupant {
            Occupant::Nothing => return Ok((path, Occupant::Nothing)),
            Occupant::Folder => {}
            Occupant::File { .. } | Occupant::Other => {
                refuse_link_as_text(
                    parent,
                    &crate::regular_file::read(parent, 1024).unwrap_or_default(),
                )?;
                return Err(broken(&format!("{} is not a folder", parent.display())));
            }
        }
        match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok((path, Occupant::Nothing)),
            Err(error) => Err(failed(error)),
            Ok(metadata) if !metadata.is_symlink() && cfg!(target_os = "linux") => {
                Ok((path, Occupant::of(&metadata)))
            }
            // Other systems can give the one spelling of a name whose case they ignore.
            Ok(metadata) if !metadata.is_symlink() => existing(&path),
            Ok(_) => {
                let links_left =
                    links_left.checked_sub(1).ok_or_else(|| broken("a loop of links"))?;
                let target = parent.join(path.read_link().map_err(failed)?);
                let RealPath { path: real, occupant } = self.follow(asked, &target, links_left)?;
                let real = real.unwrap_or(target);
                // A missing folder may be a drive that is not mounted; making it would hide the real one.
                if real.parent().is_some_and(|folder| !folder.exists()) {
                    return Err(broken(&format!(
                        "a link to {}, whose folder is missing",
                        real.display()
                    )));
                }
                Ok((real, occupant))
            }
        }
    }
}

/// Where git has no symbolic links, it checks one out as a file that holds the link's target.
pub fn refuse_link_as_text(file: &Path, bytes: &[u8]) -> Result<()> {
    let is_path = |text: &&str| {
        (2..1024).contains(&text.len())
            && !text.contains(char::is_control)
            && !text.starts_with(['@', '#', '{'])
    };
    let Some(target) =
        bytes.get(..1024).is_none().then(|| str::from_utf8(bytes).ok().filter(is_path)).flatten()
    else {
        return Ok(());
    };
    let is_sibling = !target.contains(' ')
        && file.extension().is_some()
        && Path::new(target).extension() == file.extension();
    if !is_sibling && !file.with_file_name(target).exists() {
        return Ok(());
    }
    Err(Refusal::with_fix(
        file,
        "a symbolic link that git checked out as text, so no host follows it",
        "Run `git config core.symlinks true` and check the file out again",
    ))
}
