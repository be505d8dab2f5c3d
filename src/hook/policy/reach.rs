//! Finds and reads the compiled rules that hold in a folder.

use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::Location;
use crate::package::builtin::LWC;
use crate::package::compiled_policy;
use crate::platform;
use crate::policy::RuleSet;
use crate::scope::{self, Scope};
use crate::targets::REGISTRY;

pub struct Reach<'a> {
    environment: &'a Environment,
    /// The projects around the folder, the nearest first, whether they have rules or not.
    projects: Vec<PathBuf>,
    /// For each of `sets`, the scope that has it.
    pub scopes: Vec<Scope>,
    pub sets: Vec<RuleSet>,
}

impl<'a> Reach<'a> {
    /// All rules that hold in one of these folders. The error says which file is damaged.
    pub fn of<'f>(
        environment: &'a Environment,
        folders: impl IntoIterator<Item = &'f Path>,
    ) -> Result<Self, String> {
        let (projects, scopes, sets) = Default::default();
        let mut reach = Self { environment, projects, scopes, sets };
        let mut folders = Vec::from_iter(folders);
        folders.dedup();
        for nearest in
            folders.iter().filter_map(|folder| scope::project_with_manifest(environment, folder))
        {
            for project in
                scope::projects_in_repository(environment, nearest).into_iter().map(PathBuf::from)
            {
                if !reach.projects.contains(&project) {
                    for location in [Location::Local, Location::Personal] {
                        reach.read(Scope::new(location, &project), &project)?;
                    }
                    reach.projects.push(project);
                }
            }
        }
        // The user's and the machine's patterns start at the session's project, and at each that it lies in.
        let mut bases = reach.projects.clone();
        bases.extend(folders.first().filter(|_| reach.projects.is_empty()).map(PathBuf::from));
        let user = environment.home.as_ref().map(|home| Scope::new(Location::Global, home));
        for scope in user.into_iter().chain([Scope::managed(environment)]) {
            bases.iter().try_for_each(|base| reach.read(scope, base))?;
        }
        Ok(reach)
    }

    fn read(&mut self, scope: Scope, base: &Path) -> Result<(), String> {
        let policies = compiled_policy::read(scope).map_err(|cause| self.trouble(scope, &cause))?;
        for (package, policy) in policies {
            let origin = compiled_policy::origin(self.environment, scope, &package);
            self.sets.push(RuleSet { policy, origin, base: base.into() });
            self.scopes.push(scope);
        }
        Ok(())
    }

    /// A guard's own rules must be there, or to delete them would switch it off.
    pub fn require(&self, scope: Scope) -> Result<(), String> {
        let real = |scope: &Scope| platform::canonicalize(&scope.policy()).ok();
        let has_rules = self.scopes.iter().any(|it| *it == scope || real(it) == real(&scope));
        if has_rules { Ok(()) } else { Err(self.trouble(scope, "is missing")) }
    }

    fn trouble(&self, scope: Scope, cause: &str) -> String {
        let (file, option) =
            (self.environment.display(&scope.policy()), scope.location.sync_option());
        format!(
            "{file} {cause}. Ask the user to delete what is left of it, and to run \
             `lwc agent sync{option}`, which writes it anew."
        )
    }

    /// The rules, and the files of all hosts that hold a guard or can switch one off.
    pub fn files_of_guards(&self) -> Vec<PathBuf> {
        let in_projects = self.projects.iter().map(|root| (Some(root.as_path()), Location::Local));
        let mut files: Vec<_> = self.scopes.iter().map(Scope::policy).collect();
        for (root, location) in in_projects.chain([(None, Location::Global)]) {
            let engine = Engine::in_project(self.environment, LWC, root);
            let Ok(site) = engine.site(location) else { continue };
            files.extend(REGISTRY.iter().flat_map(|target| target.table().files_of_guards(&site)));
        }
        files
    }
}
