//! The editors and the policy alone, for the fuzz targets in `examples/`. Those are examples and not binaries
//! because `cargo install --git` refuses a repository with two packages that have binaries.

use std::path::Path;

#[path = "../src/edit/mod.rs"]
pub mod edit;
#[path = "../src/fragment.rs"]
pub mod fragment;
#[path = "../src/platform/paths.rs"]
pub mod platform;
#[path = "../src/policy/mod.rs"]
pub mod policy;
#[path = "../src/util/sha256.rs"]
pub mod sha256;

pub fn structured(bytes: &[u8], format: fragment::Format) {
    for fragment in edit::laws::fragments(format) {
        let _ = edit::laws::round_trip(bytes, &fragment);
    }
}

/// The text's first line is tried as the inside of a rule, and the rest is a line for a shell. No
/// verdict may panic or hang, and no text around a denied command may make it pass.
pub fn policy_laws(text: &str) {
    use policy::{Call, Policy, Rule, RuleSet, Session, Syntax, Verdict};
    let (inside, line) = text.split_once('\n').unwrap_or((text, text));
    let texts = ["Bash", "Read", "Edit", "WebFetch"].map(|tool| format!("{tool}({inside})"));
    let texts = texts.iter().map(String::as_str).chain([inside, "Bash(git push -f *)"]);
    let deny = texts.filter_map(|text| Rule::parse(text).ok()).collect();
    let (folder, home) = (Path::new("/home/project"), Some(Path::new("/home")));
    let policy = Policy { deny, ..Policy::default() };
    let sets = [RuleSet { policy, origin: String::new(), base: folder.into() }];
    let session = Session { folder, home, ignores_case: true, disk: &policy::NoDisk };
    let verdict = |call: Call| policy::verdict(&call.deeds(&session), &sets, &session);
    for call in [Call::Shell(line, Syntax::Either), Call::Edit(line), Call::Fetch(line)] {
        verdict(call);
    }
    let quoted = line.replace('\'', r"'\''");
    for around in [format!("git push -f\n{line}"), format!("bash -c '{quoted}'; git push -f")] {
        assert_ne!(verdict(Call::Shell(&around, Syntax::Bash)), Verdict::Pass);
    }
}
