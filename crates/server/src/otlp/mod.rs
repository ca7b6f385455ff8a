//! OTLP's three signals, over HTTP and gRPC.

mod encoding;
mod grpc;

use std::iter;
use std::sync::Arc;

use axum::extract::Request;
use axum::response::Response;
use axum::routing::post;
use axum::{Extension, Router};
use http::{HeaderMap, StatusCode};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTracePartialSuccess;
use wakeline_decode::otlp::{self, Decoded, Signal};

pub(crate) use self::encoding::Encoding;
use crate::receiver::Receiver;
use crate::refusal::Refusal;

/// Each signal's name in HTTP paths, and its gRPC service.
const SIGNALS: [(Signal, &str, &str); 3] = [
    (Signal::Traces, "traces", "trace.v1.TraceService"),
    (Signal::Logs, "logs", "logs.v1.LogsService"),
    (Signal::Metrics, "metrics", "metrics.v1.MetricsService"),
];

pub(crate) fn routes() -> Router {
    let mut router = Router::new();
    for (signal, name, service) in SIGNALS {
        let handler = post(move |Extension(receiver), request| export(receiver, signal, request));
        for path in [
            format!("/v1/{name}"),
            format!("/api/public/otel/v1/{name}"), // Langfuse's
            format!("/opentelemetry.proto.collector.{service}/Export"),
        ] {
            router = router.route(&path, handler.clone());
        }
    }
    router
}

async fn export(receiver: Arc<Receiver>, signal: Signal, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let Some(encoding) = Encoding::of(&head.headers) else {
        let message = "the Content-Type must be application/x-protobuf or application/json";
        return Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message).answering(&head.headers);
    };
    let headers = head.headers.clone();
    let taken = receiver.take(body, move |receiver, body| {
        let mut left_out = Decoded::default();
        receiver.store(decode(receiver, signal, encoding, &headers, body)?.map(|part| {
            left_out.rejected.append(part.rejected);
            left_out.truncated += part.truncated;
            part.reports
        }))?;
        Ok(shortfall(&left_out))
    });
    match taken.await {
        Ok(shortfall) => {
            shortfall.iter().for_each(|it| receiver.warnings.about(&it.error_message));
            encoding.success(signal, shortfall)
        }
        Err(refusal) => refusal.answering(&head.headers),
    }
}

fn decode(
    receiver: &Receiver,
    signal: Signal,
    encoding: Encoding,
    headers: &HeaderMap,
    body: Vec<u8>,
) -> Result<Box<dyn Iterator<Item = Decoded>>, Refusal> {
    let message = match encoding {
        // They repeat what spans and events say, so they would count it twice.
        _ if signal == Signal::Metrics => return Ok(Box::new(iter::empty())),
        Encoding::Json => {
            return Ok(Box::new(iter::once(otlp::from_json(&receiver.unpack(headers, body)?)?)));
        }
        Encoding::Protobuf => receiver.unpack(headers, body)?,
        Encoding::Grpc => {
            let (headers, message) = grpc::message(headers, body)?;
            receiver.unpack(&headers, message)?
        }
    };
    Ok(Box::new(otlp::from_protobuf(signal, message.into())?))
}

/// What was not stored whole. With nothing rejected, OTLP takes the message for a warning.
fn shortfall(Decoded { rejected, truncated, .. }: &Decoded) -> Option<ExportTracePartialSuccess> {
    let error_message = match rejected.first() {
        Some(cause) => format!("rejected a record: {cause}"),
        None if *truncated > 0 => format!("cut short {truncated} of a request's values"),
        None => return None,
    };
    Some(ExportTracePartialSuccess { rejected_spans: rejected.total() as i64, error_message })
}

/// The message of a request, if that is a call of gRPC, for fuzzing.
pub fn grpc_message(headers: &HeaderMap, body: &[u8]) -> Option<Vec<u8>> {
    let Encoding::Grpc = Encoding::of(headers)? else { return None };
    grpc::message(headers, body.to_vec()).ok().map(|(_, message)| message)
}
