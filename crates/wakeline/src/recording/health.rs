//! How a command that records for a long time tells of trouble with its store.

use std::convert::Infallible;
use std::time::Duration;

use wakeline_engine::Health;

use crate::ui;

const INTERVAL: Duration = Duration::from_secs(2);

pub(crate) async fn report_trouble(mut look: impl FnMut() -> Health) -> Infallible {
    let mut last = Health::default();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let health = look();
        if health.store_error.is_none() && last.store_error.is_some() {
            ui::note("The store works again.");
        } else if health.store_error != last.store_error
            || health.dropped_calls > last.dropped_calls
        {
            ui::notices::about_live_recording(&health);
        }
        last = health;
    }
}

pub(crate) fn report_end(health: &Health) {
    ui::note(format!("Recorded {}.", ui::format::count(health.stored_calls, "model call")));
    ui::notices::about_ended_recording(health);
}
