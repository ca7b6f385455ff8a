#![expect(clippy::unwrap_used, reason = "these are tests, helpers included")]

mod site;
mod snapshots;
