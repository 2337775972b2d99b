//! Escapes users' text, so that it is safe to print and to paste into a shell.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// Returns whether a terminal may obey the character `c`, or XML forbids it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// Escapes the control characters in `text`, except line ends. The escapes are JSON's, so JSON keeps its meaning.
#[cfg(feature = "cli")]
pub(crate) fn printable(text: &str) -> String {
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

/// Quotes `word` so that it is printable, and a shell reads it back as the same bytes.
pub(crate) fn shell_word(word: &OsStr) -> String {
    let plain = word.to_str().filter(|text| !text.contains(is_unsafe));
    match plain.and_then(|text| shlex::try_quote(text).ok()) {
        Some(quoted) => quoted.into_owned(),
        None => format!("$'{}'", word.as_bytes().escape_ascii()),
    }
}

/// Quotes the start of `text` for a message, so that it is short and safe to print.
pub(crate) fn quote(text: &str) -> String {
    if text.is_empty() {
        return "nothing".into();
    }
    let start: String = text.chars().take(32).flat_map(char::escape_debug).collect();
    format!("`{start}{}`", if text.chars().nth(32).is_some() { "…" } else { "" })
}
