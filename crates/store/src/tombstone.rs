//! What keeps an erased session from being stored again. It holds marks, and no names.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::{
    DigestKey, Mark, NameOrigin, Observation, ObservationKey, Project, Report, SessionId,
    SessionName,
};

use crate::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tombstone {
    pub mark: Mark,
    /// What is observed later is new, and is stored. `None` for ever.
    pub until: Option<Timestamp>,
}

/// All that a tombstone may know a record by.
pub struct Remains {
    marks: Vec<Mark>,
    observed_at: Timestamp,
}

impl Tombstone {
    pub fn of_key(project: &Project, key: &ObservationKey) -> Self {
        Self { mark: mason(project).mark([KEY, key.as_str()]), until: None }
    }

    /// For what other sources tell of the session, under other keys.
    pub fn of_name(project: &Project, name: &SessionId, until: Timestamp) -> Self {
        Self { mark: mason(project).mark([NAME, name.as_str()]), until: Some(until) }
    }

    pub fn of_user(project: &Project, user: &str, until: Timestamp) -> Self {
        Self { mark: mason(project).mark([USER, user]), until: Some(until) }
    }
}

const KEY: &str = "key";
const NAME: &str = "name";
const USER: &str = "user";

impl Remains {
    pub fn of(observation: &Observation) -> Self {
        let Observation { project, key, names, labels, observed_at, .. } = observation;
        Self::new(project, key, names, labels.user.as_deref(), *observed_at)
    }

    pub fn of_report(project: &Project, report: &Report) -> Self {
        Self::new(project, &report.key, &report.names, report.labels.user.as_deref(), report.at())
    }

    /// Says of each whether a tombstone covers it. `find` is [`Upkeep::tombstones`].
    ///
    /// [`Upkeep::tombstones`]: crate::Upkeep::tombstones
    pub(crate) fn are_buried(
        all: &[Self],
        find: impl FnOnce(&[Mark]) -> Result<Vec<Tombstone>>,
    ) -> Result<Vec<bool>> {
        let found = find(&Vec::from_iter(all.iter().flat_map(|it| &it.marks).copied()))?;
        let found: HashMap<_, _> = found.into_iter().map(|it| (it.mark, it.until)).collect();
        let is_buried = |remains: &Self| {
            let mut ends = remains.marks.iter().filter_map(|mark| found.get(mark));
            ends.any(|until| until.is_none_or(|until| remains.observed_at <= until))
        };
        Ok(all.iter().map(is_buried).collect())
    }

    /// The records that no tombstone covers.
    pub fn keep_unburied<T>(
        mut records: Vec<T>,
        remains: impl Fn(&T) -> Self,
        find: impl FnOnce(&[Mark]) -> Result<Vec<Tombstone>>,
    ) -> Result<Vec<T>> {
        let mut buried =
            Self::are_buried(&Vec::from_iter(records.iter().map(remains)), find)?.into_iter();
        records.retain(|_| buried.next() == Some(false));
        Ok(records)
    }

    pub fn new(
        project: &Project,
        key: &ObservationKey,
        names: &[SessionName],
        user: Option<&str>,
        observed_at: Timestamp,
    ) -> Self {
        // Rows of different data sets have the same ids.
        let names = names.iter().filter(|name| name.origin != NameOrigin::Row);
        let words = names.map(|name| [NAME, name.id.as_str()]).chain(user.map(|it| [USER, it]));
        let mason = mason(project);
        let marks = words.chain([[KEY, key.as_str()]]).map(|words| mason.mark(words)).collect();
        Self { marks, observed_at }
    }
}

/// With no secret, as a store has none.
fn mason(project: &Project) -> DigestKey {
    DigestKey::new(b"tombstone", project)
}
