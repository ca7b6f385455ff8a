//! What the server reads before a body is decoded: who asks, from which site and which process,
//! and gRPC's prefix.
//!
//! The input is a [`Message`] that starts with a URL. Each of its lines is read as a row of the
//! kernel's table of ports too.

#![no_main]

use http::Request;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::request::Parts;
use wakeline_fuzz::Message;
use wakeline_server::fuzzing;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_request(input);
    #[cfg(target_os = "linux")]
    for row in String::from_utf8_lossy(input).lines() {
        fuzzing::socket_between(50_000, 7_396, row);
    }
});

fn check_request(input: &[u8]) -> Option<()> {
    let Message { start, headers, body } = Message::read(input)?;
    if let Some(message) = fuzzing::grpc_message(&headers, body) {
        let length = u32::try_from(message.len()).ok()?.to_be_bytes();
        assert_eq!(body[1..], [&length[..], &message[..]].concat(), "it is not the one message");
    }

    let (mut request, ()) = Request::post(start).body(()).ok()?.into_parts();
    request.headers = headers;
    check_site(&request);
    check_credentials(&request)
}

fn check_site(request: &Parts) {
    if !fuzzing::passes_as_local(request) {
        return;
    }
    let in_header = || request.headers.get(HOST)?.to_str().ok();
    let host = request.uri.authority().map(|it| it.as_str()).or_else(in_header);
    let site = format!("://{}", host.expect("it names a host")).to_ascii_lowercase();
    for origin in request.headers.get_all(ORIGIN) {
        let is_own = origin.as_bytes().to_ascii_lowercase().ends_with(site.as_bytes());
        assert!(is_own, "a page of {origin:?} passes for a local program");
    }
}

fn check_credentials(request: &Parts) -> Option<()> {
    let (secrets, _) = fuzzing::credentials_in(request);
    let token = request.headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")?;
    assert!(secrets.iter().any(|it| it == token.trim()), "the token is not among {secrets:?}");
    Some(())
}
