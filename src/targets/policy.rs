//! Where a policy goes for a host: into the scope's compiled rules, which all hosts share, into the
//! host's hooks as a guard, and into the host's own rules where those mean the same or less.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::dialect::Inexpressible;
use super::hooks::Hooks;
use super::keyed::{KeyedPlace, Spelling, Wanted};
use super::reading::Placement;
use super::site::Site;
use super::surface::{Surface, SurfaceMode};
use super::table::Table;
use crate::fragment::{Format, Fragment, Location};
use crate::package::hook::Hook;
use crate::package::{Content, PackageId, kinds};
use crate::policy::{Level, Policy, Rule, compiled};

/// A host's own form of rules. They hold before the user has trusted a hook.
pub struct OwnRules {
    pub place: RulesPlace,
    /// The rule in the host's words. `None` if the host has no such rule, or only one that stops more.
    pub spell: fn(&Rule, Level, Location) -> Option<String>,
}

pub enum RulesPlace {
    /// The lists `permissions.deny` and `permissions.ask` of this file. They are written as a
    /// policy's are, so `import` reads them too.
    Lists(&'static str, Format),
    /// One file for each package in this folder, with this extension. `#` begins a comment there.
    Files { folder: &'static str, extension: &'static str },
}

const LISTS_KEY: &str = "permissions";

#[derive(Clone)]
pub struct PolicyPlace {
    compiled: PathBuf,
    pub guard: Option<Hooks>,
    /// With the path of their file or folder.
    own: Option<(&'static OwnRules, PathBuf)>,
    location: Location,
    /// Whether the host runs the hooks of the user's own manifest.
    has_hooks_elsewhere: bool,
}

/// What a host does about one rule.
#[derive(Clone, Copy, PartialEq)]
pub struct Hold {
    pub by_guard: bool,
    pub by_own_rule: bool,
}

/// `hooks` is the host's surface for a team's hooks, whose steps the guard needs too.
pub fn surface(host: &Table, site: &Site, hooks: &Surface) -> Surface {
    let has_files_here = !site.is_managed() || host.system_dir.is_some();
    let own = host.own_rules.filter(|_| has_files_here).map(|own| match own.place {
        // The lists stand in the settings that have the hooks, whichever those are in this scope.
        RulesPlace::Lists(path, _) => {
            (own, hooks.config_file().map_or_else(|| host.path(site, path), PathBuf::from))
        }
        RulesPlace::Files { folder, .. } => (own, host.path(site, folder)),
    });
    let place = PolicyPlace {
        compiled: site.policy(),
        guard: hooks.hooks.clone(),
        own,
        location: site.location,
        has_hooks_elsewhere: host.hooks.is_some(),
    };
    let is_guarded = place.guard.is_some();
    Surface {
        source: hooks.source,
        steps: hooks.steps.clone(),
        policy: Some(place),
        ..Surface::new(if is_guarded { SurfaceMode::Installed } else { SurfaceMode::Unsupported })
    }
}

impl PolicyPlace {
    pub(super) fn keep_places(&mut self, is_free: &dyn Fn(&Path) -> bool) {
        self.guard.take_if(|guard| !guard.is_folder() && !is_free(&guard.path));
        self.own.take_if(|(rules, path)| {
            matches!(rules.place, RulesPlace::Lists(..)) && !is_free(path)
        });
    }

    pub fn hold_of(&self, rule: &Rule, level: Level) -> Hold {
        Hold { by_guard: self.guard.is_some(), by_own_rule: self.own_rule(rule, level).is_some() }
    }

    fn own_rule(&self, rule: &Rule, level: Level) -> Option<String> {
        (self.own.as_ref()?.0.spell)(rule, level, self.location)
    }

    /// The file and the slot of an item in the host's own list, if its rules are kept in lists.
    pub fn list_item(&self, level: Level, text: &str) -> Option<Placement> {
        let (OwnRules { place: RulesPlace::Lists(_, format), .. }, path) = self.own.as_ref()?
        else {
            return None;
        };
        let fragment = format.item(&[LISTS_KEY, level.name()], text, json!(text));
        Some(Placement { path: path.clone(), fragment })
    }

    fn own_entries(&self, package: PackageId, policy: &Policy) -> Vec<Placement> {
        let spelled = Level::BOTH.into_iter().flat_map(|level| {
            let rules = policy.rules(level).iter();
            rules.filter_map(move |rule| Some((level, self.own_rule(rule, level)?)))
        });
        let Some((OwnRules { place: RulesPlace::Files { extension, .. }, .. }, folder)) = &self.own
        else {
            return spelled.filter_map(|(level, text)| self.list_item(level, &text)).collect();
        };
        let rules: String = spelled.map(|(_, text)| format!("\n{text}\n")).collect();
        let head = "# Written by `lwc agent sync`. Change the manifest's policy, not this file.";
        let path = folder.join(format!("lwc-{}.{extension}", package.name()));
        let fragment = Fragment::File { text: format!("{head}\n{rules}") };
        Vec::from_iter((!rules.is_empty()).then_some(Placement { path, fragment }))
    }

    /// What follows "without" for a host that has no guard here.
    fn lack_of_a_guard(&self) -> String {
        match (self.has_hooks_elsewhere, self.location) {
            (false, _) => "a guard, which leaves every call there unguarded: lwc knows no way to stop one",
            (true, Location::Personal) => "a guard of your own: these rules hold there only if the team's \
                manifest or ~/.lwc/agents.toml has a `[policy]` for it, whose guard reads them too",
            (true, Location::Managed) => "a guard, which leaves every call there unguarded: lwc knows no \
                file of the machine for its hooks",
            (true, Location::Local | Location::Global) => "a guard, which leaves every call there unguarded: no hook of a project runs. A `[policy]` in \
                ~/.lwc/agents.toml, even an empty one, installs a guard that holds a project's rules too",
        }
        .into()
    }
}

impl KeyedPlace for PolicyPlace {
    fn path(&self) -> &Path {
        &self.compiled
    }

    fn folder(&self) -> Option<&Path> {
        let (own, path) = self.own.as_ref()?;
        matches!(own.place, RulesPlace::Files { .. }).then_some(path)
    }

    fn spell(&self, wanted: &Wanted) -> Result<Spelling, Inexpressible> {
        let mut spelling = Spelling::default();
        let Content::Policy(policy) = &wanted.part.content else { return Ok(spelling) };
        // A folder needs only the guard for the root's policy: that finds the root's rules by itself.
        let is_the_roots = wanted.site.is_folder() && wanted.package.is_roots();
        spelling.is_there = is_the_roots;
        if !is_the_roots {
            let in_compiled = |fragment| Placement { path: self.compiled.clone(), fragment };
            let keys = [compiled::POLICIES_KEY, wanted.package.name()];
            spelling.entries.push(in_compiled(Format::Json.entry(&keys, compiled::table(policy))));
            spelling.entries.extend(self.own_entries(wanted.package, policy));
            let version = Format::Json.entry(&["version"], json!(compiled::VERSION));
            spelling.supports.push(in_compiled(version));
        }
        // One guard serves the policies of all packages, and says nothing of any of them.
        let owner = if is_the_roots { PackageId::TEAM.in_a_folder() } else { PackageId::LWC };
        if let Some(hooks) = &self.guard {
            let others =
                wanted.receivers.iter().filter_map(|it| it.policy.as_ref()?.guard.as_ref());
            let (name, not_for) = (kinds::POLICY.name, hooks.guests_among(others));
            let guard = hooks.entry(owner, name, &Hook::POLICY, not_for)?;
            let supports = hooks.supports(&guard);
            spelling.supports.extend([guard].into_iter().chain(supports));
        } else {
            spelling.losses.push(self.lack_of_a_guard());
        }
        Ok(spelling)
    }
}
