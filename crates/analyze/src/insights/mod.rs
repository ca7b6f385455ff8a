//! Waste and patterns that are not failures.
//!
//! The reader turns each distinct message into a [`Piece`] once. A [`Survey`] is then told of each
//! session's calls and tools, and sums them up as [`Insights`].

mod amounts;
mod cache;
mod call;
mod context;
mod outline;
mod report;
mod savings;
mod sum;
mod survey;
mod text;
mod tools;

pub use self::amounts::Dollars;
pub use self::cache::{CacheMiss, Cause, CauseTotal};
pub use self::call::{Call, CallInsight};
pub use self::context::{
    Change, ChangeKind, Component, Depth, Difference, Piece, Place, Prompt, Settings, Share,
    ToolChanges, Toolset, changed_lines,
};
pub use self::outline::{Forebears, Link, Outline};
pub use self::report::{CacheReport, Coverage, Insights};
pub use self::savings::{Method, Reduction, Saving, Savings};
pub use self::survey::{SessionSurvey, Survey};
#[doc(hidden)]
pub use self::tools::invisible_in;
pub use self::tools::{
    CostlyResult, ErrorGroup, Invisible, InvisibleKind, RepeatedRead, RetriedTool,
};
