//! A shell's words, with their quotes and variables.

use regex::Captures;

use crate::pattern::pattern;

pub(super) enum Token<'a> {
    Word(&'a str),
    /// The next word is a file to write.
    Output,
    /// The next word is something to read, or a descriptor.
    Input,
    /// The end of a command, and the operator that ends it.
    End(&'a str),
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let token = pattern!(
        r"(?s)#[^\n]*|\\\n|\d*[<>]&[0-9-]+|&>>?|\d*>[>|&]?|\d*<+|[;&|\n()]",
        r#"|(?:"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|\\[^\n]|\$\((?:[^()]|\([^()]*\))*\)"#,
        r#"|[^ \t\r\n;&|()<>"'\\])+"#,
    );
    token.find_iter(text).filter_map(|found| match found.as_str() {
        end @ (";" | "&" | "|" | "\n" | "(" | ")") => Some(Token::End(end)),
        nothing if pattern!(r"^(?:#|\\\n|\d*[<>]&.)").is_match(nothing) => None,
        operator if pattern!(r"^[0-9&]*>").is_match(operator) => Some(Token::Output),
        operator if pattern!(r"^\d*<").is_match(operator) => Some(Token::Input),
        word => Some(Token::Word(word)),
    })
}

/// The word as its program gets it. What `variable` does not know stays as it is written.
pub(super) fn expanded(word: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let substituted = |piece: &str| match piece.strip_prefix('\\') {
        Some(escaped) => escaped.to_owned(),
        None if matches!(piece, "$(pwd)" | "`pwd`") => variable("PWD").unwrap_or(piece.into()),
        None => variable(piece.trim_matches(['$', '{', '}'])).unwrap_or(piece.into()),
    };
    let in_quotes = pattern!(r#"\\["\\$`]|\$\w+|\$\{\w+\}|\$\(pwd\)|`pwd`"#);
    let unquoted = |found: &Captures<'_>| match found[0].as_bytes() {
        [b'\'', ..] => found[0].trim_matches('\'').to_owned(),
        [b'"', inside @ .., _] => in_quotes
            .replace_all(&found[0][1..=inside.len()], |it: &Captures<'_>| substituted(&it[0]))
            .into_owned(),
        _ => substituted(&found[0]),
    };
    let piece = pattern!(r#"(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\w+|\$\{\w+\}|\$\(pwd\)|`pwd`"#);
    piece.replace_all(&with_home_variable(word), unquoted).into_owned()
}

/// `~/a` is `${HOME}/a`, also after a name and `=`.
fn with_home_variable(word: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r"^((?:\w+=)?)~(/|$)").replace(word, "${1}$${HOME}${2}")
}
