//! The proxy's layers that know what the bytes mean.

mod hold;
mod notes;

pub(crate) use self::hold::HoldForCheckpoints;
pub(crate) use self::notes::{Note, Notes};
