//! Finds and reads the compiled rules that hold in a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::Location;
use crate::package::builtin::LWC;
use crate::package::{PackageId, compiled_policy};
use crate::platform;
use crate::policy::{Deed, Pattern, Rule, RuleSet};
use crate::scope::{self, Scope};
use crate::targets::REGISTRY;

pub struct Reach<'a> {
    environment: &'a Environment,
    /// The projects around the folder, the nearest first, whether they have rules or not.
    projects: Vec<PathBuf>,
    /// The scopes whose file of rules is there.
    compiled: Vec<Scope>,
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
        let (projects, compiled, scopes, sets) = Default::default();
        let mut reach = Self { environment, projects, compiled, scopes, sets };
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
        self.compiled.extend((!policies.is_empty()).then_some(scope));
        for (package, policy) in policies {
            // A person's file repeats the team's rules for a host that they added, and may be behind.
            let teams = scope.outer().filter(|_| package != PackageId::PERSONAL.name());
            let teams = teams.map(|it| compiled_policy::origin(self.environment, it, &package));
            if self.sets.iter().any(|set| Some(&set.origin) == teams.as_ref()) {
                continue;
            }
            let origin = compiled_policy::origin(self.environment, scope, &package);
            self.sets.push(RuleSet { policy, origin, base: base.into() });
            self.scopes.push(scope);
        }
        Ok(())
    }

    /// A project that lies below, such as a folder of a monorepo, has its rules for files hold
    /// wherever the session started. This adds those of the projects that the deeds reach into.
    pub fn follow(&mut self, deeds: &BTreeSet<Deed>) -> Result<(), String> {
        let files = deeds.iter().filter_map(|deed| match deed {
            Deed::Reads(file) | Deed::Edits(file) | Deed::Removes(file) => Some(file),
            _ => None,
        });
        let files: Vec<_> = files.map(|file| platform::without_dots(file)).collect();
        let is_below = |folder: &&Path| {
            self.projects.iter().any(|it| folder.starts_with(it))
                && !self.projects.iter().any(|it| it == folder)
        };
        let folders: BTreeSet<_> =
            files.iter().flat_map(|file| file.ancestors()).filter(is_below).collect();
        let first_new = self.sets.len();
        for project in folders.into_iter().filter(|folder| folder.join(".lwc").is_dir()) {
            self.read(Scope::new(Location::Local, project), project)?;
            self.projects.push(project.into());
        }
        let is_for_files =
            |rule: &Rule| matches!(rule.pattern, Pattern::Read(_) | Pattern::Edit(_));
        for RuleSet { policy, .. } in &mut self.sets[first_new..] {
            policy.deny.retain(is_for_files);
            policy.ask.retain(is_for_files);
        }
        Ok(())
    }

    /// A guard's own rules must be there, or to delete them would switch it off.
    pub fn require(&self, scope: Scope) -> Result<(), String> {
        let real = |scope: &Scope| platform::canonicalize(&scope.policy()).ok();
        let has_rules = self.compiled.iter().any(|it| *it == scope || real(it) == real(&scope));
        if has_rules { Ok(()) } else { Err(self.trouble(scope, "is missing")) }
    }

    fn trouble(&self, scope: Scope, cause: &str) -> String {
        let (file, option) = (self.environment.display(&scope.policy()), scope.sync_option());
        format!(
            "{file} {cause}. Ask the user to delete what is left of it, and to run \
             `lwc agent sync{option}`, which writes it anew."
        )
    }

    /// The rules, and the files of all hosts that hold a guard or can switch one off.
    pub fn files_of_guards(&self) -> Vec<PathBuf> {
        let in_projects = self.projects.iter().map(|root| (Some(root.as_path()), Location::Local));
        let mut files: Vec<_> = self.compiled.iter().map(Scope::policy).collect();
        for (root, location) in in_projects.chain([(None, Location::Global)]) {
            let engine = Engine::in_project(self.environment, LWC, root);
            let Ok(site) = engine.site(location) else { continue };
            files.extend(REGISTRY.iter().flat_map(|target| target.table().files_of_guards(&site)));
        }
        files
    }
}
