//! What lwc knows of the machine. Read once and passed down, so a test can describe any other.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

impl Os {
    const CURRENT: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Mac
    } else {
        Os::Linux
    };
}

/// Where a Unix keeps the programs that only its administrator can change.
const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The root of this machine's file system. No variable has a say, since a user sets those.
pub const SYSTEM_ROOT: &str = if cfg!(windows) { "C:\\" } else { "/" };

#[derive(Clone, Debug)]
pub struct Environment {
    pub os: Os,
    /// From the variables alone: without them lwc says so and does not guess a folder.
    pub home: Option<PathBuf>,
    pub working_dir: PathBuf,
    /// For a command on the whole machine's set-up: the folder that stands for the file system's root.
    pub managed_root: Option<PathBuf>,
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    pub fn of_this_process() -> Self {
        let working_dir = std::env::current_dir().unwrap_or_default();
        Self::new(Os::CURRENT, working_dir, std::env::vars_os())
    }

    pub fn new<K: Into<OsString>, V: Into<OsString>>(
        os: Os,
        working_dir: PathBuf,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let variables = variables
            .into_iter()
            .map(|(name, value)| match os {
                Os::Windows => (name.into().to_ascii_uppercase(), value.into()),
                Os::Linux | Os::Mac => (name.into(), value.into()),
            })
            .collect();
        let mut environment = Self { os, home: None, managed_root: None, working_dir, variables };
        environment.home = environment.absolute_path(environment.home_variable());
        environment
    }

    /// A machine with no home and no programs, for what must be the same for everyone.
    pub fn bare(working_dir: &Path) -> Self {
        Self::new(Os::CURRENT, working_dir.into(), [("", ""); 0])
    }

    /// For a command on this machine's own set-up. It runs as root, so it takes no program, cache or
    /// setting of git from the user who has started it: only a proxy, a token and the terminal.
    pub fn for_the_machine(&self) -> Self {
        let is_kept = |name: &OsString| {
            let name = name.to_string_lossy().to_uppercase();
            name.ends_with("_PROXY")
                || name.ends_with("_TOKEN")
                || ["TERM", "NO_COLOR"].contains(&&*name)
        };
        let kept = self.variables.clone().into_iter().filter(|(name, _)| is_kept(name));
        let own = [
            (self.home_variable(), "/var/empty"),
            ("XDG_CACHE_HOME", "/var/cache"),
            ("PATH", SYSTEM_PATH),
        ];
        let variables = kept.chain(own.map(|(name, value)| (name.into(), value.into())));
        Self {
            managed_root: Some(SYSTEM_ROOT.into()),
            ..Self::new(self.os, SYSTEM_ROOT.into(), variables)
        }
    }

    /// For a command on a machine's set-up that lies below `destdir`, to be shipped from there.
    pub fn for_a_stage(&self, destdir: PathBuf) -> Self {
        let home = self.home.clone().or_else(|| self.for_the_machine().home);
        Self { managed_root: Some(destdir), home, ..self.clone() }
    }

    /// Whether the command is on this very machine's set-up, and so trusts only what is root's.
    pub fn is_for_the_machine(&self) -> bool {
        self.managed_root.as_deref() == Some(Path::new(SYSTEM_ROOT))
    }

    /// Whether lwc acts as root on the machine's set-up, and so must read nothing that users can change.
    pub fn distrusts_users(&self) -> bool {
        self.is_for_the_machine() && crate::platform::is_administrator()
    }

    /// The `PATH` of the machine's own hooks and servers, to which a project may add nothing.
    pub fn system_path(&self) -> Option<&OsStr> {
        if self.os == Os::Windows { self.variable("PATH") } else { Some(OsStr::new(SYSTEM_PATH)) }
    }

    pub fn home_variable(&self) -> &'static str {
        match self.os {
            Os::Windows => "USERPROFILE",
            Os::Linux | Os::Mac => "HOME",
        }
    }

    /// All of them, for a program that lwc starts.
    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(OsStr::new(name))?;
        (!value.is_empty()).then_some(value.as_os_str())
    }

    /// A variable that names a file or folder. A leading `~` is the home folder, and a relative
    /// path starts at the working directory.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(self.variable(name)?);
        Some(match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.working_dir.join(path),
        })
    }

    /// A variable that counts only when absolute, as the XDG ones do.
    pub fn absolute_path(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from).filter(|path| path.has_root())
    }

    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, Some(self.variable("PATH")?), &self.working_dir).ok()
    }

    /// Where receipts, snapshots and backups live.
    pub fn state_dir(&self) -> Option<PathBuf> {
        let in_home = |folder: &str| Some(self.home.as_ref()?.join(folder));
        let base = self.absolute_path("XDG_STATE_HOME").or_else(|| match self.os {
            Os::Linux => in_home(".local/state"),
            Os::Mac => in_home("Library/Application Support"),
            Os::Windows => self.absolute_path("LOCALAPPDATA").or_else(|| in_home("AppData/Local")),
        })?;
        Some(base.join("lwc"))
    }

    /// Where fetched packages are kept. Anything in it can be fetched again.
    pub fn cache_dir(&self) -> Option<PathBuf> {
        match (self.absolute_path("XDG_CACHE_HOME"), self.os) {
            (Some(base), _) => Some(base.join("lwc")),
            (None, Os::Linux) => Some(self.home.as_ref()?.join(".cache/lwc")),
            (None, Os::Mac) => Some(self.home.as_ref()?.join("Library/Caches/lwc")),
            (None, Os::Windows) => Some(self.state_dir()?.join("cache")),
        }
    }

    pub fn is_home_or_root(&self, folder: &Path) -> bool {
        let real = |path: &Path| {
            crate::platform::canonicalize(path).unwrap_or_else(|_| path.to_path_buf())
        };
        let folder = real(folder);
        folder.parent().is_none() || self.home.as_deref().is_some_and(|home| real(home) == folder)
    }

    /// A path as people write it, with `~` for the home folder.
    pub fn display(&self, path: &Path) -> String {
        match self.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => Path::new("~").join(rest).display().to_string(),
            None => path.display().to_string(),
        }
    }
}
