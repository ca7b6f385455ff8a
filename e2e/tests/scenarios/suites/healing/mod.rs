//! Each trouble defeats a real agent, and with healing ends repaired or cleanly stopped.
//!
//! The model changes course only when a request holds the feedback. A scenario is written once,
//! and `for_agents!` makes a test of it for each agent.

macro_rules! for_agents {
    ($scenario:ident) => {
        for_agents!($scenario: claude_code, codex, gemini_cli, mini_swe_agent);
    };
    ($scenario:ident: $($agent:ident),+) => {$(
        #[test]
        fn $agent() {
            $scenario(&super::agent::Agent::$agent());
        }
    )+};
}

mod agent;
mod trial;

mod broken_test;
mod deaf_model;
mod denied_command;
mod false_done;
mod flaky_tool;
mod forbidden_loop;
mod healthy;
mod malformed;
mod overload;
mod runaway;

/// The one scenario that a default suite borrows.
pub(super) fn refuse_claude_codes_false_done() {
    false_done::it_is_refused(&agent::Agent::claude_code());
}

/// Every note starts with it.
const NOTE: &str = "[Wakeline]";

/// Makes `fetch.sh`, which fails as a download from a closed site does.
const CLOSED_SITE: &str = "echo 'echo HTTP error 403: Forbidden >&2; exit 22' > fetch.sh";
const FETCH: &str = "sh fetch.sh";
