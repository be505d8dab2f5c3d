//! Holds the inventory against the policies in reach, and against one from outside the project.

use std::path::PathBuf;

use super::places::Place;
use super::{At, Audit, Finding, subject};
use crate::edit::Draft;
use crate::fragment::{Fragment, SurfaceKind};
use crate::inventory::{Content, Item, LwcHook};
use crate::meaning::{Fit, Language, keys_added};
use crate::package::accepted::Check;
use crate::package::hook::{Event, Hook};
use crate::package::lock::{self, Holding};
use crate::package::manifest::{self, Dependency};
use crate::package::{self, compiled_policy};
use crate::policy::address::names_source;
use crate::policy::{Level, Policy};
use crate::supply::allows_server;
use crate::targets::{self, AgentTarget, ItemKind};

/// A policy that the project cannot waive.
pub struct OuterPolicy {
    pub policy: Policy,
    /// Its file, as a message names it.
    pub origin: String,
}

impl Audit<'_> {
    pub(super) fn policies(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (position, place) in self.places.iter().enumerate() {
            // The user's policy holds in the project too.
            for (package, policy) in place.policies() {
                let origin =
                    compiled_policy::origin(place.site.environment, place.site.scope, package);
                for within in 0..=position {
                    findings.extend(self.outside_of(policy, &origin, within, package));
                }
                findings.extend(self.lacking_packages(policy, &origin, place));
            }
            findings.extend(self.dropped_guards(place));
        }
        if let Some(OuterPolicy { policy, origin }) = &self.request.policy {
            let outside = (0..self.places.len())
                .flat_map(|within| self.outside_of(policy, origin, within, ""));
            // What a monorepo's root has holds in its folders too, and is audited there.
            let roots = self.places.iter().take(1).filter(|place| !place.site.is_folder());
            let lacking = roots.flat_map(|place| {
                self.lacking_rules(policy, origin, place)
                    .into_iter()
                    .chain(self.lacking_packages(policy, origin, place))
            });
            findings.extend(
                outside.chain(lacking).map(|finding| Finding { is_accepted: false, ..finding }),
            );
        }
        findings
    }

    /// The servers and packages of one place that the policy does not list. That of `own_package`
    /// does not limit where that package comes from.
    fn outside_of(
        &self,
        policy: &Policy,
        origin: &str,
        within: usize,
        own_package: &str,
    ) -> Vec<Finding> {
        let (place, fix) = (&self.places[within], "Remove it, or have the policy changed");
        let mut findings = Vec::new();
        for (item, at) in self.items().filter(|(item, _)| item.site == within) {
            if matches!(&item.content, Content::Server(server) if !place.is_lwcs_own(server) && !allows_server(policy, server))
            {
                let detail = format!("{} is not among the `servers` of {origin}", subject(item));
                findings.push(self.finding(Check::NOT_ALLOWED, at, detail, fix));
            }
        }
        let Some(patterns) = &policy.sources else { return findings };
        for source in place.sources(self).into_iter().filter(|source| source.package != own_package)
        {
            if !patterns.iter().any(|pattern| names_source(pattern, source.url)) {
                let detail = format!(
                    "the package `{}` comes from {}, which is not among the `sources` of {origin}",
                    source.package, source.url
                );
                findings.push(self.finding(
                    Check::NOT_ALLOWED,
                    At::line(&source.file, source.line),
                    detail,
                    fix,
                ));
            }
        }
        findings
    }

    /// Only what `sync` has compiled is in force, and only on a host that has the guard.
    fn lacking_rules(&self, policy: &Policy, origin: &str, place: &Place) -> Vec<Finding> {
        let file = place.real_root.join(manifest::PATH);
        let missing = |detail: String, fix: &str| {
            self.finding(Check::POLICY_MISSING, At::line(&file, 1), detail, fix)
        };
        let mut findings = Vec::new();
        for level in Level::BOTH {
            for rule in policy.rules(level) {
                let as_strict = Level::BOTH.into_iter().filter(|own| *own >= level);
                let mut in_force = as_strict
                    .flat_map(|own| place.compiled.iter().flat_map(move |(_, it)| it.rules(own)));
                if !in_force.any(|own| own.pattern == rule.pattern) {
                    let detail = format!(
                        "`{}` of `{}` in {origin} is not in force here",
                        rule.text,
                        level.name()
                    );
                    findings.push(missing(
                        detail,
                        "Add it to the manifest's `[policy]`, and run `lwc agent sync`",
                    ));
                }
            }
        }
        if findings.is_empty() && policy.deny.len() + policy.ask.len() > 0 {
            for host in self
                .hosts_with_hooks(place)
                .filter(|host| !self.has_the_policys_guard(place, *host))
            {
                findings.push(missing(
                    format!("{} has no guard for the rules of {origin}", host.name()),
                    "Run `lwc agent sync`",
                ));
            }
        }
        findings
    }

    fn hosts_with_hooks<'p>(
        &'p self,
        place: &'p Place,
    ) -> impl Iterator<Item = &'static dyn AgentTarget> + 'p {
        let is_listed =
            |host: &&dyn AgentTarget| place.manifest.as_ref().is_some_and(|it| it.lists(host.id()));
        let takes_hooks = |host: &&dyn AgentTarget| {
            host.surfaces(&place.site).get(SurfaceKind::Hooks).hooks.is_some()
        };
        self.hosts.iter().copied().filter(is_listed).filter(takes_hooks)
    }

    fn has_the_policys_guard(&self, place: &Place, host: &dyn AgentTarget) -> bool {
        let is_it = |item: &Item| match &item.content {
            Content::Hook(Some(LwcHook::Named(line))) => {
                line.hook == Hook::POLICY && !line.not_for.iter().any(|id| id == host.id())
            }
            Content::Opaque => {
                item.kind == ItemKind::Hook && item.file.text().contains("\"--policy\"")
            }
            _ => false,
        };
        self.items().any(|(item, _)| {
            item.file.path.starts_with(&place.real_root)
                && item.reader(host).is_some()
                && is_it(item)
        })
    }

    fn lacking_packages(&self, policy: &Policy, origin: &str, place: &Place) -> Vec<Finding> {
        let file = place.real_root.join(manifest::PATH);
        let lack = |pattern: &String| {
            let pin = place
                .lock
                .pins
                .iter()
                .find(|pin| pin.git.as_ref().is_some_and(|url| names_source(pattern, url)));
            let dependencies = place.manifest.iter().flat_map(|manifest| &manifest.dependencies);
            let table = pin.and_then(|pin| {
                dependencies.into_iter().find(|it| it.id() == pin.parent.unwrap_or(pin.package))
            });
            let (line, cause) = match pin.zip(table) {
                None => (1, "the manifest and the lock have no such package".into()),
                Some((pin, table)) => (table.line, self.shortfall(place, pin, table)?),
            };
            let detail = format!("{origin} requires `{pattern}`, and {cause}");
            Some(self.finding(
                Check::POLICY_MISSING,
                At::line(&file, line),
                detail,
                "Add it for every host with `lwc agent add`",
            ))
        };
        policy.require.iter().filter_map(lack).collect()
    }

    /// Why a required package does not guard every host, as far as the lock tells what it has.
    fn shortfall(&self, place: &Place, pin: &lock::Pin, table: &Dependency) -> Option<String> {
        let has = |surface| {
            place.lock.parts.iter().any(|it| it.package == pin.package && it.surface == surface)
        };
        let is_compiled = place.compiled.iter().any(|(name, _)| name == pin.package.name());
        let skips_hooks =
            place.manifest.as_ref().is_some_and(|it| it.skip.contains(&SurfaceKind::Hooks));
        let is_left_out = |host: &&dyn AgentTarget| {
            skips_hooks
                || table.hosts.as_ref().is_some_and(|hosts| !hosts.iter().any(|id| id == host.id()))
        };
        let is_its_own =
            |entry: &&lock::Place| entry.holders.iter().any(|(_, package)| *package == pin.package);
        if has(SurfaceKind::Policy) && !is_compiled {
            Some(format!("{} lacks its policy", place.site.display(&place.site.policy())))
        } else if let Some(host) =
            self.hosts_with_hooks(place).find(is_left_out).filter(|_| has(SurfaceKind::Hooks))
        {
            Some(format!("{} does not get its hooks", host.name()))
        } else {
            let entry = self.dropped_entries(place).into_iter().find(is_its_own)?;
            Some(format!("{} lacks an entry of it", entry.path))
        }
    }

    /// The entries of hooks and policies that the lock lists, and their files no longer have as
    /// lwc wrote them.
    fn dropped_entries<'p>(&self, place: &'p Place) -> Vec<&'p lock::Place> {
        let mut drafts = std::collections::HashMap::new();
        let is_dropped = |entry: &&'p lock::Place| {
            let Holding::Slot(record) = &entry.content else { return false };
            let draft = drafts.entry(&entry.path).or_insert_with(|| {
                place.site.read(&place.site.root.join(&entry.path)).map(Draft::new)
            });
            let Some(Ok(Some(found))) = draft.as_mut().map(|it| it.find(&record.fragment)) else {
                return true;
            };
            let file = place.site.root.join(&entry.path);
            let setting = |format, keys: &[String]| place.site.files.setting(&file, format, keys);
            let language = Language::of(&record.fragment, &file, false);
            // The lock does not say what an entry of the user's held.
            !entry.is_adopted
                && (record.fit(&found.held, language) == Fit::None
                    || !keys_added(&record.fragment, &found.held, &setting).is_empty())
        };
        let is_audited = |entry: &&lock::Place| {
            [SurfaceKind::Hooks, SurfaceKind::Policy].contains(&entry.surface)
                && entry
                    .holders
                    .iter()
                    .any(|(id, _)| self.hosts.iter().any(|host| host.id() == *id))
        };
        place.lock.places.iter().filter(is_audited).filter(is_dropped).collect()
    }

    fn dropped_guards(&self, place: &Place) -> Vec<Finding> {
        let is_a_guard = |entry: &&lock::Place| {
            let events = entry
                .holders
                .iter()
                .filter_map(|(id, _)| targets::find(id)?.hook_dialect())
                .map(|it| it.events[Event::BeforeTool as usize]);
            let is_under = |event: &str| matches!(&entry.content, Holding::Slot(record) if matches!(&record.fragment, Fragment::Item { keys, .. } if keys.iter().any(|key| key == event)));
            let is_the_teams =
                |part: &package::Part| part.is_guard() && entry.name.as_deref() == Some(&part.name);
            entry.surface == SurfaceKind::Policy
                || events.into_iter().any(is_under)
                || place.manifest.iter().flat_map(|it| &it.parts).any(is_the_teams)
        };
        let finding = |entry: &lock::Place| {
            let what = match entry.name.as_ref().filter(|_| entry.surface == SurfaceKind::Hooks) {
                Some(name) => format!("the guard `{name}`"),
                None => "an entry of the policy".into(),
            };
            let file = place.real_root.join(&entry.path);
            self.finding(
                Check::GUARD_OFF,
                At::line(&file, 1),
                format!("lacks {what} as the lock lists it"),
                "Undo the change, or run `lwc agent sync --locked` to see it",
            )
        };
        self.dropped_entries(place).into_iter().filter(is_a_guard).map(finding).collect()
    }
}

/// Where the manifest or the lock says that a package comes from.
struct Source<'p> {
    package: &'p str,
    url: &'p str,
    file: PathBuf,
    line: usize,
}

impl Place<'_> {
    /// Those in force, and the manifest's own if `sync` has yet to compile it.
    fn policies(&self) -> impl Iterator<Item = (&str, &Policy)> {
        let written =
            self.manifest.iter().flat_map(|it| &it.parts).filter_map(package::Part::policy);
        let compiled = self.compiled.iter().map(|(package, policy)| (package.as_str(), policy));
        compiled.chain(written.map(|policy| (package::PackageId::TEAM.name(), policy)))
    }

    /// The lock also has the packages that others bring.
    fn sources(&self, audit: &Audit) -> Vec<Source<'_>> {
        let tables = self.manifest.iter().flat_map(|manifest| &manifest.dependencies);
        let mut sources: Vec<_> = tables
            .filter_map(|table| {
                Some(Source {
                    package: &table.name,
                    url: table.git.as_ref()?,
                    file: self.real_root.join(manifest::PATH),
                    line: table.line,
                })
            })
            .collect();
        let file = self.real_root.join(lock::PATH);
        for pin in &self.lock.pins {
            if let Some(url) =
                pin.git.as_ref().filter(|url| !sources.iter().any(|it| it.url == *url))
            {
                let line = audit.window.file(&file).map_or(1, |file| file.line_with(url));
                sources.push(Source { package: pin.package.name(), url, file: file.clone(), line });
            }
        }
        sources
    }
}
