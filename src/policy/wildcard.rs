//! Patterns in which `*` is any text, and nothing else is special.

pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let Some(between) = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else {
        return false;
    };
    middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// For a command line: a final ` *` also matches no argument.
pub fn matches_line(pattern: &str, line: &str) -> bool {
    matches(pattern, line) || pattern.strip_suffix(" *").is_some_and(|rest| matches(rest, line))
}
