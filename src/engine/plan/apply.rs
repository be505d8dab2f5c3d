//! Edits the planned files as a comparison calls for, as far as the command's duties go.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use super::compare::{Comparison, Leftover, Placing};
use super::duties::{Duties, Duty};
use super::files::Plan;
use super::judge::{Standing, judge};
use super::placed::{PlacedFragment, part_path};
use super::survey::Survey;
use super::table::{Backup, Fate, Occasion, brings_back_a_secret, fate};
use super::tracked::{Editor, Effect, Ending};
use crate::edit::{Held, Likeness};
use crate::engine::request::{Action, Note, Request, Thing, Verb};
use crate::fragment::{Fragment, Location, SurfaceKind};
use crate::meaning::{Fit, Record};
use crate::package::{Kind, PackageId, whole_copy_path};
use crate::receipt::{Claim, InstallId, Original, Provenance, Store};
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;
use crate::targets;

pub type HostId = &'static str;

/// Why planning cannot go on. The command then plans again without what was refused.
pub struct Halt {
    /// Those for which a step could not be done. Empty where nothing can be done at the site.
    pub hosts: Vec<HostId>,
    pub refusal: Box<Refusal>,
}

impl Halt {
    pub fn of_host(host: HostId) -> impl Fn(Refusal) -> Self {
        move |refusal| Self { hosts: vec![host], refusal: refusal.into() }
    }

    fn of_installs(installs: &[InstallId], refusal: Refusal) -> Self {
        Self { hosts: installs.iter().map(|id| id.target).collect(), refusal: refusal.into() }
    }

    /// For a loop that does not come to rest, because each change calls for another.
    pub fn unsettled() -> Refusal {
        let cause = "the hosts' files do not settle: each change calls for another";
        Refusal::general(cause, "Report this as a fault of lwc. Meanwhile, take fewer hosts")
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self { hosts: Vec::new(), refusal: refusal.into() }
    }
}

pub struct Applier<'a> {
    pub plan: &'a mut Plan,
    pub survey: &'a Survey<'a>,
    pub store: &'a Store,
    pub request: &'a Request,
    pub duties: &'a Duties,
    pub comparison: &'a Comparison,
    /// By host. What is done for several hosts at once counts for the first.
    pub effects: &'a mut BTreeMap<&'static str, Effect>,
    /// Whether lwc can write bytes with this digest again from the packages at hand.
    pub is_reproducible: &'a dyn Fn(Digest) -> bool,
}

impl Applier<'_> {
    /// Places everything before it releases anything, so a file that changes hands is not touched.
    pub fn apply(&mut self) -> std::result::Result<(), Halt> {
        let placings: Vec<_> = self.comparison.placings().collect();
        let is_one_map = |a: &Placing, b: &Placing| {
            let are_servers =
                a.placed.purpose.server.is_some() && b.placed.purpose.server.is_some();
            are_servers
                && a.placed.hosts == b.placed.hosts
                && a.placed.purpose.package == b.placed.purpose.package
                && a.placed.path == b.placed.path
        };
        for neighbours in placings.chunk_by(is_one_map) {
            let acting = self.acting_for(neighbours[0].placed);
            if acting.is_empty() {
                neighbours.iter().for_each(|placing| self.confirm(placing));
            } else {
                self.place(neighbours, &acting)
                    .map_err(|refusal| Halt::of_installs(&acting, refusal))?;
            }
        }
        self.comparison
            .leftovers
            .chunk_by(|a, b| a.file == b.file)
            .try_for_each(|leftovers| self.release(leftovers))
    }

    /// The installs that want the fragment, and whose duty it is to get it.
    fn acting_for(&self, placed: &PlacedFragment) -> Vec<InstallId> {
        let has_moved = |id: &InstallId| {
            let is_left = |leftover: &Leftover| {
                leftover.claim.surface == placed.surface && leftover.leaving.contains(id)
            };
            Kind::of_surface(placed.surface).is_some()
                && !placed.claim(self.plan).is_some_and(|claim| claim.owners.contains(id))
                && self.comparison.leftovers.iter().any(is_left)
        };
        let acts = |id: &InstallId| match self.duties.get(id) {
            Some(Duty::Converge) => true,
            Some(Duty::FollowMoves) => has_moved(id),
            Some(Duty::Leave) => false,
            // The command that moves a lock on from version 1 leaves the project passing its check.
            None => self.survey.may_lack(self.plan, placed),
        };
        self.survey.owners_of(placed).filter(acts).collect()
    }

    fn editor(&mut self, host: &'static str) -> Editor<'_> {
        Editor { plan: self.plan, store: self.store, effect: self.effects.entry(host).or_default() }
    }

    /// Tells each of these installs' hosts what was done to the fragment's part.
    fn touch(&mut self, placed: &PlacedFragment, installs: &[InstallId], verb: Verb) {
        // The copy of a whole plugin is no part, and goes with those that need it.
        if placed.purpose.is_whole_copy()
            && verb == Verb::Added
            && placed.claim(self.plan).is_none()
        {
            return;
        }
        for id in installs {
            // To an install that this command makes, all is new, however often it is planned. One of
            // lwc's own that was there is refreshed, also where a fragment is put back.
            let verb = match self.survey.owners.contains(id) {
                false => Verb::Added,
                true if id.package == PackageId::LWC => Verb::Updated,
                true => verb,
            };
            let thing = Thing::new(id.package, placed.surface, placed.purpose.name.clone());
            self.effects.entry(id.target).or_default().touch(thing, &placed.record, verb);
        }
    }

    /// Lets a preview show what a package from git wants in a slot.
    fn disclose_wanted(&mut self, placed: &PlacedFragment, host: &'static str) {
        if self.request.dry_run && self.survey.is_pinned(placed.purpose.package) {
            self.editor(host).effect.published.push(placed.fragment().clone());
        }
    }

    /// Lets a preview show what a package from git has had in a slot. A receipt or a lock keeps
    /// only a digest of that, so the words are taken from the file, if nobody has edited them.
    fn disclose_held(&mut self, file: &Path, claim: &Claim, host: &'static str) {
        let is_pinned = |owner: &InstallId| self.survey.is_pinned(owner.package);
        if !self.request.dry_run || claim.is_adopted() || !claim.owners.iter().any(is_pinned) {
            return;
        }
        let Ok(Some(found)) = self.plan.find(file, claim.fragment()) else { return };
        let language = claim.language(file);
        if claim.record.fit(&found.held, language) != Fit::None {
            self.editor(host).effect.published.push(match &found.held {
                Held::Bytes(bytes) => {
                    Fragment::File { text: String::from_utf8_lossy(bytes).into() }
                }
                Held::Value(_) => Record::of_held(&found.held, claim.fragment(), language).fragment,
            });
        }
    }

    fn needs(&self, backup: Backup) -> bool {
        match backup {
            Backup::No => false,
            Backup::UnlessReproducible(digest) => !(self.is_reproducible)(digest),
            Backup::Yes => true,
        }
    }

    /// `--force` is about the hosts that were named.
    fn is_forced(&self, installs: &[InstallId]) -> bool {
        self.request.force
            && installs.iter().any(|id| self.duties.get(id) != Some(&Duty::FollowMoves))
    }

    /// For a fragment that this command does not act on. No file changes.
    fn confirm(&mut self, Placing { placed, standing }: &Placing) {
        let settles = self.survey.has_unsettled_lock() && matches!(standing, Ok(Standing::Current));
        // Its old surface may have left, or have moved to another file.
        let surface = self.surface_of(placed);
        let is_misfiled = self.survey.owners_of(placed).any(|id| self.duties.contains_key(&id))
            && placed.claim(self.plan).is_some_and(|claim| claim.surface != surface);
        let Some(file) = placed.file().ok().filter(|_| settles || is_misfiled) else { return };
        let Some(claim) = self.plan.receipts.claim_mut(file, placed.fragment()) else { return };
        // A fragment that serves several surfaces is filed under one that stays.
        claim.surface = surface;
        if settles && claim.locked.is_some() {
            claim.record = placed.record.clone();
            claim.locked = Some(placed.record.clone());
        }
    }

    /// A map's new entries go in together, so that hundreds of servers cost a few edits.
    fn place(&mut self, neighbours: &[Placing], acting: &[InstallId]) -> Result<()> {
        let mut missing = Vec::new();
        for Placing { placed, standing } in neighbours {
            let is_stale = placed.file().is_ok_and(|file| self.plan.is_edited(file));
            let judged_anew = is_stale.then(|| judge(self.plan, placed)).transpose()?;
            match judged_anew.as_ref().map_or(*standing, Ok).map_err(Refusal::clone)? {
                Standing::Missing
                    if self.request.is_check && self.survey.may_lack(self.plan, placed) => {}
                Standing::Missing => missing.push(*placed),
                standing => self.settle(placed, standing, acting)?,
            }
        }
        let Some(first) = missing.first() else { return Ok(()) };
        let file = first.file()?;
        self.refuse_to_write_a_source(first)?;
        let fragments: Vec<_> = missing.iter().map(|placed| placed.fragment()).collect();
        self.editor(acting[0].target).insert(file, &fragments)?;
        for placed in missing {
            self.touch(placed, acting, Verb::Added);
            self.disclose_wanted(placed, acting[0].target);
            let provenance = match placed.claim(self.plan).map(|claim| &claim.provenance) {
                Some(Provenance::Adopted(original)) if !placed.is_lwcs_own() => {
                    Provenance::Adopted(original.clone())
                }
                _ if self.is_in_adopted_folder(placed, file) => {
                    Provenance::Adopted(Original::Nothing)
                }
                _ => Provenance::Written,
            };
            self.record(placed, placed.record.clone(), provenance, acting)?;
            self.keep_items_in_order(placed, acting[0].target)?;
        }
        Ok(())
    }

    /// For a slot that holds something.
    fn settle(
        &mut self,
        placed: &PlacedFragment,
        standing: &Standing,
        acting: &[InstallId],
    ) -> Result<()> {
        let host = acting[0].target;
        let owners = placed.claim(self.plan).map_or(&[][..], |claim| &claim.owners);
        let (known, new): (Vec<_>, Vec<_>) =
            acting.iter().partition(|id| owners.binary_search(id).is_ok());
        if !placed.fragment().is_required_key()
            && (self.request.action != Action::Refresh || !owners.is_empty())
        {
            self.touch(placed, &new, Verb::Added);
        }
        if matches!(standing, Standing::Outdated(_) | Standing::Foreign(_) | Standing::Blocked)
            && !self.is_a_newer_releases(placed)
        {
            self.touch(placed, &known, Verb::Updated);
            self.disclose_wanted(placed, host);
            if let Some(claim) = placed.claim(self.plan).filter(|_| self.request.dry_run).cloned() {
                self.disclose_held(placed.file()?, &claim, host);
            }
        }
        match standing {
            Standing::Blocked => {
                self.editor(host).effect.is_unfinished = true;
                Ok(())
            }
            Standing::Missing | Standing::Current => {
                let provenance = self.provenance_as_found(placed, host)?;
                self.record(placed, placed.record.clone(), provenance, acting)
            }
            Standing::Equal(entry) => {
                let provenance = self.provenance_as_found(placed, host)?;
                let record = Record::of(Fragment::clone(entry), placed.language());
                self.record(placed, record.into(), provenance, acting)
            }
            Standing::Outdated(_) if self.is_a_newer_releases(placed) => {
                let file = placed.file()?;
                acting.iter().for_each(|id| self.plan.receipts.own(file, placed.fragment(), *id));
                Ok(())
            }
            Standing::Outdated(update) => {
                self.refuse_to_displace_another(placed, acting)?;
                self.refuse_to_write_a_source(placed)?;
                let is_users =
                    placed.claim(self.plan).map_or(!placed.is_lwcs_own(), Claim::is_adopted);
                if !is_users && placed.claim(self.plan).is_none() {
                    self.plan.adopt(self.survey.site.root, placed, Provenance::Written)?;
                }
                let mut provenance = self.provenance_when_replaced(placed)?;
                let needs_backup = self.needs(update.backup);
                self.editor(host).update(
                    placed.file()?,
                    [&update.old, &update.new],
                    is_users,
                    needs_backup,
                )?;
                self.keep_secret_out(placed, &mut provenance, update.replaces_secret)?;
                self.record(placed, placed.record.clone(), provenance, acting)?;
                // A key that the user had added may be the very one that is now ours.
                match judge(self.plan, placed)? {
                    foreign @ Standing::Foreign(_) => self.settle(placed, &foreign, acting),
                    _ => Ok(()),
                }
            }
            Standing::Foreign(refusal) => {
                self.refuse_to_displace_another(placed, acting)?;
                self.refuse_to_write_a_source(placed)?;
                if !self.is_forced(acting) {
                    return Err(Refusal::clone(refusal));
                }
                let mut provenance = self.provenance_when_replaced(placed)?;
                self.editor(host).overwrite(placed.file()?, placed.fragment())?;
                self.keep_secret_out(placed, &mut provenance, false)?;
                self.record(placed, placed.record.clone(), provenance, acting)
            }
        }
    }

    /// For a slot that holds what is wanted. Without a claim it is the user's, except to a refresh,
    /// which takes it up, and except for a package's marked text, which only lwc writes.
    fn provenance_as_found(
        &mut self,
        placed: &PlacedFragment,
        host: &'static str,
    ) -> Result<Provenance> {
        match placed.claim(self.plan).map(|claim| &claim.provenance) {
            Some(Provenance::Written | Provenance::Locked) => return Ok(Provenance::Written),
            Some(adopted) => return Ok(adopted.clone()),
            None => {}
        }
        let is_merged_text = !placed.purpose.parts.is_empty() && placed.purpose.name.is_none();
        if self.request.action == Action::Refresh
            || is_merged_text
            || placed.purpose.is_whole_copy()
        {
            self.plan.adopt(self.survey.site.root, placed, Provenance::Written)?;
            return Ok(Provenance::Written);
        }
        if !placed.fragment().is_required_key() && !placed.purpose.is_support {
            let path = part_path(&placed.path, &placed.record).into();
            self.editor(host)
                .note(Note::Found(path, placed.purpose.name.as_deref().map(String::from)));
        }
        Ok(Provenance::Adopted(self.plan.keep_original(placed.file()?, placed.fragment())?))
    }

    /// For a slot whose content is about to be replaced. A team's part that was there before stays
    /// adopted, while what lwc replaces with its own is its own from then on.
    fn provenance_when_replaced(&mut self, placed: &PlacedFragment) -> Result<Provenance> {
        Ok(match placed.claim(self.plan).map(|claim| &claim.provenance) {
            _ if placed.purpose.name.is_none() => Provenance::Written,
            None => {
                Provenance::Adopted(self.plan.keep_original(placed.file()?, placed.fragment())?)
            }
            Some(Provenance::Adopted(original)) => Provenance::Adopted(original.clone()),
            Some(Provenance::Written | Provenance::Locked) => Provenance::Written,
        })
    }

    /// Forgets every copy of a project's file from which an uninstall could put a secret back.
    fn keep_secret_out(
        &mut self,
        placed: &PlacedFragment,
        provenance: &mut Provenance,
        is_known_secret: bool,
    ) -> Result<()> {
        let (Provenance::Adopted(original), location) = (provenance, self.survey.site.location)
        else {
            return Ok(());
        };
        if (is_known_secret && location == Location::Local)
            || brings_back_a_secret(location, placed.fragment(), original)
        {
            *original = Original::Unknown;
            self.plan.receipts.file_mut(placed.file()?).snapshot = None;
        }
        Ok(())
    }

    fn is_in_adopted_folder(&self, placed: &PlacedFragment, file: &Path) -> bool {
        let folder = part_path(file, &placed.record);
        let mut claims =
            self.plan.receipts.files_under(folder).flat_map(|(_, receipt)| &receipt.claims);
        folder != file
            && placed.purpose.name.is_some()
            && claims.next().is_some_and(Claim::is_adopted)
    }

    fn is_a_newer_releases(&self, placed: &PlacedFragment) -> bool {
        let mut owners = placed.claim(self.plan).into_iter().flat_map(|claim| &claim.owners);
        placed.is_lwcs_own() && owners.any(|owner| self.survey.is_newer(self.plan, owner))
    }

    /// The surface that a slot is filed under. Where packages share a slot, such as a file's
    /// `version`, the last of them decides, also in a command that does not act on that package.
    fn surface_of(&self, placed: &PlacedFragment) -> SurfaceKind {
        let decides = |owner: &InstallId| {
            owner.package > placed.purpose.package && !self.duties.contains_key(owner)
        };
        let known = placed.claim(self.plan).filter(|claim| claim.owners.iter().any(decides));
        known.map_or(placed.surface, |claim| claim.surface)
    }

    /// Records that the slot holds `record`, for these installs too.
    fn record(
        &mut self,
        placed: &PlacedFragment,
        record: Rc<Record>,
        provenance: Provenance,
        acting: &[InstallId],
    ) -> Result<()> {
        let file = placed.file()?;
        // What one machine has in a file that git ignores is no fact for the team.
        let is_personal = record != placed.record && self.plan.is_ignored(file);
        let meant = if is_personal { &placed.record } else { &record };
        let known = placed.claim(self.plan);
        // An equal record that is known already has its meaning read, so it is kept.
        // A lock of release 0.2 has no run bits, which is no cause to fail a check.
        let has_run_bit = |locked: &Record| {
            locked.is_program == meant.is_program || (self.request.is_check && !locked.is_program)
        };
        let locked = known
            .and_then(|known| known.locked.clone())
            .filter(|locked| locked.is_locked_as(meant) && has_run_bit(locked));
        let locked = Some(locked.unwrap_or_else(|| meant.clone()));
        let record = known
            .map(|known| known.record.clone())
            .filter(|known| *known == record)
            .unwrap_or(record);
        let owners = known.map(|known| known.owners.clone()).unwrap_or_default();
        let mut claim = Claim {
            surface: self.surface_of(placed),
            name: placed.purpose.name.clone(),
            owners,
            provenance,
            record,
            locked,
        };
        acting.iter().for_each(|id| claim.add_owner(*id));
        let is_the_same = |a: &Option<Rc<Record>>, b: &Option<Rc<Record>>| {
            a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
        };
        let is_as_known =
            known.is_some_and(|known| *known == claim && is_the_same(&known.locked, &claim.locked));
        if !is_as_known {
            self.plan.receipts.put_claim(file, claim);
        }
        Ok(())
    }

    /// Hosts that share a list stand in the registry's order, whichever came first.
    fn keep_items_in_order(&mut self, new: &PlacedFragment, host: &'static str) -> Result<()> {
        let (Fragment::Item { keys, .. }, file) = (new.fragment(), new.file()?) else {
            return Ok(());
        };
        let later =
            self.comparison.layout.in_file(file).skip_while(|placed| !placed.has_slot_of(new));
        for placed in later.filter(|placed| !placed.has_slot_of(new)) {
            let is_neighbour = matches!(placed.fragment(), Fragment::Item { keys: theirs, .. } if theirs == keys)
                && placed.claim(self.plan).is_some_and(|claim| !claim.is_adopted());
            if is_neighbour
                && self
                    .plan
                    .find(file, placed.fragment())?
                    .is_some_and(|found| found.likeness == Likeness::Same)
            {
                self.editor(host).move_last(file, placed.fragment())?;
            }
        }
        Ok(())
    }

    /// Through a link, two hosts can read one file and need different entries in it.
    fn refuse_to_displace_another(
        &self,
        placed: &PlacedFragment,
        acting: &[InstallId],
    ) -> Result<()> {
        let owners = placed.claim(self.plan).map_or(&[][..], |claim| &claim.owners);
        let rivals = self
            .comparison
            .layout
            .at(placed.file()?, placed.fragment())
            .filter(|theirs| theirs.fragment() != placed.fragment());
        let mut rivals = rivals.flat_map(|theirs| self.survey.owners_of(theirs));
        let Some(rival) = rivals.find(|rival| owners.contains(rival) && !acting.contains(rival))
        else {
            return Ok(());
        };
        Err(Refusal::with_fix(
            &placed.path,
            format!(
                "{} reads the same file, and needs another entry of lwc's there",
                self.survey.host(rival.target).target.name()
            ),
            &format!("Give each host a file of its own, or add `--skip {}`", placed.surface.name()),
        ))
    }

    fn refuse_to_write_a_source(&self, placed: &PlacedFragment) -> Result<()> {
        if !self.survey.is_source(placed.file()?, placed.fragment()) {
            return Ok(());
        }
        Err(Refusal::with_fix(
            &placed.path,
            "a copy belongs here, where the manifest has a source",
            "Move or rename the source",
        ))
    }

    /// Gives up claims in one file. A fragment goes with the last of its owners.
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
                // lwc's own package is only refreshed, as long as the host has any of it.
                let stays = id.package == PackageId::LWC
                    && self.plan.receipts.install(id).is_some()
                    && self.request.action != Action::Uninstall;
                let verb = if stays { Verb::Updated } else { Verb::Removed };
                self.effects.entry(id.target).or_default().touch(
                    Thing::new(id.package, *surface, name.clone()),
                    record,
                    verb,
                );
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
        let fate = match if is_source {
            Fate::Gone
        } else {
            fate(self.plan, self.survey.site.location, file, &claim, occasion)?
        } {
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
