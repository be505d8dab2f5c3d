//! The files that a manifest may read. A project's manifest is untrusted, and what it names gets
//! copied into files that are committed and shown to models.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::folder::{IN_LFS, is_lfs_pointer};
use super::text;
use super::vetting::Vetting;
use crate::environment::Environment;
use crate::fragment::Location;
use crate::git::{Index, Mode, Repository};
use crate::package::{Content, Kind, Part, links};
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;
use crate::{platform, regular_file};

const MAX_TEXT_BYTES: u64 = 1 << 20;
const MAX_LINK_BYTES: u64 = 4096;
const MAX_LINKS: usize = 40;

pub struct Loader<'a> {
    location: Location,
    /// The real path of the project, or the home folder.
    pub root: &'a Path,
    /// How far a symbolic link may lead: `root`, or for a plugin all of its marketplace.
    pub bounds: &'a Path,
    /// Where such links have led outside `root`.
    pub borrowed: BTreeSet<PathBuf>,
    environment: &'a Environment,
    /// The project's, then each submodule that a part lies in.
    repositories: Vec<Rc<Repository>>,
    /// Whether hosts load a file of this name as instructions, wherever it lies.
    pub is_instruction_file: fn(&str) -> bool,
    /// Set for a package from git, in place of the repositories.
    pub fetched: Option<Rc<Fetched>>,
    /// Set for any package, since a package is untrusted.
    pub vetting: Option<Vetting>,
    /// The folders that were searched for commands at any depth.
    pub command_folders: Vec<PathBuf>,
    /// What is odd about the sources, or was left out of them.
    pub warnings: Vec<Refusal>,
}

/// A commit's files in the cache. None of them is a link or can be run: the index says which are.
pub struct Fetched {
    pub commit: String,
    pub top: PathBuf,
    pub index: Index,
    /// What the commit has and the cache does not: submodules, and names that some system cannot hold.
    pub absent: Vec<PathBuf>,
}

impl Fetched {
    fn mode(&self, file: &Path) -> Option<Mode> {
        self.index.mode(crate::text::with_slashes(file.strip_prefix(&self.top).ok()?).as_bytes())
    }

    pub fn submodules_in<'f>(&'f self, folder: &'f Path) -> impl Iterator<Item = &'f PathBuf> {
        let is_one = |path: &&PathBuf| self.mode(path) == Some(Mode::Submodule);
        self.absent.iter().filter(move |path| path.starts_with(folder)).filter(is_one)
    }
}

/// A file or folder that may be read.
pub struct Admitted {
    pub real: PathBuf,
    pub is_folder: bool,
}

/// Why a path is not read, as the end of a sentence.
pub enum Barred {
    /// It is not part of the project: whoever named it is mistaken, or worse.
    Outside(String),
    /// It is in the project, and is not meant to be shared.
    Private(&'static str),
}

impl<'a> Loader<'a> {
    /// `repository` is the project's. No rule of git's holds for the user's own manifest.
    pub fn new(
        location: Location,
        root: &'a Path,
        environment: &'a Environment,
        repository: Option<Rc<Repository>>,
        is_instruction_file: fn(&str) -> bool,
    ) -> Self {
        let repositories = Vec::from_iter(repository.filter(|_| location.is_project()));
        Self {
            location,
            root,
            bounds: root,
            borrowed: BTreeSet::new(),
            environment,
            repositories,
            is_instruction_file,
            fetched: None,
            vetting: None,
            command_folders: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn absolute(&self, named: &str) -> PathBuf {
        let in_home = named.strip_prefix("~/").filter(|_| self.location == Location::Global);
        self.root.join(in_home.unwrap_or(named)).components().collect()
    }

    /// For a path that a manifest names.
    pub fn admit(&mut self, path: &Path) -> std::result::Result<Admitted, Barred> {
        let real = self.follow(path)?;
        let is_folder = real.is_dir();
        self.check_shared(path, is_folder)?;
        self.check_shared(&real, is_folder)?;
        Ok(Admitted { real, is_folder })
    }

    /// The real path, which for a project or a package lies inside it.
    fn follow(&mut self, path: &Path) -> std::result::Result<PathBuf, Barred> {
        let mut path = path.to_path_buf();
        for _ in 0..MAX_LINKS {
            let real = platform::canonicalize(&path)
                .map_err(|error| Barred::Outside(format!("cannot be read: {error}")))?;
            if !self.location.is_project() {
                return Ok(real);
            } else if !real.starts_with(self.bounds) {
                let bounds = if self.fetched.is_some() || self.vetting.is_some() {
                    "package"
                } else {
                    "project"
                };
                return Err(Barred::Outside(format!("leads outside the {bounds}")));
            }
            if !real.starts_with(self.root) {
                self.borrowed.insert(real.clone());
            }
            self.enter_submodule_around(&real);
            match self.link_as_text(&real) {
                Some(target) => path = target,
                None => return Ok(real),
            }
        }
        Err(Barred::Outside("is a loop of links".into()))
    }

    /// For a file that is read and never copied, such as a plugin's list of servers.
    pub fn real_inside(&mut self, path: &Path) -> Result<PathBuf> {
        if self.fetched.is_none() && self.environment.distrusts_users() {
            refuse_if_open_to_users(path)?;
        }
        self.follow(path)
            .map_err(|barred| Refusal::with_fix(path, format!("it {}", barred.cause()), "Mend it"))
    }

    /// For an entry of a folder that has been admitted. Only a link needs all the checks.
    pub fn admit_entry(
        &mut self,
        entry: &std::fs::DirEntry,
    ) -> std::result::Result<Admitted, Barred> {
        let real = entry.path();
        match entry.file_type() {
            Ok(kind) if !kind.is_symlink() && self.link_as_text(&real).is_none() => {
                self.check_shared(&real, kind.is_dir())?;
                Ok(Admitted { real, is_folder: kind.is_dir() })
            }
            _ => self.admit(&real),
        }
    }

    fn check_shared(&self, path: &Path, is_folder: bool) -> std::result::Result<(), Barred> {
        let inside =
            path.strip_prefix(self.root).or(path.strip_prefix(self.bounds)).unwrap_or(path);
        if inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            Err(Barred::Private("is in `.git`"))
        } else if self.fetched.is_some() {
            // Its authors have published all of it.
            Ok(())
        } else if self.environment.distrusts_users() && platform::open_to_users(path).is_some() {
            Err(Barred::Private("can be changed by users other than root"))
        } else if !is_folder
            && crate::secret::files::are_likely_in(&crate::text::with_slashes(inside))
        {
            Err(Barred::Private("is named as secrets are"))
        } else if self.location.is_committed()
            && self.repository_of(path).is_some_and(|git| git.ignores(path, is_folder))
        {
            Err(Barred::Private("is ignored by git"))
        } else {
            Ok(())
        }
    }

    /// A submodule has an index and rules of its own.
    fn enter_submodule_around(&mut self, path: &Path) {
        if self.repositories.is_empty() {
            return;
        }
        let Some(inner) = Repository::around(path, self.environment) else { return };
        let is_submodule = |outer: &Repository| outer.mode(inner.top()) == Some(Mode::Submodule);
        let outer = self.repository_of(path).filter(|outer| outer.top() != inner.top());
        if outer.is_some_and(is_submodule) {
            self.repositories.push(inner.into());
        }
    }

    fn repository_of(&self, path: &Path) -> Option<&Repository> {
        self.repositories.iter().rfind(|git| path.starts_with(git.top())).map(Rc::as_ref)
    }

    /// Where git has no symbolic links, it checks one out as a file that holds the link's target.
    fn link_as_text(&self, file: &Path) -> Option<PathBuf> {
        let mode = self
            .fetched
            .as_ref()
            .map_or_else(|| self.repository_of(file)?.mode(file), |fetched| fetched.mode(file));
        mode.filter(|mode| *mode == Mode::Link)?;
        let target = regular_file::read(file, MAX_LINK_BYTES).unwrap_or_default();
        let target = file.with_file_name(&*String::from_utf8_lossy(&target));
        // In a checkout, the user may have put a real file in the link's place.
        Some(target).filter(|target| self.fetched.is_some() || (target.exists() && !file.is_dir()))
    }

    /// Where the file system has no run bits, git's index still knows them.
    pub fn is_executable(&self, file: &Path) -> bool {
        if let Some(fetched) = &self.fetched {
            return fetched.mode(file) == Some(Mode::Executable);
        }
        let without_bits = self.repository_of(file).filter(|git| !git.keeps_run_bits());
        match without_bits.and_then(|git| git.mode(file)) {
            Some(mode) => mode == Mode::Executable,
            None => platform::is_executable(file),
        }
    }

    pub fn real(&mut self, path: &Path) -> Result<PathBuf> {
        let barred = |barred: Barred| {
            Refusal::with_fix(
                path,
                format!("it {}", barred.cause()),
                "Name something that the project shares",
            )
        };
        Ok(self.admit(path).map_err(barred)?.real)
    }

    /// A source of text, with line feeds.
    pub fn text(&mut self, file: &Path) -> Result<String> {
        let bytes = regular_file::read(file, MAX_TEXT_BYTES).map_err(|error| {
            Refusal::with_fix(
                file,
                format!("it cannot be read: {error}"),
                "Name a text file of at most 1 MiB",
            )
        })?;
        if self.vetting.is_some() && is_lfs_pointer(&bytes) {
            return Err(Refusal::with_fix(file, format!("it {IN_LFS}"), "Commit it as it is"));
        }
        let text = text::decode(file, &bytes)?;
        self.warnings.extend(text::invisible_character(file, &text));
        Ok(text)
    }

    /// A model knows the project's root and the home folder, but not where its host keeps the user's
    /// own instructions. So a file that those name is given from `~`.
    pub fn as_a_model_finds(&self, file: PathBuf) -> PathBuf {
        if self.location == Location::Managed {
            let installed = Scope::managed(self.environment).installed_path(&file);
            return format!("{}{}", links::FROM_THE_TOP, installed.display()).into();
        }
        let in_home = file.strip_prefix(self.root).ok().filter(|_| !self.location.is_project());
        in_home.map(|path| Path::new("~").join(path)).unwrap_or(file)
    }

    /// The path as a manifest and a lock spell it.
    pub fn origin(&self, path: &Path) -> String {
        match path.starts_with(self.bounds) {
            true => crate::text::with_slashes(&links::path_from(self.root, path)),
            false => path.display().to_string(),
        }
    }

    /// A part that was read from `source`, which `path` leads to.
    pub fn part(
        &self,
        kind: &'static Kind,
        name: &str,
        [path, source]: [&Path; 2],
        content: Content,
    ) -> Part {
        Part {
            origin: Some(self.origin(path)),
            source: self.fetched.is_none().then(|| source.into()),
            ..Part::new(kind, name, content)
        }
    }
}

impl Barred {
    pub fn cause(&self) -> &str {
        match self {
            Self::Outside(cause) => cause,
            Self::Private(cause) => cause,
        }
    }
}

/// For what root reads, runs or writes on behalf of all users of a machine.
pub fn refuse_if_open_to_users(path: &Path) -> Result<()> {
    let Some(open) = platform::open_to_users(path) else { return Ok(()) };
    let cause = format!("users other than root can change {}", open.display());
    Err(Refusal::with_fix(
        path,
        cause,
        "Give that to root, and let no group and no other user write it",
    ))
}
