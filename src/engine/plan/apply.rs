//! Edits the planned files as a comparison calls for, as far as the command's duties go.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::compare::{Comparison, Leftover, Placing};
use super::duties::{Duties, Duty};
use super::files::Plan;
use super::judge::{Standing, judge};
use super::placed::{PlacedFragment, part_path};
use super::survey::Survey;
use super::table::{Backup, brings_back_a_secret};
use super::tracked::{Editor, Effect};
use crate::edit::{Held, Likeness};
use crate::engine::request::{Action, Note, Request, Thing, Verb};
use crate::fragment::{Fragment, SurfaceKind};
use crate::meaning::{Fit, Record};
use crate::package::Kind;
use crate::receipt::{Claim, InstallId, Original, Provenance, Store};
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;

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

    pub(super) fn of_installs(installs: &[InstallId], refusal: Refusal) -> Self {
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
    pub fn place_all(&mut self) -> std::result::Result<(), Halt> {
        let placings: Vec<_> = self.comparison.placings().collect();
        let is_one_map = |Placing { placed: a, .. }: &Placing,
                          Placing { placed: b, .. }: &Placing| {
            [a, b].iter().all(|placed| placed.purpose.recogniser.is_some())
                && (a.hosts, a.purpose.package, &a.path) == (b.hosts, b.purpose.package, &b.path)
        };
        for neighbours in placings.chunk_by(is_one_map) {
            let acting = self.acting_for(neighbours[0].placed);
            if acting.is_empty() {
                neighbours.iter().for_each(|placing| self.refile(placing.placed));
            } else {
                self.place(neighbours, &acting)
                    .map_err(|refusal| Halt::of_installs(&acting, refusal))?;
            }
        }
        Ok(())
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
            None => self.survey.is_owed(placed),
        };
        self.survey.owners_of(placed).filter(acts).collect()
    }

    pub(super) fn editor(&mut self, host: &'static str) -> Editor<'_> {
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
            // A host that gets the package in this command has every part added, even where a later
            // round updates what an earlier one wrote.
            let verb = if self.survey.owners.contains(id) { verb } else { Verb::Added };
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
    pub(super) fn disclose_held(&mut self, file: &Path, claim: &Claim, host: &'static str) {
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

    pub(super) fn needs(&self, backup: Backup) -> bool {
        match backup {
            Backup::No => false,
            Backup::UnlessReproducible(digest) => !(self.is_reproducible)(digest),
            Backup::Yes => true,
        }
    }

    /// `--force` is about the hosts that were named.
    pub(super) fn is_forced(&self, installs: &[InstallId]) -> bool {
        self.request.force
            && installs.iter().any(|id| self.duties.get(id) != Some(&Duty::FollowMoves))
    }

    /// For a fragment that this command does not act on. One that serves several surfaces is filed
    /// under one that stays, as its old surface may have left or moved to another file.
    fn refile(&mut self, placed: &PlacedFragment) {
        let surface = self.surface_of(placed);
        let is_misfiled = self.survey.owners_of(placed).any(|id| self.duties.contains_key(&id))
            && placed.claim(self.plan).is_some_and(|claim| claim.surface != surface);
        if is_misfiled
            && let Ok(file) = placed.file()
            && let Some(claim) = self.plan.receipts.claim_mut(file, placed.fragment())
        {
            claim.surface = surface;
        }
    }

    /// A map's new entries go in together, so that hundreds of servers cost a few edits.
    fn place(&mut self, neighbours: &[Placing], acting: &[InstallId]) -> Result<()> {
        let mut missing = Vec::new();
        for Placing { placed, standing } in neighbours {
            let is_stale = placed.file().is_ok_and(|file| self.plan.is_edited(file));
            let judged_anew = is_stale.then(|| judge(self.plan, placed)).transpose()?;
            match judged_anew.as_ref().map_or(*standing, Ok).map_err(Refusal::clone)? {
                Standing::Missing if self.request.is_check && self.survey.is_owed(placed) => {}
                // The host has the part either way, so a lock that does not say so yet is no fault.
                Standing::Current
                    if self.request.is_check
                        && placed.purpose.is_users_entry
                        && placed.claim(self.plan).is_none() => {}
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
                    placed.start_claim(self.plan, self.survey.site.root, Provenance::Written)?;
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
            placed.start_claim(self.plan, self.survey.site.root, Provenance::Written)?;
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
        if (is_known_secret && location.is_project())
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
        owners.any(|owner| self.survey.is_newer(self.plan, owner))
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
}
