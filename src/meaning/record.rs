//! What lwc remembers of a fragment, and how well a file's content fits that memory.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::statement::{Edition, Statement};
use super::{javascript, markdown};
use crate::edit::{Held, with_line_feeds};
use crate::fragment::Fragment;
use crate::sha256::{Digest, Sha256};

/// How a fragment is read for its meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    syntax: Syntax,
    /// Only in lwc's own fragments may its command have been given a path or a guard.
    pub is_lwcs_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Syntax {
    Markdown,
    JavaScript,
    Json,
    Other,
}

impl Language {
    pub fn of(fragment: &Fragment, file: &Path, is_lwcs_own: bool) -> Self {
        let syntax = match file.extension().and_then(|extension| extension.to_str()) {
            _ if matches!(fragment, Fragment::Block { .. }) => Syntax::Markdown,
            Some("md" | "mdc") => Syntax::Markdown,
            Some("js" | "mjs" | "cjs") => Syntax::JavaScript,
            Some("json") => Syntax::Json,
            _ => Syntax::Other,
        };
        Self { syntax, is_lwcs_own }
    }

    /// `None` for content that has no layout apart from its bytes.
    pub(super) fn read(self, content: Content, edition: Edition) -> Option<Statement> {
        let mut statement = Statement::new(edition, self.is_lwcs_own);
        let bytes = match content {
            Content::Value(value) => {
                statement.value(value);
                return statement.says_more_than_a_values_bytes().then_some(statement);
            }
            Content::Bytes(bytes) => with_line_feeds(bytes),
        };
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'))?;
        let text = text.trim_start_matches('\u{feff}');
        let is_parsed = match self.syntax {
            Syntax::Markdown => markdown::read(text, &mut statement),
            Syntax::JavaScript => javascript::read(text, &mut statement),
            Syntax::Json => statement.json(text),
            Syntax::Other => false,
        };
        if !is_parsed && edition == Edition::Current {
            return None;
        } else if !is_parsed {
            statement.verbatim(text);
        }
        Some(statement)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Value(&'a Value),
    Bytes(&'a [u8]),
}

impl<'a> Content<'a> {
    pub fn of(fragment: &'a Fragment) -> Self {
        match fragment {
            Fragment::Block { text, .. } | Fragment::File { text } => Self::Bytes(text.as_bytes()),
            Fragment::Copy(copy) => Self::Bytes(&copy.bytes),
            _ => Self::Value(fragment.value().unwrap_or(&Value::Null)),
        }
    }

    /// Line ends are left out, so that a clone with CRLF agrees. Git converts every file without a
    /// NUL, whatever its encoding.
    fn bytes_digest(self) -> Digest {
        match self {
            Self::Value(value) => {
                let mut sorted = value.clone();
                sorted.sort_all_objects();
                Digest::of(sorted.to_string().as_bytes())
            }
            Self::Bytes(bytes) if bytes.contains(&b'\r') && !bytes.contains(&0) => {
                Digest::of(&with_line_feeds(bytes))
            }
            Self::Bytes(bytes) => Digest::of(bytes),
        }
    }

    fn meaning(self, language: Language) -> Option<Digest> {
        Some(language.read(self, Edition::Current)?.digest())
    }

    /// The one digest that the releases up to lock version 1 took. It misses some edits, such as a
    /// link definition, so what it alone vouches for is always backed up.
    fn first_edition_meaning(self, language: Language) -> Digest {
        match (language.read(self, Edition::First), self) {
            (Some(statement), _) => statement.digest(),
            (None, Self::Bytes(bytes)) => Digest::of(bytes),
            (None, Self::Value(_)) => self.bytes_digest(),
        }
    }
}

/// How what stands in a slot compares to a record, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// A formatter has been at it, or lwc's command has been given a path.
    InMeaning,
    /// Apart from line ends, and from keys that were added to an entry.
    Exact,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// From a lock, this is only the slot, with the keys that are ours in it and no content.
    pub fragment: Fragment,
    /// For a file of a folder, such as a Skill's: its path in that folder.
    pub inside: Option<PathBuf>,
    /// `None` where an earlier release recorded the meaning alone.
    pub bytes: Option<Digest>,
    /// Whether it is a copy that has the run bit. A lock of release 0.2 does not say.
    pub is_program: bool,
    meaning: OnceCell<Option<Digest>>,
    /// Set while the meaning is still to be read. Most commands never ask for it.
    language: Option<Language>,
}

impl Record {
    pub fn of(fragment: Fragment, language: Language) -> Self {
        let bytes = Some(Content::of(&fragment).bytes_digest());
        Self {
            meaning: OnceCell::new(),
            language: Some(language),
            ..Self::stored(fragment, bytes, None)
        }
    }

    /// Of what stands in the slot of `model`, less any keys that `model` does not have.
    pub fn of_held(held: &Held, model: &Fragment, language: Language) -> Self {
        with_content(held, model, |content| {
            let fragment = match content {
                Content::Value(value) => model.with_value(value.clone()),
                Content::Bytes(_) => model.with_value(Value::Null),
            };
            Self::stored(fragment, Some(content.bytes_digest()), content.meaning(language))
        })
    }

    /// Of what git has made of two versions of `model`. It vouches for the meaning alone.
    pub fn of_merged(held: &Held, model: &Record, language: Language) -> Self {
        let meaning = with_content(held, &model.fragment, |content| {
            content.meaning(language).unwrap_or_else(|| content.first_edition_meaning(language))
        });
        Self::stored(model.fragment.clone(), None, Some(meaning)).inside(model.inside.clone())
    }

    pub fn stored(fragment: Fragment, bytes: Option<Digest>, meaning: Option<Digest>) -> Self {
        let is_program = matches!(&fragment, Fragment::Copy(copy) if copy.executable);
        Self { fragment, inside: None, bytes, is_program, meaning: meaning.into(), language: None }
    }

    pub fn inside(self, inside: Option<PathBuf>) -> Self {
        Self { inside, ..self }
    }

    pub fn meaning(&self) -> Option<Digest> {
        *self.meaning.get_or_init(|| Content::of(&self.fragment).meaning(self.language?))
    }

    pub fn fit(&self, held: &Held, language: Language) -> Fit {
        with_content(held, &self.fragment, |content| {
            let is_the_copy = || match (&self.fragment, content) {
                (Fragment::Copy(copy), Content::Bytes(bytes)) => copy.sha256 == Sha256::of(bytes),
                _ => false,
            };
            // A lock does not say that a file is a copy, so the editor leaves a byte-order mark out
            // of what it finds there. The digest of a copy is of all its bytes.
            let is_the_copy_less_its_mark = || match (&self.fragment, content) {
                (Fragment::File { .. }, Content::Bytes(bytes)) if self.inside.is_some() => {
                    let marked = ["\u{feff}".as_bytes(), bytes].concat();
                    self.bytes == Some(Content::Bytes(&marked).bytes_digest())
                }
                _ => false,
            };
            let means_it = |meaning: Digest| {
                content.meaning(language) == Some(meaning)
                    || content.first_edition_meaning(language) == meaning
            };
            if self.bytes == Some(content.bytes_digest())
                || is_the_copy()
                || is_the_copy_less_its_mark()
            {
                Fit::Exact
            } else if self.meaning().is_some_and(means_it) {
                Fit::InMeaning
            } else {
                Fit::None
            }
        })
    }

    /// Whether it is a copy that a shell or the system reads, and to which line ends matter.
    pub fn is_script(&self) -> bool {
        let ending = self.inside.as_deref().and_then(Path::extension).unwrap_or_default();
        matches!(&self.fragment, Fragment::Copy(copy) if copy.bytes.starts_with(b"#!"))
            || ["sh", "bash", "zsh", "bat", "cmd"].iter().any(|known| ending == *known)
    }

    /// Whether a lock has the same line for both.
    pub fn is_locked_as(&self, other: &Record) -> bool {
        self.bytes.is_some() && self.bytes == other.bytes && self.inside == other.inside
    }

    pub fn says_the_same_as(&self, other: &Record) -> bool {
        self.bytes == other.bytes || (self.meaning().is_some() && self.meaning() == other.meaning())
    }
}

impl PartialEq for Record {
    /// Equal bytes have equal meanings, so those need not be read.
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
            && self.fragment == other.fragment
            && self.inside == other.inside
            && (self.bytes.is_some() || self.meaning() == other.meaning())
    }
}

/// By which `package/history.rs` knows the texts of the first release.
pub fn first_edition_digest(held: &Held, model: &Fragment, language: Language) -> Digest {
    with_content(held, model, |content| content.first_edition_meaning(language))
}

pub(super) fn with_content<T>(held: &Held, model: &Fragment, work: impl FnOnce(Content) -> T) -> T {
    match held {
        Held::Bytes(bytes) => work(Content::Bytes(bytes)),
        Held::Value(value) => {
            work(Content::Value(&within(value, model.value().unwrap_or(&Value::Null))))
        }
    }
}

/// `value` with only the keys that `model` has.
fn within(value: &Value, model: &Value) -> Value {
    match (value, model) {
        (Value::Object(map), Value::Object(model)) => {
            let shared = model.iter().filter_map(|(key, model)| Some((key, map.get(key)?, model)));
            shared.map(|(key, value, model)| (key, within(value, model))).collect()
        }
        _ => value.clone(),
    }
}

/// The keys of `value` without their values: all that `within` needs of a model.
pub fn keys_of(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key, keys_of(value))).collect(),
        _ => 0.into(),
    }
}
