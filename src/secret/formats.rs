//! Keys of well-known formats, private keys, and passwords in URLs.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::stand_ins::{is_an_example, stands_for_a_password};
use super::{BLANK, Evidence, Secret, compiled};

pub const PRIVATE_KEY: &str = "a private key";
const ENTRA_SECRET: &str = "a Microsoft Entra secret";
const URL_PASSWORD: &str = "a password in a URL";
const WEB_TOKEN: &str = "a JSON web token";
/// Manuals are full of these, and nothing tells a sample from a real one.
pub const USUAL_IN_EXAMPLES: [&str; 2] = [URL_PASSWORD, WEB_TOKEN];

/// Each kind with its pattern. A pattern starts with fixed text, which keeps the search fast, and
/// a group marks the secret where that is less than the whole match.
const FORMATS: [(&str, &str); 33] = [
    (PRIVATE_KEY, r"BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-"),
    (URL_PASSWORD, r#"://[^\s:/?\#"'`<>]*:([^\s/?\#"'`]+)@[\w\[$\{<%]"#),
    ("an AWS access key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "an AWS secret key",
        r#"(?:secret_access_key|SECRET_ACCESS_KEY|ecretAccessKey)["'`\s:=]{1,8}([A-Za-z0-9/+]{40})"#,
    ),
    ("an Azure storage key", r"AccountKey=([A-Za-z0-9/+]{60,}=*)"),
    ("an Amazon Bedrock key", r"ABSK[A-Za-z0-9+/]{100,}=*|bedrock-api-key-[A-Za-z0-9+/]{30,}=*"),
    // `find` takes in the four characters that stand before this mark.
    (ENTRA_SECRET, r"Q~[\w~.-]{31,34}"),
    ("a Google key", r"AIza[\w-]{35,}|AQ\.[\w-]{40,}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,}"),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}"),
    ("a GitLab token", r"gl(?:pat|rt|dt|ptt|oas|cbt|agent|ft|imt|soat|ffct)-[\w-]{20,}"),
    ("a Slack token", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{15,}"),
    (
        "a Slack webhook",
        r"hooks\.slack\.com/(?:services|triggers|workflows)/(?:\w+/){2,3}(\w{20,})",
    ),
    ("a Stripe key", r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}"),
    ("an Anthropic key", r"sk-ant-[a-z]+\d\d-[\w-]{40,}"),
    // The unbroken run tells a key from a name such as `sk-learn-compatible-estimator`.
    ("an API key", r"sk-[\w-]{0,120}[A-Za-z0-9]{18}[\w-]*"),
    ("an API key", r"(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,}"),
    ("a Hugging Face token", r"hf_[A-Za-z0-9]{34,}"),
    ("an npm token", r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", r"pypi-AgE[\w-]{50,}"),
    ("a Docker token", r"dckr_pat_[\w-]{24,}"),
    ("a SendGrid key", r"SG\.[\w-]{20,24}\.[\w-]{39,}"),
    ("a DigitalOcean token", r"do[por]_v1_[a-f0-9]{64}"),
    ("a Shopify token", r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    ("a Linear or Notion key", r"(?:lin_api_|ntn_)[A-Za-z0-9]{40,}"),
    ("a Vault token", r"hv[sb]\.[\w-]{24,}"),
    ("a Sentry token", r"sntry[su]_[\w+/=]{40,}"),
    ("a Grafana token", r"glsa_[A-Za-z0-9]{32}_[a-fA-F0-9]{8}|glc_[A-Za-z0-9+/]{32,}=*"),
    ("a Databricks token", r"dapi[a-f0-9]{32}(?:-\d)?"),
    ("a Postman key", r"PMAK-[a-fA-F0-9]{24}-[a-fA-F0-9]{34}"),
    ("a 1Password token", r"ops_eyJ[\w+/-]{100,}=*"),
    ("a Terraform token", r"\.atlasv1\.([\w=-]{60,})"),
    ("an age key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    (WEB_TOKEN, r"eyJ[A-Za-z0-9]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
];
/// No key of those formats is shorter.
const MIN_KEY_BYTES: usize = 20;
/// Each has this many characters in a row with no dot or slash, or else a `~`.
const MIN_UNBROKEN_BYTES: usize = 10;

/// A line of a private key has at least this many base64 characters in a row.
const MIN_KEY_LINE: usize = 32;
/// Room for a key's headers, or for the quotes and the indent between its lines in source code.
const MAX_KEY_GAP: usize = 200;

static ANY_FORMAT: LazyLock<Regex> =
    LazyLock::new(|| compiled(&FORMATS.map(|(_, pattern)| pattern).join("|")));
/// Each is compiled when a match is first held against it.
static EACH_FORMAT: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; FORMATS.len()];
static KEY_LINE: LazyLock<Regex> =
    LazyLock::new(|| compiled(&format!("[A-Za-z0-9+/=]{{{MIN_KEY_LINE},}}")));

pub fn has_private_key(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some()
        && find(text).iter().any(|secret| secret.kind == PRIVATE_KEY)
}

/// Compiles the patterns, for a caller that will soon blank text and has a core to spare now.
pub fn prepare() {
    LazyLock::force(&ANY_FORMAT);
}

/// In order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    if !may_hold_one(text) {
        return Vec::new();
    }
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(found) = ANY_FORMAT.find_at(text.as_bytes(), from) {
        let mut secret = judged(text, found.range());
        if let Some(Secret { kind: ENTRA_SECRET, range, .. }) = &mut secret {
            let is_of_it = |c: char| c.is_ascii_alphanumeric() || "_~.-".contains(c);
            let before = text[from..range.start].chars().rev().take(4);
            range.start -= before.take_while(|c| is_of_it(*c)).count();
        }
        from = secret.as_ref().map_or(found.end(), |secret| secret.range.end);
        secrets.extend(secret);
    }
    secrets
}

/// False for titles, most lines and most addresses. So neither the hook nor a sync pays for compiling
/// the patterns, which takes longer than all their other work.
fn may_hold_one(text: &str) -> bool {
    let is_a_break = |c: char| !c.is_alphanumeric() && !"_+=~-".contains(c);
    let may_be_a_key = |word: &str| {
        let has_long_run = word.split(is_a_break).any(|run| run.len() >= MIN_UNBROKEN_BYTES);
        word.len() >= MIN_KEY_BYTES && (has_long_run || word.contains('~'))
    };
    let has_a_login = |word: &str| word.contains('@') && word.contains("://");
    text.split_ascii_whitespace().any(|word| may_be_a_key(word) || has_a_login(word))
}

/// The quotes around the line stay, so that source code still parses.
pub fn blank_key_line(line: &str) -> String {
    match (line.find(is_base64), line.rfind(|c: char| c.is_ascii_alphanumeric() || c == '=')) {
        (Some(first), Some(last)) => [&line[..first], BLANK, &line[last + 1..]].concat(),
        _ => line.into(),
    }
}

/// The secret in a match of [`ANY_FORMAT`], unless it is a placeholder or a part of another word.
fn judged(text: &str, found: Range<usize>) -> Option<Secret> {
    let matched = &text.as_bytes()[found.clone()];
    let mut formats = FORMATS.iter().zip(EACH_FORMAT.iter());
    let (kind, groups) = formats.find_map(|((kind, pattern), format)| {
        let format = format.get_or_init(|| compiled(&format!("^(?:{pattern})")));
        Some((*kind, format.captures(matched)?))
    })?;
    if kind == PRIVATE_KEY {
        return Some(Secret::new(kind, key_body(text, found.end)?, Evidence::Certain));
    }
    let group = groups.get(1);
    let range = group.map_or(found.clone(), |it| found.start + it.start()..found.start + it.end());
    let value = &text[range.clone()];
    let is_harmless = if kind == URL_PASSWORD {
        stands_for_a_password(value, &text[found.start + "://".len()..range.start - 1])
    } else if kind == ENTRA_SECRET {
        !text[..found.start].ends_with(|c: char| c.is_ascii_digit())
    } else {
        group.is_none() && ends_within_a_word(&text[..found.start]) || is_an_example(value)
    };
    (!is_harmless).then(|| Secret::new(kind, range, Evidence::Certain))
}

/// As `ta` does before `sk-runner…`. The letter of an escape such as `\n` is no part of a word.
fn ends_within_a_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] => false,
        bytes => bytes.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// The lines of base64 that follow a key's first line. A mention of that line alone has none.
fn key_body(text: &str, from: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let near = |from: usize| &bytes[from..bytes.len().min(from + MAX_KEY_GAP)];
    let closing = |from: usize| memchr::memmem::find(near(from), b"-END ");
    let next_line = |from: usize| {
        let before_closing = &near(from)[..closing(from).unwrap_or(near(from).len())];
        let start = from + KEY_LINE.find(before_closing)?.start();
        Some(start..text[start..].find(|c| !is_base64(c)).map_or(text.len(), |end| start + end))
    };
    let mut body = next_line(from)?;
    while let Some(line) = next_line(body.end) {
        body.end = line.end;
    }
    // The last line may be of any length.
    let rest = &near(body.end)[..closing(body.end).unwrap_or(0)];
    let last = rest.iter().rposition(|byte| byte.is_ascii_alphanumeric() || *byte == b'=');
    Some(body.start..body.end + last.map_or(0, |last| last + 1))
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}

#[cfg(test)]
mod tests {
    use crate::secret::{blank, find};

    /// Made here, so that no scanner takes this file for a leak.
    fn random(length: usize) -> String {
        "Q7zT4mNb2XkD9rWp".chars().cycle().take(length).collect()
    }

    #[test]
    fn a_key_of_a_known_format_is_blanked_wherever_it_stands() {
        let keys = [
            format!("AKIA{}", random(16).to_uppercase()),
            format!("ghp_{}", random(36)),
            format!("github_pat_{}_{}", random(22), random(59)),
            format!("glpat-{}", random(20)),
            format!("xoxb-1234567890-{}", random(24)),
            format!("sk_live_{}", random(24)),
            format!("sk-ant-api03-{}-{}", random(40), random(9)),
            format!("sk-ant-api03-{}AA", "Q7zT4mNb2-XkD9rWp_".repeat(5)),
            format!("AIza{}", random(35)),
            format!("AQ.Ab8{}", random(47)),
            format!("ABSK{}=", random(120)),
            format!("bedrock-api-key-{}", random(80)),
            format!("a.c8Q~{}", random(34)),
            format!("gloas-{}", random(64)),
            format!("glcbt-64_{}", random(20)),
            format!("glagent-{}", random(50)),
            format!("sk_prod_{}", random(24)),
            format!("hvb.{}", random(140)),
            format!("sntryu_{}", "7c4e".repeat(16)),
            format!("sntrys_eyJ{}_{}", random(90), random(43)),
            format!("glsa_{}_5b5826fa", random(32)),
            format!("dapi{}", "7c4e".repeat(8)),
            format!("PMAK-{}-{}9f", "7c4e".repeat(6), "7c4e".repeat(8)),
            format!("ops_eyJ{}", random(260)),
            format!("eyJ{0}.eyJ{0}.{0}", random(30)),
        ];
        for key in keys {
            for (before, after) in [("", ""), ("é `", "`."), ("KEY=", "\r\n"), ("\"a\\n", "\"")] {
                let text = format!("{before}{key}{after}");
                assert_eq!(blank(&text), format!("{before}[secret]{after}"), "{text}");
            }
        }
    }

    #[test]
    fn of_a_token_with_a_public_start_only_the_rest_is_blanked() {
        for start in ["hooks.slack.com/triggers/T024/7153/", "Q7zT4mNb2XkD9r.atlasv1."] {
            assert_eq!(blank(&format!("{start}{}", random(64))), format!("{start}[secret]"));
        }
    }

    #[test]
    fn only_the_password_of_a_url_is_blanked() {
        for password in ["hunter2", "p@ss:w0rd", "pässwört", "%40bc123"] {
            let url = format!("at postgres://app:{password}@db:5432/shop?a=b@c");
            assert_eq!(blank(&url), "at postgres://app:[secret]@db:5432/shop?a=b@c");
        }
        assert_eq!(blank("redis://:hunter2@cache"), "redis://:[secret]@cache");
    }

    #[test]
    fn placeholders_and_lookalikes_pass() {
        let texts = "sk-... ${TOKEN} AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx \
            sk-learn-compatible-estimator-interface task-3c8159b0ac5ded8f29fd4c0b994d0063b0c1 \
            postgres://user:password@host postgres://app:${DB_PASSWORD}@db mysql://u:<password>@h \
            amqp://guest:guest@localhost https://me:****@host ftp://%s:%s@%s http://a:{pw}@h \
            https://host:8080/a@b ssh://git@host:22/repo https://u:DB_PASS@h x://u:[secret]@h";
        texts.split_whitespace().for_each(|text| assert_eq!(find(text), [], "{text}"));
    }

    #[test]
    fn a_private_key_is_blanked_line_by_line_and_its_mention_is_not() {
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
        let line = random(64);
        let key = format!("{begin}\n{line}\n{line}\nAb1=\n{end}\nafter");
        assert_eq!(blank(&key), format!("{begin}\n[secret]\n[secret]\n[secret]\n{end}\nafter"));
        let in_json = format!("\"{begin}\\n{line}\\nAb1=\\n{end}\"");
        assert!(!blank(&in_json).contains("Q7z") && !blank(&in_json).contains("Ab1"));
        assert_eq!(blank(&format!("{begin}\n{line}\n")), format!("{begin}\n[secret]\n"));
        assert_eq!(find(&format!("{begin}\n...\n{end}\n{line}")), []);
    }
}
