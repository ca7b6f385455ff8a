//! The stored form of a tree. A node is a run of records in order of name, each a name, a NUL, a
//! tag and that tag's fields. Numbers are little-endian, and ids are 32 bytes.
//!
//! | Tag | Item | Fields |
//! |---|---|---|
//! | `f` | File | mode (4 bytes), size (8), content |
//! | `l` | Symlink | target, NUL |
//! | `d` | Folder | mode (4), node |
//! | `p` | Part | node |
//! | `o` | Oversized | size (8), hash |
//! | `i`, `u`, `s` | Ignored, unreadable, special | |

use bstr::ByteSlice;
use rusqlite::Connection;

use crate::vault::objects;
use crate::{Entry, Error, ObjectId, Result, Skipped, TreeId};

/// Keeps a node's id apart from that of a file with the same bytes.
const HASH_KEY: &[u8; 32] = b"wakeline checkpoint tree node v1";

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Item {
    /// Anything but a folder.
    Leaf(Entry),
    /// Its mode and its content.
    Folder(u32, TreeId),
    /// The items of this same folder from this name up to the next record's.
    Part(TreeId),
}

pub(super) type Record = (Vec<u8>, Item);

impl Item {
    pub(crate) fn node(&self) -> Option<TreeId> {
        match self {
            Self::Leaf(_) => None,
            Self::Folder(_, node) | Self::Part(node) => Some(*node),
        }
    }

    pub(super) fn entry(&self) -> Option<Entry> {
        match self {
            Self::Leaf(entry) => Some(entry.clone()),
            Self::Folder(mode, _) => Some(Entry::Folder { mode: *mode }),
            Self::Part(_) => None,
        }
    }
}

pub(crate) fn load(connection: &Connection, id: TreeId) -> Result<Vec<Record>> {
    let bytes = objects::read_inline(connection, id.0)?;
    let records = decode(&bytes).filter(|_| id_of(&bytes) == id);
    records.ok_or_else(|| Error::Damaged(format!("tree {id} does not match its hash")))
}

pub(super) fn id_of(bytes: &[u8]) -> TreeId {
    TreeId(blake3::keyed_hash(HASH_KEY, bytes).into())
}

pub(super) fn encode(records: &[(&[u8], Item)]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(records.len() * 64);
    for (name, item) in records {
        let mut put = |fields: &[&[u8]]| {
            [name, &b"\0"[..]].iter().chain(fields).for_each(|it| bytes.extend_from_slice(it));
        };
        match item {
            Item::Folder(mode, node) => put(&[b"d", &mode.to_le_bytes(), &node.0.0]),
            Item::Part(node) => put(&[b"p", &node.0.0]),
            Item::Leaf(Entry::File { content, size, mode }) => {
                put(&[b"f", &mode.to_le_bytes(), &size.to_le_bytes(), &content.0]);
            }
            Item::Leaf(Entry::Symlink { target }) => put(&[b"l", target, b"\0"]),
            Item::Leaf(Entry::Skipped(Skipped::Oversized { hash, size })) => {
                put(&[b"o", &size.to_le_bytes(), &hash.0]);
            }
            Item::Leaf(Entry::Skipped(Skipped::Ignored)) => put(&[b"i"]),
            Item::Leaf(Entry::Skipped(Skipped::Special)) => put(&[b"s"]),
            // A folder without a node is one that nobody could list.
            Item::Leaf(Entry::Skipped(Skipped::Unreadable) | Entry::Folder { .. }) => put(&[b"u"]),
        }
    }
    bytes
}

pub(super) fn decode(bytes: &[u8]) -> Option<Vec<Record>> {
    let (mut fields, mut records) = (Fields(bytes), Vec::new());
    while !fields.0.is_empty() {
        records.push((fields.text()?, fields.item()?));
    }
    Some(records)
}

/// Decodes a node and encodes it again, for fuzzing.
pub fn recode_node(bytes: &[u8]) -> Option<Vec<u8>> {
    let records = decode(bytes)?;
    Some(encode(&Vec::from_iter(records.iter().map(|(name, item)| (&name[..], item.clone())))))
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn item(&mut self) -> Option<Item> {
        let skipped = |why| Item::Leaf(Entry::Skipped(why));
        Some(match &self.take()? {
            b"d" => Item::Folder(self.mode()?, TreeId(self.id()?)),
            b"p" => Item::Part(TreeId(self.id()?)),
            b"f" => Item::Leaf(Entry::File {
                mode: self.mode()?,
                size: self.size()?,
                content: self.id()?,
            }),
            b"l" => Item::Leaf(Entry::Symlink { target: self.text()? }),
            b"o" => skipped(Skipped::Oversized { size: self.size()?, hash: self.id()? }),
            b"i" => skipped(Skipped::Ignored),
            b"s" => skipped(Skipped::Special),
            b"u" => skipped(Skipped::Unreadable),
            _ => return None,
        })
    }

    fn mode(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    fn id(&mut self) -> Option<ObjectId> {
        self.take().map(ObjectId)
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn text(&mut self) -> Option<Vec<u8>> {
        let (text, rest) = self.0.split_once_str(b"\0")?;
        self.0 = rest;
        Some(text.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_released_format_stays_as_it_is() {
        let id = ObjectId([b'#'; 32]);
        let skipped = |why| Item::Leaf(Entry::Skipped(why));
        let cases = [
            (Item::Folder(0o101, TreeId(id)), "dA\0\0\0#"),
            (Item::Part(TreeId(id)), "p#"),
            (
                Item::Leaf(Entry::File { content: id, size: 66, mode: 65 }),
                "fA\0\0\0B\0\0\0\0\0\0\0#",
            ),
            (Item::Leaf(Entry::Symlink { target: b"to".into() }), "lto\0"),
            (skipped(Skipped::Oversized { hash: id, size: 66 }), "oB\0\0\0\0\0\0\0#"),
            (skipped(Skipped::Ignored), "i"),
            (skipped(Skipped::Unreadable), "u"),
            (skipped(Skipped::Special), "s"),
        ];
        for (item, fields) in cases {
            let bytes = format!("name\0{}", fields.replace('#', &"#".repeat(32))).into_bytes();
            assert_eq!(encode(&[(b"name", item.clone())]), bytes);
            assert_eq!(decode(&bytes), Some(vec![(b"name".into(), item)]));
            assert_eq!(decode(&bytes[..bytes.len() - 1]), None);
        }
        assert_eq!(format!("{:.16}", id_of(b"")), "9dfaf962d41d6eee");
    }
}
