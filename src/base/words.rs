//! Users' text, made safe to show and to paste.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// Whether a terminal may obey a character, or XML forbids it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// Text in which such characters, but for line ends, are escapes. They are JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) && c != '\n' {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// One printable word that a shell reads back as the same bytes.
pub fn shell_word(word: &OsStr) -> String {
    let plain = word.to_str().filter(|text| !text.contains(is_unsafe));
    match plain.and_then(|text| shlex::try_quote(text).ok()) {
        Some(quoted) => quoted.into_owned(),
        None => format!("$'{}'", word.as_bytes().escape_ascii()),
    }
}
