//! Keeps a second worker out. ClickHouse cannot compare and swap, so a worker writes its claim,
//! and looks again before each round counts.

use std::time::{Duration, Instant};

use crate::clickhouse::database::Database;
use crate::clickhouse::random;
use crate::clickhouse::rows::tables;
use crate::clickhouse::sql::{live, sql};
use crate::{Result, StoreError};

const SECONDS: i64 = 30;
const CLOCK: &str = "toInt64(toUnixTimestamp(now()))";
const RENEW_AFTER: Duration = Duration::from_secs(5);

tables! {
    "lease": struct Claim {
        slot: i64,
        worker: String,
        /// Tells a process from an earlier one of its name.
        token: i64,
        /// In seconds, by the server's clock.
        until: i64,
        version: i64,
    }
}

pub(super) struct Lease {
    worker: String,
    token: i64,
    renewed: Instant,
}

pub(in crate::clickhouse) fn is_on_duty(database: &Database) -> Result<bool> {
    let running = live::<Claim>().and(sql!(format!("until > {CLOCK}")));
    Ok(database.one::<Claim>(running)?.is_some())
}

impl Lease {
    pub(super) fn take(database: &Database, worker: &str) -> Result<Self> {
        let mut lease =
            Self { worker: worker.to_owned(), token: random(), renewed: Instant::now() };
        let claim = last_claim(database)?;
        let is_own = claim.worker == worker;
        lease.renew(database, claim, is_own).map(|()| lease)
    }

    /// Like [`Self::confirm`], but asks only when the lease is due to be renewed.
    pub(super) fn keep(&mut self, database: &Database) -> Result<bool> {
        if self.renewed.elapsed() < RENEW_AFTER { Ok(true) } else { self.confirm(database) }
    }

    /// `false` if another worker has come and gone in the meantime.
    pub(super) fn confirm(&mut self, database: &Database) -> Result<bool> {
        let claim = last_claim(database)?;
        let is_own = claim.token == self.token;
        if !is_own || self.renewed.elapsed() >= RENEW_AFTER {
            self.renew(database, claim, is_own)?;
        }
        Ok(is_own)
    }

    /// If this fails, the lease runs out by itself.
    pub(super) fn give_back(self, database: &Database) {
        if let Ok(claim) = last_claim(database)
            && claim.token == self.token
        {
            let _ = database.insert(&[Claim { until: 0, version: claim.version + 1, ..claim }]);
        }
    }

    fn renew(&mut self, database: &Database, last: Claim, is_own: bool) -> Result<()> {
        let now = clock(database)?;
        if !is_own && last.until > now {
            return Err(StoreError::OtherWorker(last.worker));
        }
        let (worker, token, until) = (self.worker.clone(), self.token, now + SECONDS);
        // A replica may lack the last claims, but the time outranks them all the same.
        let version = (last.version + 1).max(now * 1000);
        database.insert(&[Claim { slot: 0, worker, token, until, version }])?;
        self.renewed = Instant::now();
        Ok(())
    }
}

fn last_claim(database: &Database) -> Result<Claim> {
    Ok(database.one(live::<Claim>())?.unwrap_or_default())
}

fn clock(database: &Database) -> Result<i64> {
    Ok(database.one(sql!(format!("SELECT {CLOCK}")))?.unwrap_or_default())
}
