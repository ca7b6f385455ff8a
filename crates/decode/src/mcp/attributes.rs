//! The names of the attributes that are read again, to replay a step.

pub(super) const METHOD: &str = "mcp.method.name";
pub(super) const SENDER: &str = "mcp.request.sender";
pub const LOCATOR: &str = "mcp.server.locator";
pub(super) const ERROR_CODE: &str = "rpc.error.code";
/// The step's result is then the JSON of the structured content.
pub(super) const IS_ONLY_STRUCTURED: &str = "mcp.result.only_structured";
/// The fields of a tool's result beside its content, such as `_meta`.
pub(super) const OTHER_FIELDS: &str = "mcp.result.other_fields";
