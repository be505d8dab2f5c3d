//! `gitignore = true`: the copies of Skills and packages that stay out of git.
//!
//! The project's `.gitignore` lists them for the team. A switch of branch changes that file and
//! leaves the copies, so the clone's own rules list them too, for as long as they are there.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::Plan;
use super::from_lock::COPIES;
use super::placed::part_path;
use super::rule_block::{Rule, RuleBlock};
use super::survey::Survey;
use super::tracked::Editor;
use crate::engine::request::{Action, Request};
use crate::fragment::Location;
use crate::package::PackageId;
use crate::package::load::Setup;
use crate::package::manifest::Allowance;
use crate::receipt::Claim;
use crate::refusal::Result;
use crate::text::some_of;

/// Only a sync adds a rule. Returns warnings about copies that the user must deal with.
pub fn write(editor: &mut Editor, survey: &Survey, request: &Request) -> Result<Vec<String>> {
    let (root, mut warnings) = (survey.site.root, Vec::new());
    if !survey.site.is_committed() {
        return Ok(warnings);
    }
    let setup = survey.setup().filter(|setup| setup.manifest.ignores_copies);
    let adding = setup.filter(|_| request.action == Action::Sync);
    let opened =
        RuleBlock::shared(editor.plan, root).and_then(|it| Ok((it.rules(editor.plan)?, it)));
    let (listed, shared) = match opened {
        Err(_) if adding.is_none() => return Ok(warnings),
        opened => opened?,
    };
    let mut rules = BTreeSet::new();
    if let Some(setup) = adding {
        let is_tracked =
            |rule: &Rule| editor.plan.repository.as_ref().is_some_and(|git| git.tracks(&rule.path));
        let ignorable = copies(editor.plan, root, |claim| is_ignorable(setup, claim));
        let tracked: BTreeSet<_>;
        (tracked, rules) = ignorable.into_iter().partition(is_tracked);
        warnings.extend((!tracked.is_empty()).then(|| {
            format!(
                "git tracks {}, so `gitignore` leaves that committed. To change that, run \
                 `git rm -r --cached` on it, and then `lwc agent sync`",
                names(survey, &tracked)
            )
        }));
    } else if request.action != Action::Sync && !listed.is_empty() {
        rules = &copies(editor.plan, root, |_| true) & &listed;
    }
    shared.set(editor, &rules)?;
    // The clone's rules are no part of what a check is about.
    if let Some(own) = RuleBlock::of_clone(editor.plan, root, COPIES)
        && !(request.is_check && request.dry_run)
    {
        warnings.extend(keep_for_clone(editor, survey, &own, rules));
    }
    Ok(warnings)
}

/// A rule stays while its copy does, unless the project now commits that path.
fn keep_for_clone(
    editor: &mut Editor,
    survey: &Survey,
    own: &RuleBlock,
    mut rules: BTreeSet<Rule>,
) -> Option<String> {
    let plan = &*editor.plan;
    let claims =
        |rule: &Rule| plan.receipts.files_under(&rule.path).flat_map(|(_, file)| &file.claims);
    let is_left_behind = |rule: &Rule| {
        plan.links.exists(&rule.path)
            && !plan.deletes_at(&rule.path)
            && claims(rule).all(|claim| claim.locked.is_none())
            && !survey.setup().is_some_and(|setup| setup.is_source(&rule.path))
            && !plan.repository.as_ref().is_some_and(|git| git.tracks(&rule.path))
    };
    let mut left = &own.rules(plan).unwrap_or_default() - &rules;
    left.retain(is_left_behind);
    rules.extend(left.iter().cloned());
    left.retain(|rule| claims(rule).next().is_none());
    if let Err(refusal) = own.set(editor, &rules) {
        let cause = refusal.describe(survey.site.environment);
        return Some(format!("{cause}. So git ignores the copies only on this branch"));
    }
    (!left.is_empty()).then(|| {
        let names = names(survey, &left);
        format!("an earlier sync left {names}, which the manifest no longer has. Delete that")
    })
}

fn names(survey: &Survey, rules: &BTreeSet<Rule>) -> String {
    some_of(&Vec::from_iter(rules.iter().map(|rule| survey.site.display(&rule.path))))
}

/// A rule for each file or folder that is a copy of a manifest's part.
fn copies(plan: &Plan, root: &Path, is_meant: impl Fn(&Claim) -> bool) -> BTreeSet<Rule> {
    let (mut rules, mut last) = (BTreeSet::new(), root);
    for (file, claim) in plan.receipts.claims_at(Location::Local, root) {
        let path = part_path(file, &claim.record);
        let is_copy =
            claim.fragment().is_whole_file() && !claim.is_lwcs_own() && claim.locked.is_some();
        // The files of one folder come one after another.
        if is_copy && std::mem::replace(&mut last, path) != path && is_meant(claim) {
            rules.insert(Rule { path: path.into(), is_folder: path != file });
        }
    }
    rules
}

/// A clone's hooks and servers must work before anyone has run a sync, so their packages stay.
fn is_ignorable(setup: &Setup, claim: &Claim) -> bool {
    let runs = |package: PackageId| {
        let tables = setup.manifest.dependencies.iter().filter(|table| table.id() == package);
        tables.flat_map(|table| &table.allow).any(|allowance| *allowance != Allowance::Permissions)
    };
    let is_a_skills = claim.record.inside.is_some();
    let is_a_packages = claim.owners.iter().all(|owner| owner.package != PackageId::TEAM);
    (is_a_skills || is_a_packages)
        && !claim.is_adopted()
        && !claim.owners.iter().any(|owner| runs(owner.package))
}
