//! Links, imports, scripts and names that lead nowhere.

use std::path::{Path, PathBuf};

use super::{At, Audit, Finding, subject};
use crate::inventory::{Content, Item, LwcHook};
use crate::package::accepted::Check;
use crate::package::document::Document;
use crate::package::{PackageId, links, whole_copy_path};
use crate::targets::{ItemKind, imported_paths};

impl Audit<'_> {
    pub(super) fn dead_links(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (item, at) in self.items() {
            let dead = match &item.content {
                Content::Text { document, .. } => self.dead_in_text(item, document),
                Content::Hook(_) => Vec::from_iter(self.missing_script(item)),
                _ => continue,
            };
            // Each line that is looked up takes a pass over the file, so those past the limit share one.
            let mut line = at.line;
            for (index, name) in dead.into_iter().enumerate() {
                if item.kind != ItemKind::Hook && index < super::MAX_FINDINGS_OF_A_FILE {
                    line = item.file.line_with(&name);
                }
                let detail = format!("{} names `{name}`, which is not here", subject(item));
                findings.push(self.finding(
                    Check::DEAD_LINK,
                    At { line, ..at },
                    detail,
                    "Correct the name, or remove it",
                ));
            }
        }
        findings
    }

    fn dead_in_text(&self, item: &Item, document: &Document) -> Vec<String> {
        let place = &self.places[item.site];
        let folder = item.file.path.parent().unwrap_or(&place.real_root);
        // The user's parts serve every project, so their paths may be meant from any.
        let is_dead = |path: &String| {
            let is_there = |target: PathBuf| {
                !target.starts_with(&place.real_root) || place.site.exists(&target)
            };
            place.site.is_project()
                && ![folder, &place.real_root]
                    .into_iter()
                    .any(|start| is_there(links::target(start, path)))
        };
        let body = &document.body;
        let linked = body
            .contains("](")
            .then(|| links::relative(body, links::Sort::Markdown))
            .into_iter()
            .flatten();
        let mut dead: Vec<_> =
            linked.map(|range| body[range].to_string()).filter(|path| names_a_file(path)).collect();
        if item.kind == ItemKind::Instructions {
            dead.extend(
                imported_paths(body)
                    .into_iter()
                    .filter(|path| path.ends_with(".md") && !path.starts_with('~')),
            );
        }
        dead.retain(is_dead);
        let is_missing = |name: &String| {
            !name.contains(':')
                && !self
                    .items()
                    .any(|(other, _)| other.kind == ItemKind::Skill && other.name == *name)
        };
        let skills = document.list("skills").filter(|_| item.kind == ItemKind::Subagent);
        dead.extend(skills.into_iter().flatten().filter(is_missing));
        dead
    }

    /// The first word of a hook's line that is a script in the project, if no such file is there.
    fn missing_script(&self, item: &Item) -> Option<String> {
        let site = &self.places[item.site].site;
        let line = item
            .runs
            .as_ref()
            .filter(|line| site.is_project() && !line.contains(['&', '|', ';']))?;
        let mut words = line.split_whitespace().take(2).map(|word| word.replace(['"', '\''], ""));
        let script = words.find(|word| {
            word.contains('/') && names_a_file(word.rsplit('/').next().unwrap_or(word))
        })?;
        let plugin = match &item.content {
            // The root's guard in a folder of a monorepo runs at the root.
            Content::Hook(Some(LwcHook::Named(line))) if line.levels_up > 0 => return None,
            Content::Hook(Some(LwcHook::Named(line))) => line.hook.plugin.as_deref(),
            _ => None,
        };
        let inside = &match (script.split_once('/'), plugin) {
            (Some((start, rest)), _) if start.contains("_PROJECT_DIR") => rest.into(),
            (Some((start, rest)), Some(plugin)) if start.contains("PLUGIN_ROOT") => {
                format!("{}/{rest}", whole_copy_path(PackageId::named(plugin)))
            }
            _ => script.clone(),
        };
        let is_in_project =
            names_a_file(inside) && !inside.starts_with(['/', '~']) && !inside.contains("..");
        (is_in_project && !site.exists(&crate::platform::without_dots(&site.root.join(inside))))
            .then(|| inside.into())
    }
}

/// A destination such as `url` or `{path}.md` is a blank to fill in.
fn names_a_file(path: &str) -> bool {
    Path::new(path).extension().is_some() && !path.contains(['{', '<', '$', '*', '[', '%', ':'])
}
