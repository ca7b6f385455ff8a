//! The scripted model. It answers at once and never parses a request, to leave the cores to the
//! proxy that is being measured.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{io, thread};

use anyhow::Result;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{Request, Response};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use memchr::memmem;
use serde_json::Value;
use tokio::net::TcpListener;

use super::text::Writer;
use super::turn::{Reply, Turn};
use super::{chat, growing, messages};

const BYTES_PER_TOKEN: usize = 4;

/// Counts down, so that no reply shares its seed with a conversation.
static NEXT_SEED: AtomicU64 = AtomicU64::new(u64::MAX);

pub(super) type Body = UnsyncBoxBody<Bytes, Infallible>;

/// Serves on a thread of its own until the process ends.
pub(crate) fn start_upstream() -> Result<SocketAddr> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    thread::spawn(move || {
        let Err(error) = runtime.block_on(serve(listener));
        eprintln!("the scripted model stopped: {error}");
    });
    Ok(address)
}

async fn serve(listener: std::net::TcpListener) -> io::Result<Infallible> {
    let listener = TcpListener::from_std(listener)?;
    loop {
        let (socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        tokio::spawn(
            http1::Builder::new().serve_connection(TokioIo::new(socket), service_fn(answer)),
        );
    }
}

async fn answer(request: Request<Incoming>) -> Result<Response<Body>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let reply = invent_reply(body.len());
    // Every client here that wants a stream also asks for its usage.
    let wants_stream = || memmem::find(&body, br#""stream_options""#).is_some();
    let events = head.uri.query().and_then(|query| query.strip_prefix(growing::EVENTS_QUERY));
    let (content_type, body) = if let Some(events) = events {
        ("text/event-stream", Full::from(growing::stream(events.parse()?)).boxed_unsync())
    } else if head.uri.path() == messages::PATH {
        whole(&messages::response(&reply)?)
    } else if wants_stream() {
        streamed(chat::events(&reply))
    } else {
        whole(&chat::response(&reply))
    };
    Ok(Response::builder().header(CONTENT_TYPE, content_type).body(body)?)
}

pub(super) fn invent_reply(request_bytes: usize) -> Reply {
    let mut writer = Writer::new(NEXT_SEED.fetch_sub(1, Ordering::Relaxed));
    let turn = Turn::invent(&mut writer);
    Reply {
        id: writer.id(),
        input_tokens: request_bytes / BYTES_PER_TOKEN,
        output_tokens: (turn.text.len() + turn.arguments.len()) / BYTES_PER_TOKEN,
        turn,
    }
}

fn whole(json: &Value) -> (&'static str, Body) {
    ("application/json", Full::from(json.to_string()).boxed_unsync())
}

fn streamed(events: Vec<String>) -> (&'static str, Body) {
    let events = stream::iter(events).then(|event| async move {
        // Lets hyper flush, so that each event is a write of its own, as a real model's are.
        tokio::task::yield_now().await;
        Ok(Frame::data(event.into()))
    });
    ("text/event-stream", StreamBody::new(events).boxed_unsync())
}
