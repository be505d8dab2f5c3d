//! What a scope gets of the one that it lies in: only what a host would miss there. That is some of
//! the root's parts for a folder of a monorepo, and the team's parts for a host that one person adds.
//! They join the scope's own as further packages, and the planner treats them like those.

use std::collections::HashMap;

use globset::Glob;

use crate::fragment::{Skip, SurfaceKind};
use crate::package::kinds::Shape;
use crate::package::load::Setup;
use crate::package::server::Endpoint;
use crate::package::{Content, Package, PackageId, Part, PartId, kinds};
use crate::refusal::Refusal;
use crate::scope::Scope;
use crate::targets::{AgentTarget, REGISTRY};

type Needs = HashMap<&'static str, Skip>;

pub fn into_folder(setup: &mut Setup, root: &Setup, folder: Scope) {
    setup.add_sources_of(root);
    let own = needs(|target| {
        let skip = setup.skip_for(target.id(), PackageId::LWC)?;
        Some(&skip | &loaded_from(root, target, PackageId::LWC))
    });
    setup.still_needed.insert(PackageId::LWC, own);
    let mut inherited = Vec::new();
    for package in &root.packages {
        let needs = needs(|target| {
            let skip = skip_in_folder(setup, root, target.id(), package)?;
            Some(&skip | &loaded_from(root, target, package.id))
        });
        let is_needed = |part: &&Part| {
            let lacks_it = |(host, skip): (&&str, &Skip)| {
                part.is_for(host) && !skip.contains(&part.kind.surface)
            };
            needs.iter().any(lacks_it) && !has_namesake(setup, part)
        };
        let parts = package.parts.iter().filter(is_needed);
        let parts = parts.filter_map(|part| seen_from(folder, part, setup)).collect();
        inherited.push(stand_in(package, package.id.in_a_folder(), parts));
        setup.still_needed.insert(package.id.in_a_folder(), needs);
    }
    setup.packages.extend(inherited);
    setup.packages.sort_by_key(|package| package.id);
}

/// What a project's committed files have, with or without a manifest.
pub struct TeamsFiles {
    pub servers: Vec<String>,
    pub hosts_with_lwc: Vec<&'static str>,
}

pub fn into_personal(setup: &mut Setup, team: Option<&Setup>, files: &TeamsFiles) {
    for package in setup.packages.iter_mut().filter(|package| package.id == PackageId::TEAM) {
        package.id = PackageId::PERSONAL;
        package.unread.iter_mut().for_each(|part| part.package = PackageId::PERSONAL);
    }
    yield_to_the_team(setup, team, files);
    let own = needs(|target| {
        let is_the_teams = match team {
            Some(team) => team.skip_for(target.id(), PackageId::LWC).is_some(),
            None => files.hosts_with_lwc.contains(&target.id()),
        };
        setup.skip_for(target.id(), PackageId::LWC).filter(|_| !is_the_teams)
    });
    setup.still_needed.insert(PackageId::LWC, own);
    let Some(team) = team else { return };
    setup.add_sources_of(team);
    for package in &team.packages {
        // A person's `skip` is about their own parts, and takes none of the team's from a host.
        let needs = needs(|target| {
            let id = target.id();
            let is_added = setup.manifest.lists(id) && !team.manifest.lists(id);
            team.skip_if_listed(id, package.id).filter(|_| is_added)
        });
        if !needs.is_empty() {
            setup.packages.push(stand_in(package, package.id, package.parts.clone()));
        }
        setup.still_needed.insert(package.id, needs);
    }
    setup.packages.sort_by_key(|package| package.id);
}

/// Leaves out each package and part of a person's that would stand in the place of the team's.
fn yield_to_the_team(setup: &mut Setup, team: Option<&Setup>, files: &TeamsFiles) {
    let is_the_teams = |part: &Part| {
        // Instructions and policies add up, so only the very same one gives way.
        let adds_up = part.kind.shape == Shape::Merged || *part.kind == kinds::POLICY;
        let is_it = |theirs: &Part| {
            theirs.kind == part.kind
                && theirs.name.eq_ignore_ascii_case(&part.name)
                && (!adds_up || theirs.content == part.content)
        };
        let is_a_servers = *part.kind == kinds::SERVER && files.servers.contains(&part.name);
        is_a_servers || team.is_some_and(|team| team.parts().any(is_it))
    };
    let mut left_out = Vec::new();
    for package in
        setup.packages.extract_if(.., |it| team.is_some_and(|team| team.package(it.id).is_some()))
    {
        left_out.push(format!("the package `{}`", package.id.name()));
    }
    for package in &mut setup.packages {
        let parts = package.parts.extract_if(.., |part| is_the_teams(part));
        left_out.extend(parts.map(|part| part.kind.with_name(&part.name)));
    }
    setup.warnings.extend(left_out.into_iter().map(|what| {
        let cause = format!("the team has {what} too, so yours is left out");
        Refusal::with_fix(&setup.manifest.file, cause, "Take it out here")
    }));
}

/// The hosts for which some surface is left.
fn needs(skip: impl Fn(&dyn AgentTarget) -> Option<Skip>) -> Needs {
    let skips = REGISTRY.iter().filter_map(|target| Some((target.id(), skip(*target)?)));
    skips.filter(|(_, skip)| skip.len() < SurfaceKind::ALL.len()).collect()
}

/// The surfaces on which the host finds the root's copy of the package by itself.
fn loaded_from(root: &Setup, target: &dyn AgentTarget, package: PackageId) -> Skip {
    let Some(skipped) = root.skip_for(target.id(), package) else { return Skip::new() };
    target.table().from_above.iter().copied().filter(|kind| !skipped.contains(kind)).collect()
}

/// Neither a folder's `skip` nor its `hosts` takes the root's guards from a host.
fn skip_in_folder(setup: &Setup, root: &Setup, host: &str, package: &Package) -> Option<Skip> {
    let mut skip = match setup.manifest.lists(host) {
        true => setup.manifest.skip.clone(),
        false if root.manifest.lists(host) => SurfaceKind::ALL.into(),
        false => return None,
    };
    skip.retain(|kind| ![SurfaceKind::Hooks, SurfaceKind::Policy].contains(kind));
    // The guard of the folder's own policy holds the root's rules too.
    let has_a_policy = |own: &Package| {
        (own.has_policy || own.policy().is_some()) && setup.skip_for(host, own.id).is_some()
    };
    skip.extend(setup.packages.iter().any(has_a_policy).then_some(SurfaceKind::Policy));
    Some(&skip | &root.skip_if_listed(host, package.id)?)
}

/// The folder's own Skill or server takes the place of the root's. Hooks, instructions and policies add up.
fn has_namesake(setup: &Setup, part: &Part) -> bool {
    let is_namesake =
        |own: &Part| own.kind == part.kind && own.name.eq_ignore_ascii_case(&part.name);
    let adds_up = matches!(
        part.kind.surface,
        SurfaceKind::Hooks | SurfaceKind::Instructions | SurfaceKind::Policy
    );
    !adds_up && setup.parts().any(is_namesake)
}

/// The root's part as a file in the folder must spell it. `None` where it has no use there.
fn seen_from(folder: Scope, part: &Part, setup: &Setup) -> Option<Part> {
    let mut part = part.clone();
    match &mut part.content {
        Content::Hook(hook) if hook.is_guard() => {}
        Content::Server(server) => {
            if let Endpoint::Stdio(program) = &mut server.endpoint {
                program.always_launched = true;
                program.levels_up = folder.depth();
            }
        }
        Content::Document(rule) if *part.kind == kinds::RULE => {
            let (globs, name) = (rule.list("paths")?, folder.folder_name()?);
            let globs: Vec<_> = globs.iter().filter_map(|glob| glob_within(&name, glob)).collect();
            rule.set("paths", Some(globs).filter(|globs| !globs.is_empty())?);
        }
        // The hooks' surface stays open for the guards, so any other hook goes by the folder's choice here.
        _ if part.kind.surface == SurfaceKind::Hooks => {
            let wants_hooks = !setup.manifest.skip.contains(&SurfaceKind::Hooks);
            let hosts = setup.manifest.hosts.iter().filter(|host| wants_hooks && part.is_for(host));
            part.hosts = Some(hosts.cloned().collect());
        }
        _ => {}
    }
    Some(part)
}

/// A glob from the root as one from the folder. `None` if it matches nothing in the folder.
fn glob_within<'g>(folder: &str, glob: &'g str) -> Option<&'g str> {
    // A bare name matches at any depth.
    if !glob.contains('/') {
        return Some(glob);
    }
    let mut rest = glob.trim_start_matches("./").trim_start_matches('/');
    for name in folder.split('/') {
        if rest.starts_with("**") {
            break;
        }
        let (step, below) = rest.split_once('/')?;
        rest = Glob::new(step).ok()?.compile_matcher().is_match(name).then_some(below)?;
    }
    Some(if rest.is_empty() { "**" } else { rest })
}

/// The outer scope's package under the name `id`, with only these parts. Its files stay where the
/// outer scope has them.
fn stand_in(package: &Package, id: PackageId, parts: Vec<Part>) -> Package {
    let renamed = |part: &PartId| PartId::new(id, part.kind, &part.name);
    Package {
        unread: package.unread.iter().map(renamed).collect(),
        pin: package.pin.clone(),
        earlier_pin: package.pin.clone(),
        unavailable: package.unavailable.clone(),
        is_inherited: true,
        has_policy: package.has_policy,
        ..Package::new(id, parts)
    }
}

#[test]
fn a_glob_of_the_root_is_cut_to_the_folder() {
    for (glob, expected) in [
        ("teams/web/src/*.ts", Some("src/*.ts")),
        ("teams/*/src/**", Some("src/**")),
        ("teams/**/*.ts", Some("**/*.ts")),
        ("./teams/{web,api}/", Some("**")),
        ("*.ts", Some("*.ts")),
        ("teams/api/**", None),
        ("teams/*.md", None),
    ] {
        assert_eq!(glob_within("teams/web", glob), expected, "{glob}");
    }
}
