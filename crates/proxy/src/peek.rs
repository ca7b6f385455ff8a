//! Reads the opening of a response before its client gets any of it, and then puts that back.

use std::collections::VecDeque;
use std::time::Duration;

use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};

use crate::body::{Body, Response};
use crate::error::describe;
use crate::replay::Replay;

/// Well within the time that clients wait for a head.
const PATIENCE: Duration = Duration::from_secs(10);
/// The Responses API opens by repeating the instructions and the tools, twice.
const MOST_BYTES: usize = 512 << 10;

/// Why [`peek`] read no further.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Peeked {
    Enough,
    /// It took too long, or there was too much.
    Bounded,
    Ended,
    BrokeOff(String),
}

/// Shows each piece of the body to `is_enough`, until that says so.
pub async fn peek(response: Response, is_enough: impl FnMut(&[u8]) -> bool) -> (Response, Peeked) {
    let (head, rest) = response.into_parts();
    let mut replay = Replay { read: VecDeque::new(), rest };
    let peeked = replay.read_ahead(is_enough).await;
    if matches!(peeked, Peeked::Ended | Peeked::BrokeOff(_)) {
        replay.rest = Body::default();
    }
    (Response::from_parts(head, replay.boxed()), peeked)
}

impl Replay {
    async fn read_ahead(&mut self, mut is_enough: impl FnMut(&[u8]) -> bool) -> Peeked {
        let (deadline, mut length) = (Instant::now() + PATIENCE, 0);
        while length <= MOST_BYTES {
            let Ok(next) = timeout_at(deadline, self.rest.frame()).await else { break };
            let Some(frame) = next else { return Peeked::Ended };
            let peeked = match &frame {
                Ok(frame) => frame.data_ref().and_then(|piece| {
                    length += piece.len();
                    is_enough(piece).then_some(Peeked::Enough)
                }),
                Err(error) => Some(Peeked::BrokeOff(describe(&**error))),
            };
            self.read.push_back(frame);
            if let Some(peeked) = peeked {
                return peeked;
            }
        }
        Peeked::Bounded
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use http_body_util::Full;

    use super::*;
    use crate::boxed;

    #[tokio::test]
    async fn whatever_was_read_is_put_back() {
        for (length, expected) in [(1, Peeked::Ended), (MOST_BYTES + 1, Peeked::Bounded)] {
            let sent = Bytes::from(vec![b'x'; length]);
            let response = Response::new(boxed(Full::new(sent.clone())));
            let (response, peeked) = peek(response, |_| false).await;
            assert_eq!(peeked, expected);
            assert_eq!(response.collect().await.unwrap().to_bytes(), sent);
        }
    }
}
