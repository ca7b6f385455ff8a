//! `doctor` fails only for what is broken, and leaves all as it was.

use std::fs;
use std::net::TcpListener;

use serde_json::Value;

use crate::lab::{Lab, run, scenario, tools};
use crate::provider::Script;
use crate::recording::wakeline;

struct Report {
    code: Option<i32>,
    checks: Vec<Value>,
}

impl Report {
    fn of(lab: &Lab, variables: &[(&str, &str)]) -> Self {
        let mut doctor = lab.command(tools::wakeline());
        let output = doctor.args(["doctor", "--json"]).envs(variables.to_vec()).output().unwrap();
        Self { code: output.status.code(), checks: serde_json::from_slice(&output.stdout).unwrap() }
    }

    fn assert(&self, status: &str, found: &str) {
        let check = self.checks.iter().find(|it| it["found"].as_str().unwrap().contains(found));
        let check = check.unwrap_or_else(|| panic!("no `{found}` in {:#?}", self.checks));
        assert_eq!(check["status"], status, "{check}");
        assert_eq!(check["fix"].is_null(), status == "ok", "{check}");
    }
}

#[test]
fn a_new_user_has_nothing_broken_and_gets_no_home() {
    scenario(Script::asides_only(), |lab| {
        let report = Report::of(lab, &[]);
        assert_eq!(report.code, Some(0));
        report.assert("ok", "nothing is recorded yet");
        report.assert("absent", "none of Claude Code");
        assert!(wakeline(lab, &["doctor"]).contains("\ntrace\n"));
        assert!(!lab.sandbox.wakeline_home().exists() && lab.provider.log().is_empty());
    });
}

#[test]
fn what_is_only_doubtful_or_optional_is_no_failure() {
    scenario(Script::asides_only(), |lab| {
        wakeline(lab, &["run", "true"]);
        let alerts = "[alerts.destinations.team]\nslack = '$TEAM_HOOK'";
        fs::write(lab.sandbox.wakeline_home().join("wakeline.toml"), alerts).unwrap();
        fs::write(lab.sandbox.workspace().join("wakeline.toml"), "content = 'full'").unwrap();
        fs::create_dir_all(lab.sandbox.home().join(".codex/sessions")).unwrap();
        let _collector = TcpListener::bind("127.0.0.1:4318").unwrap();
        let mut list = lab.command("find");
        list.arg(lab.sandbox.wakeline_home()).args(["-type", "f", "-printf", "%p %s %T@\n"]);
        let before = run(&mut list);

        let variables = [
            ("HTTPS_PROXY", "ftp://ann:hunter2@corp"),
            ("AWS_CA_BUNDLE", "/gone"),
            ("WAKELINE_CONTNET", "metadata"),
        ];
        let report = Report::of(lab, &variables);
        assert_eq!(report.code, Some(0));
        report.assert("ok", "~/.codex/sessions");
        report.assert("absent", ":4318");
        report.assert("warning", "WAKELINE_CONTNET has no effect");
        for doubt in ["TEAM_HOOK is not set", "is not trusted", "HTTPS_PROXY", "AWS_CA_BUNDLE"] {
            report.assert("warning", doubt);
        }
        assert!(!format!("{:?}", report.checks).contains("hunter2"));
        assert_eq!(run(&mut list), before);
    });
}

#[test]
fn each_broken_thing_is_named_in_one_go() {
    scenario(Script::asides_only(), |lab| {
        let home = lab.sandbox.wakeline_home();
        fs::create_dir(&home).unwrap();
        fs::write(home.join("wakeline.db"), "These are not the pages of a database.").unwrap();
        fs::write(home.join("wakeline.toml"), "trace.ring_mb = 3").unwrap();
        let report = Report::of(lab, &[("TMPDIR", "/gone"), ("CURL_CA_BUNDLE", "/etc/hosts")]);
        assert_eq!(report.code, Some(1));
        for fault in ["not a database", "trace.ring_mb", "cannot write to /gone", "no certificate"]
        {
            report.assert("broken", fault);
        }

        let under_a_file = Report::of(lab, &[("WAKELINE_HOME", "/etc/hosts/wakeline")]);
        under_a_file.assert("broken", "cannot write to /etc/hosts");
    });
}
