//! Where a call may look.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::notes::Notes;
use super::tool::{MemoryScope, SearchMode, SearchRequest};
use crate::code::{Walk, is_private_folder};
use crate::common::{AgentFiles, DeniedFiles};
use crate::environment::Environment;
use crate::git::{Repositories, Repository};
use crate::memory::{WIKI_FOLDER, Wiki};
use crate::platform;
use crate::scope;
use crate::text::one_line;

#[derive(Clone, Debug)]
pub struct Workspace {
    /// Real paths of folders, or of files that a client gave as roots.
    bounds: Vec<PathBuf>,
    /// Whether nobody chose the bounds and no project marks them. A call may then name any
    /// project; otherwise it never leaves them.
    is_open: bool,
    home: Option<PathBuf>,
    environment: Environment,
    pub(super) agent_files: &'static AgentFiles,
}

/// One place that a call searches.
#[derive(Debug)]
pub struct Project {
    /// Paths start here.
    pub root: PathBuf,
    /// The root, or the folder or file in it that is searched.
    pub folder: PathBuf,
    /// The nearest folder with `.git` or `.lwc` at or above the root, else the root.
    pub memory_root: PathBuf,
    /// The nearest folder with `.git`, else the memory's root. Ignore rules count from here.
    pub repository: PathBuf,
    pub environment: Environment,
    pub agent_files: &'static AgentFiles,
    denied: DeniedFiles,
}

impl Project {
    pub fn walk<'a>(
        &'a self,
        repositories: &'a Repositories,
        stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Walk<'a> {
        let Self { repository: root, folder, environment, denied, .. } = self;
        let is_private = self.is_in_hidden_folder();
        Walk { root, folder, is_private, denied, environment, repositories, stop }
    }

    /// Tells the files that would crowd out what they repeat: lwc's copies of a part, and the pages
    /// of memory, which are searched as such.
    pub fn repeats(&self) -> impl Fn(&Path) -> bool + Sync {
        let listed =
            (self.agent_files.copies)(&self.memory_root).into_iter().chain([WIKI_FOLDER.into()]);
        let mut paths: Vec<PathBuf> = listed.map(|path| self.memory_root.join(path)).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        move |path| {
            let after = paths.partition_point(|listed| listed.as_path() <= path);
            paths[..after].last().is_some_and(|listed| path.starts_with(listed))
        }
    }

    fn is_in_hidden_folder(&self) -> bool {
        let mut below = self.folder.strip_prefix(&self.root).into_iter().flatten();
        self.folder.is_dir() && below.any(|part| is_private_folder(&part.to_string_lossy()))
    }
}

impl Workspace {
    /// `path`, else the client's roots, else the project of the working directory.
    pub fn new(
        environment: &Environment,
        agent_files: &'static AgentFiles,
        path: Option<&Path>,
        client_roots: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let home = environment.home.as_ref().map(|home| real_folder(home).unwrap_or(home.clone()));
        let mut bounds = match path {
            Some(path) => {
                vec![real_folder(&environment.working_dir.join(path)).with_context(|| {
                    format!(
                        "{} is not a folder\n  Give `--path` a project's folder.",
                        path.display()
                    )
                })?]
            }
            // A root that has gone still bounds the call: it must not open up every other folder.
            None if !client_roots.is_empty() => client_roots
                .iter()
                .map(|root| platform::canonicalize(root).unwrap_or(root.clone()))
                .collect(),
            None => {
                let root = scope::nearest_project(environment, &environment.working_dir)
                    .and_then(real_folder);
                Vec::from_iter(root.filter(|root| !is_a_tools_folder(root, home.as_deref())))
            }
        };
        let mut seen = std::collections::HashSet::new();
        bounds.retain(|bound| seen.insert(bound.clone()));
        let is_open = path.is_none()
            && client_roots.is_empty()
            && !bounds.iter().any(|bound| scope::is_marked(bound));
        Ok(Self { bounds, is_open, home, environment: environment.clone(), agent_files })
    }

    /// The folders that are searched by default: none in `/` or the home folder.
    pub fn roots(&self) -> Vec<&Path> {
        let bounds = self.bounds.iter().map(PathBuf::as_path);
        bounds.filter(|root| root.is_dir() && !self.holds_everything(root)).collect()
    }

    /// The projects' wikis, then the user's.
    pub fn wikis(&self) -> Vec<Wiki> {
        self.project_wikis(&self.whole()).into_iter().chain(self.global_wiki()).collect()
    }

    fn global_wiki(&self) -> Option<Wiki> {
        let wiki = Wiki::global(self.home.as_deref()?, self.agent_files);
        Some(wiki.without(self.denied_in(&self.environment.working_dir)))
    }

    /// By the policies of this folder, and of the one in which the agent has started lwc.
    fn policy_in(&self, folder: &Path) -> Result<DeniedFiles, String> {
        (self.agent_files.denied)(&self.environment, &[folder, &self.environment.working_dir])
    }

    /// A policy that cannot be read denies every file.
    fn denied_in(&self, folder: &Path) -> DeniedFiles {
        let or_all = |denied: Result<_, _>| denied.unwrap_or_else(|_| DeniedFiles::new(|_| true));
        let (environment, denied_by) = (self.environment.clone(), self.agent_files.denied);
        or_all(self.policy_in(folder))
            .and_below(move |project| or_all(denied_by(&environment, &[project])))
    }

    /// Each once: two roots may lie in one repository.
    fn project_wikis(&self, projects: &[Project]) -> Vec<Wiki> {
        let mut seen = std::collections::HashSet::new();
        // A folder of a monorepo has the pages of the repository's root too.
        let roots = projects.iter().flat_map(|project| {
            scope::projects_in_repository(&self.environment, &project.memory_root)
        });
        roots
            .filter(|root| !self.holds_everything(root) && seen.insert(*root))
            .map(|root| Wiki::project(root, self.agent_files).without(self.denied_in(root)))
            .collect()
    }

    /// What a call searches unless it names a folder.
    fn whole(&self) -> Vec<Project> {
        let roots = self.roots();
        let files = self
            .bounds
            .iter()
            .filter(|file| file.is_file() && !roots.iter().any(|root| file.starts_with(root)));
        let files = files.filter_map(|file| Some(self.project(file.parent()?, file)));
        roots.iter().map(|root| self.project(root, root)).chain(files).collect()
    }

    fn project(&self, root: &Path, folder: &Path) -> Project {
        let above =
            || scope::projects(&self.environment, root).take_while(|up| !self.holds_everything(up));
        let memory_root = above().next().unwrap_or(root);
        Project {
            root: root.into(),
            folder: folder.into(),
            memory_root: memory_root.into(),
            repository: above().find(|up| up.join(".git").exists()).unwrap_or(memory_root).into(),
            environment: self.environment.clone(),
            agent_files: self.agent_files,
            denied: self.denied_in(folder),
        }
    }

    pub(super) fn projects(&self, project_path: Option<&Path>) -> anyhow::Result<Vec<Project>> {
        let projects = self.named_projects(project_path)?;
        for project in projects.iter().filter(|project| !project.denied.is_empty()) {
            self.policy_in(&project.folder).map_err(anyhow::Error::msg)?;
        }
        Ok(projects)
    }

    fn named_projects(&self, project_path: Option<&Path>) -> anyhow::Result<Vec<Project>> {
        let Some(given) = project_path else { return Ok(self.whole()) };
        let roots = self.roots();
        let shown: String = one_line(&given.to_string_lossy()).chars().take(300).collect();
        let path = match (given.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => given.into(),
        };
        let starts = if path.is_absolute() { vec![Path::new("")] } else { roots.clone() };
        let mut folders = starts.iter().filter_map(|start| real_folder(&start.join(&path)));
        let in_bounds = |folder: &PathBuf| {
            self.is_open && path.is_absolute()
                || self.bounds.iter().any(|bound| folder.starts_with(bound))
        };
        // One message for "missing" and "outside", so that it tells nothing of other folders.
        let Some(folder) = folders.find(in_bounds) else {
            ensure!(
                !roots.is_empty() && !self.is_open,
                "`projectPath` {shown} is no folder that may be searched: {NAME_A_ROOT}"
            );
            let roots: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
            bail!(
                "`projectPath` {shown} is outside the workspace, or is not a folder: name a folder \
                 in {}, or leave it out",
                one_line(&roots.join(" or "))
            );
        };
        let Some(root) = roots.iter().filter(|root| folder.starts_with(root)).max() else {
            ensure!(
                scope::is_marked(&folder) && !self.holds_everything(&folder),
                "`projectPath` {shown} is not a project's root: {NAME_A_ROOT}"
            );
            return Ok(vec![self.project(&folder, &folder)]);
        };
        let inner =
            scope::projects(&self.environment, &folder).next().filter(|up| up.starts_with(root));
        let project = self.project(inner.unwrap_or(root), &folder);
        let is_tracked = || Repository::at(&project.repository, &self.environment).tracks(&folder);
        ensure!(
            !project.is_in_hidden_folder() || is_tracked(),
            "`projectPath` {shown} is in a hidden folder that git does not track, where tools keep \
             their state and keys: name another, or leave it out"
        );
        Ok(vec![project])
    }

    pub(super) fn wikis_for(
        &self,
        projects: &[Project],
        request: &SearchRequest,
    ) -> (Vec<Wiki>, Notes) {
        let mut notes = Notes::default();
        let wants = |scope| {
            request.mode != SearchMode::Code && [scope, MemoryScope::All].contains(&request.scope)
        };
        if projects.is_empty()
            && (request.mode != SearchMode::Memory || wants(MemoryScope::Project))
        {
            notes.add(format!(
                "There is no workspace, so no project was searched. As `projectPath`, {NAME_A_ROOT}."
            ));
        }
        if let ([project], true, None) = (projects, self.is_open, &request.project_path) {
            notes.add(format!(
                "Searched {}, which has no `.git` or `.lwc`. For another project, give its absolute path as `projectPath`.",
                project.root.display()
            ));
        }
        if self.home.is_none() && wants(MemoryScope::Global) {
            notes.add("There is no home folder, so global memory was not searched.");
        }
        let own = self.project_wikis(projects).into_iter().filter(|_| wants(MemoryScope::Project));
        let global = self.global_wiki().filter(|_| wants(MemoryScope::Global));
        (own.chain(global).collect(), notes)
    }

    /// The home folder, or any folder above it.
    fn holds_everything(&self, folder: &Path) -> bool {
        folder.parent().is_none() || self.home.as_ref().is_some_and(|home| home.starts_with(folder))
    }
}

const NAME_A_ROOT: &str =
    "give the absolute path of a folder that holds `.git` or `.lwc` and is not the home folder";

fn real_folder(path: &Path) -> Option<PathBuf> {
    platform::canonicalize(path).ok().filter(|real| real.is_dir())
}

/// Some hosts start a server among their own settings, as in `~/.host/plugins`.
fn is_a_tools_folder(folder: &Path, home: Option<&Path>) -> bool {
    let in_home = home.and_then(|home| folder.strip_prefix(home).ok());
    in_home.is_some_and(|path| path.as_os_str().as_encoded_bytes().starts_with(b"."))
        && !scope::is_marked(folder)
}
