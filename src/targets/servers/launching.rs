//! A server that goes through `lwc agent launch` is, to its host, a server whose command is lwc.
//! This turns the one into the other, and back.

use serde_json::Value;

use super::Servers;
use crate::edit::plain_command;
use crate::environment::Os;
use crate::fragment::Location;
use crate::fragment::PROGRAM;
use crate::launcher::{Launch, escape_first};
use crate::package::server::{Endpoint, Field, Program, Server, Templates};
use crate::package::template::{Segment, Template, WORKSPACE_FOLDER};
use crate::package::tool_limit::ToolLimit;
use crate::targets::dialect::{Inexpressible, Inheritance, Spelling, merge};

/// Node's package managers, which on Windows are batch files.
const BATCH_FILES: [&str; 5] = ["npx", "npm", "pnpm", "pnpx", "yarn"];

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    ByTheHost,
    Launched,
    /// The launcher also keeps the limit on tools.
    LaunchedAndLimited,
}

impl Servers {
    /// The best way to start the server, and those to try after it.
    pub(super) fn starts(&self, server: &Server) -> (Start, &'static [Start]) {
        match server.program() {
            None => (Start::ByTheHost, &[]),
            Some(program) if self.must_launch(program) => {
                (Start::Launched, &[Start::LaunchedAndLimited])
            }
            Some(_) => (Start::ByTheHost, &[Start::Launched, Start::LaunchedAndLimited]),
        }
    }

    fn must_launch(&self, program: &Program) -> bool {
        // A host that reads the file itself does not look there for what a reference names.
        let refers_to_its_file =
            program.env_file.is_some() && !Endpoint::Stdio(program.clone()).variables().is_empty();
        // A host would start the machine's server in a project, and find its program there.
        let is_the_machines = self.location == Location::Managed;
        program.always_launched
            || is_the_machines
            || refers_to_its_file
            || self.cannot_start(program)
    }

    /// A project's entry is committed, so it never depends on the system that wrote it.
    pub(super) fn cannot_start(&self, program: &Program) -> bool {
        let command = program.command.to_string().to_lowercase();
        let is_batch_file = BATCH_FILES.contains(&command.as_str())
            || [".cmd", ".bat"].iter().any(|ending| command.ends_with(ending));
        is_batch_file
            && self.dialect.fails_on_batch_files
            && self.os == Os::Windows
            && !self.location.is_committed()
    }

    /// The server that the host is to be told of.
    pub(super) fn started(&self, start: Start, server: &Server) -> Result<Server, Inexpressible> {
        let mut started = server.clone();
        let Endpoint::Stdio(program) = &mut started.endpoint else { return Ok(started) };
        match start {
            Start::ByTheHost => self.anchor_paths(program),
            Start::Launched => *program = self.launcher(program, ToolLimit::All)?,
            Start::LaunchedAndLimited => {
                let tools = std::mem::replace(&mut started.tools, ToolLimit::All);
                *program = self.launcher(program, tools)?;
            }
        }
        Ok(started)
    }

    /// An editor's own working directory is not the project.
    fn anchor_paths(&self, program: &mut Program) {
        for path in program.cwd.iter_mut().chain(&mut program.env_file) {
            let text = path.to_string();
            let is_relative = !text.starts_with(['/', '$']) && text.get(1..2) != Some(":");
            if is_relative && self.dialect.knows_folders && self.location.is_project() {
                let anchored = Template::parse(&format!("${{{WORKSPACE_FOLDER}}}/{text}"));
                *path = anchored.unwrap_or_else(|_| path.clone());
            }
        }
    }

    /// In a project, a path from `${workspaceFolder}` is the same as a relative one.
    pub(super) fn unanchor_paths(&self, server: &mut Server) {
        let Endpoint::Stdio(program) = &mut server.endpoint else { return };
        for path in program.cwd.iter_mut().chain(&mut program.env_file) {
            let text = path.to_string();
            let relative = text.strip_prefix(&format!("${{{WORKSPACE_FOLDER}}}/"));
            if let Some(relative) =
                relative.filter(|it| self.location.is_project() && !it.is_empty())
            {
                *path = Template::parse(relative).unwrap_or_else(|_| path.clone());
            }
        }
    }

    fn launcher(&self, program: &Program, tools: ToolLimit) -> Result<Program, Inexpressible> {
        let variables = Endpoint::Stdio(program.clone()).variables();
        // Plain text stays in the entry's `env`: any user of the machine can read a command line.
        let is_plain = |(name, value): &(String, Template)| {
            let is_safe = |text: &str| !text.contains(['$', '{']) && !text.starts_with('!');
            value.as_literal().is_some_and(is_safe)
                && is_safe(name)
                && (self.dialect.is_env_name)(name)
                && !name.eq_ignore_ascii_case("PATH")
                && !variables.contains_key(name)
        };
        let (mut env, launched): (Templates, _) =
            program.env.clone().into_iter().partition(is_plain);
        let launch = Launch {
            location: self.location,
            root: None,
            program: Program { env: launched, ..program.clone() },
            kept: env.keys().filter(|_| program.env_file.is_some()).cloned().collect(),
            tools,
        };
        for (name, is_required) in variables {
            let is_needed = is_required && program.env_file.is_none();
            if self.must_hand_on(&name, is_needed)? {
                // Some hosts do not start a server whose entry names a variable that is not set.
                let has_defaults =
                    self.dialect.spellings.first() == Some(&Spelling::BracesWithDefault);
                let default = (has_defaults && !is_needed).then_some("");
                env.insert(name.clone(), Template::default().with_reference(&name, default));
            }
        }
        let word = |word: &String| match (self.dialect.is_special)(word, Field::Args) {
            true => Template::literal(&escape_first(word)),
            false => Template::literal(word),
        };
        let mut args: Vec<_> = launch.args().iter().map(word).collect();
        if self.dialect.knows_folders && self.location.is_project() {
            args.insert(2, Template::literal("--root=").with_reference(WORKSPACE_FOLDER, None));
        }
        Ok(Program { command: Template::literal(&self.lwc), args, env, ..Program::default() })
    }

    /// Whether the entry must name a variable for the launcher to see it.
    fn must_hand_on(&self, name: &str, is_needed: bool) -> Result<bool, Inexpressible> {
        let can = self.dialect.can_hand_on(name);
        match self.dialect.inheritance {
            Inheritance::All => Ok(false),
            Inheritance::AllButStored => Ok(can && is_needed),
            Inheritance::Few if !can && is_needed => Err(Inexpressible::new(
                format!("has no way to hand the variable {name} to a server"),
                "Give the server an `env_file` that sets it",
            )),
            Inheritance::Few | Inheritance::Unknown => Ok(can),
        }
    }

    pub(super) fn remark_on_variables(&self, server: &Server) -> Option<String> {
        let variables = server.program().map(|_| server.endpoint.variables())?.into_keys();
        let lost: Vec<_> = variables.filter(|name| !self.dialect.can_hand_on(name)).collect();
        (self.dialect.inheritance == Inheritance::Few && !lost.is_empty()).then(|| {
            format!(
                "cannot hand on {}, so only the `env_file` or a default counts",
                lost.join(", ")
            )
        })
    }

    /// Makes of a server as its host sees it the one that a manifest would have. Returns the limit
    /// that the launcher keeps, or `None` if the host starts the server itself.
    pub(super) fn unwrap(&self, server: &mut Server) -> Option<ToolLimit> {
        self.unanchor_paths(server);
        let outer = server.program()?;
        let command = outer.command.as_literal()?;
        if command != self.lwc && plain_command(command).as_deref() != Some(PROGRAM) {
            return None;
        }
        let is_root = |arg: &&Template| matches!(arg.segments(), [Segment::Literal(option), _] if option == "--root=");
        let args = outer.args.iter().filter(|arg| !is_root(arg)).map(Template::as_literal);
        let Launch { mut program, tools, .. } = Launch::read(&args.collect::<Option<Vec<_>>>()?)?;
        let variables = Endpoint::Stdio(program.clone()).variables();
        for (name, value) in &outer.env {
            let is_handed_on = variables.contains_key(name)
                && matches!(value.segments(), [Segment::Reference { name: own, .. }] if own == name);
            if !is_handed_on {
                program.env.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        server.endpoint = Endpoint::Stdio(program);
        server.tools = server.tools.and(&tools);
        self.unanchor_paths(server);
        Some(tools)
    }

    /// For an entry that goes through the launcher, the host's own form of it, if it has one. Keys
    /// that the user added stay.
    pub fn without_launcher(&self, name: &str, entry: &Value) -> Option<Value> {
        let mut decoded = self.dialect.decode(entry).ok()?;
        self.unwrap(&mut decoded.server)?;
        let mut own = self.spell_as(Start::ByTheHost, name, &decoded.server).ok()?;
        merge(&mut own, decoded.rest);
        Some(own.into())
    }
}
