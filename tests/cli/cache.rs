//! The cache is held against git's object ids. A damaged entry is fetched anew.

use std::fs;
use std::path::Path;

use crate::package_kit::{Author, team_with};
use crate::team_kit::LOCK;

fn edit(file: &Path, change: impl Fn(Vec<u8>) -> Vec<u8>) {
    fs::write(file, change(fs::read(file).unwrap())).unwrap();
}

const DAMAGES: [fn(&Path); 8] = [
    |entry| fs::remove_file(entry.join("files/skills/deploy/SKILL.md")).unwrap(),
    |entry| fs::write(entry.join("files/skills/deploy/notes.txt"), "").unwrap(),
    |entry| fs::write(entry.join("files/skills/deploy/planted.txt"), "Planted.").unwrap(),
    |entry| fs::remove_file(entry.join("listing")).unwrap(),
    |entry| fs::remove_file(entry.join("proof")).unwrap(),
    |entry| edit(&entry.join("proof"), |bytes| bytes[..bytes.len() - 1].to_vec()),
    // The listing and the files still agree with each other in these two.
    |entry| {
        let as_programs = |bytes| String::from_utf8(bytes).unwrap().replace("100644", "100755");
        edit(&entry.join("listing"), |bytes| as_programs(bytes).into());
    },
    |entry| {
        fs::remove_file(entry.join("files/skills/deploy/notes.txt")).unwrap();
        edit(&entry.join("listing"), |bytes| {
            let records = bytes.split_inclusive(|byte| *byte == 0);
            records.filter(|record| !record.ends_with(b"notes.txt\0")).flatten().copied().collect()
        });
    },
];

#[test]
fn a_damaged_entry_is_neither_pinned_nor_installed() {
    let author = Author::of_skills("tools", &["deploy", "review"]);
    author.release(&[("skills/deploy/notes.txt", "Notes.\n"), ("README.md", "Tools.\n")]);
    for source in ["acme/tools", "acme/tools/skills/deploy"] {
        let sound = team_with(&[&author]);
        sound.local(&format!("add {source} --host claude"));
        for damage in DAMAGES {
            let team = team_with(&[&author]);
            team.local(&format!("add {source} --list"));
            damage(&team.cache_entry());
            team.local(&format!("add {source} --host claude"));
            assert_eq!(team.project(), sound.project());
            damage(&team.cache_entry());
            team.local("update");
            assert_eq!(team.project(), sound.project());
        }
    }
}

#[test]
fn a_sound_entry_needs_no_server() {
    let author = Author::of_skills("tools", &["deploy"]);
    let team = team_with(&[&author]);
    team.local("add acme/tools/skills --host claude");
    drop(author);
    fs::remove_dir_all(team.path("project/.claude/skills/deploy")).unwrap();
    team.local("sync");
    assert_eq!(team.skills(), ["deploy"]);
}

#[test]
fn a_pin_that_was_taken_from_a_damaged_cache_is_mended_at_its_commit() {
    let author = Author::of_skills("tools", &["deploy"]);
    let team = team_with(&[&author]);
    team.local("add acme/tools --host claude");
    let sound = team.read(LOCK);
    let content = &sound[sound.find("content=").unwrap()..][..32];
    team.edit(LOCK, content, &format!("content={}", "0".repeat(24)));
    author.release(&[("skills/deploy/later.md", "Later.\n")]);
    team.assert_refused("sync", "`lwc agent sync --force`");
    team.local("sync --force");
    assert_eq!(team.read(LOCK), sound);
}
