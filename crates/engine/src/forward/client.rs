//! Sends spans to an endpoint, over HTTP or gRPC.

use anyhow::{Context, Result};
use bytes::Bytes;
use http::header::{CONTENT_TYPE, TE};
use http::{HeaderValue, Request, Version};
use wakeline_decode::otlp::encode::{Encoding, PartialSuccess, Span};

use super::answer::{self, Failure, FailureKind, GRPC_PREFIX_LEN};
use super::link::Link;
use super::{Destination, Tally};
use crate::config::Protocol;

/// Its methods block.
pub struct Client {
    pub(super) destination: Destination,
    pub(super) link: Link,
    pub tally: Tally,
}

impl Client {
    pub fn new(destination: Destination) -> Result<Self> {
        Ok(Self { destination, link: Link::new()?, tally: Tally::default() })
    }

    /// Waits for an endpoint that is busy, and fails for one that is down.
    pub fn send(&mut self, mut spans: &mut [Span]) -> Result<()> {
        while !spans.is_empty() {
            match self.send_some(spans) {
                Ok(done) => spans = &mut spans[done..],
                Err(failure) if failure.kind == FailureKind::Busy && !self.link.is_worn_out() => {
                    std::thread::sleep(self.link.back_off(&failure));
                }
                Err(failure) => {
                    return Err(failure)
                        .with_context(|| format!("cannot send to {}", self.destination));
                }
            }
        }
        Ok(())
    }

    /// Returns how many of the first spans are dealt with. A request that is refused is halved, so
    /// that one span holds up no other.
    pub(super) fn send_some(&mut self, spans: &mut [Span]) -> Result<usize, Failure> {
        let mut count = spans.len();
        let PartialSuccess { rejected, reason } = loop {
            match self.post(&spans[..count]) {
                Ok(taken) => break taken,
                Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                Err(_) if count > 1 => count /= 2,
                // If it refuses even nothing, the span is not to blame.
                Err(failure) if self.post(&[]).is_err() => return Err(failure),
                Err(_) if spans[0].shrink() => self.tally.shrunk += 1,
                Err(failure) => break PartialSuccess { rejected: 1, reason: failure.reason },
            }
        };
        self.link.failures = 0;
        self.tally.sent += (count as u64).saturating_sub(rejected);
        if rejected > 0 {
            self.tally.rejected += rejected;
            self.tally.rejection = Failure::new(FailureKind::Refused, &reason).reason;
        }
        Ok(count)
    }

    fn post(&self, spans: &[Span]) -> Result<PartialSuccess, Failure> {
        let protocol = self.destination.protocol;
        let encoding =
            if protocol == Protocol::HttpJson { Encoding::Json } else { Encoding::Protobuf };
        let body = encoding.request(spans);
        let request_len = body.len();
        let (answer, keys) = self.link.fetch(self.request(body))?;
        let taken = match protocol {
            Protocol::Grpc => answer::of_grpc(&answer, request_len, &keys),
            Protocol::HttpProtobuf | Protocol::HttpJson => {
                answer::of_http(&answer, encoding, &keys)
            }
        }?;
        Ok(PartialSuccess { reason: keys.hide_in(&taken.reason), ..taken })
    }

    fn request(&self, message: Vec<u8>) -> http::Result<Request<Bytes>> {
        let head = Request::post(self.destination.url.as_str());
        let mut request = match self.destination.protocol {
            Protocol::HttpProtobuf => {
                head.header(CONTENT_TYPE, "application/x-protobuf").body(message)
            }
            Protocol::HttpJson => head.header(CONTENT_TYPE, "application/json").body(message),
            Protocol::Grpc => {
                let mut prefix = [0; GRPC_PREFIX_LEN];
                prefix[1..].copy_from_slice(&(message.len() as u32).to_be_bytes());
                (head.version(Version::HTTP_2).header(CONTENT_TYPE, "application/grpc"))
                    .header(TE, HeaderValue::from_static("trailers"))
                    .body([&prefix[..], &message].concat())
            }
        }?;
        request.headers_mut().extend(self.destination.headers.clone());
        Ok(request.map(Bytes::from))
    }
}
