//! The live stream of events, as JSONL or as server-sent events.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, TryStreamExt, stream};
use http::HeaderMap;
use http::header::{ACCEPT, CONTENT_TYPE};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, Sender};
use tokio_util::sync::CancellationToken;
use wakeline_engine::read::{EventFeed, Reader, SessionFilter, Start};

use crate::access::{Caller, header};
use crate::extract::Params;
use crate::refusal::Refusal;
use crate::tenants::Tenant;

/// Events that wait for a slow consumer. The rest waits in the store.
const BACKLOG: usize = 16;
/// Each takes a thread and a connection to the store.
const MOST_STREAMS: usize = 64;

static PLACES: Semaphore = Semaphore::const_new(MOST_STREAMS);

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Wish {
    /// The `cursor` of an event, or `now`.
    after: Option<String>,
    session: Option<String>,
    /// `false` ends the stream with what is stored.
    follow: Option<bool>,
}

/// Streams every step as an event, as it is recorded
#[utoipa::path(
    get,
    path = super::PATH,
    operation_id = "stream_events",
    tag = "events",
    params(Wish),
    responses((status = OK, content((String = "application/jsonl"), (String = "text/event-stream")))),
)]
pub(crate) async fn follow(
    Extension(tenant): Extension<Arc<Tenant>>,
    Extension(caller): Extension<Caller>,
    Extension(closing): Extension<CancellationToken>,
    headers: HeaderMap,
    Params(wish): Params<Wish>,
) -> Result<Response, Refusal> {
    // A browser that connects again repeats its first address, and adds the header.
    let after = header(&headers, "last-event-id").or(wish.after.as_deref());
    let start: Option<Start> = after.map(str::parse).transpose().map_err(Refusal::malformed)?;
    let crowded =
        |_| Refusal::for_now(format!("{MOST_STREAMS} streams of events are open already"));
    let place = PLACES.try_acquire().map_err(crowded)?;
    let open = move || {
        let reader = Reader::open(&tenant.home, &tenant.settings);
        let reader = reader.map_err(|error| Refusal::for_now(format!("{error:#}")))?;
        let names = Vec::from_iter(wish.session.map(Into::into));
        EventFeed::open(reader, names, SessionFilter::default(), start.unwrap_or_default())
            .map_err(Refusal::malformed)
    };
    let feed = tokio::task::spawn_blocking(open).await??;

    let (sender, mut receiver) = mpsc::channel(BACKLOG);
    thread::spawn(move || {
        let _until_it_ends = place;
        if let Err(error) = relay(feed, &sender, wish.follow.unwrap_or(true)) {
            // The response then breaks off, so that it is not taken for whole.
            let _ = sender.blocking_send(Err(error));
        }
    });
    let events = stream::poll_fn(move |context| receiver.poll_recv(context));
    let events = events.take_until(closing.cancelled_owned()).take_until(caller.revocation());
    Ok(if header(&headers, ACCEPT.as_str()).is_some_and(|it| it.contains("text/event-stream")) {
        Sse::new(events.map_ok(server_sent)).keep_alive(KeepAlive::new()).into_response()
    } else {
        let lines = Body::from_stream(events.map_ok(|event| format!("{event}\n")));
        ([(CONTENT_TYPE, "application/jsonl")], lines).into_response()
    })
}

fn relay(mut feed: EventFeed, to: &Sender<Result<Value>>, goes_on: bool) -> Result<()> {
    loop {
        feed.poll(&mut |event| Ok(to.blocking_send(Ok(event))?))?;
        if !goes_on || to.is_closed() {
            return Ok(());
        }
        thread::sleep(EventFeed::INTERVAL);
    }
}

fn server_sent(event: Value) -> Event {
    Event::default().id(event["cursor"].as_str().unwrap_or_default()).data(event.to_string())
}
