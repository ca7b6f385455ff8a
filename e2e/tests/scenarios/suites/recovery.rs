//! What a real agent did through its shell is undone or done again, and one that is killed or stops too
//! early carries on.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::agents::claude_code::{command, shell};
use crate::crash::{self, HISTORY};
use crate::lab::{Lab, run, scenario};
use crate::provider::{Script, Turn};
use crate::recording::{record, wakeline};
use crate::task::{ANSWER, PROMPT};

/// A commit, a stash, a staged change, and a file that git does not know.
pub(super) const USERS_WORK: &str = "
    git init -q -b main && git config user.name Ann && git config user.email ann@example.com
    mkdir src && echo one > src/a.txt && echo two > src/b.txt && echo 'exit 0' > check.sh
    chmod 755 check.sh && git add . && git commit -qm Begin
    echo stashed >> src/a.txt && git stash -q
    echo staged >> src/b.txt && git add src/b.txt
    echo mine > notes.txt";
const MIDDLE: &str = "echo rewritten > src/a.txt && rm check.sh && echo new > src/c.txt";
const WRECK: &str = "rm -r src notes.txt && echo wrecked > src && echo other > check.sh";

#[test]
fn a_false_done_is_refused() {
    super::healing::refuse_claude_codes_false_done();
}

#[test]
fn a_run_with_edits_by_absolute_path_is_replayed() {
    super::replay::claude_codes_edits_by_absolute_path();
}

#[test]
fn a_rollback_to_a_middle_step_restores_it_and_leaves_git_alone() {
    scenario(Script::new(PROMPT, [shell(MIDDLE), shell(WRECK), Turn::say(ANSWER)]), |lab| {
        let (workspace, twin) = (lab.sandbox.workspace(), lab.sandbox.scratch().join("twin"));
        sh(
            lab,
            &format!("{USERS_WORK}; cp -a . {0}; cd {0}; rm -r .git; {MIDDLE}", twin.display()),
        );
        let git = files(&workspace.join(".git"));

        let recording = record(lab, &command(lab));
        recording.assert_tree(
            "
            model
              Bash
                files: D check.sh, M src/a.txt, A src/c.txt
            model
              Bash
                files: A check.sh, D notes.txt, M src, D src/a.txt, D src/b.txt, D src/c.txt
            model",
        );
        let wrecked = files(&workspace);
        assert_eq!(files(&workspace.join(".git")), git);

        wakeline(lab, &["rollback", "last", "--yes", "--step", &recording.step("Bash").id]);
        assert_eq!(files(&workspace), files(&twin));
        assert_eq!(files(&workspace.join(".git")), git);

        wakeline(lab, &["rollback", "--undo", "--yes"]);
        assert_eq!(files(&workspace), wrecked);
        assert_eq!(files(&workspace.join(".git")), git);
    });
}

#[test]
fn claude_code_is_killed_and_carries_on_with_its_history() {
    scenario(crash::script(shell, HISTORY, Turn::say(ANSWER)), |lab| {
        let plan = crash::kill_and_resume(lab, &command(lab));
        assert_eq!(plan["method"], json!("conversation"));
    });
}

pub(super) fn sh(lab: &Lab, script: &str) {
    run(lab.command("sh").args(["-ec", script]));
}

/// The mode and the bytes of all that is in `root`, but for a `.git` there.
pub(super) fn files(root: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| !path.ends_with(".git")) {
            let mode = path.metadata().unwrap().permissions().mode();
            let bytes = if path.is_dir() { Vec::new() } else { fs::read(&path).unwrap() };
            let name = path.strip_prefix(root).unwrap().to_owned();
            found.insert(name, (mode, bytes.escape_ascii().to_string()));
            folders.extend(path.is_dir().then_some(path));
        }
    }
    found
}
