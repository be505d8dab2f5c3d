//! Where a host keeps a team's hooks, and how it spells an entry. Every entry starts
//! `lwc agent hook`, for every tool: lwc picks the calls, as hosts' matchers differ too much.

mod arguments;
mod call;
mod input;
mod once;
mod patch;
pub mod reply;
mod users;

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::bridge;
use super::dialect::Inexpressible;
use super::reading::Placement;
use super::site::Site;
use super::tool_names::ToolNames;
use crate::fragment::{Format, PROGRAM};
use crate::package::PackageId;
use crate::package::builtin::command_line;
use crate::package::hook::{Event, Hook, HookLine, NativeHook};
use crate::scope::Scope;
use crate::text::with_slashes;
pub use call::{Action, ToolCall};
pub use input::{Surroundings, native_path};
use reply::{Outcome, Reply};

/// Where a user of Windows has told Claude Code that Git's bash is.
pub const GIT_BASH_VARIABLE: &str = "CLAUDE_CODE_GIT_BASH_PATH";

/// The host waits this much longer than lwc, so that it is lwc that ends a guard, and blocks.
const GRACE_SECONDS: u64 = 10;
const BRIDGE_PREFIX: &str = "lwc-hook.";

pub struct HookDialect {
    /// The host's names, in the order of `Event::ALL`. Empty where it has no such event.
    pub events: [&'static str; 5],
    /// `None` where the host speaks the contract itself.
    pub tools: Option<&'static ToolNames>,
    /// Contract's names, each with the host's further tools that do such work, between spaces.
    /// Unlike `tools`, these are never named in a subagent's limit.
    pub more_tools: &'static [(&'static str, &'static str)],
    /// The host's tools that neither run a command nor read or change the user's files, between
    /// spaces. A tool that is in none of the three lists is classed by its arguments.
    pub classless_tools: &'static str,
    /// Whether it calls a server's tool `TOOL_SERVER`, an order that `tools` cannot give.
    pub names_the_server_last: bool,
    /// The host's names for the arguments of its shell and file tools, each with the contract's.
    pub arguments: &'static [(&'static str, &'static str)],
    /// Moves what the host's input has elsewhere to the contract's keys. It leaves `null` if the
    /// contract has no such event.
    pub normalize: fn(&mut Value),
    /// The variable in which the host names its project.
    pub root_variable: Option<&'static str>,
    /// Whether this host sent the input. Needed only of one that runs another host's entries.
    pub is_caller: fn(&Value) -> bool,
    /// The entry for a command line, with the seconds that the host is to wait.
    pub entry: fn(&Entry) -> Value,
    /// The most seconds that the host can be told to wait.
    pub max_seconds: u64,
    /// Gives one of the user's entries the contract's keys.
    pub normalize_entry: fn(&mut Map<String, Value>),
    /// Whether a guard can have the host ask the user, or change a call's arguments.
    pub meets_conditions: bool,
    /// Whether a question about the call in this input is sure to reach a person. In some modes a
    /// host approves it by itself.
    pub asks_the_user: fn(&Value) -> bool,
    /// The contract is this host's own, so it has every event, type and key, such as `if` and `async`.
    pub has_all_of_the_contract: bool,
    /// Reached through `answer`.
    pub reply: fn(Event, &Outcome) -> Reply,
}

/// What an entry is made of.
pub struct Entry<'a> {
    pub name: &'a str,
    /// The host's name for it.
    pub event: &'a str,
    pub line: String,
    pub is_guard: bool,
    pub seconds: u64,
}

impl Entry<'_> {
    /// For a host to which 2 means "block". Without lwc, a guard blocks and no other hook does.
    pub fn line_with_fallback(&self) -> String {
        format!("{} || exit {}", self.line, if self.is_guard { 2 } else { 1 })
    }
}

impl HookDialect {
    pub const COMMON: Self = Self {
        events: Event::CONTRACT_NAMES,
        tools: None,
        more_tools: &[],
        classless_tools: "",
        names_the_server_last: false,
        arguments: &[],
        normalize: |_| {},
        root_variable: None,
        is_caller: |_| false,
        entry: |entry| json!({"type": "command", "command": entry.line_with_fallback(), "timeout": entry.seconds}),
        max_seconds: u64::MAX,
        normalize_entry: |_| {},
        meets_conditions: false,
        asks_the_user: |_| false,
        has_all_of_the_contract: false,
        reply: reply::common,
    };

    /// For a host that lwc's JavaScript reaches, which sends the contract's keys.
    pub const BRIDGED: Self = Self { reply: reply::for_bridge, ..Self::COMMON };
}

#[derive(Clone)]
pub enum Layout {
    /// Under these keys, a list for each event, of groups that each have a list `hooks`.
    Groups(&'static [&'static str]),
    /// Under `hooks`, a list for each event, in a file that has a `version`.
    Lists,
    /// The same without a `version`.
    BareLists,
    /// One list `hooks`, whose entries name their event under this key.
    OneList(&'static str),
    /// A folder with one file of this JavaScript for each hook.
    Bridges(&'static str),
}

/// A host's place for hooks.
#[derive(Clone)]
pub struct Hooks {
    /// The host that entries name. Hosts that run each other's entries share one.
    pub agent: &'static str,
    pub dialect: &'static HookDialect,
    pub path: PathBuf,
    format: Format,
    layout: Layout,
    /// Further files in the same form, where the user may have hooks.
    pub other_files: Vec<PathBuf>,
    /// Another host's file, whose hooks this one runs too.
    pub also_runs: Option<AlsoRuns>,
    /// Settings without which the host would let a user switch these hooks off.
    pub locks: Vec<Placement>,
    /// For a folder of bridges that the host does not look into: the config that must list each.
    pub listed_in: Option<PathBuf>,
    program: String,
    scope: Scope,
}

#[derive(Clone)]
pub struct AlsoRuns {
    pub path: PathBuf,
    /// False where that depends on a setting.
    pub is_certain: bool,
}

impl AlsoRuns {
    /// For a host that runs Claude Code's hooks unless the user has switched that off.
    pub fn claudes_settings(site: &Site) -> Self {
        let name = if site.is_personal() { "settings.local.json" } else { "settings.json" };
        Self { path: site.root.join(".claude").join(name), is_certain: false }
    }
}

fn add_contracts_keys(value: &mut Value, entry: &Entry, hook: &Hook) {
    if let Some(condition) = &hook.condition {
        value["if"] = condition.as_str().into();
    }
    for (key, setting) in &hook.waiting {
        value[key] = setting.clone();
    }
    // The usual fallback would hide the exit code by which the hook wakes the model.
    if hook.wakes_the_model() {
        value["command"] = entry.line.as_str().into();
    }
}

fn bridge_stem(line: &HookLine) -> String {
    // Doubled dots keep `a.b/c` apart from `a/b.c`.
    format!("{BRIDGE_PREFIX}{}", line.name.replace('.', "..").replace('/', "."))
}

impl Hooks {
    pub fn new(
        agent: &'static str,
        site: &Site,
        (path, format): (PathBuf, Format),
        layout: Layout,
        dialect: &'static HookDialect,
    ) -> Self {
        let (program, scope) = (site.lwc.command.into(), site.scope);
        let (other_files, also_runs) = (Vec::new(), None);
        Self {
            agent,
            dialect,
            path,
            format,
            layout,
            other_files,
            also_runs,
            locks: Vec::new(),
            listed_in: None,
            program,
            scope,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.layout, Layout::Bridges(_))
    }

    /// What the host needs beside this entry.
    pub fn supports(&self, entry: &Placement) -> Vec<Placement> {
        let version = Placement {
            path: self.path.clone(),
            fragment: self.format.required(&["version"], json!(1)),
        };
        let listing = self.listed_in.as_ref().map(|config| {
            let file = with_slashes(&self.scope.installed_path(&entry.path));
            let url = format!("file:///{}", file.trim_start_matches('/').replace(' ', "%20"));
            Placement {
                path: config.clone(),
                fragment: self.format.item(&["plugin"], &url, json!(url)),
            }
        });
        let version = matches!(self.layout, Layout::Lists).then_some(version);
        version.into_iter().chain(listing).chain(self.locks.clone()).collect()
    }

    /// `not_for` are the hosts that run this entry too, and have one of their own.
    pub fn entry(
        &self,
        package: PackageId,
        name: &str,
        hook: &Hook,
        not_for: Vec<String>,
    ) -> Result<Placement, Inexpressible> {
        let event = self.dialect.events[hook.event as usize];
        if event.is_empty() {
            let cause = format!("has no event like `{}` that lwc can use", hook.event.name());
            return Err(Inexpressible::limit(cause, "Give the hook a `hosts` list without it"));
        }
        let mut hook = hook.clone();
        if hook.is_async() && !self.dialect.has_all_of_the_contract {
            // Its author has not meant it to hold a call up, let alone to block one.
            if hook.is_guard() {
                hook.command = format!("{{ {}\n}} <&0 >/dev/null 2>&1 &", hook.command);
            }
            hook.waiting.clear();
        }
        let most = self.dialect.max_seconds - GRACE_SECONDS;
        hook.timeout = hook.timeout.map(|seconds| seconds.min(most));
        let (is_guard, seconds) = (hook.is_guard(), hook.seconds() + GRACE_SECONDS);
        let name = format!("{}/{name}", package.name());
        let levels_up = if package.is_roots() { self.scope.depth() } else { 0 };
        let line = HookLine {
            name,
            agent: self.agent.into(),
            location: self.scope.location,
            levels_up,
            hook,
            not_for,
        };
        let words = command_line(&self.program, &line.args().join(" "));
        let entry = Entry { name: &line.name, event, line: words, is_guard, seconds };
        let (mut value, signature) = ((self.dialect.entry)(&entry), line.signature());
        if self.dialect.has_all_of_the_contract {
            add_contracts_keys(&mut value, &entry, &line.hook);
        }
        let fragment = match self.layout {
            Layout::Groups(keys) => {
                self.format.grouped_item(&[keys, &[event]].concat(), "hooks", &signature, value)
            }
            Layout::Lists | Layout::BareLists => {
                self.format.item(&["hooks", event], &signature, value)
            }
            Layout::OneList(_) => self.format.item(&["hooks"], &signature, value),
            Layout::Bridges(bridge) => return Ok(self.bridge(bridge, &line, seconds)),
        };
        Ok(Placement { path: self.path.clone(), fragment })
    }

    /// The hook's own group, as its plugin has it. The label tells it from the user's entries.
    pub fn native_entry(
        &self,
        package: PackageId,
        name: &str,
        hook: &NativeHook,
    ) -> Result<Placement, Inexpressible> {
        if !self.dialect.has_all_of_the_contract {
            let kind = hook.entry.get("type").and_then(Value::as_str).filter(|it| *it != "command");
            let cause = match kind {
                Some(kind) => format!("has no hooks of the type `{kind}`"),
                None => format!("has no event like `{}` that lwc can use", hook.event),
            };
            return Err(Inexpressible::limit(cause, "Leave it as it is"));
        }
        let signature = format!("{PROGRAM}: {}/{name}", package.name());
        let mut entry = hook.entry.clone();
        let own = entry.get("statusMessage").and_then(Value::as_str).unwrap_or_default();
        entry.insert("statusMessage".into(), format!("{signature} {own}").trim_end().into());
        let mut group =
            Map::from_iter(hook.matcher.clone().map(|it| ("matcher".into(), it.into())));
        group.insert("hooks".into(), json!([entry]));
        let fragment = self.format.item(&["hooks", &hook.event], &signature, group.into());
        Ok(Placement { path: self.path.clone(), fragment })
    }

    fn bridge(&self, bridge: &str, line: &HookLine, seconds: u64) -> Placement {
        let stem = bridge_stem(line);
        let names = json!({
            "id": format!("{stem}.{}", self.scope.location.name()),
            "event": line.hook.event.name(),
            "command": self.program,
            "args": line.args(),
            "limitMs": seconds * 1000,
        });
        let fragment = bridge::team_hook(&names, bridge);
        Placement { path: self.path.join(format!("{stem}.js")), fragment }
    }

    /// Whether this place has the entry that is made of this line.
    pub fn has_entry(&self, site: &Site, line: &HookLine) -> bool {
        let bridge = self.path.join(format!("{}.js", bridge_stem(line)));
        let text = site.text(if self.is_folder() { &bridge } else { &self.path });
        // An entry's words have only these characters, so they are found in a file of any format.
        let is_in_a_word = |c: char| c.is_ascii_alphanumeric() || "/._-+%".contains(c);
        let words: Vec<_> = text.split(|c| !is_in_a_word(c)).filter(|it| !it.is_empty()).collect();
        let wanted = line.args();
        words.windows(wanted.len()).any(|found| found == wanted)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let others = self.other_files.iter().filter(|file| **file != self.path);
        [&self.path].into_iter().chain(others).filter(|_| !self.is_folder())
    }

    /// The files that hold guards here.
    pub fn files_of_guards(&self, site: &Site) -> Vec<PathBuf> {
        let is_ours = |file: &PathBuf| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(BRIDGE_PREFIX))
        };
        let bridges = self.is_folder().then(|| site.list(&self.path)).into_iter().flatten();
        self.files().cloned().chain(bridges.filter(is_ours)).collect()
    }

    /// The top-level keys of the file that hold hooks.
    pub fn top_keys(&self) -> Vec<&'static str> {
        match self.layout {
            Layout::Groups([]) => self.dialect.events.into(),
            _ => vec!["hooks", "version"],
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }
}
