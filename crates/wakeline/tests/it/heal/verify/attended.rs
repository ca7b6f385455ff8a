use crate::support::User;
use crate::support::chat::{answer, assistant, call, user};
use crate::support::terminal::Terminal;

#[test]
fn an_agent_without_tools_is_checked_after_a_turn_that_changed_files_and_not_within_one() {
    let me = User::new();
    let agent = r#"echo "calling $OPENAI_BASE_URL"; read -r _"#;
    let mut command = me.command(&["run", "--check", "test ! -e broken", "--", "sh", "-c", agent]);
    command.env("OPENAI_BASE_URL", &me.upstream.url);
    let mut terminal = Terminal::start(command);
    let (url, mut messages) = (terminal.wait_for("calling "), Vec::new());
    let mut is_told = |reply: &str| {
        messages.push(user("Go on"));
        let waiting = me.upstream.begin(&url, call(&messages));
        let asked = me.upstream.answer_next(answer(assistant(reply)));
        assert_eq!(waiting.response().0, 200);
        messages.push(assistant(reply));
        asked.contains("[Wakeline]")
    };

    assert!(!is_told("Hello!") && !is_told("```bash\ntouch broken\n```"));
    me.sh("touch broken");
    assert!(!is_told("Action: shell\nAction Input: ls") && !is_told("Done."));
    assert!(is_told("I will mend it."));
    assert_eq!(me.checks_run(), ["done error"]);
}
