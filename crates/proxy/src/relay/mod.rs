//! A reverse proxy for protocols whose streams stay open, such as MCP's. Where the tap hands over
//! an exchange once it has ended, this tells of each piece as it passes.

mod tee;
mod until;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, Method, StatusCode, Uri};
use http_body_util::BodyExt;
use tokio::net::TcpListener;

use self::tee::{Sink, Witness};
use self::until::Until;
use crate::body::{Body, Request, Response, error_response};
use crate::entrance::find_route;
use crate::layers::{Layer, Upstream, bad_gateway, stack, unwatched};
use crate::network::bare_host;
use crate::server::{self, Handler};
use crate::tasks::Tasks;
use crate::{Network, Route};

pub struct Relay(Tasks);

/// Each exchange begins with `Request`, and has one of the last three as its last.
#[derive(Debug)]
pub enum Passage {
    /// With the upstream's URL.
    Request(Method, Uri, HeaderMap),
    RequestPiece(Bytes),
    Response(StatusCode, HeaderMap),
    ResponsePiece(Bytes),
    Complete,
    ClientLeft,
    /// The upstream could not be reached, or broke off.
    Failed(String),
}

/// Among a request's extensions, for the layers.
#[derive(Debug, Clone, Copy)]
pub struct ExchangeNumber(pub u64);

struct Forwarder {
    routes: Vec<Route>,
    is_local: bool,
    upstream: Arc<dyn Upstream>,
    sink: Sink,
    exchanges: AtomicU64,
    tasks: Tasks,
}

impl Relay {
    /// Serves in the background. A route's URL is one endpoint: see [`Route::endpoint_path`].
    ///
    /// `sink` gets each exchange's number and passages. It must not block. What `layers` do to a
    /// response, it is told as the upstream's doing.
    pub fn start(
        network: Network,
        listener: TcpListener,
        routes: Vec<Route>,
        layers: Vec<Arc<dyn Layer>>,
        sink: impl Fn(u64, Passage) + Send + Sync + 'static,
    ) -> Self {
        let tasks = Tasks::default();
        let forwarder = Forwarder {
            routes,
            is_local: listener.local_addr().is_ok_and(|address| address.ip().is_loopback()),
            upstream: stack(layers, unwatched(network, tasks.clone())),
            sink: Arc::new(sink),
            exchanges: AtomicU64::new(0),
            tasks: tasks.clone(),
        };
        server::listen(listener, None, forwarder, &tasks);
        Self(tasks)
    }

    /// Stops accepting, and ends the answers to `GET`s, and lets other exchanges finish until
    /// `give_up` resolves.
    pub async fn shutdown(self, give_up: impl Future<Output = ()>) {
        self.0.shutdown(give_up).await;
    }
}

impl Handler for Forwarder {
    async fn handle(&self, mut request: Request) -> Response {
        if self.is_local && is_from_foreign_page(request.headers()) {
            let advice = "a web page must address this proxy as localhost, or by its IP address";
            return error_response(StatusCode::FORBIDDEN, advice);
        }
        let route = match find_route(&self.routes, &request) {
            Ok(route) => route,
            Err(own_answer) => return *own_answer,
        };
        if let Err(error) = route.readdress_to_endpoint(&mut request) {
            return error_response(StatusCode::BAD_REQUEST, &error.to_string());
        }
        let number = self.exchanges.fetch_add(1, Ordering::Relaxed);
        request.extensions_mut().insert(ExchangeNumber(number));
        let witness = Witness::new(number, &self.sink);
        let is_listening = request.method() == Method::GET;
        match self.upstream.send(witness.watch_request(request)).await {
            Ok(response) if is_listening => {
                witness.watch_response(response).map(|body| self.until_closing(body))
            }
            Ok(response) => witness.watch_response(response),
            Err(error) => {
                witness.note_failure(&error);
                bad_gateway(&error)
            }
        }
    }
}

impl Forwarder {
    /// A stream that a client only listens to has no end that shutdown could wait for.
    fn until_closing(&self, body: Body) -> Body {
        Until { body, end: Box::pin(self.tasks.closing()) }.boxed()
    }
}

/// A page can make its own name resolve to loopback. Local servers see through that by the `Host`
/// header, which the relay replaces, so it has to look in their place.
fn is_from_foreign_page(headers: &HeaderMap) -> bool {
    let is_local = |host: &str| {
        let host = host.to_ascii_lowercase();
        host.rsplit('.').next() == Some("localhost") || bare_host(&host).parse::<IpAddr>().is_ok()
    };
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    headers.contains_key(ORIGIN) && !host.is_some_and(|it| is_local(it.host()))
}
