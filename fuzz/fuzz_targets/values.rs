//! Short values: those that people type in flags and settings, and those in a provider's headers.
//!
//! The first line of the input is read as every kind of setting, all of it as a [`Message`] that
//! starts with a status, and its lines as [`Flags`].

#![no_main]

// The binary has no library of its flags.
#[path = "../../crates/wakeline/src/args/event.rs"]
mod event;
#[path = "../../crates/wakeline/src/args/forward.rs"]
#[allow(dead_code, reason = "its other flags are read from the environment")]
mod forward;
#[path = "../../crates/wakeline/src/args/period.rs"]
#[allow(dead_code, reason = "a target must not read the clock")]
mod period;
#[path = "../../crates/wakeline/src/args/values.rs"]
mod values;

use std::collections::BTreeMap;

use clap::Parser;
use http::StatusCode;
use jiff::tz::TimeZone;
use serde_json::json;
use wakeline_analyze::metrics::usage_windows;
use wakeline_engine::read::{AuditKind, Period, Start};
use wakeline_fuzz::{Message, NOW};
use wakeline_heal::limits::{Count, Dollars};
use wakeline_heal::retry::Failure;
use wakeline_heal::{BaseUrl, Length};
use wakeline_model::{CallSummary, GeneratedNames, Project, format_tag, parse_tag};
use wakeline_proxy::{HostList, Route};
use wakeline_store::Address;

use self::values::one_of;

const PASSWORD: &str = "PlantedByTheFuzzer";

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    event_type: Option<String>,
    #[command(flatten)]
    event: event::EventArgs,
    #[command(flatten)]
    endpoint: forward::EndpointArgs,
    #[command(flatten)]
    period: period::PeriodArgs,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(line) = String::from_utf8_lossy(input).lines().next() {
        check_amounts(line);
        check_names(line);
        check_addresses(line);
    }
    check_response(input);
    check_flags(input);
});

fn check_amounts(text: &str) {
    let _ = (values::wait(text), text.parse::<Start>());
    if let Ok(count) = text.parse::<Count>() {
        assert!(json!(count).as_u64() > Some(0), "{count:?}");
    }
    if let Ok(dollars) = text.parse::<Dollars>() {
        assert!(json!(dollars).as_f64() > Some(0.0), "{dollars:?}");
    }
    if let Ok(length) = serde_json::from_value::<Length>(text.into()) {
        assert!(length.0.is_positive(), "{length:?}");
    }
}

fn check_names(text: &str) {
    let _ = (Project::named(text), values::session_name(text), text.parse::<AuditKind>());
    GeneratedNames::default().see(text);
    if let Some((name, value)) = parse_tag(text) {
        let written = format_tag((&name, &value));
        assert_eq!(parse_tag(&written), Some((name, value)), "a tag reads back as another");
    }
}

fn check_addresses(text: &str) {
    let _ = (text.parse::<Route>(), text.parse::<Address>(), BaseUrl::try_from(text.to_owned()));
    let _ = values::address(text);
    if let Ok(hosts) = HostList::new([text]) {
        hosts.contains(text, 443);
    }

    let with_password = text.replacen("://", &format!("://user:{PASSWORD}@"), 1);
    let route = with_password.parse::<Route>().ok().filter(|_| has_scheme_first(text));
    let store = with_password.parse::<Address>().ok();
    let shown = format!("{route:?} {store:?}");
    assert!(!shown.contains(PASSWORD), "{shown} shows a password");
}

/// In `http:host/://`, a password after the `://` would be part of the path.
fn has_scheme_first(text: &str) -> bool {
    text.find(':') == text.find("://")
}

fn check_response(input: &[u8]) -> Option<()> {
    let Message { start, headers, body } = Message::read(input)?;
    let status = start.parse::<StatusCode>().ok()?;
    Failure::of_response(status, &headers, &String::from_utf8_lossy(body), NOW.into());

    let url = Some("https://models.example/v1".to_owned());
    let call = CallSummary { url, ..CallSummary::between(NOW, NOW) };
    let kept = headers.iter().filter_map(|(name, value)| {
        Some((name.as_str().to_owned(), value.to_str().ok()?.to_owned()))
    });
    for window in usage_windows(&call, &BTreeMap::from_iter(kept)) {
        assert!(window.used.is_finite() && window.used >= 0.0, "{window:?}");
    }
    Some(())
}

/// Only input that opens with a flag, as clap is slow to set up.
fn check_flags(input: &[u8]) -> Option<()> {
    let text = str::from_utf8(input).ok().filter(|text| text.starts_with("--"))?;
    let Flags { event_type, event, endpoint, period } = Flags::try_parse_from(text.lines()).ok()?;
    let _ = (event.event(event_type.unwrap_or_default()), endpoint.settings());

    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").expect("a valid zone");
    let window = period.window(period::Preset::All, &NOW.to_zoned(zone)).ok()?;
    let _ = window.previous();
    let Period { since, until } = window.period();
    assert!(since? < until?, "the period ends before it begins");
    Some(())
}
