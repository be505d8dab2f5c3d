//! The parts that are text: instructions, rules, Skills, subagents and commands.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::places::{SKILL_FILE, files_below, is_hidden_in, skills_in};
use super::{Content, File, Item, Visit, name_of};
use crate::edit::Draft;
use crate::package::document::Document;
use crate::package::front_matter::{FrontMatter, folded};
use crate::package::load;
use crate::platform::without_dots;
use crate::sha256::Digest;
use crate::targets::{Form, ItemKind, Offer, Placement, Reading, Source, imported_paths};
use crate::text::with_slashes;

const KINDS: [ItemKind; 5] = [
    ItemKind::Rule,
    ItemKind::Instructions,
    ItemKind::Skill,
    ItemKind::Subagent,
    ItemKind::Command,
];
/// No host follows a longer chain of `@path` lines.
const MAX_IMPORT_DEPTH: usize = 5;

/// A file that a host takes for a part.
pub(super) struct Found<'f> {
    pub kind: ItemKind,
    pub path: &'f Path,
    /// The folder of such parts that it lies in or below.
    pub folder: &'f Path,
    pub reading: &'f Reading,
}

impl Visit<'_> {
    pub(super) fn documents(&mut self, in_folders: &[PathBuf]) {
        for kind in KINDS {
            let readings = kind
                .surface()
                .iter()
                .flat_map(|it| &self.surfaces.get(*it).readings)
                .collect::<Vec<_>>();
            for reading in readings {
                for source in &reading.sources {
                    if self.is_read(source) && !source.is_for_skills() {
                        self.source(kind, reading, source, in_folders);
                    }
                }
            }
        }
        let table = self.host.table();
        for (kind, written) in table.loading.other_places {
            let path = table.path(self.site, written);
            if !self.site.exists(&path) {
                continue;
            } else if self.window.is_folder(&path) {
                self.source(*kind, &Reading::all([]), &Source::rules(path, "md", ""), &[]);
            } else if *kind == ItemKind::Hook {
                let (file, runs) = (self.window.file(&path), Some(self.site.display(&path)));
                file.map(|file| self.add(*kind, &file, &name_of(&path), |it| Item { runs, ..it }));
            } else if self.site.is_project() {
                self.source(*kind, &Reading::all([]), &Source::block(path), &[]);
            }
        }
    }

    /// Another file may hide a source, and some are read only once a setting names them.
    fn is_read(&self, source: &Source) -> bool {
        let is_there = |need: &Placement| {
            let found =
                self.site.read(&need.path).map(|bytes| Draft::new(bytes).find(&need.fragment));
            matches!(found, Some(Ok(Some(_))))
        };
        !source.hidden_by.iter().any(|file| self.site.exists(file))
            && source.needs.iter().all(is_there)
    }

    pub(super) fn source(
        &mut self,
        kind: ItemKind,
        reading: &Reading,
        source: &Source,
        in_folders: &[PathBuf],
    ) {
        let (window, folder) = (self.window, source.path.as_path());
        if !self.site.exists(folder) {
            return;
        }
        let ending_in = |end: &str| {
            let mut files = files_below(window, folder);
            files.retain(|file| name_of(file).ends_with(end));
            files
        };
        let paths = match &source.form {
            Form::Block if !window.is_folder(folder) => vec![source.path.clone()],
            Form::Skills if self.host.table().loading.finds_nested_skills => {
                // A hidden folder holds the host's own Skills.
                ending_in(SKILL_FILE)
                    .into_iter()
                    .filter(|file| name_of(file) == SKILL_FILE && !is_hidden_in(folder, file))
                    .collect()
            }
            Form::Skills => {
                skills_in(window, folder).iter().map(|it| it.join(SKILL_FILE)).collect()
            }
            Form::Rules { extension, .. } => ending_in(&format!(".{extension}")),
            // A host that writes `NAME.agent.md` also reads a plain `NAME.md`.
            Form::Translated(form) => {
                ending_in(&form.suffix()[form.suffix().rfind('.').unwrap_or(0)..])
            }
            Form::InFolders(names) => in_folders
                .iter()
                .filter(|file| names.contains(&name_of(file).as_str()))
                .cloned()
                .collect(),
            Form::Setting { keys, .. } => {
                return keys
                    .iter()
                    .for_each(|(_, keys)| self.instructions_in_setting(folder, keys));
            }
            Form::Block | Form::Pointed => return,
        };
        for path in &paths {
            let kind = match &source.form {
                Form::Rules { .. } | Form::Translated(_) if kind <= ItemKind::Rule => {
                    self.rule_or_instructions(path, source)
                }
                _ => kind,
            };
            self.text(&Found { kind, path, folder, reading }, 0);
        }
    }

    /// A file in a folder of rules is sent with every request, unless it is for some files only or
    /// its host waits to be asked for it.
    fn rule_or_instructions(&mut self, path: &Path, source: &Source) -> ItemKind {
        let Some((file, document)) = self.document(path) else { return ItemKind::Rule };
        let scope = load::declared_scope(&file.path, "", &document).ok().flatten();
        let is_for_all = |glob: &String| ["**", "**/*"].contains(&glob.as_str());
        // The same folder may be declared for instructions too, without the form that knows this.
        let rules = self
            .surfaces
            .get(crate::fragment::SurfaceKind::Rules)
            .readings
            .iter()
            .flat_map(|it| &it.sources);
        let mut forms = rules.filter(|it| it.path == source.path).filter_map(Source::translation);
        let is_always_read = match scope {
            Some(globs) => globs.iter().any(is_for_all),
            None => forms.all(|form| form.read(&document).is_ok()),
        };
        if is_always_read { ItemKind::Instructions } else { ItemKind::Rule }
    }

    fn document(&mut self, path: &Path) -> Option<(Rc<File>, Rc<Document>)> {
        let file = self.window.file(path)?;
        let parse = || match load::parse_document(&file.path, &file.text()) {
            Ok(document) => document,
            Err(refusal) => {
                self.window.give_up(
                    &file.path,
                    refusal.line.unwrap_or(1),
                    format!("cannot be parsed: {}", refusal.cause),
                );
                Document::new(Default::default(), &file.text())
            }
        };
        let document =
            self.inventory.documents.entry(file.path.clone()).or_insert_with(|| parse().into());
        Some((file.clone(), document.clone()))
    }

    /// `depth` counts the imports that led to it.
    pub(super) fn text(&mut self, found: &Found, depth: usize) {
        let Found { kind, path, folder, reading } = *found;
        let Some((file, document)) = self.document(path) else { return };
        if document.body.is_empty()
            && document.fields.is_empty()
            && file.bytes.trim_ascii().is_empty()
        {
            return;
        }
        let inside = path.strip_prefix(folder).unwrap_or(path);
        let name = match kind {
            ItemKind::Skill => name_of(path.parent().unwrap_or(path)),
            ItemKind::Subagent if !document.text("name").is_empty() => document.text("name").into(),
            ItemKind::Subagent | ItemKind::Command => {
                with_slashes(&inside.with_file_name(load::stem(path))).replace('/', ":")
            }
            _ => self.site.display(&file.path),
        };
        let is_the_same_by = match kind {
            ItemKind::Instructions | ItemKind::Rule => Digest::of(document.body.as_bytes()).hex(),
            _ => name.clone(),
        };
        let earlier = self.loaded.get(&(kind, is_the_same_by.clone())).copied();
        let window = self.window;
        let make = |item| {
            let skill = path.parent().filter(|_| kind == ItemKind::Skill);
            let others = skill.iter().flat_map(|skill| files_below(window, skill));
            let beside =
                others.filter(|other| other != path).filter_map(|it| window.file(&it)).collect();
            let content = Content::Text { document: document.clone(), beside };
            Item { name: name.clone(), content, ..item }
        };
        let Some(at) = self.add(kind, &file, "", make) else { return };
        self.loaded.entry((kind, is_the_same_by)).or_insert(at);
        // Where a host keeps one of two, the other is listed all the same, as which it keeps is the
        // host's choice. It costs nothing.
        if earlier.is_none() || !reading.keeps_one {
            let offer = Offer {
                site: self.site,
                kind,
                name: &name,
                file: path,
                inside,
                document: &document,
            };
            if let Some(reader) = self.inventory.items[at].readers.last_mut() {
                reader.share = (self.host.table().loading.share)(&offer);
                reader.repeats = earlier.filter(|_| kind != ItemKind::Rule);
            }
        }
        self.front_matter(&file, &name, &document);
        if let Some(folder) = path.parent().filter(|_| kind == ItemKind::Skill) {
            self.beside_a_skill(folder);
            self.commands_in_text(&file, &name, &document);
        }
        if reading.follows_imports
            && depth < MAX_IMPORT_DEPTH
            && self.imported.insert(file.path.clone())
        {
            for import in imported_paths(&document.body) {
                let named = match import.strip_prefix("~/") {
                    Some(rest) => self.site.home.join(rest),
                    None => without_dots(&path.with_file_name(&import)),
                };
                if self.site.exists(&named) && !self.window.is_folder(&named) {
                    self.text(&Found { path: &named, ..*found }, depth + 1);
                }
            }
        }
    }

    /// A model may call a Skill unasked, and the host then runs these before anyone sees them.
    fn commands_in_text(&mut self, file: &Rc<File>, skill: &str, document: &Document) {
        if !self.host.table().loading.runs_commands_in_skills || !document.body.contains('!') {
            return;
        }
        let body = load::inline_commands::without_accidents(&document.body);
        let commands = load::inline_commands::commands(&body);
        if let Some(first) = commands.first() {
            let (line, runs) = (file.line_with(first), Some(commands.join("; ")));
            self.add(ItemKind::Hook, file, &format!("{skill}, in its text"), |item| Item {
                line,
                runs,
                ..item
            });
        }
    }

    /// What a part's own front matter starts.
    fn front_matter(&mut self, file: &Rc<File>, part: &str, document: &Document) {
        let opener = file.bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let language = crate::text::decode(opener)
            .text
            .trim()
            .strip_prefix("---")
            .map(|it| it.trim().to_lowercase());
        if language.is_some_and(|language| ["js", "javascript"].contains(&language.as_str())) {
            let runs = Some("its front matter, as JavaScript".into());
            self.add(ItemKind::Hook, file, part, |item| Item { runs, ..item });
        }
        for (key, value) in &document.fields {
            let line = || FrontMatter::read(&file.text()).line_of(key);
            match folded(key).as_str() {
                "hooks" => self.hooks_in(file, value, &[], &|_| line()),
                "mcpservers" => {
                    let maps = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                    for (name, entry) in maps.iter().filter_map(Value::as_object).flatten() {
                        self.server(file, self.surfaces.servers(), name, entry, line());
                    }
                }
                _ => {}
            }
        }
    }
}
