//! Finds, reads and checks the settings files, and limits a workspace's to what is trusted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;
use etcetera::BaseStrategy;
use serde::Serialize;
use wakeline_proxy::{HostList, Route};

use super::{Layer, Retention, Settings, Team, checkpoints, mistake, trust};
use crate::Home;

pub(super) const FILE_NAME: &str = "wakeline.toml";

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
    pub(super) text: String,
    #[serde(skip)]
    pub(super) is_workspaces: bool,
}

impl Settings {
    pub fn load(home: &Home, workspace: &Path) -> Result<Self> {
        let mut files = Vec::from_iter(SettingsFile::read_as_workspaces(home, workspace)?);
        for folder in &own_folders(home) {
            files.extend(SettingsFile::read(folder)?);
        }
        Ok(Self { flags: Layer::default(), files })
    }
}

/// Whether the folder's own file says how its sessions are pushed.
pub(crate) fn has_own_team(home: &Home, folder: &Path) -> bool {
    let file = SettingsFile::read_as_workspaces(home, folder);
    file.is_ok_and(|file| file.as_ref().is_some_and(SettingsFile::has_own_team))
}

/// Where the user's own files are, the one that wins first.
pub(super) fn own_folders(home: &Home) -> Vec<PathBuf> {
    let config_folder = etcetera::choose_base_strategy().map(|it| it.config_dir().join("wakeline"));
    [home.path().to_owned()].into_iter().chain(config_folder).collect()
}

/// Accepts the workspace's file as it is now, and returns it.
pub fn trust_workspace(home: &Home, workspace: &Path) -> Result<SettingsFile> {
    let file = SettingsFile::read(workspace)?;
    let file = file.with_context(|| {
        let folder = workspace.display();
        format!("there is no {FILE_NAME} in {folder}; run this in the folder that has one")
    })?;
    trust::accept(home, &file.path, &file.text)
        .with_context(|| format!("cannot write to {}", home.path().display()))?;
    Ok(file)
}

impl SettingsFile {
    fn read(folder: &Path) -> Result<Option<Self>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let path = folder.join(FILE_NAME);
        let text = match read_text(&path) {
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

    pub(super) fn has_own_team(&self) -> bool {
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

pub fn parse(text: &str) -> Result<Layer> {
    let layer: Layer = toml::from_str(text).map_err(|error| mistake::explain(error, text))?;
    check(&layer).map_err(|error| mistake::place(error, text))?;
    Ok(layer)
}

/// Each error begins with the name of its setting.
fn check(layer: &Layer) -> Result<()> {
    layer.redaction_rules().try_for_each(|rule| rule.map(drop))?;
    HostList::new(layer.proxy.hosts.iter().flatten()).context("proxy.hosts")?;
    HostList::new(&layer.proxy.extra_hosts).context("proxy.extra_hosts")?;
    for upstream in &layer.proxy.upstreams {
        upstream.parse::<Route>().context("proxy.upstreams")?;
    }
    checkpoints::check_protected(&layer.protect).context("protect")?;
    layer.detect.check()?;
    layer.alerts.check()?;
    layer.heal.check()?;
    layer.retention.check()?;
    layer.trace.check()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let clean = "content = 'metadata'\n[tags]\nteam = 'a'\n";
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
        let folder = tempfile::tempdir().unwrap();
        for bytes in [saved.into_bytes(), utf16] {
            fs::write(folder.path().join(FILE_NAME), bytes).unwrap();
            let file = SettingsFile::read(folder.path()).unwrap().unwrap();
            assert_eq!(file.settings, parse(clean).unwrap());
        }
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
