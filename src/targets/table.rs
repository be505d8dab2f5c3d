//! A host as a constant. A plain host is nothing more; any other also overrides the methods of
//! `AgentTarget` for which a table has no words.
//!
//! A path in a table starts at the scope's root, which is the project or the home folder, unless
//! it starts with one of these:
//!
//! | start | in a project | for the user |
//! |---|---|---|
//! | `{own}` | `project_dir` | `config_dir` |
//! | `{top}` | the project | `config_dir` |
//! | `{config}` | `config_dir` | `config_dir` |
//!
//! For a whole machine, `{own}` is `system_dir`.

use std::path::PathBuf;

use super::adapter::{AgentTarget, McpClient};
use super::check::{Inquiry, Obstacle};
use super::hook::{self, HookCall};
use super::hooks::HookDialect;
use super::layers::Layers;
use super::loading::Loading;
use super::policy::{self, OwnRules};
use super::row::Row;
use super::server_switch::switched_off;
use super::site::Site;
use super::surface::Surfaces;
use crate::environment::Os;
use crate::fragment::{Format, Location, SurfaceKind};

pub struct Table {
    pub id: &'static str,
    pub name: &'static str,
    /// How the adapter was confirmed: on which release of the real host, if any.
    pub checked: &'static str,
    /// The host's folder of the user's configuration. Two values of it are two profiles, each with
    /// an install of its own.
    pub config_dir: fn(&Site) -> PathBuf,
    /// The host's folder in a project.
    pub project_dir: &'static str,
    /// The host is on this machine if one of these is on `PATH`, or one of `traces` exists. A trace
    /// must be nothing that lwc itself writes for another host.
    pub programs: &'static [&'static str],
    pub traces: &'static [&'static str],
    /// The rows for the user and for a project alike. Those of `global` or `local` follow them.
    /// A surface that no row of a scope names is not offered there.
    pub both: &'static [Row],
    pub global: &'static [Row],
    pub local: &'static [Row],
    /// Rows that follow those of `local` in a folder of a monorepo.
    pub folder: &'static [Row],
    /// Rows that follow those of `local` for one person's parts, where the host has private files.
    pub personal: &'static [Row],
    /// The host's folder for a whole machine, and the only rows that hold there.
    pub system_dir: Option<SystemDir>,
    pub managed: &'static [Row],
    /// The surfaces that the host still loads from a project's root when it is started in a folder.
    pub from_above: &'static [SurfaceKind],
    /// How the host calls a team's hooks, if a row gives them a place.
    pub hooks: Option<&'static HookDialect>,
    /// How the host spells the rules of a policy, if it can say some of them.
    pub own_rules: Option<&'static OwnRules>,
    /// The whole output of lwc's own hook. The text is `None` when there is nothing to say.
    pub reply: fn(&HookCall, Option<&str>) -> String,
    /// False where the host never runs lwc's global and local hook both, for one event.
    pub may_run_both_hooks: bool,
    pub client: Option<McpClient>,
    /// The files that can give a setting, the strongest first. One that does not start with
    /// `{config}` counts only in a project.
    pub settings: &'static [&'static str],
    pub settings_format: Format,
    pub hook_switches: &'static [HookSwitch],
    /// The files, beside `settings` and those with hooks, that can switch a guard off.
    pub guard_files: &'static [&'static str],
    /// Whether `disabled`, `enabled` or `disabledTools` in a server's entry can switch it off.
    pub has_server_switch: bool,
    /// How to ask the host whether it loaded the server.
    pub inquiry: Option<fn(&Site) -> Inquiry>,
    pub loading: Loading,
}

/// Each from the root of the file system.
pub struct SystemDir {
    pub linux: &'static str,
    pub mac: &'static str,
    pub windows: &'static str,
}

/// A setting that keeps the host from running hooks.
pub enum HookSwitch {
    OffIfTrue(&'static [&'static str]),
    OffIfFalse(&'static [&'static str]),
}

impl Table {
    pub const PLAIN: Self = Self {
        id: "",
        name: "",
        checked: "docs only",
        config_dir: |site| site.home.into(),
        project_dir: "",
        programs: &[],
        traces: &["{config}"],
        both: &[],
        global: &[],
        local: &[],
        folder: &[],
        personal: &[],
        system_dir: None,
        managed: &[],
        from_above: &[],
        hooks: None,
        own_rules: None,
        reply: hook::specific_output,
        may_run_both_hooks: true,
        client: None,
        settings: &[],
        settings_format: Format::Jsonc,
        hook_switches: &[],
        guard_files: &[],
        has_server_switch: false,
        inquiry: None,
        loading: Loading::USUAL,
    };

    pub fn path(&self, site: &Site, written: &str) -> PathBuf {
        let (start, rest) = written.split_once('/').unwrap_or((written, ""));
        let (mut path, rest) = match (start, site.location) {
            ("{config}", _) | ("{own}" | "{top}", Location::Global) => {
                ((self.config_dir)(site), rest)
            }
            ("{own}", Location::Local | Location::Personal) => {
                (site.root.join(self.project_dir), rest)
            }
            ("{top}", Location::Local | Location::Personal) => (site.root.into(), rest),
            ("{own}" | "{top}", Location::Managed) => (self.system_dir(site), rest),
            _ => (site.root.into(), written),
        };
        for step in rest.split_terminator('/') {
            if step == ".." {
                path.pop();
            } else {
                path.push(step);
            }
        }
        path
    }

    fn system_dir(&self, site: &Site) -> PathBuf {
        let Some(folder) = &self.system_dir else { return site.root.into() };
        site.top.join(match site.environment.os {
            Os::Linux => folder.linux,
            Os::Mac => folder.mac,
            Os::Windows => folder.windows,
        })
    }

    pub fn paths(&self, site: &Site, written: &[&str]) -> Vec<PathBuf> {
        written.iter().map(|path| self.path(site, path)).collect()
    }

    pub fn settings<'a>(&self, site: &'a Site<'a>) -> Layers<'a> {
        let counts = |file: &&&str| site.is_project() || file.starts_with("{config}");
        let files = self.settings.iter().filter(counts).map(|file| self.path(site, file));
        Layers::new(site, self.settings_format, files)
    }

    pub(super) fn declare(&self, site: &Site) -> Surfaces {
        let rows: &[&[Row]] = match site.location {
            Location::Global => &[self.both, self.global],
            Location::Local if site.is_folder() => &[self.both, self.local, self.folder],
            Location::Local => &[self.both, self.local],
            Location::Personal => &[self.both, self.local, self.personal],
            Location::Managed => &[self.managed],
        };
        let mut surfaces = Surfaces::none();
        for row in rows.iter().copied().flatten() {
            surfaces.amend(row.kind, |surface| row.add_to(surface, self, site));
        }
        let policy = policy::surface(self, site, surfaces.get(SurfaceKind::Hooks));
        surfaces.amend(SurfaceKind::Policy, |_| policy);
        surfaces
    }

    /// Every file of the host's that holds a guard, or can switch one off.
    pub fn files_of_guards(&self, site: &Site) -> Vec<PathBuf> {
        if self.hooks.is_none() {
            return Vec::new();
        }
        let mut files = self.paths(site, &[self.settings, self.guard_files].concat());
        let surfaces = self.declare(site);
        let place = surfaces.get(SurfaceKind::Hooks).hooks.iter();
        files.extend(place.flat_map(|place| place.files_of_guards(site)));
        files
    }

    pub fn hooks_off(&self, site: &Site) -> Vec<Obstacle> {
        let settings = self.settings(site);
        let obstacle = |switch: &HookSwitch| match switch {
            HookSwitch::OffIfTrue(keys) => settings.hooks_off(keys, true),
            HookSwitch::OffIfFalse(keys) => settings.hooks_off(keys, false),
        };
        self.hook_switches.iter().filter_map(obstacle).collect()
    }

    pub(super) fn server_off(&self, site: &Site) -> Option<Obstacle> {
        let surfaces = self.has_server_switch.then(|| self.declare(site))?;
        let servers = surfaces.servers()?;
        switched_off(site, &servers.path, servers.keys.first()?)
    }
}

impl AgentTarget for Table {
    fn table(&self) -> &Table {
        self
    }
}
