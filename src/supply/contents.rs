//! Reads the parts of a package that its manifest entry takes and allows. A broken part is skipped
//! and named, and stops nothing else.
//!
//! Parts name each other, so each file is read first to learn its name. One that names another, or
//! is renamed, is then read again.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::layout::{Found, Layout};
use super::notes::{Notes, in_package, with_visible_breaks};
use super::references::{Names, Options, References, Use};
use super::texts::{Texts, form_of};
use super::{hidden_text, hooks, own_folder, servers};
use crate::package::builtin::LWC;
use crate::package::front_matter::FrontMatter;
use crate::package::kinds::{self, Shape};
use crate::package::load::{self, Findings, Loader, Vetting};
use crate::package::lock::LockedPart;
use crate::package::manifest::{Allowance, Dependency};
use crate::package::server::Server;
use crate::package::{Allowed, Content, Package, Part, PartId, whole_copy_path};
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::{PLUGIN_MARKERS, SKILL_SERVER_FILES};
use crate::targets::{Site, Translation};

/// What is known of a package from outside its folder.
pub struct Setting<'c> {
    pub site: &'c Site<'c>,
    pub dependency: &'c Dependency,
    /// What a Skill is called that is the package's whole folder.
    pub root_name: &'c str,
    /// The folder of each other plugin of its marketplace, by that plugin's name.
    pub neighbours: HashMap<String, PathBuf>,
    /// Set for a pin of an earlier release, which gains no part: those that its lock lists.
    pub held_to: Option<Vec<&'c LockedPart>>,
}

pub struct Contents<'c, 'a> {
    loader: &'c mut Loader<'a>,
    site: &'c Site<'c>,
    dependency: &'c Dependency,
    layout: &'c Layout,
    references: Rc<References>,
    package: Package,
    notes: Notes,
    needs_root: bool,
    /// The parts that those which are installed call by name.
    called: BTreeSet<Use>,
    held_to: Option<Vec<&'c LockedPart>>,
}

/// A part as it was read from its file or folder.
struct Loaded<'c> {
    found: &'c Found,
    id: PartId,
    part: Result<Part>,
    findings: Findings,
    warnings: Vec<Refusal>,
}

impl<'c, 'a> Contents<'c, 'a> {
    pub fn read(
        loader: &'c mut Loader<'a>,
        layout: &'c Layout,
        setting: Setting<'c>,
    ) -> Result<Package> {
        let Setting { site, dependency, root_name, neighbours, held_to } = setting;
        let (id, folder) = (dependency.id(), loader.root);
        let references = |names| {
            let options = Options::new(&layout.options, &dependency.options);
            Rc::new(References {
                package: id,
                folder: folder.into(),
                scope: site.scope,
                names,
                options,
            })
        };
        let allows_permissions = dependency.allow.contains(&Allowance::Permissions);
        let skills = layout.paths.iter().filter(|it| *it.kind == kinds::SKILL && it.path != folder);
        let nameless = references(Names::default());
        loader.vetting = Some(Vetting {
            allows_permissions,
            resolver: Rc::new(Texts { references: nameless.clone(), form: None }),
            root: format!("{}{}", site.root_in_text(), whole_copy_path(id)),
            root_name: root_name.into(),
            other_skills: skills.map(|found| found.path.clone()).collect(),
            new_name: None,
            left_out: PLUGIN_MARKERS,
            server_files: SKILL_SERVER_FILES,
            findings: Findings::default(),
        });
        let declared = layout.options.as_object().into_iter().flatten();
        let package = Package {
            hosts: dependency.hosts.clone(),
            options: declared.map(|(key, it)| (key.clone(), it["sensitive"] == true)).collect(),
            ..Package::new(id, Vec::new())
        };
        let mut contents = Self {
            loader,
            site,
            dependency,
            layout,
            references: nameless,
            package,
            notes: Notes::default(),
            needs_root: false,
            called: BTreeSet::new(),
            held_to,
        };
        layout.skipped.iter().for_each(|it| contents.notes.add_refusal("Skipped: ", it, folder));
        let loaded: Vec<_> = layout.paths.iter().map(|found| contents.load(found, None)).collect();
        let (servers, notes) = servers::read(layout, site, folder);
        notes.into_iter().for_each(|note| contents.notes.add(note));
        let names = Names::new(layout.plugin_names.clone(), neighbours);
        contents.references = references(contents.with_own_names(names, &loaded, &servers));
        loaded.into_iter().for_each(|loaded| contents.add_loaded(loaded));
        contents.add_keyed(servers);
        contents.finish()
    }

    fn load(&mut self, found: &'c Found, new_name: Option<&str>) -> Loaded<'c> {
        self.use_form(form_of(found, self.layout, self.site), new_name);
        let part = match &found.kind.listing {
            Some(listing) => (listing.load)(self.loader, &found.path),
            None => load::workflow(self.loader, &found.path),
        };
        // A file of instructions may turn out to be a rule.
        let id = match &part {
            Ok(part) => part.id_in(self.package.id),
            Err(_) => load::ids_of(self.loader, self.package.id, found.kind, &found.path).remove(0),
        };
        let findings = self.loader.vetting.as_mut().map(|it| std::mem::take(&mut it.findings));
        let warnings = std::mem::take(&mut self.loader.warnings);
        Loaded { found, id, part, findings: findings.unwrap_or_default(), warnings }
    }

    /// Prepares the loader for the next text.
    fn use_form(&mut self, form: Option<&'static dyn Translation>, new_name: Option<&str>) {
        if let Some(vetting) = &mut self.loader.vetting {
            vetting.resolver = Rc::new(Texts { references: self.references.clone(), form });
            vetting.new_name = new_name.map(String::from);
        }
    }

    /// A plugin's host knows a Skill by the `name` in its text, and a subagent also by its folders.
    fn with_own_names(
        &self,
        mut names: Names,
        loaded: &[Loaded],
        servers: &[(String, Server)],
    ) -> Names {
        let installed = |id: &PartId| self.dependency.new_name(id).unwrap_or(&id.name).to_string();
        let is_called = |loaded: &&Loaded| *loaded.found.kind != kinds::INSTRUCTIONS;
        for Loaded { id, .. } in loaded.iter().filter(is_called) {
            names.add_part(&id.name, &installed(id));
        }
        for Loaded { found, id, part, .. } in loaded.iter().filter(is_called) {
            let text = part.as_ref().ok().filter(|_| !self.layout.plugin_names.is_empty());
            if let Some(text) = text.and_then(Part::main_text) {
                names.add_part(FrontMatter::read(&text).text("name"), &installed(id));
            } else if *id.kind == kinds::SUBAGENT {
                // A `name` that is a title is not the one that the subagent is installed under.
                if let Ok(Part { content: Content::Document(document), .. }) = part {
                    names.add_part(document.text("name"), &installed(id));
                }
                let origin = self.loader.origin(&found.path);
                let folders = Path::new(&origin).parent().into_iter().flatten().skip(1);
                let folders = folders.map(|name| format!("{}:", name.display()));
                names.add_part(
                    &folders.chain([id.name.clone()]).collect::<String>(),
                    &installed(id),
                );
            }
        }
        for (name, _) in servers {
            names.add_server(name, &installed(&PartId::new(self.package.id, &kinds::SERVER, name)));
        }
        names
    }

    fn add_loaded(&mut self, mut loaded: Loaded<'c>) {
        let (root, id) = (self.loader.root, loaded.id.clone());
        let Some(name) = self.offer(id.clone()) else { return };
        if self.dependency.only.is_none() && loaded.found.is_on_request {
            return self.notes.add_on_request(&id);
        } else if self.dependency.only.is_none() && loaded.part.as_ref().is_ok_and(is_internal) {
            return;
        }
        let new_name = (name != id.name && id.kind.shape == Shape::Named).then_some(name.as_str());
        let names = &self.references.names;
        let names_others = loaded.part.as_ref().is_ok_and(|part| names.occur_in(part));
        let called = names.take_used();
        if new_name.is_some() || names_others {
            loaded = self.load(loaded.found, new_name);
            self.references.names.take_used();
        }
        match loaded.part {
            Ok(mut part) => {
                part.name = new_name.map_or(part.name, String::from);
                let count = self.package.parts.len();
                self.add(part, loaded.findings);
                if self.package.parts.len() > count {
                    loaded.warnings.iter().for_each(|it| self.notes.add_refusal("", it, root));
                    self.called.extend(called);
                }
            }
            Err(refusal) => self.notes.skip(id.kind, &id.name, &in_package(&refusal, root)),
        }
    }

    /// The servers and the hooks, from a plugin's JSON or from the package's own manifest.
    fn add_keyed(&mut self, servers: Vec<(String, Server)>) {
        let servers = servers.into_iter();
        let servers =
            servers.map(|(name, it)| Part::new(&kinds::SERVER, &name, Content::Server(it)));
        let (hooks, notes) = hooks::read(self.layout, &self.references);
        notes.into_iter().for_each(|note| self.notes.add(note));
        for part in servers.chain(self.layout.parts.iter().cloned()).chain(hooks) {
            if let Content::Policy(policy) = part.content {
                super::policy::take(policy, self.dependency, &mut self.package, &mut self.notes);
                continue;
            }
            let is_taken = self.dependency.takes(&part.id_in(self.package.id));
            if part.is_guard() && !(is_taken && self.dependency.allow.contains(&Allowance::Hooks)) {
                self.package
                    .withheld
                    .push(format!("its guard `{}`, which needs `hooks`", part.name));
            }
            let Some(name) = self.offer(part.id_in(self.package.id)) else { continue };
            let (allowance, rooted) = match &part.content {
                Content::Server(server) => (
                    Allowance::Servers,
                    servers::rooted(&name, server.clone(), self.layout, &self.references),
                ),
                Content::Hook(hook) => (Allowance::Hooks, hooks::rooted(hook, &self.references)),
                Content::NativeHook(hook) => {
                    (Allowance::Hooks, hooks::rooted_native(hook, &self.references))
                }
                _ => continue,
            };
            match rooted {
                Ok(rooted) => {
                    let runs = vec![(allowance, rooted.shown)];
                    let findings =
                        Findings { runs, needs_root: rooted.needs_root, ..Findings::default() };
                    self.add(Part { name, content: rooted.content, ..part }, findings);
                }
                Err(cause) => self.notes.skip(part.kind, &name, &cause),
            }
        }
    }

    fn finish(mut self) -> Result<Package> {
        self.name_unknown_choices(self.layout.dependencies.is_empty());
        self.name_missing_callees();
        self.use_form(None, None);
        let Self { loader, site, dependency, layout, mut package, mut notes, needs_root, .. } =
            self;
        let copy = site.root.join(whole_copy_path(package.id));
        package.whole = match needs_root {
            true => own_folder::whole(loader, &mut package.parts, &copy, dependency)?,
            false => own_folder::linked(loader, &mut package.parts, &copy, dependency),
        };
        loader.warnings.iter().for_each(|it| notes.add_refusal("", it, loader.root));
        layout.leftovers.iter().for_each(|sentence| notes.add(sentence.clone()));
        if needs_root
            && let Some(sentence) = own_folder::uninstalled_node_packages(loader, package.id)
        {
            notes.add(sentence);
        }
        package.notes = notes.finish(dependency.allow.contains(&Allowance::Permissions));
        Ok(package)
    }

    fn name_missing_callees(&mut self) {
        let (mut parts, mut plugins) = (Vec::new(), Vec::new());
        for called in &self.called {
            match called {
                Use::Own(name) if self.package.parts.iter().any(|part| part.name == *name) => {}
                Use::Own(name) => parts.push(format!("`{name}`")),
                Use::Neighbour(plugin) => plugins.push(format!("`{plugin}`")),
            }
        }
        if !parts.is_empty() {
            self.notes
                .add(format!("Its texts call parts that are not installed: {}.", parts.join(", ")));
        }
        if !plugins.is_empty() {
            let plugins = plugins.join(", ");
            self.notes.add(format!(
                "Its texts call parts of other plugins, which must be added too: {plugins}."
            ));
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
        } else if let Some(cause) =
            hidden_text::objection(&part, self.package.id, &self.dependency.accepted, self.site)
        {
            return self.notes.add(format!("Skipped {subject}: {cause}."));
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
            is_a_rule: false,
        };
        let mut runs = Vec::new();
        for allowance in Allowance::ALL {
            let commands = findings.runs.iter().filter(|(needed, _)| *needed == allowance);
            let mut commands: Vec<_> = commands.map(|(_, it)| with_visible_breaks(it)).collect();
            commands.dedup();
            if !commands.is_empty() {
                let is_remote =
                    matches!(&part.content, Content::Server(it) if it.program().is_none());
                let verb = if is_remote { "connects to" } else { "runs" };
                runs.push(allowed(allowance, format!("{verb} {}", commands.join(", "))));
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
        self.notes.add_losses(&part.name, findings.losses);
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
