use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wakeline_checkpoint::{Diff, Entry, Limits, RelPath, Snapshot};

use crate::site::{Site, noise, path};

fn patch(site: &Site, from: &Snapshot, to: &Snapshot) -> (Vec<u8>, Vec<RelPath>) {
    let (changes, mut text) = (site.vault.changes(from.tree, to.tree).unwrap(), Vec::new());
    let left_out = site.vault.patch(&changes, &mut text).unwrap();
    (text, left_out)
}

/// Git must get from a copy of what `prepare` makes to what `edit` makes of it.
fn assert_git_applies(prepare: impl Fn(&Site), edit: impl Fn(&Site)) {
    let [site, copy] = [Site::new(), Site::new()];
    [&site, &copy].into_iter().for_each(prepare);
    let before = site.snapshot();
    edit(&site);
    let after = site.snapshot();
    let (text, left_out) = patch(&site, &before, &after);
    assert_eq!(left_out, []);
    copy.write("../patch", text);
    copy.git(["apply", "--allow-empty", "../patch"]);
    assert_eq!(as_git_sees(&copy, &copy.snapshot()), as_git_sees(&site, &after));
}

fn as_git_sees(site: &Site, snapshot: &Snapshot) -> Vec<(RelPath, Entry)> {
    let mut entries = site.entries(snapshot);
    for (_, entry) in &mut entries {
        if let Entry::File { mode, .. } | Entry::Folder { mode } = entry {
            *mode &= 0o100;
        }
    }
    entries
}

#[test]
fn git_applies_every_change_of_content() {
    let binary = [&[0][..], &noise("binary", 3001)].concat();
    let contents: [Option<&[u8]>; 9] = [
        None,
        Some(b""),
        Some(b"one\ntwo\n"),
        Some(b"one\ntwo"),
        Some(b"one\r\ntwo\r\n"),
        Some(b"one\rtwo\n\n-- \n\\ \xff"),
        Some(b"\n"),
        Some(b"\0"),
        Some(&binary),
    ];
    let pairs =
        || (0..contents.len()).flat_map(|old| (0..contents.len()).map(move |new| [old, new]));
    let lay_out = |site: &Site, side: usize| {
        for pair in pairs() {
            let name = format!("{}-{}", pair[0], pair[1]);
            site.write(&name, contents[pair[side]].unwrap_or_default());
            if contents[pair[side]].is_none() {
                site.remove(name);
            }
        }
    };
    assert_git_applies(|site| lay_out(site, 0), |site| lay_out(site, 1));
}

#[test]
fn git_applies_every_change_of_kind_and_mode() {
    let kinds: [fn(&Site, &str); 8] = [
        |_, _| {},
        |site, at| site.write(at, "text"),
        |site, at| (site.write(at, "text"), site.chmod(at, 0o755)).1,
        |site, at| (site.write(at, "\0"), site.chmod(at, 0o755)).1,
        |site, at| site.write(at, ""),
        |site, at| site.link(at, "text"),
        |site, at| site.link(at, "other"),
        |site, at| site.write(format!("{at}/inner"), "text"),
    ];
    let lay_out = |site: &Site, side: usize| {
        fs::remove_dir_all(&site.root).and_then(|()| fs::create_dir(&site.root)).unwrap();
        for pair in (0..kinds.len()).flat_map(|old| (0..kinds.len()).map(move |new| [old, new])) {
            kinds[pair[side]](site, &format!("{} to {}", pair[0], pair[1]));
        }
    };
    assert_git_applies(|site| lay_out(site, 0), |site| lay_out(site, 1));
}

#[test]
#[cfg(target_os = "linux")]
fn git_reads_every_name() {
    let names = ["a b/c d", "end ", "é ü", r#""\"q\"""#, r#""t\tn\n""#, r#""\377""#, r"back\slash"];
    let write = |site: &Site, suffix: &[u8], text| {
        for name in names.map(path) {
            site.write(RelPath::new([suffix, name.as_bytes()].concat()).unwrap().as_path(), text);
        }
    };
    assert_git_applies(
        |site| write(site, b"", "old\n"),
        |site| {
            write(site, b"", "new\n");
            write(site, b"empty/", "");
            write(site, b"binary/", "\0");
        },
    );
}

#[test]
fn what_a_patch_cannot_hold_is_named() {
    let site = Site::with(Limits { file_bytes: 5, ..Limits::default() });
    ["grown", "private"].iter().for_each(|at| site.write(at, "small"));
    site.chmod("private", 0o644);
    let before = site.snapshot();
    site.write("grown", "oversized");
    site.chmod("private", 0o600);
    let left_out = vec![path("grown"), path("private")];
    assert_eq!(patch(&site, &before, &site.snapshot()), (Vec::new(), left_out));
}

#[test]
fn a_diff_has_hunks_and_counts() {
    let site = Site::new();
    let lines = |edited: &[u8]| -> String {
        (1..=20)
            .map(|line| format!("{line}{}\n", if edited.contains(&line) { "!" } else { "" }))
            .collect()
    };
    site.write("text", lines(&[]));
    let before = site.snapshot();
    site.write("binary", "\0");
    site.write("text", lines(&[1, 19]) + "end");
    let changes = site.vault.changes(before.tree, site.snapshot().tree).unwrap();
    let text = "@@ -1,4 +1,4 @@\n-1\n+1!\n 2\n 3\n 4\n\
                @@ -16,5 +16,6 @@\n 16\n 17\n 18\n-19\n+19!\n 20\n+end\n\\ No newline at end of file\n";
    let expected = [
        Diff { is_binary: true, ..Diff::default() },
        Diff { text: text.into(), is_binary: false, added: 3, removed: 2 },
    ];
    assert_eq!(changes.iter().map(|it| site.vault.diff(it).unwrap()).collect::<Vec<_>>(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Each line is on both sides, or now and then on only one.
    #[test]
    fn git_applies_any_edit(files in vec(vec(("[ab]{0,2}\r?\n?", 0..12_usize), 0..80), 50)) {
        let lay_out = |site: &Site, side| {
            for (name, lines) in files.iter().enumerate() {
                let kept = lines.iter().filter(|(_, missing_on)| *missing_on != side);
                site.write(name.to_string(), kept.map(|(line, _)| line.as_str()).collect::<String>());
            }
        };
        assert_git_applies(|site| lay_out(site, 0), |site| lay_out(site, 1));
    }
}
