//! Knows lwc's own package by its text, where neither a receipt nor a lock speaks of it: in a clone
//! of the first release's install, after the state folder was lost, or in a file that was renamed.
//! What it finds becomes claims, so the next command that writes records it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arrange::alone;
use super::files::Plan;
use super::hosts::ResolvedHost;
use super::judge::{Standing, judge};
use super::placed::{PlacedFragment, Purpose};
use super::planner::{Planner, Tie};
use super::shared_view::Reach;
use super::survey::Survey;
use crate::engine::request::Request;
use crate::fragment::{Skip, SurfaceKind};
use crate::meaning::{Record, first_edition_digest};
use crate::package::history;
use crate::receipt::{Claim, Install, InstallId, Provenance};
use crate::refusal::Result;
use crate::targets::Files;

/// How much of lwc is on disk for a host that has no install.
pub struct Sighting {
    /// How many fragments the host would have if it were alone.
    expected: usize,
    /// Those of them that are there, and that neither the user nor another install accounts for.
    seen: Vec<PlacedFragment>,
}

impl Sighting {
    /// `is_there` says whether a fragment's slot holds lwc's text, of this release or an earlier one.
    pub fn of<'p>(
        plan: &Plan,
        host: &ResolvedHost,
        expected: impl Iterator<Item = &'p PlacedFragment>,
        is_there: impl Fn(&PlacedFragment) -> bool,
    ) -> Self {
        let is_seen = |placed: &&PlacedFragment| {
            !placed.fragment().is_required_key()
                && !belongs_to_another(plan, &host.own, placed)
                && is_there(placed)
        };
        let expected: Vec<_> = expected.collect();
        Self {
            expected: expected.len(),
            seen: expected.into_iter().filter(is_seen).cloned().collect(),
        }
    }

    fn in_files<'p>(
        plan: &Plan,
        host: &ResolvedHost,
        expected: impl Iterator<Item = &'p PlacedFragment>,
    ) -> Self {
        Self::of(plan, host, expected, |placed| {
            matches!(judge(plan, placed), Ok(Standing::Current | Standing::Outdated(_)))
        })
    }

    fn is_whole(&self) -> bool {
        !self.seen.is_empty() && self.seen.len() == self.expected
    }

    /// A fragment that other hosts read too proves nothing about this one.
    fn has_own_fragment(&self, plan: &Plan, survey: &Survey, host: &ResolvedHost) -> bool {
        let mut own = self.seen.clone();
        for other in survey.hosts.iter().filter(|other| other.position != host.position) {
            if own.is_empty() {
                break;
            }
            let theirs = expected_fragments(plan, survey, other);
            own.retain(|placed| !theirs.iter().any(|theirs| theirs.has_slot_of(placed)));
        }
        !own.is_empty()
    }

    /// Enough for `status` to report and for `uninstall` to remove.
    pub fn is_trace(&self, plan: &Plan, survey: &Survey, host: &ResolvedHost) -> bool {
        self.is_whole() || self.has_own_fragment(plan, survey, host)
    }

    /// Enough for `refresh` to complete. One entry is not: people paste those by hand.
    fn is_install(&self, plan: &Plan, survey: &Survey, host: &ResolvedHost) -> bool {
        self.seen.len() >= self.expected.min(2) && self.has_own_fragment(plan, survey, host)
    }
}

/// The one step of a survey that goes by the files alone.
pub fn from_files(plan: &mut Plan, survey: &Survey) {
    let installed: Vec<_> =
        survey.hosts.iter().filter(|host| plan.receipts.install(&host.own).is_some()).collect();
    if !installed.is_empty() {
        let layout =
            survey.lay_out(plan, &survey.installed(plan), Reach::BuiltIn, Tie::KeepCurrent);
        for host in installed {
            let is_stranded = |(file, claim): &(&Path, &Claim)| {
                layout
                    .at(file, claim.fragment())
                    .all(|placed| !placed.hosts.contains(host.position))
                    || matches!(plan.find(file, claim.fragment()), Ok(None))
            };
            let stranded = plan.receipts.claims_of(host.own).filter(is_stranded);
            let stranded: Vec<_> = stranded.map(|(_, claim)| claim.clone()).collect();
            if !stranded.is_empty() {
                // The file was renamed, or a plain file has replaced a link.
                claim_text(plan, survey, host, |plan, placed| {
                    let earlier = stranded.iter().find(|claim| {
                        claim.surface == placed.surface
                            && claim.fragment().same_slot(placed.fragment())
                    })?;
                    placed.claim(plan).is_none().then(|| earlier.provenance.clone())
                });
            }
        }
    }
    if survey.locked().is_none() {
        for host in hosts_with_an_install(plan, survey) {
            let has_earlier_text = claim_own_text(plan, survey, host);
            let revision = if has_earlier_text { 1 } else { survey.site.lwc.revision };
            plan.receipts.record(Install {
                is_guessed: true,
                ..Install::new(host.own, Skip::new(), revision)
            });
        }
    }
}

fn hosts_with_an_install<'s>(plan: &Plan, survey: &'s Survey) -> Vec<&'s ResolvedHost> {
    let (mut found, mut doubtful) = (Vec::new(), Vec::new());
    let mut has_whole_first_release = true;
    for host in survey.hosts.iter() {
        let is_of_first_release = host.position < history::HOST_COUNT;
        match sighting_without_install(plan, survey, host) {
            Some(sighting) if sighting.is_install(plan, survey, host) => found.push(host),
            Some(sighting) if sighting.is_whole() && is_of_first_release => {
                doubtful.push((host, sighting))
            }
            _ => has_whole_first_release &= !is_of_first_release,
        }
    }
    // A host with no file of its own counts if it explains one that nothing else does, or if every
    // other host of the first release is here, as after its `install all`.
    for (host, sighting) in doubtful {
        let theirs = found.iter().flat_map(|other| possible_places(plan, survey, other));
        let theirs: Vec<_> = theirs.collect();
        let explains_more = sighting
            .seen
            .iter()
            .any(|placed| !theirs.iter().any(|theirs| theirs.has_slot_of(placed)));
        if has_whole_first_release || (sighting.expected > 1 && explains_more) {
            found.push(host);
        }
    }
    found
}

fn sighting_without_install(plan: &Plan, survey: &Survey, host: &ResolvedHost) -> Option<Sighting> {
    if plan.receipts.install(&host.own).is_some() {
        return None;
    }
    let expected = expected_fragments(plan, survey, host);
    // The file of servers can be huge, and alone it proves nothing, so it is read only if need be.
    let others = Sighting::in_files(
        plan,
        host,
        expected.iter().filter(|placed| placed.surface != SurfaceKind::Mcp),
    );
    if others.seen.is_empty() && others.expected > 0 {
        return None;
    }
    let mut sighting = Sighting::in_files(plan, host, expected.iter());
    sighting.seen.retain(|placed| !placed.claim(plan).is_some_and(Claim::is_adopted));
    Some(sighting)
}

/// The host's fragments if it were alone, with its Skill where the first release put it if it is there.
fn expected_fragments(plan: &Plan, survey: &Survey, host: &ResolvedHost) -> Vec<PlacedFragment> {
    let planner = Planner::new(plan, &survey.site);
    let own = alone(&Planner { prefers_common: false, ..planner }, host, &survey.lwc);
    let has_skill = own
        .iter()
        .filter(|placed| placed.surface == SurfaceKind::Skills)
        .all(|placed| plan.exists(&placed.path));
    if has_skill || !planner.prefers_common { own } else { survey.alone(plan, host) }
}

/// Every place where the host could have a part of lwc's own package, in use or not.
fn possible_places(plan: &Plan, survey: &Survey, host: &ResolvedHost) -> Vec<PlacedFragment> {
    let lwc = &survey.lwc;
    let (mut places, purpose) = (Vec::new(), Rc::new(Purpose::of(lwc.id)));
    for host in [host, &host.on_an_empty_site(plan, &survey.site)] {
        for (kind, surface) in host.surfaces.iter() {
            let needs = host.sources(kind).flat_map(|source| &source.needs);
            let placements = surface.placements.iter().chain(&surface.retired).chain(needs);
            places.extend(placements.map(|it| host.place(plan, kind, &purpose, it.clone())));
        }
        places.extend(
            survey.alone(plan, host).into_iter().filter(|it| it.surface == SurfaceKind::Mcp),
        );
        for part in &lwc.parts {
            for source in host.sources(part.kind.surface) {
                places.extend(host.through(plan, source, lwc.id, &[part], &[]));
            }
        }
    }
    places
}

/// An install that was itself guessed from the files explains nothing.
pub fn belongs_to_another(plan: &Plan, id: &InstallId, placed: &PlacedFragment) -> bool {
    let mut owners = placed.claim(plan).into_iter().flat_map(|claim| &claim.owners);
    owners.any(|owner| {
        owner != id && plan.receipts.install(owner).is_some_and(|install| !install.is_guessed)
    })
}

/// Claims all of lwc's text that the host could have, and that is nobody else's.
fn claim_own_text(plan: &mut Plan, survey: &Survey, host: &ResolvedHost) -> bool {
    let alone = survey.alone(plan, host);
    claim_text(plan, survey, host, |plan, placed| {
        // A setting such as `instructions` is as likely the user's own.
        let is_setting =
            placed.surface == SurfaceKind::Instructions && placed.fragment().value().is_some();
        let is_doubtful = is_setting && !alone.iter().any(|own| own.has_slot_of(placed));
        let is_taken = placed.claim(plan).is_some_and(Claim::is_adopted)
            || belongs_to_another(plan, &host.own, placed);
        (!is_taken && !is_doubtful).then_some(Provenance::Written)
    })
}

/// Looks in every place where the host could have lwc's text, and claims it where `provenance`
/// gives one. Returns whether any of it is the first release's.
fn claim_text(
    plan: &mut Plan,
    survey: &Survey,
    host: &ResolvedHost,
    provenance: impl Fn(&Plan, &PlacedFragment) -> Option<Provenance>,
) -> bool {
    let mut has_earlier_text = false;
    for placed in possible_places(plan, survey, host) {
        let (Ok(file), Some(provenance)) = (placed.file(), provenance(plan, &placed)) else {
            continue;
        };
        let record = match (judge(plan, &placed), plan.find(file, placed.fragment())) {
            (Ok(Standing::Current), _) => placed.record.clone(),
            (Ok(Standing::Outdated(update)), Ok(Some(found))) => {
                has_earlier_text = true;
                let meaning = first_edition_digest(&found.held, &update.old, placed.language());
                Rc::new(Record::stored(update.old, None, Some(meaning)))
            }
            _ => continue,
        };
        if placed.claim(plan).is_none() {
            plan.start_claim(
                survey.site.root,
                &placed.path,
                file,
                Claim::new(placed.surface, record, provenance),
            );
        }
        plan.receipts.own(file, placed.fragment(), host.own);
    }
    has_earlier_text
}

/// For an uninstall: claims what no install has, so that it is removed, left as found, or refused
/// like anything else. Returns whether the host has lwc's text without an install.
pub fn claim_for_uninstall(
    plan: &mut Plan,
    survey: &Survey,
    host: &ResolvedHost,
    is_installed: bool,
    request: &Request,
) -> Result<bool> {
    let id = host.own;
    let alone = survey.alone(plan, host);
    let has_traces =
        !is_installed && Sighting::in_files(plan, host, alone.iter()).is_trace(plan, survey, host);
    if has_traces {
        claim_own_text(plan, survey, host);
    }
    let is_in_doubt =
        !is_installed || plan.receipts.install(&id).is_some_and(|install| install.is_guessed);
    for placed in alone.iter().filter(|placed| !request.skip.contains(&placed.surface)) {
        let file = match placed.file() {
            Err(refusal) if is_in_doubt => return Err(refusal),
            Err(_) => continue,
            Ok(file) => file,
        };
        match placed.claim(plan) {
            Some(claim) if claim.owners.is_empty() && (is_in_doubt || request.force) => {}
            None if is_in_doubt && matches!(judge(plan, placed)?, Standing::Foreign(_)) => {
                placed.start_claim(plan, survey.site.root, Provenance::Written)?
            }
            _ => continue,
        }
        plan.receipts.own(file, placed.fragment(), id);
    }
    Ok(has_traces)
}

/// For an install: what is there of a skipped surface, and is nobody's, is the user's. Returns
/// where that is so.
pub fn adopt_skipped(
    plan: &mut Plan,
    survey: &Survey,
    host: &ResolvedHost,
    skip: &Skip,
) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for placed in survey.alone(plan, host) {
        let is_users = skip.contains(&placed.surface)
            && !placed.fragment().is_required_key()
            && placed.claim(plan).is_none()
            && matches!(judge(plan, &placed), Ok(Standing::Current));
        if is_users
            && let Ok(file) = placed.file()
            && let Ok(original) = plan.keep_original(file, placed.fragment())
        {
            plan.receipts.put_claim(
                file,
                Claim::new(placed.surface, placed.record.clone(), Provenance::Adopted(original)),
            );
            paths.push(placed.path.to_path_buf());
        }
    }
    paths
}
