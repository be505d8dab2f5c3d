//! Import of the hosts' own denials and questions. A grant is never taken.

use serde_json::{Value, json};

use super::Importer;
use crate::engine::plan::ResolvedHost;
use crate::fragment::{Format::Toml, Fragment, SurfaceKind};
use crate::package::kinds;
use crate::package::literal_secrets::is_worth_hiding_in;
use crate::policy::{Level, Rule};
use crate::targets::Placement;

impl Importer<'_> {
    /// Whether the host has a rule that is not lwc's.
    pub(super) fn read_policy(&mut self, host: &ResolvedHost) -> bool {
        let Some(place) = &host.surfaces.get(SurfaceKind::Policy).policy else { return false };
        let mut has_rules = false;
        for level in Level::BOTH {
            let Some(Placement { path, fragment: Fragment::Item { format, keys, .. } }) =
                place.list_item(level, "")
            else {
                continue;
            };
            if !self.is_new(host, &path, &keys) || self.loader.admit(&path).is_err() {
                continue;
            }
            let list = self.site.files.setting(&path, format, &keys);
            for text in list.as_array().into_iter().flatten().filter_map(|item| item.as_str()) {
                let item = place.list_item(level, text).map(|item| item.fragment);
                if !item.is_some_and(|item| self.site.files.is_written_by_lwc(&path, &item)) {
                    has_rules = true;
                    self.add_rule(level, text, &self.site.display(&path));
                }
            }
        }
        has_rules
    }

    /// Takes what has become a rule of the manifest out of a host's settings.
    pub(super) fn drop_taken_rules(&self, settings: &mut Value) {
        let Some(keys) = settings.as_object_mut() else { return };
        keys.retain(|_, section| {
            let Some(lists) = section.as_object_mut().filter(|it| !it.is_empty()) else {
                return true;
            };
            for level in Level::BOTH {
                let is_taken = |it: &Value| {
                    it.as_str().is_some_and(|text| self.rules.contains(&(level, text.into())))
                };
                if lists
                    .get(level.name())
                    .and_then(Value::as_array)
                    .is_some_and(|it| it.iter().all(is_taken))
                {
                    lists.shift_remove(level.name());
                }
            }
            !lists.is_empty()
        });
    }

    fn add_rule(&mut self, level: Level, text: &str, origin: &str) {
        if is_worth_hiding_in(text) {
            let note = format!("{origin}: A rule is left out, as it may hold a secret.");
            return self.imported.notes.push(note);
        } else if let Err(bad) = Rule::parse(text) {
            return self.imported.notes.push(format!(
                "{origin}: The rule `{text}` is left out: {}. Write it like `{}`.",
                bad.cause, bad.example
            ));
        }
        if self.rules.insert((level, text.into())) {
            self.additions.push(Toml.item(&[kinds::POLICY.name, level.name()], text, json!(text)));
            self.imported.parts.push((&kinds::POLICY, text.into()));
        }
    }
}
