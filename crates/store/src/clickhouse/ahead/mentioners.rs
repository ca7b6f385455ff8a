//! The observations behind a search's candidates.

use std::collections::HashMap;

use wakeline_model::Observation;

use crate::clickhouse::database::Database;
use crate::clickhouse::rows::ObservationRow;
use crate::clickhouse::sql::{Value, live, sql};
use crate::fold::Seq;
use crate::{Mention, Result};

#[derive(Default)]
pub(super) struct Mentioners {
    expected: Vec<Mention>,
    rows: HashMap<Seq, ObservationRow>,
}

impl Mentioners {
    pub(super) fn expect(&mut self, mentions: &[Mention]) {
        self.expected = mentions.to_vec();
    }

    pub(super) fn get(
        &mut self,
        database: &Database,
        mention: &Mention,
    ) -> Result<Option<Observation>> {
        if !self.rows.contains_key(&mention.seq) {
            let wanted = Vec::from_iter(self.expected.drain(..).chain([*mention]));
            let members = database.sessions(wanted.iter().map(|it| it.session.0))?.members();
            let with_seq = sql!("seq IN ?", Value::set(wanted.iter().map(|it| it.seq)));
            let found: Vec<ObservationRow> = database.among(members, |members| {
                live::<ObservationRow>().and(sql!("session IN ?", members)).and(with_seq.clone())
            })?;
            self.rows = found.into_iter().map(|row| (row.seq, row)).collect();
        }
        self.rows.get(&mention.seq).map(ObservationRow::observation).transpose()
    }
}
