//! The lines of one file that have a name, and what each seems to do with it.

use serde::Serialize;

use crate::code::{Language, Lines, TypeHeader, line_heuristics};
use crate::util::source_files::is_source_file;

/// How far up a line of a type's header, or of a list of imports, looks for its start.
const MAX_HEADER_REACH: usize = 4;
const MAX_IMPORT_REACH: usize = 100;
const SELF: [&str; 7] = ["self", "Self", "this", "cls", "static", "parent", "super"];

/// In the order in which a list gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UseKind {
    Definition,
    Implementation,
    Call,
    Import,
    Other,
}

pub struct NameLine {
    pub line: usize,
    /// Only definitions and implementations are told apart here; the rest are `Other`.
    pub kind: UseKind,
    pub member: Option<Box<Member>>,
    /// What stands before each `.name` or `::name` of the line; empty for the name alone.
    pub receivers: Vec<String>,
}

/// The name, defined in a type.
pub struct Member {
    pub owner: TypeHeader,
    pub family: &'static str,
    pub is_static: bool,
}

pub fn is_self(receiver: &str) -> bool {
    SELF.contains(&receiver)
}

pub fn name_lines(path: &str, lines: &Lines, name: &str, with_receivers: bool) -> Vec<NameLine> {
    let (is_source, family) = (is_source_file(path), Language::family_of(path));
    let mut found: Vec<NameLine> = Vec::new();
    for (line, before, _) in lines.mentions(name) {
        if found.last().is_none_or(|last| last.line != line) {
            let is_code = is_source && !line_heuristics::is_comment(lines.get(line));
            let (kind, member) = is_code
                .then(|| defining(lines, line, name, family))
                .flatten()
                .unwrap_or((UseKind::Other, None));
            found.push(NameLine {
                line,
                kind,
                member: member.map(Box::new),
                receivers: Vec::new(),
            });
        }
        if let Some(last) = found.last_mut().filter(|_| with_receivers) {
            last.receivers.push(receiver(before).into());
        }
    }
    found
}

/// `?` where an expression stands before the dot.
fn receiver(before: &str) -> &str {
    let marks = ["::", "->", ".", "#", "\\"];
    let Some(before) = marks.iter().find_map(|mark| before.strip_suffix(mark)) else { return "" };
    let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
    word.filter(|word| !word.is_empty()).unwrap_or("?")
}

fn defining(
    lines: &Lines,
    line: usize,
    name: &str,
    family: &'static str,
) -> Option<(UseKind, Option<Member>)> {
    let text = lines.get(line);
    let reach = if name.starts_with(char::is_lowercase) || text.contains([';', '=']) {
        0
    } else {
        MAX_HEADER_REACH
    };
    let header = (line.saturating_sub(reach)..=line)
        .rev()
        .find_map(|start| TypeHeader::at(lines, start, family));
    if let Some(header) = header.filter(|header| header.lines.contains(&line)) {
        if header.supertypes.iter().any(|supertype| supertype == name) {
            return Some((UseKind::Implementation, None));
        } else if header.name == name {
            return (!header.is_extension).then_some((UseKind::Definition, None));
        }
    }
    let owner = || written_owner(text, name).or_else(|| TypeHeader::above(lines, line, family));
    // Alone on its line, `Close() error` could be a call anywhere but in an interface.
    let is_signature = || {
        family == "go"
            && text
                .strip_prefix('\t')
                .and_then(|rest| rest.strip_prefix(name))
                .is_some_and(|rest| rest.starts_with('('))
            && owner().is_some_and(|owner| owner.is_interface)
    };
    if line_heuristics::defined_name(text) != Some(name) && !is_signature() {
        return None;
    }
    let Some(owner) = owner() else { return Some((UseKind::Definition, None)) };
    let (head, parameters) = text.split_once(name).unwrap_or_default();
    let above = line.checked_sub(1).map_or("", |above| lines.get(above).trim_ascii());
    let says_override = head.contains("override ") || above.eq_ignore_ascii_case("@override");
    let implements_a_trait = family == "rust" && owner.is_extension && !owner.supertypes.is_empty();
    let takes_self =
        || parameters.contains("self") || lines.get(line + 1).trim_ascii_end().ends_with("self,");
    let is_static = head.contains("static ") || family == "rust" && !takes_self();
    let kind = if says_override || implements_a_trait {
        UseKind::Implementation
    } else {
        UseKind::Definition
    };
    Some((kind, Some(Member { owner, family, is_static })))
}

/// The `Cart` of `func (c *Cart) name(` and of `int Cart::name(`.
fn written_owner(text: &str, name: &str) -> Option<TypeHeader> {
    let owner = match text.strip_prefix("func (") {
        Some(rest) => rest.split([')', '[']).next()?.rsplit([' ', '*']).next()?,
        None => receiver(text.split_once(name)?.0),
    };
    (owner.len() > 1 && !is_self(owner))
        .then(|| TypeHeader { name: owner.into(), ..TypeHeader::default() })
}

/// Whether the line is an import, or one of the names that an import lists on lines of their own.
pub fn is_in_import(lines: &Lines, line: usize) -> bool {
    let is_import = |text: &str| {
        let code = text.trim_ascii_start();
        let is_indented_import = ["import ", "use "].iter().any(|start| code.starts_with(start))
            || code.starts_with("from ") && code.contains(" import ");
        line_heuristics::is_import(text) || is_indented_import || code.starts_with("export {")
    };
    let is_only_names =
        |text: &str| text.chars().all(|c| c.is_alphanumeric() || " \t_,:{}*$".contains(c));
    if is_import(lines.get(line)) || !is_only_names(lines.get(line)) {
        return is_import(lines.get(line));
    }
    let mut above = (0..line).rev().take(MAX_IMPORT_REACH).map(|above| lines.get(above));
    let start = above.find(|text| is_import(text) || !is_only_names(text));
    start.is_some_and(|text| is_import(text) && text.trim_ascii_end().ends_with(['(', '{', ',']))
}
