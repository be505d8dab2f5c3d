//! A marked block of a file of git's ignore rules, in which each line names one path exactly.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::Plan;
use super::tracked::Editor;
use crate::edit::{Held, Likeness};
use crate::fragment::Fragment;
use crate::refusal::Result;
use crate::text::with_slashes;

/// The characters that a rule must escape to mean themselves.
const WILDCARDS: &str = "*?[\\";

pub struct RuleBlock {
    pub file: PathBuf,
    /// The folder from which git reads the file's rules.
    base: PathBuf,
    start: String,
    end: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub path: PathBuf,
    pub is_folder: bool,
}

impl RuleBlock {
    /// In the `.gitignore` that the project commits.
    pub fn shared(plan: &Plan, root: &Path) -> Result<Self> {
        Ok(Self {
            file: plan.links.real_path_within(&root.join(".gitignore"), root)?,
            base: root.into(),
            start: "# lwc:start: copies that `lwc agent sync --locked` restores".into(),
            end: "# lwc:end".into(),
        })
    }

    /// In git's own file of rules for this clone, which no switch of branch changes. All worktrees
    /// and projects of a repository share that file, so the markers say whose block this is.
    pub fn of_clone(plan: &Plan, root: &Path, subject: &str) -> Option<Self> {
        let git = plan.repository.as_ref()?;
        let project = with_slashes(root.strip_prefix(git.top()).ok()?);
        let name = format!("{subject} of {}/{}.", git.checkout_name(), project.escape_debug());
        Some(Self {
            file: git.exclude_file()?,
            base: git.top().into(),
            start: format!("# lwc: {name}"),
            end: format!("# lwc: end of the {name}"),
        })
    }

    pub fn rules(&self, plan: &Plan) -> Result<BTreeSet<Rule>> {
        Ok(self.lines(plan)?.iter().filter_map(|line| self.rule_of(line)).collect())
    }

    /// An empty block goes. Lines that someone has put between the markers go after a backup.
    pub fn set(&self, editor: &mut Editor, rules: &BTreeSet<Rule>) -> Result<()> {
        let lines: BTreeSet<_> = rules.iter().map(|rule| self.line_of(rule)).collect();
        let wanted = self.block(lines.iter().flat_map(|line| [line, "\n"]).collect());
        let found = editor.plan.find(&self.file, &wanted)?;
        if found.map_or(rules.is_empty(), |found| found.likeness == Likeness::Same) {
            return Ok(());
        }
        let (ours, users): (Vec<_>, Vec<_>) =
            self.lines(editor.plan)?.into_iter().partition(|line| self.rule_of(line).is_some());
        editor.effect.fragments.extend([wanted.clone(), self.block(ours.join("\n"))]);
        editor.set_block(&self.file, &wanted, !users.is_empty())
    }

    fn block(&self, text: String) -> Fragment {
        Fragment::Block { start: self.start.clone(), end: self.end.clone(), text }
    }

    fn lines(&self, plan: &Plan) -> Result<Vec<String>> {
        Ok(match plan.find(&self.file, &self.block(String::new()))?.map(|found| found.held) {
            Some(Held::Bytes(it)) => {
                String::from_utf8_lossy(&it).lines().map(String::from).collect()
            }
            _ => Vec::new(),
        })
    }

    fn line_of(&self, rule: &Rule) -> String {
        let mut line = String::from("/");
        for c in with_slashes(rule.path.strip_prefix(&self.base).unwrap_or(&rule.path)).chars() {
            line.extend(WILDCARDS.contains(c).then_some('\\').into_iter().chain([c]));
        }
        if rule.is_folder { line + "/" } else { line }
    }

    fn rule_of(&self, line: &str) -> Option<Rule> {
        // No name of a copy has a backslash, so each one here is an escape.
        let name = line.strip_prefix('/')?.replace('\\', "");
        Some(Rule {
            path: self.base.join(name.trim_end_matches('/')),
            is_folder: name.ends_with('/'),
        })
    }
}
