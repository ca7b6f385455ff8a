//! Runs an agent again, with its model's replies served from a recording.
//!
//! A [`Case`] is all that this needs, and comes from the store (`origin`) or from a `suite`. It is
//! unpacked into a [`Scratch`] copy. The `player` then stands in for the provider: `cues` finds each
//! request on the `tape`, `renames` fits the reply to the copy, and the `warden` has its tool calls
//! looked over by the `guard`.

mod case;
mod clone;
mod cues;
mod divergence;
mod fork;
mod guard;
mod inclusion;
mod launch;
mod mcp;
mod origin;
mod passages;
mod performance;
mod player;
mod reading;
mod renames;
pub mod resend;
mod responses;
mod scratch;
mod splice;
mod stage;
pub mod suite;
mod tape;
mod terms;
mod warden;

use std::path::PathBuf;

pub use self::case::{Case, Setup, Tolerance};
pub use self::divergence::Divergence;
pub use self::fork::Fork;
pub use self::mcp::{Understudy, Verdict};
pub use self::origin::Origin;
pub(crate) use self::performance::Performance;
pub(crate) use self::responses::is_replayed;
pub use self::scratch::Scratch;
use self::tape::Tape;
pub(crate) use self::terms::Terms;

/// What makes a run a replay.
pub struct Replay {
    pub(crate) setup: Setup,
    tape: Tape,
    places: Places,
    fork: Option<Fork>,
}

/// The top of the workspace, which is that of its repository if it has one.
#[derive(Debug, Clone)]
struct Places {
    /// As the recording names it.
    recorded: Option<String>,
    /// Differs from that if the recording is itself a replay's.
    real: Option<PathBuf>,
    copy: PathBuf,
    /// The agent's folder, in the copy.
    folder: PathBuf,
}

/// How a replay went.
#[derive(Debug, Default)]
pub struct Played {
    pub served_calls: u64,
    pub live_calls: u64,
    pub divergence: Option<Divergence>,
}
