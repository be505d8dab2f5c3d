//! A hook's `if`, for the hosts that have no such key. It is read as a rule of the policy is, and
//! where that cannot tell, the hook runs.

use crate::hook::policy::calls::deeds_of_action;
use crate::policy::{Policy, Rule, RuleSet, Session, Syntax, Verdict, verdict};
use crate::targets::Action;

pub fn holds(condition: &str, action: &Action, shell: Syntax, session: &Session) -> bool {
    let deeds = deeds_of_action(action, shell, session);
    let verdict_of = |rule: &str| {
        let policy = Policy { deny: vec![Rule::parse(rule).ok()?], ..Policy::default() };
        let rules = RuleSet { policy, origin: String::new(), base: session.folder.into() };
        Some(verdict(&deeds, &[rules], session))
    };
    // A policy's `Read(.env)` also stops `cat .env`, while a hook for `Read` expects that tool.
    let (tool, pattern) = condition.split_at(condition.find('(').unwrap_or(condition.len()));
    let is_its_tool =
        verdict_of(tool).map_or(tool == action.tool, |it| matches!(it, Verdict::Stop { .. }));
    let tool_of_rules = match tool {
        "Write" | "MultiEdit" | "NotebookEdit" => "Edit",
        "Grep" | "Glob" => "Read",
        other => other,
    };
    is_its_tool
        && (pattern.is_empty()
            || action.unreadable.is_some()
            || verdict_of(&format!("{tool_of_rules}{pattern}")) != Some(Verdict::Pass))
}
