//! The settings under `[retention]`.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::Home;
use crate::retention::Limits;

/// In each limit, 0 is none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub max_size_mb: Option<u32>,
    pub content_days: Option<u32>,
    pub metadata_days: Option<u32>,
    /// For each workspace.
    pub checkpoints: Option<u32>,
    /// The share of `thought` events to keep.
    pub sample_thoughts: Option<f64>,
}

impl Retention {
    const DEFAULT: Self = Self {
        max_size_mb: Some(2_048),
        content_days: None,
        metadata_days: Some(400),
        checkpoints: Some(1_000),
        sample_thoughts: None,
    };

    pub(super) fn check(&self) -> Result<()> {
        let is_share = self.sample_thoughts.is_none_or(|share| (0.0..=1.0).contains(&share));
        ensure!(is_share, "retention.sample_thoughts is the share to keep, from 0 to 1");
        Ok(())
    }
}

impl Settings {
    /// ClickHouse has no limits but those that are set.
    pub(crate) fn retention(&self, home: &Home) -> Limits {
        type Setting = fn(&Retention) -> Option<u32>;
        let given = |setting: Setting| self.layers().find_map(|layer| setting(&layer.retention));
        let usual = if home.is_on_clickhouse() { Retention::default() } else { Retention::DEFAULT };
        let limit = |setting| given(setting).or(setting(&usual)).filter(|it| *it > 0);
        let timed: [Setting; 3] =
            [|it| it.content_days, |it| it.metadata_days, |it| it.checkpoints];
        Limits {
            bytes: limit(|it| it.max_size_mb).map(|mebibytes| u64::from(mebibytes) << 20),
            content_days: limit(|it| it.content_days),
            metadata_days: limit(|it| it.metadata_days),
            checkpoints: limit(|it| it.checkpoints),
            is_timed: timed.into_iter().any(|setting| given(setting) > Some(0)),
        }
    }

    pub(crate) fn share_of_thoughts(&self) -> f64 {
        self.layers().find_map(|layer| layer.retention.sample_thoughts).unwrap_or(1.0)
    }
}
