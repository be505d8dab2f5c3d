//! The editors alone, for the fuzz targets in `examples/`. Those are examples and not binaries
//! because `cargo install --git` refuses a repository with two packages that have binaries.

#[path = "../src/edit/mod.rs"]
pub mod edit;
#[path = "../src/fragment.rs"]
pub mod fragment;
#[path = "../src/util/sha256.rs"]
pub mod sha256;

pub fn structured(bytes: &[u8], format: fragment::Format) {
    for fragment in edit::laws::fragments(format) {
        let _ = edit::laws::round_trip(bytes, &fragment);
    }
}
