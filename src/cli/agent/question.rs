//! Asks before a package may run or grant anything that the team has not agreed to, and before an
//! update takes away something that it has, such as a guard.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::diff;
use super::picker;
use super::screen::{BOLD, PLAIN, Screen};
use super::stop::Stop;
use crate::cli::output;
use crate::engine::Engine;
use crate::fragment::Location;
use crate::package::lock::Pin;
use crate::package::manifest::Allowance;
use crate::package::{Allowed, Package, PackageId};
use crate::refusal::{Refusal, Remedy};
use crate::regular_file;
use crate::scope::Scope;
use crate::supply::ChangedFile;
use crate::text::{one_line, some_of};

/// The changed lines of a package's scripts stand in the question while they fit in this many.
const MAX_DIFF_LINES: usize = 120;
const MAX_DIFF_BYTES: u64 = 1 << 20;

/// By package, the allowances that the command line itself has agreed to, as `add --allow` does.
pub type Agreed = BTreeMap<PackageId, BTreeSet<Allowance>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// Ask on the terminal, and without one refuse.
    Ask,
    /// `--yes` was given. The report names all that is allowed.
    Yes,
    /// Nothing will be written, so the question is only shown.
    Preview,
}

pub fn needs_a_yes(package: &Package, agreed: &Agreed) -> bool {
    let is_given = |allowance| agreed.get(&package.id).is_some_and(|all| all.contains(&allowance));
    let is_open = |allowed: &Allowed| !allowed.is_agreed && !is_given(allowed.allowance);
    package.allowed.iter().any(is_open) || (package.drops_allowed && !is_given(Allowance::Hooks))
}

/// Asks for each scope that a command at this location covers.
pub fn settle(
    engine: &Engine,
    location: Location,
    agreed: &Agreed,
    answer: Answer,
) -> Result<(), Stop> {
    // What the command line has agreed to is about the manifest that it edits, and no other.
    let (named, nothing) = (engine.scope(location), Agreed::new());
    let agreed_at = |scope| if scope == named { agreed } else { &nothing };
    let mut scopes = engine.covered(named).into_iter();
    scopes.try_for_each(|scope| settle_at(engine, scope, agreed_at(scope), answer))
}

fn settle_at(engine: &Engine, scope: Scope, agreed: &Agreed, answer: Answer) -> Result<(), Stop> {
    let setup = engine.setup(scope);
    let packages = setup.packages().iter();
    let open: Vec<_> = packages.filter(|package| needs_a_yes(package, agreed)).collect();
    if open.is_empty() || answer == Answer::Yes {
        return Ok(());
    }
    let mut screen = Screen::default();
    for package in &open {
        describe(&mut screen, engine, scope, package);
    }
    output::aside(&screen.0);
    if answer == Answer::Preview {
        return Ok(());
    } else if picker::is_possible() {
        return if picker::agrees("Agree to this?")? { Ok(()) } else { Err(Stop::BackedOut) };
    }
    let names: Vec<_> = open.iter().map(|package| package.id.name()).collect();
    let cause = format!("nobody has agreed to what {} may run or grant", some_of(&names));
    Err(Refusal::without_file(cause, Remedy::Agree).into())
}

fn describe(screen: &mut Screen, engine: &Engine, scope: Scope, package: &Package) {
    let (name, Some(new)) = (package.id.name(), &package.pin) else { return };
    let source = |pin: &Pin| one_line(pin.git.as_deref().unwrap_or("a folder of the project"));
    screen.gap();
    let Some(old) = package.earlier_pin.as_ref().filter(|old| !is_the_same_version(old, new))
    else {
        let at = new.short_commit();
        screen.line(BOLD, &format!("{name} at {at}, from {}, would be allowed more.", source(new)));
        let open = package.allowed.iter().filter(|allowed| !allowed.is_agreed);
        return open.for_each(|allowed| line(screen, "New", allowed));
    };
    let (from, to) = (old.short_commit(), new.short_commit());
    screen.line(BOLD, &format!("{name} would move from {from} to {to}."));
    if !old.has_source_of(new) {
        screen
            .line(PLAIN, &format!("  Its source changes from {} to {}.", source(old), source(new)));
    }
    let Some(earlier) = engine.earlier_version(scope, package.id) else {
        screen.line(PLAIN, &format!("  {from} cannot be read, so this is all that {to} may do."));
        return package.allowed.iter().for_each(|allowed| line(screen, "Allowed", allowed));
    };
    compare(screen, &earlier.allowed, &package.allowed);
    show_files(screen, &earlier.changed_files);
}

fn is_the_same_version(old: &Pin, new: &Pin) -> bool {
    old.is_of_the_same_files(new) && old.has_source_of(new) && old.content == new.content
}

/// `before` is read with today's `allow`, so it may have things that nobody had agreed to.
fn compare(screen: &mut Screen, before: &[Allowed], after: &[Allowed]) {
    let before: Vec<_> = before.iter().filter(|allowed| allowed.is_agreed).collect();
    for allowed in after {
        match before.iter().find(|old| old.is_version_of(allowed)) {
            None => line(screen, "New", allowed),
            Some(old) if old.action == allowed.action && old.is_a_rule => {}
            Some(old) if old.action == allowed.action => line(screen, "As before", allowed),
            Some(old) => {
                screen.line(PLAIN, &format!("  Changed: {}.", allowed.subject()));
                screen.paragraph("    Before, it ", &old.action);
                screen.paragraph("    Now, it ", &allowed.action);
            }
        }
    }
    let gone = before.iter().filter(|old| !after.iter().any(|new| new.is_version_of(old)));
    gone.for_each(|old| line(screen, "Gone", old));
}

fn line(screen: &mut Screen, label: &str, allowed: &Allowed) {
    screen.paragraph("  ", &format!("{label}: {}, which {}.", allowed.subject(), allowed.action));
}

/// A command is often only a script's name, so the change is in the script. What a Markdown file
/// runs has been shown already.
fn show_files(screen: &mut Screen, files: &[ChangedFile]) {
    if files.is_empty() {
        return;
    }
    let names: Vec<_> = files.iter().map(|file| one_line(&file.name)).collect();
    screen.paragraph("  Changed files: ", &names.join(", "));
    let read = |file: &Option<PathBuf>| match file {
        Some(file) => regular_file::read(file, MAX_DIFF_BYTES).ok().filter(|it| !it.contains(&0)),
        None => Some(Vec::new()),
    };
    let (mut lines_left, mut unshown) = (MAX_DIFF_LINES, 0);
    for file in files.iter().filter(|file| !file.name.ends_with(".md")) {
        let texts = read(&file.before).zip(read(&file.after));
        let hunks = texts.map(|(before, after)| diff::in_full(&before, &after));
        match hunks.filter(|hunks| hunks.lines().count() <= lines_left) {
            Some(hunks) => {
                lines_left -= hunks.lines().count();
                screen.line(BOLD, &format!("--- {}", one_line(&file.name)));
                hunks.lines().for_each(|text| screen.diff_line(text));
            }
            None => unshown += 1,
        }
    }
    if unshown > 0 {
        let more = format!("The changes of {unshown} more files are too long for here.");
        screen.paragraph(
            "  ",
            &format!("{more} `--dry-run` shows every line that would be written."),
        );
    }
}
