use wakeline_checkpoint::Limits;

use crate::site::Site;

#[test]
fn smoke() {
    let site = Site::new();
    site.git(["init"]);
    site.write("a/b", "one");
    site.write("gone", "x");
    site.link("l", "a");
    site.keep(Some("run"));
    site.chmod("a/b", 0o600);
    site.remove("gone");
    let second = site.keep(Some("run"));
    assert_eq!(site.held(&second.snapshot), ["a/b", "l"]);
    assert_eq!(site.content(&second.snapshot, "a/b"), b"one");
    assert_eq!(site.vault.changes_of(&second).unwrap().len(), 2);
    assert_eq!(site.reopen("", Limits::default()).snapshot().unwrap().tree, second.snapshot.tree);
    assert!(site.root.starts_with(site.outer.path().canonicalize().unwrap()));
}
