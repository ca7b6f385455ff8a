//! Numbers, times and names as people read them. What is not known never shows as zero.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wakeline_engine::read::Period;
use wakeline_engine::read::stats::Billing;
use wakeline_model::{SessionId, Totals, Usage};

pub(crate) const UNKNOWN: &str = "-";
/// Of a trace id and of a UUID.
const LONG_ID_LENS: [usize; 2] = [32, 36];
/// Past the time that the first two groups of a version 7 UUID hold.
const SHORT_ID_LEN: usize = 18;

pub(crate) fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(crate) fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub(crate) fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// As reported, or else `~` and an estimate.
pub(crate) fn tokens(totals: &Totals, count: fn(&Usage) -> Option<u64>) -> String {
    let estimate = || Some(format!("~{}", number(count(&totals.estimated_usage?)?)));
    count(&totals.usage).map(number).or_else(estimate).unwrap_or_else(|| UNKNOWN.to_owned())
}

/// With `+` when some calls did not report all of theirs.
pub(crate) fn output_tokens(totals: &Totals) -> String {
    tokens(totals, |usage| usage.output_tokens) + if totals.partial_calls > 0 { "+" } else { "" }
}

/// With `+` when some calls have no price, or only part of their usage.
pub(crate) fn cost(totals: &Totals) -> String {
    match (totals.cost_usd, totals.unpriced_calls > 0) {
        (Some(cost), false) if totals.partial_calls == 0 => dollars(cost),
        (Some(cost), _) => dollars(cost) + "+",
        (None, true) => "unpriced".to_owned(),
        (None, false) => UNKNOWN.to_owned(),
    }
}

/// With `≈` when some of it is API-equivalent.
pub(crate) fn billed_cost(totals: &Totals, billing: &Billing) -> String {
    if billing.api_equivalent_usd.is_some() { format!("≈{}", cost(totals)) } else { cost(totals) }
}

/// Only all is 100%, and only none is 0%.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 1.0 => "<1%".to_owned(),
        percent if percent > 99.0 && percent < 100.0 => ">99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}

pub(crate) fn dollars(amount: f64) -> String {
    match amount {
        1.0.. => format!("${amount:.2}"),
        _ if amount > 0.0 && amount < 0.0001 => "<$0.0001".to_owned(),
        _ => format!("${amount:.4}"),
    }
}

pub(crate) fn duration(milliseconds: i64) -> String {
    let seconds = milliseconds / 1_000;
    match seconds {
        ..1 => format!("{milliseconds}ms"),
        1..60 => format!("{:.1}s", milliseconds as f64 / 1e3),
        60..3_600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h{:02}m", seconds / 3_600, seconds / 60 % 60),
    }
}

pub(crate) fn time(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub(crate) fn time_in_seconds(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub(crate) fn period(period: Period) -> String {
    match (period.since.map(time), period.until.map(time)) {
        (Some(since), Some(until)) => format!("{since} to {until}"),
        (Some(since), None) => format!("since {since}"),
        (None, Some(until)) => format!("before {until}"),
        (None, None) => "all time".to_owned(),
    }
}

/// The start of a long id is enough to find it by.
pub(crate) fn short_id(id: &SessionId) -> &str {
    let id = id.as_str();
    let is_long = LONG_ID_LENS.contains(&id.len())
        && id.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    if is_long { &id[..SHORT_ID_LEN] } else { id }
}

pub(crate) fn folder(path: &str) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let inside = home.and_then(|home| std::path::Path::new(path).strip_prefix(home).ok());
    inside.map_or_else(|| path.to_owned(), |inside| format!("~/{}", inside.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_durations_are_short_and_exact_enough() {
        assert_eq!([0, 999, 1_000, 12_345_678].map(number), ["0", "999", "1,000", "12,345,678"]);
        assert_eq!([7, 1_260, 61_000, 3_720_000].map(duration), ["7ms", "1.3s", "1m01s", "1h02m"]);
        assert_eq!(
            [0.0, 0.001, 0.666, 0.999, 1.0].map(percent),
            ["0%", "<1%", "67%", ">99%", "100%"]
        );
    }

    #[test]
    fn an_unknown_cost_is_never_zero() {
        let shown = |cost_usd, unpriced_calls| {
            cost(&Totals { cost_usd, unpriced_calls, ..Totals::default() })
        };
        assert_eq!(
            [shown(None, 0), shown(None, 1), shown(Some(1.5), 1)],
            ["-", "unpriced", "$1.50+"]
        );
        assert_eq!([shown(Some(0.0), 0), shown(Some(1e-6), 0)], ["$0.0000", "<$0.0001"]);
    }
}
