//! What there is to tell a team about a package: what it runs, what was held back, what is broken.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::package::manifest::Allowance;
use crate::package::{Allowed, PartId};
use crate::refusal::Refusal;
use crate::text::{one_line, printable, some_of, with_slashes};

#[derive(Default)]
pub struct Notes {
    sentences: Vec<String>,
    /// The parts that have each key which grants a permission.
    grants: BTreeMap<String, Vec<String>>,
    /// The parts that an earlier release's pin holds back.
    held_back: Vec<String>,
    /// The parts that are installed only where `only` names them.
    on_request: Vec<String>,
    /// The parts that lost something on their way from one host's form, and all that they lost.
    translated: Vec<String>,
    losses: BTreeSet<String>,
}

impl Notes {
    pub fn add(&mut self, sentence: String) {
        self.add_verbatim(crate::secret::blank(&one_line(&sentence)).into_owned());
    }

    /// For what a package would run. Blanking any of it would give its author a way to hide it.
    fn add_verbatim(&mut self, sentence: String) {
        if !self.sentences.contains(&sentence) {
            self.sentences.push(sentence);
        }
    }

    /// `root` is the package's folder, which is not shown.
    pub fn add_refusal(&mut self, lead: &str, refusal: &Refusal, root: &Path) {
        self.add(format!("{lead}{}.", in_package(refusal, root)));
    }

    /// For a part that runs by itself. `lacking` is what the manifest does not allow of it.
    pub fn add_runs(&mut self, runs: &[Allowed], lacking: &BTreeSet<Allowance>) {
        let Some(first) = runs.first() else { return };
        let actions: Vec<_> = runs.iter().map(|allowed| allowed.action.as_str()).collect();
        let subject = format!("{}, which {}", first.subject(), actions.join(", and "));
        let names: Vec<_> = lacking.iter().map(|allowance| allowance.name()).collect();
        self.add_verbatim(if lacking.is_empty() {
            format!("Allowed: {subject}.")
        } else {
            format!("Not installed: {subject}. Add it with `--allow {}`.", names.join(","))
        });
    }

    pub fn add_grants(&mut self, part: &str, keys: BTreeSet<String>) {
        for key in keys {
            self.grants.entry(key).or_default().push(part.into());
        }
    }

    pub fn hold_back(&mut self, part: &str) {
        self.held_back.push(part.into());
    }

    pub fn add_on_request(&mut self, part: &PartId) {
        self.on_request.push(part.name.clone());
    }

    pub fn add_losses(&mut self, part: &str, losses: Vec<String>) {
        self.translated.extend((!losses.is_empty()).then(|| part.into()));
        // Collections name hundreds of one host's tools.
        let is_a_tool = |loss: &String| loss.starts_with("the tool `");
        let shorter =
            |loss| if is_a_tool(&loss) { "the tools that only it has".into() } else { loss };
        self.losses.extend(losses.into_iter().map(shorter));
    }

    pub fn finish(mut self, allows_permissions: bool) -> Vec<String> {
        for (key, parts) in std::mem::take(&mut self.grants) {
            let parts = some_of(&parts);
            self.add(if allows_permissions {
                format!("Allowed: `{key}` in {parts}, which grants permissions.")
            } else {
                format!("Left out: `{key}` in {parts}, which grants permissions. Keep it with `--allow permissions`.")
            });
        }
        if !self.translated.is_empty() {
            let (parts, losses) = (some_of(&self.translated), Vec::from_iter(self.losses.clone()));
            self.add(format!(
                "Written for one host, and installed without {}: {parts}.",
                losses.join(", ")
            ));
        }
        if !self.on_request.is_empty() {
            let parts = some_of(&self.on_request);
            self.add(format!(
                "Not installed, as no host loads a plugin's rules or prompts unasked: {parts}. Choose some with `--only`."
            ));
        }
        if !self.held_back.is_empty() {
            let parts = some_of(&self.held_back);
            self.add(format!(
                "Not installed, as an earlier lwc pinned the package without them: {parts}. `lwc agent update` brings them."
            ));
        }
        self.sentences
    }
}

/// A package's command on one line. A line break ends a command, so it stays in view.
pub fn with_visible_breaks(command: &str) -> String {
    printable(command).replace('\n', " ⏎ ")
}

/// The file from the package's root, its line and the cause.
pub fn in_package(refusal: &Refusal, root: &Path) -> String {
    let file =
        refusal.path.as_ref().map(|file| with_slashes(file.strip_prefix(root).unwrap_or(file)));
    let line = refusal.line.map(|line| format!(", line {line}")).unwrap_or_default();
    match file.filter(|file| !file.is_empty()) {
        Some(file) => format!("{file}{line}: {}", refusal.cause),
        None => refusal.cause.clone(),
    }
}
