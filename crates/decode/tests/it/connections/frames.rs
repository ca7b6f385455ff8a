//! HTTP/2 spelled out by hand, for what an encoder will not do on request.

use super::Probe;

pub(super) const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

pub(super) const DATA: u8 = 0;
pub(super) const HEADERS: u8 = 1;
pub(super) const RESET: u8 = 3;
pub(super) const PUSH_PROMISE: u8 = 5;
pub(super) const GO_AWAY: u8 = 7;
pub(super) const CONTINUATION: u8 = 9;

pub(super) const END_STREAM: u8 = 0x01;
pub(super) const END_HEADERS: u8 = 0x04;
pub(super) const PADDED: u8 = 0x08;
pub(super) const PRIORITY: u8 = 0x20;

pub(super) const POST: &[u8] = &[0x83];
pub(super) const OK: &[u8] = &[0x88];

pub(super) fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = u32::try_from(payload.len()).unwrap().to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// A field that enters the dynamic table.
pub(super) fn inserted(name: &str, value: &str) -> Vec<u8> {
    let string = |text: &str| [&[u8::try_from(text.len()).unwrap()], text.as_bytes()].concat();
    [vec![0x40], string(name), string(value)].concat()
}

/// An entry of the dynamic table, of which the newest has age 0.
pub(super) fn entry(age: u8) -> Vec<u8> {
    vec![0x80 | (62 + age)]
}

pub(super) fn call_block() -> Vec<u8> {
    [POST, &inserted(":path", "/v1/messages")].concat()
}

pub(super) fn request(stream: u32, block: &[u8]) -> Vec<u8> {
    [frame(HEADERS, END_HEADERS, stream, block), frame(DATA, END_STREAM, stream, b"ask")].concat()
}

pub(super) fn call(stream: u32) -> Vec<u8> {
    request(stream, &call_block())
}

pub(super) fn reply_start(stream: u32, block: &[u8]) -> Vec<u8> {
    [frame(HEADERS, END_HEADERS, stream, block), frame(DATA, 0, stream, b"ans")].concat()
}

pub(super) fn reply_end(stream: u32) -> Vec<u8> {
    frame(DATA, END_STREAM, stream, b"wer")
}

pub(super) fn reply(stream: u32) -> Vec<u8> {
    [reply_start(stream, OK), reply_end(stream)].concat()
}

pub(super) fn after_preface() -> Probe {
    let mut probe = Probe::new();
    probe.send(PREFACE);
    probe
}
