//! A team's hook: a shell line that is written for one contract of JSON and exit codes.

mod json;
mod line;
mod native;

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

pub use json::hooks_from_json;
pub use line::{HookArgs, HookLine, map_shell_lines};
pub use native::{NativeHook, is_condition};

pub const MAX_TIMEOUT: u64 = 86_400;
const WAKES: &str = "asyncRewake";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    Stop,
}

impl Event {
    pub const ALL: [Self; 5] =
        [Self::SessionStart, Self::Prompt, Self::BeforeTool, Self::AfterTool, Self::Stop];
    /// In the manifest, in the order of `ALL`.
    pub const NAMES: [&str; 5] = ["session_start", "prompt", "before_tool", "after_tool", "stop"];
    /// In a hook's input.
    pub const CONTRACT_NAMES: [&str; 5] =
        ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn contract_name(self) -> &'static str {
        Self::CONTRACT_NAMES[self as usize]
    }

    pub fn is_about_a_tool(self) -> bool {
        matches!(self, Self::BeforeTool | Self::AfterTool)
    }
}

/// The words of `tools`, each with the names that it stands for in a hook's input.
pub const TOOL_CLASSES: [(&str, &str); 4] = [
    ("shell", "Bash|PowerShell|Monitor"),
    ("read", "Read|Grep|Glob"),
    ("edit", "Edit|MultiEdit|Write|NotebookEdit"),
    ("mcp", "^mcp__.*"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub event: Event,
    /// Words of `TOOL_CLASSES`.
    pub tools: Vec<String>,
    /// A pattern for a tool's name, or for how a session started.
    pub matcher: Option<String>,
    /// A permission rule, such as `Bash(git push *)`. The hook runs only for the calls that it matches.
    pub condition: Option<String>,
    pub command: String,
    /// In seconds.
    pub timeout: Option<u64>,
    /// The contract's keys on how the host waits for it, such as `async`. Empty for most hooks.
    pub waiting: BTreeMap<String, Value>,
    /// The package whose folder the command knows as its plugin's root.
    pub plugin: Option<String>,
}

impl Hook {
    /// The guard of the policy. It is lwc's own work, and so has no command.
    pub const POLICY: Self = Self {
        event: Event::BeforeTool,
        tools: Vec::new(),
        matcher: None,
        condition: None,
        command: String::new(),
        waiting: BTreeMap::new(),
        timeout: None,
        plugin: None,
    };

    pub fn is_guard(&self) -> bool {
        self.event == Event::BeforeTool
    }

    /// The session goes on while it runs.
    pub fn is_async(&self) -> bool {
        self.waiting.contains_key("async") || self.wakes_the_model()
    }

    /// It runs in the background, and its exit code 2 starts a new turn.
    pub fn wakes_the_model(&self) -> bool {
        self.waiting.contains_key(WAKES)
    }

    /// A call waits for its guard, so a guard gets less time by default.
    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or(if self.is_guard() { 60 } else { 300 })
    }

    /// Whether it runs for the tool of this name, or for a session that started in this way.
    pub fn selects(&self, subject: &str) -> bool {
        let classes =
            TOOL_CLASSES.iter().filter(|(word, _)| self.tools.iter().any(|it| it == word));
        let mut matchers =
            classes.map(|(_, names)| *names).chain(self.matcher.as_deref()).peekable();
        matchers.peek().is_none() || matchers.any(|matcher| matches(matcher, subject))
    }

    /// Whether both run the same command on the same occasions.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let has_all = |a: &Self, b: &Self| a.tools.iter().all(|class| b.tools.contains(class));
        self.event == other.event
            && self.command == other.command
            && self.matcher == other.matcher
            && self.condition == other.condition
            && self.plugin == other.plugin
            && has_all(self, other)
            && has_all(other, self)
    }

    /// Its table in the manifest.
    pub fn to_table(&self) -> Value {
        let mut table = json!({"event": self.event.name()});
        if !self.tools.is_empty() {
            table["tools"] = json!(self.tools);
        }
        if let Some(matcher) = &self.matcher {
            table["matcher"] = json!(matcher);
        }
        if let Some(condition) = &self.condition {
            table["if"] = json!(condition);
        }
        table["command"] = json!(self.command);
        if self.is_async() {
            table["async"] = json!(true);
        }
        if let Some(timeout) = self.timeout {
            table["timeout"] = json!(timeout);
        }
        table
    }
}

/// A matcher of plain words is a list of whole names; any other is a regular expression.
pub fn listed_names(matcher: &str) -> Option<Vec<&str>> {
    let is_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
    is_list.then(|| matcher.split(['|', ',']).map(str::trim).collect())
}

pub fn is_matcher(matcher: &str) -> bool {
    !matcher.is_empty() && (Regex::new(matcher).is_ok() || regress::Regex::new(matcher).is_ok())
}

/// A matcher that is no regular expression matches all, so that it cannot switch a guard off.
fn matches(matcher: &str, subject: &str) -> bool {
    match listed_names(matcher) {
        Some(names) => names.contains(&subject) || (subject == "Agent" && names.contains(&"Task")),
        None => match Regex::new(matcher) {
            Ok(pattern) => pattern.is_match(subject),
            // Plugins write JavaScript's patterns, which can also look ahead and behind.
            Err(_) => regress::Regex::new(matcher).map_or(true, |it| it.find(subject).is_some()),
        },
    }
}
