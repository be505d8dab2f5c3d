//! Splits a patch in the `*** Begin Patch` format, which several hosts offer to some models, into
//! the calls that would do the same to each file.

use serde_json::{Value, json};

#[derive(Default)]
struct Change<'p> {
    /// A file that moves has two.
    paths: Vec<&'p str>,
    is_new: bool,
    old: String,
    new: String,
}

pub fn is_patch(text: &str) -> bool {
    text.contains("*** Begin Patch")
}

/// Empty for a text that is no such patch.
pub fn calls(patch: &str) -> Vec<(&'static str, Value)> {
    let mut changes = Vec::<Change>::new();
    for line in patch.lines().skip_while(|line| !is_patch(line)) {
        let header = line.trim().strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        match (header, changes.last_mut()) {
            (Some((verb @ ("Add File" | "Update File" | "Delete File"), path)), _) => {
                let (paths, is_new) = (vec![path.trim()], verb == "Add File");
                changes.push(Change { paths, is_new, ..Change::default() });
            }
            (Some(("Move to", path)), Some(change)) if change.paths.len() == 1 => {
                change.paths.push(path.trim())
            }
            // No host moves a file twice. The path is shown, without one more copy of the text.
            (Some(("Move to", path)), Some(_)) => {
                changes.push(Change { paths: vec![path.trim()], ..Change::default() })
            }
            (_, Some(change)) => change.take(line),
            (_, None) => {}
        }
    }
    changes.iter().flat_map(|change| change.paths.iter().map(|path| change.call(path))).collect()
}

impl Change<'_> {
    fn take(&mut self, line: &str) {
        let Some((sign, text)) = line.split_at_checked(1) else { return };
        if matches!(sign, " " | "-") {
            self.old.extend([text, "\n"]);
        }
        if matches!(sign, " " | "+") {
            self.new.extend([text, "\n"]);
        }
    }

    fn call(&self, path: &str) -> (&'static str, Value) {
        if self.is_new {
            ("Write", json!({"file_path": path, "content": self.new}))
        } else {
            ("Edit", json!({"file_path": path, "old_string": self.old, "new_string": self.new}))
        }
    }
}
