//! Puts a reference in the place of each part of a server that may be a secret.

use crate::package::server::{Field, Server};
use crate::package::template::{Segment, Template, is_folder, is_variable_name};
use crate::secret::{self, Evidence, Secret, in_value, is_plain, variable_name};

/// Stands for a reference while the text around it is judged. A manifest has no such character.
const REFERENCE_MARK: char = '\0';

pub struct Replaced {
    pub field: Field,
    /// Its key in `env`, `headers` or `oauth`.
    pub key: String,
    /// Where the value was, for a person: "argument 2 of `args`".
    pub place: String,
    pub variable: String,
    is_certain: bool,
}

impl Replaced {
    /// Says what to set, and quotes no value.
    pub fn sentence(&self) -> String {
        let Self { place, variable, .. } = self;
        let what = if self.is_certain { "a secret" } else { "what may be a secret" };
        format!("{what} in {place} became `${{{variable}}}`; set {variable} where the hosts run")
    }
}

/// The names of variables that are in use, so that two values never get the same one.
#[derive(Clone, Default)]
pub struct Variables(Vec<Use>);

#[derive(Clone)]
struct Use {
    variable: String,
    server: String,
    /// Known where it stood in a file as text.
    value: Option<String>,
}

impl Variables {
    /// Marks the variables that a server refers to as taken.
    pub fn reserve(&mut self, name: &str, server: &Server) {
        let variables = server.endpoint.variables().into_keys();
        self.0.extend(variables.map(|variable| Use { variable, server: name.into(), value: None }));
    }

    /// The first of `wishes` that is free for this value, or else the last with a number. A server
    /// may have a reference in one host where it has the value in another.
    fn take(&mut self, server: &str, value: &str, wishes: &[String]) -> String {
        let is_free = |name: &String| {
            self.0.iter().filter(|it| it.variable == *name).all(|it| match &it.value {
                Some(held) => held == value,
                None => it.server == server,
            })
        };
        let last = wishes.last().cloned().unwrap_or_default();
        let numbered = (2..).map(|number| format!("{last}_{number}"));
        let variable = wishes.iter().cloned().chain(numbered).find(is_free).unwrap_or_default();
        let value = Some(value.into());
        self.0.push(Use { variable: variable.clone(), server: server.into(), value });
        variable
    }
}

/// The server with a reference in place of all that is not plainly harmless or named in its
/// `literal`. The new variables are added to `variables`.
pub fn replace(name: &str, server: &Server, variables: &mut Variables) -> (Server, Vec<Replaced>) {
    let mut result = server.clone();
    let mut replacer = Replacer { name, literal: &server.literal, variables, replaced: Vec::new() };
    let mut words = Vec::<String>::new();
    // The command comes first, so an argument's index is its number.
    for (number, (field, key, text)) in result.endpoint.strings_mut().into_iter().enumerate() {
        let before = if field == Field::Args { &words[..] } else { &[] };
        let flag =
            before.last().filter(|it| it.starts_with('-') && !it.contains('=') && is_plain(it));
        let place = Place { field, key, label: flag.map_or(key, String::as_str), before, number };
        let replaced = replacer.string(text, &place);
        words.push(std::mem::replace(text, replaced).to_string());
    }
    (result, replacer.replaced)
}

pub fn first_certain(name: &str, server: &Server) -> Option<Replaced> {
    let (_, replaced) = replace(name, server, &mut Variables::default());
    replaced.into_iter().find(|secret| secret.is_certain)
}

/// Whether [`replace`] may change this string, under `label`.
pub fn has_doubtful_part(text: &Template, label: &str) -> bool {
    let variables = &mut Variables::default();
    let mut replacer = Replacer { name: "", literal: &[], variables, replaced: Vec::new() };
    replacer.string(
        text,
        &Place { field: Field::Args, key: "", label, before: &[label.into()], number: 0 },
    );
    !replacer.replaced.is_empty() || secret::may_take_a_password(label)
}

struct Place<'a> {
    field: Field,
    key: &'a str,
    /// The name over the string: its key, or the flag before it.
    label: &'a str,
    /// The earlier words of the command line, for an argument.
    before: &'a [String],
    number: usize,
}

struct Replacer<'a> {
    name: &'a str,
    literal: &'a [String],
    variables: &'a mut Variables,
    replaced: Vec<Replaced>,
}

impl Replacer<'_> {
    fn string(&mut self, template: &Template, place: &Place) -> Template {
        let is_public_id =
            place.key == "client_id" && template.as_literal().is_some_and(is_client_id);
        if is_public_id || self.is_literal(place.label) {
            return template.clone();
        }
        // Some hosts take the `$` in a password for the start of a variable's name.
        let is_odd = |name: &str| name != name.to_uppercase() && !is_plain(name);
        if template.variables().any(|(name, _)| is_odd(name)) {
            let whole = Secret::new("a password", 0..0, Evidence::Unusual);
            return Template::reference(&self.variable(&template.to_string(), &whole, place, true));
        }
        let marked = marked_text(template);
        let findings = self.findings(&marked, place.label, place.before);
        let (mut result, mut start) = (Template::default(), 0);
        for segment in template.segments() {
            let text = match segment {
                Segment::Literal(text) => text,
                Segment::Reference { name, default } => {
                    let is_named = findings.iter().find(|it| it.range.contains(&start));
                    let label = is_named
                        .map_or("", |it| if it.label.is_empty() { place.label } else { &it.label });
                    let default = default
                        .as_deref()
                        .filter(|text| self.keeps_default(name, text, label, place));
                    result = result.with_reference(name, default);
                    start += REFERENCE_MARK.len_utf8();
                    continue;
                }
            };
            let (mut copied, end) = (start, start + text.len());
            for finding in findings.iter().flat_map(|it| outside_references(&marked, it)) {
                if (start..end).contains(&finding.range.start) {
                    let value = &marked[finding.range.clone()];
                    let variable = self.variable(value, &finding, place, value == marked);
                    result = result.with_literal(&marked[copied..finding.range.start]);
                    result = result.with_reference(&variable, None);
                    copied = finding.range.end;
                }
            }
            result = result.with_literal(&marked[copied..end]);
            start = end;
        }
        result
    }

    fn findings(&self, text: &str, label: &str, before: &[String]) -> Vec<Secret> {
        let mut findings = secret::in_argument(text, label, before);
        findings
            .retain(|it| !self.is_literal(&it.label) && !self.is_literal(&text[it.range.clone()]));
        findings
    }

    fn is_literal(&self, text: &str) -> bool {
        let text = text.trim_start_matches('-');
        !text.is_empty() && self.literal.iter().any(|it| it.trim_start_matches('-') == text)
    }

    /// A default that may be a secret goes, and its variable must then be set.
    fn keeps_default(&mut self, name: &str, default: &str, label: &str, place: &Place) -> bool {
        let mut findings = self.findings(default, label, place.before);
        findings.extend(self.findings(default, name, &[]));
        if findings.is_empty() || is_folder(name) || self.is_literal(name) {
            return true;
        }
        // A plain default such as `postgres` is how people spell a setting for development.
        let is_certain = findings.iter().any(|it| it.evidence == Evidence::Certain)
            && !in_value(default, "").is_empty();
        self.record(name.into(), place, is_certain);
        false
    }

    fn variable(&mut self, value: &str, finding: &Secret, place: &Place, is_whole: bool) -> String {
        let wishes = wishes(self.name, place, &finding.label, is_whole);
        let variable = self.variables.take(self.name, value, &wishes);
        self.record(variable.clone(), place, finding.evidence == Evidence::Certain);
        variable
    }

    fn record(&mut self, variable: String, place: &Place, is_certain: bool) {
        let Place { field, key, number, .. } = *place;
        let place = match field {
            Field::Args => format!("argument {number} of `args`"),
            _ if key.is_empty() => format!("`{}`", field.name()),
            _ => format!("`{key}` of `{}`", field.name()),
        };
        self.replaced.push(Replaced { field, key: key.into(), place, variable, is_certain });
    }
}

fn marked_text(template: &Template) -> String {
    let text = |segment: &Segment| match segment {
        Segment::Literal(text) => text.clone(),
        Segment::Reference { .. } => REFERENCE_MARK.into(),
    };
    template.segments().iter().map(text).collect()
}

/// Where a value has a reference, that is its secret, and the text around it needs only be plain.
fn outside_references(marked: &str, finding: &Secret) -> Vec<Secret> {
    let value = &marked[finding.range.clone()];
    if !value.contains(REFERENCE_MARK) {
        return vec![finding.clone()];
    }
    let (mut findings, mut start) = (Vec::new(), finding.range.start);
    for text in value.split(REFERENCE_MARK) {
        for inner in in_value(text, "") {
            let range = start + inner.range.start..start + inner.range.end;
            findings.push(Secret { range, ..inner });
        }
        start += text.len() + REFERENCE_MARK.len_utf8();
    }
    findings
}

/// A client's id is public, and these forms are known for one: a UUID, and numbers with a dot.
fn is_client_id(text: &str) -> bool {
    let is_hex = text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let is_uuid = is_hex && text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_dotted = text.contains('.') && text.chars().all(|c| c.is_ascii_digit() || c == '.');
    is_uuid || is_dotted || text.ends_with(".apps.googleusercontent.com")
}

/// Names that say what the value is, the shortest first.
fn wishes(server: &str, place: &Place, inner: &str, is_whole: bool) -> Vec<String> {
    let is_credential = |label: &str| ["authorization", "bearer"].contains(&&*label.to_lowercase());
    let label = if inner.is_empty() { place.label } else { inner };
    let what = match place.field {
        Field::Env if is_whole => place.key.into(),
        Field::Env if inner.is_empty() || is_credential(inner) => format!("{} token", place.key),
        Field::Env => format!("{} {inner}", place.key),
        _ if is_credential(label) => "token".into(),
        Field::Args if label.trim_start_matches('-').len() < 2 => "argument".into(),
        field if label.is_empty() => format!("{} part", field.name()),
        _ => label.trim_start_matches("X-").trim_start_matches("x-").into(),
    };
    let with_server = variable_name(&format!("{server} {what}"));
    // In `-e API_KEY=…` the name is a variable's already.
    let is_variable =
        place.field == Field::Args && inner.contains('_') && inner == variable_name(inner);
    match place.field == Field::Env || is_variable {
        true if is_variable_name(&what) => vec![what, with_server],
        true => vec![variable_name(&what), with_server],
        false => vec![with_server],
    }
}
