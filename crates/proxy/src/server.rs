//! Speaks HTTP/1.1 and HTTP/2 to clients.

use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Incoming, SizeHint};
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto;
use tokio::net::{TcpListener, TcpStream};
use tracing::debug;

use crate::Tls;
use crate::body::{NextFrame, Request, Response, boxed};
use crate::coalesce::Coalesce;
use crate::error::{BoxError, describe};
use crate::network::{Io, MAX_HEADER_BYTES};
use crate::tasks::Tasks;

const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(50);

pub(crate) trait Handler: Send + Sync + 'static {
    fn handle(&self, request: Request) -> impl Future<Output = Response> + Send;
}

pub(crate) fn listen(
    listener: TcpListener,
    tls: Option<Tls>,
    handler: impl Handler,
    tasks: &Tasks,
) {
    let (handler, own) = (Arc::new(handler), tasks.clone());
    tasks.spawn(async move {
        while let Some(client) = own.until_closing(accept(&listener)).await {
            match tls.clone() {
                Some(tls) => own.spawn(serve_tls(tls, client, handler.clone(), own.clone())),
                None => own.spawn(serve(client, handler.clone(), own.clone())),
            }
        }
    });
}

async fn serve_tls(tls: Tls, client: TcpStream, handler: Arc<impl Handler>, tasks: Tasks) {
    if let Some(client) = tasks.until_closing(tls.accept(client)).await.flatten() {
        serve(client, handler, tasks).await;
    }
}

/// Outlasts errors: a process that has run out of descriptors gets some back as exchanges end.
async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        let accepted = listener.accept().await;
        match accepted.and_then(|(client, _)| client.set_nodelay(true).map(|()| client)) {
            Ok(client) => return client,
            Err(error) => debug!(%error, "cannot accept a connection"),
        }
        tokio::time::sleep(PAUSE_AFTER_ACCEPT_ERROR).await;
    }
}

/// Serves one connection to its end, or until it is idle after shutdown has begun.
pub(crate) async fn serve(client: impl Io, handler: Arc<impl Handler>, tasks: Tasks) {
    let service = service_fn(move |request: http::Request<Incoming>| {
        let handler = handler.clone();
        async move {
            let response = handler.handle(request.map(boxed)).await;
            Ok::<_, Infallible>(
                response.map(|body| FlushBeforeError { body: Coalesce::new(body), error: None }),
            )
        }
    });
    let builder = builder(tasks.clone());
    let connection = builder.serve_connection_with_upgrades(TokioIo::new(client), service);
    let mut connection = pin!(connection);
    let outcome = match tasks.until_closing(connection.as_mut()).await {
        Some(outcome) => outcome,
        None => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        debug!(error = describe(&*error), "a client's connection broke");
    }
}

fn builder(tasks: Tasks) -> auto::Builder<Tasks> {
    let mut builder = auto::Builder::new(tasks);
    builder.http1().auto_date_header(false).preserve_header_case(true).header_read_timeout(None);
    builder.http2().auto_date_header(false).max_header_list_size(MAX_HEADER_BYTES);
    builder
}

/// hyper discards what it has not yet written when a body fails. Holding the error back for one
/// turn lets the upstream's last words, often the reason, reach the client before the break.
struct FlushBeforeError {
    body: Coalesce,
    error: Option<BoxError>,
}

impl hyper::body::Body for FlushBeforeError {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<NextFrame> {
        if let Some(error) = self.error.take() {
            return Poll::Ready(Some(Err(error)));
        }
        match ready!(Pin::new(&mut self.body).poll_frame(cx)) {
            Some(Err(error)) => {
                self.error = Some(error);
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            next => Poll::Ready(next),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.error.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
