//! The front matter of a Markdown file, as people write it and hosts take it.

pub mod plain_yaml;

use std::rc::Rc;

use serde_json::{Map, Value};

use crate::edit::{self, EditError};
use crate::fragment::Format;

pub struct FrontMatter<'t> {
    /// Empty where the file has none.
    pub fields: Map<String, Value>,
    /// Why it is not YAML, if it is not. Each key was then read on its own.
    pub flaw: Option<EditError>,
    /// The text below it, or the whole text where the file has none.
    pub body: &'t str,
    /// `None` where the file has no front matter.
    block: Option<Block<'t>>,
}

/// The pieces of a text, up to the end of its front matter.
#[derive(Clone, Copy)]
struct Block<'t> {
    /// Blank lines and comments.
    above: &'t str,
    opener: &'t str,
    yaml: &'t str,
    closer: &'t str,
}

impl<'t> Block<'t> {
    fn find(text: &'t str) -> Option<Self> {
        let rest = without_lead(text);
        let above = &text[..text.len() - rest.len()];
        let (opener, rest) = rest.split_at(rest.find('\n')? + 1);
        if !matches!(opener.strip_prefix("---")?.trim(), "" | "yaml" | "yml") {
            return None;
        }
        let end = if rest.starts_with("---") { 0 } else { rest.find("\n---")? + 1 };
        let (yaml, rest) = rest.split_at(end);
        let below = rest.trim_start_matches([' ', '\t', '-']);
        let below = below.strip_prefix('\n').unwrap_or(below);
        Some(Self { above, opener, yaml, closer: &rest[..rest.len() - below.len()] })
    }

    fn len(&self) -> usize {
        self.above.len() + self.opener.len() + self.yaml.len() + self.closer.len()
    }

    /// The lines before the first of `yaml`.
    fn lines_before(&self) -> usize {
        self.above.matches('\n').count() + 1
    }
}

impl<'t> FrontMatter<'t> {
    /// `text` has line feeds. Front matter is also found below blank lines and comments.
    pub fn read(text: &'t str) -> Self {
        let Some(block) = Block::find(text) else {
            return Self { fields: Map::new(), flaw: None, body: text, block: None };
        };
        // With these blank lines, the parser counts lines as the file does.
        let (fields, flaw) = match parse(&("\n".repeat(block.lines_before()) + block.yaml)) {
            Ok(fields) => (fields, None),
            Err(flaw) => (key_by_key(block.yaml), Some(flaw)),
        };
        // Prose between two horizontal rules is no front matter.
        if fields.is_empty() && !matches!(block.yaml.trim(), "" | "{}") {
            return Self { fields, flaw, body: text, block: None };
        }
        Self { fields, flaw, body: &text[block.len()..], block: Some(block) }
    }

    /// Whether the file begins with it, which is where hosts look.
    pub fn is_at_the_top(&self) -> bool {
        self.block.is_some_and(|block| block.above.is_empty())
    }

    /// Whether every host's parser reads it as lwc does.
    pub fn is_plain(&self) -> bool {
        let is_plain = |block: Block| {
            block.opener == "---\n"
                && matches!(block.closer, "---\n" | "---")
                && (block.closer.ends_with('\n') || self.body.is_empty())
                && plain_yaml::is_plain(block.yaml)
        };
        self.is_at_the_top() && self.flaw.is_none() && self.block.is_some_and(is_plain)
    }

    /// All of the file's text but the front matter: a comment above it, and the body.
    pub fn prose(&self) -> String {
        match self.block.map_or("", |block| block.above.trim_matches(is_unseen)) {
            "" => self.body.into(),
            comment => format!("{comment}\n{}", self.body),
        }
    }

    /// Its lines, each with its number in the file.
    pub fn numbered_lines(&self) -> impl Iterator<Item = (usize, &'t str)> {
        self.block
            .into_iter()
            .flat_map(|block| (block.lines_before() + 1..).zip(block.yaml.lines()))
    }

    /// Empty where the key is missing or holds no text.
    pub fn text(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Value::as_str).unwrap_or_default().trim()
    }

    /// The front matter with its two fences. `change` may give other lines for a key's.
    pub fn rewritten(&self, change: impl Fn(&str) -> Option<String>) -> String {
        let Some(Block { opener, yaml, closer, .. }) = self.block else { return String::new() };
        let lines: Vec<_> = yaml.split_inclusive('\n').collect();
        let groups = lines.chunk_by(|_, next| key_of(next).is_none());
        let yaml: String = groups
            .map(|group| key_of(group[0]).and_then(&change).unwrap_or_else(|| group.concat()))
            .collect();
        [opener, &yaml, closer].concat()
    }

    /// The key's line in the file, or the first.
    pub fn line_of(&self, key: &str) -> usize {
        let found = self.numbered_lines().find(|(_, line)| key_of(line) == Some(key));
        found.map_or(1, |(number, _)| number)
    }
}

/// The text without the white space, byte-order marks and HTML comments that it begins with.
pub fn without_lead(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_unseen);
        match text.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// What JavaScript or Python strips from the start of a text, and marks that have no width.
fn is_unseen(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// A key's letters, in small. Hosts spell one key as `mcpServers`, `mcp-servers` and `mcp_servers`.
pub fn folded(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect()
}

fn parse(yaml: &str) -> Result<Map<String, Value>, EditError> {
    let document = edit::parse(Rc::new(yaml.into()), Format::Yaml)?;
    Ok(document.get(&[]).and_then(Value::as_object).cloned().unwrap_or_default())
}

/// The key that a line begins with.
pub fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    let is_word =
        !key.is_empty() && !key.starts_with(['-', '#']) && !key.contains(char::is_whitespace);
    is_word.then_some(key)
}

/// A key whose lines are not YAML, such as `description: Use when: x`, has the rest of them as text.
fn key_by_key(yaml: &str) -> Map<String, Value> {
    let lines: Vec<_> = yaml.lines().collect();
    let mut fields = Map::new();
    for group in lines.chunk_by(|_, next| key_of(next).is_none()) {
        let text = group.join("\n");
        match (parse(&text), key_of(group[0]), text.split_once(':')) {
            // To YAML, `tools:Read` is one word.
            (Ok(parsed), ..) if !parsed.is_empty() => fields.extend(parsed),
            (_, Some(key), Some((_, value))) => {
                // In prose, a `#` is more often a number's sign than the start of a comment.
                let comment = |line: &str| line.find(" # ").filter(|_| key != "description");
                let lines = value.lines().map(|line| &line[..comment(line).unwrap_or(line.len())]);
                let words: Vec<_> = lines.map(str::trim).collect();
                fields.insert(key.into(), words.join(" ").trim().into());
            }
            _ => {}
        }
    }
    fields
}
