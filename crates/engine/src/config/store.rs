//! Which store to use. A workspace's file has no say in that.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use wakeline_store::Address;

use super::load::{FILE_NAME, own_folders, read_text};
use crate::Home;

const VARIABLE: &str = "WAKELINE_STORE";

#[derive(Deserialize)]
struct Choice {
    store: Option<Address>,
}

/// `None` for the file in the home. What is wrong with a file is told as the settings are loaded.
pub(crate) fn chosen_store(home: &Home) -> Result<Option<Address>> {
    if let Some(address) = env::var(VARIABLE).ok().filter(|it| !it.trim().is_empty()) {
        return address.parse().map(Some).context(VARIABLE);
    }
    let named_in = |folder: PathBuf| {
        let text = read_text(&folder.join(FILE_NAME)).ok().filter(|it| it.contains("store"))?;
        toml::from_str::<Choice>(&text).ok()?.store
    };
    Ok(own_folders(home).into_iter().find_map(named_in))
}
