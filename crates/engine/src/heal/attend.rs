//! The layers that every part relies on.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::request::Parts;
use http::{HeaderMap, HeaderName};
use http_body_util::Full;
use serde_json::Value;
use wakeline_decode::{Endpoint, decompress, endpoint, split_request};
use wakeline_model::Api;
use wakeline_proxy::{Gathered, Layer, Request, Sending, Upstream, boxed, drain, gather};

use super::subjects::Link;
use super::{Call, Healer, SESSION_HEADER};
use crate::agents;

/// For the end of a reply whose content the agent already has.
const SETTLING_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Attend {
    pub(super) healer: Arc<Healer>,
    /// If not, a request's body streams through unread.
    pub(super) reads_calls: bool,
}

/// Below the tap, so that a call is recorded as the agent sent it.
pub(super) struct DeliverNotes;

impl Layer for Attend {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Endpoint::Model(api) = endpoint(request.method(), request.uri()) else {
            return next.send(request);
        };
        Box::pin(async move {
            let (mut head, mut body) = request.into_parts();
            let mut sent = Bytes::new();
            if self.reads_calls {
                (sent, body) = match gather(body).await? {
                    Gathered::Whole(whole) => (whole.clone(), boxed(Full::new(whole))),
                    // It is still a call of its session, which may be stopped or have rules.
                    Gathered::TooLarge(unread) => (Bytes::new(), unread),
                };
            }
            let (call, link) = self.call(api, &mut head, sent);
            let _ = tokio::time::timeout(SETTLING_PATIENCE, call.subject.settling.write()).await;
            if let Err(refusal) = call.may_go_on().await {
                drain(body).await;
                return Ok(*refusal);
            }
            head.extensions.insert(Arc::clone(&call));
            let response = next.send(Request::from_parts(head, body)).await?;
            link.into_iter().for_each(|link| link.await_reply(&call));
            Ok(call.overhear(response))
        })
    }
}

impl Attend {
    fn call(&self, api: Api, head: &mut Parts, sent: Bytes) -> (Arc<Call>, Option<Link>) {
        let (subjects, body) = (&self.healer.subjects, plain(&head.headers, sent));
        let split = split_request(api, &head.uri, &body).ok();
        let settings = split.as_ref().map_or(&Value::Null, |it| &it.settings);
        let identity = agents::identify(&head.headers, settings);
        let (subject, link) = subjects.of_call(api, &head.headers, &identity, split.as_ref());
        let call = Arc::new(Call {
            api,
            url: head.uri.clone(),
            labels: subjects.labels_of_call(&subject, &head.headers),
            subject,
            identity,
            model: split.as_ref().and_then(|split| split.model.clone()),
            body: body.clone(),
            listeners: Default::default(),
            counters: Default::default(),
        });
        let minted = link.as_ref().and_then(|link| link.session.as_str().parse().ok());
        head.headers.extend(minted.map(|id| (HeaderName::from_static(SESSION_HEADER), id)));
        (call, link)
    }
}

impl Layer for DeliverNotes {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Some(call) = Call::of(&request) else { return next.send(request) };
        Box::pin(async move { call.subject.notes.send(request, next).await })
    }
}

/// Empty if it cannot be decompressed.
fn plain(headers: &HeaderMap, sent: Bytes) -> Bytes {
    match decompress(headers, &sent) {
        Ok(std::borrow::Cow::Borrowed(_)) => sent.clone(),
        Ok(std::borrow::Cow::Owned(plain)) => plain.into(),
        Err(_) => Bytes::new(),
    }
}
