//! Both ends of the traffic: agents whose conversations grow, and the model that answers them.

mod chat;
mod client;
pub(crate) mod events;
pub(crate) mod growing;
pub(crate) mod host;
mod logs;
mod messages;
mod spans;
mod text;
mod tree;
mod turn;
mod upstream;

pub(crate) use self::chat::{Agent, MODEL as CHAT_MODEL, WORKLOADS, Workload};
pub(crate) use self::client::{API_KEY, Client, Tally};
pub(crate) use self::host::ModelHost;
pub(crate) use self::logs::Logs;
pub(crate) use self::messages::{Habit, converse};
pub(crate) use self::spans::{Dialect, Export, STEPS};
pub(crate) use self::tree::{Shape, Tree};
pub(crate) use self::upstream::start_upstream;
