//! A `[hooks.NAME]` table.

use serde::Deserialize;

use super::de::{Count, Fault, Result, each_of, one_of};
use crate::package::hook::{Event, Hook, MAX_TIMEOUT, TOOL_CLASSES, is_condition, is_matcher};
use crate::package::literal_secrets;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookTable {
    event: String,
    tools: Option<Vec<String>>,
    matcher: Option<String>,
    #[serde(rename = "if")]
    condition: Option<String>,
    command: String,
    #[serde(default, rename = "async")]
    is_async: bool,
    timeout: Option<Count<MAX_TIMEOUT>>,
    pub hosts: Option<Vec<String>>,
}

impl HookTable {
    pub fn to_hook(&self) -> Result<Hook> {
        let event = one_of("event", &self.event, &Event::NAMES).map_err(|it| it.at("event"))?;
        let event = Event::ALL[event];
        Ok(Hook {
            event,
            tools: self.tools(event).map_err(|fault| fault.at("tools"))?,
            matcher: self.matcher(event).map_err(|fault| fault.at("matcher"))?,
            command: self.command().map_err(|fault| fault.at("command"))?,
            timeout: self.timeout.map(|seconds| seconds.0),
            condition: self.condition(event).map_err(|fault| fault.at("if"))?,
            waiting: self.is_async.then(|| ("async".into(), true.into())).into_iter().collect(),
            plugin: None,
        })
    }

    fn tools(&self, event: Event) -> Result<Vec<String>> {
        let Some(tools) = &self.tools else { return Ok(Vec::new()) };
        if !event.is_about_a_tool() {
            let cause = format!("`{}` is about no tool", event.name());
            return Err(Fault::new(cause, "Remove `tools`"));
        } else if tools.is_empty() {
            return Err(Fault::new("`tools` is empty", "Name some, or remove it to mean all"));
        }
        each_of("kind of tool", tools, &TOOL_CLASSES.map(|(word, _)| word))?;
        Ok(tools.clone())
    }

    fn matcher(&self, event: Event) -> Result<Option<String>> {
        let Some(matcher) = &self.matcher else { return Ok(None) };
        if matches!(event, Event::Prompt | Event::Stop) {
            Err(Fault::new(format!("`{}` has nothing to match", event.name()), "Remove `matcher`"))
        } else if !is_matcher(matcher) {
            Err(Fault::new("`matcher` is not a regular expression", "Change it"))
        } else {
            Ok(Some(matcher.clone()))
        }
    }

    fn condition(&self, event: Event) -> Result<Option<String>> {
        match &self.condition {
            Some(_) if !event.is_about_a_tool() => {
                Err(Fault::new(format!("`{}` is about no tool", event.name()), "Remove `if`"))
            }
            Some(rule) if !is_condition(rule) => {
                Err(Fault::new("`if` is not one permission rule", "Write it as `Bash(git push *)`"))
            }
            other => Ok(other.clone()),
        }
    }

    fn command(&self) -> Result<String> {
        let command = self.command.replace("\r\n", "\n");
        if command.trim().is_empty() || command.contains('\0') {
            Err(Fault::new("`command` is not a shell line", "Change it"))
        } else if literal_secrets::is_certainly_in("command", &command.as_str().into()) {
            Err(Fault::new("`command` holds a secret", "Have the line read it from a variable"))
        } else {
            Ok(command)
        }
    }
}
