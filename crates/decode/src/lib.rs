//! Turns the bytes of a model call into messages, replies and usage. No I/O.
//!
//! [`endpoint`] says which API a request speaks. [`split_request`] cuts its body into pieces that
//! can be stored once each, and [`ResponseDecoder`] turns a response, streamed or not, into the
//! provider's whole JSON. The `read_*` functions give provider-neutral views of both, from the
//! JSON alone, so they work the same on what was stored. [`Annotated`] adds notes to a request,
//! and [`render`] turns a whole reply into a response again.
//!
//! `wire` knows encodings and framings, and nothing about models. `providers` knows each API's
//! JSON, and nothing about bytes. Broken input gives a partial result, never a panic.
//!
//! Internal to Wakeline: not a stable API.

pub mod agentops;
mod brackets;
pub mod dataset;
mod endpoint;
mod error;
pub mod events;
mod failure;
mod json;
pub mod logs;
pub mod mcp;
pub mod otlp;
pub mod prose;
mod providers;
mod read;
mod refusal;
mod rejections;
mod render;
mod request;
mod response;
mod schemas;
mod setup;
mod text;
mod think_tags;
mod time;
mod values;
mod wire;

pub use endpoint::{Endpoint, endpoint};
pub use error::DecodeError;
pub use read::{read_message, read_reply, read_system, read_tools};
pub use refusal::refusal;
pub use rejections::Rejections;
pub use render::{render, with_reply_id};
pub use request::{
    Anchor, Annotated, Request, assemble_request, restore_cache_markers, split_request,
    take_cache_markers, with_model, with_system,
};
pub use response::{Response, ResponseDecoder};
pub use schemas::Schemas;
pub use setup::{Membership, Setup};
pub use text::{mend_utf8, parse_json};
pub use think_tags::{has_tagged_reasoning, separate_reasoning};
pub use values::check_values;
pub use wire::{decompress, decompress_within, http};

/// On a response that comes from a recording.
pub const REPLAYED_HEADER: &str = "x-wakeline-replayed";
