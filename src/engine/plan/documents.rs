//! Lays out the parts that each host gets in a translation: rules, subagents and commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::Plan;
use super::hosts::ResolvedHost;
use super::layout::Layout;
use super::placed::Purpose;
use super::planner::Planner;
use super::readings::{Chooser, Route};
use super::shared_view::SharedView;
use crate::edit::Likeness;
use crate::fragment::Fragment;
use crate::package::document::Document;
use crate::package::{Content, Package, PackageId, Part, flat_name, kinds, load};
use crate::targets::{Files, Form, Inexpressible, Placement, Read, Source, Usage, Written};

/// `all_hosts` need not have the part: it may lie in the folder of any, in that host's form. The
/// error says why it is no such part, and follows "as".
pub fn in_common_form(
    plan: &Plan,
    all_hosts: &[ResolvedHost],
    part: &Part,
    written: &Document,
) -> Result<Read, String> {
    let home = all_hosts.iter().find_map(|host| {
        let mut sources = host.sources(part.kind.surface);
        sources.find(|source| host.keeps_source(plan, source, part))?.translation()
    });
    home.map_or(Ok(Read::lossless(written)), |form| form.read(written))
}

/// One part on its way to the hosts.
pub struct Translator<'t> {
    pub planner: &'t Planner<'t>,
    pub package: PackageId,
    pub part: &'t Part,
    /// The part in the common form, or why it has none.
    common: Result<Document, Inexpressible>,
    /// Whether a Skill has its name, and so its folder in a host that takes commands as Skills.
    is_a_skills_name: bool,
    /// The other command that has its name in a host without folders, and goes first there.
    flat_namesake: Option<String>,
}

impl<'t> Translator<'t> {
    pub fn new(
        planner: &'t Planner<'t>,
        all_hosts: &[ResolvedHost],
        packages: &[&Package],
        (package, part, written): (PackageId, &'t Part, &Document),
    ) -> Self {
        let common = in_common_form(planner.plan, all_hosts, part, written).map(|read| read.common);
        let common = common.map_err(|cause| {
            Inexpressible::limit(format!("has no use for it, as {cause}"), "Take it off the list")
        });
        let flat = flat_name(&part.name);
        let parts_on = |surface| packages.iter().flat_map(move |it| it.parts_on(surface));
        let is_a_skills_name =
            parts_on(kinds::SKILL.surface).any(|skill| skill.name.eq_ignore_ascii_case(&flat));
        let goes_first = |other: &&Part| {
            other.name < part.name && flat_name(&other.name).eq_ignore_ascii_case(&flat)
        };
        let rival = (flat != part.name).then(|| parts_on(part.kind.surface).find(goes_first));
        let flat_namesake = rival.flatten().map(|other| other.name.clone());
        Self { planner, package, part, common, is_a_skills_name, flat_namesake }
    }

    /// Returns, for each host that has no scoped rules, the file that a line must send it to.
    pub fn lay_out(
        &self,
        layout: &mut Layout,
        chooser: &mut Chooser,
        hosts: &[&ResolvedHost],
    ) -> BTreeMap<PathBuf, Vec<String>> {
        let (part, mut pointed) = (self.part, BTreeMap::<_, Vec<_>>::new());
        let (keepers, hosts): (Vec<_>, Vec<_>) =
            hosts.iter().copied().partition(|host| self.has_equal_file(host));
        let id = part.id_in(self.package);
        layout.at_source.extend(keepers.iter().map(|host| (host.target.id(), id.clone())));
        let is_writable = |source: &Source| self.write(source).is_ok();
        let routes = chooser.routes(&hosts, self.package, part, &is_writable);
        let mut positions_by_path = BTreeMap::new();
        for Route { host, source, file, is_there } in &routes {
            let key = (host.target.id(), id.clone());
            if matches!(source.form, Form::Pointed) {
                pointed.entry(file.clone()).or_default().push(host.target.id().into());
                layout.pointed_to.insert(key.clone());
            }
            if *is_there {
                layout.at_source.insert(key);
                continue;
            }
            let Ok(written) = self.write(source) else { continue };
            if let Some(is_equal) = self.compare_users_file(source, file, &written) {
                if is_equal {
                    layout.at_source.insert(key);
                } else {
                    let folder = self.planner.site.display(&source.path);
                    let cause = format!("keeps its own file in {folder}, which differs");
                    layout
                        .left_out
                        .insert(key, Inexpressible::limit(cause, "Delete that to get a copy"));
                }
                continue;
            }
            layout.losses.insert(key, written.losses.clone());
            let positions = positions_by_path.entry(self.path_in(source)).or_insert_with(|| {
                let start = layout.placed.len();
                self.place(layout, host, source, written);
                start..layout.placed.len()
            });
            layout.placed[positions.clone()].iter_mut().for_each(|it| it.hosts.add(host.position));
        }
        let is_unreached = |host: &&&ResolvedHost| {
            part.is_for(host.target.id())
                && routes.iter().all(|it| it.host.position != host.position)
        };
        for host in hosts.iter().filter(is_unreached) {
            let key = (host.target.id(), id.clone());
            layout.left_out.extend(self.objection(host, &routes).map(|why| (key, why)));
        }
        pointed
    }

    fn path_in(&self, source: &Source) -> PathBuf {
        source.holder(self.package, &self.part.name)
    }

    fn write(&self, source: &Source) -> Result<Written, Inexpressible> {
        let no_form = || Inexpressible::limit("has no form for it", "Leave it as it is");
        let (form, mut common) = (source.translation().ok_or_else(no_form)?, self.common.clone()?);
        if source.is_for_skills() && self.is_a_skills_name {
            let cause = "takes a command as a Skill, and a Skill has that name";
            return Err(Inexpressible::limit(cause, "Rename one of them"));
        } else if let Some(other) = &self.flat_namesake
            && form.file_stem(other).eq_ignore_ascii_case(&form.file_stem(&self.part.name))
        {
            let cause = format!("has no folders of commands, and gets `{other}` by that name");
            return Err(Inexpressible::limit(cause, "Rename one of them"));
        }
        common.body = self.part.with_links_from(&self.path_in(source), &common.body);
        form.write(&self.part.name, &common)
    }

    fn place(&self, layout: &mut Layout, host: &ResolvedHost, source: &Source, written: Written) {
        let (plan, surface) = (self.planner.plan, self.part.kind.surface);
        let (purpose, main) =
            (Rc::new(Purpose::carrying(self.package, &[self.part])), self.path_in(source));
        let beside =
            written.beside.into_iter().map(|(name, text)| (main.with_file_name(name), text));
        for (path, text) in [(main.clone(), written.text)].into_iter().chain(beside) {
            let placement = Placement { path, fragment: Fragment::File { text } };
            layout.placed.push(host.place(plan, surface, &purpose, placement));
        }
        let needs = source.needs.iter();
        layout.placed.extend(needs.map(|need| host.support(plan, surface, self.package, need)));
    }

    /// `None` unless the user has a file there that is not what lwc would write. Such a file may be
    /// tuned for its host, and stays. True if it says the same as the part.
    fn compare_users_file(&self, source: &Source, file: &Path, written: &Written) -> Option<bool> {
        let (plan, ours) = (self.planner.plan, Fragment::File { text: written.text.clone() });
        let found = plan.find(file, &ours).ok()??;
        if found.likeness == Likeness::Same || plan.receipts.claim(file, &ours).is_some() {
            return None;
        }
        Some(self.says_the_same(source, file, &written.text))
    }

    /// Whether the host has the same part in a folder that it reads and lwc never writes, such as
    /// one of commands that it is phasing out. A copy elsewhere would give it the part twice.
    fn has_equal_file(&self, host: &ResolvedHost) -> bool {
        let sources = host.sources(self.part.kind.surface);
        let mut read_only = sources.filter(|source| source.usage == Usage::IfPresent);
        self.part.is_for(host.target.id())
            && read_only.any(|source| {
                let file = self.path_in(source);
                SharedView(self.planner.plan).exists(&file)
                    && self.planner.plan.receipts.files_under(&file).next().is_none()
                    && self
                        .write(source)
                        .is_ok_and(|it| self.says_the_same(source, &file, &it.text))
            })
    }

    fn says_the_same(&self, source: &Source, file: &Path, ours: &str) -> bool {
        let meaning = |text: &str| {
            let document = load::parse_document(file, &text.replace("\r\n", "\n")).ok()?;
            if *self.part.kind == kinds::RULE {
                let mut rule = Document::new(Default::default(), &document.body);
                rule.set("paths", load::declared_scope(file, text, &document).ok()?);
                return Some(rule);
            }
            let mut common = source.translation()?.read(&document).ok()?.common;
            common.fields.shift_remove("name");
            Some(common)
        };
        let theirs = self.planner.plan.read(file);
        let theirs = theirs.and_then(|bytes| meaning(&crate::text::decode(&bytes).text));
        theirs.is_some() && theirs == meaning(ours)
    }

    /// Why the host's own folder does not get the part, and whether it finds it elsewhere anyway.
    fn objection(&self, host: &ResolvedHost, routes: &[Route]) -> Option<Inexpressible> {
        let Planner { plan, site, .. } = self.planner;
        let mut sources =
            host.sources(self.part.kind.surface).filter(|it| it.translation().is_some());
        let mut why = self.write(sources.next()?).err()?;
        let is_read = |file: &&PathBuf| {
            let mut folders = host.sources(self.part.kind.surface);
            folders.any(|it| host.resolve(plan, &it.path).is_ok_and(|real| file.starts_with(real)))
        };
        let mut files = routes.iter().map(|route| &route.file).chain(&self.part.source);
        // The folder is named, so that all its subagents share one sentence.
        let folder = files.find(is_read).and_then(|file| file.parent());
        if let Some(folder) = folder.filter(|_| *self.part.kind == kinds::SUBAGENT) {
            why.fix += &format!(
                ". It reads {} anyway, so the limit does not hold there",
                site.display(folder)
            );
        }
        Some(why)
    }

    /// The line of instructions that stands in for a rule, in hosts that would read it everywhere.
    pub fn pointer(&self, file: &Path, hosts: Vec<String>) -> Part {
        let site = self.planner.site;
        let globs = self.common.iter().flat_map(|rule| rule.list("paths").unwrap_or_default());
        let globs: Vec<_> = globs.map(|glob| format!("`{glob}`")).collect();
        let real_root = self.planner.plan.links.real_path(site.root).unwrap_or(site.root.into());
        let path = match file.strip_prefix(real_root) {
            Ok(inside) => site.root_in_text() + &crate::text::with_slashes(inside),
            Err(_) => file.display().to_string(),
        };
        let line = format!("Before you work on {}, read `{path}`.\n", globs.join(" or "));
        let part = Part::new(&kinds::INSTRUCTIONS, &self.part.name, Content::Text(line));
        Part { hosts: Some(hosts), ..part }
    }
}
