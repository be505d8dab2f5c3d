//! What there is to tell a team about a package: what it runs, what was held back, what is broken.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::package::manifest::Allowance;
use crate::package::{Allowed, Kind, PartId, Remark, RemarkSort};
use crate::refusal::Refusal;
use crate::text::{one_line, printable, some_of, with_slashes};

#[derive(Default)]
pub struct Notes {
    remarks: Vec<Remark>,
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
        self.add_as(RemarkSort::Other, &sentence);
    }

    fn add_as(&mut self, sort: RemarkSort, sentence: &str) {
        self.add_verbatim(sort, crate::secret::blank(&one_line(sentence)).into_owned());
    }

    /// For what a package would run. Blanking any of it would give its author a way to hide it.
    fn add_verbatim(&mut self, sort: RemarkSort, sentence: String) {
        if self.remarks.iter().all(|known| known.sentence != sentence) {
            self.remarks.push(Remark { sentence, sort });
        }
    }

    fn add_of_parts(&mut self, cause: &str, parts: &[String], fix: &str) {
        if !parts.is_empty() {
            let sentence = format!("{cause}: {}. {fix}", some_of(parts));
            self.add_as(of_parts(cause, parts, fix), sentence.trim_end());
        }
    }

    /// `why` has no full stop.
    pub fn skip(&mut self, kind: &Kind, name: &str, why: &str) {
        let sort = of_parts("Skipped, as lwc cannot read or carry them", &[name.into()], "");
        self.add_as(sort, &format!("Skipped {}: {why}.", kind.with_name(name)));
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
        if lacking.is_empty() {
            return self.add_verbatim(RemarkSort::Allowed, format!("Allowed: {subject}."));
        }
        let option = format!("`--allow {}`", names.join(","));
        let fix = format!("`lwc agent list` shows what, and {option} adds them.");
        let sort = of_parts(
            "Not installed, as they run something",
            std::slice::from_ref(&first.name),
            &fix,
        );
        self.add_verbatim(sort, format!("Not installed: {subject}. Add it with {option}."));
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

    pub fn finish(mut self, allows_permissions: bool) -> Vec<Remark> {
        for (key, parts) in std::mem::take(&mut self.grants) {
            let subject = format!("`{key}` in {}, which grants permissions", some_of(&parts));
            if allows_permissions {
                self.add_as(RemarkSort::Allowed, &format!("Allowed: {subject}."));
            } else {
                let fix = "Keep it with `--allow permissions`.";
                let sort = of_parts(
                    &format!("Copied without `{key}`, which grants permissions"),
                    &parts,
                    fix,
                );
                self.add_as(sort, &format!("Left out: {subject}. {fix}"));
            }
        }
        let translated = std::mem::take(&mut self.translated);
        if !translated.is_empty() {
            let losses = Vec::from_iter(self.losses.clone()).join(", ");
            let sort = of_parts(
                "Written for one host, and installed without its own keys",
                &translated,
                "",
            );
            let parts = some_of(&translated);
            self.add_as(
                sort,
                &format!("Written for one host, and installed without {losses}: {parts}."),
            );
        }
        let on_request = std::mem::take(&mut self.on_request);
        let cause = "Not installed, as no host loads a plugin's rules or prompts unasked";
        self.add_of_parts(cause, &on_request, "Choose some with `--only`.");
        let held_back = std::mem::take(&mut self.held_back);
        let cause = "Not installed, as an earlier lwc pinned the package without them";
        self.add_of_parts(cause, &held_back, "`lwc agent update` brings them.");
        self.remarks
    }
}

fn of_parts(cause: &str, parts: &[String], fix: &str) -> RemarkSort {
    let parts = parts.iter().map(|name| one_line(name)).collect();
    RemarkSort::OfParts { cause: cause.into(), parts, fix: fix.into() }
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
