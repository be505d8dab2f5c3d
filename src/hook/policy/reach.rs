//! Finds and reads the compiled rules that hold in a folder.

use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::Location;
use crate::hook::team::folder::projects_around;
use crate::launcher::find_root;
use crate::package::builtin::LWC;
use crate::package::compiled_policy;
use crate::platform;
use crate::policy::{RuleSet, compiled};
use crate::targets::REGISTRY;

pub struct Reach<'a> {
    environment: &'a Environment,
    /// The projects around the folder, the nearest first, whether they have rules or not.
    projects: Vec<PathBuf>,
    /// For each of `sets`, the project or the home folder that has it.
    pub roots: Vec<PathBuf>,
    pub sets: Vec<RuleSet>,
}

impl<'a> Reach<'a> {
    /// All rules that hold in one of these folders. The error says which file is damaged.
    pub fn of<'f>(
        environment: &'a Environment,
        folders: impl IntoIterator<Item = &'f Path>,
    ) -> Result<Self, String> {
        let (projects, roots, sets) = Default::default();
        let mut reach = Self { environment, projects, roots, sets };
        let mut folders = Vec::from_iter(folders);
        folders.dedup();
        for nearest in folders.iter().filter_map(|folder| find_root(environment, folder)) {
            for project in projects_around(&nearest, environment) {
                if !reach.projects.contains(&project) {
                    reach.read(&project, &project)?;
                    reach.projects.push(project);
                }
            }
        }
        if let (Some(home), Some(folder)) = (&environment.home, folders.first()) {
            // The user's patterns start at the session's project, and at each that it lies in.
            let bases = if reach.projects.is_empty() {
                vec![folder.into()]
            } else {
                reach.projects.clone()
            };
            bases.iter().try_for_each(|base: &PathBuf| reach.read(home, base))?;
        }
        Ok(reach)
    }

    fn read(&mut self, root: &Path, base: &Path) -> Result<(), String> {
        let policies = compiled_policy::read(root).map_err(|cause| self.trouble(root, &cause))?;
        for (package, policy) in policies {
            let origin = compiled_policy::origin(self.environment, root, &package);
            self.sets.push(RuleSet { policy, origin, base: base.into() });
            self.roots.push(root.into());
        }
        Ok(())
    }

    /// A guard's own rules must be there, or to delete them would switch it off.
    pub fn require(&self, root: &Path) -> Result<(), String> {
        let real = |path: &Path| platform::canonicalize(path).ok();
        let has_rules = self.roots.iter().any(|it| it == root || real(it) == real(root));
        if has_rules { Ok(()) } else { Err(self.trouble(root, "is missing")) }
    }

    fn trouble(&self, root: &Path, cause: &str) -> String {
        let file = self.environment.display(&root.join(compiled::PATH));
        let is_users = self.environment.home.as_deref() == Some(root);
        let option = if is_users { " --location global" } else { "" };
        format!(
            "{file} {cause}. Ask the user to delete what is left of it, and to run \
             `lwc agent sync{option}`, which writes it anew."
        )
    }

    /// The files of all hosts that hold a guard or can switch one off.
    pub fn files_of_guards(&self) -> Vec<PathBuf> {
        let in_projects = self.projects.iter().map(|root| (Some(root.as_path()), Location::Local));
        let mut files = Vec::new();
        for (root, location) in in_projects.chain([(None, Location::Global)]) {
            let engine = Engine::in_project(self.environment, LWC, root);
            let Ok(site) = engine.site(location) else { continue };
            files.extend(REGISTRY.iter().flat_map(|target| target.table().files_of_guards(&site)));
        }
        files
    }
}
