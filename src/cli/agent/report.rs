//! What a command has to say, as a value. `print` turns it into text or JSON.

use std::path::Path;

use super::remedy::CommandLine;
use super::selection::{Choice, detection};
use super::words::Detail;
use crate::doctor::Diagnosis;
use crate::engine::{
    Action, Done, Engine, Note, Outcome, PartStatus, Printout, Request, State, Status,
};
use crate::fragment::{Location, SurfaceKind};
use crate::package::{PackageId, lock, manifest};
use crate::refusal::Refusal;
use crate::scope::Scope;
use crate::targets::AgentTarget;

pub struct Report<'a> {
    /// It has the warnings, the errors of no one host, and the manifest's packages.
    pub engine: &'a Engine<'a>,
    pub command: CommandLine,
    pub topic: Topic<'a>,
    pub hosts: Vec<HostReport<'a>>,
    /// Whole sentences of the command's own.
    pub notes: Vec<String>,
    /// What the user should do next, beside the hosts' own steps.
    pub further_steps: Vec<String>,
}

/// What a report is about.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    /// What the request changed, or in a dry run would.
    Changes(&'a Request),
    /// `are_named`: the user asked for these hosts, so each gets a row.
    Status {
        are_named: bool,
    },
    Diagnoses,
    /// What belongs in each file, for someone who writes the files by hand.
    Configs,
    /// The parts of the manifest at this location.
    Parts(Location),
}

/// The form that the user has asked for.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub is_json: bool,
    pub detail: Detail,
    /// A dry run shows its changes as a diff.
    pub shows_diff: bool,
}

impl<'a> Report<'a> {
    pub fn new(
        engine: &'a Engine,
        command: CommandLine,
        topic: Topic<'a>,
        outcomes: Vec<Outcome>,
    ) -> Self {
        let request = if let Topic::Changes(request) = topic { Some(request) } else { None };
        let hosts = HostReport::all(engine, outcomes, request);
        Self { engine, command, topic, hosts, notes: Vec::new(), further_steps: Vec::new() }
    }

    /// The hosts for which nothing was refused.
    pub fn done(&self) -> impl Iterator<Item = &HostReport<'a>> + Clone {
        self.hosts.iter().filter(|host| host.refusal.is_none())
    }

    /// Drops the hosts that are absent and untouched, but keeps one entry for each that was named.
    pub fn keep_installs(&mut self, named: &[Choice]) {
        let is_there = |host: &HostReport| {
            host.state() != State::Absent
                || (host.request.is_none() && host.needs_sync())
                || host.refusal.is_some()
                || !host.done.changes.is_empty()
                || !host.done.notes.is_empty()
        };
        let present = self.hosts.iter().filter(|host| is_there(host));
        let mut covered: Vec<_> = present.map(|host| host.target.id()).collect();
        self.hosts.retain(|host| {
            let id = host.target.id();
            let stands_in = named.contains(&Choice::Host(id)) && !covered.contains(&id);
            covered.extend(stands_in.then_some(id));
            stands_in || is_there(host)
        });
    }

    pub fn has_changes(&self) -> bool {
        self.hosts.iter().any(|host| !host.done.changes.is_empty())
    }
}

/// What there is to say about one install, in the words that the text and the JSON share.
pub struct HostReport<'a> {
    pub engine: &'a Engine<'a>,
    pub target: &'static dyn AgentTarget,
    pub scope: Scope,
    pub detection: Option<String>,
    /// `None` for a command that only reads.
    pub request: Option<&'a Request>,
    pub status: Option<Status>,
    pub done: Done,
    pub refusal: Option<Refusal>,
    pub diagnosis: Option<Diagnosis>,
    pub printouts: Option<Vec<Printout>>,
}

pub struct LeftOut {
    pub cause: String,
    pub fix: String,
}

impl<'a> HostReport<'a> {
    pub fn all(
        engine: &'a Engine,
        outcomes: Vec<Outcome>,
        request: Option<&'a Request>,
    ) -> Vec<Self> {
        let report = |Outcome { selected: (target, scope), status, done }| Self {
            engine,
            target,
            scope,
            detection: detection(engine, target),
            request,
            refusal: done.as_ref().err().or(status.as_ref().err()).cloned(),
            status: status.ok(),
            done: done.unwrap_or_default(),
            diagnosis: None,
            printouts: None,
        };
        let reports: Vec<_> = outcomes.into_iter().map(report).collect();
        let newer = reports
            .iter()
            .filter(|report| report.state() == State::Newer)
            .map(|report| report.title());
        if let Some(hosts) = newer.reduce(|a, b| format!("{a}, {b}")) {
            engine.warn(format!("a newer lwc wrote the files of {hosts}, so they were not verified and are left alone; upgrade lwc"));
        }
        reports
    }

    pub fn state(&self) -> State {
        self.status.as_ref().map_or(State::Absent, |status| status.state)
    }

    pub fn needs_sync(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.needs_sync)
    }

    fn awaits_merge(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.is_half_merged && status.is_managed)
    }

    /// For a sync: each server that the host cannot have, and a form that would work.
    pub fn left_out(&self) -> Vec<LeftOut> {
        let is_sync = self.request.is_some_and(|request| request.action == Action::Sync);
        let parts = self.status.iter().filter(|_| is_sync).flat_map(|status| &status.parts);
        let message = |part: &PartStatus| {
            // Only the manifest's own server is the team's to mend. Anything else is a note.
            let why = part
                .inexpressible
                .as_ref()
                .filter(|why| !why.is_limit && part.package == PackageId::TEAM)?;
            let (name, host, id) = (&part.name, self.target.name(), self.target.id());
            Some(LeftOut {
                cause: format!("the server `{name}` is left out: {host} {}.", why.cause),
                fix: format!("{}, or give the server a `hosts` list without `{id}`.", why.fix),
            })
        };
        parts.filter_map(message).collect()
    }

    pub fn title(&self) -> String {
        format!("{} ({})", self.target.name(), self.scope.name())
    }

    pub fn display(&self, path: &Path) -> String {
        let site = self.engine.site(self.scope);
        site.map_or_else(|_| path.display().to_string(), |site| site.display(path))
    }

    pub fn command(&self, verb: &'static str) -> CommandLine {
        // What stops a whole site is not about this host.
        let is_one_host = self.status.is_some() || matches!(verb, "install" | "uninstall");
        CommandLine {
            hosts: Vec::from_iter(is_one_host.then(|| self.target.id())),
            skip: self.request.map(|request| request.skip.clone()).unwrap_or_default(),
            is_repeated: self.request.is_some(),
            ..CommandLine::new(self.engine, verb, self.scope.location)
        }
    }

    /// The command that was refused for this host.
    pub fn refused_command(&self, refusal: &Refusal) -> CommandLine {
        // A lock that has been deleted comes back only by a command that writes.
        let unasked = if refusal.is_about(lock::PATH) { "refresh" } else { "status" };
        self.command(self.request.map_or(unasked, |request| verb(request.action)))
    }

    /// The file and the cause, for a refusal or a conflict.
    pub fn error(&self) -> Option<String> {
        let conflict =
            || self.status.as_ref()?.conflict.as_ref().filter(|_| self.request.is_none());
        let refusal = self.refusal.as_ref().or_else(conflict);
        let sentences = self.left_out().into_iter().map(|it| format!("{} {}", it.cause, it.fix));
        let left_out = || sentences.reduce(|a, b| format!("{a} {b}"));
        refusal.map(|refusal| refusal.describe(self.engine.environment)).or_else(left_out)
    }

    /// What gets a refused command through, or brings the install back to `installed`.
    pub fn mend(&self) -> Option<String> {
        let is_managed = self.status.as_ref().is_some_and(|status| status.is_managed);
        let usual = match (self.needs_sync(), is_managed) {
            (true, _) => "sync",
            (false, true) => "refresh",
            (false, false) => "install",
        };
        let environment = self.engine.environment;
        if let Some(refusal) = &self.refusal {
            return Some(self.refused_command(refusal).remedy(refusal, environment));
        }
        match &self.status.as_ref()?.conflict {
            Some(conflict) => {
                let verb = if conflict.is_about(manifest::PATH) { "sync" } else { usual };
                Some(self.command(verb).remedy(conflict, environment))
            }
            None if self.awaits_merge() => {
                let command = CommandLine::new(self.engine, usual, self.scope.location);
                Some(format!("The lock has conflict markers. Run `{command}`."))
            }
            None => (!self.state().is_sound()).then(|| format!("Run `{}`.", self.command(usual))),
        }
    }

    /// The host's own steps: trust, approval, text to paste.
    pub fn manual_steps(&self) -> Vec<String> {
        self.steps_for(|_| true)
    }

    fn steps_for(&self, is_meant: impl Fn(SurfaceKind) -> bool) -> Vec<String> {
        let mut steps = Vec::new();
        let Some(status) = &self.status else { return steps };
        let is_skipped = |kind| match self.request {
            Some(request) if request.action == Action::Install => request.skip.contains(&kind),
            _ => {
                let is_teams = |part: &PartStatus| part.kind == kind && part.is_due;
                status.skipped.contains(&kind) && !status.parts.iter().any(is_teams)
            }
        };
        let is_used = |kind| {
            SurfaceKind::OWN.contains(&kind)
                || status.parts.iter().any(|part| part.kind == kind && part.is_due)
        };
        for (_, surface) in status
            .surfaces
            .iter()
            .filter(|(kind, _)| is_meant(*kind) && is_used(*kind) && !is_skipped(*kind))
        {
            for step in &surface.steps {
                if !steps.contains(step) {
                    steps.push(step.clone());
                }
            }
        }
        steps.extend_from_slice(&status.warnings);
        steps
    }

    pub fn next_steps(&self) -> Vec<String> {
        if let Some(diagnosis) = &self.diagnosis {
            return diagnosis.checks.iter().filter_map(|check| check.fix.clone()).collect();
        }
        let Some(request) = self.request.filter(|_| self.refusal.is_none()) else {
            return match self.mend() {
                Some(_)
                    if self.refusal.is_none()
                        && self.state() == State::Absent
                        && !self.needs_sync()
                        && self.detection.is_none() =>
                {
                    Vec::new()
                }
                Some(mend) => vec![mend],
                None => self.manual_steps(),
            };
        };
        let has_changed = self.needs_restart() && !request.dry_run;
        let restart = has_changed.then(|| format!("Restart {}.", self.target.name()));
        restart.into_iter().chain(self.steps_after_writing(request)).collect()
    }

    /// No host reads the lock or the manifest.
    pub fn needs_restart(&self) -> bool {
        self.done.changes.iter().any(|change| {
            !change.path.ends_with(lock::PATH) && !change.path.ends_with(manifest::PATH)
        })
    }

    /// A host asks again for trust in what a refresh has changed.
    pub fn steps_after_writing(&self, request: &Request) -> Vec<String> {
        match request.action {
            Action::Install => self.manual_steps(),
            Action::Refresh | Action::Sync
                if !self.done.changes.is_empty() && self.state() != State::Absent =>
            {
                // A new Skill is no reason to approve the servers again.
                let touched: Vec<_> =
                    self.done.things.keys().map(|thing| (thing.package, thing.surface)).collect();
                self.steps_for(|kind| {
                    touched
                        .iter()
                        .any(|(package, surface)| *package == PackageId::LWC || *surface == kind)
                })
            }
            Action::Refresh | Action::Sync | Action::Uninstall => Vec::new(),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let notes = self.done.notes.iter().map(|note| self.sentence(note));
        notes.chain(self.other_profiles()).collect()
    }

    pub fn sentence(&self, note: &Note) -> String {
        let is_dry = self.request.is_some_and(|request| request.dry_run);
        let entry = |part: &Option<String>| {
            part.as_ref().map_or("lwc's entry".into(), |name| format!("`{name}`"))
        };
        match note {
            Note::Found(file, part) => {
                format!(
                    "{} already had {}, so uninstall will leave it.",
                    self.display(file),
                    entry(part)
                )
            }
            Note::LeftAsFound(file, part) => format!(
                "Left {} in {}: it was there before the install. `--force` removes it.",
                entry(part),
                self.display(file)
            ),
            Note::Shared(file, targets) => {
                format!("Kept in {} for {}.", self.display(file), targets.join(", "))
            }
            Note::BackedUp { file, backup } => {
                let verb = if is_dry { "Would save" } else { "Saved" };
                format!(
                    "{verb} a backup of {}, which may have had more than lwc wrote there: {}",
                    self.display(file),
                    backup.display()
                )
            }
            Note::Loss(loss) => Detail::Verbose.loss(loss, &[self.target.name()]),
            Note::Advice(text) => text.clone(),
        }
    }

    pub fn other_profiles(&self) -> impl Iterator<Item = String> {
        let profiles = self.status.iter().flat_map(|status| &status.other_profiles);
        profiles.map(|folder| {
            format!(
                "{} has an install too, from when it was the host's config folder.",
                self.display(folder)
            )
        })
    }
}

pub fn verb(action: Action) -> &'static str {
    match action {
        Action::Install => "install",
        Action::Refresh => "refresh",
        Action::Uninstall => "uninstall",
        Action::Sync => "sync",
    }
}
