//! The options that a plugin declares, with the values that the manifest gives them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::package::template::{Segment, Template, USER_HOME, WORKSPACE_FOLDER, is_variable_name};
use crate::targets::plugin_formats::{HOOKS_PROJECT_VARIABLE, OPTION_PREFIX};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{user_config\.([A-Za-z0-9_]+)\}").expect("the pattern is valid")
});

/// By key, each value or why a part that needs it is left out. An optional one may have none.
#[derive(Default)]
pub struct Options(BTreeMap<String, Result<Option<Template>, String>>);

impl Options {
    pub fn new(declared: &Value, given: &BTreeMap<String, String>) -> Self {
        let declared = declared.as_object().into_iter().flatten();
        let declared = declared.filter(|(key, _)| is_variable_name(key));
        Self(declared.map(|(key, it)| (key.clone(), value_of(key, it, given.get(key)))).collect())
    }

    /// A reference stays a reference, so no variable's value gets into a text. What the plugin does
    /// not declare is prose about options, and stays as it is.
    pub fn in_text(&self, text: &str) -> Result<String, String> {
        require(REFERENCE.captures_iter(text).filter_map(|found| self.0.get(&found[1])))?;
        let value = |found: &Captures| match self.0.get(&found[1]) {
            Some(Ok(Some(value))) => {
                value.as_literal().map_or_else(|| value.to_string(), Into::into)
            }
            Some(_) => String::new(),
            None => found[0].into(),
        };
        Ok(REFERENCE.replace_all(text, value).into_owned())
    }

    /// For a shell line, where a value must never become part of the line's syntax.
    pub fn as_variables(&self, line: &str) -> Result<String, String> {
        for found in REFERENCE.captures_iter(line) {
            self.of_variable(&found[1].to_uppercase())?;
        }
        Ok(named_as_variables(line).into_owned())
    }

    /// `key` is in capitals, as it is in the variable's name.
    pub fn of_variable(&self, key: &str) -> Result<Template, String> {
        match self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)) {
            Some((_, value)) => value.clone().map(Option::unwrap_or_default),
            None => Err(format!("its plugin declares no `user_config.{}`", key.to_lowercase())),
        }
    }

    /// An assignment for each option that has a value. `texts` say which ones the hook needs.
    pub fn in_shell(&self, texts: &[&str]) -> Result<Vec<String>, String> {
        let is_needed = |key: &str| texts.iter().any(|text| text.contains(&variable(key)));
        require(self.0.iter().filter(|(key, _)| is_needed(key)).map(|(_, value)| value))?;
        let values = self.0.iter().filter_map(|(key, it)| Some((key, it.as_ref().ok()?.as_ref()?)));
        values.map(|(key, value)| Ok(format!("{}={}", variable(key), shell_word(value)?))).collect()
    }
}

fn require<'o>(
    mut needed: impl Iterator<Item = &'o Result<Option<Template>, String>>,
) -> Result<(), String> {
    needed.try_for_each(|value| value.clone().map(drop))
}

pub fn named_as_variables(text: &str) -> Cow<'_, str> {
    REFERENCE.replace_all(text, |found: &Captures| format!("${{{}}}", variable(&found[1])))
}

fn variable(key: &str) -> String {
    format!("{OPTION_PREFIX}{}", key.to_uppercase())
}

fn value_of(
    key: &str,
    declared: &Value,
    given: Option<&String>,
) -> Result<Option<Template>, String> {
    let is_secret = declared["sensitive"] == true;
    let example = if is_secret { "'${VARIABLE}'" } else { "VALUE" };
    let lacking = |cause: &str| {
        format!("`user_config.{key}` {cause}. Give it with `--option {key}={example}`")
    };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    match (given.map(|text| Template::parse(text)), &declared["default"]) {
        (Some(Ok(value)), _)
            if is_secret && value.as_literal().is_some_and(|it| !it.is_empty()) =>
        {
            Err(lacking("is a secret, which the manifest must not hold"))
        }
        (Some(parsed), _) => parsed.map(Some).map_err(lacking),
        (None, Value::Null) if declared["required"] == true => Err(lacking("is required")),
        (None, Value::Null) => Ok(None),
        (None, Value::Array(items)) => {
            Ok(Some(Template::literal(&items.iter().map(text).collect::<Vec<_>>().join(","))))
        }
        (None, default) => Ok(Some(Template::literal(&text(default)))),
    }
}

fn shell_word(value: &Template) -> Result<String, String> {
    let quoted = |text: &str| {
        shlex::try_quote(text).map(Cow::into_owned).map_err(|_| "an option has a NUL".to_string())
    };
    let piece = |segment: &Segment| match segment {
        Segment::Literal(text) => quoted(text),
        Segment::Reference { name, default } => {
            let name = match name.as_str() {
                WORKSPACE_FOLDER => HOOKS_PROJECT_VARIABLE,
                USER_HOME => "HOME",
                other => other,
            };
            Ok(match default {
                Some(default) => format!("${{{name}:-{}}}", quoted(default)?),
                None => format!("\"${{{name}}}\""),
            })
        }
    };
    value.segments().iter().map(piece).collect()
}
