use std::collections::HashMap;

use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::node::{self, Item};
use crate::vault::objects::{self, Body};
use crate::{Result, TreeId};

const FEWEST_RECORDS: usize = 8;
const MOST_RECORDS: usize = 32;
/// One name in this many may end a part.
const ODDS_OF_A_CUT: u64 = 8;

/// The nodes of a tree that is being made.
#[derive(Default)]
pub(crate) struct Nodes(HashMap<TreeId, Vec<u8>>);

impl Nodes {
    /// A large folder is cut into parts, and those into parts, where the names themselves say. So
    /// a change to one of its files makes only a few small nodes.
    pub(crate) fn add_folder(&mut self, mut records: Vec<(&[u8], Item)>) -> TreeId {
        let mut level = 0;
        while records.len() > MOST_RECORDS {
            let parts = parts(&records, level);
            records = parts.map(|part| (part[0].0, Item::Part(self.add(part)))).collect();
            level += 1;
        }
        self.add(&records)
    }

    fn add(&mut self, records: &[(&[u8], Item)]) -> TreeId {
        let bytes = node::encode(records);
        let id = node::id_of(&bytes);
        self.0.insert(id, bytes);
        id
    }

    /// Needs a transaction: a node in the vault vouches for all that lies under it.
    pub(crate) fn store(mut self, connection: &Connection, root: TreeId) -> Result<()> {
        let mut wanted = vec![root];
        while let Some(id) = wanted.pop() {
            if let Some(bytes) = self.0.remove(&id)
                && !objects::has(connection, id.0)?
            {
                objects::insert(connection, id.0, &Body::inline(&bytes)?)?;
                let records = node::decode(&bytes).into_iter().flatten();
                wanted.extend(records.filter_map(|(_, item)| item.node()));
            }
        }
        Ok(())
    }
}

fn parts<'r, 'n>(
    mut rest: &'r [(&'n [u8], Item)],
    level: u64,
) -> impl Iterator<Item = &'r [(&'n [u8], Item)]> {
    std::iter::from_fn(move || {
        let most = rest.len().min(MOST_RECORDS);
        let is_cut =
            |&at: &usize| xxh3_64_with_seed(rest[at].0, level).is_multiple_of(ODDS_OF_A_CUT);
        let length = (FEWEST_RECORDS..most).find(is_cut).unwrap_or(most);
        rest.split_off(..length).filter(|part| !part.is_empty())
    })
}
