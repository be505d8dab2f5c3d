//! The `[policy]` table.

use serde::Deserialize;

use super::de::{Fault, Result};
use crate::package::literal_secrets;
use crate::policy::address::{check_server_pattern, check_source_pattern};
use crate::policy::{Policy, Rule};

/// Each is also an item in some hosts' files.
const MAX_RULES: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyTable {
    deny: Vec<String>,
    ask: Vec<String>,
    sources: Option<Vec<String>>,
    servers: Option<Vec<String>>,
    require: Vec<String>,
}

impl PolicyTable {
    pub fn into_policy(self) -> Result<Policy> {
        if self.deny.len() + self.ask.len() > MAX_RULES {
            let cause = format!("more rules than the limit of {MAX_RULES}");
            return Err(Fault::new(cause, "Join some with `*`"));
        }
        let source = |text: &str| {
            check_source_pattern(text).map_err(|cause| bad(text, cause, "github.com/acme/*"))
        };
        let server = |text: &str| {
            check_server_pattern(text).map_err(|cause| bad(text, cause, "https://*.example.com/*"))
        };
        each("sources", self.sources.as_deref().unwrap_or_default(), source)?;
        each("require", &self.require, source)?;
        each("servers", self.servers.as_deref().unwrap_or_default(), server)?;
        let rule = |text: &str| Rule::parse(text).map_err(|it| bad(text, it.cause, it.example));
        let (mut deny, mut ask) = (each("deny", &self.deny, rule)?, each("ask", &self.ask, rule)?);
        // A merge may leave a rule twice, and a host's list can hold it only once.
        for rules in [&mut deny, &mut ask] {
            let mut seen = std::collections::HashSet::new();
            rules.retain(|rule| seen.insert(rule.text.clone()));
        }
        let Self { sources, servers, require, .. } = self;
        Ok(Policy { deny, ask, sources, servers, require })
    }
}

fn each<T>(key: &str, texts: &[String], read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let read = |text: &String| match literal_secrets::is_certainly_in("rule", &text.as_str().into())
    {
        true => Err(Fault::new("a rule holds a secret", "Put `*` in its place")),
        false => read(text),
    };
    let located = |(index, text)| read(text).map_err(|fault| fault.at_item(index).at(key));
    texts.iter().enumerate().map(located).collect()
}

fn bad(text: &str, cause: &str, example: &str) -> Fault {
    let text = crate::text::one_short_line(text, 100);
    Fault::new(format!("`{text}` is no rule: {cause}"), format!("Write it like `{example}`"))
}
