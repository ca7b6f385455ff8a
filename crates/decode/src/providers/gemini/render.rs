use serde_json::Value;

use crate::json::{Grow, Read};
use crate::wire::Event;

pub(super) fn events(reply: &Value) -> Vec<Event> {
    let chunks = match reply.get("response") {
        None => chunks(reply),
        Some(response) => {
            let wrap = |chunk| reply.without(&["response"]).with("response", chunk);
            chunks(response).into_iter().map(wrap).collect()
        }
    };
    chunks.into_iter().map(Event::unnamed).collect()
}

/// One for each part, as clients take a chunk for a thought if its first part is one. The last
/// chunk has each candidate's last part, and all that is known only at the end.
fn chunks(response: &Value) -> Vec<Value> {
    let head = response.only(&["responseId", "modelVersion", "createTime"]);
    let (mut chunks, mut endings) = (Vec::new(), Vec::new());
    for candidate in response["candidates"].items() {
        let content = &candidate["content"];
        let saying = |fields: Value, part: &Value| {
            fields.with("content", content.without(&["parts"]).with("parts", [part.clone()]))
        };
        let Some((last, earlier)) = content["parts"].items().split_last() else {
            endings.push(candidate.clone());
            continue;
        };
        let earlier = earlier.iter().map(|part| saying(candidate.only(&["index"]), part));
        chunks.extend(earlier.map(|candidate| head.clone().with("candidates", [candidate])));
        endings.push(saying(candidate.without(&["content"]), last));
    }
    let last = response.without(&["candidates"]);
    chunks.push(if endings.is_empty() { last } else { last.with("candidates", endings) });
    chunks
}
