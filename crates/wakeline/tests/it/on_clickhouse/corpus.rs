//! Everything that real programs recorded reads the same from both stores.

use std::thread;

use serde_json::Value;
use wakeline_e2e::corpus;

use super::Fleet;
use crate::support::User;
use crate::support::events::pick;

#[test]
fn logs_trajectories_and_spans_give_the_same_sessions_totals_and_interruptions() {
    let Some((fleet, corpus)) = Fleet::new().zip(corpus("imports to both stores")) else { return };
    let import = |me: &User| {
        let folders = ["transcripts", "trajectories", "otlp"].map(|folder| corpus.join(folder));
        assert!(me.command(&["import"]).args(folders).output().unwrap().status.success());
    };
    let users = on_both(&fleet, import);

    let total = users.each_ref().map(|me| me.json(&["token", "--period", "all"]));
    assert_eq!(total[0], total[1]);
    assert!(same_list(&users, &["sessions"], Value::clone) > 550);
    let interruptions = same_list(&users, &["interruption", "list"], Value::clone);
    assert!(interruptions > 100, "{interruptions}");
}

/// The two are recorded at different times, and so with different ids.
#[test]
fn exchanges_through_the_proxy_give_the_same_totals_and_interruptions() {
    let Some((fleet, corpus)) = Fleet::new().zip(corpus("the wire to both stores")) else { return };
    let users = on_both(&fleet, |me| crate::corpus::exchange_all(me, &corpus));

    let totals = users.each_ref().map(|me| me.json(&["token", "--period", "all"])["total"].take());
    assert_eq!(totals[0], totals[1]);
    assert_eq!(totals[0]["model_calls"], 225);
    let gist = |found: &Value| pick(found, "type severity session_id subject");
    assert!(same_list(&users, &["interruption", "list"], gist) > 10);
}

/// A user of SQLite and one of ClickHouse, once each has `record`ed.
fn on_both(fleet: &Fleet, record: impl Fn(&User) + Sync) -> [User; 2] {
    let (alone, in_fleet) = (User::new(), fleet.user());
    thread::scope(|scope| {
        scope.spawn(|| record(&alone));
        let worker = in_fleet.work();
        record(&in_fleet);
        in_fleet.wait_for_fold();
        worker.stop();
    });
    [alone, in_fleet]
}

/// Returns its length. Entries that tie may come in any order.
fn same_list(users: &[User; 2], command: &[&str], gist: impl Fn(&Value) -> Value) -> usize {
    let [expected, found] = users.each_ref().map(|me| {
        let list = me.json(&[command, &["--limit", "0"]].concat());
        let mut list =
            Vec::from_iter(list.as_array().unwrap().iter().map(|it| gist(it).to_string()));
        list.sort();
        list
    });
    found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
    assert_eq!(found.len(), expected.len());
    found.len()
}
