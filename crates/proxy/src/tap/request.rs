//! Copies a request's body as the upstream reads it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, SizeHint};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::budget::Lease;
use crate::body::{Body, NextFrame};
use crate::error::BoxError;

/// How long a client may go on uploading to an upstream that has stopped reading.
const PATIENCE: Duration = Duration::from_secs(2);

/// Shared between the upstream's connection, which reads it, and the recording, which may end
/// before that connection lets go.
#[derive(Clone)]
pub(super) struct RequestTee(Arc<Mutex<Shared>>);

struct Shared {
    body: Body,
    /// `None` once the budget has run out.
    copy: Option<(Vec<u8>, Lease)>,
    /// The announced length, which the lease covers from the start.
    prepaid: usize,
    broke_off: bool,
}

impl RequestTee {
    pub(super) fn new(body: Body, length: usize, lease: Option<Lease>) -> Self {
        let copy = lease.map(|lease| (Vec::with_capacity(length), lease));
        Self(Arc::new(Mutex::new(Shared { body, copy, prepaid: length, broke_off: false })))
    }

    pub(super) fn broke_off(&self) -> bool {
        self.0.lock().broke_off
    }

    /// Reads what a failed upstream left unread. The record then shows what was asked, and a
    /// client that is still writing gets the error response instead of a reset.
    pub(super) async fn read_rest(&self) {
        drain(self.clone()).await;
    }

    pub(super) fn take(&self) -> Option<(Vec<u8>, Lease)> {
        self.0.lock().copy.take()
    }
}

impl Shared {
    fn keep(&mut self, piece: &[u8]) {
        let unpaid = piece.len().saturating_sub(self.prepaid);
        self.prepaid = self.prepaid.saturating_sub(piece.len());
        self.copy = self.copy.take().and_then(|(mut copy, lease)| {
            let lease = lease.grown(unpaid)?;
            copy.extend_from_slice(piece);
            Some((copy, lease))
        });
    }
}

impl Drop for Shared {
    /// An upstream may refuse a request before it has read it. Closing on the unread rest would
    /// reset a client that writes all before it reads, and hide the refusal from it.
    fn drop(&mut self) {
        if !self.body.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(drain(std::mem::take(&mut self.body)));
        }
    }
}

/// Reads the rest for a while, so that a client that is still writing hears its answer.
pub async fn drain(mut body: impl hyper::body::Body + Unpin) {
    let rest = async { while body.frame().await.is_some_and(|frame| frame.is_ok()) {} };
    let _ = tokio::time::timeout(PATIENCE, rest).await;
}

impl hyper::body::Body for RequestTee {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<NextFrame> {
        let mut shared = self.0.lock();
        let next = ready!(Pin::new(&mut shared.body).poll_frame(cx));
        match &next {
            Some(Ok(frame)) => shared.keep(frame.data_ref().map_or(&[], |piece| piece)),
            Some(Err(_)) => shared.broke_off = true,
            None => {}
        }
        Poll::Ready(next)
    }

    fn is_end_stream(&self) -> bool {
        self.0.lock().body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.lock().body.size_hint()
    }
}
