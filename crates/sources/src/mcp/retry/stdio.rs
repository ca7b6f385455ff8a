//! The stdio transport, relayed line by line.

use std::collections::HashMap;
use std::os::fd::AsFd;
use std::process::{ChildStdin, ChildStdout};
use std::sync::Arc;
use std::{io, mem, thread};

use parking_lot::Mutex;
use wakeline_decode::mcp::{Gist, Id, Side};
use wakeline_engine::config::Retrying;

use super::Tools;
use crate::mcp::wrap::News;
use crate::pipe;
use crate::recorder::Feed;
use crate::retry::Tries;

/// A longer line passes in pieces, unread.
const LONGEST_LINE: usize = 64 << 20;
/// Calls beyond these get one try.
const MOST_OPEN: usize = 1024;
/// There is only one.
const SERVER: &str = "";

pub(crate) struct StdioRetrier {
    tools: Tools,
    feed: Feed<News>,
    open: Mutex<HashMap<Id, Call>>,
    /// `None` once the client's input has ended.
    to_server: Mutex<Option<ChildStdin>>,
}

struct Call {
    request: Vec<u8>,
    tries: Tries,
    /// The last failure, which the client gets if no other answer comes.
    withheld: Option<Vec<u8>>,
}

impl StdioRetrier {
    pub(crate) fn new(retrying: Retrying, to_server: ChildStdin, feed: Feed<News>) -> Arc<Self> {
        let (tools, to_server) = (Tools::new(retrying), Mutex::new(Some(to_server)));
        Arc::new(Self { tools, feed, open: Mutex::default(), to_server })
    }

    pub(crate) fn relay_input(&self) {
        let _ = each_line(io::stdin(), |line| {
            self.feed.tell(News::Bytes(Side::Client, line.clone()), line.len());
            match Gist::of(&line) {
                Gist::Call { id, tool } => self.watch(id, tool, &line),
                Gist::Cancellation(id) => drop(self.open.lock().remove(&id)),
                _ => {}
            }
            self.send(&line)
        });
        *self.to_server.lock() = None;
    }

    pub(crate) fn relay_output(self: &Arc<Self>, output: ChildStdout) {
        let _ = each_line(output, |line| match Gist::of(&line) {
            Gist::Answer { id, error } if self.withhold(&id, error.as_deref(), &line) => Ok(()),
            Gist::Tools(tools) => {
                self.tools.learn(SERVER, tools);
                self.deliver(line)
            }
            _ => self.deliver(line),
        });
        let open = mem::take(&mut *self.open.lock());
        open.into_values().for_each(|call| self.give_up(call, "the server has ended"));
    }

    fn watch(&self, id: Id, tool: String, request: &[u8]) {
        let feed = self.feed.clone();
        let record = move |step| feed.tell(News::Retry(Box::new(step)), 0);
        let mut open = self.open.lock();
        if let Some(tries) =
            self.tools.tries(SERVER, tool, record).filter(|_| open.len() < MOST_OPEN)
        {
            open.insert(id, Call { request: request.to_vec(), tries, withheld: None });
        }
    }

    /// Says whether another try takes the place of this answer.
    fn withhold(self: &Arc<Self>, id: &Id, error: Option<&str>, answer: &[u8]) -> bool {
        let mut open = self.open.lock();
        let Some(mut call) = open.remove(id) else { return false };
        let Some(error) = error else {
            call.tries.worked();
            return false;
        };
        let failure = call.tries.policy.of_error(error);
        let Some(wait) = call.tries.failed(failure, error) else { return false };
        open.insert(id.clone(), Call { withheld: Some(answer.to_vec()), ..call });
        let (relay, id) = (Arc::clone(self), id.clone());
        thread::spawn(move || {
            thread::sleep(wait);
            relay.resend(&id);
        });
        true
    }

    /// The input stays locked, so that a cancellation cannot overtake the request.
    fn resend(&self, id: &Id) {
        let to_server = self.to_server.lock();
        let Some(request) = self.open.lock().get(id).map(|call| call.request.clone()) else {
            return;
        };
        let is_sent = to_server.as_ref().is_some_and(|to| pipe::write_all(to, &request).is_ok());
        drop(to_server);
        let unsent = (!is_sent).then(|| self.open.lock().remove(id)).flatten();
        unsent.into_iter().for_each(|call| self.give_up(call, "the server's input is closed"));
    }

    fn give_up(&self, mut call: Call, why: &str) {
        call.tries.abandon(why);
        let _ = call.withheld.map(|answer| self.deliver(answer));
    }

    fn send(&self, line: &[u8]) -> io::Result<()> {
        self.to_server.lock().iter().try_for_each(|to| pipe::write_all(to, line))
    }

    fn deliver(&self, line: Vec<u8>) -> io::Result<()> {
        let to = io::stdout().lock();
        self.feed.tell(News::Bytes(Side::Server, line.clone()), line.len());
        pipe::write_all(&to, &line)
    }
}

/// Each with its line break. The last may be empty.
fn each_line(from: impl AsFd, mut take: impl FnMut(Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    let (mut buffer, mut line) = (vec![0; pipe::CHUNK], Vec::new());
    while let Some(bytes) = pipe::read(&from, &mut buffer) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if line.ends_with(b"\n") || line.len() > LONGEST_LINE {
                take(mem::take(&mut line))?;
            }
        }
    }
    take(line)
}
