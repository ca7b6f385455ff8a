//! Sessions that a reader has said it will go through. They are fetched a leg at a time.

use std::collections::{HashMap, VecDeque};

use wakeline_model::{Digest, Project, SessionId, StepKind};

use crate::Result;
use crate::clickhouse::database::Database;
use crate::clickhouse::novelty::grouped;
use crate::clickhouse::rows::{ObservationRow, SessionRow, StepRow};
use crate::clickhouse::steps::of_kind;

/// How many observations the sessions of one leg may have.
const LEG_WEIGHT: i64 = 8192;
/// The one that failed, and the next of the same tool.
const CALLS_NEAR_A_FAILURE: usize = 3;

#[derive(Default)]
pub(super) struct Tour {
    keys: HashMap<(Project, SessionId), i64>,
    coming: VecDeque<SessionRow>,
    leg: Leg,
}

#[derive(Default)]
struct Leg {
    /// From the one that is being read on.
    sessions: VecDeque<SessionRow>,
    /// Each is handed out once.
    steps: HashMap<i64, Vec<StepRow>>,
    has_given_observations: bool,
    /// Figures read the arguments of the tool calls near a failure, to tell a retry.
    arguments: Vec<Digest>,
}

impl Tour {
    pub(super) fn of(sessions: Vec<SessionRow>) -> Self {
        let key =
            |row: &SessionRow| ((row.project.as_str().into(), row.id.as_str().into()), row.key);
        let keys = sessions.iter().map(key).collect();
        Self { keys, coming: sessions.into(), leg: Leg::default() }
    }

    pub(super) fn take_key(&mut self, project: &Project, session: &SessionId) -> Option<i64> {
        self.keys.remove(&(project.clone(), session.clone()))
    }

    /// `None` for a session that is not on the way.
    pub(super) fn take_steps(
        &mut self,
        database: &Database,
        session: i64,
    ) -> Result<Option<Vec<StepRow>>> {
        if !skip_to(&mut self.leg.sessions, session) && skip_to(&mut self.coming, session) {
            self.leg = Leg::fetch(database, self.next_sessions())?;
        }
        Ok(self.leg.steps.remove(&session))
    }

    /// Those of the rest of the leg, in its order, unless the reader has them.
    pub(super) fn observations_from_here(
        &mut self,
        database: &Database,
    ) -> Result<Option<Vec<ObservationRow>>> {
        if std::mem::replace(&mut self.leg.has_given_observations, true) {
            return Ok(None);
        }
        // A session that is heavy by itself has its observations read bit by bit.
        let light = self.leg.sessions.iter().filter(|row| row.weight <= LEG_WEIGHT);
        let turns: HashMap<i64, usize> = light
            .zip(0..)
            .flat_map(|(row, turn)| row.members.iter().map(move |it| (*it, turn)))
            .collect();
        if turns.is_empty() {
            return Ok(None);
        }
        let mut rows: Vec<ObservationRow> = database.rows_with("session", turns.keys().copied())?;
        rows.sort_by_key(|row| (turns[&row.session], row.seq));
        Ok(Some(rows))
    }

    pub(super) fn forget_observations(&mut self) {
        self.leg.has_given_observations = false;
    }

    pub(super) fn take_arguments(&mut self) -> Vec<Digest> {
        std::mem::take(&mut self.leg.arguments)
    }

    fn next_sessions(&mut self) -> VecDeque<SessionRow> {
        let (mut sessions, mut room) = (VecDeque::new(), LEG_WEIGHT);
        while let Some(row) =
            self.coming.pop_front_if(|it| sessions.is_empty() || it.weight <= room)
        {
            room -= row.weight;
            sessions.push_back(row);
        }
        sessions
    }
}

impl Leg {
    fn fetch(database: &Database, sessions: VecDeque<SessionRow>) -> Result<Self> {
        let keys = || sessions.iter().map(|row| row.key);
        let rows: Vec<StepRow> = database.rows_with("session", keys())?;
        let arguments = arguments_near_failures(&rows)?;
        let mut steps = HashMap::from_iter(keys().map(|key| (key, Vec::new())));
        steps.extend(grouped(rows.into_iter().map(|row| (row.session, row))));
        Ok(Self { sessions, steps, has_given_observations: false, arguments })
    }
}

/// Whether `key` is among them, and so now the first.
fn skip_to(sessions: &mut VecDeque<SessionRow>, key: i64) -> bool {
    let passed = sessions.iter().position(|row| row.key == key);
    passed.map(|passed| sessions.drain(..passed)).is_some()
}

fn arguments_near_failures(steps: &[StepRow]) -> Result<Vec<Digest>> {
    let mut tools = Vec::from_iter(of_kind(steps, StepKind::Tool));
    tools.sort_by_key(|row| (row.session, &row.name, row.started_at));
    let (mut arguments, mut left) = (Vec::new(), 0);
    for row in tools {
        left = if row.has_failed { CALLS_NEAR_A_FAILURE } else { left };
        if left > 0 {
            left -= 1;
            arguments
                .extend(row.step()?.tool_use().and_then(|tool| Some(tool.arguments?.document)));
        }
    }
    Ok(arguments)
}
