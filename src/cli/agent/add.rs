//! `lwc agent add`: a package, a server or hosts go into the manifest, and are synced.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;

use super::add_package::{self, Added};
use super::add_server;
use super::edit_args::AddArgs;
use super::edited::{self, Edit, Subject};
use super::picker;
use super::remedy::CommandLine;
use super::selection::{Choice, select};
use super::stop::{Stop, stop};
use crate::engine::{Action, Engine, ManifestDraft, Request};
use crate::supply::Fetching;
use crate::targets::REGISTRY;

pub fn run(engine: &Engine, args: &AddArgs) -> Result<ExitCode> {
    *engine.supplier.fetching.borrow_mut() = Fetching::Anew(BTreeSet::new());
    if args.list {
        return match add_package::list(engine, args) {
            Ok(listing) => listing.print(args.options.json).map(|()| ExitCode::SUCCESS),
            Err(cause) => stop(
                engine,
                CommandLine::new(engine, "add", args.options.location()),
                args.options.form(),
                cause,
            ),
        };
    }
    edited::sync(engine, "add", &args.options, edit(engine, args))
}

fn edit<'e>(engine: &'e Engine<'e>, args: &AddArgs) -> std::result::Result<Edit<'e>, Stop> {
    let mut edit = Edit::new(ManifestDraft::open(engine, args.options.location())?);
    add_hosts(engine, args, &mut edit)?;
    if args.no_lwc {
        edit.draft.set(&["lwc"], false.into())?;
    }
    add_server::add(engine, args, &mut edit)?;
    if let Some(source) = args.package_source() {
        let Added { names, is_several } = add_package::add(engine, args, source, &mut edit.draft)?;
        if is_several {
            add_package::leave_out_clashes(engine, args, &names, &mut edit)?;
        }
        edit.agreed.extend(names.iter().map(|name| (*name, args.allow.iter().copied().collect())));
        edit.subjects.extend(names.into_iter().map(Subject::Package));
    }
    Ok(edit)
}

/// A new manifest takes its hosts as `install` does: named, ticked, or with `--yes` those found.
fn add_hosts(engine: &Engine, args: &AddArgs, edit: &mut Edit) -> std::result::Result<(), Stop> {
    let (manifest, location) = (edit.draft.parsed()?, args.options.location());
    let needs_hosts = manifest.hosts.is_empty() || (edit.draft.is_new() && args.options.yes);
    let selection = if !args.host.is_empty() || !needs_hosts {
        select(engine, &args.host, &[location])
    } else if args.options.yes {
        select(engine, &[Choice::Detected], &[location])
    } else if picker::is_possible() {
        picker::pick(engine, &Request::new(Action::Install), Some(location), false)?
            .ok_or(Stop::BackedOut)?
    } else {
        Vec::new()
    };
    if manifest.hosts.is_empty() && selection.is_empty() {
        let cause = if args.options.yes {
            "no host was found here"
        } else {
            "no host is named, and there is no terminal to ask on"
        };
        let example = REGISTRY[0].id();
        return Err(Stop::Usage(format!(
            "{cause}\n  Name one, as in `--host {example}`, or pass `--yes` for those found here."
        )));
    }
    for (target, _) in selection.into_iter().filter(|(target, _)| !manifest.lists(target.id())) {
        edit.draft.add_item("hosts", target.id())?;
        edit.subjects.push(Subject::Host(target.id()));
    }
    Ok(())
}
