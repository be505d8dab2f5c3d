//! A word that looks drawn at random, shortly after a password's name. This knows no format, and so
//! catches what every format's own rule misses.

use std::ops::Range;

use super::stand_ins::is_an_example;
use super::words::looks_random;
use super::{Evidence, PASSWORD, Secret};

/// In small letters.
const NAMES: [&str; 6] = ["passwords", "password", "passwd", "passphrase", "pwd", "pass"];
/// Room for `" xdt:Transform="Replace" value="`, or for a variable's type before its default.
const MAX_WORDS_BETWEEN: usize = 5;
const REACH: usize = 200;

/// Where each word ends that ends in a password's name.
pub(super) fn ends_of_names(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let end_of_name = move |start: usize| {
        let is_here = |name: &&&str| {
            let word = bytes.get(start..start + name.len());
            word.is_some_and(|word| word.eq_ignore_ascii_case(name.as_bytes()))
        };
        let name = NAMES.iter().find(is_here)?;
        // `pass` is also a keyword and the end of `bypass`, and `$PWD` is a folder.
        let before = start.checked_sub(1).map_or(b' ', |at| bytes[at]);
        let is_last_word = before == b'_' || before.is_ascii_lowercase() && bytes[start] == b'P';
        let end = start + name.len();
        let goes_on = bytes.get(end).is_some_and(u8::is_ascii_lowercase);
        (!goes_on && (*name != "pass" || is_last_word) && !text[..end].ends_with("$PWD"))
            .then_some(end)
    };
    memchr::memchr2_iter(b'p', b'P', bytes).filter_map(end_of_name)
}

/// In no order, and they may overlap.
pub(super) fn find(text: &str) -> Vec<Secret> {
    let ranges = ends_of_names(text).filter_map(|end| random_word_after(text, end));
    ranges.map(|range| Secret::new(PASSWORD, range, Evidence::Likely)).collect()
}

fn random_word_after(text: &str, mut at: usize) -> Option<Range<usize>> {
    let bytes = &text.as_bytes()[..text.len().min(at + REACH)];
    for _ in 0..=MAX_WORDS_BETWEEN {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
        // The rest of a link is full of such words.
        if bytes[at..start].starts_with(b"://") {
            return None;
        }
        let length = bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        at = start + length;
        let word = &text[start..at];
        // A commit's id or a digest has letters of one case.
        let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
        let is_called = bytes.get(at) == Some(&b'(') && !text[..start].ends_with(['"', '\'']);
        if has_both_cases && looks_random(word) && !is_called {
            return (!is_an_example(word)).then_some(start..at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::secret::blank;

    #[test]
    fn a_random_word_after_a_passwords_name_is_blanked_in_any_syntax() {
        for text in [
            "password: str = '§'",
            "os.getenv('DB_PASSWORD', '§')",
            "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
            "dbPass: *§",
            "The password is §.",
        ] {
            assert_eq!(blank(&text.replace('§', "Zx9qLm42Rt7wQ")), text.replace('§', "[secret]"));
        }
    }

    #[test]
    fn commits_links_and_names_near_one_stay() {
        let text = "pass\nid = 'Zx9qLm42Rt7wQ'\nMend the password form (3c8159b0ac5d). Password rules: https://x.example/Zx9qLm42Rt7wQ\n\
            hash(password, PBKDF2WithHmacSHA256)\n\
            def f(password): return Pbkdf2Sha256V3(x)\n# a b c d e f\nbypass = Conv2dBn2d\ncd $PWD && run 1BxiMVs0XRA5nF";
        assert_eq!(blank(text), text);
    }
}
