//! Lays out a hook so that each host runs it once, although some hosts run another's entries too.

use std::path::Path;
use std::rc::Rc;

use super::hosts::{ResolvedHost, purpose_of};
use super::layout::{Layout, Planner};
use super::shared_view::SharedView;
use crate::fragment::SurfaceKind;
use crate::package::hook::Hook;
use crate::package::{PackageId, Part};
use crate::targets::{Hooks, Site};

fn place_of(host: &ResolvedHost) -> Option<&Hooks> {
    host.surfaces.get(SurfaceKind::Hooks).hooks.as_ref()
}

pub fn lay_out(
    planner: &Planner,
    layout: &mut Layout,
    all_hosts: &[ResolvedHost],
    hosts: &[&ResolvedHost],
    (package, part, hook): (PackageId, &Part, &Hook),
) {
    let (plan, surface) = (planner.plan, SurfaceKind::Hooks);
    let site = Site { files: &SharedView(plan), ..*planner.site };
    let is_users_in = |file: &Path| {
        let mut owners = all_hosts.iter().filter_map(place_of);
        let owner = owners.find(|place| place.files().any(|own| own == file));
        owner.is_some_and(|place| place.has_users_hook(&site, file, hook))
    };
    let hosts = hosts.iter().filter(|host| part.is_for(host.target.id()));
    let hosts: Vec<_> = hosts.filter_map(|host| Some((*host, place_of(host)?))).collect();
    for (host, place) in &hosts {
        let key = (host.target.id(), part.id_in(package));
        let borrowed = place.also_runs.as_ref().filter(|other| is_users_in(&other.path));
        let certain = borrowed.filter(|other| other.is_certain).map(|other| &other.path);
        if let Some(file) = place.files().find(|file| is_users_in(file)).or(certain) {
            let loss = format!(
                "lwc's translation and its checks: it runs your own entry in {}. Remove that to have them",
                site.display(file)
            );
            layout.losses.insert(key.clone(), Vec::from_iter(hook.is_guard().then_some(loss)));
            layout.at_source.insert(key);
            continue;
        } else if let Some(other) = borrowed {
            let loss = format!(
                "a promise to run once: it may also run your own entry in {}. Remove that entry",
                site.display(&other.path)
            );
            layout.losses.insert(key.clone(), vec![loss]);
        }
        let is_guest =
            |other: &&Hooks| other.also_runs.as_ref().is_some_and(|it| it.path == place.path);
        let guests = hosts.iter().map(|(_, other)| *other).filter(is_guest);
        let mut not_for: Vec<_> = guests.map(|guest| guest.agent.to_string()).collect();
        not_for.dedup();
        match place.entry(package, &part.name, hook, not_for) {
            Ok(entry) => {
                let purpose = Rc::new(purpose_of(package, &[part]));
                layout.placed.push(host.place(plan, surface, &purpose, entry));
                layout
                    .placed
                    .extend(place.support().map(|it| host.support(plan, surface, package, &it)));
            }
            Err(why) => drop(layout.left_out.insert(key, why)),
        }
    }
}
