//! A host's call of the hook, and the envelope that most hosts share.

use serde_json::{Value, json};

use super::site::Site;
use crate::environment::Environment;
use crate::fragment::{Format, Fragment};

pub struct HookCall<'a> {
    pub environment: &'a Environment,
    pub event: &'a str,
    /// What the host sent on stdin; `Null` if that was not one whole JSON value.
    pub input: Value,
    /// The input ran past the limit, as a long conversation's does.
    pub oversized: bool,
}

/// Our hook in the list of groups at `keys`, as the hosts with this envelope spell it.
pub fn session_start(site: &Site, agent: &str, format: Format, keys: &[&str]) -> Fragment {
    let hook = json!({"type": "command", "command": site.lwc.hook_command(agent, "SessionStart")});
    format.grouped_item(keys, "hooks", &site.lwc.hook_signature(agent), hook)
}

pub fn specific_output(call: &HookCall, readiness: Option<&str>) -> String {
    let envelope = readiness.map_or(json!({}), |text| {
        json!({"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": text}})
    });
    envelope.to_string()
}

/// For a host that adds stdout to the context as it is.
pub fn plain_text(_call: &HookCall, readiness: Option<&str>) -> String {
    readiness.unwrap_or_default().into()
}

/// What lwc's bridges read.
pub fn context(_call: &HookCall, readiness: Option<&str>) -> String {
    under_key("context", readiness)
}

pub fn under_key(key: &str, readiness: Option<&str>) -> String {
    readiness.map_or(json!({}), |text| json!({key: text})).to_string()
}
