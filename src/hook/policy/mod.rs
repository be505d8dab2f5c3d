//! The guard of the policy. Its entry in a host names no rule, so a change of the rules needs no new
//! approval. From a project it reads the compiled rules and nothing else, and it runs nothing.

pub(super) mod calls;
mod reach;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::team::folder::folders_of;
use crate::common::DeniedFiles;
use crate::environment::{Environment, Os};
use crate::fragment::Location;
use crate::package::hook::HookLine;
use crate::policy::{
    self, Deed, Disk, Level, NoDisk, Pattern, RealDisk, RuleSet, Session, Verdict,
};
use crate::scope::Scope;
use crate::targets::{HookDialect, Outcome, ToolCall};
pub use reach::Reach;

/// What the guard tells a host of this call. The error is why it has no verdict.
pub fn guard(
    line: &HookLine,
    dialect: &HookDialect,
    input: &Value,
    call: ToolCall,
    environment: &Environment,
) -> Result<Outcome, String> {
    let folder = Path::new(input["cwd"].as_str().unwrap_or_default());
    let named = dialect.root_variable.and_then(|name| environment.absolute_path(name));
    let starts = [named.as_deref(), Some(&environment.working_dir), Some(folder)];
    let reach = Reach::of(environment, starts.into_iter().flatten())?;
    let own_roots = match line.location {
        Location::Global => Vec::from_iter(environment.home.clone()),
        Location::Managed => vec![Scope::managed(environment).root.into()],
        Location::Local | Location::Personal => folders_of(line, dialect, folder, environment)?,
    };
    own_roots.iter().try_for_each(|root| reach.require(Scope::new(line.location, root)))?;
    let session = session(environment, folder);
    let deeds = calls::deeds(call, dialect, &session, environment.os)?;
    let verdict = judge(&deeds, reach, &session)?;
    Ok(outcome(&verdict, if (dialect.asks_the_user)(input) { Level::Ask } else { Level::Deny }))
}

/// The files that search must leave out in these folders: it cannot ask, so also those of `ask`.
pub fn denied_files(environment: &Environment, folders: &[&Path]) -> Result<DeniedFiles, String> {
    let mut sets = Reach::of(environment, folders.iter().copied())?.sets;
    for RuleSet { policy, base, .. } in &mut sets {
        for rules in [&mut policy.deny, &mut policy.ask] {
            rules.retain(|rule| matches!(rule.pattern, Pattern::Read(_)));
        }
        *base = RealDisk.real_path(base);
    }
    if sets.iter().all(|set| set.policy.deny.is_empty() && set.policy.ask.is_empty()) {
        return Ok(DeniedFiles::default());
    }
    let home = environment.home.as_deref().map(|home| RealDisk.real_path(home));
    let ignores_case = session(environment, Path::new("")).ignores_case;
    // All paths are real ones by now, which spares each file a look at the disk.
    Ok(DeniedFiles::new(move |file| {
        let session = Session { folder: file, home: home.as_deref(), ignores_case, disk: &NoDisk };
        policy::verdict(&[Deed::Reads(file.into())].into(), &sets, &session) != Verdict::Pass
    }))
}

pub fn session<'a>(environment: &'a Environment, folder: &'a Path) -> Session<'a> {
    let (home, ignores_case) = (environment.home.as_deref(), environment.os != Os::Linux);
    Session { folder, home, ignores_case, disk: &RealDisk }
}

/// The verdict of the rules in reach, and of those by which they guard themselves.
pub fn judge(
    deeds: &BTreeSet<Deed>,
    mut reach: Reach,
    session: &Session,
) -> Result<Verdict, String> {
    reach.follow(deeds)?;
    if reach.sets.is_empty() {
        return Ok(Verdict::Pass);
    }
    // To find the hosts' files takes longer than all else, and only an edit can touch them.
    let edits = deeds.iter().any(|deed| matches!(deed, Deed::Edits(_) | Deed::Removes(_)));
    let files: Vec<PathBuf> = if edits { reach.files_of_guards() } else { Vec::new() };
    reach.sets.push(RuleSet::of_the_guard(&files));
    Ok(policy::verdict(deeds, &reach.sets, session))
}

/// `question` is what becomes of a question: it stays one only where a person will get it.
fn outcome(verdict: &Verdict, question: Level) -> Outcome {
    let (concern, advice) = match verdict {
        Verdict::Pass => return Outcome::default(),
        Verdict::Stop { level: Level::Deny, rule, origin } => {
            let reason = format!(
                "The policy denies this call, by the rule `{rule}` of {origin}. Do not look for \
                 another way to do the same. Go on without it, or tell the user what you need."
            );
            return Outcome { block: Some(reason), ..Outcome::default() };
        }
        Verdict::Stop { rule, origin, .. } => (
            format!(
                "The policy wants the user's yes for this call, by the rule `{rule}` of {origin}."
            ),
            "Do not look for another way to do the same. Leave this step to the user.",
        ),
        Verdict::Unreadable(why) => (
            format!("The policy cannot check this call, as {}.", why.cause()),
            "Write it more simply, or leave this step to the user.",
        ),
    };
    match question {
        Level::Ask => Outcome { ask: Some(concern), ..Outcome::default() },
        Level::Deny => {
            let reason = format!("{concern} Nobody can be asked here, so it is blocked. {advice}");
            Outcome { block: Some(reason), ..Outcome::default() }
        }
    }
}
