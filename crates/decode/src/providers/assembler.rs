//! Joining the events of a stream into the JSON that the provider sends when it does not stream.

use std::collections::HashMap;

use serde_json::Value;

use crate::wire::Event;

pub(crate) trait Assembler: Send {
    /// Takes the next event. One that it does not know must do no harm.
    fn push(&mut self, event: Event);

    /// Whether an event holds text, reasoning or part of a tool call.
    fn carries_output(&self, event: &Event) -> bool;

    /// Whether an event holds part of a tool call.
    fn carries_tool_call(&self, event: &Event) -> bool;

    /// Whether a tool call that has begun may be whole with this event.
    fn may_end_tool_call(&self, _event: &Event) -> bool {
        true
    }

    /// Whether the stream's last event has come.
    fn is_complete(&self) -> bool;

    fn finish(self: Box<Self>) -> Value;

    /// Whether a body that is a JSON array is a stream of its elements.
    fn streams_arrays(&self) -> bool {
        false
    }

    /// Whether a bare JSON document is part of a stream, even if no other follows it.
    fn is_fragment(&self, _document: &Value) -> bool {
        false
    }
}

pub(super) fn boxed<A: Assembler + Default + 'static>() -> Box<dyn Assembler> {
    Box::<A>::default()
}

/// The blocks of a stream in order of arrival, found by the index that its events carry. Providers
/// skip, reuse and omit indexes, so an index is only a label.
#[derive(Default)]
pub(super) struct Blocks<T> {
    blocks: Vec<T>,
    positions: HashMap<Option<u64>, usize>,
}

impl<T: Default> Blocks<T> {
    pub(super) fn open(&mut self, index: Option<u64>) -> &mut T {
        let position = self.blocks.len();
        self.blocks.push(T::default());
        self.positions.extend([(index, position), (None, position)]);
        &mut self.blocks[position]
    }

    /// The latest block of this index, opened if there is none. With no index, the latest of all.
    pub(super) fn at(&mut self, index: Option<u64>) -> &mut T {
        match self.positions.get(&index) {
            Some(&position) => &mut self.blocks[position],
            None => self.open(index),
        }
    }

    pub(super) fn as_slice(&self) -> &[T] {
        &self.blocks
    }

    pub(super) fn into_vec(self) -> Vec<T> {
        self.blocks
    }
}
