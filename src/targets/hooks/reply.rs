//! What a team's hook has decided, and the common ways to tell a host.

use serde_json::{Value, json};

use super::HookDialect;
use crate::package::hook::Event;

#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// Why the call, the prompt or the end of the turn is refused. After a call, it is feedback.
    pub block: Option<String>,
    /// Why the user must be asked before the call runs.
    pub ask: Option<String>,
    /// The arguments that the call must run with, in the host's words.
    pub new_arguments: Option<Value>,
    /// Text for the model.
    pub context: Option<String>,
    /// The hook's own JSON, for a host that speaks the contract.
    pub printed: Option<Value>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl HookDialect {
    /// The host's reply for a verdict of the hook called `name`. A guard that lets a call pass on a
    /// condition which the host cannot meet blocks it.
    pub fn answer(&self, name: &str, event: Event, mut outcome: Outcome) -> Reply {
        if outcome.block.is_none() && !self.meets_conditions {
            let unasked = outcome.ask.as_ref().map(|reason| {
                format!(
                    "The guard `{name}` wants the user to be asked, which this host cannot do for \
                     it. {reason}"
                )
            });
            let unchanged = outcome.new_arguments.as_ref().map(|_| cannot_change_the_call(name));
            outcome.block = unasked.or(unchanged);
        }
        (self.reply)(event, &outcome)
    }
}

pub fn cannot_change_the_call(name: &str) -> String {
    format!("The guard `{name}` wants to change the call, which this host cannot do for it.")
}

impl Reply {
    pub fn json(value: Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }

    pub fn blocking_exit(reason: &str) -> Self {
        // Some hosts would take a reason that is JSON for the answer, and find no refusal in it.
        let lead = if serde_json::from_str::<Value>(reason).is_ok() { "Blocked: " } else { "" };
        Self { stderr: format!("{lead}{reason}\n"), code: 2, ..Self::default() }
    }
}

impl Outcome {
    /// The contract's keys for the conditions on which a guard lets a call pass, if it has any.
    pub fn conditions(&self) -> Option<Value> {
        let mut keys = json!({});
        if let Some(reason) = &self.ask {
            keys = json!({"permissionDecision": "ask", "permissionDecisionReason": reason});
        }
        if let Some(arguments) = &self.new_arguments {
            keys["updatedInput"] = arguments.clone();
        }
        (keys != json!({})).then_some(keys)
    }

    /// All that the model should read, for a host that has one place for it.
    pub fn feedback(&self) -> Option<String> {
        let texts: Vec<_> = self.block.iter().chain(&self.context).cloned().collect();
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    }
}

/// The contract as hosts have copied it. Only a guard blocks by its exit code, since the entry of
/// any other hook turns a failure into one that does not block.
pub fn common(event: Event, outcome: &Outcome) -> Reply {
    let context = |text: String| json!({"hookSpecificOutput": {"hookEventName": event.contract_name(), "additionalContext": text}});
    match (event, &outcome.block) {
        // PowerShell turns a program's exit code into 1, which blocks nothing.
        (Event::BeforeTool, Some(reason)) if cfg!(windows) => Reply::json(json!({
            "decision": "block",
            "reason": reason,
            "hookSpecificOutput": {"hookEventName": event.contract_name(), "permissionDecision": "deny", "permissionDecisionReason": reason},
        })),
        (Event::BeforeTool, Some(reason)) => Reply::blocking_exit(reason),
        (Event::Prompt | Event::Stop, Some(reason)) => {
            Reply::json(json!({"decision": "block", "reason": reason}))
        }
        (Event::BeforeTool | Event::Stop, None) => Reply::json(json!({})),
        _ => Reply::json(outcome.feedback().map_or(json!({}), context)),
    }
}

/// For the host whose contract it is: all that the hook printed keeps its meaning. That host ignores
/// JSON with any mistake in it, so an objection never rests on the hook's own JSON alone.
pub fn as_printed(event: Event, outcome: &Outcome) -> Reply {
    let printed = outcome.printed.clone();
    let event_name = event.contract_name();
    match (&outcome.block, outcome.conditions()) {
        (Some(_), _) => match (common(event, outcome), printed) {
            (reply @ Reply { code: 2, .. }, Some(printed)) => {
                Reply { stdout: format!("{printed}\n"), ..reply }
            }
            (_, Some(printed)) if event != Event::BeforeTool && printed["decision"] != "deny" => {
                Reply::json(printed)
            }
            (reply, _) => reply,
        },
        (None, Some(mut keys)) => {
            keys["hookEventName"] = event_name.into();
            let is_well_formed = |printed: &Value| {
                let specific = &printed["hookSpecificOutput"];
                specific["hookEventName"] == event_name
                    && (outcome.ask.is_none() || specific["permissionDecision"].is_string())
            };
            let own = json!({"hookSpecificOutput": keys});
            Reply::json(printed.filter(is_well_formed).unwrap_or(own))
        }
        (None, None) => printed.map_or_else(|| common(event, outcome), Reply::json),
    }
}

pub fn for_bridge(_event: Event, outcome: &Outcome) -> Reply {
    Reply::json(json!({"block": outcome.block, "context": outcome.context}))
}
