//! Recorded text stays text: nothing in it may steer the terminal, or reorder what is shown.

use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// On one line.
pub(crate) fn line(text: &str) -> String {
    block(&text.replace(['\r', '\n', '\t'], " "))
}

/// With its line breaks and tabs.
pub(crate) fn block(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |c| c.escape_default().to_string())
}

/// JSON already escapes most of them. This escapes the rest, and means the same.
pub(crate) fn json(json: &str) -> String {
    escape(json, |c| format!("\\u{:04x}", u32::from(c)))
}

/// In at most `width` columns, with `…` for its end if that does not fit.
pub(super) fn cut_end(line: &str, width: usize) -> String {
    if line.width() <= width {
        return line.to_owned();
    }
    format!("{}…", line.unicode_truncate(width.saturating_sub(1)).0)
}

/// As [`cut_end`], but it keeps the end.
pub(super) fn cut_start(line: &str, width: usize) -> String {
    if line.width() <= width {
        return line.to_owned();
    }
    format!("…{}", line.unicode_truncate_start(width.saturating_sub(1)).0)
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_steering(c) { safe.push_str(&spell(c)) } else { safe.push(c) }
    }
    safe
}

fn is_steering(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (c.is_control() && c != '\n' && c != '\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        let recorded = "\x1b[2J好\u{9b}\u{202e}\r\n\tok\r";
        assert_eq!(block(recorded), "\\u{1b}[2J好\\u{9b}\\u{202e}\n\tok\\r");
        assert_eq!(line(recorded), "\\u{1b}[2J好\\u{9b}\\u{202e}   ok ");
        let printed = json(&serde_json::to_string(recorded).unwrap());
        assert!(!printed.contains(is_steering));
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), recorded);
    }
}
