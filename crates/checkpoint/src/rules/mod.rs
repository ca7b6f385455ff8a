//! What is ignored: what git would ignore, unless `.wakelineignore` says otherwise.

mod list;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix_ignore::glob::pattern::Case;

use self::list::Base;
pub(crate) use self::list::List;
use crate::git::{Config, Repository, read_regular};
use crate::path::bytes_of;
use crate::scan::{Identity, Stamp};

/// The rules in force in one folder. All paths are absolute.
#[derive(Clone)]
pub(crate) struct Rules<'a> {
    git: GitRules,
    /// From `.wakelineignore`, outermost first.
    own: Vec<Arc<List>>,
    ways_in: Vec<Arc<List>>,
    /// Set in an ignored folder that is entered for the sake of something in it.
    inherited: Option<Ignorer>,
    /// Never entered: Wakeline's data, and repositories by whatever name.
    fenced: Vec<Identity>,
    home: Option<&'a Path>,
}

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub(crate) is_held: bool,
    ignorer: Option<Ignorer>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ignorer {
    Git,
    Wakeline,
}

#[derive(Clone)]
struct GitRules {
    /// Weakest first.
    lists: Vec<Arc<List>>,
    case: Case,
    tracked: Option<Arc<Tracked>>,
}

/// No rule of git's applies to what it tracks. Its index is read once a rule matches.
struct Tracked {
    repository: Repository,
    config: Config,
    index: OnceLock<Option<gix_index::File>>,
}

impl<'a> Rules<'a> {
    /// Those that reach `root` from outside. A repository that ignores all of it has no say.
    pub(crate) fn above(root: &Path, home: Option<&'a Path>, fenced: &[&Path]) -> Self {
        let alone = Self {
            git: GitRules::new(root, None, home),
            own: Vec::new(),
            ways_in: Vec::new(),
            inherited: None,
            fenced: identities(fenced).collect(),
            home,
        };
        let top = Repository::holding(root).map_or_else(|| root.to_owned(), |it| it.root);
        let way: Vec<_> = root.ancestors().take_while(|folder| folder.starts_with(&top)).collect();
        let inherited =
            way.array_windows().rev().try_fold(alone.clone(), |rules, [inner, outer]| {
                let rules = rules.enter(outer, Verdict::HELD, |_| true);
                rules.ignorer(bytes_of(inner), true).is_none().then_some(rules)
            });
        inherited.unwrap_or(alone)
    }

    /// Adds those of a folder, given the verdict on it and a way to tell which names it has.
    pub(crate) fn enter(
        &self,
        folder: &Path,
        verdict: Verdict,
        has: impl Fn(&str) -> bool,
    ) -> Self {
        let mut rules = Self { inherited: verdict.ignorer, ..self.clone() };
        if let Some(repository) = has(".git").then(|| Repository::at(folder)).flatten() {
            rules.fenced.extend(identities(&[&repository.git_folder, &repository.common_folder]));
            rules.git = GitRules::new(folder, Some(repository), self.home);
        }
        let case = rules.git.case;
        let read = |name| {
            let file = has(name).then(|| folder.join(name)).filter(|file| !file.is_symlink())?;
            Some(Arc::new(List::parse(&read_regular(&file)?, folder, case)))
        };
        rules.git.lists.extend(read(".gitignore"));
        if let Some(list) = read(".wakelineignore") {
            rules.ways_in.push(Arc::new(list.ways_in()));
            rules.own.push(list);
        }
        rules
    }

    pub(crate) fn fences(&self, folder: Identity) -> bool {
        self.fenced.contains(&folder)
    }

    pub(crate) fn judge(&self, path: &[u8], is_folder: bool) -> Verdict {
        let Some(ignorer) = self.ignorer(path, is_folder) else { return Verdict::HELD };
        let tracked = self.git.tracked.as_ref().filter(|_| ignorer == Ignorer::Git);
        let index = tracked.and_then(|tracked| tracked.index_and_key(path));
        if index.is_some_and(|(index, key)| index.entry_index_by_path(key.into()).is_ok()) {
            return Verdict::HELD;
        }
        let is_held = is_folder
            && (index.is_some_and(|(index, key)| index.path_is_directory(key.into()))
                || last_word(&self.ways_in, path, true).is_some());
        Verdict { is_held, ignorer: Some(ignorer) }
    }

    fn ignorer(&self, path: &[u8], is_folder: bool) -> Option<Ignorer> {
        let by_git = || last_word(&self.git.lists, path, is_folder)?.then_some(Ignorer::Git);
        match last_word(&self.own, path, is_folder) {
            Some(is_ignored) => is_ignored.then_some(Ignorer::Wakeline),
            None => self.inherited.or_else(by_git),
        }
    }
}

impl Verdict {
    pub(crate) const HELD: Self = Self { is_held: true, ignorer: None };
}

impl GitRules {
    fn new(root: &Path, repository: Option<Repository>, home: Option<&Path>) -> Self {
        let config = Config::read(repository.as_ref(), home);
        let case = if config.ignores_case { Case::Fold } else { Case::Sensitive };
        let exclude = repository.as_ref().map(|it| it.common_folder.join("info/exclude"));
        let files = config.excludes_file.iter().chain(&exclude);
        let texts = files.filter_map(|file| read_regular(&root.join(file)));
        Self {
            lists: texts.map(|text| Arc::new(List::parse(&text, root, case))).collect(),
            case,
            tracked: repository
                .map(|repository| Arc::new(Tracked { repository, config, index: OnceLock::new() })),
        }
    }
}

impl Tracked {
    fn index_and_key<'p>(&self, path: &'p [u8]) -> Option<(&gix_index::File, &'p [u8])> {
        let index = self.index.get_or_init(|| self.repository.index(&self.config)).as_ref()?;
        Some((index, Base::of(&self.repository.root).strip(path)))
    }
}

fn last_word(lists: &[Arc<List>], path: &[u8], is_folder: bool) -> Option<bool> {
    lists.iter().rev().find_map(|list| list.ignores(path, is_folder))
}

fn identities(folders: &[&Path]) -> impl Iterator<Item = Identity> {
    folders.iter().filter_map(|&folder| Some(Stamp::from(rustix::fs::stat(folder).ok()?).identity))
}
