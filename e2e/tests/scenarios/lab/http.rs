//! A client for servers on the scenario's loopback.

use std::error::Error;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::http::request::Builder;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;

/// The answer's body, which must be a success's.
pub(crate) fn fetch(request: Builder, body: String) -> String {
    let (status, body) = send(request, body);
    assert!(status.is_success(), "{status}: {body}");
    body
}

pub(crate) fn send(request: Builder, body: String) -> (StatusCode, String) {
    try_send(request, body).unwrap()
}

/// For a server that may be down.
pub(crate) fn try_send(
    request: Builder,
    body: String,
) -> Result<(StatusCode, String), Box<dyn Error>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let client = Client::builder(TokioExecutor::new()).build_http();
        let request = request.body(Full::<Bytes>::from(body)).unwrap();
        let (head, body) = client.request(request).await?.into_parts();
        let body = String::from_utf8(body.collect().await?.to_bytes().into())?;
        Ok((head.status, body))
    })
}
