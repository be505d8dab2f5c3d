//! One rule of `deny` or `ask`, such as `Bash(git push *)`.

use super::command::CommandPattern;
use super::path::PathPattern;

/// The tools that a rule can name alone, each with the others that do the same work.
const TOOLS: [&str; 12] = [
    "Bash PowerShell Monitor",
    "PowerShell",
    "Read Grep Glob",
    "Grep",
    "Glob",
    "Edit MultiEdit Write NotebookEdit",
    "Write",
    "NotebookEdit",
    "WebFetch",
    "WebSearch",
    "Agent Task",
    "Task Agent",
];
const SERVER_PREFIX: &str = "mcp__";
const MAX_RULE_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// As it was written.
    pub text: String,
    pub pattern: Pattern,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Command(CommandPattern),
    /// A command of `lwc agent` that writes. Only lwc itself has such a rule.
    SetupCommand,
    Read(PathPattern),
    Edit(PathPattern),
    /// A host's name, with wildcards.
    Domain(String),
    /// Names of tools between spaces, with wildcards.
    Tools(String),
    /// A tool that starts a subagent or a Skill, with that one's name.
    Delegate {
        tools: &'static str,
        name: String,
    },
}

/// Why a text is no rule.
#[derive(Debug, PartialEq)]
pub struct BadRule {
    pub cause: &'static str,
    /// A good rule of the kind that was probably meant.
    pub example: &'static str,
}

impl Rule {
    pub fn parse(text: &str) -> Result<Self, BadRule> {
        let (tool, inside) = text.split_once('(').unzip();
        let tool = tool.unwrap_or(text);
        let example = match tool.to_lowercase().as_str() {
            "read" | "grep" | "glob" => "Read(.env)",
            "edit" | "write" | "multiedit" | "notebookedit" => "Edit(/infra/**)",
            "webfetch" => "WebFetch(domain:example.com)",
            name if name.starts_with("mcp") => "mcp__db__drop*",
            _ => "Bash(git push --force *)",
        };
        let pattern = match inside.map(|inside| inside.strip_suffix(')')) {
            _ if text.len() > MAX_RULE_BYTES => Err("it is longer than 1,000 bytes"),
            _ if text.contains(char::is_control) => Err("it has a line end or a control character"),
            None => tools(tool),
            Some(None) => Err("it does not end with `)`"),
            Some(Some(inside)) => with_argument(tool, inside),
        };
        match pattern {
            Ok(pattern) => Ok(Self { text: text.into(), pattern }),
            Err(cause) => Err(BadRule { cause, example }),
        }
    }
}

fn tools(name: &str) -> Result<Pattern, &'static str> {
    if let Some(class) = TOOLS.iter().find(|class| class.split(' ').next() == Some(name)) {
        return Ok(Pattern::Tools(class.to_string()));
    }
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.*".contains(c));
    match name.strip_prefix(SERVER_PREFIX).filter(|_| is_name) {
        None if ["*", "Skill", "TodoWrite"].contains(&name) => Ok(Pattern::Tools(name.into())),
        None => Err("it names no tool that lwc knows on every host"),
        Some(rest) if rest.is_empty() || rest.ends_with("__") => Err("it names no server or tool"),
        Some(rest) if rest.contains("__") => Ok(Pattern::Tools(plain_tool_name(name))),
        Some(_) => Ok(Pattern::Tools(plain_tool_name(name) + "__*")),
    }
}

/// Hosts differ in what they make of a dash or a dot in the name of a server or its tool.
pub fn plain_tool_name(name: &str) -> String {
    name.replace(['-', '.', ' '], "_")
}

fn with_argument(tool: &str, inside: &str) -> Result<Pattern, &'static str> {
    match tool {
        "Bash" | "PowerShell" => CommandPattern::parse(inside).map(Pattern::Command),
        "Read" => PathPattern::parse(inside).map(Pattern::Read),
        "Edit" => PathPattern::parse(inside).map(Pattern::Edit),
        "Write" | "MultiEdit" | "NotebookEdit" => {
            Err("`Edit` is the rule for every change of a file")
        }
        "Grep" | "Glob" => Err("`Read` is the rule for every tool that reads a file"),
        "WebFetch" => {
            let domain = inside.strip_prefix("domain:").ok_or("it has no `domain:`")?.trim();
            if domain.is_empty() || domain.contains(['/', ':', '@', ' ']) {
                return Err("a domain is a host's name alone, without a scheme, a port or a path");
            }
            Ok(Pattern::Domain(domain.trim_end_matches('.').to_lowercase()))
        }
        _ if inside.is_empty() => Err("its parentheses are empty"),
        "Agent" | "Task" => Ok(Pattern::Delegate { tools: "Agent Task", name: inside.into() }),
        "Skill" => Ok(Pattern::Delegate { tools: "Skill", name: inside.into() }),
        _ => tools(tool).and(Err("that tool takes nothing in parentheses")),
    }
}
