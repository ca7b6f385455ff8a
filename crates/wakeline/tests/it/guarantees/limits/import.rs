use std::fs::{self, File};
use std::io::Write;

use serde_json::json;

use super::{MIB, TOO_DEEP, TOO_MANY, bombs, capped, nested, thought, zeros};
use crate::support::{User, column};

/// Its exit code, and what it said.
fn import(me: &User, path: &str) -> (Option<i32>, String) {
    let output = capped(me, &["import", path]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn save(me: &User, name: &str, content: impl AsRef<[u8]>) {
    fs::write(me.sandbox.workspace().join(name), content).unwrap();
}

fn count_sessions(me: &User) -> usize {
    me.json(&["sessions"]).as_array().unwrap().len()
}

#[test]
fn a_bomb_is_refused_and_costs_no_other_record() {
    let me = User::new();
    let line = |session: &str| thought(session) + "\n";
    save(&me, "a.gz", bombs::gzip(line("a").as_bytes()));
    save(&me, "b.zst", bombs::zstd(line("b").as_bytes()));
    save(&me, "c.jsonl", line("c"));
    let (code, said) = import(&me, ".");
    let refusals = said.matches("the record on line 2 is longer than 64 MiB").count();
    assert_eq!((code, refusals, count_sessions(&me)), (Some(1), 2, 3), "{said}");
}

#[test]
fn an_endless_record_is_refused() {
    let (code, said) = import(&User::new(), "/dev/zero");
    assert!(code == Some(1) && said.contains("longer than 512 MiB"), "{said}");
}

#[test]
fn a_window_of_over_128_mib_is_refused() {
    let me = User::new();
    // A frame's header that asks for 256 MiB, and one block.
    save(&me, "wide.zst", [0x28, 0xb5, 0x2f, 0xfd, 0, 18 << 3, 9, 0, 0, b'x']);
    let (code, said) = import(&me, "wide.zst");
    assert!(code == Some(1) && said.contains("too much memory"), "{said}");
}

#[test]
fn deep_nesting_costs_only_its_line() {
    let me = User::new();
    let deep = thought("deep").replace(r#""hm""#, &nested(100_000));
    save(&me, "log.jsonl", [thought("good"), deep, thought("good")].join("\n"));
    let (code, said) = import(&me, "log.jsonl");
    assert!(code == Some(0) && said.contains(TOO_DEEP), "{said}");
    assert_eq!(column(&json!(me.steps()), "kind"), json!(["thought", "thought"]));
}

#[test]
fn too_many_values_cost_only_their_line() {
    let me = User::new();
    let wide = thought("wide").replace(r#""hm""#, &zeros(8));
    save(&me, "log.jsonl", [thought("good"), wide, zeros(8), thought("good")].join("\n"));
    let (code, said) = import(&me, "log.jsonl");
    assert_eq!((code, said.matches(TOO_MANY).count()), (Some(0), 2), "{said}");
    assert_eq!(column(&json!(me.steps()), "kind"), json!(["thought", "thought"]));
}

#[test]
fn media_of_over_32_mib_is_left_out() {
    let me = User::new();
    let image = |(path, bytes): (&str, usize)| {
        let mut file = File::create(me.sandbox.workspace().join(path)).unwrap();
        file.write_all(b"\x89PNG\r\n\x1a\n").unwrap();
        file.set_len(bytes as u64).unwrap();
        json!({"type": "image", "source": {"media_type": "image/png", "path": path}})
    };
    let images = [("fits.png", 100), ("large.png", 32 * MIB + 1)].map(image);
    let steps =
        json!([{"source": "user", "message": images}, {"source": "agent", "message": "ok"}]);
    save(&me, "run.json", json!({"schema_version": "ATIF-v1.8", "steps": steps}).to_string());
    let (code, said) = import(&me, "run.json");
    assert!(
        code == Some(0) && said.contains("1 media file") && said.contains("large.png"),
        "{said}"
    );
}
