//! The streamable HTTP transport.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use tokio::net::TcpListener;
use wakeline_decode::Setup;
use wakeline_decode::mcp::{Ending, Http, Side};
use wakeline_model::Report;
use wakeline_proxy::{Layer, Passage, Relay, Route};

use super::replayed::HttpStandIn;
use super::retry::HttpRetrier;
use crate::recorder::{Decoder, Destination, Recorder};

/// About what the headers of a request or a response take up.
const HEAD_BYTES: usize = 2048;

pub struct Proxy {
    address: SocketAddr,
    relay: Relay,
    recorder: Recorder<News>,
}

pub(crate) enum News {
    Passage(u64, Passage),
    Retry(u64, Box<Report>),
    Stopped,
}

impl Proxy {
    pub async fn start(
        listen: &str,
        routes: Vec<Route>,
        setup: Setup,
        destination: Destination,
    ) -> Result<Self> {
        Route::check_distinct(&routes)?;
        let network = wakeline_engine::network()?;
        let listener = TcpListener::bind(listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {listen}"))?;
        let address = listener.local_addr()?;
        let retrying = Some(destination.courier.retrying().clone()).filter(|it| it.is_on());
        let recorder = Recorder::start(Http::new(setup), destination);
        let feed = recorder.feed();
        let retrier =
            retrying.map(|it| Arc::new(HttpRetrier::new(it, feed.clone())) as Arc<dyn Layer>);
        let stand_in = HttpStandIn::find().map(|it| Arc::new(it) as Arc<dyn Layer>);
        let layers = Vec::from_iter(stand_in.into_iter().chain(retrier));
        let relay = Relay::start(network, listener, routes, layers, move |exchange, passage| {
            let bytes = match &passage {
                Passage::RequestPiece(piece) | Passage::ResponsePiece(piece) => piece.len(),
                Passage::Request(..) | Passage::Response(..) => HEAD_BYTES,
                Passage::Complete | Passage::ClientLeft | Passage::Failed(_) => 0,
            };
            feed.tell(News::Passage(exchange, passage), bytes);
        });
        Ok(Self { address, relay, recorder })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Finishes the open calls, unless `give_up` comes first, and stores everything.
    pub async fn stop(self, give_up: impl Future<Output = ()>) {
        self.relay.shutdown(give_up).await;
        self.recorder.finish(News::Stopped);
    }
}

impl Decoder for Http {
    type News = News;

    fn see(&mut self, news: News, at: Timestamp) -> Vec<Report> {
        let (exchange, passage) = match news {
            News::Passage(exchange, passage) => (exchange, passage),
            News::Retry(exchange, step) => return self.adopt(exchange, *step),
            News::Stopped => return self.close(at),
        };
        match passage {
            Passage::Request(method, url, headers) => {
                self.request(exchange, method, &url, &headers);
                Vec::new()
            }
            Passage::Response(status, headers) => {
                self.response(exchange, status, &headers);
                Vec::new()
            }
            Passage::RequestPiece(piece) => self.push(exchange, Side::Client, &piece, at),
            Passage::ResponsePiece(piece) => self.push(exchange, Side::Server, &piece, at),
            Passage::Complete => self.end(exchange, &Ending::Complete, at),
            Passage::ClientLeft => self.end(exchange, &Ending::ClientLeft, at),
            Passage::Failed(reason) => self.end(exchange, &Ending::Failed(reason), at),
        }
    }

    fn skip(&mut self, cause: &str, at: Timestamp) -> Vec<Report> {
        Self::skip(self, cause, at)
    }
}
