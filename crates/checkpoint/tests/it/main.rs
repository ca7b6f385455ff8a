#![expect(clippy::unwrap_used, reason = "these are tests, helpers included")]

mod changes;
#[cfg(target_os = "linux")]
mod failures;
mod growth;
mod ignoring;
mod patches;
mod quota;
mod records;
mod repositories;
mod site;
mod snapshots;
#[cfg(target_os = "linux")]
mod stat_cache;
