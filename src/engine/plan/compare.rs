//! Holds a layout against the files and the claims. `apply` acts on the result, and `status` reports
//! it, so the two cannot disagree.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::Plan;
use super::hosts::ResolvedHost;
use super::judge::{Standing, judge};
use super::layout::{Layout, Members};
use super::placed::{PlacedFragment, part_path};
use super::survey::Survey;
use super::table::{Fate, Occasion, fate};
use crate::fragment::SurfaceKind;
use crate::package::PackageId;
use crate::receipt::{Claim, InstallId};
use crate::refusal::{Refusal, Result};

pub struct Comparison {
    pub layout: Layout,
    /// How each fragment of the layout stands, in the layout's order.
    standings: Vec<std::result::Result<Standing, Rc<Refusal>>>,
    pub leftovers: Vec<Leftover>,
}

/// A fragment that is wanted, and what stands in its slot.
#[derive(Clone, Copy)]
pub struct Placing<'c> {
    pub placed: &'c PlacedFragment,
    pub standing: std::result::Result<&'c Standing, &'c Refusal>,
}

/// A claim that some of its owners no longer need.
pub struct Leftover {
    pub file: PathBuf,
    pub claim: Claim,
    pub leaving: Vec<InstallId>,
    pub occasion: Occasion,
    /// Some other install wants a fragment in the same slot.
    pub is_wanted: bool,
}

impl Comparison {
    pub fn new(plan: &Plan, survey: &Survey, layout: Layout, members: &Members) -> Self {
        let standing = |placed| match judge(plan, placed) {
            Err(_) if is_blocked(plan, &layout, placed) => Ok(Standing::Blocked),
            judged => judged.map_err(Rc::new),
        };
        let standings = layout.placed.iter().map(standing).collect();
        let claims = plan.receipts.claims_at(survey.site.location, survey.site.root);
        let leftovers = claims
            .filter_map(|(file, claim)| Leftover::of(survey, &layout, members, file, claim))
            .collect();
        Self { layout, standings, leftovers }
    }

    /// How lwc's own package would stand in a host that had all of it, with no other host there.
    pub fn if_installed(plan: &Plan, survey: &Survey, host: &ResolvedHost) -> Self {
        let mut layout = Layout::default();
        layout.placed = survey.alone(plan, host);
        let standings = layout.placed.iter().map(|it| judge(plan, it).map_err(Rc::new)).collect();
        Self { layout, standings, leftovers: Vec::new() }
    }

    pub fn placings(&self) -> impl Iterator<Item = Placing<'_>> {
        let pairs = self.layout.placed.iter().zip(&self.standings);
        pairs.map(|(placed, standing)| Placing {
            placed,
            standing: standing.as_ref().map_err(Rc::as_ref),
        })
    }
}

impl Leftover {
    fn of(
        survey: &Survey,
        layout: &Layout,
        members: &Members,
        file: &Path,
        claim: &Claim,
    ) -> Option<Self> {
        let wanted = layout.at(file, claim.fragment());
        let is_leaving = |owner: &&InstallId| {
            // An install in another config folder of the host has no layout.
            let host = survey.host_of(owner).filter(|_| layout.packages.contains(&owner.package));
            let is_wanted = |position| {
                wanted.clone().any(|placed| {
                    placed.hosts.contains(position) && placed.purpose.package == owner.package
                })
            };
            if host.is_some_and(|host| is_wanted(host.position)) {
                return false;
            }
            let Some(skip) = members.get(owner) else { return true };
            let is_unread = survey
                .package(owner.package)
                .is_some_and(|package| package.has_unread(claim.surface, claim.name.as_deref()));
            skip.contains(&claim.surface) || (host.is_some() && !is_unread)
        };
        let owners =
            claim.owners.iter().filter(|owner| owner.is_at(survey.site.location, survey.site.root));
        let leaving: Vec<_> = owners.filter(is_leaving).copied().collect();
        if leaving.is_empty() {
            return None;
        }
        let is_revoked = leaving.iter().any(|owner| is_revoked(survey, layout, owner, file, claim));
        Some(Self {
            file: file.into(),
            claim: claim.clone(),
            leaving,
            occasion: if is_revoked { Occasion::Revoked } else { Occasion::Left },
            is_wanted: wanted.count() > 0,
        })
    }

    /// What a sync or a refresh would do with it, once no install owns it.
    pub fn fate(&self, plan: &Plan, survey: &Survey) -> Result<Fate> {
        if survey.is_source(&self.file, self.claim.fragment()) {
            return Ok(Fate::Gone);
        }
        fate(plan, survey.site.location, &self.file, &self.claim, self.occasion)
    }
}

/// Whether the manifest still lists the owner's host, and no longer gives it this part or this file.
fn is_revoked(
    survey: &Survey,
    layout: &Layout,
    owner: &InstallId,
    file: &Path,
    claim: &Claim,
) -> bool {
    let Some(setup) = survey
        .setup()
        .filter(|setup| owner.package != PackageId::LWC && setup.manifest.lists(owner.target))
    else {
        return false;
    };
    let mut parts = setup
        .parts()
        .filter(|part| part.kind.surface == claim.surface && part.is_for(owner.target));
    let has_part = claim.name.as_deref().is_none_or(|name| parts.any(|part| part.name == name));
    let folder_stays = || {
        claim.record.inside.is_some()
            && layout.in_file(&part_path(file, &claim.record).join("SKILL.md")).next().is_some()
    };
    // A hook's entry is known by its command, so a changed hook has another slot than the old one.
    let is_replaced = || {
        let mut wanted = survey.host_of(owner).into_iter().flat_map(|host| layout.of(host));
        claim.surface == SurfaceKind::Hooks
            && wanted.any(|placed| {
                placed.surface == claim.surface
                    && placed.purpose.package == owner.package
                    && placed.purpose.name == claim.name
            })
    };
    claim.is_adopted() && (!has_part || folder_stays() || is_replaced())
}

/// Whether a file of a folder cannot be read only because of lwc's own files that are about to go.
fn is_blocked(plan: &Plan, layout: &Layout, placed: &PlacedFragment) -> bool {
    let is_going = |file: &Path| layout.in_file(file).next().is_none();
    let going_at = |path: &Path| {
        let Ok(real) = plan.links.real_path(path) else { return false };
        plan.receipts.files_under(&real).any(|(file, _)| is_going(file)) || plan.deletes_at(&real)
    };
    let file_above = placed.path.ancestors().skip(1).find(|path| path.is_file());
    let obstacle = file_above.or(Some(&*placed.path).filter(|path| path.is_dir()));
    placed.record.inside.is_some() && obstacle.is_some_and(going_at)
}
