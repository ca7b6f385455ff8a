use super::*;

fn likeness() -> Likeness {
    Likeness::new(["/home/ann/app".to_owned(), "/tmp/copy-1/app".to_owned()], Vec::new())
}

#[test]
fn what_always_varies_is_no_difference() {
    for (one, other) in [
        ("cd /home/ann/app/src.", "cd /tmp/copy-1/app/src."),
        ("/home/ann/.claude/-home-ann-app/m", "/root/.claude/-tmp-copy-1-app/m"),
        ("in /tmp/a/-home-ann-app/x1.out now", "in /tmp/b/-tmp-copy-1-app/y2.out now"),
        ("at /tmp/tmp.Ab3dEf/x", "at /var/folders/zz/T/tmpqwertyui/x"),
        ("Today's date is 2026-12-29.", "Today's date is 2027-01-03."),
        ("2026-12-29T18:43:06.123Z", "2027-01-01T01:02:03+01:00"),
        ("It is Tuesday, December 29, 2026 (x)", "It is Friday, May 1, 2027 (x)"),
        ("Tue Dec 29 18:43:06 UTC 2026", "Fri Jan  1 09:00:00 CET 2027"),
        ("今天是2026年12月29日", "今天是2027年1月3日"),
        ("at 1798564080.5 or call_1798564080782_0", "at 1798564999 or call_1798564999001_0"),
        ("3 passed in 0.12s (9 ms)", "3 passed in 1m 2.50s (120 ms)"),
        ("wall_time_seconds: 1.1e-5", "wall_time_seconds: 2"),
        ("run_b340bbfe-9692-4a01-aff2-91e25d172fe9", "run_8af62b01-9c5a-45d7-b445-db2184dd026a"),
        ("[main 1234567] Fix\nabcdefa Fix", "[main 9ab12cd] Fix\n0a1b2c3 Fix"),
        ("ses_d3d39f7b9ffejm5WP8USavIRSj", "ses_d3d39e001ffeAAbbCCddEEffGG"),
        ("PGID: 55, on localhost:4001", "PGID: 6012, on localhost:39999"),
        ("OS Version: Linux 6.1.0-18", "OS Version: Darwin 24.1.0"),
        (
            "total 8\ndrwxr-xr-x 12 ann ann 4096 Dec 29 18:43 .\n-rw-r--r--  1 ann ann   12 May  1  2025 a",
            "total 4\ndrwx------ 3 ci ci 60 Jan  2 09:00 .\n-rw-rw-r-- 1 ci ci 12 Jan  2 09:00 a",
        ),
        ("./b.rs\n./a.rs\nsrc/x.py:3:  one", "src/x.py:3:  one\n./a.rs\n./b.rs"),
    ] {
        assert_eq!(likeness().text(one), likeness().text(other));
    }
}

#[test]
fn anything_else_is() {
    for (one, other) in [
        ("3 passed in 0.12s", "2 passed in 0.12s"),
        ("the sum is 1234567", "the sum is 7654321"),
        ("wait 5 seconds", "wait 10 seconds"),
        ("the order with id 42", "the order with id 43"),
        ("max_tokens = 4096", "max_tokens = 1"),
        ("total 42", "total 0"),
        ("Linux 6.1.0 build: passed", "Linux 6.1.0 build: failed"),
        ("main.rs:12:34", "main.rs:13:34"),
        ("release 1.2.3", "release 1.2.4"),
        ("/home/ann/app/a.txt", "/tmp/copy-1/app/b.txt"),
        ("/home/ann/app2", "/home/ann/app"),
        ("one\ntwo", "two\none"),
        ("-rw-r--r-- 1 a a 12 Dec 29 18:43 a", "-rw-r--r-- 1 a a 13 Dec 29 18:43 a"),
    ] {
        assert_ne!(likeness().text(one), likeness().text(other));
    }
}

#[test]
fn a_folder_moves_only_as_a_whole() {
    let text = r#"/app /app/a "/app". /app. x\n/app -I/app /apps /app.bak /src/app ./app ~/app"#;
    assert_eq!(
        move_folder(text, "/app", "/n"),
        r#"/n /n/a "/n". /n. x\n/n -I/n /apps /app.bak /src/app ./app ~/app"#
    );
}

#[test]
fn ids_and_temporary_paths_are_named_and_times_are_not() {
    let (_, names) = likeness().text_and_names("at 12:00 job 9ab12cd wrote /tmp/x/y, pid 77");
    assert_eq!(names, ["/tmp/x/y", "77", "9ab12cd"]);
}

#[test]
fn a_long_key_counts_and_is_not_repeated_for_each_value_under_it() {
    let spelt = |end: &str| {
        let key = "k".repeat(10_000) + end;
        spelt_out(&serde_json::Value::from_iter([(key, vec![1; 1_000])]))
    };
    assert!(spelt("a").len() < 100_000);
    assert_ne!(spelt("a"), spelt("b"));
}
