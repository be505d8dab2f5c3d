//! Tags that name a version, such as `v1.2.0` or `review--v1.2`.

use std::sync::LazyLock;

use regex::Regex;

use crate::git::is_commit_id;
use crate::package::source::is_reference;

const TAGS: &str = "refs/tags/";

/// The shortest lead before dotted numbers, and what marks a release before the final one.
static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.*?)([0-9]{1,18}(?:\.[0-9]{1,18})*)(-[a-z]+[.-]?[0-9]*)?$")
        .expect("the pattern is valid")
});

/// Only versions with the same `series` are compared, and then field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version<'t> {
    series: &'t str,
    numbers: Vec<u64>,
    is_final: bool,
}

impl<'t> Version<'t> {
    fn of(tag: &'t str) -> Option<Self> {
        let found = VERSION.captures(tag)?;
        let numbers = found[2].split('.').map(|number| number.parse().ok());
        Some(Self {
            series: found.get(1)?.as_str().trim_end_matches('v'),
            numbers: numbers.collect::<Option<_>>()?,
            is_final: found.get(3).is_none(),
        })
    }
}

pub fn is_version(reference: &str) -> bool {
    !is_commit_id(reference) && Version::of(reference).is_some()
}

/// The newest final release of the same series, if `current` is one of the tags and is older.
pub fn newer_than(current: &str, tags: &[String]) -> Option<String> {
    let name = current.strip_prefix(TAGS).unwrap_or(current);
    let known = Version::of(name).filter(|_| tags.iter().any(|tag| tag == name))?;
    // A tag such as `v1` follows its releases, so `v1.4.0` is nothing newer.
    let is_later = |other: &Version| {
        let is_within = other.numbers.starts_with(&known.numbers) && known.is_final;
        other.series == known.series && other.is_final && *other > known && !is_within
    };
    let versions = tags.iter().filter(|tag| is_reference(tag));
    let versions = versions.filter_map(|tag| Some((Version::of(tag).filter(is_later)?, tag)));
    let (_, newest) = versions.max()?;
    Some(format!("{}{newest}", &current[..current.len() - name.len()]))
}

#[test]
fn only_a_later_final_release_of_the_same_series_is_newer() {
    let tags = "v1 v1.2.0 v1.9.0 v1.10.0-rc.1 v1.10.0 v1.11.0-rc.1 a--v2.0 a--v2.1 b--v9.0 nightly";
    let tags: Vec<_> = tags.split(' ').map(String::from).collect();
    for (current, newer) in [
        ("v1.2.0", Some("v1.10.0")),
        ("v1.10.0-rc.1", Some("v1.10.0")),
        ("refs/tags/a--v2.0", Some("refs/tags/a--v2.1")),
        ("v1.10.0", None),
        ("v1", None),
        ("v1.3", None),
    ] {
        assert_eq!(newer_than(current, &tags).as_deref(), newer, "{current}");
    }
}
