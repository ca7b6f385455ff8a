//! Settings: flags and variables, then the workspace's `wakeline.toml`, then the user's.

pub mod alerts;
mod checkpoints;
mod file;
mod forward;
mod heal;
mod mistake;
mod retention;
mod store;
mod team;
mod trace;
mod trust;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;
use etcetera::BaseStrategy;
use serde::Serialize;
use wakeline_model::prices::Prices;
use wakeline_model::redact::Rule;
use wakeline_model::{Keep, PayloadPolicy, PushLimit, Tags, Tuning};
use wakeline_proxy::{HostList, MODEL_HOSTS, Route};

pub use self::file::Layer;
use self::file::Payload;
pub use self::forward::{Forward, Protocol};
pub use self::heal::{Healing, Retrying};
pub use self::retention::Retention;
pub(crate) use self::store::chosen_store;
pub use self::team::Team;
pub use self::trace::{TraceLimits, Tracing};
use crate::Home;
use crate::forward::team::Server;
use crate::forward::{Destination, Reach};

const FILE_NAME: &str = "wakeline.toml";

#[derive(Debug, Clone, Default)]
pub struct Settings {
    flags: Layer,
    /// The one that wins first.
    files: Vec<SettingsFile>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// What applies of it.
    pub settings: Layer,
    /// Whether it holds more, which waits for `wakeline config trust`.
    pub awaits_trust: bool,
    /// What it sets, and a workspace's file has no say in.
    pub ignored: Vec<&'static str>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    is_workspaces: bool,
}

impl Settings {
    pub fn load(home: &Home, workspace: &Path) -> Result<Self> {
        let mut files = Vec::from_iter(SettingsFile::read_as_workspaces(home, workspace)?);
        for folder in &own_folders(home) {
            files.extend(SettingsFile::read(folder)?);
        }
        Ok(Self { flags: Layer::default(), files })
    }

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
        let settings = self.layers().fold(flags, |above, layer| above.over(&layer.forward));
        Destination::new(&settings, reach)
    }

    /// The team server to push to, if any.
    pub fn team(&self, flags: Team, run_in: Option<&Path>) -> Result<Option<Server>> {
        // Its token and its choice of content are for its own sessions, whoever names the server.
        let is_flag =
            !self.has_folders_team() && (flags.server.is_some() || flags.content.is_some());
        let reach = self.reach(is_flag, run_in, |it| it.team != Team::default());
        Server::new(self.layers().fold(flags, |above, layer| above.over(&layer.team)), reach)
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
        self.layers().flat_map(redaction_rules).collect()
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

/// Whether the folder's own file says how its sessions are pushed.
pub(crate) fn has_own_team(home: &Home, folder: &Path) -> bool {
    let file = SettingsFile::read_as_workspaces(home, folder);
    file.is_ok_and(|file| file.as_ref().is_some_and(SettingsFile::has_own_team))
}

/// Where the user's own files are, the one that wins first.
fn own_folders(home: &Home) -> Vec<PathBuf> {
    let config_folder = etcetera::choose_base_strategy().map(|it| it.config_dir().join("wakeline"));
    [home.path().to_owned()].into_iter().chain(config_folder).collect()
}

/// Accepts the workspace's file as it is now, and returns it.
pub fn trust_workspace(home: &Home, workspace: &Path) -> Result<SettingsFile> {
    let file = SettingsFile::read(workspace)?;
    let file =
        file.with_context(|| format!("there is no {FILE_NAME} in {}", workspace.display()))?;
    trust::accept(home, &file.path, &file.text)
        .with_context(|| format!("cannot write to {}", home.path().display()))?;
    Ok(file)
}

impl SettingsFile {
    fn read(folder: &Path) -> Result<Option<Self>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let path = folder.join(FILE_NAME);
        let text = match fs::read_to_string(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let mut settings = parse(&text).with_context(|| format!("in {}", path.display()))?;
        settings.prices.file = settings.prices.file.map(|file| folder.join(file));
        Ok(Some(Self { path, settings, text, ..Self::default() }))
    }

    /// `None` also if it is one of the user's own.
    fn read_as_workspaces(home: &Home, folder: &Path) -> Result<Option<Self>> {
        if own_folders(home).iter().any(|own| own == folder) {
            return Ok(None);
        }
        Ok(Self::read(folder)?.map(|file| file.limited_to_trusted(home)))
    }

    fn limited_to_trusted(mut self, home: &Home) -> Self {
        let retention = std::mem::take(&mut self.settings.retention);
        self.ignored.extend(self.settings.store.take().map(|_| "store"));
        self.ignored.extend((retention != Retention::default()).then_some("[retention]"));
        if trust::is_trusted(home, &self.path, &self.text) {
            return Self { is_workspaces: true, ..self };
        }
        let settings = self.settings.harmless();
        Self { awaits_trust: settings != self.settings, settings, ..self }
    }

    fn has_own_team(&self) -> bool {
        self.is_workspaces && self.settings.team != Team::default()
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(&self.settings)?)
    }
}

/// Of a file that a person has saved.
pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(DecodeReaderBytes::new(fs::File::open(path)?))
}

fn parse(text: &str) -> Result<Layer> {
    let layer: Layer = toml::from_str(text).map_err(|error| mistake::explain(error, text))?;
    redaction_rules(&layer).try_for_each(|rule| rule.map(drop))?;
    HostList::new(layer.proxy.hosts.iter().flatten().chain(&layer.proxy.extra_hosts))?;
    for upstream in &layer.proxy.upstreams {
        upstream.parse::<Route>().context("proxy.upstreams")?;
    }
    checkpoints::check_protected(&layer.protect).context("protect")?;
    layer.detect.check()?;
    layer.alerts.check()?;
    layer.heal.check()?;
    layer.retention.check()?;
    layer.trace.check()?;
    Ok(layer)
}

fn redaction_rules(layer: &Layer) -> impl Iterator<Item = Result<Rule>> {
    let presets = layer.redact.presets.iter().map(|&preset| Ok(preset.into()));
    let own = layer.redact.patterns.iter();
    presets.chain(own.map(|pattern| Rule::new("pattern", pattern).context("redact.patterns")))
}

#[cfg(test)]
mod tests {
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

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let clean = "content = 'metadata'\n[tags]\nteam = 'a'\n";
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        assert_eq!(parse(&saved).unwrap(), parse(clean).unwrap());
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (text, cause) in [
            ("\ncontnet = 'full'", "line 2"),
            ("content = 'none'", "expected `full` or `metadata`"),
            ("redact.patterns = ['(']", "unclosed group"),
            ("proxy.upstreams = ['localhost:1']", "must start with http"),
            ("prices.models.m = { input = -1, output = 1 }", "0 or more"),
            (
                "prices.models.m = { input = 1, output = 1, long_context = { input = 2, output = 2 } }",
                "needs `above`",
            ),
            ("prices.models.m = { input = 1 }", "missing field `output`"),
        ] {
            let error = format!("{:#}", parse(text).unwrap_err());
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
