//! Reads a hook's exit code and output as the contract has them.

use regex::Regex;
use serde_json::{Deserializer, Value};

use super::script::Finished;
use crate::package::hook::{Event, HookLine};
use crate::targets::Outcome;

/// Where a guard's JSON has its decision. A plugin that finds itself in another host than its
/// own may answer in that host's words.
const PERMISSIONS: [&str; 3] =
    ["/hookSpecificOutput/permissionDecision", "/permissionDecision", "/permission"];
const REASONS: [&str; 5] = [
    "/hookSpecificOutput/permissionDecisionReason",
    "/permissionDecisionReason",
    "/reason",
    "/stopReason",
    "/agent_message",
];
const CONTEXTS: [&str; 3] =
    ["/hookSpecificOutput/additionalContext", "/additionalContext", "/additional_context"];
/// A refusal in JSON that is broken, as when a script puts a quoted command into its reason.
const BROKEN_REFUSAL: &str = r#""(decision|permissionDecision|permission)"\s*:\s*"(block|deny)""#;

/// What the hook printed counts with every exit code, and exit code 2 refuses whatever it printed.
pub fn read(line: &HookLine, finished: &Finished) -> Outcome {
    let event = line.hook.event;
    let output = Output::of(&finished.stdout);
    let whole = output.objects.first().filter(|_| output.is_one_object());
    let counted = match whole {
        Some(object) => std::slice::from_ref(object),
        None if line.hook.is_guard() => &output.objects,
        // Another hook's text may quote JSON, so only an object at its end is an answer.
        None => output.last_line_as_object(),
    };
    let specific = |object: &Value| object["hookSpecificOutput"]["updatedInput"].clone();
    let refusal = counted.iter().find(|object| refuses(event, object));
    let is_refused = refusal.is_some()
        || (finished.code == Some(2) && event != Event::SessionStart)
        || (line.hook.is_guard() && output.has_broken_refusal());
    let mut outcome = Outcome {
        context: whole.and_then(|object| text_at(object, &CONTEXTS)),
        ..Outcome::default()
    };
    if is_refused {
        let said = Some(finished.stderr.clone()).filter(|said| !said.is_empty());
        let reason = refusal.and_then(|object| text_at(object, &REASONS)).or(said);
        let unexplained = || format!("The hook `{}` objects, and gives no reason.", line.name);
        outcome.block = Some(reason.unwrap_or_else(unexplained));
        outcome.printed = whole.and(refusal).cloned();
        return outcome;
    }
    if line.hook.is_guard() {
        let question = counted.iter().find(|it| has_permission(it, &["ask", "defer"]));
        outcome.ask = question.map(|object| text_at(object, &REASONS).unwrap_or_default());
        outcome.new_arguments = counted.iter().map(specific).find(Value::is_object);
    }
    let has_passed = finished.code == Some(0);
    // A guard that has failed grants nothing.
    outcome.printed = whole.filter(|_| has_passed || !line.hook.is_guard()).cloned();
    if has_passed && whole.is_none() && matches!(event, Event::SessionStart | Event::Prompt) {
        outcome.context = Some(finished.stdout.clone()).filter(|text| !text.is_empty());
    }
    outcome
}

fn refuses(event: Event, printed: &Value) -> bool {
    let blocks = printed["decision"] == "block" || printed["decision"] == "deny";
    let halts = printed["continue"] == false;
    match event {
        Event::SessionStart => false,
        // To halt at the end of a turn is to let it end.
        Event::Stop => blocks && !halts,
        Event::Prompt | Event::AfterTool => blocks || halts,
        Event::BeforeTool => blocks || halts || has_permission(printed, &["deny"]),
    }
}

fn has_permission(printed: &Value, words: &[&str]) -> bool {
    let mut given = PERMISSIONS.iter().filter_map(|pointer| printed.pointer(pointer)?.as_str());
    given.any(|word| words.contains(&word))
}

fn text_at(printed: &Value, pointers: &[&str]) -> Option<String> {
    let mut texts = pointers.iter().filter_map(|pointer| printed.pointer(pointer)?.as_str());
    texts.find(|text| !text.is_empty()).map(String::from)
}

/// A hook's output, taken apart into JSON objects and the text around them.
#[derive(Default)]
struct Output {
    objects: Vec<Value>,
    text: String,
    /// Whether the last object begins a line and ends the output.
    ends_in_an_object: bool,
}

impl Output {
    fn of(stdout: &str) -> Self {
        let mut output = Self::default();
        let mut rest = stdout;
        while let Some(start) = rest.find('{') {
            let (before, from_brace) = rest.split_at(start);
            output.text += before;
            let mut values = Deserializer::from_str(from_brace).into_iter();
            if let Some(Ok(object)) = values.next() {
                output.objects.push(object);
                rest = &from_brace[values.byte_offset()..];
                output.ends_in_an_object = rest.is_empty() && before.ends_with('\n');
            } else {
                output.text.push('{');
                rest = &from_brace[1..];
            }
        }
        output.text += rest;
        output
    }

    fn is_one_object(&self) -> bool {
        self.objects.len() == 1 && self.text.is_empty()
    }

    fn last_line_as_object(&self) -> &[Value] {
        let last = self.objects.last().filter(|_| self.ends_in_an_object);
        last.map_or(&[], std::slice::from_ref)
    }

    fn has_broken_refusal(&self) -> bool {
        self.text.contains('"')
            && Regex::new(BROKEN_REFUSAL).is_ok_and(|pattern| pattern.is_match(&self.text))
    }
}
