use std::collections::BTreeMap;
use std::os::unix::fs::chown;

use rayon::ThreadPoolBuilder;

use super::site::{FILE_BYTES, Fault, Site, path};
use crate::{Blocked, Checkpoint, Error, Left, Plan, Protected};

/// Rolls back the given paths only.
fn plan_for(site: &Site, wanted: &Checkpoint, paths: &[&str]) -> Plan {
    let entry = |it| site.workspace.vault().entry(wanted.snapshot.tree, &path(it)).unwrap();
    let wanted: BTreeMap<_, _> = paths.iter().map(|it| (path(it), entry(it))).collect();
    let safety = site.checkpoint();
    let plan = Plan::for_paths(&site.workspace, &safety.snapshot, wanted, &site.protected).unwrap();
    site.restorer(Fault::None).apply(&plan, &safety, &()).unwrap();
    plan
}

#[test]
fn reverting_an_ignore_rule_does_not_delete_what_it_hid_and_the_undo_brings_the_rule_back() {
    let site = Site::new();
    site.write(".gitignore", "");
    let start = site.checkpoint();
    site.write(".gitignore", "data/\n");
    site.write("data/results.csv", "two weeks");
    site.write("output.txt", "untracked");
    let edited = site.survey();

    let plan = site.roll_back(&start, Fault::None).unwrap();
    assert_eq!(plan.left, [(path("data"), Left::Ignored)]);
    assert_eq!(
        (site.read(".gitignore"), site.read("data/results.csv")),
        ("".into(), "two weeks".into())
    );
    assert!(!site.has("output.txt"));

    site.undo(Fault::None).unwrap();
    assert_eq!(site.survey(), edited);
}

#[test]
fn what_was_ignored_is_not_deleted_and_only_what_differs_is_mentioned() {
    let site = Site::new();
    site.write(".gitignore", "build\n*.log\n");
    site.write("build/deep/app", "binary");
    site.write("old.log", "same");
    let start = site.checkpoint();
    site.write(".gitignore", "*.log\n");

    let plan = site.roll_back(&start, Fault::None).unwrap();
    assert_eq!(plan.left, [(path("build"), Left::Ignored)]);
    assert_eq!(site.read("build/deep/app"), "binary");
}

#[test]
fn an_undo_brings_back_files_that_the_restored_rules_ignore() {
    let site = Site::new();
    site.write(".gitignore", "out\n");
    let start = site.checkpoint();
    site.remove(".gitignore");
    site.write("out/made.txt", "by the agent");
    let edited = site.survey();

    site.roll_back(&start, Fault::None).unwrap();
    assert!(!site.has("out"));
    site.write("out/built.o", "since");
    site.undo(Fault::None).unwrap();
    site.remove("out/built.o");
    assert_eq!(site.survey(), edited);
}

#[test]
fn oversized_and_unreadable_files_are_left_whichever_tree_says_so() {
    let site = Site::new();
    let large = "x".repeat(FILE_BYTES + 1);
    site.write("grown", "small");
    site.write("shrunk", &large);
    site.write("locked", "open");
    let start = site.checkpoint();
    site.write("grown", &large);
    site.write("shrunk", "small");
    site.chmod("locked", 0);

    // Threads of its own, as the shared ones may be root's and read anything.
    let (plan, _) = ThreadPoolBuilder::new().build().unwrap().install(|| site.plan(&start));
    assert_eq!(plan.edits, []);
    let left =
        [("grown", Left::Oversized), ("locked", Left::Unreadable), ("shrunk", Left::Oversized)];
    assert_eq!(plan.left, left.map(|(name, why)| (path(name), why)));
}

#[test]
fn commits_made_since_stay_and_so_does_the_folder_of_a_new_repository() {
    let site = Site::new();
    site.write(".git/refs/heads/main", "first");
    let start = site.checkpoint();
    site.write(".git/refs/heads/main", "second");
    site.write("clone/.git/HEAD", "ref: refs/heads/main");
    site.write("clone/file", "checked out");
    site.write("worktree/.git", "gitdir: elsewhere");

    let plan = site.roll_back(&start, Fault::None).unwrap();
    assert_eq!(plan.left, [(path("clone"), Left::NotEmpty), (path("worktree"), Left::NotEmpty)]);
    assert_eq!(site.read(".git/refs/heads/main"), "second");
    assert!(site.has("clone/.git/HEAD") && site.has("worktree/.git") && !site.has("clone/file"));
}

#[test]
fn another_users_folder_is_left_and_the_rest_is_restored() {
    let site = Site::new();
    site.write("ours", "old");
    let start = site.checkpoint();
    site.write("ours", "new");
    site.write("volume/data", "by a container");
    // Only root can set this up.
    let is_theirs = chown(site.root.join("volume"), Some(1001), None).is_ok();

    let plan = site.roll_back(&start, Fault::None).unwrap();
    assert_eq!(plan.left.contains(&(path("volume/data"), Left::NotWritable)), is_theirs);
    assert_eq!((site.has("volume"), site.read("ours")), (is_theirs, "old".into()));
}

#[test]
fn protected_paths_are_not_changed_deleted_or_created() {
    let mut site = Site::new();
    site.protect(&["/.env", "keys/", "*.pem", "!public.*"]);
    site.write(".ENV", "old");
    site.write("keys/public.txt", "old");
    site.write("gone.pem", "old");
    let start = site.checkpoint();
    for name in [".ENV", "keys/public.txt", "new/a.pem", "public.pem"] {
        site.write(name, "new");
    }
    site.remove("gone.pem");

    let (plan, _) = site.plan(&start);
    assert_eq!(plan.edits.iter().map(|edit| &edit.path).collect::<Vec<_>>(), [&path("public.pem")]);
    let protected = plan.left.iter().filter(|(_, why)| *why == Left::Protected);
    let protected: Vec<_> = protected.map(|(path, _)| path.to_string()).collect();
    assert_eq!(protected, [".ENV", "gone.pem", "keys/public.txt", "new/a.pem"]);
}

#[test]
fn a_line_that_would_protect_nothing_is_refused() {
    let error = Protected::new(&["#notes#".into()]).unwrap_err();
    assert!(
        matches!(error, Error::BadPattern(_)) && error.to_string().contains("#notes#"),
        "{error}"
    );
}

#[test]
fn chosen_paths_get_their_folders_and_spare_the_rest() {
    let site = Site::new();
    site.write("a/b/wanted", "old");
    site.write("a/b/other", "old");
    let start = site.checkpoint();
    site.remove("a");
    site.write("new/ours", "");
    site.write("new/theirs", "");

    let plan = plan_for(&site, &start, &["a/b/wanted", "new", "new/ours"]);
    assert_eq!((plan.left, plan.blocked), (vec![(path("new"), Left::NotEmpty)], vec![]));
    assert!(site.has("a/b/wanted") && site.has("new/theirs"));
    assert!(!site.has("a/b/other") && !site.has("new/ours"));
}

#[test]
fn what_was_not_wished_away_blocks_the_path_that_needs_its_place() {
    let site = Site::new();
    site.write("folder/deep/file", "old");
    site.write("file", "old");
    let start = site.checkpoint();
    site.remove("folder");
    site.remove("file");
    site.write("folder", "theirs");
    site.write("file/theirs", "");

    let plan = plan_for(&site, &start, &["file", "folder/deep/file"]);
    assert_eq!(plan.edits, []);
    assert!(plan.blocked.contains(&(path("file"), Blocked::FolderInTheWay)));
    assert!(plan.blocked.contains(&(path("folder/deep/file"), Blocked::NoFolder)));
}
