//! `wakeline checkpoint`.

use std::fs;

use serde_json::json;

use crate::support::{User, column};

fn create(me: &User) -> String {
    me.text(&["checkpoint", "create"]).trim().to_owned()
}

#[test]
fn a_diff_is_a_patch_that_git_applies() {
    let me = User::new();
    me.sh("printf 'a\\r\\nb' > text; echo old > gone; printf '\\0\\1' > binary; cp -a . ../copy");
    let first = create(&me);
    me.sh("printf 'a\\r\\nc' > text; rm gone; printf '\\0\\2' > binary; chmod +x text; echo 1 > 'é b'");

    let patch = me.output(&["checkpoint", "diff", &first, &create(&me), "--patch"]).stdout;
    fs::write(me.sandbox.scratch().join("patch"), patch).unwrap();
    me.sh("cd ../copy; git apply ../tmp/patch; diff -r . ../workspace; test -x text");
}

#[test]
fn a_diff_reads_as_text_whatever_the_files_hold() {
    let me = User::new();
    me.sh("echo one > a; chmod 644 a");
    create(&me);
    assert_eq!(me.text(&["checkpoint", "diff"]), "No file differs.\n");
    me.sh("printf '\\033[2Jtwo\\n' > a; chmod 755 a; printf '\\0' > \"$(printf 'b\\033c')\"");

    insta::assert_snapshot!(me.text(&["checkpoint", "diff"]), @r#"
    modified a  +1 -1, mode 644 → 755
    @@ -1 +1 @@
    -one
    +\u{1b}[2Jtwo

    added    "b\033c"  binary
    "#);
}

#[test]
fn a_list_is_of_the_folder_around_and_the_latest_comes_first() {
    let me = User::new();
    assert_eq!(me.json(&["checkpoint", "list"]), json!([]));
    me.text(&["checkpoint", "create", "-m", "before the agent"]);
    me.has_agent_run(&["mkdir sub; echo 1 > sub/a"]);

    let mut inside = me.command(&["checkpoint", "list", "--json", "--limit", "0"]);
    let listed = inside.current_dir(me.sandbox.workspace().join("sub")).output().unwrap().stdout;
    let occasions = ["run_end", "turn_end", "after_tools", "turn_start", "run_start", "manual"];
    assert_eq!(column(&serde_json::from_slice(&listed).unwrap(), "occasion"), json!(occasions));
    assert!(me.text(&["checkpoint", "list"]).trim_end().ends_with("before the agent"));
    assert_eq!(
        me.text(&["checkpoint", "diff", "--session", "last", "--stat"]),
        "added    sub/a  +1 -0\n"
    );
}

#[test]
fn bad_input_is_named() {
    let me = User::new();
    me.has_agent_run(&["echo 1 > a"]);
    let cases: [(&[&str], &str); 4] = [
        (&["checkpoint", "diff", "nope"], "no checkpoint starts with `nope`"),
        (&["rollback", "--to", ""], "checkpoint"),
        (&["rollback", "last", "--step", "99"], "its steps are 1 to 4"),
        (&["rollback"], "required"),
    ];
    for (arguments, cause) in cases {
        let (_, said) = me.failure(arguments);
        assert!(said.contains(cause), "{said}");
    }
    me.sh("echo \"protect = ['!a']\" > wakeline.toml");
    assert!(me.failure(&["rollback", "last"]).1.contains("no exceptions"));
}
