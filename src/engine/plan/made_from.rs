//! The digest of all that a pinned package's copies were made from.
//!
//! `sync --check` does not read a package, so it cannot lay one out again. It holds each copy
//! against the lock, and this digest tells it whether a sync would still want the same copies in the
//! same places.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::duties::Duties;
use super::files::Plan;
use super::hosts::ResolvedHost;
use super::shared_view::{Reach, is_users_file};
use super::survey::Survey;
use crate::fragment::SurfaceKind;
use crate::package::Package;
use crate::receipt::InstallId;
use crate::sha256::Digest;
use crate::text::with_slashes;

/// For a sync: notes the digest with each install that it has brought up to date.
pub fn record(plan: &mut Plan, survey: &Survey, duties: &Duties) {
    for package in survey.loaded.packages() {
        let Some(digest) = digest(plan, survey, package) else { continue };
        let is_synced = |id: &InstallId| id.package == package.id && duties.contains_key(id);
        for install in plan.receipts.installs.iter_mut().filter(|install| is_synced(&install.id)) {
            install.made_from = Some(digest);
        }
    }
}

/// `None` for a package without a pin, or with a pin of release 0.2, which recorded no such digest.
pub fn digest(plan: &Plan, survey: &Survey, package: &Package) -> Option<Digest> {
    let pin = package.pin.as_ref().filter(|pin| pin.consent.is_some())?;
    let setup = survey.setup()?;
    let is_about_instructions =
        |surface| matches!(surface, SurfaceKind::Instructions | SurfaceKind::Rules);
    let mut surfaces: BTreeSet<_> = package.parts.iter().map(|part| part.kind.surface).collect();
    if package.unavailable.is_some() {
        let locked = survey.locked().into_iter().flat_map(|lock| &lock.parts);
        surfaces.extend(locked.filter(|part| part.package == package.id).map(|part| part.surface));
    }
    let name = |path: &Path| with_slashes(path.strip_prefix(survey.site.root).unwrap_or(path));
    // The commit is left out, as most commits of a marketplace leave a given plugin as it was.
    let mut facts = vec![json!([pin.content, pin.request, pin.consent])];
    for host in survey.hosts.iter() {
        let Some(skip) = setup.skip_for(host.target.id(), package.id) else { continue };
        facts.push(json!([host.target.id(), skip]));
        // The user's own lock is on one machine, where no pull or merge moves a host's files.
        if survey.lock.is_none() {
            continue;
        }
        let config_files = surfaces.iter().filter_map(|it| host.surfaces.get(*it).config_file());
        facts.extend(config_files.map(name).map(Value::from));
        if surfaces.iter().copied().any(is_about_instructions) {
            facts.extend(users_instructions(plan, host).map(name).map(Value::from));
        }
    }
    Some(Digest::of(Value::from(facts).to_string().as_bytes()))
}

/// The user's files that decide where a host reads instructions.
fn users_instructions<'h>(plan: &Plan, host: &'h ResolvedHost) -> impl Iterator<Item = &'h Path> {
    let sources = host.sources(SurfaceKind::Instructions).filter(|source| !source.is_folder());
    let files = sources.flat_map(|source| source.hidden_by.iter().chain([&source.path]));
    files.map(|file| file.as_path()).filter(|file| is_users_file(plan, file, Reach::All))
}
