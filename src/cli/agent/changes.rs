//! What a command that writes says: a line for each thing that changed, with the hosts that share it,
//! then its notes, and then what to do next.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Form, Report};
use super::screen::{BOLD, PLAIN, Screen};
use super::words::{Detail, counted, effect, grouped, title};
use super::{diff, notes};
use crate::engine::{Action, Request, State, Thing, Verb};
use crate::package::{Package, PackageId, Part, whole_copy_path};
use crate::scope::Scope;

/// A brief report fits on a screen of this height, apart from what packages may run.
const MAX_LINES: usize = 40;
/// More packages than this that come or go together share a line.
const MAX_PACKAGE_LINES: usize = 3;

/// The positions of some hosts in the report.
type Hosts = BTreeSet<usize>;
/// What became of each of a package's parts, and in which hosts.
type Things<'r> = BTreeMap<(Verb, &'r Thing), Hosts>;

/// `lines_taken` is the number of lines that stderr gets.
pub fn screen(report: &Report, request: &Request, form: Form, lines_taken: usize) -> Screen {
    let is_synced = request.action == Action::Sync && report.done().next().is_some();
    let scopes = report.hosts.iter().filter(|_| is_synced).map(|host| host.scope);
    let setups =
        Vec::from_iter(BTreeSet::from_iter(scopes).into_iter().map(|it| report.engine.setup(it)));
    let packages = setups.iter().flat_map(|setup| setup.packages());
    let packages: Vec<_> = packages.collect();

    let named_scope = report.command.location.map(|it| report.engine.scope(it));
    let mut writer =
        Writer { report, request, named_scope, detail: form.detail, screen: Screen::default() };
    let by_package = things_by_package(report, &packages);
    writer.changes(&by_package, &packages);
    writer.unchanged_hosts();
    if form.detail == Detail::Verbose || form.shows_diff {
        writer.files(form);
    }
    let ending = writer.ending(form);
    let mut screen = writer.screen;
    let mut own_notes = Screen::default();
    report.notes.iter().for_each(|note| own_notes.paragraph("", note));

    // `status`, `list` and `--verbose` have what an earlier sync has said already.
    let is_idle = request.action == Action::Sync && !report.has_changes();
    if !is_idle || form.detail == Detail::Verbose {
        let is_told = |package: &&Package| {
            form.detail == Detail::Verbose
                || by_package.get(&package.id).is_some_and(|things| has_news(package, things))
        };
        let told: Vec<_> = packages.into_iter().filter(is_told).collect();
        let taken = lines_taken + screen.height() + own_notes.height() + 1 + ending.height();
        let room = MAX_LINES.saturating_sub(taken);
        notes::write(&mut screen, report, &told, form.detail, room);
    }
    screen.0 += &own_notes.0;
    if !ending.0.is_empty() {
        screen.gap();
        screen.0 += &ending.0;
    }
    screen
}

fn things_by_package<'r>(
    report: &'r Report,
    packages: &[&Package],
) -> BTreeMap<PackageId, Things<'r>> {
    let news = packages.iter().filter(|package| package.is_news());
    let mut by_package: BTreeMap<_, _> = news.map(|package| (package.id, Things::new())).collect();
    for (position, host) in report.hosts.iter().enumerate() {
        for (thing, verb) in &host.done.things {
            let things = by_package.entry(thing.package).or_default();
            things.entry((*verb, thing)).or_default().insert(position);
        }
    }
    by_package
}

/// A host without scoped rules gets a line of instructions for each, which is no part of its own.
fn is_a_part(thing: &Thing, packages: &[&Package]) -> bool {
    let package = packages.iter().find(|package| package.id == thing.package);
    package.is_none_or(|package| package.parts_on(thing.surface).next().is_some())
}

/// Whether the package's remarks may differ from those that the team has seen.
fn has_news(package: &Package, things: &Things) -> bool {
    // A part can go although the pin stays, when this release refuses it. A remark says why.
    let is_lost = |(verb, thing): &(Verb, &Thing)| {
        let is_it = |part: &Part| thing.name.as_deref() == Some(&part.name);
        *verb == Verb::Removed && !package.parts_on(thing.surface).any(is_it)
    };
    package.is_news() || package.pin.is_none() || things.keys().any(is_lost)
}

struct Writer<'w> {
    report: &'w Report<'w>,
    request: &'w Request,
    /// The scope that the command is about. Any other that it covers is named with the hosts.
    named_scope: Option<Scope>,
    detail: Detail,
    screen: Screen,
}

impl Writer<'_> {
    /// The first of the two words, or in a dry run the second.
    fn tense(&self, [done, to_do]: [&'static str; 2]) -> &'static str {
        if self.request.dry_run { to_do } else { done }
    }

    fn verb(&self, verb: Verb) -> &'static str {
        self.tense(match verb {
            Verb::Added => ["Added", "Would add"],
            Verb::Updated => ["Updated", "Would update"],
            Verb::Removed => ["Removed", "Would remove"],
        })
    }

    fn hosts(&self, positions: &Hosts) -> String {
        let elsewhere = |it: &usize| Some(self.report.hosts[*it].scope) != self.named_scope;
        if self.named_scope.is_some() && positions.iter().any(elsewhere) {
            return self.with_location(positions);
        }
        self.names(positions)
    }

    fn names(&self, positions: &Hosts) -> String {
        let mut names: Vec<_> =
            positions.iter().map(|it| self.report.hosts[*it].target.name()).collect();
        names.dedup();
        self.detail.hosts(&names)
    }

    fn with_location(&self, positions: &Hosts) -> String {
        let scopes: BTreeSet<_> = positions.iter().map(|it| self.report.hosts[*it].scope).collect();
        let scopes: Vec<_> = scopes.iter().map(Scope::name).collect();
        format!("{} ({})", self.names(positions), self.detail.list(&scopes))
    }

    fn changes(&mut self, by_package: &BTreeMap<PackageId, Things>, packages: &[&Package]) {
        let mut wholes = Vec::new();
        for (id, things) in by_package {
            // A package that the manifest no longer has is not among them.
            let package = packages.iter().copied().find(|package| package.id == *id);
            match (*id, self.verb_for_all(package, things)) {
                (PackageId::LWC, _) => self.own(things),
                (PackageId::TEAM | PackageId::PERSONAL, _) => self.parts("", things),
                (_, Some(verb)) => wholes.push((verb, *id)),
                (_, None) => {
                    self.changed_package(package.map_or(id.name().into(), title), package, things)
                }
            }
        }
        for (verb, ids) in grouped(wholes) {
            let on_one_line = if ids.len() > MAX_PACKAGE_LINES { ids.len() } else { 1 };
            for ids in ids.chunks(on_one_line) {
                let name = match (ids, packages.iter().find(|package| package.id == ids[0])) {
                    ([_], Some(package)) => title(package),
                    ([id], None) => id.name().into(),
                    _ => {
                        let names: Vec<_> = ids.iter().map(|id| id.name()).collect();
                        format!("{} packages ({})", ids.len(), self.detail.list(&names))
                    }
                };
                let things = || ids.iter().flat_map(|id| &by_package[id]);
                let parts =
                    things().map(|((_, thing), _)| *thing).filter(|it| is_a_part(it, packages));
                let parts = counted(parts.map(|thing| thing.surface));
                let hosts = self.hosts(&things().flat_map(|(_, hosts)| hosts).copied().collect());
                let what = if parts.is_empty() {
                    "; no part is installed".into()
                } else {
                    format!(": {parts}, for {hosts}")
                };
                self.screen.paragraph("", &format!("{} {name}{what}.", self.verb(verb)));
            }
        }
    }

    /// What became of a package that came or went as a whole, so that its parts need only be counted.
    fn verb_for_all(&self, package: Option<&Package>, things: &Things) -> Option<Verb> {
        if self.detail == Detail::Verbose {
            return None;
        }
        let Some((verb, _)) = things.keys().next() else {
            return package.filter(|it| it.earlier_pin.is_none()).map(|_| Verb::Added);
        };
        let is_whole = match (verb, package) {
            (Verb::Added, Some(package)) => package.earlier_pin.is_none() || !package.is_news(),
            (Verb::Removed, Some(_)) => self.request.action == Action::Uninstall,
            (verb, _) => *verb == Verb::Removed,
        };
        (is_whole && things.keys().all(|(other, _)| other == verb)).then_some(*verb)
    }

    fn own(&mut self, things: &Things) {
        for ((verb, _), positions) in things {
            let verb = self.tense(match verb {
                Verb::Added => ["Installed", "Would install"],
                Verb::Updated => ["Refreshed", "Would refresh"],
                Verb::Removed => ["Uninstalled", "Would uninstall"],
            });
            self.screen
                .paragraph("", &format!("{verb} lwc, for {}.", self.with_location(positions)));
        }
    }

    /// One line for the parts of a kind that fared alike in the same hosts. It is not wrapped, so
    /// that longer names and numbers add no line.
    fn parts(&mut self, lead: &str, things: &Things) {
        let mut lines = BTreeMap::<_, Vec<&str>>::new();
        for ((verb, thing), positions) in things {
            let whole_copy = whole_copy_path(thing.package);
            if thing.name.as_deref() == Some(&whole_copy) {
                let line = format!("{lead}{} its files in {whole_copy}.", self.verb(*verb));
                self.screen.line(PLAIN, &line);
            } else {
                let names = lines.entry((*verb, thing.surface, positions)).or_default();
                names.extend(thing.name.as_deref());
            }
        }
        for ((verb, surface, positions), names) in lines {
            let (parts, hosts) = (self.detail.parts(surface, &names), self.hosts(positions));
            self.screen.line(PLAIN, &format!("{lead}{} {parts}, for {hosts}.", self.verb(verb)));
        }
    }

    fn changed_package(&mut self, name: String, package: Option<&Package>, things: &Things) {
        let earlier = package.filter(|it| it.has_moved()).and_then(|it| it.earlier_pin.as_ref());
        // A plugin that lies elsewhere stays at its commit when only its marketplace moves.
        let earlier = earlier.map(|pin| pin.short_commit()).filter(|commit| !name.contains(commit));
        let from = earlier.map(|commit| format!(", from {commit}")).unwrap_or_default();
        let verb = match package {
            Some(package) if package.is_news() && package.earlier_pin.is_none() => Verb::Added,
            Some(_) => Verb::Updated,
            None => Verb::Removed,
        };
        let end = match (things.is_empty(), verb) {
            (true, Verb::Added) => "; no part is installed.",
            (true, _) => "; no part changes.",
            (false, _) => ":",
        };
        self.screen.paragraph("", &format!("{} {name}{from}{end}", self.verb(verb)));
        self.parts("  ", things);
    }

    /// Most of these go without saying once something has been said of other hosts.
    fn unchanged_hosts(&mut self) {
        let is_first = self.screen.0.is_empty();
        let mut by_words = BTreeMap::<String, Hosts>::new();
        for (position, host) in self.report.hosts.iter().enumerate() {
            let is_managed = host.status.as_ref().is_some_and(|status| status.is_managed);
            let files: Vec<_> = host.done.changes.iter().map(|it| host.display(&it.path)).collect();
            let words = match self.request.action {
                _ if host.refusal.is_some() || !host.done.things.is_empty() => continue,
                _ if !files.is_empty() && is_first => {
                    format!(
                        "{} {}",
                        self.tense(["changed", "would change"]),
                        self.detail.list(&files)
                    )
                }
                _ if host.state() == State::Newer => {
                    "written by a newer lwc, and left alone".into()
                }
                Action::Refresh if !is_managed && host.state() != State::Installed => {
                    format!("not installed; run `{}`", host.command("install"))
                }
                Action::Install => "installed, nothing to change".into(),
                _ if !is_first && (self.detail == Detail::Brief || !files.is_empty()) => continue,
                Action::Uninstall => "nothing to remove".into(),
                // An error, such as a Skill that cannot be read, may leave the hosts behind.
                Action::Refresh | Action::Sync if !self.report.engine.errors().is_empty() => {
                    continue;
                }
                Action::Refresh | Action::Sync => "up to date".into(),
            };
            by_words.entry(words).or_default().insert(position);
        }
        for (words, positions) in by_words {
            self.screen.paragraph("", &format!("{}: {words}.", self.with_location(&positions)));
        }
    }

    /// A file that hosts share is listed under the first of them.
    fn files(&mut self, form: Form) {
        for host in self.report.done().filter(|host| !host.done.changes.is_empty()) {
            self.screen.line(BOLD, &format!("{}:", host.title()));
            for change in &host.done.changes {
                if form.shows_diff {
                    diff::unified(host, change)
                        .lines()
                        .for_each(|line| self.screen.diff_line(line));
                } else {
                    let line = format!("  {:8} {}", effect(change), host.display(&change.path));
                    self.screen.line(PLAIN, &line);
                }
            }
        }
    }

    fn ending(&self, form: Form) -> Screen {
        let mut screen = Screen::default();
        match (self.request.dry_run, form.shows_diff, self.report.has_changes()) {
            (false, ..) => screen.steps("Next:", &self.next_steps()),
            (true, true, true) => {
                screen.line(PLAIN, "Nothing was written. An ellipsis stands for your own text.")
            }
            (true, true, false) => screen.line(PLAIN, "Nothing was written."),
            (true, false, true) => screen
                .paragraph("", &format!("Nothing was written. Run `{}`.", self.report.command)),
            (true, false, false) => {}
        }
        screen
    }

    fn next_steps(&self) -> Vec<String> {
        let mut changed = Vec::new();
        for host in self.report.done().filter(|host| host.needs_restart()) {
            push_new(&mut changed, host.target.name());
        }
        let mut steps = match changed.len() {
            0 => Vec::new(),
            1..=3 => vec![format!("Restart {}.", changed.join(", "))],
            _ => vec!["Restart the hosts that are running.".into()],
        };
        let mut said = BTreeSet::new();
        for host in self.report.done() {
            // The steps of one host are one item, unless a step ends in lines to copy.
            let mut own = host.steps_after_writing(self.request);
            own.retain(|step| said.insert((host.target.id(), step.clone())));
            let items = own.split_inclusive(|step| step.contains('\n'));
            for item in items {
                push_new(&mut steps, format!("{}: {}", host.target.name(), item.join(" ")));
            }
        }
        if matches!(self.request.action, Action::Install | Action::Sync) && !changed.is_empty() {
            steps.push("Run `lwc agent doctor` to check that it loads.".into());
        }
        [steps, self.report.further_steps.clone()].concat()
    }
}

/// A host has a report for each folder of a monorepo.
fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
