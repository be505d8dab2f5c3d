//! The arguments of `lwc agent`.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, Subcommand, ValueEnum};

use super::audit::AuditArgs;
use super::edit_args::{AddArgs, ListArgs, RemoveArgs, UpdateArgs};
use super::policy::PolicyArgs;
use super::report::Form;
use super::selection::{Choice, ChoiceParser};
use super::words::Detail;
use crate::edit::plain_command;
use crate::fragment::{Location, PROGRAM, Skip, SurfaceKind};
use crate::launcher::LaunchArgs;
use crate::package::hook::HookArgs;
use crate::targets::REGISTRY;

#[derive(Args)]
#[command(after_help = with_host("Examples:\n  lwc agent add obra/superpowers --host HOST\n  lwc agent import && lwc agent sync\n  lwc agent install HOST"))]
pub struct AgentArgs {
    #[command(subcommand)]
    pub command: AgentCommand,
}

// `defer` builds only the arguments of the command that was called, which every hook waits for.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum AgentCommand {
    /// Give hosts lwc's own memory and search: its server, Skill, instructions and hook
    #[command(after_help = with_host("Examples:\n  lwc agent install  # pick from a list\n  \
        lwc agent install HOST  # for this user, in every project\n  \
        lwc agent install all --location local  # in this repository, to be committed\n  \
        lwc agent install HOST --dry-run  # show the changes and write nothing"))]
    Install {
        #[command(flatten)]
        write: WriteArgs,
        /// Print each path with the fragment that belongs there, and write nothing
        #[arg(long, conflicts_with = "dry_run")]
        print_config: bool,
        /// Have hosts start this path in place of the bare `lwc`; not in a project, and remembered
        #[arg(long, value_name = "PATH", value_parser = parse_command)]
        command: Option<String>,
    },
    /// Add a package, a server or hosts to the manifest, and sync
    #[command(after_help = with_host("Examples:\n  lwc agent add obra/superpowers --host HOST\n  \
        lwc agent add anthropics/skills --list  # only show what it has\n  \
        lwc agent add --server db -- npx -y db-server\n  \
        lwc agent add --server tracker https://tracker.example/mcp"))]
    Add(Box<AddArgs>),
    /// Take a package, a part or hosts out of the manifest, and sync
    #[command(after_help = with_host("Examples:\n  lwc agent remove superpowers\n  lwc agent remove --host HOST"))]
    Remove(RemoveArgs),
    /// Move the packages' pins to where their refs point now, and sync
    #[command(
        after_help = "Examples:\n  lwc agent update\n  lwc agent update --check  # exit 1 if a pin could move"
    )]
    Update(UpdateArgs),
    /// Show each part with its package and commit, and the hosts that have it
    #[command(after_help = "Example:\n  lwc agent list")]
    List(ListArgs),
    /// Show the rules that hold here, or their verdict on one call
    #[command(after_help = "Examples:\n  lwc agent policy\n  \
        lwc agent policy --shell 'git -C api push --force'  # exit 1 unless it passes")]
    Policy(PolicyArgs),
    /// Make the hosts' files match the manifest, .lwc/agents.toml
    #[command(
        after_help = "Examples:\n  lwc agent sync\n  lwc agent sync --locked  # in CI and in a fresh clone\n  \
        lwc agent sync --location global  # from ~/.lwc/agents.toml"
    )]
    Sync(SyncArgs),
    /// Add what hosts already have, from servers to hooks, to the manifest
    #[command(after_help = with_host("Examples:\n  lwc agent import\n  lwc agent import HOST --dry-run"))]
    Import(ImportArgs),
    /// Show what agents load here, what it costs, and what is unsafe
    #[command(
        after_help = "Examples:\n  lwc agent audit  # before you open a stranger's repository\n  \
        lwc agent audit --location local --trust-accepted --sarif  # in a project's CI"
    )]
    Audit(AuditArgs),
    /// Show what is installed, from the files alone
    #[command(after_help = with_host("Examples:\n  lwc agent status\n  lwc agent status HOST --location local --check"))]
    Status {
        #[command(flatten)]
        common: CommonArgs,
        /// Exit 1 unless every selected host is installed, and broken nowhere
        #[arg(long)]
        check: bool,
    },
    /// Bring installs up to date and put back what is missing; never adds a host
    #[command(after_help = "Example:\n  lwc agent refresh")]
    Refresh(WriteArgs),
    /// Take out what lwc put in; memory pages stay
    #[command(after_help = with_host("Examples:\n  lwc agent uninstall HOST\n  lwc agent uninstall all --location local"))]
    Uninstall(WriteArgs),
    /// Run what each host would run, and ask the host whether it loaded
    #[command(after_help = with_host("Example:\n  lwc agent doctor HOST"))]
    Doctor {
        #[command(flatten)]
        common: CommonArgs,
        /// Also start or contact the manifest's servers, and list their tools
        #[arg(long)]
        start_servers: bool,
    },
    /// Start a stdio server with what its host cannot spell; hosts call this
    #[command(long_about = None, after_help = "Example:\n  lwc agent launch --cwd=db --env=KEY={TEAM_KEY} -- db-server {LEVEL:-info}")]
    Launch(LaunchArgs),
    /// Print the readiness note, or run a team's hook, in a host's form; hosts call this
    #[command(after_help = with_host("Example:\n  echo '{}' | lwc agent hook --agent HOST --event SessionStart"))]
    Hook(HookArgs),
}

#[derive(Args, Default)]
pub struct CommonArgs {
    /// Hosts by id; `auto` is the detected ones, `all` every one
    #[arg(value_name = "TARGET", value_delimiter = ',', value_parser = ChoiceParser)]
    named: Vec<Choice>,
    /// The same as an option, separated by commas
    #[arg(short, long, value_name = "TARGET,...", value_delimiter = ',', value_parser = ChoiceParser, hide_possible_values = true)]
    target: Vec<Choice>,
    /// For this user, or in this project [default: global for install and uninstall, else both]
    #[arg(short, long)]
    pub location: Option<Location>,
    /// With `--location managed`: read and write everything below this folder, to be shipped
    #[arg(long, value_name = "DIR")]
    pub destdir: Option<PathBuf>,
    /// Leave these surfaces out; refresh remembers an install's
    #[arg(long, value_name = "SURFACE,...", value_delimiter = ',')]
    skip: Vec<SurfaceKind>,
    /// Ask nothing; with no host named, install takes the detected ones
    #[arg(short, long)]
    pub yes: bool,
    /// Name every file, and show every warning
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct WriteArgs {
    #[command(flatten)]
    pub common: CommonArgs,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Replace or remove what has lwc's name but is not lwc's, after saving a backup
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SyncArgs {
    /// Whose manifest: the user's, the project's, yours in it, the machine's [default: local]
    #[arg(short, long)]
    pub location: Option<Location>,
    /// With `--location managed`: read and write everything below this folder, to be shipped
    #[arg(long, value_name = "DIR")]
    pub destdir: Option<PathBuf>,
    /// With `--location managed`: the full path by which hosts start lwc; remembered
    #[arg(long, value_name = "PATH", value_parser = parse_command)]
    pub command: Option<String>,
    /// Write nothing, and exit 1 if anything would change
    #[arg(long)]
    pub check: bool,
    /// Write what is missing, but exit 1 first if the lock or a file that git tracks would change
    #[arg(long, conflicts_with_all = ["print_config", "force"])]
    pub locked: bool,
    /// Name every file, and show every warning
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print each path with what belongs there, and write nothing
    #[arg(long, conflicts_with_all = ["dry_run", "check"])]
    pub print_config: bool,
    /// Agree to what a package would newly run or grant under its `allow`
    #[arg(short, long, conflicts_with_all = ["check", "locked"])]
    pub yes: bool,
    /// Replace or remove what has a part's name but is not lwc's, after saving a backup
    #[arg(long)]
    pub force: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    /// Hosts by id [default: every host that has a part]
    #[arg(value_name = "HOST", value_delimiter = ',', value_parser = ChoiceParser)]
    pub hosts: Vec<Choice>,
    /// Whose manifest: the user's, the project's, yours in it, the machine's [default: local]
    #[arg(short, long)]
    pub location: Option<Location>,
    /// Also take the servers that a host keeps for you alone in this project
    #[arg(long)]
    pub private: bool,
    /// Name every file, and show every warning
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// It goes into configs and into command lines for three shells, and must stay text in all.
pub fn parse_command(path: &str) -> Result<String, String> {
    let is_plain = |c: char| {
        c.is_alphanumeric() || " /:._-+@,=~()".contains(c) || (cfg!(windows) && c == '\\')
    };
    let absolute = std::path::absolute(path).map_err(|error| error.to_string())?;
    let path =
        if path == PROGRAM { path } else { absolute.to_str().ok_or("the path is not Unicode")? };
    if plain_command(path).as_deref() != Some(PROGRAM) {
        Err(format!(
            "the file must be named `{PROGRAM}`, so that lwc knows its own entries again; make a link of that name"
        ))
    } else if let Some(odd) = path.chars().find(|c| !is_plain(*c)) {
        Err(format!(
            "a shell or a host could take {odd:?} for more than text; make a link at a plainer path"
        ))
    } else {
        Ok(path.into())
    }
}

fn with_host(examples: &str) -> String {
    examples.replace("HOST", REGISTRY[0].id())
}

impl SyncArgs {
    pub fn form(&self) -> Form {
        Form { is_json: self.json, detail: Detail::of_flag(self.verbose), shows_diff: self.dry_run }
    }
}

impl CommonArgs {
    pub fn form(&self) -> Form {
        Form { is_json: self.json, detail: Detail::of_flag(self.verbose), shows_diff: false }
    }

    pub fn choices(&self) -> Vec<Choice> {
        [self.named.as_slice(), &self.target].concat()
    }

    pub fn skip(&self) -> Skip {
        self.skip.iter().copied().collect()
    }
}

impl ValueEnum for Location {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

impl ValueEnum for SurfaceKind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    /// The values are for `--skip`, which never drops a policy.
    fn to_possible_value(&self) -> Option<PossibleValue> {
        (*self != Self::Policy).then(|| self.name().into())
    }
}
