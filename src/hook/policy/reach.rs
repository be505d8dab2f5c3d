//! Finds and reads the compiled rules that hold in a folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::{Location, SurfaceKind};
use crate::hook::team::folder::projects_around;
use crate::launcher::find_root;
use crate::package::PackageId;
use crate::package::builtin::LWC;
use crate::policy::{Policy, RuleSet, compiled};
use crate::targets::REGISTRY;
use crate::{platform, regular_file, sent_json};

const MAX_FILE_BYTES: u64 = 16 << 20;

pub struct Reach<'a> {
    environment: &'a Environment,
    /// The projects around the folder, the nearest first, whether they have rules or not.
    projects: Vec<PathBuf>,
    /// The projects that have rules, and the home folder if the user has.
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
        let policies = match regular_file::read(&root.join(compiled::PATH), MAX_FILE_BYTES) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(());
            }
            Err(error) => Err(format!("cannot be read ({error})")),
            Ok(bytes) => sent_json::parse(&bytes)
                .map_err(|error| format!("is damaged ({error})"))
                .and_then(compiled::read),
        };
        for (package, policy) in policies.map_err(|cause| self.trouble(root, &cause))? {
            self.add(root, base, &package, policy);
        }
        Ok(())
    }

    /// Adds the policy that `package` has in the manifest of `root`.
    pub fn add(&mut self, root: &Path, base: &Path, package: &str, policy: Policy) {
        let manifest = self.environment.display(&root.join(crate::package::manifest::PATH));
        let origin = match package == PackageId::TEAM.name() {
            true => manifest,
            false => format!("the package `{package}` in {manifest}"),
        };
        self.sets.push(RuleSet { policy, origin, base: base.into() });
        if !self.roots.iter().any(|known| known == root) {
            self.roots.push(root.into());
        }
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
            for target in REGISTRY.iter().filter(|target| target.hook_dialect().is_some()) {
                let surfaces = target.surfaces(&site);
                let places = surfaces.get(SurfaceKind::Hooks).hooks.iter();
                files.extend(places.flat_map(|place| place.files_of_guards(&site)));
            }
        }
        files
    }
}
