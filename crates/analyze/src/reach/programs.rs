//! What common programs write, going by their arguments.

use std::path::Path;

use super::Access::{self, Relink, Write};
use crate::pattern::pattern;

type Written = Vec<(Access, String)>;

pub(super) fn written(program: &str, words: &[&str]) -> Written {
    let with_values = |options| Arguments::new(words, options);
    match program {
        "rm" | "rmdir" | "unlink" | "mkdir" | "mkfifo" => all(Relink, with_values("-m").operands),
        "tee" | "touch" | "truncate" | "shred" => all(Write, with_values("-r -d -t -s").operands),
        "chmod" | "chown" | "chgrp" => all(Write, with_values("").operands),
        "cp" | "install" => all(Write, with_values("-t --target-directory -m -o -g").destination()),
        "rsync" | "scp" => all(Write, with_values("-e --exclude --include").destination()),
        "ln" => all(Relink, with_values("-t --target-directory").destination()),
        "mv" => {
            let arguments = with_values("-t --target-directory");
            [all(Relink, arguments.operands.clone()), all(Write, arguments.values())].concat()
        }
        "sed" | "perl" => all(Write, edited_in_place(words)),
        "dd" => all(Write, words.iter().filter_map(|word| word.strip_prefix("of="))),
        "curl" | "sort" | "cc" | "gcc" | "g++" | "clang" | "rustc" | "go" | "pandoc" => {
            all(Write, with_values("-o --output --output-dir").values())
        }
        "wget" => all(Write, with_values("-O -P --output-document --directory-prefix").values()),
        "unzip" => all(Write, with_values("-d").values()),
        "zip" => all(Write, with_values("").operands.first().copied()),
        "tar" => all(Write, of_tar(words)),
        "find" if deletes(words) => {
            all(Write, words.iter().copied().take_while(|word| !word.starts_with(['-', '(', '!'])))
        }
        "git" => of_git(words),
        _ if words.starts_with(&["-m", "venv"]) => all(Write, words.last().copied()),
        _ => Vec::new(),
    }
}

fn all<'a>(access: Access, paths: impl IntoIterator<Item = &'a str>) -> Written {
    paths.into_iter().filter(|&path| path != "-").map(|path| (access, path.to_owned())).collect()
}

fn edited_in_place<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let is_in_place = |word: &&str| pattern!(r"^-[nprEsuz0-9]*i|^--in-place").is_match(word);
    let arguments = Arguments::new(words, "-e -f --expression --file");
    let scripts = usize::from(arguments.values.is_empty());
    let files = arguments.operands.into_iter().skip(scripts);
    files.filter(|_| words.iter().any(is_in_place)).collect()
}

fn of_tar<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mode = words.first().map_or("", |mode| mode.trim_start_matches('-'));
    let has = |letter, name| mode == name || (!words[0].starts_with("--") && mode.contains(letter));
    match words {
        [] => Vec::new(),
        _ if has('x', "extract") => {
            vec![Arguments::new(words, "-C --directory").values().last().unwrap_or(".")]
        }
        [_, archive, ..] if has('c', "create") && mode.ends_with('f') => vec![archive],
        _ if has('c', "create") => Arguments::new(words, "-f --file").values().collect(),
        _ => Vec::new(),
    }
}

fn deletes(words: &[&str]) -> bool {
    words.contains(&"-delete") || words.windows(2).any(|pair| pair == ["-exec", "rm"])
}

fn of_git(words: &[&str]) -> Written {
    let changes = pattern!(
        r"^(?:add|am|apply|checkout|cherry-pick|clean|commit|merge|mv|pull|rebase|reset|restore|revert|rm|switch)$"
    );
    let (folder, words) = match words {
        ["-C", folder, rest @ ..] => (*folder, rest),
        _ => (".", words),
    };
    let path = match Arguments::new(words, "-c -b --branch --depth").operands[..] {
        ["clone", _, path] | ["init", path] | ["worktree", "add", path, ..] => path,
        ["clone" | "init", ..] => "",
        [verb, ..] if changes.is_match(verb) => "",
        _ => return Vec::new(),
    };
    let is_unknown = path.starts_with(['$', '`']);
    let path = if is_unknown { path.into() } else { Path::new(folder).join(path) };
    all(Write, path.to_str())
}

#[derive(Default)]
struct Arguments<'a> {
    operands: Vec<&'a str>,
    /// Of the options that were said to take one.
    values: Vec<(&'static str, &'a str)>,
}

impl<'a> Arguments<'a> {
    /// `options` lists those that take a value. A short one may end a group, as in `-sLo`.
    fn new(words: &[&'a str], options: &'static str) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter().copied().filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let (name, value) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            let is_group = pattern!(r"^-[a-zA-Z0-9]+$").is_match(word);
            let is_named = |it: &&str| *it == name || (is_group && word.ends_with(&it[1..]));
            match options.split_whitespace().find(is_named) {
                Some(option) => {
                    arguments.values.extend(value.or_else(|| words.next()).map(|it| (option, it)));
                }
                None if word.starts_with('-') => {}
                None => arguments.operands.push(word),
            }
        }
        arguments
    }

    fn values(self) -> impl Iterator<Item = &'a str> {
        self.values.into_iter().map(|(_, value)| value)
    }

    fn destination(self) -> Option<&'a str> {
        let folder = self.values.iter().find(|it| matches!(it.0, "-t" | "--target-directory"));
        folder.map(|it| it.1).or(self.operands.get(1..)?.last().copied())
    }
}
