use crate::support::chat::{answer, hello, tool_call};
use crate::support::{Process, SHELL_AGENT, User};

const REPOSITORY: &str = "
    git init -q -b main; git config user.name Ann; git config user.email ann@example.com
    git remote add origin https://example.com/a.git
    mkdir app deps; echo deps > .gitignore; echo lib > deps/lib; echo one > app/a; echo top > top
    git add .; git commit -qm Begin; echo two > app/a; ln -s a app/link; chmod 755 app/a";

#[test]
fn the_copy_has_its_own_clone_as_it_was_and_says_what_it_lacks() {
    let me = User::new();
    me.sh(REPOSITORY);
    let work = [
        "git status --short; git log --format=%s",
        "git checkout -b fix",
        "git commit -am Fix; git tag v1",
    ];
    me.records_commands(&[], &work);
    let state = || me.sh("find .git -type f -exec cksum {} + | sort");
    let before = state();

    let mut agent = me.replaying_agent(&["last"]);
    assert_eq!(agent.sh("git branch --format='%(refname:short)'; readlink app/link"), "main a");
    assert_eq!(agent.sh("test -x app/a && test ! -e deps && cat app/a"), "two");
    agent.works().unwrap();
    assert!(agent.sh("git push origin fix").contains("fatal"));
    let (code, said) = agent.exits();
    assert!(code == Some(0) && said.contains("The copy lacks deps (ignored)"), "{said}");
    assert_eq!(state(), before);

    let mut agent = me.replaying_agent(&["last", "--include", "./deps/"]);
    assert_eq!(agent.sh("cat deps/lib"), "lib");
    assert!(!agent.exits().1.contains("lacks"));
}

#[test]
fn a_workspace_inside_a_repository_gets_the_rest_of_it_and_its_paths_too() {
    let me = User::new();
    me.sh(REPOSITORY);
    let mut run = me.command(&["run", "--", "sh", "-c", SHELL_AGENT]);
    run.current_dir(me.sandbox.workspace().join("app")).env("OPENAI_BASE_URL", &me.upstream.url);
    let mut process = Process::start(run);
    let url = process.read_line();
    let command = format!("cat a ../top; echo more >> {}/top", me.workspace());
    let (call, reply) = (hello().0, tool_call("a", &command));
    me.upstream.exchange(&url, call, answer(reply));
    process.hang_up();

    let mut agent = me.replaying_agent(&["last"]);
    agent.messages[0]["content"] = "hi".into();
    agent.asks().unwrap();
    assert_eq!(agent.messages[2]["content"], "two top");
    assert_eq!([agent.sh("cat ../top"), me.sh("cat top")], ["top more", "top\n"]);
}

#[test]
fn an_included_virtual_environment_names_the_copy_and_an_agents_own_settings_come_along() {
    let me = User::new();
    me.sh(r#"mkdir -p venv/bin .claude; touch venv/pyvenv.cfg .claude/settings.local.json
             echo "VIRTUAL_ENV=$PWD/venv" > venv/bin/activate; printf 'venv\n*.json' > .gitignore"#);
    me.records_commands(&[], &[]);
    let mut agent = me.replaying_agent(&["last", "--include", "venv"]);
    assert_eq!(agent.sh(". venv/bin/activate; echo $VIRTUAL_ENV"), agent.sh("echo $PWD/venv"));
    assert_eq!(agent.sh("ls .claude"), "settings.local.json");
}
