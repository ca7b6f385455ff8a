use serde_json::{Value, json};

use super::*;

fn written(name: &str, arguments: Value) -> String {
    let call = ToolCall { id: None, name: name.to_owned(), arguments };
    let reach = Reach::of(&call, Path::new("/w"), Some(Path::new("/h")));
    let written = reach.paths.iter().filter(|(access, _)| *access != Access::Name);
    let tidy = |path: &Path| PathBuf::from_iter(path.components()).display().to_string();
    Vec::from_iter(BTreeSet::from_iter(written.map(|(_, path)| tidy(path)))).join(" ")
}

fn assert_commands_write(cases: &[(&str, &str)]) {
    for (command, paths) in cases {
        assert_eq!(written("Bash", json!({"command": command})), *paths, "{command}");
    }
}

#[test]
fn redirections_write() {
    assert_commands_write(&[
        ("make >/a 2>>/b </c &>d 2>&1 >&2", "/a /b /w/d"),
        (r#"echo a >| "/my files"/it\'s"#, "/my files/it's"),
        ("diff <(ls /a) /b | tee -a ~/log $HOME/b '~/c'", "/h/b /h/log /w/~/c"),
    ]);
}

#[test]
fn programs_write_only_some_of_their_operands() {
    assert_commands_write(&[
        ("cp -r /a /b c; cp -t /d /e; mv /f g", "/d /f /w/c /w/g"),
        ("ln -s /usr/bin/python py; ln -s /a", "/w/py"),
        ("sudo /bin/rm -rf /a && mkdir -m 700 /b && touch -r /c /d", "/a /b /d"),
        ("sed -i '/a/d' b; sed -i '' -e /c/d /e; sed -n /f/p /g; perl -pi -e /h/ /i", "/e /i /w/b"),
        ("dd if=/a of=~/b; curl -sLo /c http://d; wget -O - http://e", "/c /h/b"),
        ("tar xzf /a -C /b; tar -czf /c /d; tar tf /e", "/b /c"),
        ("find /a -name b -delete; find /c -name d", "/a"),
        ("git clone --depth 1 url /a; git -C /b commit -m c; git -C /d log", "/a /b"),
        ("python3 -m venv /a; cat /b; grep -o /c /d", "/a"),
    ]);
}

#[test]
fn folders_and_variables_are_followed() {
    assert_commands_write(&[
        ("cd /a && touch b; cd - && touch c; cd; touch d", "/a/b /h/d /w/c"),
        ("(cd /a; touch b); touch c", "/a/b /w/c"),
        (r#"export D=/a; if true; then mkdir "$D/b" ${D}/$c $(pwd)/d; fi"#, "/a/$c /a/b /w/d"),
        ("cd $(mktemp -d) && touch a $B/c /d", "/d"),
        (r#"bash -lc "cd /a && sh -c 'touch b'"; touch c"#, "/a/b /w/c"),
        ("cp a \\\n  /b", "/b"),
    ]);
}

#[test]
fn a_command_that_multiplies_itself_is_followed_to_its_end() {
    let runs_itself = format!(r#"X='{}'; sh -c "$X""#, r#"sh -c "$X" "$X" "$X";"#.repeat(150));
    let sinks = format!("cd {0}; cd {0}; touch a", "b/".repeat(1_500));
    let wrapped = format!("{}true", "sudo ! ".repeat(20_000));
    for command in [runs_itself, sinks, wrapped] {
        assert_eq!(written("Bash", json!({"command": command + "; rm /z"})), "/z");
    }
}

#[test]
fn text_is_no_command() {
    assert_commands_write(&[
        ("cat > a <<'EOF'\nrm /b\nEOF\ntouch c", "/w/a /w/c"),
        ("echo 'a > /b' \"c\nrm /d\" # don't rm /e\ntouch f", "/w/f"),
        ("python -c 'print(1 > /a)'; ssh host 'rm /b'", ""),
    ]);
}

#[test]
fn a_here_string_or_a_shift_hides_no_later_line() {
    assert_commands_write(&[("wc <<< word\nrm /a", "/a"), ("echo $((1 << 2))\nrm /a", "/a")]);
}

#[test]
fn each_agent_has_its_tools() {
    let patch = "*** Begin Patch\n*** Update File: a b\n*** Move to: /c\n+*** Add File: /d\n";
    let cases = [
        ("Write", json!({"file_path": "/a", "content": "rm /b"}), "/a"),
        ("NotebookEdit", json!({"notebook_path": "/a"}), "/a"),
        ("replace", json!({"file_path": "~/a"}), "/h/a"),
        ("edit", json!({"filePath": "a"}), "/w/a"),
        ("mcp__fs__move_file", json!({"source": "/a", "destination": "/b"}), "/a /b"),
        ("copy_file", json!({"source": "/a", "destination": "/b"}), "/b"),
        ("create_directory", json!({"path": "/a"}), "/a"),
        ("str_replace_editor", json!({"command": "create", "path": "/a"}), "/a"),
        ("str_replace_editor", json!({"command": "view", "path": "/a"}), ""),
        ("Read", json!({"file_path": "/a"}), ""),
        ("http_patch", json!({"path": "/users/1"}), ""),
        ("create_route", json!({"path": "/users"}), ""),
        ("apply_patch", json!(patch), "/c /w/a b"),
        ("apply_patch", json!({"patchText": patch}), "/c /w/a b"),
        ("shell", json!({"command": ["apply_patch", patch], "workdir": "/e"}), "/c /e/a b"),
        ("bash", json!({"command": format!("cd /e; apply_patch <<E\n{patch}E")}), "/c /e/a b"),
        ("shell", json!({"command": ["bash", "-lc", "touch a"], "workdir": "b"}), "/w/b/a"),
        ("shell", json!({"commands": ["ls", "touch /a"]}), "/a"),
        ("run_shell_command", json!({"command": "touch a", "dir_path": "/b"}), "/b/a"),
    ];
    for (name, arguments, paths) in cases {
        assert_eq!(written(name, arguments.clone()), paths, "{name} {arguments}");
    }
}

#[test]
fn a_script_calls_shells_and_patches() {
    let script = r#"
        // It's `rm /z` that must not run.
        text(await tools.exec_command({"cmd":"cd /a && echo \"x\" > b"}));
        await tools.exec_command({ workdir: '/c', cmd: `touch d` });
        const patch = "*** Begin Patch\n*** Add File: e\n+cmd: 'rm /y'\n*** End Patch";
        [1].map(n => n > /x/.test(tools.apply_patch(patch)));
    "#;
    assert_eq!(written("exec", script.into()), "/a/b /c/d /w/e");
}

#[test]
fn a_mention_starts_and_ends_where_a_path_does() {
    let text = r#"See /a/b. Or "$HOME"/c, -I/d, file:///e, x\n/f/.., /my\ g/h and ~/i:/j;
        not ./k, $L/m, https://n/o or p/q."#;
    let found = mentions(text, Some(Path::new("/h")), &[Path::new("/my g")]);
    let paths = ["/a/b", "/h/c", "/d", "/e", "/f/..", "/my g/h", "/h/i", "/j"];
    assert_eq!(found, paths.map(PathBuf::from).into());
}
