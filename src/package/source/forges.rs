//! The address of a page on a forge, as a browser shows it.
//!
//! | forge | after the repository's address |
//! |---|---|
//! | GitHub | `/tree/REF/FOLDER`, `/blob/…`, `/commit/ID`, `/releases/tag/TAG` |
//! | GitLab | the same after `/-`, and `/-/tags/TAG`, `/-/releases/TAG` |
//! | Gitea, Forgejo | `/src/branch/REF/FOLDER`, `/src/tag/…`, `/src/commit/…` |
//! | Bitbucket | `/src/REF/FOLDER`, `/commits/ID` |
//! | Bitbucket Data Center | `/projects/KEY/repos/NAME/browse/FOLDER?at=REF` |
//! | Azure DevOps | `?path=/FOLDER&version=GBbranch`, with `GT` for a tag and `GC` for a commit |

use percent_encoding::percent_decode_str;

use crate::git::is_commit_id;

/// On these, a repository is always `OWNER/NAME`, so whatever follows is a page of it.
const FLAT_HOSTS: [&str; 3] = ["github.com", "bitbucket.org", "codeberg.org"];
const NO_FOLDER: &str = "it is a page that shows no folder, branch, tag or commit";

pub struct Page {
    /// The path of the repository's address.
    pub repository: String,
    pub reference: Option<String>,
    pub folder: Option<String>,
    /// The ref may go on into what looks like the folder, as a branch's name can have a slash.
    pub is_ambiguous: bool,
}

impl Page {
    /// `address` is all that follows the host and its slash.
    pub fn of(host: &str, address: &str) -> Result<Self, &'static str> {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let steps: Vec<_> = path.trim_end_matches('/').split('/').collect();
        let parameter = |name: &str| {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| decoded(&value.replace('+', " ")))
        };
        if let Some(at) = steps.iter().position(|step| *step == "_git") {
            let (repository, page) = steps.split_at((at + 2).min(steps.len()));
            let reference = match (page, parameter("version")) {
                ([], None) => None,
                ([], Some(version)) => Some(azure_reference(&version).ok_or(NO_FOLDER)?),
                (["commit", id], _) => Some(id.to_string()),
                _ => return Err(NO_FOLDER),
            };
            return Ok(Self::exact(repository, reference, &parameter("path").unwrap_or_default()));
        }
        let is_data_center =
            |steps: &[&str]| matches!(steps, ["projects", _, "repos", _, "browse"]);
        if let Some(at) = steps.windows(5).position(is_data_center) {
            let name = format!("{}.git", steps[at + 3]);
            let repository = [&steps[..at], &["scm", steps[at + 1], &name]].concat();
            let folder = decoded(&steps[at + 5..].join("/"));
            return Ok(Self::exact(&repository, parameter("at"), &folder));
        }
        let is_flat = FLAT_HOSTS.contains(&host.trim_start_matches("www."));
        let dash = steps.iter().position(|step| *step == "-");
        let (repository, shown) = match dash {
            Some(at) => (&steps[..at], gitlabs_view(&steps[at + 1..]).ok_or(NO_FOLDER)?),
            None if is_flat && steps.len() > 2 => {
                (&steps[..2], flat_view(&steps[2..]).ok_or(NO_FOLDER)?)
            }
            // Elsewhere, groups may lie within groups, and only a known page ends the address.
            None => (2..steps.len())
                .find_map(|at| Some((&steps[..at], view(&steps[at..])?)))
                .unwrap_or((&steps, &[])),
        };
        let (reference, folder) = shown.split_at(shown.len().min(1));
        let reference = reference.first().map(|name| decoded(name));
        let page = Self::exact(repository, reference, &decoded(&folder.join("/")));
        Ok(Self { is_ambiguous: true, ..page })
    }

    fn exact(repository: &[&str], reference: Option<String>, path: &str) -> Self {
        let folder = path.strip_suffix("SKILL.md").unwrap_or(path).trim_matches('/');
        let folder = (!folder.is_empty()).then(|| folder.into());
        Self { repository: repository.join("/"), reference, folder, is_ambiguous: false }
    }
}

/// The ref and the folder, if these steps are a page that no group or repository is named like.
fn view<'s>(steps: &'s [&'s str]) -> Option<&'s [&'s str]> {
    match steps {
        ["tree" | "blob", _, ..] => Some(&steps[1..]),
        ["commit" | "commits", id] if is_commit_id(id) => Some(&steps[1..]),
        ["src", "branch" | "tag" | "commit", _, ..] | ["releases", "tag", _, ..] => {
            Some(&steps[2..])
        }
        _ => None,
    }
}

fn flat_view<'s>(steps: &'s [&'s str]) -> Option<&'s [&'s str]> {
    view(steps).or(steps.strip_prefix(&["src"]))
}

fn gitlabs_view<'s>(steps: &'s [&'s str]) -> Option<&'s [&'s str]> {
    view(steps).or(matches!(steps, ["tags" | "releases", _]).then(|| &steps[1..]))
}

fn azure_reference(version: &str) -> Option<String> {
    match version.split_at_checked(2)? {
        ("GB" | "GT" | "GC", name) => Some(name.into()),
        _ => None,
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
