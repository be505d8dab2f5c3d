//! Tells words, numbers and names from text that may have been drawn at random.

use std::ops::Range;

/// For each letter from `a` to `z`, the letters that commonly follow it in English and in the
/// names of programs. About half of all pairs are missing, so random letters soon show.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz",
    "abeilorsuy",
    "acehiklorptuy",
    "abdeiloprsuy",
    "abcdefgilmnopqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortuy",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeins",
    "acdeilopstuy",
    "abceimopsu",
    "acdefgiknopstuvy",
    "abcdfgijklmnoprstuvwx",
    "aehiloprstuy",
    "lu",
    "acdegiklmnoprstuvy",
    "acehiklmopqstuy",
    "acehiloprstuy",
    "abcdegilmnprstx",
    "aeio",
    "aehinors",
    "ept",
    "elmnopstw",
    "aeio",
];
/// A space, a comma, a slash and a colon, as a URL has them.
const ESCAPED_SEPARATORS: [&str; 4] = ["%20", "%2C", "%2F", "%3A"];
/// Abbreviations such as `npx` and `x86` follow no rule.
const LONGEST_ABBREVIATION: usize = 5;
const LONGEST_WORD: usize = 32;
/// A date has eight digits, and a size in bytes a few more.
const LONGEST_NUMBER: usize = 10;

/// Whether a token such as `server-github`, `1.2.3` or `LOG_LEVEL` is plainly no secret.
pub fn is_plain(token: &str) -> bool {
    let token = ESCAPED_SEPARATORS.iter().fold(token.to_string(), |text, it| text.replace(it, "-"));
    let pieces: Vec<_> = token.split(['-', '_', '.', '+']).filter(|it| !it.is_empty()).collect();
    // Licence keys and app passwords come in short groups, each of which could be an abbreviation.
    let odd_groups = pieces.iter().filter(|it| (4..=6).contains(&it.len()) && oddities(it) > 0);
    let is_grouped_key = odd_groups.count() >= 3;
    !is_grouped_key && pieces.iter().all(|piece| is_plain_piece(piece))
}

/// Whether it has a capital, a small letter and a digit.
pub fn is_mixed(word: &str) -> bool {
    [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit]
        .iter()
        .all(|is_of_class| word.chars().any(|c| is_of_class(&c)))
}

/// Source keeps the names of fields and the labels of forms under a password's name too.
pub fn is_unlike_a_word(value: &str) -> bool {
    let is_odd = |c: char| c.is_ascii_digit() || "!@#%^&*".contains(c);
    value.len() >= 6 && !value.contains(' ') && value.contains(is_odd)
}

/// Letters and digits take turns more often than in a name such as `Base64Url256`.
pub fn looks_random(value: &str) -> bool {
    let is_a_turn = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    };
    let turns = value.as_bytes().windows(2).filter(is_a_turn).count();
    let is_long_and_unbroken =
        value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    value.len() >= 8
        && !value.contains([' ', '(', '[', '<'])
        && (turns >= 4 || turns >= 3 && is_long_and_unbroken)
}

fn is_plain_piece(piece: &str) -> bool {
    let length = piece.chars().count();
    let longest_number = piece.split(|c: char| !c.is_ascii_digit()).map(str::len).max();
    let is_hex = length >= 12 && piece.chars().all(|c| c.is_ascii_hexdigit());
    if length > LONGEST_WORD || longest_number > Some(LONGEST_NUMBER) || is_hex {
        return false;
    }
    length <= LONGEST_ABBREVIATION || oddities(piece) <= 2
}

/// Counts the pairs of neighbours that words seldom have.
fn oddities(piece: &str) -> usize {
    let chars: Vec<_> = piece.chars().collect();
    let starts_a_word = |at: usize| {
        chars.get(at + 1..at + 3).is_some_and(|next| next.iter().all(char::is_ascii_lowercase))
    };
    let is_odd = |at: &usize| {
        let (before, after) = (chars[at - 1], chars[*at]);
        if !before.is_ascii() || !after.is_ascii() {
            false
        } else if !before.is_ascii_alphabetic() || !after.is_ascii_alphabetic() {
            !(before.is_ascii_digit() && after.is_ascii_digit())
        } else if before.is_ascii_lowercase() && after.is_ascii_uppercase() {
            !starts_a_word(*at)
        } else {
            let followers = FOLLOWERS[usize::from(before.to_ascii_lowercase() as u8 - b'a')];
            !followers.contains(after.to_ascii_lowercase())
        }
    };
    (1..chars.len()).filter(is_odd).count()
}

/// The longest stretches of such characters within `range`.
pub fn runs(text: &str, range: Range<usize>, belongs: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for (offset, letter) in text[range.clone()].char_indices().filter(|(_, c)| belongs(*c)) {
        let at = range.start + offset;
        match runs.last_mut() {
            Some(last) if last.end == at => last.end += letter.len_utf8(),
            _ => runs.push(at..at + letter.len_utf8()),
        }
    }
    runs
}
