use std::fs::File;
use std::iter;
use std::mem::MaybeUninit;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use wakeline_checkpoint::{Limits, Snapshot};

use crate::site::{Site, noise, settle};

/// Takes a snapshot, and tells which of the root's files it opened.
fn watched_snapshot(site: &Site) -> (Snapshot, Vec<String>) {
    let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watch, &site.root, WatchFlags::OPEN).unwrap();
    let snapshot = site.snapshot();
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut events = inotify::Reader::new(watch, &mut buffer);
    let names = iter::from_fn(|| {
        let event = events.next().ok()?;
        let name = event.file_name().filter(|_| !event.events().contains(ReadFlags::ISDIR));
        Some(name.map(|name| name.to_string_lossy().into_owned()))
    });
    (snapshot, names.flatten().collect())
}

fn edit_in_disguise(site: &Site, name: &str, text: &str) {
    let mtime = site.root.join(name).metadata().unwrap().modified().unwrap();
    site.write(name, text);
    File::open(site.root.join(name)).unwrap().set_modified(mtime).unwrap();
}

#[test]
fn an_edit_is_seen_however_soon_it_follows() {
    let site = Site::new();
    site.write("file", "0");
    for text in (1..10).map(|digit| digit.to_string()) {
        edit_in_disguise(&site, "file", &text);
        assert_eq!(site.content(&site.snapshot(), "file"), text.as_bytes());
    }
}

#[test]
fn only_what_changed_is_read_again_even_with_its_size_and_mtime_put_back() {
    let site = Site::with(Limits { file_bytes: 10, ..Limits::default() });
    site.write("edited", "old");
    site.write("same", "same");
    site.write("oversized", "more than ten bytes");
    settle();
    let first = site.snapshot();
    edit_in_disguise(&site, "edited", "new");
    let (second, opened) = watched_snapshot(&site);
    assert_eq!(opened, ["edited"]);
    assert_eq!(site.content(&second, "edited"), b"new");
    assert_eq!(second.unheld, first.unheld);

    let with_a_higher_cap = site.reopen("", Limits::default()).snapshot().unwrap();
    assert_eq!(site.content(&with_a_higher_cap, "oversized"), b"more than ten bytes");
}

#[test]
fn content_that_was_collected_is_read_again() {
    let site = Site::new();
    site.write("kept", "kept");
    site.keep(None);
    site.write("swept", noise("swept", 500_000));
    settle();
    site.reopen("", Limits::default()).snapshot().unwrap();
    site.write("other/file", "");
    site.reopen("other", Limits { quota_bytes: 200_000, ..Limits::default() }).snapshot().unwrap();

    let (snapshot, opened) = watched_snapshot(&site);
    assert_eq!(opened, ["swept"]);
    assert!(site.content(&snapshot, "swept") == noise("swept", 500_000));
}
