//! Servers that are fetched anew at each start, in whichever version is the latest then.

use std::collections::HashSet;

use super::{Audit, Finding, subject};
use crate::inventory::Content;
use crate::package::accepted::Check;
use crate::policy::program_name;
use crate::supply::real_words;
use crate::text::is_among;

/// A program that fetches what it runs.
struct Runner {
    /// The ways to call it.
    calls: &'static [&'static str],
    /// Its options whose value is what it fetches. Without one, that is its first operand.
    naming_options: &'static str,
    takes_a_value: fn(&str) -> bool,
    is_pinned: fn(&str) -> bool,
    example: &'static str,
}

const RUNNERS: [Runner; 4] = [
    Runner {
        calls: &["npx", "bunx", "pnpx", "npm exec", "npm x", "bun x", "pnpm dlx", "yarn dlx"],
        naming_options: "-p --package",
        takes_a_value: |option| {
            is_among(option, "--registry --cache --prefix --node-options --loglevel -c --call")
        },
        is_pinned: |name| {
            // To npm, `1.2` is any `1.2.x`.
            let is_whole = |version: &str| is_exact(version) && version.matches('.').count() != 1;
            name.rsplit_once(['@', '#']).is_some_and(|(_, version)| is_whole(version))
        },
        example: "NAME@1.2.3",
    },
    Runner {
        calls: &["uvx", "uv tool run", "pipx run"],
        naming_options: "--from --spec",
        takes_a_value: |option| {
            is_among(
                option,
                "-p --python -w --with --index --index-url --default-index --extra-index-url --directory --env-file -c --constraints",
            )
        },
        is_pinned: |name| {
            name.rsplit_once("==")
                .or(name.rsplit_once('@'))
                .is_some_and(|(_, version)| is_exact(version))
        },
        example: "NAME==1.2.3",
    },
    Runner {
        calls: &["docker run", "podman run", "docker container run"],
        naming_options: "",
        takes_a_value: |option| {
            let is_bundle = option[1..].chars().all(|c| "itdqP".contains(c));
            let has_its_value = !option.starts_with("--") && option.len() > 2;
            !is_bundle
                && !has_its_value
                && !option.starts_with("--no-")
                && !is_among(
                    option,
                    "--rm --init --interactive --tty --detach --privileged --read-only --quiet",
                )
        },
        is_pinned: |image| {
            let tag = image.rsplit('/').next().and_then(|name| name.split_once(':'));
            tag.is_some_and(|(_, tag)| {
                tag.contains(|c: char| c.is_ascii_digit()) && !tag.starts_with("latest")
            })
        },
        example: "IMAGE:1.2.3",
    },
    Runner {
        calls: &["go run"],
        naming_options: "",
        takes_a_value: |_| false,
        is_pinned: |module| module.rsplit_once('@').is_none_or(|(_, version)| is_exact(version)),
        example: "MODULE@v1.2.3",
    },
];

/// A whole version, or a commit.
fn is_exact(version: &str) -> bool {
    let version = version.trim_start_matches('v');
    let numbers = version.split(['-', '+']).next().unwrap_or(version).split('.');
    let is_number = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
    let is_commit = version.len() >= 7 && version.chars().all(|c| c.is_ascii_hexdigit());
    is_commit || version.contains('.') && numbers.into_iter().all(is_number)
}

impl Runner {
    /// What it fetches, if the words call it. They may do so behind `cmd /c`, `env` or `sh -c`.
    fn fetches<'w>(&self, words: &[&'w str]) -> Vec<&'w str> {
        let after_call = |at: usize| {
            let program = program_name(words[at]);
            let options = words[at + 1..].iter().take_while(|word| is_among(word, "-s --silent"));
            let rest = &words[at + 1 + options.count()..];
            self.calls.iter().find_map(|call| {
                let call: Vec<_> = call.split(' ').collect();
                rest.strip_prefix(&call[1..]).filter(|_| call[0] == program)
            })
        };
        let mut rest = (0..words.len()).find_map(after_call).unwrap_or_default().iter();
        let mut named = Vec::new();
        while let Some(word) = rest.next() {
            let (option, value) =
                word.split_once('=').map_or((*word, None), |(it, value)| (it, Some(value)));
            if !word.starts_with('-') {
                return if named.is_empty() { vec![word] } else { named };
            } else if is_among(option, "--no --no-install --offline") {
                return Vec::new();
            } else if is_among(option, self.naming_options) {
                named.extend(value.or_else(|| rest.next().copied()));
            } else if value.is_none() && option != "--" && (self.takes_a_value)(option) {
                rest.next();
            }
        }
        named
    }
}

impl Audit<'_> {
    pub(super) fn unpinned_servers(&self) -> Vec<Finding> {
        let (mut findings, mut listed) = (Vec::new(), HashSet::new());
        for (item, at) in self.items() {
            let Content::Server(server) = &item.content else { continue };
            let (words, site) = (real_words(server), &self.places[item.site].site);
            let words: Vec<_> = words.iter().flat_map(|word| word.split_whitespace()).collect();
            // What the project depends on has the version of its own lock file.
            let is_a_dependency = |name: &str| {
                let listed = |key| {
                    !site
                        .setting(
                            &site.root.join("package.json"),
                            crate::fragment::Format::Json,
                            &[key, name],
                        )
                        .is_null()
                };
                site.is_project() && (listed("dependencies") || listed("devDependencies"))
            };
            // Each host has a copy of a manifest's server, and one finding is enough for them all.
            if at.package.is_some() && !listed.insert((item.site, at.package, &item.name)) {
                continue;
            }
            let fetched = RUNNERS
                .iter()
                .flat_map(|it| it.fetches(&words).into_iter().map(move |name| (it, name)));
            for (runner, name) in fetched {
                if !(runner.is_pinned)(name)
                    && !name.starts_with(['.', '/', '$'])
                    && !is_a_dependency(name)
                {
                    let detail = format!(
                        "{} fetches {name} in whichever version is the latest",
                        subject(item)
                    );
                    findings.push(self.finding(
                        Check::UNPINNED_SERVER,
                        at,
                        detail,
                        format!("Name a version, as in `{}`", runner.example),
                    ));
                }
            }
        }
        findings
    }
}
