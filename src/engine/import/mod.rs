//! Adds the parts that hosts already have to the manifest. No host's file changes.

mod documents;
mod hooks;
mod leftovers;
mod policy;
mod servers;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::json;

use super::context::Engine;
use super::editing::beginning;
use super::plan::{Change, Plan, ResolvedHost, Survey};
use crate::edit::{Draft, quoted};
use crate::fragment::{Format::Toml, Fragment, Keys, Location, SurfaceKind};
use crate::inventory::{Window, places};
use crate::package::hook::Hook;
use crate::package::load::{self, Loader};
use crate::package::{Content, Kind, PackageId};
use crate::policy::Level;
use crate::refusal::{Refusal, Result};
use crate::secret;
use crate::targets::{AgentTarget, Site};
use documents::Meaning;
use servers::Sighting;

const MAX_PATHS_ON_A_LINE: usize = 3;

#[derive(Default)]
pub struct Imported {
    pub manifest: PathBuf,
    pub change: Option<Change>,
    pub hosts: Vec<&'static str>,
    pub servers: Vec<String>,
    pub skills: Vec<String>,
    /// Those of the other kinds: a file by its path, and a hook by its name.
    pub parts: Vec<(&'static Kind, String)>,
    /// Those that now stand for a secret, and must be set.
    pub variables: Vec<String>,
    /// What was left out or changed, in whole sentences.
    pub notes: Vec<String>,
}

impl Engine<'_> {
    /// With no host named, from all that have something.
    pub fn import(
        &self,
        named: &[&'static dyn AgentTarget],
        location: Location,
        takes_private: bool,
        dry_run: bool,
    ) -> Result<Imported> {
        let (_, imported) = self.transact(dry_run, |plan| {
            // Taking the survey changes receipts, which is none of this command's business.
            let mut surveyed = plan.clone();
            let survey = self.take_survey(&mut surveyed, location)?;
            if let Some(failure) = survey.failure() {
                return Err(failure.clone());
            }
            let root = self.real_root(location)?;
            let mut importer = Importer::new(
                self,
                &surveyed,
                &survey,
                self.loader(self.scope(location), &root),
                takes_private,
            );
            importer.gather(named);
            importer.add_servers();
            importer.write(plan)
        })?;
        imported
    }
}

/// What a name stands for, and where it was first seen.
struct Known<T> {
    name: String,
    content: T,
    origin: String,
}

struct Importer<'a> {
    plan: &'a Plan,
    survey: &'a Survey<'a>,
    site: Site<'a>,
    engine: &'a Engine<'a>,
    loader: Loader<'a>,
    /// It lists the hosts' folders as the audit does. The loader decides what may be read.
    window: Window,
    /// Whether to take the servers that one person keeps for this project.
    takes_private: bool,
    sightings: Vec<Sighting>,
    skills: Vec<Known<Content>>,
    /// The hosts' files that may become parts, each with the kind that it would be listed as.
    found: Vec<(&'static Kind, PathBuf)>,
    documents: Vec<Known<Meaning>>,
    hooks: Vec<Known<Hook>>,
    rules: BTreeSet<(Level, String)>,
    /// The names of the parts that lose the same thing, by their kind's noun and that thing.
    losses: BTreeMap<(&'static str, String), Vec<String>>,
    /// By their kind's nouns: each file that is left, with the one of its name that is taken.
    differing: BTreeMap<[&'static str; 2], Vec<[String; 2]>>,
    /// The places that have been read: hosts share some.
    seen: Vec<(PathBuf, Keys)>,
    /// The paths to add to each of the manifest's lists.
    lists: BTreeMap<&'static str, Vec<String>>,
    /// The tables to add.
    additions: Vec<Fragment>,
    imported: Imported,
}

impl<'a> Importer<'a> {
    fn new(
        engine: &'a Engine<'a>,
        plan: &'a Plan,
        survey: &'a Survey<'a>,
        loader: Loader<'a>,
        takes_private: bool,
    ) -> Self {
        let site = Site { files: plan, ..survey.site };
        let imported = Imported { manifest: site.manifest(), ..Imported::default() };
        Self {
            plan,
            survey,
            site,
            engine,
            loader,
            window: Window::new(None),
            takes_private,
            sightings: Vec::new(),
            skills: Vec::new(),
            found: Vec::new(),
            documents: Vec::new(),
            hooks: Vec::new(),
            rules: BTreeSet::new(),
            losses: BTreeMap::new(),
            differing: BTreeMap::new(),
            seen: Vec::new(),
            lists: BTreeMap::new(),
            additions: Vec::new(),
            imported,
        }
    }

    fn know_the_manifests_parts(&mut self) {
        for part in self.survey.setup().into_iter().flat_map(|setup| setup.parts()) {
            let (name, origin) = (part.name.clone(), "the manifest".into());
            match &part.content {
                Content::Server(_) | Content::NativeHook(_) => {}
                Content::Policy(policy) => {
                    self.rules.extend(Level::BOTH.into_iter().flat_map(|level| {
                        policy.rules(level).iter().map(move |rule| (level, rule.text.clone()))
                    }))
                }
                Content::Folder(_) => {
                    self.skills.push(Known { name, content: part.content.clone(), origin })
                }
                Content::Hook(hook) => {
                    self.hooks.push(Known { name, content: hook.clone(), origin })
                }
                Content::Text(_) | Content::Document(_) => {
                    let origin = part.origin.clone().unwrap_or(origin);
                    let known = self.meaning(part).map(|content| Known { name, content, origin });
                    self.documents.extend(known);
                }
            }
        }
    }

    fn gather(&mut self, named: &[&'static dyn AgentTarget]) {
        self.know_the_manifests_parts();
        let mut read = Vec::new();
        for host in self.survey.hosts.iter() {
            let id = host.target.id();
            let is_named = named.iter().any(|target| target.id() == id);
            let has_parts = (is_named || named.is_empty()) && self.read_host(host, is_named);
            read.extend((is_named || named.is_empty()).then_some(host));
            // A sync removes an installed host that the manifest does not list.
            let is_installed = self.survey.setup().is_none()
                && self.plan.receipts.install(&host.id(PackageId::LWC)).is_some();
            let is_listed = self.survey.setup().is_some_and(|setup| setup.manifest.lists(id));
            if (is_named || has_parts || is_installed) && !is_listed {
                self.imported.hosts.push(id);
            }
        }
        self.read_folders_instructions();
        self.take_found_documents();
        self.name_differing();
        self.name_losses();
        self.name_leftovers(&read);
    }

    /// Whether it has any part. Unless it is named, another host's folder is not its own.
    fn read_host(&mut self, host: &ResolvedHost, is_named: bool) -> bool {
        let mut has_parts = self.read_servers(host)
            | self.read_documents(host)
            | self.read_hooks(host)
            | self.read_policy(host);
        for source in host.sources(SurfaceKind::Skills).take(if is_named { usize::MAX } else { 1 })
        {
            if self.is_new(host, &source.path, &[]) {
                let folders = places::skills_in(&self.window, &source.path).into_iter();
                has_parts |= folders.filter(|folder| self.read_skill(folder)).count() > 0;
            }
        }
        has_parts
    }

    fn is_new(&mut self, host: &ResolvedHost, path: &Path, keys: &[String]) -> bool {
        match host.resolve(self.plan, path).map(|real| (real, keys.to_vec())) {
            Ok(real) if self.seen.contains(&real) => return false,
            Ok(real) => self.seen.push(real),
            Err(refusal) => self
                .imported
                .notes
                .push(format!("Not read: {}.", refusal.describe(self.site.environment))),
        }
        host.resolve(self.plan, path).is_ok()
    }

    fn read_skill(&mut self, folder: &Path) -> bool {
        let (name, origin) = (
            folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            self.site.display(folder),
        );
        let is_ours = self
            .site
            .files
            .is_written_by_lwc(&folder.join("SKILL.md"), &Fragment::File { text: String::new() });
        if name == self.site.lwc.skill_name || is_ours {
            return false;
        }
        let known = self.skills.iter().find(|known| known.name == name);
        match (load::skill(&mut self.loader, folder).map(|part| part.content), known) {
            (Err(refusal), _) => self.imported.notes.push(format!(
                "The Skill {origin} is left out: {}.",
                refusal.describe(self.site.environment)
            )),
            (Ok(files), Some(known)) if files == known.content => {}
            (Ok(_), Some(known)) => self.imported.notes.push(format!(
                "The Skill {origin} differs from the one in {}, which is kept.",
                known.origin
            )),
            (Ok(content), None) => {
                let path = folder
                    .strip_prefix(self.site.root)
                    .unwrap_or(folder)
                    .to_string_lossy()
                    .replace('\\', "/");
                self.lists.entry("skills").or_default().push(path.clone());
                self.imported.skills.push(path);
                self.skills.push(Known { name, content, origin });
            }
        }
        true
    }

    /// The manifest with these additions, if it is then valid.
    fn read_back(
        &self,
        existing: Option<Rc<Vec<u8>>>,
        additions: &[&Fragment],
    ) -> Result<Rc<Vec<u8>>> {
        let path = &self.imported.manifest;
        let mut draft = Draft::new(existing.unwrap_or_else(|| Rc::new(self.beginning().into())));
        for addition in additions {
            draft.insert(addition, &mut Vec::new()).map_err(|error| Refusal::edit(path, error))?;
        }
        self.engine
            .parse_manifest(self.site.location, draft.bytes().clone())
            .map(|_| draft.bytes().clone())
    }

    fn beginning(&self) -> String {
        beginning(self.plan, self.survey, &[])
    }

    /// Their text for a new manifest, with a line for each path, so that they read well and merge.
    fn take_long_lists(&mut self) -> String {
        let (long, short) = std::mem::take(&mut self.lists)
            .into_iter()
            .partition(|(_, paths)| paths.len() > MAX_PATHS_ON_A_LINE);
        self.lists = short;
        let list = |(key, paths): (&str, Vec<String>)| {
            let lines: String = paths.iter().map(|path| format!("  {},\n", quoted(path))).collect();
            format!("{key} = [\n{lines}]\n")
        };
        BTreeMap::into_iter(long).map(list).collect()
    }

    fn write(mut self, plan: &mut Plan) -> Result<Imported> {
        let hosts: Vec<_> =
            self.imported.hosts.iter().map(|id| Toml.item(&["hosts"], id, json!(id))).collect();
        if !(hosts.is_empty() && self.lists.is_empty() && self.additions.is_empty()) {
            let file = self.survey.hosts[0].resolve(plan, &self.imported.manifest)?;
            let before = plan.bytes(&file)?;
            let start = before
                .clone()
                .unwrap_or_else(|| Rc::new((self.beginning() + &self.take_long_lists()).into()));
            let items = self.lists.iter().flat_map(|(key, paths)| {
                paths.iter().map(|path| Toml.item(&[key], path, json!(path)))
            });
            let items: Vec<_> = items.collect();
            let additions: Vec<_> = hosts.iter().chain(&items).chain(&self.additions).collect();
            let after = self.read_back(Some(start), &additions)?;
            let change =
                Change { path: file.clone(), before, after: Some(after.clone()), executable: None };
            change.check_writable()?;
            plan.replace(&file, Some(after))?;
            self.imported.change = Some(change);
        }
        for note in &mut self.imported.notes {
            *note = secret::blank(note).into_owned();
        }
        Ok(self.imported)
    }
}
