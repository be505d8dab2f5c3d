//! Chooses the file or folder through which each host gets a part. It turns the adapters' readings
//! into the numbers that `pick` works on.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::hosts::ResolvedHost;
use super::pick::{FileFacts, Reader, Way, pick};
use super::planner::{Planner, Tie};
use super::shared_view::{Reach, SharedView, is_users_file};
use crate::fragment::SurfaceKind;
use crate::package::kinds::Shape;
use crate::package::load::governed_folder;
use crate::package::resemblance::are_nearly_equal;
use crate::package::{Content, PackageId, Part};
use crate::receipt::{Claim, InstallId};
use crate::targets::{Form, Placement, Reading, Site, Source, Usage, imports};

/// The places that are a convention among hosts, and no one host's.
const COMMON_SKILLS: &str = ".agents/skills";
const COMMON_INSTRUCTIONS: &str = "AGENTS.md";

type Problem = (Vec<Reader>, Vec<FileFacts>);

/// How one host gets one part.
pub struct Route<'h> {
    pub host: &'h ResolvedHost,
    pub source: &'h Source,
    /// The real file or folder.
    pub file: PathBuf,
    /// The file has the part without lwc, as its source does.
    pub is_there: bool,
}

pub struct Chooser<'a> {
    planner: Planner<'a>,
    /// The files of merged text that earlier parts have taken, and that will therefore exist.
    taken: BTreeSet<PathBuf>,
    /// Hundreds of Skills pose the same problem, and solving it tries many combinations.
    solved: HashMap<Problem, Vec<Option<usize>>>,
}

impl<'a> Chooser<'a> {
    pub fn new(planner: Planner<'a>) -> Self {
        Self { planner, taken: BTreeSet::new(), solved: HashMap::new() }
    }

    /// `is_writable` says whether the part can be put in the form of a source.
    pub fn routes<'h>(
        &mut self,
        hosts: &[&'h ResolvedHost],
        package: PackageId,
        part: &Part,
        is_writable: &dyn Fn(&Source) -> bool,
    ) -> Vec<Route<'h>> {
        let mut readings = Vec::new();
        for host in hosts.iter().filter(|host| part.is_for(host.target.id())) {
            readings.extend(
                host.surfaces
                    .get(part.kind.surface)
                    .readings
                    .iter()
                    .map(|reading| (*host, reading)),
            );
        }
        let common = self.common_place(part, hosts.len());
        let mut files = Candidates {
            planner: self.planner,
            taken: &self.taken,
            package,
            part,
            is_writable,
            common,
            numbers: HashMap::new(),
            paths: Vec::new(),
            facts: Vec::new(),
        };
        let readers: Vec<_> =
            readings.iter().map(|(host, reading)| files.reader(host, reading)).collect();
        let is_there: Vec<_> = files.facts.iter().map(|facts| facts.has_text).collect();
        let mut routes = Vec::new();
        for ((host, reading), reader) in readings.iter().zip(&readers) {
            for (source, way) in reading.sources.iter().zip(&reader.ways) {
                if files.is_hidden_but_ours(host, way) {
                    files.facts[way.file].has_text = true;
                    routes.push(Route {
                        host,
                        source,
                        file: files.paths[way.file].clone(),
                        is_there: false,
                    });
                }
            }
        }
        let Candidates { paths, facts, .. } = files;
        let ranks = self
            .solved
            .entry((readers.clone(), facts))
            .or_insert_with_key(|(readers, facts)| pick(readers, facts));
        for (((host, reading), reader), rank) in readings.iter().zip(&readers).zip(ranks) {
            routes.extend(rank.map(|rank| Route {
                host,
                source: &reading.sources[rank],
                file: paths[reader.ways[rank].file].clone(),
                is_there: is_there[reader.ways[rank].file],
            }));
        }
        if part.kind.shape == Shape::Merged {
            let copies = routes.iter().filter(|route| !route.is_there);
            self.taken.extend(copies.map(|route| route.file.clone()));
        }
        routes
    }

    /// A file that lwc makes for one host can hide the user's own from another, which reads only
    /// the first that exists. Where a setting makes that host read it anyway, lwc adds the setting.
    pub fn rescues<'h, T>(
        &self,
        hosts: &[&'h ResolvedHost],
        surface: SurfaceKind,
        written: &BTreeMap<PathBuf, T>,
    ) -> Vec<(&'h ResolvedHost, &'h Placement)> {
        let is_users = |file: &PathBuf| is_users_file(self.planner.plan, file, Reach::All);
        let mut rescues = Vec::new();
        for host in hosts {
            for source in host.sources(surface) {
                let Some(setting) = &source.needs else { continue };
                let hiders = || source.hidden_by.iter();
                if hiders().any(|file| written.contains_key(file))
                    && is_users(&source.path)
                    && !hiders().any(is_users)
                {
                    rescues.push((*host, setting));
                }
            }
        }
        rescues
    }

    /// A host that is alone keeps its instructions in its own file, out of the user's AGENTS.md.
    fn common_place(&self, part: &Part, host_count: usize) -> Option<PathBuf> {
        let Planner { plan, site, prefers_common, .. } = self.planner;
        let path = match part.kind.surface {
            _ if !prefers_common => return None,
            SurfaceKind::Skills => site.root.join(COMMON_SKILLS).join(&part.name),
            SurfaceKind::Instructions if host_count > 1 => site.root.join(COMMON_INSTRUCTIONS),
            _ => return None,
        };
        plan.links.real_path(&path).ok()
    }
}

/// The files that one part could go into, numbered for `pick`.
struct Candidates<'c> {
    planner: Planner<'c>,
    taken: &'c BTreeSet<PathBuf>,
    package: PackageId,
    part: &'c Part,
    is_writable: &'c dyn Fn(&Source) -> bool,
    common: Option<PathBuf>,
    /// By each path that leads to the file.
    numbers: HashMap<std::ffi::OsString, usize>,
    paths: Vec<PathBuf>,
    facts: Vec<FileFacts>,
}

impl Candidates<'_> {
    fn reader(&mut self, host: &ResolvedHost, reading: &Reading) -> Reader {
        let mut ways: Vec<_> =
            reading.sources.iter().map(|source| self.way(host, reading, source)).collect();
        // Other hosts find the root's part by themselves. In a file that they read too, a folder's
        // copy would give it to them twice, so it goes into the host's first choice.
        let is_roots = self.package.is_roots() || self.package == PackageId::LWC;
        if is_roots && self.planner.site.is_folder() {
            let usual = ways.iter_mut().zip(&reading.sources).filter(|(way, source)| {
                way.is_reliable && source.usage == Usage::Always && !self.is_hidden(way)
            });
            usual.skip(1).for_each(|(way, _)| way.is_reliable = false);
        }
        Reader { ways, keeps_one: reading.keeps_one }
    }

    fn is_hidden(&self, way: &Way) -> bool {
        way.hidden_by.iter().any(|file| self.facts[*file].exists)
    }

    fn way(&mut self, host: &ResolvedHost, reading: &Reading, source: &Source) -> Way {
        let origin = self.origin_read_through(host, reading, source);
        let is_its_home = origin.is_some();
        let file = self
            .number(host, &origin.unwrap_or_else(|| source.holder(self.package, &self.part.name)));
        let hiders = source.hidden_by.iter().map(|path| self.number(host, path));
        let hidden_by = hiders.filter(|hider| *hider != file).collect();
        let is_reliable = match source.usage {
            // The team has put the part there, and so a host that one person adds needs no copy.
            _ if self.planner.site.is_personal() && self.facts[file].has_text => true,
            Usage::Always => {
                source.takes(self.package) && (is_its_home || (self.is_writable)(source))
            }
            Usage::IfPresent => {
                self.facts[file].exists || (is_its_home && self.part.kind.shape != Shape::Merged)
            }
            Usage::Never => false,
        };
        // A folder inside a plugin of ours brings that plugin's manifest with it, at no extra cost.
        let needs_more = source.needs.is_some() && !source.is_folder();
        Way { file, hidden_by, is_reliable, needs_more }
    }

    /// The part's own file, if the host reads it there through `source`.
    fn origin_read_through(
        &self,
        host: &ResolvedHost,
        reading: &Reading,
        source: &Source,
    ) -> Option<PathBuf> {
        let (origin, Planner { plan, site, .. }) = (self.part.source.as_ref()?, self.planner);
        let is_read = match source.form {
            Form::Rules { extension, .. } => {
                origin.extension().is_some_and(|own| own == extension)
                    && host
                        .resolve(plan, &source.path)
                        .is_ok_and(|folder| origin.starts_with(folder))
            }
            Form::Block => {
                reading.follows_imports
                    && imports(&Site { files: &SharedView(plan), ..*site }, &source.path, origin)
            }
            // A host that only borrows the folder may not keep a limit that is written there.
            Form::Translated(_) => {
                host.keeps_source(plan, source, self.part)
                    && (source.usage != Usage::Always
                        || (self.is_writable)(source)
                        || reading.sources.first().is_some_and(|own| own.path == source.path))
            }
            Form::InFolders(names) => {
                let site = Site { files: &SharedView(plan), ..*site };
                let leads_there = |file: PathBuf| {
                    host.resolve(plan, &file).is_ok_and(|real| real == *origin)
                        || (reading.follows_imports && imports(&site, &file, origin))
                };
                let folder = self
                    .part
                    .origin
                    .as_deref()
                    .and_then(governed_folder)
                    .filter(|_| site.is_project());
                folder.is_some_and(|folder| {
                    names.iter().map(|name| source.path.join(folder).join(name)).any(leads_there)
                })
            }
            Form::Pointed => true,
            Form::Setting { .. } | Form::Skills => false,
        };
        is_read.then(|| origin.clone())
    }

    /// A path that cannot be written gets a number of its own, so that it stops one host only.
    fn number(&mut self, host: &ResolvedHost, path: &Path) -> usize {
        if let Some(known) = self.numbers.get(path.as_os_str()) {
            return *known;
        }
        let real = host.resolve(self.planner.plan, path);
        let known = self.paths.iter().position(|known| Ok(known) == real.as_ref());
        let number = known.unwrap_or(self.paths.len());
        if real.is_ok() {
            self.numbers.insert(path.into(), number);
        }
        if known.is_none() {
            let real = real.unwrap_or_else(|_| path.into());
            self.facts.push(self.facts_of(&real));
            self.paths.push(real);
        }
        number
    }

    fn facts_of(&self, real: &Path) -> FileFacts {
        let Planner { plan, reach, tie, .. } = self.planner;
        let is_taken = self.taken.contains(real);
        let is_merged = self.part.kind.shape == Shape::Merged;
        let main_file = if matches!(self.part.content, Content::Folder(_)) {
            real.join("SKILL.md")
        } else {
            real.into()
        };
        let claims = plan
            .receipts
            .files
            .get(main_file.as_path())
            .into_iter()
            .flat_map(|receipt| &receipt.claims);
        // What only this machine's receipts know of may not decide where a team's files go.
        let mut owners = claims
            .filter(|claim| claim.locked.is_some() || !self.planner.site.is_committed())
            .flat_map(|claim| &claim.owners);
        let is_teams_copy = |claim: &Claim| {
            let is_it =
                |owner: &InstallId| owner.location.is_committed() && owner.package == self.package;
            claim.surface == self.part.kind.surface && claim.owners.iter().any(is_it)
        };
        let receipt = plan
            .receipts
            .files
            .get(main_file.as_path())
            .filter(|_| self.planner.site.is_personal());
        let has_teams_copy =
            receipt.is_some_and(|receipt| receipt.claims.iter().any(is_teams_copy));
        let is_users = is_merged && is_users_file(plan, real, reach);
        FileFacts {
            exists: is_taken || is_users || has_teams_copy,
            is_common: self.common.as_deref() == Some(real),
            has_text: has_teams_copy
                || self.part.source.as_deref() == Some(real)
                || (is_users && self.has_equal_text(real)),
            has_copy: is_taken
                || (tie == Tie::KeepCurrent && owners.any(|owner| owner.package == self.package)),
        }
    }

    /// Teams keep the same instructions in the files of two hosts, and neither needs a copy.
    fn has_equal_text(&self, file: &Path) -> bool {
        let (Content::Text(text), Some(_)) = (&self.part.content, &self.part.source) else {
            return false;
        };
        are_nearly_equal(text, &self.planner.users_text(file))
    }

    /// The block stays in AGENTS.md while one person's override hides it: the team still reads it.
    fn is_hidden_but_ours(&self, host: &ResolvedHost, way: &Way) -> bool {
        let (plan, file) = (self.planner.plan, &self.paths[way.file]);
        if !way.hidden_by.iter().any(|hider| is_users_file(plan, &self.paths[*hider], Reach::All)) {
            return false;
        }
        let block = self.package.block("");
        plan.receipts
            .claim(file, &block)
            .is_some_and(|claim| claim.owners.contains(&host.id(self.package)))
            && matches!(plan.find(file, &block), Ok(Some(_)))
    }
}
