//! The one form of YAML in which a package's settings are copied as they are.
//!
//! Hosts use different parsers, and some repair a text that their parser rejects. They agree on
//! this much: each key is a word at the start of a line and appears once, its value ends before the
//! next key's line, and there are no anchors, aliases, tags, merge keys, tabs or unusual line ends.

use std::collections::HashSet;

use saphyr_parser::{Event, Parser};

/// `yaml` has line feeds.
pub fn is_plain(yaml: &str) -> bool {
    // Some hosts end the front matter at the first `---`, wherever it stands.
    if yaml.contains("---") || yaml.contains(is_read_differently) {
        return false;
    }
    let is_blank_or_comment =
        |line: &&str| line.trim_matches(' ').is_empty() || line.starts_with('#');
    let lines: Vec<_> = yaml.lines().skip_while(is_blank_or_comment).collect();
    let continues = |line: &&str| line.starts_with([' ', '-']) || is_blank_or_comment(line);
    let mut keys = HashSet::new();
    lines.chunk_by(|_, next| continues(next)).all(|entry| {
        leading_key(entry[0]).is_some_and(|key| keys.insert(key)) && is_simple(&entry.join("\n"))
    })
}

/// To some parsers these characters end a line or a text, and to others they do not.
fn is_read_differently(c: char) -> bool {
    (c.is_control() && c != '\n')
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn leading_key(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    (is_word && (value.is_empty() || value.starts_with(' '))).then_some(key)
}

enum Container {
    List,
    Map { keys: HashSet<String>, awaits_key: bool },
}

/// Whether it parses, has only scalars, lists and maps, and no map has a key twice.
fn is_simple(yaml: &str) -> bool {
    let mut parser = Parser::new_from_str(yaml);
    let mut open = Vec::new();
    while let Some(Ok((event, _))) = parser.next_event() {
        let (text, opened) = match event {
            Event::StreamEnd => return true,
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => continue,
            Event::SequenceEnd | Event::MappingEnd => {
                open.pop();
                continue;
            }
            // The parser numbers anchors from 1.
            Event::Scalar(text, _, 0, None) => (Some(text), None),
            Event::SequenceStart(0, None) => (None, Some(Container::List)),
            Event::MappingStart(0, None) => {
                (None, Some(Container::Map { keys: HashSet::new(), awaits_key: true }))
            }
            _ => return false,
        };
        if let Some(Container::Map { keys, awaits_key }) = open.last_mut() {
            if *awaits_key && !text.is_some_and(|key| key != "<<" && keys.insert(key.into())) {
                return false;
            }
            *awaits_key = !*awaits_key;
        }
        open.extend(opened);
    }
    false
}
