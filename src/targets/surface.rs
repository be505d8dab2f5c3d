//! What an adapter declares: per surface a mode, its official page, its places and the user's steps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::hooks::Hooks;
use super::policy::PolicyPlace;
use super::reading::{Form, Placement, Reading, Source, Usage};
use super::servers::Servers;
use super::site::Site;
use super::translation::command;
use crate::fragment::{Fragment, SurfaceKind};

/// What a host offers for a surface at a location, whatever is on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceMode {
    Installed,
    ExtensionBridge,
    ConfiguredPreview,
    UserManaged,
    Unsupported,
    NotApplicable,
}

impl SurfaceMode {
    pub fn name(self) -> &'static str {
        match self {
            SurfaceMode::Installed => "installed",
            SurfaceMode::ExtensionBridge => "extension_bridge",
            SurfaceMode::ConfiguredPreview => "configured_preview",
            SurfaceMode::UserManaged => "user_managed",
            SurfaceMode::Unsupported => "unsupported",
            SurfaceMode::NotApplicable => "not_applicable",
        }
    }
}

#[derive(Clone)]
pub struct Surface {
    pub mode: SurfaceMode,
    /// The official page for the path and the format; `None` needs a `note` that says so.
    pub source: Option<&'static str>,
    pub note: Option<String>,
    /// Fragments of lwc's own that only this host can spell: its hook, its permission, a bridge.
    pub placements: Vec<Placement>,
    /// Where earlier releases put such fragments and this one does not.
    pub retired: Vec<Placement>,
    /// In a folder: the root's settings that the host needs here too, to find the root's parts.
    pub from_the_root: Vec<Placement>,
    pub servers: Option<Servers>,
    pub hooks: Option<Hooks>,
    pub policy: Option<PolicyPlace>,
    pub readings: Vec<Reading>,
    /// The host cannot read this surface's files if they begin with a byte-order mark.
    pub rejects_byte_order_mark: bool,
    /// What is left for the user to do. Lines after a step's first are text to paste.
    pub steps: Vec<String>,
}

impl Surface {
    pub fn new(mode: SurfaceMode) -> Self {
        Self {
            mode,
            source: None,
            note: None,
            placements: Vec::new(),
            retired: Vec::new(),
            from_the_root: Vec::new(),
            servers: None,
            hooks: None,
            policy: None,
            readings: Vec::new(),
            rejects_byte_order_mark: false,
            steps: Vec::new(),
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    pub fn step(mut self, step: impl Into<String>) -> Self {
        self.steps.push(step.into());
        self
    }

    pub fn put(mut self, path: PathBuf, fragment: Fragment) -> Self {
        self.placements.push(Placement { path, fragment });
        self
    }

    pub fn retiring(mut self, path: PathBuf, fragment: Fragment) -> Self {
        self.retired.push(Placement { path, fragment });
        self
    }

    pub fn servers(self, servers: Servers) -> Self {
        Self { servers: Some(servers), ..self }
    }

    pub fn hooks(self, hooks: Hooks) -> Self {
        Self { hooks: Some(hooks), ..self }
    }

    pub fn reads(mut self, reading: Reading) -> Self {
        self.readings.push(reading);
        self
    }

    /// The file that holds a team's keyed parts on this surface.
    pub fn config_file(&self) -> Option<&Path> {
        self.keyed_place().map(|place| place.path())
    }

    pub fn is_written(&self) -> bool {
        !self.placements.is_empty() || self.config_file().is_some() || !self.readings.is_empty()
    }
}

/// A host's surfaces. One that its adapter does not name is not offered.
#[derive(Clone)]
pub struct Surfaces(BTreeMap<SurfaceKind, Surface>);

/// How a host that has no rules with a scope gets them. By itself it reads files of these names in
/// the project's folders.
pub fn without_scopes(site: &Site, names: &'static [&'static str]) -> Reading {
    let in_folders = Source::new(site.root.into(), Form::InFolders(names)).if_present();
    let pointed = Source::new(site.root.join(".lwc/rules"), Form::Pointed);
    Reading::all([in_folders, pointed]).keeping_one()
}

impl Surfaces {
    pub(super) fn none() -> Self {
        let not_offered = |kind| (kind, Surface::new(SurfaceMode::Unsupported));
        Self(SurfaceKind::ALL.into_iter().map(not_offered).collect())
    }

    pub(super) fn amend(&mut self, kind: SurfaceKind, change: impl FnOnce(Surface) -> Surface) {
        if let Some(surface) = self.0.get_mut(&kind) {
            *surface = change(std::mem::replace(surface, Surface::new(surface.mode)));
        }
    }

    /// Adds what follows from the host's other surfaces. Without scoped rules, its instructions
    /// point to each rule. Without commands, it gets each as a Skill.
    pub fn with_stand_ins(mut self, site: &Site) -> Self {
        let instructions = self.get(SurfaceKind::Instructions).clone();
        if !instructions.readings.is_empty() {
            if !self.get(SurfaceKind::Rules).is_written() {
                let pointed = Surface::new(SurfaceMode::Installed).reads(without_scopes(site, &[]));
                self.0.insert(SurfaceKind::Rules, pointed);
            }
            self.0
                .entry(SurfaceKind::Rules)
                .and_modify(|rules| rules.source = rules.source.or(instructions.source));
        }
        let skills = self.get(SurfaceKind::Skills).clone();
        let Some(commands) = self.0.get_mut(&SurfaceKind::Commands) else { return self };
        let own = commands.readings.pop().unwrap_or(Reading::all([]));
        let has_own = own.sources.iter().any(|source| source.usage == Usage::Always);
        // A host with commands of its own would get a command twice if it found it as a Skill too.
        let as_skill = |source: &Source| Source {
            form: Form::Translated(&command::AS_SKILL),
            usage: if has_own { Usage::Never } else { source.usage },
            ..source.clone()
        };
        if skills.readings.is_empty() && has_own {
            commands.readings.push(own.clone());
        }
        for reading in &skills.readings {
            let as_skills = reading.sources.iter().map(as_skill);
            commands.readings.push(match has_own {
                true => own.clone().and(as_skills),
                false => Reading { sources: as_skills.collect(), ..reading.clone() }
                    .and(own.sources.clone()),
            });
            commands.mode = if has_own { commands.mode } else { skills.mode };
            commands.source = commands.source.or(skills.source);
        }
        self
    }

    /// Gives up each file that is not free to write. The host still reads such a file, so it stays
    /// among the readings.
    pub fn keep_places(
        &mut self,
        is_free: &dyn Fn(&Path) -> bool,
        is_shared: &dyn Fn(&Path) -> bool,
    ) {
        for surface in self.0.values_mut().filter(|surface| surface.is_written()) {
            surface.placements.retain(|placement| is_free(&placement.path));
            surface.servers.take_if(|servers| !is_free(&servers.path));
            surface.hooks.take_if(|hooks| !hooks.is_folder() && !is_free(&hooks.path));
            surface.policy.iter_mut().for_each(|policy| policy.keep_places(is_free));
            let mut has_place = surface.config_file().is_some() || !surface.placements.is_empty();
            for source in surface.readings.iter_mut().flat_map(|reading| &mut reading.sources) {
                source.safeguard.take_if(|safeguard| !is_free(&safeguard.path));
                let is_taken = matches!(source.form, Form::Block | Form::Setting { .. })
                    && (!is_free(&source.path)
                        || source.hidden_by.iter().any(|file| is_shared(file)));
                if is_taken || source.needs.take_if(|need| !is_free(&need.path)).is_some() {
                    source.usage = Usage::Never;
                }
                has_place |= source.usage == Usage::Always;
            }
            if !has_place {
                surface.mode = SurfaceMode::Unsupported;
                surface.note = Some("Each file that it reads for this is the team's.".into());
                surface.steps.clear();
            }
        }
    }

    pub fn get(&self, kind: SurfaceKind) -> &Surface {
        &self.0[&kind]
    }

    pub fn iter(&self) -> impl Iterator<Item = (SurfaceKind, &Surface)> {
        self.0.iter().map(|(kind, surface)| (*kind, surface))
    }

    /// The place in the host's config that holds its servers, if it has one.
    pub fn servers(&self) -> Option<&Servers> {
        self.get(SurfaceKind::Mcp).servers.as_ref()
    }
}
