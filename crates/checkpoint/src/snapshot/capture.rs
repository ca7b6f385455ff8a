//! The second pass of a snapshot: reads what the stat cache does not know, and makes the tree.

use std::os::fd::AsFd;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::cache::{Key, StatCache};
use super::file::FileReader;
use crate::path::{bytes_of, path_of};
use crate::scan::{Child, Folder, Found, Miss, NAMES_PER_TASK, Scan, open_folder};
use crate::tree::{Item, Nodes};
use crate::{Entry, RelPath, Result, Skipped, TreeId};

/// Leaves nothing unread.
pub(super) fn read_files(scan: &mut Scan, reader: &FileReader, cache: &StatCache) -> Result<()> {
    scan.folders.par_iter_mut().try_for_each(|Folder { path, stamp, children }| {
        let (folder_key, opened) = (Key::of(path), OnceLock::new());
        let read = |child: &mut Child| {
            let key = folder_key.join(&child.name);
            if let Some(content) = cache.recall(key, &child.stamp) {
                return Ok(reader.entry(&child.stamp, content, child.stamp.size));
            }
            let folder = opened.get_or_init(|| open_folder(path, stamp.identity));
            let folder = folder.as_ref().map_err(|&errno| errno)?;
            let reading = reader.read(folder.as_fd(), &child.name)?;
            reading.steady.inspect(|&content| cache.learn(key, &reading.stamp, content));
            child.stamp = reading.stamp;
            // It has only just become a folder, and nobody has listed it.
            if reading.entry.is_folder() { Err(Miss::Unreadable) } else { Ok(reading.entry) }
        };
        let children = children.par_iter_mut().with_min_len(NAMES_PER_TASK);
        children.filter(|child| matches!(child.found, Found::Unread)).try_for_each(|child| {
            child.found = match read(child) {
                Ok(entry) => Found::Known(entry),
                Err(miss) => miss.settle(&path.join(path_of(&child.name)))?.into(),
            };
            Ok(())
        })
    })
}

pub(super) fn build_tree(scan: &Scan, nodes: &mut Nodes) -> TreeId {
    let mut trees = vec![nodes.add_folder(Vec::new()); scan.folders.len()];
    for (place, folder) in scan.folders.iter().enumerate().rev() {
        let item = |child: &Child| match &child.found {
            Found::Listed(place) => Some(Item::Folder(child.stamp.permissions(), trees[*place])),
            Found::Known(entry) => Some(Item::Leaf(entry.clone())),
            Found::Unread | Found::Gone => None,
        };
        let items = folder.children.iter().filter_map(|child| Some((&*child.name, item(child)?)));
        trees[place] = nodes.add_folder(items.collect());
    }
    trees[0]
}

/// How many files and links are held, and what is not though it should be.
pub(super) fn take_stock(scan: &Scan, root: &Path) -> Result<(u64, Vec<(RelPath, Skipped)>)> {
    let (mut files, mut unheld) = (0, Vec::new());
    for folder in &scan.folders {
        for child in &folder.children {
            match child.found {
                Found::Known(Entry::File { .. } | Entry::Symlink { .. }) => files += 1,
                Found::Known(Entry::Skipped(
                    why @ (Skipped::Oversized { .. } | Skipped::Unreadable),
                )) => {
                    let path = folder.path.join(path_of(&child.name));
                    let path = path.strip_prefix(root).unwrap_or(&path);
                    unheld.push((RelPath::new(bytes_of(path))?, why));
                }
                _ => {}
            }
        }
    }
    unheld.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok((files, unheld))
}
