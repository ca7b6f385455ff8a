//! Checks of an agent's work: which there are, and what is said of them.

mod excerpt;
mod finding;
pub mod judgement;
mod settings;

pub use self::excerpt::Excerpt;
pub use self::finding::{
    Finding, Grade, Occasion, note_of_breakage, note_of_refusal, note_of_restart,
};
pub use self::settings::{Check, Demands, MOST_ATTEMPTS, Method, Verify};
