//! Finds the characters that a model reads and a reviewer does not see. Those that an emoji or a
//! script needs are known by their neighbours, and pass.

/// The first such character of a line.
#[derive(Debug, PartialEq)]
pub struct Hidden {
    pub line: usize,
    pub first: char,
    pub count: usize,
}

impl Hidden {
    pub fn describe(&self) -> String {
        let code = format!("U+{:04X}", u32::from(self.first));
        match self.count {
            1 => format!("an invisible character, {code}"),
            count => format!("{count} invisible characters, the first {code}"),
        }
    }
}

/// The only flags that are spelled with tags: those of England, Scotland and Wales.
const TAGGED_FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
/// So many bytes at a file's start tell whether it is text.
const SAMPLE_BYTES: usize = 8000;
const PROSE: [&str; 5] = [".md", ".mdc", ".mdx", ".txt", ".toml"];

/// `name` is the file's. Scripts and data have zero-width characters for honest reasons, so there
/// only those count that can spell a text or reorder one.
pub fn find(name: &str, bytes: &[u8]) -> Vec<Hidden> {
    let is_prose = PROSE.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    // A picture has any character by chance. A stray byte or two make no picture of a script.
    let start = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let is_binary = || start.utf8_chunks().count() > 10 + start.len() / 20;
    match is_prose {
        true => find_among(bytes, is_invisible),
        false if is_binary() => Vec::new(),
        false => find_among(bytes, can_spell),
    }
}

/// Settings hold prompts, and are seldom read in a terminal.
pub fn find_in_settings(bytes: &[u8]) -> Vec<Hidden> {
    find_among(bytes, |c| is_invisible(c) && !c.is_control())
}

fn find_among(bytes: &[u8], counts: fn(char) -> bool) -> Vec<Hidden> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    // With no early end, the compiler checks many bytes at once.
    if bytes.iter().fold(true, |all, byte| all & is_plain(byte)) {
        return Vec::new();
    }
    let text = crate::text::decode(bytes).text;
    let in_line = |(line, text): (usize, &str)| {
        if !text.contains(counts) {
            return None;
        }
        let chars: Vec<_> = without_flags(text).chars().collect();
        let has_right_to_left = chars.iter().copied().any(is_right_to_left);
        let is_hidden =
            |at: &usize| counts(chars[*at]) && !is_needed(&chars, *at, has_right_to_left);
        let mut hidden = (0..chars.len()).filter(is_hidden);
        Some(Hidden { line, first: chars[hidden.next()?], count: 1 + hidden.count() })
    };
    (1..).zip(text.lines()).filter_map(in_line).collect()
}

/// Tags and the selectors of the supplement each stand for a byte; the two overrides reorder a line.
fn can_spell(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e0fff}' | '\u{202d}' | '\u{202e}')
}

/// Unicode's default-ignorable code points, and the controls.
pub fn is_invisible(c: char) -> bool {
    let is_ignorable = matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}');
    is_ignorable || can_spell(c) || c.is_control() && !"\t\n\r\x0c".contains(c)
}

fn without_flags(line: &str) -> String {
    let flag = |region: &str| -> String {
        let tags = region.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c)));
        ['\u{1f3f4}'].into_iter().chain(tags).chain(['\u{e007f}']).collect()
    };
    TAGGED_FLAGS.iter().fold(line.into(), |line, region| line.replace(&flag(region), "\u{1f3f4}"))
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && c != '\u{61c}'
}

/// Each use that passes is of one character between visible ones, so no run of them can carry a text.
fn is_needed(chars: &[char], at: usize, has_right_to_left: bool) -> bool {
    let before = |steps: usize| at.checked_sub(steps).map_or(' ', |at| chars[at]);
    let (previous, next) = (before(1), chars.get(at + 1).copied().unwrap_or(' '));
    let is_foreign = |c: char| !c.is_ascii() && !is_invisible(c);
    match chars[at] {
        // Chooses between a symbol and its emoji. It often stays behind where the symbol was cut.
        '\u{fe0e}' | '\u{fe0f}' => !previous.is_ascii_alphabetic() && !is_invisible(previous),
        '\u{fe00}'..='\u{fe0d}' | '\u{180b}'..='\u{180f}' | '\u{34f}' => is_foreign(previous),
        '\u{e0100}'..='\u{e01ef}' => {
            matches!(previous, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
        }
        // They join or part emoji, and letters in Persian and in the scripts of India.
        '\u{200c}' | '\u{200d}' => {
            is_foreign(if previous == '\u{fe0f}' { before(2) } else { previous })
                && !is_invisible(next)
        }
        // It parts words in Thai and Khmer, and keeps a fence inside a block of code from closing it.
        '\u{200b}' => {
            is_foreign(previous) && is_foreign(next) || next == '`' && !is_invisible(previous)
        }
        '\u{ad}' => previous.is_alphabetic() && next.is_alphabetic() && !is_invisible(previous),
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' => {
            has_right_to_left && !(is_invisible(previous) && is_invisible(next))
        }
        // A wrong encoding leaves single controls behind. These few make a terminal hide other text.
        '\u{8}' | '\u{90}' | '\u{98}' | '\u{9b}' | '\u{9d}'..='\u{9f}' => false,
        '\u{1b}' => next == ' ' && !is_invisible(previous),
        other => other.is_control() && !is_invisible(previous) && !is_invisible(next),
    }
}
