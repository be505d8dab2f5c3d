//! Reads the parts of a package that its manifest entry takes and allows. A broken part is skipped
//! and named, and stops nothing else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hooks;
use super::layout::Layout;
use super::notes::{Notes, with_visible_breaks};
use super::servers::{self, Rooting};
use crate::package::builtin::LWC;
use crate::package::front_matter::FrontMatter;
use crate::package::hook::{Hook, hooks_from_json};
use crate::package::kinds::Shape;
use crate::package::load::{self, Findings, Loader, Vetting};
use crate::package::lock::LockedPart;
use crate::package::manifest::{Allowance, Dependency};
use crate::package::server::Server;
use crate::package::{Allowed, Content, Kind, Package, Part, PartId, kinds, whole_copy_path};
use crate::refusal::Result;
use crate::targets::Site;
use crate::targets::is_instruction_file;
use crate::targets::plugin_formats::{PLUGIN_MARKERS, ROOT_VARIABLES, SKILL_SERVER_FILES};

pub struct Contents<'c, 'a> {
    loader: &'c mut Loader<'a>,
    site: &'c Site<'c>,
    dependency: &'c Dependency,
    package: Package,
    notes: Notes,
    needs_root: bool,
    /// Set for a pin of an earlier release, which gains no part: those that its lock lists.
    held_to: Option<Vec<&'c LockedPart>>,
}

impl<'c, 'a> Contents<'c, 'a> {
    /// `root_name` is what a Skill is called that is the package's whole folder.
    pub fn read(
        loader: &'c mut Loader<'a>,
        site: &'c Site<'c>,
        dependency: &'c Dependency,
        layout: Layout,
        root_name: &str,
        held_to: Option<Vec<&'c LockedPart>>,
    ) -> Result<Package> {
        let allows_permissions = dependency.allow.contains(&Allowance::Permissions);
        loader.vetting = Some(Vetting {
            allows_permissions,
            root_variables: ROOT_VARIABLES,
            root: format!("{}{}", site.by_location("~/", ""), whole_copy_path(dependency.id())),
            root_name: root_name.into(),
            left_out: PLUGIN_MARKERS,
            server_files: SKILL_SERVER_FILES,
            ..Vetting::default()
        });
        let package = Package {
            hosts: dependency.hosts.clone(),
            ..Package::new(dependency.id(), Vec::new())
        };
        let mut contents = Self {
            loader,
            site,
            dependency,
            package,
            notes: Notes::default(),
            needs_root: false,
            held_to,
        };
        contents.add_all(layout);
        let Self { loader, mut package, notes, needs_root, .. } = contents;
        if needs_root {
            package.whole = load::whole_folder(loader, is_part_of_whole_copy)?;
        }
        package.notes = notes.finish(allows_permissions);
        Ok(package)
    }

    fn add_all(&mut self, layout: Layout) {
        let root = self.loader.root;
        layout
            .skipped
            .iter()
            .for_each(|refusal| self.notes.add_refusal("Skipped: ", refusal, root));
        for (kind, path) in &layout.paths {
            self.add_path(kind, path);
        }
        let rooting = Rooting { site: self.site, package: self.package.id, folder: root };
        for (_, json) in &layout.servers {
            let (servers, notes) = rooting.read(json);
            notes.into_iter().for_each(|note| self.notes.add(note));
            for (name, server) in servers {
                self.add_server(
                    &rooting,
                    Part::new(&kinds::SERVER, &name, Content::Server(server.clone())),
                    server,
                    layout.is_agent_plugin,
                );
            }
        }
        let mut keyed = layout.parts;
        keyed.extend(self.plugin_hooks(&layout.hooks));
        for part in keyed {
            match part.content.clone() {
                Content::Server(server) => self.add_server(&rooting, part, server, false),
                Content::Hook(hook) => self.add_hook(part, &hook),
                _ => {}
            }
        }
        self.name_unknown_choices(layout.dependencies.is_empty());
    }

    /// A file of hooks has its events under `hooks`, while a plugin's description may have them bare.
    fn plugin_hooks(&mut self, files: &[(PathBuf, Value)]) -> Vec<Part> {
        let mut all = Vec::<Part>::new();
        for (_, json) in files {
            let events = json.get("hooks").unwrap_or(json);
            let (parts, notes) = hooks_from_json(events, Some(self.package.id.name()));
            notes.into_iter().for_each(|note| self.notes.add(note));
            for mut part in parts {
                if let Content::Hook(hook) = &part.content {
                    part.name = hook.free_name(|name| all.iter().any(|known| known.name == name));
                }
                all.push(part);
            }
        }
        all
    }

    fn add_hook(&mut self, mut part: Part, hook: &Hook) {
        let Some(name) = self.offer(part.id_in(self.package.id)) else { return };
        part.name = name;
        match hooks::rooted(hook, self.package.id, self.loader.root) {
            Ok(rooted) => {
                let findings = Findings {
                    runs: vec![(Allowance::Hooks, shown_hook(hook))],
                    needs_root: rooted.plugin.is_some(),
                    ..Findings::default()
                };
                self.add(Part { content: Content::Hook(rooted), ..part }, findings);
            }
            Err(cause) => {
                self.notes.add(format!("Skipped {}: {cause}.", part.kind.with_name(&part.name)))
            }
        }
    }

    fn findings(&mut self) -> Findings {
        self.loader
            .vetting
            .as_mut()
            .map(|vetting| std::mem::take(&mut vetting.findings))
            .unwrap_or_default()
    }

    fn add_path(&mut self, listed_as: &'static Kind, path: &Path) {
        let root = self.loader.root;
        let mut loaded = self.load(listed_as, path, None);
        // A file of instructions may turn out to be a rule.
        let id = match &loaded {
            Ok(part) => part.id_in(self.package.id),
            Err(_) => load::ids_of(self.loader, self.package.id, listed_as, path).remove(0),
        };
        let Some(name) = self.offer(id.clone()) else { return };
        if self.dependency.only.is_none() && loaded.as_ref().is_ok_and(is_internal) {
            return;
        }
        let kind = id.kind;
        if name != id.name && kind.shape == Shape::Named {
            loaded = self
                .load(listed_as, path, Some(&name))
                .map(|part| Part { name: name.clone(), ..part });
        }
        let warnings = std::mem::take(&mut self.loader.warnings);
        match loaded {
            Ok(part) => {
                warnings.iter().for_each(|warning| self.notes.add_refusal("", warning, root));
                let findings = self.findings();
                self.add(part, findings);
            }
            Err(refusal) => self.notes.add_refusal(
                &format!("Skipped {}: ", kind.with_name(&name)),
                &refusal,
                root,
            ),
        }
    }

    fn load(&mut self, kind: &Kind, path: &Path, new_name: Option<&String>) -> Result<Part> {
        self.findings();
        self.loader.warnings.clear();
        if let Some(vetting) = &mut self.loader.vetting {
            vetting.new_name = new_name.cloned();
        }
        let listing =
            kind.listing.as_ref().expect("a layout has paths only of kinds that are listed");
        (listing.load)(self.loader, path)
    }

    fn add_server(
        &mut self,
        rooting: &Rooting,
        mut part: Part,
        server: Server,
        is_agent_plugin: bool,
    ) {
        let Some(name) = self.offer(part.id_in(self.package.id)) else { return };
        part.name = name;
        self.findings();
        let shown = servers::shown(&server);
        let Some(vetting) = &mut self.loader.vetting else { return };
        match rooting.root(&part.name, server, is_agent_plugin, vetting) {
            Ok(server) => {
                vetting.findings.runs.push((Allowance::Servers, shown));
                let findings = self.findings();
                self.add(Part { content: Content::Server(server), ..part }, findings);
            }
            Err(cause) => {
                self.notes.add(format!("Skipped {}: {cause}.", part.kind.with_name(&part.name)))
            }
        }
    }

    /// Records that the package has this part. If the manifest takes it, gives its name there.
    fn offer(&mut self, part: PartId) -> Option<String> {
        let name = self.dependency.new_name(&part).unwrap_or(&part.name).to_string();
        let is_taken = self.dependency.takes(&part);
        self.package.offered.push(part);
        is_taken.then_some(name)
    }

    /// Adds a part, if all that was found in it is allowed.
    fn add(&mut self, part: Part, findings: Findings) {
        let subject = part.kind.with_name(&part.name);
        let is_twin = |other: &&Part| {
            other.kind == part.kind && other.name.to_lowercase() == part.name.to_lowercase()
        };
        if let Err(cause) = part.kind.check_name(&part.name) {
            return self.notes.add(format!("Skipped {subject}: its name {cause}."));
        } else if [LWC.name, LWC.skill_name].contains(&part.name.to_lowercase().as_str()) {
            return self.notes.add(format!(
                "Skipped {subject}: it has the name of lwc's own. `rename` can give it another."
            ));
        } else if let Some(twin) = self.package.parts.iter().find(is_twin) {
            if twin.content != part.content {
                let [kept, skipped] =
                    [twin, &part].map(|part| part.origin.as_deref().unwrap_or("its description"));
                self.notes.add(format!("Skipped {skipped}: {kept} is {subject} already. Add that folder as a package of its own, with `rename`."));
            }
            return;
        }
        let allowed = |allowance, action| Allowed {
            kind: part.kind,
            name: part.name.clone(),
            origin: part.origin.clone(),
            allowance,
            action,
            is_agreed: false,
        };
        let mut runs = Vec::new();
        for allowance in Allowance::ALL {
            let commands = findings.runs.iter().filter(|(needed, _)| *needed == allowance);
            let mut commands: Vec<_> = commands.map(|(_, it)| with_visible_breaks(it)).collect();
            commands.dedup();
            if !commands.is_empty() {
                runs.push(allowed(allowance, format!("runs {}", commands.join(", "))));
            }
        }
        let needed = runs.iter().map(|run| run.allowance);
        let lacking: BTreeSet<_> =
            needed.filter(|it| !self.dependency.allow.contains(it)).collect();
        if lacking.is_empty() && self.is_held_back(&part) {
            return self.notes.hold_back(&part.name);
        }
        self.notes.add_runs(&runs, &lacking);
        if !lacking.is_empty() {
            return;
        }
        if !findings.grants.is_empty() && self.dependency.allow.contains(&Allowance::Permissions) {
            let grants = granted(&part, &findings.grants);
            runs.push(allowed(Allowance::Permissions, format!("grants {grants}")));
        }
        self.package.allowed.extend(runs);
        self.notes.add_grants(&part.name, findings.grants);
        self.needs_root |= findings.needs_root;
        self.package.parts.push(part);
    }

    fn is_held_back(&self, part: &Part) -> bool {
        // The part has just been offered, under the name that its package gives it.
        let names = [&part.name].into_iter().chain(self.package.offered.last().map(|id| &id.name));
        let is_it = |listed: &&LockedPart| {
            names.clone().any(|name| listed.is_called(part.kind, name, part.origin.as_deref()))
        };
        self.held_to.as_ref().is_some_and(|listed| !listed.iter().any(is_it))
    }

    /// With packages of its own, a name may be one of theirs.
    fn name_unknown_choices(&mut self, has_all_parts: bool) {
        let offered = &self.package.offered;
        for selector in self.dependency.selectors() {
            if has_all_parts && !offered.iter().any(|part| selector.fits(part)) {
                let meant = selector.did_you_mean(offered.iter());
                let end = if meant.is_empty() { "." } else { &meant };
                self.notes.add(format!("It has no part `{selector}`{end}"));
            }
        }
    }
}

/// What the hook runs and when, for a person to read.
fn shown_hook(hook: &Hook) -> String {
    let calls: Vec<_> = hook.tools.iter().chain(&hook.matcher).map(String::as_str).collect();
    let calls = if calls.is_empty() { String::new() } else { format!(" for {}", calls.join(", ")) };
    format!("`{}` at `{}`{calls}", hook.command, hook.event.name())
}

/// The keys of the part's front matter that grant a permission, each with its value.
fn granted(part: &Part, keys: &BTreeSet<String>) -> String {
    let fields = match &part.content {
        Content::Document(document) => document.fields.clone(),
        _ => FrontMatter::read(&part.main_text().unwrap_or_default()).fields,
    };
    let shown = |key: &String| match fields.get(key) {
        Some(value) => format!("`{key}: {value}`"),
        None => format!("`{key}`"),
    };
    with_visible_breaks(&keys.iter().map(shown).collect::<Vec<_>>().join(", "))
}

/// Its authors have marked it as not for others.
fn is_internal(part: &Part) -> bool {
    part.main_text().is_some_and(|text| {
        FrontMatter::read(&text)
            .fields
            .get("metadata")
            .is_some_and(|metadata| metadata["internal"] == true)
    })
}

/// Hosts load instructions and their own folders wherever those lie in a project, so the copy of a
/// whole plugin has none.
fn is_part_of_whole_copy(name: &str, is_folder: bool) -> bool {
    let is_a_hosts_folder = is_folder && name.starts_with('.') && !PLUGIN_MARKERS.contains(&name);
    !is_a_hosts_folder && !is_instruction_file(name)
}
