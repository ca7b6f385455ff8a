//! What only the store on SQLite promises, seen through a second connection to its file.

use rusqlite::Connection;
use tempfile::TempDir;
use wakeline_model::NameOrigin::Header;
use wakeline_model::testing::activity;
use wakeline_model::{Project, Source, StepKind};
use wakeline_store::{Batch, SearchIndex, SqliteStore, Store};

struct File {
    store: SqliteStore,
    beside: Connection,
    folder: TempDir,
}

impl File {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let store = SqliteStore::open(&path).unwrap();
        Self { store, beside: Connection::open(path).unwrap(), folder }
    }

    fn add_thoughts(&mut self, session: &str, seconds: impl IntoIterator<Item = i64>) {
        let thought = |second| {
            let thought = activity(StepKind::Thought, "thought", (second, second), |_| {});
            thought.told_by(Source::Event, &format!("{session}/{second}")).named(Header, session)
        };
        let observations = seconds.into_iter().map(thought).collect();
        self.store.append(&Batch { observations, ..Batch::default() }).unwrap();
    }

    fn steps(&self, session: &str) -> usize {
        self.store.steps(&Project::default(), &session.into()).unwrap().len()
    }

    /// Only folding again would bring them back.
    fn delete_steps(&self) {
        self.beside.execute("DELETE FROM steps", []).unwrap();
    }

    fn damage(&self, seq: i64) {
        self.beside.execute("UPDATE observations SET body = x'00' WHERE seq = ?", [seq]).unwrap();
    }
}

#[test]
fn a_session_is_folded_again_without_its_damaged_observation() {
    let mut file = File::new();
    file.add_thoughts("a", [2, 3]);
    file.damage(1);
    file.add_thoughts("a", [1]);
    assert_eq!((file.steps("a"), file.store.skipped_observations().unwrap()), (2, 1));
}

#[test]
fn a_rebuild_gets_past_a_damaged_observation_that_is_the_last() {
    let mut file = File::new();
    file.add_thoughts("a", [1, 2]);
    file.damage(2);
    file.store.rebuild().unwrap();
    file.add_thoughts("b", [3]);
    assert_eq!(["a", "b"].map(|it| file.steps(it)), [1, 1]);
}

#[test]
fn after_a_repair_a_resend_brings_back_what_was_damaged() {
    let mut file = File::new();
    file.add_thoughts("a", [1, 2]);
    file.damage(1);
    assert_eq!(file.store.repair().unwrap().rows["observations"], [1]);
    assert!(SqliteStore::examine(&file.folder.path().join("db")).unwrap().is_none());
    file.add_thoughts("a", [1, 2]);
    assert_eq!(file.steps("a"), 2);
}

#[test]
fn a_repair_deletes_nothing_that_a_newer_version_could_read() {
    let mut file = File::new();
    file.add_thoughts("a", [1, 2]);
    let newer = zstd::bulk::compress(br#"{"source": "telepathy"}"#, 1).unwrap();
    file.beside.execute("UPDATE observations SET body = ? WHERE seq = 1", [newer]).unwrap();
    assert!(file.store.repair().unwrap_err().to_string().contains("a newer Wakeline"));
    assert_eq!(file.steps("a"), 2);
}

#[test]
fn what_a_rebuild_has_yet_to_fold_is_not_passed_over() {
    let mut file = File::new();
    file.add_thoughts("a", [1, 2, 3]);
    let under_way = "DELETE FROM filings WHERE seq > 1; UPDATE fold SET cursor = 1";
    file.beside.execute_batch(under_way).unwrap();
    let count = |(from, to)| file.store.filed_between(from, to).ok().map(|filed| filed.len());
    assert_eq!([(0, 1), (0, 2), (8, 9)].map(count), [Some(1), None, Some(0)]);
}

/// Their folds are as heavy as any, and one more than there is room for at first.
fn with_long_sessions_that_took_turns() -> (File, Vec<String>) {
    let (mut file, sessions) = (File::new(), Vec::from_iter((0..14).map(|it| it.to_string())));
    for seconds in [0..512, 512..513, 513..514] {
        sessions.iter().for_each(|session| file.add_thoughts(session, seconds.clone()));
    }
    (file, sessions)
}

#[test]
fn long_sessions_that_take_turns_are_not_folded_again_at_each() {
    let (mut file, sessions) = with_long_sessions_that_took_turns();
    file.delete_steps();
    for session in &sessions {
        file.add_thoughts(session, [514]);
        assert!(file.steps(session) < 512);
    }
}

#[test]
fn the_room_of_a_long_session_goes_with_it() {
    let (mut file, _) = with_long_sessions_that_took_turns();
    // Too many for the room at first, and too few for that of one long session more.
    (0..560).for_each(|number| file.add_thoughts(&format!("short {number}"), [0]));
    file.delete_steps();
    file.add_thoughts("short 0", [1]);
    assert_eq!(file.steps("short 0"), 2);
}
