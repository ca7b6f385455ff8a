//! The rows of the tables that the worker writes. Their version is the round that wrote them.
//!
//! Those of a round are also in the journal, so their layout is part of the format.

use clickhouse::{RowOwned, RowRead};
use serde::Serialize;
use wakeline_ledger::{FOLD_VERSION, SessionKey};
use wakeline_model::{Digest, Observation, Session, Step};

use crate::fold::Seq;
use crate::{Blob, Edition, Listing, Result, codec};

pub(super) trait Table: RowOwned + RowRead + Serialize {
    const TABLE: &str;
}

/// Declares the rows of tables. A column that is left out has its type's default.
macro_rules! tables {
    ($($(#[$meta:meta])* $table:literal: $visibility:vis struct $row:ident $fields:tt)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Default, clickhouse::Row, serde::Serialize, serde::Deserialize)]
        $visibility struct $row $fields

        impl $crate::clickhouse::rows::Table for $row {
            const TABLE: &str = $table;
        }
    )*};
}
pub(super) use tables;

tables! {
    "wakeline_format": pub(super) struct FormatRow {
        pub(super) slot: i64,
        pub(super) version: i64,
    }

    /// How far the worker has got. A round counts once this is written.
    #[derive(Copy, PartialEq, Eq)]
    "state": pub(super) struct State {
        pub(super) slot: i64,
        /// The version of the fold that made the derived tables. 0 while they are emptied.
        pub(super) fold: u32,
        pub(super) last_seq: Seq,
        /// Less than `last_seq` only in a rebuild.
        pub(super) folded: Seq,
        pub(super) last_session: i64,
        pub(super) stamp: i64,
        /// The last round that wrote a spell, and the last whose spells are weighed.
        pub(super) spelled: i64,
        pub(super) weighed: i64,
        pub(super) indexed: Seq,
        pub(super) blocks: i64,
        pub(super) version: i64,
    }

    "content": pub(super) struct ContentRow {
        /// The start of the digest, which is easier to bind.
        pub(super) mark: i64,
        pub(super) digest: [u8; Digest::LEN],
        pub(super) kind: String,
        pub(super) bytes: u32,
        #[serde(with = "serde_bytes")]
        pub(super) body: Vec<u8>,
        /// When it was stored.
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    /// Under the session that it was first filed in, so that a session's lie together.
    "observations": pub(super) struct ObservationRow {
        pub(super) session: i64,
        pub(super) seq: Seq,
        pub(super) key: String,
        #[serde(with = "serde_bytes")]
        pub(super) body: Vec<u8>,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    /// Where the highest revision of an observation is.
    "keys": pub(super) struct KeyRow {
        pub(super) project: String,
        pub(super) key: String,
        pub(super) revision: u32,
        pub(super) session: i64,
        pub(super) seq: Seq,
        pub(super) version: i64,
    }

    "names": pub(super) struct NameRow {
        pub(super) project: String,
        pub(super) name: String,
        pub(super) session: i64,
        pub(super) version: i64,
    }

    /// A call's id, a reply or a follower, by which routing finds a session.
    "links": pub(super) struct LinkRow {
        pub(super) mark: i64,
        pub(super) kind: u8,
        pub(super) at: i64,
        pub(super) session: i64,
        pub(super) source: String,
        pub(super) is_claimed: bool,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    "sessions": pub(super) struct SessionRow {
        pub(super) key: i64,
        /// The session that it is part of. If that is another, the row has nothing else.
        pub(super) heir: i64,
        /// Its own key, and those of all that were merged into it.
        pub(super) members: Vec<i64>,
        pub(super) project: String,
        pub(super) id: String,
        pub(super) has_firm_name: bool,
        pub(super) folded: Seq,
        /// About how many observations it has.
        pub(super) weight: i64,
        pub(super) stamp: i64,
        pub(super) started_at: i64,
        pub(super) last_seen_at: i64,
        pub(super) verdict: String,
        pub(super) folder: String,
        pub(super) facets: Vec<String>,
        pub(super) body: String,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    "steps": pub(super) struct StepRow {
        pub(super) session: i64,
        pub(super) id: String,
        pub(super) kind: String,
        pub(super) name: String,
        pub(super) started_at: i64,
        pub(super) changed: Seq,
        pub(super) pid: Option<u32>,
        pub(super) has_failed: bool,
        #[serde(with = "serde_bytes")]
        pub(super) body: Vec<u8>,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    "interruptions": pub(super) struct InterruptionRow {
        pub(super) session: i64,
        pub(super) id: String,
        pub(super) project: String,
        pub(super) kind: String,
        pub(super) severity: String,
        pub(super) at: i64,
        pub(super) last_at: i64,
        pub(super) body: String,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }

    "spells": pub(super) struct SpellRow {
        pub(super) session: i64,
        /// That of its first call.
        pub(super) id: String,
        /// With its project.
        pub(super) agent: String,
        pub(super) started_at: i64,
        pub(super) body: String,
        pub(super) version: i64,
        pub(super) is_gone: bool,
    }
}

impl State {
    pub(super) fn new() -> Self {
        Self { fold: FOLD_VERSION, ..Self::default() }
    }

    pub(super) fn is_folded(self) -> bool {
        self.fold == FOLD_VERSION && self.folded == self.last_seq
    }
}

impl ContentRow {
    pub(super) fn into_blob(self) -> Result<Blob> {
        let (digest, kind) = (Digest(self.digest), codec::word(&self.kind)?);
        Ok(Blob { digest, kind, compressed: self.body })
    }
}

impl ObservationRow {
    pub(super) fn observation(&self) -> Result<Observation> {
        codec::unpack(&self.body)
    }
}

impl SessionRow {
    pub(super) fn is_heir(&self) -> bool {
        self.heir == self.key
    }

    pub(super) fn session(&self) -> Result<Session> {
        Ok(serde_json::from_str(&self.body)?)
    }

    pub(super) fn edition(&self) -> Edition {
        Edition { session: SessionKey(self.key), folded: Some(self.folded) }
    }

    pub(super) fn listing(&self) -> Result<Listing> {
        Ok(Listing { session: self.session()?, edition: self.edition(), memo: None })
    }
}

impl StepRow {
    pub(super) fn step(&self) -> Result<Step> {
        codec::unpack(&self.body)
    }
}
