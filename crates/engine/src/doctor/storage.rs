//! The home, its disk and the store.

use std::path::Path;

use rustix::fs::Access;
use wakeline_store::{SqliteStore, StoreError};

use super::{Check, check_writable};
use crate::Home;
use crate::retention::{MEBIBYTE, free_mb};

const LEAST_FREE_MB: u64 = 8;
const AMPLE_FREE_MB: u64 = 512;

pub fn storage(home: &Home) -> Vec<Check> {
    let path = home.path();
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(path);
    if let Err(error) = check_writable(existing) {
        let found = format!("cannot write to {}: {error}", path.display());
        return vec![Check::broken("home", found, "Set WAKELINE_HOME to a folder of your own.")];
    }
    let state = if existing == path { "" } else { ", to be made by the first recording" };
    let folder = Check::ok("home", format!("{}{state}", path.display()));
    let store =
        if home.is_on_clickhouse() { remote_store(home) } else { store(&home.store_path()) };
    [Some(folder), free_mb(existing).map(space), Some(store)].into_iter().flatten().collect()
}

fn remote_store(home: &Home) -> Check {
    match home.open_store().and_then(|store| Ok(store.queue()?)) {
        Err(error) => Check::broken(
            "store",
            format!("{error:#}"),
            "Check the address, the password and the server.",
        ),
        Ok(Some(queue)) if !queue.has_worker => {
            let found = format!("{} has no worker, so nothing new is shown", home.store_name());
            Check::warning("store", found, "Start one `wakeline serve --worker`.")
        }
        Ok(queue) => match queue.and_then(|queue| queue.trouble()) {
            Some(trouble) => Check::warning("store", trouble, "See what the worker prints."),
            None => Check::ok("store", home.store_name()),
        },
    }
}

fn space(free_mb: u64) -> Check {
    let found = format!("{free_mb} MB free");
    let fix = "Make room, or set WAKELINE_HOME to a folder on another disk.";
    match free_mb {
        ..LEAST_FREE_MB => Check::broken("disk", found, fix),
        LEAST_FREE_MB..AMPLE_FREE_MB => Check::warning("disk", found, fix),
        _ => Check::ok("disk", found),
    }
}

fn store(path: &Path) -> Check {
    let Ok(file) = path.metadata() else { return Check::ok("store", "nothing is recorded yet") };
    let broken =
        |cause: String, fix| Check::broken("store", format!("{}: {cause}", path.display()), fix);
    if let Err(error) = rustix::fs::access(path, Access::READ_OK | Access::WRITE_OK) {
        return broken(
            error.to_string(),
            "Make the home and all in it yours, with chown and chmod.",
        );
    }
    match SqliteStore::check(path) {
        Ok(()) => Check::ok("store", format!("{} MB", file.len().div_ceil(MEBIBYTE))),
        Err(error @ StoreError::NewerFormat { .. }) => {
            broken(error.to_string(), "Use the newer Wakeline that wrote it.")
        }
        Err(error @ StoreError::DiskFull) => broken(error.to_string(), "Make room on the disk."),
        Err(error) => broken(error.to_string(), "If this lasts, move it away: a new one is made."),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Status;
    use super::*;

    #[test]
    fn a_disk_warns_well_before_it_is_full() {
        let statuses = [0, 100, 10_000].map(|free_mb| space(free_mb).status);
        assert_eq!(statuses, [Status::Broken, Status::Warning, Status::Ok]);
    }
}
