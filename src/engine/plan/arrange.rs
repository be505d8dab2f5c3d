//! Makes a layout. Each part goes by the shape of its kind to `keyed`, `documents` or `copies`.

use super::documents::Translator;
use super::hosts::ResolvedHost;
use super::keyed;
use super::layout::{Layout, Members};
use super::placed::PlacedFragment;
use super::planner::Planner;
use super::readings::Chooser;
use crate::fragment::{Skip, SurfaceKind};
use crate::package::kinds::Shape;
use crate::package::{Content, Package, Part};

/// One package, as if no other host were there.
pub fn alone(planner: &Planner, host: &ResolvedHost, package: &Package) -> Vec<PlacedFragment> {
    let members = Members::from([(host.id(package.id), Skip::new())]);
    arrange(planner, std::slice::from_ref(host), &[package], &members).placed
}

pub fn arrange(
    planner: &Planner,
    all_hosts: &[ResolvedHost],
    packages: &[&Package],
    members: &Members,
) -> Layout {
    let mut arranger = Arranger {
        planner,
        all_hosts,
        packages,
        layout: Layout::default(),
        chooser: Chooser::new(*planner),
        pointers: Vec::new(),
    };
    for package in packages {
        arranger.layout.packages.insert(package.id);
        let skip_of = |host| Some((host, members.get(&ResolvedHost::id(host, package.id))?));
        let holders: Vec<_> = all_hosts.iter().filter_map(skip_of).collect();
        for surface in SurfaceKind::ALL {
            let hosts = holders.iter().filter(|(_, skip)| !skip.contains(&surface));
            arranger.add_surface(package, surface, &Vec::from_iter(hosts.map(|(host, _)| *host)));
        }
        planner.add_whole_copy(&mut arranger.layout, all_hosts, package, members);
    }
    arranger.layout.finish()
}

struct Arranger<'a> {
    planner: &'a Planner<'a>,
    all_hosts: &'a [ResolvedHost],
    packages: &'a [&'a Package],
    layout: Layout,
    chooser: Chooser<'a>,
    /// Lines that send hosts to a package's rules, and wait to join its instructions.
    pointers: Vec<Part>,
}

impl Arranger<'_> {
    fn add_surface(&mut self, package: &Package, surface: SurfaceKind, hosts: &[&ResolvedHost]) {
        let Self { planner, all_hosts, packages, layout, chooser, pointers } = self;
        layout
            .placed
            .extend(hosts.iter().flat_map(|it| it.declared(planner.plan, surface, package.id)));
        let mut merged = Vec::new();
        let mut merged_hosts = hosts.to_vec();
        for part in package.parts_on(surface) {
            // What a team commits may not depend on one machine.
            let has_it = |host: &&ResolvedHost| {
                !planner.site.is_committed()
                    && planner.plan.machines_parts.has(host.target.id(), package.id, part)
            };
            let (served, hosts): (Vec<_>, Vec<_>) = hosts.iter().copied().partition(has_it);
            layout
                .at_source
                .extend(served.iter().map(|host| (host.target.id(), part.id_in(package.id))));
            let hosts = &hosts[..];
            match (part.kind.shape, &part.content) {
                (Shape::Keyed, _) => {
                    keyed::lay_out(planner, layout, all_hosts, hosts, package.id, part)
                }
                (_, Content::Document(document)) => {
                    let translator =
                        Translator::new(planner, all_hosts, packages, (package.id, part, document));
                    let pointed = translator.lay_out(layout, chooser, hosts).into_iter();
                    pointers.extend(pointed.map(|(file, hosts)| translator.pointer(&file, hosts)));
                }
                (Shape::Named, _) => planner.add_read(layout, chooser, hosts, package.id, &[part]),
                (Shape::Merged, _) => {
                    merged.push(part);
                    merged_hosts = hosts.into();
                }
            }
        }
        let waiting: Vec<_> = pointers.extract_if(.., |it| it.kind.surface == surface).collect();
        merged.extend(&waiting);
        let first_merged = layout.placed.len();
        planner.add_read(layout, chooser, &merged_hosts, package.id, &merged);
        // Written anew, the text would lose the part that cannot be read.
        if package.has_unread(surface, None) {
            let texts = layout.placed.split_off(first_merged).into_iter();
            layout.placed.extend(texts.filter(|placed| placed.claim(planner.plan).is_none()));
        }
    }
}
