//! `lwc agent audit`: the inventory with whose each part is, what it costs, and what is unsafe in it.
//!
//! Each check is a fact that can be shown at a line; none guesses at intent. The folder is untrusted,
//! so a [`Report`] holds no secret and nothing that a terminal would obey.

mod cost;
mod dead_links;
mod leaks;
mod pins;
mod places;
mod policy;
mod settings;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::inventory::{Fault, File, Inventory, Item, Window, words_of};
use crate::package::accepted::{Check, Level};
use crate::package::{PackageId, hidden_text, literal_secrets};
use crate::targets::{AgentTarget, ItemKind, REGISTRY, Site};
use crate::text::{one_short_line, with_slashes};
use crate::{parallel, secret};
pub use cost::HostCost;
use places::Place;
pub use policy::OuterPolicy;

/// A longer line of a stranger's is cut, and the mark says so.
const MAX_CHARS: usize = 1000;
/// Of one check in one file. The last of them says how many more there are.
const MAX_FINDINGS_OF_A_FILE: usize = 50;

#[derive(Default)]
pub struct Request {
    /// Empty for all.
    pub hosts: Vec<&'static dyn AgentTarget>,
    /// Whether the manifest's `[audit]` holds for errors too.
    pub trusts_accepted: bool,
    pub policy: Option<OuterPolicy>,
}

pub struct Report {
    /// What runs by itself comes first.
    pub parts: Vec<Part>,
    /// Those that load anything.
    pub hosts: Vec<HostCost>,
    /// The errors first.
    pub findings: Vec<Finding>,
}

pub struct Part {
    pub kind: ItemKind,
    pub name: String,
    /// `None` where no manifest lists it.
    pub package: Option<PackageId>,
    pub path: String,
    pub line: usize,
    pub hosts: Vec<&'static str>,
    pub runs: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub check: Check,
    /// From the project's root with `/`, else from `~`, else absolute.
    pub path: String,
    pub line: usize,
    pub detail: String,
    pub fix: String,
    /// That of the part which it is about.
    pub package: Option<PackageId>,
    /// The manifest takes it out of the exit code.
    pub is_accepted: bool,
}

impl Report {
    /// Those that count for the exit code.
    pub fn open(&self, level: Level) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |it| it.check.level == level && !it.is_accepted)
    }
}

/// What the checks read, and where they put what they find.
struct Audit<'a> {
    window: &'a Window,
    places: &'a [Place<'a>],
    hosts: &'a [&'static dyn AgentTarget],
    request: &'a Request,
    inventory: &'a Inventory,
    /// For each item of the inventory.
    owners: Vec<Option<PackageId>>,
}

/// Where a finding is.
#[derive(Clone, Copy)]
struct At<'a> {
    path: &'a Path,
    line: usize,
    package: Option<PackageId>,
}

impl<'a> At<'a> {
    fn line(path: &'a Path, line: usize) -> Self {
        Self { path, line, package: None }
    }
}

/// `sites` has the project's before the user's. A host that starts in one of the project's `folders`
/// loads other files, so what runs there and what is found there is added.
pub fn run_with_folders(sites: &[Site], folders: &[Site], request: &Request) -> Report {
    let mut report = run(sites, request);
    for folder in folders {
        let Report { parts, findings, .. } = run(&[*folder], request);
        let from_root = |path: String| match folder.folder_name() {
            Some(name) if Path::new(&path).is_relative() => format!("{}/{path}", shown(&name)),
            _ => path,
        };
        let running = parts.into_iter().filter(|part| part.kind.runs_by_itself());
        report.parts.extend(running.map(|part| Part { path: from_root(part.path), ..part }));
        let findings = findings.into_iter().map(|it| Finding { path: from_root(it.path), ..it });
        report.findings.extend(findings);
    }
    if request.policy.is_some() {
        let folders = sites.iter().filter(|site| site.is_folder());
        report.findings.extend(folders.flat_map(|folder| lapses_of_the_root(folder, request)));
    }
    report.parts.sort_by_key(|part| part.kind);
    Report { findings: in_order(report.findings), ..report }
}

/// A folder has its rules and guards from the monorepo's root, so it meets a policy only if that does.
fn lapses_of_the_root(folder: &Site, request: &Request) -> Vec<Finding> {
    let Some(scope) = folder.outer() else { return Vec::new() };
    let root = Site { scope, ..*folder };
    let depth = folder.root.components().count() - folder.top.components().count();
    let is_a_lapse = |it: &Finding| [Check::POLICY_MISSING, Check::GUARD_OFF].contains(&it.check);
    let lapses = run(&[root], request).findings.into_iter().filter(is_a_lapse);
    lapses.map(|it| Finding { path: "../".repeat(depth) + &it.path, ..it }).collect()
}

pub fn run(sites: &[Site], request: &Request) -> Report {
    let window = &Window::new(sites.iter().find(|site| site.is_project()).map(|site| site.top));
    let sites: Vec<_> = sites
        .iter()
        .map(|site| Site { files: window, sees_project_only: site.is_project(), ..*site })
        .collect();
    let hosts = if request.hosts.is_empty() { REGISTRY } else { &request.hosts };
    let inventory = &Inventory::take(window, &sites, hosts);
    let places = &sites.iter().map(|site| Place::read(window, *site)).collect::<Vec<_>>();
    let owners = inventory.items.iter().map(|item| places[item.site].owner(item)).collect();
    let audit = Audit { window, places, hosts, request, inventory, owners };

    let costs = audit.costs();
    let mut findings = audit.hidden_text();
    findings.extend(audit.secrets());
    findings.extend(audit.risky_settings());
    findings.extend(audit.guards_off());
    findings.extend(audit.policies());
    findings.extend(audit.unpinned_servers());
    findings.extend(audit.unmanaged());
    findings.extend(audit.over_budget());
    findings.extend(audit.duplicates());
    findings.extend(audit.dead_links());
    // The other checks read files too, so this comes last.
    findings.extend(audit.faults());
    Report { parts: audit.parts(), hosts: costs, findings: in_order(findings) }
}

fn in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup_by(|a, b| {
        (a.check, &a.path, a.line, &a.detail) == (b.check, &b.path, b.line, &b.detail)
    });
    let (mut kept, mut findings) = (Vec::new(), findings.into_iter().peekable());
    while let Some(first) = findings.next() {
        let mut group = vec![first];
        while let Some(next) = findings.next_if(|it| {
            (it.check, &it.path, it.is_accepted)
                == (group[0].check, &group[0].path, group[0].is_accepted)
        }) {
            group.push(next);
        }
        let more = group.split_off(group.len().min(MAX_FINDINGS_OF_A_FILE)).len();
        if let Some(last) = group.last_mut().filter(|_| more > 0) {
            last.detail += &format!(", and {more} more like it follow in this file");
        }
        kept.extend(group);
    }
    kept
}

/// A stranger's text as it may be printed.
fn shown(text: &str) -> String {
    one_short_line(&secret::blank(text), MAX_CHARS).replace(hidden_text::is_invisible, "\u{fffd}")
}

impl Audit<'_> {
    fn items(&self) -> impl Iterator<Item = (&Item, At<'_>)> {
        let items = self.inventory.items.iter().zip(&self.owners);
        items.map(|(item, owner)| {
            (item, At { path: &item.file.path, line: item.line, package: *owner })
        })
    }

    /// The project, if the path lies in it, and else the user's.
    fn place_of(&self, path: &Path) -> Option<&Place<'_>> {
        self.places
            .iter()
            .find(|place| path.starts_with(&place.real_root) || !place.site.is_project())
    }

    fn shown_path(&self, path: &Path) -> String {
        let inside =
            self.place_of(path).and_then(|it| Some((it, path.strip_prefix(&it.real_root).ok()?)));
        shown(&match inside {
            Some((place, inside)) if !place.site.is_project() => {
                format!("~/{}", with_slashes(inside))
            }
            Some((_, inside)) if inside == Path::new("") => ".".into(),
            Some((_, inside)) => with_slashes(inside),
            None => path.to_string_lossy().into_owned(),
        })
    }

    fn finding(
        &self,
        check: Check,
        at: At,
        detail: impl AsRef<str>,
        fix: impl AsRef<str>,
    ) -> Finding {
        let path = self.shown_path(at.path);
        // By these a project could get around a policy from outside.
        let hides_a_breach =
            self.request.policy.is_some() && [Check::GUARD_OFF, Check::UNREADABLE].contains(&check);
        let may_be_accepted =
            check.level == Level::Warning || self.request.trusts_accepted && !hides_a_breach;
        let is_accepted =
            may_be_accepted && self.place_of(at.path).is_some_and(|it| it.accepts(check, &path));
        let (detail, fix) = (shown(detail.as_ref()), shown(fix.as_ref()));
        Finding { check, path, line: at.line, detail, fix, package: at.package, is_accepted }
    }

    fn parts(&self) -> Vec<Part> {
        let part = |(item, at): (&Item, At)| Part {
            kind: item.kind,
            name: shown(&item.name),
            package: at.package,
            path: self.shown_path(at.path),
            line: at.line,
            hosts: item.readers.iter().map(|reader| reader.host.id()).collect(),
            runs: item.runs.as_deref().map(|line| shown(&literal_secrets::blank_line(line))),
        };
        let mut parts: Vec<_> = self.items().map(part).collect();
        parts.sort_by_key(|part| part.kind);
        parts
    }

    /// Every file that a host loads, once.
    fn files(&self) -> Vec<(&File, Option<PackageId>)> {
        let configs = self.inventory.config_files.values().map(|file| (&**file, None));
        let of_items =
            self.items().flat_map(|(item, at)| item.files().map(move |file| (&**file, at.package)));
        let mut seen = HashSet::new();
        configs.chain(of_items).filter(|(file, _)| seen.insert(std::ptr::from_ref(*file))).collect()
    }

    /// What `scan` makes of the path and the bytes of each such file, on all cores.
    fn scan_files<T: Send>(
        &self,
        scan: impl Fn(&Path, &[u8]) -> T + Sync,
    ) -> impl Iterator<Item = (&File, At<'_>, T)> {
        let files = self.files();
        let contents: Vec<_> =
            files.iter().map(|(file, _)| (file.path.as_path(), &file.bytes[..])).collect();
        let results = parallel::map(&contents, |(path, bytes)| scan(path, bytes));
        files.into_iter().zip(results).map(|((file, package), result)| {
            (file, At { path: &file.path, line: 1, package }, result)
        })
    }

    fn hidden_text(&self) -> Vec<Finding> {
        // The user's own settings also hold what sessions have left there.
        let configs = self.inventory.config_files.keys().map(PathBuf::as_path);
        let settings: HashSet<_> =
            configs.filter(|it| self.place_of(it).is_some_and(|it| it.site.is_project())).collect();
        let scan = |path: &Path, bytes: &[u8]| match settings.contains(path) {
            true => hidden_text::find_in_settings(bytes),
            false => hidden_text::find(&path.to_string_lossy(), bytes),
        };
        let mut findings = Vec::new();
        for (_, at, found) in self.scan_files(scan) {
            for hidden in found {
                let detail = format!(
                    "has {}, which a model reads and a reviewer does not see",
                    hidden.describe()
                );
                let at = At { line: hidden.line, ..at };
                findings.push(self.finding(
                    Check::HIDDEN_TEXT,
                    at,
                    detail,
                    "Delete them, and find out who put them there",
                ));
            }
        }
        findings
    }

    fn unmanaged(&self) -> Vec<Finding> {
        let is_unmanaged = |(item, at): &(&Item, At)| {
            item.kind.runs_by_itself()
                && at.package.is_none()
                && self.places[item.site].commits(at.path)
                && !self.places[item.site].has_unreadable_manifest()
        };
        let finding = |(item, at): (&Item, At)| {
            let detail = format!("{} runs by itself, and no manifest lists it", subject(item));
            self.finding(
                Check::UNMANAGED,
                at,
                detail,
                "Remove it, or take it into the manifest with `lwc agent import`",
            )
        };
        self.items().filter(is_unmanaged).map(finding).collect()
    }

    fn faults(&self) -> Vec<Finding> {
        let finding = |(path, fault): (PathBuf, Fault)| match fault {
            Fault::DeadLink => self.finding(
                Check::DEAD_LINK,
                At::line(&path, 1),
                "is a link that leads nowhere",
                "Fix or remove it",
            ),
            Fault::Unreadable { line, cause } => self.finding(
                Check::UNREADABLE,
                At::line(&path, line),
                cause,
                "Fix or remove it: until then, nobody knows what a host makes of it",
            ),
        };
        self.window.faults().into_iter().map(finding).collect()
    }
}

/// Such as "the server `db`".
fn subject(item: &Item) -> String {
    let (_, [noun, _]) = words_of(item.kind);
    format!("the {noun} `{}`", item.name)
}
