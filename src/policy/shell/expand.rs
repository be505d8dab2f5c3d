//! From a word as it was written to the words that a program gets. Globs stay marked as such, and
//! the home folder stays `~`, so that nothing here needs the disk.

use super::marks::{self, BREAK, CLOSE, COMMA, OPEN, QUOTES, UNKNOWN};
use super::parse::Parsed;
use super::state::ARGUMENTS;
use super::syntax::{Piece, Variable, Word};
use super::walk::Walk;
use crate::policy::wildcard;

/// The name of the file that `<(...)` stands for.
const PROCESS_FILE: &str = "/dev/fd/63";
/// To trim a longer value by a pattern would cost too much. No path is so long.
const MAX_TRIMMED_BYTES: usize = 256;

/// The variables that the word itself names, and not a command inside it.
pub fn variables_in<'w>(word: &'w Word, names: &mut Vec<&'w str>) {
    for piece in word {
        match piece {
            Piece::Quoted(inner) | Piece::Computed(inner) => variables_in(inner, names),
            Piece::Variable(variable) => {
                names.push(if is_argument(&variable.name) { ARGUMENTS } else { &variable.name });
                variables_in(&variable.operand, names);
            }
            Piece::Text(_) | Piece::Output(_) | Piece::Process(_) => {}
        }
    }
}

fn is_argument(name: &str) -> bool {
    name.starts_with(|c| matches!(c, '@' | '*' | '1'..='9'))
}

impl Walk<'_> {
    pub fn fields(&mut self, words: &[Word]) -> Parsed<Vec<String>> {
        let mut fields = Vec::new();
        for word in words {
            let text = self.pieces(word, split)?;
            let mut pending: Vec<_> = text.rsplit(BREAK).map(String::from).collect();
            while let Some(field) = pending.pop() {
                self.spend(field.len())?;
                match alternatives(&field) {
                    Some(several) => pending.extend(several.into_iter().rev()),
                    None if field.is_empty() => {}
                    None => fields.push(without_braces(&field)),
                }
            }
        }
        Ok(fields)
    }

    /// The word as one text, as an assignment takes it. A glob that a loop's variable brings stays.
    pub fn text(&mut self, word: &Word) -> Parsed<String> {
        Ok(without_braces(&self.pieces(word, str::to_string)?.replace(BREAK, " ")))
    }

    /// `treat` is what the shell does there to the value of a variable or a substitution.
    fn pieces(&mut self, word: &Word, treat: fn(&str) -> String) -> Parsed<String> {
        let mut text = String::new();
        for piece in word {
            let value = match piece {
                Piece::Text(text) => text.clone(),
                Piece::Quoted(inner) => {
                    let value = self.pieces(inner, str::to_string)?;
                    // An empty array in quotes leaves no word behind.
                    let is_array = matches!(&inner[..], [Piece::Variable(it)] if it.name == ARGUMENTS || it.index.is_some());
                    if is_array { value } else { format!("{QUOTES}{value}") }
                }
                Piece::Variable(variable) => treat(&self.value_of(variable)?),
                Piece::Output(node) => treat(self.output_of(node)?.trim_end_matches('\n')),
                Piece::Process(node) => {
                    let output = self.output_of(node)?;
                    self.note_content(PROCESS_FILE, output);
                    PROCESS_FILE.into()
                }
                Piece::Computed(inner) => self.text(inner).map(|_| UNKNOWN.into())?,
            };
            self.spend(value.len())?;
            text += &value;
        }
        Ok(text)
    }

    fn value_of(&mut self, variable: &Variable) -> Parsed<String> {
        let name = variable.name.as_str();
        let index = match (&variable.index, name.parse::<usize>()) {
            (Some(index), _) => marks::plain(&self.text(index)?),
            (None, Ok(position @ 1..)) => (position - 1).to_string(),
            (None, _) => if is_argument(name) { name } else { "0" }.into(),
        };
        let all = self.state.get(if is_argument(name) { ARGUMENTS } else { name });
        let value = match (all, index.parse()) {
            (Some(all), _) if index == "@" => all.into(),
            (Some(all), _) if index == "*" => all.replace(BREAK, " "),
            (Some(all), Ok(index)) => all.split(BREAK).nth(index).unwrap_or_default().into(),
            _ => UNKNOWN.to_string(),
        };
        let is_set = !value.is_empty() && value != UNKNOWN.to_string();
        let operand = self.pieces(&variable.operand, str::to_string)?;
        Ok(match variable.operator.as_str() {
            "" | ":?" | "?" => value,
            ":-" | "-" | ":=" | "=" if is_set => value,
            ":=" | "=" => {
                self.state.set(name, without_braces(&operand));
                operand
            }
            ":+" | "+" if value.is_empty() => value,
            ":-" | "-" | ":+" | "+" => operand,
            operator @ ("#" | "##" | "%" | "%%") if is_set && value.len() <= MAX_TRIMMED_BYTES => {
                self.spend(value.len() * value.len())?;
                trimmed(&value, operator, &marks::plain(&operand)).into()
            }
            operator @ ("/" | "//") if is_set => {
                let operand = marks::plain(&operand);
                let (old, new) = operand.split_once('/').unwrap_or((&operand, ""));
                self.spend(value.len().saturating_mul(new.len()))?;
                value.replacen(old, new, if operator == "/" { 1 } else { usize::MAX })
            }
            _ => UNKNOWN.into(),
        })
    }
}

/// A value outside of quotes is cut at its blanks, and its wildcards count.
fn split(value: &str) -> String {
    marks::as_glob(value).replace([' ', '\t', '\n'], &BREAK.to_string())
}

/// `${value#pattern}` and its three relatives.
fn trimmed<'v>(value: &'v str, operator: &str, pattern: &str) -> &'v str {
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let kept = cuts.filter_map(|(start, end)| match operator.starts_with('#') {
        true => wildcard::matches(pattern, start).then_some(end),
        false => wildcard::matches(pattern, end).then_some(start),
    });
    let takes_most = operator.len() == 2;
    let chosen =
        if takes_most { kept.min_by_key(|it| it.len()) } else { kept.max_by_key(|it| it.len()) };
    chosen.unwrap_or(value)
}

/// The words that the first `{a,b}` to close makes of a field.
fn alternatives(field: &str) -> Option<Vec<String>> {
    let mut open: Vec<(usize, bool)> = Vec::new();
    for (at, c) in field.char_indices() {
        match (c, open.last_mut()) {
            (OPEN, _) => open.push((at, false)),
            (COMMA, Some((_, has_comma))) => *has_comma = true,
            (CLOSE, Some(&mut (start, true))) => {
                let (before, after) = (&field[..start], &field[at + CLOSE.len_utf8()..]);
                let inside = &field[start + OPEN.len_utf8()..at];
                let (first, others) = inside.split_once(COMMA)?;
                // The others stay in their braces, so that each step costs one copy of the field.
                let rest = match others.contains(COMMA) {
                    true => format!("{before}{OPEN}{others}{CLOSE}{after}"),
                    false => format!("{before}{others}{after}"),
                };
                return Some(vec![format!("{before}{first}{after}"), rest]);
            }
            (CLOSE, _) => drop(open.pop()),
            _ => {}
        }
    }
    None
}

/// Only the marks of a glob and of what is unknown stay.
fn without_braces(field: &str) -> String {
    let kept = field.chars().filter(|c| *c != QUOTES);
    kept.map(|c| if marks::GLOB.contains(&c) { c } else { marks::plain_char(c) }).collect()
}
