//! Who may use a server or a proxy, and how often.

mod doorman;
mod keyring;
mod throttle;
mod tokens;

pub(crate) use self::doorman::Doorman;
pub use self::keyring::{Bearer, Keyring};
pub use self::throttle::{Throttle, TooOften};
pub use self::tokens::{Role, Token, create, list, revoke};
pub(crate) use self::tokens::{copy_revocations, tokens_in};
