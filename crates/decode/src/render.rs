//! From a provider's whole JSON to the bytes of a response.

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response, Uri};
use serde_json::Value;
use wakeline_model::Api;

use crate::json::Read;
use crate::providers::{self, Route};
use crate::wire::Framing;

/// The inverse of [`ResponseDecoder`](crate::ResponseDecoder) for a reply that is whole: a 200, as
/// the provider would frame it for this URL. A stream has each text in one delta.
pub fn render(api: Api, url: &Uri, is_streamed: bool, reply: &Value) -> Response<Vec<u8>> {
    let (content_type, body) = if is_streamed {
        let framing = framing(api, url);
        (framing.content_type(), framing.write((providers::of(api).events)(reply)))
    } else {
        ("application/json", reply.to_text().into())
    };
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// Replaces the id that [`read_reply`](crate::read_reply) finds, if there is one.
pub fn with_reply_id(api: Api, reply: &mut Value, id: impl FnOnce(&str) -> String) {
    let found = providers::of(api)
        .id_pointers
        .iter()
        .find_map(|&pointer| reply.pointer(pointer).and_then(Read::text).map(|old| (pointer, old)));
    if let Some((pointer, new)) = found.map(|(pointer, old)| (pointer, id(old)))
        && let Some(field) = reply.pointer_mut(pointer)
    {
        *field = new.into();
    }
}

fn framing(api: Api, url: &Uri) -> Framing {
    let asks_for_sse = || url.query().is_some_and(|query| query.contains("alt=sse"));
    match api {
        _ if Route::of(url).ends_with(&["/invoke-with-response-stream"]) => Framing::AwsChunks,
        Api::BedrockConverse => Framing::AwsEvents,
        Api::Ollama => Framing::Lines,
        Api::Gemini if !asks_for_sse() => Framing::Array,
        _ => Framing::Sse,
    }
}
