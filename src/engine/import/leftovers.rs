//! Names what a host's set-up has beyond the parts that a manifest can carry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Importer;
use super::documents::name_of;
use crate::edit::{Draft, assumed_containers};
use crate::engine::plan::ResolvedHost;
use crate::fragment::Format;
use crate::package::load;
use crate::targets::{SHARED_FOLDERS, is_instruction_file};

pub fn is_personal(file: &Path) -> bool {
    [".local.", ".override."].iter().any(|mark| name_of(file).contains(mark))
}

impl Importer<'_> {
    pub(super) fn name_leftovers(&mut self, hosts: &[&ResolvedHost]) {
        // A home folder's are full of the hosts' own state, which nobody expects in a manifest.
        if self.site.is_project() {
            self.name_settings(hosts);
            self.name_other_files(hosts);
            for host in hosts {
                let files = host.target.files_not_taken(&self.site).into_iter();
                for (file, cause) in files.filter(|(file, _)| file.exists()) {
                    self.leave(&file, cause);
                }
            }
        }
    }

    /// The keys that stand beside servers and hooks, such as permissions and a model.
    fn name_settings(&mut self, hosts: &[&ResolvedHost]) {
        let mut files = BTreeMap::<&Path, (Format, Vec<&str>)>::new();
        for (_, surface) in hosts.iter().flat_map(|host| host.surfaces.iter()) {
            if let Some(hooks) = surface.hooks.as_ref().filter(|hooks| !hooks.is_folder()) {
                files
                    .entry(&hooks.path)
                    .or_insert((hooks.format(), Vec::new()))
                    .1
                    .extend(hooks.top_keys());
            }
            if let Some((servers, key)) =
                surface.servers.as_ref().and_then(|it| Some((it, it.keys.first()?)))
            {
                files.entry(&servers.path).or_insert((servers.format, Vec::new())).1.push(key);
            }
        }
        for (file, (format, carried)) in files {
            let is_an_editors =
                file.parent().is_some_and(|it| SHARED_FOLDERS.contains(&&*name_of(it)));
            if is_an_editors {
                continue;
            }
            let mut settings = self.users_settings(file, format);
            self.drop_taken_rules(&mut settings);
            let keys = settings.as_object().into_iter().flat_map(|settings| settings.keys());
            let left: Vec<_> = keys
                .map(String::as_str)
                .filter(|key| !key.starts_with('$') && !carried.contains(key))
                .collect();
            if !left.is_empty() {
                self.imported.notes.push(format!(
                    "{}: left there, as a manifest carries no settings of one host: `{}`.",
                    self.site.display(file),
                    left.join("`, `")
                ));
            }
        }
    }

    /// What the file would hold without lwc's own entries, such as its permission for its tool.
    fn users_settings(&self, file: &Path, format: Format) -> Value {
        let mut draft = Draft::new(self.site.read(file).unwrap_or_default());
        let receipt = self.plan.receipts.files.get(file);
        for claim in receipt.iter().flat_map(|it| &it.claims).filter(|claim| !claim.is_adopted()) {
            // An entry that cannot be taken out only gets its key named among the user's.
            let _ = draft.remove(claim.fragment(), &mut assumed_containers(claim.fragment()));
        }
        draft.value(format, &[])
    }

    /// What lies in a host's folder of the project, and in no place that any adapter names.
    fn name_other_files(&mut self, hosts: &[&ResolvedHost]) {
        let known: Vec<_> = self.survey.hosts.iter().flat_map(places_of).collect();
        let top_folder = |place: PathBuf| {
            let first = place.strip_prefix(self.site.root).ok()?.iter().next()?.to_str()?;
            (first.starts_with('.') && !SHARED_FOLDERS.contains(&first))
                .then(|| self.site.root.join(first))
        };
        let folders: BTreeSet<_> =
            hosts.iter().flat_map(|it| places_of(it)).filter_map(top_folder).collect();
        for file in SHARED_FOLDERS
            .iter()
            .flat_map(|name| self.site.list(&self.site.root.join(name)))
            .collect::<Vec<_>>()
        {
            if is_instruction_file(&name_of(&file)) && !known.contains(&file) {
                self.leave(&file, "lwc takes no folder's instructions from a hidden folder");
            }
        }
        self.name_inner_folders(&folders);
        for folder in folders {
            let mut entries = self.site.list(&folder);
            entries.retain(|entry| {
                let name = name_of(entry);
                !name.starts_with('.')
                    && !load::is_litter(&name)
                    && !known.iter().any(|it| it.starts_with(entry))
            });
            let (personal, others): (Vec<_>, Vec<_>) =
                entries.into_iter().partition(|it| is_personal(it));
            personal.iter().for_each(|file| self.leave(file, "it is yours alone"));
            let names: Vec<_> = others.iter().map(|entry| name_of(entry)).collect();
            if !names.is_empty() {
                self.imported.notes.push(format!(
                    "{}: left there, as no kind of part that lwc reads: `{}`.",
                    self.site.display(&folder),
                    names.join("`, `")
                ));
            }
        }
    }

    /// Folders such as `web/.cursor`, which have the name of one of these at the root.
    fn name_inner_folders(&mut self, at_root: &BTreeSet<PathBuf>) {
        let mut inner = load::expand(&mut self.loader, "*/**/.*").unwrap_or_default();
        inner.retain(|it| it.is_dir() && at_root.contains(&self.site.root.join(name_of(it))));
        let names: Vec<_> = inner.iter().map(|folder| self.site.display(folder)).collect();
        if !names.is_empty() {
            self.imported.notes.push(format!(
                "Left, as lwc takes a host's folder only from the project's root: {}.",
                names.join(", ")
            ));
        }
    }
}

fn places_of(host: &ResolvedHost) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for (kind, surface) in host.surfaces.iter() {
        places.extend(host.sources(kind).map(|source| source.path.clone()));
        places.extend(surface.placements.iter().map(|placement| placement.path.clone()));
        places.extend(surface.config_file().map(PathBuf::from));
    }
    places
}
