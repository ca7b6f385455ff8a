//! The `wakeline` binary, used as a user would, against a mock upstream on loopback.

#![allow(clippy::unwrap_used)]

mod access;
mod agentops;
mod alerts;
mod api;
mod audit;
mod checkpoints;
mod config;
mod corpus;
mod datasets;
mod demo;
mod detect;
mod dialects;
mod diff;
mod disk;
mod endings;
mod events;
mod exec;
mod forward;
mod guarantees;
mod heal;
mod html_export;
mod import;
mod insights;
mod installing;
mod marks;
mod mcp;
mod on_clickhouse;
#[cfg(feature = "dashboard")]
mod open;
mod otlp_export;
mod privacy;
mod processes;
mod push;
mod replay;
mod replayed_calls;
mod reports;
mod resume;
mod retention;
mod run;
mod search;
mod serve;
mod sessions;
mod stats;
mod store_copy;
mod support;
