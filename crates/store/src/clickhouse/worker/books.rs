//! The derived tables, as the fold reads and writes them.

use wakeline_analyze::Spell;
use wakeline_ledger::{SessionKey, fold_order};
use wakeline_model::{
    Interruption, InterruptionId, Observation, Session, Step, StepId, StepStatus,
};

use super::round::Round;
use crate::clickhouse::facets::Facet;
use crate::clickhouse::rows::{InterruptionRow, KeyRow, ObservationRow, SpellRow, StepRow};
use crate::codec::{self, nanos};
use crate::fold::{Books, Progress, Seq};
use crate::{Result, StoreError};

impl Books for Round<'_> {
    fn file(&mut self, seq: Seq, observation: &Observation, session: SessionKey) -> Result<()> {
        self.change(session)?.weight += 1;
        let Observation { project, key, revision, .. } = observation;
        let (session, version) = (session.0, self.state.version);
        let body = self.unfiled.remove(&seq).ok_or_else(|| missing(seq))?;
        let row =
            ObservationRow { session, seq, key: key.to_string(), body, version, is_gone: false };
        self.filed.insert((session, seq), row);
        let place = KeyRow {
            project: project.to_string(),
            key: key.to_string(),
            revision: *revision,
            session,
            seq,
            version,
        };
        self.keys.insert((project.clone(), key.clone()), place);
        Ok(())
    }

    fn unfile_revised(&mut self, revision: &Observation) -> Result<Option<SessionKey>> {
        let earlier = self.keys.get(&(revision.project.clone(), revision.key.clone()));
        let Some(&KeyRow { session, seq, .. }) = earlier else { return Ok(None) };
        self.unfile(session, seq);
        let heir = self.current(session)?;
        self.stale.insert(heir.0);
        Ok(Some(heir))
    }

    fn progress(&mut self, session: SessionKey) -> Result<(SessionKey, Progress)> {
        let row = self.heir(session.0)?;
        let progress = match row.folded {
            _ if self.stale.contains(&row.key) => Progress::Stale,
            0 => Progress::New,
            seq => Progress::Upto(seq),
        };
        Ok((SessionKey(row.key), progress))
    }

    fn filed(&mut self, session: SessionKey) -> Result<Vec<Seq>> {
        let members = &self.heir(session.0)?.members;
        let old = members.iter().copied().filter(|key| *key < self.first_new);
        let stored: Vec<ObservationRow> = self.database.rows_with("session", old)?;
        let stored = stored.iter().filter(|row| !self.filed.contains_key(&(row.session, row.seq)));
        let new = members.iter().flat_map(|&key| self.filed.range((key, 0)..(key + 1, 0)));
        let rows = stored.chain(new.map(|(_, row)| row)).filter(|row| !row.is_gone);
        self.refolding =
            rows.map(|row| Ok((row.seq, row.observation()?))).collect::<Result<_>>()?;
        let mut order = Vec::from_iter(self.refolding.keys().copied());
        order.sort_by_cached_key(|seq| fold_order(&self.refolding[seq]));
        Ok(order)
    }

    fn observation(&mut self, seq: Seq) -> Result<Option<Observation>> {
        self.refolding.remove(&seq).map(Some).ok_or_else(|| missing(seq))
    }

    /// The fold puts each of those that it keeps.
    fn keep_steps(&mut self, session: SessionKey, _: &[&StepId]) -> Result<()> {
        self.steps.clear(session.0);
        Ok(())
    }

    fn clear_findings(&mut self, session: SessionKey) -> Result<()> {
        self.spells.clear(session.0);
        self.interruptions.clear(session.0);
        Ok(())
    }

    fn put_step(
        &mut self,
        SessionKey(session): SessionKey,
        step: &Step,
        folded: Seq,
    ) -> Result<()> {
        let row = StepRow {
            session,
            id: step.id.to_string(),
            kind: <&str>::from(step.kind()).to_owned(),
            name: step.name.clone(),
            started_at: nanos(step.started_at),
            changed: folded,
            pid: step.remarks.pid,
            has_failed: step.status == StepStatus::Error,
            body: codec::pack(step)?,
            version: self.state.version,
            is_gone: false,
        };
        self.steps.put(session, step.id.as_str(), Some(row));
        Ok(())
    }

    fn remove_step(&mut self, session: SessionKey, step: &StepId) -> Result<()> {
        self.steps.put(session.0, step.as_str(), None);
        Ok(())
    }

    fn put_interruption(
        &mut self,
        SessionKey(session): SessionKey,
        id: &InterruptionId,
        found: Option<&Interruption>,
    ) -> Result<()> {
        let row = |found: &Interruption| -> Result<_> {
            Ok(InterruptionRow {
                session,
                id: id.to_string(),
                project: self.heir(session)?.project.clone(),
                kind: found.kind.to_string(),
                severity: found.severity.to_string(),
                at: nanos(found.at),
                last_at: nanos(found.last_at),
                body: serde_json::to_string(found)?,
                version: self.state.version,
                is_gone: false,
            })
        };
        let row = found.map(row).transpose()?;
        self.interruptions.put(session, id.as_str(), row);
        Ok(())
    }

    fn put_spell(
        &mut self,
        session: SessionKey,
        first: &StepId,
        spell: Option<&Spell>,
    ) -> Result<()> {
        let Some(spell) = spell else {
            self.spells.put(session.0, first.as_str(), None);
            return self.put_interruption(session, &Spell::spike_id(first), None);
        };
        let row = SpellRow {
            session: session.0,
            id: first.to_string(),
            started_at: nanos(spell.started_at),
            body: serde_json::to_string(spell)?,
            version: self.state.version,
            ..SpellRow::default()
        };
        self.spells.put(session.0, first.as_str(), Some(row));
        Ok(())
    }

    fn put_session(&mut self, key: SessionKey, session: &Session, folded: Seq) -> Result<()> {
        let (row, labels) = (self.change(key)?, &session.labels);
        row.id = session.id.to_string();
        row.folded = folded;
        (row.started_at, row.last_seen_at) =
            (nanos(session.started_at), nanos(session.last_seen_at));
        row.verdict = session.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
        row.folder = labels.folder.as_ref().map(|folder| format!("{folder}/")).unwrap_or_default();
        row.facets = Facet::all_of(session);
        row.body = serde_json::to_string(session)?;
        let agent = serde_json::to_string(&(&row.project, labels.scripted, labels.agent_name()))?;
        self.spells.rows_mut(key.0).for_each(|spell| spell.agent.clone_from(&agent));
        Ok(())
    }
}

fn missing(seq: Seq) -> StoreError {
    StoreError::Damaged(format!("observation {seq} is missing"))
}
