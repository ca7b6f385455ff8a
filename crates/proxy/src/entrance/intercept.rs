//! The forward proxy.

use std::io;
use std::sync::Arc;

use http::header::HOST;
use http::uri::{self, Scheme};
use http::{HeaderValue, Method, StatusCode, Uri};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;
use tracing::debug;

use super::tls::HANDSHAKE_RECORD;
use super::{Authority, Diversion, HostList, Sightings};
use crate::Network;
use crate::body::{Request, Response, error_response};
use crate::error::BoxError;
use crate::layers::{Stacks, bad_gateway};
use crate::network::{Io, default_port};
use crate::server::{self, Handler};
use crate::tasks::Tasks;

pub(crate) struct Interceptor {
    pub(crate) authority: Arc<Authority>,
    pub(crate) hosts: HostList,
    pub(crate) diversions: Arc<[Diversion]>,
    pub(crate) network: Network,
    pub(crate) stacks: Stacks,
    pub(crate) sightings: Arc<Sightings>,
    pub(crate) tasks: Tasks,
}

impl Handler for Interceptor {
    async fn handle(&self, request: Request) -> Response {
        let Some(origin) = Origin::of(&request) else {
            let advice = "this port is for HTTPS_PROXY, and cannot be used as a base URL";
            return error_response(StatusCode::BAD_REQUEST, advice);
        };
        let is_listed = self.hosts.contains(&origin.host, origin.port);
        if !is_listed {
            self.sightings.tunnelled.note(&origin.authority());
        }
        match (request.method() == Method::CONNECT, is_listed) {
            (true, true) => self.open(request, origin),
            (true, false) => {
                self.tunnel(request, &origin).await.unwrap_or_else(|e| bad_gateway(&e))
            }
            (false, true) => self.stacks.watched.answer(request).await,
            (false, false) => self.stacks.unwatched.answer(request).await,
        }
    }
}

impl Interceptor {
    /// Agrees only once the far end has answered, so that the client learns of a failure.
    async fn tunnel(&self, request: Request, origin: &Origin) -> Result<Response, BoxError> {
        let far_end = self.network.tunnel(&origin.url("/")?).await?;
        self.tasks.splice(hyper::upgrade::on(request), far_end);
        Ok(Response::default())
    }

    /// Agrees to a tunnel, and takes the place of its far end.
    fn open(&self, request: Request, origin: Origin) -> Response {
        let (stacks, sightings) = (self.stacks.clone(), self.sightings.clone());
        let mut stand_in =
            StandIn { origin, diversions: self.diversions.clone(), stacks, sightings };
        let (authority, tasks) = (self.authority.clone(), self.tasks.clone());
        let client = hyper::upgrade::on(request);
        self.tasks.spawn(async move {
            match tasks.until_closing(stand_in.greet(client, &authority)).await {
                Some(Ok(client)) => server::serve(client, Arc::new(stand_in), tasks).await,
                Some(Err(error)) => debug!(%error, "cannot open a tunnel"),
                None => {}
            }
        });
        Response::default()
    }
}

/// Answers the requests inside one tunnel to a listed host.
struct StandIn {
    origin: Origin,
    diversions: Arc<[Diversion]>,
    stacks: Stacks,
    sightings: Arc<Sightings>,
}

impl StandIn {
    /// Takes TLS off the tunnel, if it has any: Node's proxy agents tunnel plain HTTP too.
    async fn greet(&mut self, client: OnUpgrade, ca: &Authority) -> io::Result<impl Io + use<>> {
        let mut client = BufReader::new(TokioIo::new(client.await.map_err(io::Error::other)?));
        if client.fill_buf().await?.first() != Some(&HANDSHAKE_RECORD) {
            self.origin.scheme = Scheme::HTTP;
            return Ok(Either::Left(client));
        }
        self.sightings.greeted.note(&self.origin.authority());
        let config = ca.server_config(&self.origin.host).map_err(io::Error::other)?;
        Ok(Either::Right(TlsAcceptor::from(config).accept(client).await?))
    }

    /// The tunnel decides where a request goes. `Host` stays the client's, as it may be signed.
    fn readdress(&self, request: &mut Request) -> Result<(), http::Error> {
        if let Some(authority) = request.uri().authority() {
            let host = HeaderValue::from_str(authority.as_str())?;
            request.headers_mut().entry(HOST).or_insert(host);
        }
        let path = request.uri().path_and_query().map_or("/", uri::PathAndQuery::as_str);
        *request.uri_mut() = self.origin.url(path)?;
        self.diversions.iter().try_for_each(|diversion| diversion.apply(request))
    }
}

impl Handler for StandIn {
    async fn handle(&self, mut request: Request) -> Response {
        self.sightings.requested.note(&self.origin.authority());
        match self.readdress(&mut request) {
            Ok(()) => self.stacks.watched.answer(request).await,
            Err(error) => error_response(StatusCode::BAD_REQUEST, &error.to_string()),
        }
    }
}

struct Origin {
    scheme: Scheme,
    host: String,
    port: u16,
}

impl Origin {
    /// `None` if the request names no host, as it would for a server that is no proxy.
    fn of(request: &Request) -> Option<Self> {
        let url = request.uri();
        // CONNECT names no scheme.
        let scheme = url.scheme().cloned().unwrap_or(Scheme::HTTPS);
        let port = url.port_u16().unwrap_or(default_port(&scheme));
        Some(Self { scheme, host: url.host()?.to_owned(), port })
    }

    fn authority(&self) -> String {
        match self.port == default_port(&self.scheme) {
            true => self.host.clone(),
            false => format!("{}:{}", self.host, self.port),
        }
    }

    fn url(&self, path: &str) -> Result<Uri, http::Error> {
        let origin = Uri::builder().scheme(self.scheme.clone()).authority(self.authority());
        origin.path_and_query(path).build()
    }
}
