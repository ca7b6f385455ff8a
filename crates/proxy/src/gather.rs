//! Reads a request's body for a layer that needs all of it, unless that would take too much memory.

use std::collections::VecDeque;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Body as _;

use crate::body::Body;
use crate::error::BoxError;
use crate::replay::Replay;

const MOST_BYTES: u64 = 64 << 20;

pub enum Gathered {
    Whole(Bytes),
    /// From its first byte, to be sent on as it comes.
    TooLarge(Body),
}

/// Reads nothing of a body whose announced length is too large.
pub async fn gather(mut rest: Body) -> Result<Gathered, BoxError> {
    let (mut read, mut held) = (VecDeque::new(), 0);
    while rest.size_hint().lower().saturating_add(held) <= MOST_BYTES {
        let Some(frame) = rest.frame().await.transpose()? else {
            let whole = Replay { read, rest: Body::default() };
            return Ok(Gathered::Whole(whole.collect().await?.to_bytes()));
        };
        // A client may send one byte at a time.
        held += (size_of_val(&frame) + frame.data_ref().map_or(0, Bytes::len)) as u64;
        read.push_back(Ok(frame));
    }
    Ok(Gathered::TooLarge(Replay { read, rest }.boxed()))
}

#[cfg(test)]
mod tests {
    use hyper::body::Frame;

    use super::*;

    /// With no announced length.
    fn body(mebibytes: usize) -> Body {
        let piece = Bytes::from(vec![b'x'; 1 << 20]);
        let read = (0..mebibytes).map(|_| Ok(Frame::data(piece.clone()))).collect();
        Replay { read, rest: Body::default() }.boxed()
    }

    #[tokio::test]
    async fn a_body_is_whole_or_goes_on_from_its_start() {
        let Gathered::Whole(small) = gather(body(2)).await.unwrap() else { panic!("too large") };
        assert_eq!(small.len(), 2 << 20);

        let Gathered::TooLarge(mut large) = gather(body(5_000)).await.unwrap() else {
            panic!("whole")
        };
        let mut pieces = 0;
        while large.frame().await.is_some() {
            pieces += 1;
        }
        assert_eq!(pieces, 5_000);
    }
}
