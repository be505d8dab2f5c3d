//! A part that is one file of settings and text: a rule, a subagent or a command.

use serde_json::{Map, Value};

use super::tool_limit::ToolLimit;
use crate::edit::quoted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub fields: Map<String, Value>,
    /// Ends in one line feed, unless it is empty.
    pub body: String,
}

impl Document {
    pub fn new(fields: Map<String, Value>, body: &str) -> Self {
        let body = body.trim_start_matches('\n').trim_end();
        Self { fields, body: if body.is_empty() { String::new() } else { format!("{body}\n") } }
    }

    /// Empty where the key is missing or holds no text.
    pub fn text(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Value::as_str).unwrap_or_default().trim()
    }

    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        self.fields.get(key).and_then(as_list)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    /// The text's first line stands in for a missing one, as several hosts require it.
    pub fn description(&self) -> &str {
        let mut lines = self.body.lines().map(|line| line.trim_start_matches('#').trim());
        match self.text("description") {
            "" => lines.find(|line| !line.is_empty()).unwrap_or_default(),
            given => given,
        }
    }

    /// A subagent's `tools` and `disallowedTools`.
    pub fn tool_limit(&self) -> ToolLimit {
        let only = self.list("tools").filter(|tools| !tools.iter().any(|tool| tool == "*"));
        ToolLimit::new(only, self.list("disallowedTools").unwrap_or_default())
    }

    pub fn to_markdown(&self) -> String {
        if self.fields.is_empty() && !self.body.starts_with("---") {
            return self.body.clone();
        }
        format!("{}\n{}", front_matter_of(&self.fields), self.body)
    }

    /// The fields, which must be strings, and then the text under `body_key`.
    pub fn to_toml(&self, body_key: &str) -> String {
        let line = |(key, _): (&String, _)| format!("{key} = {}\n", quoted(self.text(key)));
        let needs_escapes = self.body.contains("'''")
            || self.body.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
        let body =
            if needs_escapes { quoted(&self.body) } else { format!("'''\n{}'''", self.body) };
        format!("{}{body_key} = {body}\n", self.fields.iter().map(line).collect::<String>())
    }
}

/// A list of strings, or one string with commas between its items. `None` for anything else.
pub fn as_list(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().map(|item| Some(item.as_str()?.into())).collect(),
        Value::String(text) => {
            let text = text.trim();
            // A list that is not YAML, such as `[*.ts, *.js]`, arrives as text.
            let inside = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let items = match text.strip_prefix("- ") {
                Some(bullets) => bullets.split(" - ").collect(),
                None => split_at_commas(inside.unwrap_or(text)),
            };
            let items = items.into_iter().map(|item| item.trim().trim_matches(['"', '\'']));
            Some(items.filter(|item| !item.is_empty()).map(String::from).collect())
        }
        _ => None,
    }
}

/// A comma in brackets, as in `*.{ts,tsx}`, separates nothing.
pub fn split_at_commas(text: &str) -> Vec<&str> {
    split_outside_brackets(text, ',')
}

/// Hosts also take spaces between tools, but not those of `Bash(git log)`.
pub fn split_tools(text: &str) -> impl Iterator<Item = &str> {
    split_outside_brackets(text, ' ').into_iter().filter(|tool| !tool.is_empty())
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |c: char| {
        match c {
            '{' | '(' => depth += 1,
            '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && depth == 0
    };
    text.split(separates).collect()
}

/// The fields between two fences, spelled so that every host's parser reads them alike.
pub fn front_matter_of(fields: &Map<String, Value>) -> String {
    format!("---\n{}---\n", yaml_block(fields, ""))
}

fn yaml_block(fields: &Map<String, Value>, indent: &str) -> String {
    let member = |(key, value): (&String, &Value)| {
        let key = yaml_scalar(&key.as_str().into());
        match value {
            Value::Object(inner) if !inner.is_empty() => {
                format!("{indent}{key}:\n{}", yaml_block(inner, &format!("{indent}  ")))
            }
            Value::Array(items) if !items.is_empty() => {
                let item = |item| format!("{indent}  - {}\n", yaml_scalar(item));
                format!("{indent}{key}:\n{}", items.iter().map(item).collect::<String>())
            }
            scalar => format!("{indent}{key}: {}\n", yaml_scalar(scalar)),
        }
    };
    fields.iter().map(member).collect()
}

/// Only what every YAML parser takes for text goes without quotes.
pub fn yaml_scalar(value: &Value) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let text = match value {
        Value::String(text) => text,
        Value::Array(items) => {
            return format!("[{}]", items.iter().map(flow_item).collect::<Vec<_>>().join(","));
        }
        Value::Object(map) => {
            let pair =
                |(key, value): (&String, _)| format!("{}:{}", in_quotes(key), flow_item(value));
            return format!("{{{}}}", map.iter().map(pair).collect::<Vec<_>>().join(","));
        }
        _ => return value.to_string(),
    };
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && !text.contains("---")
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-.,/".contains(c))
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str());
    if is_plain { text.into() } else { in_quotes(text) }
}

fn flow_item(value: &Value) -> String {
    value.as_str().map_or_else(|| yaml_scalar(value), in_quotes)
}

/// Some hosts end the front matter at the first `---`, wherever it stands.
fn in_quotes(text: &str) -> String {
    quoted(text).replace("---", "--\\u002d")
}
