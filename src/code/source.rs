//! One file's text, and the outline of any part of it.

use std::ops::Range;
use std::sync::OnceLock;

use super::fold::LineNesting;
use super::language::Language;
use super::lexer::code_only;
use super::lines::Lines;
use super::outline::{MAX_PARSED_BYTES, Outlines};
use super::passages::Passages;
use super::scripts::scripts_of;
use super::symbol::Outline;

pub struct SourceFile {
    pub lines: Lines,
    language: Option<&'static Language>,
    layout: OnceLock<LineNesting>,
    code: OnceLock<Lines>,
}

impl SourceFile {
    pub fn new(text: String, language: Option<&'static Language>) -> Self {
        Self { lines: Lines::new(text), language, layout: OnceLock::new(), code: OnceLock::new() }
    }

    /// The lines without their comments and strings, if the language is known.
    pub fn code(&self) -> &Lines {
        let Some(language) = self.language else { return &self.lines };
        self.code.get_or_init(|| code_only(&self.lines, language))
    }

    pub fn passages(&self) -> Passages<'_> {
        let lines = &self.lines;
        let layout = self
            .language
            .map(|language| self.layout.get_or_init(|| LineNesting::new(lines, language)));
        Passages::new(lines, |line| match layout {
            Some(layout) => layout.indent(line),
            None => lines.get(line).find(|c: char| !c.is_whitespace()),
        })
    }

    /// The symbols and calls on the wanted lines and around them. There may be others besides.
    pub fn outline(
        &self,
        wanted: &[Range<usize>],
        outlines: &Outlines,
        stop: &dyn Fn() -> bool,
    ) -> Outline {
        let Some(language) = self.language.filter(|_| !wanted.is_empty()) else {
            return Outline::default();
        };
        if language.is_in_markup {
            let scripts = outlines.of(language, &scripts_of(self.lines.text()), stop);
            return scripts.as_deref().cloned().unwrap_or_default();
        }
        let layout = self.layout.get_or_init(|| LineNesting::new(&self.lines, language));
        let kept = layout.fold(&self.lines, wanted);
        let folded: String = kept.iter().flat_map(|&line| [self.lines.get(line), "\n"]).collect();
        let Some(outline) = outlines.of(language, &folded, stop) else { return Outline::default() };
        // Macros leave errors in most C files however they are cut, so there they prove nothing.
        let may_be_badly_cut =
            outline.has_errors && kept.len() < self.lines.count() && language.family != "c";
        if may_be_badly_cut && self.lines.text().len() <= MAX_PARSED_BYTES {
            let whole = outlines.of(language, self.lines.text(), stop);
            return whole.as_deref().cloned().unwrap_or_default();
        }
        let mut outline = Outline::clone(&outline);
        let unfold = |line: &mut usize| *line = kept[(*line).min(kept.len() - 1)];
        for symbol in &mut outline.symbols {
            let lines = [&mut symbol.line, &mut symbol.first_line, &mut symbol.last_line];
            lines.into_iter().for_each(unfold);
        }
        outline.calls.iter_mut().for_each(|call| unfold(&mut call.line));
        outline
    }
}
