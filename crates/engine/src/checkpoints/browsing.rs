//! A file or a folder as a checkpoint holds it.

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Checkpoint, Entry, RelPath};

use super::Checkpoints;
use super::comparison::{FileKind, size};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = WorkspacePlace)]
pub struct Place {
    #[serde(flatten)]
    pub item: Item,
    /// A file's content, or a link's target.
    pub text: Option<String>,
    pub is_binary: bool,
    pub is_cut: bool,
    /// Of a folder.
    pub entries: Vec<Item>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Item {
    /// Empty for the workspace itself.
    pub path: String,
    pub name: String,
    pub kind: FileKind,
    /// Why it is not held: `ignored`, `oversized`, `unreadable` or `special`.
    pub skipped: Option<String>,
    pub size: Option<u64>,
}

impl Checkpoints {
    /// `None` if nothing was there. With no `path`, the workspace itself.
    pub(crate) fn look(&self, at: &Checkpoint, path: Option<&RelPath>) -> Result<Option<Place>> {
        let tree = at.snapshot.tree;
        let entry = match path {
            Some(path) => self.vault.entry(tree, path)?,
            None => Some(Entry::Folder { mode: 0 }),
        };
        let Some(entry) = entry else { return Ok(None) };
        let (item, (text, is_binary, is_cut, entries)) =
            (Item::new(path, &entry), Default::default());
        let mut place = Place { item, text, is_binary, is_cut, entries };
        match entry {
            Entry::File { content, .. } => {
                let bytes = self.vault.read(content)?;
                place.is_binary = bytes.contains(&0);
                place.text = (!place.is_binary).then(|| String::from_utf8_lossy(&bytes).into());
            }
            Entry::Symlink { target } => place.text = Some(String::from_utf8_lossy(&target).into()),
            Entry::Folder { .. } => {
                let entries = self.vault.list(tree, path)?;
                place.entries =
                    entries.iter().map(|(path, it)| Item::new(Some(path), it)).collect();
            }
            Entry::Skipped(_) => {}
        }
        Ok(Some(place))
    }
}

impl Item {
    fn new(path: Option<&RelPath>, entry: &Entry) -> Self {
        Self {
            path: path.map(RelPath::to_string).unwrap_or_default(),
            name: path.map(|path| String::from_utf8_lossy(path.name()).into()).unwrap_or_default(),
            kind: FileKind::of(entry),
            skipped: entry.skipped().map(|why| why.to_string()),
            size: size(entry),
        }
    }
}
