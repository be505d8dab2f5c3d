//! A subagent's or a command's file, as it is written. Where it lies in a host's own folder, that
//! host's adapter says what its fields mean.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::limits;
use super::loader::Loader;
use super::names::command_name;
use super::vetting::Role;
use crate::edit;
use crate::edit::EditError;
use crate::fragment::Format;
use crate::package::document::{Document, as_list, split_tools};
use crate::package::front_matter::{FrontMatter, without_lead};
use crate::package::links::{Link, Sort};
use crate::package::{Content, Kind, Part, kinds, links};
use crate::refusal::{Refusal, Result};

const EXTENSIONS: [&str; 3] = [".md", ".mdc", ".toml"];
/// Some hosts put one of these before the extension.
const ROLES: [&str; 3] = [".agent", ".prompt", ".instructions"];

pub fn is_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.is_file() && EXTENSIONS.iter().any(|end| name.ends_with(end)) && name != "README.md"
}

/// The name that a file gives its part: `review` for `review.prompt.md`.
pub fn stem(file: &Path) -> String {
    let less = |name: &str, endings: [&str; 3]| {
        endings.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name).to_string()
    };
    less(&less(&file.file_name().unwrap_or_default().to_string_lossy(), EXTENSIONS), ROLES)
}

/// It is known by its `name`, as hosts know it, unless that is a title.
pub fn subagent(loader: &mut Loader, path: &Path) -> Result<Part> {
    let source = loader.real(path)?;
    let text = loader.text(&source)?;
    let mut document = parse(&source, &text)?;
    if !is_toml(&source) {
        limits::check_all_are_read(&source, &text)?;
    }
    if let Some(vetting) = &mut loader.vetting {
        document = parse_markdown(&source, &vetting.vet(&source, &text, Role::Subagent)?)?;
    }
    for key in ["tools", "disallowedTools"] {
        // One host's `tools` is a map, which its adapter reads.
        let Some(value) = document.fields.get(key).filter(|it| !it.is_null() && !it.is_object())
        else {
            continue;
        };
        let Some(tools) = as_list(value) else {
            let cause = format!("`{key}` is not a list of names");
            let refusal = Refusal::with_fix(&source, cause, "Write it as `Read, Grep`");
            return Err(refusal.at_line(FrontMatter::read(&text).line_of(key)));
        };
        // The item of a list is one name, and so is a server's tool such as `Azure MCP/search`.
        let names = tools.iter().flat_map(|item| {
            match value.is_array() || (item.contains('/') && !item.contains('(')) {
                true => vec![item.as_str()],
                false => split_tools(item).collect(),
            }
        });
        let names: Vec<_> = names.collect();
        document.set(key, names);
    }
    let is_slug = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
    };
    let name = Some(document.text("name")).filter(is_slug).map_or_else(|| stem(path), String::from);
    part(loader, &kinds::SUBAGENT, &name, [path, &source], document)
}

pub fn command(loader: &mut Loader, path: &Path) -> Result<Part> {
    let source = loader.real(path)?;
    let text = loader.text(&source)?;
    let mut document = match &mut loader.vetting {
        Some(vetting) => parse_markdown(&source, &vetting.vet(&source, &text, Role::Command)?)?,
        None => parse(&source, &text)?,
    };
    // YAML takes `argument-hint: [file]` for a list.
    if let Some(words) = document.fields.get("argument-hint").filter(|hint| hint.is_array()) {
        let hint = format!("[{}]", as_list(words).unwrap_or_default().join(", "));
        document.set("argument-hint", hint);
    }
    let name = command_name(loader, path);
    part(loader, &kinds::COMMAND, &name, [path, &source], document)
}

pub fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "toml")
}

pub fn parse(file: &Path, text: &str) -> Result<Document> {
    if is_toml(file) {
        let table = edit::parse(Rc::new(text.into()), Format::Toml)
            .map_err(|error| Refusal::edit(file, error))?;
        let fields = table.get(&[]).and_then(Value::as_object).cloned();
        return Ok(Document::new(fields.unwrap_or_default(), ""));
    }
    parse_markdown(file, text)
}

pub fn parse_markdown(file: &Path, text: &str) -> Result<Document> {
    // Git's marks, before the front matter or in it, must not turn a limit into text.
    let front = FrontMatter::read(text);
    let has_marks = text.trim_start().starts_with("<<<<<<<")
        || front.numbered_lines().any(|(_, line)| line.starts_with("<<<<<<<"));
    if has_marks && let Some(conflict) = EditError::conflict_in(text) {
        return Err(Refusal::edit(file, conflict));
    }
    // Nor must a missing end.
    let rest = without_lead(text);
    if begins_front_matter(rest) && !rest.contains("\n---") {
        let cause = "its front matter is never closed";
        let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
        return Err(Refusal::with_fix(file, cause, "End it with a line `---`").at_line(line));
    }
    let prose = front.prose();
    Ok(Document::new(front.fields, &prose))
}

fn begins_front_matter(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_end);
    let key = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    lines.next() == Some("---") && lines.next().is_some_and(key)
}

pub fn part(
    loader: &mut Loader,
    kind: &'static Kind,
    name: &str,
    [path, source]: [&Path; 2],
    document: Document,
) -> Result<Part> {
    if let Err(cause) = kind.check_name(name) {
        return Err(Refusal::with_fix(path, format!("its name {cause}"), "Rename it"));
    }
    let sort = match &loader.vetting {
        Some(_) => Sort::Paths,
        None if *kind == kinds::RULE => Sort::Mentions,
        None => Sort::Markdown,
    };
    let links = living_links(loader, source, &document.body, sort);
    Ok(Part { links, ..loader.part(kind, name, [path, source], Content::Document(document)) })
}

/// A link that leads to a file only from the root stays as it is, and so does one such as `(url)`
/// that names no file.
pub fn living_links(loader: &mut Loader, source: &Path, text: &str, sort: Sort) -> Vec<Link> {
    links_among(loader, source, text, sort, &|_| true)
}

/// Only those to a target that `counts`.
pub fn links_among(
    loader: &mut Loader,
    source: &Path,
    text: &str,
    sort: Sort,
    counts: &dyn Fn(&Path) -> bool,
) -> Vec<Link> {
    let folder = source.parent().unwrap_or(source);
    let destinations: BTreeSet<_> =
        links::relative(text, sort).into_iter().map(|it| &text[it]).collect();
    let link = |destination: &str| {
        let target = match destination.strip_prefix('@') {
            Some(path) => mentioned_file(loader, folder, path)?,
            None => linked_file(loader, source, destination)?,
        };
        Some(Link { file: PathBuf::new(), destination: destination.into(), target })
    };
    destinations
        .into_iter()
        .filter(|it| counts(&links::target(folder, it)))
        .filter_map(link)
        .collect()
}

fn linked_file(loader: &mut Loader, source: &Path, destination: &str) -> Option<PathBuf> {
    let target = links::target(source.parent()?, destination);
    if loader.vetting.is_none() {
        // A file may exist on one machine and not be committed, and every clone must get one copy.
        let is_meant_from_source = target.extension().is_some()
            && target.starts_with(loader.root)
            && loader.admit(&links::target(loader.root, destination)).is_err();
        return (is_meant_from_source || loader.admit(&target).is_ok()).then_some(target);
    } else if target.starts_with(loader.root) {
        return loader.admit(&target).is_ok().then_some(target);
    }
    // Perhaps only the package's folder was fetched, so nothing tells whether the file exists.
    let cause =
        format!("its link to {destination} is dead in the copy, as that lies outside the package");
    loader.warnings.push(Refusal::with_fix(source, cause, "Read it in the repository"));
    None
}

/// The file of an `@path` in a team's own instructions, which people also write from the root.
fn mentioned_file(loader: &mut Loader, folder: &Path, path: &str) -> Option<PathBuf> {
    if path.starts_with("~/") {
        return Some(path.into());
    }
    let mut candidates = [folder, loader.root].map(|it| links::target(it, path)).into_iter();
    let file = candidates.find(|file| loader.admit(file).is_ok_and(|it| !it.is_folder))?;
    // Hosts that need such a file read it by themselves, and the copy may stand in that very file.
    let name = file.file_name()?.to_str()?;
    if (loader.is_instruction_file)(name) && file.parent() == Some(loader.root) {
        return None;
    }
    Some(loader.as_a_model_finds(file))
}
