//! The pattern of a `Read(...)` or `Edit(...)` rule, and the files that a word of a shell names.

use std::path::{Component, Path, PathBuf};

use gix_ignore::glob::wildmatch;
use gix_ignore::glob::wildmatch::Mode;

use super::Disk;
use super::shell::{Unreadable, marks};

/// How many names the globs of one call may look at.
pub const MAX_VISITS: usize = 100_000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// A bare name.
    Anywhere,
    /// The project or folder that has the rule.
    Base,
    Home,
    Root,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern {
    pub anchor: Anchor,
    /// As in `.gitignore`, from the anchor.
    pub glob: String,
}

impl PathPattern {
    /// The error is the cause.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let starts =
            [("//", Anchor::Root), ("~/", Anchor::Home), ("/", Anchor::Base), ("./", Anchor::Base)];
        let text = text.trim();
        let marked = starts.iter().find_map(|(start, it)| Some((*it, text.strip_prefix(start)?)));
        let is_bare = !text.trim_end_matches('/').contains('/');
        let (anchor, glob) =
            marked.unwrap_or((if is_bare { Anchor::Anywhere } else { Anchor::Base }, text));
        let glob = glob.trim_end_matches('/');
        let is_open = glob.rsplit_once('[').is_some_and(|(_, rest)| !rest.contains(']'));
        if text.is_empty() {
            Err("it names no file")
        } else if text.starts_with('!') {
            Err("a policy has no exceptions, so `!` can match nothing")
        } else if glob.split('/').any(|name| name == "..") {
            Err("`..` can match nothing; begin with `//` or `~/` for a file outside the project")
        } else if glob.contains(", ") || (glob.contains(',') && glob.contains('{')) {
            Err("a rule has one pattern, without a list or braces; write a rule for each")
        } else if text.starts_with(['"', '\'']) {
            Err("its quotes would be part of the file's name")
        } else if text == "~" || (glob.starts_with('~') && glob.contains('/')) {
            Err("only `~/` stands for a home folder")
        } else if is_open && !glob.contains("\\[") {
            Err("its `[` is not closed")
        } else if glob.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
            Err("a path has `/` between its names, also on Windows")
        } else if text.starts_with('$') {
            Err("no variable is filled in; begin with `~/` for the home folder")
        } else {
            let names = glob.split('/').filter(|name| !["", "."].contains(name));
            let glob = Some(Vec::from_iter(names).join("/")).filter(|it| !it.is_empty());
            Ok(Self { anchor, glob: glob.unwrap_or("**".into()) })
        }
    }

    /// The pattern for exactly this file or folder.
    pub fn of_file(path: &Path) -> Self {
        Self { anchor: Anchor::Root, glob: escaped(&names_of(path)) }
    }

    /// Whether the pattern names the file or a folder above it. `name` is its path from the anchor.
    pub fn matches(&self, name: &str, mode: Mode) -> bool {
        let is_match = |glob: &str, name: &str| wildmatch(glob.into(), name.into(), mode);
        if self.anchor == Anchor::Anywhere {
            return name.split('/').any(|name| is_match(&self.glob, name));
        }
        // The folder itself stands for all that is in it, as in `grep -r key secrets`.
        let folder = self.glob.strip_suffix("/**").or(self.glob.strip_suffix("/*"));
        let mut above = name.match_indices('/').map(|(at, _)| &name[..at]).chain([name]);
        above.any(|name| is_match(&self.glob, name)) || folder.is_some_and(|it| is_match(it, name))
    }

    /// Whether what the pattern names lies in this folder, whose path is from the anchor.
    pub fn lies_in(&self, folder: &str, mode: Mode) -> bool {
        let mut globs = self.glob.split('/');
        let mut names = folder.split('/').filter(|name| !name.is_empty());
        // `*.lock` may lie in any folder, and that is no reason to keep every folder.
        self.anchor != Anchor::Anywhere
            && !self.glob.starts_with('*')
            && names.all(|name| {
                globs.next().is_some_and(|it| it != "**" && wildmatch(it.into(), name.into(), mode))
            })
    }
}

fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|c| WILDCARDS.contains(&c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// The path with `/`, and without its root. A drive is its letter, as in `c/Users`.
pub fn names_of(path: &Path) -> String {
    let names = path.components().filter(|it| *it != Component::RootDir).map(|it| match it {
        Component::Prefix(drive) => drive.as_os_str().to_string_lossy().replace(':', "").into(),
        _ => it.as_os_str().to_string_lossy(),
    });
    Vec::from_iter(names).join("/")
}

/// The files that a path with the marks of a glob stands for, and the path as it is written, which
/// is what a program gets if nothing matches.
pub fn expand(
    path: &Path,
    disk: &dyn Disk,
    visits: &mut usize,
) -> Result<Vec<PathBuf>, Unreadable> {
    let text = path.to_string_lossy();
    if !text.contains(marks::GLOB) {
        return Ok(vec![path.into()]);
    }
    let mut found = vec![PathBuf::new()];
    for component in path.components() {
        let name = component.as_os_str().to_string_lossy();
        if !name.contains(marks::GLOB) {
            found.iter_mut().for_each(|path| path.push(component));
            continue;
        }
        let glob = marks::plain(&escaped(&name));
        let mut matched = Vec::new();
        for folder in found {
            let mut names = disk.names_in(&folder);
            *visits += names.len() + 1;
            if *visits > MAX_VISITS {
                return Err(Unreadable::TooInvolved);
            }
            names.retain(|name| {
                (glob.starts_with('.') || !name.starts_with('.'))
                    && wildmatch(glob.as_str().into(), name.as_str().into(), Mode::empty())
            });
            matched.extend(names.iter().map(|name| folder.join(name)));
        }
        found = matched;
    }
    found.push(marks::plain(&text).into());
    Ok(found)
}
