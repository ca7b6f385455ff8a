//! Which processes there are, and which of them are agents. It reads `/proc`, but never a
//! process's environment. Ids are those of this PID namespace.

mod command;
mod hosts;
mod patterns;
mod place;
mod process;
mod rules;
mod search;
mod selection;
mod sockets;

pub use self::command::{Entry, is_wakeline, program_name};
pub use self::place::Place;
pub use self::process::Process;
pub(crate) use self::process::{Usage, is_proc_ours, parents, usage};
pub use self::rules::{AgentRule, Filter, Rules, Users};
pub use self::search::{Evidence, Found};
pub use self::selection::Selection;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot list the processes in /proc")]
    Unlisted(#[from] procfs::ProcError),
    #[error(
        "/proc is not this PID namespace's; mount its own, as `unshare --mount-proc` does for a new one"
    )]
    ForeignProc,
    #[error(transparent)]
    Host(#[from] wakeline_proxy::ProxyError),
}
