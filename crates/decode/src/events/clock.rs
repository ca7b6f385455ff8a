//! When an event happened, however that is written, and in its order if it is not.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, civil};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::{Fields, Names, Reading, Result};
use crate::json::Read;
use crate::time::tick_after;

pub(super) const TIME: Names = &["time", "started_at", "start_time", "timestamp", "ts"];
pub(super) const END: Names = &["ended_at", "end_time"];
const DURATION: Names = &["duration_ms", "latency_ms", "elapsed_ms"];

/// No count of seconds since 1970 is this large, so it counts something smaller.
const TOO_MANY_SECONDS: f64 = 1e11;

#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub(super) start: Timestamp,
    /// `None` if the event gives only one time.
    pub(super) end: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Clock {
    /// An event with no time comes a tick after this.
    last: Timestamp,
    /// The last time that was written for an instant, and the one that it was given.
    last_instant: Option<(Timestamp, Timestamp)>,
    /// Whether an event with no time comes right after the last one that had one.
    follows_written: bool,
}

impl Span {
    pub(super) fn last(self) -> Timestamp {
        self.end.unwrap_or(self.start)
    }
}

impl Clock {
    pub(super) fn new(now: Timestamp, follows_written: bool) -> Self {
        Self { last: now, last_instant: None, follows_written }
    }

    pub(super) fn advance_to(&mut self, now: Timestamp) {
        self.last = self.last.max(now);
    }

    /// Unless `is_exact`, events of one time are set a nanosecond apart to keep their order.
    pub(super) fn span(&mut self, fields: &mut Fields, is_exact: bool) -> Result<Span> {
        let (start, end) = (fields.read(TIME, time)?, fields.read(END, time)?);
        let duration = fields.read(DURATION, duration)?;
        let span = match (start, end, duration) {
            (Some(start), None, None) if !is_exact => Span { start: self.untie(start), end: None },
            (Some(start), end, duration) => {
                let end = end.or_else(|| start.checked_add(duration?).ok());
                Span { start, end: end.map(|end| end.max(start)) }
            }
            (None, Some(end), duration) => ending_at(end, duration.unwrap_or_default()),
            (None, None, Some(duration)) if !self.follows_written => {
                ending_at(self.tick(), duration)
            }
            (None, None, duration) => {
                let start = self.tick();
                Span { start, end: duration.and_then(|it| start.checked_add(it).ok()) }
            }
        };
        if self.follows_written {
            self.last = span.last();
        }
        Ok(span)
    }

    fn untie(&mut self, written: Timestamp) -> Timestamp {
        let given = match self.last_instant {
            Some((earlier, given)) if earlier == written => tick_after(given),
            _ => written,
        };
        self.last_instant = Some((written, given));
        given
    }

    fn tick(&mut self) -> Timestamp {
        self.last = tick_after(self.last);
        self.last
    }
}

fn ending_at(end: Timestamp, duration: SignedDuration) -> Span {
    Span { start: end.checked_sub(duration).unwrap_or(end), end: Some(end) }
}

fn time(value: Value) -> Reading<Timestamp> {
    let text = value.to_text();
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    let time = match text.parse::<f64>() {
        Ok(count) => since_1970(count, text.parse().ok()),
        Err(_) => text.parse().ok().or_else(in_utc),
    };
    time.ok_or_else(|| {
        "must be an RFC 3339 time such as 2026-01-31T09:30:00Z, or seconds since 1970".to_owned()
    })
}

/// In seconds, milliseconds, microseconds or nanoseconds. `whole` is the count if it is exact.
fn since_1970(count: f64, whole: Option<i64>) -> Option<Timestamp> {
    let units = [1_000_000_000_i32, 1_000_000, 1_000, 1];
    let is_plausible =
        |unit: &i32| (0.0..TOO_MANY_SECONDS * 1e9 / f64::from(*unit)).contains(&count);
    let unit = units.into_iter().find(is_plausible)?;
    let nanoseconds = match whole {
        Some(whole) => i128::from(whole) * i128::from(unit),
        None => (count * (f64::from(unit) / 1e3)).round() as i128 * 1_000,
    };
    Timestamp::from_nanosecond(nanoseconds).ok()
}

fn duration(value: Value) -> Reading<SignedDuration> {
    let milliseconds = value.to_text().parse::<f64>().ok().filter(|it| *it >= 0.0);
    let duration = milliseconds.and_then(|it| SignedDuration::try_from_secs_f64(it / 1e3).ok());
    duration.ok_or_else(|| "must be a number of milliseconds, 0 or more".to_owned())
}
