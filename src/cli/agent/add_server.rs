//! `lwc agent add --server` and `--snippet`. A secret that they are given becomes a reference, as
//! it does in an import.

use std::io::Read;
use std::sync::OnceLock;

use super::edit_args::AddArgs;
use super::edited::{Edit, Subject};
use super::stop::Stop;
use crate::engine::Engine;
use crate::package::literal_secrets::{self, Variables};
use crate::package::server::{Address, Endpoint, OAuth, Program, Server, Templates, Transport};
use crate::package::template::Template;
use crate::package::{Content, kinds};
use crate::refusal::Refusal;
use crate::targets::read_snippet;

const MAX_SNIPPET_BYTES: u64 = 4 << 20;

pub fn add(engine: &Engine, args: &AddArgs, edit: &mut Edit) -> Result<(), Stop> {
    let mut servers = Vec::new();
    if let Some(name) = &args.server {
        servers.push((name.clone(), of_arguments(args).map_err(Stop::Usage)?));
    }
    if let Some(file) = &args.snippet {
        let bytes = read(file).map_err(|error| {
            Refusal::general(
                format!("the snippet {file} cannot be read: {error}"),
                "Check its path",
            )
        })?;
        let snippet = read_snippet(&bytes, &engine.site(args.options.location())?);
        let snippet = snippet.map_err(|cause| Refusal::general(cause, "Fix the snippet"))?;
        if snippet.servers.is_empty() {
            let cause = format!(
                "the snippet has no server that lwc can carry. {}",
                snippet.notes.join(" ")
            );
            return Err(Refusal::general(cause.trim_end(), "Fix the snippet").into());
        }
        edit.notes.extend(snippet.notes);
        servers.extend(snippet.servers);
    }
    let (manifest, mut variables) = (edit.draft.parsed()?, Variables::default());
    for part in &manifest.parts {
        if let Content::Server(server) = &part.content {
            variables.reserve(&part.name, server);
        }
    }
    for (name, given) in servers {
        let (server, replaced) = literal_secrets::replace(&name, &given, &mut variables);
        edit.notes
            .extend(replaced.iter().map(|secret| format!("`{name}`: {}.", secret.sentence())));
        let known =
            manifest.parts.iter().find(|part| *part.kind == kinds::SERVER && part.name == name);
        match known.map(|part| part.content == Content::Server(server.clone())) {
            Some(true) => {}
            Some(false) if !args.options.force => {
                return Err(Refusal::general(
                    format!("the manifest has another server `{name}`"),
                    "Give this one another name, or add `--force`",
                )
                .into());
            }
            Some(false) | None => edit.draft.set_table(["servers", &name], server.to_table())?,
        }
        edit.subjects.push(Subject::Server(name));
    }
    Ok(())
}

fn read(file: &str) -> std::io::Result<Vec<u8>> {
    // A command that is overtaken begins again, and a pipe can be read only once.
    static SNIPPET: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(bytes) = SNIPPET.get() {
        return Ok(bytes.clone());
    }
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(file)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SNIPPET_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SNIPPET_BYTES {
        Err(std::io::ErrorKind::FileTooLarge.into())
    } else {
        Ok(SNIPPET.get_or_init(|| bytes).clone())
    }
}

/// The error quotes no argument, as any of them may be a secret.
fn of_arguments(args: &AddArgs) -> Result<Server, String> {
    let template = |text: &str| {
        Template::parse(text)
            .map_err(|cause| format!("an argument {cause}; write `$${{` for a literal `${{`"))
    };
    let pairs = |items: &[String], separator: char, usage: &str| -> Result<Templates, String> {
        let pair = |item: &String| {
            let (key, value) = item.split_once(separator).ok_or(usage)?;
            Ok((
                key.trim().to_string(),
                template(if separator == ':' { value.trim() } else { value })?,
            ))
        };
        items.iter().map(pair).collect()
    };
    let endpoint = match (&args.command[..], &args.source) {
        ([command, rest @ ..], None) if args.header.is_empty() => Endpoint::Stdio(Program {
            command: template(command)?,
            args: rest.iter().map(|arg| template(arg)).collect::<Result<_, _>>()?,
            env: pairs(&args.env, '=', "`--env` takes NAME=VALUE")?,
            ..Program::default()
        }),
        ([], Some(url)) if args.env.is_empty() => Endpoint::Remote(Address {
            transport: if url.trim_end_matches('/').ends_with("/sse") {
                Transport::Sse
            } else {
                Transport::Http
            },
            url: template(url)?,
            headers: pairs(&args.header, ':', "`--header` takes 'NAME: VALUE'")?,
            oauth: OAuth::default(),
        }),
        _ => return Err(
            "`--server NAME` takes a URL with any `--header`, or `-- COMMAND...` with any `--env`"
                .into(),
        ),
    };
    Ok(endpoint.into())
}
