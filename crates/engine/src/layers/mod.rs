//! The proxy's layers that know what the bytes mean.

mod notes;

pub(crate) use self::notes::{Note, Notes};
