//! What counts as a secret.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// A pattern to redact: its group named `secret`, or else all that it matches.
#[derive(Debug, Clone)]
pub struct Rule {
    pub(super) name: String,
    pub(super) pattern: String,
    /// Most processes never meet a secret, so a built-in pattern waits for its first.
    compiled: OnceLock<Regex>,
    /// A second look at a match, for what a pattern cannot say.
    confirm: fn(&str) -> bool,
}

/// Personal data, redacted on request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Email,
    Phone,
    Card,
}

/// Where a token can start: at a word's edge, or after an escape in JSON held as a string.
const START: &str = r"(?:(?-u:\b)|\\[nrt])";

/// Credentials that are recognisable by their own shape.
const TOKENS: &[(&str, &str)] = &[
    ("api_key", r"(?:sk|xai|pplx|nvapi|csk)-[A-Za-z0-9_-]{20,}"),
    ("api_key", r"(?:gsk|hf|npm|whsec|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{20,}"),
    ("aws_key", r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
    ("google_key", r"AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9._-]{20,}"),
    ("github_token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}"),
    ("token", r"glpat-[A-Za-z0-9_-]{20,}|pypi-Ag[A-Za-z0-9_-]{40,}|xox[a-z]-[A-Za-z0-9-]{10,}"),
    ("jwt", r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"),
];

/// Credentials that are recognisable by what stands around them.
const IN_CONTEXT: &[(&str, &str)] = &[
    ("private_key", PRIVATE_KEY),
    ("token", r"Bearer (?<secret>[A-Za-z0-9._~+/=-]{20,})"),
    (
        "token",
        r"(?i-u:authorization: *(?:basic|bearer|token) |api-key: *)(?<secret>[A-Za-z0-9._~+/=-]{8,})",
    ),
    ("token", r"[?&](?:X-Amz-Signature|sig)=(?<secret>[A-Za-z0-9._~%+/-]{8,})"),
];

const PASSWORD_IN_URL: &str = r#"://[^\s/:@"\\]*:(?<secret>[^\s/"\\$][^\s/"\\]*)@"#;

const PRIVATE_KEY: &str = concat!(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----",
    // The search for its end stops at the next opening, or many of those would take quadratic time.
    r"(?:(?:[^-]|-+[^B-]|-{1,4}B)*?-{5,}END [A-Z ]*-----|",
    // With no end, it goes past any margin without letters, such as an indent or a line's number.
    r"(?:(?:[^A-Za-z]|\\[nrt])*(?:[A-Za-z0-9+/]{16}|(?:Proc-Type|DEK-Info): [A-Z0-9,-]+)",
    r"|[A-Za-z0-9+/=\r\n]|\\[nr])+)",
);

/// How the names of credentials end, in variables, settings and JSON. `_` may be `-` or absent.
const SECRET_NAMES: &[&str] = &[
    "access_key",
    "access_token",
    "api_key",
    "api_token",
    "auth_token",
    "authorization_token",
    "passwd",
    "password",
    "private_key",
    "refresh_token",
    "secret",
    "secret_key",
    "session_token",
];

/// The same for headers, as a span's attributes or a tool's arguments repeat them.
const SECRET_HEADERS: &[&str] =
    &["header.authorization", "header.cookie", "proxy-authorization", "set-cookie"];

/// A value with no quotes around it.
const BARE_VALUE: &str = r#"(?<secret>[^\s"'\\$<({\[=][^\s"'\\&]{3,})"#;

/// A string in a list, without its quotes. One with a space is a message about the field.
const ITEM: &str = r#"[^\s"'\\$<{\[\]]{4,}"#;

/// Whether it is a short word, or an id in hex. Most texts are, and no built-in rule matches one.
pub(super) fn is_plain(text: &str) -> bool {
    let is_of_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
    (text.len() < 20 && text.bytes().all(is_of_word))
        || text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub(super) fn is_secret_name(name: &str) -> bool {
    fn backwards(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase())
    }
    let ends_in = |ending: &&str| {
        let mut letters = backwards(name);
        backwards(ending).all(|letter| letters.next() == Some(letter))
    };
    SECRET_NAMES.iter().chain(SECRET_HEADERS).any(ends_in)
        || name.eq_ignore_ascii_case("authorization")
}

impl Rule {
    pub fn new(name: &str, pattern: &str) -> Result<Self, regex::Error> {
        Ok(Self { compiled: Regex::new(pattern)?.into(), ..Self::built_in(name, pattern) })
    }

    /// Where the text has this rule's secrets.
    pub(super) fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let compile = || Regex::new(&self.pattern).expect("built-in patterns are valid");
        let matches = self.compiled.get_or_init(compile).captures_iter(text);
        let found = matches.filter_map(|groups| groups.name("secret").or(groups.get(0)));
        let confirm = self.confirm;
        found.filter(move |it| !it.is_empty() && confirm(it.as_str())).map(|it| it.range())
    }

    pub(super) fn credentials() -> impl Iterator<Item = Self> {
        let tokens = TOKENS.iter().map(|(name, shape)| Self::token(name, shape));
        let in_context = IN_CONTEXT.iter().map(|(name, pattern)| Self::built_in(name, pattern));
        let in_url = Self { confirm: is_no_pattern, ..Self::built_in("password", PASSWORD_IN_URL) };
        tokens.chain(in_context).chain([in_url]).chain(Self::assignments())
    }

    /// A value given to a credential's name. Its quotes may be escaped any number of times.
    fn assignments() -> [Self; 7] {
        let names = SECRET_NAMES.join("|").replace('_', "[_-]?");
        let variables = names.to_uppercase() + "|_TOKEN";
        let quoted = format!(
            r#"(?:(?i-u:{names})|_TOKEN)\\*["']? ?[:=] ?\\*["'](?<secret>[^\s"'\\$<{{][^"'\\\n]{{3,}})"#
        );
        let list = format!(
            r#"(?i-u:{names})\\*["']: ?\[\\*["'](?<secret>{ITEM}(?:\\*["'], ?\\*["']{ITEM})*)\\*["']\]"#
        );
        let rule = |pattern: &str, confirm| Self { confirm, ..Self::built_in("secret", pattern) };
        [
            rule(&quoted, |_| true),
            rule(&list, |_| true),
            rule(&format!(r#"(?i-u:{names})\\*": ?(?<secret>[0-9]{{4,}})"#), |_| true),
            rule(&format!("(?:{variables})(?:=|: ){BARE_VALUE}"), is_literal),
            // In code, `password=password` passes a variable.
            rule(&format!("(?i-u:{names})(?:=| = |: ){BARE_VALUE}"), is_no_word),
            // In prose, a word follows `--password`.
            rule(&format!(r#"--[a-z-]*(?:{names}|token) \\*["']?{BARE_VALUE}"#), |value| {
                is_no_word(value) && !value.starts_with('-') && !is_path(value)
            }),
            // The same flag takes a user and a group, or a URL.
            rule(&format!(r#" (?:-u|--user)[ =]\\*["']?[A-Za-z0-9._@-]+:{BARE_VALUE}"#), |value| {
                is_no_word(value) && value.contains(char::is_alphabetic) && !value.starts_with('/')
            }),
        ]
    }

    fn token(name: &str, shape: &str) -> Self {
        Self::built_in(name, &format!("{START}(?<secret>{shape})"))
    }

    fn built_in(name: &str, pattern: &str) -> Self {
        let (name, pattern) = (name.to_owned(), pattern.to_owned());
        Self { name, pattern, compiled: OnceLock::new(), confirm: |_| true }
    }
}

impl From<Preset> for Rule {
    fn from(preset: Preset) -> Self {
        match preset {
            Preset::Email => {
                Self::token("email", r"[A-Za-z0-9._%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}")
            }
            Preset::Phone => Self::built_in(
                "phone",
                &format!(
                    r"(?:\+[0-9](?:[ ()-]{{0,2}}[0-9]){{7,14}}|\([0-9]{{3}}\) ?[0-9]{{3}}-[0-9]{{4}}|{START}(?<secret>[0-9]{{3}}[.-][0-9]{{3}}[.-][0-9]{{4}}|1[3-9][0-9]{{9}}))(?-u:\b)"
                ),
            ),
            Preset::Card => Self {
                confirm: passes_luhn_check,
                ..Self::token(
                    "card",
                    r"[2-6](?:[0-9]{12,18}|[0-9]{3}(?:(?:[ -][0-9]{4}){3}|[ -][0-9]{6}[ -][0-9]{5}))(?-u:\b)",
                )
            },
        }
    }
}

/// Whether a flag's value only says where a secret is. One in base64 may begin with a slash too.
pub fn is_path(value: &str) -> bool {
    ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && value.contains('.'))
}

/// Code that parses a URL has a regular expression in the password's place.
fn is_no_pattern(value: &str) -> bool {
    !value.contains("[^") && !value.chars().all(|it| ".*+?()".contains(it))
}

/// Whether a bare value is no expression.
fn is_literal(value: &str) -> bool {
    !value.contains(['(', '[']) && !value.starts_with("process.env")
}

/// Whether a bare value is neither an expression nor, as it has a digit, likely to be a word.
fn is_no_word(value: &str) -> bool {
    is_literal(value) && value.contains(|c: char| c.is_ascii_digit())
}

fn passes_luhn_check(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10));
    let weighted = digits.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    weighted.map(|product| product / 10 + product % 10).sum::<u32>().is_multiple_of(10)
}
