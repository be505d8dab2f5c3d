//! The valid name that a mistyped one was meant to be.

const MIN_LIKENESS: f64 = 0.7;

/// The end of a message about `given`; empty if no name is like it. A name that holds the given
/// one, or is held by it, wins over one that merely looks like it.
pub fn did_you_mean<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let given = given.to_lowercase();
    let likeness = |name: &str| {
        let is_part = name.contains(&given) || given.contains(name);
        f64::from(u8::from(is_part)) + strsim::jaro_winkler(name, &given)
    };
    let alike = names.filter(|name| likeness(name) >= MIN_LIKENESS);
    let nearest = alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
