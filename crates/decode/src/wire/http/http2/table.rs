//! The fields that a header block can refer to by index.

use std::collections::VecDeque;

use bytes::Bytes;

const INITIAL_CAPACITY: usize = 4096;
const MAX_CAPACITY: usize = 64 << 10;
const ENTRY_OVERHEAD: usize = 32;

#[derive(Clone)]
pub(super) struct Field {
    pub name: Bytes,
    pub value: Bytes,
}

impl Field {
    /// For an unknown field, the least that it can be.
    pub(super) fn size(field: Option<&Self>) -> usize {
        ENTRY_OVERHEAD + field.map_or(0, |field| field.name.len() + field.value.len())
    }
}

/// Indices count from the newest entry, so those inserted since a gap are right whatever came
/// before them. To keep an entry longer than the encoder does is harmless: it is never asked for.
pub(super) struct Table {
    /// Newest first, and `None` where the name is unknown.
    entries: VecDeque<Option<Field>>,
    size: usize,
    capacity: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self { entries: VecDeque::new(), size: 0, capacity: INITIAL_CAPACITY }
    }
}

impl Table {
    pub(super) fn unknown() -> Self {
        Self { capacity: MAX_CAPACITY, ..Self::default() }
    }

    pub(super) fn get(&self, index: usize) -> Option<Field> {
        let index = index.checked_sub(1)?;
        match STATIC.get(index) {
            Some(&(name, value)) => Some(Field { name: name.into(), value: value.into() }),
            None => self.entries.get(index - STATIC.len())?.clone(),
        }
    }

    pub(super) fn insert(&mut self, field: Option<Field>) {
        self.size += Field::size(field.as_ref());
        self.entries.push_front(field);
        self.evict();
    }

    pub(super) fn resize(&mut self, capacity: usize) {
        self.capacity = capacity.min(MAX_CAPACITY);
        self.evict();
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.size
    }

    fn evict(&mut self) {
        while self.size > self.capacity
            && let Some(oldest) = self.entries.pop_back()
        {
            self.size -= Field::size(oldest.as_ref());
        }
    }
}

/// RFC 7541, appendix A.
static STATIC: [(&str, &str); 61] = [
    (":authority", ""),
    (":method", "GET"),
    (":method", "POST"),
    (":path", "/"),
    (":path", "/index.html"),
    (":scheme", "http"),
    (":scheme", "https"),
    (":status", "200"),
    (":status", "204"),
    (":status", "206"),
    (":status", "304"),
    (":status", "400"),
    (":status", "404"),
    (":status", "500"),
    ("accept-charset", ""),
    ("accept-encoding", "gzip, deflate"),
    ("accept-language", ""),
    ("accept-ranges", ""),
    ("accept", ""),
    ("access-control-allow-origin", ""),
    ("age", ""),
    ("allow", ""),
    ("authorization", ""),
    ("cache-control", ""),
    ("content-disposition", ""),
    ("content-encoding", ""),
    ("content-language", ""),
    ("content-length", ""),
    ("content-location", ""),
    ("content-range", ""),
    ("content-type", ""),
    ("cookie", ""),
    ("date", ""),
    ("etag", ""),
    ("expect", ""),
    ("expires", ""),
    ("from", ""),
    ("host", ""),
    ("if-match", ""),
    ("if-modified-since", ""),
    ("if-none-match", ""),
    ("if-range", ""),
    ("if-unmodified-since", ""),
    ("last-modified", ""),
    ("link", ""),
    ("location", ""),
    ("max-forwards", ""),
    ("proxy-authenticate", ""),
    ("proxy-authorization", ""),
    ("range", ""),
    ("referer", ""),
    ("refresh", ""),
    ("retry-after", ""),
    ("server", ""),
    ("set-cookie", ""),
    ("strict-transport-security", ""),
    ("transfer-encoding", ""),
    ("user-agent", ""),
    ("vary", ""),
    ("via", ""),
    ("www-authenticate", ""),
];
