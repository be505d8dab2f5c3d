//! Reads a file, unless it is binary, minified or generated, or may hold secrets.

use std::io::ErrorKind;
use std::path::Path;

use super::role::Role;
use super::{notebook, shebang};
use crate::text::{self, Decoded};
use crate::{regular_file, secret};

const MAX_SOURCE_BYTES: u64 = 2 << 20;
/// With its outputs. Its cells have the limit of any source.
const MAX_NOTEBOOK_BYTES: u64 = 32 << 20;
/// A "generated" comment is looked for in this many bytes, enough to get past a licence.
const HEADER_BYTES: usize = 2048;
/// People seldom write a file of declarations that is larger than this.
const MAX_WRITTEN_DECLARATIONS_BYTES: usize = 32 << 10;
/// Code with a longer average line is minified. Prose may have a paragraph a line.
const MAX_AVERAGE_LINE: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipped {
    TooLarge,
    Unreadable,
    /// Binary, minified, generated or secret.
    Unfit,
}

/// What came of reading a file.
pub struct FileText {
    pub text: Result<String, Skipped>,
    /// Whether it is text in another encoding, so that some or all of its words are lost.
    pub is_not_utf8: bool,
    /// Whether it was wanted, and skipped only for being generated or minified.
    pub is_generated: bool,
    /// Whether it is source that a tool seems to have written, though it does not say so plainly.
    seems_generated: bool,
    /// That of its language, where the text tells it and the name does not.
    extension: Option<String>,
}

impl FileText {
    pub fn skipped(why: Skipped) -> Self {
        Self {
            text: Err(why),
            is_not_utf8: false,
            is_generated: false,
            seems_generated: false,
            extension: None,
        }
    }

    /// The name by which to judge the file's language and role: `bin/report.py` for the script
    /// `bin/report`, and `study.ipynb.py` for a notebook.
    pub fn typed_name(&self, name: &str) -> String {
        self.extension.as_ref().map_or(name.into(), |extension| format!("{name}.{extension}"))
    }

    /// What a tool wrote ranks as vendored code does: nobody here would change it.
    pub fn role(&self, name: &str) -> Role {
        match Role::of(&self.typed_name(name)) {
            Role::Source if self.seems_generated => Role::Vendored,
            role => role,
        }
    }
}

/// The text of the file at `path`, which the project knows as `name`.
pub fn read(path: &Path, name: &str) -> Result<String, Skipped> {
    read_if(path, name, |_| true).text
}

/// The same, but a text that is not `wanted` comes back empty, which saves judging and copying it.
pub fn read_if(path: &Path, name: &str, wanted: impl FnOnce(&str) -> bool) -> FileText {
    let file_name = name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
    // `bin/reset_password` is code if its first line says so.
    let is_named_as_a_secret = secret::files::are_likely_in(name);
    if is_named_as_a_secret && file_name.contains('.') || is_made_by_a_tool(&file_name) {
        return FileText::skipped(Skipped::Unfit);
    }
    let is_notebook = file_name.ends_with(".ipynb");
    let limit = if is_notebook { MAX_NOTEBOOK_BYTES } else { MAX_SOURCE_BYTES };
    let bytes = match regular_file::read(path, limit) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return FileText::skipped(Skipped::TooLarge);
        }
        Err(_) => return FileText::skipped(Skipped::Unreadable),
    };
    let Decoded { mut text, had_errors } = text::decode(&bytes);
    if memchr::memchr(0, &text.as_bytes()[..text.len().min(8192)]).is_some() {
        // Source that is full of NULs is UTF-16 without its mark.
        return FileText {
            is_not_utf8: Role::has_known_extension(name),
            ..FileText::skipped(Skipped::Unfit)
        };
    }
    let of_script = shebang::extension(&text).filter(|_| !Role::has_known_extension(name));
    if is_named_as_a_secret && of_script.is_none() {
        return FileText::skipped(Skipped::Unfit);
    }
    let mut extension = of_script.map(String::from);
    if is_notebook && !text.is_empty() {
        let Some((cells, own)) = notebook::source(&text) else {
            return FileText::skipped(Skipped::Unreadable);
        };
        if cells.len() as u64 > MAX_SOURCE_BYTES {
            return FileText::skipped(Skipped::TooLarge);
        }
        (text, extension) = (cells.into(), Some(own));
    }
    let mut read = FileText {
        text: Ok(String::new()),
        is_not_utf8: had_errors,
        is_generated: false,
        seems_generated: false,
        extension,
    };
    if wanted(&text) {
        read.is_generated = is_minified(&text, &file_name) || says_generated(&text);
        read.seems_generated = seems_generated(&text, name);
        let typed_name = read.typed_name(name);
        let kept = (!read.is_generated)
            .then(|| secret::files::without_private_keys(text.into_owned(), &typed_name));
        read.text = kept.flatten().ok_or(Skipped::Unfit);
    }
    read
}

fn is_minified(text: &str, file_name: &str) -> bool {
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    text.len() > 1000 && text.len() / lines > MAX_AVERAGE_LINE && Role::of(file_name) != Role::Docs
}

fn is_made_by_a_tool(name: &str) -> bool {
    const ENDS: &[&str] = &[
        ".lock",
        "-lock.json",
        "-lock.yaml",
        ".lock.json",
        "shrinkwrap.json",
        ".sum",
        ".map",
        ".min.js",
        ".min.mjs",
        ".min.cjs",
        ".min.css",
        ".pb.go",
        ".pb.cc",
        ".pb.h",
        "_pb2.py",
        ".designer.cs",
        ".g.cs",
        ".g.dart",
        ".svg",
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".ico",
        ".webp",
        ".pdf",
        ".zip",
        ".gz",
        ".xz",
        ".zst",
        ".tar",
        ".jar",
        ".woff",
        ".woff2",
        ".ttf",
        ".mp3",
        ".mp4",
        ".wasm",
        ".so",
        ".dylib",
        ".dll",
        ".exe",
        ".o",
        ".a",
        ".class",
        ".pyc",
        ".crt",
    ];
    ENDS.iter().any(|end| name.ends_with(end))
}

/// Only the comments at the top count: a generator's own source holds the same words further down.
fn says_generated(text: &str) -> bool {
    const OPENINGS: [&str; 5] = [
        "automatically generated by",
        "autogenerated by",
        "auto-generated by",
        "code generated by",
        "<auto-generated",
    ];
    const ADMISSIONS: [&str; 10] = [
        "generated by",
        "generated from",
        "generated with",
        "generated code",
        "generated file",
        "autogenerated",
        "auto-generated",
        "automatically generated",
        "is generated",
        "was generated",
    ];
    let lines = opening_comments(text);
    let header = lines.join(" ").to_ascii_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| header.contains(phrase));
    let opens_so = |line: &&str| {
        let words = line.trim_start_matches(['/', '*', '#', '"', ' ']).to_ascii_lowercase();
        OPENINGS.iter().any(|opening| words.starts_with(opening))
    };
    header.contains("generated")
        && (header.contains("@generated")
            || lines.iter().any(opens_so)
            || has_any(&ADMISSIONS) && has_any(&["do not edit", "do not modify", "don't edit"]))
}

/// These signs are too weak to leave a file out, so it only ranks lower.
fn seems_generated(text: &str, name: &str) -> bool {
    let marks = [".gen.", ".generated.", "__generated__/", "/generated/"];
    let is_named_so = name.starts_with("generated/") || marks.iter().any(|it| name.contains(it));
    let only_declares = [".d.ts", ".d.mts", ".d.cts", ".pyi"].iter().any(|it| name.ends_with(it));
    let hints_at_a_tool = || {
        text.len() > MAX_WRITTEN_DECLARATIONS_BYTES
            || text.contains("//# sourceMappingURL=")
            || opening_comments(text).iter().any(|line| line.to_lowercase().contains("generated"))
    };
    is_named_so || only_declares && hints_at_a_tool()
}

fn opening_comments(text: &str) -> Vec<&str> {
    const BLOCKS: [(&str, &str); 3] = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("<!--", "-->")];
    let end = (0..=HEADER_BYTES.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let mut closer = None;
    let lines = text[..end.unwrap_or(0)].lines().map(str::trim_ascii).take_while(|line| {
        let opened =
            || BLOCKS.iter().find_map(|(open, close)| Some((line.strip_prefix(open)?, *close)));
        match closer.map(|close| (*line, close)).or_else(opened) {
            Some((rest, close)) => closer = (!rest.contains(close)).then_some(close),
            None => {
                let marks = ["//", "#", "<", "--", ";"];
                return line.is_empty() || marks.iter().any(|mark| line.starts_with(mark));
            }
        }
        true
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::says_generated;

    #[test]
    fn only_a_generators_own_header_says_generated() {
        for text in [
            "/*\nCopyright.\nNo warranty.\n*/\n\n// Code generated by deepcopy-gen. DO NOT EDIT.\n",
            "\"\"\"\nThis module is generated from api.yaml.\nDo not edit.\n\"\"\"\nimport os",
            "/* automatically generated by rust-bindgen 0.69 */\npub const A: u8 = 1;",
            "// <auto-generated />\nclass A {}",
        ] {
            assert!(says_generated(text), "{text}");
        }
        for text in [
            "// Do not edit the ids: they are generated at run time.\nvar ids []int",
            "//! Reads code generated by other tools.\nfn read() {}",
            "/* A generator. */\nprint(\"// Code generated by us. DO NOT EDIT.\")",
        ] {
            assert!(!says_generated(text), "{text}");
        }
    }
}
