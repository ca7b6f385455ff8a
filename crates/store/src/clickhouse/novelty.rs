//! Which observations the store lacks.

use std::collections::{BTreeMap, HashMap};

use wakeline_ledger::adds_nothing;
use wakeline_model::{Observation, ObservationKey, Project, SessionId};

use super::database::Database;
use super::rows::{KeyRow, StepRow};
use super::sql::{live, sql};
use crate::Result;

pub(super) type Keys = HashMap<(Project, ObservationKey), KeyRow>;

impl Database {
    pub(super) fn keys<'a>(
        &self,
        wanted: impl IntoIterator<Item = (&'a Project, &'a ObservationKey)>,
    ) -> Result<Keys> {
        let mut found = Keys::new();
        for (project, keys) in grouped(wanted) {
            let rows: Vec<KeyRow> = self.among(keys.iter().map(|key| key.as_str()), |keys| {
                live::<KeyRow>().and(sql!("project = ? AND key IN ?", project.as_str(), keys))
            })?;
            found.extend(
                rows.into_iter().map(|row| ((project.clone(), row.key.as_str().into()), row)),
            );
        }
        Ok(found)
    }

    /// Says of each whether it is new, and returns the keys that are stored.
    pub(super) fn sift(&self, observations: &[Observation]) -> Result<(Vec<bool>, Keys)> {
        let keys = self.keys(observations.iter().map(|it| (&it.project, &it.key)))?;
        let mut highest = HashMap::<_, _>::from_iter(
            keys.iter().map(|((project, key), row)| ((project, key), row.revision)),
        );
        let buried = self.are_buried(observations)?;
        let mut are_new = Vec::from_iter(observations.iter().zip(buried).map(|(it, is_buried)| {
            let key = (&it.project, &it.key);
            let is_new = !is_buried && highest.get(&key).is_none_or(|stored| *stored < it.revision);
            if is_new {
                highest.insert(key, it.revision);
            }
            is_new
        }));
        let copies = observations.iter().zip(&mut are_new).filter_map(|(it, is_new)| {
            let name = it.names.first().filter(|_| *is_new && it.placement.is_exported())?;
            Some(((&it.project, &name.id), (it, is_new)))
        });
        for ((project, name), copies) in grouped(copies) {
            self.sift_copies(project, name, copies)?;
        }
        Ok((are_new, keys))
    }

    /// What was exported is not new if the store has its original.
    fn sift_copies(
        &self,
        project: &Project,
        name: &SessionId,
        copies: Vec<(&Observation, &mut bool)>,
    ) -> Result<()> {
        let Some(row) = self.named(project, name)? else { return Ok(()) };
        let ids = Vec::from_iter(copies.iter().map(|(copy, _)| copy.step_id()));
        let steps = self.steps_among(row.key, &ids)?;
        let session = row.session()?;
        for (copy, is_new) in copies {
            let step = steps.get(&copy.step_id()).map(StepRow::step).transpose()?;
            *is_new = !adds_nothing(copy, &session, step.as_ref());
        }
        Ok(())
    }
}

pub(super) fn grouped<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}
