//! lwc's own package, and the words that adapters spell its hook and permission with.

use std::path::Path;

use super::server::Server;
use super::{Content, Package, PackageId, Part, kinds};
use crate::common;
use crate::fragment::{Fragment, PROGRAM};
use crate::meaning::{Language, Record};

#[derive(Clone, Copy, Debug)]
pub struct Builtin<'a> {
    /// The MCP server's name, and the stem of the files that are ours alone.
    pub name: &'a str,
    pub description: &'a str,
    /// Bare by default: an absolute path would break on upgrade and in a teammate's clone.
    pub command: &'a str,
    pub server_args: &'a [&'a str],
    pub tool: &'a str,
    pub skill_name: &'a str,
    pub skill: &'a str,
    pub instructions: &'a str,
    /// Rises with each release that writes anything differently, so that an earlier one stays out.
    pub revision: u32,
}

pub const LWC: Builtin = Builtin {
    name: common::SERVER,
    description: "Project memory and code search",
    command: PROGRAM,
    server_args: &["serve", "--mcp"],
    tool: common::TOOL,
    skill_name: "using-lwc",
    skill: include_str!("../../assets/skill/SKILL.md"),
    instructions: include_str!("../../assets/instructions.md"),
    revision: 2,
};

impl Builtin<'_> {
    pub fn package(&self) -> Package {
        let (file, inside) = (Fragment::File { text: self.skill.into() }, Path::new("SKILL.md"));
        let language = Language::of(&file, inside, true);
        let skill = vec![Record::of(file, language).inside(Some(inside.into())).into()];
        let parts = vec![
            Part::new(&kinds::SERVER, self.name, Content::Server(self.server())),
            Part::new(&kinds::SKILL, self.skill_name, Content::Folder(skill)),
            Part::new(&kinds::INSTRUCTIONS, self.name, Content::Text(self.instructions.into())),
        ];
        Package::new(PackageId::LWC, parts)
    }

    pub fn server(&self) -> Server {
        Server::of_words(self.command, self.server_args)
    }

    /// What tells a host's hook from others, whatever path or guard it has been given.
    pub fn hook_signature(&self, agent: &str) -> String {
        format!("{PROGRAM} agent hook --agent {agent}")
    }

    pub fn hook_args<'w>(&self, agent: &'w str, event: &'w str) -> [&'w str; 6] {
        ["agent", "hook", "--agent", agent, "--event", event]
    }

    pub fn hook_command(&self, agent: &str, event: &str) -> String {
        command_line(self.command, &self.hook_args(agent, event).join(" "))
    }
}

/// Bare words, so that it means the same in sh, cmd and PowerShell. Only a path with spaces is
/// quoted; `--command` takes none that quotes would not keep as text.
pub fn command_line(program: &str, words: &str) -> String {
    let quote = if program.contains([' ', '(', ')']) { "\"" } else { "" };
    format!("{quote}{program}{quote} {words}")
}
