//! `lwc agent audit`: its arguments and its exit code. Each form of the report has a file here.

mod json;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::remedy::CommandLine;
use super::report::Form;
use super::selection::{Choice, ChoiceParser, select};
use super::stop::stop;
use super::words::Detail;
use crate::audit::{self, Finding, OuterPolicy, Report, Request};
use crate::cli::output;
use crate::edit::MAX_FILE_BYTES;
use crate::engine::Engine;
use crate::fragment::Location;
use crate::package::accepted::{Check, Level};
use crate::package::manifest::Manifest;
use crate::package::{PackageId, Part};
use crate::refusal::Refusal;
use crate::targets::Site;
use crate::text::some_of;
use crate::{regular_file, targets};

const USUAL_LOCATIONS: [Location; 2] = [Location::Local, Location::Global];

#[derive(Args)]
pub struct AuditArgs {
    /// Hosts by id [default: every host]
    #[arg(value_name = "HOST", value_delimiter = ',', value_parser = ChoiceParser)]
    hosts: Vec<Choice>,
    /// Only the user's files, or only this project's [default: all that hold here]
    #[arg(short, long)]
    location: Option<Location>,
    /// Hold the project against the `[policy]` of this manifest, which it cannot waive
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// Exit 1 for a warning too
    #[arg(long)]
    strict: bool,
    /// Let the manifest's `[audit]` accept errors too; for a project's own CI
    #[arg(long)]
    trust_accepted: bool,
    /// Show every part and every finding
    #[arg(short, long)]
    verbose: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Print the findings as SARIF 2.1.0
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

pub fn run(engine: &Engine, args: &AuditArgs) -> Result<ExitCode> {
    let form =
        Form { is_json: args.json, detail: Detail::of_flag(args.verbose), shows_diff: false };
    let wanted = args.location.map_or(USUAL_LOCATIONS.into(), |it| vec![it]);
    let sites: Vec<_> = wanted.iter().filter_map(|location| engine.site(*location).ok()).collect();
    if let (true, Err(refusal)) = (sites.is_empty(), engine.site(wanted[0])) {
        return stop(engine, CommandLine::new(engine, "audit", wanted[0]), form, refusal.into());
    }
    let policy = match args.policy.as_deref().map(|file| read_policy(engine, file)).transpose() {
        Ok(policy) => policy,
        Err(refusal) => {
            return stop(
                engine,
                CommandLine::new(engine, "audit", wanted[0]),
                form,
                refusal.into(),
            );
        }
    };
    let named = (!args.hosts.is_empty()).then(|| select(engine, &args.hosts, &wanted[..1]));
    let hosts = named.iter().flatten().map(|selected| selected.0).collect();
    let request = Request { hosts, trusts_accepted: args.trust_accepted, policy };
    let report = audit::run_with_folders(&sites, &folders_of(engine, &sites), &request);
    if args.json {
        output::json(&json::report(&report))?;
    } else if args.sarif {
        output::json(&json::sarif(&report))?;
    } else {
        output::styled(
            &text::report(&report, if args.verbose { usize::MAX } else { text::USUAL_LINES }).0,
        )?;
    }
    let has = |level| report.open(level).next().is_some();
    let fails = has(Level::Error) || args.strict && has(Level::Warning);
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// What `--json` prints with no other option.
pub fn document(engine: &Engine) -> serde_json::Value {
    let sites: Vec<_> = USUAL_LOCATIONS.iter().filter_map(|it| engine.site(*it).ok()).collect();
    json::report(&audit::run_with_folders(&sites, &folders_of(engine, &sites), &Request::default()))
}

fn folders_of<'e>(engine: &'e Engine, sites: &[Site]) -> Vec<Site<'e>> {
    let folders = sites.iter().flat_map(|site| engine.folder_scopes(site.scope));
    folders.filter_map(|folder| engine.site(folder).ok()).collect()
}

/// A file with no policy is refused: every project would pass it.
fn read_policy(engine: &Engine, file: &Path) -> Result<OuterPolicy, Refusal> {
    let bytes = regular_file::read(file, MAX_FILE_BYTES).map_err(|error| {
        Refusal::with_fix(
            file,
            format!("it cannot be read: {error}"),
            "Give `--policy` the path of a manifest",
        )
    })?;
    let manifest = Manifest::parse_of_package(file, bytes.into(), file.parent().unwrap_or(file))?;
    let policy = manifest.parts.iter().find_map(Part::policy).cloned();
    let policy =
        policy.ok_or_else(|| Refusal::with_fix(file, "it has no `[policy]`", "Add one"))?;
    Ok(OuterPolicy { policy, origin: engine.environment.display(file) })
}

/// For `add` and `update`, once the hosts' files are written: warns of what the audit finds in the
/// packages that are new or have moved and in these servers, and gives a sentence on their cost.
pub fn check_new(engine: &Engine, location: Location, servers: &[&str]) -> Option<String> {
    let setup = engine.setup(location);
    let setup = setup.setup()?;
    let hosts: Vec<_> = setup.manifest.hosts.iter().filter_map(|id| targets::find(id)).collect();
    let packages: Vec<_> =
        setup.packages.iter().filter(|it| it.is_news()).map(|it| it.id).collect();
    if hosts.is_empty() || packages.is_empty() && servers.is_empty() {
        return None;
    }
    let report =
        audit::run(&[engine.site(location).ok()?], &Request { hosts, ..Request::default() });
    let is_new = |package: Option<PackageId>| package.is_some_and(|it| packages.contains(&it));
    let is_at_a_new_server = |finding: &Finding| {
        let mut here =
            report.parts.iter().filter(|it| it.path == finding.path && it.line == finding.line);
        here.any(|part| servers.contains(&part.name.as_str()))
    };
    let open = [Level::Error, Level::Warning].into_iter().flat_map(|level| report.open(level));
    let is_brought = |finding: &&Finding| {
        is_new(finding.package)
            || is_at_a_new_server(finding)
            || finding.check == Check::OVER_BUDGET && !packages.is_empty()
    };
    let findings: Vec<_> = open.filter(is_brought).collect();
    for same in findings.chunk_by(|a, b| a.check == b.check) {
        let (first, more) = (same[0], same.len() - 1);
        let more =
            if more > 0 { format!(" `lwc agent audit` shows {more} more.") } else { String::new() };
        engine.warn(format!(
            "{}: {}:{}: {}.{more}",
            first.check.id, first.path, first.line, first.detail
        ));
    }
    cost_of(&report, is_new)
}

fn cost_of(report: &Report, is_new: impl Fn(Option<PackageId>) -> bool) -> Option<String> {
    let of_host = |cost: &audit::HostCost| {
        let tokens: usize =
            cost.shares.iter().filter(|it| is_new(it.package)).map(|it| it.tokens).sum();
        (tokens > 0).then(|| format!("{} on {}", tokens.min(cost.tokens), cost.host.id()))
    };
    let costs: Vec<_> = report.hosts.iter().filter_map(of_host).collect();
    (!costs.is_empty()).then(|| format!("Estimated tokens in every request: {}.", some_of(&costs)))
}
