//! What is read back from disk: a checkpoint's paths, patterns, nodes and stat cache, git's
//! `gitdir:` line, and the branches and references of stored content.
//!
//! The first line of the input says which of these the rest is.

#![no_main]

use std::collections::HashMap;
use std::convert::Infallible;

use wakeline_checkpoint::{Protected, RelPath, folder_after, recode_bucket, recode_node};
use wakeline_fuzz::{KEY, first_line};
use wakeline_model::{BlobKind, Digest, Sequence};

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

fn check(input: &[u8]) {
    match first_line(input) {
        Some(("path", bytes)) => check_path(bytes),
        Some(("patterns", bytes)) => _ = match_patterns(bytes),
        Some(("node", bytes)) => assert!(recode_node(bytes).is_none_or(|again| again == bytes)),
        Some(("bucket", bytes)) => assert!(bytes.starts_with(&recode_bucket(bytes))),
        Some(("git", bytes)) => _ = folder_after(b"gitdir:", bytes),
        Some(("branch", bytes)) => check_branch(bytes),
        Some(("document", bytes)) => check_document(bytes),
        _ => {}
    }
}

fn check_path(bytes: &[u8]) {
    let typed = String::from_utf8_lossy(bytes).parse::<RelPath>();
    for path in [RelPath::new(bytes), typed].into_iter().flatten() {
        let is_unsafe =
            |name: &[u8]| matches!(name, b"" | b"." | b"..") || name.eq_ignore_ascii_case(b".git");
        assert!(!path.names().any(is_unsafe), "{path} leaves the workspace's own files");
        assert_eq!(path.to_string().parse::<RelPath>().ok(), Some(path), "it reads back changed");
    }
}

/// A path on a line, and then the patterns.
fn match_patterns(bytes: &[u8]) -> Option<bool> {
    let (path, patterns) = first_line(bytes)?;
    let patterns = Vec::from_iter(String::from_utf8_lossy(patterns).lines().map(str::to_owned));
    Some(Protected::new(&patterns).ok()?.covers(&path.parse::<RelPath>().ok()?, false))
}

fn check_branch(bytes: &[u8]) {
    let leaves = BlobKind::Branch.references(bytes);
    let mut branches = HashMap::new();
    let sequence = Sequence::build(leaves.clone(), &KEY, |digest, branch| {
        branches.insert(digest, branch.to_vec());
    });
    let walked = sequence.leaves(|digest| branches.get(&digest).cloned().ok_or(digest));
    assert_eq!(walked, Ok(leaves), "the list reads back changed");

    // As if every branch had been forged.
    sequence.walk(|_| Ok::<_, Infallible>(bytes.to_vec())).rev().take(1_000).for_each(drop);
}

fn check_document(bytes: &[u8]) {
    let (kind, other) = (BlobKind::Document, Digest([7; Digest::LEN]));
    let mut rewritten = bytes.to_vec();
    kind.replace_references(&mut rewritten, |_| other);
    assert_eq!(kind.references(&rewritten), vec![other; kind.references(bytes).len()]);
}
