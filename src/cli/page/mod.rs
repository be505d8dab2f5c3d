//! `lwc page`: writes, shows and checks memory pages.

mod args;
mod reports;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{anyhow, bail};

use super::agent_files::AGENT_FILES;
use super::output;
use crate::environment::Environment;
use crate::memory::{MAX_PAGE_BYTES, Scope, Wiki, Writer, Written};
use crate::secret;
use crate::text::{decode, printable};
pub use args::PageArgs;
use args::{Input, PageAction};

pub fn run(args: PageArgs, environment: &Environment) -> anyhow::Result<ExitCode> {
    let saved_as =
        |backup: &Path| format!("The old page is saved as {}\n", environment.display(backup));
    let said = match args.action {
        PageAction::Put { name, input, force, supersedes, scope } => {
            let (wiki, text) =
                (Wiki::of(environment, &AGENT_FILES, scope)?, checked_input(&input)?);
            let writer = Writer::new(&wiki, environment.state_dir());
            let (path, written, marked) = match supersedes {
                Some(old) => {
                    let (path, written, old) = writer.supersede(&old, &name, &text, force)?;
                    (path, written, format!("Marked {old} as superseded\n"))
                }
                None => writer.put(&name, &text, force).map(|it| (it.0, it.1, String::new()))?,
            };
            match written {
                Written::Created => format!("Created {path}\n{marked}"),
                Written::Replaced { backup } => {
                    format!("Replaced {path}\n{}{marked}", saved_as(&backup))
                }
                Written::Unchanged => format!("{path} already says this\n{marked}"),
            }
        }
        PageAction::Append { name, input, scope } => {
            let (wiki, text) = (holding(environment, scope, &name)?, checked_input(&input)?);
            format!("Added to {}\n", Writer::new(&wiki, None).append(&name, &text)?)
        }
        PageAction::Move { old, new, scope } => rename(environment, scope, &old, &new)?,
        PageAction::Remove { name, scope } => {
            let wiki = holding(environment, scope, &name)?;
            let (path, backup) = Writer::new(&wiki, environment.state_dir()).remove(&name)?;
            format!("Removed {path}\n{}", backup.as_deref().map(saved_as).unwrap_or_default())
        }
        PageAction::Show { name, scope, json } => {
            return show(&wikis(environment, scope)?, &name, json);
        }
        PageAction::List { scope, json } => {
            return reports::list(readable(environment, scope)?, scope, json);
        }
        PageAction::Check { scope, json } => {
            return reports::check(readable(environment, scope)?, scope, json);
        }
    };
    output::text(&said).map(|()| ExitCode::SUCCESS)
}

fn rename(environment: &Environment, scope: Scope, old: &str, new: &str) -> anyhow::Result<String> {
    let wiki = holding(environment, scope, old)?;
    let others =
        Wiki::all(environment, &AGENT_FILES).into_iter().filter(|other| other.scope != scope);
    let moved = Writer::new(&wiki, None).rename(old, new, others.collect())?;
    let mut said = format!("Moved {} to {}\n", moved.from, moved.to);
    said.extend(moved.rewritten.iter().map(|path| format!("Rewrote the links in {path}\n")));
    if !moved.left.is_empty() {
        said += "These links are in files that lwc may not write. Change them by hand:\n";
        said.extend(moved.left.iter().map(|link| format!("  {link}\n")));
    }
    Ok(said)
}

fn show(wikis: &[Wiki], name: &str, json: bool) -> anyhow::Result<ExitCode> {
    let (page, bytes) = wikis.iter().find(|wiki| wiki.has(name)).unwrap_or(&wikis[0]).read(name)?;
    // Byte for byte, unless that could drive a terminal or is not text.
    let is_harmless =
        str::from_utf8(&bytes).is_ok() && printable(&page.text) == page.text.replace("\r\n", "\n");
    match (json, is_harmless) {
        (true, _) => output::json(&page)?,
        (false, true) => output::raw(&bytes)?,
        (false, false) => output::text(&page.text)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The wiki of `scope`, unless the page that is to be changed is in the other.
fn holding(environment: &Environment, scope: Scope, name: &str) -> anyhow::Result<Wiki> {
    let wiki = Wiki::of(environment, &AGENT_FILES, scope)?;
    if !wiki.has(name)
        && Wiki::of(environment, &AGENT_FILES, Scope::Global).is_ok_and(|own| own.has(name))
    {
        bail!("`{name}` is a global page\n  Add `--scope global` to change it.");
    }
    Ok(wiki)
}

/// At least one wiki.
fn wikis(environment: &Environment, scope: Option<Scope>) -> anyhow::Result<Vec<Wiki>> {
    match (scope, Wiki::all(environment, &AGENT_FILES)) {
        (None, all) if !all.is_empty() => Ok(all),
        _ => Ok(vec![Wiki::of(environment, &AGENT_FILES, scope.unwrap_or(Scope::Global))?]),
    }
}

/// Both wikis, since a link may lead from one to the other, if that of `scope` is among them.
fn readable(environment: &Environment, scope: Option<Scope>) -> anyhow::Result<Vec<Wiki>> {
    wikis(environment, scope).map(|_| Wiki::all(environment, &AGENT_FILES))
}

fn checked_input(input: &Input) -> anyhow::Result<Vec<u8>> {
    let bytes = read_input(input.file.as_deref())?;
    let text = decode(&bytes).text;
    if let Some(secret) = secret::find(&text).first().filter(|_| !input.allow_secret) {
        let line = text[..secret.range.start].matches('\n').count() + 1;
        bail!(
            "line {line} of the text holds {}, and pages are shared and read by models\n  \
             Nothing was saved. Say where the secret is kept instead, or add `--allow-secret`.",
            secret.kind
        );
    }
    Ok(bytes)
}

/// Reads one byte past the limit, so that the wiki can refuse a page that is too large.
fn read_input(file: Option<&Path>) -> anyhow::Result<Vec<u8>> {
    let mut text = Vec::new();
    let mut read = |input: &mut dyn Read| input.take(MAX_PAGE_BYTES + 1).read_to_end(&mut text);
    match file {
        Some(path) => File::open(path).and_then(|mut file| read(&mut file)).map_err(|error| {
            anyhow!("cannot read {}: {error}\n  Give `--file` a Markdown file.", path.display())
        })?,
        None if io::stdin().is_terminal() => {
            bail!("no page was given\n  Pipe its Markdown in, or name a file with `--file`.")
        }
        None => read(&mut io::stdin())?,
    };
    Ok(text)
}
