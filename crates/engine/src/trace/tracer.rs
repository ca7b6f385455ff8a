//! The privileged process. It takes its settings from the recorder, and opens no store.

use std::io::{Read, Write};
use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wakeline_ebpf::census::{Rules, Selection, Users};
use wakeline_ebpf::{Limits, Tracer, support};

use super::link::{self, Order, Report};
use super::outbox::Outbox;
use super::{chosen, known_agent};
use crate::config::TraceLimits;

const MEBIBYTE: u32 = 1 << 20;
const LONGEST_ORDER: u32 = MEBIBYTE;
/// Probes must be on between a library's loading and its first write, also on a busy machine.
const PRIORITY: i32 = -15;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Every agent, present and future.
    Agents,
    Tree(u32),
    /// The processes that a run holds for it.
    Held,
}

/// Traces until `is_stopped`, until the recorder says so or is gone, or until the tree has ended.
/// A failure is for the recorder to tell.
pub(super) fn serve(
    (users, target): (Users, Target),
    mut orders: impl Read + Send + 'static,
    reports: impl Write + Send + 'static,
    is_stopped: &AtomicBool,
    on_stop: impl FnOnce(),
) {
    let Some(Order::Begin { rules, limits }) = link::receive(&mut orders, LONGEST_ORDER) else {
        return;
    };
    let mut outbox = Outbox::new(reports, bytes(limits.queue_mb));
    let mut tracer = match load(users, target, &rules, limits) {
        Ok(tracer) => tracer,
        Err(error) => {
            outbox.send(&Report::Failed(format!("{error:#}")));
            return outbox.close();
        }
    };
    outbox.send(&Report::Ready);
    let orders = in_background(orders);
    while !is_stopped.load(Ordering::Relaxed) && turn(&mut tracer, target, &orders, &mut outbox) {}
    on_stop();
    tracer.finish().into_iter().for_each(|sighting| outbox.send(&Report::Sighting(sighting)));
    outbox.close();
}

/// Names what this system lacks, and the fix.
pub(super) fn check_support() -> Result<()> {
    let Some(lack) = support::check().into_iter().find(|it| !it.is_met()) else { return Ok(()) };
    bail!("cannot trace ({}: {}). {}", lack.name, lack.found, lack.fix.unwrap_or_default())
}

fn load(users: Users, target: Target, rules: &Rules, limits: TraceLimits) -> Result<Tracer> {
    limits.check()?;
    make_way();
    let selection = Selection::new(users, rules, known_agent)?;
    let root = match target {
        Target::Tree(pid) => Some(chosen(&selection, pid)?.process),
        Target::Agents | Target::Held => None,
    };
    let limits = Limits {
        ring_bytes: limits.ring_mb * MEBIBYTE,
        call_bytes: bytes(limits.call_mb),
        held_bytes: bytes(limits.held_mb),
        processes: limits.processes,
        connections: limits.connections,
    };
    let tracer = Tracer::load(selection, limits, target == Target::Agents);
    let mut tracer = tracer.context("cannot load the probes")?;
    match root {
        Some(root) => tracer.follow(&root)?,
        None if target == Target::Agents => tracer.follow_present_agents()?,
        None => {}
    }
    Ok(tracer)
}

/// Each probe holds a file, and older kernels count maps as locked memory.
fn make_way() {
    let most_files = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: most_files, maximum: most_files });
    let _ = setrlimit(Resource::Memlock, Rlimit { current: None, maximum: None });
    let _ = rustix::process::setpriority_process(None, PRIORITY);
}

fn in_background(mut orders: impl Read + Send + 'static) -> Receiver<Order> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let mut orders = iter::from_fn(move || link::receive(&mut orders, LONGEST_ORDER));
    thread::spawn(move || orders.all(|order| sender.send(order).is_ok()));
    receiver
}

/// Whether to go on.
fn turn(
    tracer: &mut Tracer,
    target: Target,
    orders: &Receiver<Order>,
    outbox: &mut Outbox,
) -> bool {
    match orders.try_recv() {
        Ok(Order::Follow { pid, program, search_path }) if target == Target::Held => {
            // The recorder claims the agent before it is let go, or another tracer could be first.
            match tracer.follow_held(pid, program.as_ref(), &search_path) {
                Ok(found) => found.into_iter().for_each(|it| outbox.send(&Report::Sighting(it))),
                Err(error) => {
                    outbox.send(&Report::Warning(format!("the agent is not traced: {error:#}")))
                }
            }
            outbox.send(&Report::Followed);
            outbox.flush();
        }
        Err(TryRecvError::Empty) => {}
        Ok(_) | Err(TryRecvError::Disconnected) => return false,
    }
    for sighting in tracer.turn() {
        let agent = sighting.agent;
        if !outbox.offer(sighting) {
            tracer.count_loss(agent);
        }
    }
    tracer.take_warnings().into_iter().for_each(|it| outbox.send(&Report::Warning(it)));
    outbox.flush();
    tracer.has_agents() || !matches!(target, Target::Tree(_))
}

fn bytes(mebibytes: u32) -> usize {
    mebibytes as usize * MEBIBYTE as usize
}
