//! Lays out a part that is an entry of each host's config.

use std::path::PathBuf;
use std::rc::Rc;

use super::hosts::ResolvedHost;
use super::layout::Layout;
use super::placed::Purpose;
use super::planner::Planner;
use super::shared_view::SharedView;
use crate::package::{PackageId, Part};
use crate::targets::{Inexpressible, Site, Spelling, Wanted};

/// A host that is to get the part, with the real path of its place.
struct Receiver<'h> {
    host: &'h ResolvedHost,
    file: Option<PathBuf>,
}

impl Receiver<'_> {
    fn shares_file_with(&self, other: &Self) -> bool {
        self.file.is_some() && self.file == other.file
    }
}

pub fn lay_out(
    planner: &Planner,
    layout: &mut Layout,
    all_hosts: &[ResolvedHost],
    hosts: &[&ResolvedHost],
    package: PackageId,
    part: &Part,
) {
    let (plan, kind) = (planner.plan, part.kind.surface);
    let site = Site { files: &SharedView(plan), ..*planner.site };
    let receiver = |host: &&'_ ResolvedHost| {
        let path = host.surfaces.get(kind).config_file()?;
        part.is_for(host.target.id()).then(|| host.resolve(plan, path).ok())
    };
    let receivers: Vec<_> =
        hosts.iter().filter_map(|host| Some(Receiver { host, file: receiver(host)? })).collect();
    let wanted = Wanted {
        site: &site,
        package,
        part,
        sharers: &[],
        receivers: &Vec::from_iter(receivers.iter().map(|it| it.host.surfaces.get(kind))),
        everyone: &Vec::from_iter(all_hosts.iter().map(|host| host.surfaces.get(kind))),
    };
    let spell = |receiver: &Receiver| {
        let sharers = receivers.iter().filter(|other| other.shares_file_with(receiver));
        let sharers: Vec<_> = sharers.map(|other| other.host.surfaces.get(kind)).collect();
        let place = receiver.host.surfaces.get(kind).keyed_place();
        place
            .map_or(Ok(Spelling::default()), |it| it.spell(&Wanted { sharers: &sharers, ..wanted }))
    };
    let spellings: Vec<_> = receivers.iter().map(spell).collect();
    // An entry reaches all hosts that share its file. So where one of them cannot have it, none does.
    let objection_to = |receiver: &Receiver| {
        receivers.iter().zip(&spellings).find_map(|(other, spelling)| {
            let why = spelling.as_ref().err().filter(|_| other.shares_file_with(receiver))?;
            let name = other.host.target.name();
            let cause = format!("shares its file with {name}, which {}", why.cause);
            Some(Inexpressible { cause, ..why.clone() })
        })
    };
    let objections: Vec<_> = receivers.iter().map(objection_to).collect();
    for ((Receiver { host, .. }, spelling), objection) in
        receivers.iter().zip(spellings).zip(objections)
    {
        match (spelling, objection) {
            (Ok(spelling), None) => add(planner, layout, host, package, part, spelling),
            (Err(why), _) | (_, Some(why)) => {
                layout.left_out.insert((host.target.id(), part.id_in(package)), why);
            }
        }
    }
}

fn add(
    Planner { plan, .. }: &Planner,
    layout: &mut Layout,
    host: &ResolvedHost,
    package: PackageId,
    part: &Part,
    mut spelling: Spelling,
) {
    let kind = part.kind.surface;
    let key = || (host.target.id(), part.id_in(package));
    for entry in spelling.entries {
        let recogniser = spelling.recogniser.take();
        let purpose = Rc::new(Purpose {
            recogniser,
            is_users_entry: spelling.is_there,
            ..Purpose::carrying(package, &[part])
        });
        layout.placed.push(host.place(plan, kind, &purpose, entry));
    }
    layout.placed.extend(spelling.supports.iter().map(|it| host.support(plan, kind, package, it)));
    layout.at_source.extend(spelling.is_there.then(key));
    if !spelling.losses.is_empty() {
        layout.losses.insert(key(), spelling.losses);
    }
}
