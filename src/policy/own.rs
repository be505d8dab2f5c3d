//! The rules by which a policy guards itself: an agent is asked about before it changes them.

use std::path::PathBuf;

use super::command::Command;
use super::path::PathPattern;
use super::shell::options::{is_option, lists};
use super::{Pattern, Policy, Rule, RuleSet};

/// What lwc keeps in a `.lwc` folder, but for pages. Packages bring the scripts of their guards.
const OWN_FILES: [&str; 3] = ["agents.*", "policy.*", "packages"];
/// The commands of `lwc agent` that write nothing. Any other is asked about, also one to come.
const READING_COMMANDS: &str = "status list doctor audit policy launch help";
const READING_OPTIONS: &str = "--help -h --dry-run --check --print-config --list";
/// With these, `sync` still only does what the manifest and the lock say.
const PLAIN_SYNC_OPTIONS: &str = "--locked --json --verbose -v";

impl RuleSet {
    /// `files` are the rules, and the hosts' files that can switch a guard off.
    pub fn of_the_guard(files: &[PathBuf]) -> Self {
        let edit = |text: String, pattern| Rule { text, pattern: Pattern::Edit(pattern) };
        let in_any_folder = OWN_FILES.iter().filter_map(|name| {
            let pattern = PathPattern::parse(&format!("//**/.lwc/{name}")).ok()?;
            Some(edit(format!("Edit(.lwc/{name})"), pattern))
        });
        // These also keep the folders above them from being removed.
        let named = files
            .iter()
            .map(|it| edit(format!("Edit({})", it.display()), PathPattern::of_file(it)));
        let commands = Rule { text: "Bash(lwc agent *)".into(), pattern: Pattern::SetupCommand };
        let ask = in_any_folder.chain(named).chain([commands]).collect();
        let origin =
            "lwc itself, which keeps an agent from changing the policy or its guard".into();
        Self { policy: Policy { ask, ..Policy::default() }, origin, base: PathBuf::new() }
    }
}

/// Whether it is a command of `lwc agent` that writes, other than a plain `sync`.
pub fn changes_the_setup(command: &Command) -> bool {
    let [group, verb, rest @ ..] = &command.arguments[..] else { return false };
    let mut own_words = rest.iter().take_while(|word| *word != "--");
    let is_harmless = is_option(verb)
        || lists(READING_COMMANDS, verb)
        || own_words.any(|word| lists(READING_OPTIONS, word))
        || (verb == "sync" && rest.iter().all(|word| lists(PLAIN_SYNC_OPTIONS, word)));
    command.program == "lwc" && group == "agent" && !is_harmless
}
