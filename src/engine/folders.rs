//! The folders of a monorepo: those that the root's manifest lists, and those that it does not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::context::{Engine, NamesScope};
use super::plan::personal;
use crate::fragment::Location;
use crate::package::manifest::Manifest;
use crate::package::{WHOLE_COPIES, load};
use crate::refusal::{Refusal, Result};
use crate::scope::{self, Scope};
use crate::text::some_of;

impl Engine<'_> {
    /// The scope, and at a project's root also each of its folders and the personal scope.
    pub fn covered(&self, named: impl NamesScope) -> Vec<Scope> {
        let scope = self.scope(named);
        let folders = self.folder_scopes(scope);
        [scope].into_iter().chain(folders).chain(self.personal_beside(scope)).collect()
    }

    pub fn folder_scopes(&self, root: Scope) -> Vec<Scope> {
        let folders = self.folders_of(root).unwrap_or_default();
        folders.iter().map(|folder| Scope::folder(folder, root.root)).collect()
    }

    /// A repository can bring such a manifest, so it counts only once this user has named it here.
    fn personal_beside(&self, scope: Scope) -> Option<Scope> {
        let personal = Scope::new(Location::Personal, scope.root);
        let may_be_in_use = self.covers_personal.get()
            && scope.is_committed()
            && !scope.is_folder()
            && personal.manifest().exists();
        let plan = may_be_in_use.then(|| self.first_plan())??;
        personal::is_in_use(plan, personal).then_some(personal)
    }

    /// A project that no manifest above it lists is one of its own.
    pub(super) fn project_at(&self, root: &Path) -> Scope {
        let lists_it = |top: &&Path| {
            let outer = Scope::new(Location::Local, top);
            // A root that cannot be read may well list it. To go on alone would drop its guards.
            let may_list_it = |_| {
                self.site(outer).is_ok_and(|site| site.text(&outer.manifest()).contains("folders"))
            };
            self.folders_of(outer).map_or_else(may_list_it, |folders| folders.contains(root))
        };
        let above = scope::projects_in_repository(self.environment, root).into_iter().skip(1);
        Scope::folder(root, above.rev().find(lists_it).unwrap_or(root))
    }

    pub(super) fn folders_of(&self, scope: Scope) -> Result<Rc<BTreeSet<PathBuf>>> {
        if !scope.is_committed() || scope.is_folder() {
            return Ok(Rc::default());
        } else if let Some(known) = self.folders.borrow().get(&scope) {
            return known.clone();
        }
        let listed = self.manifest_of(scope).and_then(|manifest| match manifest {
            Some(manifest) if !manifest.folders.is_empty() => self.listed_folders(scope, &manifest),
            _ => Ok(BTreeSet::new()),
        });
        self.folders.borrow_mut().entry(scope).or_insert(listed.map(Rc::new)).clone()
    }

    /// A folder whose manifest has been deleted counts while it has a lock, so that `uninstall` finds it.
    fn listed_folders(&self, scope: Scope, manifest: &Manifest) -> Result<BTreeSet<PathBuf>> {
        let refusal = |cause: String, fix| Refusal::with_fix(&manifest.file, cause, fix);
        if self.repository(scope).is_none() {
            let cause = "`folders` needs a git repository, by whose top a folder finds its root";
            return Err(refusal(cause.into(), "Run `git init`"));
        }
        let (mut loader, mut folders) = (self.loader(scope, scope.root), BTreeSet::new());
        for pattern in &manifest.folders {
            let fault = |cause: &str| format!("`{pattern}` in `folders` {cause}");
            let paths = load::expand(&mut loader, pattern)
                .map_err(|cause| refusal(fault(&cause), "Change it"))?;
            let real = paths.iter().filter_map(|path| loader.admit(path).ok()).map(|it| it.real);
            let is_one = |folder: &PathBuf| {
                let has_files =
                    [scope::MANIFEST, scope::LOCK].iter().any(|it| folder.join(it).exists());
                has_files && !folder.join(".git").exists() && folder != scope.root
            };
            let found: Vec<_> = real.filter(is_one).collect();
            if found.is_empty() {
                let cause = fault(&format!(
                    "names no folder of this repository that has a {}",
                    scope::MANIFEST
                ));
                self.warn(
                    refusal(cause, "Create one there; it may be empty").describe(self.environment),
                );
            }
            folders.extend(found);
        }
        Ok(folders)
    }

    /// Names the committed manifests below a project that its commands do not cover.
    pub fn warn_of_unlisted(&self, named: impl NamesScope) {
        let (scope, setup) = (self.scope(named), self.setup(named));
        let (Some(git), Some(setup)) = (self.repository(scope), setup.setup()) else { return };
        let Ok(listed) = self.folders_of(scope.outer().unwrap_or(scope)) else { return };
        let local = setup.manifest.dependencies.iter().filter(|table| table.git.is_none());
        let packages = local.filter_map(|table| {
            Some(crate::platform::without_dots(&scope.root.join(table.path.as_ref()?)))
        });
        let packages: Vec<_> = packages.collect();
        let is_unlisted = |folder: &PathBuf| {
            folder.starts_with(scope.root)
                && folder != scope.root
                && !listed.contains(folder)
                && folder.join(scope::MANIFEST).exists()
                && !packages.iter().any(|package| folder.starts_with(package))
                && !folder.ancestors().any(|above| above.ends_with(WHOLE_COPIES))
        };
        let folders = git.folders_that_track(scope::MANIFEST).filter(is_unlisted);
        let names: Vec<_> =
            folders.map(|folder| Scope::folder(&folder, scope.top).name()).collect();
        if !names.is_empty() {
            self.warn(format!(
                "this sync leaves out {}, where a manifest is a project of its own. To cover it, list \
                 it under `folders` in the root's manifest",
                some_of(&names)
            ));
        }
    }
}
