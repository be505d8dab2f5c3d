//! Secrets in the files that git tracks.

use serde_json::Value;

use super::{At, Audit, Finding};
use crate::inventory::File;
use crate::package::accepted::Check;
use crate::package::{Content, literal_secrets};
use crate::secret;

const FIX: &str = "Revoke it, and refer to a variable in its place";

impl Audit<'_> {
    pub(super) fn secrets(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (file, at, mut found) in self.scan_files(|_, bytes| keys_in_text(bytes)) {
            let is_config = self.inventory.config_files.contains_key(at.path);
            let servers = self.inventory.servers_in_front_matter(at.path);
            let settings = servers.or_else(|| is_config.then(|| file.value(&[])));
            let place =
                (settings.is_some() || !found.is_empty()).then(|| self.place_of(at.path)).flatten();
            let Some(place) = place.filter(|place| place.tracks(at.path)) else { continue };
            if let Some(settings) = settings {
                let servers = place.manifest.iter().flat_map(|manifest| &manifest.parts);
                let harmless = servers.filter_map(|part| match &part.content {
                    Content::Server(server) => Some(&server.literal),
                    _ => None,
                });
                let mut search =
                    Search { file, harmless: harmless.flatten().collect(), found: &mut found };
                search.value(settings, "", &[]);
            }
            found.sort();
            found.dedup_by_key(|(line, _)| *line);
            let finding = |(line, kind)| {
                self.finding(
                    Check::SECRET,
                    At { line, ..at },
                    format!("holds {kind}, and git tracks the file"),
                    FIX,
                )
            };
            findings.extend(found.into_iter().map(finding));
        }
        findings
    }
}

/// Each with its line and its kind. Prose and scripts are full of passwords that are examples, so
/// there only a key of a well-known format counts.
fn keys_in_text(bytes: &[u8]) -> Vec<(usize, &'static str)> {
    let text = &*crate::text::decode(bytes).text;
    let (mut line, mut counted) = (1, 0);
    let with_line = |key: secret::Secret| {
        line += text[counted..key.range.start].matches('\n').count();
        counted = key.range.start;
        (line, key.kind)
    };
    secret::real_keys(text).into_iter().map(with_line).collect()
}

/// Goes through the values of a file of settings.
struct Search<'a> {
    file: &'a File,
    /// The names and values that the manifest calls `literal`.
    harmless: Vec<&'a String>,
    found: &'a mut Vec<(usize, &'static str)>,
}

impl Search<'_> {
    fn value(&mut self, value: &Value, name: &str, before: &[&str]) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(key, value)| self.value(value, key, &[key]))
            }
            Value::Array(items) => {
                let words: Vec<_> =
                    items.iter().map(|it| it.as_str().unwrap_or_default()).collect();
                for (at, item) in items.iter().enumerate() {
                    let option = words[..at].last().filter(|word| word.starts_with('-'));
                    self.value(item, option.unwrap_or(&""), &words[..at]);
                }
            }
            // Each line that is looked up takes a pass over the file.
            Value::String(text) if self.found.len() <= super::MAX_FINDINGS_OF_A_FILE => {
                for secret in secret::in_argument(text, name, before) {
                    let held = &text[secret.range.clone()];
                    let is_excused = |word: &str| {
                        self.harmless
                            .iter()
                            .any(|it| it.trim_start_matches('-') == word.trim_start_matches('-'))
                    };
                    if secret.is_a_leak(text)
                        && !literal_secrets::is_bare_reference(held)
                        && ![name, &secret.label, held].into_iter().any(is_excused)
                    {
                        let written = held.split(['"', '\\', '\n']).max_by_key(|piece| piece.len());
                        self.found
                            .push((self.file.line_with(written.unwrap_or(held)), secret.kind));
                    }
                }
            }
            _ => {}
        }
    }
}
