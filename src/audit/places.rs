//! What the audit knows of a project or a home folder beside its hosts' files: the manifest, the
//! lock, and what git tracks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::edit::plain_command;
use crate::fragment::PROGRAM;
use crate::git::Repository;
use crate::inventory::{Content, Item, LwcHook, Window};
use crate::package::accepted::Check;
use crate::package::lock::Lock;
use crate::package::manifest::Manifest;
use crate::package::server::Server;
use crate::package::{self, PackageId};
use crate::policy::{Policy, compiled};
use crate::refusal::Refusal;
use crate::supply::real_words;
use crate::targets::{ItemKind, Likeness, REGISTRY, Site, compare};
use crate::text::with_slashes;

pub struct Place<'a> {
    pub site: Site<'a>,
    pub real_root: PathBuf,
    pub manifest: Option<Manifest>,
    pub lock: Lock,
    /// The policies in force, each with the name of its package.
    pub compiled: Vec<(String, Policy)>,
    repository: Option<Repository>,
    /// By their paths from the root: the copies that the lock lists, and the team's sources.
    packages_of_paths: HashMap<String, PackageId>,
}

/// The manifest from which a folder's or a person's takes its hosts. Its faults are told where it is audited.
fn outer_manifest(site: &Site, ids: &[&str]) -> Option<Manifest> {
    let outer = site.outer()?;
    let bytes = site.text(&outer.manifest()).into_bytes();
    Manifest::parse(&outer.manifest(), bytes.into(), outer.location, outer.root, ids).ok()
}

impl<'a> Place<'a> {
    pub fn read(window: &Window, site: Site<'a>) -> Self {
        let real_root = window.real(site.root).as_deref().unwrap_or(site.root).to_path_buf();
        let give_up = |refusal: &Refusal| {
            let path = refusal.path.as_deref().unwrap_or(site.root);
            window.give_up(
                path,
                refusal.line.unwrap_or(1),
                format!("cannot be used: {}", refusal.cause),
            );
        };
        let ids: Vec<_> = REGISTRY.iter().map(|host| host.id()).collect();
        let manifest = window.file(&site.manifest()).and_then(|file| {
            let bytes = file.bytes.clone();
            let parsed = match outer_manifest(&site, &ids) {
                Some(outer) => outer.parse_inner(site.scope, bytes, &ids),
                None => Manifest::parse(&file.path, bytes, site.location, &real_root, &ids),
            };
            parsed.inspect_err(give_up).ok()
        });
        let lock = window.file(&site.lock());
        let lock =
            lock.and_then(|file| Lock::parse(&file.path, &file.bytes).inspect_err(give_up).ok());
        let lock = lock.unwrap_or_default();
        let compiled = window.file(&site.policy()).and_then(|file| {
            let policies = compiled::read(file.value(&[]).clone());
            policies.inspect_err(|cause| window.give_up(&file.path, 1, cause)).ok()
        });
        let compiled = compiled.unwrap_or_default();
        let sources = lock.parts.iter().filter(|part| part.package == PackageId::TEAM);
        let sources = sources.filter_map(|part| Some((part.origin.clone()?, part.package)));
        let copies = lock.places.iter().filter(|place| place.is_whole());
        let copies =
            copies.filter_map(|place| Some((place.path.clone(), place.holders.first()?.1)));
        let packages_of_paths = sources.chain(copies).collect();
        let repository = Repository::around(&real_root, site.environment);
        Self { site, real_root, manifest, lock, compiled, repository, packages_of_paths }
    }

    /// Whether git tracks the file. Where git cannot tell, as in a download, all of a project counts.
    pub fn tracks(&self, path: &Path) -> bool {
        match &self.repository {
            Some(git) if git.lists_its_files() => git.tracks(path),
            _ => self.site.is_project(),
        }
    }

    /// If so, nobody knows what it lists.
    pub fn has_unreadable_manifest(&self) -> bool {
        self.manifest.is_none() && self.site.manifest().is_file()
    }

    /// Whether each clone of the project has the file.
    pub fn commits(&self, path: &Path) -> bool {
        self.site.is_project() && self.tracks(path)
    }

    /// Whether the file is the project's, committed or about to be, and not one person's.
    pub fn shares(&self, path: &Path) -> bool {
        let is_personal =
            path.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."))
                || self.repository.as_ref().is_some_and(|git| git.ignores(path, false));
        self.commits(path) || self.site.is_project() && !is_personal
    }

    pub fn accepts(&self, check: Check, path: &str) -> bool {
        self.manifest.iter().flat_map(|it| &it.accepted).any(|it| it.covers(check, path))
    }

    /// The package that the manifest or the lock gives for the item. Whether a copy still says what
    /// its package does is for `sync --locked` to tell.
    pub fn owner(&self, item: &Item) -> Option<PackageId> {
        let own_parts = || self.manifest.iter().flat_map(|manifest| &manifest.parts);
        match &item.content {
            Content::Server(server) if self.is_lwcs_own(server) => Some(PackageId::LWC),
            Content::Server(server) => {
                let is_it = |part: &package::Part| matches!(&part.content, package::Content::Server(own) if is_the_same(own, server));
                if own_parts().any(is_it) {
                    Some(PackageId::TEAM)
                } else {
                    self.package_with(item, &item.name).or_else(|| self.package_of_file(item))
                }
            }
            Content::Hook(Some(LwcHook::ReadinessNote)) => Some(PackageId::LWC),
            // The policy's guard runs nothing but lwc.
            Content::Hook(Some(LwcHook::Named(line))) if line.hook.command.is_empty() => {
                Some(PackageId::LWC)
            }
            Content::Hook(_) => {
                let is_it = |part: &package::Part| matches!(&part.content, package::Content::Hook(own) if item.runs.as_ref() == Some(&own.command));
                match item.name.split_once('/') {
                    _ if own_parts().any(is_it) => Some(PackageId::TEAM),
                    Some((_, name)) => self.package_with(item, name),
                    // It may stand in the front matter of a copy.
                    None => self.package_of_file(item),
                }
            }
            Content::Text { .. } | Content::Opaque => self.package_of_file(item),
        }
    }

    pub fn is_lwcs_own(&self, server: &Server) -> bool {
        server.program().is_some_and(|program| {
            let command = program.command.to_string();
            // A path from the project could be any program of that name.
            (command == PROGRAM || !self.site.is_project() && plain_command(&command).is_some())
                && program.env.is_empty()
                && program.args.iter().map(ToString::to_string).take(2).eq(self
                    .site
                    .lwc
                    .server_args
                    .iter()
                    .copied())
        })
    }

    /// The pinned package that has a part of this name and of the item's kind.
    fn package_with(&self, item: &Item, name: &str) -> Option<PackageId> {
        let mut parts = self.lock.parts.iter().filter(|_| self.manifest.is_some());
        let part = parts.find(|part| {
            Some(part.surface) == item.kind.surface()
                && part.name == name
                && part.package != PackageId::TEAM
        });
        part.map(|part| part.package)
    }

    fn package_of_file(&self, item: &Item) -> Option<PackageId> {
        let inside = item.file.path.strip_prefix(&self.real_root).ok()?;
        let listed = inside
            .ancestors()
            .take(2)
            .find_map(|path| self.packages_of_paths.get(&with_slashes(path)));
        let is_lwcs_skill = item.kind == ItemKind::Skill && item.name == self.site.lwc.skill_name;
        // The user's lock lists no places, so there a copy is known by its name.
        let by_name = || self.package_with(item, &item.name).filter(|_| !self.site.is_project());
        listed.copied().or(is_lwcs_skill.then_some(PackageId::LWC)).or_else(by_name)
    }
}

/// Whether a host's entry starts what the manifest's server does.
fn is_the_same(listed: &Server, found: &Server) -> bool {
    compare(listed, found).is_some_and(|likeness| likeness != Likeness::SameButForSecrets)
        || real_words(listed) == real_words(found)
}
