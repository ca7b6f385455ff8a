//! What holds for every stream, whatever its API.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prop_assert_eq;
use serde_json::{Value, json};
use wakeline_decode::{DecodeError, ResponseDecoder};
use wakeline_model::{Api, Part};

use crate::fixtures::{self, GREETING};
use crate::support::{Wire, call, reasoning, seeded_runner, tokens};

pub(crate) fn assert_splits_change_nothing(plain: &Wire, cases: u32, name: &str) {
    let expected = plain.decode();
    for wire in [plain, &plain.gzipped()] {
        let outcome = seeded_runner(cases).run(&vec(0..=wire.body.len(), 1..64), |mut cuts| {
            cuts.sort_unstable();
            prop_assert_eq!(&wire.decode_split(&cuts), &expected);
            Ok(())
        });
        assert_eq!(outcome, Ok(()), "{name}");
    }
}

#[test]
fn every_format_gives_the_same_answer_without_a_content_type() {
    let parts =
        [reasoning("想"), Part::text(GREETING), call(Some("t1"), "ls", json!({"path": "文档"}))];
    for stream in fixtures::all() {
        let (response, reply) = (stream.wire().decode(), stream.wire().reply());
        assert_eq!((response.streamed, response.complete, response.problem), (true, true, None));
        assert_eq!(reply.parts, parts, "{:?}", stream.api);
        assert_eq!(reply.passes[0].usage, tokens(20, 15), "{:?}", stream.api);
    }
}

#[test]
fn an_assembled_stream_reads_the_same_when_it_is_served_whole() {
    for stream in fixtures::all() {
        let whole = Wire::ok(stream.api, stream.wire().decode().body.to_string())
            .header("content-type", "text/event-stream");
        let response = whole.decode();
        assert_eq!((response.streamed, response.complete), (false, true));
        assert_eq!(response.first_token_after, None);
        assert_eq!(whole.reply(), stream.wire().reply());
    }
}

#[test]
fn streams_decode_the_same_however_they_are_split() {
    for stream in fixtures::all() {
        assert_splits_change_nothing(&stream.wire(), 32, &format!("{:?}", stream.api));
    }
}

#[test]
fn a_split_at_any_offset_keeps_chinese_text_whole() {
    for wire in
        [fixtures::chat().wire(), fixtures::ollama().wire(), fixtures::chat().wire().gzipped()]
    {
        let expected = wire.decode();
        for offset in 0..=wire.body.len() {
            assert_eq!(wire.decode_split(&[offset]), expected, "at {offset}");
        }
    }
}

#[test]
fn the_first_token_is_the_first_frame_with_output() {
    for stream in fixtures::all() {
        let wire = stream.wire();
        let mut decoder = ResponseDecoder::new(wire.api, wire.status, &wire.headers);
        for (frame, second) in stream.frames.iter().zip(0..) {
            decoder.push(frame, Duration::from_secs(second));
        }
        let expected = Duration::from_secs(stream.first_output as u64);
        assert_eq!(decoder.finish().first_token_after, Some(expected), "{:?}", stream.api);
    }
}

#[test]
fn a_stream_without_its_last_event_is_partial_and_incomplete() {
    for stream in fixtures::all() {
        let has_world = |frame: &Vec<u8>| String::from_utf8_lossy(frame).contains("世界");
        let cut_frame = stream.frames.iter().position(has_world).unwrap();
        let half = &stream.frames[cut_frame][..stream.frames[cut_frame].len() / 2];
        let wire = Wire::ok(stream.api, [&stream.frames[..cut_frame].concat(), half].concat());
        let (response, reply) = (wire.decode(), wire.reply());
        assert_eq!((response.streamed, response.complete, response.problem), (true, false, None));
        assert_eq!(reply.parts, [reasoning("想"), Part::text("你好，")], "{:?}", stream.api);
        assert_eq!(reply.error, None);
    }
}

#[test]
fn sse_may_have_a_byte_order_mark_comments_and_crlf() {
    let plain = fixtures::anthropic().wire();
    let text = String::from_utf8(plain.body.clone()).unwrap();
    let dressed =
        format!("\u{feff}{}", text.replace("\n\n", "\n\n: keepalive\n\n").replace('\n', "\r\n"));
    let every_offset: Vec<_> = (0..dressed.len()).collect();
    assert_eq!(Wire::ok(Api::Anthropic, dressed).decode_split(&every_offset), plain.decode());
}

#[test]
fn keepalives_alone_are_an_unfinished_stream() {
    let response = Wire::ok(Api::OpenaiResponses, ": keepalive\n\n".repeat(3)).decode();
    assert_eq!((response.streamed, response.complete), (true, false));
    assert_eq!((response.body, response.first_token_after), (Value::Null, None));
}

#[test]
fn a_corrupt_event_costs_only_itself() {
    let mut stream = fixtures::chat();
    stream.frames.insert(2, b"data: {oops\n\n".into());
    assert!(matches!(stream.wire().decode().problem, Some(DecodeError::CorruptFrame(_))));
    assert_eq!(stream.wire().reply(), fixtures::chat().wire().reply());
}

#[test]
fn a_broken_character_costs_only_itself() {
    let content = b"\"content\":\"a\xffb\\ud83dc\"";
    let streamed = [b"data: {\"choices\":[{\"delta\":{", &content[..], b"}}]}\n\n"].concat();
    let whole = [b"{\"choices\":[{\"message\":{", &content[..], b"}}]}"].concat();
    for body in [streamed, whole] {
        assert_eq!(
            Wire::ok(Api::OpenaiChat, body).reply().parts,
            [Part::text("a\u{fffd}b\u{fffd}c")]
        );
    }
}

#[test]
fn json_that_was_cut_is_incomplete_and_not_the_providers_error() {
    let wire = Wire::ok(Api::Anthropic, "\n\n{\"content\": [{\"te");
    assert_eq!((wire.decode().streamed, wire.decode().complete), (false, false));
    assert_eq!(wire.reply().error, None);
}

#[test]
fn a_client_can_act_once_a_tool_call_is_whole() {
    for stream in fixtures::all() {
        let wire = stream.wire();
        let mut decoder = ResponseDecoder::new(wire.api, wire.status, &wire.headers);
        let first_actionable = stream.frames.iter().position(|frame| {
            decoder.push(frame, Duration::ZERO);
            decoder.is_actionable()
        });
        let has_argument = |frame: &Vec<u8>| String::from_utf8_lossy(frame).contains("文档");
        let whole = stream.frames.iter().position(has_argument).unwrap();
        assert!((whole..=whole + 1).contains(&first_actionable.unwrap()), "{:?}", wire.api);
    }
}
