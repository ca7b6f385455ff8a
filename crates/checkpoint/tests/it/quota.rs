use std::thread;

use wakeline_checkpoint::{Checkpoint, Error, Limits, Result, Workspace};

use crate::site::{Site, bytes_in, noise};

const SMALL: usize = 300_000;
const LARGE: usize = 1_100_000;

/// Checkpoints, each of one file that no other has, in a vault with room for three of them.
struct Crowd {
    site: Site,
    file_bytes: usize,
    limits: Limits,
}

impl Crowd {
    fn new(file_bytes: usize) -> Self {
        let limits = Limits { quota_bytes: file_bytes as u64 * 39 / 10, ..Limits::default() };
        Self { site: Site::new(), file_bytes, limits }
    }

    /// The workspace stands for a process that is still running. Notes are the names.
    fn add(&self, name: &str, is_series: bool) -> Result<(Checkpoint, Workspace)> {
        self.site.write(format!("{name}/file"), noise(name, self.file_bytes));
        let workspace = self.site.reopen(name, self.limits);
        let checkpoint =
            workspace.keep(&workspace.snapshot()?, is_series.then_some(name), &name)?;
        Ok((checkpoint, workspace))
    }

    fn run(&self, names: &str) {
        names.split(' ').for_each(|name| drop(self.add(name, true).unwrap()));
    }

    /// Oldest first. Each must be whole.
    fn survivors(&self) -> String {
        let checkpoints = self.site.vault.find("").unwrap();
        let names = checkpoints.iter().rev().map(|checkpoint| {
            let name = checkpoint.note.as_str().unwrap();
            assert!(
                self.site.content(&checkpoint.snapshot, "file") == noise(name, self.file_bytes)
            );
            name
        });
        names.collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn the_oldest_series_go_first_and_their_space_is_returned() {
    for crowd in [SMALL, LARGE].map(Crowd::new) {
        crowd.run("a b c d e f");
        assert_eq!(crowd.survivors(), "d e f");
        assert!(bytes_in(crowd.site.vault.folder()) <= crowd.limits.quota_bytes);
    }
}

#[test]
fn checkpoints_made_by_hand_go_last() {
    let crowd = Crowd::new(SMALL);
    crowd.add("by-hand", false).unwrap();
    crowd.run("a b c d");
    assert_eq!(crowd.survivors(), "by-hand c d");
    ["x", "y"].iter().for_each(|name| drop(crowd.add(name, false).unwrap()));
    assert_eq!(crowd.survivors(), "d x y");
}

#[test]
fn a_series_in_use_stays_until_its_process_is_done() {
    let crowd = Crowd::new(SMALL);
    let (first, adding) = crowd.add("a", true).unwrap();
    crowd.run("b c d");
    assert_eq!(crowd.survivors(), "a c d");
    let reading = crowd.site.reopen("", crowd.limits);
    reading.hold(&first).unwrap();
    drop(adding);
    crowd.run("e");
    assert_eq!(crowd.survivors(), "a d e");
    drop(reading);
    crowd.run("f");
    assert_eq!(crowd.survivors(), "d e f");
    assert!(matches!(crowd.site.workspace.hold(&first), Err(Error::Damaged(_))));
}

#[test]
fn a_snapshot_that_is_not_yet_kept_is_safe() {
    let crowd = Crowd::new(SMALL);
    crowd.site.write("file", noise("late", SMALL));
    let snapshot = crowd.site.snapshot();
    crowd.run("a b c d");
    crowd.site.workspace.keep(&snapshot, None, &"late").unwrap();
    assert_eq!(crowd.survivors(), "c d late");
}

#[test]
fn a_snapshot_that_cannot_fit_fails_and_costs_no_checkpoint() {
    let crowd = Crowd::new(SMALL);
    crowd.run("a b");
    crowd.site.write("huge/more", noise("more", 4 * SMALL));
    assert!(matches!(crowd.add("huge", true), Err(Error::OverQuota { .. })));
    assert_eq!(crowd.survivors(), "a b");
    assert!(crowd.site.vault.size().unwrap() < 3 * SMALL as u64);
}

#[test]
fn collection_takes_nothing_from_under_another_snapshot() {
    let mut crowd = Crowd::new(50_000);
    crowd.limits.quota_bytes = 500_000;
    let work = |worker: usize| {
        for round in 0..25 {
            // Content comes round again just as it is about to be swept.
            let (folder, content) =
                (format!("{worker}"), noise(&format!("{}", round % 12), 50_000));
            crowd.site.write(format!("{folder}/file"), &content);
            let workspace = crowd.site.reopen(&folder, crowd.limits);
            let snapshot = workspace.snapshot().unwrap();
            workspace.keep(&snapshot, Some(&format!("{worker}-{round}")), &()).unwrap();
            assert!(crowd.site.content(&snapshot, "file") == content);
        }
    };
    thread::scope(|scope| (0..3).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    assert!(crowd.site.vault.find("").unwrap().len() < 75);
}
