//! The `[alerts]` table.

mod destination;
mod rule;
mod secret;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use url::Url;
use wakeline_heal::Length;

use self::destination::DestinationTable;
use self::rule::RuleTable;
pub(crate) use self::secret::{Address, Secret, without_paths};
use super::{Settings, SettingsFile};
use crate::alert::{Destination, Links, Plan, Rule};
use crate::forward::Reach;

const DASHBOARD: &str = "http://127.0.0.1:7396";
const QUIET_FOR: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    /// Where links lead.
    dashboard: Option<String>,
    /// How long a cause must stay away to be news when it comes back.
    quiet_for: Option<Length>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    destinations: BTreeMap<String, DestinationTable>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    rules: BTreeMap<String, RuleTable>,
}

impl Alerts {
    /// What can be told from one file alone.
    pub(super) fn check(&self) -> Result<()> {
        if let Some(dashboard) = &self.dashboard {
            let is_base = |url: Url| {
                matches!(url.scheme(), "http" | "https")
                    && url.query().is_none()
                    && url.fragment().is_none()
            };
            ensure!(
                Url::parse(dashboard).is_ok_and(is_base),
                "alerts.dashboard must be a URL with no query, such as {DASHBOARD}"
            );
        }
        for (name, table) in &self.destinations {
            ensure!(
                Destination::built_in(name).is_none(),
                "alerts.destinations.{name}: `{name}` is built in; choose another name"
            );
            table.channel(Path::new("")).with_context(|| format!("alerts.destinations.{name}"))?;
        }
        for (name, table) in &self.rules {
            table.condition().with_context(|| format!("alerts.rules.{name}"))?;
            ensure!(
                !table.to().iter().any(|to| to.contains("://")),
                "alerts.rules.{name}: `to` takes names; put the URL under [alerts.destinations]"
            );
        }
        Ok(())
    }
}

impl Settings {
    /// What to alert on, if anything. A rule from a workspace's file covers no other folder.
    pub fn alerts(&self, is_run: bool) -> Result<Option<Plan>> {
        let mut rules: Vec<Rule> = Vec::new();
        for file in &self.files {
            for (name, table) in &file.settings.alerts.rules {
                if !rules.iter().any(|nearer| nearer.name == *name) {
                    let rule = self.alert_rule(file, name, table, is_run);
                    let place = || format!("in {}: alerts.rules.{name}", file.path.display());
                    rules.push(rule.with_context(place)?);
                }
            }
        }
        let quiet_for = self.layers().find_map(|layer| layer.alerts.quiet_for);
        let quiet_for = quiet_for.map_or(QUIET_FOR, |length| length.0);
        Ok((!rules.is_empty()).then(|| Plan { rules, quiet_for, links: self.alert_links() }))
    }

    /// Those of these names. With none, all that are defined or that a rule names.
    pub fn alert_destinations(&self, names: &[String]) -> Result<Vec<Destination>> {
        let mut names = Vec::from_iter(names);
        if names.is_empty() {
            for Alerts { destinations, rules, .. } in self.layers().map(|layer| &layer.alerts) {
                names.extend(destinations.keys().chain(rules.values().flat_map(RuleTable::to)));
            }
            names.sort();
            names.dedup();
        }
        names.into_iter().map(|name| destination(self.files.iter(), name)).collect()
    }

    pub(crate) fn alert_links(&self) -> Links {
        let dashboard = self.layers().find_map(|layer| layer.alerts.dashboard.as_deref());
        Links::to(dashboard.unwrap_or(DASHBOARD))
    }

    fn alert_rule(
        &self,
        file: &SettingsFile,
        name: &str,
        table: &RuleTable,
        is_run: bool,
    ) -> Result<Rule> {
        let reach = match file.path.parent().filter(|_| file.is_workspaces) {
            Some(folder) if is_run => Reach::Folder(folder.into()),
            Some(folder) => Reach::FolderAndServices(folder.into()),
            None => Reach::All,
        };
        // A workspace cannot divert the user's own alerts by reusing a name.
        let in_sight = || self.files.iter().filter(|it| file.is_workspaces || !it.is_workspaces);
        Ok(Rule {
            name: name.to_owned(),
            origin: file.path.clone(),
            condition: table.condition()?,
            scope: table.scope(reach),
            to: table.to().iter().map(|to| destination(in_sight(), to)).collect::<Result<_>>()?,
        })
    }
}

fn destination<'a>(
    files: impl Iterator<Item = &'a SettingsFile>,
    name: &str,
) -> Result<Destination> {
    let mut known = Vec::from(Destination::BUILT_IN);
    for file in files {
        let tables = &file.settings.alerts.destinations;
        if let Some((table, folder)) = tables.get(name).zip(file.path.parent()) {
            return Ok(Destination::new(name, folder, table.channel(folder)?));
        }
        known.extend(tables.keys().map(String::as_str));
    }
    Destination::built_in(name).with_context(|| {
        format!("no destination is named `{name}`; there are {}", known.join(", "))
    })
}
