//! What a release has stored, and what it answered about that.
//!
//! Each has a folder in `tests/releases`. Nothing there is ever changed, unless to correct an answer
//! that was wrong.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::User;

pub(crate) const HOME: &str = "home.tar.gz";
/// The tables of a database that the home was copied into.
pub(crate) const CLICKHOUSE: &str = "clickhouse.tar.gz";
const ANSWERS: &str = "answers.json";

pub(crate) struct Release(PathBuf);

#[derive(Serialize, Deserialize)]
struct Asked {
    command: String,
    answer: Value,
}

impl Release {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        fs::read_dir(folder()).unwrap().map(|entry| Self(entry.unwrap().path()))
    }

    pub(crate) fn of_this_version() -> Self {
        Self(folder().join(env!("CARGO_PKG_VERSION")))
    }

    pub(crate) fn has(&self, archive: &str) -> bool {
        self.0.join(archive).exists()
    }

    /// In the release's home.
    pub(crate) fn user(&self) -> User {
        let me = User::new();
        self.unpack(HOME, &me.sandbox.wakeline_home());
        me
    }

    pub(crate) fn unpack(&self, archive: &str, into: &Path) {
        let archive = GzDecoder::new(File::open(self.0.join(archive)).unwrap());
        tar::Archive::new(archive).unpack(into).unwrap();
    }

    pub(crate) fn keep(&self, archive: &str, of: &Path) {
        let mut archive = tar::Builder::new(GzEncoder::new(self.add(archive), Compression::best()));
        archive.append_dir_all(".", of).unwrap();
        archive.into_inner().unwrap().finish().unwrap();
    }

    pub(crate) fn keep_answers(&self, me: &User, commands: Vec<String>) {
        let asked = |command: String| Asked { answer: ask(me, &command), command };
        let answers = Vec::from_iter(commands.into_iter().map(asked));
        serde_json::to_writer_pretty(self.add(ANSWERS), &answers).unwrap();
    }

    pub(crate) fn assert_answers(&self, me: &User, when: &str) {
        let answers = fs::read(self.0.join(ANSWERS)).unwrap();
        for Asked { command, answer } in serde_json::from_slice::<Vec<_>>(&answers).unwrap() {
            let place = format!("{}, {when}: {command}: ", self.0.display());
            assert_holds(&ask(me, &command), &answer, &place);
        }
    }

    fn add(&self, name: &str) -> File {
        fs::create_dir_all(&self.0).unwrap();
        File::create_new(self.0.join(name)).expect("a release's files are written once")
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

fn ask(me: &User, command: &str) -> Value {
    me.json(&Vec::from_iter(command.split(' ')))
}

/// A later release may add fields, and nothing else.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, then) in then {
                let now = now.get(key).unwrap_or_else(|| panic!("{place}/{key} is gone"));
                assert_holds(now, then, &format!("{place}/{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_holds(now, then, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}
