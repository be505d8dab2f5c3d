//! A scope is one place that lwc installs to, with a manifest and a lock of its own. A `Location` is
//! only its name on the command line: which project `local` means depends on the working folder.
//!
//! Code asks a scope what it is like, and does not compare locations. Each answer is a `match` with
//! no catch-all, so a new kind of scope cannot take another's branch in silence.

use std::path::{Path, PathBuf};

use crate::environment::{Environment, Os, SYSTEM_ROOT};
use crate::fragment::Location;
use crate::interned;
use crate::text::with_slashes;

/// From the root of a project, of a package, or of the home folder.
pub const MANIFEST: &str = ".lwc/agents.toml";
pub const LOCK: &str = ".lwc/agents.lock";
const POLICY: &str = ".lwc/policy.json";
const PERSONAL_MANIFEST: &str = ".lwc/agents.local.toml";
const PERSONAL_LOCK: &str = ".lwc/agents.local.lock";
const PERSONAL_POLICY: &str = ".lwc/policy.local.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub location: Location,
    /// Where the manifest's paths start: the project, the home folder or `/etc/lwc`. It is empty
    /// where there is no such folder, and every command then refuses the scope.
    pub root: &'static Path,
    /// For a folder, the project whose manifest lists it. For a machine, the root of its file system,
    /// which `--destdir` moves. For any other scope, `root`.
    pub top: &'static Path,
}

impl Location {
    /// Whether the scope lies in a project. A repository can hold anything, so such a scope is not
    /// trusted, and none of its paths may lead out of the project.
    pub fn is_project(self) -> bool {
        match self {
            Location::Local | Location::Personal => true,
            Location::Global | Location::Managed => false,
        }
    }

    /// Whether a team commits the scope's files. They must then be the same on every machine, and
    /// the lock lists them for those who have no receipts.
    pub fn is_committed(self) -> bool {
        match self {
            Location::Local => true,
            Location::Global | Location::Personal | Location::Managed => false,
        }
    }
}

impl Scope {
    pub fn new(location: Location, root: &Path) -> Self {
        let root = interned::path(root);
        Self { location, root, top: root }
    }

    /// A folder of the monorepo at `top`.
    pub fn folder(root: &Path, top: &Path) -> Self {
        Self { top: interned::path(top), ..Self::new(Location::Local, root) }
    }

    /// The whole machine's.
    pub fn managed(environment: &Environment) -> Self {
        let top = environment.managed_root.as_deref().unwrap_or(Path::new(SYSTEM_ROOT));
        let folder = match environment.os {
            Os::Linux => "etc/lwc",
            Os::Mac => "Library/Application Support/lwc",
            Os::Windows => "ProgramData/lwc",
        };
        Self { top: interned::path(top), ..Self::new(Location::Managed, &top.join(folder)) }
    }

    /// Where its receipts are. All scopes but a machine's share the user's folder.
    pub fn state_dir(&self, environment: &Environment) -> Option<PathBuf> {
        match (self.location, environment.os) {
            (Location::Global | Location::Local | Location::Personal, _) => environment.state_dir(),
            (Location::Managed, Os::Linux) => Some(self.top.join("var/lib/lwc")),
            (Location::Managed, Os::Mac | Os::Windows) => Some(self.root.join("state")),
        }
    }

    /// Where a file of the scope is once it has been shipped, for another file to name it.
    pub fn installed_path(&self, path: &Path) -> PathBuf {
        let inside = path.strip_prefix(self.top).ok().filter(|_| self.is_managed());
        inside.map_or_else(|| path.into(), |inside| Path::new(SYSTEM_ROOT).join(inside))
    }

    /// The `--destdir` that stands for a machine.
    pub fn stage(&self) -> Option<&'static Path> {
        Some(self.top).filter(|top| self.is_managed() && *top != Path::new(SYSTEM_ROOT))
    }

    /// What follows `lwc agent sync` in a hint, for it to mean this scope.
    pub fn sync_option(&self) -> String {
        let stage = self.stage().map(|it| format!(" --destdir {}", it.display()));
        match self.location {
            Location::Local => String::new(),
            other => format!(" --location {}{}", other.name(), stage.unwrap_or_default()),
        }
    }

    /// The scope whose parts hold here too.
    pub fn outer(&self) -> Option<Scope> {
        match self.location {
            Location::Local => self.is_folder().then(|| Self::new(Location::Local, self.top)),
            Location::Personal => Some(Self::new(Location::Local, self.root)),
            Location::Global | Location::Managed => None,
        }
    }

    pub fn is_managed(&self) -> bool {
        self.location == Location::Managed
    }

    pub fn is_personal(&self) -> bool {
        self.location == Location::Personal
    }

    pub fn is_folder(&self) -> bool {
        self.is_project() && self.root != self.top
    }

    /// A folder's path from the project's root, with `/`.
    pub fn folder_name(&self) -> Option<String> {
        self.root.strip_prefix(self.top).ok().filter(|_| self.is_folder()).map(with_slashes)
    }

    /// How many folders down from the project's root it lies.
    pub fn depth(&self) -> usize {
        self.folder_name().map_or(0, |name| name.split('/').count())
    }

    /// What a report calls it.
    pub fn name(&self) -> String {
        self.folder_name().map_or(self.location.name().into(), |name| format!("{name}/"))
    }

    pub fn is_project(&self) -> bool {
        self.location.is_project()
    }

    pub fn is_committed(&self) -> bool {
        self.location.is_committed()
    }

    pub fn manifest(&self) -> PathBuf {
        self.root.join(match self.location {
            Location::Global | Location::Local => MANIFEST,
            Location::Personal => PERSONAL_MANIFEST,
            Location::Managed => "agents.toml",
        })
    }

    pub fn lock(&self) -> PathBuf {
        self.root.join(match self.location {
            Location::Global | Location::Local => LOCK,
            Location::Personal => PERSONAL_LOCK,
            Location::Managed => "agents.lock",
        })
    }

    /// The file into which `sync` compiles the scope's policies.
    pub fn policy(&self) -> PathBuf {
        self.root.join(match self.location {
            Location::Global | Location::Local => POLICY,
            Location::Personal => PERSONAL_POLICY,
            Location::Managed => "policy.json",
        })
    }

    /// The root as a model's instructions spell it before a path.
    pub fn root_in_text(&self) -> String {
        match self.location {
            Location::Local | Location::Personal => String::new(),
            Location::Global => "~/".into(),
            Location::Managed => with_slashes(&self.installed_path(self.root)) + "/",
        }
    }
}

pub fn is_marked(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join(".lwc").is_dir()
}

/// The projects that `start` lies in, the nearest first. The commands, the launcher, the hooks and
/// search all find their scopes here. The home folder and the root of the file system are none.
pub fn projects<'p>(environment: &Environment, start: &'p Path) -> impl Iterator<Item = &'p Path> {
    let folders = start.ancestors().take_while(|folder| !environment.is_home_or_root(folder));
    folders.filter(|folder| is_marked(folder))
}

/// The project of a command or a search. A folder that lies in none counts as one itself.
pub fn nearest_project<'p>(environment: &Environment, start: &'p Path) -> Option<&'p Path> {
    let itself = || (!environment.is_home_or_root(start)).then_some(start);
    projects(environment, start).next().or_else(itself)
}

/// The project of a server or a hook that a host starts in `start`. A submodule is a project too,
/// so one that has a manifest comes first.
pub fn project_with_manifest<'p>(environment: &Environment, start: &'p Path) -> Option<&'p Path> {
    let with_manifest = projects(environment, start).find(|root| root.join(MANIFEST).exists());
    with_manifest.or_else(|| projects(environment, start).next())
}

/// The project that an entry of this location belongs to, for a host that starts in `start`.
pub fn project_of<'p>(
    location: Location,
    environment: &Environment,
    start: &'p Path,
) -> Option<&'p Path> {
    let has_it =
        |root: &&Path| location == Location::Personal && root.join(PERSONAL_MANIFEST).exists();
    projects(environment, start).find(has_it).or_else(|| project_with_manifest(environment, start))
}

/// The project `root` and those above it in its repository. A folder outside the repository may be
/// anyone's, so without a repository there is only `root`.
pub fn projects_in_repository<'p>(environment: &Environment, root: &'p Path) -> Vec<&'p Path> {
    let mut found = Vec::new();
    for project in projects(environment, root) {
        found.push(project);
        if project.join(".git").exists() {
            return found;
        }
    }
    vec![root]
}

/// The project that a folder's entry has its part from, which is so many levels above `folder`.
pub fn project_above<'p>(
    environment: &Environment,
    folder: &'p Path,
    levels: usize,
) -> Result<&'p Path, &'static str> {
    if levels == 0 {
        return Ok(folder);
    }
    let projects = projects_in_repository(environment, folder);
    let above = folder.ancestors().nth(levels).filter(|above| projects.contains(above));
    above.ok_or("the folder has moved in its project; run `lwc agent sync` at the root")
}
