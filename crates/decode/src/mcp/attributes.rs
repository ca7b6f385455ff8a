//! The names of the attributes that are read again, to replay a step.

pub(super) const METHOD: &str = "mcp.method.name";
pub(super) const SENDER: &str = "mcp.request.sender";
pub(super) const PROTOCOL: &str = "mcp.protocol.version";
pub(super) const LOCATOR: &str = "mcp.server.locator";
pub(super) const ERROR_CODE: &str = "rpc.error.code";
/// The step's result is then the JSON of the structured content.
pub(super) const IS_ONLY_STRUCTURED: &str = "mcp.result.only_structured";
