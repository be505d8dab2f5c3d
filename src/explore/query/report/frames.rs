//! The paths in a report, and the stack frames among them.

use crate::code::Role;
use crate::explore::query::words;
use crate::util::source_files::is_source_file;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReportedPath {
    /// With forward slashes, as it was on the reporter's machine.
    pub path: String,
    /// Counted from 0.
    pub line: Option<usize>,
    /// Only a frame has one.
    pub function: Option<String>,
}

impl ReportedPath {
    pub fn is_python(&self) -> bool {
        self.path.ends_with(".py") || self.path.ends_with(".pyx")
    }
}

/// Every path on the line, with the text before and after it.
pub fn locations(line: &str) -> impl Iterator<Item = (ReportedPath, &str, &str)> {
    let is_of_a_path = |c: char| c.is_alphanumeric() || "/\\._-@+~".contains(c);
    let mut next = 0;
    line.split_inclusive(move |c| !is_of_a_path(c)).filter_map(move |piece| {
        let start = next;
        next += piece.len();
        let path = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if !path.contains('.') || !Role::has_known_extension(path) {
            return None;
        }
        let (before, after) = (&line[..start], &line[start + path.len()..]);
        let path = path.replace('\\', "/");
        Some((ReportedPath { path, line: line_number(after), function: None }, before, after))
    })
}

fn line_number(after_path: &str) -> Option<usize> {
    let marks =
        ["\", line ", "', line ", ", line ", ":line ", " on line ", " line ", "#L", ":", "("];
    let number = marks.iter().find_map(|mark| after_path.strip_prefix(mark))?;
    number.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()?.checked_sub(1)
}

/// The frame on a line. Go and Rust name its function on the line `above`.
pub fn frame(line: &str, above: &str) -> Option<ReportedPath> {
    let (mut location, before, after) = locations(line).take(4).find(|(location, _, after)| {
        // A notebook gives `path.py in name(arguments)`.
        let is_of_a_notebook = after.starts_with(" in ") && after.ends_with(')');
        is_source_file(&location.path) && (location.line.is_some() || is_of_a_notebook)
    })?;
    let lead = before.trim_start_matches([' ', '\t', '>', '|', '#', 'E']);
    let starts_the_line = lead.len() <= "C:".len();
    let named_after = [" in ", ":in ", "): "].iter().find_map(|mark| after.split_once(mark));
    let named_after = named_after.and_then(|(_, call)| called_name(call));
    let is_numbered = before.trim_start().starts_with('#') && lead.starts_with(char::is_numeric);

    let function = if location.is_python() {
        (starts_the_line || lead.contains("File ")).then_some(named_after)?
    } else if after.contains(":in ") {
        named_after
    } else if lead.contains("panicked at") || after.starts_with(" on line ") {
        None
    } else if lead.trim_end() == "at" || starts_the_line && line.starts_with(char::is_whitespace) {
        called_name(above).filter(|_| !above.trim_start().starts_with("at "))
    } else if let Some(call) = lead.strip_prefix("at ") {
        if !location.path.contains('/') && before.ends_with('(') {
            location.path = package_folders(call) + &location.path;
        }
        called_name(call.split(" in ").next().unwrap_or(call))
    } else if is_numbered {
        // PHP names the function that the line calls, not the one that it is in.
        called_name(lead.split(" at ").next().unwrap_or(lead)).filter(|_| !after.starts_with('('))
    } else {
        return None;
    };
    location.function = function.map(String::from);
    Some(location)
}

/// The `c` of `a.B.c(d)`, `a.(*B).c(0x1)`, `'B#c'` and `a::B<T>::c::h0123456789abcdef`.
fn called_name(call: &str) -> Option<&str> {
    let mut brackets = call.match_indices('(').map(|(at, _)| at);
    let end = brackets.find(|&at| !call[..at].ends_with('.')).unwrap_or(call.len());
    let mut name = None;
    words::identifiers(&call[..end], |_, word| {
        let is_hash = word.len() == 17 && word.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit());
        if !word.starts_with(char::is_numeric) && word != "closure" && !is_hash {
            name = Some(word);
        }
    });
    name
}

/// The `com/shop/` of `com.shop.Cart.add(`: the JVM gives only a file's name.
fn package_folders(call: &str) -> String {
    let qualified = call.split('(').next().unwrap_or(call).rsplit('/').next().unwrap_or(call);
    let parts: Vec<&str> = qualified.split('.').collect();
    let package = &parts[..parts.len().saturating_sub(2)];
    package.iter().flat_map(|folder| [folder, "/"]).collect()
}

#[cfg(test)]
mod tests {
    use super::frame;

    #[test]
    fn a_frame_of_each_language_gives_its_path_line_and_function() {
        let add = Some("add");
        for (above, line, path, function) in [
            ("", r#"  File "/v/shop/cart.py", line 12, in add"#, "/v/shop/cart.py", add),
            ("", r#"  File "C:\v\shop\cart.py", line 12, in add"#, "/v/shop/cart.py", add),
            ("", "File ~/shop/cart.py:12, in Cart.add(self, item)", "~/shop/cart.py", add),
            ("", "shop/cart.py:12: in add", "shop/cart.py", add),
            ("", "\tat app//com.shop.Cart.add(Cart.java:12)", "com/shop/Cart.java", add),
            ("", "    at async Cart.add (/app/cart.js:12:5)", "/app/cart.js", add),
            ("    at f (a.js:1:1)", "    at /app/cart.js:12:5", "/app/cart.js", None),
            ("", "\tfrom /app/cart.rb:12:in 'Cart#add'", "/app/cart.rb", add),
            ("shop.(*Cart).add(0xc0, {0x1})", "\t/go/cart.go:12 +0x1d", "/go/cart.go", add),
            ("  3: shop::Cart::add", "      at ./src/cart.rs:12:9", "./src/cart.rs", add),
            ("", "thread 'main' panicked at src/cart.rs:12:9:", "src/cart.rs", None),
            ("", "   at Shop.Cart.add(Item i) in /s/Cart.cs:line 12", "/s/Cart.cs", add),
            ("", "#0 /app/Cart.php(12): Stock->take()", "/app/Cart.php", None),
            ("", "#1  0x4005 in add (n=1) at src/cart.c:12", "src/cart.c", add),
        ] {
            let found = frame(line, above).unwrap_or_else(|| panic!("no frame: {line}"));
            let found = (found.path.as_str(), found.line, found.function.as_deref());
            assert_eq!(found, (path, Some(11), function), "{line}");
        }
    }

    #[test]
    fn a_path_in_a_sentence_is_no_frame() {
        assert_eq!(frame("The loop in shop/cart.py:12 never ends", ""), None);
    }
}
