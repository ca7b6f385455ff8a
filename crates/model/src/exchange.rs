//! One HTTP exchange as it crossed the wire: what capture hands to decoding. It holds
//! credentials and unredacted content, so it is never stored or logged.

use std::time::Duration;

use http::{HeaderMap, Method, StatusCode, Uri};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub started_at: Timestamp,
    pub duration: Duration,
    pub request: CapturedRequest,
    /// `None` when the exchange ended before the response's head.
    pub response: Option<CapturedResponse>,
    pub ending: Ending,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CapturedRequest {
    #[serde(with = "http_serde::method")]
    pub method: Method,
    /// The absolute URL at the upstream.
    #[serde(with = "http_serde::uri")]
    pub url: Uri,
    /// As the client sent them, `x-wakeline-*` included.
    #[serde(with = "http_serde::header_map")]
    pub headers: HeaderMap,
    /// Still in its content encoding.
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CapturedResponse {
    #[serde(with = "http_serde::status_code")]
    pub status: StatusCode,
    #[serde(with = "http_serde::header_map")]
    pub headers: HeaderMap,
    /// Still in its content encoding.
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    /// When each piece of `body` came, in order; the last one ends where `body` does.
    pub arrivals: Vec<Arrival>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    /// The offset in the body just past this piece.
    pub end: usize,
    /// Time since the exchange started.
    pub after: Duration,
}

/// How the transport ended. Whether the reply was whole is for its decoder to say.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Complete,
    /// The client hung up first.
    ClientClosed,
    /// The upstream could not be reached or broke off, for this reason.
    UpstreamFailed(String),
    /// The capture missed some of it. Each body holds only what came before its first gap.
    Gap,
}

impl CapturedResponse {
    /// The body in the pieces it came in, each with its time since the exchange started.
    pub fn pieces(&self) -> impl Iterator<Item = (&[u8], Duration)> {
        self.arrivals.iter().scan(0, |start, arrival| {
            let piece = self.body.get(*start..arrival.end)?;
            *start = arrival.end;
            Some((piece, arrival.after))
        })
    }
}
