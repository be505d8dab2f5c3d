//! The arguments of the commands that edit or list the manifest.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::report::Form;
use super::selection::{Choice, ChoiceParser};
use super::words::Detail;
use crate::fragment::Location;
use crate::package::manifest::Allowance;
use crate::package::{Selector, check_name};

// What the commands that edit the manifest share. A doc comment would become their help text.
#[derive(Args, Clone)]
pub struct EditOptions {
    /// Whose manifest: the user's, the project's, yours in it, the machine's [default: local]
    #[arg(short, long)]
    pub(super) location: Option<Location>,
    /// With `--location managed`: read and write everything below this folder, to be shipped
    #[arg(long, value_name = "DIR")]
    pub destdir: Option<PathBuf>,
    /// Ask nothing: take the detected hosts, a marketplace's own plugins, or an update; allows nothing
    #[arg(short, long)]
    pub yes: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// A dry run that shows no diff.
    #[arg(skip)]
    pub is_brief: bool,
    /// Replace or remove what has a part's name but is not lwc's, after saving a backup
    #[arg(long)]
    pub force: bool,
    /// Name every file, and show every warning
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true).args(["source", "server", "snippet", "host", "no_lwc"]))]
pub struct AddArgs {
    /// owner/repo, owner/repo/folder, a git address, a browser's address, a folder, or a package
    /// of the manifest; #REF may follow
    pub source: Option<String>,
    /// Take only these parts; KIND:NAME, as in `skill:deploy`, where several have a name
    #[arg(long, value_name = "PART,...", value_delimiter = ',', requires = "source")]
    pub only: Vec<Selector>,
    /// Leave these parts out
    #[arg(long, value_name = "PART,...", value_delimiter = ',', requires = "source")]
    pub except: Vec<Selector>,
    /// Give a part another name
    #[arg(long, value_name = "OLD=NEW", value_delimiter = ',', value_parser = parse_renaming, requires = "source")]
    pub rename: Vec<(Selector, String)>,
    /// The package's name in the manifest; one that is there already is switched to this source
    #[arg(long, requires = "source")]
    pub name: Option<String>,
    /// Install also what runs by itself or grants a permission
    #[arg(long, value_name = "WHAT,...", value_delimiter = ',', requires = "source")]
    pub allow: Vec<Allowance>,
    /// Give a plugin's option its value; a secret becomes a reference to a variable
    #[arg(long = "option", value_name = "KEY=VALUE", requires = "source")]
    pub plugin_options: Vec<String>,
    /// Of a marketplace, take these plugins
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "source")]
    pub plugin: Vec<String>,
    /// Only show what the source has
    #[arg(long, requires = "source", conflicts_with_all = ["server", "snippet"])]
    pub list: bool,
    /// Add a server: its URL follows as the source, or its command after `--`
    #[arg(long, value_name = "NAME")]
    pub server: Option<String>,
    /// A variable for the server's command
    #[arg(long, value_name = "NAME=VALUE", requires = "server")]
    pub env: Vec<String>,
    /// A header for the server's URL
    #[arg(long, value_name = "NAME: VALUE", requires = "server")]
    pub header: Vec<String>,
    /// Add the servers of a JSON snippet, in any host's form; `-` is stdin
    #[arg(long, value_name = "FILE")]
    pub snippet: Option<String>,
    /// Add these hosts
    #[arg(long, value_name = "HOST,...", value_delimiter = ',', value_parser = ChoiceParser, hide_possible_values = true)]
    pub host: Vec<Choice>,
    /// Give the hosts only the manifest's parts, without lwc's own search and memory
    #[arg(long)]
    pub no_lwc: bool,
    #[command(flatten)]
    pub options: EditOptions,
    /// The server's command
    #[arg(last = true, requires = "server")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct RemoveArgs {
    /// Packages or parts; KIND:NAME, as in `skill:deploy`, where a name has several meanings
    #[arg(value_name = "NAME", required_unless_present = "host")]
    pub names: Vec<String>,
    /// Take these hosts out
    #[arg(long, value_name = "HOST,...", value_delimiter = ',', value_parser = ChoiceParser, hide_possible_values = true)]
    pub host: Vec<Choice>,
    #[command(flatten)]
    pub options: EditOptions,
}

#[derive(Args)]
pub struct UpdateArgs {
    /// Packages [default: all]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Write nothing, and exit 1 if a pin could move
    #[arg(long)]
    pub check: bool,
    /// Where a package's `ref` is a version's tag, change it to the newest version's
    #[arg(long)]
    pub latest: bool,
    #[command(flatten)]
    pub options: EditOptions,
}

#[derive(Args)]
pub struct ListArgs {
    /// Whose manifest: the user's, the project's, yours in it, the machine's [default: local]
    #[arg(short, long)]
    pub location: Option<Location>,
    /// With `--location managed`: read and write everything below this folder, to be shipped
    #[arg(long, value_name = "DIR")]
    pub destdir: Option<PathBuf>,
    /// It writes nothing anyway
    #[arg(long, hide = true)]
    dry_run: bool,
    /// Show every warning
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl EditOptions {
    pub fn location(&self) -> Location {
        self.location.unwrap_or(Location::Local)
    }

    pub fn form(&self) -> Form {
        let shows_diff = self.dry_run && !self.is_brief;
        Form { is_json: self.json, detail: Detail::of_flag(self.verbose), shows_diff }
    }
}

impl ListArgs {
    pub fn form(&self) -> Form {
        Form { is_json: self.json, detail: Detail::of_flag(self.verbose), shows_diff: false }
    }
}

impl AddArgs {
    /// With `--server`, the word that stands alone is that server's URL.
    pub fn package_source(&self) -> Option<&str> {
        self.source.as_deref().filter(|_| self.server.is_none())
    }
}

fn parse_renaming(text: &str) -> Result<(Selector, String), String> {
    let (old, new) = text.split_once('=').ok_or("write it as OLD=NEW")?;
    check_name(new).map_err(|cause| format!("the new name {cause}"))?;
    Ok((old.into(), new.into()))
}

impl ValueEnum for Allowance {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}
