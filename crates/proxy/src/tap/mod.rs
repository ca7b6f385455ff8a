//! The watching tee: copies exchanges as they pass, and gives up a copy rather than hold one up.

mod budget;
mod recording;
mod request;
mod response;

use std::sync::Arc;

use http::{HeaderMap, Method, Uri};
use http_body_util::BodyExt;
use hyper::body::Body as _;
use wakeline_model::Exchange;

use self::budget::{Budget, Queued};
use self::recording::Recording;
pub use self::request::drain;
use self::response::ResponseTee;
use crate::body::Request;
use crate::layers::{Sending, Upstream};

/// Copies both bodies of every exchange, under one byte budget that all its clones share.
///
/// While over an eighth of the budget waits in [`Captured`]s and the consumer keeps releasing them,
/// a new request waits briefly for room. So a saturating load is recorded whole, and a consumer
/// that has stalled delays nobody.
#[derive(Clone)]
pub struct Tap {
    budget: Arc<Budget>,
    sink: Arc<dyn Fn(Tapped) + Send + Sync>,
}

pub enum Tapped {
    Exchange(Box<Captured>),
    /// An exchange that was forwarded but did not fit in the budget.
    Dropped {
        method: Method,
        url: Uri,
        headers: HeaderMap,
    },
}

/// A finished exchange. Its bytes return to the budget when this is dropped.
pub struct Captured {
    pub exchange: Exchange,
    _lease: Queued,
}

impl Tap {
    /// `sink` gets each exchange once, however it ended. It runs on the forwarding path, so it
    /// must not block.
    pub fn new(budget_bytes: usize, sink: impl Fn(Tapped) + Send + Sync + 'static) -> Self {
        Self { budget: Arc::new(Budget::new(budget_bytes)), sink: Arc::new(sink) }
    }
}

pub(crate) struct Watch {
    pub(crate) tap: Tap,
    pub(crate) next: Arc<dyn Upstream>,
}

impl Upstream for Watch {
    fn send(&self, request: Request) -> Sending<'_> {
        Box::pin(async move {
            let length = usize::try_from(request.body().size_hint().lower()).unwrap_or(usize::MAX);
            self.tap.budget.pace(length).await;
            let (mut recording, request) = Recording::start(&self.tap, request, length);
            match self.next.send(request).await {
                Ok(response) => {
                    recording.note_head(&response);
                    Ok(response.map(|body| ResponseTee { body, recording }.boxed()))
                }
                Err(error) => {
                    recording.note_failure(&error);
                    recording.read_rest_of_request().await;
                    Err(error)
                }
            }
        })
    }
}
