//! Commands. Only the common form runs a shell command in its text: every other host's model is
//! asked to run it, under that host's own rules, and no text is left that a host would run.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Map;

use super::{Inexpressible, Read, Translation, Written, other_keys, require_text, slug};
use crate::package::document::Document;
use crate::package::flat_name;

pub const SKILL_FILE: &str = "/SKILL.md";
const MAX_SKILL_DESCRIPTION: usize = 1024;

/// Stands for the arguments where the host fills in nothing.
const ARGUMENTS_IN_WORDS: &str = "<arguments>";

/// What runs a shell command in the common form, in a line and as a block.
const SHELL_MARKS: [&str; 2] = ["!`", "```!"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a constant pattern is valid")
}

static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$ARGUMENTS\[([0-9]{1,2})\]|\$([0-9]{1,2})\b|\$ARGUMENTS"));
/// A backslash keeps it text in the common form, and in no other.
static ESCAPED_ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|[^\\])\\\$(ARGUMENTS|[0-9])"));
static INLINE_SHELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|\s)!`([^`]+)`"));

pub struct Common;

pub static COMMON: Common = Common;

impl Translation for Common {
    fn suffix(&self) -> &'static str {
        ".md"
    }

    fn file_stem(&self, name: &str) -> String {
        name.replace(':', "/")
    }

    fn write(&self, _name: &str, common: &Document) -> Result<Written, Inexpressible> {
        require_text(common)?;
        let mut own = common.clone();
        own.fields.retain(|key, value| key != "name" && !value.is_null());
        Ok(Written { text: own.to_markdown(), ..Written::default() })
    }

    fn read(&self, own: &Document) -> Result<Read, String> {
        Ok(Read::lossless(own))
    }
}

pub struct CommandForm {
    pub suffix: &'static str,
    /// For a TOML file: the key of the text.
    pub body_key: Option<&'static str>,
    /// What the host replaces with all the arguments.
    pub arguments: &'static str,
    /// Whether `$1` is the first argument. In the common form, `$0` is.
    pub numbers_arguments: bool,
    pub has_argument_hint: bool,
    /// Whether it finds the command `db:reset` in a folder `db`. Otherwise it gets `db-reset`.
    pub has_folders: bool,
    /// Marks that make the host run a command or read a file. A space goes after their `!` or `@`.
    pub marks: &'static [&'static str],
}

impl CommandForm {
    pub const MARKDOWN: Self = Self {
        suffix: ".md",
        body_key: None,
        arguments: "$ARGUMENTS",
        numbers_arguments: false,
        has_argument_hint: false,
        has_folders: false,
        marks: &SHELL_MARKS,
    };

    /// For a host that fills in `{{args}}`, runs `!{...}` and reads `@{...}`.
    pub const BRACES: Self =
        Self { arguments: "{{args}}", has_folders: true, marks: &["!{", "@{"], ..Self::MARKDOWN };

    fn own_text(&self, common: &str, losses: &mut Vec<String>) -> String {
        let mut text =
            INLINE_SHELL.replace_all(common, "$1(run `$2` and use its output)").into_owned();
        text = text.replace("```!\n", "Run this and use its output:\n```sh\n");
        if text != common {
            losses.push("running its inline commands, which the model is asked to run".into());
        }
        if self.arguments.starts_with("{{") && text.contains(self.arguments) {
            text = text.replace(self.arguments, &self.arguments.replace("{{", "{{ "));
            losses.push(format!("the exact text `{}`", self.arguments));
        }
        if ESCAPED_ARGUMENT.is_match(&text) {
            text = ESCAPED_ARGUMENT.replace_all(&text, "$1$$ $2").into_owned();
            losses.push(
                "the exact text after `\\$`, which gets a space so that it stays text".into(),
            );
        }
        let mut is_any_in_words = false;
        let own = |found: &Captures| match position(found) {
            None => self.arguments.to_string(),
            Some(index) if self.numbers_arguments => format!("${}", index + 1),
            Some(index) => {
                is_any_in_words = true;
                format!("<argument {}>", index + 1)
            }
        };
        text = ARGUMENT.replace_all(&text, own).into_owned();
        if is_any_in_words {
            text += &format!("\nThe arguments, in order: {}\n", self.arguments);
            losses.push("filling in single arguments, which the model picks out".into());
        }
        // This comes last, as `!$ARGUMENTS` has only now become `!{{args}}`.
        disarmed(text, self.marks, losses)
    }
}

impl Translation for CommandForm {
    fn suffix(&self) -> &'static str {
        self.suffix
    }

    fn file_stem(&self, name: &str) -> String {
        if self.has_folders { COMMON.file_stem(name) } else { flat_name(name) }
    }

    fn write(&self, _name: &str, common: &Document) -> Result<Written, Inexpressible> {
        require_text(common)?;
        let carried = ["description", "argument-hint"];
        let carried = &carried[..if self.has_argument_hint { 2 } else { 1 }];
        let mut losses = other_keys(common, &[carried, &["name"]].concat());
        let mut own = Document::new(Map::new(), &self.own_text(&common.body, &mut losses));
        for key in carried.iter().filter(|key| !common.text(key).is_empty()) {
            own.set(key, common.text(key));
        }
        let text = self.body_key.map_or_else(|| own.to_markdown(), |key| own.to_toml(key));
        Ok(Written { text, losses, ..Written::default() })
    }

    fn read(&self, own: &Document) -> Result<Read, String> {
        let carried = ["description", "argument-hint"];
        let mut losses =
            other_keys(own, &[&carried[..], &["name"], self.body_key.as_slice()].concat());
        let text = self.body_key.map_or(own.body.as_str(), |key| own.text(key));
        if self.marks.iter().any(|mark| text.contains(mark)) {
            losses.push("running the commands and reading the files in its text".into());
        }
        let common = |found: &Captures| match position(found) {
            Some(number) if self.numbers_arguments && number > 0 => format!("${}", number - 1),
            None if self.arguments == "$ARGUMENTS" => found[0].to_string(),
            // It is text to its host, and would be filled in elsewhere.
            _ => {
                losses.push(format!("the exact text `{}`", &found[0]));
                found[0].replacen('$', "$ ", 1)
            }
        };
        let text = ARGUMENT.replace_all(text, common).replace(self.arguments, "$ARGUMENTS");
        let mut common = Document::new(Map::new(), &disarmed(text, &SHELL_MARKS, &mut losses));
        for key in carried.iter().filter(|key| !own.text(key).is_empty()) {
            common.set(key, own.text(key));
        }
        Ok(Read { common, losses })
    }
}

/// A Skill that only the user calls. Hosts share folders of Skills, so it has one form for all.
pub struct AsSkill;

pub static AS_SKILL: AsSkill = AsSkill;

impl Translation for AsSkill {
    fn suffix(&self) -> &'static str {
        SKILL_FILE
    }

    fn write(&self, name: &str, common: &Document) -> Result<Written, Inexpressible> {
        require_text(common)?;
        let mut losses = other_keys(common, &["name", "description", "disable-model-invocation"]);
        let form = CommandForm { arguments: ARGUMENTS_IN_WORDS, ..CommandForm::MARKDOWN };
        let mut text = form.own_text(&common.body, &mut losses);
        if text.contains(ARGUMENTS_IN_WORDS) {
            text += &format!(
                "\n`{ARGUMENTS_IN_WORDS}` is what the user wrote after this Skill's name.\n"
            );
        }
        let mut own = Document::new(Map::new(), &text);
        own.set("name", slug(name)?);
        own.set(
            "description",
            common.description().chars().take(MAX_SKILL_DESCRIPTION).collect::<String>(),
        );
        own.set("disable-model-invocation", true);
        // Codex has this switch in a file of its own.
        let policy = ("agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n".into());
        Ok(Written { text: own.to_markdown(), beside: vec![policy], losses })
    }

    fn read(&self, _own: &Document) -> Result<Read, String> {
        Err("it is a Skill".into())
    }
}

/// The number in `$2` or `$ARGUMENTS[2]`.
fn position(found: &Captures) -> Option<usize> {
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

fn disarmed(mut text: String, marks: &[&str], losses: &mut Vec<String>) -> String {
    for mark in marks {
        if text.contains(mark) {
            let apart = match mark.strip_suffix('!') {
                Some(fence) => format!("{fence} !"),
                None => format!("{} {}", &mark[..1], &mark[1..]),
            };
            text = text.replace(mark, &apart);
            losses.push(format!("the exact text {mark}, which gets a space so that it stays text"));
        }
    }
    text
}
