//! A `wakeline serve`, and a client for it.

use bytes::Bytes;
use http::{HeaderMap, Method, Request};
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::Value;

use super::{Process, User};

pub(crate) const JSON: (&str, &str) = ("content-type", "application/json");
pub(crate) const GRPC: (&str, &str) = ("content-type", "application/grpc");
pub(crate) const TRACE_SERVICE: &str =
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) url: String,
    pub(crate) token: String,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    /// With the trailers.
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
}

impl User {
    pub(crate) fn serve(&self, flags: &[&str]) -> Server {
        let arguments = [&["serve", "--listen", "127.0.0.1:0", "--no-otlp-ports"], flags].concat();
        let mut process = Process::start(self.command(&arguments));
        let link = process.wait_for_notice("?token=");
        let (url, token) = link.trim_start_matches("Open ").split_once("/?token=").unwrap();
        Server { url: url.to_owned(), token: token.to_owned(), process }
    }
}

impl Server {
    pub(crate) fn get(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        request(Method::GET, &format!("{}{path}", self.url), headers, Vec::new())
    }

    pub(crate) fn post(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) -> Reply {
        request(Method::POST, &format!("{}{path}", self.url), headers, body.into())
    }

    /// Returns all that the process had to say.
    pub(crate) fn stop(self) -> String {
        self.process.signal(rustix::process::Signal::TERM);
        let (code, said) = self.process.finish();
        assert_eq!(code, Some(0), "{said}");
        said
    }
}

impl Reply {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub(crate) fn says(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.body).contains(text)
    }
}

pub(crate) fn request(method: Method, url: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Reply {
    let request = Request::builder().method(method).uri(url);
    let request = headers.iter().fold(request, |request, (name, it)| request.header(*name, *it));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut client = Client::builder(TokioExecutor::new());
        let client = client.http2_only(headers.contains(&GRPC)).build_http();
        let response = client.request(request.body(Full::<Bytes>::from(body)).unwrap()).await;
        let (mut head, body) = response.unwrap().into_parts();
        let body = body.collect().await.unwrap();
        head.headers.extend(body.trailers().cloned().unwrap_or_default());
        Reply { status: head.status.as_u16(), headers: head.headers, body: body.to_bytes() }
    })
}
