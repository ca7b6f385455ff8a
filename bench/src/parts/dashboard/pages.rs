//! The API calls that each page of the dashboard makes when it opens.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde_json::Value;

use super::stores::{DAYS, LATEST};
use crate::traffic::Client;

const ROWS_IN_SIGHT: usize = 40;
const ROUNDS: usize = 15;
/// A slow page gets fewer rounds.
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(5);

const PAGES: [(&str, &[&str]); 12] = [
    (
        "Overview",
        &[
            "overview?PERIOD&zone=UTC",
            "sessions?status=running,idle&sort=active&limit=6",
            "interruptions?PERIOD&state=open&severity=critical&limit=6",
        ],
    ),
    ("A session", &["SESSION?first=300", "SESSION/excerpts?steps=STEPS&length=1500"]),
    ("A step", &["SESSION/steps/STEP", "SESSION/steps/STEP/context", "SESSION/steps/STEP/raw"]),
    ("Sessions", &["sessions?PERIOD&limit=50"]),
    ("Sessions, filtered", &["sessions?PERIOD&interruption=any&sort=cost&limit=50"]),
    (
        "Search",
        &[
            "sessions?PERIOD&text=timed+out+after+42&limit=50",
            "search?PERIOD&text=timed+out+after+42&limit=30",
        ],
    ),
    (
        "Interruptions",
        &["interruptions/causes?PERIOD&state=open", "interruptions?PERIOD&state=open&limit=50"],
    ),
    ("Tools", &["tools?PERIOD"]),
    ("Insights", &["insights?PERIOD"]),
    ("Audit", &["audit?PERIOD&limit=50"]),
    ("Agents", &["agents", "sessions?status=running,idle&sort=active&limit=6"]),
    ("Every page's filters", &["facets"]),
];

pub(crate) struct Page {
    pub(crate) name: &'static str,
    calls: Vec<String>,
}

/// Each over all the days that the store has.
pub(crate) async fn all(client: &Client) -> Result<Vec<Page>> {
    let session = format!("sessions/{LATEST}");
    let outline: Value = serde_json::from_slice(&client.read(&session).await?)?;
    let steps = outline["steps"].as_array().context("the session has no steps")?;
    let in_sight = steps.iter().take(ROWS_IN_SIGHT);
    let ids = Vec::from_iter(in_sight.clone().filter_map(|step| step["id"].as_str())).join(",");
    let call = in_sight.clone().rfind(|step| step["kind"] == "model");
    let call = call.and_then(|it| it["id"].as_str()).context("the session has no model call")?;

    let blanks = [("SESSION", &*session), ("STEPS", &ids), ("STEP", call), ("PERIOD", &period()?)];
    let filled = |call: &&str| {
        blanks.iter().fold((*call).to_owned(), |call, (blank, value)| call.replace(blank, value))
    };
    Ok(PAGES.map(|(name, calls)| Page { name, calls: calls.iter().map(filled).collect() }).into())
}

/// In milliseconds. The calls go out together, as in a browser.
pub(crate) async fn load(client: &Client, page: &Page) -> Result<f64> {
    let started = Instant::now();
    try_join_all(page.calls.iter().map(|call| client.read(call))).await?;
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

pub(crate) async fn median(round: impl AsyncFn() -> Result<f64>) -> Result<f64> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < ROUNDS && started.elapsed() < TIME_FOR_ROUNDS {
        times.push(round().await?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// Whole days, as the dashboard asks for.
fn period() -> Result<String> {
    let until = Timestamp::now().to_zoned(TimeZone::UTC).tomorrow()?.start_of_day()?;
    let since = until.checked_sub(DAYS.days())?;
    Ok(format!("since={}&until={}", since.timestamp(), until.timestamp()))
}
