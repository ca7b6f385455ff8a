use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const LONGEST: SignedDuration = SignedDuration::from_hours(366 * 24);

/// A length of time, such as `15m`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Length(pub SignedDuration);

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let span = String::deserialize(from).ok().and_then(|text| text.parse::<Span>().ok());
        let length = span.and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        (length.filter(|it| it.is_positive() && *it <= LONGEST).map(Self)).ok_or_else(|| {
            Error::custom(r#"expected a length of up to a year, such as "90s", "15m" or "2h""#)
        })
    }
}

impl Serialize for Length {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{:#}", self.0))
    }
}

impl Length {
    pub const fn from_secs(seconds: i64) -> Self {
        Self(SignedDuration::from_secs(seconds))
    }
}

impl From<Length> for Duration {
    fn from(length: Length) -> Self {
        length.0.unsigned_abs()
    }
}
