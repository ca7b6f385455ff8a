//! For the layers that change a request's body.

use http::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH, TRANSFER_ENCODING};
use http::request::Parts;

use crate::agents::header;

/// By AWS Signature Version 4, which covers the body.
pub(crate) fn is_signed(head: &Parts) -> bool {
    header(&head.headers, AUTHORIZATION.as_str()).is_some_and(|it| it.starts_with("AWS4-"))
        || head.uri.query().is_some_and(|query| query.contains("X-Amz-Signature="))
}

pub(crate) fn describe_plain_body(head: &mut Parts, body: &[u8]) {
    head.headers.remove(CONTENT_ENCODING);
    head.headers.remove(TRANSFER_ENCODING);
    head.headers.insert(CONTENT_LENGTH, body.len().into());
}
