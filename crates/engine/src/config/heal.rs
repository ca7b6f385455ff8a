//! The settings under `[heal]`. Each part's table is defined with that part, in `wakeline_heal`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use wakeline_heal::Mode;
use wakeline_heal::limits::Limits;
use wakeline_heal::replan::Replan;
use wakeline_heal::retry::Retry;
use wakeline_heal::rollback::Rollback;
use wakeline_heal::verify::{Demands, Verify};

use super::Settings;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Healing {
    pub mode: Option<Mode>,
    pub retry: Option<Retry>,
    pub limits: Option<Limits>,
    pub replan: Option<Replan>,
    pub verify: Option<Verify>,
    pub rollback: Option<Rollback>,
    pub approve: Option<wakeline_heal::approve::Policy>,
    /// Only flags have them.
    #[serde(skip)]
    pub demands: Option<Demands>,
}

impl Healing {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        let daily = self.limits.iter().try_for_each(Limits::validate);
        daily.map_err(|why| anyhow::anyhow!("heal.limits.daily: {why}"))?;
        self.verify.iter().try_for_each(Verify::validate).map_err(anyhow::Error::msg)?;
        self.rollback.iter().try_for_each(Rollback::validate).map_err(anyhow::Error::msg)
    }
}

/// What a command that stands in for a tool needs to try it again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Retrying {
    pub mode: Mode,
    pub settings: Retry,
}

impl Retrying {
    pub fn is_on(&self) -> bool {
        self.mode != Mode::Off && self.settings.enabled
    }
}

impl Settings {
    /// From the first place that sets it, or else its default.
    pub fn healing<T: Clone + Default>(&self, setting: impl Fn(&Healing) -> &Option<T>) -> T {
        self.layers().find_map(|layer| setting(&layer.heal).clone()).unwrap_or_default()
    }

    /// That of the file which names the reviewer: the agent's own folder may hold anything.
    pub(crate) fn reviewer_folder(&self) -> Option<&Path> {
        self.files.iter().find(|file| file.settings.heal.replan.is_some())?.path.parent()
    }

    pub(crate) fn retrying(&self) -> Retrying {
        Retrying { mode: self.healing(|it| &it.mode), settings: self.healing(|it| &it.retry) }
    }

    /// Of a command under a run: only its own flag counts beside the run's settings.
    pub(crate) fn retrying_under(&self, run: Retrying) -> Retrying {
        Retrying { mode: self.flags.heal.mode.unwrap_or(run.mode), ..run }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits::merged(self.layers().filter_map(|layer| layer.heal.limits.as_ref()))
    }
}
