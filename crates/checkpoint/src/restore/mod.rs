//! The way back: the only code that writes in a workspace.
//!
//! A [`Plan`] touches only what a snapshot holds. A [`Restorer`] journals it, and then makes one
//! edit at a time, each in a single rename or removal, after a last look at the path. So wherever
//! it is stopped, a path is as it was or as it is wanted, or absent between a file and a folder.

mod disk;
mod draft;
mod edit;
mod folder;
mod journal;
mod plan;
mod planner;
mod protected;
mod restorer;
mod scaffolding;
#[cfg(test)]
mod tests;

pub use self::journal::Restore;
pub use self::plan::{Blocked, Left, Plan};
pub use self::protected::Protected;
pub use self::restorer::Restorer;
