//! What there is to say about one install, in the words that the text and the JSON share.

use std::path::Path;

use super::selection::detection;
use crate::doctor::Diagnosis;
use crate::engine::{
    Action, Change, Done, Engine, Note, Outcome, PartStatus, Request, State, Status,
};
use crate::environment::Environment;
use crate::fragment::{Location, SurfaceKind};
use crate::package::{PackageId, lock, manifest};
use crate::refusal::{Refusal, Remedy};
use crate::targets::AgentTarget;

pub struct HostReport<'a> {
    pub engine: &'a Engine<'a>,
    pub target: &'static dyn AgentTarget,
    pub location: Location,
    pub detection: Option<String>,
    /// `None` for a command that only reads.
    pub request: Option<&'a Request>,
    pub status: Option<Status>,
    pub done: Done,
    pub refusal: Option<Refusal>,
    pub diagnosis: Option<Diagnosis>,
}

impl<'a> HostReport<'a> {
    pub fn all(
        engine: &'a Engine,
        outcomes: Vec<Outcome>,
        request: Option<&'a Request>,
    ) -> Vec<Self> {
        let report = |Outcome { selected: (target, location), status, done }| Self {
            engine,
            target,
            location,
            detection: detection(engine, target),
            request,
            refusal: done.as_ref().err().or(status.as_ref().err()).cloned(),
            status: status.ok(),
            done: done.unwrap_or_default(),
            diagnosis: None,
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

    /// For a sync: each server that the host cannot have, and a form that would work.
    pub fn left_out(&self) -> Vec<String> {
        let is_sync = self.request.is_some_and(|request| request.action == Action::Sync);
        let parts = self.status.iter().filter(|_| is_sync).flat_map(|status| &status.parts);
        let message = |part: &PartStatus| {
            // Only the manifest's own server is the team's to mend. Anything else is a note.
            let why = part
                .inexpressible
                .as_ref()
                .filter(|why| !why.is_limit && part.package == PackageId::TEAM)?;
            Some(format!(
                "the server `{}` is left out: {} {}. {}, or give the server a `hosts` list without `{}`.",
                part.name,
                self.target.name(),
                why.cause,
                why.fix,
                self.target.id()
            ))
        };
        parts.filter_map(message).collect()
    }

    pub fn title(&self) -> String {
        format!("{} ({})", self.target.name(), self.location.name())
    }

    pub fn display(&self, path: &Path) -> String {
        let site = self.engine.site(self.location);
        site.map_or_else(|_| path.display().to_string(), |site| site.display(path))
    }

    pub fn command(&self, verb: &str) -> String {
        if verb == "sync" {
            return format!(
                "lwc agent sync{}",
                if self.location == Location::Global { " --location global" } else { "" }
            );
        }
        let covers_both = verb == "refresh";
        let location = match self.location {
            Location::Global if !covers_both => String::new(),
            location => format!(" --location {}", location.name()),
        };
        let skipped = self.request.iter().flat_map(|request| &request.skip);
        let skip = match Vec::from_iter(skipped.map(|kind| kind.name())).join(",") {
            names if names.is_empty() => names,
            names => format!(" --skip {names}"),
        };
        // What stops a whole site is not about this host.
        let is_one_host = self.status.is_some() || matches!(verb, "install" | "uninstall");
        let host = if is_one_host { format!(" {}", self.target.id()) } else { String::new() };
        format!("lwc agent {verb}{host}{location}{skip}")
    }

    /// The file and the cause, for a refusal or a conflict.
    pub fn error(&self) -> Option<String> {
        let conflict =
            || self.status.as_ref()?.conflict.as_ref().filter(|_| self.request.is_none());
        let refusal = self.refusal.as_ref().or_else(conflict);
        let left_out = || Some(self.left_out().join(" ")).filter(|text| !text.is_empty());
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
        if let Some(refusal) = &self.refusal {
            // A lock that has been deleted comes back only by a command that writes.
            let unasked = if refusal.is_about(lock::PATH) { "refresh" } else { "status" };
            let verb = self.request.map_or(unasked, |request| verb(request.action));
            return Some(self.remedy(refusal, verb));
        }
        match &self.status.as_ref()?.conflict {
            Some(conflict) if conflict.is_about(manifest::PATH) => {
                Some(self.remedy(conflict, "sync"))
            }
            Some(conflict) => Some(self.remedy(conflict, usual)),
            None => (!self.state().is_sound()).then(|| format!("Run `{}`.", self.command(usual))),
        }
    }

    fn remedy(&self, refusal: &Refusal, verb: &str) -> String {
        let by_hand = self.command(if verb == "sync" { verb } else { "install" });
        match &refusal.remedy {
            Remedy::ByHand if verb == "uninstall" => {
                format!("To see what to take out by hand, run `{by_hand} --print-config`.")
            }
            Remedy::ByHand => {
                format!(
                    "To see what to add by hand, run `{by_hand} --print-config`; `--skip` leaves a surface out."
                )
            }
            _ => remedy(
                refusal,
                self.engine.environment,
                &self.command(verb),
                if self.request.is_some() { " again" } else { "" },
            ),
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
        self.done
            .notes
            .iter()
            .map(|note| self.sentence(note))
            .chain(self.other_profiles())
            .collect()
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
            Note::Loss(loss) => loss.sentence(&[self.target.name()], false),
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

/// What gets `command` through.
pub fn remedy(refusal: &Refusal, environment: &Environment, command: &str, again: &str) -> String {
    let effect = if command.contains(" uninstall") { "remove" } else { "replace" };
    let by_force = format!("To {effect} it after a backup, run `{command} --force`.");
    match &refusal.remedy {
        Remedy::FixFile | Remedy::ByHand => format!("Fix the file, then run `{command}`{again}."),
        Remedy::First(step) if step.contains(&format!("`{command}`")) => format!("{step}."),
        Remedy::First(step) => format!("{step}, then run `{command}`{again}."),
        Remedy::Force => by_force,
        Remedy::Agree => format!(
            "Read what is shown above. To agree to it, run `{command}`{again} with `--yes`."
        ),
        Remedy::OtherRef => format!("Name one that it has, then run `{command}`{again}."),
        Remedy::MendLock => {
            // A project without a manifest has no `sync`, and only `sync` writes a pin.
            let manifest = refusal.path.as_ref().map(|file| file.with_extension("toml"));
            let verb =
                if manifest.as_ref().is_none_or(|file| file.exists()) { "sync" } else { "refresh" };
            let in_home = environment.home.as_ref().map(|home| home.join(manifest::PATH));
            let option = if manifest == in_home { " --location global" } else { "" };
            format!(
                "Run `lwc agent {verb} --force{option}` to write the lock anew with the same pins."
            )
        }
        Remedy::Rename(part) => {
            format!("To have both, add the package with `--rename {part}=NAME`. {by_force}")
        }
        Remedy::EditSource(sources) => {
            let sources: Vec<_> =
                sources.iter().map(|source| environment.display(source)).collect();
            format!("Edits belong in its source, {}. {by_force}", sources.join(" or "))
        }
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

pub fn effect(change: &Change) -> &'static str {
    match (&change.before, &change.after) {
        (None, _) => "created",
        (_, None) => "deleted",
        _ => "edited",
    }
}
