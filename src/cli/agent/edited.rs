//! What `add`, `remove` and `update` share: the edited manifest is tried first, and then written in
//! one commit with its sync. Where no host gets the change, the manifest stays as it was.

use std::process::ExitCode;

use anyhow::Result;

use super::audit;
use super::edit_args::EditOptions;
use super::print;
use super::question::{self, Agreed, Answer};
use super::remedy::CommandLine;
use super::report::{HostReport, Report, Topic};
use super::screen::wrap;
use super::selection::{Choice, select};
use super::stop::{Stop, stop};
use super::write;
use crate::engine::{Action, Engine, ManifestDraft, PartStatus, Request};
use crate::fragment::SurfaceKind;
use crate::package::{Package, PackageId};
use crate::refusal::Refusal;

pub struct Edit<'e> {
    pub draft: ManifestDraft<'e>,
    /// What is added. Some host must get one of them.
    pub subjects: Vec<Subject>,
    /// Whole sentences.
    pub notes: Vec<String>,
    pub agreed: Agreed,
}

pub enum Subject {
    Package(PackageId),
    Server(String),
    Host(&'static str),
}

impl<'e> Edit<'e> {
    pub fn new(draft: ManifestDraft<'e>) -> Self {
        Self { draft, subjects: Vec::new(), notes: Vec::new(), agreed: Agreed::new() }
    }
}

pub fn sync(
    engine: &Engine,
    verb: &'static str,
    options: &EditOptions,
    edit: std::result::Result<Edit, Stop>,
) -> Result<ExitCode> {
    let (location, form) = (options.location(), options.form());
    let command = CommandLine::new(engine, verb, location);
    let selection = select(engine, &[Choice::All], &[location]);
    let tried = edit.and_then(|edit| {
        let change = edit.draft.put_to_use();
        // A trial run only protects the manifest, which a plain `update` leaves as it is.
        let needs_a_trial =
            options.dry_run || change.before != change.after || !edit.subjects.is_empty();
        let manifest = Some(change);
        let request =
            Request { manifest, force: options.force, dry_run: true, ..Request::new(Action::Sync) };
        check_packages(engine, &edit, options)?;
        let preview = needs_a_trial.then(|| engine.run(&selection, &request)).transpose();
        let preview = preview.map_err(anyhow::Error::from)?;
        Ok((edit, request, preview))
    });
    let (edit, request, preview) = match tried {
        Ok(tried) => tried,
        Err(cause) => return stop(engine, command, form, cause),
    };
    let report_of = |request, outcomes| Report {
        notes: edit.notes.clone(),
        ..Report::new(engine, command.clone(), Topic::Changes(request), outcomes)
    };
    if let Some(preview) = preview {
        let preview = report_of(&request, preview);
        if let Err(refusal) = check_reach(engine, &preview.hosts, &edit.subjects, options) {
            print::complaints(&preview, form.detail);
            return stop(engine, command.clone(), form, refusal.into());
        } else if options.dry_run {
            return write::print_sync(&preview, &request, form);
        }
    }
    let request = Request { dry_run: false, ..request.clone() };
    let mut report = report_of(&request, engine.run(&selection, &request)?);
    let servers = edit.subjects.iter().filter_map(|subject| match subject {
        Subject::Server(name) => Some(name.as_str()),
        _ => None,
    });
    report.notes.extend(audit::check_new(engine, location, &servers.collect::<Vec<_>>()));
    write::print_sync(&report, &request, form)
}

/// A package that is asked for must be at hand.
fn check_packages(
    engine: &Engine,
    edit: &Edit,
    options: &EditOptions,
) -> std::result::Result<(), Stop> {
    let setup = engine.setup(options.location());
    let Some(setup) = setup.unless_refused()? else { return Ok(()) };
    if let Some(failure) = &setup.failure {
        return Err(failure.clone().into());
    }
    let is_subject = |package: &Package| {
        package.pin.is_none()
            || edit
                .subjects
                .iter()
                .any(|subject| matches!(subject, Subject::Package(id) if *id == package.id))
    };
    if let Some(cause) = setup
        .packages
        .iter()
        .filter(|package| is_subject(package))
        .find_map(|package| package.unavailable.clone())
    {
        return Err(cause.into());
    }
    let answer = match options {
        EditOptions { is_brief: true, .. } | EditOptions { yes: true, dry_run: false, .. } => {
            Answer::Yes
        }
        EditOptions { dry_run: true, .. } => Answer::Preview,
        _ => Answer::Ask,
    };
    question::settle(engine, options.location(), &edit.agreed, answer)
}

fn check_reach(
    engine: &Engine,
    reports: &[HostReport],
    subjects: &[Subject],
    options: &EditOptions,
) -> std::result::Result<(), Refusal> {
    let willing = || reports.iter().filter(|report| report.refusal.is_none());
    let parts = || willing().flat_map(|report| &report.status).flat_map(|status| &status.parts);
    let is_it = |subject: &Subject, part: &PartStatus| match subject {
        Subject::Package(id) => part.package == *id || part.parent.is_some(),
        Subject::Server(name) => part.kind == SurfaceKind::Mcp && part.name == *name,
        Subject::Host(_) => false,
    };
    let has_parts = subjects.iter().any(|subject| !matches!(subject, Subject::Host(_)));
    let is_reached = |subject: &Subject| match subject {
        Subject::Host(id) => !has_parts && willing().any(|report| report.target.id() == *id),
        _ => parts().any(|part| part.is_due && is_it(subject, part)),
    };
    let is_done = if subjects.is_empty() {
        reports.is_empty() || willing().next().is_some()
    } else {
        subjects.iter().any(is_reached)
    };
    if is_done {
        return Ok(());
    }
    let setup = engine.setup(options.location());
    let packages = setup.packages().iter();
    let added = packages.filter(|package| {
        subjects.iter().any(|subject| matches!(subject, Subject::Package(id) if *id == package.id))
    });
    let of_parts = parts()
        .filter(|part| subjects.iter().any(|subject| is_it(subject, part)))
        .filter_map(|part| part.note.as_ref());
    let mut reasons: Vec<_> = added
        .flat_map(|package| package.notes.iter().map(|note| &note.sentence))
        .chain(of_parts)
        .map(|reason| format!("\n  {}", wrap(reason, 2)))
        .collect();
    reasons.dedup();
    let has_refusals = reports.iter().any(|report| report.refusal.is_some());
    let (cause, fix) = if reasons.is_empty() && !has_refusals {
        ("lwc finds no part in it", "Name a folder that has Skills, a plugin or a manifest")
    } else if subjects.is_empty() {
        ("no host takes the change", "Fix what is named above")
    } else {
        ("no host would get anything of it", "Fix what is named above")
    };
    Err(Refusal::general(format!("{cause}{}", reasons.concat()), fix))
}
