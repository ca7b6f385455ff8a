//! What the tracer and the recorder say to each other, over a pipe each way.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wakeline_ebpf::census::Rules;
use wakeline_ebpf::sighting::Sighting;

use crate::config::TraceLimits;

/// The tracer is privileged and the recorder is not, so no order reaches other users.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// The first.
    Begin {
        rules: Rules,
        limits: TraceLimits,
    },
    /// The process waits to run the program until it is [`Report::Followed`].
    Follow {
        pid: u32,
        program: OsString,
        search_path: OsString,
    },
    Stop,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    /// The probes are on.
    Ready,
    /// Why they are not. It is the last.
    Failed(String),
    Followed,
    Warning(String),
    Sighting(Sighting),
}

pub(super) fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    pipe.write_all(&u32::try_from(body.len()).map_err(io::Error::other)?.to_le_bytes())?;
    pipe.write_all(&body)?;
    pipe.flush()
}

/// `None` once the other side is gone, or sends more than `longest` bytes or no sense.
pub(super) fn receive<T: DeserializeOwned>(pipe: &mut impl Read, longest: u32) -> Option<T> {
    let mut head = [0; size_of::<u32>()];
    pipe.read_exact(&mut head).ok()?;
    let length = Some(u32::from_le_bytes(head)).filter(|length| *length <= longest)?;
    let mut body = vec![0; length as usize];
    pipe.read_exact(&mut body).ok()?;
    postcard::from_bytes(&body).ok()
}

/// How many orders, and how many reports, can be received from these bytes, for fuzzing.
pub fn count_messages(bytes: &[u8]) -> [usize; 2] {
    fn count<T: DeserializeOwned>(mut pipe: &[u8]) -> usize {
        std::iter::from_fn(|| receive::<T>(&mut pipe, u16::MAX.into())).count()
    }
    [count::<Order>(bytes), count::<Report>(bytes)]
}
