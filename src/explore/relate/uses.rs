//! Every line that has a name or a text, definitions and implementations first.

use memchr::memmem::Finder;

use super::name_lines::{Member, NameLine, UseKind, is_in_import, name_lines};
use super::owners::{Owners, Qualified};
use crate::code::{Language, Lines, Outline, line_heuristics};
use crate::explore::corpus::{Gaps, Sweep, SweptFile};
use crate::explore::notes::{Notes, counted};
use crate::explore::query::question::SymbolName;
use crate::util::source_files::is_source_file;

#[derive(Clone, Copy)]
pub struct Use {
    /// An index into `files`.
    pub file: usize,
    pub line: usize,
    /// Until [`confirmed_kind`] has seen it, a call or an import is `Other`.
    pub kind: UseKind,
}

pub struct Uses {
    pub files: Vec<SweptFile>,
    pub all: Vec<Use>,
    pub searched: usize,
    pub gaps: Gaps,
    pub notes: Notes,
}

impl Uses {
    /// The lines with the text in its own case or, if there are none, in any.
    pub fn of_text(sweep: Sweep, text: &str) -> Self {
        let lower = text.to_ascii_lowercase();
        let finder = Finder::new(&lower);
        let has_it = |all: &str| finder.find(all.to_ascii_lowercase().as_bytes()).is_some();
        let swept = sweep.files(
            |_| true,
            has_it,
            |_, lines| {
                let all = lines.text().to_ascii_lowercase();
                let mut found: Vec<_> = finder
                    .find_iter(all.as_bytes())
                    .map(|at| (lines.locate(at).0, !lines.text()[at..].starts_with(text)))
                    .collect();
                found.sort_unstable();
                found.dedup_by_key(|(line, _)| *line);
                Some(found)
            },
        );
        let (files, lines): (Vec<_>, Vec<_>) = swept.found.into_iter().unzip();
        let all = lines.iter().enumerate().flat_map(|(file, lines)| {
            lines
                .iter()
                .map(move |&(line, differs)| (Use { file, line, kind: UseKind::Other }, differs))
        });
        let (in_other_case, exact): (Vec<_>, Vec<_>) = all.partition(|(_, differs)| *differs);
        let mut notes = Notes::default();
        if let (Some((first, _)), false) = (in_other_case.first(), exact.is_empty()) {
            let (lines, path) = (counted(in_other_case.len(), "line"), &files[first.file].shown);
            notes.add(format!(
                "Not listed: {lines} with the text in another case, as at {path}:{}.",
                first.line + 1
            ));
        }
        let all = if exact.is_empty() { in_other_case } else { exact };
        let all = all.into_iter().map(|(found, _)| found).collect();
        Self { files, all, searched: swept.searched, gaps: swept.gaps, notes }.sorted()
    }

    /// The lines with the whole word, less those that plainly mean another type than the one asked.
    pub fn of_name(sweep: Sweep, asked: &SymbolName) -> Self {
        let finder = Finder::new(&asked.name);
        let swept = sweep.files(
            |_| true,
            |text| finder.find(text.as_bytes()).is_some(),
            |path, lines| {
                Some(name_lines(path, lines, &asked.name, asked.qualifier.is_some()))
                    .filter(|found| !found.is_empty())
            },
        );
        let (files, lines): (Vec<_>, Vec<Vec<NameLine>>) = swept.found.into_iter().unzip();
        let members: Vec<&Member> =
            lines.iter().flatten().filter_map(|line| line.member.as_deref()).collect();
        let owners = Owners::new(sweep, &members, asked.qualifier.is_some());
        let qualified = asked
            .qualifier
            .as_deref()
            .map(|qualifier| Qualified::new(qualifier, &owners, &files, &lines));
        let (mut all, mut left_out) = (Vec::new(), 0);
        for (file, lines) in lines.iter().enumerate() {
            let meant = qualified.as_ref().map(|qualified| qualified.lines_meant(lines));
            for (place, found) in lines.iter().enumerate() {
                let overrides =
                    found.member.as_ref().is_some_and(|member| owners.is_overridden_by(member));
                let kind = if overrides { UseKind::Implementation } else { found.kind };
                if meant.as_ref().is_none_or(|meant| meant[place]) {
                    all.push(Use { file, line: found.line, kind });
                } else {
                    left_out += 1;
                }
            }
        }
        let mut notes = Notes::default();
        if left_out > 0 {
            let (lines, name) = (counted(left_out, "line"), &asked.name);
            notes.add(format!("Not listed: {lines} where `{name}` seems to be another's. Ask for `{name}` alone to get all."));
        }
        Self { files, all, searched: swept.searched, gaps: swept.gaps, notes }.sorted()
    }

    fn sorted(mut self) -> Self {
        self.all.sort_by_key(|found| {
            let file = &self.files[found.file];
            (file.is_a_repeat, found.kind, file.role, found.file, found.line)
        });
        self
    }
}

/// The kind of a line that is about to be shown, checked against the parser's outline if there is
/// one. Without a `name`, the line has a quoted text.
pub fn confirmed_kind(
    found: Use,
    name: Option<&str>,
    path: &str,
    lines: &Lines,
    outline: &Outline,
) -> UseKind {
    let (line, text) = (found.line, lines.get(found.line));
    if !is_source_file(path) || line_heuristics::is_comment(text) {
        return UseKind::Other;
    }
    let is_it = |other: &str| Some(other.trim_matches(['?', '!', '=', '#', '$'])) == name;
    let defines = outline.symbols.iter().any(|symbol| symbol.line == line && is_it(&symbol.name));
    let in_function = outline.around(line).any(|it| it.kind.is_function() && it.line != line);
    let calls = match Language::of(path) {
        Some(_) => outline.calls.iter().any(|call| call.line == line && is_it(&call.name)),
        None => name.is_some_and(|name| text.contains(&format!("{name}("))),
    };
    match found.kind {
        UseKind::Implementation => UseKind::Implementation,
        _ if is_in_import(lines, line) => UseKind::Import,
        _ if defines => UseKind::Definition,
        _ if calls => UseKind::Call,
        UseKind::Definition if !in_function => UseKind::Definition,
        _ => UseKind::Other,
    }
}
