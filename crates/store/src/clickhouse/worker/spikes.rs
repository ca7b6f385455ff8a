//! Judges each spell that has changed against its agent's earlier ones, and the later ones anew.

use wakeline_analyze::{Baseline, Spell};

use super::Worker;
use super::round::Round;
use crate::clickhouse::database::Database;
use crate::clickhouse::rows::SpellRow;
use crate::clickhouse::sql::{Sql, live, sql};
use crate::fold::Books;
use crate::{Result, SessionKey};

impl Worker {
    pub(in crate::clickhouse) fn weigh_costs(&mut self, database: &Database) -> Result<()> {
        let state = self.state(database)?;
        if state.weighed == state.spelled {
            return Ok(());
        }
        let changed = sql!(
            "SELECT agent, min(started_at), max(started_at) FROM spells
             WHERE version > ? AND is_gone = 0 GROUP BY agent",
            state.weighed,
        );
        self.round(database, |round| {
            for (agent, first, last) in database.select::<(String, i64, i64)>(changed)? {
                round.weigh(&agent, first, last)?;
            }
            round.state.weighed = round.state.spelled;
            Ok(())
        })
    }
}

impl Round<'_> {
    /// `first` and `last` are the starts of the agent's earliest and latest changed spell.
    fn weigh(&mut self, agent: &str, first: i64, last: i64) -> Result<()> {
        let spells = |when: Sql, order: &str, most| {
            let query = live::<SpellRow>().and(sql!("agent = ?", agent)).and(when);
            self.database.select::<SpellRow>(query.then(order).limit(most))
        };
        let (forward, few) = ("ORDER BY started_at, id", Some(Baseline::SPELLS));
        let earlier =
            spells(sql!("started_at < ?", first), "ORDER BY started_at DESC, id DESC", few)?;
        let mut rows =
            spells(sql!("started_at >= ? AND started_at <= ?", first, last), forward, None)?;
        rows.extend(spells(sql!("started_at > ?", last), forward, few)?);

        let mut baseline = Baseline::default();
        for row in earlier.iter().rev() {
            baseline.push(serde_json::from_str(&row.body)?);
        }
        let (mut verdicts, mut unchanged) = (Vec::new(), 0);
        for row in rows {
            let spell: Spell = serde_json::from_str(&row.body)?;
            unchanged = if row.version > self.state.weighed { 0 } else { unchanged + 1 };
            if unchanged <= Baseline::SPELLS {
                verdicts.push((row.session, Spell::spike_id(&spell.first), baseline.judge(&spell)));
            }
            baseline.push(spell);
        }
        let spiked = verdicts.iter().filter(|(.., spike)| spike.is_some());
        self.sessions.load(self.database, spiked.map(|(session, ..)| *session))?;
        verdicts.iter().try_for_each(|(session, id, spike)| {
            self.put_interruption(SessionKey(*session), id, spike.as_ref())
        })
    }
}
