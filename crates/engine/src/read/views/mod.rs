//! The shapes that commands print. Their JSON is a public interface: only ever add to it.

mod interruption;
mod session;
mod step;

use serde::Serialize;

pub(super) use self::interruption::ShownInterruption;
pub use self::session::{NoteView, SessionView, VitalsView, Whereabouts};
pub(super) use self::step::as_text;
pub use self::step::{ModelView, StepDetail, StepView, ToolView};
use super::InterruptionView;

#[derive(Debug, Serialize)]
pub struct Trace {
    pub session: SessionView,
    /// In order of start.
    pub steps: Vec<StepView>,
    pub interruptions: Vec<InterruptionView>,
}
