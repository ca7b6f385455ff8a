//! Commands, written files and connections stand under their tool call, and keep no secret.

use super::{has_stored, record_from_kernel};
use crate::agents::shell_agent::{command, script, shells_at_once};
use crate::lab::{run, scenario};
use crate::provider::{Script, Turn};
use crate::task::{ANSWER, PROMPT, WRITE};

#[test]
fn two_tools_at_once_each_have_their_own() {
    // Neither gets past the pipe before the other has started.
    let left = "cat ~/pipe > left.txt; curl -s 127.0.0.1:8000";
    let right = "echo hello | tee right.txt ~/pipe; curl -s 127.0.0.1:3128";
    scenario(Script::new(PROMPT, [shells_at_once(left, right), Turn::say(ANSWER)]), |lab| {
        run(lab.command("mkfifo").arg(lab.sandbox.home().join("pipe")));

        let recording = record_from_kernel(lab, &command(lab));

        recording.audit_bills(lab);
        let write = |file| format!("write: {}", lab.sandbox.workspace().join(file).display());
        let deeds = ["curl: curl -s 127.0.0.1:8000", "connect: 127.0.0.1:8000", &write("left.txt")];
        recording.assert_did(left, &deeds);
        let deeds =
            ["curl: curl -s 127.0.0.1:3128", "connect: 127.0.0.1:3128", &write("right.txt")];
        recording.assert_did(right, &deeds);
    });
}

#[test]
fn a_command_that_fails_is_an_error() {
    scenario(script(&["cat missing.txt; wc -l /dev/null"]), |lab| {
        let recording = record_from_kernel(lab, &command(lab));

        assert_eq!(recording.step("cat").status, "error");
        assert_eq!(recording.step("wc").status, "ok");
    });
}

#[test]
fn a_secret_in_a_command_line_is_redacted() {
    // Put together by the shell, so that only the kernel sees it whole.
    scenario(script(&["basename DB_PASSWORD=correct-horse-$((6 * 7))-staple | wc -c"]), |lab| {
        let recording = record_from_kernel(lab, &command(lab));

        let line = recording.step("basename").input.as_str().unwrap();
        assert!(line.contains("DB_PASSWORD=[redacted:"), "{line}");
        assert!(!has_stored(lab, "correct-horse-42"));
    });
}

#[test]
fn metadata_keeps_the_programs_and_none_of_their_arguments() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure("content = 'metadata'");

        let recording = record_from_kernel(lab, &command(lab));

        assert_eq!(recording.step("tr").status, "ok");
        for words in ["good morning", "a-z", "hello.txt"] {
            assert!(!has_stored(lab, words), "`{words}` was kept");
        }
    });
}
