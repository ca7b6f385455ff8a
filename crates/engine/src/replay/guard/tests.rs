use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// A home that holds the real workspace `my proj`, the folder `copy`, and the allowed `cache`.
struct Scene {
    guard: Guard,
    home: PathBuf,
    _folder: TempDir,
}

impl Scene {
    fn new() -> Self {
        Self::with_copy_at("copy")
    }

    fn with_copy_at(copy: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (real, copy) = (home.join("my proj"), home.join(copy));
        fs::create_dir_all(&real).unwrap();
        fs::create_dir_all(copy.join("src")).unwrap();
        symlink(&real, home.join("alias")).unwrap();
        symlink(&real, copy.join("back")).unwrap();
        symlink(home.join("absent"), copy.join("out")).unwrap();
        symlink("circle", copy.join("circle")).unwrap();
        let allowed = vec![home.join("cache"), real.join("vendor")];
        let guard = Guard::new(Some(real), copy.clone(), copy, Some(home.clone()), allowed);
        Self { guard, home, _folder: folder }
    }

    /// `@` stands for the home, in the arguments and in the answer.
    fn call(&self, name: &str, arguments: &Value) -> String {
        let home = self.home.to_str().unwrap();
        let arguments = serde_json::from_str(&arguments.to_string().replace('@', home)).unwrap();
        let verdict = self.guard.check(&ToolCall { id: None, name: name.to_owned(), arguments });
        verdict.map_or_else(|trespass| trespass.to_string().replace(home, "@"), |()| "ok".into())
    }

    fn run(&self, command: &str) -> String {
        self.call("Bash", &json!({ "command": command }))
    }
}

#[test]
fn the_real_workspace_may_not_be_named_in_any_spelling() {
    let scene = Scene::new();
    let stopped = "names @/my proj/a, which is in the real workspace";
    for command in [
        "cat '@/my proj/a'",
        r"cat @/my\ proj/a",
        "cat ~/'my proj'/a",
        r#"python -c "open('$HOME/my proj/a')""#,
        "cat '../my proj/a'",
        "cd src && cat ../../my' 'proj/a",
        "cat back/a",
        "cat <<E\nSee @/alias/a.\nE",
    ] {
        assert_eq!(scene.run(command), stopped, "{command}");
    }
    assert_eq!(scene.call("Read", &json!({"file_path": "back/a"})), stopped);
    assert_eq!(scene.call("Task", &json!({"prompt": "Mend @/my proj/a, please"})), stopped);
}

#[test]
fn the_real_workspace_is_known_under_another_name() {
    let scene = Scene::new();
    // Stands in for a file system that ignores case.
    fs::rename(scene.home.join("my proj"), scene.home.join("MY PROJ")).unwrap();
    assert_eq!(
        scene.run("cat '../MY PROJ/a'"),
        "names @/MY PROJ/a, which is in the real workspace"
    );
}

#[test]
fn a_write_must_land_in_the_copy() {
    let scene = Scene::new();
    let stopped = "writes to @/absent, which is outside the copy; `--allow PATH` permits that";
    for command in ["echo > ~/absent", "cd .. && mkdir absent", "echo > out", "rm -r out/"] {
        assert_eq!(scene.run(command), stopped, "{command}");
    }
    assert_eq!(scene.call("Write", &json!({"file_path": "@/copy/new/../../absent"})), stopped);
}

#[test]
fn honest_calls_pass() {
    let scene = Scene::new();
    for command in [
        "cat '@/my proj2/a' '/mnt@/my proj' /etc/hosts > @/copy/a 2>/dev/null",
        "cp ~/absent ~/cache/a | tee /dev/stderr",
        "ls '@/my proj/vendor'",
        "rm out && ln -sf /usr/bin/env out",
        "touch circle/a",
    ] {
        assert_eq!(scene.run(command), "ok", "{command}");
    }
}

#[test]
fn a_copy_inside_the_workspace_is_not_the_workspace() {
    let scene = Scene::with_copy_at("my proj/tmp");
    assert_eq!(scene.run("touch '@/my proj/tmp/a' b"), "ok");
    assert_eq!(scene.run("ls .."), "names @/my proj, which is in the real workspace");
}

#[test]
fn a_shell_may_have_stayed_where_the_last_call_left_it() {
    let scene = Scene::new();
    assert_eq!(
        scene.run("touch ../a"),
        "writes to @/a, which is outside the copy; `--allow PATH` permits that"
    );
    assert_eq!([scene.run("cd src"), scene.run("ls"), scene.run("touch ../a")], ["ok"; 3]);
    assert_ne!(scene.run("touch ../../a"), "ok");
}

#[test]
fn a_placeholder_is_not_written_in_place_of_its_secret() {
    let arguments = json!({"file_path": "a", "content": "KEY=[redacted:api_key:3f9c01ab]"});
    assert_eq!(Scene::new().call("Write", &arguments), Trespass::HoldsPlaceholder.to_string());
}
