//! Has the workspace snapshotted while the model thinks, and keeps the reply's first tool call
//! from the agent until that is done. No byte changes.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::timeout;
use wakeline_decode::{Endpoint, ResponseDecoder, endpoint};
use wakeline_model::Api;
use wakeline_proxy::{Body, BoxError, Layer, NextFrame, Request, Sending, Upstream, boxed};

use crate::agents;
use crate::checkpoints::{Bell, Moment, Ticket};

/// For the snapshot of what the last tools did, which the next ones could spoil.
const PATIENCE: Duration = Duration::from_secs(10);
/// For the snapshot of what others did while the model thought, which nothing hides. If it is late,
/// the files' own times still tell who changed them, unless the next tool changes them too.
const GRACE: Duration = Duration::from_millis(250);

pub(crate) struct HoldForCheckpoints(pub(crate) Bell);

struct Held {
    body: Body,
    state: State,
}

enum State {
    /// The lock only makes it `Sync`, as a body must be.
    Reading {
        decoder: Box<Mutex<ResponseDecoder>>,
        bell: Bell,
        after_tools: Ticket,
    },
    Holding(Pin<Box<dyn Future<Output = Frame<Bytes>> + Send + Sync>>),
    Passing,
}

impl Layer for HoldForCheckpoints {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Some(api) = may_lead_to_tools(&request) else { return next.send(request) };
        let (bell, after_tools) = (self.0.clone(), self.0.ring(Moment::Request));
        Box::pin(async move {
            let response = next.send(request).await?;
            if !response.status().is_success() {
                return Ok(response);
            }
            let decoder = ResponseDecoder::new(api, response.status(), response.headers());
            let decoder = Box::new(Mutex::new(decoder));
            let state = State::Reading { decoder, bell, after_tools };
            Ok(response.map(|body| boxed(Held { body, state })))
        })
    }
}

fn may_lead_to_tools(request: &Request) -> Option<Api> {
    let Endpoint::Model(api) = endpoint(request.method(), request.uri()) else { return None };
    let is_side = agents::identify(request.headers(), &Value::Null).is_side;
    (api != Api::Embeddings && !is_side).then_some(api)
}

async fn hold(frame: Frame<Bytes>, bell: Bell, after_tools: Ticket) -> Frame<Bytes> {
    bell.wait_for(after_tools, PATIENCE).await;
    let _ = timeout(GRACE, bell.ring(Moment::Reply)).await;
    frame
}

impl hyper::body::Body for Held {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<NextFrame> {
        let Self { body, state } = &mut *self;
        match state {
            State::Passing => Pin::new(body).poll_frame(cx),
            State::Holding(held) => {
                let frame = ready!(held.as_mut().poll(cx));
                *state = State::Passing;
                Poll::Ready(Some(Ok(frame)))
            }
            State::Reading { decoder, .. } => {
                let next = ready!(Pin::new(&mut *body).poll_frame(cx));
                let Some(Ok(frame)) = next else { return Poll::Ready(next) };
                let decoder = decoder.get_mut();
                frame.data_ref().into_iter().for_each(|it| decoder.push(it, Duration::ZERO));
                if !decoder.is_actionable() && !body.is_end_stream() {
                    return Poll::Ready(Some(Ok(frame)));
                }
                if let State::Reading { bell, after_tools, .. } =
                    std::mem::replace(state, State::Passing)
                {
                    *state = State::Holding(Box::pin(hold(frame, bell, after_tools)));
                }
                self.poll_frame(cx)
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        !matches!(self.state, State::Holding(_)) && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        match self.state {
            State::Holding(_) => SizeHint::default(),
            _ => self.body.size_hint(),
        }
    }
}
