//! Takes the survey of a site. What the lock and the files know goes into the plan's receipts, and
//! what an earlier release or a merge has left is brought to today's form. All later stages can then
//! go by the claims alone.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::files::Plan;
use super::from_lock::ProjectLock;
use super::hosts::ResolvedHost;
use super::survey::Survey;
use super::{guess, migrate, personal};
use crate::package::load::Loaded;
use crate::receipt::InstallId;
use crate::refusal::Result;
use crate::targets::Site;

pub fn take_survey<'a>(
    plan: &mut Plan,
    site: Site<'a>,
    loaded: Loaded,
    mends_lock: bool,
) -> Result<Survey<'a>> {
    if site.is_project() {
        personal::give_up_tracked_files(plan, site.root);
    }
    let mut hosts = ResolvedHost::all(plan, &site);
    plan.follow_links(&site, |plan, path| hosts[0].resolve(plan, path));
    let (mut lock, mut warnings) = (None, Vec::new());
    if site.is_committed() {
        let known = plan.receipts.files.len();
        lock = Some(Rc::new(ProjectLock::open(plan, &site, &hosts, mends_lock, &mut warnings)?));
        // Adapters ask which settings are lwc's, and a clone has only now learnt that.
        if plan.receipts.files.len() != known {
            hosts = ResolvedHost::all(plan, &site);
        }
    }
    let lwc = Rc::new(site.lwc.package());
    let mut survey = Survey {
        site,
        hosts,
        lwc,
        loaded,
        lock,
        owners: Rc::default(),
        owed: Rc::default(),
        warnings,
    };
    // lwc's own files in a project are the team's unless a receipt says otherwise.
    if !site.is_personal() {
        guess::from_files(plan, &survey);
    }
    survey.owners = Rc::new(owners_at(plan, &site));
    migrate::lock(plan, &mut survey);
    Ok(survey)
}

fn owners_at(plan: &Plan, site: &Site) -> BTreeSet<InstallId> {
    let mut owners: BTreeSet<_> = plan.receipts.installs.iter().map(|install| install.id).collect();
    let mut last: &[InstallId] = &[];
    for (_, claim) in plan.receipts.claims_at(site.location, site.root) {
        // Neighbouring files nearly always have the same owners.
        if claim.owners != last {
            last = &claim.owners;
            owners.extend(last);
        }
    }
    owners.retain(|owner| owner.is_at(site.location, site.root));
    owners
}
