//! `lwc explore`: the tool, from a shell.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::RangedI64ValueParser;
use clap::error::ErrorKind;
use clap::{Args, ValueHint};

use super::agent_files::AGENT_FILES;
use super::output;
use crate::environment::Environment;
use crate::explore::{Cancel, Explorer, MemoryScope, SearchMode, SearchRequest, View, Workspace};
use crate::text;

/// Enough for the longest query in any encoding, so that an endless input is refused at once.
const MAX_QUERY_BYTES: u64 = 4 * (SearchRequest::MAX_QUERY_CHARS as u64 + 2);

#[derive(Args)]
#[command(after_help = "Examples:\n  lwc explore \"retry failed webhook delivery\"\n  \
    lwc explore parse_config --view uses\n  lwc explore . --view map\n  lwc explore '\"connection reset by peer\"'\n  \
    lwc explore --file report.md")]
pub struct ExploreArgs {
    /// A phrase, a symbol, a path, text in double quotes or a whole report; `-` reads stdin
    #[arg(required_unless_present = "file")]
    query: Option<String>,
    /// Read the query from this file; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "query", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// What kind of answer to give
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// Where to go on in a list that was cut
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// What to search
    #[arg(long, value_enum, default_value_t)]
    mode: SearchMode,
    /// Which memory to search
    #[arg(long, value_enum, default_value_t)]
    scope: MemoryScope,
    /// The workspace [default: the project of the working directory]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Search only this folder of the workspace
    #[arg(long, value_name = "DIR")]
    project_path: Option<PathBuf>,
    /// The most memory pages to print
    #[arg(long, value_name = "N", value_parser = count(), default_value_t = SearchRequest::DOCUMENTS)]
    max_documents: u8,
    /// The most code files to print
    #[arg(long, value_name = "N", value_parser = count(), default_value_t = SearchRequest::FILES)]
    max_files: u8,
    /// Print the structured result
    #[arg(long)]
    json: bool,
}

fn count() -> RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(1..=i64::from(SearchRequest::MOST_RESULTS))
}

pub fn run(args: ExploreArgs, environment: &Environment) -> anyhow::Result<()> {
    let query = match (args.query, args.file) {
        (Some(query), _) if query != "-" => query,
        (_, file) => read_query(file.as_deref().filter(|file| *file != Path::new("-")))?,
    };
    // Not a `value_parser`: clap would print the whole query back.
    let query = SearchRequest::checked_query(&query).unwrap_or_else(|error| {
        clap::Error::raw(ErrorKind::InvalidValue, format!("{error}\n")).exit()
    });
    let workspace = Workspace::new(environment, &AGENT_FILES, args.path.as_deref(), &[])?;
    let request = SearchRequest {
        query,
        view: args.view,
        offset: args.offset,
        max_chars: None,
        mode: args.mode,
        project_path: args.project_path.map(|path| environment.working_dir.join(path)),
        scope: args.scope,
        max_documents: args.max_documents.into(),
        max_files: args.max_files.into(),
    };
    // The process ends next, which frees a large cache faster than dropping it would.
    let explorer = std::mem::ManuallyDrop::new(Explorer::default());
    let answer = explorer.explore(&workspace, &request, &Cancel::default())?;
    if args.json { output::json(&answer.result) } else { output::text(&answer.text) }
}

/// From the file, or else from stdin.
fn read_query(file: Option<&Path>) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let read = match file {
        Some(file) => {
            File::open(file).and_then(|file| file.take(MAX_QUERY_BYTES).read_to_end(&mut bytes))
        }
        None => io::stdin().take(MAX_QUERY_BYTES).read_to_end(&mut bytes),
    };
    let name = file.map_or("stdin".into(), Path::to_string_lossy);
    read.with_context(|| format!("cannot read the query from {name}"))?;
    let decoded = text::decode(&bytes);
    if decoded.had_errors && (bytes.len() as u64) < MAX_QUERY_BYTES {
        output::warning(&format!("{name} is not UTF-8, so some of its words cannot match"));
    }
    Ok(decoded.text.into_owned())
}
