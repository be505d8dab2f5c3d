//! Reads hooks in the common JSON form, which settings and plugins use.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::native::{NativeHook, check_keys, is_further_event};
use super::{Event, Hook, MAX_TIMEOUT, is_matcher, listed_names};
use crate::edit::plain_command;
use crate::fragment::PROGRAM;
use crate::package::{Content, Part, kinds};

/// Keys that change nothing in a file of settings.
const IDLE_KEYS: [&str; 5] = ["name", "description", "id", "once", "matcher"];
/// Keys that say how the host waits for a command.
const WAITING_KEYS: [&str; 4] = ["async", "asyncRewake", "rewakeMessage", "rewakeSummary"];

/// What the host fills into a program's arguments. All other text there is taken as it is.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{(?:\w*(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)|user_config\.\w+)\}")
        .expect("the pattern is valid")
});

/// Each of `files` maps events to groups of hooks. Returns a part for each, with names that differ,
/// and a sentence for each that cannot be carried. No sentence quotes a command. Only a plugin's
/// hooks can be native ones, as a manifest has no table for those.
pub fn hooks_from_json(files: &[Value], plugin: Option<&str>) -> (Vec<Part>, Vec<String>) {
    let (mut found, mut notes) = (Vec::new(), Vec::new());
    if files.iter().any(|hooks| !hooks.is_object() && !hooks.is_null()) {
        notes.push("`hooks` is left out, as it is not a map of events.".into());
    }
    for (event, groups) in files.iter().filter_map(Value::as_object).flatten() {
        let Some(groups) = groups.as_array() else {
            notes.push(format!("`{event}` is left out, as it is not a list of hooks."));
            continue;
        };
        for group in groups {
            let entries =
                group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
            // In a plugin, no entry is one that lwc wrote.
            for entry in entries.iter().filter(|entry| plugin.is_some() || !is_lwcs(entry)) {
                match read(event, &group["matcher"], entry, plugin) {
                    Ok(content) => found.push((is_basic(entry, &content), content)),
                    Err(cause) => notes.push(format!("A `{event}` hook is left out, as {cause}.")),
                }
            }
        }
    }
    // Manifests and locks know a hook by its number, so those that every release carries count first.
    found.sort_by_key(|(is_basic, _)| !is_basic);
    let mut parts = Vec::<Part>::new();
    for (_, content) in found {
        let is_taken = |name: &str| parts.iter().any(|part| part.name == name);
        let name = match &content {
            Content::NativeHook(hook) => numbered(
                format!("{}-{}", plugin.unwrap_or_default(), dashed(&hook.event)),
                is_taken,
            ),
            Content::Hook(hook) => hook.free_name(is_taken),
            _ => continue,
        };
        parts.push(Part::new(&kinds::HOOK, &name, content));
    }
    (parts, notes)
}

fn is_lwcs(entry: &Value) -> bool {
    let label = entry["statusMessage"].as_str().and_then(|it| it.strip_prefix(PROGRAM));
    entry["command"].as_str().and_then(plain_command).is_some()
        || label.is_some_and(|rest| rest.starts_with(": ") && rest.contains('/'))
}

/// It is a shell line and no more, which the host waits for or need not wait for.
fn is_basic(entry: &Value, content: &Content) -> bool {
    let Content::Hook(hook) = content else { return false };
    let has_more =
        ["if", "args", "asyncRewake", "id", "once"].iter().any(|it| entry.get(it).is_some());
    let is_an_async_guard = hook.is_guard() && hook.is_async();
    let has_a_plain_matcher = hook.matcher.as_ref().is_none_or(|it| Regex::new(it).is_ok());
    !has_more && !is_an_async_guard && has_a_plain_matcher
}

fn read(
    event: &str,
    matcher: &Value,
    entry: &Value,
    plugin: Option<&str>,
) -> Result<Content, String> {
    let mut entry = entry.as_object().ok_or("it is not a map")?.clone();
    entry.retain(|key, value| !IDLE_KEYS.contains(&key.as_str()) && !value.is_null());
    let kind =
        entry.entry("type").or_insert("command".into()).as_str().unwrap_or_default().to_string();
    check_keys(&kind, &entry)?;
    if let Some(Value::Array(arguments)) = entry.shift_remove("args") {
        let words = [&entry["command"]].into_iter().chain(&arguments).filter_map(Value::as_str);
        entry["command"] = shell_line(words)?.into();
    }
    let matcher = match matcher {
        Value::Null => None,
        Value::String(text) => Some(text.as_str()).filter(|it| !["", "*", ".*"].contains(it)),
        _ => return Err("its matcher is not text".into()),
    };
    let common = Event::ALL.into_iter().find(|known| known.contract_name() == event);
    match common {
        Some(event) if kind == "command" => {
            of_command(event, matcher, entry, plugin).map(Content::Hook)
        }
        None if plugin.is_none() || !is_further_event(event) => {
            Err("lwc carries no such event".into())
        }
        _ if plugin.is_none() => {
            Err(format!("its type is `{kind}`, and only a command runs on every host"))
        }
        _ => {
            let matcher = matcher.map(String::from);
            Ok(Content::NativeHook(NativeHook { event: event.into(), matcher, entry }))
        }
    }
}

fn of_command(
    event: Event,
    matcher: Option<&str>,
    mut entry: Map<String, Value>,
    plugin: Option<&str>,
) -> Result<Hook, String> {
    let matcher = matcher.filter(|_| event.is_about_a_tool() || event == Event::SessionStart);
    if matcher.is_some_and(|matcher| !is_matcher(matcher)) {
        return Err("its matcher is not a regular expression".into());
    }
    let text = |key: &str| entry.get(key).and_then(Value::as_str).map(String::from);
    let (command, condition) = (text("command").unwrap_or_default(), text("if"));
    if condition.is_some() && !event.is_about_a_tool() {
        return Err("it has an `if` and is about no tool, so that it would never run".into());
    }
    if plugin.is_none() && entry.get("asyncRewake").is_some_and(|wakes| wakes == true) {
        return Err("a manifest has nothing like its `asyncRewake`".into());
    }
    let tools = matcher.filter(|_| event.is_about_a_tool()).and_then(classes_of);
    let seconds = entry.get("timeout").and_then(Value::as_f64);
    entry.retain(|key, value| WAITING_KEYS.contains(&key.as_str()) && *value != false);
    Ok(Hook {
        event,
        matcher: matcher.filter(|_| tools.is_none()).map(String::from),
        tools: tools.unwrap_or_default(),
        condition,
        command,
        timeout: seconds.map(|it| (it.ceil() as u64).clamp(1, MAX_TIMEOUT)),
        waiting: entry.into_iter().collect(),
        plugin: plugin.map(String::from),
    })
}

/// A line that starts a program with just these arguments, as a host does that uses no shell.
fn shell_line<'w>(words: impl Iterator<Item = &'w str>) -> Result<String, String> {
    let mut line = String::from("exec");
    for word in words {
        let mut placeholders = PLACEHOLDER.find_iter(word);
        line.push(' ');
        for text in PLACEHOLDER.split(word) {
            if !text.is_empty() || word.is_empty() {
                line += &shlex::try_quote(text).map_err(|_| "an argument has a NUL")?;
            }
            line.extend(placeholders.next().map(|it| format!("\"{}\"", it.as_str())));
        }
    }
    Ok(line)
}

/// The words of `tools` that say what a usual matcher means.
fn classes_of(matcher: &str) -> Option<Vec<String>> {
    if matcher == "mcp__.*" {
        return Some(vec!["mcp".into()]);
    }
    let names = listed_names(matcher)?;
    let edits = names.contains(&"Edit") && names.contains(&"Write");
    let class = |name: &&str| match *name {
        "Bash" => Some("shell".to_string()),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" if edits => Some("edit".into()),
        _ => None,
    };
    let mut classes = names.iter().map(class).collect::<Option<Vec<_>>>()?;
    classes.sort();
    classes.dedup();
    Some(classes)
}

impl Hook {
    /// After its plugin and event, or else its script or its event, with a number if that is taken.
    pub fn free_name(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let stem = |word: &str| {
            let file = word.trim_matches(['"', '\'']).rsplit_once('/')?.1;
            let (stem, _) = file.split_once('.')?;
            let is_word = stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            (is_word && (1..=40).contains(&stem.len())).then(|| stem.to_lowercase())
        };
        let event = self.event.name().replace('_', "-");
        let base = match &self.plugin {
            Some(plugin) => format!("{plugin}-{event}"),
            None => self.command.split_whitespace().take(3).find_map(stem).unwrap_or(event),
        };
        numbered(base, is_taken)
    }
}

fn numbered(base: String, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    [base.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `session-end` for `SessionEnd`.
fn dashed(event: &str) -> String {
    let with_dash = |c: char| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase());
    event.chars().flat_map(with_dash).skip(1).collect()
}
