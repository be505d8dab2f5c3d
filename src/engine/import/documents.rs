//! Import of instructions, rules, subagents and commands. Each stays where it is, in its host's
//! form, and the manifest lists its path.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::leftovers::is_personal;
use super::{Importer, Known};
use crate::engine::plan::{ResolvedHost, in_common_form};
use crate::fragment::{Fragment, SurfaceKind};
use crate::inventory::places;
use crate::package::kinds::{self, Shape};
use crate::package::resemblance::{are_nearly_equal, own_lines};
use crate::package::{Content, Kind, Part, flat_name, load};
use crate::targets::is_instruction_file;
use crate::targets::{Form, Read, Source, without_blocks};

/// A rule, a subagent, a command or a file of instructions, without the form that its host gives it.
pub struct Meaning {
    kind: &'static Kind,
    text: String,
    /// A rule's files, and a subagent's limit on tools.
    limits: Value,
    /// What only the file's own host gets of it.
    losses: Vec<String>,
}

impl Importer<'_> {
    /// Whether the host has such a part in a place that is its own.
    pub(super) fn read_documents(&mut self, host: &ResolvedHost) -> bool {
        let mut has_parts = false;
        for kind in kinds::ALL {
            for source in host.sources(kind.surface).filter(|source| !source.is_for_skills()) {
                has_parts |= match source.form {
                    Form::Translated(_) => self.read_folder(host, kind, source),
                    Form::Block => self.read_instructions(host, &source.path),
                    _ => false,
                };
            }
        }
        // A folder that holds scoped rules too has been read as that.
        for source in host.sources(SurfaceKind::Instructions) {
            if matches!(source.form, Form::Rules { .. }) {
                has_parts |= self.read_folder(host, &kinds::INSTRUCTIONS, source);
            }
        }
        has_parts
    }

    fn read_folder(&mut self, host: &ResolvedHost, kind: &'static Kind, source: &Source) -> bool {
        if !source.path.is_dir() || !self.is_new(host, &source.path, &[]) {
            return false;
        }
        let mut files = places::files_below(&self.window, &source.path);
        files.retain(|file| !self.is_lwcs(file) && !places::is_hidden_in(&source.path, file));
        for file in &files {
            if *kind == kinds::WORKFLOW {
                self.leave(file, "no other host has workflows");
            } else if !load::is_document(file) || is_instruction_file(&name_of(file)) {
                self.leave(file, &format!("it is no {}", kind.nouns[0]));
            } else if let Some(cause) = self.read_only_on_request(kind, source, file) {
                self.leave(file, &cause);
            } else {
                let listed_as = if kind.listing.is_some() { kind } else { &kinds::INSTRUCTIONS };
                self.found.push((listed_as, file.clone()));
            }
        }
        !files.is_empty()
    }

    fn is_lwcs(&self, file: &Path) -> bool {
        self.site.files.is_written_by_lwc(file, &Fragment::File { text: String::new() })
    }

    /// In the manifest, a file without a scope would be sent on every turn.
    fn read_only_on_request(
        &mut self,
        kind: &Kind,
        source: &Source,
        file: &Path,
    ) -> Option<String> {
        let form = source.translation().filter(|_| *kind == kinds::RULE)?;
        let is_scoped = *load::instructions(&mut self.loader, file).ok()?.kind == kinds::RULE;
        let text = self.site.text(file).replace("\r\n", "\n");
        form.read(&load::parse_document(file, &text).ok()?).err().filter(|_| !is_scoped)
    }

    /// Whether the file shows that the host is in use: no other host has it as its first choice.
    fn read_instructions(&mut self, host: &ResolvedHost, file: &Path) -> bool {
        if !self.has_own_words(file) {
            return false;
        }
        if self.is_new(host, file, &[]) {
            match is_personal(file) {
                true => self.leave(file, "it is yours alone"),
                false => self.found.push((&kinds::INSTRUCTIONS, file.into())),
            }
        }
        let prefers_it = |host: &&ResolvedHost| {
            host.sources(SurfaceKind::Instructions).next().is_some_and(|first| first.path == file)
        };
        let preferring: Vec<_> = self.survey.hosts.iter().filter(prefers_it).collect();
        matches!(preferring[..], [only] if only.position == host.position)
    }

    /// False for a copy that lwc made, and for a file that has only lwc's blocks or imports.
    fn has_own_words(&self, file: &Path) -> bool {
        let text = without_blocks(&self.site.text(file), |_| true);
        !self.is_lwcs(file) && text.split_whitespace().any(|word| !word.starts_with('@'))
    }

    /// The files of instructions in the project's folders, such as `api/AGENTS.md`.
    pub(super) fn read_folders_instructions(&mut self) {
        let files = places::instructions_in_folders(&self.site).unwrap_or_else(|cause| {
            self.imported
                .notes
                .push(format!("No folder's instructions are taken: the search {cause}."));
            Vec::new()
        });
        for file in files {
            if !self.has_own_words(&file) {
                continue;
            }
            match is_personal(&file) {
                true => self.leave(&file, "it is yours alone"),
                false => self.found.push((&kinds::INSTRUCTIONS, file)),
            }
        }
    }

    /// Of two files that are one part, the first is taken. A command in a folder goes first, as its
    /// name says more than that of its twin in a host without folders.
    pub(super) fn take_found_documents(&mut self) {
        let mut found = std::mem::take(&mut self.found);
        found.sort_by_cached_key(|(kind, file)| {
            *kind == &kinds::COMMAND && !load::command_name(&self.loader, file).contains(':')
        });
        found.into_iter().for_each(|(kind, file)| self.take(kind, &file));
    }

    /// Adds the file to the manifest's list for `listed_as`, unless it has such a part already.
    fn take(&mut self, listed_as: &'static Kind, file: &Path) {
        let Some(listing) = &listed_as.listing else { return };
        let part = match (listing.load)(&mut self.loader, file) {
            Ok(part) => part,
            Err(refusal) => {
                let cause = refusal.describe(self.site.environment);
                return self.imported.notes.push(format!("Left out: {cause}."));
            }
        };
        let is_listed =
            |source: &PathBuf| self.survey.setup().is_some_and(|it| it.is_source(source));
        if part.source.as_ref().is_some_and(is_listed) {
            return;
        }
        let meaning = match self.meaning(&part) {
            Ok(meaning) => meaning,
            Err(cause) => return self.leave(file, &cause),
        };
        let origin = self.site.display(file);
        if self.is_known(&part.name, &meaning, &origin) {
            return;
        }
        for loss in &meaning.losses {
            let alike = self.losses.entry((part.kind.nouns[1], loss.clone())).or_default();
            alike.push(part.name.clone());
        }
        let path = crate::text::with_slashes(file.strip_prefix(self.site.root).unwrap_or(file));
        let path =
            part.origin.clone().filter(|_| !file.starts_with(self.site.root)).unwrap_or(path);
        self.lists.entry(listing.key).or_default().push(path.clone());
        self.imported.parts.push((part.kind, path));
        self.documents.push(Known { name: part.name, content: meaning, origin });
    }

    /// Whether the manifest has this part already, or another in its place. A difference is noted.
    fn is_known(&mut self, name: &str, meaning: &Meaning, origin: &str) -> bool {
        let (kind, text) = (meaning.kind, &meaning.text);
        // Instructions are known by what they say, and other parts by what they are called.
        let is_known_by_text = kind.shape == Shape::Merged || *kind == kinds::RULE;
        let mut same_kind = self.documents.iter().filter(|known| known.content.kind == kind);
        let is_twin = |known: &&Known<Meaning>| {
            known.content.limits == meaning.limits
                && if is_known_by_text {
                    are_nearly_equal(&known.content.text, text)
                } else {
                    known.content.text == *text
                        && flat_name(&known.name).eq_ignore_ascii_case(&flat_name(name))
                }
        };
        if let Some(Known { origin: taken, content, .. }) = same_kind.clone().find(is_twin) {
            let only = |file: &str, lines: String| format!(" Only {file} has {lines}.");
            let left = own_lines(text, &content.text).map(|lines| only(origin, lines));
            let kept = own_lines(&content.text, text).map(|lines| only(taken, lines));
            let differences: String = left.into_iter().chain(kept).collect();
            if !differences.is_empty() {
                self.imported.notes.push(format!(
                    "{origin} is nearly equal to {taken}, so only {taken} is taken.{differences} Move what every host should read there."
                ));
            }
            return true;
        }
        let Some(namesake) = same_kind.find(|known| known.name.eq_ignore_ascii_case(name)) else {
            return false;
        };
        let pair = [origin.into(), namesake.origin.clone()];
        self.differing.entry(kind.nouns).or_default().push(pair);
        true
    }

    pub(super) fn meaning(&self, part: &Part) -> Result<Meaning, String> {
        let kind = part.kind;
        let written = match &part.content {
            Content::Document(written) => written,
            Content::Text(text) => {
                return Ok(Meaning {
                    kind,
                    text: text.clone(),
                    limits: Value::Null,
                    losses: Vec::new(),
                });
            }
            _ => return Err(format!("a {} is no text", kind.nouns[0])),
        };
        let Read { common, losses } = in_common_form(self.plan, &self.survey.hosts, part, written)?;
        let mut tools = common.tool_limit().names().to_vec();
        tools.sort();
        let limits = json!([common.list("paths"), common.list("tools").is_some(), tools]);
        Ok(Meaning { kind, text: common.body, limits, losses })
    }

    pub(super) fn name_differing(&mut self) {
        for ([noun, nouns], pairs) in std::mem::take(&mut self.differing) {
            let left: Vec<_> = pairs.iter().map(|[left, _]| left.as_str()).collect();
            self.imported.notes.push(match &pairs[..] {
                [[left, taken]] => format!(
                    "The {noun} {left} differs from the one in {taken}, which is taken. Its own host keeps it."
                ),
                _ => format!(
                    "Each of these {nouns} differs from the one of its name that is taken, and its own host keeps it: {}.",
                    left.join(", ")
                ),
            });
        }
    }

    pub(super) fn name_losses(&mut self) {
        for ((nouns, loss), names) in std::mem::take(&mut self.losses) {
            let names = names.join("`, `");
            self.imported
                .notes
                .push(format!("Other hosts get these {nouns} without {loss}: `{names}`."));
        }
    }

    pub(super) fn leave(&mut self, file: &Path, cause: &str) {
        let note = format!("{} is left where it is, as {cause}.", self.site.display(file));
        if !self.imported.notes.contains(&note) {
            self.imported.notes.push(note);
        }
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
