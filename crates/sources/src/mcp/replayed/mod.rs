//! Under a replay the recording answers in the server's place. If a fork goes on from there, the
//! real server is given the handshake that it missed, and the client notices no change.

mod http;
mod stdio;

use serde_json::Value;

pub(super) use self::http::HttpStandIn;
pub(super) use self::stdio::{Handover, StdioStandIn};

const INITIALIZE: &str = "initialize";
/// What a client has told its server that holds for the rest of the connection.
const LASTING: [&str; 4] =
    [INITIALIZE, "notifications/initialized", "logging/setLevel", "resources/subscribe"];

fn is_lasting(frame: &Value) -> bool {
    LASTING.iter().any(|method| frame["method"] == *method)
}

/// Null for bytes that are not JSON, which a server would not answer either.
fn frame(bytes: &[u8]) -> Value {
    wakeline_decode::parse_json(&wakeline_decode::mend_utf8(bytes)).unwrap_or_default()
}
