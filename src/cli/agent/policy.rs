//! `lwc agent policy`: the rules that hold here, or their verdict on one call.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Error, Result, anyhow};
use clap::Args;
use serde_json::{Map, Value, json};

use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARY};
use super::selection::{Choice, select};
use crate::cli::output;
use crate::engine::{Engine, PartStatus, State};
use crate::environment::Os;
use crate::fragment::{Location, Skip, SurfaceKind};
use crate::hook::policy::{Reach, judge, session};
use crate::package::lock::LockedPart;
use crate::package::{Package, compiled_policy};
use crate::policy::{Call, Level, Rule, Syntax, Verdict};
use crate::targets::{Hold, Surfaces};

#[derive(Args)]
pub struct PolicyArgs {
    #[command(flatten)]
    call: CallArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[group(multiple = false)]
struct CallArgs {
    /// Give the verdict on this line for a shell, which is not run
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    shell: Option<String>,
    /// Give the verdict on reading this file
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// Give the verdict on editing this file
    #[arg(long, value_name = "PATH")]
    edit: Option<String>,
    /// Give the verdict on this tool, such as mcp__db__drop_table
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Give the verdict on fetching this address
    #[arg(long, value_name = "URL")]
    fetch: Option<String>,
}

impl CallArgs {
    /// The call, with the tool that would make it.
    fn call(&self, os: Os) -> Option<[Call<'_>; 2]> {
        let syntax = if os == Os::Windows { Syntax::Either } else { Syntax::Bash };
        let calls = [
            self.shell.as_deref().map(|line| (Call::Shell(line, syntax), "Bash")),
            self.read.as_deref().map(|file| (Call::Read(file), "Read")),
            self.edit.as_deref().map(|file| (Call::Edit(file), "Edit")),
            self.fetch.as_deref().map(|url| (Call::Fetch(url), "WebFetch")),
            self.tool.as_deref().map(|name| (Call::Tool(name, None), name)),
        ];
        calls.into_iter().flatten().next().map(|(call, tool)| [call, Call::Tool(tool, None)])
    }
}

pub fn run(engine: &Engine, args: &PolicyArgs) -> Result<ExitCode> {
    let (environment, folder) = (engine.environment, engine.environment.working_dir.as_path());
    let reach = Reach::of(environment, [folder]).map_err(Error::msg)?;
    // The guard blocks every call while the rules that were synced are missing.
    let project = engine.scope(Location::Local);
    let is_synced =
        |part: &LockedPart| part.surface == SurfaceKind::Policy && !part.package.is_roots();
    if engine.lock(project).is_ok_and(|lock| lock.parts.iter().any(is_synced)) {
        reach
            .require(project)
            .map_err(|cause| anyhow!("the guard blocks every call, as {cause}"))?;
    }
    rules_that_wait(engine).iter().for_each(|warning| output::warning(warning));
    let Some(calls) = args.call.call(environment.os) else {
        let (screen, document) = all_rules(engine)?;
        if args.json { output::json(&document) } else { output::styled(&screen.0) }?;
        return Ok(ExitCode::SUCCESS);
    };
    let session = session(environment, folder);
    let deeds = calls.iter().flat_map(|call| call.deeds(&session)).collect();
    let verdict = judge(&deeds, reach, &session).map_err(Error::msg)?;
    show_verdict(&verdict, args)?;
    Ok(if verdict == Verdict::Pass { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What `--json` prints of the rules.
pub fn document(engine: &Engine) -> Result<Value> {
    Ok(all_rules(engine)?.1)
}

fn show_verdict(verdict: &Verdict, args: &PolicyArgs) -> Result<()> {
    let mut screen = Screen::default();
    let document = match verdict {
        Verdict::Pass => {
            screen.line(GOOD, "pass");
            json!({"verdict": "pass", "rule": null})
        }
        Verdict::Stop { level, rule, origin } => {
            screen.put(if *level == Level::Deny { BAD } else { WARY }, level.name());
            screen.put(PLAIN, &format!("  {rule}")).line(DIM, &format!("  from {origin}"));
            json!({"verdict": level.name(), "rule": rule, "from": origin})
        }
        Verdict::Unreadable(why) => {
            screen.put(WARY, "ask").line(PLAIN, &format!("  {}", why.cause()));
            json!({"verdict": "ask", "rule": null, "cause": why.cause()})
        }
    };
    if args.json { output::json(&document) } else { output::styled(&screen.0) }
}

/// The guard goes by the compiled rules, and so does this command.
fn rules_that_wait(engine: &Engine) -> Vec<String> {
    let mut warnings = Vec::new();
    for scope in Location::BOTH.into_iter().flat_map(|location| engine.covered(location)) {
        let loaded = engine.setup(scope);
        let (Ok(site), Some(setup)) = (engine.site(scope), loaded.setup()) else {
            continue;
        };
        let compiled = compiled_policy::read(site.scope).unwrap_or_default();
        let in_force =
            |package: &Package| compiled.iter().find(|(name, _)| name == package.id.name());
        let waits =
            |it: &Package| it.unavailable.is_none() && it.policy() != in_force(it).map(|it| &it.1);
        if setup.packages.iter().filter(|it| !it.is_inherited).any(waits) {
            let file = site.display(&setup.manifest.file);
            warnings.push(format!(
                "the policy of {file} has changed, and holds only after `lwc agent sync`"
            ));
        }
    }
    warnings
}

/// The hosts that the manifests list, each with what it has of a policy at each location.
struct Hosts(BTreeMap<&'static str, Vec<InForce>>);

struct InForce {
    location: Location,
    surfaces: Rc<Surfaces>,
    /// False while any is missing, as after a rule is added to the manifest. The guard still holds.
    has_own_rules: bool,
    /// A setting keeps the host from running its hooks.
    is_switched_off: bool,
}

impl Hosts {
    fn listed(engine: &Engine) -> Self {
        let selection = select(engine, &[Choice::All], &Location::BOTH);
        let mut hosts = BTreeMap::<_, Vec<_>>::new();
        for outcome in engine.survey(&selection, &Skip::new()) {
            let ((target, scope), Ok(status)) = (outcome.selected, outcome.status) else {
                continue;
            };
            let policies = || status.parts.iter().filter(|part| part.kind == SurfaceKind::Policy);
            let is_whole = |it: &PartStatus| matches!(it.state, State::Installed | State::Outdated);
            let has_guard = |it: &PartStatus| it.state == State::Partial && !it.lacks_support;
            let has_own_rules = policies().any(is_whole);
            let is_in_force = has_own_rules || policies().any(has_guard);
            if !status.parts.is_empty() || status.state != State::Absent {
                let (location, surfaces) = (scope.location, status.surfaces);
                let places = hosts.entry(target.id()).or_default();
                let is_switched_off =
                    engine.site(scope).is_ok_and(|site| !target.guard_switches(&site).is_empty());
                let here = InForce { location, surfaces, has_own_rules, is_switched_off };
                places.extend(is_in_force.then_some(here));
            }
        }
        Self(hosts)
    }

    /// The hosts by how they hold a rule of this location. Any guard reads all rules in reach.
    fn holding(&self, rule: &Rule, level: Level, location: Location) -> BTreeMap<&str, Hold> {
        let hold = |places: &[InForce]| {
            let mut hold = Hold { by_guard: false, by_own_rule: false };
            for InForce { location: at, surfaces, has_own_rules, is_switched_off } in places {
                let Some(place) = &surfaces.get(SurfaceKind::Policy).policy else { continue };
                let here = place.hold_of(rule, level);
                hold.by_guard |= here.by_guard && !is_switched_off;
                hold.by_own_rule |= here.by_own_rule && *has_own_rules && *at == location;
            }
            hold
        };
        self.0.iter().map(|(id, places)| (*id, hold(places))).collect()
    }
}

fn words_for(hold: Hold) -> &'static str {
    match (hold.by_guard, hold.by_own_rule) {
        (true, true) => "guard and own rule",
        (true, false) => "guard",
        (false, true) => "own rule",
        (false, false) => "unguarded",
    }
}

/// For a person, and as JSON. At a monorepo's root, those of its folders are among them.
fn all_rules(engine: &Engine) -> Result<(Screen, Value)> {
    let folders = engine.folder_scopes(engine.scope(Location::Local)).into_iter();
    let starts = [&*engine.environment.working_dir].into_iter().chain(folders.map(|it| it.root));
    let reach = Reach::of(engine.environment, starts).map_err(Error::msg)?;
    let (mut screen, mut rules, mut limits) = (Screen::default(), Vec::new(), Vec::new());
    let (hosts, mut shown) = (Hosts::listed(engine), BTreeSet::new());
    for (set, scope) in
        reach.sets.iter().zip(&reach.scopes).filter(|(set, _)| shown.insert(&set.origin))
    {
        let location = scope.location;
        screen.gap();
        screen.line(BOLD, &format!("From {}", set.origin));
        for level in Level::BOTH {
            for rule in set.policy.rules(level) {
                screen.put(PLAIN, "  ").cell(DIM, level.name(), 9).line(PLAIN, &rule.text);
                let holds = hosts.holding(rule, level, location);
                let mut by_words = BTreeMap::<_, Vec<_>>::new();
                holds
                    .iter()
                    .for_each(|(id, it)| by_words.entry(words_for(*it)).or_default().push(*id));
                for (words, ids) in by_words {
                    screen.paragraph(&" ".repeat(13), &format!("{words}: {}", ids.join(", ")));
                }
                let as_json = |(id, hold): (&&str, &Hold)| {
                    (id.to_string(), json!({"guard": hold.by_guard, "own_rule": hold.by_own_rule}))
                };
                let holds: Map<_, _> = holds.iter().map(as_json).collect();
                rules.push(json!({"level": level.name(), "rule": rule.text, "from": set.origin, "hosts": holds}));
            }
        }
        for (key, patterns) in set.policy.limits() {
            screen.put(PLAIN, "  ").cell(DIM, key, 9).continue_paragraph(11, &patterns.join(", "));
            limits.push(json!({"key": key, "patterns": patterns, "from": set.origin}));
        }
    }
    if reach.sets.is_empty() {
        screen.line(
            PLAIN,
            "No policy holds here. Add `[policy]` to the manifest, and run `lwc agent sync`.",
        );
    }
    Ok((screen, json!({"rules": rules, "limits": limits, "warnings": rules_that_wait(engine)})))
}
