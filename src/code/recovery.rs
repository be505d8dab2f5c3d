//! Gets past the code that a grammar does not know. The parser's own recovery can swallow the
//! definitions that come after such code, which would then be no symbols and have no callers.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::fold::LineNesting;
use super::language::Language;
use super::line_heuristics;
use super::lines::Lines;
use super::symbol::Outline;

/// The text with the forms that are known to mislead the grammar rewritten. No line moves.
pub fn made_parsable<'a>(text: &'a str, language: &Language) -> Cow<'a, str> {
    match language.family {
        "c" => without_export_macros(text),
        "javascript" => without_import_types(text),
        _ => text.into(),
    }
}

/// What `parse` finds. If an error has cost it outermost definitions, it starts anew at each.
pub fn outline(
    text: &str,
    language: &Language,
    parse: impl Fn(&str) -> Option<Outline>,
) -> Option<Outline> {
    let whole = parse(text)?;
    // Macros leave errors in most C files, so there they prove nothing.
    if !whole.has_errors || language.family == "c" {
        return Some(whole);
    }
    let lines = Lines::new(text.into());
    let nesting = LineNesting::new(&lines, language);
    let found: FxHashSet<usize> = whole.symbols.iter().map(|symbol| symbol.line).collect();
    let is_lost = |line: &usize| nesting.is_outermost(*line) && !found.contains(line);
    let lost: Vec<usize> = lines.definitions().map(|(line, _)| line).filter(is_lost).collect();
    if lost.is_empty() {
        return Some(whole);
    }
    let mut joined = Outline { has_errors: true, ..Outline::default() };
    let mut start = 0;
    for end in lost.into_iter().chain([lines.count()]) {
        append(&mut joined, parse(lines.text_of(&(start..end)))?, start);
        start = end;
    }
    let finds_a_lost_one = joined.symbols.iter().any(|symbol| !found.contains(&symbol.line));
    let is_better = finds_a_lost_one && joined.symbols.len() >= whole.symbols.len();
    Some(if is_better { joined } else { whole })
}

/// Adds the outline of a piece of the text, which starts at the line `start`.
fn append(outline: &mut Outline, mut piece: Outline, start: usize) {
    for symbol in &mut piece.symbols {
        symbol.line += start;
        symbol.first_line += start;
        symbol.last_line += start;
    }
    for call in &mut piece.calls {
        call.line += start;
        call.within = call.within.map(|symbol| symbol + outline.symbols.len());
    }
    outline.symbols.append(&mut piece.symbols);
    outline.calls.append(&mut piece.calls);
}

/// The grammar would take `class API Name {` for a function.
fn without_export_macros(text: &str) -> Cow<'_, str> {
    let lines = || text.split_inclusive('\n');
    if lines().all(|line| line_heuristics::export_macro(line).is_none()) {
        return text.into();
    }
    let without =
        |line: &str| line.replacen(line_heuristics::export_macro(line).unwrap_or(""), "", 1);
    lines().map(without).collect()
}

/// The grammar fails on `load<typeof import("m")>()`. A plain name fits wherever `import("m")` may
/// stand, as a type or as a value.
fn without_import_types(text: &str) -> Cow<'_, str> {
    const OPENING: &str = "import(";
    let (mut rewritten, mut done) = (String::new(), 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), OPENING) {
        let is_keyword = !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_$.".contains(c));
        if let Some(rest) = after_module_name(&text[at + OPENING.len()..])
            && is_keyword
            && at >= done
        {
            let end = text.len() - rest.len();
            rewritten.extend([&text[done..at], "$import"]);
            rewritten.extend(text[at..end].matches('\n'));
            done = end;
        }
    }
    if done == 0 { text.into() } else { (rewritten + &text[done..]).into() }
}

/// What follows `"m")`.
fn after_module_name(arguments: &str) -> Option<&str> {
    let name = arguments.trim_ascii_start().strip_prefix(['"', '\''])?;
    let after = name[name.find(['"', '\'', '\n'])?..].strip_prefix(['"', '\''])?;
    after.trim_ascii_start().strip_prefix(')')
}
