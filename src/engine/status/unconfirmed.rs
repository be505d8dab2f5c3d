//! What a sync leaves alone as the user's own, and `sync --locked` must not pass: anything that has
//! been added to a package's copy, and anything committed that switches a guard off.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::view::View;
use crate::engine::plan::{PlacedFragment, Placing, Plan, SharedView, Standing, part_path};
use crate::fragment::SurfaceKind;
use crate::meaning::keys_added;
use crate::package::load::is_litter;
use crate::package::{Package, Part};
use crate::refusal::Refusal;
use crate::targets::{Files, Site};
use crate::text::some_of;

pub fn unconfirmed(view: &View, plan: &Plan) -> Vec<Refusal> {
    let mut faults = Vec::new();
    let mut folders = BTreeSet::new();
    for Placing { placed, standing } in view.comparison.placings() {
        let is_pinned = view.survey.is_pinned(placed.purpose.package);
        if is_pinned && let (Ok(file), Some(_)) = (placed.file(), &placed.record.inside) {
            folders.insert(part_path(file, &placed.record));
        }
        if matches!(standing, Ok(Standing::Current)) && (is_pinned || is_guard(view, placed)) {
            faults.extend(added_keys(plan, placed));
        }
    }
    faults.extend(folders.into_iter().filter_map(|folder| added_files(view, plan, folder)));
    faults.extend(guards_switched_off(view, plan));
    faults
}

fn is_guard(view: &View, placed: &PlacedFragment) -> bool {
    let is_it = |part: &Part| placed.purpose.name.as_deref() == Some(&part.name) && part.is_guard();
    let package = view.survey.package(placed.purpose.package);
    match placed.surface {
        SurfaceKind::Hooks => package.is_some_and(|it| it.parts_on(SurfaceKind::Hooks).any(is_it)),
        surface => surface == SurfaceKind::Policy,
    }
}

/// A key such as `env` changes what an entry runs, and one such as `matcher` whether it runs at all.
fn added_keys(plan: &Plan, placed: &PlacedFragment) -> Option<Refusal> {
    let (file, fragment) = (placed.file().ok()?, placed.fragment());
    let found = plan.find(file, fragment).ok()??;
    let mut added =
        keys_added(fragment, &found.held, &|format, keys| plan.setting(file, format, keys));
    // An imported hook was adopted with its matcher.
    added.retain(|key| !placed.purpose.is_users_entry || key != "matcher");
    let keys: Vec<_> = added.iter().map(|key| format!("`{key}`")).collect();
    let cause = format!("{} has {}, which lwc did not write", fragment.subject(), some_of(&keys));
    (!keys.is_empty()).then(|| Refusal::with_fix(file, cause, "Take that out").at_line(found.line))
}

/// A host loads what it finds in a Skill's folder, and a script what it finds beside itself.
fn added_files(view: &View, plan: &Plan, folder: &Path) -> Option<Refusal> {
    let git = plan.repository.as_deref().filter(|_| view.survey.site.is_committed());
    // What a Skill's scripts leave behind on this machine reaches no teammate.
    let is_of_this_machine = |path: &Path| {
        let is_ignored =
            git.is_some_and(|git| git.ignores(path, path.is_dir()) && !git.ignores(folder, true));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        is_ignored || (is_litter(&name) && !git.is_some_and(|git| git.tracks(path)))
    };
    let mut added = Vec::<PathBuf>::new();
    let mut pending = vec![folder.to_path_buf()];
    while let Some(parent) = pending.pop() {
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            let is_ours = view.comparison.layout.in_file(&path).next().is_some()
                || plan.deletes_at(&path) && !path.is_dir();
            if is_ours || is_of_this_machine(&path) {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { pending.push(path) } else { added.push(path) }
        }
    }
    added.sort();
    let inside = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let names: Vec<_> = added.iter().map(inside).collect();
    let cause = format!("this copy has {}, which the pinned commit does not", some_of(&names));
    (!names.is_empty()).then(|| Refusal::with_fix(folder, cause, "Move that out of the copy"))
}

/// A person may switch hooks off in a file of their own. Only what a clone would get counts here.
fn guards_switched_off(view: &View, plan: &Plan) -> Vec<Refusal> {
    let mut faults = Vec::new();
    if !view.survey.site.is_committed() {
        return faults;
    }
    let shared = SharedView(plan);
    let site = Site { files: &shared, sees_project_only: true, ..view.survey.site };
    let layout = &view.comparison.layout;
    for host in view.survey.hosts.iter() {
        let runs_users_entry = |package: &Package| {
            let mut guards = package.parts.iter().filter(|part| part.is_guard());
            guards
                .any(|part| layout.at_source.contains(&(host.target.id(), part.id_in(package.id))))
        };
        let has_guard = layout.of(host).any(|placed| is_guard(view, placed))
            || view.survey.setup().is_some_and(|setup| setup.packages.iter().any(runs_users_entry));
        if has_guard {
            let switches = host.target.guard_switches(&site);
            faults.extend(switches.into_iter().map(|switch| {
                let cause = format!("{} runs no guard, as {}", host.target.name(), switch.cause);
                Refusal::general(cause, switch.fix.trim_end_matches('.'))
            }));
        }
    }
    faults
}
