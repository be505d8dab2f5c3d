//! Gives up the claims that their owners no longer need. A fragment goes with the last of them.

use std::path::Path;

use serde_json::Value;

use super::apply::{Applier, Halt};
use super::compare::Leftover;
use super::duties::Duty;
use super::placed::part_path;
use super::table::{Backup, Fate, Occasion, fate};
use super::tracked::Ending;
use crate::edit::Held;
use crate::engine::request::{Action, Note, Thing, Verb};
use crate::package::{Kind, whole_copy_path};
use crate::receipt::{Claim, InstallId, Original};
use crate::refusal::Result;
use crate::targets;

pub fn release_all(applier: &mut Applier) -> std::result::Result<(), Halt> {
    let mut by_file = applier.comparison.leftovers.chunk_by(|a, b| a.file == b.file);
    by_file.try_for_each(|leftovers| applier.release(leftovers))
}

impl Applier<'_> {
    /// For the claims in one file.
    fn release(&mut self, leftovers: &[Leftover]) -> std::result::Result<(), Halt> {
        let (mut endings, mut last_owners) = (Vec::new(), Vec::new());
        for leftover in leftovers {
            let mut leaving = leftover.leaving.clone();
            leaving.retain(|id| self.gives_up(id, &leftover.claim));
            if leaving.is_empty() {
                continue;
            }
            leaving.sort_by_key(|id| targets::position(id.target));
            let ending = self.let_go(leftover, &leaving);
            let ending = ending.map_err(|refusal| Halt::of_installs(&leaving, refusal))?;
            let Claim { surface, name, record, .. } = &leftover.claim;
            let has_gone = ending
                .as_ref()
                .is_none_or(|ending| matches!(ending.fate, Fate::Remove(_) | Fate::Restore(_)));
            // A host that joins in this command, or that only could have read the file, loses nothing.
            let had_it = |id: &InstallId| self.survey.owners.contains(id);
            let is_a_trace =
                self.request.action == Action::Uninstall && !leaving.iter().any(had_it);
            let loses_a_part = |id: &&InstallId| {
                has_gone
                    && (had_it(id) || is_a_trace)
                    && name.as_deref() != Some(&whole_copy_path(id.package))
            };
            for id in leaving.iter().filter(loses_a_part) {
                let thing = Thing::new(id.package, *surface, name.clone());
                self.effects.entry(id.target).or_default().touch(thing, record, Verb::Removed);
            }
            if let Some(ending) = ending {
                endings.push(ending);
                last_owners.extend(leaving);
            }
        }
        let Some(first) = last_owners.first() else { return Ok(()) };
        let ended = self.editor(first.target).end_all(&leftovers[0].file, endings);
        ended.map_err(|refusal| Halt::of_installs(&last_owners, refusal))
    }

    fn gives_up(&self, id: &InstallId, claim: &Claim) -> bool {
        match self.duties.get(id) {
            Some(Duty::Converge) => true,
            Some(Duty::Leave) => !self.request.skip.contains(&claim.surface),
            Some(Duty::FollowMoves) => Kind::of_surface(claim.surface).is_some(),
            None => false,
        }
    }

    /// Takes `leaving` off the claim. If nobody is left, says how the claim ends.
    fn let_go(&mut self, leftover: &Leftover, leaving: &[InstallId]) -> Result<Option<Ending>> {
        // A link may have come to lead the file out of the project.
        let file = &self.survey.hosts[0].resolve(self.plan, &leftover.file)?;
        let Some(known) = self.plan.receipts.claim_mut(file, leftover.claim.fragment()) else {
            return Ok(None);
        };
        let claim = known.clone();
        known.owners.retain(|owner| !leaving.contains(owner));
        let mut others: Vec<_> =
            known.owners.iter().map(|owner| owner.target.to_string()).collect();
        let (host, shown) = (leaving[0].target, part_path(file, &claim.record).to_path_buf());
        let is_worth_a_note = !claim.fragment().is_required_key();
        if !others.is_empty() {
            others.sort_by_key(|id| targets::position(id));
            others.dedup();
            if self.request.action == Action::Uninstall && is_worth_a_note {
                self.editor(host).note(Note::Shared(shown, others));
            }
            return Ok(None);
        }
        self.disclose_held(file, &claim, host);
        let is_forced = self.is_forced(leaving);
        let occasion = match self.request.action {
            _ if is_forced => Occasion::Revoked,
            Action::Uninstall => Occasion::Left,
            _ => leftover.occasion,
        };
        let is_source = self.survey.is_source(file, claim.fragment());
        let location = self.survey.site.location;
        let by_table =
            if is_source { Fate::Gone } else { fate(self.plan, location, file, &claim, occasion)? };
        let fate = match by_table {
            Fate::Edited(_, digest) if (self.is_reproducible)(digest) => Fate::Remove(Backup::No),
            Fate::Edited(..) if is_forced => Fate::Remove(Backup::Yes),
            Fate::Edited(refusal, _) => return Err(*refusal),
            Fate::Remove(backup) => {
                Fate::Remove(if self.needs(backup) { Backup::Yes } else { Backup::No })
            }
            Fate::StayAsItIsNow => match self.without_launcher(host, file, &claim)? {
                Some(entry) => Fate::Restore(Original::Value(entry.into())),
                None => Fate::StayAsItIsNow,
            },
            fate => fate,
        };
        if matches!(fate, Fate::Stay | Fate::StayAsItIsNow | Fate::Restore(_)) && is_worth_a_note {
            self.editor(host)
                .note(Note::LeftAsFound(shown, claim.name.as_deref().map(String::from)));
        }
        Ok(Some(Ending { claim, fate, is_source }))
    }

    /// An adopted server that stays should not need lwc, where the host has a form of its own.
    fn without_launcher(
        &self,
        host: &'static str,
        file: &Path,
        claim: &Claim,
    ) -> Result<Option<Value>> {
        let (Some(servers), Some(name)) = (self.survey.host(host).surfaces.servers(), &claim.name)
        else {
            return Ok(None);
        };
        Ok(match self.plan.find(file, claim.fragment())?.map(|found| found.held) {
            Some(Held::Value(entry)) => servers.without_launcher(name, &entry),
            _ => None,
        })
    }
}
