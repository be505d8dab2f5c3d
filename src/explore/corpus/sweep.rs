//! Goes through the files' texts once, as `rg` does: it counts no words and keeps nothing.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::document::{self, read_code};
use super::gaps::{Gap, Gaps};
use crate::code::{self, Lines, Role, SourceFile};
use crate::common::AgentFiles;
use crate::explore::deadline::Deadline;
use crate::explore::workspace::Project;
use crate::git::Repositories;

#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub projects: &'a [Project],
    pub repositories: &'a Repositories,
    pub deadline: &'a Deadline,
}

pub struct SweptFile {
    agent_files: &'static AgentFiles,
    path: PathBuf,
    /// Its path in its project.
    pub name: String,
    /// What tells its language: see [`code::FileText::typed_name`].
    pub typed_name: String,
    pub role: Role,
    /// Whether it is lwc's copy of another file, or a page of memory.
    pub is_a_repeat: bool,
    /// As the answer gives it: the name, or the absolute path where there are several roots.
    pub shown: String,
}

impl SweptFile {
    /// Empty if the file has gone.
    pub fn open(&self) -> SourceFile {
        document::open(self.agent_files, &self.path, &self.name)
    }
}

pub struct Swept<T> {
    /// By path.
    pub found: Vec<(SweptFile, T)>,
    pub gaps: Gaps,
    pub searched: usize,
}

impl Sweep<'_> {
    /// What `visit` makes of the typed name and lines of each file that passes the two quick tests.
    pub fn files<T: Send>(
        self,
        by_name: impl Fn(&str) -> bool + Sync,
        by_text: impl Fn(&str) -> bool + Sync,
        visit: impl Fn(&str, &Lines) -> Option<T> + Sync,
    ) -> Swept<T> {
        let (mut found, mut gaps, searched) = (Vec::new(), Gaps::default(), AtomicUsize::new(0));
        let stop = || self.deadline.stop();
        for project in self.projects {
            let walk = project.walk(self.repositories, &stop);
            let agent_files = project.agent_files;
            let is_a_repeat = project.repeats();
            let (files, unentered) = walk.files_and_unentered(&|path, _| {
                let name = code::slashed(path.strip_prefix(&project.root).unwrap_or(&path));
                let read =
                    by_name(&name).then(|| read_code(agent_files, &path, &name, &by_text))?;
                let gap = Gap::of_file(read.text.as_ref().err().copied(), read.is_not_utf8);
                let gap = if read.is_generated { Some(Gap::Generated) } else { gap };
                searched.fetch_add(read.text.is_ok().into(), Relaxed);
                let typed_name = read.typed_name(&name);
                let role = read.role(&name);
                let text = read.text.ok().filter(|text| !text.is_empty());
                let made = text.and_then(|text| visit(&typed_name, &Lines::new(text)));
                if made.is_none() && gap.is_none() {
                    return None;
                }
                let shown =
                    if self.projects.len() > 1 { code::slashed(&path) } else { name.clone() };
                let is_a_repeat = is_a_repeat(&path);
                let file =
                    SweptFile { agent_files, path, name, typed_name, role, is_a_repeat, shown };
                Some((file, made, gap))
            });
            gaps.add_folders(unentered, &project.root);
            for (file, made, gap) in files {
                gap.into_iter().for_each(|gap| gaps.add(gap, file.name.clone()));
                found.extend(made.map(|made| (file, made)));
            }
        }
        // One root may lie in another.
        found.sort_by(|a, b| a.0.path.as_os_str().cmp(b.0.path.as_os_str()));
        found.dedup_by(|a, b| a.0.path == b.0.path);
        Swept { found, gaps, searched: searched.into_inner() }
    }
}
