//! Amounts as people type them. In a settings file, each is a number or such a text.

use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

const LARGEST: f64 = 1e15;

/// More than none, as in `5`, `$5` or `0.50`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Dollars(pub(super) f64);

/// One or more, as in `50`, `200k`, `1.5M` or `1_000_000`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Count(pub(super) u64);

impl FromStr for Dollars {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let dollars = number(text.trim().strip_prefix('$').unwrap_or(text));
        dollars.map(Self).ok_or("expected US dollars above zero, such as 5, 0.50 or '$5'")
    }
}

impl FromStr for Count {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_whole = |count: &f64| *count >= 1.0 && (count - count.round()).abs() < 1e-6;
        let count = number(text).filter(is_whole).map(|count| Self(count.round() as u64));
        count.ok_or("expected a whole number above zero, such as 50, 200k or 1_000_000")
    }
}

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        text(from)?.parse().map_err(Error::custom)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        text(from)?.parse().map_err(Error::custom)
    }
}

fn text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let value = Value::deserialize(from)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn number(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let scaled = |(suffix, scale)| Some((text.strip_suffix(suffix)?, scale));
    let mut scales = [('k', 1e3), ('m', 1e6), ('b', 1e9)].into_iter();
    let (digits, scale) = scales.find_map(scaled).unwrap_or((&text, 1.0));
    // In `1,50` the comma may be meant as a decimal point.
    let mut groups = digits.split('.').next()?.split(',').skip(1);
    let number = digits.replace(['_', ','], "").parse::<f64>().ok()? * scale;
    (groups.all(|group| group.len() == 3) && number > 0.0 && number <= LARGEST).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_as_people_type_them() {
        let counts = ["50", "200k", "1.1M", "1_000_000", "1,000"].map(Count::from_str);
        assert_eq!(counts, [50, 200_000, 1_100_000, 1_000_000, 1000].map(Count).map(Ok));
        let dollars = ["5", "$5", " .5", "$1,200.50"].map(Dollars::from_str);
        assert_eq!(dollars, [5.0, 5.0, 0.5, 1200.5].map(Dollars).map(Ok));
    }

    #[test]
    fn zero_and_nonsense_are_refused() {
        for text in ["", "0", "-1", "$", "k", "five", "nan", "inf", "1,50", "1e99", "5€"] {
            assert!(text.parse::<Dollars>().is_err() && text.parse::<Count>().is_err(), "{text}");
        }
        assert!("1.5".parse::<Count>().is_err());
    }
}
