//! The streamable HTTP transport, as a layer between the recorder and the server.

use std::sync::Arc;

use hashlink::LruCache;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;
use wakeline_decode::REPLAYED_HEADER;
use wakeline_decode::mcp::{SESSION_HEADER, locator_at};
use wakeline_engine::new_session_id;
use wakeline_engine::replay::{Understudy, Verdict};
use wakeline_proxy::{BoxError, Layer, Request, Response, Sending, Upstream, boxed};

use super::{INITIALIZE, frame, is_lasting};

/// Many clients never end their sessions.
const MOST_SESSIONS: usize = 1024;

pub(crate) struct HttpStandIn {
    understudy: Understudy,
    /// Those that began with a served handshake, by the id that their client was given.
    sessions: Mutex<LruCache<HeaderValue, Arc<Session>>>,
}

#[derive(Default)]
struct Session {
    handshake: Mutex<Vec<(Parts, Value)>>,
    /// The real server's id for it, if that keeps sessions.
    real: OnceCell<Option<HeaderValue>>,
}

type Answering = Result<Response, BoxError>;

impl Layer for HttpStandIn {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await?.to_bytes();
            let (understudy, locator) = (self.understudy.clone(), locator_at(&head.uri));
            let message = frame(&body);
            let ask = move || understudy.ask(&locator, &message).map(|verdict| (verdict, message));
            match tokio::task::spawn_blocking(ask).await?? {
                (Verdict::Served(response), message) => self.serve(head, message, response),
                (Verdict::Live, _) => {
                    self.pass_on(Request::from_parts(head, boxed(Full::new(body))), next).await
                }
            }
        })
    }
}

impl HttpStandIn {
    /// `None` outside a replay.
    pub(crate) fn find() -> Option<Self> {
        Some(Self {
            understudy: Understudy::find()?,
            sessions: LruCache::new(MOST_SESSIONS).into(),
        })
    }

    fn serve(&self, mut head: Parts, message: Value, response: Option<Value>) -> Answering {
        let mut served = http::Response::builder().header(REPLAYED_HEADER, "1");
        if message["method"] == INITIALIZE {
            let id = HeaderValue::try_from(new_session_id().as_str())?;
            self.sessions.lock().insert(id.clone(), Arc::default());
            served = served.header(SESSION_HEADER, &id);
            head.headers.insert(SESSION_HEADER, id);
        }
        let served = match (&head.method, &response) {
            (_, Some(_)) => served.header(CONTENT_TYPE, "application/json"),
            (&Method::POST, None) => served.status(StatusCode::ACCEPTED),
            (&Method::DELETE, None) => served,
            // A recording says nothing unasked, so there is no stream to listen to.
            _ => served.status(StatusCode::METHOD_NOT_ALLOWED),
        };
        if let Some(session) = self.session(head.headers.get(SESSION_HEADER))
            && is_lasting(&message)
        {
            session.handshake.lock().push((head, message));
        }
        let body = response.map(|it| it.to_string()).unwrap_or_default();
        Ok(served.body(boxed(Full::from(body)))?)
    }

    async fn pass_on(&self, mut request: Request, next: &dyn Upstream) -> Answering {
        let Some(session) = self.session(request.headers().get(SESSION_HEADER)) else {
            return next.send(request).await;
        };
        let real = session.real.get_or_try_init(|| session.begin(next)).await?;
        address(&mut request, real.as_ref());
        let mut response = next.send(request).await?;
        response.headers_mut().remove(SESSION_HEADER);
        Ok(response)
    }

    fn session(&self, id: Option<&HeaderValue>) -> Option<Arc<Session>> {
        self.sessions.lock().get(id?).cloned()
    }
}

impl Session {
    async fn begin(&self, next: &dyn Upstream) -> Result<Option<HeaderValue>, BoxError> {
        let (handshake, mut real) = (self.handshake.lock().clone(), None);
        for (mut head, message) in handshake {
            head.headers.remove(CONTENT_LENGTH);
            let mut request = Request::from_parts(head, boxed(Full::from(message.to_string())));
            address(&mut request, real.as_ref());
            let (answer, body) = next.send(request).await?.into_parts();
            if message["method"] == INITIALIZE && !answer.status.is_success() {
                return Err(format!("the server refused the handshake: {}", answer.status).into());
            }
            body.collect().await?;
            real = real.or(answer.headers.get(SESSION_HEADER).cloned());
        }
        Ok(real)
    }
}

fn address(request: &mut Request, session: Option<&HeaderValue>) {
    match session {
        Some(id) => request.headers_mut().insert(SESSION_HEADER, id.clone()),
        None => request.headers_mut().remove(SESSION_HEADER),
    };
}
