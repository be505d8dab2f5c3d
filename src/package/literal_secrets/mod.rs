//! Secrets that stand as text in a server or a hook. `crate::secret` finds them.
//!
//! There are two standards of proof. What lwc writes into a manifest is denied by default: a value
//! stays only if it is plainly no secret. What a person wrote there is refused only if it is
//! certainly one.

mod blank;
mod replace;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use crate::secret::variable_name;
use crate::secret::{self, Evidence, Secret};
pub use blank::{blank, blank_line, is_bare_reference};
pub use replace::{Variables, first_certain, has_doubtful_part, replace};

pub fn is_possibly_in(key: &str, value: &Value) -> bool {
    is_in(key, value, Evidence::Unusual)
}

pub fn is_certainly_in(key: &str, value: &Value) -> bool {
    is_in(key, value, Evidence::Certain)
}

fn is_in(key: &str, value: &Value, threshold: Evidence) -> bool {
    let has_one =
        |text: &str| secret::in_value(text, key).iter().any(|it| it.evidence >= threshold);
    match value {
        Value::String(text) => has_one(text),
        Value::Number(number) => has_one(&number.to_string()),
        Value::Array(items) => items.iter().any(|item| is_in(key, item, threshold)),
        Value::Object(map) => map.iter().any(|(key, value)| is_in(key, value, threshold)),
        Value::Null | Value::Bool(_) => false,
    }
}

pub fn is_worth_hiding_in(line: &str) -> bool {
    !worth_hiding_in(line).is_empty()
}

/// For a shell line, which has variables and many unusual words that are no secret.
fn worth_hiding_in(line: &str) -> Vec<Secret> {
    let is_reference =
        |found: &Secret| line[found.range.clone()].trim_start_matches(['"', '\'']).starts_with('$');
    let mut secrets = secret::in_value(line, "");
    secrets.retain(|found| found.is_worth_hiding() && !is_reference(found));
    secrets
}

/// For names, which cannot become references.
pub fn has_opaque_token(name: &str) -> bool {
    let is_opaque = |token: &str| token.len() >= secret::OPAQUE_LENGTH && !secret::is_plain(token);
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_opaque)
        || !secret::find(name).is_empty()
}
