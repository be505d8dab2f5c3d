//! One file of ignore rules, matched as git matches them.

use std::path::Path;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use crate::{regular_file, text};

const MAX_FILE_BYTES: u64 = 100 << 20;

#[derive(Default)]
pub struct Rules(Vec<Pattern>);

impl Rules {
    /// A file that is missing or cannot be read has no rules, as in git.
    pub fn read(file: &Path) -> Self {
        let bytes = regular_file::read(file, MAX_FILE_BYTES).unwrap_or_default();
        Self::parse(&text::decode(&bytes).text)
    }

    /// Git follows no link to a file of rules in a checkout.
    pub fn in_folder(folder: &Path, name: &str) -> Self {
        let file = folder.join(name);
        if file.is_symlink() { Self::default() } else { Self::read(&file) }
    }

    /// The lines of a folder's `.gitattributes` that set line ends, as rules that match for CRLF.
    pub fn for_crlf_in(folder: &Path) -> Self {
        let bytes = regular_file::read(&folder.join(".gitattributes"), MAX_FILE_BYTES);
        let rule = |line: &str| {
            let mut words = line.split_whitespace();
            let pattern = words.next().filter(|it| !it.starts_with(['#', '!']))?;
            let setting =
                words.rfind(|it| it.starts_with("eol=") || ["-text", "binary"].contains(it))?;
            Some(format!("{}{pattern}\n", if setting == "eol=crlf" { "" } else { "!" }))
        };
        let rules: String =
            text::decode(&bytes.unwrap_or_default()).text.lines().filter_map(rule).collect();
        Self::parse(&rules)
    }

    fn parse(text: &str) -> Self {
        Self(gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern).collect())
    }

    /// Whether the last rule that matches ignores `path`; `None` if no rule does. The rules are for
    /// `folder`.
    pub fn verdict_on(
        &self,
        path: &Path,
        folder: &Path,
        is_folder: bool,
        ignores_case: bool,
    ) -> Option<bool> {
        if self.0.is_empty() {
            return None;
        }
        let path = &name_from(folder, path)?[..];
        let name_start = memchr::memrchr(b'/', path).map(|slash| slash + 1);
        let case = if ignores_case { Case::Fold } else { Case::Sensitive };
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let matches = |rule: &&Pattern| {
            rule.matches_repo_relative_path(path.into(), name_start, Some(is_folder), case, mode)
        };
        self.0.iter().rev().find(matches).map(|rule| !rule.is_negative())
    }
}

/// A path as git spells it: from `folder`, with `/`.
pub fn name_from(folder: &Path, path: &Path) -> Option<Vec<u8>> {
    let names = path.strip_prefix(folder).ok()?.iter().map(|name| name.as_encoded_bytes());
    Some(names.collect::<Vec<_>>().join(&b'/'))
}
