//! A subagent's limit on tools is read, or the subagent stops. A limit that lwc took for text would
//! leave the subagent with every tool.

use std::path::Path;

use crate::package::front_matter::{FrontMatter, folded, key_of};
use crate::refusal::{Refusal, Result};

const LIMITS: [&str; 3] = ["tools", "disallowedTools", "permissionMode"];

/// Under these keys, folded, a `tools` is about something else, such as one server.
const OTHER_SUBJECTS: [&str; 4] = ["mcpservers", "hooks", "metadata", "handoffs"];

/// Refuses a Markdown file with a line that looks like a limit and is not read as one.
pub fn check_all_are_read(file: &Path, text: &str) -> Result<()> {
    let front = FrontMatter::read(text);
    let (mut subject, mut seen) = (String::new(), Vec::new());
    for (number, line) in front.numbered_lines() {
        let key = key_of(line);
        subject = key.map_or(subject, folded);
        let is_nested = key.is_none() && OTHER_SUBJECTS.contains(&subject.as_str());
        let limit = match key {
            Some(_) => LIMITS.into_iter().find(|limit| folded(limit) == subject),
            None => limit_in(line).filter(|_| !is_nested),
        };
        let Some(limit) = limit else { continue };
        let is_repeated = key.is_some() && seen.contains(&limit);
        let is_misspelled = key.is_some_and(|key| key != limit);
        if is_repeated || is_misspelled || !front.fields.contains_key(limit) {
            return Err(unread(file, limit, number));
        }
        seen.extend(key.map(|_| limit));
    }
    // Front matter may have lost its first line, or have ended too early. Further down in a file
    // that has some, such a line is an example.
    let lines_above = text[..text.len() - front.body.len()].matches('\n').count();
    let lines = front.body.lines().zip(lines_above + 1..).skip_while(|(line, _)| line.is_empty());
    let suspects = lines
        .take_while(|(line, _)| !line.starts_with("```"))
        .take_while(|(line, _)| front.fields.is_empty() || !line.is_empty());
    for (line, number) in suspects {
        if let Some(limit) = limit_in(line).filter(|limit| !front.fields.contains_key(*limit)) {
            return Err(unread(file, limit, number));
        }
    }
    Ok(())
}

fn limit_in(line: &str) -> Option<&'static str> {
    let (key, _) = line.split_once([':', '='])?;
    let key = key.trim_matches(|c: char| !c.is_alphanumeric() && c != '#' && c != '*');
    LIMITS.into_iter().find(|limit| *limit == key)
}

fn unread(file: &Path, limit: &str, line: usize) -> Refusal {
    let cause = format!("this line looks like the limit `{limit}`, but is not read as one");
    let fix = format!("Write `{limit}:` once, at the start of a line in the front matter");
    Refusal::with_fix(file, cause, &fix).at_line(line)
}
