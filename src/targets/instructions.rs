//! Looks at the user's instruction files, for adapters whose reading depends on them.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::Value;

use super::check::Obstacle;
use super::layers::strings;
use super::reading::{Reading, Source};
use super::site::Site;
use crate::package::PackageId;
use crate::platform::without_dots;

/// The most names that are taken from one setting. Each may double the work of picking files.
const MAX_NAMES: usize = 4;

/// The Markdown files in `folder` that a setting names. A repository can supply the setting, so a
/// name that is a path, or that of another kind of file, is passed over.
pub fn markdown_files(folder: &Path, names: &Value) -> Vec<PathBuf> {
    let is_plain =
        |name: &&str| !name.contains(['/', '\\', ':']) && !name.contains(char::is_control);
    let is_markdown = |name: &&str| name.to_ascii_lowercase().ends_with(".md");
    let names = strings(names).filter(is_plain).filter(is_markdown);
    names.take(MAX_NAMES).map(|name| folder.join(name)).collect()
}

/// For a host that reads only `limit` bytes of a file: our blocks go at the end.
pub fn cut_off(site: &Site, reading: &Reading, limit: u64, fix: &str) -> Option<Obstacle> {
    let is_read = |source: &&Source| !source.hidden_by.iter().any(|file| site.exists(file));
    let is_cut = |file: &&PathBuf| blocks_end(site, file).is_some_and(|end| end as u64 > limit);
    let file = reading.sources.iter().filter(is_read).map(|source| &source.path).find(is_cut)?;
    let cause = format!(
        "the block in {} ends past the {limit} bytes that the host reads",
        site.display(file)
    );
    Some(Obstacle::blocker(cause, fix))
}

/// The offset at which the last of our blocks ends, if the file has one.
pub fn blocks_end(site: &Site, file: &Path) -> Option<usize> {
    let bytes = site.read(file)?;
    let end_of = |package: PackageId| {
        let [_, end] = package.markers();
        Some(memchr::memmem::rfind(&bytes, end.as_bytes())? + end.len())
    };
    PackageId::with_blocks_in(&site.text(file)).into_iter().filter_map(end_of).max()
}

/// What a file says apart from our blocks. Empty also where the file is missing.
pub fn own_text(site: &Site, path: &Path) -> String {
    without_blocks(&site.text(path), |_| true).trim().to_string()
}

/// The text less the blocks of the packages that `goes` names.
pub fn without_blocks(text: &str, goes: impl Fn(PackageId) -> bool) -> String {
    let less_block = |text: String, package: PackageId| {
        let [start, end] = package.markers();
        without(&text, [&start, &end])
    };
    let packages = PackageId::with_blocks_in(text).into_iter().filter(|package| goes(*package));
    packages.fold(text.into(), less_block)
}

/// The text less its first span from `start` to `end`.
pub fn without(text: &str, [start, end]: [&str; 2]) -> String {
    let parts =
        text.split_once(start).and_then(|(head, rest)| Some([head, rest.split_once(end)?.1]));
    parts.map_or(text.to_string(), |parts| parts.concat())
}

/// Whether `file` has an `@path` outside code that leads to `other`, which need not exist yet.
pub fn imports(site: &Site, file: &Path, other: &Path) -> bool {
    imported_paths(&site.text(file))
        .iter()
        .any(|path| without_dots(&file.with_file_name(path)) == other)
}

/// The path of each `@path` outside code.
pub fn imported_paths(text: &str) -> Vec<String> {
    let (mut paths, mut in_code) = (Vec::new(), false);
    for event in
        text.contains('@').then(|| TextMergeStream::new(Parser::new(text))).into_iter().flatten()
    {
        match event {
            Event::Text(text) if !in_code => {
                let words = text.split_whitespace();
                paths.extend(words.filter_map(|word| word.strip_prefix('@')).map(String::from));
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_code = !in_code,
            _ => {}
        }
    }
    paths
}
