//! Joins the parts: capture, decode, redact, store and fold; and reads the result back.
//!
//! Internal to Wakeline: not a stable API.

pub mod access;
mod adopt;
mod agents;
pub mod alert;
mod annotate;
mod backup;
pub mod checkpoints;
mod chore;
pub mod config;
pub mod copy;
mod courier;
mod deeds;
pub mod doctor;
pub mod forward;
#[doc(hidden)]
pub mod fuzzing;
mod gateway;
mod heal;
mod holder;
mod home;
mod index;
mod intake;
mod layers;
mod pipeline;
mod projects;
pub mod read;
mod record;
mod recording;
mod repair;
pub mod replay;
pub mod resume;
pub mod retention;
pub mod run;
mod shared_store;
mod socket;
#[cfg(target_os = "linux")]
pub mod trace;
mod worker;

pub use annotate::{BadAnnotation, annotate};
pub use backup::{Backup, back_up};
pub use courier::{Courier, EnclosingRun};
pub use gateway::{Gateway, Listening};
pub use heal::control;
pub use heal::{chance, step as action_step};
pub use home::Home;
pub use index::BackgroundIndex;
pub use intake::{Appended, Intake, Recorded};
pub use pipeline::Health;
pub use record::redact;
pub use recording::{network, new_session_id};
pub use repair::{check_store, rebuild_store};
pub use wakeline_proxy::{Route, Tls};
pub use wakeline_store::{Damage, Queue};
pub use worker::{Worker, WorkerState};
