//! Numbers as a spreadsheet shows them, which is how it saves them.

/// What may stand between thousands.
const GROUPERS: [char; 7] = [',', '.', ' ', '\u{A0}', '\u{202F}', '\'', '’'];

/// How one file writes its numbers.
#[derive(Clone, Copy)]
pub struct Notation {
    decimal_mark: char,
}

impl Notation {
    /// From the start of a file. Ours always have some number below 1.
    pub fn of(text: &str, separator: &str) -> Self {
        let has_comma = text.contains("\"0,") || separator != "," && text.contains(&format!("{separator}0,"));
        Self { decimal_mark: if has_comma { ',' } else { '.' } }
    }

    pub fn read(self, text: &str) -> Option<f64> {
        match text.strip_suffix('%') {
            Some(percent) => Some(self.read_plain(percent.trim_end())? / 100.0),
            None => self.read_plain(text),
        }
    }

    fn read_plain(self, text: &str) -> Option<f64> {
        let (whole, fraction) = text.split_once(self.decimal_mark).unwrap_or((text, ""));
        // Thousands that are marked more than once cannot be a fraction.
        let is_marked_twice = fraction.contains(self.decimal_mark);
        let (whole, fraction) = if is_marked_twice { (text, "") } else { (whole, fraction) };
        if is_grouped(whole) {
            return format!("{}.{fraction}", whole.replace(GROUPERS, "")).parse().ok();
        }
        text.parse().or_else(|_| text.replace(',', ".").parse()).ok()
    }
}

fn is_grouped(whole: &str) -> bool {
    let Some((first, rest)) = whole.split_once(GROUPERS) else { return false };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(GROUPERS).all(|group| group.len() == 3)
}

#[cfg(test)]
mod tests {
    use super::Notation;

    #[test]
    fn a_mark_is_for_thousands_unless_the_file_uses_it_for_fractions() {
        let english = Notation::of("1,\"1,000\",0.5", ",");
        let german = Notation::of("1;1.000;0,5", ";");
        for (text, in_english, in_german) in [
            ("1,000", 1000.0, 1.0),
            ("1.000", 1.0, 1000.0),
            ("1.000.000", 1e6, 1e6),
            ("16\u{A0}384", 16384.0, 16384.0),
            ("0,125", 0.125, 0.125),
            ("12,5 %", 0.125, 0.125),
            ("1,5E+03", 1500.0, 1500.0),
        ] {
            assert_eq!(
                [english.read(text), german.read(text)],
                [Some(in_english), Some(in_german)],
                "{text}"
            );
        }
        assert_eq!(
            [english.read("1,234.5"), german.read("1.234,5"), english.read("1,2,3")],
            [Some(1234.5), Some(1234.5), None]
        );
    }
}
