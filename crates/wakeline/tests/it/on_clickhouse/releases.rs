//! A database that a release has written opens whole in every later one.

use std::fs;
use std::path::Path;

use serde_json::json;
use wakeline_e2e::clickhouse::Engine;

use super::Fleet;
use crate::guarantees::releases::import_old_files;
use crate::support::release::{CLICKHOUSE, Release};
use crate::support::{User, column, wait_until};

/// Its one event was acknowledged, and is not folded yet.
const QUEUED: &str = "queued";

#[test]
fn the_database_of_each_release_gives_its_answers_and_folds_what_it_had_queued() {
    for release in Release::all() {
        let Some(fleet) = Fleet::new() else { return };
        let me = fleet.heir_of(&release);
        let tables = me.sandbox.scratch().join("tables");
        release.unpack(CLICKHOUSE, &tables);
        fleet.restore(&tables);
        assert_eq!(me.queue()["batches"], 1);

        let operator = fleet.heir_of(&release);
        let _worker = operator.work();
        me.wait_for_fold();
        release.assert_answers(&me, "on ClickHouse");
        assert_eq!(column(&me.json(&["sessions", "--project", QUEUED]), "id"), json!([QUEUED]));

        let counts = me.counts();
        import_old_files(&me);
        assert_eq!(me.counts(), counts);
    }
}

#[test]
#[ignore = "writes into the source tree, once for each release"]
fn keep_the_database_of_this_version() {
    let chdb = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tools/chdb");
    let engine = Engine::start(&chdb).expect("the suite `clickhouse` installs chDB");
    let fleet = Fleet(format!("{}/kept", engine.address()));
    let release = Release::of_this_version();
    release.user().text(&["store", "copy", &fleet.0]);
    let me = fleet.heir_of(&release);
    let worker = me.work();
    wait_until(|| fleet.query("SELECT count() FROM terms") != "0");
    worker.stop();
    me.text(&["event", "thought", "--session", QUEUED, "--project", QUEUED, "--text", "Later"]);

    let tables = me.sandbox.scratch().join("tables");
    fleet.dump(&tables);
    release.keep(CLICKHOUSE, &tables);
}

impl Fleet {
    /// With the release's settings and checkpoints, and without its SQLite file.
    fn heir_of(&self, release: &Release) -> User {
        let me = release.user();
        let home = me.sandbox.wakeline_home();
        fs::remove_file(home.join("wakeline.db")).unwrap();
        let settings = fs::read_to_string(home.join("wakeline.toml")).unwrap();
        me.sets(&self.settings_with(&settings));
        me
    }

    /// A folder for each table, with its definition and all of its rows.
    fn dump(&self, folder: &Path) {
        for table in self.query("SHOW TABLES").lines() {
            let folder = folder.join(table);
            fs::create_dir_all(&folder).unwrap();
            let creation = self.query(&format!("SHOW CREATE TABLE {table} FORMAT TSVRaw"));
            let definition = &creation[creation.find('(').unwrap()..];
            fs::write(folder.join("definition.sql"), definition).unwrap();
            self.query(&format!("INSERT INTO FUNCTION {} SELECT * FROM {table}", rows_in(&folder)));
        }
    }

    fn restore(&self, folder: &Path) {
        let (engine, database) = self.0.rsplit_once('/').unwrap();
        Self(format!("{engine}/default")).query(&format!("CREATE DATABASE {database}"));
        for entry in fs::read_dir(folder).unwrap() {
            let folder = entry.unwrap().path();
            let table = folder.file_name().unwrap().display();
            let definition = fs::read_to_string(folder.join("definition.sql")).unwrap();
            self.query(&format!("CREATE TABLE {table} {definition}"));
            self.query(&format!("INSERT INTO {table} SELECT * FROM {}", rows_in(&folder)));
        }
    }
}

fn rows_in(folder: &Path) -> String {
    format!("file('{}', RowBinaryWithNamesAndTypes)", folder.join("rows").display())
}
