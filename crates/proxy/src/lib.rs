//! The model proxy. It forwards bytes unchanged and unbuffered, and hands a copy of each exchange
//! to a sink. It knows HTTP, and nothing of what the bytes mean.
//!
//! A request comes in by an [`Entrance`], which gives it an absolute URL, and passes an ordered
//! list of layers, one of them the [`Tap`], on its way to the [`Network`].
//!
//! Internal to Wakeline: not a stable API.

mod body;
mod coalesce;
mod entrance;
mod error;
mod gather;
mod layers;
mod network;
mod peek;
mod proxy;
mod relay;
mod replay;
mod server;
mod tap;
mod tasks;

pub use body::{Body, NextFrame, Request, Response, boxed};
pub use entrance::{
    Authority, Denial, Diversion, Door, Entrance, Guard, HostList, MODEL_HOSTS, Route,
    TOKEN_HEADER, Tls, Unrecorded,
};
pub use error::{BoxError, ProxyError};
pub use gather::{Gathered, gather};
pub use layers::{Layer, Layers, Sending, Upstream};
pub use network::Network;
pub use peek::{Peeked, peek};
pub use proxy::Proxy;
pub use relay::{ExchangeNumber, Passage, Relay};
pub use tap::{Captured, Tap, Tapped, drain};
