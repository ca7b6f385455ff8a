//! The checks and limits of a run, so that its replays are held to the same.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_heal::Mode;
use wakeline_heal::limits::Limits;
use wakeline_heal::verify::Verify;

use crate::config::{Healing, Settings};

/// As under `[heal]` in the settings. A run stores it as TOML.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Terms {
    verify: Verify,
    limits: Limits,
}

impl Terms {
    /// `None` if there are none.
    pub(crate) fn written(settings: &Settings) -> Option<String> {
        let verify: Verify = settings.healing(|it| &it.verify);
        let verify = verify.with(&settings.healing(|it| &it.demands));
        let terms = Self { verify, limits: Limits { daily: Vec::new(), ..settings.limits() } };
        toml::to_string(&terms).ok().filter(|_| terms != Self::default())
    }

    pub(super) fn validate(&self) -> anyhow::Result<()> {
        self.verify.validate().map_err(anyhow::Error::msg)
    }

    /// With each command and path edited.
    pub(super) fn reworded(&self, edit: impl Fn(&str) -> String) -> anyhow::Result<Self> {
        let mut json = serde_json::to_value(self)?;
        let checks = json.pointer_mut("/verify/checks").and_then(Value::as_array_mut);
        for (field, value) in
            checks.into_iter().flatten().filter_map(Value::as_object_mut).flatten()
        {
            if let (Value::String(text), "command" | "schema" | "file") = (value, field.as_str()) {
                *text = edit(text);
            }
        }
        Ok(serde_json::from_value(json)?)
    }

    /// A replay that is not live asks no judge and no reviewer, as those cost.
    pub(super) fn apply(self, flags: &mut Healing, is_live: bool) {
        let Self { verify, limits } = self;
        flags.limits = Some(Limits::merged(flags.limits.iter().chain([&limits])));
        flags.verify = Some(if is_live { verify } else { verify.without_judge() });
        flags.mode = flags.mode.or((!is_live).then_some(Mode::Off));
    }
}
