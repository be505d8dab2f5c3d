//! A plugin's hook that only the contract's own host can run: one for a further event, or one that
//! asks a model, a server or an address. That host gets the entry itself, with no lwc in between.

use serde_json::{Map, Value};

/// A host may reject its whole file for one name that it does not know, so each is listed.
const FURTHER_EVENTS: &str = "Setup InstructionsLoaded UserPromptExpansion MessageDisplay \
    PermissionRequest PermissionDenied PostToolUseFailure PostToolBatch Notification \
    SubagentStart SubagentStop TaskCreated TaskCompleted StopFailure TeammateIdle ConfigChange \
    CwdChanged DirectoryAdded FileChanged WorktreeCreate WorktreeRemove PreCompact PostCompact \
    SessionEnd Elicitation ElicitationResult";

#[derive(Clone, Debug, PartialEq)]
pub struct NativeHook {
    /// In the contract's words.
    pub event: String,
    pub matcher: Option<String>,
    /// It has only keys that `check_keys` knows. A `command` is a shell line.
    pub entry: Map<String, Value>,
}

pub fn is_further_event(name: &str) -> bool {
    FURTHER_EVENTS.split_whitespace().any(|event| event == name)
}

/// The error ends a sentence about the hook.
pub fn check_keys(kind: &str, entry: &Map<String, Value>) -> Result<(), String> {
    let required: &[&str] = match kind {
        "command" => &["command"],
        "prompt" | "agent" => &["prompt"],
        "http" => &["url"],
        "mcp_tool" => &["server", "tool"],
        _ => return Err(format!("lwc knows no type `{kind}`")),
    };
    let is_filled = |text: &str| !text.trim().is_empty() && !text.contains('\0');
    if let Some(key) =
        required.iter().find(|key| !entry.get(**key).and_then(Value::as_str).is_some_and(is_filled))
    {
        return Err(format!("it has no {key}"));
    }
    for (key, value) in entry.iter().filter(|(key, _)| !required.contains(&key.as_str())) {
        let is_texts = || value.as_array().is_some_and(|all| all.iter().all(Value::is_string));
        let fits = match (kind, key.as_str()) {
            (_, "type" | "statusMessage") | ("prompt" | "agent", "model") => value.is_string(),
            (_, "if") => value.as_str().is_some_and(is_condition),
            (_, "timeout") => value.as_f64().is_some_and(|seconds| seconds > 0.0),
            ("command", "async" | "asyncRewake") | ("prompt", "continueOnBlock") => {
                value.is_boolean()
            }
            ("command", "rewakeMessage" | "rewakeSummary") => value.is_string(),
            ("command", "shell") => value == "bash",
            ("command", "args") | ("http", "allowedEnvVars") => is_texts(),
            ("http", "headers") => {
                value.as_object().is_some_and(|it| it.values().all(Value::is_string))
            }
            ("mcp_tool", "input") => value.is_object(),
            _ => return Err(format!("lwc does not know what its `{key}` does")),
        };
        if !fits {
            return Err(format!("its `{key}` has a value that lwc cannot carry"));
        }
    }
    Ok(())
}

/// One permission rule: a tool's name, perhaps with a pattern in brackets.
pub fn is_condition(text: &str) -> bool {
    let tool = text.split_once('(').map_or(text, |(tool, _)| tool);
    !tool.is_empty()
        && tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c))
        && (tool == text || text.ends_with(')'))
        && !text.contains(char::is_control)
}
