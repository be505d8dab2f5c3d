//! The one classifier of names: what `DB_PASSWORD`, `Authorization` or `--api-key` says of the value
//! under it.

use crate::text::is_among;

pub const PASSWORD_ENDS: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
/// How the name of a secret ends, in small letters and without its separators.
const SURE_ENDS: &str = "token secret password passwd authorization apikey secretkey accesskey \
    privatekey credentials";
/// Code has keys and passes of all kinds. These are the ones that open something.
const KEY_KINDS: &str = "auth app license master encryption signing subscription";
const PASS_KINDS: &str = "db sql redis mail smtp ldap admin root user";
/// These are the names of tasks.
const TASKS: &str = "reset-password forgot-password change-password generate-password";
/// Words that often name a secret, and sometimes a harmless thing such as `--key`.
const LIKELY_WORDS: &str = "key keys pass pwd pw passphrase passcode pin pat auth bearer jwt \
    credential creds cookie session signature sig salt secrets license mnemonic";
/// After one of these, the name is that of something about a secret, as in `TOKEN_FILE`.
const ABOUT_WORDS: &str = "file path dir directory folder url uri endpoint host port domain mode \
    type method provider name header timeout ttl limit length size enabled disabled required \
    region scope scopes user username email env var store stdin";
/// Before `key`, these make it the name of a thing more often than a credential.
const LOOKUP_WORDS: &str =
    "cache project sort partition idempotency host site space object routing";
const SWITCH_WORDS: &str = "no skip disable without max";

/// How strongly a name says that its value is a secret. The weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strength {
    Harmless,
    /// It has a secret's word in it: `AUTH_TENANT`.
    Mention,
    /// It ends in a word that may name one: `--key`, `NEO4J_AUTH`.
    Likely,
    /// Even in source, a random value under it is one: `MAIL_KEY`, `DB_PASS`.
    Credential,
    /// It names nothing else: `DB_PASSWORD`, `apiKey`.
    Sure,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub strength: Strength,
    /// People choose a password, so it may look like any word. A machine makes a key, so that looks
    /// random.
    pub is_password: bool,
}

impl<'a> Name<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::of_a_credential(text).unwrap_or_else(|| {
            let words = words(text);
            let last = words.last().map_or("", String::as_str);
            let is_secrets =
                |word: &String| ends_in(word, SURE_ENDS) || is_among(word, LIKELY_WORDS);
            let strength = if is_among(last, ABOUT_WORDS) {
                Strength::Harmless
            } else if last != "session" && is_among(last, LIKELY_WORDS) {
                Strength::Likely
            } else if words.iter().any(is_secrets) || last.ends_with("pass") {
                Strength::Mention
            } else {
                Strength::Harmless
            };
            Self { text, strength, is_password: false }
        })
    }

    /// `None` below [`Strength::Credential`]. Search asks this of every name in a file of settings,
    /// so it looks only at the name's end.
    pub fn of_a_credential(text: &'a str) -> Option<Self> {
        let letters = text.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase();
        let is_of_kind =
            |end, kinds| letters.strip_suffix(end).is_some_and(|kind| ends_in(kind, kinds));
        let last_word = text.rsplit(['_', '-', '.']).next()?;
        let is_password = PASSWORD_ENDS.iter().any(|end| letters.ends_with(end))
            || ends_in(text, "_PASS _PW")
            || is_of_kind("pass", PASS_KINDS);
        let is_key = is_of_kind("key", KEY_KINDS)
            || ends_in(&letters, "credential keybase")
            || ends_in(text, "_KEY _PAT")
            || last_word.eq_ignore_ascii_case("pass");
        let strength = if ends_in(&letters, SURE_ENDS) {
            Strength::Sure
        } else if is_password || is_key {
            Strength::Credential
        } else {
            return None;
        };
        Some(Self { text, strength, is_password: is_password && !is_among(text, TASKS) })
    }

    /// As `--no-auth` and `MAX_TOKEN` are. `MAX_BOT_TOKEN` reads the same, so only a plain value
    /// under such a name is harmless. `NO_REPLY_PASSWORD` is none, as any word may be its value.
    pub fn may_be_a_switch(&self) -> bool {
        let words = words(self.text);
        let is_a_setting = self.is_password && !self.text.starts_with('-');
        let reach = if is_a_setting { 2 } else { words.len() };
        words.iter().rev().take(reach).any(|word| is_among(word, SWITCH_WORDS))
    }

    /// As `STRIPE_PUBLISHABLE_KEY` and `CACHE_KEY` are, whose values look as random as a secret.
    pub fn may_be_a_public_key(&self) -> bool {
        let words = words(self.text);
        let has = |list| words.iter().any(|word| is_among(word, list));
        words.last().is_some_and(|last| ends_in(last, "key keys"))
            && (has("public publishable") || self.strength < Strength::Sure && has(LOOKUP_WORDS))
    }
}

fn ends_in(text: &str, ends: &str) -> bool {
    ends.split_ascii_whitespace().any(|end| text.ends_with(end))
}

/// The characters of which a name is made.
pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

/// In small letters: `X-apiKey` has `x`, `api` and `key`.
fn words(label: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in label.chars() {
        if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// The usual name of a variable for these words: `api-key` and `apiKey` give `API_KEY`.
pub fn variable_name(text: &str) -> String {
    let name = words(text).join("_").to_uppercase();
    if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") }
}
