//! The one tool: a query in, ranked memory pages and code out. It writes nothing, opens no
//! connection and starts no program but `git`. `docs/ranking.md` says how it ranks.
//!
//! A call goes one way through five stages, each of which returns a value: `query` reads the
//! question, `corpus` the files, `rank` orders them, `relate` connects symbols, and `answer`
//! quotes and words the result.

mod answer;
mod code_search;
mod corpus;
mod deadline;
mod notes;
mod query;
mod queue;
mod rank;
mod relate;
mod tool;
mod workspace;

use std::cell::OnceCell;
use std::time::Duration;

use anyhow::ensure;

use crate::code::{self, Outlines};
use crate::secret;
use answer::pages::MemoryFindings;
use answer::{CodeFindings, Findings};
use code_search::CodeSearch;
use corpus::{Cache, PageSet, Parsing};
use deadline::Deadline;
use query::Query;
use rank::pages::PageMatches;

pub use deadline::Cancel;
pub use queue::SearchQueue;
pub use tool::{MemoryScope, SearchMode, SearchRequest, View, tool_definition};
pub use workspace::Workspace;

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// The most that pages take of an answer that also has code.
const MEMORY_SHARE: usize = 6_000;
const MEMORY_SHARE_OF_A_VIEW: usize = 2_000;

#[derive(Debug)]
pub struct Answer {
    /// What a model reads.
    pub text: String,
    pub result: Findings,
}

/// Answers calls, and remembers between them what it has read. Making one costs nothing.
#[derive(Default)]
pub struct Explorer {
    cache: Cache,
    outlines: Outlines,
    is_kept: bool,
    /// A test sets this in place of [`TIME_LIMIT`].
    time_limit: Option<Duration>,
}

impl Explorer {
    /// One that will answer more than one call.
    pub fn for_a_server() -> Self {
        Self { is_kept: true, ..Self::default() }
    }

    pub fn explore(
        &self,
        workspace: &Workspace,
        request: &SearchRequest,
        cancel: &Cancel,
    ) -> anyhow::Result<Answer> {
        let time = self.time_limit.unwrap_or(TIME_LIMIT);
        // Reading stops early enough to rank and quote what was read.
        let reading = Deadline::new(cancel, time.mul_f32(0.8));
        let answering = Deadline::new(cancel, time.mul_f32(0.95));
        let projects = workspace.projects(request.project_path.as_deref())?;
        if request.mode != SearchMode::Memory {
            // Git takes a moment to answer, in which the query and the pages can be read.
            self.cache.repositories.forget_stale();
            for project in &projects {
                self.cache.repositories.ask_ahead(&project.repository, &project.environment);
            }
            rayon::spawn(secret::prepare);
        }
        let query = Query::new(&request.query);

        let (wikis, mut notes) = workspace.wikis_for(&projects, request);
        let pages = PageSet::read(&wikis, &self.cache, &reading);
        notes.append(&pages.notes);
        let page_matches = PageMatches::new(&pages, &query, request.mode == SearchMode::Memory);

        let max_chars =
            request.max_chars.map_or(answer::MAX_CHARS, |most| most.min(answer::MAX_CHARS));
        let room = max_chars.saturating_sub(answer::NOTES_ROOM);
        let parsing = Parsing::new(&self.outlines, &answering);
        let search = CodeSearch {
            request,
            projects: &projects,
            agent_files: workspace.agent_files,
            cache: &self.cache,
            parsing: &parsing,
            reading: &reading,
            answering: &answering,
            codebase: OnceCell::new(),
        };
        let mut code = CodeFindings::default();
        if request.mode != SearchMode::Memory && !projects.is_empty() {
            let share =
                if request.view == View::Auto { MEMORY_SHARE } else { MEMORY_SHARE_OF_A_VIEW };
            let for_pages = page_matches
                .room_wanted(request.max_documents)
                .min(share * max_chars / answer::MAX_CHARS);
            let (found, more) = code_search::find(&search, &query, room.saturating_sub(for_pages));
            notes.append(&more);
            notes.append(&parsing.notes());
            code = found;
        } else if request.view != View::Auto && request.mode == SearchMode::Memory {
            notes.add("A view is of code, and `mode` is `memory`: only pages were searched.");
        }

        let mut memory = MemoryFindings::default();
        if !wikis.is_empty() {
            let root =
                Some(&projects).filter(|all| all.len() == 1).map(|all| all[0].root.as_path());
            let found_as_code = answer::pages::take_from_code(&mut code, &pages, root);
            let ranking =
                page_matches.rank(&code.found_files(), &found_as_code, request.max_documents);
            notes.append(&ranking.notes);
            let room = room.saturating_sub(answer::room_of_code(&code));
            memory = answer::pages::quote(&page_matches, &ranking.pages, room, root, &answering);
        }

        ensure!(!cancel.is_cancelled(), "the call was cancelled");
        if reading.was_reached() || answering.was_reached() {
            notes.add_incomplete(&format!("the limit of {} s", time.as_secs()));
            if reading.was_reached() && self.is_kept {
                notes.add("What was read is kept: the next call goes on from there.");
            }
        }
        let roots = projects.iter().map(|project| code::slashed(&project.root)).collect();
        let mut result =
            Findings { roots, memory, code, notes: notes.lines, complete: !notes.is_incomplete };
        Ok(Answer { text: answer::fit(&mut result, max_chars), result })
    }
}

#[cfg(test)]
mod tests;
