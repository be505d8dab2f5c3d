//! Runs what a host would run, and asks the host itself where it can be asked. Only the host's own
//! word makes an install `loaded`.

mod http;
mod inquiry;
mod mcp_client;
mod own_commands;
mod process;
mod proxy;
mod team_servers;
mod verdicts;

use std::path::Path;

use crate::engine::{self, State, Status};
use crate::fragment::{PROGRAM, SurfaceKind};
use crate::platform;
use crate::targets::{AgentTarget, Inquiry, Site};
use inquiry::ask_host;
use team_servers::TeamServers;
pub use verdicts::{Check, Diagnosis, Grade, HostCheck};

pub struct Doctor {
    team_servers: TeamServers,
}

impl Doctor {
    /// `starts_servers`: the user has agreed to run what the manifest names.
    pub fn new(starts_servers: bool) -> Self {
        Self { team_servers: TeamServers::new(starts_servers) }
    }

    /// `mend` is the step that brings the files back to `installed`.
    pub fn diagnose(
        &mut self,
        target: &dyn AgentTarget,
        site: &Site,
        status: &Status,
        mend: Option<String>,
    ) -> Diagnosis {
        let mut checks = vec![check_files(site, status, mend)];
        if status.state != State::Absent {
            checks.extend(check_own_commands(target, site, status));
            checks.extend(
                engine::obstacles(target, site, status)
                    .into_iter()
                    .map(|obstacle| Check::obstacle("settings", obstacle)),
            );
            checks.extend(check_start_folder(target, site, status));
            checks.extend(self.team_servers.check(site, status));
            checks.push(ask_host(target, site, status, self.team_servers.may_start));
        }
        let any = |grade| checks.iter().any(|check| check.grade == grade);
        let host_check = match checks.last() {
            _ if any(Grade::Failed) => HostCheck::Failed,
            _ if any(Grade::NeedsApproval) && host_is_here(target, site) => {
                HostCheck::NeedsApproval
            }
            Some(Check { name: "host", grade: Grade::Ok, .. }) => HostCheck::Loaded,
            _ => HostCheck::Unavailable,
        };
        Diagnosis { host_check, checks }
    }
}

/// For a doctor that runs below the project's root, where the user may start the host too.
fn check_start_folder(target: &dyn AgentTarget, site: &Site, status: &Status) -> Option<Check> {
    let here = platform::canonicalize(&site.environment.working_dir).ok()?;
    let below = here.strip_prefix(site.root).ok().filter(|_| here != site.root)?;
    let cause = engine::guards_lost_in_subfolders(target, site, status)?;
    let detail = format!("{cause} In {} it runs none", below.display());
    let fix = "Start it in the project's root, or list this folder under `folders`.";
    Some(Check { fix: Some(fix.into()), ..Check::new("guards", Grade::Skipped, detail) })
}

/// Config folders prove nothing here: the install has made them.
fn host_is_here(target: &dyn AgentTarget, site: &Site) -> bool {
    let program = match target.inquiry(&site.at_home()) {
        Inquiry::Run { program, .. } => program,
        Inquiry::Skip(_) => target.id(),
    };
    site.environment.find_program(program).is_some()
}

fn check_files(site: &Site, status: &Status, mend: Option<String>) -> Check {
    let Some(mend) = mend else {
        return match status.state {
            State::Newer => Check::new("files", Grade::Skipped, "written by a newer lwc"),
            _ => Check::new("files", Grade::Ok, "every fragment is in place"),
        };
    };
    let faults = status
        .fragments
        .iter()
        .filter(|(placed, state)| !state.is_sound() && !status.skipped.contains(&placed.surface));
    let faults = faults.map(|(placed, state)| {
        let fault = if *state == State::Absent { "missing" } else { state.name() };
        format!("{} {fault} in {}", placed.surface.name(), site.display(&placed.path))
    });
    let parts = status.parts.iter().filter(|part| part.is_due && !part.state.is_sound());
    let faults = faults.chain(
        parts.map(|part| format!("{} `{}` is {}", part.kind_name(), part.name, part.state.name())),
    );
    let detail = match (&status.conflict, status.state) {
        (Some(refusal), _) => refusal.describe(site.environment),
        (None, State::Absent) => "not installed".into(),
        (None, State::Outdated) if !status.needs_sync => "written by an earlier lwc".into(),
        (None, _) => crate::text::some_of(&faults.collect::<Vec<_>>()),
    };
    Check::failed("files", detail, mend)
}

fn is_written(status: &Status, kind: SurfaceKind) -> bool {
    !status.skipped.contains(&kind)
        && status.fragments.iter().any(|(placed, _)| placed.surface == kind)
}

fn check_own_commands(target: &dyn AgentTarget, site: &Site, status: &Status) -> Vec<Check> {
    // A team's hooks need lwc on PATH too. Doctor runs none of them.
    let has_hooks = status.parts.iter().any(|part| part.kind == SurfaceKind::Hooks && part.is_due);
    if !has_hooks && SurfaceKind::OWN.iter().all(|kind| status.skipped.contains(kind)) {
        return Vec::new();
    }
    let command = status.command.as_deref().unwrap_or(PROGRAM);
    let this_program = std::env::current_exe().unwrap_or_default();
    let folder = this_program.parent().unwrap_or(Path::new("")).display();
    let Some(program) = site.environment.find_program(command) else {
        if site.stage().is_some() {
            let cause = format!("`{command}` is needed only on the machine that gets these files");
            return vec![Check::new("path", Grade::Skipped, cause)];
        } else if command != PROGRAM {
            let fix = "Put lwc there, or give its path with `--command`.";
            return vec![Check::failed("path", format!("`{command}` is not there"), fix)];
        }
        let fix = format!("Add {folder} to the PATH that {} starts with.", target.name());
        return vec![Check::failed("path", format!("no `{command}` on PATH"), fix)];
    };
    let is_this_one =
        platform::canonicalize(&program).ok() == platform::canonicalize(&this_program).ok();
    let found = format!(
        "`{command}` is {}{}",
        site.environment.display(&program),
        if is_this_one { "" } else { ", not the one that runs now" }
    );
    let judged = |check, success: &str, result: anyhow::Result<()>| match result {
        Ok(()) => Check::new(check, Grade::Ok, success),
        Err(error) if is_this_one => Check::failed(
            check,
            format!("{error:#}"),
            "Run the command by hand to see its message.",
        ),
        Err(error) => Check::failed(
            check,
            format!("{error:#}"),
            format!("Put {folder} first on PATH: another program may be named `{command}`."),
        ),
    };
    let mut checks = vec![Check::new("path", Grade::Ok, found)];
    let surfaces = &status.surfaces;
    if is_written(status, SurfaceKind::Mcp) {
        let success = format!("starts, lists {} and answers a call", site.lwc.tool);
        checks.push(judged(
            "server",
            &success,
            own_commands::try_server(&program, site, surfaces.get(SurfaceKind::Mcp)),
        ));
    }
    if is_written(status, SurfaceKind::Lifecycle) {
        let result =
            own_commands::try_hook(&program, site, target, surfaces.get(SurfaceKind::Lifecycle));
        checks.push(judged("hook", "answers in the host's envelope", result));
    }
    checks
}
