//! Lays out the parts that hosts find by reading files, and that need no translation: Skills,
//! instructions, and the copy of a whole plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::hosts::ResolvedHost;
use super::layout::{Layout, Members};
use super::placed::Purpose;
use super::planner::Planner;
use super::readings::{Chooser, Route};
use crate::fragment::SurfaceKind;
use crate::git::Mode;
use crate::package::document::Document;
use crate::package::kinds::Shape;
use crate::package::resemblance::own_lines;
use crate::package::{Content, Package, PackageId, Part, whole_copy_path};
use crate::targets::plugin_formats::{HOST_THAT_FILLS_IN_FOLDERS, PROJECT_FOLDER, SKILL_FOLDER};
use crate::targets::{Inexpressible, Source};
use crate::text::with_slashes;

impl Planner<'_> {
    /// One copy of all of a package's files serves every host. It is filed under a surface that they
    /// have of the package, so that it goes when they have none.
    pub(super) fn add_whole_copy(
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

    /// What a host misses that reads a nearly equal `file` of its own in place of the part's source.
    fn lacking_lines(&self, part: &Part, file: &Path) -> Option<String> {
        let Content::Text(text) = &part.content else { return None };
        let is_another_file = part.source.as_deref().is_some_and(|source| source != file);
        // A person's host may find the very text there, in the team's block.
        let is_another_file = is_another_file && !self.site.text(file).contains(text.trim());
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
            && self.site.is_project()
            && folder.is_file()
            && git.mode(&folder) == Some(Mode::File)
    }

    /// The placeholders in a package's Skill that some reader of this copy would leave as they are,
    /// each with the path that takes its place.
    fn unfilled<'r>(
        &self,
        package: PackageId,
        copy: &Path,
        mut readers: impl Iterator<Item = &'r Route<'r>>,
    ) -> Vec<(&'static str, String)> {
        let is_a_teams = [PackageId::TEAM, PackageId::LWC].contains(&package);
        if is_a_teams || readers.all(|route| route.host.target.id() == HOST_THAT_FILLS_IN_FOLDERS) {
            return Vec::new();
        }
        let in_project = copy.strip_prefix(self.site.root).ok().filter(|_| self.site.is_project());
        vec![(SKILL_FOLDER, with_slashes(in_project.unwrap_or(copy))), (PROJECT_FOLDER, ".".into())]
    }

    /// Parts that hosts find by reading files: one that is named, or all that are merged.
    pub(super) fn add_read(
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
                    let readers = routes.iter().filter(|route| route.file == *file);
                    let unfilled =
                        self.unfilled(package, &source.holder(package, &here[0].name), readers);
                    layout.placed.extend(host.through(self.plan, source, package, here, &unfilled));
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
