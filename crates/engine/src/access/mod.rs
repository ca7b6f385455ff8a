//! Who may use a server or a proxy, and how often.

mod doorman;
mod keyring;
mod throttle;
mod tokens;

pub(crate) use self::doorman::Doorman;
pub use self::keyring::{Bearer, Keyring};
pub use self::throttle::{Throttle, TooOften};
pub(crate) use self::tokens::tokens_in;
pub use self::tokens::{Role, Token, create, list, revoke};
