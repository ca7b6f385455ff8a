//! Runs a recorded session again.

#[cfg_attr(not(test), expect(dead_code, reason = "the player is to come"))]
mod guard;
