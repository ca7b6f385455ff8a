//! The settings under `[checkpoints]`.

use std::num::NonZeroU32;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::{Limits, Protected};

use super::Settings;

const MEBIBYTE: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keeping {
    pub enabled: Option<bool>,
    pub max_file_mb: Option<NonZeroU32>,
    pub max_files: Option<NonZeroU32>,
    pub max_tree_mb: Option<NonZeroU32>,
    pub quota_mb: Option<NonZeroU32>,
    /// Variables to note, beside the built-in ones. `*` matches any part of a name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub environment: Vec<String>,
}

impl Settings {
    pub fn takes_checkpoints(&self) -> bool {
        self.layers().find_map(|layer| layer.checkpoints.enabled).unwrap_or(true)
    }

    pub(crate) fn checkpoint_limits(&self) -> Limits {
        let limit = |setting: fn(&Keeping) -> Option<NonZeroU32>, unit: u64, default| {
            let given = self.layers().find_map(|layer| setting(&layer.checkpoints));
            given.map_or(default, |amount| u64::from(amount.get()) * unit)
        };
        let default = Limits::default();
        Limits {
            file_bytes: limit(|it| it.max_file_mb, MEBIBYTE, default.file_bytes),
            files: limit(|it| it.max_files, 1, default.files),
            tree_bytes: limit(|it| it.max_tree_mb, MEBIBYTE, default.tree_bytes),
            quota_bytes: limit(|it| it.quota_mb, MEBIBYTE, default.quota_bytes),
        }
    }

    pub(crate) fn noted_variables(&self) -> impl Iterator<Item = &str> {
        self.layers().flat_map(|layer| &layer.checkpoints.environment).map(String::as_str)
    }

    pub(crate) fn protected(&self) -> Vec<String> {
        self.layers().flat_map(|layer| layer.protect.clone()).collect()
    }
}

/// The lists of all places add up, so none may take anything away.
pub(super) fn check_protected(patterns: &[String]) -> Result<()> {
    if let Some(exception) = patterns.iter().find(|pattern| pattern.starts_with('!')) {
        bail!("`{exception}`: a protected path can have no exceptions");
    }
    if let Some(outside) = patterns.iter().find(|it| it.starts_with("~/") || it.contains("../")) {
        bail!("`{outside}`: give a protected path from the working folder down");
    }
    Ok(Protected::new(patterns).map(drop)?)
}
