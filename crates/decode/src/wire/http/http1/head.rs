//! Gathers and parses the head of a request or a response.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use httparse::{EMPTY_HEADER, Header, ParserConfig, Status};

use crate::wire::http::{MAX_HEAD, Unreadable, take_up_to};

pub(in crate::wire::http) const POST: &[u8] = b"POST ";
const METHODS: [&[u8]; 7] = [POST, b"GET ", b"HEAD ", b"PUT ", b"PATCH ", b"DELETE ", b"OPTIONS "];
const MAX_HEADERS: usize = 256;
/// How much of an unfinished head is parsed, to tell early that it is not HTTP.
const GLANCE: usize = 16;

pub(super) struct RequestHead {
    pub method: Method,
    pub target: String,
    pub headers: HeaderMap,
}

pub(super) struct ResponseHead {
    pub status: StatusCode,
    pub headers: HeaderMap,
}

/// Whether these bytes begin with a request line and a header, as text in a body hardly ever does.
pub(in crate::wire::http) fn starts_request(bytes: &[u8]) -> bool {
    METHODS.iter().any(|method| bytes.starts_with(method))
        && httparse::Request::new(&mut []).parse(bytes) == Err(httparse::Error::TooManyHeaders)
}

#[derive(Default)]
pub(super) struct PartialHead(Vec<u8>);

impl PartialHead {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn read_request(
        &mut self,
        input: &mut &[u8],
    ) -> Result<Option<RequestHead>, Unreadable> {
        if self.0.is_empty() {
            *input = input.trim_ascii_start();
        }
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let status = head.parse(self.gather(input)?).map_err(|_| Unreadable)?;
        let (Status::Complete(_), Some(method), Some(target)) = (status, head.method, head.path)
        else {
            return Ok(None);
        };
        let method = method.parse().map_err(|_| Unreadable)?;
        Ok(Some(RequestHead { method, target: target.to_owned(), headers: owned(head.headers) }))
    }

    pub(super) fn read_response(
        &mut self,
        input: &mut &[u8],
    ) -> Result<Option<ResponseHead>, Unreadable> {
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let status = ParserConfig::default()
            .ignore_invalid_headers_in_responses(true)
            .parse_response(&mut head, self.gather(input)?)
            .map_err(|_| Unreadable)?;
        let (Status::Complete(_), Some(code)) = (status, head.code) else { return Ok(None) };
        let status = StatusCode::from_u16(code).map_err(|_| Unreadable)?;
        Ok(Some(ResponseHead { status, headers: owned(head.headers) }))
    }

    /// Returns what to parse: the whole head once it is there, and until then only a glance.
    fn gather(&mut self, input: &mut &[u8]) -> Result<&[u8], Unreadable> {
        while !input.is_empty() {
            let length = memchr::memchr(b'\n', input).map_or(input.len(), |end| end + 1);
            self.0.extend_from_slice(take_up_to(input, length.min(MAX_HEAD - self.0.len())));
            if self.0.ends_with(b"\n\r\n") || self.0.ends_with(b"\n\n") {
                return if self.0.trim_ascii().is_empty() { Err(Unreadable) } else { Ok(&self.0) };
            }
            if self.0.len() == MAX_HEAD {
                return Err(Unreadable);
            }
        }
        Ok(&self.0[..self.0.len().min(GLANCE)])
    }
}

fn owned(headers: &[Header<'_>]) -> HeaderMap {
    let own = |header: &Header<'_>| {
        HeaderName::try_from(header.name).ok().zip(HeaderValue::from_bytes(header.value).ok())
    };
    headers.iter().filter_map(own).collect()
}
