use wakeline_checkpoint::{Entry, Limits, Skipped};

use crate::site::{Site, path};

fn touch(site: &Site, paths: &str) {
    paths.split(' ').for_each(|path| site.write(path, ""));
}

fn held_in(site: &Site, folder: &str) -> Vec<String> {
    site.held(&site.reopen(folder, Limits::default()).snapshot().unwrap())
}

#[test]
fn what_is_held_is_what_git_would_list() {
    let site = Site::new();
    site.git(["init"]);
    site.write(site.home.join(".gitconfig"), "[include]\npath = more");
    site.write(site.home.join("more"), "[core]\nexcludesFile = ~/excludes");
    site.write(site.home.join("excludes"), "*.swp\n*.bak\n");
    site.write(".git/info/exclude", "private\n!wanted.bak\n");
    let rules =
        "\u{feff}*.log\r\n!keep.log\r\n/top\r\nout/\r\ndocs/**/*.tmp\r\n\\#hash\r\n{a,b}\r\n";
    site.write(".gitignore", format!("{rules}!out/kept\r\n[x-y].o  \r\n# comment"));
    site.write("sub/.gitignore", "!*.log\n/local\n!private");
    site.link("linked/.gitignore", "../.gitignore");
    touch(&site, "a.log keep.log top out/kept out/other out/tracked/file #hash a {a,b} x.o z.o");
    touch(&site, "docs/a/b/c.tmp c.tmp a.swp a.bak wanted.bak private tracked.log linked/top");
    touch(&site, "sub/a.log sub/top sub/out sub/local sub/deep/local sub/private sub/x.o");
    site.git(["add", "--force", "tracked.log", "out/tracked/file"]);

    for folder in [".", "sub", "docs"] {
        let listed = site.git(["-C", folder, "ls-files", "-co", "--exclude-standard"]);
        let mut listed: Vec<_> = listed.lines().collect();
        listed.sort_by_key(|it| path(it));
        assert_eq!(held_in(&site, folder), listed);
    }
}

#[test]
fn rules_apply_without_git_but_not_from_above_the_workspace() {
    let site = Site::new();
    site.write(site.home.join(".config/git/ignore"), "*.swp");
    site.write(".gitignore", "*.txt");
    site.write("project/.gitignore", "build");
    touch(&site, "project/a.txt project/a.swp project/build/a");
    assert_eq!(held_in(&site, "project"), [".gitignore", "a.txt"]);
}

#[test]
fn rules_may_be_in_utf_16() {
    let site = Site::new();
    let units = "\u{feff}.*\r\né.log\r\n".encode_utf16();
    site.write(".wakelineignore", units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    touch(&site, "é.log kept");
    assert_eq!(held_in(&site, ""), ["kept"]);
}

#[test]
fn case_is_folded_where_the_repository_says_so() {
    let site = Site::new();
    site.git(["init"]);
    site.git(["config", "core.ignoreCase", "true"]);
    site.write(".git/info/exclude", "*.log");
    touch(&site, "A.LOG b");
    assert_eq!(held_in(&site, ""), ["b"]);
}

#[test]
fn a_nested_repository_starts_afresh_but_for_wakelines_rules() {
    let site = Site::new();
    site.git(["init"]);
    site.git(["init", "inner"]);
    site.write(".gitignore", "*.log");
    site.write(".wakelineignore", "*.big");
    site.write("inner/.git/info/exclude", "*.tmp");
    touch(&site, "a.log a.tmp inner/a.log inner/a.tmp inner/a.big");
    assert_eq!(held_in(&site, ""), [".gitignore", ".wakelineignore", "a.tmp", "inner/a.log"]);
}

#[test]
fn a_workspace_that_its_repository_ignores_is_held_all_the_same() {
    let site = Site::new();
    site.git(["init"]);
    site.write(".gitignore", "*");
    site.write("scratch/project/.gitignore", "*.log");
    touch(&site, "scratch/project/src/main scratch/project/a.log");
    assert_eq!(held_in(&site, "scratch/project"), [".gitignore", "src/main"]);
}

#[test]
fn wakelines_rules_win() {
    let site = Site::new();
    site.git(["init"]);
    site.write(".gitignore", ".*\ndist/\nbuild/\n*.log");
    site.write(".wakelineignore", "!.env\r\n!dist/\r\n!build/etc/*.json\r\ndata/");
    touch(&site, ".env dist/app dist/a.log build/a build/etc/a.json build/etc/b data/tracked");
    site.git(["add", "data"]);
    assert_eq!(held_in(&site, ""), [".env", "build/etc/a.json", "dist/app"]);
}

#[test]
fn included_paths_are_held_and_their_neighbours_are_not() {
    let site = Site::new();
    site.write(".gitignore", "out\n*.log");
    touch(&site, "a.log b.log out/deep/wanted out/deep/other out/folder/other");
    let paths = ["a.log", "out/deep/wanted", "out/folder", "out/missing"].map(path);
    let snapshot = site.workspace.snapshot_including(&paths).unwrap();
    assert_eq!(site.held(&snapshot), [".gitignore", "a.log", "out/deep/wanted"]);
    assert!(site.entry(&snapshot, "out/folder").unwrap().is_folder());
    assert_eq!(site.entry(&snapshot, "out/missing"), None);
    assert_eq!(site.entry(&snapshot, "out/deep/other"), Some(Entry::Skipped(Skipped::Ignored)));
}
