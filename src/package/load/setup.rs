//! A manifest with the packages that it stands for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::glob;
use super::loader::Loader;
use super::names::ids_of;
use crate::fragment::{Skip, SurfaceKind};
use crate::package::builtin::LWC;
use crate::package::kinds::{self, Shape};
use crate::package::manifest::{Listed, Manifest};
use crate::package::{Package, PackageId, Part, PartId, Selector, flat_name};
use crate::refusal::{Refusal, Result};

pub struct Setup {
    pub manifest: Manifest,
    /// Without lwc's own. Empty where `failure` is set.
    pub packages: Vec<Package>,
    /// What keeps all of it from being synced, such as a source that is missing.
    pub failure: Option<Refusal>,
    /// Why each part that could not be read could not. The others are synced.
    pub errors: Vec<Refusal>,
    pub warnings: Vec<Refusal>,
    /// Each part that has the kind and the name of an earlier one.
    pub clashes: Vec<Clash>,
    /// The real files and folders that the manifest names. No command writes over or deletes them.
    sources: HashSet<PathBuf>,
    /// For a package that an outer scope gives too: the hosts that still need it here, each with the
    /// surfaces that it does not.
    pub still_needed: HashMap<PackageId, HashMap<&'static str, Skip>>,
}

impl Setup {
    /// `supplied` are the manifest's packages. `is_copy` knows the copies that lwc made.
    pub fn load(
        mut manifest: Manifest,
        supplied: Result<Vec<Package>>,
        mut loader: Loader,
        is_copy: &dyn Fn(&Path) -> bool,
    ) -> Self {
        let mut team = TeamBuilder {
            loader: &mut loader,
            package: Package::new(PackageId::TEAM, std::mem::take(&mut manifest.parts)),
            errors: Vec::new(),
            sources: HashSet::new(),
            origins: HashMap::new(),
            is_copy,
        };
        // Every item is looked at, so that all sources are known whichever of them fails.
        let failures = manifest
            .listed
            .iter()
            .filter_map(|listed| team.add_listed(&manifest.file, listed).err());
        let failure = failures.reduce(|first, _| first);
        let TeamBuilder { package, errors, mut sources, .. } = team;
        let has_parts = !package.parts.is_empty() || !package.unread.is_empty();
        let mut packages = Vec::from_iter(has_parts.then_some(package));
        let failure = failure.or(supplied.map(|supplied| packages.extend(supplied)).err());
        packages.sort_by_key(|package| package.id);
        sources.extend(
            packages
                .iter()
                .flat_map(|package| &package.parts)
                .filter_map(|part| part.source.clone()),
        );
        let clashes = clashes(&packages);
        let failure = failure.or_else(|| Some(clashes.first()?.refusal(&manifest.file)));
        if failure.is_some() {
            packages.clear();
        }
        let warnings =
            std::mem::take(&mut manifest.warnings).into_iter().chain(loader.warnings).collect();
        Self {
            manifest,
            packages,
            failure,
            errors,
            warnings,
            clashes,
            sources,
            still_needed: HashMap::new(),
        }
    }

    pub fn package(&self, id: PackageId) -> Option<&Package> {
        self.packages.iter().find(|package| package.id == id)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.packages.iter().flat_map(|package| &package.parts)
    }

    /// The surfaces that `host` should not have of a package; `None` if it should have nothing.
    pub fn skip_for(&self, host: &str, package: PackageId) -> Option<Skip> {
        if let Some(hosts) = self.still_needed.get(&package) {
            return hosts.get(host).cloned();
        }
        self.skip_if_listed(host, package).filter(|_| self.manifest.lists(host))
    }

    /// The same for a host that only an inner scope lists.
    pub fn skip_if_listed(&self, host: &str, package: PackageId) -> Option<Skip> {
        match self.package(package) {
            _ if package == PackageId::LWC => {
                self.manifest.with_lwc.then(|| self.manifest.skip.clone())
            }
            Some(package) if package.is_for(host) => Some(self.manifest.skip.clone()),
            // A package's `hosts` keeps all from the others, but for its policy.
            Some(package) if package.has_policy => {
                Some(SurfaceKind::ALL.into_iter().filter(|it| *it != SurfaceKind::Policy).collect())
            }
            _ => None,
        }
    }

    /// A folder's `hosts` may lack one that gets the root's guards there all the same.
    pub fn concerns(&self, host: &str) -> bool {
        self.manifest.lists(host) || self.still_needed.values().any(|it| it.contains_key(host))
    }

    /// An outer scope's source is as safe from a command as this scope's own.
    pub fn add_sources_of(&mut self, outer: &Setup) {
        self.sources.extend(outer.sources.iter().cloned());
    }

    /// Whether the file is a source, or lies in one.
    pub fn is_source(&self, file: &Path) -> bool {
        !self.sources.is_empty() && file.ancestors().any(|path| self.sources.contains(path))
    }
}

/// Two packages' parts of one kind and name, which would stand in the same place.
pub struct Clash {
    /// The one that has the name first, and the other.
    pub parts: [PartId; 2],
    /// What names each of them among its own package's parts.
    pub selectors: [Selector; 2],
}

impl Clash {
    pub fn cause(&self) -> String {
        let of = |package: PackageId| {
            if package == PackageId::TEAM {
                "the manifest itself".into()
            } else {
                format!("the package `{}`", package.name())
            }
        };
        let [first, second] = &self.parts;
        let (noun, name) = (second.kind.nouns[0], &second.name);
        format!("{} and {} both have a {noun} `{name}`", of(first.package), of(second.package))
    }

    fn refusal(&self, manifest: &Path) -> Refusal {
        let (old, package) = (&self.selectors[1], self.parts[1].package.name());
        let name = flat_name(&self.parts[1].name);
        let fix = format!(
            "Give `{package}` a `rename` for it, as `--rename {old}={package}-{name}` does, or list it under `except`"
        );
        Refusal::with_fix(manifest, self.cause(), &fix)
    }
}

fn clashes(packages: &[Package]) -> Vec<Clash> {
    let (mut owners, mut clashes) = (HashMap::new(), Vec::new());
    for package in packages {
        // Merged text has no place of its own, and the entry of a hook or a policy has its package's
        // name in it.
        let has_a_place = |part: &&Part| {
            part.kind.shape != Shape::Merged && ![&kinds::HOOK, &kinds::POLICY].contains(&part.kind)
        };
        for part in package.parts.iter().filter(has_a_place) {
            let key = (part.kind.surface, part.name.to_lowercase());
            let first = *owners.entry(key).or_insert((package, part));
            if first.0.id != package.id {
                let both = [first, (package, part)];
                clashes.push(Clash {
                    parts: both.map(|(package, part)| part.id_in(package.id)),
                    selectors: both.map(|(package, part)| {
                        part.id_in(package.id).selector_among(package.offered.iter())
                    }),
                });
            }
        }
    }
    clashes
}

/// Gathers the parts that the manifest lists by path.
struct TeamBuilder<'b, 'a> {
    loader: &'b mut Loader<'a>,
    package: Package,
    errors: Vec<Refusal>,
    sources: HashSet<PathBuf>,
    /// Where each name came from. Names are in small letters, as many disks ignore case.
    origins: HashMap<(SurfaceKind, String), String>,
    is_copy: &'b dyn Fn(&Path) -> bool,
}

impl TeamBuilder<'_, '_> {
    fn add_listed(&mut self, manifest: &Path, listed: &Listed) -> Result<()> {
        let (kind, is_glob) = (listed.kind, glob::is_glob(&listed.pattern));
        let Some(listing) = &kind.listing else { return Ok(()) };
        let refusal = |cause: &str, fix| listed.refusal(manifest, cause, fix);
        let paths = glob::paths_of(self.loader, listed, self.is_copy)
            .map_err(|cause| refusal(&cause, "Change it"))?;
        if paths.is_empty() {
            self.loader
                .warnings
                .push(refusal(&format!("matches no {}", kind.nouns[0]), "Change it"));
        }
        for path in paths {
            let admitted = self.loader.admit(&path);
            let real = admitted
                .map_err(|barred| {
                    refusal(barred.cause(), "Name something that the project shares")
                })?
                .real;
            match (self.sources.insert(real), is_glob) {
                (true, _) => {}
                (false, true) => continue,
                (false, false) => return Err(refusal("is given twice", "Keep one")),
            }
            match (listing.load)(self.loader, &path) {
                Ok(part) => {
                    self.add(part).map_err(|cause| refusal(&cause, "Rename one of them"))?
                }
                Err(error) => {
                    self.package.unread.extend(ids_of(self.loader, PackageId::TEAM, kind, &path));
                    self.errors.push(error);
                }
            }
        }
        Ok(())
    }

    /// The error ends a sentence that begins with the list's item.
    fn add(&mut self, part: Part) -> std::result::Result<(), String> {
        let (name, origin) = (part.name.to_lowercase(), part.origin.clone().unwrap_or_default());
        if *part.kind == kinds::SKILL && name == LWC.skill_name {
            return Err("has the name of lwc's own".into());
        } else if let Some(other) = self.origins.insert((part.kind.surface, name), origin.clone()) {
            return Err(format!("gives `{}` twice: as {other} and as {origin}", part.name));
        }
        self.package.parts.push(part);
        Ok(())
    }
}
