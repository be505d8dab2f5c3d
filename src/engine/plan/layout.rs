//! Where each fragment belongs, given the hosts that have each package. The answer depends on the
//! user's files and on those hosts, not on the order in which they came.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compare::Members;
use super::documents::Translator;
use super::files::Plan;
use super::hooks;
use super::hosts::ResolvedHost;
use super::placed::{PlacedFragment, Purpose};
use super::readings::{Chooser, Route};
use super::shared_view::{Movable, SharedView};
use crate::fragment::{Fragment, Location, Skip, SurfaceKind};
use crate::git::Mode;
use crate::package::document::Document;
use crate::package::kinds::Shape;
use crate::package::resemblance::own_lines;
use crate::package::{Content, Package, PackageId, Part, PartId, whole_copy_path};
use crate::targets::{Inexpressible, Site, Source, without_blocks};

/// A host's id, and a part.
pub type HostsPart = (&'static str, PartId);

#[derive(Default)]
pub struct Layout {
    /// In the order in which they go into their files: by package, then by host.
    pub placed: Vec<PlacedFragment>,
    /// Parts that a host cannot have.
    pub left_out: BTreeMap<HostsPart, Inexpressible>,
    /// Parts that a host reads where they lie.
    pub at_source: BTreeSet<HostsPart>,
    /// Rules that a line of a host's instructions sends it to.
    pub pointed_to: BTreeSet<HostsPart>,
    /// What a host does not get of a part that it has. Each phrase follows "without".
    pub losses: BTreeMap<HostsPart, Vec<String>>,
    /// The packages that it is about. It says nothing of any other.
    pub packages: BTreeSet<PackageId>,
    /// Positions in `placed`.
    by_file: FxHashMap<Rc<Path>, Vec<u32>>,
}

impl Layout {
    pub fn of<'l>(
        &'l self,
        host: &ResolvedHost,
    ) -> impl Iterator<Item = &'l PlacedFragment> + use<'l> {
        let position = host.position;
        self.placed.iter().filter(move |placed| placed.hosts.contains(position))
    }

    pub fn in_file<'l>(
        &'l self,
        file: &Path,
    ) -> impl Iterator<Item = &'l PlacedFragment> + Clone + use<'l> {
        let positions = self.by_file.get(file).map_or(&[][..], Vec::as_slice);
        positions.iter().map(|position| &self.placed[*position as usize])
    }

    /// All that is wanted in one slot. Hosts that reach it by different paths each have their own.
    pub fn at<'l>(
        &'l self,
        file: &Path,
        slot: &'l Fragment,
    ) -> impl Iterator<Item = &'l PlacedFragment> + Clone + use<'l> {
        self.in_file(file).filter(|placed| placed.fragment().same_slot(slot))
    }

    fn finish(mut self) -> Self {
        // A support goes last, so that a file has the same order whether it came with the host or later.
        self.placed.sort_by_key(|placed| {
            (placed.purpose.package, placed.hosts.first(), placed.purpose.is_support)
        });
        for (position, placed) in (0..).zip(&self.placed) {
            if let Ok(file) = &placed.real {
                self.by_file
                    .entry(file.clone())
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push(position);
            }
        }
        self
    }
}

/// What a layout is made from.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub plan: &'a Plan,
    pub site: &'a Site<'a>,
    pub movable: Movable,
    /// Of two layouts that are equally good, take the one that is there.
    pub prefers_current: bool,
    /// In a project, take the files that most hosts read over a host's own. The first release did not.
    pub prefers_common: bool,
}

impl<'a> Planner<'a> {
    pub fn new(plan: &'a Plan, site: &'a Site<'a>) -> Self {
        let prefers_common = site.location == Location::Local;
        Self { plan, site, movable: Movable::LwcsOwn, prefers_current: true, prefers_common }
    }

    /// One package, as if no other host were there.
    pub fn alone(&self, host: &ResolvedHost, package: &Package) -> Vec<PlacedFragment> {
        let members = Members::from([(host.id(package.id), Skip::new())]);
        let fresh = Self { prefers_current: false, ..*self };
        fresh.lay_out(std::slice::from_ref(host), &[package], &members).placed
    }

    pub fn lay_out(
        &self,
        all_hosts: &[ResolvedHost],
        packages: &[&Package],
        members: &Members,
    ) -> Layout {
        let (mut layout, mut chooser) = (Layout::default(), Chooser::new(*self));
        for package in packages {
            layout.packages.insert(package.id);
            let mut pointers = Vec::new();
            for surface in SurfaceKind::ALL {
                let has_surface = |host: &&ResolvedHost| {
                    members.get(&host.id(package.id)).is_some_and(|skip| !skip.contains(&surface))
                };
                let hosts: Vec<_> = all_hosts.iter().filter(has_surface).collect();
                if package.id == PackageId::LWC {
                    layout.placed.extend(
                        hosts.iter().flat_map(|host| host.own_fragments(self.plan, surface)),
                    );
                }
                let mut merged = Vec::new();
                for part in package.parts_on(surface) {
                    match (&part.content, part.kind.shape) {
                        (Content::Document(document), _) => {
                            let translator = Translator::new(
                                self,
                                all_hosts,
                                packages,
                                (package.id, part, document),
                            );
                            let pointed = translator.lay_out(&mut layout, &mut chooser, &hosts);
                            pointers.extend(
                                pointed
                                    .into_iter()
                                    .map(|(file, hosts)| translator.pointer(&file, hosts)),
                            );
                        }
                        (Content::Hook(hook), _) => hooks::lay_out(
                            self,
                            &mut layout,
                            all_hosts,
                            &hosts,
                            (package.id, part, hook),
                        ),
                        (_, Shape::Keyed) => self.add_keyed(&mut layout, &hosts, package.id, part),
                        (_, Shape::Named) => {
                            self.add_read(&mut layout, &mut chooser, &hosts, package.id, &[part])
                        }
                        (_, Shape::Merged) => merged.push(part),
                    }
                }
                merged.extend(pointers.iter().filter(|pointer| pointer.kind.surface == surface));
                let first_merged = layout.placed.len();
                self.add_read(&mut layout, &mut chooser, &hosts, package.id, &merged);
                // Written anew, the text would lose the part that cannot be read.
                if package.has_unread(surface, None) {
                    let merged = layout.placed.split_off(first_merged).into_iter();
                    layout.placed.extend(merged.filter(|placed| placed.claim(self.plan).is_none()));
                }
            }
            self.add_whole_copy(&mut layout, all_hosts, package, members);
        }
        layout.finish()
    }

    /// One copy of all of a package's files serves every host. It is filed under a surface that they
    /// have of the package, so that it goes when they have none.
    fn add_whole_copy(
        &self,
        layout: &mut Layout,
        hosts: &[ResolvedHost],
        package: &Package,
        members: &Members,
    ) {
        let hosts: Vec<_> = hosts
            .iter()
            .filter_map(|host| Some((host, members.get(&host.id(package.id))?)))
            .collect();
        let Some((first, skip)) = hosts.first().filter(|_| !package.whole.is_empty()) else {
            return;
        };
        let Some(surface) = package
            .parts
            .iter()
            .map(|part| part.kind.surface)
            .find(|surface| !skip.contains(surface))
        else {
            return;
        };
        let name = whole_copy_path(package.id);
        let purpose =
            Rc::new(Purpose { name: Some(name.as_str().into()), ..Purpose::of(package.id) });
        for file in &package.whole {
            let path =
                self.site.root.join(&name).join(file.inside.as_deref().unwrap_or(Path::new("")));
            let mut placed = first.place_record(self.plan, surface, &purpose, &path, file.clone());
            hosts.iter().for_each(|(host, _)| placed.hosts.add(host.position));
            layout.placed.push(placed);
        }
    }

    /// An entry that is written for one host reaches all who share its file. So where one of them
    /// cannot have it, none gets it.
    fn add_keyed(
        &self,
        layout: &mut Layout,
        hosts: &[&ResolvedHost],
        package: PackageId,
        part: &Part,
    ) {
        let file_of = |host: &ResolvedHost| {
            host.resolve(self.plan, host.surfaces.get(part.kind.surface).config_file()?).ok()
        };
        let hosts = hosts.iter().filter(|host| part.is_for(host.target.id()));
        let hosts: Vec<_> = hosts.map(|host| (*host, file_of(host))).collect();
        let mut spelled = Vec::new();
        for (host, file) in &hosts {
            let sharers = hosts.iter().filter(|(_, theirs)| file.is_some() && theirs == file);
            let sharers: Vec<_> = sharers.map(|(sharer, _)| *sharer).collect();
            spelled.push((host, host.entries(self.plan, package, part, &sharers)));
        }
        let objections: Vec<_> = spelled
            .iter()
            .filter_map(|(host, entries)| {
                let why = entries.as_ref().err()?;
                let cause =
                    format!("shares its file with {}, which {}", host.target.name(), why.cause);
                Some((file_of(host)?, Inexpressible { cause, ..why.clone() }))
            })
            .collect();
        for (host, entries) in spelled {
            let objection =
                objections.iter().find(|(file, _)| Some(file) == file_of(host).as_ref());
            match entries
                .and_then(|entries| objection.map_or(Ok(entries), |(_, why)| Err(why.clone())))
            {
                Ok(entries) => layout.placed.extend(entries),
                Err(why) => {
                    drop(layout.left_out.insert((host.target.id(), part.id_in(package)), why))
                }
            }
        }
    }

    /// What a file of instructions says outside lwc's blocks.
    pub fn users_text(&self, file: &Path) -> String {
        let site = Site { files: &SharedView(self.plan), ..*self.site };
        without_blocks(&site.text(file), |_| true)
    }

    /// What a host misses that reads a nearly equal `file` of its own in place of the part's source.
    fn lacking_lines(&self, part: &Part, file: &Path) -> Option<String> {
        let Content::Text(text) = &part.content else { return None };
        let is_another_file = part.source.as_deref().is_some_and(|source| source != file);
        let lines = is_another_file.then(|| own_lines(text, &self.users_text(file)))??;
        let file = self.site.display(file);
        Some(format!(
            "{lines}: {file} is nearly equal, and is read in its place. Make the two equal"
        ))
    }

    /// A file with no scope in a host's own folder of rules is read there on every turn.
    fn reads_among_its_rules(&self, host: &ResolvedHost, part: &Part) -> bool {
        let has_it = |source: &Source| {
            source.translation().is_some_and(|form| form.read(&Document::default()).is_ok())
                && host.keeps_source(self.plan, source, part)
        };
        part.kind.shape == Shape::Merged && host.sources(SurfaceKind::Rules).any(has_it)
    }

    /// Some teams have committed, as plain files, what were meant to be links to their Skills. Such a
    /// file is the team's, and the part goes to another folder where the host has one.
    fn is_blocked_by_a_file(&self, source: &Source, package: PackageId, part: &Part) -> bool {
        let (Content::Folder(_), Some(git)) = (&part.content, &self.plan.repository) else {
            return false;
        };
        let folder = source.holder(package, &part.name);
        package != PackageId::LWC
            && self.site.location == Location::Local
            && folder.is_file()
            && git.mode(&folder) == Some(Mode::File)
    }

    /// Parts that hosts find by reading files: one that is named, or all that are merged.
    fn add_read(
        &self,
        layout: &mut Layout,
        chooser: &mut Chooser,
        hosts: &[&ResolvedHost],
        package: PackageId,
        parts: &[&Part],
    ) {
        let Some(surface) = parts.first().map(|part| part.kind.surface) else { return };
        // Each file or folder that is to be written, with the parts that go into it.
        let mut contents = BTreeMap::<PathBuf, Vec<&Part>>::new();
        let mut routes = Vec::<Route>::new();
        for part in parts {
            let key = |host: &ResolvedHost| (host.target.id(), part.id_in(package));
            let (keepers, hosts): (Vec<_>, Vec<_>) =
                hosts.iter().copied().partition(|host| self.reads_among_its_rules(host, part));
            layout.at_source.extend(keepers.into_iter().map(key));
            let is_free = |source: &Source| !self.is_blocked_by_a_file(source, package, part);
            let found = chooser.routes(&hosts, package, part, &is_free);
            let is_unreached = |host: &&ResolvedHost| {
                part.is_for(host.target.id())
                    && found.iter().all(|route| route.host.position != host.position)
            };
            for host in hosts.iter().copied().filter(is_unreached) {
                if let Some(source) = host.sources(surface).find(|source| !is_free(source)) {
                    let cause = format!(
                        "reads {}, where a plain file with that name is committed",
                        self.site.display(&source.path)
                    );
                    layout.left_out.insert(
                        key(host),
                        Inexpressible::limit(cause, "Delete the file to get a copy"),
                    );
                }
            }
            for route in found {
                let safeguard = route.source.safeguard.iter().filter(|_| package != PackageId::LWC);
                for placement in route.source.needs.iter().chain(safeguard) {
                    layout.placed.push(route.host.support(self.plan, surface, package, placement));
                }
                if route.is_there {
                    layout.at_source.insert(key(route.host));
                    let loss = self.lacking_lines(part, &route.file);
                    layout.losses.extend(loss.map(|loss| (key(route.host), vec![loss])));
                    continue;
                }
                let here = contents.entry(route.file.clone()).or_default();
                if here.last().is_none_or(|last| last.name != part.name) {
                    here.push(part);
                }
                routes.push(route);
            }
        }
        // Hosts that know a file by the same path share its fragments.
        let mut positions_by_path = BTreeMap::new();
        for Route { host, source, file, .. } in &routes {
            let here = &contents[file];
            let positions = positions_by_path
                .entry(source.holder(package, &here[0].name))
                .or_insert_with(|| {
                    let start = layout.placed.len();
                    layout.placed.extend(host.through(self.plan, source, package, here));
                    start..layout.placed.len()
                });
            layout.placed[positions.clone()]
                .iter_mut()
                .for_each(|placed| placed.hosts.add(host.position));
        }
        for (host, placement) in chooser.rescues(hosts, surface, &contents) {
            layout.placed.push(host.support(self.plan, surface, package, placement));
        }
    }
}
