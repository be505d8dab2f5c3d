//! Turns a manifest's text into what it asks for, or into the first thing that is wrong with it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::de::{self, Fault, each_of, one_of};
use super::dependency::Dependency;
use super::hook::HookTable;
use super::policy::PolicyTable;
use super::server::ServerTable;
use crate::edit::{self, Document, Step};
use crate::fragment::{Format, Location, Skip, SurfaceKind};
use crate::package::accepted::Accepted;
use crate::package::builtin::LWC;
use crate::package::{Content, Kind, PackageId, Part, check_name, kinds};
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;

pub const PATH: &str = crate::scope::MANIFEST;
const MAX_SERVERS: usize = 1000;

/// The top of the file. Its tables keep their order, which is that of the entries in hosts' files.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TopTable {
    hosts: Option<Vec<String>>,
    skip: Option<Vec<String>>,
    lwc: Option<bool>,
    gitignore: Option<bool>,
    folders: Vec<String>,
    skills: Vec<String>,
    instructions: Vec<String>,
    subagents: Vec<String>,
    commands: Vec<String>,
    packages: Map<String, Value>,
    servers: Map<String, Value>,
    hooks: Map<String, Value>,
    policy: Option<PolicyTable>,
    audit: AuditTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AuditTable {
    accept: Vec<Accepted>,
}

pub struct Manifest {
    pub file: PathBuf,
    pub hosts: Vec<String>,
    pub skip: Skip,
    /// Whether the hosts get lwc's own package too.
    pub with_lwc: bool,
    /// Whether the copies of Skills and packages are kept out of git.
    pub ignores_copies: bool,
    /// The paths and globs of a monorepo's folders that have manifests of their own.
    pub folders: Vec<String>,
    pub dependencies: Vec<Dependency>,
    /// The parts that stand in the manifest itself.
    pub parts: Vec<Part>,
    pub listed: Vec<Listed>,
    pub accepted: Vec<Accepted>,
    pub warnings: Vec<Refusal>,
}

/// An item of a list of paths.
pub struct Listed {
    pub kind: &'static Kind,
    /// A path or a glob, from the root.
    pub pattern: String,
    pub line: usize,
}

impl Listed {
    /// The key of its list.
    pub fn key(&self) -> &'static str {
        self.kind.surface.name()
    }

    /// `cause` ends a sentence that begins with the item.
    pub fn refusal(&self, manifest: &Path, cause: &str, fix: &str) -> Refusal {
        Refusal::with_fix(manifest, format!("`{}` {cause}", self.pattern), fix).at_line(self.line)
    }
}

impl Manifest {
    /// `root` is the project, or the home folder. `ids` are those of all known hosts.
    pub fn parse(
        file: &Path,
        bytes: Rc<Vec<u8>>,
        location: Location,
        root: &Path,
        ids: &[&str],
    ) -> Result<Self> {
        Reader { file, location, root, known_hosts: Some(ids), outer: None }.parse(bytes)
    }

    /// The manifest of a scope that lies within this one's, and takes from it the settings that it
    /// does not give itself.
    pub fn parse_inner(&self, scope: Scope, bytes: Rc<Vec<u8>>, ids: &[&str]) -> Result<Self> {
        let (location, root) = (scope.location, scope.root);
        Reader {
            file: &scope.manifest(),
            location,
            root,
            known_hosts: Some(ids),
            outer: Some(self),
        }
        .parse(bytes)
    }

    /// The hosts are for a package's users to choose. So its manifest needs no `hosts`, and may name
    /// one that only a later lwc knows.
    pub fn parse_of_package(file: &Path, bytes: Rc<Vec<u8>>, root: &Path) -> Result<Self> {
        Reader { file, location: Location::Local, root, known_hosts: None, outer: None }
            .parse(bytes)
    }

    pub fn lists(&self, host: &str) -> bool {
        self.hosts.iter().any(|id| id == host)
    }
}

/// What a manifest's meaning depends on, beside its text.
struct Reader<'r> {
    file: &'r Path,
    location: Location,
    root: &'r Path,
    /// `None` for a package's manifest.
    known_hosts: Option<&'r [&'r str]>,
    outer: Option<&'r Manifest>,
}

impl Reader<'_> {
    fn parse(&self, bytes: Rc<Vec<u8>>) -> Result<Manifest> {
        let document =
            edit::parse(bytes, Format::Toml).map_err(|error| Refusal::edit(self.file, error))?;
        self.manifest(&document).map_err(|fault| fault.into_refusal(self.file, &document))
    }

    fn manifest(&self, document: &Document) -> de::Result<Manifest> {
        let table = document.get(&[]).filter(|top| !top.is_null());
        let top: TopTable = table.map(de::read).transpose()?.unwrap_or_default();
        self.check_hosts(&top.hosts)?;
        let outer = self.outer;
        let is_a_roots = outer.is_none() && self.location.is_committed();
        if !top.folders.is_empty() && !is_a_roots {
            let cause = "only the manifest at a project's root can list folders";
            return Err(Fault::new(cause, "List them there").at("folders"));
        }
        // A person adds hosts to the team's, while a folder's list takes the place of the root's.
        let team = outer.filter(|_| self.location == Location::Personal);
        let (teams_too, own): (Vec<_>, Vec<_>) = top
            .hosts
            .iter()
            .flatten()
            .cloned()
            .partition(|id| team.is_some_and(|team| team.lists(id)));
        let hosts = match team {
            Some(team) => Some([team.hosts.clone(), own].concat()),
            None => top.hosts.or_else(|| Some(outer?.hosts.clone())),
        };
        if let (None, Some([first, ..])) = (&hosts, self.known_hosts) {
            let fix = format!("Begin it with a line such as `hosts = [\"{first}\"]`");
            return Err(Fault::new("it has no `hosts`", fix));
        }
        let mut manifest = Manifest {
            file: self.file.into(),
            hosts: hosts.unwrap_or_default(),
            skip: match &top.skip {
                Some(names) => skip(names).map_err(|fault| fault.at("skip"))?,
                None => outer.map(|outer| outer.skip.clone()).unwrap_or_default(),
            },
            with_lwc: top.lwc.unwrap_or(outer.is_none_or(|outer| outer.with_lwc)),
            ignores_copies: top
                .gitignore
                .unwrap_or(outer.is_some_and(|outer| outer.ignores_copies)),
            folders: top.folders,
            dependencies: tables("packages", &top.packages, |name, table| {
                if let Some(owner) = self.reserves(PackageId::named(name)) {
                    let cause = format!("`{name}` is a name for the parts of {owner}");
                    return Err(Fault::new(cause, "Give the package another"));
                }
                let line = document.line(&["packages", name].map(|key| Step::Key(key.into())));
                let dependency = Dependency {
                    line,
                    accepted: top.audit.accept.clone(),
                    ..Dependency::read(name, table)?
                };
                self.check_hosts(&dependency.hosts).map(|()| dependency)
            })?,
            parts: [self.servers(&top.servers)?, self.hooks(&top.hooks)?].concat(),
            listed: Vec::new(),
            accepted: top.audit.accept,
            warnings: Vec::new(),
        };
        if let Some(table) = top.policy {
            let policy = table.into_policy().map_err(|fault| fault.at("policy"))?;
            manifest.parts.push(Part::of_policy(policy));
        }
        for (kind, patterns) in [
            (&kinds::SKILL, top.skills),
            (&kinds::INSTRUCTIONS, top.instructions),
            (&kinds::SUBAGENT, top.subagents),
            (&kinds::COMMAND, top.commands),
        ] {
            for (index, pattern) in patterns.into_iter().enumerate() {
                let line =
                    document.line(&[Step::Key(kind.surface.name().into()), Step::Index(index)]);
                manifest.listed.push(Listed { kind, pattern, line });
            }
        }
        let skips_policy = manifest.skip.remove(&SurfaceKind::Policy);
        let unheeded = || Fault::new("`skip` never drops a policy", "Take it out there").at("skip");
        let is_teams = |id: &String| {
            let cause = format!("the team has `{id}` too, and so its files are the team's");
            Fault::new(cause, "Take it out here").at("hosts")
        };
        let warnings = unlisted_hosts(&manifest).into_iter().chain(skips_policy.then(unheeded));
        let warnings = warnings.chain(teams_too.iter().map(is_teams));
        manifest.warnings = warnings.map(|it| it.into_refusal(self.file, document)).collect();
        Ok(manifest)
    }

    /// Who has this name here, if no package may.
    fn reserves(&self, id: PackageId) -> Option<&'static str> {
        match self.location {
            Location::Personal => (id == PackageId::PERSONAL).then_some("this manifest"),
            _ => (self.outer.is_some() && id.is_roots()).then_some("the project's root"),
        }
    }

    fn servers(&self, servers: &Map<String, Value>) -> de::Result<Vec<Part>> {
        if let Some(extra) = servers.keys().nth(MAX_SERVERS) {
            let cause = format!("more servers than the limit of {MAX_SERVERS}");
            return Err(Fault::new(cause, "Take some out").at(extra).at("servers"));
        }
        tables("servers", servers, |name, table| {
            if name == LWC.name {
                let cause = format!("`{name}` is the name of lwc's own");
                return Err(Fault::new(cause, "Give it another"));
            }
            let table: ServerTable = de::read(table)?;
            self.check_hosts(&table.hosts)?;
            if let Some(known) = self.known_hosts {
                for host in table.host.keys() {
                    one_of("host", host, known).map_err(|fault| fault.at(host).at("host"))?;
                }
            }
            let hosts = table.hosts.clone();
            let server = table.into_server(name, self.location, self.root)?;
            Ok(Part { hosts, ..Part::new(&kinds::SERVER, name, Content::Server(server)) })
        })
    }

    fn hooks(&self, hooks: &Map<String, Value>) -> de::Result<Vec<Part>> {
        let mut names = HashSet::new();
        tables("hooks", hooks, |name, table| {
            if let Err(cause) = check_name(name) {
                return Err(Fault::new(format!("the hook's name {cause}"), "Rename it"));
            } else if !names.insert(name.to_ascii_lowercase()) {
                return Err(Fault::new("two hooks' names differ only in case", "Rename one"));
            }
            let table: HookTable = de::read(table)?;
            self.check_hosts(&table.hosts)?;
            let hook = Content::Hook(table.to_hook()?);
            Ok(Part { hosts: table.hosts, ..Part::new(&kinds::HOOK, name, hook) })
        })
    }

    fn check_hosts(&self, hosts: &Option<Vec<String>>) -> de::Result<()> {
        let (Some(hosts), Some(known)) = (hosts, self.known_hosts) else { return Ok(()) };
        each_of("host", hosts, known).map(drop).map_err(|fault| fault.at("hosts"))
    }
}

/// Reads each `[GROUP.NAME]` table.
fn tables<T>(
    group: &str,
    tables: &Map<String, Value>,
    mut read: impl FnMut(&str, &Value) -> de::Result<T>,
) -> de::Result<Vec<T>> {
    let located =
        |(name, table): (&String, _)| read(name, table).map_err(|it| it.at(name).at(group));
    tables.iter().map(located).collect()
}

fn skip(names: &[String]) -> de::Result<Skip> {
    let positions = each_of("surface", names, &SurfaceKind::ALL.map(SurfaceKind::name))?;
    let mut skip: Skip = positions.into_iter().map(|position| SurfaceKind::ALL[position]).collect();
    if skip.contains(&SurfaceKind::Instructions) {
        skip.insert(SurfaceKind::Rules);
    }
    Ok(skip)
}

/// A table's `hosts` only narrow the manifest's own, so a host that those lack gets nothing.
fn unlisted_hosts(manifest: &Manifest) -> Vec<Fault> {
    let parts = manifest.parts.iter().map(|it| (it.kind.nouns[1], &it.name, &it.hosts));
    let packages = manifest.dependencies.iter().map(|it| ("packages", &it.name, &it.hosts));
    let fault = |(group, name, hosts): (&str, &String, &Option<Vec<String>>)| {
        let host = hosts.iter().flatten().find(|host| !manifest.lists(host))?;
        let cause =
            format!("`{host}` does not get `{name}`, as it is not among the manifest's `hosts`");
        Some(Fault::new(cause, "Add it there").at("hosts").at(name).at(group))
    };
    parts.chain(packages).filter_map(fault).collect()
}
