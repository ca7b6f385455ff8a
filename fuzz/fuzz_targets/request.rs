//! A request to a model: its pieces, every API's messages and tools, and the edits of a body.
//!
//! The input is the path on a line, and the body.

#![no_main]

use http::{Method, Uri};
use serde::de::IgnoredAny;
use serde_json::Value;
use wakeline_decode::{
    Annotated, Endpoint, Request, assemble_request, endpoint, parse_json, read_message,
    read_system, read_tools, restore_cache_markers, split_request, take_cache_markers, with_model,
    with_system,
};
use wakeline_fuzz::first_line;
use wakeline_model::Api;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
});
wakeline_fuzz::use_structured_mutator!();

fn check(input: &[u8]) -> Option<()> {
    let (url, body) = first_line(input)?;
    let url = url.parse::<Uri>().ok()?;
    let Endpoint::Model(api) = endpoint(&Method::POST, &url) else { return None };

    with_model(&url, body, "other");
    with_system(api, &url, body, "Be brief.");
    annotate(api, &url, body);
    read_pieces(api, &split_request(api, &url, body).ok()?);

    let parsed = parse_json(str::from_utf8(body).ok()?);
    let json = serde_json::from_slice::<Value>(body).ok()?;
    assert_eq!(parsed.as_ref(), Ok(&json), "serde reads it otherwise");
    reassemble(api, &url, &json);
    Some(())
}

fn read_pieces(api: Api, request: &Request<'_>) {
    let pieces = [&request.system, &request.tools, &request.messages].into_iter().flatten();
    for piece in pieces.filter_map(|piece| parse_json(piece).ok()) {
        read_system(api, &piece);
        read_tools(api, &piece);
        read_message(api, &piece);

        let mut copy = piece.clone();
        let markers = take_cache_markers(api, &mut copy);
        restore_cache_markers(&mut copy, &markers);
        assert_eq!(copy, piece, "the cache markers do not go back");
    }
}

/// From the value, since the text may repeat a key.
fn reassemble(api: Api, url: &Uri, json: &Value) {
    let body = json.to_string();
    let Request { settings, system, tools, messages, .. } =
        split_request(api, url, body.as_bytes()).expect("an object can be split");
    let [system, tools, messages] = [system, tools, messages]
        .map(|pieces| Vec::from_iter(pieces.into_iter().filter_map(|it| parse_json(it).ok())));
    let whole = assemble_request(api, settings, system, tools, messages);
    assert_eq!(&whole, json, "the pieces make another request");
}

fn annotate(api: Api, url: &Uri, body: &[u8]) -> Option<()> {
    let mut annotated = Annotated::new(api, url, body).ok()?;
    let anchor = annotated.latest()?;
    annotated.add(&anchor, "A \"note\".");
    let noted = annotated.into_body()?;

    let mut rest = noted.iter();
    assert!(body.iter().all(|byte| rest.any(|it| it == byte)), "a note does more than insert");
    assert!(!is_json(body) || is_json(&noted), "a note breaks the JSON");
    Some(())
}

fn is_json(body: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(body).is_ok()
}
