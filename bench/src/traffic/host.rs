//! The scripted model at a provider's own address, with TLS and HTTP/2, and a large file beside it.

use std::convert::Infallible;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, iter, thread};

use anyhow::Result;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{Request, Response};
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::Barrier;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use wakeline_e2e::Sandbox;

use super::text::Writer;
use super::upstream::{Body, invent_reply};
use super::{Tally, chat};

/// No live reply starts before this many are open.
pub(crate) const STREAMS: usize = 100;
/// Between two events of a live reply.
pub(crate) const PACE: Duration = Duration::from_millis(20);

const NAME: &str = "api.openai.com";
const REPLY_BYTES: usize = 4000;
const OUTPUT_TOKENS: usize = 1000;

pub(crate) struct ModelHost {
    sandbox: Sandbox,
    certificate: PathBuf,
}

impl ModelHost {
    /// Serves on a thread of its own until the process ends.
    pub(crate) fn start() -> Result<Self> {
        let identity = rcgen::generate_simple_self_signed([NAME.to_owned()])?;
        let sandbox = Sandbox::try_new()?;
        let certificate = sandbox.scratch().join("certificate.pem");
        fs::write(&certificate, identity.cert.pem())?;

        #[allow(
            deprecated,
            reason = "ring lacks post-quantum algorithms, which nothing here needs"
        )]
        let mut config = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.into()], identity.signing_key.into())?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];

        let listener = std::net::TcpListener::bind("127.0.0.1:443")?;
        listener.set_nonblocking(true)?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        thread::spawn(move || {
            let Err(error) = runtime.block_on(listen(listener, Arc::new(config).into()));
            eprintln!("the model's host stopped: {error}");
        });
        Ok(Self { sandbox, certificate })
    }

    /// A sandboxed command that trusts this host.
    pub(crate) fn client(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("SSL_CERT_FILE", &self.certificate);
        command
    }

    /// Writes a request's body to a file, for a client to send.
    pub(crate) fn request(&self, bytes: usize) -> Result<PathBuf> {
        let file = self.sandbox.scratch().join("request.json");
        fs::write(&file, chat::opening(bytes))?;
        Ok(file)
    }
}

/// A pattern that curl expands to one URL for each of the [`STREAMS`].
pub(crate) fn live_urls() -> String {
    format!("https://{NAME}{}?live=[1-{STREAMS}]", chat::PATH)
}

pub(crate) fn download_url(megabytes: usize) -> String {
    format!("https://{NAME}/download/{megabytes}")
}

/// What so many calls are billed.
pub(crate) fn tally(calls: usize) -> Tally {
    let output_tokens = (calls * OUTPUT_TOKENS) as u64;
    Tally { requests: calls as u64, output_tokens, ..Tally::default() }
}

async fn listen(listener: std::net::TcpListener, tls: TlsAcceptor) -> Result<Infallible> {
    let (listener, together) = (TcpListener::from_std(listener)?, Arc::new(Barrier::new(STREAMS)));
    loop {
        tokio::spawn(serve(listener.accept().await?.0, tls.clone(), Arc::clone(&together)));
    }
}

async fn serve(socket: TcpStream, tls: TlsAcceptor, together: Arc<Barrier>) -> Result<()> {
    socket.set_nodelay(true)?;
    let connection = TokioIo::new(tls.accept(socket).await?);
    let service = service_fn(|request| answer(request, Arc::clone(&together)));
    let builder = auto::Builder::new(TokioExecutor::new());
    builder.serve_connection(connection, service).await.map_err(anyhow::Error::from_boxed)
}

async fn answer(request: Request<Incoming>, together: Arc<Barrier>) -> Result<Response<Body>> {
    let (head, body) = request.into_parts();
    if let Some(megabytes) = head.uri.path().strip_prefix("/download/") {
        let megabytes = iter::repeat_n(Bytes::from(vec![b'x'; 1_000_000]), megabytes.parse()?);
        let frames = stream::iter(megabytes).map(|megabyte| Ok(Frame::data(megabyte)));
        return Ok(Response::new(StreamBody::new(frames).boxed_unsync()));
    }
    let events = long_reply(body.collect().await?.to_bytes().len());
    let body = if head.uri.query().is_some() {
        together.wait().await;
        paced(events)
    } else {
        Full::from(events.concat()).boxed_unsync()
    };
    Ok(Response::builder().header(CONTENT_TYPE, "text/event-stream").body(body)?)
}

fn long_reply(request_bytes: usize) -> Vec<String> {
    let mut reply = invent_reply(request_bytes);
    reply.turn.text = Writer::new(1).prose(REPLY_BYTES);
    reply.output_tokens = OUTPUT_TOKENS;
    chat::events(&reply)
}

fn paced(events: Vec<String>) -> Body {
    let events = stream::iter(events).then(|event| async move {
        sleep(PACE).await;
        Ok(Frame::data(event.into()))
    });
    StreamBody::new(events).boxed_unsync()
}
