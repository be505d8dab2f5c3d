//! Builds text for a terminal of 80 columns. Whatever goes in is made printable first, so the only
//! escape codes are those of its own styles.

use anstyle::{AnsiColor, Style};

use crate::text::printable;

const WIDTH: usize = 80;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARY: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

#[derive(Default)]
pub struct Screen(pub String);

impl Screen {
    pub fn put(&mut self, style: Style, text: &str) -> &mut Self {
        self.0 += &format!("{style}{}{style:#}", printable(text));
        self
    }

    pub fn cell(&mut self, style: Style, text: &str, width: usize) -> &mut Self {
        self.put(style, text).put(PLAIN, &" ".repeat(width.saturating_sub(text.len())))
    }

    pub fn end_line(&mut self) {
        self.0.truncate(self.0.trim_end_matches(' ').len());
        self.0.push('\n');
    }

    pub fn line(&mut self, style: Style, text: &str) {
        self.put(style, text).end_line();
    }

    pub fn diff_line(&mut self, line: &str) {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
            [b'+', ..] => GOOD,
            [b'-', ..] => BAD,
            _ => DIM,
        };
        self.line(style, line);
    }

    /// A blank line, unless nothing has been said yet.
    pub fn gap(&mut self) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
    }

    /// A list under a heading. Nothing if the list is empty.
    pub fn steps(&mut self, heading: &str, steps: &[String]) {
        if !steps.is_empty() {
            self.gap();
            self.line(BOLD, heading);
            steps.iter().for_each(|step| self.paragraph("  - ", step));
        }
    }

    pub fn height(&self) -> usize {
        self.0.lines().count()
    }

    /// Wraps the first line of `text` after `lead`. Further lines are text to paste, and stay whole.
    pub fn paragraph(&mut self, lead: &str, text: &str) {
        self.put(PLAIN, lead).continue_paragraph(lead.len(), text);
    }

    /// The same when `margin` columns of the line are taken already.
    pub fn continue_paragraph(&mut self, margin: usize, text: &str) {
        let (first, pasted) = text.split_once('\n').unwrap_or((text, ""));
        self.line(PLAIN, &wrap(first, margin));
        if !pasted.is_empty() {
            self.gap();
            for line in pasted.trim_matches('\n').lines() {
                self.line(PLAIN, &format!("{:margin$}  {line}", ""));
            }
            self.gap();
        }
    }
}

/// Breaks at spaces, but not inside backquotes: a command can be copied in one piece.
pub fn wrap(text: &str, margin: usize) -> String {
    let mut is_quoted = false;
    let words = text.split(|c| {
        is_quoted ^= c == '`';
        c == ' ' && !is_quoted
    });
    let (mut wrapped, mut column) = (String::new(), margin);
    for word in words {
        let width = word.chars().count();
        if column > margin && column + 1 + width > WIDTH {
            wrapped += &format!("\n{:margin$}", "");
            column = margin;
        } else if column > margin {
            wrapped.push(' ');
            column += 1;
        }
        wrapped += word;
        column += width;
    }
    wrapped
}
