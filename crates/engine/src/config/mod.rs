//! Settings: flags and variables, then the workspace's `wakeline.toml`, then the user's.

pub mod alerts;
mod checkpoints;
mod file;
mod forward;
mod heal;
mod load;
mod mistake;
mod retention;
mod store;
mod team;
mod trace;
mod trust;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use wakeline_model::prices::Prices;
use wakeline_model::redact::Rule;
use wakeline_model::{Keep, PayloadPolicy, PushLimit, Tags, Tuning};
use wakeline_proxy::{MODEL_HOSTS, Route};

pub use self::file::Layer;
use self::file::Payload;
pub use self::forward::{Forward, Protocol};
pub use self::heal::{Healing, Retrying};
pub(crate) use self::load::has_own_team;
#[doc(hidden)]
pub use self::load::parse as parse_file;
pub use self::load::{SettingsFile, read_text, trust_workspace};
pub use self::mistake::nearest;
pub use self::retention::Retention;
pub(crate) use self::store::chosen_store;
pub use self::team::Team;
pub use self::trace::{TraceLimits, Tracing};
use crate::forward::team::Server;
use crate::forward::{Destination, Reach};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    flags: Layer,
    /// The one that wins first.
    files: Vec<SettingsFile>,
}

impl Settings {
    /// The one that wins comes first.
    pub(crate) fn of_layers(layers: Vec<Layer>) -> Self {
        let file = |settings| SettingsFile { settings, ..SettingsFile::default() };
        Self { flags: Layer::default(), files: layers.into_iter().map(file).collect() }
    }

    #[must_use]
    pub fn with_flags(self, flags: Layer) -> Self {
        Self { flags, ..self }
    }

    pub fn files(&self) -> &[SettingsFile] {
        &self.files
    }

    pub fn prices(&self) -> Result<Prices> {
        let models = self.layers().rev().flat_map(|layer| layer.prices.models.clone());
        let models: BTreeMap<_, _> = models.collect();
        let Some(path) = self.layers().find_map(|layer| layer.prices.file.as_ref()) else {
            return Ok(Prices::new(&models, None)?);
        };
        let load = || anyhow::Ok(Prices::new(&models, Some(read_text(path)?.as_bytes()))?);
        load().with_context(|| format!("cannot use the price file {}", path.display()))
    }

    pub fn upstreams(&self) -> Result<Vec<Route>> {
        let listed = self.layers().map(|layer| &layer.proxy.upstreams).find(|it| !it.is_empty());
        Ok(listed.into_iter().flatten().map(|route| route.parse()).collect::<Result<_, _>>()?)
    }

    /// Where to forward, if anywhere.
    pub fn destination(
        &self,
        flags: Forward,
        run_in: Option<&Path>,
    ) -> Result<Option<Destination>> {
        let reach =
            self.reach(flags.endpoint.is_some(), run_in, |it| it.forward.endpoint.is_some());
        let file = self.files.iter().find(|it| it.settings.forward.endpoint.is_some());
        let file = file.filter(|_| flags.endpoint.is_none());
        let settings = self.layers().fold(flags, |above, layer| above.over(&layer.forward));
        Destination::new(&settings, reach).map_err(|error| blame(error, file, "forward"))
    }

    /// The team server to push to, if any.
    pub fn team(&self, flags: Team, run_in: Option<&Path>) -> Result<Option<Server>> {
        // Its token and its choice of content are for its own sessions, whoever names the server.
        let is_flag =
            !self.has_folders_team() && (flags.server.is_some() || flags.content.is_some());
        let reach = self.reach(is_flag, run_in, |it| it.team != Team::default());
        let file = self.files.iter().find(|it| it.settings.team.server.is_some());
        let file = file.filter(|_| flags.server.is_none());
        let settings = self.layers().fold(flags, |above, layer| above.over(&layer.team));
        Server::new(settings, reach).map_err(|error| blame(error, file, "team"))
    }

    /// For the session of a run with these flags.
    pub fn push_limits(&self, flags: &Team) -> BTreeSet<PushLimit> {
        let limits = [
            (flags.server.as_ref().is_some_and(|it| it.trim().is_empty()), PushLimit::Never),
            (flags.content == Some(Keep::Metadata), PushLimit::OnlyMetadata),
            (self.has_folders_team(), PushLimit::OnlyFromItsFolder),
        ];
        limits.into_iter().filter_map(|(holds, limit)| holds.then_some(limit)).collect()
    }

    fn has_folders_team(&self) -> bool {
        self.files.iter().any(SettingsFile::has_own_team)
    }

    /// A receiver that a run's flags or a workspace's file name gets nothing of other folders.
    fn reach(&self, is_flag: bool, run_in: Option<&Path>, names_it: fn(&Layer) -> bool) -> Reach {
        let named_by = self.files.iter().find(|file| names_it(&file.settings));
        let workspace = named_by.filter(|file| file.is_workspaces).and_then(|it| it.path.parent());
        match (run_in, workspace) {
            (Some(folder), _) if is_flag => Reach::Folder(folder.into()),
            _ if is_flag => Reach::All,
            (Some(_), Some(folder)) => Reach::Folder(folder.into()),
            (None, Some(folder)) => Reach::FolderAndServices(folder.into()),
            (_, None) => Reach::All,
        }
    }

    /// What is kept of what other stores push. Content comes apart from the observations that say
    /// whose it is, so the strictest policy of any agent holds.
    pub(crate) fn keep_of_pushes(&self) -> Keep {
        let agents =
            self.layers().flat_map(|layer| layer.agents.keys()).map(|it| Some(it.as_str()));
        let keeps_all = agents.chain([None]).all(|agent| self.policy_of(agent).keeps_all());
        if keeps_all { Keep::Full } else { Keep::Metadata }
    }

    /// For an agent of several names, the strictest of those that have a policy of their own.
    pub(crate) fn policy(&self, names: &[&str]) -> PayloadPolicy {
        let has_own = |name: &&&str| self.layers().any(|layer| layer.agents.contains_key(**name));
        let own = names.iter().filter(has_own).map(|name| self.policy_of(Some(name)));
        own.reduce(PayloadPolicy::stricter).unwrap_or_else(|| self.policy_of(None))
    }

    fn policy_of(&self, agent: Option<&str>) -> PayloadPolicy {
        let choose = |refinement: fn(&Payload) -> Option<Keep>| {
            let mut payloads = self.layers().flat_map(|layer| layer.payloads(agent));
            payloads
                .find_map(|payload| refinement(&payload).or(payload.content))
                .unwrap_or_default()
        };
        PayloadPolicy { messages: choose(|it| it.messages), tools: choose(|it| it.tools) }
    }

    /// The part of each layer that says what is kept.
    pub(crate) fn privacy(&self) -> Vec<Layer> {
        self.layers().map(Layer::privacy).collect()
    }

    /// The flags, if they ask to keep no content.
    pub(crate) fn withholding_flags(&self) -> Option<Layer> {
        (self.flags.content == Some(Keep::Metadata)).then(|| self.flags.clone())
    }

    pub(crate) fn tags(&self) -> Tags {
        self.layers().rev().flat_map(|layer| layer.tags.clone()).collect()
    }

    pub(crate) fn tuning(&self) -> Tuning {
        self.layers().fold(Tuning::default(), |above, layer| above.over(&layer.detect))
    }

    pub(crate) fn redaction_rules(&self) -> Result<Vec<Rule>> {
        self.layers().flat_map(Layer::redaction_rules).collect()
    }

    pub(crate) fn model_hosts(&self) -> Vec<String> {
        let built_in = || MODEL_HOSTS.iter().map(|host| (*host).to_owned()).collect();
        let hosts = self.layers().find_map(|layer| layer.proxy.hosts.clone());
        let extra = self.layers().flat_map(|layer| layer.proxy.extra_hosts.clone());
        hosts.unwrap_or_else(built_in).into_iter().chain(extra).collect()
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        [&self.flags].into_iter().chain(self.files.iter().map(|file| &file.settings))
    }
}

/// `file` is the one that names the receiver, unless a flag does.
fn blame(error: anyhow::Error, file: Option<&SettingsFile>, table: &str) -> anyhow::Error {
    match file {
        Some(file) => error.context(format!("in {}: [{table}]", file.path.display())),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::load::parse;
    use super::*;

    pub(super) fn settings(files: &[&str]) -> Settings {
        Settings::of_layers(files.iter().map(|text| parse(text).unwrap()).collect())
    }

    #[test]
    fn the_nearest_and_most_specific_payload_setting_wins() {
        let settings = settings(&[
            "[agents.codex]\nmessages = 'full'",
            "content = 'metadata'\n[agents.claude-code]\ncontent = 'full'\ntools = 'metadata'",
        ]);
        let only_messages = PayloadPolicy { messages: Keep::Full, tools: Keep::Metadata };
        assert!(settings.policy(&["other"]).keeps_nothing());
        assert_eq!(settings.policy(&["codex"]), only_messages);
        assert_eq!(settings.policy(&["nightly", "claude-code"]), only_messages);
        let flags = Layer { content: Some(Keep::Full), ..Layer::default() };
        assert!(settings.with_flags(flags).policy(&["codex"]).keeps_all());
    }

    #[test]
    fn a_second_name_lifts_no_restriction() {
        let settings = settings(&["agents.a.messages = 'metadata'\nagents.b.tools = 'metadata'"]);
        assert!(settings.policy(&["a", "b"]).keeps_nothing());
    }

    #[test]
    fn hosts_replace_the_built_in_list_and_extra_hosts_add_to_it() {
        let settings = settings(&["proxy.extra_hosts = ['b.test']", "proxy.hosts = ['a.test']"]);
        assert_eq!(settings.model_hosts(), ["a.test", "b.test"]);
    }
}
