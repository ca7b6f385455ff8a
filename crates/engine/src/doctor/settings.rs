//! The settings files, and what they name.

use std::path::Path;

use super::Check;
use crate::Home;
use crate::alert::Destination;
use crate::config::{Forward, Settings, SettingsFile};
use crate::retention::{Fill, is_full};

pub fn settings(home: &Home, workspace: &Path) -> Vec<Check> {
    let settings = match Settings::load(home, workspace) {
        Ok(settings) => settings,
        Err(error) => return vec![mistake("file", &error)],
    };
    let mut checks: Vec<_> = settings.files().iter().map(file).collect();
    if checks.is_empty() {
        checks.push(Check::ok("file", "none, so the defaults apply"));
    }
    checks.push(retention(home, &settings));
    checks.extend(settings.prices().err().map(|error| mistake("prices", &error)));
    let forwarding = settings.destination(Forward::default(), None);
    checks.extend(forwarding.err().map(|error| mistake("forwarding", &error)));
    match settings.alerts(false).and_then(|_| settings.alert_destinations(&[])) {
        Ok(destinations) => checks.extend(destinations.iter().map(destination)),
        Err(error) => checks.push(mistake("alerts", &error)),
    }
    checks
}

fn mistake(name: &'static str, error: &anyhow::Error) -> Check {
    Check::broken(name, format!("{error:#}").trim_end(), "Correct this in wakeline.toml.")
}

fn file(file: &SettingsFile) -> Check {
    let path = file.path.display();
    if file.awaits_trust {
        let found = format!("{path} is not trusted, so only part of it applies");
        return Check::warning("file", found, "Read it, then run `wakeline config trust`.");
    }
    Check::ok("file", path.to_string())
}

fn retention(home: &Home, settings: &Settings) -> Check {
    let Some(fill) = settings.retention(home).fill(home) else {
        return Check::ok("retention", "the store has no size limit");
    };
    let (percent, limit) = (100 * fill.bytes / fill.limit, fill.limit >> 20);
    let found = format!("the store takes {percent}% of {limit} MB");
    let fix = "Raise retention.max_size_mb, or see `wakeline prune --dry-run`.";
    match fill.reaches(Fill::PRUNED_AT) {
        true if is_full(home) => {
            Check::warning("retention", found + ", and only metadata is recorded", fix)
        }
        true => Check::warning("retention", found + ", so the oldest content is due to go", fix),
        false => Check::ok("retention", found),
    }
}

/// What it lacks here, it may have where alerts are sent.
fn destination(destination: &Destination) -> Check {
    let name = &destination.name;
    match destination.check() {
        Ok(()) => Check::ok("alerts", format!("to {name}")),
        Err(error) => {
            let fix = "Provide it where Wakeline records, and try `wakeline alert test`.";
            Check::warning("alerts", format!("to {name}: {error:#}"), fix)
        }
    }
}
