//! `lwc agent policy`: the rules that hold here, or their verdict on one call.

use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::Args;
use serde_json::json;

use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARY};
use crate::cli::output;
use crate::environment::{Environment, Os};
use crate::hook::policy::{Reach, judge, session};
use crate::policy::{Call, Level, Syntax, Verdict};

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

pub fn run(args: &PolicyArgs, environment: &Environment) -> Result<ExitCode> {
    let folder = environment.working_dir.as_path();
    let reach = Reach::of(environment, [folder]).map_err(Error::msg)?;
    let Some(calls) = args.call.call(environment.os) else {
        show_rules(&reach, args)?;
        return Ok(ExitCode::SUCCESS);
    };
    let session = session(environment, folder);
    let deeds = calls.iter().flat_map(|call| call.deeds(&session)).collect();
    let verdict =
        if reach.sets.is_empty() { Verdict::Pass } else { judge(&deeds, reach, &session) };
    show_verdict(&verdict, args)?;
    Ok(if verdict == Verdict::Pass { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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

fn show_rules(reach: &Reach, args: &PolicyArgs) -> Result<()> {
    let (mut screen, mut rules) = (Screen::default(), Vec::new());
    for set in &reach.sets {
        screen.gap();
        screen.line(BOLD, &format!("From {}", set.origin));
        for level in Level::BOTH {
            for rule in set.policy.rules(level) {
                screen.put(PLAIN, "  ").cell(DIM, level.name(), 9).line(PLAIN, &rule.text);
                rules.push(json!({"level": level.name(), "rule": rule.text, "from": set.origin}));
            }
        }
    }
    if reach.sets.is_empty() {
        screen.line(PLAIN, "No policy holds here.");
    }
    if args.json { output::json(&json!({"rules": rules})) } else { output::styled(&screen.0) }
}
