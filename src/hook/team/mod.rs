//! Runs a team's hook for a host, and answers in that host's form.
//!
//! All that it runs stands on its command line, so the host's approval of the entry covers it. It
//! never reads the manifest. It takes none of the readiness note's shortcuts: it waits for the whole
//! input, whatever its size, and runs every time.

mod condition;
pub(super) mod folder;
mod script;
mod verdict;

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::package::builtin::LWC;
use crate::package::hook::{Hook, HookLine};
use crate::scope;
use crate::sent_json;
use crate::targets::{self, Action, HookDialect, Outcome, REGISTRY, Reply, Surroundings, ToolCall};
use script::Script;

pub fn run(line: &HookLine, environment: &Environment) -> Reply {
    let input = read_input();
    let Some(named) = targets::find(&line.agent).and_then(|target| target.hook_dialect()) else {
        let cause = format!("this lwc runs no hooks for `{}`; upgrade lwc", line.agent);
        return failure(line, &HookDialect::COMMON, &cause);
    };
    let is_caller = |dialect: &HookDialect| input.as_ref().is_ok_and(dialect.is_caller);
    let guest = REGISTRY.iter().filter(|_| named.tools.is_none()).find_map(|target| {
        target.hook_dialect().filter(|dialect| is_caller(dialect)).map(|it| (target.id(), it))
    });
    let dialect = guest.map_or(named, |(_, dialect)| dialect);
    if guest.is_some_and(|(id, _)| line.not_for.iter().any(|host| host == id)) {
        return dialect.answer(&line.name, line.hook.event, Outcome::default());
    }
    match input.and_then(|input| decide(line, dialect, input, environment)) {
        Ok(runs) => runs.reply(line, dialect),
        Err(cause) => failure(line, dialect, &cause),
    }
}

/// A guard that gives no verdict blocks. Any other hook fails with a code that blocks nothing.
fn failure(line: &HookLine, dialect: &HookDialect, cause: &str) -> Reply {
    let name = &line.name;
    if !line.hook.is_guard() {
        return Reply {
            stderr: format!("The hook `{name}` failed: {cause}\n"),
            code: 1,
            ..Reply::default()
        };
    }
    let block =
        Some(format!("The guard `{name}` gave no verdict, so the call is blocked: {cause}"));
    dialect.answer(&line.name, line.hook.event, Outcome { block, ..Outcome::default() })
}

fn read_input() -> Result<Value, String> {
    match sent_json::read_one(std::io::stdin().lock()) {
        Ok(input) if input.is_object() => Ok(input),
        Ok(_) => Err("the host's input is not a JSON object".into()),
        Err(error) => Err(format!("the host's input is not JSON ({error})")),
    }
}

fn decide(
    line: &HookLine,
    dialect: &HookDialect,
    input: Value,
    environment: &Environment,
) -> Result<Runs, String> {
    let hook = &line.hook;
    let mut runs = Runs::new(hook);
    let Some(input) = dialect.normalized(hook.event, input, environment) else { return Ok(runs) };
    let session = Path::new(input["cwd"].as_str().unwrap_or_default());
    let scripts = || -> Result<Vec<Script>, String> {
        let folders = folder::folders_of(line, dialect, session, environment)?;
        folders.into_iter().map(|folder| Script::new(line, folder, environment)).collect()
    };
    if !hook.event.is_about_a_tool() {
        if hook.selects(input["source"].as_str().unwrap_or_default()) {
            runs.add(line, &scripts()?, &input)?;
        }
        return Ok(runs);
    }
    let servers = || {
        let root = scope::project_with_manifest(environment, &environment.working_dir);
        let engine = Engine::in_project(environment, LWC, root);
        targets::find(&line.agent).map(|target| engine.server_names(target)).unwrap_or_default()
    };
    let call = dialect.tool_call(&input, &Surroundings { environment, servers: &servers })?;
    if *hook == Hook::POLICY {
        let outcome = super::policy::guard(line, dialect, &input, call, environment)?;
        runs.blocks.extend(outcome.block);
        runs.questions.extend(outcome.ask);
        return Ok(runs);
    }
    let condition = hook.condition.as_ref().filter(|_| !dialect.has_all_of_the_contract);
    let shell = super::policy::calls::syntax_of(&call, dialect, environment.os);
    let place = super::policy::session(environment, session);
    let is_met =
        |action: &Action| condition.is_none_or(|it| condition::holds(it, action, shell, &place));
    let mut actions = selected_actions(hook, &call).filter(is_met).peekable();
    if actions.peek().is_none() {
        return Ok(runs);
    }
    let scripts = scripts()?;
    let mut hooks_input = input.clone();
    hooks_input["host_tool_name"] = call.own_name.into();
    for action in actions {
        if let Some(cause) = action.unreadable.filter(|_| hook.is_guard()) {
            return Err(format!("it cannot read this call of `{}`, as {cause}", call.own_name));
        }
        hooks_input["tool_name"] = action.tool.into();
        hooks_input["tool_input"] = action.arguments;
        runs.add(line, &scripts, &hooks_input)?;
        if hook.is_guard() && !runs.blocks.is_empty() {
            return Ok(runs);
        }
    }
    if call.is_in_contracts_words {
        return Ok(runs);
    }
    // The hook's JSON is about the call that it saw. Its `allow` must not approve another tool.
    if runs.questions.is_empty() || runs.new_arguments.is_some() {
        runs.printed = None;
    }
    if let Some(wanted) = &runs.new_arguments {
        let is_one_action = call.actions().nth(1).is_none();
        let changed = call.changed_arguments(&hooks_input["tool_input"], wanted);
        runs.new_arguments = changed.filter(|_| is_one_action);
        if runs.new_arguments.is_none() {
            runs.blocks.push(targets::cannot_change_the_call(&line.name));
        }
    }
    Ok(runs)
}

/// The actions that the hook is for. Without any, it may be for the tool under another name.
fn selected_actions<'a>(hook: &'a Hook, call: &'a ToolCall) -> impl Iterator<Item = Action> {
    let mut actions = call.actions().filter(|action| hook.selects(&action.tool)).peekable();
    // Where the host names no server, a hook for any one server must see the call.
    let is_for_a_server = hook.matcher.as_ref().is_some_and(|matcher| matcher.contains("mcp__"));
    let is_wanted =
        |name: &&String| hook.selects(name) || (is_for_a_server && name.starts_with("mcp____"));
    let other_name = actions.peek().is_none().then(|| call.other_names.iter().find(is_wanted));
    actions.chain(other_name.flatten().map(|name| call.named(name)))
}

/// What the runs of a hook for one event of the host have said so far.
struct Runs {
    deadline: Instant,
    blocks: Vec<String>,
    questions: Vec<String>,
    contexts: Vec<String>,
    new_arguments: Option<Value>,
    /// The JSON that every run has printed alike. One run's cannot speak for the others.
    printed: Option<Value>,
    has_run: bool,
    /// What the user should see of runs that failed without blocking.
    warnings: String,
}

impl Runs {
    fn new(hook: &Hook) -> Self {
        Self {
            deadline: Instant::now() + Duration::from_secs(hook.seconds()),
            blocks: Vec::new(),
            questions: Vec::new(),
            contexts: Vec::new(),
            new_arguments: None,
            printed: None,
            has_run: false,
            warnings: String::new(),
        }
    }

    fn add(&mut self, line: &HookLine, scripts: &[Script], input: &Value) -> Result<(), String> {
        for script in scripts {
            let finished = script.run(input, self.deadline)?;
            let outcome = verdict::read(line, &finished);
            if outcome.block.is_none() {
                self.warnings += &finished.warning(&line.name)?;
            }
            self.blocks.extend(outcome.block);
            self.questions.extend(outcome.ask);
            self.contexts.extend(outcome.context);
            self.new_arguments = outcome.new_arguments.or(self.new_arguments.take());
            self.printed =
                outcome.printed.filter(|it| !self.has_run || self.printed.as_ref() == Some(it));
            self.has_run = true;
        }
        Ok(())
    }

    fn reply(self, line: &HookLine, dialect: &HookDialect) -> Reply {
        let joined = |mut texts: Vec<String>| {
            texts.dedup();
            (!texts.is_empty()).then(|| texts.join("\n\n"))
        };
        let outcome = Outcome {
            block: joined(self.blocks),
            ask: joined(self.questions),
            new_arguments: self.new_arguments,
            context: joined(self.contexts),
            printed: self.printed,
        };
        if let Some(reason) = outcome.block.as_ref().filter(|_| line.hook.wakes_the_model())
            && dialect.has_all_of_the_contract
        {
            return Reply::blocking_exit(reason);
        }
        let reply = dialect.answer(&line.name, line.hook.event, outcome);
        if reply.code == 0 { Reply { stderr: self.warnings, ..reply } } else { reply }
    }
}
