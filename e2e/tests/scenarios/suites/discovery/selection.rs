//! Which other programs count as agents, and what is shown of them.

use std::ffi::OsStr;
use std::fs;
use std::net::TcpListener;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::{BOT, Running, bot, discover, names};
use crate::lab::{scenario, tools};
use crate::provider::Script;
use crate::recording::wakeline;

#[test]
fn a_program_is_found_by_whom_it_talks_to_and_a_server_is_not() {
    scenario(Script::asides_only(), |lab| {
        let _servers =
            ["127.0.0.1:11434", "127.0.0.1:5432"].map(|it| TcpListener::bind(it).unwrap());
        let hosted = bot(lab, "hosted.py", &["api.anthropic.com:443"]);
        let local = bot(lab, "local.py", &["localhost:11434"]);
        let _others = [bot(lab, "db.py", &["localhost:5432"]), bot(lab, "idle.py", &["claude"])];

        let found = discover(lab, &[]).into_iter().map(|it| {
            json!([it["pid"], it["agent"], it["evidence"]["kind"], it["traffic"]["kind"]])
        });
        let expected = [
            json!([hosted.0.id(), "hosted.py", "model_host", "named"]),
            json!([local.0.id(), "local.py", "local_server", "plain_http"]),
        ];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    });
}

#[test]
fn a_folders_rules_wait_for_trust() {
    scenario(Script::asides_only(), |lab| {
        let _bots = [bot(lab, "triage.py", &[]), bot(lab, "mini", &[])];
        let rules = "[trace]\nexclude_commands = ['mini']\n\
                     [[trace.agents]]\nname = 'triage'\npattern = 'triage.py'";
        fs::write(lab.sandbox.workspace().join("wakeline.toml"), rules).unwrap();
        assert_eq!(names(lab, &[]), ["mini-swe-agent"]);

        wakeline(lab, &["config", "trust"]);
        assert_eq!(names(lab, &[]), ["triage"]);
    });
}

#[test]
fn flags_narrow_the_list_and_nothing_is_stored() {
    scenario(Script::asides_only(), |lab| {
        let _bots = [bot(lab, "mini", &[]), bot(lab, "gemini", &["--yolo"])];
        assert_eq!(names(lab, &["--all-users"]), ["mini-swe-agent", "gemini-cli"]);
        assert_eq!(names(lab, &["--include-command", "* --yolo"]), ["gemini-cli"]);
        assert_eq!(names(lab, &["--exclude-command", "gemini"]), ["mini-swe-agent"]);
        for flags in
            [["--user", "65534"], ["--exclude-cgroup", "/"], ["--include-cgroup", "no.slice"]]
        {
            assert!(names(lab, &flags).is_empty(), "{flags:?}");
        }
        assert!(!lab.sandbox.wakeline_home().exists());

        let refusal =
            lab.command(tools::wakeline()).args(["discover", "--user", "no one"]).output();
        assert_eq!(refusal.unwrap().stderr, b"error: there is no user `no one`\n");
    });
}

#[test]
fn a_command_line_is_redacted_and_stays_text() {
    scenario(Script::asides_only(), |lab| {
        fs::write(lab.sandbox.workspace().join("mini"), BOT).unwrap();
        let arguments = [b"mini", &b"\x1b[2J\xff"[..], b"--key=sk-0123456789abcdefghijklmnop"];
        let _bot = Running::start(lab.command("python3").args(arguments.map(OsStr::from_bytes)));

        for shown in [wakeline(lab, &["discover"]), wakeline(lab, &["discover", "--json"])] {
            assert!(shown.contains("[2J") && shown.contains("--key=[redacted:"), "{shown}");
            assert!(!shown.contains('\x1b') && !shown.contains("sk-0123"), "{shown}");
        }
    });
}
