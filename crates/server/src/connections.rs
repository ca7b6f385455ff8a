//! Speaks HTTP/1.1 and HTTP/2, and so gRPC, on any number of ports.

use std::net::SocketAddr;
use std::pin::pin;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;
use tracing::debug;
use wakeline_engine::Tls;

use crate::ports::Ports;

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
    let service = TowerToHyperService::new(service);
    let builder = builder();
    let mut connection = pin!(builder.serve_connection(TokioIo::new(client), service));
    let outcome = match closing.run_until_cancelled(connection.as_mut()).await {
        Some(outcome) => outcome,
        None => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        debug!(%error, "a client's connection broke");
    }
}

fn builder() -> auto::Builder<TokioExecutor> {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder
        .http2()
        .max_concurrent_streams(STREAMS)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW);
    builder
}
