//! A string of a server: literal text and references to the environment.

use std::ffi::OsString;
use std::fmt;

/// The project's root and the home folder. They are written as references, and are no variables.
pub const WORKSPACE_FOLDER: &str = "workspaceFolder";
pub const USER_HOME: &str = "userHome";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(Vec<Segment>);

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Literal(String),
    Reference { name: String, default: Option<String> },
}

impl Template {
    pub fn literal(text: &str) -> Self {
        Self::default().with_literal(text)
    }

    pub fn reference(name: &str) -> Self {
        Self::default().with_reference(name, None)
    }

    /// Reads the manifest's spelling: `${NAME}`, `${NAME:-default}`, and `$${` for a literal `${`.
    pub fn parse(mut text: &str) -> Result<Self, &'static str> {
        let mut template = Self::default();
        while let Some((before, after)) = text.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                (template, text) = (template.with_literal(before).with_literal("${"), after);
                continue;
            }
            let (inside, rest) = after.split_once('}').ok_or("has a `${` with no `}`")?;
            let (name, default) =
                inside.split_once(":-").map_or((inside, None), |(a, b)| (a, Some(b)));
            if !is_variable_name(name) || default.is_some_and(|default| default.contains("${")) {
                return Err("has a reference that is neither `${NAME}` nor `${NAME:-default}`");
            }
            (template, text) = (template.with_literal(before).with_reference(name, default), rest);
        }
        Ok(template.with_literal(text))
    }

    pub fn with_literal(mut self, text: &str) -> Self {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Segment::Literal(last)) => *last += text,
            _ => self.0.push(Segment::Literal(text.into())),
        }
        self
    }

    pub fn with_reference(mut self, name: &str, default: Option<&str>) -> Self {
        self.0.push(Segment::Reference { name: name.into(), default: default.map(String::from) });
        self
    }

    pub fn with_segment(self, segment: &Segment) -> Self {
        match segment {
            Segment::Literal(text) => self.with_literal(text),
            Segment::Reference { name, default } => self.with_reference(name, default.as_deref()),
        }
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn as_literal(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Segment::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The variable, if the whole is `prefix` and one reference without a default.
    pub fn variable_after(&self, prefix: &str) -> Option<&str> {
        let (Segment::Reference { name, default: None }, before) = self.0.split_last()? else {
            return None;
        };
        (before == Self::literal(prefix).0).then_some(name)
    }

    /// Each variable, and whether it must be set for want of a default.
    pub fn variables(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Reference { name, default } if !is_folder(name) => {
                Some((name.as_str(), default.is_none()))
            }
            _ => None,
        })
    }

    /// The text with each reference filled in, or the name of the first that has no value.
    pub fn expand(&self, value_of: &impl Fn(&str) -> Option<OsString>) -> Result<OsString, &str> {
        let mut text = OsString::new();
        for segment in &self.0 {
            match segment {
                Segment::Literal(literal) => text.push(literal),
                Segment::Reference { name, default } => {
                    let value = value_of(name).or_else(|| default.as_ref().map(OsString::from));
                    text.push(value.ok_or(name.as_str())?);
                }
            }
        }
        Ok(text)
    }

    /// Whether `other` is this text with something in the place of each reference.
    pub fn is_pattern_of(&self, other: &Self) -> bool {
        let piece = |segment: &Segment| match segment {
            Segment::Literal(text) => regex::escape(&Self::literal(text).to_string()),
            Segment::Reference { .. } => ".+".into(),
        };
        let pattern = format!("(?s)^{}$", self.0.iter().map(piece).collect::<String>());
        regex::Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(&other.to_string()))
    }
}

/// The manifest's spelling.
impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Literal(text) => out.write_str(&text.replace("${", "$${")),
            Segment::Reference { name, default: None } => write!(out, "${{{name}}}"),
            Segment::Reference { name, default: Some(text) } => write!(out, "${{{name}:-{text}}}"),
        })
    }
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn is_folder(name: &str) -> bool {
    [WORKSPACE_FOLDER, USER_HOME].contains(&name)
}
