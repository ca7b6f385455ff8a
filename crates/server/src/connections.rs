//! Speaks HTTP/1.1 and HTTP/2, and so gRPC, on any number of ports.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use http::Request;
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;
use tracing::debug;
use wakeline_engine::Tls;

use crate::ports::Ports;

/// For a request's head, from when the connection is open or idle. Load balancers keep theirs for
/// a minute, and should be the first to close.
const HEAD_PATIENCE: Duration = Duration::from_secs(75);
const STREAMS: u32 = 16;
const STREAM_WINDOW: u32 = 256 << 10;
/// With less, streams that wait for admission could starve the one that they wait for.
const CONNECTION_WINDOW: u32 = STREAMS * STREAM_WINDOW;

#[derive(Clone, Default)]
pub(crate) struct Connections {
    tasks: TaskTracker,
    closing: CancellationToken,
    tls: Option<Tls>,
}

impl Connections {
    pub(crate) fn new(tls: Option<Tls>) -> Self {
        Self { tls, ..Self::default() }
    }

    /// Handlers can extract the peer's [`ConnectInfo`], the [`Ports`], and a [`CancellationToken`]
    /// that tells an endless response when to end.
    pub(crate) fn accept(&self, mut listener: TcpListener, router: Router) {
        let this = self.clone();
        let router = router.layer(Extension(self.closing.clone()));
        self.tasks.spawn(self.closing.clone().run_until_cancelled_owned(async move {
            loop {
                let (client, peer) = Listener::accept(&mut listener).await;
                this.tasks.spawn(this.clone().greet(client, peer, router.clone()));
            }
        }));
    }

    pub(crate) async fn close(&self, give_up: impl Future<Output = ()>) {
        self.closing.cancel();
        self.tasks.close();
        tokio::select! {
            () = self.tasks.wait() => {}
            () = give_up => {}
        }
    }

    async fn greet(self, client: TcpStream, peer: SocketAddr, router: Router) {
        let _ = client.set_nodelay(true);
        let server = client.local_addr().map_or(0, |it| it.port());
        let ends = (peer, Ports { client: peer.port(), server });
        let Some(tls) = self.tls else { return serve(client, ends, router, self.closing).await };
        if let Some(client) = self.closing.run_until_cancelled(tls.accept(client)).await.flatten() {
            serve(client, ends, router, self.closing).await;
        }
    }
}

/// Serves one connection to its end, or until it is idle after closing has begun.
async fn serve(
    client: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    (peer, ports): (SocketAddr, Ports),
    router: Router,
    closing: CancellationToken,
) {
    let service = (Extension(ConnectInfo(peer)), Extension(ports)).layer(router);
    let (service, asked) = (TowerToHyperService::new(service), CancellationToken::new());
    let silence = stays_silent(asked.clone());
    let service = service_fn(move |request: Request<Incoming>| {
        asked.cancel();
        service.call(request)
    });
    let builder = builder();
    let mut connection = pin!(builder.serve_connection(TokioIo::new(client), service));
    let outcome = tokio::select! {
        biased;
        outcome = connection.as_mut() => outcome,
        true = silence => return,
        () = closing.cancelled() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        debug!(%error, "a client's connection broke");
    }
}

/// hyper's own timeout starts only once the first bytes have shown that the client speaks HTTP/1.1.
async fn stays_silent(asked: CancellationToken) -> bool {
    timeout(HEAD_PATIENCE, asked.cancelled()).await.is_err()
}

fn builder() -> auto::Builder<TokioExecutor> {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE);
    builder
        .http2()
        .max_concurrent_streams(STREAMS)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW);
    builder
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
    use tokio::time::sleep;

    use super::*;

    /// All that a client gets who sends this and then waits.
    async fn answer_to(sent: &str) -> String {
        let (mut client, server) = duplex(1 << 10);
        let ends = (SocketAddr::from(([127, 0, 0, 1], 1)), Ports { client: 1, server: 2 });
        let router = Router::new().route("/slow", get(|| sleep(2 * HEAD_PATIENCE)));
        tokio::spawn(serve(server, ends, router, CancellationToken::new()));
        client.write_all(sent.as_bytes()).await.unwrap();
        let mut answer = String::new();
        timeout(10 * HEAD_PATIENCE, client.read_to_string(&mut answer)).await.unwrap().unwrap();
        answer
    }

    #[tokio::test(start_paused = true)]
    async fn a_head_that_never_comes_is_given_up_and_a_slow_answer_is_not() {
        for sent in ["", "PRI * HT", "GET /slow HTTP/1.1\r\nHost: "] {
            assert!(!answer_to(sent).await.contains("200 OK"), "{sent}");
        }
        let one_and_a_half = "GET /slow HTTP/1.1\r\nHost: here\r\n\r\nGET /slow HT";
        assert_eq!(answer_to(one_and_a_half).await.matches("200 OK").count(), 1);
    }
}
