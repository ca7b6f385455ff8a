use std::env;
use std::path::{Path, PathBuf};

use gix_config::file::includes::{self, conditional};
use gix_config::file::{Metadata, init};
use gix_config::path::interpolate;

use super::Repository;

/// Those of git's settings that bear on a snapshot.
pub(crate) struct Config {
    pub(crate) excludes_file: Option<PathBuf>,
    pub(crate) ignores_case: bool,
    pub(crate) hash: gix_hash::Kind,
}

impl Config {
    pub(crate) fn read(repository: Option<&Repository>, home: Option<&Path>) -> Self {
        let settings = settings(repository, home);
        let hash = settings.string("extensions.objectFormat");
        Self {
            excludes_file: match settings.path("core.excludesFile") {
                Some(path) => path.interpolate(expansion(home)).ok(),
                None => users_folder(home).map(|folder| folder.join("ignore")),
            },
            ignores_case: matches!(settings.boolean("core.ignoreCase"), Ok(Some(true))),
            hash: hash.and_then(|it| it.to_string().parse().ok()).unwrap_or(gix_hash::Kind::Sha1),
        }
    }
}

/// The system's, the user's and the repository's. A broken file counts as empty.
fn settings(repository: Option<&Repository>, home: Option<&Path>) -> gix_config::File {
    let files = [
        Some("/etc/gitconfig".into()),
        users_folder(home).map(|folder| folder.join("config")),
        home.map(|home| home.join(".gitconfig")),
        repository.map(|it| it.common_folder.join("config")),
    ];
    let git_dir = repository.map(|it| it.git_folder.as_path());
    let conditions = conditional::Context { git_dir, branch_name: None };
    let includes = includes::Options::follow(expansion(home), conditions);
    let options = init::Options { includes, ..Default::default() };
    let read = |path| gix_config::File::from_paths_metadata([Metadata::api().at(path)], options);

    let mut settings = gix_config::File::default();
    for path in files.into_iter().flatten().filter(|path| path.is_file()) {
        if let Ok(Some(file)) = read(path) {
            let _ = settings.append(file);
        }
    }
    settings
}

fn users_folder(home: Option<&Path>) -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(home?.join(".config")))?.join("git"))
}

fn expansion(home_dir: Option<&Path>) -> interpolate::Context<'_> {
    interpolate::Context { home_dir, ..Default::default() }
}
