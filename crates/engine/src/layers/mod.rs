//! The proxy's layers that know what the bytes mean.

mod edit;
mod hold;
mod notes;

pub(crate) use self::edit::{describe_plain_body, is_signed};
pub(crate) use self::hold::HoldForCheckpoints;
pub(crate) use self::notes::{Note, Notes};
