//! Recorded exchanges with real providers, read in place.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{Method, Uri};
use serde_json::{Value, json};
use wakeline_decode::{
    Endpoint, Request, endpoint, read_message, read_system, read_tools, restore_cache_markers,
    split_request, take_cache_markers, with_reply_id, with_system,
};
use wakeline_model::{Api, ErrorKind, Part, Role, Usage};

use crate::framing::assert_splits_change_nothing;
use crate::support::{Wire, parsed, reassembled, reply};

struct Recording {
    name: String,
    method: Method,
    url: Uri,
    request_body: String,
    response: Wire,
    expect: Value,
}

impl Recording {
    fn load(folder: &Path, name: &str) -> Self {
        let file: Value = serde_json::from_slice(&fs::read(folder.join(name)).unwrap()).unwrap();
        let text = |pointer| file.pointer(pointer).and_then(Value::as_str);
        let api = serde_json::from_value(file["api"].clone()).unwrap_or(Api::BedrockConverse);
        let body = match text("/response/body_base64") {
            Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
            None => text("/response/body").unwrap().into(),
        };
        let status = file["response"]["status"].as_u64().unwrap().try_into().unwrap();
        let content_type = text("/response/headers/content-type").unwrap_or_default();
        Self {
            name: name.to_owned(),
            method: text("/request/method").unwrap().parse().unwrap(),
            // Scrubbing left placeholders such as `<AWS_REGION>`.
            url: text("/request/url").unwrap().replace(['<', '>'], "").parse().unwrap(),
            request_body: text("/request/body").unwrap().to_owned(),
            response: Wire::ok(api, body).status(status).header("content-type", content_type),
            expect: file["expect"].clone(),
        }
    }

    fn request(&self) -> Request<'_> {
        split_request(self.response.api, &self.url, self.request_body.as_bytes()).unwrap()
    }

    /// What was decoded, in the form of `expect`.
    fn summary(&self) -> Value {
        let reply = self.response.reply();
        let mut summary = json!(reply.passes.first().map(|pass| pass.usage).unwrap_or_default());
        summary["tool_calls"] = reply.tool_calls().map(|call| call.name.as_str()).collect();
        summary["model"] = reply.model.or(self.request().model).into();
        summary["finish_reason"] = reply.finish_reason.into();
        summary["error"] = reply.error.map(|error| error.message).into();
        summary
    }
}

fn recordings(test: &str) -> Option<Vec<Recording>> {
    let folder = wakeline_e2e::corpus(test)?.join("wire");
    let index = fs::read_to_string(folder.join("index.jsonl")).unwrap();
    let load = |line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        Recording::load(&folder, entry["file"].as_str().unwrap())
    };
    let recordings: Vec<_> = index.lines().map(load).collect();
    assert!(recordings.len() >= 225, "only {} recordings", recordings.len());
    Some(recordings)
}

#[test]
fn every_exchange_decodes_as_expected() {
    let Some(recordings) = recordings("every_exchange_decodes_as_expected") else { return };
    let mut differences = Vec::new();
    for recording in &recordings {
        let Recording { name, method, url, response, expect, .. } = recording;
        assert_eq!(endpoint(method, url), Endpoint::Model(response.api), "{name}");
        let decoded = response.decode();
        assert_eq!((decoded.complete, decoded.problem), (true, None), "{name}");
        if response.status.is_success() {
            assert_eq!(decoded.streamed, recording.request().stream, "{name}");
        }
        let summary = recording.summary();
        if summary != *expect {
            differences.push(format!("{name}\n  decoded  {summary}\n  expected {expect}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn passes_add_up_to_every_billed_iteration() {
    let Some(recordings) = recordings("passes_add_up_to_every_billed_iteration") else { return };
    let mut checked = 0;
    for Recording { name, response, .. } in &recordings {
        let body = response.decode().body;
        let Some(iterations) = body["usage"]["iterations"].as_array() else { continue };
        let billed = |keys: &[&str]| -> Option<u64> {
            iterations.iter().flat_map(|pass| keys.iter().map(|key| pass[key].as_u64())).sum()
        };
        let input = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        let total: Usage = response.reply().passes.iter().map(|pass| pass.usage).sum();
        assert_eq!(total.input_tokens, billed(&input), "{name}");
        assert_eq!(total.output_tokens, billed(&["output_tokens"]), "{name}");
        checked += 1;
    }
    assert!(checked >= 5, "only {checked} recordings have iterations");
}

#[test]
fn only_overflows_are_overflows() {
    let Some(recordings) = recordings("only_overflows_are_overflows") else { return };
    for Recording { name, response, .. } in &recordings {
        // Two oversized requests met a rate limit first.
        let expected = name.contains("context-length-exceeded") && response.status == 400;
        let kind = response.reply().error.map(|error| error.kind);
        assert_eq!(kind == Some(ErrorKind::ContextOverflow), expected, "{name}");
    }
}

#[test]
fn every_request_is_put_together_again() {
    let Some(recordings) = recordings("every_request_is_put_together_again") else { return };
    for recording in &recordings {
        let (name, api, request) = (&recording.name, recording.response.api, recording.request());
        let original: Value = serde_json::from_str(&recording.request_body).unwrap();
        assert_eq!(reassembled(api, &request), original, "{name}");
        for piece in parsed(&[request.system, request.tools, request.messages].concat()) {
            let mut bare = piece.clone();
            let markers = take_cache_markers(api, &mut bare);
            for key in ["\"cache_control\"", "\"cachePoint\"", "\"prompt_cache_breakpoint\""] {
                assert!(!bare.to_string().contains(key), "{name}");
            }
            restore_cache_markers(&mut bare, &markers);
            assert_eq!(bare, piece, "{name}");
        }
    }
}

#[test]
fn every_request_can_be_read() {
    let Some(recordings) = recordings("every_request_can_be_read") else { return };
    for recording in &recordings {
        let (name, api, request) = (&recording.name, recording.response.api, recording.request());
        for piece in parsed(&request.system) {
            let parts = read_system(api, &piece).parts;
            assert!(parts.iter().all(|part| part.as_text().is_some()), "{name}");
        }
        for piece in parsed(&request.tools) {
            let tools = read_tools(api, &piece);
            assert!(!tools.is_empty() && tools.iter().all(|tool| !tool.name.is_empty()), "{name}");
        }
        let mut parts =
            parsed(&request.messages).into_iter().flat_map(|piece| read_message(api, &piece).parts);
        assert!(parts.any(|part| !matches!(part, Part::Other { .. })), "{name}");
    }
}

/// The text and the tool calls, without the ids that clients make up.
fn said(parts: &[Part]) -> (String, Vec<(&str, &Value)>) {
    let calls = parts.iter().filter_map(Part::as_tool_call);
    let text = parts.iter().filter_map(Part::as_text).collect();
    (text, calls.map(|call| (call.name.as_str(), &call.arguments)).collect())
}

#[test]
fn a_reply_reads_the_same_when_it_is_sent_back() {
    let Some(recordings) = recordings("a_reply_reads_the_same_when_it_is_sent_back") else {
        return;
    };
    let mut checked = 0;
    for [earlier, later] in recordings.array_windows() {
        let api = later.response.api;
        let read = |recording: &Recording| -> Vec<_> {
            parsed(&recording.request().messages)
                .iter()
                .map(|piece| read_message(api, piece))
                .collect()
        };
        let (before, after) = (read(earlier), read(later));
        let Some(added) = after.strip_prefix(before.as_slice()) else { continue };
        let answer = added.iter().take_while(|message| message.role == Role::Assistant);
        let resent: Vec<_> = answer.flat_map(|message| message.parts.clone()).collect();
        let reply = earlier.response.reply();
        let same_conversation =
            Path::new(&earlier.name).parent() == Path::new(&later.name).parent();
        if same_conversation && !resent.is_empty() && reply.error.is_none() {
            assert_eq!(said(&resent), said(&reply.parts), "{}", later.name);
            checked += 1;
        }
    }
    assert!(checked >= 25, "only {checked} replies were sent back");
}

#[test]
fn recorded_streams_decode_the_same_however_they_are_split() {
    let test = "recorded_streams_decode_the_same_however_they_are_split";
    let Some(recordings) = recordings(test) else { return };
    for recording in recordings.iter().filter(|recording| recording.request().stream) {
        assert_splits_change_nothing(&recording.response, 2, &recording.name);
    }
}

#[test]
fn every_reply_is_rendered_as_it_came() {
    let Some(recordings) = recordings("every_reply_is_rendered_as_it_came") else { return };
    for Recording { name, url, response, .. } in &recordings {
        let (api, mut decoded, original) = (response.api, response.decode(), response.reply());
        if original.error.is_some() {
            continue;
        }
        let again = Wire::rendered(api, url, decoded.streamed, &decoded.body).decode();
        assert_eq!(again, decoded, "{name}");
        let streamed = Wire::rendered(api, url, true, &decoded.body).reply();
        assert_eq!(streamed.passes, original.passes, "{name}");
        assert_eq!(said(&streamed.parts), said(&original.parts), "{name}");

        with_reply_id(api, &mut decoded.body, |id| format!("{id}2"));
        assert_eq!(reply(api, &decoded.body).id, original.id.map(|id| id + "2"), "{name}");
    }
}

#[test]
fn every_conversation_takes_another_system_prompt() {
    let test = "every_conversation_takes_another_system_prompt";
    let Some(recordings) = recordings(test) else { return };
    for recording in recordings.iter().filter(|it| it.response.api != Api::Embeddings) {
        let Recording { name, url, request_body, response: Wire { api, .. }, .. } = recording;
        let body = with_system(*api, url, request_body.as_bytes(), "Be brief.").expect(name);
        let (old, new) = (recording.request(), split_request(*api, url, &body).unwrap());
        let system = parsed(&new.system).into_iter().flat_map(|it| read_system(*api, &it).parts);
        assert_eq!(Vec::from_iter(system), [Part::text("Be brief.")], "{name}");
        assert_eq!(parsed(&new.tools), parsed(&old.tools), "{name}");
        assert_eq!(parsed(&new.messages), parsed(&old.messages), "{name}");
    }
}
