//! The one scanner of secrets. It does not go by entropy alone, so a commit hash or a placeholder
//! such as `${TOKEN}` passes.
//!
//! Each finding has its [`Evidence`], and each caller its threshold:
//!
//! | caller | acts from |
//! |---|---|
//! | import, which writes a manifest, keeps only what is plainly no secret | `Unusual` |
//! | a diff hides, and import leaves a hook out | `Possible`, or a long unusual token |
//! | search, pages and messages blank | `Likely` |
//! | a manifest or a page that a person wrote is refused; the audit reports | `Certain` |

mod commands;
pub mod files;
mod formats;
mod names;
mod nearby;
mod pairs;
mod phrases;
mod stand_ins;
mod values;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};

pub use commands::may_take_a_password;
use formats::PRIVATE_KEY;
pub use formats::prepare;
pub use names::variable_name;
pub use words::is_plain;

/// What stands in an answer where a secret stood.
pub const BLANK: &str = "[secret]";
const PASSWORD: &str = "a password";
const KEY: &str = "a key or token";
/// A random token of this length is worth stealing, whatever it is called.
pub const OPAQUE_LENGTH: usize = 16;

/// The weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It is not plainly a word, a number or a path.
    Unusual,
    /// It stands under a secret's name or in a password's place, and may be a word or a placeholder.
    Possible,
    /// It is in or near a password's place, and is made as passwords are.
    Likely,
    /// It has a well-known format, or is named and looks real.
    Certain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// With its article, for a message: "a GitHub token".
    pub kind: &'static str,
    pub range: Range<usize>,
    pub evidence: Evidence,
    /// The name that it has inside a value, as `key` in `?key=`; empty if it has none.
    pub label: String,
}

impl Secret {
    pub fn new(kind: &'static str, range: Range<usize>, evidence: Evidence) -> Self {
        Self { kind, range, evidence, label: String::new() }
    }

    fn labelled(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Whether it is worth an alarm about someone else's file, where nobody can be asked. `text` is
    /// the one that it was found in.
    pub fn is_a_leak(&self, text: &str) -> bool {
        let value = &text[self.range.clone()];
        let is_wordy_key = self.kind == KEY && is_plain(value);
        self.evidence == Evidence::Certain && !is_wordy_key && !stand_ins::is_made_up(value)
    }

    pub fn is_worth_hiding(&self) -> bool {
        self.evidence > Evidence::Unusual || self.range.len() >= OPAQUE_LENGTH
    }
}

/// What the caller knows of the file that a text is from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// In source, `password: hunter` may name a type or a variable.
    Unknown,
    /// In a file of settings, every value is a literal.
    Settings,
}

/// The certain secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    scan(text, Origin::Unknown, Evidence::Certain)
}

/// The keys of well-known formats that are no examples, in order.
pub fn real_keys(text: &str) -> Vec<Secret> {
    let mut keys = formats::find(text);
    keys.retain(|key| !formats::USUAL_IN_EXAMPLES.contains(&key.kind) && key.is_a_leak(text));
    keys
}

fn scan(text: &str, origin: Origin, threshold: Evidence) -> Vec<Secret> {
    let mut secrets = formats::find(text);
    add_where_free(&mut secrets, phrases::find(text, origin));
    add_where_free(&mut secrets, pairs::find(text, origin));
    if threshold < Evidence::Certain {
        let mut in_commands = commands::find(text);
        in_commands.retain(|secret| secret.evidence >= threshold);
        add_where_free(&mut secrets, in_commands);
        add_where_free(&mut secrets, nearby::find(text));
    }
    secrets
}

/// All that may be a secret in one value of a server, or in a shell line: in order and without
/// overlap. `name` is its key or its option.
pub fn in_value(text: &str, name: &str) -> Vec<Secret> {
    in_argument(text, name, &[name])
}

/// The same for a word of a command line, whose meaning may depend on the words `before` it.
pub fn in_argument(text: &str, name: &str, before: &[impl AsRef<str>]) -> Vec<Secret> {
    let mut secrets = values::named(text, name);
    secrets.extend(commands::find_after(before, text));
    secrets.extend(phrases::logins(text));
    secrets.extend(values::made_as_passwords(text));
    secrets.extend(find(text));
    secrets.extend(values::unusual(text, name));
    secrets.sort_by_key(|secret| secret.range.start);
    secrets.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
            if later.evidence > earlier.evidence {
                (earlier.evidence, earlier.kind) = (later.evidence, later.kind);
            }
        }
        overlaps
    });
    secrets
}

/// Keeps `secrets` in order, and leaves out each of `more` that overlaps one found before it.
fn add_where_free(secrets: &mut Vec<Secret>, mut more: Vec<Secret>) {
    more.sort_by_key(|secret| secret.range.start);
    more.dedup_by(|next, kept| next.range.start < kept.range.end);
    more.retain(|new| {
        let next = secrets.partition_point(|other| other.range.end <= new.range.start);
        secrets.get(next).is_none_or(|other| other.range.start >= new.range.end)
    });
    secrets.extend(more);
    secrets.sort_by_key(|secret| secret.range.start);
}

/// The text with [`BLANK`] in place of each likely secret. Every line keeps its number. Blank a
/// text before cutting it: half a key is no longer known as one.
pub fn blank(text: &str) -> Cow<'_, str> {
    without(text, scan(text, Origin::Unknown, Evidence::Likely))
}

/// The same for a whole file of settings, where any literal under a password's name is one.
pub fn blank_settings(text: &str) -> Cow<'_, str> {
    without(text, scan(text, Origin::Settings, Evidence::Likely))
}

/// For a whole file of source or prose, whose lines are blanked when they are quoted: only the
/// passwords whose name may stand on an earlier line.
pub fn blank_across_lines(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    add_where_free(&mut secrets, nearby::find(text));
    without(text, secrets)
}

/// `secrets` are in order and without overlap.
pub fn without(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut blanked, mut from) = (String::with_capacity(text.len()), 0);
    for Secret { kind, range, .. } in secrets {
        blanked += &text[from..range.start];
        if kind == PRIVATE_KEY {
            blanked.extend(text[range.clone()].split_inclusive('\n').map(formats::blank_key_line));
        } else {
            blanked += BLANK;
        }
        from = range.end;
    }
    Cow::Owned(blanked + &text[from..])
}

fn compiled(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the patterns are constants")
}
