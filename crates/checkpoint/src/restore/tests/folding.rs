//! These hold on any file system, and bite where the temporary folder's folds case or Unicode forms.

use std::collections::BTreeMap;

use super::site::{Fault, Site, path};
use crate::{Blocked, Plan};

const SPELLINGS: [(&str, &str); 2] = [("Readme", "README"), ("caf\u{e9}", "cafe\u{301}")];

fn site() -> Site {
    Site::within(tempfile::tempdir().unwrap())
}

#[test]
fn a_rename_to_another_spelling_is_rolled_back_and_undone() {
    for (one, other) in SPELLINGS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let site = site();
        site.write(&format!("file/{one}"), "text");
        site.write(&format!("{one}/inner"), "text");
        let (start, original) = (site.checkpoint(), site.survey());
        site.rename(&format!("file/{one}"), &format!("file/{other}"));
        site.rename(one, other);
        let renamed = site.survey();

        assert_eq!(site.roll_back(&start, Fault::None).unwrap().blocked, []);
        assert_eq!(site.survey(), original);
        site.undo(Fault::None).unwrap();
        assert_eq!(site.survey(), renamed);
    }
}

#[test]
fn an_ignored_file_is_not_overwritten_under_another_spelling() {
    for (one, other) in SPELLINGS {
        let site = site();
        site.write(one, "held");
        let start = site.checkpoint();
        site.remove(one);
        site.write(".gitignore", other);
        site.write(other, "ignored");
        let blocked = site.has(one).then(|| (path(one), Blocked::NameTaken));

        assert_eq!(site.roll_back(&start, Fault::None).unwrap().blocked, Vec::from_iter(blocked));
        assert_eq!(site.read(other), "ignored");
    }
}

#[test]
fn two_wanted_spellings_do_not_overwrite_each_other() {
    for (one, other) in SPELLINGS {
        let site = site();
        let mut wanted = BTreeMap::new();
        site.write(&format!("probe/{one}"), "");
        let is_one_name = site.has(&format!("probe/{other}"));
        for name in [one, other] {
            site.write(name, name);
            let tree = site.checkpoint().snapshot.tree;
            wanted.insert(path(name), site.workspace.vault().entry(tree, &path(name)).unwrap());
            site.remove(name);
        }
        let first = wanted.keys().next().unwrap().to_string();
        let safety = site.checkpoint();
        let plan =
            Plan::for_paths(&site.workspace, &safety.snapshot, wanted, &site.protected).unwrap();

        let applied = site.restorer(Fault::None).apply(&plan, &safety, &());
        assert_eq!(applied.is_err(), is_one_name);
        assert_eq!(site.finish(Fault::None).unwrap().blocked.len(), usize::from(is_one_name));
        assert_eq!(site.read(&first), first);
    }
}
