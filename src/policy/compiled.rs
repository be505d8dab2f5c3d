//! The file into which `sync` compiles the policies of one scope, and the only one that the guard
//! reads. So a typo or a conflict in the manifest stops no call.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Level, Policy, Rule};

pub const VERSION: u64 = 1;
pub const POLICIES_KEY: &str = "policies";

#[derive(Deserialize)]
struct File {
    /// By the package that brings each.
    policies: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    deny: Vec<String>,
    ask: Vec<String>,
    sources: Option<Vec<String>>,
    servers: Option<Vec<String>>,
    #[serde(default)]
    require: Vec<String>,
}

/// A policy as it stands in the file.
pub fn table(policy: &Policy) -> Value {
    let texts = |level| Vec::from_iter(policy.rules(level).iter().map(|rule| &rule.text));
    let rules = Level::BOTH.map(|level| (level.name(), json!(texts(level))));
    rules.into_iter().chain(policy.limits().map(|(key, patterns)| (key, json!(patterns)))).collect()
}

/// Each policy of the file with the name of its package. The error ends a sentence that begins with
/// the file.
pub fn read(file: Value) -> Result<Vec<(String, Policy)>, String> {
    if file["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err("was written by a newer lwc, which you must upgrade to".into());
    }
    let damaged = |cause: String| format!("is damaged ({cause})");
    let is_versioned = file["version"] == VERSION;
    let file: File = serde_json::from_value(file).map_err(|error| damaged(error.to_string()))?;
    if !is_versioned || file.policies.is_empty() {
        return Err(damaged("it has no version or no policy".into()));
    }
    let read = |(package, table)| Ok((package, policy(table).map_err(damaged)?));
    file.policies.into_iter().map(read).collect()
}

fn policy(table: Value) -> Result<Policy, String> {
    let Table { deny, ask, sources, servers, require } =
        serde_json::from_value(table).map_err(|error| error.to_string())?;
    let rule = |text: &String| Rule::parse(text).map_err(|bad| format!("`{text}`: {}", bad.cause));
    let rules = |texts: Vec<String>| texts.iter().map(rule).collect::<Result<_, _>>();
    Ok(Policy { deny: rules(deny)?, ask: rules(ask)?, sources, servers, require })
}
