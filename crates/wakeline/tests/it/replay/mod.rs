//! Replays, with the test as an agent whose shell really runs.

mod copies;
mod forks;
mod matching;
mod mcp;
mod refusals;
mod step;
mod suites;

use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Recorder, User, column};

const TASK: &str = "Tidy up";

struct Agent<'a> {
    me: &'a User,
    run: Recorder<'a>,
    messages: Vec<Value>,
}

impl User {
    fn recorded_agent(&self, flags: &[&str]) -> Agent<'_> {
        Agent { me: self, run: self.run(flags), messages: vec![user(TASK)] }
    }

    /// A session that runs each command and says "Done.". Returns its id.
    fn records_commands(&self, flags: &[&str], commands: &[&str]) -> String {
        let mut agent = self.recorded_agent(flags);
        for (id, command) in commands.iter().enumerate() {
            agent.is_told(tool_call(&format!("call-{id}"), command));
        }
        agent.is_told(assistant("Done."));
        agent.exits();
        self.json(&["sessions"])[0]["id"].as_str().unwrap().to_owned()
    }

    fn replaying_agent(&self, arguments: &[&str]) -> Agent<'_> {
        let run = self.supervise(&[&["replay", "--yes"], arguments].concat());
        Agent { me: self, run, messages: vec![user(TASK)] }
    }

    fn workspace(&self) -> String {
        self.sandbox.workspace().display().to_string()
    }
}

impl Agent<'_> {
    /// By the live model. Returns what that was sent.
    fn is_told(&mut self, reply: Value) -> Value {
        let waiting = self.me.upstream.begin(&self.run.url, call(&self.messages));
        let asked = self.me.upstream.answer_next(answer(reply));
        let _ = self.act(waiting.response());
        serde_json::from_str(&asked).unwrap()
    }

    /// Expects no call to the live model. Fails with the refusal.
    fn asks(&mut self) -> Result<Value, String> {
        self.act(self.me.upstream.begin(&self.run.url, call(&self.messages)).response())
    }

    /// Until the last reply, or a refusal.
    fn works(&mut self) -> Result<(), String> {
        while self.asks()?["tool_calls"].is_array() {}
        Ok(())
    }

    fn act(&mut self, (status, body): (u16, String)) -> Result<Value, String> {
        let body: Value = serde_json::from_str(&body).unwrap();
        if status != 200 {
            return Err(body["error"]["message"].as_str().unwrap().to_owned());
        }
        let reply = body["choices"][0]["message"].clone();
        self.messages.push(reply.clone());
        for call in reply["tool_calls"].as_array().into_iter().flatten() {
            let arguments = call["function"]["arguments"].as_str().unwrap();
            let arguments: Value = serde_json::from_str(arguments).unwrap();
            let output = self.sh(arguments["command"].as_str().unwrap());
            self.messages.push(tool_result(call["id"].as_str().unwrap(), &output));
        }
        Ok(reply)
    }

    /// Returns the output, on one line.
    fn sh(&mut self, command: &str) -> String {
        self.run.process.send(&format!("echo $({{ {command}; }} 2>&1 </dev/null)"));
        self.run.process.read_line()
    }

    /// The exit code, and what Wakeline had to say.
    fn exits(self) -> (Option<i32>, String) {
        self.run.process.hang_up()
    }
}

#[test]
fn a_replay_is_a_free_session_of_its_own_that_does_the_same_in_a_copy() {
    let me = User::new();
    me.sh("echo old > a.txt");
    let write = format!("echo new > {}/b.txt; cat a.txt; pwd; date; echo pid $$", me.workspace());
    let origin = me.records_commands(&[], &[&write, "rm a.txt"]);
    me.sh("echo mine > b.txt");
    let spent = me.json(&["token", "--period", "all"]);

    let mut agent = me.replaying_agent(&["last"]);
    agent.works().unwrap();
    let copy = agent.sh("pwd");
    assert_eq!(agent.sh("ls; cat b.txt"), "b.txt new");
    let (code, said) = agent.exits();
    assert_eq!(code, Some(0), "{said}");
    assert!(said.contains("no sandbox") && said.contains("3 calls from the recording"), "{said}");

    assert_eq!(me.files(), "b.txt=mine");
    assert!(!std::path::Path::new(&copy).exists());
    assert_eq!(me.json(&["token", "--period", "all"]), spent);
    let sessions = me.json(&["sessions"]);
    let facts = |it: &Value| json!([it["replay_of"], it["model_calls"], it["tool_calls"]]);
    assert_eq!(
        [facts(&sessions[0]), facts(&sessions[1])],
        [json!([origin, 3, 2]), json!([null, 3, 2])]
    );
    let diff = me.text(&["diff", &origin, sessions[0]["id"].as_str().unwrap()]);
    let said = ["No difference in 5", "$0.0000  replayed", "3 calls replayed for free"];
    assert!(said.iter().all(|words| diff.contains(words)), "{diff}");
}

#[test]
fn an_agent_that_names_its_session_the_same_again_does_not_join_the_origin() {
    let me = User::new();
    let named = || call(&[user(TASK)]).in_session("nightly").header("session-id", "fixed");
    let run = me.run(&[]);
    run.exchange(named(), answer(assistant("Done.")));
    run.process.hang_up();

    // The second is a replay of the first.
    for _ in 0..2 {
        let id = me.json(&["sessions"])[0]["id"].take();
        let run = me.supervise(&["replay", "--yes", id.as_str().unwrap()]);
        let (status, body) = me.upstream.begin(&run.url, named()).response();
        assert!(status == 200 && body.contains("same-every-time-replay"), "{body}");
        assert_eq!(run.process.hang_up().0, Some(0));
    }
    assert_eq!(column(&me.json(&["sessions"]), "model_calls"), json!([1, 1, 1]));
}

#[test]
fn the_key_and_the_base_url_need_not_be_set_again() {
    let me = User::new();
    me.records_commands(&[], &[]);
    let script = r#"echo "$OPENAI_API_KEY ${OPENAI_BASE_URL%:*}""#;
    let mut replay = me.command(&["replay", "last", "--yes", "--", "sh", "-c", script]);
    let output = replay.env_remove("OPENAI_API_KEY").output().unwrap();
    assert_eq!(output.stdout, b"wakeline-replay-needs-no-key http://127.0.0.1\n");
}

#[test]
fn the_recorded_checks_run_again() {
    let me = User::new();
    me.records_commands(&["--check", "test -e done"], &["touch other"]);
    let mut agent = me.replaying_agent(&["last"]);
    agent.works().unwrap();
    let (code, said) = agent.exits();
    assert!(code == Some(123) && said.contains("a hard check still fails"), "{said}");
}

#[test]
fn a_check_and_a_search_path_that_name_the_workspace_get_the_copy() {
    let me = User::new();
    me.sh("mkdir tools deps; echo deps > .gitignore");
    let workspace = me.workspace();
    me.records_commands(&["--check", &format!("touch {workspace}/checked")], &[]);
    me.sh("rm checked");
    let mut replay =
        me.command(&["replay", "last", "--yes", "--", "sh", "-c", r#"echo "$TOOLS $PWD""#]);
    let output =
        replay.env("TOOLS", format!("/opt:{workspace}/tools:{workspace}/deps")).output().unwrap();
    let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let (tools, copy) = printed.trim().split_once(' ').unwrap();
    assert_eq!(tools, format!("/opt:{copy}/tools:{workspace}/deps"));
    assert!(
        said.contains("still lead into the real workspace") && said.contains("made no call"),
        "{said}"
    );
    assert!(std::path::Path::new(copy).join("checked").exists() && !me.files().contains("checked"));
}

#[test]
fn a_conversation_id_on_the_command_line_is_a_new_one() {
    let (me, id) = (User::new(), "0b9f1c2e-1111-4222-8333-444455556666");
    let run = me.run(&[]);
    run.exchange(
        call(&[user(TASK)]).header("x-claude-code-session-id", id),
        answer(assistant("Done.")),
    );
    run.process.hang_up();
    let printed = me.output(&["replay", id, "--yes", "--", "echo", "--session-id", id]).stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(
        printed.len() == "--session-id \n".len() + id.len() && !printed.contains(id),
        "{printed}"
    );
}
