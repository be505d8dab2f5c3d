//! One person's files in a project. They are files that git does not track and the team does not
//! write, and git is told to ignore them in this clone.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::Plan;
use super::hosts::ResolvedHost;
use super::placed::part_path;
use super::rule_block::{Rule, RuleBlock};
use super::survey::Survey;
use super::tracked::Editor;
use crate::engine::request::{Action, Request};
use crate::fragment::{Location, SurfaceKind};
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;
use crate::targets::Files;

/// Whether the user has named the scope in a command, and has not uninstalled it since.
pub fn is_in_use(plan: &Plan, scope: Scope) -> bool {
    let mut installs = plan.receipts.installs.iter();
    plan.receipts.files.contains_key(scope.manifest().as_path())
        || installs.any(|install| install.id.is_at(scope.location, scope.root))
}

/// A tracked manifest or lock came with the repository, and is nobody's own choice.
pub fn refuse_if_tracked(plan: &Plan, scope: Scope) -> Result<()> {
    let Some(git) = plan.repository.as_ref().filter(|_| scope.is_personal()) else { return Ok(()) };
    let is_tracked = |file: &PathBuf| {
        git.tracks(file) || plan.links.real_path(file).is_ok_and(|real| git.tracks(&real))
    };
    match [scope.manifest(), scope.lock()].into_iter().find(is_tracked) {
        Some(file) => Err(Refusal::with_fix(
            &file,
            "git tracks this file, so it is not yours alone",
            "Read it, and take it out of git with `git rm --cached`",
        )),
        None => Ok(()),
    }
}

/// The files that hold something of the person's in the project at `root`.
pub fn files(plan: &Plan, root: &Path) -> BTreeSet<PathBuf> {
    let files = plan.receipts.files_under(root).map(|(file, _)| file);
    files
        .filter(|file| plan.receipts.is_claimed_at(file, Location::Personal))
        .map(PathBuf::from)
        .collect()
}

/// A pull puts the team's file in the place of an ignored one without asking. What was the person's
/// there is gone then, and a slot of the same name is the team's.
pub fn give_up_tracked_files(plan: &mut Plan, root: &Path) {
    for file in files(plan, root) {
        if plan.repository.as_ref().is_some_and(|git| git.tracks(&file)) {
            plan.receipts.files.remove(file.as_path());
        }
    }
}

/// Takes from each host the places that are not free for one person's parts.
pub fn keep_free_places(plan: &Plan, hosts: &mut [ResolvedHost], root: &Path) {
    let has_teams_parts = |host: &&ResolvedHost| {
        let mut installs = plan.receipts.installs.iter().map(|install| install.id);
        installs.any(|id| id.is_at(Location::Local, root) && id.target == host.target.id())
    };
    let teams_hiders: HashSet<_> =
        hosts.iter().filter(has_teams_parts).flat_map(|it| hiders(plan, it)).collect();
    for host in hosts {
        let own_hiders = hiders(plan, host);
        let would_hide = |path: &Path| teams_hiders.contains(path) || own_hiders.contains(path);
        let is_free =
            |path: &Path| !path.starts_with(root) || (!would_hide(path) && is_free(plan, path));
        Rc::make_mut(&mut host.surfaces).keep_places(&is_free, &|file| is_shared(plan, file));
    }
}

/// The files that would keep the host from reading instructions that are there.
fn hiders(plan: &Plan, host: &ResolvedHost) -> HashSet<PathBuf> {
    let is_shared = |file: &Path| is_shared(plan, file);
    let sources = host.sources(SurfaceKind::Instructions).filter(|source| is_shared(&source.path));
    let read = sources.filter(|source| !source.hidden_by.iter().any(|file| is_shared(file)));
    read.flat_map(|source| source.hidden_by.clone()).collect()
}

fn is_shared(plan: &Plan, file: &Path) -> bool {
    plan.exists(file) && !is_free(plan, file)
}

/// A file that git neither tracks nor ignores may be on its way into a commit.
fn is_free(plan: &Plan, path: &Path) -> bool {
    let Ok(file) = plan.links.real_path(path) else { return true };
    let git = plan.repository.as_deref();
    if git.is_some_and(|git| git.tracks(&file))
        || plan.receipts.is_claimed_at(&file, Location::Local)
    {
        return false;
    }
    let is_named_as_private =
        path.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."));
    !plan.exists(&file)
        || is_named_as_private
        || plan.receipts.is_claimed_at(&file, Location::Personal)
        || git.is_some_and(|git| git.ignores(&file, false))
}

/// Keeps all of the scope out of git's sight, and notes whether it is in use.
pub fn finish(editor: &mut Editor, survey: &Survey, request: &Request) -> Result<()> {
    let (scope, plan) = (survey.site.scope, &mut *editor.plan);
    if request.action == Action::Uninstall {
        plan.receipts.files.remove(scope.manifest().as_path());
    } else {
        plan.receipts.file_mut(&scope.manifest());
    }
    let Some(git) = plan.repository.clone() else { return Ok(()) };
    let own_files = [scope.manifest(), scope.lock()].into_iter().filter(|file| plan.exists(file));
    let mut rules: BTreeSet<_> = own_files.map(|path| Rule { path, is_folder: false }).collect();
    for (file, claim) in plan.receipts.claims_at(scope.location, scope.root) {
        let path = part_path(file, &claim.record);
        let is_the_teams = git.tracks(file) || plan.receipts.is_claimed_at(file, Location::Local);
        if is_the_teams && plan.differs_from_disk(file) {
            let cause = "the file is the team's, and a personal part changes none of those";
            return Err(Refusal::with_fix(file, cause, "Give your part another name"));
        } else if !is_the_teams && path.starts_with(scope.root) {
            rules.insert(Rule { path: path.into(), is_folder: path != file });
        }
    }
    if let Some(rule) = rules.iter().find(|rule| git.is_let_in(&rule.path, rule.is_folder)) {
        let cause = "a `!` rule of .gitignore names this path, so git cannot be told to ignore it";
        return Err(Refusal::with_fix(&rule.path, cause, "Narrow that rule"));
    }
    match RuleBlock::of_clone(plan, scope.root, "personal files") {
        Some(block) => block.set(editor, &rules),
        None => Ok(()),
    }
}
