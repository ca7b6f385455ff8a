//! Carries requests to the [`Desk`] and its answers back.

use std::convert::Infallible;
use std::io::Write;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::stream;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Empty, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use wakeline_e2e::MODEL_HOSTS;

use super::apis::Answer;
use super::{Desk, Request, Route};

type Body = BoxBody<Bytes, Infallible>;

trait Connection: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Connection for T {}

/// One way in to the desk.
#[derive(Clone)]
pub(super) struct Server {
    pub(super) route: Route,
    pub(super) tls: TlsAcceptor,
    pub(super) desk: Arc<Mutex<Desk>>,
}

impl Server {
    pub(super) async fn listen(self, listener: TcpListener) {
        while let Ok((socket, _)) = listener.accept().await {
            let server = self.clone();
            match self.route {
                Route::Direct => tokio::spawn(server.serve_tls(socket)),
                Route::BaseUrl => tokio::spawn(server.serve_http(socket)),
                Route::Proxy => tokio::spawn(server.serve_proxy(socket)),
            };
        }
    }

    async fn serve_proxy(self, socket: TcpStream) {
        let service = service_fn(async |request| Ok::<_, Infallible>(self.tunnel(request)));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(socket), service);
        // Here and below: agents exit without closing their connections properly.
        let _ = connection.with_upgrades().await;
    }

    /// A tunnel ends right at the desk, which so learns that the proxy was used.
    fn tunnel(&self, request: hyper::Request<Incoming>) -> Response<Empty<Bytes>> {
        let mut response = Response::default();
        if request.uri().host().is_some_and(|host| MODEL_HOSTS.contains(&host)) {
            let (server, upgrade) = (self.clone(), hyper::upgrade::on(request));
            tokio::spawn(async { server.serve_tls(TokioIo::new(upgrade.await.unwrap())).await });
        } else {
            *response.status_mut() = StatusCode::BAD_GATEWAY;
        }
        response
    }

    async fn serve_tls(self, connection: impl Connection) {
        match self.tls.accept(connection).await {
            Ok(connection) => self.serve_http(connection).await,
            Err(error) => eprintln!("provider: a handshake failed: {error}"),
        }
    }

    async fn serve_http(self, connection: impl Connection) {
        let service = service_fn(|request| self.clone().respond(request));
        let builder = auto::Builder::new(TokioExecutor::new());
        let _ = builder.serve_connection(TokioIo::new(connection), service).await;
    }

    async fn respond(self, request: hyper::Request<Incoming>) -> hyper::Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let request = Request::new(self.route, &head, &body.collect().await?.to_bytes());
        let answers_in_kind = request.header("content-encoding") == Some("gzip");
        let response = response(&self.desk.lock().unwrap().answer(request));
        Ok(if answers_in_kind { gzipped(response).await } else { response })
    }
}

fn response(answer: &Answer) -> Response<Body> {
    let whole = || Full::from(answer.to_string()).boxed();
    let (status, content_type, body) = match answer {
        Answer::Whole(_) => (StatusCode::OK, "application/json", whole()),
        Answer::Refusal(status) | Answer::Error(status, _) => {
            (*status, "application/json", whole())
        }
        Answer::Malformed(_) => (StatusCode::BAD_REQUEST, "application/json", whole()),
        Answer::Events(events) => (StatusCode::OK, "text/event-stream", frames(events.clone())),
    };
    Response::builder().status(status).header(CONTENT_TYPE, content_type).body(body).unwrap()
}

async fn gzipped(response: Response<Body>) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&body.collect().await.unwrap().to_bytes()).unwrap();
    head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    Response::from_parts(head, Full::from(encoder.finish().unwrap()).boxed())
}

fn frames(events: Vec<String>) -> Body {
    let frames = events.into_iter().map(|event| Ok(Frame::data(event.into())));
    StreamBody::new(stream::iter(frames)).boxed()
}
