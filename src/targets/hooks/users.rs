//! Reads the hooks that people have written in a host's own form.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{HookDialect, Hooks, Layout};
use crate::edit::matches_signature;
use crate::package::hook::{Event, Hook, hooks_from_json, listed_names};
use crate::package::{Content, Part};
use crate::targets::reading::Placement;
use crate::targets::site::Site;

impl Hooks {
    fn keys(&self) -> &'static [&'static str] {
        if let Layout::Groups(keys) = self.layout { keys } else { &["hooks"] }
    }

    /// The file's hooks, as a map from the host's events to groups of entries, or to entries.
    fn by_event(&self, site: &Site, file: &Path) -> Map<String, Value> {
        let written = site.setting(file, self.format, self.keys());
        let mut by_event = written.as_object().cloned().unwrap_or_default();
        if let Layout::OneList(key) = self.layout {
            for mut entry in written.as_array().cloned().into_iter().flatten() {
                let event = entry.as_object_mut().and_then(|entry| entry.shift_remove(key));
                let event = event.as_ref().and_then(Value::as_str).unwrap_or_default();
                if let Value::Array(groups) = by_event.entry(event).or_insert(json!([])) {
                    groups.push(entry);
                }
            }
        }
        by_event
    }

    /// The user's own hooks in one of `files`, and a sentence on each that lwc cannot carry.
    pub fn users_hooks(&self, site: &Site, file: &Path) -> (Vec<Part>, Vec<String>) {
        let mut notes = Vec::new();
        let common = self.dialect.in_common_form(&self.by_event(site, file).into(), &mut notes);
        let (parts, left_out) = hooks_from_json(&[common], None);
        (parts, [notes, left_out].concat())
    }

    pub fn has_users_hook(&self, site: &Site, file: &Path, hook: &Hook) -> bool {
        let is_it = |part: &Part| matches!(&part.content, Content::Hook(it) if it.is_same_as(hook));
        self.users_hooks(site, file).0.iter().any(is_it)
    }

    /// The entry of a hook that the user has in `file`, as a fragment that lwc can adopt. An entry is
    /// known by its command, so there is none where that command would fit a second one too.
    pub fn users_entry(&self, site: &Site, file: &Path, hook: &Hook) -> Option<Placement> {
        let mut keys = self.keys().to_vec();
        let written = site.setting(file, self.format, &keys);
        if let Some(by_event) = written.as_object() {
            let own = self.dialect.events[hook.event as usize];
            keys.push(by_event.keys().find(|event| event.eq_ignore_ascii_case(own))?);
        }
        let list = site.setting(file, self.format, &keys);
        let is_grouped = matches!(self.layout, Layout::Groups(_));
        let mut entries: Vec<_> = list.as_array()?.iter().collect();
        if is_grouped {
            entries =
                entries.into_iter().filter_map(|it| it["hooks"].as_array()).flatten().collect();
        }
        entries.retain(|entry| matches_signature(entry, &hook.command));
        let [entry] = entries[..] else { return None };
        let fragment = if is_grouped {
            self.format.grouped_item(&keys, "hooks", &hook.command, entry.clone())
        } else {
            self.format.item(&keys, &hook.command, entry.clone())
        };
        Some(Placement { path: file.into(), fragment })
    }
}

impl HookDialect {
    /// A map of the host's events to its groups of hooks, in the contract's words. A group that has
    /// no such words is left out, with a sentence in `notes`.
    pub fn in_common_form(&self, written: &Value, notes: &mut Vec<String>) -> Value {
        let mut by_event = Map::new();
        for (own, groups) in written.as_object().into_iter().flatten() {
            let known = self.events.iter().position(|it| it.eq_ignore_ascii_case(own));
            let event = known.map_or(own.as_str(), |index| Event::CONTRACT_NAMES[index]);
            let Value::Array(common) = by_event.entry(event).or_insert(json!([])) else { continue };
            for group in groups.as_array().into_iter().flatten() {
                match self.common_group(group) {
                    Some(group) => common.push(group),
                    None => notes.push(format!(
                        "A `{event}` hook is left out, as its matcher is a pattern over the names of one host's tools."
                    )),
                }
            }
        }
        by_event.into()
    }

    /// `None` if its matcher is a pattern over this host's names, which would match nothing elsewhere.
    fn common_group(&self, group: &Value) -> Option<Value> {
        let mut entries = group["hooks"].as_array().cloned().unwrap_or_else(|| vec![group.clone()]);
        entries.iter_mut().filter_map(Value::as_object_mut).for_each(self.normalize_entry);
        let matcher = group.get("matcher").or(entries.first().and_then(|it| it.get("matcher")));
        let matcher = matcher.and_then(Value::as_str).unwrap_or_default().to_string();
        let Some(tools) = self.tools.filter(|_| !["", "*", ".*"].contains(&&*matcher)) else {
            return Some(json!({"matcher": matcher, "hooks": entries}));
        };
        let common = |name| match tools.common(name) {
            common if common.is_empty() => vec![name.to_string()],
            common => common,
        };
        let names = listed_names(matcher.trim_matches(['^', '$', '(', ')']))?;
        let names: Vec<_> = names.into_iter().flat_map(common).collect();
        Some(json!({"matcher": names.join("|"), "hooks": entries}))
    }
}
