//! Makes the call, and notes what a tap would.

use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full};
use jiff::Timestamp;
use wakeline_model::{Arrival, CapturedRequest, CapturedResponse, Ending, Exchange};
use wakeline_proxy::{BoxError, Network, Request, Upstream, boxed};

pub(super) async fn make(
    network: &Network,
    request: CapturedRequest,
    give_up: impl Future<Output = ()>,
) -> Exchange {
    let (started_at, start, mut response) = (Timestamp::now(), Instant::now(), None);
    let ending = tokio::select! {
        received = receive(network, &request, &mut response, || start.elapsed()) => match received {
            Ok(()) => Ending::Complete,
            Err(error) => Ending::UpstreamFailed(error.to_string()),
        },
        () = give_up => Ending::ClientClosed,
    };
    Exchange { started_at, duration: start.elapsed(), request, response, ending }
}

/// What has come stays in `response`, however this ends.
async fn receive(
    network: &Network,
    request: &CapturedRequest,
    response: &mut Option<CapturedResponse>,
    elapsed: impl Fn() -> Duration,
) -> Result<(), BoxError> {
    let (head, mut frames) = network.send(outgoing(request.clone())).await?.into_parts();
    let (status, headers, body, arrivals) = (head.status, head.headers, Vec::new(), Vec::new());
    let response = response.insert(CapturedResponse { status, headers, body, arrivals });
    while let Some(frame) = frames.frame().await {
        if let Some(bytes) = frame?.data_ref() {
            response.body.extend_from_slice(bytes);
            response.arrivals.push(Arrival { end: response.body.len(), after: elapsed() });
        }
    }
    Ok(())
}

fn outgoing(CapturedRequest { method, url, headers, body }: CapturedRequest) -> Request {
    let mut request = Request::new(boxed(Full::from(body)));
    (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) = (method, url, headers);
    request
}
