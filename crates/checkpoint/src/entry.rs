use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// What is at a path. A mode is its twelve permission bits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    File {
        content: ObjectId,
        size: u64,
        mode: u32,
    },
    Symlink {
        #[serde(with = "hex")]
        target: Vec<u8>,
    },
    Folder {
        mode: u32,
    },
    Skipped(Skipped),
}

/// Why something that is there is not held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skipped {
    Ignored,
    Oversized {
        hash: ObjectId,
        size: u64,
    },
    Unreadable,
    /// A FIFO, a socket or a device.
    Special,
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn skipped(&self) -> Option<Skipped> {
        match self {
            Self::Skipped(why) => Some(*why),
            _ => None,
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ignored => "ignored",
            Self::Oversized { .. } => "oversized",
            Self::Unreadable => "unreadable",
            Self::Special => "special",
        })
    }
}
