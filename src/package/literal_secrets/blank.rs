//! A fragment as it may be printed.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;

use super::worth_hiding_in;
use crate::edit::plain_command;
use crate::fragment::Fragment;
use crate::package::hook::map_shell_lines;
use crate::package::template::is_variable_name;
use crate::secret::{self, Evidence};

/// The user's own manifest can put a secret in an entry, and anyone in a Skill or instructions.
pub fn blank(fragment: &Fragment) -> Fragment {
    if let Some(value) = fragment.value() {
        return fragment.with_value(blanked(value, "", &[]));
    }
    let mut fragment = fragment.clone();
    match &mut fragment {
        Fragment::Block { text, .. } | Fragment::File { text } => {
            *text = secret::blank(&without_hooks_secrets(text)).into_owned();
        }
        Fragment::Copy(copy) => {
            let text = String::from_utf8_lossy(&copy.bytes);
            if let Cow::Owned(blanked) = secret::blank(&text) {
                copy.bytes = Rc::new(blanked.into_bytes());
            }
        }
        _ => {}
    }
    fragment
}

/// lwc writes a hook's shell line encoded, and in that form no secret would be known.
fn without_hooks_secrets(text: &str) -> String {
    map_shell_lines(text, blank_line)
}

/// A shell line as it may be printed.
pub fn blank_line(line: &str) -> String {
    secret::without(line, worth_hiding_in(line)).into_owned()
}

/// `before` has the earlier items of the list that the value is in.
fn blanked(value: &Value, name: &str, before: &[&str]) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| (key.clone(), blanked(value, key, &[key]))).collect()
        }
        Value::Array(items) => {
            let words: Vec<_> =
                items.iter().map(|item| item.as_str().unwrap_or_default()).collect();
            let item = |(at, item): (usize, &Value)| match words[..at].last() {
                Some(&"--run") if words.contains(&"hook") => {
                    let option = without_hooks_secrets(&format!("--run {}", words[at]));
                    option["--run ".len()..].into()
                }
                Some(option) if option.starts_with('-') => blanked(item, option, &words[..at]),
                _ => blanked(item, "", &words[..at]),
            };
            items.iter().enumerate().map(item).collect()
        }
        // A path to lwc may have a hash in it, as in the store of Nix.
        Value::String(text) if plain_command(text).is_some() => without_hooks_secrets(text).into(),
        Value::String(text) => {
            let mut secrets = secret::in_argument(text, name, before);
            secrets.retain(|secret| {
                let found = &text[secret.range.clone()];
                let is_shown = secret.evidence < Evidence::Certain && has_reference(found);
                secret.is_worth_hiding() && !is_shown && !is_bare_reference(found)
            });
            secret::without(text, secrets).into()
        }
        other => other.clone(),
    }
}

/// Whether it is a reference in some host's spelling, with nothing but plain text beside it.
fn has_reference(text: &str) -> bool {
    text.contains('{') && text.contains('}') && secret::in_value(text, "").is_empty()
}

/// Some hosts refer to a variable by its name alone.
pub fn is_bare_reference(text: &str) -> bool {
    text.contains('_') && is_variable_name(text) && text == text.to_uppercase()
}
