//! Which modules of `src/` may import which. `docs/architecture.md` has the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::{Captures, Regex};

const SEARCH: [&str; 5] = ["explore", "code", "memory", "mcp", "web"];
/// What both wings build on. Every other module but `cli` is the installer's.
const SHARED: [&str; 11] = [
    "common",
    "edit",
    "environment",
    "fragment",
    "git",
    "meaning",
    "platform",
    "refusal",
    "scope",
    "secret",
    "util",
];

/// The steps of a module's path from the crate's root.
type Module = Vec<String>;

/// Each module's code without comments and unit tests, and with each `a::{b, c}` written out.
struct Sources(BTreeMap<Module, String>);

impl Sources {
    fn read() -> Self {
        let noise = Regex::new(r"//.*|(?s)#\[cfg\(test\)\]\nmod \w+ \{.*").unwrap();
        let group = Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap();
        let written_out = |group: &Captures| {
            let items = group[2].split(',').map(str::trim).filter(|item| !item.is_empty());
            items.map(|item| format!("{}{item}", &group[1])).collect::<Vec<_>>().join(", ")
        };
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let (mut modules, mut pending) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            } else if path.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let stem = path.strip_prefix(&root).unwrap().with_extension("");
            let mut module: Module =
                stem.iter().map(|step| step.to_str().unwrap().into()).collect();
            module.retain(|step| !["mod", "lib"].contains(&step.as_str()));
            let mut code =
                noise.replace_all(&std::fs::read_to_string(path).unwrap(), "").into_owned();
            while group.is_match(&code) {
                code = group.replace_all(&code, written_out).into_owned();
            }
            if !module.iter().any(|step| step == "tests") {
                modules.insert(module, code);
            }
        }
        Self(modules)
    }

    /// The modules whose items each module names. To re-export an item is not to import it.
    fn imports(&self) -> BTreeMap<&Module, BTreeSet<Module>> {
        let export = Regex::new(r"pub(?:\(\w+\))? use [^;]*;").unwrap();
        let imports_of = |(module, code): (&Module, &String)| {
            let code = export.replace_all(code, "");
            let named = paths(&code).filter_map(|path| self.resolve(module, path));
            named.filter(|other| other != module && !other.is_empty()).collect()
        };
        self.0.iter().map(|entry| (entry.0, imports_of(entry))).collect()
    }

    /// The module that defines what `path` names in `from`.
    fn resolve(&self, from: &Module, path: &str) -> Option<Module> {
        let mut at = from.clone();
        for (index, step) in path.split("::").enumerate() {
            let child = [&at[..], &[step.into()]].concat();
            match step {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                _ if self.0.contains_key(&child) => at = child,
                _ if index == 0 => return None,
                _ => {
                    let uses =
                        self.0[&at].split(';').filter(|statement| statement.contains("use "));
                    let origin =
                        uses.flat_map(paths).find(|path| path.rsplit("::").next() == Some(step));
                    return origin.map_or(Some(at.clone()), |origin| self.resolve(&at, origin));
                }
            }
        }
        Some(at)
    }
}

fn paths(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    words.filter(|word| word.contains("::"))
}

#[test]
fn search_and_the_installer_import_nothing_of_each_other() {
    let wing = |module: &Module| match module.first().map(String::as_str) {
        None | Some("cli" | "main") => "cli",
        Some(top) if SEARCH.contains(&top) => "search",
        Some(top) if SHARED.contains(&top) => "shared",
        Some(_) => "installer",
    };
    let (sources, mut crossings) = (Sources::read(), BTreeMap::<_, Vec<_>>::new());
    for (module, imports) in sources.imports() {
        for other in imports.iter().filter(|other| ![wing(module), "shared"].contains(&wing(other)))
        {
            let import = format!("{} imports {}", module.join("::"), other.join("::"));
            crossings.entry([wing(module), wing(other)]).or_default().push(import);
        }
    }
    for allowed in [["cli", "search"], ["cli", "installer"]] {
        assert!(crossings.remove(&allowed).is_some(), "the test sees no import in {allowed:?}");
    }
    assert!(crossings.is_empty(), "{crossings:#?}");
}

#[test]
fn the_files_of_the_planner_and_of_the_command_line_import_each_other_in_no_circle() {
    let sources = Sources::read();
    for folder in ["engine::plan", "cli"] {
        let mut left = sources.imports();
        left.retain(|module, _| module.join("::").starts_with(folder));
        assert!(left.len() > 10, "the test sees too little of {folder}");
        // What imports nothing that is left is in no circle.
        while let Some(free) = left
            .keys()
            .copied()
            .find(|module| left[module].iter().all(|other| !left.contains_key(other)))
        {
            left.remove(free);
        }
        assert!(
            left.is_empty(),
            "a circle is among {:#?}",
            left.keys().map(|it| it.join("::")).collect::<Vec<_>>()
        );
    }
}
