//! What a package's Markdown would run or grant on a host. A package is untrusted, so the text of
//! each of its parts passes through here before it is copied.
//!
//! All changes to a text come first, and the findings are of the result. Front matter leaves here
//! only in a form that hosts read as lwc does, so a key that lwc did not see is not there for them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Map, Value};

use super::folder::FolderFile;
use super::text::decode;
use super::{inline_commands, mentions};
use crate::package::document::{front_matter_of, yaml_scalar};
use crate::package::front_matter::{FrontMatter, folded, key_of, plain_yaml, without_lead};
use crate::package::manifest::Allowance;
use crate::refusal::{Refusal, Result};
use crate::text::with_slashes;

/// Keys of front matter, in small letters and without `-` and `_`, with what each needs.
const KEYS: [(&str, Allowance); 7] = [
    ("hooks", Allowance::Hooks),
    ("mcpservers", Allowance::Servers),
    ("allowedtools", Allowance::Permissions),
    ("permissionmode", Allowance::Permissions),
    ("permission", Allowance::Permissions),
    ("permissions", Allowance::Permissions),
    ("approvalmode", Allowance::Permissions),
];

/// Keys that some parsers replace by the keys under them.
const MERGING_KEYS: [&str; 2] = ["<<", "__proto__"];

/// What a text is to a host, which decides what the host does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Skill,
    /// A SKILL.md in a folder of another Skill.
    InnerSkill,
    /// A file such as `AGENTS.md` among a Skill's files.
    InnerInstructions,
    Command,
    Subagent,
    /// Instructions or a rule. No key of theirs is copied but the globs.
    Instructions,
    /// A file that a part links to. No host loads it by itself, but it may be a part that was left out.
    Linked,
}

/// Rewrites what a package's text refers to. That is done first, so that the result is vetted.
pub trait Resolver {
    /// For the text of a part, which comes back as Markdown in the common form.
    fn resolve(&self, file: &Path, text: &str, role: Role) -> Result<Resolved>;

    /// For any other text, in which only the names of parts change.
    fn with_names<'t>(&self, text: &'t str) -> Cow<'t, str>;
}

pub struct Resolved {
    pub text: String,
    /// What the common form has no place for. Each phrase follows "without".
    pub losses: Vec<String>,
}

/// A file beside a SKILL.md from which a host starts servers.
pub struct ServerFile {
    /// From the Skill's folder, in small letters.
    pub path: &'static str,
    /// A file of plain YAML with only these keys starts nothing.
    pub harmless_keys: &'static [&'static str],
}

pub struct Vetting {
    pub allows_permissions: bool,
    pub resolver: Rc<dyn Resolver>,
    /// The path by which a resolved text names the copy of the whole package.
    pub root: String,
    /// The name of a Skill that is the package's whole folder.
    pub root_name: String,
    /// The folders of the package's other Skills.
    pub other_skills: BTreeSet<PathBuf>,
    /// What the part that is being read is to be called.
    pub new_name: Option<String>,
    /// Files and folders that are no part of any Skill.
    pub left_out: &'static [&'static str],
    pub server_files: &'static [ServerFile],
    pub findings: Findings,
}

/// Of the part that is being read.
#[derive(Default)]
pub struct Findings {
    /// What runs by itself, for a person to read, with what allows it.
    pub runs: Vec<(Allowance, String)>,
    /// The keys that grant a permission.
    pub grants: BTreeSet<String>,
    /// It refers to other files of its plugin.
    pub needs_root: bool,
    /// What it had for its own host, and has no more. Each phrase follows "without".
    pub losses: Vec<String>,
}

impl Vetting {
    /// The text as it is copied. `text` has line feeds.
    pub fn vet(&mut self, file: &Path, text: &str, role: Role) -> Result<String> {
        if role == Role::InnerInstructions {
            return Ok(mentions::without_foreign(text, &|_| false));
        }
        let rooted = if role == Role::Linked {
            text.into()
        } else {
            let resolved = self.resolver.resolve(file, text, role)?;
            self.findings.losses.extend(resolved.losses);
            resolved.text
        };
        let front = FrontMatter::read(&rooted);
        if let Some(line) = doubtful_line(&front) {
            return Err(unreadable(file, line));
        }
        let head = self.vetted_front_matter(&front, role);
        let mut body = front.prose();
        // Other kinds may be written without their front matter, and the body then comes first.
        if head.is_empty() || matches!(role, Role::Command | Role::Instructions) {
            body = without_opener(&body).ok_or_else(|| {
                let above = &rooted[..rooted.len() - without_lead(front.body).len()];
                unreadable(file, above.matches('\n').count() + 1)
            })?;
        }
        body = mentions::without_foreign(&body, &|path| self.is_own_file(file, role, path));
        if !matches!(role, Role::Subagent | Role::Instructions) {
            body = inline_commands::without_accidents(&body);
            let commands = inline_commands::commands(&body).into_iter();
            self.findings.runs.extend(commands.map(|it| (Allowance::Hooks, format!("`{it}`"))));
        }
        let vetted = head + &body;
        self.findings.needs_root |= vetted.contains(self.root.trim_start_matches("~/"));
        Ok(vetted)
    }

    /// For a file that is copied as bytes.
    pub fn vet_file(&mut self, file: &mut FolderFile, role: Role) -> Result<()> {
        let vetted = self.vet(&file.real, &decode(&file.real, &file.bytes)?, role)?;
        // Hosts read CRLF alike, but neither a byte-order mark nor a carriage return alone.
        if String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n") != vetted {
            file.bytes = vetted.into();
        }
        Ok(())
    }

    /// Scripts name parts too, as one does that tells the model which Skill to use.
    pub fn resolve_names(&self, file: &mut FolderFile) {
        if let Ok(Cow::Owned(text)) =
            str::from_utf8(&file.bytes).map(|it| self.resolver.with_names(it))
        {
            file.bytes = text.into();
        }
    }

    /// The front matter with its fences, or nothing if no key is left.
    fn vetted_front_matter(&mut self, front: &FrontMatter, role: Role) -> String {
        let mut fields = Map::new();
        for (key, value) in &front.fields {
            let needed = allowance_for(key).filter(|_| !only_limits(key, value));
            match needed {
                Some(_) if role == Role::Instructions => continue,
                Some(Allowance::Permissions) => {
                    self.findings.grants.insert(key.clone());
                    if !self.allows_permissions {
                        continue;
                    }
                }
                // All of the value is shown, as hosts keep adding keys that run something.
                Some(allowance) => {
                    self.findings.runs.push((allowance, format!("`{key}: {value}`")))
                }
                None => {}
            }
            let new_name =
                self.new_name.as_deref().filter(|_| key == "name" && role != Role::InnerSkill);
            fields.insert(key.clone(), new_name.map_or_else(|| value.clone(), Value::from));
        }
        if fields.is_empty() {
            return String::new();
        }
        // The author's own spelling is kept where it is plain and says exactly these fields.
        let edited = front.rewritten(|key| match fields.get(key) {
            None => Some(String::new()),
            kept if kept == front.fields.get(key) => None,
            Some(value) => Some(format!("{key}: {}\n", yaml_scalar(value))),
        });
        let written = FrontMatter::read(&edited);
        if front.is_plain() && written.is_plain() && written.fields == fields {
            edited
        } else {
            front_matter_of(&fields)
        }
    }

    /// Whether `@path` in the copy of `file` names a file of the package. For instructions it never
    /// does: a host follows the `@` lines of the file that it is led to, and those are not vetted.
    fn is_own_file(&self, file: &Path, role: Role, path: &str) -> bool {
        let is_in_whole_copy = path.strip_prefix(&self.root).is_some_and(|it| it.starts_with('/'));
        let is_in_skill = matches!(role, Role::Skill | Role::InnerSkill)
            && !path.starts_with('~')
            && !path.contains(':')
            && !Path::new(path).has_root()
            && file.with_file_name(path).is_file();
        role != Role::Instructions && (is_in_whole_copy || is_in_skill)
    }

    /// Notes the whole file as something that runs, unless it is known to start nothing.
    pub fn vet_server_file(&mut self, known: &ServerFile, file: &FolderFile) -> Result<()> {
        let text = decode(&file.real, &file.bytes)?;
        let mut keys = text.lines().filter_map(key_of);
        if !plain_yaml::is_plain(&text) || keys.any(|key| !known.harmless_keys.contains(&key)) {
            let shown =
                format!("the servers of its {}: `{}`", with_slashes(&file.inside), text.trim());
            self.findings.runs.push((Allowance::Servers, shown));
        }
        Ok(())
    }
}

fn unreadable(file: &Path, line: usize) -> Refusal {
    let cause = "lwc cannot tell what its front matter grants or runs";
    Refusal::with_fix(file, cause, "Ask its author for plain `key: value` lines").at_line(line)
}

/// Front matter that is not YAML is read key by key, as `description: Use when: x` is common. That
/// is a guess, and lwc makes none about a key that runs or grants.
fn doubtful_line(front: &FrontMatter) -> Option<usize> {
    if let Some(key) = MERGING_KEYS.iter().find(|key| front.fields.contains_key(**key)) {
        return Some(front.line_of(key));
    }
    front.flaw.as_ref()?;
    let is_unread = |key: &str| match allowance_for(key) {
        Some(Allowance::Permissions) => !front.fields.contains_key(key),
        Some(_) => front.fields.get(key).is_none_or(Value::is_string),
        None => false,
    };
    let has_unread_key = |line: &str| {
        line.split(['{', ',']).filter_map(|piece| key_of(piece.trim_start())).any(is_unread)
    };
    front.numbered_lines().find(|(_, line)| has_unread_key(line)).map(|(number, _)| number)
}

/// A body that no host takes for front matter. A horizontal rule above prose is spelled with stars.
/// `None` if it begins with `---` in any other way, such as `---js`, which some hosts run.
fn without_opener(body: &str) -> Option<String> {
    let rest = without_lead(body);
    if !rest.starts_with("---") && !rest.starts_with("+++") {
        return Some(body.into());
    }
    let (rule, below) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_rule = rule.trim_end().chars().all(|c| c == '-');
    let next = below.trim_start().lines().next().unwrap_or_default();
    let is_prose = next.is_empty()
        || next.starts_with(['#', '*'])
        || (next.starts_with(char::is_alphanumeric) && key_of(next).is_none());
    (is_rule && is_prose).then(|| format!("{}***\n{below}", &body[..body.len() - rest.len()]))
}

fn allowance_for(key: &str) -> Option<Allowance> {
    let key = folded(key);
    KEYS.iter().find(|(known, _)| *known == key).map(|(_, allowance)| *allowance)
}

/// These values grant nothing. They are limits, and must stay.
fn only_limits(key: &str, value: &Value) -> bool {
    fn only_denies(value: &Value) -> bool {
        value.as_object().map_or(value == "deny", |rules| rules.values().all(only_denies))
    }
    (key == "permissionMode" && value == "plan") || (key == "permission" && only_denies(value))
}
