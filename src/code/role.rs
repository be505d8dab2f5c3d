//! What a file is for, judged by its path.

use crate::text::is_among;
use crate::util::source_files::is_source_file;

/// In the order in which a reader would want them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    Example,
    Test,
    /// Build files, settings, data and any other text.
    Config,
    Docs,
    Changelog,
    /// Code that is not written here: another project's, or [a tool's](super::FileText::role).
    Vendored,
}

const DOCS: &str = "md mdx markdown rst adoc txt tex pod rdoc org 1 po";

impl Role {
    pub const ALL: [Role; 7] = {
        use Role::*;
        [Source, Example, Test, Config, Docs, Changelog, Vendored]
    };

    /// `path` is relative to the project, with forward slashes.
    pub fn of(path: &str) -> Self {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        let folders = folders.to_ascii_lowercase();
        let under = |names: &str| folders.split('/').any(|folder| is_among(folder, names));
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let lower_stem = stem.to_ascii_lowercase();
        let is_source = is_source_file(file);
        let is_prose = is_among(extension, DOCS) && !matches!(stem, "CMakeLists" | "requirements");
        if under(
            "vendor vendored _vendor third_party third-party thirdparty 3rdparty deps pods node_modules site-packages",
        ) {
            Role::Vendored
        } else if is_test(&folders, stem) {
            Role::Test
        } else if !is_source
            && (["change", "history", "news"].iter().any(|start| lower_stem.starts_with(start))
                || under("changelog changelogs .changeset"))
        {
            Role::Changelog
        } else if is_prose || is_among(&lower_stem, "readme license copying authors") && !is_source
        {
            Role::Docs
        } else if !is_source {
            Role::Config
        } else if stem.ends_with(".ipynb")
            || under("examples samples demo demos bench benches benchmark benchmarks playground")
            // Deeper down, as in `com/example`, these are ordinary names.
            || is_among(folders.split('/').next().unwrap_or(""), "example sample doc docs")
        {
            Role::Example
        } else {
            Role::Source
        }
    }

    /// Neither source nor prose, in whichever folder it lies.
    pub fn holds_settings(path: &str) -> bool {
        let is_prose = path.rsplit_once('.').is_some_and(|(_, end)| is_among(end, DOCS));
        !is_prose && !is_source_file(path)
    }

    /// Source, prose or settings.
    pub fn has_known_extension(path: &str) -> bool {
        const SETTINGS: &str = "md rst txt toml yaml yml json xml ini cfg gradle";
        is_source_file(path)
            || path.rsplit_once('.').is_some_and(|(_, end)| is_among(end, SETTINGS))
    }

    /// The stem, in lower case, of the file that a test with this stem is about.
    pub fn subject_of_test(stem: &str) -> String {
        let stem = stem.to_lowercase();
        let subject = ["tests", "test", "spec"].iter().find_map(|end| stem.strip_suffix(end));
        subject.or(stem.strip_prefix("test")).unwrap_or(&stem).trim_matches(['_', '-']).into()
    }

    /// The words with which a query asks for such files.
    pub fn asked_by(self) -> &'static [&'static str] {
        match self {
            Role::Source => &[],
            Role::Example => &["example", "sample", "demo", "benchmark"],
            Role::Test => &["test", "spec", "fixture"],
            Role::Config => &["workflow", "ci", "dockerfile", "makefile", "dependencies"],
            Role::Docs => &["docs", "documentation", "readme", "guide", "tutorial"],
            Role::Changelog => &["changelog"],
            Role::Vendored => &["vendor", "vendored"],
        }
    }
}

fn is_test(lower_folders: &str, stem: &str) -> bool {
    const FOLDERS: &str = "test tests __tests__ spec specs testdata fixtures __fixtures__ e2e \
        __mocks__ mocks __snapshots__ testsuite";
    const ENDS: [&str; 12] = [
        "_test",
        "_tests",
        "-test",
        ".test",
        "_spec",
        ".spec",
        "-spec",
        ".test-d",
        "Test",
        "Tests",
        "_unittest",
        "conftest",
    ];
    let is_test_folder = |folder: &str| {
        is_among(folder, FOLDERS)
            || ["commontest", "jvmtest", "androidtest", "integration_test"].contains(&folder)
            || [".tests", "-tests", "_tests"].iter().any(|end| folder.ends_with(end))
    };
    lower_folders.split('/').any(is_test_folder)
        || ENDS.iter().any(|end| stem.ends_with(end))
        || stem.starts_with("test_")
        || stem == "tests"
}
