//! Merkle trees of folders: how they are made, looked into and compared.

mod build;
mod compare;
mod node;

use rusqlite::Connection;

pub(crate) use self::build::Nodes;
pub use self::node::recode_node;
pub(crate) use self::node::{Item, load};
use crate::{Entry, RelPath, Result, Skipped, TreeId, Vault};

impl Vault {
    pub fn entry(&self, tree: TreeId, path: &RelPath) -> Result<Option<Entry>> {
        Ok(find(&self.connection(), tree, path)?.as_ref().and_then(Item::entry))
    }

    /// What lies directly in a folder, or else in the root, in order of name.
    pub fn list(&self, tree: TreeId, folder: Option<&RelPath>) -> Result<Vec<(RelPath, Entry)>> {
        let connection = self.connection();
        let content = match folder {
            Some(folder) => find(&connection, tree, folder)?.as_ref().and_then(Item::node),
            None => Some(tree),
        };
        let mut waiting = Vec::from_iter(content.map(|node| (Vec::new(), Item::Part(node))));
        let mut entries = Vec::new();
        while let Some((name, item)) = waiting.pop() {
            if let Item::Part(part) = item {
                waiting.extend(load(&connection, part)?.into_iter().rev());
            } else if let Some(entry) = item.entry() {
                entries.push((RelPath::within(folder, &name)?, entry));
            }
        }
        Ok(entries)
    }
}

fn find(connection: &Connection, tree: TreeId, path: &RelPath) -> Result<Option<Item>> {
    path.names().try_fold(Some(Item::Part(tree)), |outer, name| {
        match outer.as_ref().and_then(Item::node) {
            Some(node) => child(connection, node, name),
            None => Ok(outer.as_ref().and_then(shadow)),
        }
    })
}

fn child(connection: &Connection, mut node: TreeId, name: &[u8]) -> Result<Option<Item>> {
    loop {
        match load(connection, node)?.into_iter().rfind(|(it, _)| it.as_slice() <= name) {
            Some((_, Item::Part(part))) => node = part,
            nearest => return Ok(nearest.filter(|(it, _)| it == name).map(|(_, item)| item)),
        }
    }
}

/// What counts as lying under an item that may be a folder which nobody looked into.
fn shadow(item: &Item) -> Option<Item> {
    matches!(item, Item::Leaf(Entry::Skipped(Skipped::Ignored | Skipped::Unreadable)))
        .then(|| item.clone())
}
