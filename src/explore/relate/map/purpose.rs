//! What a file or folder is for, in its own words where it has any.

use std::cmp::Reverse;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::folder::MappedFolder;
use crate::code::{Lines, Role, line_heuristics};
use crate::explore::corpus::Codebase;
use crate::secret;
use crate::text::one_short_line;
use crate::util::source_files::is_source_file;

const MAX_CHARS: usize = 110;
const MAX_TOP_CHARS: usize = 400;
const MAX_NAMES: usize = 4;
const MANIFESTS: [&str; 5] =
    ["Cargo.toml", "package.json", "pyproject.toml", "composer.json", "pubspec.yaml"];
const READMES: [&str; 5] = ["README.md", "readme.md", "README.rst", "README", "README.txt"];
/// The files whose opening comment speaks for their folder.
const MODULES: [&str; 9] = [
    "doc.go",
    "__init__.py",
    "mod.rs",
    "lib.rs",
    "src/lib.rs",
    "main.rs",
    "index.ts",
    "index.js",
    "package-info.java",
];

/// From its manifest, its README or its module's comment. `path` is empty or ends in a slash.
pub fn of_folder(folder: &MappedFolder, path: &str) -> Option<String> {
    let texts = |names: &'static [&str]| {
        let files = names.iter().filter_map(move |name| folder.file(&format!("{path}{name}")));
        files.map(|file| &folder.code.source(file).lines)
    };
    let described = || texts(&MANIFESTS).find_map(|lines| description(lines.text()));
    let introduced = || texts(&READMES).find_map(|lines| first_paragraph(lines.text()));
    if path.is_empty()
        && let Some(text) = introduced().or_else(described)
    {
        return Some(clipped(&text, MAX_TOP_CHARS));
    }
    let own_name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let namesake = || {
        opening_comment(&folder.code.source(folder.file(&format!("{path}{own_name}.go"))?).lines)
    };
    let text = described()
        .or_else(|| texts(&MODULES).find_map(opening_comment))
        .or_else(introduced)
        .or_else(namesake);
    text.map(|text| first_sentence(&text))
}

/// For a folder that says nothing of itself: what most of it is, and its largest files.
pub fn contents(folder: &MappedFolder, path: &str) -> String {
    let mut files: Vec<_> =
        folder.under(path).iter().map(|(_, file)| &folder.code.documents[*file]).collect();
    let count = |role: &Role| {
        files.iter().filter(|file| file.role == *role).count()
            * if *role == Role::Source { 4 } else { 1 }
    };
    let role = Role::ALL.into_iter().rev().max_by_key(count).unwrap_or(Role::Source);
    files.retain(|file| file.role == role);
    files.sort_by_key(|file| Reverse(file.size()));
    let mut names: Vec<&str> = Vec::new();
    for name in files.iter().map(|file| file.file_name()) {
        names.extend(Some(name).filter(|name| names.len() < MAX_NAMES && !names.contains(name)));
    }
    let kind = match role {
        Role::Source => "source",
        Role::Example => "examples",
        Role::Test => "tests",
        Role::Config => "settings and data",
        Role::Docs => "docs",
        Role::Changelog => "changelogs",
        Role::Vendored => "vendored or generated code",
    };
    clipped(
        &format!(
            "{kind}: {}{}",
            names.join(", "),
            if files.len() > names.len() { ", …" } else { "" }
        ),
        MAX_CHARS,
    )
}

/// A source file's opening comment, or else the first names that it defines.
pub fn of_file(code: &Codebase, file: usize) -> Option<String> {
    let lines = &is_source_file(&code.documents[file].name).then(|| code.source(file))?.lines;
    opening_comment(lines).map(|text| first_sentence(&text)).or_else(|| {
        let is_a_head = |text: &str| {
            text.starts_with(char::is_alphabetic)
                && !text.starts_with("namespace ")
                && !text.contains(" = ")
        };
        let heads = lines.definitions().filter(|(line, _)| is_a_head(lines.get(*line)));
        let mut names: Vec<&str> = heads.map(|(_, name)| name).collect();
        names.retain(|name| !name.starts_with('_'));
        names.dedup();
        names.sort_by_key(|name| !name.starts_with(char::is_uppercase));
        let more = if names.len() > MAX_NAMES { ", …" } else { "" };
        names.truncate(MAX_NAMES);
        (!names.is_empty())
            .then(|| clipped(&format!("defines {}{more}", names.join(", ")), MAX_CHARS))
    })
}

/// The first `description` of a manifest, in JSON, TOML or YAML.
fn description(manifest: &str) -> Option<String> {
    let mut lines = manifest.lines();
    let value = lines.find_map(|line| {
        let rest = line.trim().trim_start_matches('"').strip_prefix("description")?;
        rest.trim_start_matches(['"', ' ']).strip_prefix([':', '='])
    })?;
    let plain =
        |text: &str| text.trim_matches([' ', '"', '\'', ',', '>', '|', '-', '\\']).to_string();
    let goes_on = ["\"\"\"", ">", ">-", "|"].contains(&value.trim());
    let below =
        lines.take_while(|line| !line.contains([':', '=']) && !line.contains("\"\"\"")).take(4);
    let value = plain(&if goes_on { below.collect::<Vec<_>>().join(" ") } else { value.into() });
    (!value.is_empty()).then_some(value)
}

/// The first paragraph that is prose, and not badges or links.
fn first_paragraph(markdown: &str) -> Option<String> {
    let (mut text, mut unlinked, mut in_link, mut in_image) = (String::new(), 0, false, false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Paragraph) => (text, unlinked) = (String::new(), 0),
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => in_link = !in_link,
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => in_image = !in_image,
            Event::Text(words) | Event::Code(words) if !in_image => {
                unlinked += if in_link {
                    0
                } else {
                    words
                        .split_whitespace()
                        .filter(|word| word.contains(char::is_alphabetic))
                        .count()
                };
                text += &words;
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Paragraph)
                if unlinked >= 3
                    && text.starts_with(char::is_alphanumeric)
                    && !text.starts_with("Note") =>
            {
                return Some(text);
            }
            _ => {}
        }
    }
    None
}

/// The first comment or docstring above all code that is no licence and no directive.
fn opening_comment(lines: &Lines) -> Option<String> {
    const NO_PURPOSE: [&str; 8] =
        ["copyright", "licen", "spdx", "go:build", "eslint", "-*-", "frozen_string", "(c)"];
    let (mut paragraph, mut closer, mut is_licence) = (String::new(), None, false);
    for line in (0..=lines.count().min(80)).map(|line| lines.get(line).trim()) {
        let opened = [("\"\"\"", "\"\"\""), ("/*", "*/")]
            .into_iter()
            .find_map(|(open, close)| Some((line.strip_prefix(open)?, close)));
        // `///` is about the item below it.
        let is_comment = closer.is_some()
            || opened.is_some()
            || line_heuristics::is_comment(line) && !line.starts_with("///");
        if let Some((rest, close)) = closer.map(|close| (line, close)).or(opened) {
            closer = (!rest.contains(close)).then_some(close);
        }
        let words = if is_comment {
            line.trim_matches(['/', '*', '!', '#', '"', '-', '=', '~', ' '])
        } else {
            ""
        };
        is_licence |= NO_PURPOSE.iter().any(|mark| words.to_lowercase().contains(mark));
        if !words.is_empty() {
            paragraph.extend([words, " "]);
        } else if !is_licence && paragraph.split_whitespace().count() > 1 {
            break;
        } else {
            paragraph.clear();
            is_licence &= is_comment;
        }
        if !is_comment && !line.is_empty() && !line.starts_with("#!") && !line.starts_with("<?php")
        {
            break;
        }
    }
    (!is_licence && !paragraph.is_empty()).then_some(paragraph)
}

fn first_sentence(text: &str) -> String {
    clipped(text.find(". ").map_or(text, |end| &text[..=end]), MAX_CHARS)
}

pub fn clipped(text: &str, max_chars: usize) -> String {
    one_short_line(&secret::blank(text), max_chars)
}
