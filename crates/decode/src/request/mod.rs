//! Cutting a request into pieces that can be stored once each, and joining them again.

mod assemble;
mod cache_markers;
mod cursor;
mod model;
mod notes;
mod split;
mod system;

pub use assemble::assemble_request;
pub use cache_markers::{restore_cache_markers, take_cache_markers};
pub use model::with_model;
pub use notes::{Anchor, Annotated};
pub use split::{Request, split_request};
pub use system::with_system;

// What stands in the settings where pieces were taken out. Only the fields that an API's layout
// names are ever read for these, so a setting of the same value is safe.
const SYSTEM: &str = "$system";
const TOOLS: &str = "$tools";
const MESSAGE: &str = "$message";
/// In an array: all the remaining messages.
const MESSAGES: &str = "$messages";
