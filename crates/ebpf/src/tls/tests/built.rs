//! Programs and libraries from the system's C compiler.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use rustix::fs::{CWD, FileType, Mode};
use tempfile::tempdir;

use crate::tls::{Binary, Examiner, Function, Tls};

/// Each function's code is its name. `SSL_write_ex` is `SSL_write` again, and `SSL_read_ex` is data.
const LIBRARY: &str = r#"
    #define FUNCTION(name) ".globl " name "\n.type " name ", %function\n" name ":\n"
    #define CODE(text) ".balign 16\n.asciz \"" text "\"\n.balign 16\n"
    int SSL_read_ex = 1;
    __asm__(".text\n.balign 16\n"
        FUNCTION("my_SSL_write") CODE("other")
        FUNCTION("SSL_write") FUNCTION("SSL_write_ex") CODE("Write")
        FUNCTION("SSL_read") CODE("Read")
        FUNCTION("SSL_free") CODE("Free"));
"#;
/// Says that it has started, and waits for the end of its input.
const CLIENT: &str = "
    #include <unistd.h>
    void SSL_write(void), SSL_read(void);
    void (*used[])(void) = {SSL_write, SSL_read};
    int main(void) { char byte; return write(1, &byte, 1) + read(0, &byte, 1) != 1; }
";

fn build(folder: &Path, name: &str, source: &str, options: &[&str]) -> PathBuf {
    fs::write(folder.join("source.c"), source).unwrap();
    let mut cc = Command::new("cc");
    let status = cc.current_dir(folder).args(["source.c", "-o", name]).args(options).status();
    assert!(status.unwrap().success());
    folder.join(name).canonicalize().unwrap()
}

fn library(folder: &Path) -> PathBuf {
    build(folder, "libtls.so", LIBRARY, &["-shared", "-fPIC"])
}

fn whole_program(folder: &Path) -> PathBuf {
    build(folder, "node", &format!("{LIBRARY} int main(void) {{}}"), &["-no-pie"])
}

fn code_at_sites(binary: &Binary) -> Vec<(Function, String)> {
    let Tls::Named(sites) = &*binary.tls else { panic!("{binary:?}") };
    let code = |offset| {
        let mut bytes = [0; 4];
        binary.file.read_exact_at(&mut bytes, offset).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    sites.iter().map(|site| (site.function, code(site.offset))).collect()
}

#[test]
fn each_function_has_one_site_at_its_code() {
    let folder = tempdir().unwrap();
    let stripped = build(folder.path(), "libbare.so", LIBRARY, &["-shared", "-fPIC", "-s"]);
    for path in [library(folder.path()), stripped, whole_program(folder.path())] {
        let sites = code_at_sites(&Examiner::default().at(&path).unwrap());
        let (write, rest) = sites.split_first().unwrap();
        assert!(matches!(write, (Function::Write | Function::WriteEx, code) if code == "Writ"));
        assert_eq!(rest, [(Function::Read, "Read".into()), (Function::Free, "Free".into())]);
    }
}

#[test]
fn a_process_has_the_functions_in_its_library_and_not_in_its_imports() {
    let folder = tempdir().unwrap();
    let library = library(folder.path());
    let client = build(folder.path(), "client", CLIENT, &["-no-pie", library.to_str().unwrap()]);
    let mut child =
        Command::new(client).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

    let mapped = Examiner::default().mapped_by(child.id());
    child.wait().unwrap();
    assert_eq!(mapped.iter().map(|binary| &binary.path).collect::<Vec<_>>(), [&library]);
}

#[test]
fn a_script_leads_to_its_interpreter() {
    let folder = tempdir().unwrap();
    let node = whole_program(folder.path());
    let script = folder.path().join("agent");
    for line in [node.to_str().unwrap(), " /usr/bin/env node", "/usr/bin/env -S A=b node --quiet"] {
        fs::write(&script, format!("#!{line}\n")).unwrap();
        fs::set_permissions(&script, Permissions::from_mode(0o755)).unwrap();
        let likely = Examiner::default().likely_for("agent".as_ref(), folder.path().as_ref());
        assert_eq!(likely[0].path, node, "{line}");
    }
}

#[test]
fn a_file_is_examined_again_only_when_it_has_changed() {
    let folder = tempdir().unwrap();
    let (path, link) = (library(folder.path()), folder.path().join("link.so"));
    let mut examiner = Examiner::default();
    let first = examiner.at(&path).unwrap();

    fs::hard_link(&path, &link).unwrap();
    assert!(Arc::ptr_eq(&first.tls, &examiner.at(&link).unwrap().tls));
    fs::write(&path, "no more").unwrap();
    assert!(examiner.at(&path).is_none());
}

#[test]
fn only_regular_files_are_opened() {
    let folder = tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    rustix::fs::mknodat(CWD, &fifo, FileType::Fifo, Mode::RWXU, 0).unwrap();
    for path in [&fifo, folder.path(), &folder.path().join("missing")] {
        let mut examiner = Examiner::default();
        assert!(examiner.at(path).is_none());
        assert!(examiner.likely_for(path, "".as_ref()).iter().all(|binary| binary.path != path));
    }
}
