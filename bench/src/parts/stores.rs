//! The same sessions in SQLite and in ClickHouse: how fast they go in, and how long pages take.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;
use tokio::time::sleep;
use wakeline_e2e::clickhouse::Engine;

use super::Bench;
use super::dashboard::pages::{self, Page, load, median};
use super::dashboard::{DAYS, LATEST, SESSION_STEPS, many_sessions, one_more_step};
use crate::report::Table;
use crate::servers::Wakeline;
use crate::traffic::Client;

const STEPS: [usize; 2] = [1_000_000, 10_000_000];
const QUICK_STEPS: [usize; 1] = [5_000];
const SENDERS: usize = 2;
const PATIENCE: Duration = Duration::from_hours(4);
const WITHOUT_RETENTION: &str = "retention.max_size_mb = 0";
/// Its first answer takes far longer than any other's, which must not have to share the cores.
const SLOWEST_PAGE: &str = "Insights";
/// That answer reads all content, which with ten million steps would add over half an hour.
const MOST_STEPS_FOR_SLOWEST: usize = 3_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many steps each store is filled with
    #[arg(value_parser = whole_sessions)]
    steps: Vec<usize>,
    /// A virtual environment that has chDB
    #[arg(long)]
    chdb: PathBuf,
}

struct Figures {
    ingest: Ingest,
    disk_bytes: u64,
    peak_memory: f64,
    pages: Vec<(&'static str, Times)>,
}

/// Each from the first request.
struct Ingest {
    acknowledged: Duration,
    readable: Duration,
    searchable: Duration,
}

/// In milliseconds.
struct Times {
    first: f64,
    quiet: f64,
    live: f64,
}

pub(crate) async fn measure(bench: &Bench, args: &Args) -> Result<()> {
    let usual: &[usize] = if bench.quick { &QUICK_STEPS } else { &STEPS };
    for &steps in if args.steps.is_empty() { usual } else { &args.steps } {
        let sqlite = of_sqlite(bench, steps).await?;
        let clickhouse = of_clickhouse(bench, &args.chdb, steps).await?;
        println!("{}", ingest_table(steps, [("SQLite", &sqlite), ("ClickHouse", &clickhouse)]));
        println!("{}", pages_table(steps, &sqlite, &clickhouse));
    }
    Ok(())
}

fn whole_sessions(steps: &str) -> Result<usize> {
    let steps: usize = steps.parse()?;
    ensure!(
        steps > 0 && steps.is_multiple_of(SESSION_STEPS),
        "a session has {SESSION_STEPS} steps"
    );
    Ok(steps)
}

async fn of_sqlite(bench: &Bench, steps: usize) -> Result<Figures> {
    eprintln!("stores: {steps} steps to SQLite");
    let server = Wakeline::serve(&bench.wakeline, WITHOUT_RETENTION).await?;
    of_server(server, steps, Wakeline::disk_bytes).await
}

async fn of_clickhouse(bench: &Bench, chdb: &Path, steps: usize) -> Result<Figures> {
    const SIZE: &str = "SELECT sum(bytes_on_disk) FROM system.parts WHERE active";
    eprintln!("stores: {steps} steps to ClickHouse");
    let engine = Engine::start(chdb)?;
    let settings = format!("store = '{}/wakeline'", engine.address());
    let server = Wakeline::serve_with(&bench.wakeline, &settings, &["--worker"]).await?;
    of_server(server, steps, |_| Ok(engine.query(SIZE)?.parse()?)).await
}

async fn of_server(
    server: Wakeline,
    steps: usize,
    disk_bytes: impl Fn(&Wakeline) -> Result<u64>,
) -> Result<Figures> {
    let client = Client::new(server.address()).with_patience(PATIENCE);
    let ingest = fill(&client, steps).await?;
    let disk_bytes = disk_bytes(&server)?;
    eprintln!("stores: {disk_bytes} bytes");

    let mut all = pages::all(&client).await?;
    all.retain(|page| page.name != SLOWEST_PAGE || steps <= MOST_STEPS_FOR_SLOWEST);
    all.sort_by_key(|page| page.name == SLOWEST_PAGE);
    let mut pages = Vec::new();
    for page in &all {
        pages.push((page.name, of_page(&client, page).await?));
    }
    let sessions = read(&client, "facets").await?["sessions"].take();
    ensure!(sessions == steps / SESSION_STEPS, "of {steps} steps there are {sessions} sessions");
    Ok(Figures { ingest, disk_bytes, peak_memory: server.peak_memory()?, pages })
}

async fn fill(client: &Client, steps: usize) -> Result<Ingest> {
    let (started, mut requests) = (Instant::now(), many_sessions(steps));
    // Once the last is readable, so are all that were acknowledged before it was sent.
    let last = requests.next_back().context("there is nothing to send")?;
    let sent = stream::iter(requests).map(|events| client.report(events));
    sent.buffered(SENDERS).try_collect::<()>().await?;
    client.report(last).await?;
    let acknowledged = started.elapsed();

    let session = format!("sessions/{LATEST}?first=1");
    until(async || Ok(client.read(&session).await.is_ok())).await?;
    let readable = started.elapsed();
    let search = "search?text=nowhere+to+be+found";
    until(async || Ok(read(client, search).await?["unindexed"] == 0)).await?;
    let searchable = started.elapsed();
    eprintln!("stores: taken after {acknowledged:.0?}, {readable:.0?} and {searchable:.0?}");
    Ok(Ingest { acknowledged, readable, searchable })
}

async fn of_page(client: &Client, page: &Page) -> Result<Times> {
    let first = load(client, page).await?;
    let quiet = median(async || load(client, page).await).await?;
    let after_a_step = async || {
        let stamp = read(client, "changes").await?["stamp"].take();
        client.report(one_more_step()).await?;
        client.read(&format!("changes?after={stamp}")).await?;
        load(client, page).await
    };
    let live = median(after_a_step).await?;
    eprintln!("stores: {} in {first:.1}, {quiet:.1} and {live:.1} ms", page.name);
    Ok(Times { first, quiet, live })
}

async fn read(client: &Client, path: &str) -> Result<Value> {
    Ok(serde_json::from_slice(&client.read(path).await?)?)
}

async fn until(condition: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !condition().await? {
        ensure!(Instant::now() < deadline, "the server does not catch up");
        sleep(Duration::from_millis(250)).await;
    }
    Ok(())
}

fn ingest_table(steps: usize, stores: [(&str, &Figures); 2]) -> Table<6> {
    let caption = format!(
        "{steps} steps, as events from {SENDERS} senders to one `serve`, which on ClickHouse is the \
         worker too. Steps a second until all are acknowledged, until they can be read, and until \
         they can be searched. Memory is the peak of `serve` alone, with the pages that follow."
    );
    let header = ["Store", "Acknowledged", "Readable", "Searchable", "Bytes a step", "Peak MiB"];
    let mut table = Table::new("Ingest on both stores", caption, header);
    let rate = |time: Duration| format!("{:.0}", steps as f64 / time.as_secs_f64());
    for (name, Figures { ingest, disk_bytes, peak_memory, .. }) in stores {
        table.push([
            name.to_owned(),
            rate(ingest.acknowledged),
            rate(ingest.readable),
            rate(ingest.searchable),
            (disk_bytes / steps as u64).to_string(),
            format!("{peak_memory:.0}"),
        ]);
    }
    table
}

fn pages_table(steps: usize, sqlite: &Figures, clickhouse: &Figures) -> Table<4> {
    let caption = format!(
        "Milliseconds until all of a page's calls are answered, with {steps} steps in {DAYS} days: \
         on SQLite, and in brackets on ClickHouse. *First* is before anything is added up, the \
         pages taken in turn. *Quiet* is a median, and so is *live*, where a step is stored before \
         each round."
    );
    let mut table = Table::new("Pages on both stores", caption, ["Page", "First", "Quiet", "Live"]);
    for ((name, ours), (_, theirs)) in sqlite.pages.iter().zip(&clickhouse.pages) {
        let both = |time: fn(&Times) -> f64| format!("{:.1} ({:.1})", time(ours), time(theirs));
        let name = (*name).to_owned();
        table.push([name, both(|it| it.first), both(|it| it.quiet), both(|it| it.live)]);
    }
    table
}
