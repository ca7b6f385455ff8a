//! Why a request was not taken, in a form that its sender can read.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, StatusCode};
use serde::Serialize;
use tokio::task::JoinError;
use tonic::Code;
use wakeline_decode::DecodeError;
use wakeline_engine::access::TooOften;

use crate::otlp::Encoding;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
    /// In seconds.
    retry_after: Option<u64>,
}

/// `google.rpc.Status`, which OTLP/HTTP sends with every failure.
#[derive(prost::Message, Serialize, utoipa::ToSchema)]
pub(crate) struct Problem {
    /// A status code of gRPC.
    #[prost(int32, tag = "1")]
    code: i32,
    #[prost(string, tag = "2")]
    message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let retry_after = (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1);
        Self { status, message: message.into(), retry_after }
    }

    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause.to_string())
    }

    /// The sender should try again.
    pub(crate) fn for_now(cause: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, cause)
    }

    /// In the encoding of the request that had these headers.
    pub(crate) fn answering(self, request: &HeaderMap) -> Response {
        self.encoded_as(Encoding::of(request).unwrap_or(Encoding::Json))
    }

    fn encoded_as(self, encoding: Encoding) -> Response {
        let code = self.code(matches!(encoding, Encoding::Grpc));
        let Self { status, message, retry_after } = self;
        let body = match encoding {
            Encoding::Grpc => return tonic::Status::new(code, message).into_http(),
            Encoding::Protobuf => Encoding::protobuf(&Problem { code: code.into(), message }),
            Encoding::Json => Json(Problem { code: code.into(), message }).into_response(),
        };
        let wait = retry_after.map(|seconds| [(RETRY_AFTER, HeaderValue::from(seconds))]);
        let scheme = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (status, wait, scheme, body).into_response()
    }

    fn code(&self, is_grpc: bool) -> Code {
        match self.status {
            StatusCode::UNAUTHORIZED => Code::Unauthenticated,
            StatusCode::FORBIDDEN => Code::PermissionDenied,
            // All that can be missing there is a method.
            StatusCode::NOT_FOUND if is_grpc => Code::Unimplemented,
            StatusCode::NOT_FOUND => Code::NotFound,
            StatusCode::METHOD_NOT_ALLOWED | StatusCode::UNSUPPORTED_MEDIA_TYPE => {
                Code::Unimplemented
            }
            StatusCode::CONFLICT => Code::Aborted,
            StatusCode::UNPROCESSABLE_ENTITY => Code::FailedPrecondition,
            StatusCode::PAYLOAD_TOO_LARGE => Code::ResourceExhausted,
            // An exporter would drop its batch on `ResourceExhausted`.
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => Code::Unavailable,
            StatusCode::INTERNAL_SERVER_ERROR => Code::Internal,
            _ => Code::InvalidArgument,
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.encoded_as(Encoding::Json)
    }
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        let status = match error {
            DecodeError::TooLarge { .. } | DecodeError::TooManyValues => {
                StatusCode::PAYLOAD_TOO_LARGE
            }
            DecodeError::UnknownEncoding(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error.to_string())
    }
}

impl From<JoinError> for Refusal {
    fn from(panic: JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string())
    }
}

impl From<TooOften> for Refusal {
    fn from(refusal: TooOften) -> Self {
        let retry_after = Some(refusal.seconds);
        Self { retry_after, ..Self::new(StatusCode::TOO_MANY_REQUESTS, refusal.to_string()) }
    }
}
