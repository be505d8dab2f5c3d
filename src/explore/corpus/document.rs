//! What is kept of one file or page between calls.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::word_counts::WordCounts;
use crate::code::{self, FileText, Language, Role, Skipped, SourceFile};
use crate::common::AgentFiles;
use crate::explore::query::words::{self, Term};
use crate::explore::workspace::Project;
use crate::secret;
use crate::util::source_files::is_source_file;

pub struct Document {
    pub path: PathBuf,
    /// A file's path in its project, or a page's name.
    pub name: String,
    pub role: Role,
    pub language: Option<&'static Language>,
    /// The terms of a file's own name, or of a page's title and name.
    pub title: Vec<Term>,
    pub folders: Vec<Term>,
    pub words: WordCounts,
    pub skipped: Option<Skipped>,
    pub is_not_utf8: bool,
}

impl Document {
    pub fn folder(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// The file's name up to its first dot.
    pub fn stem(&self) -> &str {
        stem(self.file_name())
    }

    /// Empty for a file that is not parsed.
    pub fn family(&self) -> &'static str {
        self.language.map_or("", |language| language.family)
    }

    pub fn size(&self) -> usize {
        self.words.length as usize
    }

    /// Roughly what it takes of the memory.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + 4 * self.path.as_os_str().len() + self.words.bytes()
    }

    pub(super) fn of_file(path: PathBuf, project: &Project) -> Self {
        let name = code::slashed(path.strip_prefix(&project.root).unwrap_or(&path));
        let read = read_code(project.agent_files, &path, &name, |_| true);
        let typed_name = read.typed_name(&name);
        let role = read.role(&name);
        let FileText { text, is_not_utf8, .. } = read;
        let word_counts = match &text {
            Ok(text) if is_source_file(&typed_name) => WordCounts::of_source(text),
            Ok(text) => WordCounts::of_text(text),
            Err(_) => WordCounts::default(),
        };
        let (folders, file) = name.rsplit_once('/').unwrap_or(("", &name));
        // `net/mod.rs` and `net/__init__.py` are known as `net`.
        let stands_for_folder = ["mod", "index", "__init__", "lib", "main"].contains(&stem(file));
        let own_name = match folders.rsplit('/').find(|folder| *folder != "src") {
            Some(folder) if stands_for_folder && !folder.is_empty() => folder,
            _ => file.rsplit_once('.').filter(|(own, _)| !own.is_empty()).map_or(file, |own| own.0),
        };
        Self {
            role,
            language: Language::of(&typed_name),
            title: words::terms_of(own_name),
            folders: words::terms_of(folders),
            words: word_counts,
            skipped: text.err(),
            is_not_utf8,
            name,
            path,
        }
    }
}

/// A file to quote from. It is empty if the file has gone.
pub fn open(agent_files: &AgentFiles, path: &Path, name: &str) -> SourceFile {
    let read = read_code(agent_files, path, name, |_| true);
    let typed_name = read.typed_name(name);
    let mut text = read.text.unwrap_or_default();
    // One line may not show that its value is a password.
    let blanked = match Role::holds_settings(&typed_name) {
        true => secret::blank_settings(&text),
        false => secret::blank_across_lines(&text),
    };
    if let Cow::Owned(blanked) = blanked {
        text = blanked;
    }
    SourceFile::new(text, Language::of(&typed_name))
}

/// A file's text without what belongs to the agents' set-up.
pub fn read_code(
    agent_files: &AgentFiles,
    path: &Path,
    name: &str,
    wanted: impl FnOnce(&str) -> bool,
) -> FileText {
    if (agent_files.is_a_hosts)(path, name) {
        return FileText::skipped(Skipped::Unfit);
    }
    let mut read = code::read_if(path, name, wanted);
    if let Ok(text) = read.text {
        let Some(own) = (agent_files.own_text)(name, text) else {
            return FileText::skipped(Skipped::Unfit);
        };
        read.text = Ok(own);
    }
    read
}

fn stem(file: &str) -> &str {
    file.split('.').next().unwrap_or(file)
}
