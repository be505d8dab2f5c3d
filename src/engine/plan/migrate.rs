//! Completes, as it is loaded, a lock that does not say all that today's would: one of format
//! version 1, one with conflict markers, or a damaged one. The result is in memory only, until some
//! command writes the lock.

use std::rc::Rc;

use super::files::Plan;
use super::from_lock::ProjectLock;
use super::judge::{Standing, judge};
use super::shared_view::Reach;
use super::survey::Survey;
use super::to_lock::{Inputs, lock_of};
use crate::package::lock::{self, Lock};

pub fn lock(plan: &mut Plan, survey: &mut Survey) {
    let Some(project) = survey.lock.clone() else { return };
    let is_incomplete =
        |lock: &&Lock| lock.is_first_version || lock.has_conflict_markers || lock.damage.is_some();
    let Some(read) = project.content.as_ref().filter(is_incomplete) else { return };
    let mut owed = Vec::new();
    for placed in survey.lay_out(plan, &survey.installed(plan), Reach::All, survey.tie()).placed {
        let (Ok(file), Ok(standing)) = (placed.file(), judge(plan, &placed)) else { continue };
        match (standing, plan.receipts.claim_mut(file, placed.fragment())) {
            // What stands as it should gets a whole record, in the place of the lock's partial one.
            (Standing::Current, Some(claim)) if claim.locked.is_some() => {
                claim.record = placed.record.clone();
                claim.locked = Some(placed.record.clone());
            }
            (Standing::Missing, None) if read.is_first_version && placed.purpose.is_support => {
                owed.push(placed)
            }
            _ => {}
        }
    }
    let content = Lock {
        // Of two pins that a merge has left, the command that writes picks one.
        pins: read.pins.clone(),
        has_conflict_markers: read.has_conflict_markers,
        damage: read.damage.clone(),
        ..lock_of(plan, survey, &project, Inputs::PartsAnew)
    };
    let migration = read.is_first_version.then(|| {
        let (path, version) = (lock::PATH, env!("CARGO_PKG_VERSION"));
        format!(
            "{path} moves to format version 2. Teammates and CI then need lwc {version} or later."
        )
    });
    survey.lock = Some(Rc::new(ProjectLock {
        file: project.file.clone(),
        content: Some(content),
        unknown_places: project.unknown_places.clone(),
        migration,
    }));
    survey.owed = owed.into();
}
