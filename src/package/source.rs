//! Where a package comes from: what people type for it, and which addresses may be given to git.

mod forges;

use std::path::{Component, Path};

use self::forges::Page;
use super::literal_secrets::has_opaque_token;

/// The place that `owner/repo` stands for.
const SHORTHAND_HOST: &str = "https://github.com";

/// What `lwc agent add` was given.
#[derive(Debug, Default, PartialEq)]
pub struct Source {
    /// `None` for a plain folder.
    pub git: Option<String>,
    pub reference: Option<String>,
    pub path: Option<String>,
    /// As it was typed, where that had a password or a token in it.
    pub git_with_token: Option<String>,
    /// It is a browser's address, in which a ref with a slash cannot be told from the folder.
    is_browsers: bool,
}

impl Source {
    /// `folder` gives the manifest's spelling of a text that names a folder on this machine. The
    /// error is a cause that does not quote the text, which may hold a token.
    pub fn parse(
        text: &str,
        folder: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, &'static str> {
        if let Some(path) = folder(text) {
            return Ok(Self { path: Some(path), ..Self::default() });
        } else if has_unescaped_password(text) {
            return Err(
                "its password has a `/`, `?` or `#`, which an address spells `%2F`, `%3F` or `%23`",
            );
        }
        let (place, reference) = text
            .rsplit_once('#')
            .map_or((text, None), |(place, reference)| (place, Some(reference)));
        let mut source = match (folder(place), place.split_once("://")) {
            (Some(repository), _) => Self { git: Some(repository), ..Self::default() },
            (None, Some((scheme @ ("https" | "http"), rest))) => {
                Self::of_web_address(scheme, rest)?
            }
            (None, None) if !place.contains(':') => Self::of_shorthand(place)?,
            (None, _) => Self { git: Some(place.into()), ..Self::default() },
        };
        if let Some(reference) = reference {
            source.reference = Some(reference.into());
            source.is_browsers = false;
        }
        Ok(source)
    }

    fn of_shorthand(text: &str) -> Result<Self, &'static str> {
        let is_name = |name: &str| {
            !name.starts_with(['-', '~'])
                && !name.trim_matches('.').is_empty()
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match text.trim_end_matches('/').splitn(3, '/').collect::<Vec<_>>()[..] {
            // No owner's name has a dot, so this is an address without its `https://`.
            [host, _, _] if is_name(host) && host.contains('.') && !host.starts_with('.') => {
                Self::of_web_address("https", text)
            }
            [owner, repository, ref path @ ..] if is_name(owner) && is_name(repository) => {
                Ok(Self {
                    git: Some(format!("{SHORTHAND_HOST}/{owner}/{repository}")),
                    path: path.first().map(|path| path.to_string()),
                    ..Self::default()
                })
            }
            _ => Err("it is no folder, no `owner/repo` and no git address"),
        }
    }

    fn of_web_address(scheme: &str, rest: &str) -> Result<Self, &'static str> {
        let (authority, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
        let page = Page::of(host, rest)?;
        let address = |authority: &str| format!("{scheme}://{authority}/{}", page.repository);
        let has_token = authority.rsplit_once('@').is_some_and(|(user, _)| is_secret(user));
        Ok(Self {
            git: Some(address(if has_token { host } else { authority })),
            git_with_token: has_token.then(|| address(authority)),
            reference: page.reference,
            path: page.folder,
            is_browsers: page.is_ambiguous,
        })
    }

    /// The next reading of a browser's address: the folder's first name as the end of the ref.
    pub fn lengthen_reference(&mut self) -> bool {
        let (true, Some(reference), Some(path)) = (self.is_browsers, &self.reference, &self.path)
        else {
            return false;
        };
        let (first, rest) = path
            .split_once('/')
            .map_or((path.as_str(), None), |(first, rest)| (first, Some(rest.to_string())));
        self.reference = Some(format!("{reference}/{first}"));
        self.path = rest;
        true
    }

    /// The folder's name, or else the repository's.
    pub fn name(&self) -> &str {
        let folder =
            self.path.as_deref().filter(|path| self.git.is_none() || !path.ends_with("skills"));
        let last = folder
            .or(self.git.as_deref())
            .unwrap_or_default()
            .trim_end_matches('/')
            .rsplit(['/', '\\', ':'])
            .next();
        last.map_or("", |name| name.strip_suffix(".git").unwrap_or(name))
    }
}

/// A repository's address without the endings that change nothing.
pub fn bare_address(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git")
}

fn is_secret(user: &str) -> bool {
    user.contains(':') || has_opaque_token(user) || !crate::secret::find(user).is_empty()
}

/// In `https://me:a/b@host`, the password's start would pass for a port and its end for a path.
fn has_unescaped_password(url: &str) -> bool {
    let rest = url.split_once("://").map_or("", |(_, rest)| rest);
    rest.split_once(['/', '?', '#']).is_some_and(|(start, end)| {
        let has_password = start.split_once(':').is_some_and(|(_, it)| it.parse::<u16>().is_err());
        has_password && !start.contains(['@', '[']) && end.contains('@')
    })
}

/// What an address for git leads to.
#[derive(Debug, PartialEq)]
pub enum Address<'a> {
    Server,
    /// A repository on this machine, at this path.
    Folder(&'a str),
}

impl<'a> Address<'a> {
    /// By the address as it is written, before any `insteadOf`. The error ends a sentence that
    /// begins with it, and the caller must not quote it.
    pub fn of(url: &'a str) -> Result<Self, &'static str> {
        let authority_of =
            |rest: &'a str| rest.split(['/', '?', '#', '\\']).next().unwrap_or_default();
        let before_slash = url.split(['/', '\\']).next().unwrap_or_default();
        let (scheme, authority) = match (url.split_once("://"), before_slash.split_once(':')) {
            _ if url.is_empty() || url.starts_with('-') || url.contains(char::is_control) => {
                return Err("is not an address");
            }
            _ if before_slash.split('[').next().is_some_and(|start| start.contains("::")) => {
                return Err("names a helper program of git's");
            }
            (Some(("file", path)), _) => return Ok(Self::Folder(path)),
            (Some((scheme, rest)), _) => (scheme, authority_of(rest)),
            // One letter before the colon is a drive.
            (None, Some((host, _))) if host.len() > 1 => ("ssh", host),
            (None, _) => return Ok(Self::Folder(url)),
        };
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        if host.is_empty() || host.starts_with(['-', '%']) || user.starts_with(['-', '%']) {
            Err("is not an address")
        } else if is_secret(user)
            || has_unescaped_password(url)
            || url.contains('?')
            || !crate::secret::find(url).is_empty()
        {
            Err("holds a password or a token, which belongs in git's credential helper")
        } else if scheme == "https" || scheme == "ssh" || (scheme == "http" && is_loopback(host)) {
            Ok(Self::Server)
        } else {
            Err("is neither HTTPS nor ssh, nor HTTP on this machine")
        }
    }
}

fn is_loopback(host: &str) -> bool {
    let name = host
        .strip_prefix('[')
        .map_or(host.split(':').next(), |rest| rest.split(']').next())
        .unwrap_or_default();
    name == "localhost"
        || name.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Git would take anything else for an option, or for a rule that maps refs.
pub fn is_reference(text: &str) -> bool {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || "~^:?*[\\".contains(c);
    !text.is_empty()
        && !text.starts_with(['-', '+'])
        && !text.contains(is_odd)
        && !text.contains("..")
        && !text.contains("@{")
}

/// A path that stays inside its repository or package, without `./` and with `/`.
pub fn inner_path(text: &str) -> Option<String> {
    let mut names = Vec::new();
    for step in Path::new(text).components() {
        match step {
            Component::CurDir => {}
            Component::Normal(name) => {
                names.push(name.to_str().filter(|name| super::check_name(name).is_ok())?)
            }
            _ => return None,
        }
    }
    Some(names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_source_gives_its_repository_ref_and_folder() {
        const HUB: &str = "https://github.com/o/r";
        for (text, git, reference, path, name) in [
            ("o/r", HUB, None, None, "r"),
            ("o/r/plugins/a#v1", HUB, Some("v1"), Some("plugins/a"), "a"),
            ("github.com/o/r", HUB, None, None, "r"),
            (
                "https://github.com/o/r/tree/main/a%20b/?tab=x",
                HUB,
                Some("main"),
                Some("a b"),
                "a b",
            ),
            ("https://github.com/o/r/blob/main/s/a/SKILL.md", HUB, Some("main"), Some("s/a"), "a"),
            (
                "https://git.example/g/s/r/-/tree/v2",
                "https://git.example/g/s/r",
                Some("v2"),
                None,
                "r",
            ),
            ("https://me:hunter22@github.com/o/r", HUB, None, None, "r"),
            (
                "https://git.example:8443/r#a@1",
                "https://git.example:8443/r",
                Some("a@1"),
                None,
                "r",
            ),
            ("git@git.example:o/r.git#a/b", "git@git.example:o/r.git", Some("a/b"), None, "r"),
            (
                "ssh://git@git.example:2222/r.git",
                "ssh://git@git.example:2222/r.git",
                None,
                None,
                "r",
            ),
        ] {
            let source = Source::parse(text, |_| None).unwrap();
            let got = (
                source.git.as_deref(),
                source.reference.as_deref(),
                source.path.as_deref(),
                source.name(),
            );
            assert_eq!(got, (Some(git), reference, path, name));
            assert_eq!(Address::of(git), Ok(Address::Server));
        }
    }

    #[test]
    fn each_forges_page_gives_its_repository_ref_and_folder() {
        for (page, wanted) in [
            ("github.com/o/r/commit/0123abc", "github.com/o/r 0123abc "),
            ("github.com/o/r/releases/tag/v1", "github.com/o/r v1 "),
            ("bitbucket.org/o/r/src/main/a/b/", "bitbucket.org/o/r main a/b"),
            ("bitbucket.org/o/r/src", "bitbucket.org/o/r  "),
            ("git.example/o/r/src/branch/main/a", "git.example/o/r main a"),
            ("git.example/g/s/src/r", "git.example/g/s/src/r  "),
            ("git.example/g/s/tree/r/-/tags/v1", "git.example/g/s/tree/r v1 "),
            (
                "dev.azure.com/o/p/_git/r?path=%2Fa%2Fb&version=GBx/y",
                "dev.azure.com/o/p/_git/r x/y a/b",
            ),
            ("git.example/projects/K/repos/r/browse/a?at=v1", "git.example/scm/K/r.git v1 a"),
        ] {
            let Source { git, reference, path, .. } =
                Source::parse(&format!("https://{page}"), |_| None).unwrap();
            let got = [git, reference, path].map(Option::unwrap_or_default).join(" ");
            assert_eq!(got, format!("https://{wanted}"));
        }
        for page in ["github.com/o/r/pull/1", "git.example/g/r/-/issues", "x/_git/r?version=1"] {
            assert!(Source::parse(&format!("https://{page}"), |_| None).is_err(), "{page}");
        }
    }

    #[test]
    fn no_address_is_a_helper_an_option_or_plain_text_over_a_network() {
        for url in [
            "ext::sh -c id",
            "fd::3",
            "-uid",
            "ssh://-oProxyCommand=id/r",
            "-o@h:r",
            "h@-o:r",
            "git://h/r",
            "other://h/r",
            "http://h.example/r",
            "http://localhost@h.example/r",
            "http://127.0.0.1.example/r",
            "https://a:b@h/r",
            "https://a:b/c@h/r",
        ] {
            assert!(Address::of(url).is_err(), "{url}");
        }
        assert_eq!(Address::of("http://[::1]:8/r"), Ok(Address::Server));
        assert_eq!(Address::of("file:///srv/r"), Ok(Address::Folder("/srv/r")));
        assert_eq!(Address::of("../a:b"), Ok(Address::Folder("../a:b")));
    }
}
