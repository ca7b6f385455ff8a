//! What a snapshot holds, and what it refuses.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rustix::fs::{Mode, OFlags, mkdirat, openat};
use wakeline_checkpoint::{Entry, Error, Fence, Limits, ObjectId, Skipped, Vault};

use crate::site::{Site, everything_in, noise, path};

#[test]
fn modes_empty_folders_and_links_are_kept() {
    let site = Site::new();
    site.write("private/tool", "#!");
    site.chmod("private/tool", 0o4750);
    site.chmod("private", 0o700);
    fs::create_dir(site.root.join("empty")).unwrap();
    site.chmod("empty", 0o1777);
    site.link("dangling", "nowhere");
    site.link("loop", ".");
    let snapshot = site.snapshot();
    let expected = [
        ("dangling", Entry::Symlink { target: b"nowhere".into() }),
        ("empty", Entry::Folder { mode: 0o1777 }),
        ("loop", Entry::Symlink { target: b".".into() }),
        ("private", Entry::Folder { mode: 0o700 }),
        ("private/tool", Entry::File { content: ObjectId::of(b"#!"), size: 2, mode: 0o4750 }),
    ];
    assert_eq!(site.entries(&snapshot), expected.map(|(at, entry)| (path(at), entry)));
    assert_eq!(snapshot.files, 3);
    assert_eq!(site.entry(&snapshot, "loop/private"), None);
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_stay_apart() {
    let site = Site::new();
    let names = [r#""a\nb""#, " -*", "README", "e\u{301}", "readme", "\u{e9}", r#""\377/\376""#];
    names.iter().for_each(|name| site.write(path(name).as_path(), name));
    let snapshot = site.snapshot();
    assert_eq!(snapshot.files, names.len() as u64);
    names.iter().for_each(|name| assert_eq!(site.content(&snapshot, name), name.as_bytes()));
}

#[test]
fn special_files_are_noted_and_a_restores_leftovers_are_not() {
    let site = Site::new();
    let _socket = UnixListener::bind(site.root.join("socket")).unwrap();
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(
        mkfifo.args([".git", ".gitignore"]).current_dir(&site.root).status().unwrap().success()
    );
    site.write(".wakeline-restore-1", "half");
    let special = [".gitignore", "socket"].map(|at| (path(at), Entry::Skipped(Skipped::Special)));
    assert_eq!(site.entries(&site.snapshot()), special);
}

#[test]
fn a_tree_may_be_deeper_than_any_path_can_name() {
    const DEPTH: usize = 3000;
    let site = Site::new();
    let empty = site.snapshot();
    let mut folder = rustix::fs::open(&site.root, OFlags::CLOEXEC, Mode::empty()).unwrap();
    for _ in 0..DEPTH {
        mkdirat(&folder, "d", Mode::RWXU).unwrap();
        folder = openat(&folder, "d", OFlags::CLOEXEC, Mode::empty()).unwrap();
    }
    openat(&folder, "file", OFlags::CREATE, Mode::RWXU).unwrap();
    let deep = site.snapshot();
    // The standard library would need a descriptor for each level.
    std::process::Command::new("rm").arg("-rf").arg(&site.root).status().unwrap();
    assert_eq!(site.content(&deep, &format!("{}file", "d/".repeat(DEPTH))), b"");
    assert_eq!(site.vault.changes(empty.tree, deep.tree).unwrap().len(), DEPTH + 1);
}

#[test]
fn a_large_file_is_held_and_an_oversized_one_reported() {
    let site = Site::with(Limits { file_bytes: 3 << 20, ..Limits::default() });
    let (large, oversized) = (noise("large", 3 << 20), noise("oversized", (3 << 20) + 1));
    site.write("large", &large);
    site.write("data/oversized", &oversized);
    let snapshot = site.snapshot();
    let hash = ObjectId::of(&oversized);
    let noted = Skipped::Oversized { hash, size: oversized.len() as u64 };
    assert_eq!(snapshot.unheld, [(path("data/oversized"), noted)]);
    assert!(site.content(&snapshot, "large") == large);
    assert!(matches!(site.vault.read(hash), Err(Error::Damaged(_))));
}

#[test]
fn files_that_change_or_vanish_meanwhile_are_never_stored_wrongly() {
    let (site, is_done) = (Site::new(), AtomicBool::new(false));
    let snapshots: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            for round in (0..u16::MAX).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                site.write("small", vec![round as u8; 50_000]);
                site.write("large", vec![round as u8; 1_200_000]);
                site.write("brief/file", "here");
                site.remove("brief");
            }
        });
        let snapshots = (0..20).map(|_| site.workspace.snapshot()).collect();
        is_done.store(true, Ordering::Relaxed);
        snapshots
    });
    for (_, entry) in snapshots.iter().flat_map(|it| site.entries(it.as_ref().unwrap())) {
        if let Entry::File { content, size, .. } = entry {
            let bytes = site.vault.read(content).unwrap();
            assert_eq!((ObjectId::of(&bytes), bytes.len() as u64), (content, size));
        }
    }
}

#[test]
fn a_tree_over_a_limit_is_refused_before_anything_is_stored() {
    let site = Site::new();
    for name in ["a", "b/c", "b/d", "ignored"] {
        site.write(name, noise(name, 100_000));
    }
    site.write(".gitignore", "ignored");
    let take = |files, tree_bytes| {
        site.reopen("", Limits { files, tree_bytes, ..Limits::default() }).snapshot()
    };
    let empty = site.vault.size().unwrap();
    let errors = [take(3, 300_007).unwrap_err(), take(4, 300_006).unwrap_err()];
    assert!(matches!(errors, [Error::TooManyFiles { .. }, Error::TooManyBytes { .. }]));
    assert!(errors.iter().all(Error::is_refusal));
    assert_eq!(site.vault.size().unwrap(), empty);
    assert_eq!(take(4, 300_007).unwrap().files, 4);
}

#[test]
fn the_home_folder_and_its_like_are_refused() {
    let site = Site::new();
    site.link("way-home", &site.home);
    site.write(".git/hooks/hook", "");
    let fence = Fence { home: Some(site.home.clone()), own: site.home.join("wakeline") };
    let cases = [
        (Path::new("/"), "is the root of the file system"),
        (&site.root.join("way-home"), "is the home folder"),
        (site.outer.path(), "is above the home folder"),
        (&fence.own, "is where Wakeline keeps its data"),
        (&site.root.join(".git/hooks"), "is part of a `.git` folder"),
    ];
    for (folder, why) in cases {
        let error = site.vault.workspace(folder, &fence).err().unwrap();
        assert!(error.is_refusal() && error.to_string().ends_with(why), "{error}");
    }
}

#[test]
fn wakelines_own_data_is_private_and_never_held() {
    let site = Site::new();
    site.write("data/ledger", "");
    site.write("large", noise("large", 2 << 20));
    let fence = Fence { home: None, own: site.root.join("data") };
    let vault = Vault::open(&fence.own.join("vault"), Limits::default()).unwrap();
    let workspace = vault.workspace(&site.root, &fence).unwrap();
    let snapshot = workspace.snapshot_including(&[path("data/ledger")]).unwrap();
    let entry = vault.entry(snapshot.tree, &path("data/ledger")).unwrap();
    assert_eq!(entry, Some(Entry::Skipped(Skipped::Ignored)));
    for (path, metadata) in everything_in(vault.folder()) {
        assert_eq!(metadata.mode() & 0o077, 0, "{path:?}");
    }
}
