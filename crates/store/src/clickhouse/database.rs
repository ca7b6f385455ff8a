//! Blocking calls to whichever of the servers answers.

use std::error::Error as _;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use clickhouse::error::Error;
use clickhouse::query::Query;
use clickhouse::{Client, RowOwned, RowRead};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use tokio::runtime::Runtime;
use tokio_rustls::rustls::crypto::ring;

use super::Address;
use super::rows::Table;
use super::sql::{Sql, Value, live, sql};
use crate::{Result, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
/// Less than the server's, which would otherwise close a connection as it is reused.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// Each is set where the server knows it, unless the address sets it.
const SETTINGS: [(&str, &str); 10] = [
    // What is acknowledged is on the disk of its shard.
    ("async_insert", "0"),
    ("insert_distributed_sync", "1"),
    // A block that equals a deleted one is wanted again.
    ("insert_deduplicate", "0"),
    // Reads go where the writes went.
    ("load_balancing", "in_order"),
    // Bodies are read only for the rows that the key picks.
    ("optimize_move_to_prewhere_if_final", "1"),
    ("do_not_merge_across_partitions_select_final", "1"),
    // They pay off in scans, and double the time of a look-up.
    ("split_parts_ranges_into_intersecting_and_non_intersecting_final", "0"),
    ("split_intersecting_parts_ranges_into_layers_final", "0"),
    ("max_query_size", "268435456"),
    // Deleting holds up no worker.
    ("mutations_sync", "0"),
];

/// Its own, as callers block, and some of them on the only thread of theirs.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(1).thread_name("clickhouse").enable_all().build();
    runtime.expect("the system can start a thread")
});

pub(super) struct Database {
    pub(super) name: String,
    pub(super) cluster: Option<String>,
    servers: Vec<Client>,
    last_to_answer: AtomicUsize,
}

impl Database {
    /// The database need not exist, and so must be named in each query until [`Self::enter`].
    pub(super) fn connect(address: &Address) -> Result<Self> {
        let mut client = http_client(address)?.with_validation(false);
        client = address.user.iter().fold(client, Client::with_user);
        client = address.password.iter().fold(client, Client::with_password);
        let database = Self {
            name: address.database.clone(),
            cluster: address.cluster.clone(),
            servers: address
                .servers
                .iter()
                .map(|url| client.clone().with_url(url.as_str()))
                .collect(),
            last_to_answer: AtomicUsize::new(0),
        };
        let wanted = Value::set(SETTINGS.map(|(name, _)| name));
        let known: Vec<String> =
            database.select(sql!("SELECT name FROM system.settings WHERE name IN ?", wanted))?;
        let usual = SETTINGS.into_iter().filter(|(name, _)| known.iter().any(|it| it == name));
        let own = address.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Ok(usual
            .chain(own)
            .fold(database, |it, (name, value)| it.map(|it| it.with_setting(name, value))))
    }

    pub(super) fn enter(self) -> Self {
        let name = self.name.clone();
        self.map(|server| server.with_database(&name))
    }

    pub(super) fn execute(&self, statement: Sql) -> Result<()> {
        self.call(async |server| bound(server, &statement).execute().await)
    }

    pub(super) fn select<R: RowOwned + RowRead>(&self, query: Sql) -> Result<Vec<R>> {
        self.call(async |server| bound(server, &query).fetch_all().await)
    }

    pub(super) fn one<R: RowOwned + RowRead>(&self, query: Sql) -> Result<Option<R>> {
        Ok(self.select(query)?.pop())
    }

    /// The results of `query` for all of the values, which it gets a set at a time.
    pub(super) fn among<R: RowOwned + RowRead>(
        &self,
        values: impl IntoIterator<Item: Into<Value> + Ord>,
        query: impl Fn(Value) -> Sql,
    ) -> Result<Vec<R>> {
        let mut rows = Vec::new();
        for set in Value::sets(values) {
            rows.extend(self.select(query(set))?);
        }
        Ok(rows)
    }

    /// The current rows that have one of the values in `column`.
    pub(super) fn rows_with<T: Table>(
        &self,
        column: &str,
        values: impl IntoIterator<Item: Into<Value> + Ord>,
    ) -> Result<Vec<T>> {
        self.among(values, |set| live::<T>().and(sql!(format!("{column} IN ?"), set)))
    }

    pub(super) fn insert<T: Table>(&self, rows: &[T]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.call(async |server| {
            let mut insert = server.insert::<T>(T::TABLE).await?;
            for row in rows {
                insert.write(row).await?;
            }
            insert.end().await
        })
    }

    /// Every statement can be repeated, so a failed one goes to the next server.
    fn call<T>(&self, request: impl AsyncFn(&Client) -> Result<T, Error>) -> Result<T> {
        let _runtime = RUNTIME.enter();
        let first = self.last_to_answer.load(Ordering::Relaxed);
        let mut failure = Error::TimedOut;
        for (index, server) in
            self.servers.iter().enumerate().cycle().skip(first).take(self.attempts())
        {
            let call = tokio::time::timeout(CALL_TIMEOUT, request(server));
            match futures_executor::block_on(tokio::task::unconstrained(call)) {
                Ok(Ok(answer)) => {
                    self.last_to_answer.store(index, Ordering::Relaxed);
                    return Ok(answer);
                }
                // A server's own words say more than another's silence.
                Ok(Err(error)) if !matches!(failure, Error::BadResponse(_)) => failure = error,
                _ => {}
            }
        }
        Err(failure.into())
    }

    /// A lone server gets a second, as a restart breaks the connections in the pool.
    fn attempts(&self) -> usize {
        self.servers.len().max(2)
    }

    fn map(self, change: impl Fn(Client) -> Client) -> Self {
        Self { servers: self.servers.into_iter().map(change).collect(), ..self }
    }
}

fn bound(server: &Client, sql: &Sql) -> Query {
    sql.values.iter().fold(server.query(&sql.text), Query::bind)
}

fn http_client(address: &Address) -> Result<Client> {
    let mut http = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    http.pool_idle_timeout(IDLE_TIMEOUT);
    let mut tcp = HttpConnector::new();
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    tcp.set_nodelay(true);
    if address.servers.iter().all(|url| url.scheme() == "http") {
        return Ok(Client::with_http_client(http.build(tcp)));
    }
    tcp.enforce_http(false);
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is quick to build")]
    let cryptography = ring::default_provider();
    let tls = HttpsConnectorBuilder::new()
        .with_provider_and_native_roots(cryptography)?
        .https_only()
        .enable_http1();
    Ok(Client::with_http_client(http.build(tls.wrap_connector(tcp))))
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        Self::Database(match (&error, cause) {
            (Error::BadResponse(words), _) => format!("ClickHouse says: {words}"),
            (Error::Network(_), Some(cause)) => format!("ClickHouse does not answer: {cause}"),
            _ => format!("ClickHouse: {error}"),
        })
    }
}
