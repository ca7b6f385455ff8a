//! Periods of time, in the local calendar. A week starts on Monday.

use anyhow::{Result, bail, ensure};
use clap::Args;
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ToSpan, Zoned};
use wakeline_engine::read::Period;

use super::one_of;

#[derive(Args, Default)]
#[command(next_help_heading = "Time")]
pub(crate) struct PeriodArgs {
    /// A period of the local calendar; weeks start on Monday
    #[arg(long, value_parser = one_of::<Preset>(), conflicts_with_all = ["hours", "since", "until"])]
    period: Option<Preset>,
    /// The last N hours
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000), conflicts_with_all = ["since", "until"])]
    hours: Option<u32>,
    /// From this time: 2026-03-01, "2026-03-01 14:00", RFC 3339, or a time ago such as 3d
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to, but not including, this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Preset {
    Today,
    Yesterday,
    Week,
    LastWeek,
    Month,
    LastMonth,
    All,
}

/// A period that knows the one before it.
pub(crate) struct Window {
    since: Option<Zoned>,
    until: Option<Zoned>,
    length: Option<Span>,
}

impl PeriodArgs {
    pub(crate) fn or_all_time(&self) -> Result<Period> {
        Ok(self.window(Preset::All, &Zoned::now())?.period())
    }

    pub(crate) fn window(&self, default: Preset, now: &Zoned) -> Result<Window> {
        if let Some(hours) = self.hours {
            let length = i64::from(hours).hours();
            return Window::starting(now.checked_sub(length)?, length);
        }
        if self.since.is_none() && self.until.is_none() {
            return self.period.unwrap_or(default).window(now);
        }
        let read =
            |text: &Option<String>| text.as_deref().map(|it| parse_time(it, now)).transpose();
        let (since, until) = (read(&self.since)?, read(&self.until)?);
        ensure!(until.is_none() || since < until, "--since must be before --until");
        let length = since.as_ref().map(|since| since.until(until.as_ref().unwrap_or(now)));
        Ok(Window { length: length.transpose()?, since, until })
    }
}

impl Preset {
    fn window(self, now: &Zoned) -> Result<Window> {
        let today = now.date();
        let monday = today - i64::from(today.weekday().to_monday_zero_offset()).days();
        let (first_day, length) = match self {
            Self::Today => (today, 1.day()),
            Self::Yesterday => (today - 1.day(), 1.day()),
            Self::Week => (monday, 1.week()),
            Self::LastWeek => (monday - 1.week(), 1.week()),
            Self::Month => (today.first_of_month(), 1.month()),
            Self::LastMonth => (today.first_of_month() - 1.month(), 1.month()),
            Self::All => return Ok(Window { since: None, until: None, length: None }),
        };
        Window::starting(first_day.to_zoned(now.time_zone().clone())?, length)
    }
}

impl Window {
    fn starting(since: Zoned, length: Span) -> Result<Self> {
        Ok(Self {
            until: Some(since.checked_add(length)?),
            since: Some(since),
            length: Some(length),
        })
    }

    pub(crate) fn period(&self) -> Period {
        let instant = |time: &Option<Zoned>| time.as_ref().map(Zoned::timestamp);
        Period { since: instant(&self.since), until: instant(&self.until) }
    }

    pub(crate) fn previous(&self) -> Result<Self> {
        let (Some(since), Some(length)) = (&self.since, self.length) else {
            bail!("a period with no start has none before it to compare with; try --period week");
        };
        Ok(Self {
            since: Some(since.checked_sub(length)?),
            until: self.since.clone(),
            length: self.length,
        })
    }
}

fn parse_time(text: &str, now: &Zoned) -> Result<Zoned> {
    let zone = now.time_zone().clone();
    if let Ok(instant) = text.parse::<Timestamp>() {
        Ok(instant.to_zoned(zone))
    } else if let Ok(local) = text.parse::<DateTime>() {
        Ok(local.to_zoned(zone)?)
    } else if let Ok(ago) = text.parse::<Span>() {
        Ok(now.checked_sub(ago.abs())?)
    } else {
        bail!("`{text}` is not a time; write 2026-03-01, \"2026-03-01 14:00\" or 3d")
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    /// A Monday, the day after the clocks went forward.
    fn now() -> Zoned {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        "2026-03-09 22:30".parse::<DateTime>().unwrap().to_zoned(zone).unwrap()
    }

    fn in_utc(window: &Window) -> String {
        let Period { since, until } = window.period();
        [since, until].map(|it| it.unwrap().strftime("%m-%d %H:%M").to_string()).join(" to ")
    }

    #[test]
    fn periods_follow_the_local_calendar() {
        for (preset, expected, before) in [
            (Preset::Today, "03-09 04:00 to 03-10 04:00", "03-08 05:00 to 03-09 04:00"),
            (Preset::Yesterday, "03-08 05:00 to 03-09 04:00", "03-07 05:00 to 03-08 05:00"),
            (Preset::Week, "03-09 04:00 to 03-16 04:00", "03-02 05:00 to 03-09 04:00"),
            (Preset::LastWeek, "03-02 05:00 to 03-09 04:00", "02-23 05:00 to 03-02 05:00"),
            (Preset::Month, "03-01 05:00 to 04-01 04:00", "02-01 05:00 to 03-01 05:00"),
            (Preset::LastMonth, "02-01 05:00 to 03-01 05:00", "01-01 05:00 to 02-01 05:00"),
        ] {
            let window = preset.window(&now()).unwrap();
            assert_eq!([in_utc(&window), in_utc(&window.previous().unwrap())], [expected, before]);
        }
        assert!(Preset::All.window(&now()).unwrap().previous().is_err());
    }

    #[test]
    fn hours_count_back_from_now() {
        let args = PeriodArgs { hours: Some(3), ..PeriodArgs::default() };
        let window = args.window(Preset::All, &now()).unwrap();
        assert_eq!(in_utc(&window), "03-09 23:30 to 03-10 02:30");
        assert_eq!(in_utc(&window.previous().unwrap()), "03-09 20:30 to 03-09 23:30");
    }

    #[test]
    fn times_are_local_unless_they_say_otherwise_and_are_never_guessed() {
        let utc = |text| parse_time(text, &now()).map(|it| it.timestamp().to_string()).ok();
        assert_eq!(utc("2026-03-01").unwrap(), "2026-03-01T05:00:00Z");
        assert_eq!(utc("2026-03-01 14:00").unwrap(), "2026-03-01T19:00:00Z");
        assert_eq!(utc("2026-03-01T14:00:00+08:00").unwrap(), "2026-03-01T06:00:00Z");
        assert_eq!(utc("90m").unwrap(), "2026-03-10T01:00:00Z");
        assert_eq!(utc("01/02/2026"), None);
    }
}
