//! What an MCP client and its server say to each other, as reports.
//!
//! [`Stdio`] and [`Http`] each cut one transport's bytes into JSON-RPC messages. A `Connection`
//! pairs those into requests and their outcomes, and its `Reporter` makes a step of each.

mod attributes;
mod body;
mod connection;
mod content;
mod gist;
mod http;
mod lines;
mod message;
mod recall;
mod reporter;
mod request;
mod stdio;

pub use self::attributes::LOCATOR;
pub use self::gist::{Gist, Gists};
pub use self::http::{Ending, Http, SESSION_HEADER, locator_at};
pub use self::message::Id;
pub use self::recall::{Recalled, recall};
pub use self::stdio::Stdio;

/// Who sent a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Client,
    Server,
}

/// What a relay knows of a server before any message has passed.
#[derive(Debug, Clone)]
pub struct Server {
    /// The user's name for it, which wins over its own.
    pub name: Option<String>,
    /// Its program or host, for one that has neither.
    pub address: String,
    /// What a replay knows it by, as there it is never asked its name.
    pub locator: String,
}

impl Side {
    fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Server => "server",
        }
    }
}
