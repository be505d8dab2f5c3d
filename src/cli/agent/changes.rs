//! What a command that writes says by default: a line for each thing that changed, with the hosts
//! that share it, and then what to do next. `summary.rs` has the long form, with every file.

use std::collections::{BTreeMap, BTreeSet};

use super::present::Style;
use super::report::HostReport;
use super::screen::{PLAIN, Screen};
use super::summary::next_steps;
use crate::engine::{Action, Extent, Loss, Note, Request, State, Thing, Verb};
use crate::fragment::SurfaceKind;
use crate::package::{Kind, Package, PackageId, Part, whole_copy_path};
use crate::text::{and, some_of};

/// More notes of one sort than this are counted, not listed.
const MAX_ALIKE: usize = 3;

/// The positions of some reports.
type Hosts = BTreeSet<usize>;

pub fn changes(
    reports: &[HostReport],
    request: &Request,
    packages: &[Package],
    style: &Style,
) -> Screen {
    let mut brief = Brief { reports, request, screen: Screen::default() };
    let mut by_package = BTreeMap::<PackageId, BTreeMap<(Verb, &Thing), Hosts>>::new();
    for (position, report) in reports.iter().enumerate() {
        for (thing, verb) in &report.done.things {
            by_package
                .entry(thing.package)
                .or_default()
                .entry((*verb, thing))
                .or_default()
                .insert(position);
        }
    }
    for package in packages.iter().filter(|package| package.is_news()) {
        by_package.entry(package.id).or_default();
    }
    for (id, things) in &by_package {
        match (*id, packages.iter().find(|package| package.id == *id)) {
            (PackageId::LWC, _) => brief.own(things),
            (PackageId::TEAM, _) => brief.parts("", things),
            (_, package) => brief.package(*id, package, things),
        }
    }
    brief.rest(by_package.is_empty());
    style.notes.iter().for_each(|note| brief.screen.paragraph("", note));
    let has_changes = reports.iter().any(|report| !report.done.changes.is_empty());
    brief.notes();
    brief.losses(has_changes);
    let mut screen = brief.screen;
    if !request.dry_run {
        next_steps(&mut screen, reports, request, &style.further_steps);
    } else if has_changes && let Some(report) = reports.first() {
        let command = report.command("sync").replace("sync", style.verb);
        screen.paragraph("", &format!("Nothing was written. Run `{command}`."));
    }
    screen
}

/// A package's name, with its commit and its ref.
pub fn title(package: &Package) -> String {
    let Some(pin) = &package.pin else { return package.id.name().into() };
    let reference = pin.reference.as_ref().map(|reference| format!(" ({reference})"));
    format!("{} at {}{}", package.id.name(), pin.short_commit(), reference.unwrap_or_default())
}

/// Such as "14 Skills and 1 hook".
pub fn counted(surfaces: impl Iterator<Item = SurfaceKind>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    surfaces.for_each(|surface| *counts.entry(surface).or_default() += 1);
    let count = |(surface, count)| {
        Some(format!("{count} {}", Kind::of_surface(surface)?.nouns[usize::from(count > 1)]))
    };
    and(&counts.into_iter().filter_map(count).collect::<Vec<_>>())
}

/// Such as "the Skill deploy", or "6 servers (a, b, c, d and 2 more)".
pub fn named(surface: SurfaceKind, names: &[&str]) -> String {
    let nouns = Kind::of_surface(surface).map_or([surface.name(); 2], |kind| kind.nouns);
    match names {
        [] => format!("the {}", surface.name()),
        [name] => format!("the {} {name}", nouns[0]),
        _ => format!("{} {} ({})", names.len(), nouns[1], some_of(names)),
    }
}

/// A few hosts by name, and more by their number.
pub fn hosts(names: &[&str]) -> String {
    if names.len() > 3 { format!("{} hosts", names.len()) } else { and(names) }
}

/// Each distinct item with the hosts that it came with, in the order of first mention. A host's
/// items come in one run, so it is named once.
pub fn with_their_hosts<T: Clone + Ord>(
    mentions: impl IntoIterator<Item = (T, &'static str)>,
) -> Vec<(T, Vec<&'static str>)> {
    let (mut positions, mut groups) = (BTreeMap::new(), Vec::new());
    for (item, host) in mentions {
        let position = *positions.entry(item.clone()).or_insert_with(|| {
            groups.push((item, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(host);
    }
    groups.iter_mut().for_each(|(_, hosts)| hosts.dedup());
    groups
}

struct Brief<'b> {
    reports: &'b [HostReport<'b>],
    request: &'b Request,
    screen: Screen,
}

impl Brief<'_> {
    fn verb(&self, verb: Verb, is_lwcs_own: bool) -> &'static str {
        let [done, to_do] = match (verb, is_lwcs_own) {
            (Verb::Added, true) => ["Installed", "Would install"],
            (Verb::Updated, true) => ["Refreshed", "Would refresh"],
            (Verb::Removed, true) => ["Uninstalled", "Would uninstall"],
            (Verb::Added, false) => ["Added", "Would add"],
            (Verb::Updated, false) => ["Updated", "Would update"],
            (Verb::Removed, false) => ["Removed", "Would remove"],
        };
        if self.request.dry_run { to_do } else { done }
    }

    fn hosts(&self, positions: &Hosts) -> String {
        let mut names: Vec<_> =
            positions.iter().map(|position| self.reports[*position].target.name()).collect();
        names.dedup();
        hosts(&names)
    }

    fn with_location(&self, positions: &Hosts) -> String {
        let locations: BTreeSet<_> =
            positions.iter().map(|position| self.reports[*position].location.name()).collect();
        format!("{} ({})", self.hosts(positions), and(&Vec::from_iter(locations)))
    }

    fn own(&mut self, things: &BTreeMap<(Verb, &Thing), Hosts>) {
        for ((verb, _), positions) in things {
            let line =
                format!("{} lwc, for {}.", self.verb(*verb, true), self.with_location(positions));
            self.screen.paragraph("", &line);
        }
    }

    /// One line for the parts of a kind that fared alike in the same hosts.
    fn parts(&mut self, lead: &str, things: &BTreeMap<(Verb, &Thing), Hosts>) {
        let mut lines = BTreeMap::<_, Vec<&str>>::new();
        for ((verb, thing), positions) in things {
            let whole_copy = whole_copy_path(thing.package);
            if thing.name.as_deref() == Some(&whole_copy) {
                let line = format!("{} its files in {whole_copy}.", self.verb(*verb, false));
                self.screen.put(PLAIN, lead).line(PLAIN, &line);
                continue;
            }
            lines
                .entry((*verb, thing.surface, positions))
                .or_default()
                .extend(thing.name.as_deref());
        }
        for ((verb, surface, positions), names) in lines {
            let line = format!(
                "{} {}, for {}.",
                self.verb(verb, false),
                named(surface, &names),
                self.hosts(positions)
            );
            self.screen.put(PLAIN, lead).line(PLAIN, &line);
        }
    }

    /// `package` is `None` for one that the manifest no longer has.
    fn package(
        &mut self,
        id: PackageId,
        package: Option<&Package>,
        things: &BTreeMap<(Verb, &Thing), Hosts>,
    ) {
        let verbs: BTreeSet<_> = things.keys().map(|(verb, _)| *verb).collect();
        let name = package.map_or(id.name().into(), title);
        let moved_from = package
            .filter(|package| package.has_moved())
            .and_then(|package| package.earlier_pin.as_ref());
        let is_whole = |verb: Verb| match (verb, package) {
            (Verb::Added, Some(package)) => package.earlier_pin.is_none() || !package.is_news(),
            (Verb::Removed, Some(_)) => self.request.action == Action::Uninstall,
            (verb, _) => verb == Verb::Removed,
        };
        match (Vec::from_iter(verbs).as_slice(), moved_from) {
            ([verb], None) if is_whole(*verb) => {
                let all: Hosts = things.values().flatten().copied().collect();
                let parts = counted(things.keys().map(|(_, thing)| thing.surface));
                self.screen.line(
                    PLAIN,
                    &format!(
                        "{} {name}: {parts}, for {}.",
                        self.verb(*verb, false),
                        self.hosts(&all)
                    ),
                );
            }
            (verbs, _) => {
                // A plugin that lies elsewhere stays at its commit when only its marketplace moves.
                let from = moved_from
                    .filter(|old| !name.contains(old.short_commit()))
                    .map(|old| format!(", from {}", old.short_commit()))
                    .unwrap_or_default();
                let is_new = package.is_some_and(|it| it.is_news() && it.earlier_pin.is_none());
                let (verb, end) = match (verbs, is_new) {
                    ([], true) => (Verb::Added, "; no part is installed."),
                    ([], false) => (Verb::Updated, "; no part changes."),
                    _ => (Verb::Updated, ":"),
                };
                let line = format!("{} {name}{from}{end}", self.verb(verb, false));
                self.screen.paragraph("", &line);
                self.parts("  ", things);
            }
        }
        let is_news = |package: &&Package| {
            // A part can go although the pin stays, when this release refuses it. A note says why.
            let has_lost_a_part = things.keys().any(|(verb, thing)| {
                let is_it = |part: &Part| thing.name.as_deref() == Some(&part.name);
                *verb == Verb::Removed && !package.parts_on(thing.surface).any(is_it)
            });
            self.request.action == Action::Sync
                && (package.is_news() || package.pin.is_none() || has_lost_a_part)
        };
        package
            .filter(is_news)
            .into_iter()
            .flat_map(|package| &package.notes)
            .for_each(|note| self.screen.paragraph("  ", note));
    }

    /// For the hosts in which no part changed. `is_all`: there has been no line yet.
    fn rest(&mut self, is_all: bool) {
        let mut by_words = BTreeMap::<String, Hosts>::new();
        for (position, report) in self
            .reports
            .iter()
            .enumerate()
            .filter(|(_, report)| report.refusal.is_none() && report.done.things.is_empty())
        {
            let is_managed = report.status.as_ref().is_some_and(|status| status.is_managed);
            let files: Vec<_> =
                report.done.changes.iter().map(|change| report.display(&change.path)).collect();
            let words = match self.request.action {
                _ if !files.is_empty() && is_all => format!(
                    "{} {}",
                    if self.request.dry_run { "would change" } else { "changed" },
                    some_of(&files)
                ),
                _ if report.state() == State::Newer => {
                    "written by a newer lwc, and left alone".into()
                }
                Action::Refresh if !is_managed && report.state() != State::Installed => {
                    format!("not installed; run `{}`", report.command("install"))
                }
                Action::Install => "installed, nothing to change".into(),
                _ if !is_all => continue,
                Action::Uninstall => "nothing to remove".into(),
                Action::Refresh | Action::Sync => "up to date".into(),
            };
            by_words.entry(words).or_default().insert(position);
        }
        for (words, positions) in by_words {
            self.screen.paragraph("", &format!("{}: {words}.", self.with_location(&positions)));
        }
    }

    /// A note about a shared file comes with each host that reads it, and is said once.
    fn notes(&mut self) {
        let mut by_sort = BTreeMap::<_, Vec<String>>::new();
        for report in self.reports.iter().filter(|report| report.refusal.is_none()) {
            let notes = report.done.notes.iter().filter(|note| !matches!(note, Note::Loss(_)));
            let sorted = notes.map(|note| (sort_of(note), report.sentence(note)));
            for (sort, sentence) in sorted.chain(report.other_profiles().map(|text| (None, text))) {
                let alike = by_sort.entry(sort).or_default();
                if alike.last() != Some(&sentence) && (sort.is_some() || !alike.contains(&sentence))
                {
                    alike.push(sentence);
                }
            }
        }
        for (sort, mut sentences) in by_sort {
            if sort.is_some() {
                sentences.sort();
                sentences.dedup();
            }
            let more = sort.filter(|_| sentences.len() > MAX_ALIKE).map(|sort| {
                format!("{} more {sort}; `--verbose` names them.", sentences.split_off(1).len())
            });
            sentences.iter().chain(&more).for_each(|sentence| self.note(sentence));
        }
    }

    /// A loss is spelt out when its part comes or changes. After that, one line stands for many.
    fn losses(&mut self, has_changes: bool) {
        let reports = self.reports.iter().filter(|report| report.refusal.is_none());
        let hosts_by_loss = with_their_hosts(reports.flat_map(|report| {
            report.done.notes.iter().filter_map(|note| match note {
                Note::Loss(loss) => Some((loss, report.target.name())),
                _ => None,
            })
        }));
        let things = self.reports.iter().flat_map(|report| report.done.things.keys());
        let changed: BTreeSet<_> =
            things.filter_map(|thing| Some((thing.surface, thing.name.as_deref()?))).collect();
        let is_news = |loss: &Loss| match loss.extent {
            // A part that no host takes changes only the lock.
            Extent::Whole(_) => has_changes,
            Extent::Without(_) if loss.surface == SurfaceKind::Instructions => has_changes,
            Extent::Without(_) => {
                loss.parts.iter().any(|part| changed.contains(&(loss.surface, part.as_str())))
            }
        };
        let (mut shown, mut known): (Vec<_>, Vec<_>) =
            hosts_by_loss.into_iter().partition(|(loss, _)| is_news(loss));
        if known.len() <= MAX_ALIKE {
            shown.append(&mut known);
        }
        shown.iter().for_each(|(loss, hosts)| self.note(&loss.sentence(hosts, true)));
        if !known.is_empty() {
            self.note("Some hosts get less of parts that did not change; `--verbose` says what.");
        }
    }

    fn note(&mut self, sentence: &str) {
        self.screen.put(PLAIN, "note: ").continue_paragraph(6, sentence);
    }
}

/// How notes that come by the hundred are counted.
fn sort_of(note: &Note) -> Option<&'static str> {
    match note {
        Note::Found(..) => Some("were there before, and uninstall will leave them"),
        Note::LeftAsFound(..) => Some("were there before the install, and stay"),
        Note::Shared(..) => Some("stay for other hosts"),
        Note::BackedUp { .. } => Some("backups are in the same folder"),
        Note::Loss(_) | Note::Advice(_) => None,
    }
}
