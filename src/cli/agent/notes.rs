//! The notes of a command that writes: what packages may run, what became of the user's files, and what
//! was left out.
//!
//! A large package has hundreds of things that were left out or that some host gets less of. Where
//! they do not fit, those with one cause share a sentence, and `--verbose` has each.

use std::collections::{BTreeMap, BTreeSet};

use super::report::Report;
use super::screen::{PLAIN, Screen};
use super::words::{Detail, counted, grouped};
use crate::engine::{Extent, Loss, Note};
use crate::fragment::SurfaceKind;
use crate::package::{Package, RemarkSort};
use crate::text::{and, some_of};

/// More notes of one sort on the user's files than this are counted, not listed.
const MAX_ALIKE: usize = 3;
/// So few notes on what was left out are shown in full, however long the report is.
const MAX_UNGROUPED: usize = 8;
/// What was left out gets this many lines even in a report that is long for other reasons.
const MIN_ROOM: usize = 10;

type Losses<'r> = Vec<(&'r Loss, Vec<&'static str>)>;

/// `room` is the number of lines that a brief report has left.
pub fn write(
    screen: &mut Screen,
    report: &Report,
    packages: &[&Package],
    detail: Detail,
    room: usize,
) {
    // With several packages, a remark must say whose it is.
    let remarks = packages.iter().flat_map(|package| {
        let lead =
            if packages.len() > 1 { format!("{}: ", package.id.name()) } else { String::new() };
        package.notes.iter().map(move |remark| (&remark.sort, format!("{lead}{}", remark.sentence)))
    });
    let (allowed, left): (Vec<_>, Vec<_>) =
        remarks.partition(|(sort, _)| **sort == RemarkSort::Allowed);
    allowed.iter().for_each(|(_, sentence)| screen.paragraph("  ", sentence));

    let mut always = on_files(report, detail);
    let has_a_fix =
        |sort: &RemarkSort| matches!(sort, RemarkSort::OfParts { fix, .. } if !fix.is_empty());
    if report.command.verb != "add" && left.iter().any(|(sort, _)| has_a_fix(sort)) {
        always.push("Options for a package go to `lwc agent add NAME`.".into());
    }
    let room = room.saturating_sub(height(&always)).max(MIN_ROOM);
    let losses = losses(report, detail);
    let of_losses = losses.iter().map(|(loss, hosts)| detail.loss(loss, hosts));
    let mut notes: Vec<_> =
        left.into_iter().map(|(_, sentence)| sentence).chain(of_losses).collect();
    if detail == Detail::Brief && notes.len() > MAX_UNGROUPED && height(&notes) > room {
        notes = fitted(by_cause(packages, &losses), room);
    }
    notes.iter().chain(&always).for_each(|note| put(screen, note));
}

fn put(screen: &mut Screen, note: &str) {
    screen.put(PLAIN, "note: ").continue_paragraph(6, note);
}

fn height(notes: &[String]) -> usize {
    let mut screen = Screen::default();
    notes.iter().for_each(|note| put(&mut screen, note));
    screen.height()
}

/// The first notes that fit in `room`, and a line that leads to the rest.
fn fitted(mut notes: Vec<String>, room: usize) -> Vec<String> {
    let mut lines = 1;
    let fits = |note: &&String| {
        lines += height(std::slice::from_ref(note));
        lines <= room
    };
    let more = notes.split_off(notes.iter().take_while(fits).count()).len();
    let more = if more == 0 { String::new() } else { format!("And {more} more. ") };
    notes.push(format!("{more}`lwc agent sync --verbose` has every note in full."));
    notes
}

/// One sentence for each cause. What a user can get back by an option comes first.
fn by_cause(packages: &[&Package], losses: &Losses) -> Vec<String> {
    let (mut of_parts, mut others) = (Vec::new(), Vec::new());
    for package in packages {
        for remark in &package.notes {
            match &remark.sort {
                RemarkSort::Allowed => {}
                RemarkSort::OfParts { cause, parts, fix } => {
                    of_parts.extend(parts.iter().map(|part| ((cause, fix), (package.id, part))));
                }
                RemarkSort::Other => others.push((&remark.sentence, package.id.name())),
            }
        }
    }
    let mut of_parts = grouped(of_parts);
    of_parts.sort_by_key(|((_, fix), parts)| (fix.is_empty(), std::cmp::Reverse(parts.len())));
    let mut notes = Vec::new();
    for ((cause, fix), parts) in of_parts {
        let names: Vec<_> = parts.into_iter().map(|(_, name)| name).collect();
        notes.push(format!("{cause}: {}. {fix}", some_of(&names)).trim_end().into());
    }
    notes.extend(losses_by_surface(losses));
    let others = grouped(others).into_iter();
    notes.extend(others.map(|(sentence, names)| format!("{}: {sentence}", some_of(&names))));
    notes
}

/// A sentence for each reason why hosts go without parts, and one for all that they get less of.
fn losses_by_surface(losses: &Losses) -> Vec<String> {
    let mut whole = BTreeMap::<_, (BTreeSet<&String>, BTreeSet<&str>)>::new();
    let (mut lessened, mut lost_things) = (BTreeSet::new(), Vec::new());
    for (loss, hosts) in losses {
        match &loss.extent {
            Extent::Whole(why) => {
                let (all_parts, all_hosts) = whole.entry((loss.surface, why)).or_default();
                all_parts.extend(&loss.parts);
                all_hosts.extend(hosts);
            }
            Extent::Without(lost) => {
                lessened.extend(loss.parts.iter().map(|part| (loss.surface, part)));
                lost_things.extend(
                    lost.iter().flat_map(|it| loss.parts.iter().map(move |part| (it, part))),
                );
            }
        }
    }
    let mut sentences = Vec::new();
    for ((surface, why), (parts, hosts)) in whole {
        let parts = counted(parts.iter().map(|_| surface));
        let hosts = and(&Vec::from_iter(hosts));
        sentences.push(format!("Left out for {hosts}: {parts}. The host {why}."));
    }
    if !lessened.is_empty() {
        let mut lost = grouped(lost_things);
        lost.sort_by_key(|(_, parts)| std::cmp::Reverse(parts.len()));
        let lost: Vec<_> = lost.into_iter().map(|(thing, _)| thing).collect();
        let parts = counted(lessened.into_iter().map(|(surface, _)| surface));
        sentences.push(format!("Some hosts get {parts} without {}.", some_of(&lost)));
    }
    sentences
}

/// Each loss with the hosts that have it. A brief report has it only when its part comes or changes.
fn losses<'r>(report: &'r Report, detail: Detail) -> Losses<'r> {
    let things = report.hosts.iter().flat_map(|host| host.done.things.keys());
    let changed: BTreeSet<_> =
        things.filter_map(|thing| Some((thing.surface, thing.name.as_deref()?))).collect();
    let is_news = |loss: &&Loss| match loss.extent {
        // Neither a part that no host takes nor a source that hosts read where it is changes a file.
        Extent::Whole(_) => true,
        Extent::Without(_) if loss.surface == SurfaceKind::Instructions => true,
        Extent::Without(_) => {
            loss.parts.iter().any(|it| changed.contains(&(loss.surface, it.as_str())))
        }
    };
    grouped(report.done().flat_map(|host| {
        let notes = host.done.notes.iter();
        let losses =
            notes.filter_map(|note| if let Note::Loss(loss) = note { Some(loss) } else { None });
        let told = losses.filter(|loss| detail == Detail::Verbose || is_news(loss));
        told.map(|loss| (loss, host.target.name()))
    }))
}

/// A note about a shared file comes with each host that reads it, and is said once.
fn on_files(report: &Report, detail: Detail) -> Vec<String> {
    let (mut all, mut about_hosts) = (Vec::new(), Vec::new());
    for host in report.done() {
        let name = host.target.name();
        for note in host.done.notes.iter().filter(|note| !matches!(note, Note::Loss(_))) {
            let sentence = host.sentence(note);
            about_hosts.extend(sentence.strip_prefix(name).map(|rest| (rest.to_string(), name)));
            all.push((plural_of(note), sentence));
        }
        all.extend(host.other_profiles().map(|sentence| (None, sentence)));
    }
    // What is said of many hosts in the same words is said of the first, and names the others.
    let mut alike = grouped(about_hosts);
    alike.retain(|(_, names)| detail == Detail::Brief && names.len() > MAX_ALIKE);
    for (rest, names) in alike {
        let once = format!("{}{rest} The same holds for {}.", names[0], and(&names[1..]));
        let is_one = |it: &String| it.strip_suffix(&rest).is_some_and(|name| names.contains(&name));
        all.iter_mut().filter(|(_, it)| is_one(it)).for_each(|(_, it)| it.clone_from(&once));
    }
    all.sort_by_key(|(plural, _)| *plural);
    let mut notes = Vec::new();
    for (plural, mut sentences) in grouped(all) {
        if let Some(plural) =
            plural.filter(|_| detail == Detail::Brief && sentences.len() > MAX_ALIKE)
        {
            let more = sentences.split_off(1).len();
            sentences.push(format!("{more} more {plural}; `--verbose` names them."));
        }
        notes.extend(sentences);
    }
    notes
}

/// How notes that come by the hundred are counted.
fn plural_of(note: &Note) -> Option<&'static str> {
    match note {
        Note::Found(..) => Some("were there before, and uninstall will leave them"),
        Note::LeftAsFound(..) => Some("were there before the install, and stay"),
        Note::Shared(..) => Some("stay for other hosts"),
        Note::BackedUp { .. } => Some("backups are in the same folder"),
        Note::Loss(_) | Note::Advice(_) => None,
    }
}
