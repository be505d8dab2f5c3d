//! What every view of one call works with.

use std::cell::OnceCell;
use std::time::Duration;

use crate::common::AgentFiles;
use crate::explore::answer::views::Window;
use crate::explore::corpus::{Cache, Codebase, Parsing, Sweep};
use crate::explore::deadline::Deadline;
use crate::explore::notes::Notes;
use crate::explore::relate::nearest::{self, NameCheck};
use crate::explore::tool::SearchRequest;
use crate::explore::workspace::Project;

/// A suggestion is not worth a longer wait.
const SPELLING_TIME: Duration = Duration::from_secs(2);

pub struct CodeSearch<'a> {
    pub request: &'a SearchRequest,
    pub projects: &'a [Project],
    pub agent_files: &'a AgentFiles,
    pub cache: &'a Cache,
    pub parsing: &'a Parsing<'a>,
    pub reading: &'a Deadline,
    pub answering: &'a Deadline,
    /// Empty until a view needs the word counts, which `uses` does not.
    pub codebase: OnceCell<Codebase<'a>>,
}

impl<'a> CodeSearch<'a> {
    pub(super) fn codebase(&self) -> &Codebase<'a> {
        self.codebase.get_or_init(|| {
            let scan = |project| self.cache.files(project, &self.request.query, self.reading);
            let scans = self.projects.iter().map(scan);
            Codebase::new(scans.collect(), self.agent_files, self.parsing, self.answering)
        })
    }

    pub(super) fn sweep(&self) -> Sweep<'a> {
        let repositories = &self.cache.repositories;
        Sweep { projects: self.projects, repositories, deadline: self.answering }
    }

    pub(super) fn window(&self, room: usize) -> Window {
        Window { offset: self.request.offset, room }
    }

    pub(super) fn spelling(&self, name: &str) -> NameCheck {
        let deadline = self.answering.within(SPELLING_TIME);
        nearest::spelling(Sweep { deadline: &deadline, ..self.sweep() }, name)
    }

    pub(super) fn reading_notes(&self, found_little: bool) -> Notes {
        let mut notes = self.codebase().notes.clone();
        notes.append(&self.codebase().gaps.notes(found_little || !self.request.query.is_ascii()));
        notes
    }
}
