//! Speaks HTTP/1.1 and HTTP/2, and so gRPC, on any number of ports.

use std::net::SocketAddr;
use std::pin::pin;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;
use tracing::debug;

use crate::ports::Ports;

const STREAMS: u32 = 16;
const STREAM_WINDOW: u32 = 256 << 10;
/// With less, streams that wait for admission could starve the one that they wait for.
const CONNECTION_WINDOW: u32 = STREAMS * STREAM_WINDOW;

#[derive(Clone, Default)]
pub(crate) struct Connections {
    tasks: TaskTracker,
    closing: CancellationToken,
}

impl Connections {
    /// Handlers can extract the peer's [`ConnectInfo`], the [`Ports`], and a [`CancellationToken`] that tells an
    /// endless response when to end.
    pub(crate) fn accept(&self, mut listener: TcpListener, router: Router) {
        let this = self.clone();
        let router = router.layer(Extension(self.closing.clone()));
        self.tasks.spawn(self.closing.clone().run_until_cancelled_owned(async move {
            loop {
                let (client, peer) = Listener::accept(&mut listener).await;
                this.tasks.spawn(serve(client, peer, router.clone(), this.closing.clone()));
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
}

/// Serves one connection to its end, or until it is idle after closing has begun.
async fn serve(client: TcpStream, peer: SocketAddr, router: Router, closing: CancellationToken) {
    let _ = client.set_nodelay(true);
    let ports =
        Ports { client: peer.port(), server: client.local_addr().map_or(0, |it| it.port()) };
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
