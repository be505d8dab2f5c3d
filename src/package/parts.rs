//! A package and its parts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::allowed::Allowed;
use super::document::Document;
use super::hook::{Hook, NativeHook};
use super::id::PackageId;
use super::kinds::{self, Kind};
use super::links::{self, Link};
use super::load;
use super::lock::Pin;
use super::remark::Remark;
use super::selector::PartId;
use super::server::Server;
use crate::fragment::{FileCopy, Fragment, SurfaceKind};
use crate::meaning::Record;
use crate::policy::{Policy, compiled};
use crate::refusal::Refusal;
use crate::sha256::{Digest, Sha256};

#[derive(Clone, Default)]
pub struct Package {
    pub id: PackageId,
    pub parts: Vec<Part>,
    /// The parts that could not be read. What hosts have of them stays.
    pub unread: Vec<PartId>,
    /// Only for these hosts.
    pub hosts: Option<Vec<String>>,
    /// The files of its own folder: all where some part needs them, or else those that parts link to.
    pub whole: Vec<Rc<Record>>,
    /// For a package from git.
    pub pin: Option<Pin>,
    /// What the lock said as the command began.
    pub earlier_pin: Option<Pin>,
    /// The package that brought it, unless the manifest names it.
    pub parent: Option<PackageId>,
    /// It is the outer scope's, which has its pin and the consent to it.
    pub is_inherited: bool,
    /// Why its files are not at hand. It has no parts then, and what hosts have of it stays.
    pub unavailable: Option<Refusal>,
    /// All its parts before any `rename`, also those that are not taken or not allowed.
    pub offered: Vec<PartId>,
    /// The keys of the options that it declares, each with whether its value is a secret.
    pub options: BTreeMap<String, bool>,
    /// For one that is not at hand, the lock tells.
    pub has_policy: bool,
    /// The guards and limits that it has and the manifest does not take. Each phrase follows "without".
    pub withheld: Vec<String>,
    /// What it runs or grants by the manifest's `allow`.
    pub allowed: Vec<Allowed>,
    /// Its pin has moved, and something that the team had agreed to is gone, perhaps a guard.
    pub drops_allowed: bool,
    /// What it runs, and what was left out of it.
    pub notes: Vec<Remark>,
}

#[derive(Clone)]
pub struct Part {
    pub kind: &'static Kind,
    pub name: String,
    /// Its path from the root of its project or package, with `/`.
    pub origin: Option<String>,
    /// The real file or folder that it is copied from, which lwc never writes.
    pub source: Option<PathBuf>,
    /// Only for these hosts.
    pub hosts: Option<Vec<String>>,
    /// The relative links in its text that lead to a file from its source.
    pub links: Vec<Link>,
    pub content: Content,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Server(Server),
    /// Whole files, each of which knows its path in the folder.
    Folder(Vec<Rc<Record>>),
    Text(String),
    /// As its source has it, which may be in a host's own form.
    Document(Document),
    Hook(Hook),
    NativeHook(NativeHook),
    Policy(Policy),
}

impl Package {
    pub fn new(id: PackageId, parts: Vec<Part>) -> Self {
        Self { id, parts, ..Self::default() }
    }

    pub fn is_for(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|id| id == host))
    }

    /// Whether a `[packages]` table of this scope has brought it.
    pub fn is_added(&self) -> bool {
        !self.id.is_a_manifests_own() && !self.is_inherited
    }

    /// Whether it is pinned for the first time, or otherwise than before.
    pub fn is_news(&self) -> bool {
        self.pin.is_some() && self.pin != self.earlier_pin && !self.is_inherited
    }

    pub fn has_moved(&self) -> bool {
        self.pin.as_ref().zip(self.earlier_pin.as_ref()).is_some_and(|(new, old)| {
            new.commit != old.commit || new.plugin_commit != old.plugin_commit
        })
    }

    pub fn policy(&self) -> Option<&Policy> {
        self.parts.iter().find_map(Part::policy)
    }

    pub fn parts_on(&self, surface: SurfaceKind) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.kind.surface == surface)
    }

    /// Whether the fragment that carries `name` must stay as it is. Merged text has no name, and
    /// stays whole if any of it could not be read.
    pub fn has_unread(&self, surface: SurfaceKind, name: Option<&str>) -> bool {
        let is_it = |part: &PartId| {
            part.kind.surface == surface && name.is_none_or(|name| name == part.name)
        };
        self.unavailable.is_some() || self.unread.iter().any(is_it)
    }
}

impl Part {
    pub fn new(kind: &'static Kind, name: &str, content: Content) -> Self {
        Self {
            kind,
            name: name.into(),
            origin: None,
            source: None,
            hosts: None,
            links: Vec::new(),
            content,
        }
    }

    pub fn id_in(&self, package: PackageId) -> PartId {
        PartId::new(package, self.kind, &self.name)
    }

    pub fn is_for(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|id| id == host))
    }

    pub fn of_policy(policy: Policy) -> Self {
        Self::new(&kinds::POLICY, kinds::POLICY.name, Content::Policy(policy))
    }

    pub fn policy(&self) -> Option<&Policy> {
        if let Content::Policy(policy) = &self.content { Some(policy) } else { None }
    }

    pub fn is_guard(&self) -> bool {
        matches!(&self.content, Content::Hook(hook) if hook.is_guard())
    }

    /// The SKILL.md of a part that is a folder.
    pub fn main_text(&self) -> Option<String> {
        let Content::Folder(files) = &self.content else { return None };
        let main = files.iter().find(|file| file.inside.as_deref() == Some("SKILL.md".as_ref()))?;
        Some(main.fragment.text().replace("\r\n", "\n"))
    }

    /// A text of this part as it must read in `copy`, for its links to lead where they did.
    pub fn with_links_from(&self, copy: &Path, text: &str) -> String {
        let target_of = |destination: &str| {
            Some(self.links.iter().find(|link| link.destination == destination)?.target.clone())
        };
        match copy.parent().filter(|_| !self.links.is_empty()) {
            Some(folder) => links::moved(text, folder, target_of),
            None => text.into(),
        }
    }

    /// A file of this Skill as it must read in the folder `copy`. `unfilled` are the placeholders
    /// that its readers there would leave in a SKILL.md, each with what it stands for.
    pub fn file_in(
        &self,
        copy: &Path,
        file: &Rc<Record>,
        unfilled: &[(&str, String)],
    ) -> Rc<Record> {
        let (Some(inside), Fragment::Copy(original)) = (&file.inside, &file.fragment) else {
            return file.clone();
        };
        let own = || self.links.iter().filter(|link| link.file == *inside);
        let unfilled = if inside == Path::new("SKILL.md") { unfilled } else { &[] };
        let is_changed = own().next().is_some() || !unfilled.is_empty();
        let Some(Ok(text)) = is_changed.then(|| str::from_utf8(&original.bytes)) else {
            return file.clone();
        };
        let mut changed = text.to_string();
        if let (Some(skills), Some(folder), Some(_)) =
            (copy.parent(), copy.join(inside).parent(), own().next())
        {
            let target_of = |destination: &str| {
                Some(skills.join(&own().find(|link| link.destination == destination)?.target))
            };
            changed = links::moved(text, folder, target_of);
        }
        let changed =
            unfilled.iter().fold(changed, |text, (name, value)| text.replace(name, value));
        if changed == text {
            return file.clone();
        }
        let (sha256, bytes) = (Sha256::of(changed.as_bytes()), Rc::new(changed.into()));
        load::copy_record(inside.clone(), FileCopy { sha256, bytes, ..*original })
    }

    /// Changes with any byte of its source but a line end.
    pub fn digest(&self) -> Digest {
        match &self.content {
            Content::Server(server) => Digest::of(server.to_table().to_string().as_bytes()),
            Content::Folder(files) => folder_digest(files.iter().map(Rc::as_ref)),
            Content::Text(text) => Digest::of(text.as_bytes()),
            Content::Document(document) => Digest::of(document.to_markdown().as_bytes()),
            Content::Policy(policy) => Digest::of(compiled::table(policy).to_string().as_bytes()),
            Content::Hook(hook) => Digest::of(hook.to_table().to_string().as_bytes()),
            Content::NativeHook(NativeHook { event, matcher, entry }) => {
                Digest::of(serde_json::json!([event, matcher, entry]).to_string().as_bytes())
            }
        }
    }
}

/// Of the names and the bytes of a folder's files, in any order.
pub fn folder_digest<'r>(files: impl Iterator<Item = &'r Record>) -> Digest {
    let line = |file: &Record| {
        let name = file.inside.as_deref().map(crate::text::with_slashes).unwrap_or_default();
        let digest = file.bytes.or_else(|| file.meaning()).map(|digest| digest.hex());
        format!("{name}\0{}\n", digest.unwrap_or_default())
    };
    let mut lines: Vec<_> = files.map(line).collect();
    lines.sort();
    Digest::of(lines.concat().as_bytes())
}

/// Where all of a package's files are copied if a part needs them, from the project's root or the
/// home folder.
pub const WHOLE_COPIES: &str = ".lwc/packages";

pub fn whole_copy_path(package: PackageId) -> String {
    format!("{WHOLE_COPIES}/{}", package.name())
}
