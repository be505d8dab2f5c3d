//! The command line of a team's hook, which is committed data: how it is written and read back.
//!
//! It is bare words, so that it means the same in sh, cmd and PowerShell. In a value, `+` is a
//! space, and all that a shell or a host might act on is percent-encoded.

use clap::{ArgGroup, Args};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{Event, Hook, MAX_TIMEOUT, TOOL_CLASSES, WAKES};
use crate::fragment::{Location, PROGRAM};

const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b' ').remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// These stand as comments above the shell line, and not as options. A teammate's earlier lwc would
/// refuse an option that it does not know, and a guard would then block every call.
const CONDITION_COMMENT: &str = "#lwc:if ";
const WAKES_COMMENT: &str = "#lwc:wakes";

#[derive(Args)]
#[command(group(ArgGroup::new("work").args(["run", "policy"]).requires("name")))]
pub struct HookArgs {
    /// The host that calls
    #[arg(long, value_name = "ID")]
    pub agent: String,
    /// The host's name for the event; with --run, the manifest's
    #[arg(long)]
    pub event: String,
    /// Run this shell line as a team's hook; `+` is a space, and `%XX` a byte
    #[arg(long, value_name = "LINE")]
    run: Option<String>,
    /// Hold the call against the policy
    #[arg(long)]
    policy: bool,
    /// The package and the name of that hook
    #[arg(long, value_name = "PACKAGE/NAME", requires = "work")]
    name: Option<String>,
    /// Whose hook it is: the user's, or the project's [default: local]
    #[arg(long, requires = "work")]
    location: Option<Location>,
    /// Run it in the project that is this many levels above the folder of the entry
    #[arg(long, value_name = "LEVELS", requires = "work")]
    up: Option<usize>,
    /// Only for such tools; may be repeated
    #[arg(long = "tool", requires = "run", value_parser = TOOL_CLASSES.map(|(word, _)| word))]
    tools: Vec<String>,
    /// Only for tools, or starts of a session, that match
    #[arg(long, requires = "run")]
    matcher: Option<String>,
    /// End the hook after this time
    #[arg(long, value_name = "SECONDS", requires = "run", value_parser = 1..=MAX_TIMEOUT as i64)]
    timeout: Option<i64>,
    /// The package whose folder the line knows as its plugin's root
    #[arg(long, value_name = "PACKAGE", requires = "run")]
    plugin: Option<String>,
    /// Do nothing when this host calls, as it has an entry of its own; may be repeated
    #[arg(long, value_name = "ID", requires = "work")]
    not_for: Vec<String>,
}

#[derive(Clone)]
pub struct HookLine {
    /// `PACKAGE/NAME`.
    pub name: String,
    pub agent: String,
    pub location: Location,
    /// For the root's hook in a folder's file: how many levels above that folder the root is.
    pub levels_up: usize,
    pub hook: Hook,
    /// Hosts that read this entry too, and have one of their own.
    pub not_for: Vec<String>,
}

impl HookArgs {
    /// `None` for lwc's own hook.
    pub fn line(&self) -> Result<Option<HookLine>, String> {
        let Some(name) = &self.name else { return Ok(None) };
        let Some(event) = Event::ALL.into_iter().find(|event| event.name() == self.event) else {
            return Err(format!("`{}` is not one of {}", self.event, Event::NAMES.join(", ")));
        };
        let line = self.run.as_deref().map(decode).unwrap_or_default();
        let mut rest = line.as_str();
        let mut take_comment = |lead: &str| {
            let (value, after) = rest.strip_prefix(lead)?.split_once('\n')?;
            rest = after;
            Some(value.to_string())
        };
        let condition = take_comment(CONDITION_COMMENT);
        let wakes = take_comment(WAKES_COMMENT).map(|_| (WAKES.to_string(), true.into()));
        let hook = Hook {
            event,
            condition,
            waiting: wakes.into_iter().collect(),
            tools: self.tools.clone(),
            matcher: self.matcher.as_deref().map(decode),
            command: rest.into(),
            timeout: self.timeout.map(i64::unsigned_abs),
            plugin: self.plugin.as_deref().map(decode),
        };
        Ok(Some(HookLine {
            name: decode(name),
            agent: self.agent.clone(),
            location: self.location.unwrap_or(Location::Local),
            levels_up: self.up.unwrap_or(0),
            hook,
            not_for: self.not_for.clone(),
        }))
    }
}

impl HookLine {
    /// The words that tell its entry from every other. `--name` comes first, so that the entry
    /// never passes for that of lwc's own hook.
    pub fn signature(&self) -> String {
        format!("{PROGRAM} {}", self.args()[..4].join(" "))
    }

    pub fn args(&self) -> Vec<String> {
        let hook = &self.hook;
        let mut options = vec![("name", self.name.clone()), ("agent", self.agent.clone())];
        options.push(("event", hook.event.name().into()));
        if self.location != Location::Local {
            options.push(("location", self.location.name().into()));
        }
        options.extend((self.levels_up > 0).then(|| ("up", self.levels_up.to_string())));
        options.extend(hook.tools.iter().map(|class| ("tool", class.clone())));
        options.extend(hook.matcher.clone().map(|matcher| ("matcher", matcher)));
        options.extend(hook.timeout.map(|seconds| ("timeout", seconds.to_string())));
        options.extend(hook.plugin.clone().map(|plugin| ("plugin", plugin)));
        options.extend(self.not_for.iter().map(|host| ("not-for", host.clone())));
        let is_policys = *hook == Hook::POLICY;
        let condition = hook.condition.iter().map(|rule| format!("{CONDITION_COMMENT}{rule}\n"));
        let wakes = hook.wakes_the_model().then(|| format!("{WAKES_COMMENT}\n"));
        let line = condition.chain(wakes).chain([hook.command.clone()]).collect();
        options.extend((!is_policys).then_some(("run", line)));
        let words = options.iter().flat_map(|(name, value)| [format!("--{name}"), encode(value)]);
        let words = words.chain(is_policys.then(|| "--policy".into()));
        ["agent".into(), "hook".into()].into_iter().chain(words).collect()
    }
}

/// The text with each encoded shell line in it, the word after `--run`, passed through `change`.
pub fn map_shell_lines(text: &str, change: impl Fn(&str) -> String) -> String {
    let is_encoded = |c: char| c.is_ascii_alphanumeric() || "%+/._-".contains(c);
    let mut pieces = text.split("--run");
    let mut changed = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        // In a list of arguments, quotes and a comma stand before the word.
        let from_word = piece.trim_start_matches(|c: char| c.is_whitespace() || "\"',".contains(c));
        let rest = from_word.trim_start_matches(is_encoded);
        let word = &from_word[..from_word.len() - rest.len()];
        let line = change(&decode(word));
        let word = if line == decode(word) { word.into() } else { encode(&line) };
        changed.extend(["--run", &piece[..piece.len() - from_word.len()], &word, rest]);
    }
    changed
}

fn encode(text: &str) -> String {
    let word = utf8_percent_encode(text, ENCODED).to_string().replace(' ', "+");
    // A dash would begin an option, and Git Bash rewrites a word that begins with a slash.
    match word.as_bytes().first() {
        Some(first @ (b'-' | b'/')) => format!("%{first:02X}{}", &word[1..]),
        _ => word,
    }
}

fn decode(word: &str) -> String {
    percent_decode_str(&word.replace('+', " ")).decode_utf8_lossy().into_owned()
}
