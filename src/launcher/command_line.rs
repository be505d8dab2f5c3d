//! The launcher's command line, which is committed data: how it is written and read back.
//!
//! A reference is `{NAME}` or `{NAME:-default}`, which no host expands, so no value gets onto a
//! command line. What a host might expand or run is percent-encoded.

use std::path::PathBuf;

use clap::Parser;
use percent_encoding::percent_decode_str;

use crate::fragment::Location;
use crate::package::server::Program;
use crate::package::template::{Segment, Template, is_variable_name};
use crate::package::tool_limit::ToolLimit;

const SUBCOMMAND: [&str; 2] = ["agent", "launch"];

#[derive(Clone, Parser)]
pub struct LaunchArgs {
    /// Where relative paths start: at the project's root, or the home folder [default: local]
    #[arg(short, long)]
    location: Option<Location>,
    /// The project's root [default: found from the working directory]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Take the project that is this many levels above that root
    #[arg(long, value_name = "LEVELS", default_value_t = 0, hide_default_value = true)]
    up: usize,
    /// The folder to start it in
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    /// A file of NAME=VALUE lines, for its environment and for references
    #[arg(long, value_name = "FILE")]
    env_file: Option<String>,
    /// Set a variable; NAME alone keeps the host's value from being replaced by the file's
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Offer only this tool; may be repeated
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// Hide this tool and refuse calls of it; may be repeated
    #[arg(long = "disabled-tool", value_name = "NAME")]
    disabled_tools: Vec<String>,
    /// The server's command and arguments; `{NAME}` and `{NAME:-default}` are filled in
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

pub struct Launch {
    pub location: Location,
    pub root: Option<PathBuf>,
    pub program: Program,
    /// Variables that the host's entry sets, and that the `env_file` must not replace.
    pub kept: Vec<String>,
    pub tools: ToolLimit,
}

impl From<LaunchArgs> for Launch {
    fn from(args: LaunchArgs) -> Self {
        let mut words = args.words.iter().map(|word| read_word(word));
        let mut program = Program {
            command: words.next().unwrap_or_default(),
            args: words.collect(),
            cwd: args.cwd.as_deref().map(read_word),
            env_file: args.env_file.as_deref().map(read_word),
            levels_up: args.up,
            ..Program::default()
        };
        let mut kept = Vec::new();
        for setting in &args.env {
            match setting.split_once('=') {
                Some((name, value)) => drop(program.env.insert(unescape(name), read_word(value))),
                None => kept.push(unescape(setting)),
            }
        }
        let only = Some(args.tools).filter(|tools| !tools.is_empty());
        Self {
            location: args.location.unwrap_or(Location::Local),
            root: args.root,
            program,
            kept,
            tools: ToolLimit::new(only, args.disabled_tools),
        }
    }
}

impl Launch {
    /// `None` if these arguments of lwc are not the launcher's, or not valid.
    pub fn read(args: &[&str]) -> Option<Self> {
        let options = args.strip_prefix(&SUBCOMMAND)?;
        LaunchArgs::try_parse_from(["launch"].iter().chain(options)).ok().map(Self::from)
    }

    /// lwc's arguments. An option is joined to its value, which may start with a dash.
    pub fn args(&self) -> Vec<String> {
        let program = &self.program;
        let mut args = Vec::from(SUBCOMMAND.map(String::from));
        if self.location != Location::Local {
            args.push(format!("--location={}", self.location.name()));
        }
        args.extend(self.root.iter().map(|root| format!("--root={}", root.display())));
        args.extend((program.levels_up > 0).then(|| format!("--up={}", program.levels_up)));
        args.extend(program.cwd.iter().map(|cwd| format!("--cwd={}", word(cwd))));
        args.extend(program.env_file.iter().map(|file| format!("--env-file={}", word(file))));
        args.extend(self.kept.iter().map(|name| format!("--env={}", escape(name))));
        for (name, value) in &program.env {
            args.push(format!("--env={}={}", escape(name), word(value)));
        }
        let option =
            if matches!(self.tools, ToolLimit::Only(_)) { "tool" } else { "disabled-tool" };
        args.extend(self.tools.names().iter().map(|tool| format!("--{option}={tool}")));
        args.extend(["--".into(), word(&program.command)]);
        args.extend(program.args.iter().map(word));
        args
    }
}

/// The same word for a host that would take it, as it stands, for more than text.
pub fn escape_first(word: &str) -> String {
    match word.as_bytes().first() {
        Some(first) if first.is_ascii() && !b"{%-".contains(first) => {
            format!("%{first:02X}{}", &word[1..])
        }
        _ => word.into(),
    }
}

fn word(template: &Template) -> String {
    let piece = |segment: &Segment| match segment {
        Segment::Literal(text) => escape(text),
        Segment::Reference { name, default: None } => format!("{{{name}}}"),
        Segment::Reference { name, default: Some(text) } => format!("{{{name}:-{}}}", escape(text)),
    };
    template.segments().iter().map(piece).collect()
}

/// Braces that hold no reference are text.
fn read_word(mut word: &str) -> Template {
    let mut template = Template::default();
    while let Some((before, after)) = word.split_once('{') {
        template = template.with_literal(&unescape(before));
        let reference = after.split_once('}').map(|(inside, rest)| match inside.split_once(":-") {
            Some((name, default)) => (name, Some(unescape(default)), rest),
            None => (inside, None, rest),
        });
        (template, word) = match reference.filter(|(name, ..)| is_variable_name(name)) {
            Some((name, default, rest)) => {
                (template.with_reference(name, default.as_deref()), rest)
            }
            None => (template.with_literal("{"), after),
        };
    }
    template.with_literal(&unescape(word))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('$', "%24").replace('{', "%7B").replace('}', "%7D")
}

fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
