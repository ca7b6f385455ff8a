//! Settings that are never shown. In each, `$NAME` and `${NAME}` stand for a variable.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize, Serializer};
use url::Url;

const HIDDEN: &str = "(hidden)";

/// A `$` within a word, as a password may have, is only that.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\$\{\w+\}|\B\$[A-Z_][A-Z0-9_]*\b").expect("a valid pattern")
});
static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?<origin>https?://[^\s/?]+)[/?]\S+").expect("a valid pattern"));

#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Secret(pub(in crate::config) String);

/// The URL of a webhook, whose path or query is its key.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(crate) struct Address(Secret);

impl Secret {
    pub(crate) fn reveal(&self) -> Result<String> {
        let (mut text, mut done) = (String::new(), 0);
        for found in VARIABLE.find_iter(&self.0) {
            text += &self.0[done..found.start()];
            text += &variable(found.as_str().trim_matches(['$', '{', '}']))?;
            done = found.end();
        }
        Ok(text + &self.0[done..])
    }

    fn shown(&self) -> &str {
        let is_variable = VARIABLE.find(&self.0).is_some_and(|found| found.as_str() == self.0);
        if is_variable { &self.0 } else { HIDDEN }
    }
}

impl Address {
    /// No error repeats it.
    pub(crate) fn reveal(&self) -> Result<Url> {
        let url = web_address(&self.0.reveal()?);
        let url = url.context("the address must be a URL that starts with https:// or http://")?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "credentials go in an `Authorization` header, not in the URL"
        );
        Ok(url)
    }

    /// A variable need be set only where alerts are sent.
    pub(super) fn check(&self) -> Result<()> {
        if VARIABLE.is_match(&self.0.0) { Ok(()) } else { self.reveal().map(drop) }
    }
}

/// Any argument may be a key.
pub(super) fn program_only<S: Serializer>(words: &[String], out: S) -> Result<S::Ok, S::Error> {
    let arguments = words.iter().skip(1).map(|_| HIDDEN);
    out.collect_seq(words.first().map(String::as_str).into_iter().chain(arguments))
}

/// The path or query of any URL may be a webhook's key.
pub(crate) fn without_paths(text: &str) -> Cow<'_, str> {
    URL.replace_all(text, format!("${{origin}}/{HIDDEN}"))
}

fn variable(name: &str) -> Result<String> {
    let value = std::env::var(name).ok().map(|value| value.trim().to_owned());
    value.filter(|it| !it.is_empty()).with_context(|| format!("the variable {name} is not set"))
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.shown())
    }
}

/// Settings are written out only to be shown.
impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.shown())
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match web_address(&self.0.0) {
            Some(url) => {
                out.serialize_str(&format!("{}/{HIDDEN}", url.origin().ascii_serialization()))
            }
            None => self.0.serialize(out),
        }
    }
}
