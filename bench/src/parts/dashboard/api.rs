//! How long each page waits for its data, and how that grows with the store.

use anyhow::Result;

use super::pages::{self, Page, load, median};
use super::stores::{DAYS, SESSION_STEPS, Store, Stores, one_more_step};
use crate::report::{Table, verdict};
use crate::traffic::Client;

const STEPS: [usize; 2] = [100_000, 1_000_000];
const MOST_MS: f64 = 100.0;
const MOST_GROWTH: f64 = 3.0;

/// In milliseconds.
struct Times {
    page: &'static str,
    unread: f64,
    first: f64,
    quiet: f64,
    recording: f64,
}

pub(crate) async fn measure(stores: &Stores<'_>) -> Result<Table<9>> {
    let [few, many] = STEPS.map(|steps| stores.scaled(steps));
    let small = of_store(&stores.of_many_sessions(few).await?).await?;
    let large = of_store(&stores.of_many_sessions(many).await?).await?;

    let caption = format!(
        "Milliseconds until all of a page's calls are answered, over {DAYS} days of sessions of \
         {SESSION_STEPS} steps, with {few} steps stored and then with {many}. *Quiet* is a median, \
         and so is *live*, where another process stores a step before each round. Target: both \
         within {MOST_MS} ms with {many} steps, and at most {MOST_GROWTH}× those with {few}. \
         With {many}, *restart* is the first request to a new server, and *unread* that on a \
         store which no server has added up yet, the pages taken in turn."
    );
    let header = [
        "Page",
        "Quiet",
        "Live",
        "Quiet, 10×",
        "Live, 10×",
        "Growth",
        "Target",
        "Restart",
        "Unread",
    ];
    let mut table = Table::new("The dashboard's API", caption, header);
    for (small, large) in small.iter().zip(&large) {
        let growth = f64::max(large.quiet / small.quiet, large.recording / small.recording);
        let is_met = large.quiet.max(large.recording) <= MOST_MS && growth <= MOST_GROWTH;
        let ms = |time: f64| format!("{time:.1}");
        table.push([
            large.page.to_owned(),
            ms(small.quiet),
            ms(small.recording),
            ms(large.quiet),
            ms(large.recording),
            format!("{growth:.1}×"),
            verdict(is_met),
            format!("{:.0}", large.first),
            format!("{:.0}", large.unread),
        ]);
    }
    Ok(table)
}

async fn of_store(store: &Store<'_>) -> Result<Vec<Times>> {
    let mut server = store.serve().await?;
    let client = Client::new(server.address());
    let pages = pages::all(&client).await?;
    let mut unread = Vec::new();
    for page in &pages {
        unread.push(load(&client, page).await?);
    }
    server.stop().await?;

    let mut times = Vec::new();
    for (page, unread) in pages.iter().zip(unread) {
        eprintln!("dashboard: {}", page.name);
        times.push(of_page(store, page, unread).await?);
    }
    Ok(times)
}

async fn of_page(store: &Store<'_>, page: &Page, unread: f64) -> Result<Times> {
    let server = store.serve().await?;
    let client = Client::new(server.address());
    let first = load(&client, page).await?;
    // The last thing that a server works on by itself as it starts.
    client.read("insights").await?;
    Ok(Times {
        page: page.name,
        unread,
        first,
        quiet: median(async || load(&client, page).await).await?,
        recording: median(async || {
            store.run(&["event", &one_more_step()])?;
            load(&client, page).await
        })
        .await?,
    })
}
