//! What the commands that record have in common: the work that goes on beside them, and how they
//! end.

pub(crate) mod forwarding;
pub(crate) mod health;
pub(crate) mod janitor;
pub(crate) mod stand_in;
pub(crate) mod stop;
