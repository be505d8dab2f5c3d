//! The code that one call searches: every file's document, and the text of those that it opens.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cache::Scan;
use super::document::{self, Document};
use super::gaps::{Gap, Gaps};
use super::parsing::Parsing;
use crate::code::{self, Outline, Role, SourceFile, Symbol, line_heuristics};
use crate::common::AgentFiles;
use crate::explore::deadline::Deadline;
use crate::explore::notes::Notes;
use crate::explore::query::words::{self, Term};

/// How many lines of one file are parsed in search of a definition.
const MAX_LINES: usize = 40;

/// Files go by their index in `documents`.
pub struct Codebase<'a> {
    pub documents: Vec<Arc<Document>>,
    pub deadline: &'a Deadline,
    /// Whether reading was cut short.
    pub notes: Notes,
    pub gaps: Gaps,
    /// Each name that a file seems to define, with the file; sorted.
    definers: OnceLock<Vec<(Term, u32)>>,
    /// A file is read once a call, so its line numbers agree everywhere in the answer.
    sources: Vec<OnceLock<Box<SourceFile>>>,
    agent_files: &'a AgentFiles,
    parsing: &'a Parsing<'a>,
    has_several_roots: bool,
}

impl<'a> Codebase<'a> {
    pub fn new(
        scans: Vec<Scan>,
        agent_files: &'a AgentFiles,
        parsing: &'a Parsing<'a>,
        deadline: &'a Deadline,
    ) -> Self {
        let mut notes = Notes::default();
        let has_several_roots = scans.len() > 1;
        if scans.iter().any(|scan| scan.out_of_room) {
            notes.add_incomplete("the limit on memory");
        }
        let (mut documents, mut gaps) = (Vec::new(), Gaps::default());
        for scan in scans {
            documents.extend(scan.documents);
            gaps.append(scan.gaps);
        }
        if has_several_roots {
            // One root may lie in another.
            documents.sort_by(|a, b| a.path.cmp(&b.path));
            documents.dedup_by(|a, b| a.path == b.path);
        }
        for document in &documents {
            if let Some(gap) = Gap::of_file(document.skipped, document.is_not_utf8) {
                gaps.add(gap, document.name.clone());
            }
        }
        let sources = documents.iter().map(|_| OnceLock::new()).collect();
        let definers = OnceLock::new();
        Self {
            documents,
            deadline,
            notes,
            gaps,
            definers,
            sources,
            agent_files,
            parsing,
            has_several_roots,
        }
    }

    /// As the answer gives it: from the root, or absolute where there are several.
    pub fn path(&self, file: usize) -> String {
        let document = &self.documents[file];
        if self.has_several_roots { code::slashed(&document.path) } else { document.name.clone() }
    }

    pub fn source(&self, file: usize) -> &SourceFile {
        self.sources[file].get_or_init(|| {
            let document = &self.documents[file];
            Box::new(document::open(self.agent_files, &document.path, &document.name))
        })
    }

    /// The text, to search and not to quote: its passwords are not blanked. It is not kept.
    pub fn read(&self, file: usize) -> String {
        let document = &self.documents[file];
        document::read_code(self.agent_files, &document.path, &document.name, |_| true)
            .text
            .unwrap_or_default()
    }

    pub fn outline(&self, file: usize, wanted: &[Range<usize>]) -> Outline {
        self.parsing.outline(self.source(file), &self.documents[file].name, wanted)
    }

    pub fn outline_at(&self, file: usize, lines: impl IntoIterator<Item = usize>) -> Outline {
        let wanted: Vec<_> = lines.into_iter().map(|line| line..line + 1).collect();
        self.outline(file, &wanted)
    }

    /// The files that were not skipped.
    pub fn files(&self) -> impl Iterator<Item = (usize, &Document)> {
        let documents = self.documents.iter().map(Arc::as_ref).enumerate();
        documents.filter(|(_, document)| document.skipped.is_none())
    }

    pub fn source_files(&self) -> impl Iterator<Item = (usize, &Document)> {
        self.files().filter(|(_, document)| document.role == Role::Source)
    }

    /// The files that have the name outside comments.
    pub fn mentioning(&self, name: &str) -> impl Iterator<Item = (usize, &Document)> + use<'_, 'a> {
        let name = words::exact(name);
        self.files().filter(move |(_, document)| document.words.mentions_exactly(name))
    }

    /// Whether the file has the name outside comments and strings. That takes reading it, so once
    /// time is up, the word counts answer alone.
    pub fn has_in_code(&self, file: usize, name: &str) -> bool {
        self.documents[file].words.mentions(name)
            && (self.deadline.stop() || self.source(file).code().naming(name).next().is_some())
    }

    pub fn is_source(&self, file: usize) -> bool {
        self.documents[file].role == Role::Source
    }

    /// The files that seem to define the name, in order.
    pub fn definers(&self, name: &str) -> Vec<usize> {
        let (all, name) = (self.all_definers(), words::exact(name));
        let from = all.partition_point(|&(other, _)| other < name);
        let same = all[from..].iter().take_while(|&&(other, _)| other == name);
        same.map(|&(_, file)| file as usize).collect()
    }

    pub fn all_definers(&self) -> &[(Term, u32)] {
        self.definers.get_or_init(|| {
            let of_files = self.files().flat_map(|(file, document)| {
                document.words.defined.iter().map(move |&name| (name, file as u32))
            });
            let mut all: Vec<_> = of_files.collect();
            // Not in parallel: a waiting thread could take up work that needs this very index.
            all.sort_unstable();
            all.dedup();
            all
        })
    }

    /// The file's symbols of that name, as the parser finds them.
    pub fn symbols_named(&self, file: usize, name: &str, every_mention: bool) -> Vec<Symbol> {
        let lines = if every_mention {
            self.source(file).lines.naming(name).take(MAX_LINES).collect()
        } else {
            self.seeming_definitions(file, name)
        };
        let mut symbols = self.outline_at(file, lines).symbols;
        symbols.retain(|symbol| symbol.bare_name() == name);
        // The parser may have been given more than those lines, and each symbol costs a pass.
        symbols.truncate(MAX_LINES);
        symbols
    }

    /// The lines that look like a definition of the name.
    pub fn seeming_definitions(&self, file: usize, name: &str) -> Vec<usize> {
        let lines = &self.source(file).lines;
        let defines =
            |&line: &usize| line_heuristics::defined_in_code(lines.get(line)) == Some(name);
        lines.naming(name).filter(defines).take(MAX_LINES).collect()
    }

    /// Whether code would write `name.f` or `name::f` for a function of this file.
    pub fn is_module(&self, file: usize, name: &str) -> bool {
        let document = &self.documents[file];
        !name.is_empty()
            && (document.stem() == name || document.folder().rsplit('/').next() == Some(name))
    }
}
