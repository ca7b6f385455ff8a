//! Why a program does not start. The system says "No such file" for most causes.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;

use anyhow::{Error, anyhow};
use rustix::fs::{Access, access};

use super::Environment;
use super::program::first_line;

/// `cause` is what the system said, and is given where no better one can be found.
pub fn not_started(
    program: &OsStr,
    environment: &Environment,
    folder: &Path,
    cause: impl Display,
) -> Error {
    let here = folder.join(program);
    let obstacle = if program.as_encoded_bytes().contains(&b'/') {
        of_file(&here)
    } else if let Ok(file) = which::which_in(program, environment.get("PATH"), folder) {
        of_file(&file)
    } else {
        Some(format!("it is not on PATH; {}", way_to(program, &here)))
    };
    let why = obstacle.unwrap_or_else(|| cause.to_string());
    anyhow!("cannot start {}: {why}", program.display())
}

fn way_to(program: &OsStr, here: &Path) -> String {
    if here.is_file() {
        format!("for the file in this folder, write ./{}", program.display())
    } else if program.as_encoded_bytes().contains(&b' ') {
        "give the program and its arguments as separate words".to_owned()
    } else {
        "install it, or give its full path".to_owned()
    }
}

fn of_file(file: &Path) -> Option<String> {
    if !file.try_exists().ok()? {
        return Some("there is no such file".to_owned());
    }
    if file.is_dir() {
        return Some("it is a folder".to_owned());
    }
    if access(file, Access::EXEC_OK).is_err() {
        return Some("it is not executable; use `chmod +x`, or put its interpreter first".into());
    }
    let line = first_line(file)?;
    let Some(shebang) = line.strip_prefix("#!") else {
        let is_text = !line.contains('\0');
        return is_text.then(|| "it has no #! line; add one, or put `sh` first".to_owned());
    };
    let interpreter = shebang.split_whitespace().next()?;
    let is_missing = !Path::new(interpreter).exists();
    is_missing.then(|| format!("its first line names {interpreter}, which is not there"))
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn the_obstacle_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text, mode) in [
            ("plain", "", 0o644),
            ("orphan", "#!/gone/python\n", 0o755),
            ("sound", "", 0o755),
            ("bare", "echo hi\n", 0o755),
        ] {
            let path = folder.path().join(name);
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        }
        let mut environment = Environment::default();
        environment.set("PATH", folder.path().join("bin"));
        for (program, expected) in [
            ("nope", "it is not on PATH; install it"),
            ("sound", "write ./sound"),
            ("claude -p hi", "separate words"),
            ("./nope", "no such file"),
            ("./", "a folder"),
            ("./plain", "chmod +x"),
            ("./orphan", "names /gone/python"),
            ("./bare", "no #! line"),
            ("./sound", "cannot start ./sound: out of memory"),
        ] {
            let program = OsStr::new(program);
            let error = not_started(program, &environment, folder.path(), "out of memory");
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
