//! Generated edits, over so few names that they often meet.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::site::{FILE_BYTES, Site, chmod, mode_of, remove};

pub(super) const PROTECTED: &str = "kept";
const ODD_NAMES: &[&[u8]] = &[b"\xff\xfe", b"-\n\" \\", "é".as_bytes(), b"A", &[b'n'; 255]];

#[derive(Debug, Clone)]
pub(super) struct Edit(Place, Action);

#[derive(Debug, Clone)]
enum Place {
    Named(PathBuf),
    Existing(Index),
}

#[derive(Debug, Clone)]
enum Action {
    Write(u8, usize),
    Folder,
    Symlink(&'static str),
    SymlinkOutside,
    HardLinkOutside,
    Socket,
    Remove,
    MoveTo(PathBuf),
    Chmod(u32),
    Ignore(&'static str),
    Repository,
}

pub(super) fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
    let place =
        prop_oneof![path().prop_map(Place::Named), any::<Index>().prop_map(Place::Existing)];
    let edit = (place, action()).prop_map(|(place, action)| Edit(place, action));
    prop::collection::vec(edit, 1..most)
}

fn path() -> impl Strategy<Value = PathBuf> {
    let name = prop_oneof![
        12 => select(&["a", "b", "c"]).prop_map(str::as_bytes),
        3 => select(ODD_NAMES),
        1 => Just(PROTECTED.as_bytes()),
    ];
    prop::collection::vec(name.prop_map(OsStr::from_bytes), 1..4).prop_map(PathBuf::from_iter)
}

fn action() -> impl Strategy<Value = Action> {
    let sizes = select(&[0, 5, 5, 5, FILE_BYTES, FILE_BYTES + 1]);
    let modes = select(&[0o500, 0o555, 0o555, 0o700, 0o777, 0o2750]);
    prop_oneof![
        10 => (0..3_u8, sizes).prop_map(|(byte, size)| Action::Write(byte, size)),
        2 => Just(Action::Folder),
        2 => select(&["a", "../b", "."]).prop_map(Action::Symlink),
        2 => Just(Action::SymlinkOutside),
        1 => Just(Action::HardLinkOutside),
        1 => Just(Action::Socket),
        3 => Just(Action::Remove),
        3 => path().prop_map(Action::MoveTo),
        5 => modes.prop_map(Action::Chmod),
        4 => select(&["", "a\n", "b\n", "c\n.gitignore\n"]).prop_map(Action::Ignore),
        1 => Just(Action::Repository),
    ]
}

impl Edit {
    /// Some cannot be made, such as a move of a folder into itself. They are just other edits.
    pub(super) fn make(&self, site: &Site) {
        let Self(place, action) = self;
        if let Some(path) = place.find(site) {
            let _ = action.take(site, &path);
        }
    }
}

impl Place {
    fn find(&self, site: &Site) -> Option<PathBuf> {
        match self {
            Self::Named(path) => Some(path.clone()),
            Self::Existing(index) => {
                let survey = site.survey();
                let paths =
                    survey.paths().skip(1).filter(|it| it.iter().all(|name| name != ".git"));
                let paths: Vec<_> = paths.collect();
                (!paths.is_empty()).then(|| index.get(&paths).to_path_buf())
            }
        }
    }
}

impl Action {
    fn take(&self, site: &Site, path: &Path) -> io::Result<()> {
        let root = &site.root;
        match self {
            Self::Write(byte, size) => put(root, path, |it| fs::write(it, vec![*byte; *size])),
            Self::Folder => put(root, path, |it| fs::create_dir(it)),
            Self::Symlink(target) => put(root, path, |it| symlink(target, it)),
            Self::SymlinkOutside => put(root, path, |it| symlink(&site.outside, it)),
            Self::HardLinkOutside => {
                put(root, path, |it| fs::hard_link(site.outside.join("a"), it))
            }
            Self::Socket => put(root, path, |it| UnixListener::bind(it).map(drop)),
            Self::Remove => put(root, path, |_| Ok(())),
            Self::MoveTo(to) => at(root, path, |from| put(root, to, |to| fs::rename(from, to))),
            Self::Chmod(mode) => {
                at(root, path, |it| if it.is_symlink() { Ok(()) } else { chmod(it, *mode) })
            }
            Self::Ignore(rules) => {
                put(root, &path.with_file_name(".gitignore"), |it| fs::write(it, rules))
            }
            Self::Repository => put(root, &path.with_file_name(".git"), |it| {
                fs::create_dir(it)
                    .and_then(|()| fs::write(it.join("HEAD"), "ref: refs/heads/main\n"))
            }),
        }
    }
}

/// Makes something in the place of whatever is at `path`.
fn put(root: &Path, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    at(root, path, |path| {
        let _ = remove(path);
        make(path)
    })
}

/// Acts on `path`, once all above it are real folders and the nearest is writable for the while.
fn at(folder: &Path, path: &Path, act: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let mut names = path.iter();
    let next = folder.join(names.next().unwrap());
    let mode = mode_of(folder)?;
    chmod(folder, mode | 0o700)?;
    let acted = if names.as_path().as_os_str().is_empty() {
        act(&next)
    } else {
        if next.is_symlink() || next.exists() && !next.is_dir() {
            fs::remove_file(&next)?;
        }
        fs::create_dir_all(&next).and_then(|()| at(&next, names.as_path(), act))
    };
    chmod(folder, mode).and(acted)
}
