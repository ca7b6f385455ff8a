//! The scenarios. Each module is a suite that `cargo xtask test` knows by the same name.

mod access;
mod agents;
mod atif;
mod cluster;
mod discovery;
mod disk;
mod examples;
mod frameworks;
mod healing;
mod logins;
mod loops;
mod mcp;
mod ollama;
mod phoenix;
mod proxies;
mod recovery;
mod replay;
mod resuming;
mod sdks;
mod sources;
mod terminal;
mod tracing;
mod transparency;
