//! A command that is killed and started again until it is through, and then again from the start.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::killer::Killer;
use super::rows::Rows;
use super::{connect, store_path};
use crate::support::User;

pub(super) struct Trial<'a> {
    pub(super) me: &'a User,
    pub(super) command: &'a [&'a str],
    /// A query that tells whether all of the work is in the store.
    pub(super) is_done: &'a str,
}

impl Trial<'_> {
    /// `check` is called whenever the work is done.
    pub(super) fn survives(&self, kills: usize, check: impl Fn()) {
        assert!(!self.is_done());
        let at_start = fs::read(store_path(self.me)).unwrap();
        let mut killer = Killer::new(kills, self.finish());
        let whole = Rows::of(self.me);
        let check_end = || {
            Rows::of(self.me).assert_same(&whole);
            check();
        };
        while killer.wants_more() {
            if self.is_done() {
                check_end();
                fs::write(store_path(self.me), &at_start).unwrap();
            }
            let before = Rows::of(self.me);
            self.kill(&mut killer);
            Rows::of(self.me).assert_between(&before, &whole);
        }
        self.finish();
        check_end();
    }

    fn kill(&self, killer: &mut Killer) {
        let mut child = self.start();
        killer.await_moment();
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        // First, so that it is Wakeline that opens the store as the kill left it.
        self.me.text(&["store", "check"]);
        let is_done = self.is_done();
        assert!(is_done || output.status.code().is_none(), "{output:?}");
        killer.count(!is_done);
    }

    /// Returns how long it took.
    fn finish(&self) -> Duration {
        let (child, start) = (self.start(), Instant::now());
        let (output, took) = (child.wait_with_output().unwrap(), start.elapsed());
        assert!(self.is_done(), "{output:?}");
        took
    }

    /// Returns once it has the store open. The log is there only while somebody has.
    fn start(&self) -> Child {
        let log = store_path(self.me).with_extension("db-wal");
        assert!(!log.exists());
        let mut command = self.me.command(self.command);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while !log.exists() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child
    }

    fn is_done(&self) -> bool {
        connect(self.me).query_row(self.is_done, [], |row| row.get(0)).unwrap()
    }
}
