use std::os::unix::fs::MetadataExt;

use wakeline_checkpoint::GitPosition;

use crate::site::{Site, everything_in, rerun_for, role};

fn commit(site: &Site, folder: &str) -> String {
    site.git(["-C", folder, "add", "--all"]);
    site.git(["-C", folder, "commit", "--allow-empty", "--message=commit"]);
    site.git(["-C", folder, "rev-parse", "HEAD"])
}

fn position(branch: Option<&str>, head: Option<&str>) -> Option<GitPosition> {
    Some(GitPosition { branch: branch.map(Into::into), head: head.map(Into::into) })
}

#[test]
fn repositories_of_every_kind_give_their_files_and_are_left_untouched() {
    let site = Site::new();
    site.git(["init", "first"]);
    site.write("first/file", "first");
    commit(&site, "first");
    site.git(["-C", "first", "worktree", "add", "../linked"]);
    site.git(["init", "second"]);
    site.git(["-C", "second", "-c", "protocol.file.allow=always", "submodule", "add", "../first"]);
    site.git(["init", "second/unborn"]);
    site.write("second/unborn/file", "two weeks of work");

    let state = || {
        let all = everything_in(&site.root).into_iter();
        all.map(|(path, it)| (path, it.ino(), it.ctime(), it.ctime_nsec())).collect::<Vec<_>>()
    };
    let before = state();
    let held = site.held(&site.keep(None).snapshot).join(" ");
    let expected = "first/file linked/file second/.gitmodules second/first/file second/unborn/file";
    assert_eq!(held, expected);
    assert_eq!(state(), before);
}

#[test]
fn a_repository_by_another_name_is_not_held() {
    let site = Site::new();
    site.git(["init", "--separate-git-dir=.bare"]);
    site.write("file", "");
    assert_eq!(site.held(&site.snapshot()), ["file"]);
}

#[test]
fn the_position_follows_git() {
    for format in ["sha1", "sha256"] {
        let site = Site::new();
        let at = |folder| GitPosition::of(&site.root.join(folder));
        assert_eq!(site.snapshot().git, None);
        site.git(["init", "--object-format", format]);
        assert_eq!(site.snapshot().git, position(Some("main"), None));
        site.write("sub/file", "");
        let first = commit(&site, ".");
        assert_eq!(at("sub"), position(Some("main"), Some(&first)));
        site.git(["pack-refs", "--all"]);
        assert_eq!(at("."), position(Some("main"), Some(&first)));
        site.git(["worktree", "add", "-b", "fix/é", "linked"]);
        let second = commit(&site, "linked");
        assert_eq!(at("linked"), position(Some("fix/é"), Some(&second)));
        site.git(["checkout", "--detach"]);
        assert_eq!(at("."), position(None, Some(&first)));
    }
}

#[test]
fn a_broken_repository_does_not_stop_a_snapshot() {
    let site = Site::new();
    for file in ["HEAD", "config", "index", "packed-refs"] {
        site.write(format!(".git/{file}"), "[broken ".repeat(20));
    }
    site.write(".gitignore", ".gitignore");
    site.write("file", "");
    let snapshot = site.snapshot();
    assert_eq!(site.held(&snapshot), ["file"]);
    assert_eq!(snapshot.git, None);
}

#[test]
fn gits_variables_have_no_effect() {
    if let Some(workspace) = role() {
        return drop(workspace.keep(&workspace.snapshot().unwrap(), None, &()));
    }
    let site = Site::new();
    site.git(["init"]);
    site.git(["init", "--initial-branch=other", "../other"]);
    site.write("../other/.git/info/exclude", "*");
    site.write("../settings", "[core]\nexcludesFile = ../other/.git/info/exclude");
    site.write("file", "");
    let mut process = rerun_for(&site.root);
    let variables =
        [("GIT_DIR", "other/.git"), ("GIT_WORK_TREE", "other"), ("GIT_CONFIG_GLOBAL", "settings")];
    process.envs(variables.map(|(name, path)| (name, site.outer.path().join(path))));
    assert!(process.status().unwrap().success());

    let snapshot = &site.vault.find("").unwrap()[0].snapshot;
    assert_eq!(site.held(snapshot), ["file"]);
    assert_eq!(snapshot.git, position(Some("main"), None));
}
