//! A unified diff that shows only lwc's own words. Any line of the user's may hold a secret, so
//! there is no context, and on a line that we share with them their part is an ellipsis.

use std::collections::HashSet;
use std::fmt::Write;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::report::HostReport;
use crate::engine::{Change, Done};
use crate::fragment::Fragment;
use crate::package::literal_secrets;

pub fn unified(report: &HostReport, change: &Change) -> String {
    let Done { fragments, published, .. } = &report.done;
    let blanked = fragments.iter().map(|fragment| literal_secrets::blank(fragment).text());
    let ours: Vec<_> = blanked.chain(published.iter().map(Fragment::text)).collect();
    with_vocabulary(&report.display(&change.path), change, &ours)
}

/// For a file to which lwc only adds, and which holds no secret afterwards.
pub fn of_additions(name: &str, change: &Change) -> String {
    let after = change
        .after
        .iter()
        .map(|bytes| crate::secret::blank(&String::from_utf8_lossy(bytes)).into_owned());
    with_vocabulary(name, change, &after.collect::<Vec<_>>())
}

/// The changed lines of a file that has nothing of the user's, such as a package's script.
pub fn in_full(before: &[u8], after: &[u8]) -> String {
    hunks(before, after, &str::to_string)
}

fn with_vocabulary(name: &str, change: &Change, ours: &[String]) -> String {
    let side = |bytes: &Option<_>| if bytes.is_some() { name } else { "/dev/null" };
    let [before, after] =
        [&change.before, &change.after].map(|side| side.clone().unwrap_or_default());
    let hunks = match change.executable {
        _ if before.contains(&0) || after.contains(&0) => "(not text)\n".into(),
        Some(on) if before == after => {
            format!("(the run bit is {})\n", if on { "set" } else { "cleared" })
        }
        _ => {
            let ours = Vocabulary::of(ours);
            hunks(&before, &after, &|line| ours.mask(line))
        }
    };
    format!("--- {}\n+++ {}\n{hunks}", side(&change.before), side(&change.after))
}

fn hunks(before: &[u8], after: &[u8], shown: &dyn Fn(&str) -> String) -> String {
    let lines = |bytes| <[u8]>::split_inclusive(bytes, |byte| *byte == b'\n').collect::<Vec<_>>();
    let (old, new) = (lines(before), lines(after));
    let mut text = String::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let range = |range: &std::ops::Range<usize>| {
            format!("{},{}", range.start + usize::from(!range.is_empty()), range.len())
        };
        let _ = writeln!(text, "@@ -{} +{} @@", range(&removed), range(&added));
        for (sign, line) in old[removed]
            .iter()
            .map(|line| ('-', line))
            .chain(new[added].iter().map(|line| ('+', line)))
        {
            let _ = writeln!(
                text,
                "{sign}{}",
                shown(String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']))
            );
        }
    }
    text
}

/// The words of our fragments, and of their keys when joined by dots.
struct Vocabulary<'a>(HashSet<&'a str>);

/// `+` is the space of a hook's encoded command.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\u{feff}{}[]\",:=.+".contains(c)
}

impl<'a> Vocabulary<'a> {
    fn of(texts: &'a [String]) -> Self {
        Self(texts.iter().flat_map(|text| text.split(is_separator)).chain(["", "-"]).collect())
    }

    fn mask(&self, line: &str) -> String {
        let (mut shown, mut pending) = (String::new(), String::new());
        let mut is_hiding = false;
        for part in line.split_inclusive(is_separator) {
            let word = part.trim_end_matches(is_separator);
            if !self.0.contains(word) {
                if !is_hiding {
                    shown += &pending;
                    shown.push('…');
                }
                pending = part[word.len()..].to_string();
                is_hiding = true;
            } else {
                pending += part;
                if !word.is_empty() {
                    shown += &std::mem::take(&mut pending);
                    is_hiding = false;
                }
            }
        }
        shown + &pending
    }
}
