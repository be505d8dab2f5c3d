//! A package's hooks, with commands that find its scripts, its folders and its options.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::layout::{Layout, Settings};
use super::references::{References, Rooted, is_copied};
use crate::package::hook::{Hook, NativeHook, hooks_from_json};
use crate::package::source::inner_path;
use crate::package::{Content, Part};
use crate::targets::plugin_formats::{
    DATA_VARIABLES, HOOKS_PLUGIN_VARIABLES, HOST_OF_VERSIONED_HOOKS, OTHER_EVENT_NAMES,
    PROJECT_PREFIXES, WrittenFor,
};
use crate::{regular_file, targets};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a constant pattern is valid")
}

/// What a host fills in before the shell sees the line, even between single quotes.
static FILLED_IN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\$\{\w*(?:PLUGIN_(?:ROOT|DATA|OPTION_\w+)|PROJECT_DIR)\}"));
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"PLUGIN_ROOT\}?"?/([\w./-]+)"#));

/// The hooks of a plugin's JSON, and sentences on what was left out.
pub fn read(layout: &Layout, references: &References) -> (Vec<Part>, Vec<String>) {
    let mut notes = Vec::new();
    let mut common = |settings: &Settings| {
        let json = references.in_settings(&settings.json);
        // A file of hooks has its events under `hooks`, while a description may have them bare.
        let events = json.get("hooks").unwrap_or(&json);
        let host = match layout.written_for() {
            WrittenFor::Host(id) => Some(id),
            WrittenFor::AsMarked => json.get("version").map(|_| HOST_OF_VERSIONED_HOOKS),
            WrittenFor::All => None,
        };
        let host = host
            .and_then(targets::find)
            .filter(|_| events.as_object().is_some_and(|it| !it.is_empty()));
        let Some((host, dialect)) = host.and_then(|it| Some((it, it.hook_dialect()?))) else {
            return events.clone();
        };
        notes.push(format!(
            "Its hooks were written for {}. They get the common input on every host, so check that they read it.",
            host.name()
        ));
        let by_first_name = events.as_object().into_iter().flatten().map(|(event, groups)| {
            let first = OTHER_EVENT_NAMES.iter().find(|(other, _)| other == event);
            (first.map_or(event.as_str(), |(_, first)| first), groups.clone())
        });
        dialect.in_common_form(&by_first_name.collect(), &mut notes)
    };
    let files: Vec<_> = layout.hooks.iter().map(&mut common).collect();
    let (parts, left_out) = hooks_from_json(&files, Some(references.package.name()));
    (parts, [notes, left_out].concat())
}

/// The error is why the hook is left out.
pub fn rooted(hook: &Hook, references: &References) -> Result<Rooted, String> {
    let line = Line::of(&hook.command, references)?;
    let matcher = hook.matcher.as_deref().map(|it| references.names.in_matcher(it));
    let calls: Vec<_> = hook.tools.iter().chain(&matcher).map(String::as_str).collect();
    let calls = if calls.is_empty() { String::new() } else { format!(" for {}", calls.join(", ")) };
    let condition = hook.condition.as_ref().map(|it| format!(" if `{it}`")).unwrap_or_default();
    let waiting = if hook.is_async() { " in the background" } else { "" };
    let (command, event) = (&hook.command, hook.event.name());
    let shown =
        format!("`{command}` at `{event}`{calls}{condition}{waiting}{}", line.shown_options());
    let plugin = line.needs_root.then(|| references.package.name().into());
    let hook = Hook { command: line.with_options(), matcher, plugin, ..hook.clone() };
    Ok(Rooted { content: Content::Hook(hook), shown, needs_root: line.needs_root })
}

/// No lwc runs before such a hook, so its own line sets the variables.
pub fn rooted_native(hook: &NativeHook, references: &References) -> Result<Rooted, String> {
    let matcher = hook.matcher.as_deref().map(|it| references.names.in_matcher(it));
    let mut hook = NativeHook { matcher, ..hook.clone() };
    let calls = hook.matcher.as_ref().map(|it| format!(" for {it}")).unwrap_or_default();
    let mut keys = hook.entry.clone();
    keys.retain(|key, value| key != "timeout" && (key != "type" || value != "command"));
    let action = match keys.get("command").and_then(Value::as_str) {
        Some(command) if keys.len() == 1 => command.to_string(),
        _ => Value::from(keys).to_string(),
    };
    let mut shown = format!("`{action}` at `{}`{calls}", hook.event);
    let needs_root;
    if let Some(Value::String(command)) = hook.entry.get_mut("command") {
        let line = Line::of(command, references)?;
        let mut setting = String::new();
        let mut export = |names: [&str; 2], folder: &str| {
            setting.extend(names.map(|name| format!("export {name}=\"{folder}\"; ")));
        };
        if line.needs_root {
            export(HOOKS_PLUGIN_VARIABLES, &references.root_in_shell());
        }
        if line.needs_root || command.contains(DATA_VARIABLES[1]) {
            export(DATA_VARIABLES, &references.data_in_shell());
            setting += &format!("mkdir -p \"${}\"; ", DATA_VARIABLES[1]);
        }
        // The host refuses a line outside a plugin that has the first name of either in braces.
        let second_name = |line: String, [first, second]: [&str; 2]| {
            line.replace(&format!("${{{first}}}"), &format!("${{{second}}}"))
        };
        *command = [HOOKS_PLUGIN_VARIABLES, DATA_VARIABLES]
            .into_iter()
            .fold(setting + &line.with_options(), second_name);
        shown += &line.shown_options();
        needs_root = line.needs_root;
    } else {
        for value in hook.entry.values_mut() {
            if let Value::String(text) = value {
                *text = references.in_text(text)?;
            }
        }
        needs_root = references.is_root_in(&Value::from(hook.entry.clone()).to_string());
    }
    Ok(Rooted { content: Content::NativeHook(hook), shown, needs_root })
}

/// A hook's shell line, led to the package's files.
struct Line {
    command: String,
    /// Such as `NAME='value'`, for each option that has a value.
    options: Vec<String>,
    needs_root: bool,
}

impl Line {
    /// A hook runs in the project, so a word that names a file of the package is led to its copy.
    fn of(written: &str, references: &References) -> Result<Self, String> {
        let mut words = Vec::new();
        for word in written.split(' ') {
            words.push(match own_file(word, references) {
                Some(path) if !is_copied(&path) => {
                    return Err(format!(
                        "its script {path} is in a hidden folder, which is not copied"
                    ));
                }
                Some(path) => format!("\"$PLUGIN_ROOT/{path}\""),
                None => word.into(),
            });
        }
        let command = out_of_single_quotes(&references.options.as_variables(&words.join(" "))?);
        // A script finds an option in its environment, so only its text tells that it needs one.
        let scripts = SCRIPT.captures_iter(&command).filter_map(|found| {
            regular_file::read(&references.folder.join(inner_path(&found[1])?), MAX_SCRIPT_BYTES)
                .ok()
        });
        let texts: Vec<_> = scripts.map(|it| String::from_utf8_lossy(&it).into_owned()).collect();
        let options = references.options.in_shell(&[&command, &texts.concat()])?;
        Ok(Self { needs_root: command.contains("PLUGIN_ROOT"), command, options })
    }

    /// The options are part of the line, so that every release of lwc gives them to the hook.
    fn with_options(&self) -> String {
        let exports = self.options.iter().map(|option| format!("export {option}; "));
        exports.chain([self.command.clone()]).collect()
    }

    fn shown_options(&self) -> String {
        match self.options.is_empty() {
            true => String::new(),
            false => format!(", with `{}`", self.options.join(" ")),
        }
    }
}

/// A word without a slash may as well be a program on `PATH`, or a file of the project.
fn own_file(word: &str, references: &References) -> Option<String> {
    let bare = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(word);
    let relative = PROJECT_PREFIXES.iter().find_map(|prefix| bare.strip_prefix(prefix));
    let path = inner_path(relative.unwrap_or(bare)).filter(|_| word.contains('/'))?;
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    (is_plain && references.folder.join(&path).is_file()).then_some(path)
}

/// The line with each placeholder where the shell fills it in from the environment.
fn out_of_single_quotes(line: &str) -> String {
    let (mut changed, mut rest, mut quote) = (String::new(), line, None);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        if let (Some('\''), Some(found)) = (quote, FILLED_IN.find(rest)) {
            changed += &format!("'\"{}\"'", found.as_str());
            rest = &rest[found.len()..];
            continue;
        }
        match (quote, next) {
            (None | Some('"'), '\\') => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8)
            }
            (None, '\'' | '"') => quote = Some(next),
            (Some(open), _) if open == next => quote = None,
            _ => {}
        }
        changed += &rest[..length];
        rest = &rest[length..];
    }
    changed
}
