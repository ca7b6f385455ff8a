//! Stands between an MCP client and its server. Bytes go on at once and unchanged; a copy goes to
//! the recorder. Only with healing on is an answer held, in case its tool is to be tried again.

mod group;
mod proxy;
mod replayed;
mod retry;
mod wrap;

pub use wakeline_decode::mcp::Server;

pub use self::proxy::Proxy;
pub use self::wrap::Wrap;
