//! The place that an adapter is asked about, and its only window on the files there.

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use crate::environment::{Environment, Os};
use crate::fragment::{Format, Fragment, Location};
use crate::package::builtin::Builtin;
use crate::scope::Scope;

/// Files as a command has planned them so far, which at first is as they are on disk.
pub trait Files {
    fn exists(&self, path: &Path) -> bool;

    /// A regular file of a config's size. Anything else, such as a FIFO, is not opened.
    fn read(&self, path: &Path) -> Option<Rc<Vec<u8>>>;

    /// Null if it is not set or the file cannot be read.
    fn setting(&self, path: &Path, format: Format, keys: &[String]) -> Value;

    /// Whether lwc put what is in this slot there.
    fn is_written_by_lwc(&self, path: &Path, fragment: &Fragment) -> bool;
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub environment: &'a Environment,
    pub lwc: Builtin<'a>,
    pub scope: Scope,
    pub home: &'a Path,
    pub files: &'a dyn Files,
    /// Set while a local install is declared: what a team commits may not depend on one machine.
    pub sees_project_only: bool,
}

/// A site is a scope with a view of its files, so it answers all that a scope does.
impl Deref for Site<'_> {
    type Target = Scope;

    fn deref(&self) -> &Scope {
        &self.scope
    }
}

impl<'a> Site<'a> {
    pub fn at_home(&self) -> Self {
        Self { scope: Scope::new(Location::Global, self.home), ..*self }
    }

    pub fn variable(&self, name: &str) -> Option<&'a OsStr> {
        self.environment.variable(name).filter(|_| !self.sees_project_only)
    }

    /// The folder that `variable` names, else `default` in the home folder.
    pub fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.environment.path(variable).unwrap_or_else(|| self.home.join(default))
    }

    /// `$XDG_CONFIG_HOME` or `~/.config`, on any platform.
    pub fn xdg_config(&self) -> PathBuf {
        let named = self.environment.absolute_path("XDG_CONFIG_HOME");
        named.unwrap_or_else(|| self.home.join(".config"))
    }

    /// Where the platform's desktop programs keep their settings.
    pub fn platform_config(&self) -> PathBuf {
        match self.environment.os {
            Os::Linux => self.xdg_config(),
            Os::Mac => self.home.join("Library/Application Support"),
            Os::Windows => self.folder("APPDATA", "AppData/Roaming"),
        }
    }

    fn sees(&self, path: &Path) -> bool {
        !self.sees_project_only || path.starts_with(self.top)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.sees(path) && self.files.exists(path)
    }

    pub fn read(&self, path: &Path) -> Option<Rc<Vec<u8>>> {
        self.sees(path).then(|| self.files.read(path))?
    }

    /// Empty where the file cannot be read.
    pub fn text(&self, path: &Path) -> String {
        crate::text::decode(&self.read(path).unwrap_or_default()).text.into_owned()
    }

    /// A host's setting, or null if it is not set or the file cannot be read.
    pub fn setting(&self, path: &Path, format: Format, keys: &[&str]) -> Value {
        let keys: Vec<_> = keys.iter().map(|key| key.to_string()).collect();
        if self.sees(path) { self.files.setting(path, format, &keys) } else { Value::Null }
    }

    /// What a folder holds on disk, sorted.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.sees(folder).then(|| folder.read_dir().ok()).flatten();
        let mut paths: Vec<_> =
            entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| self.files.exists(path));
        paths.sort();
        paths
    }

    /// A path for a message: from the project root when local, else from `~`.
    pub fn display(&self, path: &Path) -> String {
        match path.strip_prefix(self.top) {
            Ok(inside) if self.is_project() => inside.display().to_string(),
            _ => self.environment.display(path),
        }
    }

    /// Detection: the first of `programs` on `PATH`, else the first of `paths` that exists.
    pub fn sign_of(&self, programs: &[&str], paths: &[PathBuf]) -> Option<String> {
        let on_path = programs.iter().find(|name| self.environment.find_program(name).is_some());
        on_path.map(|name| format!("`{name}` is on PATH")).or_else(|| {
            let path = paths.iter().find(|path| path.exists())?;
            Some(format!("{} exists", self.environment.display(path)))
        })
    }
}
