//! The streamable HTTP transport, as a layer between the recorder and the server.

use std::time::SystemTime;

use http::Method;
use http::request::Parts;
use http_body_util::Full;
use wakeline_decode::mcp::{Gist, Gists};
use wakeline_engine::config::Retrying;
use wakeline_heal::retry::{Failure, ToolPolicy};
use wakeline_proxy::{
    BoxError, ExchangeNumber, Gathered, Layer, Peeked, Request, Response, Sending, Upstream, boxed,
    gather, peek,
};

use super::Tools;
use crate::mcp::proxy::News;
use crate::recorder::Feed;
use crate::retry::Tries;

pub(crate) struct HttpRetrier {
    tools: Tools,
    feed: Feed<News>,
}

/// A response, of which the client has had nothing yet.
struct Opening {
    response: Response,
    peeked: Peeked,
    /// The first that is no notification.
    message: Option<Gist>,
    first_words: String,
}

impl Layer for HttpRetrier {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        if request.method() != Method::POST {
            return next.send(request);
        }
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let body = match gather(body).await? {
                Gathered::Whole(body) => body,
                Gathered::TooLarge(body) => {
                    return next.send(Request::from_parts(head, body)).await;
                }
            };
            let send =
                || next.send(Request::from_parts(head.clone(), boxed(Full::new(body.clone()))));
            match Gist::of(&body) {
                Gist::Listing => Ok(self.learn(&head, Opening::of(send()).await?)),
                Gist::Call { tool, .. } if let Some(tries) = self.tries(&head, tool.clone()) => {
                    persist(tries, send).await
                }
                _ => send().await,
            }
        })
    }
}

impl HttpRetrier {
    pub(crate) fn new(retrying: Retrying, feed: Feed<News>) -> Self {
        Self { tools: Tools::new(retrying), feed }
    }

    fn learn(&self, head: &Parts, opening: Opening) -> Response {
        if let Some(Gist::Tools(tools)) = opening.message {
            self.tools.learn(&head.uri.to_string(), tools);
        }
        opening.response
    }

    fn tries(&self, head: &Parts, tool: String) -> Option<Tries> {
        let (feed, &ExchangeNumber(exchange)) = (self.feed.clone(), head.extensions.get()?);
        let record = move |step| feed.tell(News::Retry(exchange, Box::new(step)), 0);
        self.tools.tries(&head.uri.to_string(), tool, record)
    }
}

async fn persist<'a>(
    mut tries: Tries,
    send: impl Fn() -> Sending<'a>,
) -> Result<Response, BoxError> {
    loop {
        let opening = Opening::of(send()).await;
        let trouble = match &opening {
            Ok(opening) => opening.trouble(&tries.policy),
            Err(error) => Some((Failure::of_connection(&error.to_string()), error.to_string())),
        };
        if trouble.is_none() {
            tries.worked();
        }
        match trouble.and_then(|(failure, cause)| tries.failed(failure, &cause)) {
            Some(wait) => tokio::time::sleep(wait).await,
            None => return opening.map(|opening| opening.response),
        }
    }
}

impl Opening {
    async fn of(sending: Sending<'_>) -> Result<Self, BoxError> {
        let response = sending.await?;
        let (mut gists, mut message) = (Gists::new(response.headers()), None);
        let (response, peeked) = peek(response, |piece| {
            message = gists.push(piece).into_iter().find(|gist| *gist != Gist::Notice);
            message.is_some()
        })
        .await;
        Ok(Self { response, peeked, message, first_words: gists.opening() })
    }

    /// A stream that ends cleanly with no answer is for the client to resume.
    fn trouble(&self, policy: &ToolPolicy) -> Option<(Failure, String)> {
        let (status, headers) = (self.response.status(), self.response.headers());
        match (&self.message, &self.peeked) {
            _ if status.as_u16() >= 400 => {
                let words = &self.first_words;
                let failure = Failure::of_response(status, headers, words, SystemTime::now());
                Some((failure, format!("{words} (HTTP {})", status.as_u16())))
            }
            (Some(Gist::Answer { error: Some(error), .. }), _) => {
                Some((policy.of_error(error), error.clone()))
            }
            (_, Peeked::BrokeOff(cause)) => Some((Failure::TRANSIENT, cause.clone())),
            _ => None,
        }
    }
}
