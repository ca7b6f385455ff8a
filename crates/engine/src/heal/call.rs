//! A model call, as the parts of healing see it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::{StatusCode, Uri};
use http_body_util::Full;
use hyper::body::SizeHint;
use parking_lot::Mutex;
use tokio::sync::OwnedRwLockReadGuard;
use wakeline_decode::{ResponseDecoder, read_reply, refusal, split_request};
use wakeline_model::{Api, Labels, Reply};
use wakeline_proxy::{Body, BoxError, NextFrame, Request, Response, boxed};

use super::Subject;
use crate::agents::Identity;
use crate::replay::is_replayed;

pub(crate) struct Call {
    pub(crate) api: Api,
    pub(crate) url: Uri,
    pub(crate) subject: Arc<Subject>,
    /// Whom it is charged to.
    pub(crate) labels: Labels,
    pub(crate) identity: Identity,
    pub(crate) model: Option<String>,
    /// As the agent sent it, but decompressed. Empty if no part reads calls, or it is too large.
    pub(crate) body: Bytes,
    pub(super) listeners: Mutex<Vec<Listener>>,
    pub(super) counters: Mutex<Vec<Counter>>,
}

/// What reached the agent.
pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    pub(crate) reply: Reply,
    /// Not so if either side broke off.
    pub(crate) is_whole: bool,
    pub(crate) is_replayed: bool,
}

type Listener = Box<dyn FnOnce(&Answer) + Send>;
type Counter = Arc<dyn Fn(&Answer) + Send + Sync>;

/// Decodes a response as it passes, and tells the call's listeners once it is over.
struct Overheard {
    body: Body,
    call: Arc<Call>,
    status: StatusCode,
    is_replayed: bool,
    /// The lock only makes it `Sync`, as a body must be.
    decoder: Mutex<Option<ResponseDecoder>>,
    settling: Option<OwnedRwLockReadGuard<()>>,
}

impl Call {
    /// `None` for what is no model call.
    pub(crate) fn of(request: &Request) -> Option<Arc<Self>> {
        request.extensions().get().cloned()
    }

    /// One scan of the body, which parses no message.
    pub(crate) fn split(&self) -> Option<wakeline_decode::Request<'_>> {
        split_request(self.api, &self.url, &self.body).ok()
    }

    /// `listener` runs before the session's next call is let in, and must not block. It never runs
    /// if no response comes.
    pub(crate) fn on_answer(&self, listener: impl FnOnce(&Answer) + Send + 'static) {
        self.listeners.lock().push(Box::new(listener));
    }

    /// As [`Self::on_answer`], but also for each reply that is paid for and kept from the agent.
    pub(crate) fn on_every_answer(&self, counter: impl Fn(&Answer) + Send + Sync + 'static) {
        let counter = Arc::new(counter);
        self.counters.lock().push(counter.clone());
        self.on_answer(move |answer| counter(answer));
    }

    pub(super) fn keep_back(&self, answer: &Answer) {
        self.counters.lock().iter().for_each(|counter| counter(answer));
    }

    /// Waits out a pause. Fails with the response for a session that is stopped.
    pub(crate) async fn may_go_on(&self) -> Result<(), Box<Response>> {
        self.subject.may_go_on().await.map_err(|why| {
            self.subject.memory::<Refusals>().lock().0.send_modify(|count| *count += 1);
            let response = refusal(self.api, &format!("Wakeline has stopped this session. {why}."));
            Box::new(response.map(|body| boxed(Full::from(body))))
        })
    }

    pub(super) fn overhear(self: Arc<Self>, response: Response) -> Response {
        if self.listeners.lock().is_empty() {
            return response;
        }
        let (status, is_replayed) = (response.status(), is_replayed(response.headers()));
        let decoder = Mutex::new(Some(ResponseDecoder::new(self.api, status, response.headers())));
        response.map(|body| {
            boxed(Overheard { body, call: self, status, is_replayed, decoder, settling: None })
        })
    }
}

/// How many of a stopped session's calls have been refused.
#[derive(Default)]
pub(crate) struct Refusals(pub(crate) tokio::sync::watch::Sender<u32>);

impl Overheard {
    fn tell(&mut self) {
        let Some(decoder) = self.decoder.get_mut().take() else { return };
        let (status, response) = (self.status, decoder.finish());
        let reply = read_reply(self.call.api, status, &response.body);
        let answer =
            Answer { status, reply, is_whole: response.complete, is_replayed: self.is_replayed };
        let listeners = std::mem::take(&mut *self.call.listeners.lock());
        listeners.into_iter().for_each(|listener| listener(&answer));
        self.settling = None;
    }
}

impl hyper::body::Body for Overheard {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<NextFrame> {
        let next = ready!(Pin::new(&mut self.body).poll_frame(cx));
        let Self { body, call, decoder, settling, .. } = &mut *self;
        match (&next, decoder.get_mut()) {
            (Some(Ok(frame)), Some(decoder)) => {
                frame.data_ref().into_iter().for_each(|it| decoder.push(it, Duration::ZERO));
                // Usage may follow the last content, and the agent need not wait for it.
                if settling.is_none() && decoder.is_complete() {
                    *settling = Arc::clone(&call.subject.settling).try_read_owned().ok();
                }
                if body.is_end_stream() {
                    self.tell();
                }
            }
            _ => self.tell(),
        }
        Poll::Ready(next)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Overheard {
    fn drop(&mut self) {
        self.tell();
    }
}
