use http::HeaderMap;
use serde_json::Value;

use super::{Agent, Identity, header};

pub(super) const AGENT: Agent = Agent {
    user_agent: Some("opencode"),
    identify,
    delegating_tools: &[("task", "subagent_type")],
    ..Agent::named("opencode", &["opencode", "opencode-ai"])
};

/// Each of its sub-agents is a session of its own, which names its parent.
fn identify(headers: &HeaderMap, _: &Value) -> Identity {
    let own = header(headers, "x-opencode-session-id");
    let parent = header(headers, "x-opencode-parent-session-id");
    Identity {
        sub_agent: own.clone().filter(|_| parent.is_some()),
        conversations: parent.into_iter().chain(own).collect(),
        ..Identity::default()
    }
}
