//! A file of instructions: a rule if it is for some files only, and otherwise the text that goes
//! between a package's markers.

use std::path::Path;
use std::rc::Rc;

use super::document;
use super::loader::Loader;
use super::vetting::Role;
use crate::edit::Draft;
use crate::package::document::{Document, as_list};
use crate::package::front_matter::FrontMatter;
use crate::package::links::Sort;
use crate::package::{Content, PackageId, Part, kinds};
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;

/// The keys under which hosts give a rule its files.
const SCOPE_KEYS: [&str; 4] = ["paths", "globs", "applyTo", "fileMatchPattern"];
const MAX_NAME_CHARS: usize = 80;

pub fn instructions(loader: &mut Loader, path: &Path) -> Result<Part> {
    let source = loader.real(path)?;
    let text = loader.text(&source)?;
    let whole = without_blocks(&source, text)?;
    let (whole, sort) = match &mut loader.vetting {
        Some(vetting) => (vetting.vet(&source, &whole, Role::Instructions)?, Sort::Paths),
        None => (whole, Sort::Mentions),
    };
    let written = document::parse_markdown(&source, &whole)?;
    let origin = loader.origin(path);
    // Hosts go by the place of a file such as `AGENTS.md`, whatever its front matter says.
    let scope = if (loader.is_instruction_file)(origin.rsplit('/').next().unwrap_or_default()) {
        governed_folder(&origin).map(|folder| vec![all_in(folder)])
    } else {
        declared_scope(&source, &whole, &written)?
    };
    if let Some(globs) = scope {
        let name = rule_name(loader, path);
        let mut rule = Document::new(Default::default(), &written.body);
        if !written.text("description").is_empty() {
            rule.set("description", written.text("description"));
        }
        rule.set("paths", globs);
        return document::part(loader, &kinds::RULE, &name, [path, &source], rule);
    }
    let body = if written.fields.is_empty() { &whole } else { &written.body };
    let text = format!("{}\n", body.trim_matches('\n'));
    if Draft::default().insert(&PackageId::TEAM.block(&text), &mut Vec::new()).is_err() {
        let cause = "a code fence that is never closed would take in the end of the block";
        return Err(Refusal::with_fix(&source, cause, "Close it"));
    }
    let links = document::living_links(loader, &source, &text, sort);
    let part = loader.part(&kinds::INSTRUCTIONS, &origin, [path, &source], Content::Text(text));
    Ok(Part { links, ..part })
}

/// A source that hosts read, such as `AGENTS.md`, holds our blocks too.
fn without_blocks(source: &Path, text: String) -> Result<String> {
    let mut packages = PackageId::with_blocks_in(&text);
    packages.extend([PackageId::LWC, PackageId::TEAM]);
    let mut draft = Draft::new(Rc::new(text.into_bytes()));
    for package in packages {
        draft
            .remove(&package.block(""), &mut Vec::new())
            .map_err(|error| Refusal::edit(source, error))?;
    }
    Ok(String::from_utf8_lossy(draft.bytes()).into_owned())
}

/// The globs of a rule, in any host's words. `None` for instructions about all files.
pub fn declared_scope(
    source: &Path,
    text: &str,
    written: &Document,
) -> Result<Option<Vec<String>>> {
    if written.fields.get("alwaysApply").is_some_and(|always| always == true) {
        return Ok(None);
    }
    for key in SCOPE_KEYS {
        let Some(value) = written.fields.get(key).filter(|value| !value.is_null()) else {
            continue;
        };
        // A list that was never closed arrives as one glob that begins with its bracket.
        let is_glob = |glob: &String| {
            !glob.contains(|c: char| c.is_control() || c == '`' || c == '"')
                && (!glob.starts_with('[') || glob.contains(']'))
        };
        match as_list(value).filter(|globs| globs.iter().all(is_glob)) {
            Some(globs) if globs.is_empty() => {}
            Some(globs) => return Ok(Some(globs)),
            None => {
                let cause = format!("`{key}` is not a list of globs");
                let refusal = Refusal::with_fix(source, cause, "Write it as `[\"src/**\"]`");
                return Err(refusal.at_line(FrontMatter::read(text).line_of(key)));
            }
        }
    }
    Ok(None)
}

/// `api` for `api/AGENTS.md`. A file in a hidden folder, which is a host's, is about the whole project.
pub fn governed_folder(origin: &str) -> Option<&str> {
    let (folder, _) = origin.rsplit_once('/')?;
    let is_inside = !folder.starts_with(['.', '/']) && !folder.contains(':');
    is_inside.then_some(folder)
}

/// A folder's name may hold what a glob takes for syntax, as `app/[id]` does.
fn all_in(folder: &str) -> String {
    format!("{}/**", globset::escape(folder))
}

/// A rule is called as its file is. Every folder's `AGENTS.md` would then have the same name, so such
/// a file is called by its path.
pub fn rule_name(loader: &Loader, file: &Path) -> String {
    let origin = loader.origin(file);
    if !(loader.is_instruction_file)(origin.rsplit('/').next().unwrap_or_default()) {
        return document::stem(file);
    }
    let path = origin.rsplit_once('.').map_or(&*origin, |(path, _)| path).to_lowercase();
    let name = path.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    match name.len().checked_sub(MAX_NAME_CHARS) {
        Some(excess) => {
            format!("{}-{}", &Digest::of(origin.as_bytes()).hex()[..8], &name[excess..])
        }
        None => name,
    }
}
