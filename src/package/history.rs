//! What is known of the first release, which wrote no lock. With its texts, by the digest of their
//! meaning, a clone tells an outdated text from an edited one.

use crate::edit::Held;
use crate::fragment::Fragment;
use crate::meaning::{Language, first_edition_digest};

/// How many hosts it knew: the first in the registry.
pub const HOST_COUNT: usize = 14;

const TEXTS: [(&str, &str); 12] = [
    ("a9293088082ee8264a517f1c", "the rule with a trigger"),
    ("1b26f15b08980020b7bed5d1", "plugin.json"),
    ("e55d59640983256469ea206f", "the block"),
    ("dce1abd013d9e7666dc53846", "the Skill"),
    ("39c155391263bf807acb80e5", "the .mdc rule"),
    ("572e1c8258d918809307dad0", "the block as a setting"),
    ("b776e8b5854d231ee48fc128", "the file of hooks"),
    ("9bb3e9eec92d2fea0a9695c2", "the steering file"),
    ("8ff28d2ed4011c351ccd94c9", "the global plugin"),
    ("6216b2a8d020f59b8fb0eea8", "the local plugin"),
    ("26f68fb5a210386ad1f1afb9", "the global extension"),
    ("9944f53a8b0ca09b9fa7e661", "the local extension"),
];

/// Whether a slot of lwc's own package holds a text that a release wrote there.
pub fn is_released_text(held: &Held, slot: &Fragment, language: Language) -> bool {
    let digest = || first_edition_digest(held, slot, language).hex();
    language.is_lwcs_own && TEXTS.map(|(known, _what)| known).contains(&&*digest())
}
