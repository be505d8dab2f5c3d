//! A host's call of a tool, in the contract's words. It knows nothing of any one hook.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use serde_json::{Map, Value, json};

use super::{HookDialect, Surroundings, arguments, patch};
use crate::platform::without_dots;
use crate::sent_json;

/// The contract's own names, which several hosts send as they are.
const CONTRACT_TOOLS: &str = "Bash PowerShell Monitor Read Grep Glob Edit MultiEdit Write \
    NotebookEdit WebFetch WebSearch Agent Task Skill TodoWrite";
const FILE_TOOLS: [&str; 3] = ["Read", "Edit", "Write"];
/// Models' makers allow 128 at most. A name is read in one way for each separator in it.
const MAX_NAME_BYTES: usize = 1024;

pub struct ToolCall<'a> {
    /// The host's name for the tool.
    pub own_name: &'a str,
    /// The contract's tools whose work the call does. A tool that no table has may be several.
    pub tools: Vec<&'static str>,
    /// The names that the tool may go by otherwise, the likeliest first: as a server's tool, or
    /// under the host's name.
    pub other_names: Vec<String>,
    /// As the host sent them.
    pub arguments: Value,
    /// Whether the host speaks the contract, and a hook gets the call just as it was sent.
    pub is_in_contracts_words: bool,
    /// Whether `tools` comes from the arguments, and not from a table.
    is_guessed: bool,
    renames: &'static [(&'static str, &'static str)],
    cwd: &'a Path,
    home: Option<PathBuf>,
}

/// One thing that a call does. A patch or a list of edits does many.
pub struct Action {
    pub tool: String,
    pub arguments: Value,
    /// Why the arguments do not show what the action would do.
    pub unreadable: Option<&'static str>,
}

/// An action on one file, without the arguments that it shares with the others of its call.
struct FileAction {
    tool: &'static str,
    own_arguments: Value,
    takes_shared_arguments: bool,
}

impl HookDialect {
    /// `input` has been through `normalized`.
    pub fn tool_call<'a>(
        &self,
        input: &'a Value,
        around: &Surroundings,
    ) -> Result<ToolCall<'a>, String> {
        let own_name = input["tool_name"].as_str().filter(|name| name.len() <= MAX_NAME_BYTES);
        let own_name = own_name.ok_or("the host's input names no tool")?;
        let sent = &input["tool_input"];
        // Some hosts send the arguments as JSON in a string.
        let parsed = sent.as_str().and_then(|text| sent_json::parse(text.as_bytes()).ok());
        let mut call = ToolCall {
            own_name,
            tools: Vec::new(),
            other_names: Vec::new(),
            arguments: parsed.filter(Value::is_object).unwrap_or_else(|| sent.clone()),
            is_in_contracts_words: false,
            is_guessed: false,
            renames: self.arguments,
            cwd: Path::new(input["cwd"].as_str().unwrap_or_default()),
            home: around.environment.home.clone(),
        };
        let is_own = |name: &&str| *name == own_name;
        let basic = self.tools.and_then(|tools| tools.common_builtin(own_name)?.next());
        if let Some(tool) = basic.or_else(|| CONTRACT_TOOLS.split(' ').find(is_own)) {
            call.tools.push(tool);
            call.is_in_contracts_words = self.tools.is_none();
            return Ok(call);
        }
        let has_it = |names: &str| names.split(' ').any(|name| is_own(&name));
        if let Some((tool, _)) = self.more_tools.iter().find(|(_, names)| has_it(names)) {
            call.tools.push(tool);
        } else if !has_it(self.classless_tools) && !own_name.starts_with("mcp__") {
            self.class_unknown_tool(&mut call, around);
        }
        call.other_names.push(own_name.into());
        call.is_in_contracts_words = self.tools.is_none() && call.tools.is_empty();
        Ok(call)
    }

    /// The tool is a server's, or one that the host has gained since this release.
    fn class_unknown_tool(&self, call: &mut ToolCall, around: &Surroundings) {
        let mut readings = self.tools.map(|it| it.common_mcp(call.own_name)).unwrap_or_default();
        if self.names_the_server_last {
            let name = call.own_name;
            let reading =
                |(at, _): (usize, _)| format!("mcp__{}__{}", &name[at + 1..], &name[..at]);
            readings = name.rmatch_indices('_').map(reading).collect();
        }
        let likely_tools = arguments::likely_tools(call.own_name, &call.arguments);
        let marks_servers_tools =
            self.tools.and_then(|tools| tools.mcp).is_some_and(|[prefix, _]| !prefix.is_empty());
        let mut is_of_a_server = marks_servers_tools && !readings.is_empty();
        // `my_db_drop` may be a tool of `my`, of `my_db`, or of the host itself.
        let may_be_the_hosts = !is_of_a_server && !likely_tools.is_empty();
        if readings.len() + usize::from(may_be_the_hosts) > 1 {
            let prefixes: Vec<_> =
                (around.servers)().iter().map(|name| format!("mcp__{name}__")).collect();
            let has_its_server = |name: &String| prefixes.iter().any(|it| name.starts_with(it));
            if readings.iter().any(has_its_server) {
                readings.retain(has_its_server);
                is_of_a_server = true;
            }
        }
        call.other_names = readings;
        if !is_of_a_server {
            call.tools = likely_tools;
            call.is_guessed = true;
        }
    }
}

impl Action {
    /// The files, folders and globs that it names.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let members = self.arguments.as_object().into_iter().flatten();
        let named =
            members.filter(|(key, _)| arguments::is_path_key(key) || arguments::is_glob_key(key));
        let values = named
            .flat_map(|(_, value)| value.as_array().map_or(slice::from_ref(value), Vec::as_slice));
        values.filter_map(Value::as_str)
    }
}

impl ToolCall<'_> {
    /// Has a server's tool count as a tool for files or for the web too, by its arguments. What it
    /// calls a command is seldom a line for a shell, so it never counts as one.
    pub fn class_a_servers_tool(&mut self) {
        let name =
            self.other_names.iter().find_map(|name| name.strip_prefix("mcp__")?.split_once("__"));
        if let Some((_, tool)) = name.filter(|_| self.tools.is_empty()) {
            // A `source` alone may be any text. Beside a `destination`, both are paths.
            let ends = ["source", "destination"].map(|key| self.arguments[key].clone());
            if ends.iter().all(Value::is_string) {
                self.arguments["paths"] = ends.to_vec().into();
            }
            self.tools = arguments::likely_tools(tool, &self.arguments);
            self.tools.retain(|tool| *tool != "Bash");
            (self.is_guessed, self.is_in_contracts_words) = (true, false);
        }
    }

    /// What the call does as each of `tools`. An action is built only when it is asked for, so
    /// that the arguments which many share are in memory once.
    pub fn actions(&self) -> impl Iterator<Item = Action> {
        self.tools.iter().flat_map(|tool| -> Box<dyn Iterator<Item = Action>> {
            let action = match *tool {
                _ if self.is_in_contracts_words && *tool != "Bash" => self.named(tool),
                "Bash" => self.shell_action(),
                _ if FILE_TOOLS.contains(tool) => return Box::new(self.file_actions(tool)),
                _ => self.named(tool),
            };
            Box::new(std::iter::once(action))
        })
    }

    /// The whole call under this name, with the arguments as they came.
    pub fn named(&self, tool: &str) -> Action {
        Action { tool: tool.into(), arguments: self.arguments.clone(), unreadable: None }
    }

    /// The host's arguments with a guard's changes to the call's only action, which the guard saw
    /// as `seen`. `None` unless each change is to an argument that the host sent, and keeps its type:
    /// a host ignores arguments that do not fit its tool, and would run the call as it was.
    pub fn changed_arguments(&self, seen: &Value, wanted: &Value) -> Option<Value> {
        let mut changed = self.arguments.as_object()?.clone();
        for (key, value) in wanted.as_object()?.iter().filter(|(key, it)| seen[key] != **it) {
            let renamed = self.renames.iter().filter(|(_, common)| common == key);
            let mut own_keys = renamed.map(|(own, _)| *own).rev().chain([key.as_str()]);
            let own_key = own_keys.find(|own| changed.contains_key(*own))?;
            let before = changed.insert(own_key.into(), value.clone())?;
            if std::mem::discriminant(&before) != std::mem::discriminant(value) {
                return None;
            }
        }
        Some(changed.into())
    }

    fn shell_action(&self) -> Action {
        let mut action = self.named("Bash");
        let Some(given) = self.arguments.as_object() else {
            action.unreadable =
                (!self.arguments.is_null()).then_some("its arguments are no object");
            return action;
        };
        let is_whole_line = self.arguments["command"].is_string() && !given.contains_key("args");
        if is_whole_line && !self.is_guessed {
            return action;
        }
        let typed = ["text", "input", "data"].iter().find_map(|key| self.arguments[key].as_str());
        match arguments::command(&self.arguments).map(|it| it.or(typed.map(String::from))) {
            Ok(Some(line)) if !arguments::is_encoded(given) => {
                action.arguments["command"] = line.into()
            }
            // Such a call lists or stops processes, or starts a task by its name.
            Ok(None) if action.arguments["command"].is_null() && !arguments::is_encoded(given) => {}
            _ => action.unreadable = Some("its command is not plain text"),
        }
        action
    }

    fn file_actions(&self, tool: &'static str) -> impl Iterator<Item = Action> {
        let mut shared = self.arguments.as_object().cloned().unwrap_or_default();
        self.rename(&mut shared);
        let parts = self.split(tool, &mut shared);
        parts.into_iter().map(move |part| {
            let mut arguments =
                if part.takes_shared_arguments { shared.clone() } else { Map::new() };
            if let Value::Object(mut own) = part.own_arguments {
                self.rename(&mut own);
                arguments.extend(own);
            }
            let mut unreadable = None;
            let needs_a_file =
                self.arguments.is_string() || (tool == "Edit" && !arguments.is_empty());
            match arguments.get_mut("file_path") {
                Some(Value::String(path)) => *path = self.absolute(path),
                Some(_) => unreadable = Some("its path is not plain text"),
                None if needs_a_file => unreadable = Some("it names no file"),
                None => {}
            }
            Action { tool: part.tool.into(), arguments: arguments.into(), unreadable }
        })
    }

    /// One part for each file of a patch, each item of a list, and each path. The lists are taken
    /// out of `shared`, or each of their items would carry a copy of all the others.
    fn split(&self, tool: &'static str, shared: &mut Map<String, Value>) -> Vec<FileAction> {
        let part = |own_arguments| FileAction { tool, own_arguments, takes_shared_arguments: true };
        let patches = arguments::texts(&self.arguments).filter(|_| tool == "Edit");
        let from_patch = |(tool, own_arguments)| FileAction {
            tool,
            own_arguments,
            takes_shared_arguments: false,
        };
        let mut parts: Vec<_> = patches.flat_map(patch::calls).map(from_patch).collect();
        let has_edits = self.arguments["edits"].as_array().is_some_and(|list| !list.is_empty());
        shared.retain(|key, value| {
            let is_list = arguments::is_edit_list(key) || arguments::is_path_key(key);
            let Some(items) = value.as_array().filter(|_| is_list) else { return true };
            parts.extend(items.iter().map(|item| match item {
                Value::Object(_) => part(item.clone()),
                path => part(json!({"file_path": path})),
            }));
            false
        });
        let names_a_file = shared.get("file_path").is_some_and(Value::is_string);
        if self.is_guessed || !names_a_file {
            let named = shared.iter().filter(|(key, _)| arguments::is_path_key(key));
            let paths: BTreeSet<_> = named.filter_map(|(_, path)| path.as_str()).collect();
            let further =
                paths.into_iter().filter(|path| shared.get("file_path") != Some(&json!(path)));
            parts.extend(further.map(|path| part(json!({"file_path": path}))));
        }
        if parts.is_empty() || (names_a_file && !has_edits) {
            parts.insert(0, part(Value::Null));
        }
        parts
    }

    /// The host's own keys stay beside the contract's, and win: they are what the host acts on.
    fn rename(&self, arguments: &mut Map<String, Value>) {
        for (own, common) in self.renames {
            if let Some(value) = arguments.get(*own).cloned() {
                arguments.insert(common.to_string(), value);
            }
        }
    }

    fn absolute(&self, path: &str) -> String {
        // Several hosts expand `~`, and a guard must not take such a path for the project's.
        let in_home = path.strip_prefix("~/").zip(self.home.as_ref());
        let absolute = in_home.map_or_else(|| self.cwd.join(path), |(rest, home)| home.join(rest));
        without_dots(&absolute).to_string_lossy().into_owned()
    }
}
