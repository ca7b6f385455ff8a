use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wakeline_checkpoint::{Change, Entry, Snapshot};

use crate::site::{Site, settle};

fn told(site: &Site, from: &Snapshot, to: &Snapshot) -> Vec<String> {
    let word = |side: &Option<Entry>| match side {
        None => "none".to_owned(),
        Some(Entry::File { .. }) => "file".to_owned(),
        Some(Entry::Symlink { .. }) => "link".to_owned(),
        Some(Entry::Folder { mode }) => format!("{mode:o}"),
        Some(Entry::Skipped(why)) => why.to_string(),
    };
    let tell = |it: &Change| {
        let hidden = if it.is_visible() { "" } else { " (hidden)" };
        format!("{}: {} to {}{hidden}", it.path, word(&it.before), word(&it.after))
    };
    site.vault.changes(from.tree, to.tree).unwrap().iter().map(tell).collect()
}

#[test]
fn changes_of_kind_and_mode_are_told_in_order() {
    let site = Site::new();
    ["a", "a.txt", "b/inner", "c/same"].iter().for_each(|at| site.write(at, at));
    ["b", "c"].iter().for_each(|at| site.chmod(at, 0o755));
    let before = site.snapshot();
    ["a", "a.txt", "b"].iter().for_each(|at| site.remove(at));
    site.write("a/inner", "");
    site.link("b", "c");
    ["a", "c"].iter().for_each(|at| site.chmod(at, 0o700));
    let expected = [
        "a: file to 700",
        "a/inner: none to file",
        "a.txt: file to none",
        "b: 755 to link",
        "b/inner: file to none",
        "c: 755 to 700",
    ];
    assert_eq!(told(&site, &before, &site.snapshot()), expected);
}

#[test]
fn a_changed_rule_neither_adds_nor_deletes() {
    let site = Site::new();
    site.write("data/deep/work", "");
    ["data", "data/deep"].iter().for_each(|at| site.chmod(at, 0o755));
    let shown = site.snapshot();
    site.write(".gitignore", "data");
    let hidden = site.snapshot();
    assert_eq!(told(&site, &shown, &hidden)[3], "data/deep/work: file to ignored (hidden)");
    let revealed = [
        ".gitignore: file to none",
        "data: ignored to 755 (hidden)",
        "data/deep: ignored to 755 (hidden)",
        "data/deep/work: ignored to file (hidden)",
    ];
    assert_eq!(told(&site, &hidden, &shown), revealed);
}

#[test]
fn changes_are_dated_as_the_snapshot_saw_them() {
    let site = Site::new();
    let tick = || thread::sleep(Duration::from_millis(25));
    let ctime = |at| {
        let metadata = site.root.join(at).metadata().unwrap();
        Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32).unwrap()
    };
    ["edited", "folder/deleted", "old/file", "../outside/file"]
        .iter()
        .for_each(|at| site.write(at, at));
    site.write("swapped/file", "");
    settle();
    let first = site.keep(Some("run"));
    let rename = |from, to| fs::rename(site.root.join(from), site.root.join(to)).unwrap();
    tick();
    site.write("edited", "new");
    tick();
    site.remove("folder/deleted");
    tick();
    rename("old", "new");
    tick();
    rename("swapped", "../gone");
    rename("../outside", "swapped");
    let expected = [
        ("edited", ctime("edited")),
        ("folder/deleted", ctime("folder")),
        ("new", ctime("new")),
        ("new/file", ctime("new")),
        ("old", ctime("")),
        ("old/file", ctime("")),
        ("swapped/file", ctime("swapped")),
    ];
    let snapshot = site.snapshot();
    tick();
    site.write("edited", "too late");

    let second = site.workspace.keep(&snapshot, Some("run"), &()).unwrap();
    let changes = site.vault.changes_of(&second).unwrap();
    let dates: Vec<_> = changes.iter().map(|it| (it.change.path.to_string(), it.at)).collect();
    assert_eq!(dates, expected.map(|(path, at)| (path.to_owned(), Some(at))));
    assert_eq!(site.workspace.changes_since(&first, &snapshot).unwrap(), changes);
    assert_eq!(site.vault.changes_of(&first).unwrap(), []);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn folders_cut_into_parts_compare_as_their_listings_do(
        files in 0..1500_usize,
        toggled in vec((0..1500_usize, 1..60_usize), 0..12),
    ) {
        let site = Site::new();
        (0..files).for_each(|name| site.link(name.to_string(), "old"));
        let before = site.snapshot();
        for name in toggled.iter().flat_map(|(from, run)| *from..from + run) {
            if fs::remove_file(site.root.join(name.to_string())).is_err() {
                site.link(name.to_string(), "new");
            }
        }
        let after = site.snapshot();

        let [old, new] = [&before, &after].map(|it| BTreeMap::from_iter(site.entries(it)));
        prop_assert_eq!(new.len(), fs::read_dir(&site.root).unwrap().count());
        let paths: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let expected: Vec<_> = paths
            .into_iter()
            .map(|path| Change { before: old.get(&path).cloned(), after: new.get(&path).cloned(), path })
            .filter(|change| change.before != change.after)
            .collect();
        for change in &expected {
            prop_assert_eq!(&site.vault.entry(after.tree, &change.path).unwrap(), &change.after);
        }
        prop_assert_eq!(site.vault.changes(before.tree, after.tree).unwrap(), expected);
    }
}
