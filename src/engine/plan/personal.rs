//! One person's files in a project. They are files that git does not track and the team does not
//! write, and git is told to ignore them in this clone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::Plan;
use super::placed::part_path;
use super::rule_block::{Rule, RuleBlock};
use super::survey::Survey;
use super::tracked::Editor;
use crate::engine::request::{Action, Request};
use crate::fragment::Location;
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
