//! Sessions that only their history or their trace tells apart. The ledger adopts the names that
//! they get here, so this follows the rules of [`wakeline_ledger::route`].

use std::sync::Arc;

use hashlink::LruCache;
use http::HeaderMap;
use parking_lot::Mutex;
use wakeline_decode::{Request, split_request};
use wakeline_model::{Api, Labels, SessionId};

use super::replies::{Offer, Replies};
use super::{MOST_SESSIONS, labels_in};
use crate::heal::Call;
use crate::new_session_id;
use crate::record::{Linker, trace};

pub(super) struct Unnamed {
    linker: Linker,
    replies: Mutex<Replies>,
    traces: Mutex<LruCache<String, SessionId>>,
}

/// A call's place in such a session. Unless the call is answered in full, the reply that it
/// continues is left for its retry.
pub(in crate::heal) struct Link {
    pub(in crate::heal) session: SessionId,
    unnamed: Arc<Unnamed>,
    labels: Labels,
    claim: Option<Offer>,
}

impl Default for Unnamed {
    fn default() -> Self {
        let traces = Mutex::new(LruCache::new(MOST_SESSIONS));
        Self { linker: Linker::default(), replies: Mutex::default(), traces }
    }
}

impl Unnamed {
    pub(super) fn link(
        self: &Arc<Self>,
        api: Api,
        headers: &HeaderMap,
        body: Option<&Request<'_>>,
    ) -> Link {
        let (labels, trace) = (labels_in(headers), trace(headers).map(|(trace, _)| trace));
        let marks = body.map(|body| self.linker.follows(api, body, &labels)).unwrap_or_default();
        let (mut traces, mut replies) = (self.traces.lock(), self.replies.lock());
        let own = trace.as_ref().and_then(|trace| traces.get(trace).cloned());
        let continued = marks.into_iter().find_map(|mark| replies.claim(mark, own.as_ref()));
        let (session, claim) =
            continued.unwrap_or_else(|| (own.unwrap_or_else(new_session_id), None));
        traces.extend(trace.map(|trace| (trace, session.clone())));
        Link { session, unnamed: Arc::clone(self), labels, claim }
    }
}

impl Link {
    /// Lets the call that continues this one's reply find the same session.
    pub(in crate::heal) fn await_reply(mut self, call: &Call) {
        let (api, url, body) = (call.api, call.url.clone(), call.body.clone());
        call.on_answer(move |answer| {
            self.claim.take_if(|_| answer.is_whole && answer.reply.error.is_none());
            let Ok(request) = split_request(api, &url, &body) else { return };
            let marks = self.unnamed.linker.offers(api, &request, &self.labels, &answer.reply);
            let mut replies = self.unnamed.replies.lock();
            marks.into_iter().for_each(|mark| replies.offer(mark, self.session.clone()));
        });
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(offer) = self.claim {
            self.unnamed.replies.lock().release(offer);
        }
    }
}
