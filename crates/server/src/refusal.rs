//! Why a request was not taken, in a form that its sender can read.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, StatusCode};
use serde::Serialize;
use tonic::Code;
use wakeline_decode::DecodeError;

use crate::otlp::Encoding;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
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
        Self { status, message: message.into() }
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
        let (code, Self { status, message }) = (self.code(), self);
        let body = match encoding {
            Encoding::Grpc => return tonic::Status::new(code, message).into_http(),
            Encoding::Protobuf => Encoding::protobuf(&Problem { code: code.into(), message }),
            Encoding::Json => Json(Problem { code: code.into(), message }).into_response(),
        };
        let advice = match status {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        let advice = advice.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (status, advice, body).into_response()
    }

    fn code(&self) -> Code {
        match self.status {
            StatusCode::UNAUTHORIZED => Code::Unauthenticated,
            StatusCode::FORBIDDEN => Code::PermissionDenied,
            StatusCode::NOT_FOUND | StatusCode::UNSUPPORTED_MEDIA_TYPE => Code::Unimplemented,
            StatusCode::CONFLICT => Code::Aborted,
            StatusCode::UNPROCESSABLE_ENTITY => Code::FailedPrecondition,
            StatusCode::PAYLOAD_TOO_LARGE => Code::ResourceExhausted,
            StatusCode::SERVICE_UNAVAILABLE => Code::Unavailable,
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
            DecodeError::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            DecodeError::UnknownEncoding(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error.to_string())
    }
}
