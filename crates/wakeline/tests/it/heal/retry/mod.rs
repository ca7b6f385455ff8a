//! Model calls, MCP tools and commands that fail in passing.

mod calls;
mod commands;
mod mcp;

use crate::support::User;

/// `more` goes on in `[heal.retry]`.
fn impatient(more: &str) -> User {
    User::with_settings(&format!("[heal.retry]\nretries = 3\nfirst_wait = '1ms'\n{more}"))
}

#[test]
fn a_bad_setting_is_named() {
    for (setting, cause) in [
        ("budget = '0s'", "expected a length"),
        ("tools = [{ name = 'a', retries = 500 }]", "from 0 to 100"),
        ("tools = [{ retries = 1 }]", "missing field `name`"),
    ] {
        let (_, said) = impatient(setting).failure(&["run", "--", "true"]);
        assert!(said.contains(cause), "{said}");
    }
}
