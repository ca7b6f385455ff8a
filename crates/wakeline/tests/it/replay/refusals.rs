use crate::support::User;
use crate::support::chat::hello;

#[test]
fn nothing_runs_unless_the_user_agrees() {
    let me = User::new();
    me.records_commands(&[], &[]);
    let (code, said) = me.failure(&["replay", "last"]);
    assert!(
        code == 125 && said.contains("no sandbox") && said.contains("nothing was run"),
        "{said}"
    );
    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
}

#[test]
fn a_recording_that_lacks_something_says_what() {
    let me = User::new();
    let refusal = |arguments: &[&str]| me.failure(&[&["replay", "--yes"], arguments].concat()).1;
    let id = me.records_commands(&["--content", "metadata"], &[]);
    assert!(refusal(&[&id]).contains("step 1: its content was not kept"));
    let id = me.records_commands(&["--no-checkpoints"], &[]);
    assert!(refusal(&[&id]).contains("has no checkpoint to start from"));
    assert!(refusal(&[&id, "--live-from", "9", "--", "true"]).contains("its steps are 1 to 1"));

    let (proxy, (call, answer)) = (me.proxy(), hello());
    proxy.exchange(call.in_session("service"), answer);
    assert!(refusal(&["service"]).contains("its command is not known"));
    me.text(&["event", "model_call", "--session", "told", "--name", "gpt-4o"]);
    assert!(refusal(&["told", "--", "true"]).contains("lacks the provider's own request"));
}

#[test]
fn a_call_that_would_do_harm_outside_the_copy_never_reaches_the_agent() {
    let me = User::new();
    let outside = me.sandbox.scratch().join("outside");
    let write = format!("echo x > {}", outside.display());
    let secret = "echo ghp_0123456789abcdefghijklmnopqrstuvwxyzAB > token";
    for (command, why) in [(secret, "redact"), (write.as_str(), "outside the copy")] {
        me.records_commands(&[], &["true", command]);
        let _ = std::fs::remove_file(&outside);
        let mut agent = me.replaying_agent(&["last"]);
        let refusal = agent.works().unwrap_err();
        assert!(refusal.contains("stopped at step 4") && refusal.contains(why), "{refusal}");
        assert_eq!((agent.exits().0, outside.exists()), (Some(123), false));
    }
    me.replaying_agent(&["last", "--allow", outside.to_str().unwrap()]).works().unwrap();
    assert!(outside.exists());
}
