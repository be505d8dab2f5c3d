//! What keeps a file from working as meant, and can be seen without starting the host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::state::{PartStatus, State, Status};
use super::view::View;
use crate::engine::context::Engine;
use crate::engine::plan::{Change, PlacedFragment, Plan, Reach, ResolvedHost, is_users_file};
use crate::fragment::{Fragment, Location, SurfaceKind};
use crate::git::Mode;
use crate::package::PackageId;
use crate::package::lock::Lock;
use crate::package::{Package, Part};
use crate::scope::Scope;
use crate::targets::SurfaceMode;
use crate::targets::{AgentTarget, Files, Obstacle, Site, Source};

/// What doctor reports under `settings`, and install too.
pub fn obstacles(target: &dyn AgentTarget, site: &Site, status: &Status) -> Vec<Obstacle> {
    let own =
        status.fragments.iter().filter(|(placed, _)| !status.skipped.contains(&placed.surface));
    let own = own.map(|(placed, _)| (placed.surface, &placed.path));
    let parts =
        status.parts.iter().flat_map(|part| part.paths.iter().map(|path| (part.kind, path)));
    let is_parsed = |kind, path: &Path| kind != SurfaceKind::Skills || path.ends_with("SKILL.md");
    let strict = own.chain(parts).filter(|(kind, path)| {
        status.surfaces.get(*kind).rejects_byte_order_mark && is_parsed(*kind, path)
    });
    let strict: BTreeSet<_> = strict.map(|(_, path)| path).collect();
    let marked = strict
        .into_iter()
        .filter(|path| site.read(path).is_some_and(|bytes| bytes.starts_with(b"\xef\xbb\xbf")));
    let obstacle = |path: &Rc<Path>| {
        let cause = format!(
            "{} begins with a byte-order mark, so {} cannot read it",
            site.display(path),
            target.name()
        );
        let is_copy = status
            .parts
            .iter()
            .any(|part| part.kind == SurfaceKind::Skills && part.paths.contains(path));
        Obstacle::blocker(
            cause,
            format!("Save {} as UTF-8 without BOM.", if is_copy { "its source" } else { "it" }),
        )
    };
    // Adapters look for obstacles in the settings of users and projects, which the machine's outrank.
    let own = if site.is_managed() { Vec::new() } else { target.obstacles(site) };
    marked.map(obstacle).chain(own).collect()
}

/// Whole sentences, for a command that has made these changes for the target.
pub fn advice(
    engine: &Engine,
    view: &View,
    plan: &Plan,
    target: &dyn AgentTarget,
    status: &Status,
    changes: &[Change],
) -> Vec<String> {
    let site = &Site { files: plan, ..view.survey.site };
    let adviser = Adviser { view, plan, site, host: view.survey.host(target.id()) };
    // Approvals are among the next steps already.
    let blockers =
        obstacles(target, site, status).into_iter().filter(|obstacle| !obstacle.awaits_approval);
    let mut advice: Vec<_> =
        blockers.map(|obstacle| format!("{}. {}", obstacle.cause, obstacle.fix)).collect();
    advice.extend(adviser.hidden_files());
    let hooks = status.surfaces.get(SurfaceKind::Hooks).config_file();
    if changes.iter().any(|change| hooks.is_some_and(|hooks| change.path.starts_with(hooks))) {
        advice.extend(guards_lost_in_subfolders(target, site, status));
    }
    advice.extend(
        view.comparison
            .layout
            .packages
            .iter()
            .find_map(|package| adviser.doubled_instructions(*package)),
    );
    advice.extend(adviser.doubled_by_other_location(engine, status));
    advice.extend(adviser.servers_of_others());
    advice.extend(status.parts.iter().flat_map(|part| adviser.unkept_options(part)));
    advice.extend(adviser.first_policy(changes));
    advice.extend(adviser.ignored_by_git(changes));
    advice.extend(adviser.run_bits_unknown_to_git(changes));
    let unplaced = status.parts.iter().filter(|part| {
        part.state == State::Absent
            && part.inexpressible.is_none()
            && (!status.surfaces.get(part.kind).is_written()
                || status.surfaces.get(part.kind).mode == SurfaceMode::Unsupported)
    });
    let kinds: BTreeSet<_> = unplaced.map(|part| part.kind.name()).collect();
    advice.extend(kinds.into_iter().map(|kind| {
        format!("{} has no file for the manifest's `{kind}` at this location.", target.name())
    }));
    advice
}

pub fn has_guard(view: &View, host: &ResolvedHost) -> bool {
    let Some(setup) = view.survey.setup() else { return false };
    let id = host.target.id();
    let gives_one = |package: &Package| {
        let Some(skip) = setup.skip_for(id, package.id) else { return false };
        let is_given = |part: &&Part| part.is_for(id) && !skip.contains(&part.kind.surface);
        package.parts.iter().filter(is_given).any(|part| part.is_guard() || part.policy().is_some())
    };
    host.surfaces.get(SurfaceKind::Hooks).is_written() && setup.packages.iter().any(gives_one)
}

/// For a host that reads a project's hooks only in the folder where it starts.
pub fn guards_lost_in_subfolders(
    target: &dyn AgentTarget,
    site: &Site,
    status: &Status,
) -> Option<String> {
    let keeps_them = target.table().from_above.contains(&SurfaceKind::Hooks);
    (site.is_project() && status.has_guard && !keeps_them).then(|| {
        // One person's files are at the root alone.
        let folders = if site.is_personal() { "" } else { " or in one of its `folders`" };
        format!(
            "{} runs the guards only if it starts in the project's root{folders}.",
            target.name()
        )
    })
}

/// A file that git ignores moves nothing of the team's, and so can hide it from one person's host.
pub fn hidden_by_personal_file(view: &View, plan: &Plan, host: &ResolvedHost) -> Option<String> {
    let (layout, site) = (&view.comparison.layout, &view.survey.site);
    let is_wanted = |path: &Path| {
        host.resolve(plan, path).is_ok_and(|file| {
            layout.in_file(&file).any(|placed| placed.hosts.contains(host.position))
        })
    };
    let is_guarded = |source: &Source| {
        source.needs.iter().chain(&source.safeguard).any(|support| is_wanted(&support.path))
    };
    host.sources(SurfaceKind::Instructions).filter(|source| is_wanted(&source.path) && !is_guarded(source)).find_map(|source| {
        let hider = source.hidden_by.iter().find(|file| plan.exists(file) && !is_wanted(file) && plan.is_ignored(file))?;
        let (hider, hidden) = (site.display(hider), site.display(&source.path));
        Some(format!("Your {hider}, which git ignores, keeps it from reading {hidden}. Refer to {hidden} in that file."))
    })
}

struct Adviser<'a> {
    view: &'a View<'a>,
    plan: &'a Plan,
    site: &'a Site<'a>,
    host: &'a ResolvedHost,
}

fn is_block(placed: &&PlacedFragment) -> bool {
    matches!(placed.fragment(), Fragment::Block { .. })
}

impl Adviser<'_> {
    fn is_users(&self, path: &Path) -> bool {
        is_users_file(self.plan, path, Reach::All)
    }

    /// Whether the setting that makes a host read the source is part of the layout.
    fn is_supported(&self, host: &ResolvedHost, source: &Source) -> bool {
        source.needs.as_ref().is_some_and(|need| {
            self.view.comparison.layout.of(host).any(|placed| {
                *placed.path == need.path && placed.fragment().same_slot(&need.fragment)
            })
        })
    }

    /// Whether the manifest lists the file, whose text then stands in the others' too.
    fn is_copied_everywhere(&self, file: &Path) -> bool {
        let is_its_source = |part: &Part| part.source.as_deref() == Some(file);
        self.view.survey.setup().is_some_and(|setup| setup.parts().any(is_its_source))
    }

    /// A file that lwc makes can switch off the user's own, in hosts that read only the first.
    fn hidden_files(&self) -> Vec<String> {
        let blocks = self.view.comparison.layout.of(self.host).filter(is_block);
        let new_files: BTreeSet<_> =
            blocks.map(|placed| &*placed.path).filter(|path| !self.is_users(path)).collect();
        let mut hidden = BTreeMap::<_, Vec<_>>::new();
        for new in new_files {
            for other in self.view.survey.hosts.iter() {
                let is_newly_hidden = |source: &&Source| {
                    source.hidden_by.iter().any(|file| file == new)
                        && self.is_users(&source.path)
                        && !self.is_copied_everywhere(&source.path)
                        && !source.hidden_by.iter().any(|file| self.is_users(file))
                        && !self.is_supported(other, source)
                };
                if let Some(source) = other.sources(SurfaceKind::Instructions).find(is_newly_hidden)
                {
                    hidden
                        .entry((new, source.path.as_path()))
                        .or_default()
                        .push(other.target.name());
                }
            }
        }
        let sentence = |((new, old), hosts): ((&Path, &Path), Vec<&str>)| {
            let (new, old, hosts) =
                (self.site.display(new), self.site.display(old), hosts.join(", "));
            format!(
                "The new {new} hides {old} from {hosts}, where only the first is read. Copy what is needed there into {new}."
            )
        };
        hidden.into_iter().map(sentence).collect()
    }

    fn doubled_instructions(&self, package: PackageId) -> Option<String> {
        let layout = &self.view.comparison.layout;
        let is_its_block =
            |placed: &PlacedFragment| is_block(&placed) && placed.purpose.package == package;
        self.plan
            .receipts
            .install(&self.host.id(package))
            .filter(|install| !install.skip.contains(&SurfaceKind::Instructions))?;
        let is_read = |source: &&Source| match source.needs {
            Some(_) => self.is_supported(self.host, source),
            None => !source.hidden_by.iter().any(|file| self.plan.exists(file)),
        };
        let reading = self.host.surfaces.get(SurfaceKind::Instructions).readings.first()?;
        let read = reading
            .sources
            .iter()
            .filter(is_read)
            .filter_map(|source| self.host.resolve(self.plan, &source.path).ok());
        let read: BTreeSet<_> = read
            .filter(|file| layout.in_file(file).any(is_its_block))
            .map(|file| self.site.display(&file))
            .collect();
        (read.len() > 1).then(|| {
            let files = Vec::from_iter(read).join(" and ");
            format!("{} may get the instructions more than once: it reads {files}, which other hosts need.", self.host.target.name())
        })
    }

    fn doubled_by_other_location(&self, engine: &Engine, status: &Status) -> Option<String> {
        let target = self.host.target;
        let other = engine
            .site(if self.site.is_project() { Location::Global } else { Location::Local })
            .ok()?;
        let mut installs = self
            .plan
            .receipts
            .installs
            .iter()
            .filter(|install| install.id.is_at(other.location, other.root));
        let recorded = installs.find(|install| {
            install.id.target == target.id() && install.id.package == PackageId::LWC
        });
        let in_lock = || {
            (other.is_committed())
                .then(|| Lock::peek(other.root).installs.remove(&(target.id(), PackageId::LWC)))?
        };
        let skipped = recorded.map(|install| install.skip.clone()).or_else(in_lock)?;
        let theirs = target.surfaces(&other);
        let is_doubled = |kind: &SurfaceKind| {
            let readings =
                [&*status.surfaces, &theirs].map(|surfaces| surfaces.get(*kind).readings.first());
            !skipped.contains(kind)
                && !status.skipped.contains(kind)
                && readings.iter().all(|reading| reading.is_some_and(|reading| !reading.keeps_one))
        };
        let doubled =
            [SurfaceKind::Instructions, SurfaceKind::Skills].into_iter().filter(is_doubled);
        let doubled: Vec<_> = doubled.map(SurfaceKind::name).collect();
        (!doubled.is_empty()).then(|| format!(
            "{} has lwc in both locations, so in this project its model gets lwc's {} twice. `--skip {}` in one of them avoids that.",
            target.name(), doubled.join(" and "), doubled.join(",")
        ))
    }

    /// Servers that the host gets from a file that it shares, although they are not for it.
    fn servers_of_others(&self) -> Option<String> {
        let (servers, layout) = (self.host.surfaces.servers()?, &self.view.comparison.layout);
        let files = servers
            .also_loads
            .iter()
            .chain([&servers.path])
            .filter_map(|path| self.host.resolve(self.plan, path).ok());
        let entries: Vec<_> = files
            .flat_map(|file| layout.in_file(&file))
            .filter(|placed| {
                placed.surface == SurfaceKind::Mcp && placed.purpose.recogniser.is_some()
            })
            .collect();
        let own: BTreeSet<_> = entries
            .iter()
            .filter(|placed| placed.hosts.contains(self.host.position))
            .map(|placed| &placed.purpose.name)
            .collect();
        let strays = entries.iter().filter(|placed| !own.contains(&placed.purpose.name));
        let strays: BTreeMap<_, _> =
            strays.map(|placed| (format!("`{}`", placed.purpose.parts[0]), &placed.path)).collect();
        let file = self.site.display(strays.values().next()?);
        let names = Vec::from_iter(strays.into_keys()).join(", ");
        Some(format!(
            "{} ({}) reads {file} too, and so gets {names}, which is there for other hosts.",
            self.host.target.name(),
            self.host.target.id()
        ))
    }

    /// What the host cannot keep of a server: a limit, for which it goes without, or a setting.
    fn unkept_options(&self, part: &PartStatus) -> Vec<String> {
        let (Some(servers), Some(server)) = (self.host.surfaces.servers(), &part.server) else {
            return Vec::new();
        };
        let (host, name) = (self.host.target.name(), &part.name);
        let Some(why) = &part.inexpressible else {
            let remarks = servers.remarks(server).into_iter().filter(|_| part.is_due);
            return remarks.map(|remark| format!("For `{name}`, {host} {remark}.")).collect();
        };
        if !why.is_limit && part.package == PackageId::TEAM {
            return Vec::new();
        }
        let mut note =
            format!("The server `{name}` is left out: {host} {}. {}.", why.cause, why.fix);
        let layout = &self.view.comparison.layout;
        let has_copy = |path: &&PathBuf| {
            self.host.resolve(self.plan, path).is_ok_and(|file| {
                layout.in_file(&file).any(|placed| placed.purpose.parts.contains(name))
            })
        };
        let is_there = self.host.resolve(self.plan, &servers.path).is_ok_and(|file| {
            matches!(self.plan.find(&file, &servers.slot(name, Value::Null)), Ok(Some(_)))
        });
        if let Some(file) =
            servers.also_loads.iter().find(has_copy).or(is_there.then_some(&servers.path))
        {
            note += &format!(
                " It loads the one in {} anyway, so the limit does not hold there.",
                self.site.display(file)
            );
        }
        vec![note]
    }

    fn first_policy(&self, changes: &[Change]) -> Option<String> {
        let is_new =
            |change: &Change| change.before.is_none() && change.path == self.site.scope.policy();
        (self.site.is_committed() && changes.iter().any(is_new)).then(|| {
            "Everyone must upgrade to lwc 0.3 before this policy is committed: with an older lwc, or \
             none, the guard blocks every call."
                .into()
        })
    }

    fn ignored_by_git(&self, changes: &[Change]) -> Option<String> {
        let git = self.plan.repository.as_ref().filter(|_| self.site.is_committed())?;
        let written =
            changes.iter().filter(|change| change.after.is_some()).map(|change| &*change.path);
        let is_meant = self.view.survey.setup().is_some_and(|setup| setup.manifest.ignores_copies);
        let is_a_copy = |file: &Path| {
            self.view
                .comparison
                .layout
                .in_file(file)
                .any(|placed| !placed.is_lwcs_own() && placed.fragment().is_whole_file())
        };
        // The rule for a personal file goes in the same command that gives the file to the team.
        let may_be_lwcs_rule = Scope::new(Location::Personal, self.site.root).manifest().exists();
        let is_ignored = |file: &Path| {
            git.ignores(file, false) && (!may_be_lwcs_rule || git.has_shared_rule_against(file))
        };
        let ignored = self
            .some_of(written.filter(|file| !(is_meant && is_a_copy(file)) && is_ignored(file)))?;
        Some(format!(
            "git ignores {ignored}, so a clone will not have it. Change the rule, or commit it with `git add --force`."
        ))
    }

    /// Where the disk has no run bits, git adds a new file without one, and a teammate cannot run it.
    fn run_bits_unknown_to_git(&self, changes: &[Change]) -> Option<String> {
        let git = self.plan.repository.as_ref().filter(|_| self.site.is_committed())?;
        let is_a_program = |placed: &PlacedFragment| matches!(placed.fragment(), Fragment::Copy(copy) if copy.executable);
        let programs = changes
            .iter()
            .map(|change| &*change.path)
            .filter(|file| self.view.comparison.layout.in_file(file).any(is_a_program));
        let files = self
            .some_of(programs.filter(|file| {
                !git.keeps_run_bits() && git.mode(file) != Some(Mode::Executable)
            }))?;
        Some(format!("git sees no run bits here, so add {files} with `git add --chmod=+x`."))
    }

    /// The first few by name, and how many more.
    fn some_of<'f>(&self, mut files: impl Iterator<Item = &'f Path>) -> Option<String> {
        let shown: Vec<_> = files.by_ref().take(5).map(|file| self.site.display(file)).collect();
        let more = Some(files.count())
            .filter(|count| *count > 0)
            .map(|count| format!(" and {count} more"));
        (!shown.is_empty()).then(|| shown.join(", ") + &more.unwrap_or_default())
    }
}
