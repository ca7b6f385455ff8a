//! Follows a command from part to part, as if each of them ran.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::words::{Token, expanded, tokens};
use super::{Access, LONGEST_PATH, Reach, programs};
use crate::pattern::pattern;
use crate::shell::{without_documents, wrappers};

/// Of shells that start shells.
const DEEPEST: usize = 8;
/// Each inner shell copies them.
const MOST_VARIABLES: usize = 256;
/// Of all the values that one call's variables stand for. A script that runs itself through a
/// variable would otherwise multiply with each shell.
const MOST_EXPANDED_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Shell {
    /// `None` after a move to a place that the words do not show.
    cwd: Option<PathBuf>,
    earlier: Vec<Option<PathBuf>>,
    variables: HashMap<String, String>,
    depth: usize,
    expanded_bytes: Rc<Cell<usize>>,
}

impl Shell {
    pub(super) fn new(cwd: &Path, home: Option<&Path>) -> Self {
        let home = home.map(|home| ("HOME".to_owned(), home.to_string_lossy().into_owned()));
        let variables = HashMap::from_iter(home);
        Self {
            cwd: Some(cwd.into()),
            earlier: Vec::new(),
            variables,
            depth: 0,
            expanded_bytes: Rc::default(),
        }
    }

    pub(super) fn cwd(&self) -> Option<&Path> {
        self.cwd.as_deref()
    }

    pub(super) fn run(&mut self, text: &str, reach: &mut Reach) {
        let commands = Vec::from_iter(without_documents(text)).join("\n");
        let mut tokens = tokens(&commands).chain([Token::End(";")]).peekable();
        let (mut words, mut outer_folders) = (Vec::new(), Vec::new());
        while let Some(token) = tokens.next() {
            let access = if matches!(token, Token::Output) { Access::Write } else { Access::Name };
            match token {
                Token::Word(word) => words.push(self.expand(word)),
                Token::Output | Token::Input => {
                    if let Some(Token::Word(word)) =
                        tokens.next_if(|it| matches!(it, Token::Word(_)))
                    {
                        self.note(access, &self.expand(word), reach);
                    }
                }
                Token::End(operator) => {
                    self.execute(&Vec::from_iter(words.iter().map(String::as_str)), text, reach);
                    words.clear();
                    match operator {
                        "(" => outer_folders.push(self.cwd.clone()),
                        ")" => self.cwd = outer_folders.pop().unwrap_or(self.cwd.take()),
                        _ => {}
                    }
                }
            }
        }
    }

    /// `input` holds what the program may be fed.
    pub(super) fn execute(&mut self, words: &[&str], input: &str, reach: &mut Reach) {
        for word in words.iter().filter(|word| !word.contains('\n')) {
            self.note(Access::Name, word, reach);
        }
        let Some((program, arguments)) = self.without_preamble(words).split_first() else { return };
        match (program.rsplit('/').next().unwrap_or(program), arguments) {
            ("popd", _) | ("cd", ["-"]) => self.cwd = self.earlier.pop().flatten(),
            ("cd", []) => self.enter(&self.at_home("~"), reach),
            ("cd" | "pushd", [.., folder]) => self.enter(folder, reach),
            ("apply_patch" | "applypatch", [patch]) => self.apply_patch(patch, reach),
            ("apply_patch" | "applypatch", _) => self.apply_patch(input, reach),
            ("sh" | "bash" | "zsh" | "dash", _) => self.run_inner(arguments, reach),
            (program, _) => {
                for (access, path) in programs::written(program, arguments) {
                    self.note(access, &path, reach);
                }
            }
        }
    }

    pub(super) fn enter(&mut self, folder: &str, reach: &mut Reach) {
        self.note(Access::Name, folder, reach);
        // Each move could make it longer, and every later word is joined to it.
        let folder = self.locate(folder).filter(|it| it.as_os_str().len() <= LONGEST_PATH);
        self.earlier.push(std::mem::replace(&mut self.cwd, folder));
    }

    pub(super) fn apply_patch(&self, patch: &str, reach: &mut Reach) {
        let header = pattern!(r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)");
        for (_, [verb, path]) in header.captures_iter(patch).map(|found| found.extract()) {
            let access = if verb == "Delete File" { Access::Relink } else { Access::Write };
            self.note(access, path.trim(), reach);
        }
    }

    pub(super) fn note(&self, access: Access, path: &str, reach: &mut Reach) {
        // With a slash at its end, a link stands for what it points to.
        let is_followed = access == Access::Relink && path.ends_with('/');
        let access = if is_followed { Access::Write } else { access };
        reach.paths.extend(self.locate(path).map(|path| (access, path)));
    }

    /// For a path that no shell reads, of which tools expand only a `~`.
    pub(super) fn at_home(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.expand("~") + rest,
            None => path.to_owned(),
        }
    }

    /// `None` if where it starts is not known.
    fn locate(&self, path: &str) -> Option<PathBuf> {
        match path.chars().next()? {
            '$' | '`' => None,
            '/' => Some(path.into()),
            _ => Some(self.cwd()?.join(path)),
        }
    }

    fn expand(&self, word: &str) -> String {
        expanded(word, |name| self.variable(name))
    }

    fn variable(&self, name: &str) -> Option<String> {
        let used = Some(self.expanded_bytes.get()).filter(|used| *used < MOST_EXPANDED_BYTES)?;
        let value = match name {
            "PWD" => self.cwd()?.to_string_lossy().into_owned(),
            _ => self.variables.get(name)?.clone(),
        };
        self.expanded_bytes.set(used + value.len());
        Some(value)
    }

    /// Skips keywords and wrappers, and keeps the variables that are set on the way.
    fn without_preamble<'a>(&mut self, mut words: &'a [&'a str]) -> &'a [&'a str] {
        let keyword = pattern!(r"^(?:if|elif|else|while|until|!|export|local|nohup|command)$");
        let (line, mut start) = (words.join(" "), 0);
        while let Some(&first) = words.first() {
            let skipped = if let Some(found) = pattern!(r"(?s)^(\w+)=(.*)").captures(first) {
                self.assign(&found[1], &found[2]);
                1
            } else if keyword.is_match(first) {
                1
            } else {
                wrappers(&line[start..]).matches(' ').count()
            };
            let Some((preamble @ [_, ..], rest)) = words.split_at_checked(skipped) else { break };
            start += preamble.iter().map(|word| word.len() + 1).sum::<usize>();
            words = rest;
        }
        words
    }

    /// A value that is too long for a path is forgotten, as each assignment could double it.
    fn assign(&mut self, name: &str, value: &str) {
        self.variables.remove(name);
        if value.len() <= LONGEST_PATH && self.variables.len() < MOST_VARIABLES {
            self.variables.insert(name.to_owned(), value.to_owned());
        }
    }

    fn run_inner(&self, arguments: &[&str], reach: &mut Reach) {
        let mut rest =
            arguments.iter().skip_while(|it| !pattern!(r"^-[a-z]*c[a-z]*$").is_match(it));
        if let Some(script) = rest.nth(1).filter(|_| self.depth < DEEPEST) {
            self.child().run(script, reach);
        }
    }

    /// Of the earlier folders it inherits only the last, as `OLDPWD`.
    fn child(&self) -> Self {
        Self {
            cwd: self.cwd.clone(),
            earlier: Vec::from_iter(self.earlier.last().cloned()),
            variables: self.variables.clone(),
            depth: self.depth + 1,
            expanded_bytes: Rc::clone(&self.expanded_bytes),
        }
    }
}
