//! `sync --locked`: writes what is missing, but nothing that the team would have to commit.

use super::context::Engine;
use super::plan::Change;
use super::request::{Request, Selected};
use super::run::Outcome;
use crate::package::lock;
use crate::refusal::{Overtaken, Refusal};
use crate::text::some_of;

impl Engine<'_> {
    /// Any fault is found before the first write.
    pub fn run_locked(
        &self,
        selection: &[Selected],
        request: &Request,
    ) -> Result<Vec<Outcome>, Overtaken> {
        let mut preview = self.run(selection, &Request { dry_run: true, ..request.clone() })?;
        let Some(site) = selection.first().and_then(|(_, scope)| self.site(*scope).ok()) else {
            return Ok(preview);
        };
        // Writing a missing file that git does not ignore would pass a commit that lacks it. Where
        // git cannot say what it tracks, any file that is there may be tracked.
        let git = self.repository(site.scope).filter(|git| git.is_readable());
        let is_committed = |change: &&Change| match &git {
            _ if change.path.ends_with(lock::PATH) || change.path == site.lock() => true,
            // Nobody commits a machine's files, and to write them is what its roll-out is for.
            _ if site.is_managed() => false,
            Some(git) => !git.ignores(&change.path, false),
            None => change.before.is_some(),
        };
        let changes =
            preview.iter().flat_map(|outcome| &outcome.done).flat_map(|done| &done.changes);
        let committed: Vec<_> =
            changes.filter(is_committed).map(|change| site.display(&change.path)).collect();
        let is_refused = |outcome: &Outcome| outcome.done.is_err();
        if self.errors().is_empty() && !preview.iter().any(is_refused) {
            if committed.is_empty() {
                return if request.dry_run { Ok(preview) } else { self.run(selection, request) };
            }
            self.fail(&Refusal::settled_by(
                format!("a sync would change {}", some_of(&committed)),
                format!("Run `lwc agent sync{}` and commit what it writes", site.sync_option()),
            ));
        }
        preview.retain(is_refused);
        Ok(preview)
    }
}
