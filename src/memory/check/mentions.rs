//! Finds the project files that a page names, and the symbols that it says are in them.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::sentence::Sentence;
use crate::code::{Language, Role};
use crate::memory::links::{Link, Style};
use crate::memory::listing::PageFile;
use crate::memory::location;
use crate::memory::markdown::{self, around};
use crate::util::source_files::is_source_file;

const MAX_PATH_BYTES: usize = 200;
/// What a build makes comes and goes.
const BUILT: &str = "target build dist out node_modules tmp";
/// Placeholders and the system's headers were never there.
const ELSEWHERE: &str = "path foo sys linux netinet arpa";
/// What follows one of these is a route.
const HTTP_METHODS: &str = "GET POST PUT PATCH DELETE";
const ATTACHMENTS: &str = "png jpg jpeg gif svg webp pdf drawio puml csv";

/// What may stand between a symbol and the file that has it: "`run` is defined in `app.py`".
const TIES: &str = "is are defined declared implemented lives live found located function \
    functions method methods class struct enum trait type interface constant helper macro the file \
    module see in of from";
/// The same, the other way round: "`app.py` defines `run`".
const TIES_AFTER: [&str; 5] = ["'s", "’s", "defines", "exports", "declares"];
const MAX_TIE_BYTES: usize = 100;

pub struct Mention<'a> {
    pub at: usize,
    /// As written, or from the root for a link.
    pub path: String,
    pub is_link: bool,
    pub symbols: Vec<MentionedSymbol<'a>>,
}

pub struct MentionedSymbol<'a> {
    pub at: usize,
    /// Such as `App.run()`.
    pub written: &'a str,
    /// Such as `run`.
    pub name: &'a str,
}

/// Where the parser found each kind of thing, in order.
#[derive(Default)]
struct Regions {
    /// With their backticks.
    code_spans: Vec<Range<usize>>,
    code_blocks: Vec<Range<usize>>,
    /// Links and HTML: a link's text may name a file of any project.
    closed: Vec<Range<usize>>,
    /// From each heading that announces examples to the next heading.
    examples: Vec<Range<usize>>,
}

impl Regions {
    fn of(text: &str) -> Self {
        let mut layout = Self::default();
        for (event, range) in markdown::events(text) {
            match event {
                _ if layout.closed.last().is_some_and(|last| range.start < last.end) => {}
                Event::Start(Tag::Heading { .. }) => {
                    if let Some(open) = layout.examples.last_mut() {
                        open.end = open.end.min(range.start);
                    }
                    let words = text[range.clone()].trim_matches(|c: char| !c.is_alphabetic());
                    if is_among(&words.to_lowercase(), "example examples") {
                        layout.examples.push(range.end..text.len());
                    }
                }
                Event::Code(_) => layout.code_spans.push(range),
                Event::Start(Tag::CodeBlock(_)) => layout.code_blocks.push(range),
                Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::HtmlBlock)
                | Event::InlineHtml(_) => layout.closed.push(range),
                _ => {}
            }
        }
        layout
    }
}

/// In prose the paths with a folder, in backticks also a source file's name, and linked files.
pub fn find<'a>(text: &'a str, links: &[Link], page: &PageFile) -> Vec<Mention<'a>> {
    let layout = Regions::of(text);
    let mut targets: Vec<_> = links.iter().map(|link| link.range.clone()).collect();
    targets.dedup_by(|next, last| next.start < last.end);
    let (mut mentions, mut before) = (Vec::new(), "");
    for (at, token) in tokens(text) {
        let previous = std::mem::replace(&mut before, token);
        let (path, suffix) = token.split_at(token.find([':', '#']).unwrap_or(token.len()));
        let path = path.trim_start_matches("./");
        if !is_project_file(path) || suffix.starts_with("://") || is_among(previous, HTTP_METHODS) {
            continue;
        }
        let span = around(&layout.code_spans, at)
            .filter(|span| text[(*span).clone()].trim_matches(['`', ' ', '(', ')']) == token);
        let is_bare_source = span.is_some() && Language::of(path).is_some();
        // As `chart.js` and `React/Next.js` are.
        let is_product =
            path.ends_with(".js") && (path.starts_with(char::is_uppercase) || !path.contains('/'));
        let is_sample = around(&layout.examples, at).is_some()
            || page.is_adopted && around(&layout.code_blocks, at).is_some();
        if !(path.contains('/') || is_bare_source)
            || is_product
            || is_sample
            || around(&layout.closed, at).is_some()
            || around(&targets, at).is_some()
            || !Sentence::around(text, at).is_about_now()
        {
            continue;
        }
        let mut symbols = tied(text, &layout, span.cloned().unwrap_or(at..at + token.len()));
        let own =
            symbol(at, suffix.trim_start_matches([':', '#'])).filter(|_| is_source_file(path));
        symbols.extend(own.filter(|symbol| !is_line_number(symbol.name)));
        mentions.push(Mention { at, path: path.into(), is_link: false, symbols });
    }
    let location = page.location();
    let linked = links.iter().filter(|link| link.style == Style::Path).filter_map(|link| {
        let path = location::joined(location::folder(&location), &link.path().0)?;
        let whole = around(&layout.closed, link.range.start).filter(|_| is_source_file(&path))?;
        let symbols = tied(text, &layout, whole.clone());
        Some(Mention { at: whole.start, path, is_link: true, symbols })
    });
    mentions.extend(linked);
    mentions
}

/// The runs of characters that could be a path, each with where it starts.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_border = |c: char| {
        c.is_whitespace()
            || "`\"'()[],;|".contains(c)
            // Chinese and Japanese put no space around a path.
            || !c.is_ascii() && (!c.is_alphanumeric() || c >= '\u{2e80}')
    };
    text.split(is_border).filter(|token| !token.is_empty()).map(|token| {
        let token = token.trim_end_matches(['.', ':', '!', '?', '*']).trim_start_matches("**");
        (token.as_ptr().addr() - text.as_ptr().addr(), token)
    })
}

/// The symbols in backticks that the words before or after a file's name put in that file.
fn tied<'a>(text: &'a str, layout: &Regions, file: Range<usize>) -> Vec<MentionedSymbol<'a>> {
    let spans = &layout.code_spans;
    let symbol_in = |span: &Range<usize>| symbol(span.start, text[span.clone()].trim_matches('`'));
    let is_list = |gap: &str| matches!(gap.trim(), "," | "and" | ", and" | "/");
    let (mut symbols, mut edge) = (Vec::new(), file.start);
    for span in spans[..spans.partition_point(|span| span.end <= file.start)].iter().rev() {
        let gap = &text[span.end..edge];
        let is_tied = if symbols.is_empty() { ties(gap) } else { is_list(gap) };
        let Some(symbol) = symbol_in(span).filter(|_| is_tied) else { break };
        symbols.push(symbol);
        edge = span.start;
    }
    let (before, mut edge) = (symbols.len(), file.end);
    for span in &spans[spans.partition_point(|span| span.start < file.end)..] {
        let gap = &text[edge..span.start];
        let is_tied =
            if symbols.len() == before { TIES_AFTER.contains(&gap.trim()) } else { is_list(gap) };
        let Some(symbol) = symbol_in(span).filter(|_| is_tied) else { break };
        symbols.push(symbol);
        edge = span.end;
    }
    let first = symbols.iter().map(|symbol| symbol.at).min();
    if first.is_some_and(|at| !Sentence::around(text, at).affirms()) {
        symbols.clear();
    }
    symbols
}

fn ties(gap: &str) -> bool {
    let words =
        || gap.split(|c: char| c.is_whitespace() || "(,".contains(c)).filter(|it| !it.is_empty());
    gap.len() < MAX_TIE_BYTES
        && gap.matches('\n').count() < 2
        && words().all(|word| is_among(word, TIES))
        && (gap.contains('(') || words().any(|word| is_among(word, "in of from")))
}

/// `run`, `App.run()` or `app::run!`, but neither a file's name nor a value.
fn symbol(at: usize, written: &str) -> Option<MentionedSymbol<'_>> {
    let path =
        written.split('(').next()?.trim_start_matches(['@', '$']).trim_end_matches(['!', '?']);
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let mut parts = path.split(['.', ':', '#']).filter(|part| !part.is_empty());
    let name = parts.next_back().filter(|name| is_identifier(name))?;
    let is_file = Role::has_known_extension(written) || is_among(name, ATTACHMENTS);
    (parts.all(is_identifier) && !is_file).then_some(MentionedSymbol { at, written, name })
}

fn is_line_number(name: &str) -> bool {
    name.trim_start_matches("line").trim_start_matches('L').chars().all(|c| c.is_ascii_digit())
}

fn is_project_file(path: &str) -> bool {
    let (first, _) = path.split_once('/').unwrap_or_default();
    path.len() <= MAX_PATH_BYTES
        && path.rfind('.').is_some_and(|dot| dot > 0)
        && path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
        && path.split('/').all(|part| !part.trim_matches('.').is_empty())
        && !starts_with_a_host(path)
        && !is_among(first, ELSEWHERE)
        && !is_built(path)
        && Role::has_known_extension(path)
}

/// Whether a link's path is plainly that of a file: no address, route or part of a template.
pub fn is_linked_file(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, end)| end).to_ascii_lowercase();
    (Role::has_known_extension(path) && extension != "html" || is_among(&extension, ATTACHMENTS))
        && !path.contains(['{', '<', '$', '*', '~'])
        && !starts_with_a_host(path)
        && !is_built(path)
}

fn starts_with_a_host(path: &str) -> bool {
    path.split_once('/').is_some_and(|(first, _)| first.trim_start_matches('.').contains('.'))
}

fn is_built(path: &str) -> bool {
    path.split('/').any(|part| is_among(part, BUILT))
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
