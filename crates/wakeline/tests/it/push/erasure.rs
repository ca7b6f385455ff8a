//! What a server has erased stays out when it is pushed.

use super::{Team, say, sessions};
use crate::support::User;
use crate::support::chat::{answer, assistant, call, user};

#[test]
fn an_erased_user_does_not_come_back_with_a_run_that_the_server_had_not_seen() {
    let (team, me) = (Team::start(), User::new());
    let push = || me.text(&["push", "--all", "--team", &team.server.url, "--team-content", "full"]);
    let one_run = |session| {
        let run = me.run(&[]);
        say(&run, session, "xyzzy");
        run.stop();
    };
    one_run("seen");
    push();
    one_run("unseen");
    let user = me.json(&["show", "seen"])["session"]["user"].take();
    team.owner.text(&["prune", "--user", user.as_str().unwrap(), "--yes"]);
    push();
    assert_eq!(sessions(&team.owner), [""; 0]);
    assert!(!team.owner.all_stored().contains("xyzzy"));
}

#[test]
fn content_that_takes_several_requests_stays_out_with_its_session() {
    let team = Team::start();
    let me = team.member("content = 'full'");
    let history = ["a", "b", "c", "d"].map(|it| user(&format!("xyzzy {it} ").repeat(100_000)));
    let proxy = me.proxy();
    proxy.exchange(call(&history).in_session("long"), answer(assistant("Yes.")));
    proxy.stop();
    assert!(team.owner.all_stored().contains("xyzzy d"));

    team.owner.text(&["prune", "--session", "long", "--yes"]);
    me.text(&["push", "--all"]);
    // Content that no session refers to shows only as what a sweep would take.
    assert_eq!(team.owner.json(&["prune", "--dry-run"])["content_bytes"], 0);
}
