//! Kinds of value that several flags take.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use wakeline_heal::Length;

/// Parses one of an enum's names, and lists them in the help and in errors.
pub(crate) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// A bare number is of seconds.
pub(super) fn length(text: &str) -> Result<Length, &'static str> {
    let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
    serde_json::from_value(format!("{text}{unit}").into())
        .map_err(|_| "expected a length above zero and up to a year, such as 90s, 30m or 2h")
}

/// A length that may be zero.
pub(crate) fn wait(text: &str) -> Result<Duration, &'static str> {
    if text.trim_end_matches(['s', 'm', 'h']).parse::<f64>() == Ok(0.0) {
        return Ok(Duration::ZERO);
    }
    let waited = length(text).map(Duration::from);
    waited.map_err(|_| "expected a length of up to a year, such as 90s, 30m or 2h")
}

/// Of a session to record into, which may be a new one.
pub(crate) fn session_name(text: &str) -> Result<String, &'static str> {
    if text.trim() == "last" {
        return Err("no session can have that name; give an id, which `wakeline sessions` lists");
    }
    Ok(text.to_owned())
}

/// To listen on. Its host may be a name, which is looked up later.
pub(crate) fn address(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("expected a host and a port, such as 127.0.0.1:8000"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_has_a_unit_or_is_of_seconds() {
        let waits = ["0", "0s", "0.5", "90", "2m"].map(|it| wait(it).unwrap().as_millis());
        assert_eq!(waits, [0, 0, 500, 90_000, 120_000]);
        assert!(["", "s", "-1", "soon"].into_iter().all(|it| wait(it).is_err()));
    }
}
